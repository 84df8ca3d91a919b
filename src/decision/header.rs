//! Header values that a server would not read as they were judged.

use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{Argument, Arguments};
use crate::openapi::Place;

pub(super) fn inspect(arguments: &Arguments, inputs: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for argument in arguments.in_place(Place::Header) {
        let Some(given) = inputs.get(&argument.name) else {
            continue;
        };
        if is_padded(given) || has_control_character(argument, given) {
            let name = &argument.name;
            let message = format!(
                "`{name}` goes in a header, so it may not have a control character, \
                 or start or end with a space"
            );
            reasons.push(Reason::new(Code::UnsafeHeader, message));
        }
    }
    reasons
}

/// A server trims a header and each item of a list in it.
fn is_padded(given: &Value) -> bool {
    let has_padding = |value: &Value| value.as_str().is_some_and(|text| text.trim() != text);
    match given {
        Value::Array(items) => items.iter().any(has_padding),
        single => has_padding(single),
    }
}

/// A line break would end this header and start another.
fn has_control_character(argument: &Argument, given: &Value) -> bool {
    let Some(style) = argument.style else {
        return false;
    };
    let text = style.text("", given, &str::to_owned);
    text.contains(|c: char| c.is_control() && c != '\t')
}
