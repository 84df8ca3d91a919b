//! An object whose schemas, all taken together, only list its fields.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::edit::all_of;
use super::graph::{Definitions, FORBIDDEN, is_closed, nullable_branch, properties};
use super::keyword::{Role, keyword, names};
use super::types::Types;
use crate::value;

/// An object with more parts than this is not flat.
const MAX_PARTS: usize = 10_000;

/// The schemas that such an object must all satisfy.
pub struct Flat<'a> {
    parts: Vec<&'a Value>,
}

/// What those parts say of one field.
#[derive(Default)]
pub struct Field {
    pub schemas: Vec<Value>,
    pub is_required: bool,
}

impl Definitions {
    /// None unless the properties of `root` alone say all that it says.
    pub fn flat<'a>(&'a self, root: &'a Value) -> Option<Flat<'a>> {
        let mut parts = self.conjuncts(&[root]);
        let mut next = 0;
        while let Some(part) = parts.get(next) {
            if let Some(branch) = nullable_branch(part) {
                parts.extend(self.conjuncts(&[branch]));
            }
            next += 1;
            if next >= MAX_PARTS {
                return None;
            }
        }
        Flat::of(parts)
    }
}

impl<'a> Flat<'a> {
    /// `parts` must hold all that they refer to, and all that their `allOf` lists.
    pub fn of(parts: Vec<&'a Value>) -> Option<Flat<'a>> {
        let is_flat = parts.iter().all(|part| says_only_fields(part));
        let is_described = parts.iter().any(|part| names_its_fields(part));
        (is_flat && is_described).then_some(Flat { parts })
    }

    /// Without those that are withheld.
    pub fn fields(&self) -> BTreeMap<&'a str, Field> {
        let mut fields: BTreeMap<&str, Field> = BTreeMap::new();
        for part in &self.parts {
            for (name, schema) in properties(part) {
                fields
                    .entry(name)
                    .or_default()
                    .schemas
                    .push(value::tight_copy(schema));
            }
            for name in names(part, "required") {
                fields.entry(name).or_default().is_required = true;
            }
        }
        for withheld in self.withheld() {
            fields.remove(withheld);
        }
        fields
    }

    fn withheld(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| names(part, FORBIDDEN))
    }

    /// Whether one part has `additionalProperties: false`, and so refuses the fields of another.
    pub fn refuses_its_own_fields(&self) -> bool {
        if !self.parts.iter().any(|part| is_closed(part)) {
            return false;
        }
        let fields = self.fields();
        let lacks_one = |part: &Value| fields.keys().any(|it| part["properties"].get(it).is_none());
        self.parts
            .iter()
            .any(|part| is_closed(part) && lacks_one(part))
    }

    /// One schema that takes the fields of every part, and no others.
    pub fn closed(&self) -> Value {
        let mut declared = Map::new();
        let mut required = Vec::new();
        for (name, field) in self.fields() {
            declared.insert(name.to_owned(), all_of(field.schemas));
            if field.is_required {
                required.push(name);
            }
        }

        let mut object = json!({"type": "object"});
        if let Some(description) = self.parts.iter().find_map(|it| it.get("description")) {
            object["description"] = description.clone();
        }
        object["properties"] = declared.into();
        if !required.is_empty() {
            object["required"] = required.into();
        }
        object["additionalProperties"] = false.into();
        if self.withheld().next().is_some() {
            object[FORBIDDEN] = self.withheld().collect();
        }
        object
    }
}

/// Whether nothing would be lost if a schema's properties became arguments.
fn says_only_fields(part: &Value) -> bool {
    let Some(keywords) = part.as_object() else {
        return *part == Value::Bool(true);
    };
    keywords.iter().all(|(name, value)| match name.as_str() {
        "type" => Types::declared(part) - Types::NULL == Types::OBJECT,
        "anyOf" => nullable_branch(part).is_some(),
        "additionalProperties" | "unevaluatedProperties" => {
            value.is_boolean() || value.as_object().is_some_and(Map::is_empty)
        }
        "properties" | "required" | "allOf" => true,
        other => keyword(other).is_none_or(|(_, role)| role == Role::Annotates),
    })
}

/// False for a free-form object, which has to be passed whole.
fn names_its_fields(part: &Value) -> bool {
    properties(part).next().is_some() || part.get(FORBIDDEN).is_some() || is_closed(part)
}
