//! `reach init`: a first project file, and overlays that keep up with their specs.

// What an operation does. Each module imports only from those above it.
mod vocabulary;

mod phrase;

mod wording;

mod effect;
mod resource;

// What to write, and to say. Again, each imports only from those above it.
mod overlay_file;

mod project_file;
mod proposal;
mod specs;
mod stale;

mod clashes;
mod pick;
mod workspace;

mod outcome;

mod planner;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;

/// What the command line asks of `init`.
pub struct Options<'a> {
    /// Files or globs. With none, the project's specs.
    pub specs: &'a [String],
    /// Patterns of tool names. With any, only those operations are proposed, and are enabled.
    pub picks: &'a [String],
    pub config: Option<&'a Path>,
    pub root: Option<&'a Path>,
    /// Whether to remove stale actions from overlays.
    pub prunes: bool,
}

/// All that `init` will write. It is made in full first, so that a fault changes no file.
pub struct Plan {
    /// The whole new text of each file.
    pub files: BTreeMap<PathBuf, String>,
    /// What was done, and what to do next.
    pub notes: Vec<String>,
}

pub fn plan(options: &Options<'_>) -> Result<Plan> {
    planner::Planner::new(options)?.plan()
}
