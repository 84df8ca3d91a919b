//! When two writes are the same call.

use serde_json::{Value, json};

use crate::contract::{Argument, Terms, without_x};
use crate::openapi::{Place, Template, encode};
use crate::{request, schema, text, value};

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
            && let Some(name) = name_if_telling(argument, given)
        {
            parameters[name] = given.clone();
        }
    }

    let mut body = request::body_value(arguments, inputs).unwrap_or_default();
    if body.is_object() {
        let mut members = schema::into_keywords(body);
        members.retain(|name, _| !is_key_name(Place::Body, name));
        body = if members.is_empty() {
            Value::Null
        } else {
            members.into()
        };
    }
    value::digest(&json!([terms.endpoint.method, path, parameters, body]))
}

/// For a query or header parameter that is sent, and that tells one call from another.
fn name_if_telling(argument: &Argument, given: &Value) -> Option<String> {
    let name = argument.input.as_ref()?;
    let is_sent = !given.is_null() && !argument.style?.writes_nothing_for(given);
    if !is_sent || is_key_name(argument.place, name) {
        return None;
    }
    match argument.place {
        Place::Query => Some(format!("query {name}")),
        Place::Header => Some(format!("header {}", name.to_ascii_lowercase())),
        Place::Path | Place::Body => None,
    }
}
