//! OpenAPI schemas of any version into JSON Schema 2020-12. References are left for the linker.

use bigdecimal::{BigDecimal, Signed};
use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::slips;
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{self, Form, KEYWORDS, Keywords, Role, Types};
use crate::source::{Kind, Member, Node, NodeId};
use crate::value;

/// Stands where a schema could not be converted, and holds the index of the fault.
pub(super) const FAULT: &str = "x-fault";

/// In the schemas that it returns, `$ref` and [`FAULT`] index its own lists until they are linked.
#[derive(Default)]
pub struct Converter<'a> {
    pub(super) references: Vec<Member<'a>>,
    pub(super) faults: Vec<Diagnostic>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) has_read_only: bool,
    /// Every text and value that was copied for the model to read.
    pub(super) texts: Vec<NodeId>,
}

/// Records a fault, and gives the schema that stands for it.
pub(super) fn stand_in(faults: &mut Vec<Diagnostic>, fault: Diagnostic) -> Value {
    faults.push(fault);
    json!({FAULT: faults.len() - 1})
}

fn type_name(node: Node<'_>) -> Option<String> {
    let name = if node.is_null() {
        "null".to_owned()
    } else {
        node.as_str()?.to_lowercase()
    };
    if name == "file" {
        Some("string".to_owned())
    } else {
        Types::named(&name).map(|_| name)
    }
}

/// A number, also where a generator has quoted it.
fn number(node: Node<'_>) -> Option<(Value, BigDecimal)> {
    let json = Value::Number(node.as_text()?.trim().parse().ok()?);
    value::decimal(&json).map(|exact| (json, exact))
}

fn distinct(values: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut seen: HashSet<String> = HashSet::default();
    values
        .filter(|value| seen.insert(value::canonical(value)))
        .collect()
}

fn name_list(node: Node<'_>) -> Option<Value> {
    let names: Option<Vec<Value>> = node
        .items()
        .map(|name| name.as_text().map(Value::from))
        .collect();
    names
        .filter(|_| node.is_array())
        .map(|names| distinct(names.into_iter()).into())
}

fn expectation(form: Form) -> &'static str {
    match form {
        Form::Text => "text",
        Form::Flag => "true or false",
        Form::Data => "a value whose numbers have at most 1,000 digits",
        Form::DataList | Form::SchemaList => "a list",
        Form::Number => "a number",
        Form::Count => "a whole number that is not negative",
        Form::Types => "string, number, integer, boolean, object, array or null",
        Form::Names => "a list of names",
        Form::NamesByName | Form::Schema | Form::SchemaByName => "a mapping",
    }
}

impl<'a> Converter<'a> {
    fn fault(&mut self, fault: Diagnostic) -> Value {
        stand_in(&mut self.faults, fault)
    }

    fn malformed(&mut self, node: Node<'a>, what: &str, expected: &str) -> Value {
        let message = format!("{what} must be {expected}, but it is {}", node.describe());
        let help = "correct the schema; arguments cannot be checked against it";
        self.fault(Diagnostic::new(
            Rule::InsufficientSchema,
            node.key_or_self().location(),
            message,
            help,
        ))
    }

    pub fn schema(&mut self, node: Node<'a>) -> Value {
        match node.kind() {
            Kind::Object => self.keywords(&node.members().collect::<Vec<Member<'a>>>()),
            Kind::Bool => node.to_json(),
            Kind::Null => json!({}),
            _ => self.malformed(node, "a schema", "a mapping"),
        }
    }

    /// Converts the members that are schema keywords, and passes over the rest.
    pub(super) fn keywords(&mut self, members: &[Member<'a>]) -> Value {
        let find = |name: &str| members.iter().find(|member| member.name == name);
        let is_true =
            |name: &str| find(name).is_some_and(|member| member.value.as_bool() == Some(true));
        let mut ranked: Vec<(usize, Member<'a>)> = Vec::new();
        for mut member in members.iter().copied() {
            member.name = match member.name {
                "items" if member.value.is_array() => "prefixItems",
                "additionalItems" if find("items").is_some_and(|items| items.value.is_array()) => {
                    "items"
                }
                "minimum" if is_true("exclusiveMinimum") => "exclusiveMinimum",
                "maximum" if is_true("exclusiveMaximum") => "exclusiveMaximum",
                "exclusiveMinimum" | "exclusiveMaximum" | "required"
                    if member.value.kind() == Kind::Bool =>
                {
                    continue;
                }
                name if member.value.is_null() && !matches!(name, "const" | "default") => continue,
                name => name,
            };
            match KEYWORDS.iter().position(|(name, ..)| *name == member.name) {
                Some(rank) => ranked.push((rank, member)),
                None => self.warnings.extend(slips::in_schema(member)),
            }
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        let mut keywords: Keywords = Map::with_capacity(ranked.len() + 1);
        for (rank, member) in ranked {
            let (name, form, role) = KEYWORDS[rank];
            match self.keyword(member, form) {
                Some(Value::Array(items))
                    if items.is_empty() && !matches!(name, "enum" | "const" | "default") => {}
                Some(Value::Bool(false)) if form == Form::Flag => {}
                Some(converted) => _ = keywords.insert(name.to_owned(), converted),
                None if !schema::constrains(name, role) => {}
                None => {
                    let fault =
                        self.malformed(member.value, &format!("`{name}`"), expectation(form));
                    schema::push(&mut keywords, "allOf", fault);
                }
            }
        }
        self.has_read_only |= keywords.keys().any(|name| name == "readOnly");
        members
            .iter()
            .for_each(|&member| self.old_syntax(member, &mut keywords));
        let converted = Value::Object(keywords);
        self.warnings
            .extend(find("enum").and_then(|&member| slips::empty_enum(member, &converted)));
        if is_true("nullable") || is_true("x-nullable") {
            nullable(schema::into_keywords(converted))
        } else {
            converted
        }
    }

    fn keyword(
        &mut self,
        Member {
            name, value: node, ..
        }: Member<'a>,
        form: Form,
    ) -> Option<Value> {
        if matches!(form, Form::Text | Form::Data | Form::DataList) {
            self.texts.push(node.id);
        }
        match form {
            Form::Text => node.as_text().map(Value::from),
            Form::Flag => node
                .as_bool()
                .or_else(|| node.as_str()?.parse().ok())
                .map(Value::from),
            Form::Data => Some(node.to_sorted_json()).filter(value::has_only_tractable_numbers),
            Form::DataList => Some(node.to_sorted_json())
                .filter(|list| list.is_array() && value::has_only_tractable_numbers(list)),
            Form::Number => number(node)
                .filter(|(_, exact)| name != "multipleOf" || exact.is_positive())
                .map(|(json, _)| json),
            Form::Count => number(node)
                .filter(|(_, exact)| exact.is_integer() && !exact.is_negative())
                .map(|(_, exact)| value::number(&exact)),
            Form::Types if node.is_array() => {
                let names: Option<Vec<String>> = node.items().map(type_name).collect();
                names.map(|names| distinct(names.into_iter().map(Value::from)).into())
            }
            Form::Types => type_name(node).map(Value::from),
            Form::Names => name_list(node),
            Form::NamesByName if node.is_object() => sorted(node)
                .into_iter()
                .map(|entry| Some((entry.name, name_list(entry.value)?)))
                .collect(),
            Form::Schema => Some(self.schema(node)),
            Form::SchemaList if node.is_array() => {
                Some(node.items().map(|item| self.schema(item)).collect())
            }
            // Some bundlers share a whole `properties` mapping by reference.
            Form::SchemaByName
                if node
                    .get("$ref")
                    .is_some_and(|reference| reference.as_str().is_some()) =>
            {
                None
            }
            Form::SchemaByName if node.is_object() => {
                self.texts.extend(node.members().map(|entry| entry.key.id));
                Some(
                    sorted(node)
                        .into_iter()
                        .map(|entry| (entry.name, self.schema(entry.value)))
                        .collect(),
                )
            }
            Form::NamesByName | Form::SchemaList | Form::SchemaByName => None,
        }
    }

    /// References, and the forms that 2020-12 spells another way.
    fn old_syntax(&mut self, member: Member<'a>, keywords: &mut Keywords) {
        match member.name {
            "$ref" => {
                keywords.insert("$ref".to_owned(), self.references.len().into());
                self.references.push(member);
            }
            "$dynamicRef" | "$recursiveRef" => {
                let fault = Diagnostic::new(
                    Rule::UnresolvedRef,
                    member.location(),
                    format!("`{}` is not followed", member.name),
                    "use `$ref`",
                );
                let fault = self.fault(fault);
                schema::push(keywords, "allOf", fault);
            }
            "example" if !keywords.contains_key("examples") => {
                keywords.extend(
                    self.keyword(member, Form::Data)
                        .map(|example| ("examples".to_owned(), json!([example]))),
                );
            }
            "type" | "format"
                if member.value.as_str()
                    == Some(if member.name == "type" {
                        "file"
                    } else {
                        "binary"
                    }) =>
            {
                keywords.insert("format".to_owned(), "binary".into());
                keywords.insert("contentEncoding".to_owned(), "base64".into());
            }
            "properties" => {
                let flagged = member
                    .value
                    .members()
                    .filter(|property| property.value.is_true_at("required"));
                let mut flagged: Vec<&str> = flagged.map(|property| property.name).collect();
                flagged.sort_unstable();
                for name in flagged {
                    if !keywords
                        .get("required")
                        .and_then(Value::as_array)
                        .is_some_and(|names| names.iter().any(|known| known == name))
                    {
                        schema::push(keywords, "required", name.into());
                    }
                }
            }
            "dependencies" => {
                for entry in sorted(member.value) {
                    let dependent = name_list(entry.value).map_or_else(
                        || self.schema(entry.value),
                        |names| json!({"required": names}),
                    );
                    schema::push(
                        keywords,
                        "allOf",
                        json!({"dependentSchemas": {entry.name: dependent}}),
                    );
                }
            }
            _ => {}
        }
    }
}

fn sorted(node: Node<'_>) -> Vec<Member<'_>> {
    let mut members: Vec<Member<'_>> = node.members().collect();
    members.sort_unstable_by_key(|member| member.name);
    members
}

/// The schema, admitting null as well.
fn nullable(mut keywords: Keywords) -> Value {
    let role = |name: &str| schema::keyword(name).map(|(_, role)| role);
    if keywords.keys().any(|name| {
        matches!(name.as_str(), "$ref" | "const")
            || matches!(role(name), Some(Role::Describes | Role::Tests))
    }) {
        let (mut outer, inner): (Keywords, Keywords) = keywords
            .into_iter()
            .partition(|(name, _)| role(name) == Some(Role::Annotates));
        outer.insert("anyOf".to_owned(), json!([inner, {"type": "null"}]));
        return Value::Object(outer);
    }
    schema::admit_null(&mut keywords);
    Value::Object(keywords)
}
