//! Keys that would slip a value past a binding, a condition or a constraint under another spelling.

use std::borrow::Cow;

use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{
    Argument, Arguments, GuardedName, KeyGuards, KeyMatch, Naming, Purpose, Source, Spread, Terms,
    is_read_as,
};
use crate::openapi::Place;
use crate::{text, value};

const MAX_REASONS: usize = 10;

/// Values for inputs that the route fills in or leaves out, in any spelling, and also where an open
/// object does not declare them.
pub(super) fn taken_out(terms: &Terms, given: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for name in &terms.guards.names {
        let why = match &name.purpose {
            Purpose::Filled(from @ Source::Caller(_)) => from.to_string(),
            // The value is not told, since the model has no use for it.
            Purpose::Filled(Source::Pin(_)) | Purpose::PinnedElsewhere => {
                "fixed by the route".to_owned()
            }
            Purpose::Omitted => "not an argument on this route".to_owned(),
            Purpose::Judged => continue,
        };
        if is_given(name, &terms.arguments, given) {
            let message = format!("`{}` is {why}, and must not be given", name.key);
            reasons.push(Reason::new(Code::BoundInput, message));
        }
    }

    // A whole body has no name of its own to guard.
    if let Some(Argument { name, .. }) = terms.omitted_body()
        && given.get(name).is_some()
    {
        let message = format!("`{name}` is not an argument on this route, and must not be given");
        reasons.push(Reason::new(Code::BoundInput, message));
    }
    reasons
}

/// Undeclared keys that a server could read as an input which a constraint or a total judges.
pub(super) fn unjudged(terms: &Terms, given: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for name in &terms.guards.names {
        if name.purpose == Purpose::Judged && is_given(name, &terms.arguments, given) {
            let message = format!("a server could read an undeclared key as `{}`", name.key);
            reasons.push(Reason::new(Code::LookalikeKey, message));
        }
    }
    reasons
}

/// Guarded names under which `given` has a value, and `other` has none.
pub(super) fn guarded_only_in(terms: &Terms, given: &Value, other: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for name in &terms.guards.names {
        if is_given(name, &terms.arguments, given) && !is_given(name, &terms.arguments, other) {
            let message = format!("a server could read one of its keys as `{}`", name.key);
            reasons.push(Reason::new(Code::LookalikeKey, message));
        }
    }
    reasons
}

/// Whether a call has a value under a guarded name, outside the inputs that are spared.
fn is_given(name: &GuardedName, arguments: &Arguments, given: &Value) -> bool {
    let mut rest = Cow::Borrowed(given);
    for path in &name.spared {
        remove_through_lists(rest.to_mut(), path);
    }
    call_gives(arguments, &rest, &name.key)
}

fn remove_through_lists(holder: &mut Value, path: &[String]) {
    match (holder, path) {
        (Value::Array(items), _) => {
            for item in items {
                remove_through_lists(item, path);
            }
        }
        (Value::Object(members), [name]) => _ = members.shift_remove(name),
        (Value::Object(members), [name, rest @ ..]) => {
            if let Some(member) = members.get_mut(name) {
                remove_through_lists(member, rest);
            }
        }
        _ => {}
    }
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
