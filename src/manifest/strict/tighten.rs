//! Rewrites a schema into the part of JSON Schema that a strict mode takes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::dialect::{Cause, Dialect};
use crate::manifest::adapt::move_to_description;
use crate::schema::{self, Domain, Keywords, Role, Types};

/// These can describe arguments that nothing else does, so the model could not do without them.
const INEXPRESSIBLE: [&str; 6] = [
    "allOf",
    "prefixItems",
    "patternProperties",
    "then",
    "else",
    "dependentSchemas",
];

/// Rewrites one tool's schema.
pub(super) struct Tightener<'a> {
    dialect: Dialect,
    original: &'a Value,
    /// The limits that were taken out or weakened.
    pub lost_keywords: BTreeSet<String>,
}

impl<'a> Tightener<'a> {
    pub fn new(dialect: Dialect, original: &'a Value) -> Tightener<'a> {
        Tightener {
            dialect,
            original,
            lost_keywords: BTreeSet::new(),
        }
    }

    pub fn tightened(&mut self) -> Result<Value, Cause> {
        let mut root = self.original.clone();
        let mut outcome = Ok(());
        schema::visit_mut(&mut root, &mut |schema| {
            if outcome.is_ok() {
                outcome = self.tighten(schema);
            }
        });
        outcome?;
        Ok(root)
    }

    /// Rewrites one schema, whose subschemas are done.
    fn tighten(&mut self, schema: &mut Value) -> Result<(), Cause> {
        let Value::Object(keywords) = schema else {
            return Ok(());
        };
        let has = |name: &str| keywords.contains_key(name);
        if INEXPRESSIBLE.into_iter().any(has) || (has("anyOf") && has("oneOf")) {
            return Err("a schema is composed in a way that strict mode cannot express");
        }

        if let Some(branches) = keywords.shift_remove("oneOf") {
            keywords.insert("anyOf".to_owned(), branches);
            self.lost_keywords.insert("oneOf".to_owned());
        }
        if let Some(only) = keywords.shift_remove("const") {
            keywords.insert("enum".to_owned(), json!([only]));
        }
        self.remove_refused(keywords);

        if keywords.contains_key("anyOf") || keywords.contains_key("$ref") {
            return self.isolate(keywords);
        }
        give_type(schema)?;
        let has_type_list = !schema::list(schema, "type").is_empty();
        if has_type_list
            && schema.get("enum").is_some()
            && !self.dialect.takes_enum_beside_type_list()
        {
            return split_enum_by_type(schema);
        }
        if Types::declared(schema).contains(Types::OBJECT) {
            self.close(schema)?;
        }
        Ok(())
    }

    fn remove_refused(&mut self, keywords: &mut Keywords) {
        let mut refused = Vec::new();
        for (name, value) in keywords.iter() {
            if !self.dialect.takes(name, value) {
                refused.push(name.clone());
            }
        }

        for name in refused {
            if name == "examples" {
                keywords.shift_remove(&name);
            } else {
                move_to_description(keywords, &name);
            }
            if schema::role(&name) != Some(Role::Annotates) {
                self.lost_keywords.insert(name);
            }
        }
    }

    /// A union or a reference must be the only constraint in its schema.
    fn isolate(&self, keywords: &mut Keywords) -> Result<(), Cause> {
        let constraints = keywords.keys().filter(|name| !is_text(name)).count();
        if constraints > 1 {
            return Err("a union or a reference has constraints beside it");
        }
        if keywords.len() > 1 && !self.dialect.takes_text_beside_reference() {
            reference_to_union(keywords);
        }
        Ok(())
    }

    /// Makes an object take only the keys that it lists.
    fn close(&self, schema: &mut Value) -> Result<(), Cause> {
        if needs_unlisted_keys(schema) {
            return Err("an object takes keys that it does not list");
        }
        if schema.get("properties").is_none() {
            schema["properties"] = json!({});
        }
        if !self.dialect.takes_optional_properties() {
            self.require_all(schema)?;
        }
        schema["additionalProperties"] = false.into();
        Ok(())
    }

    /// Requires every property, and lets null stand for an optional one that is left out.
    fn require_all(&self, schema: &mut Value) -> Result<(), Cause> {
        let required: BTreeSet<String> = schema::names(schema, "required")
            .map(str::to_owned)
            .collect();
        let Some(Value::Object(properties)) = schema.get_mut("properties") else {
            return Ok(());
        };

        for (name, property) in properties.iter_mut() {
            if required.contains(name) {
                continue;
            }
            if admits_null(property, self.original) {
                return Err("an optional argument is also nullable, \
                     so the model could not leave it unchanged");
            }
            make_nullable(property);
        }
        let all: Value = properties.keys().map(String::as_str).collect();
        schema["required"] = all;
        Ok(())
    }
}

/// Every value needs a `type`. Where there is none, `properties` or `enum` may show it.
fn give_type(schema: &mut Value) -> Result<(), Cause> {
    let listed: Types = schema::list(schema, "enum").iter().map(Types::of).collect();
    if listed.intersects(Types::ARRAY | Types::OBJECT) {
        return Err("an enum holds an array or an object");
    }
    if schema.get("type").is_some() {
        return Ok(());
    }
    if schema.get("properties").is_some() {
        schema["type"] = "object".into();
        return Ok(());
    }

    schema["type"] = match listed.names().as_slice() {
        [] => return Err("a value has no declared type"),
        [only] => json!(only),
        several => json!(several),
    };
    Ok(())
}

/// Whether a keyword may stand beside a union or a reference.
fn is_text(name: &str) -> bool {
    matches!(name, "description" | "title" | "default")
}

/// Writes an `enum` with several types, as a nullable one has, as a union with one for each type.
fn split_enum_by_type(schema: &mut Value) -> Result<(), Cause> {
    let types = Types::declared(schema);
    let (mut outer, limits): (Keywords, Keywords) = schema::into_keywords(schema.take())
        .into_iter()
        .partition(|(name, _)| is_text(name));
    let limits = Value::Object(limits);

    let mut branches = Vec::new();
    for name in types.names() {
        let wanted = Types::named(name).unwrap_or(Types::NONE);
        let mut values = schema::list(&limits, "enum").to_vec();
        values.retain(|value| wanted.contains(Types::of(value)));
        if values.is_empty() {
            continue;
        }
        let mut branch = json!({});
        if wanted != Types::NULL {
            branch = limits.clone();
            branch["enum"] = values.into();
        }
        branch["type"] = name.into();
        branches.push(branch);
    }

    if branches.is_empty() {
        return Err("an enum has no value of its type");
    }
    outer.insert("anyOf".to_owned(), branches.into());
    *schema = Value::Object(outer);
    Ok(())
}

/// Whether closing an object would stop calls that its schema means to allow.
fn needs_unlisted_keys(schema: &Value) -> bool {
    let is_free_form = match schema.get("additionalProperties") {
        Some(rest) => *rest != Value::Bool(false),
        None => schema::properties(schema).next().is_none(),
    };
    let mut required = schema::names(schema, "required");
    is_free_form || required.any(|name| !schema::declares(&[schema], name))
}

fn admits_null(schema: &Value, root: &Value) -> bool {
    let is_meant_as_object = schema.get("type").is_none() && schema.get("properties").is_some();
    if is_meant_as_object || !Domain::of(schema).admits(&Value::Null) {
        return false;
    }

    let mut branches: Vec<&Value> = Vec::new();
    branches.extend(schema::list(schema, "anyOf"));
    branches.extend(schema::list(schema, "oneOf"));
    branches.extend(schema::emitted_target(schema, root));
    branches.is_empty() || branches.iter().any(|branch| admits_null(branch, root))
}

fn make_nullable(schema: &mut Value) {
    let mut keywords = schema::into_keywords(schema.take());
    reference_to_union(&mut keywords);
    if keywords.contains_key("anyOf") {
        schema::push(&mut keywords, "anyOf", json!({"type": "null"}));
    } else {
        schema::admit_null(&mut keywords);
    }
    *schema = Value::Object(keywords);
}

/// Moves any `$ref` into an `anyOf` with that one branch.
fn reference_to_union(keywords: &mut Keywords) {
    if let Some(reference) = keywords.shift_remove("$ref") {
        keywords.insert("anyOf".to_owned(), json!([{"$ref": reference}]));
    }
}
