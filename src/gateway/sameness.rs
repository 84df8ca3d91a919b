//! When two writes are the same call.

use serde_json::{Value, json};

use crate::contract::{Argument, Terms, without_x};
use crate::openapi::{Encoding, Place, Template, encode, scalar};
use crate::{request, text, value};

/// How the name of an idempotency argument ends, without case or punctuation.
const KEY_ENDINGS: [&str; 4] = [
    "idempotencekey",
    "idempotencyid",
    "idempotencykey",
    "idempotencytoken",
];
/// Headers that serve as one. Elsewhere, a request id may well name the thing that is changed.
const KEY_HEADERS: [&str; 2] = ["paypalrequestid", "repeatabilityrequestid"];

fn is_key_name(place: Place, name: &str) -> bool {
    let name = text::fold(without_x(name));
    match place {
        Place::Path => false,
        Place::Header if KEY_HEADERS.contains(&name.as_str()) => true,
        Place::Header | Place::Query | Place::Body => {
            KEY_ENDINGS.iter().any(|ending| name.ends_with(ending))
        }
    }
}

/// Whether the spec has an idempotency argument of its own.
pub(super) fn has_own_key(terms: &Terms) -> bool {
    let arguments = &terms.arguments;
    arguments.list.iter().any(|argument| match &argument.input {
        Some(name) => is_key_name(argument.place, name),
        None => {
            let mut keys = arguments.keys_of(argument).into_iter();
            keys.any(|key| is_key_name(Place::Body, key))
        }
    })
}

/// A digest of the method, the path and the inputs by their places in the request.
///
/// A model that retries often makes up a new idempotency key, so that is left out. Ledgers store
/// this digest, so what goes into it must never change.
pub(super) fn digest(terms: &Terms, inputs: &Value) -> String {
    let arguments = &terms.arguments;
    let path = arguments.fill_path(Template(&terms.endpoint.path), inputs, &encode);

    let mut parameters = json!({});
    for argument in &arguments.list {
        if let Some(given) = inputs.get(&argument.name)
            && let Some(name) = name_if_telling(argument)
        {
            parameters[name] = given.clone();
        }
    }

    let mut body = request::body_value(arguments, inputs).unwrap_or_default();
    if let Value::Object(members) = &mut body {
        members.retain(|name, _| !is_key_name(Place::Body, name));
    }
    let is_json = arguments
        .body
        .as_ref()
        .is_some_and(|it| it.encoding == Encoding::Json);
    if !is_json || body == json!({}) {
        body = as_text(body);
    }
    value::digest(&json!([
        terms.endpoint.method,
        path,
        as_text(parameters),
        body
    ]))
}

/// For a query or header parameter that tells one call from another.
fn name_if_telling(argument: &Argument) -> Option<String> {
    let name = argument.input.as_ref()?;
    if is_key_name(argument.place, name) {
        return None;
    }
    match argument.place {
        Place::Query => Some(format!("query {name}")),
        Place::Header => Some(format!("header {}", name.to_ascii_lowercase())),
        Place::Path | Place::Body => None,
    }
}

/// What is left of a value outside JSON. There `5`, `"5"` and `[5]` are written alike, and null,
/// `[]` and `{}` not at all.
fn as_text(given: Value) -> Value {
    match given {
        Value::Array(items) => {
            let mut items: Vec<Value> = items.into_iter().map(as_text).collect();
            if items.len() > 1 {
                return items.into();
            }
            items.pop().unwrap_or_default()
        }
        Value::Object(mut members) => {
            members.retain(|_, member| {
                *member = as_text(member.take());
                !member.is_null()
            });
            if members.is_empty() {
                return Value::Null;
            }
            members.into()
        }
        Value::Null => Value::Null,
        single => scalar(&single).into(),
    }
}
