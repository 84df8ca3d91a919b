//! The parts of a response that a model may read.

use std::collections::BTreeSet;

use serde::Serialize;

/// Paths of keys from the top of a JSON body. None of them lies under another.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Returns {
    paths: BTreeSet<Vec<String>>,
}

impl Returns {
    pub fn new(paths: Vec<Vec<String>>) -> Returns {
        let mut returns = Returns {
            paths: BTreeSet::new(),
        };
        // In sorted order, `labels` comes before `labels.name`, which then adds nothing.
        for path in BTreeSet::from_iter(paths) {
            if !returns.keeps(&path) {
                returns.paths.insert(path);
            }
        }
        returns
    }

    /// Whether all that lies under `path` is kept.
    pub fn keeps(&self, path: &[String]) -> bool {
        self.paths.iter().any(|kept| path.starts_with(kept))
    }

    /// The keys of the object at `path` under which something is kept, if not all of it is.
    pub fn keys_under(&self, path: &[String]) -> BTreeSet<&str> {
        let below = self.paths.iter().filter(|kept| kept.starts_with(path));
        let keys = below.filter_map(|kept| kept.get(path.len()));
        keys.map(String::as_str).collect()
    }

    /// What both keep.
    pub fn and(&self, other: &Returns) -> Returns {
        let ours = self.paths.iter().filter(|path| other.keeps(path));
        let theirs = other.paths.iter().filter(|path| self.keeps(path));
        Returns::new(ours.chain(theirs).cloned().collect())
    }

    /// The dotted paths, sorted.
    pub fn dotted(&self) -> Vec<String> {
        self.paths.iter().map(|path| path.join(".")).collect()
    }

    /// The dotted paths that this keeps and `other` does not.
    pub fn beyond(&self, other: &Returns) -> Vec<String> {
        let more = self.paths.iter().filter(|path| !other.keeps(path));
        more.map(|path| path.join(".")).collect()
    }
}
