//! Path values that would send a call somewhere else.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Reason;
use crate::catalog::{Catalog, Operation, Tool};
use crate::openapi::{Place, Template, scalar};

const SLASHES: [char; 2] = ['/', '\\'];

/// Whether a server or proxy would resolve a segment of `text` away. Some decode it twice, or drop what follows a `;`.
fn has_dot_segment(text: &str) -> bool {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded
        .split(SLASHES)
        .any(|piece| matches!(piece.split(';').next(), Some("." | "..")))
}

fn is_unsafe(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty() || items.iter().any(is_unsafe),
        Value::Object(members) => members.is_empty() || members.values().any(is_unsafe),
        _ => {
            let text = scalar(value);
            text.split(SLASHES).all(|piece| piece.trim().is_empty())
                || has_dot_segment(&text)
                || text.contains(char::is_control)
        }
    }
}

fn fits(template: &str, actual: &[&str]) -> bool {
    let segments = || Template(template).segments();
    segments().count() == actual.len()
        && segments()
            .zip(actual)
            .all(|(segment, text)| segment.could_match(text))
}

pub(super) fn inspect(catalog: &Catalog, tool: Tool<'_>, inputs: &Value) -> Vec<Reason> {
    let own = tool.operation;
    let mut in_path = tool
        .arguments()
        .list
        .iter()
        .filter(|argument| argument.place == Place::Path)
        .peekable();
    if in_path.peek().is_none() {
        return Vec::new();
    }
    let filled: Vec<String> = Template(&own.path)
        .segments()
        .map(|segment| tool.fill_path(segment, inputs, &str::to_owned))
        .collect();
    let segments: Vec<&str> = filled.iter().map(String::as_str).collect();
    // Slashes in a value are sent encoded, but some servers decode them before they route.
    let decoded: Vec<&str> = segments
        .iter()
        .flat_map(|segment| segment.split(SLASHES))
        .filter(|piece| !piece.is_empty())
        .collect();
    let unsafe_argument = in_path
        .find(|argument| inputs.get(&argument.name).is_none_or(is_unsafe))
        .map(|argument| format!("`{}`", argument.name));
    if let Some(what) = unsafe_argument.or_else(|| {
        decoded
            .iter()
            .any(|piece| has_dot_segment(piece))
            .then(|| "a path segment".to_owned())
    }) {
        return vec![Reason::new(
            "unsafe-path",
            format!("{what} may not be empty, `.` or `..`, or hold a control character"),
        )];
    }
    let leads_to = |path: &str, may_share_method: bool| {
        (fits(path, &segments) && is_more_specific(path, &own.path))
            || (decoded != segments && may_share_method && fits(path, &decoded))
    };
    let is_captured = catalog.operations.iter().any(|other| {
        leads_to(&other.path, other.method == own.method) && could_capture(other, own)
    }) || catalog
        .specs
        .iter()
        .flat_map(|spec| &spec.unread_paths)
        .any(|path| leads_to(path, true));
    // The other operation is not named, since the caller may not be meant to know of it.
    let collision = || {
        Reason::new(
            "path-collision",
            "a path value would turn the URL into that of another operation",
        )
    };
    is_captured.then(collision).into_iter().collect()
}

fn is_more_specific(other: &str, own: &str) -> bool {
    let mut pairs = Template(other).segments().zip(Template(own).segments());
    pairs.any(|(theirs, ours)| {
        ours.placeholders().next().is_some() && theirs.fixed_length() > ours.fixed_length()
    })
}

/// Whether some path value of `own` might make its URL that of `other`.
pub fn could_capture(other: &Operation, own: &Operation) -> bool {
    let [theirs, ours] = [other, own].map(|operation| {
        Template(&operation.path)
            .segments()
            .collect::<Vec<Template<'_>>>()
    });
    let is_fixed = |segment: &Template<'_>| segment.placeholders().next().is_none();
    let agree = |(theirs, ours): (&Template<'_>, &Template<'_>)| {
        !is_fixed(ours) || theirs.could_match(ours.0)
    };
    let is_direct = theirs.len() == ours.len()
        && is_more_specific(&other.path, &own.path)
        && theirs.iter().zip(&ours).all(agree);
    let ends_agree = || {
        theirs
            .iter()
            .zip(ours.iter().take_while(|segment| is_fixed(segment)))
            .all(agree)
            && theirs
                .iter()
                .rev()
                .zip(ours.iter().rev().take_while(|segment| is_fixed(segment)))
                .all(agree)
    };
    let is_through_slash = theirs.len() > ours.len()
        && other.method == own.method
        && !ours.iter().all(is_fixed)
        && ends_agree();
    other.spec.upstream == own.spec.upstream && (is_direct || is_through_slash)
}
