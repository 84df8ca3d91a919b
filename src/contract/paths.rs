//! Every path that one upstream is known to serve.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::segment::{self, Segment, segments};
use crate::openapi::Template;

/// Every path that one upstream is known to serve, whether or not it is a tool.
#[derive(Default)]
pub struct Directory {
    entries: Vec<Entry>,
    /// The entries merged and sorted by shape, on first use.
    paths: OnceLock<Vec<Arc<KnownPath>>>,
    /// The paths by their first segments; empty if any of those has a placeholder.
    by_start: OnceLock<HashMap<String, Vec<Arc<KnownPath>>>>,
}

struct Entry {
    path: String,
    /// None if the path item could not be read.
    served: Option<Served>,
}

/// An operation, by its method and its path as the spec writes it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Served {
    pub method: String,
    pub path: String,
}

/// A path template, taken apart once so that it is quick to compare with many others.
pub struct KnownPath {
    /// As the spec has it, with any segments that a parameter's pattern demands.
    pub written: String,
    /// Without the names of placeholders.
    pub shape: String,
    pub segments: Vec<Segment>,
    /// It has a placeholder that stands for several segments.
    pub stretches: bool,
    pub operations: BTreeSet<Served>,
    /// Part of its path item could not be read, so it may have any method.
    pub is_unread: bool,
}

impl Directory {
    /// Adds a path with one of its operations, or with none if the path item could not be read.
    pub fn add(&mut self, path: String, served: Option<Served>) {
        self.entries.push(Entry { path, served });
    }

    fn paths(&self) -> &[Arc<KnownPath>] {
        self.paths.get_or_init(|| self.merge_entries())
    }

    /// Every path that may start as `own` does, and perhaps more. It saves comparing with all.
    pub(super) fn starting_like(&self, own: &[Segment]) -> &[Arc<KnownPath>] {
        let by_start = self.by_start.get_or_init(|| self.group_by_start());
        let start = own.first().and_then(|first| first.fixed.as_ref());
        match start.and_then(|start| by_start.get(start)) {
            Some(paths) => paths,
            None => self.paths(),
        }
    }

    fn group_by_start(&self) -> HashMap<String, Vec<Arc<KnownPath>>> {
        let mut groups: HashMap<String, Vec<Arc<KnownPath>>> = HashMap::default();
        for path in self.paths() {
            match path.segments.first().map(|first| &first.fixed) {
                Some(Some(start)) => groups.entry(start.clone()).or_default().push(path.clone()),
                // A path that starts with a placeholder would belong to every group.
                Some(None) => return HashMap::default(),
                None => {}
            }
        }
        groups
    }

    fn merge_entries(&self) -> Vec<Arc<KnownPath>> {
        let mut by_shape: BTreeMap<String, KnownPath> = BTreeMap::new();
        for Entry { path, served } in &self.entries {
            let marked = Template(path).marked_shape();
            let shapes: Vec<&str> = Template(&marked).segments().map(|it| it.0).collect();
            let known = by_shape
                .entry(shapes.join("/"))
                .or_insert_with_key(|shape| KnownPath {
                    written: path.clone(),
                    shape: shape.clone(),
                    segments: segments(path),
                    stretches: shape.contains("{+}"),
                    operations: BTreeSet::new(),
                    is_unread: false,
                });
            known.operations.extend(served.clone());
            known.is_unread |= served.is_none();
        }
        by_shape.into_values().map(Arc::new).collect()
    }
}

impl KnownPath {
    /// Whether a server could route a URL with these segments here.
    pub fn fits(&self, actual: &[&str]) -> bool {
        segment::fit(&self.segments, actual)
    }

    /// Whether an operation other than `own` may be served here with its method.
    pub(super) fn has_other_operation_like(&self, own: &Served) -> bool {
        let mut all = self.operations.iter();
        self.is_unread || all.any(|one| one.method == own.method && one.path != own.path)
    }
}
