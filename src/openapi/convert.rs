//! OpenAPI schemas of any version into JSON Schema 2020-12. References are left for the linker.

use bigdecimal::{BigDecimal, Signed};
use foldhash::HashSet;
use serde_json::map::Entry;
use serde_json::{Map, Value, json};

use super::by_name::NamedSchema;
use super::declared::{Declared, insufficient};
use super::discriminator::{self, Discriminator};
use super::inheritance::own_parts;
use super::{by_name, contradiction, recursive, slips};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{self, Form, KEYWORDS, Keywords, Role, Types};
use crate::source::{Kind, Layers, Member, Node, NodeId};
use crate::value;

/// Stands where a schema could not be converted, and holds the index of the fault.
pub(super) const FAULT: &str = "x-fault";

/// Marks a union that has a discriminator, and holds the index of what is known about that.
pub(super) const TAGGING: &str = "x-tagging";

/// A schema that stands for another, which the linker will convert.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    /// The `$ref`, or whatever else led there.
    pub origin: Member<'a>,
    /// None if it is the target of `origin`, which is yet to be followed.
    pub target: Option<Node<'a>>,
    /// The `$recursiveAnchor` that is in force.
    pub anchor: Option<Node<'a>>,
    /// Whether it means its target alone, and never a child that a tag names.
    pub is_exact: bool,
}

/// A discriminator beside a union.
#[derive(Clone, Copy)]
pub(super) struct TaggedUnion<'a> {
    pub discriminator: Discriminator<'a>,
    pub anchor: Option<Node<'a>>,
}

/// Converts the schemas of one operation, or one shared schema.
///
/// In the schemas that it returns, `$ref`, [`FAULT`] and [`TAGGING`] index its own lists until they
/// are linked.
#[derive(Default)]
pub struct Converter<'a> {
    pub(super) references: Vec<Reference<'a>>,
    pub(super) unions: Vec<TaggedUnion<'a>>,
    pub(super) faults: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    pub(super) has_read_only: bool,
    /// Every text and value that was copied for the model to read.
    pub(super) texts: Vec<NodeId>,
    /// The shared schema that is being converted, if it is one.
    shared: Option<Node<'a>>,
    /// The `$recursiveAnchor` that is in force.
    anchor: Option<Node<'a>>,
    /// Under `not` or `if`, where a discriminator would make the test fit fewer values.
    is_in_test: bool,
}

/// Records a fault, and gives the schema that stands for it.
pub(super) fn stand_in(faults: &mut Vec<Diagnostic>, fault: Diagnostic) -> Value {
    faults.push(fault);
    json!({FAULT: faults.len() - 1})
}

impl<'a> Converter<'a> {
    /// For one shared schema, which was reached with `anchor` in force.
    pub(super) fn of_shared(schema: Node<'a>, anchor: Option<Node<'a>>) -> Converter<'a> {
        Converter {
            shared: Some(schema),
            anchor,
            ..Converter::default()
        }
    }

    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        self.warnings.extend(warnings);
    }

    /// Whether the schemas that it made are complete, so that the linker would not change them.
    pub fn needs_no_linking(&self) -> bool {
        !self.has_indices() && !self.has_read_only
    }

    pub(super) fn has_indices(&self) -> bool {
        !self.references.is_empty() || !self.faults.is_empty() || !self.unions.is_empty()
    }

    /// The warnings about what was converted so far, without the schemas that it refers to.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// A parameter's schema, with the parameter's description.
    pub(super) fn parameter(&mut self, parameter: &Declared<'a>) -> Result<Value, Diagnostic> {
        let schemas = parameter.schemas()?;
        let schema = if let Some(&top) = schemas.first() {
            self.warn(slips::beside_schema(&parameter.fields, top));
            self.all_of(&schemas)
        } else if parameter.fields.get("type").is_some() {
            // Swagger writes the keywords in the parameter itself.
            let members = parameter.fields.members();
            self.keywords(&members, None)
        } else {
            let message = format!("parameter `{}` has no schema", parameter.name);
            let help = "add `schema: {type: string}`, or its real type";
            return Err(parameter.fault(message, help));
        };
        Ok(self.describe(schema, &parameter.fields))
    }

    /// A schema beside a `$ref`, as an overlay leaves it, adds to the target's. Replacing that one
    /// would drop its limits.
    pub(super) fn all_of(&mut self, schemas: &[Node<'a>]) -> Value {
        schema::all_of(schemas.iter().map(|&node| self.schema(node)).collect())
    }

    /// Gives a schema the description of the parameter or body that holds it.
    pub(super) fn describe(&mut self, schema: Value, holder: &Layers<'a>) -> Value {
        let mut keywords = schema::into_keywords(schema);
        if let Some(description) = holder.get("description")
            && let Some(text) = description.as_text()
        {
            self.texts.push(description.id);
            // Inserting would double the room that the mapping takes.
            let described = [("description".to_owned(), text.into())];
            keywords = keywords.into_iter().chain(described).collect();
        }
        if holder.is_true_at("deprecated") {
            keywords.insert("deprecated".to_owned(), true.into());
        }
        Value::Object(keywords)
    }

    pub(super) fn schema(&mut self, node: Node<'a>) -> Value {
        match node.kind() {
            Kind::Object => self.mapping(node),
            Kind::Bool => node.to_json(),
            Kind::Null => json!({}),
            Kind::Number | Kind::String | Kind::Array | Kind::Foreign => {
                self.malformed(node, "a schema", "a mapping")
            }
        }
    }

    fn mapping(&mut self, node: Node<'a>) -> Value {
        let members: Vec<Member<'a>> = node.members().collect();
        let mut discriminator = None;
        if let Some(member) = find(&members, discriminator::KEY)
            && !self.is_in_test
        {
            self.warn(discriminator::without_property(member));
            discriminator = Discriminator::of(node);
            self.warn(discriminator.and_then(|it| discriminator::away_from_union(node, it)));
        }
        if let Some(fault) = discriminator.and_then(discriminator::unreadable_mapping) {
            return stand_in(&mut self.faults, fault);
        }
        // The linker finds the children of a shared schema, so a parent is treated as one.
        if let Some(found) = discriminator
            && found.union.is_none()
            && found.has_mapping()
            && !self.is_part_of_shared(node)
        {
            return json!({"$ref": self.refer(found.at, Some(node))});
        }

        let outer = self.anchor;
        if find(&members, recursive::ANCHOR).is_some() {
            self.anchor = recursive::anchor_inside(node, outer);
        }
        let converted = self.keywords(&members, discriminator);
        self.anchor = outer;
        converted
    }

    fn test(&mut self, node: Node<'a>) -> Value {
        let was_in_test = std::mem::replace(&mut self.is_in_test, true);
        let converted = self.schema(node);
        self.is_in_test = was_in_test;
        converted
    }

    fn is_part_of_shared(&self, node: Node<'a>) -> bool {
        let mut parts = self.shared.into_iter().flat_map(own_parts);
        parts.any(|part| part.id == node.id)
    }

    /// The value for a `$ref`.
    fn refer(&mut self, origin: Member<'a>, target: Option<Node<'a>>) -> Value {
        self.references.push(Reference {
            origin,
            target,
            anchor: self.anchor,
            is_exact: self.is_in_test,
        });
        (self.references.len() - 1).into()
    }

    fn malformed(&mut self, node: Node<'a>, what: &str, expected: &str) -> Value {
        let fault = insufficient(
            node.key_or_self().location(),
            format!("{what} must be {expected}, but it is {}", node.describe()),
            "correct the schema; arguments cannot be checked against it",
        );
        stand_in(&mut self.faults, fault)
    }

    /// Converts the members that are schema keywords, and passes over the rest.
    fn keywords(
        &mut self,
        members: &[Member<'a>],
        discriminator: Option<Discriminator<'a>>,
    ) -> Value {
        let ranked = self.ranked(members);
        let added = members
            .iter()
            .filter(|it| matches!(it.name, "$ref" | "example"));
        let mut keywords = Map::with_capacity(ranked.len() + added.count());
        for (rank, node) in ranked {
            let (name, form, role) = KEYWORDS[rank];
            if form == Form::SchemaByName && node.is_object() {
                self.schemas_by_name(name, node, &mut keywords);
            } else if let Some(converted) = self.keyword(name, form, node) {
                if !says_nothing(name, form, &converted) {
                    self.has_read_only |= name == "readOnly";
                    keywords.insert(name.to_owned(), converted);
                }
            } else if schema::constrains(name, role) {
                let fault = self.malformed(node, &format!("`{name}`"), expectation(form));
                schema::push(&mut keywords, "allOf", fault);
            }
        }
        for &member in members {
            self.other_syntax(member, &mut keywords);
        }
        if let Some(discriminator) = discriminator
            && discriminator.union.is_some()
        {
            keywords.insert(TAGGING.to_owned(), self.unions.len().into());
            self.unions.push(TaggedUnion {
                discriminator,
                anchor: self.anchor,
            });
        }

        self.warn(contradiction::in_schema(members));
        let converted = Value::Object(keywords);
        if let Some(listed) = find(members, "enum") {
            self.warn(slips::unusable_enum(listed, &converted));
        }
        if is_true(members, "nullable") || is_true(members, "x-nullable") {
            nullable(schema::into_keywords(converted))
        } else {
            converted
        }
    }

    /// The value of each keyword, with that keyword's index in [`KEYWORDS`], in that order.
    fn ranked(&mut self, members: &[Member<'a>]) -> Vec<(usize, Node<'a>)> {
        let mut ranked = Vec::new();
        for &member in members {
            self.warn(slips::empty_limit(member));
            self.warn(slips::lone_exclusive(member, members));
            let Some(name) = modern_name(member, members) else {
                continue;
            };
            let Some(rank) = KEYWORDS.iter().position(|(known, ..)| *known == name) else {
                self.warn(slips::in_schema(member));
                continue;
            };
            ranked.push((rank, member.value));
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        ranked
    }

    /// A keyword's value, or none if it does not have the keyword's form.
    fn keyword(&mut self, name: &str, form: Form, node: Node<'a>) -> Option<Value> {
        if matches!(form, Form::Text | Form::Data | Form::DataList) {
            self.texts.push(node.id);
        }
        match form {
            Form::Text => node.as_text().map(Value::from),
            Form::Flag => flag(node).map(Value::from),
            Form::Data => data(node),
            Form::DataList if node.is_array() => data(node),
            Form::Number if name == "multipleOf" => positive_number(node),
            Form::Number => number(node),
            Form::Count => count(node).map(|count| value::number(&count)),
            Form::Types if node.is_array() => distinct(node.items().map(type_name)),
            Form::Types => type_name(node),
            Form::Names => name_list(node),
            Form::NamesByName if node.is_object() => sorted(node)
                .into_iter()
                .map(|entry| Some((entry.name, name_list(entry.value)?)))
                .collect(),
            Form::Schema if schema::role(name) == Some(Role::Tests) => Some(self.test(node)),
            Form::Schema => Some(self.schema(node)),
            Form::SchemaList if node.is_array() => {
                Some(node.items().map(|item| self.schema(item)).collect())
            }
            Form::DataList | Form::NamesByName | Form::SchemaList | Form::SchemaByName => None,
        }
    }

    /// Adds a keyword such as `properties`.
    fn schemas_by_name(&mut self, keyword: &str, mapping: Node<'a>, keywords: &mut Keywords) {
        let mut entries = match by_name::entries(mapping) {
            Ok(entries) => entries,
            Err(fault) => {
                // Under a name, since `allOf` may be yet to come.
                let fault = stand_in(&mut self.faults, *fault);
                keywords.insert(keyword.to_owned(), json!({"unread": fault}));
                return;
            }
        };
        entries.sort_by_key(|entry| entry.member.name);

        let mut schemas = Map::with_capacity(entries.len());
        for NamedSchema { member, through } in entries {
            self.texts.push(member.key.id);
            // A shared mapping may hold itself, so its schemas are shared too.
            let schema = match through {
                Some(reference) => json!({"$ref": self.refer(reference, Some(member.value))}),
                None => self.schema(member.value),
            };
            match schemas.entry(member.name) {
                Entry::Vacant(entry) => _ = entry.insert(schema),
                Entry::Occupied(mut entry) => {
                    let earlier = entry.get_mut();
                    *earlier = json!({"allOf": [earlier.take(), schema]});
                }
            }
        }
        keywords.insert(keyword.to_owned(), Value::Object(schemas));
    }

    /// References, and the forms that 2020-12 spells another way.
    fn other_syntax(&mut self, member: Member<'a>, keywords: &mut Keywords) {
        match member.name {
            "$ref" => add_reference(keywords, self.refer(member, None)),
            "$recursiveRef" => match recursive::target(member, self.anchor) {
                Ok(target) => add_reference(keywords, self.refer(member, Some(target))),
                Err(fault) => schema::push(keywords, "allOf", stand_in(&mut self.faults, *fault)),
            },
            "$dynamicRef" => {
                let fault = Diagnostic::new(
                    Rule::UnresolvedRef,
                    member.location(),
                    format!("`{}` is not followed", member.name),
                    "use `$ref`",
                );
                schema::push(keywords, "allOf", stand_in(&mut self.faults, fault));
            }
            "example" if !keywords.contains_key("examples") => {
                if let Some(example) = self.keyword("example", Form::Data, member.value) {
                    keywords.insert("examples".to_owned(), Value::Array(vec![example]));
                }
            }
            "type" if member.value.as_str() == Some("file") => mark_as_file(keywords),
            "format" if member.value.as_str() == Some("binary") => mark_as_file(keywords),
            "properties" => require_flagged(member.value, keywords),
            "dependencies" if !member.value.is_object() && !member.value.is_null() => {
                let fault = self.malformed(member.value, "`dependencies`", "a mapping");
                schema::push(keywords, "allOf", fault);
            }
            "dependencies" => {
                for entry in sorted(member.value) {
                    let dependent = match name_list(entry.value) {
                        Some(names) => json!({"required": names}),
                        None => self.schema(entry.value),
                    };
                    let part = json!({"dependentSchemas": {entry.name: dependent}});
                    schema::push(keywords, "allOf", part);
                }
            }
            _ => {}
        }
    }
}

/// A schema may have both `$ref` and `$recursiveRef`.
fn add_reference(keywords: &mut Keywords, index: Value) {
    if keywords.contains_key("$ref") {
        schema::push(keywords, "allOf", json!({"$ref": index}));
    } else {
        keywords.insert("$ref".to_owned(), index);
    }
}

fn find<'a>(members: &[Member<'a>], name: &str) -> Option<Member<'a>> {
    members.iter().copied().find(|member| member.name == name)
}

fn is_true(members: &[Member<'_>], name: &str) -> bool {
    find(members, name).is_some_and(|member| member.value.as_bool() == Some(true))
}

/// What 2020-12 calls a member of a schema. None for one that says nothing by itself.
fn modern_name<'a>(member: Member<'a>, siblings: &[Member<'a>]) -> Option<&'a str> {
    let has_tuple = || find(siblings, "items").is_some_and(|items| items.value.is_array());
    let is_flag = member.value.kind() == Kind::Bool;
    match member.name {
        "items" if member.value.is_array() => Some("prefixItems"),
        "additionalItems" if has_tuple() => Some("items"),
        "minimum" if is_true(siblings, "exclusiveMinimum") => Some("exclusiveMinimum"),
        "maximum" if is_true(siblings, "exclusiveMaximum") => Some("exclusiveMaximum"),
        "exclusiveMinimum" | "exclusiveMaximum" | "required" if is_flag => None,
        // Null is a value of these two. Any other keyword is then empty.
        "const" | "default" => Some(member.name),
        name if member.value.is_null() && schema::keyword(name).is_some() => None,
        name => Some(name),
    }
}

/// Whether a keyword with this value means the same as leaving it out.
fn says_nothing(name: &str, form: Form, value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty() && !matches!(name, "enum" | "const" | "default"),
        Value::Bool(false) => form == Form::Flag,
        _ => false,
    }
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

/// A flag, also where a generator has quoted it.
fn flag(node: Node<'_>) -> Option<bool> {
    match node.as_str() {
        Some(text) => text.parse().ok(),
        None => node.as_bool(),
    }
}

fn data(node: Node<'_>) -> Option<Value> {
    let json = node.to_sorted_json();
    value::has_only_tractable_numbers(&json).then_some(json)
}

/// A number, also where a generator has quoted it.
fn number(node: Node<'_>) -> Option<Value> {
    let number: serde_json::Number = node.as_text()?.trim().parse().ok()?;
    value::is_tractable(number.as_str()).then_some(Value::Number(number))
}

fn positive_number(node: Node<'_>) -> Option<Value> {
    let number = number(node)?;
    value::decimal(&number)?.is_positive().then_some(number)
}

/// A whole number that is not negative.
pub(super) fn count(node: Node<'_>) -> Option<BigDecimal> {
    let exact = value::decimal(&number(node)?)?;
    let is_count = exact.is_integer() && !exact.is_negative();
    is_count.then_some(exact)
}

fn type_name(node: Node<'_>) -> Option<Value> {
    // In `type: [string, null]`, YAML reads the second as a value and not as a name.
    if node.is_null() {
        return Some("null".into());
    }
    let name = node.as_str()?.to_lowercase();
    if name == "file" {
        return Some("string".into());
    }
    Types::named(&name)?;
    Some(name.into())
}

fn name_list(node: Node<'_>) -> Option<Value> {
    if !node.is_array() {
        return None;
    }
    distinct(node.items().map(|name| name.as_text().map(Value::from)))
}

/// A list with each value once, or none if any of them could not be read.
fn distinct(values: impl Iterator<Item = Option<Value>>) -> Option<Value> {
    let mut seen: HashSet<String> = HashSet::default();
    let mut list = Vec::new();
    for value in values {
        let value = value?;
        if seen.insert(value::canonical(&value)) {
            list.push(value);
        }
    }
    Some(Value::Array(list))
}

fn sorted(node: Node<'_>) -> Vec<Member<'_>> {
    let mut members: Vec<Member<'_>> = node.members().collect();
    members.sort_unstable_by_key(|member| member.name);
    members
}

/// A model gives a file's bytes in base64.
fn mark_as_file(keywords: &mut Keywords) {
    keywords.insert("format".to_owned(), "binary".into());
    keywords.insert("contentEncoding".to_owned(), "base64".into());
}

/// Adds to `required` each property that says `required: true` itself, as draft 3 had it.
fn require_flagged(properties: Node<'_>, keywords: &mut Keywords) {
    let mut flagged: Vec<&str> = by_name::entries(properties)
        .unwrap_or_default()
        .into_iter()
        .map(|entry| entry.member)
        .filter(|property| property.value.is_true_at("required"))
        .map(|property| property.name)
        .collect();
    flagged.sort_unstable();

    for name in flagged {
        let required = keywords.get("required").and_then(Value::as_array);
        let is_listed = required.is_some_and(|names| names.iter().any(|known| known == name));
        if !is_listed {
            schema::push(keywords, "required", name.into());
        }
    }
}

/// The schema, admitting null as well.
fn nullable(mut keywords: Keywords) -> Value {
    // These could refuse null whatever `type` and `enum` say, so null needs a branch of its own.
    let needs_union = keywords.keys().any(|name| {
        matches!(name.as_str(), "$ref" | "const")
            || schema::role(name).is_some_and(Role::applies_to_same_value)
    });
    if !needs_union {
        schema::admit_null(&mut keywords);
        return Value::Object(keywords);
    }

    let (mut annotations, limits): (Keywords, Keywords) = keywords
        .into_iter()
        .partition(|(name, _)| schema::role(name) == Some(Role::Annotates));
    annotations.insert("anyOf".to_owned(), json!([limits, {"type": "null"}]));
    value::tight_copy(&Value::Object(annotations))
}
