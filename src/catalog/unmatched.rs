//! Overlay actions that matched nothing, and which of them are harmless.
//!
//! Such an action may have been a safeguard for an operation that has moved. It is harmless, or
//! *stale*, only if a moved operation cannot get a block from anywhere, and so cannot be a tool.

use std::path::PathBuf;

use crate::acc::KEY;
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::{Document, METHODS};
use crate::overlay::{Outcome, query};
use crate::source::{Node, Tree};

/// The fields without which a block declares nothing, and can only add to another.
const REQUIRED_FIELDS: [&str; 3] = ["version", "enabled", "scope"];

/// An action that declares an operation which is gone.
pub struct StaleAction {
    /// The overlay's place in its spec's `overlays`, from 0.
    pub overlay: usize,
    /// Its place in `actions`, from 0.
    pub index: usize,
    pub target: String,
}

/// What came of each action of one overlay.
pub(super) struct Outcomes {
    pub overlay: PathBuf,
    pub all: Vec<Outcome>,
}

/// The actions of one spec's overlays that matched nothing.
#[derive(Default)]
pub(super) struct Unmatched {
    pub findings: Vec<Diagnostic>,
    pub stale: Vec<StaleAction>,
}

/// Whether the spec gives its operations blocks of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OwnBlocks {
    None,
    /// It has one, or has a path that cannot be read and so may.
    Possible,
}

impl OwnBlocks {
    /// Call before any overlay is applied.
    pub fn of(tree: &Tree) -> OwnBlocks {
        let mut unreadable: Vec<Diagnostic> = Vec::new();
        let operations = Document { root: tree.root() }.operations(&mut unreadable);
        let has_block = operations.iter().any(|own| own.fields.get(KEY).is_some());
        if has_block || !unreadable.is_empty() {
            OwnBlocks::Possible
        } else {
            OwnBlocks::None
        }
    }
}

/// Call after every overlay is applied.
pub(super) fn judge(tree: &Tree, overlays: &[Outcomes], own_blocks: OwnBlocks) -> Unmatched {
    let mut unmatched = Unmatched::default();
    let mut outcomes = overlays.iter().flat_map(|outcomes| &outcomes.all);
    if outcomes.all(|outcome| outcome.edits > 0) {
        return unmatched;
    }

    let can_be_stale = own_blocks == OwnBlocks::None && are_blocks_given_one_by_one(tree, overlays);
    for (overlay, outcomes) in overlays.iter().enumerate() {
        for (index, outcome) in outcomes.all.iter().enumerate() {
            if outcome.edits > 0 {
                continue;
            }
            if can_be_stale && adds_only_a_whole_block(tree, outcome) {
                unmatched.findings.push(stale(tree, outcome));
                unmatched.stale.push(StaleAction {
                    overlay,
                    index,
                    target: outcome.target.clone(),
                });
            } else {
                unmatched.findings.push(lost(tree, outcome));
            }
        }
    }
    unmatched
}

/// Whether every action that adds a block names a single operation.
fn are_blocks_given_one_by_one(tree: &Tree, overlays: &[Outcomes]) -> bool {
    for outcome in overlays.iter().flat_map(|outcomes| &outcomes.all) {
        let update = outcome.update.map(|update| tree.node(update));
        if update.is_some_and(holds_block) && !names_one_operation(outcome) {
            return false;
        }
    }

    // An action can also add a `$ref` to an operation that has its block already.
    for operation in (Document { root: tree.root() }).operations(&mut Vec::new()) {
        let Some(block) = operation.fields.member(KEY) else {
            continue;
        };
        let file = &block.key.file().path;
        let is_from_overlay = overlays.iter().any(|outcomes| outcomes.overlay == *file);
        if !is_from_overlay {
            return false;
        }
    }
    true
}

fn holds_block(node: Node<'_>) -> bool {
    let mut members = node.members();
    members.any(|member| member.name == KEY || holds_block(member.value))
}

fn names_one_operation(outcome: &Outcome) -> bool {
    // Two operations may share an id, and one path may refer to another.
    if outcome.edits > 1 {
        return false;
    }
    let Some(names) = query::plain_names(&outcome.target) else {
        return query::by_operation_id(&outcome.target).is_some();
    };
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.as_slice() {
        ["paths", _, method] => METHODS.contains(method),
        ["paths", _, "additionalOperations", _] => true,
        _ => false,
    }
}

fn adds_only_a_whole_block(tree: &Tree, outcome: &Outcome) -> bool {
    let Some(update) = outcome.update.map(|update| tree.node(update)) else {
        return false;
    };
    let Some(Ok(block)) = update.get(KEY).map(Node::layers) else {
        return false;
    };
    let is_whole = REQUIRED_FIELDS.iter().all(|key| block.get(key).is_some());
    is_whole && update.members().len() == 1
}

fn stale(tree: &Tree, outcome: &Outcome) -> Diagnostic {
    Diagnostic::new(
        Rule::OverlayStale,
        tree.locate(outcome.at),
        format!(
            "`{}` matches no operation, so this block declares nothing",
            outcome.target
        ),
        "update the target if the operation has moved, or run `reach init --prune`",
    )
}

fn lost(tree: &Tree, outcome: &Outcome) -> Diagnostic {
    Diagnostic::new(
        Rule::OverlayUnmatched,
        tree.locate(outcome.at),
        format!(
            "`{}` matches nothing, so this action has no effect",
            outcome.target
        ),
        "update the target, or delete the action; \
         by default, this error hides all of the spec's tools",
    )
}
