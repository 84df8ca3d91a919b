//! The gaps in a work tree: submodules that are not checked out, and what a sparse checkout omits.

use std::path::{Path, PathBuf};

use super::git::{Mode, Repository};
use super::paths::shown;
use super::pattern::Pattern;
use crate::diagnostic::{Failure, Result};

/// The files that a command needs. A gap anywhere else does no harm.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    File(&'a Path),
    Matches(&'a Pattern),
}

impl Wanted<'_> {
    fn includes(self, file: &Path) -> bool {
        match self {
            Wanted::File(wanted) => wanted == file,
            Wanted::Matches(pattern) => pattern.matched(file).is_some(),
        }
    }

    fn may_be_inside(self, folder: &Path) -> bool {
        match self {
            Wanted::File(wanted) => wanted.starts_with(folder),
            Wanted::Matches(pattern) => pattern.may_match_inside(folder),
        }
    }

    fn needs_missing_submodule(self, folder: &Path) -> bool {
        self.may_be_inside(folder) && !folder.join(".git").exists()
    }
}

/// Fails if the work tree at `top` has a gap where a wanted file is, or may be.
pub(super) fn refuse_gaps(top: &Path, wanted: Wanted<'_>) -> Result<()> {
    // Most work trees show no sign of a gap. They need no git, and lose no time to it.
    if !may_be_sparse(top) && !may_lack_submodule(top, wanted) {
        return Ok(());
    }
    refuse_gaps_in_index(top, wanted)
}

/// Like [`refuse_gaps`], for a caller that has seen a sign of a gap itself. It always runs git.
pub(super) fn refuse_gaps_in_index(top: &Path, wanted: Wanted<'_>) -> Result<()> {
    for entry in Repository::at(top).index()? {
        let is_gap = match entry.mode {
            Mode::Submodule => wanted.needs_missing_submodule(&entry.path),
            Mode::File | Mode::Link => {
                entry.is_sparse && wanted.includes(&entry.path) && !entry.path.exists()
            }
        };
        if !is_gap {
            continue;
        }
        if entry.is_sparse {
            return Err(Failure::new(
                format!("{} is outside the sparse checkout", shown(&entry.path)),
                "take it in with `git sparse-checkout add`, or run `git sparse-checkout disable`",
            ));
        }
        return Err(missing_submodule(&entry.path));
    }
    Ok(())
}

pub(super) fn missing_submodule(folder: &Path) -> Failure {
    Failure::new(
        format!("the submodule {} is not checked out", shown(folder)),
        "run `git submodule update --init --recursive`, or check out with `submodules: recursive`",
    )
}

fn may_be_sparse(top: &Path) -> bool {
    git_folder(top).join("info/sparse-checkout").exists()
}

/// In a submodule or a linked work tree, `.git` is a file that says where the folder is.
fn git_folder(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    let text = std::fs::read_to_string(&dot_git).unwrap_or_default();
    match text.strip_prefix("gitdir:") {
        Some(folder) => top.join(folder.trim()),
        None => dot_git,
    }
}

/// Whether `.gitmodules` lists a wanted submodule that is not there. The entry may be a stale one.
fn may_lack_submodule(top: &Path, wanted: Wanted<'_>) -> bool {
    let bytes = std::fs::read(top.join(".gitmodules")).unwrap_or_default();
    for line in String::from_utf8_lossy(&bytes).lines() {
        let Some((key, value)) = line.split_once('=') else {
            continue;
        };
        if !key.trim().to_lowercase().ends_with("path") {
            continue;
        }
        // Quotes, escapes and comments are for git to read.
        let is_plain = !value.contains(['"', '\\', '#', ';']);
        if !is_plain || wanted.needs_missing_submodule(&top.join(value.trim())) {
            return true;
        }
    }
    false
}
