//! The fields that a value in a response may have, whichever branch of its schema it takes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::catalog::Operation;
use crate::openapi::{Named, mapped_schema, schemas_by_name};
use crate::source::{Node, NodeId};

/// Stands for the keys that an object does not list, if a schema describes their values.
pub(super) const ANY_KEY: &str = "*";

/// Keywords whose schemas describe the value itself or, since `returns` looks through lists, its
/// items. Each holds one schema or a list of them.
const SAME_FIELDS: [&str; 9] = [
    "allOf",
    "anyOf",
    "oneOf",
    "then",
    "else",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
];

/// Every schema that may describe one value.
#[derive(Default)]
pub(super) struct Shape<'a> {
    schemas: Vec<Node<'a>>,
    /// The references that could not be followed, as written.
    pub unread: BTreeSet<&'a str>,
}

/// A schema, or a list of them, that is yet to be read.
struct Written<'a> {
    node: Node<'a>,
    /// The schema in whose `allOf` it stands.
    holder: Option<NodeId>,
}

impl<'a> Written<'a> {
    fn alone(node: Node<'a>) -> Written<'a> {
        Written { node, holder: None }
    }
}

impl<'a> Shape<'a> {
    /// For the body of any 2xx response, in any media type.
    pub fn of_responses(operation: &'a Operation) -> Shape<'a> {
        let mut shape = Shape::default();
        let mut bodies = Vec::new();
        let written = shape.layers(operation.spec.tree.value_at(operation.at));
        for responses in shape.values_of(&written, "responses") {
            for response in responses.members() {
                if response.name.starts_with('2') {
                    bodies.extend(shape.bodies_of(response.value));
                }
            }
        }
        shape.add(bodies);
        shape
    }

    pub fn of(schemas: &[Node<'a>]) -> Shape<'a> {
        let mut shape = Shape::default();
        shape.add(schemas.to_vec());
        shape
    }

    fn bodies_of(&mut self, response: Node<'a>) -> Vec<Node<'a>> {
        let response = self.layers(response);
        // Swagger 2.0 has the schema in the response itself.
        let mut holders = response.clone();
        for content in self.values_of(&response, "content") {
            for media_type in content.members() {
                holders.extend(self.layers(media_type.value));
            }
        }
        let mut bodies = Vec::new();
        for holder in holders {
            bodies.extend(holder.get("schema"));
            bodies.extend(holder.get("itemSchema"));
        }
        bodies
    }

    /// A mapping, and those that its `$ref` leads to.
    fn layers(&mut self, mapping: Node<'a>) -> Vec<Node<'a>> {
        match mapping.layers() {
            Ok(layers) => layers.nodes().collect(),
            Err(_) => {
                self.unread
                    .insert(mapping.text_at("$ref").unwrap_or("$ref"));
                vec![mapping]
            }
        }
    }

    fn values_of(&mut self, mappings: &[Node<'a>], key: &str) -> Vec<Node<'a>> {
        let values = mappings.iter().filter_map(|mapping| mapping.get(key));
        values.flat_map(|value| self.layers(value)).collect()
    }

    fn add(&mut self, schemas: Vec<Node<'a>>) {
        let mut seen: HashSet<NodeId> = HashSet::default();
        let mut discriminated: HashSet<NodeId> = HashSet::default();
        let mut named = Named::default();
        let mut waiting = Vec::from_iter(schemas.into_iter().map(Written::alone));
        while let Some(Written { node, holder }) = waiting.pop() {
            if node.is_array() {
                waiting.extend(node.items().map(|node| Written { node, holder }));
                continue;
            }
            for schema in self.layers(node) {
                if schema.is_object() && seen.insert(schema.id) {
                    waiting.extend(self.take(schema));
                }
                // A dog that extends `Pet` is no cat, but a pet may be either.
                let subtypes = self.subtypes(schema, &mut named);
                let is_extended = subtypes.iter().any(|it| Some(it.id) == holder);
                if !subtypes.is_empty() && !is_extended && discriminated.insert(schema.id) {
                    waiting.extend(subtypes.into_iter().map(Written::alone));
                }
            }
        }
    }

    /// Keeps a schema, and gives those in it that describe the same value.
    fn take(&mut self, schema: Node<'a>) -> Vec<Written<'a>> {
        self.schemas.push(schema);
        let mut inner = Vec::new();
        for member in schema.members() {
            match member.name {
                "dependentSchemas" => {
                    inner.extend(member.value.members().map(|one| Written::alone(one.value)));
                }
                "properties" if schemas_by_name(member.value).is_err() => {
                    self.unread.extend(member.value.text_at("$ref"));
                }
                "$dynamicRef" | "$recursiveRef" => self.unread.extend(member.value.as_text()),
                name if SAME_FIELDS.contains(&name) => inner.push(Written {
                    node: member.value,
                    holder: (name == "allOf").then_some(schema.id),
                }),
                _ => {}
            }
        }
        inner
    }

    /// The schemas that a tag of its discriminator may name.
    fn subtypes(&mut self, schema: Node<'a>, named: &mut Named<'a>) -> Vec<Node<'a>> {
        let Some(discriminator) = schema.get("discriminator") else {
            return Vec::new();
        };
        let mut subtypes = named.reached_by_tag(schema);
        for entry in discriminator
            .get("mapping")
            .into_iter()
            .flat_map(Node::members)
        {
            match mapped_schema(entry) {
                Ok(subtype) => subtypes.push(subtype),
                Err(_) => self.unread.extend(entry.value.as_text()),
            }
        }
        subtypes
    }

    /// The schemas of each field. One that is `writeOnly` is never sent.
    pub fn fields(&self) -> BTreeMap<&'a str, Vec<Node<'a>>> {
        let mut fields: BTreeMap<&str, Vec<Node<'a>>> = BTreeMap::new();
        let mut add = |name: &'a str, schema: Node<'a>| {
            let is_write_only = schema.layers().is_ok_and(|it| it.is_true_at("writeOnly"));
            if !is_write_only && schema.as_bool() != Some(false) {
                fields.entry(name).or_default().push(schema);
            }
        };
        for member in self.schemas.iter().flat_map(|schema| schema.members()) {
            let inner = member.value.members();
            match member.name {
                "properties" => {
                    for property in schemas_by_name(member.value).unwrap_or_default() {
                        add(property.member.name, property.member.value);
                    }
                }
                "patternProperties" => {
                    for pattern in inner {
                        add(ANY_KEY, pattern.value);
                    }
                }
                // `true` and `{}` only say what goes without saying.
                "additionalProperties" | "unevaluatedProperties" if inner.len() > 0 => {
                    add(ANY_KEY, member.value);
                }
                _ => {}
            }
        }
        fields
    }

    pub fn formats(&self) -> impl Iterator<Item = &'a str> {
        self.schemas.iter().filter_map(|it| it.text_at("format"))
    }

    /// The same for two shapes that have the same fields because they have the same schemas.
    pub fn identity(&self) -> Vec<NodeId> {
        let has_fields = |schema: &&Node<'a>| {
            let mut keywords = schema.members();
            keywords.any(|it| it.name == "properties" || it.name.ends_with("Properties"))
        };
        let with_fields = self.schemas.iter().filter(has_fields);
        let mut ids: Vec<NodeId> = with_fields.map(|schema| schema.id).collect();
        ids.sort();
        ids
    }
}
