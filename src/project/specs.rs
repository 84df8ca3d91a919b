//! Which files are a project's specs.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::file::working_folder;
use crate::diagnostic::{Failure, Result};
use crate::policy::{Policy, SpecEntry};
use crate::source::{Store, absolute, expand_glob};

/// A spec, with the entry of the project file that gives it its settings.
#[derive(Clone)]
pub struct SpecFile {
    pub path: PathBuf,
    pub entry: SpecEntry,
}

impl SpecFile {
    pub fn has_settings(&self) -> bool {
        let entry = &self.entry;
        !entry.overlays.is_empty()
            || !entry.prefix.is_empty()
            || entry.scopes.is_some()
            || entry.upstream.is_some()
    }
}

/// The files that the project's entries name.
pub(super) struct Listed {
    pub files: Vec<SpecFile>,
    /// Whether a pattern may match more, in a submodule or outside a sparse checkout.
    pub has_gap: bool,
}

/// All that the entries name. A pattern that cannot be expanded in full is an error.
pub fn listed_whole(store: &dyn Store, policy: &Policy) -> Result<Vec<SpecFile>> {
    let mut files: Vec<SpecFile> = Vec::new();
    for entry in &policy.specs {
        let placed = |failure: Failure| Failure {
            location: entry.location.clone(),
            ..failure
        };
        let matches = expand_glob(store, &policy.folder_of(entry), &entry.path).map_err(placed)?;
        let paths = matches.whole().map_err(placed)?;
        files.extend(specs_among(paths, entry, policy));
    }
    Ok(without_repeats(store, files))
}

/// As much of what the entries name as can be found. It serves to look up a given file's settings.
pub(super) fn listed_in_part(store: &dyn Store, policy: &Policy) -> Listed {
    let mut files: Vec<SpecFile> = Vec::new();
    let mut has_gap = false;
    for entry in &policy.specs {
        if let Ok(matches) = expand_glob(store, &policy.folder_of(entry), &entry.path) {
            has_gap |= matches.gap.is_some();
            files.extend(specs_among(matches.files, entry, policy));
        }
    }
    Listed {
        files: without_repeats(store, files),
        has_gap,
    }
}

/// A pattern such as `*.yaml` also matches project files and overlays, which are no specs.
fn specs_among(mut paths: Vec<PathBuf>, entry: &SpecEntry, policy: &Policy) -> Vec<SpecFile> {
    if paths.len() > 1 {
        let mut not_specs: Vec<PathBuf> = policy.files().cloned().collect();
        for other in &policy.specs {
            for overlay in &other.overlays {
                not_specs.push(absolute(&policy.folder_of(other).join(&overlay.value)));
            }
        }
        paths.retain(|path| !not_specs.contains(path));
    }

    let mut files = Vec::new();
    for path in paths {
        let entry = entry.clone();
        files.push(SpecFile { path, entry });
    }
    files
}

/// A file that is named twice keeps the entries that have settings, or else its first.
fn without_repeats(store: &dyn Store, mut files: Vec<SpecFile>) -> Vec<SpecFile> {
    let mut seen: HashSet<PathBuf> = HashSet::default();
    for file in &files {
        if file.has_settings() {
            seen.insert(store.identity(&file.path));
        }
    }
    files.retain(|file| file.has_settings() || seen.insert(store.identity(&file.path)));
    files
}

/// The project's files with their entries: all of them, or those that are `spec`.
pub fn entries(store: &dyn Store, policy: &Policy, spec: Option<&Path>) -> Vec<SpecFile> {
    let files = listed_in_part(store, policy).files;
    match spec {
        Some(spec) => same_as(store, spec, &files),
        None => files,
    }
}

/// The files that arguments name. One that the project lists keeps its overlays, prefix and scopes.
pub(super) fn chosen(
    store: &dyn Store,
    arguments: &[String],
    listed: &[SpecFile],
) -> Result<Vec<SpecFile>> {
    let mut files: Vec<SpecFile> = Vec::new();
    let mut seen: HashSet<PathBuf> = HashSet::default();
    for argument in arguments {
        for path in expand_glob(store, &working_folder(), argument)?.whole()? {
            if !seen.insert(store.identity(&path)) {
                continue;
            }
            let known = same_as(store, &path, listed);
            files.extend(known_or_unlisted(known, path));
        }
    }
    Ok(files)
}

/// `known` is what the project lists for `path`. If that is nothing, the file has no settings.
pub fn known_or_unlisted(known: Vec<SpecFile>, path: PathBuf) -> Vec<SpecFile> {
    if !known.is_empty() {
        return known;
    }
    let entry = SpecEntry::default();
    vec![SpecFile { path, entry }]
}

fn same_as(store: &dyn Store, path: &Path, files: &[SpecFile]) -> Vec<SpecFile> {
    let wanted = store.identity(path);
    let is_same = |file: &&SpecFile| store.identity(&file.path) == wanted;
    files.iter().filter(is_same).cloned().collect()
}
