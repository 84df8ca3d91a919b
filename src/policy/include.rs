//! Finds the files that a project file's `include` names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Setting;
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::source::{STDIN, Store, expand_glob, read_text};

/// Each file that the patterns match, once. A pattern that matches none is an error.
pub(super) fn read_all(
    store: &dyn Store,
    project_file: &Path,
    patterns: &[Setting<String>],
) -> Result<Vec<Arc<SourceFile>>> {
    let own = store.identity(project_file);

    let mut seen: BTreeSet<PathBuf> = BTreeSet::new();
    let mut files = Vec::new();
    for pattern in patterns {
        let placed = |failure: Failure| Failure {
            location: failure.location.or_else(|| Some(pattern.location.clone())),
            ..failure
        };
        let mut paths = matching(store, project_file, &pattern.value).map_err(placed)?;
        // `*.yaml` also matches the project file itself.
        paths.retain(|path| store.identity(path) != own);
        if paths.is_empty() {
            let message = format!("`{}` matches only the project file", pattern.value);
            return Err(placed(Failure::new(message, "correct the pattern")));
        }

        for path in paths {
            if seen.insert(store.identity(&path)) {
                files.push(read_text(store, &path).map_err(placed)?);
            }
        }
    }
    Ok(files)
}

fn matching(store: &dyn Store, project_file: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    if pattern == STDIN {
        let message = "standard input cannot be included";
        return Err(Failure::new(message, "name a file"));
    }
    let folder = project_file.parent().unwrap_or(project_file);
    expand_glob(store, folder, pattern)?.whole()
}
