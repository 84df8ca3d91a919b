//! Reads one spec, the files that it refers to and its overlays into one tree.

use super::unmatched::{self, Outcomes, OwnBlocks, StaleAction};
use super::{SpecSource, misplaced};
use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::openapi::Document;
use crate::overlay::{self, References};
use crate::source::{Store, Tree, read_text};

/// A spec with its overlays applied.
pub(super) struct Overlaid {
    pub tree: Tree,
    /// What is wrong with those overlays.
    pub findings: Vec<Diagnostic>,
    pub stale_actions: Vec<StaleAction>,
}

pub(super) fn read(store: &dyn Store, source: &SpecSource) -> Result<Overlaid> {
    let mut tree = Tree::read(store, &source.path)?;
    Document::open(tree.root())?;
    tree.load_references(store, &source.root);
    if source.overlays.is_empty() {
        return Ok(Overlaid {
            tree,
            findings: Vec::new(),
            stale_actions: Vec::new(),
        });
    }

    let own_blocks = OwnBlocks::of(&tree);
    let mut references = References::default();
    let mut findings: Vec<Diagnostic> = Vec::new();
    let mut outcomes: Vec<Outcomes> = Vec::new();
    for path in &source.overlays {
        let file = read_text(store, &path.value).map_err(|failure| Failure {
            location: failure.location.or_else(|| Some(path.location.clone())),
            ..failure
        })?;
        let document = tree.add_overlay(&file)?;
        findings.extend(misplaced::in_overlay(tree.node(document)));

        let applied = overlay::apply(&mut tree, document, &mut references)?;
        tree.load_references(store, &source.root);
        findings.extend(applied.findings);
        outcomes.push(Outcomes {
            overlay: path.value.clone(),
            all: applied.outcomes,
        });
    }

    let unmatched = unmatched::judge(&tree, &outcomes, own_blocks);
    findings.extend(unmatched.findings);
    Ok(Overlaid {
        tree,
        findings,
        stale_actions: unmatched.stale,
    })
}
