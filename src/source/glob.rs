//! From a path with wildcards to the files that it names.

use std::path::{Path, PathBuf};

use super::paths::{STDIN, absolute};
use super::pattern::Pattern;
use super::store::{Matches, Store};
use crate::diagnostic::{Failure, Result};

fn only(file: PathBuf) -> Matches {
    Matches {
        files: vec![file],
        gap: None,
    }
}

fn unusable(glob: &str, cause: &str) -> Failure {
    Failure::new(
        format!("`{glob}` {cause}"),
        "correct the pattern; in `reach.yaml` it is relative to that file",
    )
}

/// The files that `glob` names from `folder`, sorted. Text without wildcards names itself, present
/// or not.
pub fn expand_glob(store: &dyn Store, folder: &Path, glob: &str) -> Result<Matches> {
    if glob == STDIN {
        return Ok(only(PathBuf::from(STDIN)));
    }
    let literal = absolute(&folder.join(glob));
    let Some(wildcard) = glob.find(['*', '?', '[', '{']) else {
        return Ok(only(literal));
    };
    // A file may really be named `api[v2].yaml`.
    if store.real_file(&literal).is_ok() {
        return Ok(only(literal));
    }

    let fixed_length = glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
    let (fixed, rest) = glob.split_at(fixed_length);
    let pattern = Pattern::new(absolute(&folder.join(fixed)), rest)
        .map_err(|error| unusable(glob, &format!("is not a glob: {}", error.kind())))?;

    let mut matches = store
        .search(&pattern)
        .map_err(|error| unusable(glob, &format!("cannot be searched: {error}")))?;
    for file in &mut matches.files {
        *file = pattern.base().join(&file);
    }
    matches.files.sort();

    if let Some(gap) = &mut matches.gap {
        gap.message = format!("`{glob}` may match more than can be read: {}", gap.message);
    } else if matches.files.is_empty() {
        return Err(unusable(glob, "matches no file"));
    }
    Ok(matches)
}

/// The names in `folder` that match `glob`, sorted. There may be none, and no such folder.
pub fn names_in(store: &dyn Store, folder: &Path, glob: &str) -> Result<Vec<PathBuf>> {
    let cannot_list = |cause: String| {
        let message = format!("cannot list {}: {cause}", store.name(folder));
        Failure::new(message, "check the folder and its permissions")
    };
    let pattern = Pattern::new(folder.to_owned(), glob);
    let pattern = pattern.map_err(|error| cannot_list(error.to_string()))?;
    let matches = store.search(&pattern);
    let matches = matches.map_err(|error| cannot_list(error.to_string()))?;

    let mut names = matches.whole()?;
    names.sort();
    Ok(names)
}
