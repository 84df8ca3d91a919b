//! Lowers one spec's operations to tools, or to the findings that say why they are none.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::Draft;
use super::family_body::ClosedBodies;
use super::flattener::Flattener;
use super::read::{Overlaid, read};
use super::repeated::Repeats;
use super::upstream::Destination;
use super::{BATCH, Loaded, Spec, SpecSource, misplaced};
use crate::diagnostic::{Diagnostic, Location, Result, Rule, SourceFile};
use crate::openapi::{self, Converted, Document, Inputs, Linker};
use crate::source::Store;

/// A spec that cannot be read becomes one finding.
pub fn load(store: &dyn Store, source: &SpecSource) -> Loaded {
    let failure = match read(store, source).and_then(|overlaid| lower(overlaid, source)) {
        Ok(loaded) => return loaded,
        Err(failure) => failure,
    };
    let entry_or_file = || match &source.entry.location {
        Some(entry) => entry.clone(),
        None => {
            let name = store.name(&source.path);
            let empty = SourceFile::new(name, source.path.clone(), String::new());
            Location::offset(&empty, 0)
        }
    };
    Loaded {
        findings: vec![failure.into_diagnostic(Rule::UnreadableDocument, entry_or_file)],
        ..Loaded::default()
    }
}

fn lower(overlaid: Overlaid, source: &SpecSource) -> Result<Loaded> {
    let tree = Arc::new(overlaid.tree);
    let mut findings = overlaid.findings;
    let document = Document::open(tree.root())?;
    let mut path_faults = Vec::new();
    let written = document.operations(&mut path_faults);
    let mut unread_paths = Vec::new();
    if !path_faults.is_empty() {
        unread_paths = document.unread_paths();
    }
    let mut unread_path_faults = Vec::new();
    // With no path to blame, it is the list of paths that could not be read.
    if !unread_paths.is_empty() {
        unread_path_faults.extend(path_faults.iter().map(|fault| fault.location.clone()));
    }
    findings.extend(path_faults);
    let schemes = document.security_schemes();
    let overlays = source.overlays.iter();
    let overlays: Vec<PathBuf> = overlays.map(|overlay| overlay.value.clone()).collect();
    let repeats = Repeats::find(&tree, &written, &overlays);

    // First each operation alone, then the schemas that they share, then each operation again.
    let flattener = Flattener::without_definitions(written.len());
    let start = |(index, operation)| {
        let mut draft = Box::new(Draft::new(
            document,
            operation,
            &schemes,
            &source.entry,
            &flattener,
        ));
        draft.findings.extend(repeats.affecting(index));
        draft.findings.extend(misplaced::beside_block(operation));
        (draft, misplaced::inside(operation))
    };
    let numbered = written.par_iter().enumerate().with_min_len(BATCH);
    let (mut drafts, inside): (Vec<Box<Draft<'_>>>, Vec<Vec<Diagnostic>>) =
        numbered.map(start).unzip();

    let (mut converted, outside) = rayon::join(
        || link(&written, &mut drafts),
        || misplaced::in_document(document),
    );
    findings.extend(repeats.general());
    findings.extend(outside);
    findings.extend(inside.into_iter().flatten());

    let unlinked = drafts.iter_mut().filter_map(|draft| draft.unlinked());
    let bodies = unlinked.filter_map(|inputs| Some(&inputs.body.as_ref()?.schema));
    let closed_bodies = ClosedBodies::new(bodies.collect(), &mut converted.definitions);

    let own_upstream = source.entry.upstream.as_ref();
    let spec = Arc::new(Spec {
        tree: tree.clone(),
        stale_actions: overlaid.stale_actions,
        name: source.name.clone(),
        upstream: source.entry.upstream.clone(),
        destination: Destination::new(own_upstream.or(source.shared_upstream.as_ref())),
        scopes: source.entry.scopes.clone(),
        overlays,
        unread_paths,
        unread_path_faults,
        definitions: Arc::new(converted.definitions),
        shared_warnings: converted.warnings,
        texts: converted.texts,
    });

    let flattener = Flattener::new(written.len(), spec.definitions.clone(), closed_bodies);
    let finish = |(operation, draft): (_, Box<Draft<'_>>)| {
        let faults = &converted.faults;
        let lowered = draft.finish(operation, &spec, &source.entry, faults, &flattener);
        (lowered.operation, lowered.parts)
    };
    // One list of both would have to be copied into these two, and operations are large.
    let mut operations = Vec::new();
    let mut parts = Vec::new();
    let pairs = written.par_iter().zip(drafts).with_min_len(BATCH);
    pairs
        .map(finish)
        .unzip_into_vecs(&mut operations, &mut parts);

    Ok(Loaded {
        spec: Some(spec),
        operations,
        parts,
        findings,
    })
}

/// Joins the schemas of all operations into one graph.
fn link(operations: &[openapi::Operation<'_>], drafts: &mut [Box<Draft<'_>>]) -> Converted {
    let mut linker = Linker::default();
    for (operation, draft) in operations.iter().zip(&mut *drafts) {
        linker.link(
            operation.member.spot(),
            std::mem::take(&mut draft.converter),
            draft.unlinked().into_iter().flat_map(Inputs::schemas_mut),
        );
    }
    let all_inputs = drafts.iter_mut().filter_map(|draft| draft.unlinked());
    linker.finish(all_inputs.flat_map(Inputs::schemas_mut).collect())
}
