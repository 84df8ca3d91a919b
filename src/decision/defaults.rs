//! Writes out the defaults that a call was judged on, so that the API cannot apply others.

use serde_json::Value;

use crate::contract::Terms;
use crate::value;

pub(super) fn add(terms: &Terms, inputs: &mut Value) {
    let mut defaults = terms.judged_defaults(inputs);
    if defaults.is_empty() {
        return;
    }
    // An object's default goes in before that of one of its properties.
    defaults.sort_by_key(|default| default.path.len());

    let as_given = inputs.clone();
    for default in defaults {
        let is_filled = value::at(inputs, default.path) != value::at(&as_given, default.path);
        if !is_filled && has_room(terms, default.path, inputs) {
            value::put(inputs, default.path, default.value.clone());
        }
    }
}

/// An object that was sent as null, or that needs more than the default, is not made up for it.
fn has_room(terms: &Terms, path: &[String], inputs: &Value) -> bool {
    let schema = &terms.arguments.schema;
    for (depth, name) in path.iter().enumerate().skip(1) {
        let holder = &path[..depth];
        let has_room = match value::at(inputs, holder) {
            Some(given) => given.is_object(),
            None => {
                let possible = schema.definitions.possible_at(&schema.root, holder);
                possible.required.iter().all(|required| required == name)
            }
        };
        if !has_room {
            return false;
        }
    }
    true
}
