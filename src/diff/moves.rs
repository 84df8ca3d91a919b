//! Operations that move to another version of their API, as from `/v1/refunds` to `/v2/refunds`.

use std::sync::LazyLock;

use regex::Regex;

use super::sides::Sides;
use crate::catalog::Operation;
use crate::openapi::Template;

/// `v2`, `v1beta`, `2024-06`, `2024-06-30`, `2024-06-30-preview` or `20240630`.
static VERSION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let date = "(19|20)[0-9]{2}(-[01][0-9](-[0-3][0-9])?([-.][a-z]+)?|[01][0-9][0-3][0-9])";
    Regex::new(&format!("^([vV][0-9].*|{date})$")).ok()
});

fn is_version(segment: &str) -> bool {
    VERSION.as_ref().is_some_and(|it| it.is_match(segment))
}

fn segments(operation: &Operation) -> Vec<String> {
    let shape = Template(&operation.path).shape();
    shape.split('/').map(str::to_owned).collect()
}

/// What an operation keeps when it moves.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    scope: Option<String>,
    method: String,
    /// With none in place of each version.
    segments: Vec<Option<String>>,
}

impl Address {
    pub fn of(operation: &Operation) -> Address {
        let unless_version = |segment: String| (!is_version(&segment)).then_some(segment);
        let segments = segments(operation).into_iter().map(unless_version);
        Address {
            scope: operation.scope().map(str::to_owned),
            method: operation.method.clone(),
            segments: segments.collect(),
        }
    }
}

/// The version that a tool left, and the one that it went to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub from: String,
    pub to: String,
}

impl Move {
    /// None unless the two differ in a version, and in nothing else of their addresses.
    pub fn between(operations: Sides<&Operation>) -> Option<Move> {
        if operations.base.path == operations.head.path || operations.map(Address::of).differ() {
            return None;
        }
        let Sides { base, head } = operations.map(segments);
        let mut from = Vec::new();
        let mut to = Vec::new();
        for (was, now) in base.into_iter().zip(head) {
            if was != now {
                from.push(was);
                to.push(now);
            }
        }
        if from.is_empty() {
            return None;
        }
        Some(Move {
            from: from.join("/"),
            to: to.join("/"),
        })
    }
}
