//! Path values that would send a call somewhere else.

use serde_json::Value;

use super::Reason;
use crate::catalog::{Catalog, Operation, Tool};
use crate::openapi::{Place, Template, scalar};

const SLASHES: [char; 2] = ['/', '\\'];

/// Whether a server or proxy would resolve `segment` away. Some drop what follows a `;` first.
fn is_dots(segment: &str) -> bool {
    matches!(segment.split(';').next(), Some("." | ".."))
}

fn is_empty(value: &Value) -> bool {
    scalar(value).trim().is_empty()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|members| members.is_empty())
}

pub(super) fn inspect(catalog: &Catalog, tool: Tool<'_>, inputs: &Value) -> Vec<Reason> {
    let in_path = || tool.arguments().list.iter().filter(|argument| argument.place == Place::Path);
    if in_path().next().is_none() {
        return Vec::new();
    }
    let segments: Vec<String> = Template(&tool.operation.path)
        .segments()
        .map(|segment| tool.fill_path(segment, inputs, &str::to_owned))
        .collect();
    // Slashes in a value are sent encoded, but some servers decode them before they route.
    let decoded: Vec<&str> =
        segments.iter().flat_map(|segment| segment.split(SLASHES)).filter(|piece| !piece.is_empty()).collect();
    let is_unsafe = |value: &Value| {
        is_empty(value)
            || scalar(value).split(SLASHES).all(str::is_empty)
            || scalar(value).split(SLASHES).any(is_dots)
            || scalar(value).contains(char::is_control)
    };
    let unsafe_argument = in_path()
        .find(|argument| inputs.get(&argument.name).is_none_or(is_unsafe))
        .map(|argument| format!("`{}`", argument.name));
    if let Some(what) =
        unsafe_argument.or_else(|| decoded.iter().any(|piece| is_dots(piece)).then(|| "a path segment".to_owned()))
    {
        return vec![Reason::new(
            "unsafe-path",
            format!("{what} may not be empty, `.` or `..`, or hold a control character"),
        )];
    }
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let fits = |other: &Operation, actual: &[&str]| {
        let theirs = || Template(&other.path).segments();
        theirs().count() == actual.len() && theirs().zip(actual).all(|(segment, text)| segment.could_match(text))
    };
    let captures = |other: &&Operation| {
        let is_direct = fits(other, &segments) && is_more_specific(other, tool.operation);
        (is_direct || (decoded != segments && other.method == tool.operation.method && fits(other, &decoded)))
            && could_capture(other, tool.operation)
    };
    // The other operation is not named, since the caller may not be meant to know of it.
    let captured = catalog.operations.iter().find(captures);
    captured
        .map(|_| Reason::new("path-collision", "a path value would turn the URL into that of another operation"))
        .into_iter()
        .collect()
}

fn is_more_specific(other: &Operation, own: &Operation) -> bool {
    let mut pairs = Template(&other.path).segments().zip(Template(&own.path).segments());
    pairs.any(|(theirs, ours)| ours.placeholders().next().is_some() && theirs.fixed_length() > ours.fixed_length())
}

/// Whether some path value of `own` might make its URL that of `other`.
pub fn could_capture(other: &Operation, own: &Operation) -> bool {
    let [theirs, ours] =
        [other, own].map(|operation| Template(&operation.path).segments().collect::<Vec<Template<'_>>>());
    let is_fixed = |segment: &Template<'_>| segment.placeholders().next().is_none();
    let agree = |(theirs, ours): (&Template<'_>, &Template<'_>)| !is_fixed(ours) || theirs.could_match(ours.0);
    let is_direct = theirs.len() == ours.len() && is_more_specific(other, own) && theirs.iter().zip(&ours).all(agree);
    let ends_agree = || {
        theirs.iter().zip(ours.iter().take_while(|segment| is_fixed(segment))).all(agree)
            && theirs.iter().rev().zip(ours.iter().rev().take_while(|segment| is_fixed(segment))).all(agree)
    };
    let is_through_slash =
        theirs.len() > ours.len() && other.method == own.method && !ours.iter().all(is_fixed) && ends_agree();
    other.spec.upstream == own.spec.upstream && (is_direct || is_through_slash)
}
