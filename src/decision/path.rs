//! Path values that would send a call somewhere else.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{Argument, Terms};
use crate::openapi::{Place, Template, Unescaped, scalar};

const SLASHES: [char; 2] = ['/', '\\'];

pub(super) fn inspect(terms: &Terms, inputs: &Value) -> Option<Reason> {
    let arguments = &terms.arguments;
    arguments.in_place(Place::Path).next()?;
    for argument in arguments.in_place(Place::Path) {
        if let Some(reason) = inspect_value(argument, &inputs[&argument.name]) {
            return Some(reason);
        }
    }

    // Slashes in most values are sent encoded, but some servers decode them before they route.
    let mut encoded = Vec::new();
    let mut decoded = Vec::new();
    for segment in Template(&terms.endpoint.path).segments() {
        encoded.push(arguments.fill_path(segment, inputs, &|text| text.replace('/', "%2F")));
        decoded.push(arguments.fill_path(segment, inputs, &str::to_owned));
    }
    let as_sent: Vec<&str> = encoded.iter().flat_map(|it| it.split('/')).collect();
    let pieces = decoded.iter().flat_map(|segment| segment.split(SLASHES));
    let as_decoded: Vec<&str> = pieces.filter(|piece| !piece.is_empty()).collect();
    if as_decoded.iter().any(|piece| has_dot_segment(piece)) {
        return Some(unsafe_path("a path segment"));
    }

    let has_slash = as_decoded != as_sent;
    for rival in terms.guards.path.rivals() {
        let is_spelt = rival.is_preferred && rival.path.fits(&as_sent);
        let is_spelt_by_slash = has_slash && rival.shares_method && rival.path.fits(&as_decoded);
        if is_spelt || is_spelt_by_slash {
            // The other operation is not named, since the caller may not be meant to know of it.
            let message = "a path value would turn the URL into that of another operation";
            return Some(Reason::new(Code::PathCollision, message));
        }
    }
    None
}

/// One argument's value, whatever the rest of the path is.
pub(super) fn inspect_value(argument: &Argument, given: &Value) -> Option<Reason> {
    if argument.place != Place::Path {
        return None;
    }
    let name = &argument.name;
    if is_unsafe(given) {
        return Some(unsafe_path(&format!("`{name}`")));
    }
    let keeps_slashes = argument
        .style
        .is_some_and(|it| it.unescaped == Unescaped::Slashes);
    if keeps_slashes && scalar(given).split('/').any(|it| it.trim().is_empty()) {
        return Some(unsafe_path(&format!("a segment of `{name}`")));
    }
    None
}

fn unsafe_path(what: &str) -> Reason {
    let message = format!("{what} may not be empty, `.` or `..`, or hold a control character");
    Reason::new(Code::UnsafePath, message)
}

fn is_unsafe(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty() || items.iter().any(is_unsafe),
        Value::Object(members) => members.is_empty() || members.values().any(is_unsafe),
        _ => {
            let text = scalar(value);
            let is_blank = text.split(SLASHES).all(|piece| piece.trim().is_empty());
            is_blank || has_dot_segment(&text) || text.contains(char::is_control)
        }
    }
}

/// Whether a server or proxy would resolve a segment of `text` away.
///
/// Some decode it twice, and some drop what follows a `;`.
fn has_dot_segment(text: &str) -> bool {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded
        .split(SLASHES)
        .any(|piece| matches!(piece.split(';').next(), Some("." | "..")))
}
