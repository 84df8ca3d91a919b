//! Inputs by where they go in the request, which is how two releases' inputs are matched.
//!
//! An argument's name will not do: it changes when another input comes to share it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::contract::{Argument, BoundInput, Schema, Terms};
use crate::openapi::{Place, Template, Variable};
use crate::schema;

/// The place, the input's identity there unless it is the whole body, then property names.
///
/// For example `["query", "filter", "status"]`, or `["path", "{0}"]` for the first placeholder.
pub(super) type InputKey = Vec<String>;

pub(super) fn argument_key(terms: &Terms, argument: &Argument) -> InputKey {
    let mut key = vec![argument.place.name().to_owned()];
    let Some(name) = &argument.input else {
        return key;
    };
    key.push(match argument.place {
        Place::Header => name.to_ascii_lowercase(),
        Place::Path => {
            let mut placeholders = Template(&terms.endpoint.path).placeholders();
            match placeholders.position(|written| Variable::of(written).is_filled_by(name)) {
                Some(index) => format!("{{{index}}}"),
                None => name.clone(),
            }
        }
        Place::Query | Place::Body => name.clone(),
    });
    key
}

/// The key of the input at a path in the arguments.
pub(super) fn key_of(terms: &Terms, path: &[String]) -> InputKey {
    let mut key = match terms.arguments.at(path) {
        Some(argument) => argument_key(terms, argument),
        None => Vec::new(),
    };
    key.extend(path.iter().skip(1).cloned());
    key
}

/// The path in the arguments that `key` has in this release.
pub(super) fn path_of(terms: &Terms, key: &[String]) -> Option<Vec<String>> {
    for argument in &terms.arguments.list {
        if let Some(rest) = key.strip_prefix(argument_key(terms, argument).as_slice()) {
            let mut path = vec![argument.name.clone()];
            path.extend_from_slice(rest);
            return Some(path);
        }
    }
    None
}

/// The path of the input at `key`, if some branch of the schema declares it and it can be sent.
pub(super) fn declared_path(terms: &Terms, key: &[String]) -> Option<Vec<String>> {
    let path = path_of(terms, key)?;
    let is_declared = !terms.arguments.schema.declared_at(&path).is_empty();
    (is_declared && !terms.binding.never_sends(&path)).then_some(path)
}

pub(super) fn bound_inputs(terms: &Terms) -> BTreeMap<InputKey, &BoundInput> {
    let mut by_key = BTreeMap::new();
    for bound in &terms.binding.inputs {
        by_key.insert(key_of(terms, &bound.path), bound);
    }
    by_key
}

/// What the model may supply, as one schema with an object for each place.
pub(super) fn offered_schema(terms: &Terms) -> Schema {
    by_place(terms, terms.offered_schema(), terms.offered_arguments())
}

/// The same with the bound inputs too.
pub(super) fn whole_schema(terms: &Terms) -> Schema {
    let is_sent = |it: &&Argument| !terms.binding.never_sends(std::slice::from_ref(&it.name));
    let arguments = terms.arguments.list.iter().filter(is_sent);
    by_place(terms, &terms.arguments.schema, arguments)
}

fn by_place<'a>(
    terms: &Terms,
    flat: &Schema,
    arguments: impl Iterator<Item = &'a Argument>,
) -> Schema {
    let mut request = closed_object();
    for place in [Place::Path, Place::Query, Place::Header] {
        request["properties"][place.name()] = closed_object();
    }
    // The fields of a body that is no argument itself are always there to be required.
    if terms.arguments.whole_body().is_none() {
        request["properties"][Place::Body.name()] = closed_object();
        require(&mut request, Place::Body.name());
    }

    for argument in arguments {
        let place = argument.place.name();
        let key = argument_key(terms, argument);
        let (holder, name) = match key.get(1) {
            Some(name) => (&mut request["properties"][place], name.as_str()),
            None => (&mut request, place),
        };
        holder["properties"][name] = flat.root["properties"][&argument.name].clone();
        if schema::requires(&flat.root, &argument.name) {
            require(holder, name);
        }
    }
    Schema::new(request, flat.definitions.clone())
}

fn closed_object() -> Value {
    json!({"type": "object", "properties": {}, "additionalProperties": false})
}

fn require(object: &mut Value, name: &str) {
    if let Some(keywords) = object.as_object_mut() {
        schema::push(keywords, "required", name.into());
    }
}
