//! Every path that one upstream is known to serve.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::Serialize;

use super::segment::{self, Segment, segments};
use crate::openapi::Template;
use crate::value;

/// Paths are grouped by no more than this many segments.
const MAX_START: usize = 8;

/// Every path that one upstream is known to serve, whether or not it is a tool.
#[derive(Default)]
pub struct Directory {
    entries: Vec<Entry>,
    /// The entries merged and sorted by shape, on first use.
    paths: OnceLock<Vec<Arc<KnownPath>>>,
    by_start: OnceLock<Start>,
    digest: OnceLock<String>,
}

/// The paths that start with the same fixed segments, by their indices.
#[derive(Default)]
struct Start {
    all: Vec<usize>,
    /// Those that end after these segments, or go on with a placeholder.
    with_no_longer_start: Vec<usize>,
    /// The others, by their next segment.
    longer: HashMap<String, Start>,
}

#[derive(Serialize)]
struct Entry {
    path: String,
    /// None if the path item could not be read.
    served: Option<Served>,
}

/// An operation, by its method and its path as the spec writes it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

    /// The same for two directories that were given the same paths in the same order.
    pub(super) fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            // In parts, so that they are never all written out at once.
            let parts = self
                .entries
                .chunks(100)
                .map(|part| value::fingerprint(&part));
            value::sha256(String::from_iter(parts))
        })
    }

    fn paths(&self) -> &[Arc<KnownPath>] {
        self.paths.get_or_init(|| self.merge_entries())
    }

    /// Every path that may start as `own` does, sorted by shape. It saves comparing with all.
    pub(super) fn starting_like(&self, own: &[Segment]) -> Vec<&Arc<KnownPath>> {
        let mut start = Some(self.by_start.get_or_init(|| self.group_by_start()));
        let mut indices: Vec<usize> = Vec::new();
        for text in fixed_start(own) {
            let Some(so_far) = start else {
                break;
            };
            indices.extend(&so_far.with_no_longer_start);
            start = so_far.longer.get(text);
        }
        if let Some(start) = start {
            indices.extend(&start.all);
        }
        indices.sort();
        indices.iter().map(|&index| &self.paths()[index]).collect()
    }

    fn group_by_start(&self) -> Start {
        let mut top = Start::default();
        for (index, path) in self.paths().iter().enumerate() {
            let mut start = &mut top;
            start.all.push(index);
            for text in fixed_start(&path.segments) {
                start = start.longer.entry(text.clone()).or_default();
                start.all.push(index);
            }
            start.with_no_longer_start.push(index);
        }
        top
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

/// The segments before the first placeholder, as far as they are used to group paths.
fn fixed_start(segments: &[Segment]) -> impl Iterator<Item = &String> {
    let first = segments.iter().take(MAX_START);
    first.map_while(|segment| segment.fixed.as_ref())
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
