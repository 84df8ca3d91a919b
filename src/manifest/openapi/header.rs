//! The top of the document, on which all of a route's specs must agree.

use serde_json::{Map, Value, json};

use super::verbatim::verbatim;
use crate::catalog::Spec;
use crate::diagnostic::{Failure, Result};

/// Keys of a document that its operations inherit.
pub(super) const INHERITED: [&str; 5] = ["servers", "security", "schemes", "consumes", "produces"];

/// Swagger's keys for where the API is. An operation cannot have its own.
const ADDRESS: [&str; 2] = ["host", "basePath"];

/// Where the values of a spec's [`INHERITED`] keys go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inheritance {
    AtTop,
    /// Several specs may differ in them.
    InEachOperation,
}

impl Inheritance {
    pub fn among(specs: &[&Spec]) -> Inheritance {
        if specs.len() == 1 {
            Inheritance::AtTop
        } else {
            Inheritance::InEachOperation
        }
    }
}

pub(super) fn cannot_merge(cause: &str) -> Failure {
    Failure::new(
        format!("the route's specs cannot be one document: {cause}"),
        "name one spec on the command line, and write a document for each",
    )
}

pub(super) fn merged(specs: &[&Spec], inheritance: Inheritance) -> Result<Map<String, Value>> {
    let Some(first) = specs.first() else {
        return Err(cannot_merge("there is none"));
    };
    if !specs.iter().all(|spec| can_share_document(first, spec)) {
        let cause = "they differ in OpenAPI version, `host` or `basePath`";
        return Err(cannot_merge(cause));
    }

    let root = first.tree.root();
    let version = Version::of(first);
    let mut document = Map::new();
    document.insert(version.key.to_owned(), version.number.into());

    // The rest of `info` is prose about the whole API, hidden operations included.
    let text_at = |key| root.get("info")?.text_at(key);
    let info = json!({
        "title": text_at("title").unwrap_or("API"),
        "version": text_at("version").unwrap_or("1"),
    });
    document.insert("info".to_owned(), info);

    let mut kept = ADDRESS.to_vec();
    if inheritance == Inheritance::AtTop {
        kept.extend(INHERITED);
    }
    for key in kept {
        if let Some(value) = root.member(key).and_then(verbatim) {
            document.insert(key.to_owned(), value);
        }
    }
    Ok(document)
}

fn can_share_document(one: &Spec, other: &Spec) -> bool {
    let is_same = |key| one.tree.root().text_at(key) == other.tree.root().text_at(key);
    Version::of(one).minor() == Version::of(other).minor() && ADDRESS.into_iter().all(is_same)
}

/// A spec's version in full, as in `openapi: 3.1.0` where it says `3.1`.
struct Version {
    key: &'static str,
    number: String,
}

impl Version {
    fn of(spec: &Spec) -> Version {
        let Some(written) = spec.tree.root().text_at("openapi") else {
            return Version {
                key: "swagger",
                number: "2.0".to_owned(),
            };
        };
        let mut number = written.to_owned();
        while number.matches('.').count() < 2 {
            number.push_str(".0");
        }
        Version {
            key: "openapi",
            number,
        }
    }

    /// `3.1` of `3.1.2`.
    fn minor(&self) -> Option<&str> {
        self.number.get(..3)
    }
}
