//! The JSON Schema keywords that reach keeps, and how to walk a schema by them.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde_json::Value;

/// The shape of a keyword's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Flag,
    /// Any JSON value, as of `const`. It is never read as a schema.
    Data,
    DataList,
    Number,
    /// A whole number that is not negative.
    Count,
    /// The name of a type, or a list of them.
    Types,
    /// A list of property names.
    Names,
    NamesByName,
    Schema,
    SchemaList,
    SchemaByName,
}

/// What a keyword does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Informs a reader, and accepts every value.
    Annotates,
    /// Refuses some values by itself, as `maximum` does.
    Asserts,
    /// Its subschemas describe the same value.
    Describes,
    /// Its subschema tests the same value, and may well fail.
    Tests,
    /// Its subschemas apply to the value's parts.
    Descends,
}

impl Role {
    /// Whether the keyword's subschemas judge the same value as the schema that holds it.
    pub fn applies_to_same_value(self) -> bool {
        matches!(self, Role::Describes | Role::Tests)
    }
}

/// In the order that they are written out.
pub const KEYWORDS: &[(&str, Form, Role)] = &[
    ("type", Form::Types, Role::Asserts),
    ("description", Form::Text, Role::Annotates),
    ("title", Form::Text, Role::Annotates),
    ("format", Form::Text, Role::Annotates),
    ("enum", Form::DataList, Role::Asserts),
    ("const", Form::Data, Role::Asserts),
    ("default", Form::Data, Role::Annotates),
    ("properties", Form::SchemaByName, Role::Descends),
    ("required", Form::Names, Role::Asserts),
    ("additionalProperties", Form::Schema, Role::Descends),
    ("items", Form::Schema, Role::Descends),
    ("allOf", Form::SchemaList, Role::Describes),
    ("anyOf", Form::SchemaList, Role::Describes),
    ("oneOf", Form::SchemaList, Role::Describes),
    ("minimum", Form::Number, Role::Asserts),
    ("exclusiveMinimum", Form::Number, Role::Asserts),
    ("maximum", Form::Number, Role::Asserts),
    ("exclusiveMaximum", Form::Number, Role::Asserts),
    ("multipleOf", Form::Number, Role::Asserts),
    ("minLength", Form::Count, Role::Asserts),
    ("maxLength", Form::Count, Role::Asserts),
    ("pattern", Form::Text, Role::Asserts),
    ("minItems", Form::Count, Role::Asserts),
    ("maxItems", Form::Count, Role::Asserts),
    ("uniqueItems", Form::Flag, Role::Asserts),
    ("prefixItems", Form::SchemaList, Role::Descends),
    ("contains", Form::Schema, Role::Descends),
    ("minContains", Form::Count, Role::Asserts),
    ("maxContains", Form::Count, Role::Asserts),
    ("unevaluatedItems", Form::Schema, Role::Descends),
    ("minProperties", Form::Count, Role::Asserts),
    ("maxProperties", Form::Count, Role::Asserts),
    ("patternProperties", Form::SchemaByName, Role::Descends),
    ("propertyNames", Form::Schema, Role::Descends),
    ("unevaluatedProperties", Form::Schema, Role::Descends),
    ("dependentRequired", Form::NamesByName, Role::Asserts),
    ("dependentSchemas", Form::SchemaByName, Role::Describes),
    ("not", Form::Schema, Role::Tests),
    ("if", Form::Schema, Role::Tests),
    ("then", Form::Schema, Role::Describes),
    ("else", Form::Schema, Role::Describes),
    ("contentEncoding", Form::Text, Role::Annotates),
    ("contentMediaType", Form::Text, Role::Annotates),
    ("readOnly", Form::Flag, Role::Annotates),
    ("deprecated", Form::Flag, Role::Annotates),
    ("examples", Form::DataList, Role::Annotates),
];

pub fn keyword(name: &str) -> Option<(Form, Role)> {
    static BY_NAME: LazyLock<HashMap<&str, (Form, Role)>> = LazyLock::new(|| {
        let mut by_name = HashMap::default();
        for &(name, form, role) in KEYWORDS {
            by_name.insert(name, (form, role));
        }
        by_name
    });
    BY_NAME.get(name).copied()
}

/// What a keyword does; none for a name that is not in [`KEYWORDS`].
pub fn role(name: &str) -> Option<Role> {
    keyword(name).map(|(_, role)| role)
}

/// Whether a keyword only informs a reader.
pub fn annotates(name: &str) -> bool {
    role(name) == Some(Role::Annotates)
}

/// Whether a keyword limits calls.
///
/// `readOnly` only annotates in JSON Schema, but reach withholds what it marks.
pub fn constrains(name: &str, role: Role) -> bool {
    role != Role::Annotates || name == "readOnly"
}

/// A keyword's value. A schema has so few keywords that a scan is quicker than hashing the name.
pub fn get<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema
        .as_object()?
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, value)| value)
}

/// The items of a list-valued keyword.
pub fn list<'a>(schema: &'a Value, name: &str) -> &'a [Value] {
    get(schema, name)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

/// The strings in a list-valued keyword.
pub fn names<'a>(schema: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    list(schema, name).iter().filter_map(Value::as_str)
}

/// Each direct subschema, with the keyword that holds it and that keyword's role.
pub fn children(schema: &Value) -> impl Iterator<Item = (&str, Role, &Value)> {
    let keywords = schema.as_object().into_iter().flatten();
    keywords.flat_map(|(name, value)| {
        let (form, role) = meaning(name, value);
        let mut listed: &[Value] = &[];
        let mut named = None;
        match (form, value) {
            (Form::Schema, child) => listed = std::slice::from_ref(child),
            (Form::SchemaList, Value::Array(items)) => listed = items,
            (Form::SchemaByName, Value::Object(members)) => named = Some(members.values()),
            _ => {}
        }
        let all = listed.iter().chain(named.into_iter().flatten());
        all.map(move |child| (name.as_str(), role, child))
    })
}

/// `root` and every schema that is written inside it. No reference is followed.
pub fn written_in(root: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let schema = pending.pop()?;
        pending.extend(children(schema).map(|(.., child)| child));
        Some(schema)
    })
}

pub fn children_mut(schema: &mut Value) -> impl Iterator<Item = (&str, Role, &mut Value)> {
    let keywords = schema.as_object_mut().into_iter().flatten();
    keywords.flat_map(|(name, value)| {
        let (form, role) = meaning(name, value);
        let mut listed: &mut [Value] = &mut [];
        let mut named = None;
        match (form, value) {
            (Form::Schema, child) => listed = std::slice::from_mut(child),
            (Form::SchemaList, Value::Array(items)) => listed = items,
            (Form::SchemaByName, Value::Object(members)) => named = Some(members.values_mut()),
            _ => {}
        }
        let all = listed.iter_mut().chain(named.into_iter().flatten());
        all.map(move |child| (name.as_str(), role, child))
    })
}

/// How a walk takes a member of a schema. What is not known is data, and is never entered.
fn meaning(name: &str, value: &Value) -> (Form, Role) {
    const DATA: (Form, Role) = (Form::Data, Role::Annotates);
    // Most values are text, which holds no schema. That saves looking the name up.
    if value.is_string() {
        return DATA;
    }
    keyword(name).unwrap_or(DATA)
}

/// Calls `edit` on every schema written inside `schema`, `$defs` included, innermost first.
pub fn visit_mut(schema: &mut Value, edit: &mut impl FnMut(&mut Value)) {
    for (.., child) in children_mut(schema) {
        visit_mut(child, edit);
    }
    // The scan that `get` makes is quicker than `get_mut`, and few schemas have `$defs`.
    if get(schema, "$defs").is_some()
        && let Some(Value::Object(definitions)) = schema.get_mut("$defs")
    {
        for definition in definitions.values_mut() {
            visit_mut(definition, edit);
        }
    }
    edit(schema);
}
