//! A schema's `discriminator`, as the spec writes it.
//!
//! It names a property, whose value is a *tag*. Each tag names the schema that the object must fit.

use foldhash::HashSet;

use super::declared::insufficient;
use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::{Member, Node, RefFault};

pub(super) const KEY: &str = "discriminator";

/// Where a schema gives its own tag, for AutoRest and for Swagger Codegen.
const OWN_TAG_KEYS: [&str; 2] = ["x-ms-discriminator-value", "x-discriminator-value"];

#[derive(Clone, Copy)]
pub(super) struct Discriminator<'a> {
    pub at: Member<'a>,
    pub property: &'a str,
    /// The `oneOf` or `anyOf` beside it. With none, it chooses among the schema's children.
    pub union: Option<Member<'a>>,
}

/// An entry of `mapping`, or OpenAPI 3.2's `defaultMapping`.
#[derive(Clone)]
pub(super) struct Mapped<'a> {
    /// None for the default.
    pub tag: Option<&'a str>,
    pub at: Member<'a>,
    pub target: Result<Node<'a>, RefFault>,
}

impl<'a> Discriminator<'a> {
    /// A schema's own.
    pub fn of(schema: Node<'a>) -> Option<Discriminator<'a>> {
        let at = schema.member(KEY)?;
        let mut unions = ["oneOf", "anyOf"].iter().filter_map(|it| schema.member(it));
        Some(Discriminator {
            at,
            property: property_name(at)?,
            union: unions.find(|union| union.value.items().len() > 0),
        })
    }

    pub fn branches(self) -> Vec<Node<'a>> {
        match self.union {
            Some(union) => union.value.items().collect(),
            None => Vec::new(),
        }
    }

    /// Whether [`Discriminator::mapping`] has an entry.
    pub fn has_mapping(self) -> bool {
        let entries = self.at.value.get("mapping");
        entries.is_some_and(|entries| entries.members().len() > 0)
            || self.at.value.get("defaultMapping").is_some()
    }

    pub fn mapping(self) -> Vec<Mapped<'a>> {
        let mut mapping = Vec::new();
        let mut add = |tag: Option<&'a str>, at: Member<'a>| {
            let target = mapped_schema(at).map(behind_aliases);
            mapping.push(Mapped { tag, at, target });
        };
        if let Some(entries) = self.at.value.get("mapping") {
            for entry in entries.members() {
                add(Some(entry.name), entry);
            }
        }
        if let Some(default) = self.at.value.member("defaultMapping") {
            add(None, default);
        }
        mapping.sort_by_key(|entry| entry.tag);
        mapping
    }
}

/// Swagger 2.0 gives the name alone.
fn property_name(discriminator: Member<'_>) -> Option<&str> {
    let written = discriminator.value;
    let name = written.as_str().or(written.text_at("propertyName"))?;
    (!name.is_empty()).then_some(name)
}

/// A finding, if a `discriminator` names no property.
pub(super) fn without_property(discriminator: Member<'_>) -> Option<Diagnostic> {
    if discriminator.value.is_null() || property_name(discriminator).is_some() {
        return None;
    }
    Some(Diagnostic::new(
        Rule::IgnoredConstraint,
        discriminator.key.location(),
        "`discriminator` names no property, so it is ignored",
        "add `propertyName`",
    ))
}

/// A fault, if `mapping` cannot be read. To pass over it would lose the limits that it leads to.
pub(super) fn unreadable_mapping(found: Discriminator<'_>) -> Option<Diagnostic> {
    let mapping = found.at.value.member("mapping")?;
    let written = mapping.value;
    // PHP writes an empty mapping as `[]`.
    let is_empty = written.is_null() || (written.is_array() && written.items().len() == 0);
    if is_empty || (written.is_object() && written.get("$ref").is_none()) {
        return None;
    }
    Some(insufficient(
        mapping.key.location(),
        "`mapping` must list each tag with its schema",
        "write it in place, as `{TAG: SCHEMA}`",
    ))
}

/// A finding, if a discriminator with no `mapping` was meant for a union that is not beside it.
pub(super) fn away_from_union(schema: Node<'_>, found: Discriminator<'_>) -> Option<Diagnostic> {
    if found.union.is_some() || found.has_mapping() {
        return None;
    }
    let is_plain_union = |part: Node<'_>| {
        let unions = [part.get("oneOf"), part.get("anyOf")].into_iter().flatten();
        let mut branches = unions.flat_map(Node::items);
        part.get(KEY).is_none() && branches.any(|branch| branch.get("$ref").is_some())
    };
    let mut near = Walk::new(&[schema], |keyword| matches!(keyword, "allOf" | "items"));
    if !near.any(is_plain_union) {
        return None;
    }
    Some(Diagnostic::new(
        Rule::IgnoredConstraint,
        found.at.key.location(),
        "`discriminator` is not beside the union, so it does not choose a branch",
        "move it beside `oneOf` or `anyOf`",
    ))
}

/// The tag that a schema gives itself in an extension.
pub(super) fn own_tag(schema: Node<'_>) -> Option<&str> {
    OWN_TAG_KEYS.iter().find_map(|key| schema.text_at(key))
}

/// Where a document keeps its schemas by name.
pub(super) fn named_schemas(top: Node<'_>) -> Vec<Node<'_>> {
    let mut collections = Vec::new();
    collections.extend(top.get("components").and_then(|it| it.get("schemas")));
    collections.extend(top.get("definitions"));
    let followed = collections.iter().filter_map(|it| it.layers().ok());
    followed.flat_map(|it| Vec::from_iter(it.nodes())).collect()
}

/// The schema that an entry of `mapping` gives: by name, or else by reference.
pub fn mapped_schema(entry: Member<'_>) -> Result<Node<'_>, RefFault> {
    // Pydantic writes a nested union out in place.
    if entry.value.is_object() {
        return Ok(entry.value);
    }
    let written = entry.value.as_text().unwrap_or_default();
    for collection in named_schemas(entry.value.tree().root()) {
        if let Some(schema) = collection.get(written) {
            return Ok(schema);
        }
    }
    if !written.contains(['#', '/', '.']) {
        let help = "correct the name, or delete this entry";
        return Err(entry.unresolved("no schema has that name", help));
    }
    entry.target()
}

/// The first schema, from this one on, that is more than a `$ref` with a few words on it.
pub(super) fn behind_aliases(mut schema: Node<'_>) -> Node<'_> {
    let mut passed = HashSet::default();
    let is_wording = |name: &str| matches!(name, "description" | "summary" | "title");
    while schema
        .members()
        .all(|it| it.name == "$ref" || is_wording(it.name))
        && let Some(reference) = schema.member("$ref")
        && let Ok(target) = reference.target()
        && passed.insert(schema.id)
    {
        schema = target;
    }
    schema
}
