//! Building schemas, and taking properties out of them.

use serde_json::{Map, Value, json};

use super::graph::{Definitions, FORBIDDEN, Keywords};
use super::keyword::{Role, children_mut, names};
use crate::value;

/// One schema that accepts what all of `schemas` accept.
pub fn all_of(mut schemas: Vec<Value>) -> Value {
    match schemas.len() {
        0 => json!({}),
        1 => schemas.remove(0),
        _ => json!({"allOf": schemas}),
    }
}

/// A schema's keywords, with `true` and `false` respelt as mappings.
pub fn into_keywords(schema: Value) -> Keywords {
    match schema {
        Value::Object(keywords) => keywords,
        Value::Bool(false) => Map::from_iter([("not".to_owned(), json!({}))]),
        _ => Map::new(),
    }
}

/// Adds to a list-valued keyword.
pub fn push(keywords: &mut Keywords, name: &str, item: Value) {
    let list = keywords.entry(name).or_insert_with(|| json!([]));
    if let Value::Array(items) = list {
        items.push(item);
    }
}

/// Adds null to `type` and `enum`, where the schema has them.
pub fn admit_null(keywords: &mut Keywords) {
    if let Some(types) = keywords.get_mut("type") {
        add_choice(types, "null".into());
    }
    if let Some(values) = keywords.get_mut("enum") {
        add_choice(values, Value::Null);
    }
}

/// Adds to a list of choices, or to a single name, unless `choice` is there.
fn add_choice(choices: &mut Value, choice: Value) {
    if choices.is_string() && *choices != choice {
        *choices = json!([choices.take(), choice]);
    } else if let Value::Array(listed) = choices
        && !listed.contains(&choice)
    {
        listed.push(choice);
    }
}

/// Stops requiring a property. If this schema declares it, moves it to the [`FORBIDDEN`] list.
pub fn remove_property(keywords: &mut Keywords, name: &str) {
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|required| required != name);
        if required.is_empty() {
            keywords.shift_remove("required");
        }
    }
    if let Some(Value::Object(properties)) = keywords.get_mut("properties")
        && properties.shift_remove(name).is_some()
    {
        push(keywords, FORBIDDEN, name.into());
    }
}

/// Takes the property at `path` out of the defaults and examples of the objects around it.
pub fn remove_from_samples(schema: &mut Value, path: &[String]) {
    let Some((name, rest)) = path.split_first() else {
        return;
    };
    if let Some(default) = schema.get_mut("default") {
        value::remove(default, path);
    }
    if let Some(Value::Array(examples)) = schema.get_mut("examples") {
        for example in examples {
            value::remove(example, path);
        }
    }

    if let Some(inner) = schema
        .get_mut("properties")
        .and_then(|all| all.get_mut(name))
    {
        remove_from_samples(inner, rest);
    }
    for (_, role, branch) in children_mut(schema) {
        if role == Role::Describes {
            remove_from_samples(branch, path);
        }
    }
}

impl Definitions {
    /// Drops the branches of unions that refuse `pin` at `path`. Call it before [`Self::forbid`],
    /// after which nothing tells such a branch from the others.
    ///
    /// False if that takes more copies than `budget`.
    pub fn choose_branches(
        &self,
        schema: &mut Value,
        path: &[String],
        pin: &Value,
        budget: &mut usize,
    ) -> bool {
        let Some((name, rest)) = path.split_first() else {
            return true;
        };
        if !self.copy_target_in(schema, path, budget) {
            return false;
        }
        let takes_pin = |branch: &Value| self.possible_at(branch, path).admits(pin);
        for union in ["anyOf", "oneOf"] {
            if let Some(Value::Array(branches)) = schema.get_mut(union)
                && branches.iter().any(takes_pin)
            {
                branches.retain(takes_pin);
            }
        }

        if let Some(inner) = schema
            .get_mut("properties")
            .and_then(|all| all.get_mut(name))
            && !self.choose_branches(inner, rest, pin, budget)
        {
            return false;
        }
        for (_, role, branch) in children_mut(schema) {
            if role == Role::Describes && !self.choose_branches(branch, path, pin, budget) {
                return false;
            }
        }
        true
    }

    /// Takes the property at `path` out of every branch, and forbids it.
    ///
    /// Other schemas share the definitions, so one that has the property is copied in first. False
    /// if that takes more copies than `budget`, in which case `schema` must not be used.
    pub fn forbid(&self, schema: &mut Value, path: &[String], budget: &mut usize) -> bool {
        let Some((name, rest)) = path.split_first() else {
            return true;
        };
        if !self.copy_target_in(schema, path, budget) {
            return false;
        }
        let Value::Object(keywords) = schema else {
            return true;
        };

        if rest.is_empty() {
            remove_property(keywords, name);
        } else if let Some(properties) = keywords.get_mut("properties")
            && let Some(inner) = properties.get_mut(name)
            && !self.forbid(inner, rest, budget)
        {
            return false;
        }

        for (_, role, branch) in children_mut(schema) {
            if role == Role::Describes && !self.forbid(branch, path, budget) {
                return false;
            }
        }
        true
    }

    /// Replaces a reference with its target, if that mentions `path`. False if `budget` is spent.
    fn copy_target_in(&self, schema: &mut Value, path: &[String], budget: &mut usize) -> bool {
        if let Some(target) = self.target(schema)
            && self.mentions(target, path)
            && let Value::Object(keywords) = schema
        {
            if *budget == 0 {
                return false;
            }
            *budget -= 1;
            keywords.shift_remove("$ref");
            push(keywords, "allOf", target.clone());
        }
        true
    }

    /// Whether some branch of a schema declares the property at `path`, or itself requires it.
    fn mentions(&self, schema: &Value, path: &[String]) -> bool {
        if !self.declared_at(schema, path).is_empty() {
            return true;
        }
        let [name] = path else {
            return false;
        };
        let branches = self.alternatives(&[schema]);
        let mut required = branches.iter().flat_map(|one| names(one, "required"));
        required.any(|required| required == name)
    }
}
