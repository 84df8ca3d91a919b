//! Reads the actions of an overlay document.

use crate::diagnostic::{Failure, Result};
use crate::source::{Member, Node, NodeId, Spot};
use crate::text;

const KEYS: [&str; 5] = ["target", "description", "update", "copy", "remove"];

/// One entry of an overlay's `actions`.
pub(super) struct Action {
    /// The JSONPath that picks the nodes to change.
    pub target: String,
    /// Where `target` is written.
    pub at: Spot,
    pub change: Change,
}

pub(super) enum Change {
    Remove,
    Update(NodeId),
    /// An update with the node that this JSONPath picks.
    Copy(String),
}

pub(super) fn parse_all(document: Node<'_>) -> Result<Vec<Action>> {
    let version = required(document, "overlay")?;
    let numbers = version.value.as_text().unwrap_or_default().split('.');
    let major_and_minor: Vec<&str> = numbers.take(2).collect();
    if !matches!(major_and_minor.as_slice(), ["1", "0" | "1"]) {
        return Err(refuse(version, "1.0.x or 1.1.x"));
    }

    let actions = required(document, "actions")?;
    if !actions.value.is_array() {
        return Err(refuse(actions, "a list"));
    }
    actions.value.items().map(parse).collect()
}

fn parse(action: Node<'_>) -> Result<Action> {
    for member in action.members() {
        if !KEYS.contains(&member.name) && !member.name.starts_with("x-") {
            return Err(Failure::at(
                member.location(),
                format!("an action has no key `{}`", member.name),
                text::suggest(member.name, KEYS, "indent it under `update`"),
            ));
        }
    }

    let Some(target) = action.member("target") else {
        return Err(malformed(action, "this action has no `target`"));
    };
    let change = parse_change(action)?;
    Ok(Action {
        target: json_path(target)?,
        at: target.spot(),
        change,
    })
}

fn parse_change(action: Node<'_>) -> Result<Change> {
    if let Some(remove) = action.member("remove") {
        match remove.value.as_bool() {
            Some(true) => return Ok(Change::Remove),
            Some(false) => {}
            None => return Err(refuse(remove, "true or false")),
        }
    }
    match (action.get("update"), action.member("copy")) {
        (Some(update), None) => Ok(Change::Update(update.id)),
        (None, Some(copy)) => Ok(Change::Copy(json_path(copy)?)),
        (Some(_), Some(_)) => Err(malformed(
            action,
            "this action has both `update` and `copy`",
        )),
        (None, None) => Err(malformed(action, "this action changes nothing")),
    }
}

fn json_path(member: Member<'_>) -> Result<String> {
    match member.value.as_str() {
        Some(path) => Ok(path.to_owned()),
        None => Err(refuse(member, "a JSONPath")),
    }
}

fn required<'a>(document: Node<'a>, key: &str) -> Result<Member<'a>> {
    document.member(key).ok_or_else(|| {
        Failure::at(
            document.location(),
            format!("this is not an overlay: it has no `{key}`"),
            "an overlay has `overlay: 1.0.0`, `info` and `actions`",
        )
    })
}

fn malformed(action: Node<'_>, message: &str) -> Failure {
    let help = "give it a `target`, and one of `update`, `copy` and `remove`";
    Failure::at(action.location(), message, help)
}

fn refuse(member: Member<'_>, expected: &str) -> Failure {
    let found = member.value.describe();
    Failure::at(
        member.location(),
        format!("`{}` must be {expected}, but it is {found}", member.name),
        "see the OpenAPI Overlay specification",
    )
}
