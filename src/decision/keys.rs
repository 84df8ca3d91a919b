//! Keys that would slip a value past a binding or a condition under another spelling.

use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{Arguments, KeyGuards, KeyMatch, Naming, Spread, Terms, is_read_as};
use crate::openapi::Place;
use crate::{text, value};

const MAX_REASONS: usize = 10;

/// Values under one of the route's `bind` keys, also where an open object does not declare it.
pub(super) fn bound_names(terms: &Terms, given: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for bound in &terms.guards.bound_names {
        if call_gives(&terms.arguments, given, &bound.key) {
            let key = &bound.key;
            let from = bound.from.name();
            let message = format!("`{key}` is filled from the {from}, and must not be given");
            reasons.push(Reason::new(Code::BoundInput, message));
        }
    }
    reasons
}

fn call_gives(arguments: &Arguments, given: &Value, dotted: &str) -> bool {
    for (name, value) in given.as_object().into_iter().flatten() {
        let Some(argument) = arguments.get(name) else {
            if member_gives(Place::Body, name, value, dotted) {
                return true;
            }
            continue;
        };
        if argument.is_spread() && value_gives(value, dotted) {
            return true;
        }
        if let Some(input) = &argument.input
            && member_gives(argument.place, input, value, dotted)
        {
            return true;
        }
    }
    false
}

/// Whether `value` holds anything under a dotted name, in any spelling and through any list.
fn value_gives(value: &Value, dotted: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| value_gives(item, dotted)),
        Value::Object(members) => members
            .iter()
            .any(|(key, member)| member_gives(Place::Body, key, member, dotted)),
        _ => false,
    }
}

/// Whether a value that is sent as `name` is the dotted name, or holds the rest of it.
fn member_gives(place: Place, name: &str, value: &Value, dotted: &str) -> bool {
    Naming::matches_of(place, name, dotted).any(|found| match found {
        KeyMatch::Whole => true,
        KeyMatch::Start { rest } => value_gives(value, rest),
    })
}

/// Undeclared keys that a server could read as a conditioned input, a credential or a neighbour.
pub(super) fn lookalikes(guards: &KeyGuards, given: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for lookalike in &guards.lookalikes {
        for key in keys_at(given, &lookalike.holder) {
            if lookalike.refuses(key) {
                reasons.push(misread(key, &lookalike.name));
            }
        }
    }
    for spread in &guards.spreads {
        reasons.extend(restated(spread, given));
    }
    reasons.truncate(MAX_REASONS);
    reasons
}

/// Keys of spread objects that restate a reserved name, or a key of another such object.
fn restated(spread: &Spread, given: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for object in &spread.objects {
        let mut taken: Vec<&String> = Vec::new();
        let mut keys = keys_at(given, std::slice::from_ref(object)).peekable();
        if keys.peek().is_some() {
            let reserved = spread.reserved.keys();
            taken.extend(reserved.filter(|name| spread.denies(object, name)));
            for other in spread.objects.iter().filter(|other| *other != object) {
                taken.extend(keys_at(given, std::slice::from_ref(other)));
            }
        }
        for key in keys {
            if let Some(name) = taken.iter().find(|name| is_read_as(key, name)) {
                reasons.push(misread(key, name));
            }
        }
    }
    reasons
}

fn keys_at<'a>(given: &'a Value, path: &[String]) -> impl Iterator<Item = &'a String> + use<'a> {
    let object = value::at(given, path).and_then(Value::as_object);
    object.into_iter().flat_map(|members| members.keys())
}

fn misread(key: &str, name: &str) -> Reason {
    let key = text::clip(key, 100);
    let name = text::clip(name, 100);
    let message = format!("a server could read the key `{key}` as `{name}`");
    Reason::new(Code::LookalikeKey, message)
}
