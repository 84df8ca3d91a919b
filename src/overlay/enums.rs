//! Updates that read as if they replaced an `enum`, but add to it.

use std::sync::Arc;

use serde_json::Value;

use super::Edit;
use super::action::Action;
use super::editor::Editor;
use super::position::node_at;
use super::query;
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::source::{Member, Node, Spot, Tree};

const ENUM: &str = "enum";
const MESSAGE: &str = "this adds to the `enum` that is already there, so it narrows nothing";

/// A warning for each `enum` that the action's edits will add to. Call before they are made.
pub(super) fn joined(editor: &Editor<'_>, action: &Action, edits: &[Edit]) -> Vec<Diagnostic> {
    let tree = &*editor.tree;
    let mut search = Search {
        editor,
        action_at: action.at,
        findings: Vec::new(),
    };
    for edit in edits {
        let (Some(old), Some(update)) = (node_at(tree, &edit.position), edit.update) else {
            continue;
        };
        let update = tree.node(update);

        if is_enum(tree, &edit.position) && looks_like_narrowing(old, update) {
            let help = "to replace the list, `remove` it in an earlier action, \
                        and then update its schema with `{enum: [...]}`";
            search.warn(tree.locate(action.at), help.to_owned());
        }
        for member in update.members() {
            if !edit.skipped_keys.iter().any(|key| key == member.name) {
                search.visit(old, member, &action.target);
            }
        }
    }
    search.findings
}

/// The search through one action's update.
struct Search<'a> {
    editor: &'a Editor<'a>,
    action_at: Spot,
    findings: Vec<Diagnostic>,
}

impl Search<'_> {
    /// `member` is about to be merged into `holder`, which the JSONPath `path` picks.
    fn visit(&mut self, holder: Node<'_>, member: Member<'_>, path: &str) {
        let Some(old) = self.editor.get(holder, member.name) else {
            return;
        };
        let path = format!("{path}{}", query::step(member.name));

        if member.name == ENUM && looks_like_narrowing(old, member.value) {
            let target = Value::from(path.as_str());
            let help = format!(
                "to replace the list, remove it in an earlier action: \
                 `{{target: {target}, remove: true}}`"
            );
            // What a `copy` brings may be written in the spec, where there is nothing to fix.
            let action = self.editor.tree.locate(self.action_at);
            if Arc::ptr_eq(member.key.file(), &action.file) {
                self.warn(member.location(), help);
            } else {
                self.warn(action, help);
            }
        }
        for inner in member.value.members() {
            self.visit(old, inner, &path);
        }
    }

    /// Warns once of a place, however many nodes a wildcard target picks.
    fn warn(&mut self, location: Location, help: String) {
        let mut earlier = self.findings.iter();
        if !earlier.any(|finding| finding.location.span == location.span) {
            let finding = Diagnostic::new(Rule::OverlayJoinsEnum, location, MESSAGE, help);
            self.findings.push(finding);
        }
    }
}

fn is_enum(tree: &Tree, position: &[usize]) -> bool {
    let Some((&index, above)) = position.split_last() else {
        return false;
    };
    node_at(tree, above).and_then(|holder| holder.key_at(index)) == Some(ENUM)
}

/// Only a single new value, as in `update: archived`, is plainly meant as an addition.
fn looks_like_narrowing(list: Node<'_>, update: Node<'_>) -> bool {
    if update.is_array() {
        return list.items().len() > 0;
    }
    let value = update.to_json();
    list.items().any(|item| item.to_json() == value)
}
