//! Copies parts of a spec into a self-contained document. Schemas stay shared; other references are written in place.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use crate::catalog::clean;
use crate::schema::{self, Form, Role};
use crate::source::{Layers, Member, Node, NodeId};

/// The kinds of OpenAPI object that an operation holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Parameter,
    Response,
    Media,
    Encoding,
    Example,
}

/// Property paths to leave out of a schema.
pub(super) type Omitted<'a> = [&'a [String]];

pub(super) struct Bundler<'a> {
    /// What a reference to a shared schema starts with.
    prefix: &'static str,
    names: HashMap<(usize, NodeId), String>,
    queue: Vec<(String, Node<'a>)>,
    schemas: Map<String, Value>,
    /// The schemas that are being written in place, to take a property out.
    inlining: Vec<NodeId>,
}

fn has_reference(node: Node<'_>) -> bool {
    node.get("$ref").is_some()
        || node
            .members()
            .map(|member| member.value)
            .chain(node.items())
            .any(has_reference)
}

/// A member's value as it is. An extension that refers to something is dropped, since its target is not copied.
pub(super) fn verbatim(member: Member<'_>) -> Option<Value> {
    (!member.name.starts_with("x-") || !has_reference(member.value)).then(|| member.value.to_json())
}

/// The members of the nodes that are written for one object, top first, each with its values. Where `adds_up`, those
/// are every layer's, as they are for the tool; elsewhere the top one replaces the rest.
fn stacked<'a>(
    stack: &[Node<'a>],
    adds_up: impl Fn(&str) -> bool,
) -> Vec<(Member<'a>, Vec<Node<'a>>)> {
    let layers: Vec<Layers<'a>> = stack.iter().filter_map(|node| node.layers().ok()).collect();
    let values = |member: Member<'a>| match adds_up(member.name) {
        true => layers
            .iter()
            .flat_map(|layers| layers.all(member.name))
            .collect(),
        false => vec![member.value],
    };
    let mut seen: HashSet<&str> = HashSet::default();
    let members = layers
        .iter()
        .flat_map(Layers::members)
        .filter(|member| seen.insert(member.name));
    members.map(|member| (member, values(member))).collect()
}

impl<'a> Bundler<'a> {
    pub fn new(prefix: &'static str) -> Bundler<'a> {
        Bundler {
            prefix,
            names: HashMap::default(),
            queue: Vec::new(),
            schemas: Map::new(),
            inlining: Vec::new(),
        }
    }

    /// The shared schemas that the copied parts reach.
    pub fn finish(mut self) -> Map<String, Value> {
        while let Some((name, node)) = self.queue.pop() {
            self.schemas[&name] = self.schema(node, &[]);
        }
        self.schemas.sort_keys();
        self.schemas
    }

    fn share(&mut self, node: Node<'a>) -> Value {
        let key = (std::ptr::from_ref(node.tree()).addr(), node.id);
        if !self.names.contains_key(&key) {
            let stem = node
                .file()
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy();
            let written = node.key_or_self().as_str().unwrap_or(&stem);
            let is_legal = written
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_'));
            let wanted = if is_legal {
                written.to_owned()
            } else {
                clean(written)
            };
            let name = if wanted.is_empty() || self.schemas.contains_key(&wanted) {
                format!("{wanted}Schema.{}", self.names.len())
            } else {
                wanted
            };
            self.schemas.insert(name.clone(), Value::Null);
            self.queue.push((name.clone(), node));
            self.names.insert(key, name);
        }
        format!("{}{}", self.prefix, self.names[&key]).into()
    }

    pub fn each(&mut self, stack: &[Node<'a>], part: Part, omitted: &Omitted<'_>) -> Value {
        stacked(stack, |_| part == Part::Media)
            .into_iter()
            .filter(|(member, _)| !member.name.starts_with("x-") || part != Part::Response)
            .map(|(member, values)| (member.name, self.part(&values, part, omitted)))
            .collect()
    }

    pub fn part(&mut self, stack: &[Node<'a>], part: Part, omitted: &Omitted<'_>) -> Value {
        let mut copy: Map<String, Value> = Map::new();
        for (member, values) in stacked(stack, |name| {
            part != Part::Response && matches!(name, "schema" | "content")
        }) {
            let value = match (member.name, part) {
                (_, Part::Example) => verbatim(member),
                // Links name other operations, and the rest could nest without end.
                ("links", _)
                | ("headers" | "encoding", Part::Encoding)
                | ("content", Part::Media | Part::Encoding)
                | ("itemEncoding" | "prefixEncoding", _) => None,
                ("schema" | "itemSchema" | "items", _) => Some(schema::all_of(
                    values
                        .iter()
                        .map(|&node| self.schema(node, omitted))
                        .collect(),
                )),
                ("content", _) => Some(self.each(&values, Part::Media, omitted)),
                ("headers", Part::Response) => Some(self.each(&values, Part::Parameter, &[])),
                ("encoding", Part::Media) => Some(self.each(&values, Part::Encoding, &[])),
                ("example" | "examples", _) if !omitted.is_empty() => None,
                ("examples", Part::Media | Part::Parameter) => {
                    Some(self.each(&values, Part::Example, &[]))
                }
                _ => verbatim(member),
            };
            copy.extend(value.map(|value| (member.name.to_owned(), value)));
        }
        if part == Part::Response {
            copy.entry("description").or_insert_with(|| "".into());
        }
        Value::Object(copy)
    }

    pub fn schema(&mut self, node: Node<'a>, omitted: &Omitted<'_>) -> Value {
        if node.is_array() {
            return node
                .items()
                .map(|item| self.schema(item, omitted))
                .collect();
        }
        if !node.is_object() {
            return node.to_json();
        }
        let is_omitted = |name: &str| omitted.iter().any(|path| **path == [name]);
        let (mut copy, mut inlined): (Map<String, Value>, Option<Value>) = (Map::new(), None);
        for member in node.members() {
            let (form, role) =
                schema::keyword(member.name).unwrap_or((Form::Data, Role::Annotates));
            let same_value: &Omitted<'_> = if role == Role::Describes {
                omitted
            } else {
                &[]
            };
            let value = match (member.name, form) {
                ("$ref", _) => match member.target() {
                    Ok(target) if omitted.is_empty() => Some(self.share(target)),
                    Ok(target) => {
                        inlined = self.inline(target, omitted);
                        None
                    }
                    Err(_) => None,
                },
                ("$id" | "$anchor" | "$schema" | "$defs" | "definitions", _) => None,
                ("discriminator" | "example" | "examples" | "default", _)
                    if !omitted.is_empty() =>
                {
                    None
                }
                ("discriminator", _) => Some(self.discriminator(member.value)),
                ("required", _) if member.value.is_array() => {
                    let names: Vec<Value> = member
                        .value
                        .items()
                        .filter(|name| !name.as_text().is_some_and(is_omitted))
                        .map(Node::to_json)
                        .collect();
                    (!names.is_empty()).then(|| names.into())
                }
                ("properties", _) => {
                    let kept = member
                        .value
                        .members()
                        .filter(|property| !is_omitted(property.name));
                    let below = |name: &str| {
                        omitted
                            .iter()
                            .filter_map(|path| path.split_first())
                            .filter(|(first, _)| *first == name)
                            .map(|(_, rest)| rest)
                            .collect::<Vec<&[String]>>()
                    };
                    Some(
                        kept.map(|property| {
                            (
                                property.name,
                                self.schema(property.value, &below(property.name)),
                            )
                        })
                        .collect(),
                    )
                }
                ("additionalItems" | "contentSchema", _) | (_, Form::Schema | Form::SchemaList) => {
                    Some(self.schema(member.value, same_value))
                }
                (_, Form::SchemaByName) => Some(
                    member
                        .value
                        .members()
                        .map(|entry| (entry.name, self.schema(entry.value, same_value)))
                        .collect(),
                ),
                _ => verbatim(member),
            };
            copy.extend(value.map(|value| (member.name.to_owned(), value)));
        }
        match inlined {
            Some(target) if copy.is_empty() => return target,
            Some(target) => schema::push(&mut copy, "allOf", target),
            None => {}
        }
        Value::Object(copy)
    }

    /// A schema that is already being inlined adds nothing a second time.
    fn inline(&mut self, target: Node<'a>, omitted: &Omitted<'_>) -> Option<Value> {
        const MAX_DEPTH: usize = 12;
        if self.inlining.contains(&target.id) || self.inlining.len() >= MAX_DEPTH {
            return None;
        }
        self.inlining.push(target.id);
        let copy = self.schema(target, omitted);
        self.inlining.pop();
        Some(copy)
    }

    fn discriminator(&mut self, node: Node<'a>) -> Value {
        let Some(property) = node.text_at("propertyName") else {
            return node.to_json();
        };
        let by_name = |name: &str| {
            node.tree()
                .root()
                .get("components")?
                .get("schemas")?
                .get(name)
        };
        let entries = node.get("mapping").into_iter().flat_map(Node::members);
        let targets = entries.filter_map(|entry| {
            Some((
                entry.name,
                entry
                    .target()
                    .ok()
                    .or_else(|| by_name(entry.value.as_str()?))?,
            ))
        });
        let mapping: Map<String, Value> = targets
            .map(|(name, target)| (name.to_owned(), self.share(target)))
            .collect();
        if mapping.is_empty() {
            json!({"propertyName": property})
        } else {
            json!({"propertyName": property, "mapping": mapping})
        }
    }
}
