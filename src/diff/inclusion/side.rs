//! One of the two schemas in a proof, with its references and `allOf` flattened.

use serde_json::Value;

use crate::schema::{self, Annotations, Definitions, Domain, Types};

/// With more listed values than this, a side is split by type and not by value.
const MAX_CASES: usize = 64;

/// Schemas that must all hold for one value.
#[derive(Clone)]
pub(super) struct Side<'a> {
    pub definitions: &'a Definitions,
    /// Only their own keywords count: what they refer to or list under `allOf` is a part too.
    pub parts: Vec<&'a Value>,
    /// The unions in `parts` for which no branch has been chosen yet.
    pub unions: Vec<Union<'a>>,
    /// What all of `parts` admit.
    pub domain: Domain,
}

/// An `anyOf` or a `oneOf`.
#[derive(Clone, Copy)]
pub(super) struct Union<'a> {
    pub kind: UnionKind,
    pub definitions: &'a Definitions,
    pub branches: &'a [Value],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnionKind {
    AnyOf,
    OneOf,
}

impl<'a> Side<'a> {
    pub fn new(definitions: &'a Definitions, schema: &'a Value) -> Side<'a> {
        Side::all(definitions, &[schema])
    }

    /// The side that demands all of `schemas`. With none, it accepts anything.
    pub fn all(definitions: &'a Definitions, schemas: &[&'a Value]) -> Side<'a> {
        let mut side = Side {
            definitions,
            parts: Vec::new(),
            unions: Vec::new(),
            domain: Domain::ANY,
        };
        for part in definitions.conjuncts(schemas) {
            side = side.with_part(part);
        }
        side
    }

    /// This side, where a value takes one branch of a union.
    pub fn with_branch(&self, branch: &'a Value) -> Side<'a> {
        let mut side = self.clone();
        for part in self.definitions.conjuncts(&[branch]) {
            side = side.with_part(part);
        }
        side
    }

    fn with_part(mut self, part: &'a Value) -> Side<'a> {
        if !has_own_constraint(part) {
            return self;
        }
        for (keyword, kind) in [("anyOf", UnionKind::AnyOf), ("oneOf", UnionKind::OneOf)] {
            let branches = schema::list(part, keyword);
            if !branches.is_empty() {
                self.unions.push(Union {
                    kind,
                    definitions: self.definitions,
                    branches,
                });
            }
        }
        self.domain = self.domain.and(Domain::of(part));
        self.parts.push(part);
        self
    }

    pub fn accepts_anything(&self) -> bool {
        self.parts.is_empty()
    }

    /// A "no" proves nothing, since only the domain is asked.
    pub fn accepts_nothing(&self) -> bool {
        self.domain.types.is_empty()
    }

    /// Whether the two have the same parts, apart from descriptions and the like.
    pub fn is_written_like(&self, other: &Side<'_>) -> bool {
        if self.parts.len() != other.parts.len() {
            return false;
        }
        self.parts.iter().zip(&other.parts).all(|(own, theirs)| {
            let own = self.definitions.rooted(own);
            let theirs = other.definitions.rooted(theirs);
            schema::is_identical(own, theirs, Annotations::Ignored)
        })
    }

    /// A keyword's value in each part that has it.
    pub fn values_of(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts
            .iter()
            .filter_map(move |part| schema::get(part, keyword))
    }

    pub fn has(&self, keyword: &'static str) -> bool {
        self.values_of(keyword).next().is_some()
    }

    /// Every value that may be accepted, if they can be listed.
    pub fn listed(&self) -> Option<Vec<Value>> {
        if let Some(values) = &self.domain.values {
            return Some(values.clone());
        }
        if !(Types::NULL | Types::BOOLEAN).contains(self.domain.types) {
            return None;
        }
        let mut values = vec![Value::Null, Value::Bool(true), Value::Bool(false)];
        values.retain(|one| self.domain.admits(one));
        Some(values)
    }

    /// Sides that together accept what this one does: one for each listed value, or else each type.
    pub fn cases(&self) -> Vec<Side<'a>> {
        let mut cases = Vec::new();
        match &self.domain.values {
            Some(values) if values.len() <= MAX_CASES => {
                for only in values {
                    cases.push(self.narrowed(Domain {
                        values: Some(vec![only.clone()]),
                        ..Domain::ANY
                    }));
                }
            }
            _ => {
                for types in self.domain.types {
                    cases.push(self.narrowed(Domain {
                        types,
                        ..Domain::ANY
                    }));
                }
            }
        }
        cases
    }

    fn narrowed(&self, domain: Domain) -> Side<'a> {
        let mut side = self.clone();
        side.domain = side.domain.and(domain);
        side
    }
}

/// Whether a schema says anything beyond annotations, its reference and its `allOf`.
fn has_own_constraint(schema: &Value) -> bool {
    let Value::Object(keywords) = schema else {
        return *schema == Value::Bool(false);
    };
    let mut names = keywords.keys();
    names.any(|name| !schema::annotates(name) && name != "$ref" && name != "allOf")
}
