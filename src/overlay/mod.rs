//! OpenAPI Overlay 1.0 and 1.1, applied to the source tree.
//!
//! Nodes from the overlay are linked in as they are, so a fault in one is located in the overlay.

mod action;
mod editor;
mod enums;
mod path_index;
mod position;
pub mod query;
mod references;
mod selector;

use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::source::{MAX_DEPTH, Node, NodeId, Spot, Tree};
use crate::text;
use action::{Action, Change};
use editor::Editor;
use position::{Position, node_at};
pub use references::References;
use selector::Selector;

/// How many nodes one overlay may write, since each `copy` can double a document.
const MAX_WRITTEN: usize = 20_000_000;

/// What came of one overlay.
pub struct Applied {
    /// One for each action, in order.
    pub outcomes: Vec<Outcome>,
    pub findings: Vec<Diagnostic>,
}

/// What came of one action.
pub struct Outcome {
    pub target: String,
    /// Where `target` is written.
    pub at: Spot,
    /// What `update` holds or `copy` picked. A removal has none.
    pub update: Option<NodeId>,
    /// How many places it changed. With none, its target matched nothing.
    pub edits: usize,
}

/// What an action does in one place.
#[derive(Clone)]
struct Edit {
    position: Position,
    /// What to merge in. With none, the node is removed.
    update: Option<NodeId>,
    /// Keys of `update` that do not apply in this place.
    skipped_keys: Vec<String>,
}

impl Edit {
    fn new(position: Position, update: Option<NodeId>) -> Edit {
        Edit {
            position,
            update,
            skipped_keys: Vec::new(),
        }
    }
}

/// Applies the overlay `document`, which was added to `tree`.
pub fn apply(tree: &mut Tree, document: NodeId, references: &mut References) -> Result<Applied> {
    let actions = action::parse_all(tree.node(document))?;
    let mut editor = Editor::new(tree);
    references.write_out(&mut editor);

    let mut run = Run {
        editor,
        references,
        selector: Selector::default(),
        written: 0,
        findings: Vec::new(),
    };
    let mut outcomes: Vec<Outcome> = Vec::with_capacity(actions.len());
    for action in actions {
        let at = action.at;
        let outcome = run.act(action).map_err(|failure| Failure {
            location: Some(run.editor.tree.locate(at)),
            ..failure
        })?;
        outcomes.push(outcome);
    }
    run.editor.sweep_all();
    Ok(Applied {
        outcomes,
        findings: run.findings,
    })
}

/// One overlay while it is being applied.
struct Run<'a> {
    editor: Editor<'a>,
    references: &'a References,
    selector: Selector,
    /// Nodes written so far.
    written: usize,
    findings: Vec<Diagnostic>,
}

impl Run<'_> {
    fn act(&mut self, action: Action) -> Result<Outcome> {
        if let Change::Copy(_) = action.change {
            // The source is about to stand in two places.
            self.editor.share();
        }
        let mut positions = self.selector.select(&mut self.editor, &action.target)?;
        positions.sort_unstable();
        positions.dedup();
        let update = match &action.change {
            Change::Remove => None,
            Change::Update(update) => Some(*update),
            Change::Copy(source) => Some(self.copy_source(source)?),
        };

        let edits = positions.into_iter().map(|at| Edit::new(at, update));
        let mut edits = self.references.with_repeats(&self.editor, edits.collect());
        self.findings
            .extend(enums::joined(&self.editor, &action, &edits));

        // Later and deeper nodes go first, so that no edit moves one that is still to be edited.
        edits.sort_by(|a, b| b.position.cmp(&a.position));
        for edit in &edits {
            self.make(edit)?;
        }

        Ok(Outcome {
            target: action.target,
            at: action.at,
            update,
            edits: edits.len(),
        })
    }

    fn make(&mut self, edit: &Edit) -> Result<()> {
        let extent = match edit.update {
            Some(update) => Extent::of(self.editor.tree.node(update)),
            None => Extent::SCALAR,
        };
        if edit.position.len() + extent.height >= MAX_DEPTH || self.written > MAX_WRITTEN {
            let message = "this action grows the document past a limit";
            return Err(Failure::new(message, "use `$ref` in place of copies"));
        }

        let size_before = self.editor.tree.size();
        if let Some(update) = edit.update {
            let update = self.editor.without(update, &edit.skipped_keys);
            self.editor.update(&edit.position, update)?;
            self.selector
                .updated(self.editor.tree, &edit.position, update);
        } else {
            self.selector.removing(self.editor.tree, &edit.position);
            self.editor.remove(&edit.position)?;
        }
        self.written += extent.nodes + self.editor.tree.size() - size_before;
        Ok(())
    }

    fn copy_source(&mut self, query: &str) -> Result<NodeId> {
        let found = self.selector.select(&mut self.editor, query)?;
        if let [position] = found.as_slice()
            && let Some(source) = node_at(self.editor.tree, position)
        {
            return Ok(source.id);
        }
        let message = format!("`copy` selects {}", text::count(found.len(), "node"));
        Err(Failure::new(message, "it must select exactly one"))
    }
}

/// The size of a subtree with its links written out.
struct Extent {
    nodes: usize,
    height: usize,
}

impl Extent {
    const SCALAR: Extent = Extent {
        nodes: 1,
        height: 0,
    };

    fn of(node: Node<'_>) -> Extent {
        let mut extent = Extent::SCALAR;
        let values = node.members().map(|member| member.value);
        for child in node.items().chain(values) {
            let inner = Extent::of(child);
            extent.nodes += inner.nodes;
            extent.height = extent.height.max(inner.height + 1);
        }
        extent
    }
}

#[cfg(test)]
mod tests;
