//! An input that a condition, a constraint or a total judges.

use serde::Serialize;
use serde_json::Value;

use super::arguments::Arguments;
use super::fallback::Fallback;
use super::schema::Schema;
use crate::openapi::{Place, Style, scalar};
use crate::schema::Types;
use crate::value;

/// One input, with all that the spec says of how a server will read it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct JudgedInput {
    /// The argument's name, then property names.
    pub path: Vec<String>,
    /// The types that the schema declares for it.
    pub types: Types,
    /// Its own defaults; the branches of a union may each have one.
    pub defaults: Vec<Value>,
    /// What the defaults of the objects around it hold for it.
    pub inherited_defaults: Vec<Value>,
    /// None for a condition, which has its own way with defaults.
    pub fallback: Option<Fallback>,
    /// How it is written, unless that is as JSON.
    pub text_style: Option<Style>,
    /// Whether null reaches the server as nothing, as it does outside a JSON body.
    pub drops_null: bool,
    /// Whether the server may read an empty value as if the input were left out.
    pub allows_empty: bool,
}

/// What a call has in an input's place.
#[derive(Clone, Copy)]
pub enum Sent<'a> {
    Nothing,
    Value(&'a Value),
    /// The object that holds the input is left out too.
    NoHolder,
    /// That object is null.
    InsideNull,
    /// A list stands where the object that holds the input was expected. It may hide any number of
    /// values.
    InsideList,
    /// A string, a number or a boolean stands there.
    InsideScalar,
}

impl JudgedInput {
    pub fn new(arguments: &Arguments, path: Vec<String>) -> JudgedInput {
        let schema = &arguments.schema;
        let mut inherited_defaults = Vec::new();
        for depth in 1..path.len() {
            inherited_defaults.extend(defaults(schema, &path, depth));
        }
        let argument = arguments.at(&path);
        let is_parameter = path.len() == 1 && argument.is_some_and(|it| it.place != Place::Body);
        let text_style = arguments.text_style(&path);
        JudgedInput {
            types: schema.definitions.intended_at(&schema.root, &path).types,
            defaults: defaults(schema, &path, path.len()),
            inherited_defaults,
            fallback: None,
            text_style,
            drops_null: is_parameter || text_style.is_some(),
            allows_empty: argument.is_some_and(|argument| argument.allows_empty),
            path,
        }
    }

    /// As a constraint or a total judges it.
    pub fn with_fallback(arguments: &Arguments, path: Vec<String>) -> JudgedInput {
        let mut input = JudgedInput::new(arguments, path);
        input.fallback = Fallback::of(&input, &arguments.schema);
        input
    }

    /// The default that is sent for this input, which a call leaves out as `sent`.
    pub fn fallback_for(&self, sent: Sent<'_>) -> Option<&Value> {
        let fallback = self.fallback.as_ref()?;
        fallback.has_room(sent).then_some(&fallback.value)
    }

    /// What the whole arguments of a call have for this input.
    pub fn sent_in<'a>(&self, arguments: &'a Value) -> Sent<'a> {
        let mut current = arguments;
        for (depth, name) in self.path.iter().enumerate() {
            let is_last = depth + 1 == self.path.len();
            current = match current {
                Value::Object(members) => match members.get(name) {
                    Some(member) => member,
                    None if is_last => return Sent::Nothing,
                    None => return Sent::NoHolder,
                },
                Value::Null => return Sent::InsideNull,
                Value::Array(_) => return Sent::InsideList,
                Value::Bool(_) | Value::Number(_) | Value::String(_) => return Sent::InsideScalar,
            };
        }
        Sent::Value(current)
    }

    /// Each value that the server might use if the input is left out.
    pub fn all_defaults(&self) -> impl Iterator<Item = &Value> {
        self.defaults.iter().chain(&self.inherited_defaults)
    }

    /// The input's own default, unless the branches of its schema disagree.
    pub fn agreed_default(&self) -> Option<&Value> {
        let (first, others) = self.defaults.split_first()?;
        let is_unanimous = others.iter().all(|other| value::equal(other, first));
        is_unanimous.then_some(first)
    }

    /// Whether the request holds no trace of `given`. Outside JSON, null and `[]` have no spelling.
    pub fn is_never_sent(&self, given: &Value) -> bool {
        match given {
            Value::Null => self.drops_null,
            Value::Array(items) => items.is_empty() && self.text_style.is_some(),
            _ => false,
        }
    }

    /// Whether `given` is sent as `?name=`, and `allowEmptyValue` lets that mean no value.
    pub fn may_be_read_as_absent(&self, given: &Value) -> bool {
        if !self.allows_empty || self.text_style.is_none() {
            return false;
        }
        match given {
            Value::Array(items) => items.iter().all(|item| scalar(item).is_empty()),
            other => scalar(other).is_empty(),
        }
    }

    /// Whether a server would read more items than were judged, because one holds the delimiter.
    pub fn is_split_on_arrival(&self, given: &Value) -> bool {
        self.text_style
            .is_some_and(|style| style.is_split_on_arrival(given))
    }
}

/// What the defaults that are declared `depth` names into `path` hold for the whole of `path`.
fn defaults(schema: &Schema, path: &[String], depth: usize) -> Vec<Value> {
    let (above, below) = path.split_at(depth);
    let mut defaults = Vec::new();
    for branch in schema.definitions.alternatives(&schema.declared_at(above)) {
        if let Some(default) = branch.get("default") {
            defaults.extend(value::at(default, below).cloned());
        }
    }
    defaults
}
