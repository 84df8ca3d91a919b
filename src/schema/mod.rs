//! Argument schemas as a graph, in which each shared schema exists once.
//!
//! A schema here is JSON Schema 2020-12 with two differences: `$ref` is an index into [`Definitions`], and
//! [`FORBIDDEN`] lists properties that were taken out and must never be sent. No schema applies itself to the same
//! value, so walking `$ref` and the combinators always ends.

mod domain;
mod emit;
mod example;
mod fingerprint;
mod identical;
mod keyword;
mod types;
mod validate;

use foldhash::HashSet;
use serde_json::{Map, Value};

pub use domain::{Bound, Domain};
pub use emit::{Audience, emitted_target};
pub use identical::{Annotations, is_identical};
pub use keyword::{
    Form, KEYWORDS, Role, children, children_mut, constrains, get, keyword, list, names, role,
    visit_mut,
};
pub use types::Types;
pub use validate::{PatternCache, Validator};

pub type Keywords = Map<String, Value>;

pub const FORBIDDEN: &str = "x-forbidden";

#[derive(Clone)]
pub struct Definition {
    /// What it is called under `$defs`, if it is not inlined.
    pub name: String,
    pub schema: Value,
}

#[derive(Default)]
pub struct Definitions {
    pub all: Vec<Definition>,
}

/// The definition that a schema refers to.
pub fn reference(schema: &Value) -> Option<usize> {
    usize::try_from(get(schema, "$ref")?.as_u64()?).ok()
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    get(schema, "properties")
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
}

pub fn declares(applicable: &[&Value], name: &str) -> bool {
    applicable.iter().any(|schema| {
        schema
            .get("properties")
            .is_some_and(|all| all.get(name).is_some())
    })
}

/// The names that some branch forbids and none declares.
pub fn forbidden<'a>(applicable: &[&'a Value]) -> Vec<&'a str> {
    applicable
        .iter()
        .flat_map(|schema| names(schema, FORBIDDEN))
        .filter(|name| !declares(applicable, name))
        .collect()
}

/// `X`, if the schema's `anyOf` is only "X or null".
pub fn nullable_branch(schema: &Value) -> Option<&Value> {
    match list(schema, "anyOf") {
        [branch, null] | [null, branch] if null.get("type").is_some_and(|name| name == "null") => {
            Some(branch)
        }
        _ => None,
    }
}

/// One schema that accepts what all of `schemas` accept.
pub fn all_of(mut schemas: Vec<Value>) -> Value {
    match schemas.len() {
        0 => Value::Object(Map::new()),
        1 => schemas.remove(0),
        _ => serde_json::json!({"allOf": schemas}),
    }
}

/// A schema's keywords, with `true` and `false` respelt as mappings.
pub fn into_keywords(schema: Value) -> Keywords {
    match schema {
        Value::Object(keywords) => keywords,
        Value::Bool(false) => Map::from_iter([("not".to_owned(), Value::Object(Map::new()))]),
        _ => Map::new(),
    }
}

impl Definitions {
    pub fn target(&self, schema: &Value) -> Option<&Value> {
        self.all
            .get(reference(schema)?)
            .map(|definition| &definition.schema)
    }

    /// `roots`, and what they lead to through `$ref` and the keywords that `follow` accepts. Each comes once.
    pub fn closure<'a>(
        &'a self,
        roots: &[&'a Value],
        follow: impl Fn(&str, Role) -> bool,
    ) -> Vec<&'a Value> {
        let mut found: Vec<&'a Value> = Vec::new();
        let mut entered: HashSet<usize> = HashSet::default();
        let mut stack: Vec<&'a Value> = roots.iter().rev().copied().collect();
        while let Some(schema) = stack.pop() {
            found.push(schema);
            let first = stack.len();
            stack.extend(
                self.target(schema)
                    .filter(|_| reference(schema).is_some_and(|index| entered.insert(index))),
            );
            stack.extend(
                children(schema)
                    .filter(|(name, role, _)| follow(name, *role))
                    .map(|(.., child)| child),
            );
            stack[first..].reverse();
        }
        found
    }

    /// The schemas that a value must all satisfy.
    pub fn conjuncts<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |name, _| name == "allOf")
    }

    /// The schemas that may describe a value, whichever branch it takes.
    pub fn alternatives<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |_, role| role == Role::Describes)
    }

    /// The schemas that may describe a value or test it, as `not` and `if` do.
    pub fn applicable<'a>(&'a self, roots: &[&'a Value]) -> Vec<&'a Value> {
        self.closure(roots, |_, role| {
            matches!(role, Role::Describes | Role::Tests)
        })
    }

    /// Every schema in or under `root`.
    pub fn reachable<'a>(&'a self, root: &'a Value) -> Vec<&'a Value> {
        self.closure(&[root], |_, _| true)
    }

    pub fn count_reachable(&self, root: &Value) -> usize {
        self.reachable(root)
            .into_iter()
            .filter_map(reference)
            .collect::<HashSet<usize>>()
            .len()
    }

    /// The schemas that may describe a part of a value: the property `name`, or with no name an array's items.
    pub fn parts<'a>(applicable: &[&'a Value], name: Option<&str>) -> Vec<&'a Value> {
        let mut parts: Vec<&'a Value> = Vec::new();
        for schema in applicable {
            let declared = name.and_then(|name| schema.get("properties")?.get(name));
            let applies = |keyword: &str| match keyword {
                "items" | "prefixItems" | "contains" | "unevaluatedItems" => name.is_none(),
                "patternProperties" => name.is_some(),
                "additionalProperties" | "unevaluatedProperties" => {
                    name.is_some() && declared.is_none()
                }
                _ => false,
            };
            let others = children(schema)
                .filter(|(keyword, ..)| applies(keyword))
                .map(|(.., child)| child);
            parts.extend(declared.into_iter().chain(others));
        }
        parts
    }

    /// The schemas that any branch declares for the property at `path`.
    pub fn declared_at<'a>(&'a self, root: &'a Value, path: &[String]) -> Vec<&'a Value> {
        path.iter().fold(vec![root], |schemas, name| {
            self.alternatives(&schemas)
                .into_iter()
                .filter_map(|schema| schema.get("properties")?.get(name))
                .collect()
        })
    }

    /// Takes the property at `path` out of every branch, and forbids it. Definitions are copied, never changed.
    ///
    /// False if that would take more copies than `budget`, in which case `schema` is unusable.
    pub fn forbid(&self, schema: &mut Value, path: &[String], budget: &mut usize) -> bool {
        let Some((name, rest)) = path.split_first() else {
            return true;
        };
        let mentions = |target: &&Value| {
            let mut branches = self.alternatives(&[target]).into_iter();
            !self.declared_at(target, path).is_empty()
                || (rest.is_empty()
                    && branches.any(|branch| names(branch, "required").any(|n| n == name)))
        };
        let copy = self.target(schema).filter(mentions).cloned();
        let Some(keywords) = schema.as_object_mut() else {
            return true;
        };
        if let Some(copy) = copy {
            let Some(left) = budget.checked_sub(1) else {
                return false;
            };
            *budget = left;
            keywords.shift_remove("$ref");
            push(keywords, "allOf", copy);
        }
        if rest.is_empty() {
            remove_property(keywords, name);
        } else if let Some(inner) = keywords
            .get_mut("properties")
            .and_then(|properties| properties.get_mut(name))
            && !self.forbid(inner, rest, budget)
        {
            return false;
        }
        children_mut(schema)
            .filter(|(_, role, _)| *role == Role::Describes)
            .all(|(.., branch)| self.forbid(branch, path, budget))
    }
}

/// Adds to a list-valued keyword.
pub fn push(keywords: &mut Keywords, name: &str, item: Value) {
    if let Value::Array(items) = keywords
        .entry(name)
        .or_insert_with(|| Value::Array(Vec::new()))
    {
        items.push(item);
    }
}

/// Moves a property, if this schema itself declares it, to the [`FORBIDDEN`] list.
pub fn remove_property(keywords: &mut Keywords, name: &str) {
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|required| required != name);
        if required.is_empty() {
            keywords.shift_remove("required");
        }
    }
    if keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .and_then(|all| all.shift_remove(name))
        .is_some()
    {
        push(keywords, FORBIDDEN, name.into());
    }
}

/// Adds null to `type` and `enum`, where the schema has them.
pub fn admit_null(keywords: &mut Keywords) {
    for (name, spelling) in [("type", Value::from("null")), ("enum", Value::Null)] {
        match keywords.get_mut(name) {
            Some(Value::Array(listed)) if !listed.contains(&spelling) => listed.push(spelling),
            Some(single @ Value::String(_)) if *single != spelling => {
                *single = serde_json::json!([single.take(), spelling])
            }
            _ => {}
        }
    }
}
