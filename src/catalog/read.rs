//! Reads one spec, the files that it refers to and its overlays into one tree.

use super::{SpecSource, misplaced};
use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::openapi::Document;
use crate::overlay::Editor;
use crate::source::{Store, Tree, read_text};

/// The spec with its overlays applied, and the findings about those overlays.
pub(super) fn read(store: &dyn Store, source: &SpecSource) -> Result<(Tree, Vec<Diagnostic>)> {
    let mut tree = Tree::read(store, &source.path)?;
    Document::open(tree.root())?;
    tree.load_references(store, &source.root);
    let mut findings: Vec<Diagnostic> = Vec::new();
    for overlay in &source.overlays {
        let placed = |failure: Failure| Failure {
            location: failure.location.or_else(|| Some(overlay.location.clone())),
            ..failure
        };
        let document = tree.add_overlay(&read_text(store, &overlay.value).map_err(placed)?)?;
        findings.extend(misplaced::in_overlay(tree.node(document)));
        let mut editor = Editor::new(&mut tree);
        editor.inline_operations();
        findings.extend(editor.apply(document)?);
        tree.load_references(store, &source.root);
    }
    Ok((tree, findings))
}
