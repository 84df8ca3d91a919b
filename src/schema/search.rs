//! The [`Domain`] of a property, through references, `allOf` and unions.

use foldhash::HashMap;
use serde_json::Value;

use super::domain::Domain;
use super::graph::{Definitions, property, reference};
use super::keyword::list;
use super::types::Types;

impl Definitions {
    /// Every value that can pass validation at `path`.
    pub fn possible_at(&self, root: &Value, path: &[String]) -> Domain {
        Search::run(self, SilentBranch::AcceptsAnything, root, path)
    }

    /// The values at `path` according to the branches that declare it.
    pub fn intended_at(&self, root: &Value, path: &[String]) -> Domain {
        Search::run(self, SilentBranch::IsIgnored, root, path)
    }

    /// Whether valid arguments can lack a value at `path`.
    pub fn may_omit(&self, root: &Value, path: &[String]) -> bool {
        for (depth, name) in path.iter().enumerate() {
            let parent = self.possible_at(root, &path[..depth]);
            // A schema with properties and no `type` is meant as an object.
            let is_object = parent.types == Types::OBJECT || parent.types == Types::ANY;
            if !is_object || !parent.required.contains(name) {
                return true;
            }
        }
        false
    }
}

/// What to make of a union's branch that does not declare the property.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SilentBranch {
    AcceptsAnything,
    IsIgnored,
}

/// A definition, reached with this many names of the path still to follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    definition: usize,
    names_left: usize,
}

struct Search<'a> {
    definitions: &'a Definitions,
    silent_branch: SilentBranch,
    known: HashMap<Visit, Option<Domain>>,
}

impl Search<'_> {
    fn run(
        definitions: &Definitions,
        silent_branch: SilentBranch,
        root: &Value,
        path: &[String],
    ) -> Domain {
        let mut search = Search {
            definitions,
            silent_branch,
            known: HashMap::default(),
        };
        search.in_schema(root, path).unwrap_or(Domain::ANY)
    }

    /// None if the schema says nothing of `path`.
    fn in_schema(&mut self, schema: &Value, path: &[String]) -> Option<Domain> {
        let mut parts: Vec<Domain> = Vec::new();
        parts.extend(self.in_own_keywords(schema, path));
        parts.extend(self.in_target(schema, path));
        for part in list(schema, "allOf") {
            parts.extend(self.in_schema(part, path));
        }
        parts.extend(self.in_union(list(schema, "anyOf"), path));
        parts.extend(self.in_union(list(schema, "oneOf"), path));
        parts.into_iter().reduce(Domain::and)
    }

    fn in_own_keywords(&mut self, schema: &Value, path: &[String]) -> Option<Domain> {
        match path.split_first() {
            Some((name, rest)) => self.in_schema(property(schema, name)?, rest),
            None => Some(Domain::of(schema)),
        }
    }

    fn in_target(&mut self, schema: &Value, path: &[String]) -> Option<Domain> {
        let visit = Visit {
            definition: reference(schema)?,
            names_left: path.len(),
        };
        if let Some(known) = self.known.get(&visit) {
            return known.clone();
        }
        let domain = self.in_schema(self.definitions.target(schema)?, path);
        self.known.insert(visit, domain.clone());
        domain
    }

    fn in_union(&mut self, branches: &[Value], path: &[String]) -> Option<Domain> {
        let mut domains = Vec::new();
        for branch in branches {
            // Only an object can have the property.
            if !path.is_empty() && !Types::declared(branch).contains(Types::OBJECT) {
                continue;
            }
            match self.in_schema(branch, path) {
                Some(domain) => domains.push(domain),
                None if self.silent_branch == SilentBranch::AcceptsAnything => return None,
                None => {}
            }
        }
        domains.into_iter().reduce(Domain::or)
    }
}
