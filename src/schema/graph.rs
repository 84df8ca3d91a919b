//! The shared schemas, and ways to find the schemas that apply to a value.

use std::sync::OnceLock;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::compared::Compared;
use super::keyword::{Role, children, get, list, names};
use super::links::Links;

/// The members of a schema that is a mapping.
pub type Keywords = Map<String, Value>;

/// reach's own keyword, which lists properties that were taken out and must never be sent.
pub const FORBIDDEN: &str = "x-forbidden";

/// reach's own keyword, on a schema that only narrows one property of its `allOf` to some tags.
/// It holds that property's name, and limits nothing.
pub const TAGGED: &str = "x-tagged";

/// A schema that others refer to.
#[derive(Clone)]
pub struct Definition {
    /// What it is called under `$defs`, if it is not inlined.
    pub name: String,
    pub schema: Value,
    /// Whether it is the union of a parent that has a discriminator and of its descendants.
    pub is_family: bool,
}

/// The shared schemas of one spec. A `$ref` is an index into them.
#[derive(Default)]
pub struct Definitions {
    pub all: Vec<Definition>,
    pub(super) derived: Derived,
}

/// What is worked out once for all the tools of a spec, when it is first asked for. That must not
/// be before the definitions are complete.
#[derive(Default)]
pub(super) struct Derived {
    pub links: OnceLock<Links>,
    /// By definition.
    pub fingerprints: OnceLock<Vec<String>>,
    pub compared: Compared,
}

/// The index of the definition that a schema refers to.
pub fn reference(schema: &Value) -> Option<usize> {
    usize::try_from(get(schema, "$ref")?.as_u64()?).ok()
}

/// The properties that a schema itself declares.
pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let declared = get(schema, "properties").and_then(Value::as_object);
    declared.into_iter().flatten()
}

/// The schema that a schema itself declares for a property.
pub fn property<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    get(schema, "properties")?.get(name)
}

/// Whether a schema itself lists `name` in `required`.
pub fn requires(schema: &Value, name: &str) -> bool {
    names(schema, "required").any(|required| required == name)
}

/// Whether a schema itself has `additionalProperties: false`.
pub fn is_closed(schema: &Value) -> bool {
    get(schema, "additionalProperties") == Some(&Value::Bool(false))
}

pub fn declares(schemas: &[&Value], name: &str) -> bool {
    schemas.iter().any(|one| property(one, name).is_some())
}

/// The names that one of `schemas` forbids and none declares.
pub fn forbidden<'a>(schemas: &[&'a Value]) -> Vec<&'a str> {
    let listed = schemas.iter().flat_map(|one| names(one, FORBIDDEN));
    listed.filter(|name| !declares(schemas, name)).collect()
}

/// `X`, if the schema's `anyOf` is only "X or null".
pub fn nullable_branch(schema: &Value) -> Option<&Value> {
    let is_null = |branch: &Value| branch.get("type").is_some_and(|name| name == "null");
    match list(schema, "anyOf") {
        [first, second] if is_null(second) => Some(first),
        [first, second] if is_null(first) => Some(second),
        _ => None,
    }
}

impl Definitions {
    /// A number that no other spec's definitions have, even after these are dropped.
    pub fn serial(&self) -> usize {
        self.derived.compared.serial
    }

    /// The schema that `schema` refers to.
    pub fn target(&self, schema: &Value) -> Option<&Value> {
        let definition = self.all.get(reference(schema)?)?;
        Some(&definition.schema)
    }

    /// `roots`, and what they lead to through `$ref` and the keywords that `follow` accepts.
    ///
    /// Each comes once, in the order that they are written.
    pub fn closure<'a>(
        &'a self,
        roots: &[&'a Value],
        follow: impl Fn(&str, Role) -> bool,
    ) -> Vec<&'a Value> {
        let mut found = Vec::new();
        let mut entered: HashSet<usize> = HashSet::default();
        let mut stack: Vec<&Value> = roots.iter().rev().copied().collect();
        while let Some(schema) = stack.pop() {
            found.push(schema);

            let first_added = stack.len();
            if let Some(index) = reference(schema)
                && entered.insert(index)
            {
                stack.extend(self.target(schema));
            }
            for (keyword, role, child) in children(schema) {
                if follow(keyword, role) {
                    stack.push(child);
                }
            }
            // The stack is read from its end.
            stack[first_added..].reverse();
        }
        found
    }

    /// The schemas that a value must all satisfy.
    pub fn conjuncts<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |keyword, _| keyword == "allOf")
    }

    /// The schemas that may describe a value, whichever branch it takes.
    pub fn alternatives<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |_, role| role == Role::Describes)
    }

    /// The schemas that may describe a value or test it, as `not` and `if` do.
    pub fn applicable<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |_, role| role.applies_to_same_value())
    }

    /// Every schema in or under `root`.
    pub fn reachable<'a>(&'a self, root: &'a Value) -> Vec<&'a Value> {
        self.closure(&[root], |_, _| true)
    }

    /// The schemas that may describe a part of a value that `schemas` describe.
    ///
    /// The part is the property `name`, or with no name an item of an array.
    pub fn parts<'a>(schemas: &[&'a Value], name: Option<&str>) -> Vec<&'a Value> {
        let is_item = name.is_none();
        let mut parts = Vec::new();
        for schema in schemas {
            let declared = name.and_then(|name| property(schema, name));
            parts.extend(declared);

            for (keyword, _, child) in children(schema) {
                let applies = match keyword {
                    "items" | "prefixItems" | "contains" | "unevaluatedItems" => is_item,
                    "patternProperties" => !is_item,
                    "additionalProperties" | "unevaluatedProperties" => {
                        !is_item && declared.is_none()
                    }
                    _ => false,
                };
                if applies {
                    parts.push(child);
                }
            }
        }
        parts
    }

    /// The schemas that the property at `path` must satisfy, whichever branch its holders take.
    pub fn demanded_at<'a>(&'a self, root: &'a Value, path: &[String]) -> Vec<&'a Value> {
        let mut schemas = vec![root];
        for name in path {
            let parts = self.conjuncts(&schemas).into_iter();
            schemas = parts.filter_map(|one| property(one, name)).collect();
        }
        schemas
    }

    /// The schemas that any branch declares for the property at `path`.
    pub fn declared_at<'a>(&'a self, root: &'a Value, path: &[String]) -> Vec<&'a Value> {
        let mut schemas = vec![root];
        for name in path {
            let branches = self.alternatives(&schemas).into_iter();
            schemas = branches.filter_map(|one| property(one, name)).collect();
        }
        schemas
    }
}
