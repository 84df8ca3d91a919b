//! Where the gateway would really send each spec's calls, and so which paths share a server.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;

use super::{Operation, Spec};
use crate::contract::{Directory, Served, Upstream};
use crate::openapi::Template;

/// An upstream, taken apart so that two spellings of one URL are equal.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    /// The scheme, host and port. Empty where the project names no upstream.
    pub origin: String,
    /// The segments that come before each operation's path.
    base: Vec<String>,
}

impl Destination {
    /// `upstream` is the spec's own, or else the gateway's.
    pub(super) fn new(upstream: Option<&Upstream>) -> Destination {
        let Some(upstream) = upstream else {
            return Destination::default();
        };
        let parsed = match upstream {
            Upstream::Url(url) => Url::parse(url).ok(),
            Upstream::Environment(_) => None,
        };
        let Some(url) = parsed else {
            // Only the gateway reads a variable, and it will not start with a URL that is none.
            return Destination {
                origin: upstream.to_string(),
                base: Vec::new(),
            };
        };
        let segments = Template(url.path()).segments();
        Destination {
            origin: url.origin().ascii_serialization(),
            base: segments.map(|segment| segment.0.to_owned()).collect(),
        }
    }

    /// An operation's path as the server sees it.
    pub fn full_path(&self, path: &str) -> String {
        let mut full = String::new();
        for segment in &self.base {
            full.push('/');
            full.push_str(segment);
        }
        full + "/" + path.trim_start_matches('/')
    }

    /// What `path` under `other` is called under this destination, if it lies under this one too.
    fn own_name_for(&self, path: &str, other: &Destination) -> Option<String> {
        if self == other {
            return Some(path.to_owned());
        }
        if self.origin != other.origin {
            return None;
        }
        let full = other.full_path(&Template(path).expanded());
        let mut segments = Template(&full).segments();
        for own in &self.base {
            if !segments.next()?.could_match(own) {
                return None;
            }
        }
        Some(segments.map(|segment| format!("/{}", segment.0)).collect())
    }
}

/// For each destination, every path under it that any spec knows of.
pub(super) fn directories<'a>(
    specs: &'a [Arc<Spec>],
    operations: &[Operation],
) -> BTreeMap<&'a Destination, Arc<Directory>> {
    let mut directories = BTreeMap::new();
    for spec in specs {
        let own = &spec.destination;
        let build = || Arc::new(directory(own, specs, operations));
        directories.entry(own).or_insert_with(build);
    }
    directories
}

fn directory(own: &Destination, specs: &[Arc<Spec>], operations: &[Operation]) -> Directory {
    let mut directory = Directory::default();
    for operation in operations {
        let theirs = &operation.spec.destination;
        let Some(path) = own.own_name_for(&operation.path, theirs) else {
            continue;
        };
        let served = Served {
            path: path.clone(),
            method: operation.method.clone(),
        };
        // One router knows the patterns and another does not, so both readings are guarded.
        if let Some(patterned) = &operation.patterned
            && let Some(narrow) = own.own_name_for(&patterned.narrow, theirs)
        {
            directory.add(narrow, Some(served.clone()));
        }
        directory.add(path, Some(served));
    }
    for spec in specs {
        for unread in &spec.unread_paths {
            if let Some(path) = own.own_name_for(unread, &spec.destination) {
                directory.add(path, None);
            }
        }
    }
    directory
}
