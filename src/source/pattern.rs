//! A glob, which can tell both the files that it matches and the folders that could hold one.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

/// A glob that starts in a folder: `specs/*/api.yaml` is `*/api.yaml` from `specs`.
#[derive(Clone)]
pub struct Pattern {
    base: PathBuf,
    whole: GlobMatcher,
    /// A glob for each of the first folders on the way down, as far as they can be told apart.
    folders: Vec<GlobMatcher>,
    /// How many levels below `base` a match can lie.
    depth: usize,
}

fn compile(glob: &str) -> Result<GlobMatcher, globset::Error> {
    let glob = GlobBuilder::new(glob).literal_separator(true).build()?;
    Ok(glob.compile_matcher())
}

impl Pattern {
    pub(super) fn new(base: PathBuf, glob: &str) -> Result<Pattern, globset::Error> {
        let steps: Vec<&str> = glob.split('/').collect();
        let depth = if glob.contains("**") {
            usize::MAX
        } else {
            steps.len()
        };

        let mut folders: Vec<GlobMatcher> = Vec::new();
        for step in &steps[..steps.len() - 1] {
            if step.contains("**") {
                break;
            }
            // Half of `{a/b,c}` does not compile. From there on, any folder may hold a match.
            let Ok(folder) = compile(step) else {
                break;
            };
            folders.push(folder);
        }

        Ok(Pattern {
            base,
            whole: compile(glob)?,
            folders,
            depth,
        })
    }

    pub(super) fn base(&self) -> &Path {
        &self.base
    }

    /// The same glob from another folder, such as the one that a symbolic link leads to.
    pub(super) fn moved_to(&self, base: PathBuf) -> Pattern {
        Pattern {
            base,
            ..self.clone()
        }
    }

    /// The path of `file` from the base, if it matches.
    pub(super) fn matched<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let below = file.strip_prefix(&self.base).ok()?;
        let is_match = !below.as_os_str().is_empty() && self.whole.is_match(below);
        is_match.then_some(below)
    }

    /// False only if nothing inside `folder` can match.
    pub(super) fn may_match_inside(&self, folder: &Path) -> bool {
        let Ok(below) = folder.strip_prefix(&self.base) else {
            return self.base.starts_with(folder);
        };
        if below.iter().count() >= self.depth {
            return false;
        }
        let mut steps = self.folders.iter().zip(below);
        steps.all(|(glob, name)| glob.is_match(name))
    }
}
