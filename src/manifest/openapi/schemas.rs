//! Copies schemas as the specs write them. One that is referred to stays shared.

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::verbatim::verbatim;
use crate::catalog::clean;
use crate::openapi::{self, recursive};
use crate::schema::{self, Form, Role};
use crate::source::{Member, Node, NodeId};

/// How many shared schemas may be written inside each other to take a property out.
const MAX_INLINE_DEPTH: usize = 12;

/// Past this many shared schemas, none is copied again for another `$recursiveAnchor`.
const MAX_SHARED_UNDER_ANCHORS: usize = 100_000;

/// The properties to leave out of a schema, each as a path of names from that schema down.
#[derive(Clone, Default)]
pub(super) struct Omitted {
    paths: Vec<Vec<String>>,
    /// Whether a rule took them out. A `oneOf` may then have lost what tells its branches apart.
    pub is_by_rule: bool,
}

impl Omitted {
    pub const NONE: &Omitted = &Omitted {
        paths: Vec::new(),
        is_by_rule: false,
    };

    pub fn add(&mut self, path: Vec<String>) {
        self.paths.push(path);
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn contains(&self, property: &str) -> bool {
        self.paths.iter().any(|path| *path == [property])
    }

    /// What to leave out of one property's own schema. None if the whole property is left out.
    fn below(&self, property: &str) -> Option<Omitted> {
        if self.contains(property) {
            return None;
        }
        let mut below = Omitted {
            paths: Vec::new(),
            is_by_rule: self.is_by_rule,
        };
        for path in &self.paths {
            if let Some((first, rest)) = path.split_first()
                && first == property
            {
                below.add(rest.to_vec());
            }
        }
        Some(below)
    }
}

/// Tells a node from every other, in any spec.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    tree_address: usize,
    node: NodeId,
    /// Under another `$recursiveAnchor`, the same text means something else.
    anchor: Option<NodeId>,
}

/// A shared schema that is yet to be copied.
struct Waiting<'a> {
    name: String,
    node: Node<'a>,
    anchor: Option<Node<'a>>,
}

/// Copies schemas, and gathers the shared ones that they refer to.
pub(super) struct Schemas<'a> {
    /// What a reference to a shared schema starts with.
    prefix: String,
    names: HashMap<Identity, String>,
    /// By name. Each is null until its turn in `queue` comes.
    shared: Map<String, Value>,
    queue: Vec<Waiting<'a>>,
    /// The shared schemas that are being written in place.
    inlining: Vec<NodeId>,
    /// The `$recursiveAnchor` that is in force.
    anchor: Option<Node<'a>>,
}

impl<'a> Schemas<'a> {
    /// `place` leads from the document's top to where the shared schemas will be.
    pub fn kept_at(place: &[&str]) -> Schemas<'a> {
        Schemas {
            prefix: format!("#/{}/", place.join("/")),
            names: HashMap::default(),
            shared: Map::new(),
            queue: Vec::new(),
            inlining: Vec::new(),
            anchor: None,
        }
    }

    /// The shared schemas that the copies lead to.
    pub fn finish(mut self) -> Map<String, Value> {
        while let Some(Waiting { name, node, anchor }) = self.queue.pop() {
            self.anchor = anchor;
            self.shared[&name] = self.copy(node, Omitted::NONE);
        }
        self.shared.sort_keys();
        self.shared
    }

    /// A schema, or a list of them.
    pub fn copy(&mut self, node: Node<'a>, omitted: &Omitted) -> Value {
        if node.is_array() {
            return node.items().map(|item| self.copy(item, omitted)).collect();
        }
        if !node.is_object() {
            return node.to_json();
        }

        let outer = self.anchor;
        self.anchor = recursive::anchor_inside(node, outer);
        let copy = self.copy_mapping(node, omitted);
        self.anchor = outer;
        copy
    }

    fn copy_mapping(&mut self, node: Node<'a>, omitted: &Omitted) -> Value {
        let mut copy = Map::new();
        let mut parts = Vec::new();
        for member in node.members() {
            let is_dynamic = matches!(member.name, "$recursiveRef" | "$dynamicRef");
            if is_dynamic || (member.name == "$ref" && !omitted.is_empty()) {
                parts.extend(self.copy_target(member, omitted));
            } else if let Some(value) = self.copy_keyword(member, omitted) {
                copy.insert(member.name.to_owned(), value);
            }
        }

        if omitted.is_by_rule
            && !omitted.is_empty()
            && !copy.contains_key("anyOf")
            && let Some(branches) = copy.shift_remove("oneOf")
        {
            copy.insert("anyOf".to_owned(), branches);
        }
        if copy.is_empty() {
            return schema::all_of(parts);
        }
        for part in parts {
            schema::push(&mut copy, "allOf", part);
        }
        Value::Object(copy)
    }

    /// What a reference of any kind stands for. None if it cannot be followed.
    fn copy_target(&mut self, reference: Member<'a>, omitted: &Omitted) -> Option<Value> {
        let target = match reference.name {
            "$recursiveRef" => recursive::target(reference, self.anchor).ok()?,
            _ => reference.target().ok()?,
        };
        if omitted.is_empty() {
            return Some(json!({"$ref": self.share(target)}));
        }
        // Others may need the omitted properties, so the shared schema itself cannot lose them.
        self.inline(target, omitted)
    }

    /// None for a keyword that is left out.
    fn copy_keyword(&mut self, member: Member<'a>, omitted: &Omitted) -> Option<Value> {
        let node = member.value;
        match member.name {
            "$ref" => Some(self.share(member.target().ok()?)),
            // References are rewritten, so what they were resolved by has no more use.
            "$id"
            | "$anchor"
            | "$dynamicAnchor"
            | "$schema"
            | "$defs"
            | "definitions"
            | recursive::ANCHOR => None,
            // These may name or hold a property that was taken out.
            "discriminator" | "example" | "examples" | "default" if !omitted.is_empty() => None,
            "discriminator" => self.copy_discriminator(member),
            "required" if node.is_array() => copy_required(node, omitted),
            "properties" => self.copy_by_name(node, |name| omitted.below(name)),
            "dependencies" => self.copy_by_name(node, |_| Some(Omitted::default())),
            "additionalItems" | "contentSchema" => Some(self.copy(node, Omitted::NONE)),
            _ => self.copy_by_form(member, omitted),
        }
    }

    fn copy_by_form(&mut self, member: Member<'a>, omitted: &Omitted) -> Option<Value> {
        let Some((form, role)) = schema::keyword(member.name) else {
            return verbatim(member);
        };
        // Only a subschema that describes the same value has the same properties.
        let omitted = if role == Role::Describes {
            omitted
        } else {
            Omitted::NONE
        };

        match form {
            Form::Schema | Form::SchemaList => Some(self.copy(member.value, omitted)),
            Form::SchemaByName => self.copy_by_name(member.value, |_| Some(omitted.clone())),
            _ => verbatim(member),
        }
    }

    /// A mapping such as `properties`, with the entries of its `$ref` written in place.
    fn copy_by_name(
        &mut self,
        mapping: Node<'a>,
        omitted_in: impl Fn(&str) -> Option<Omitted>,
    ) -> Option<Value> {
        let mut copies = Map::new();
        for entry in openapi::schemas_by_name(mapping).ok()? {
            let Member { name, value, .. } = entry.member;
            let Some(omitted) = omitted_in(name) else {
                continue;
            };
            // A shared mapping may hold itself, so its schemas stay shared.
            let mut copy = match entry.through {
                None => self.copy(value, &omitted),
                Some(_) if omitted.is_empty() => json!({"$ref": self.share(value)}),
                Some(_) => self.inline(value, &omitted).unwrap_or(json!({})),
            };
            if let Some(earlier) = copies.get_mut(name) {
                copy = json!({"allOf": [Value::take(earlier), copy]});
            }
            copies.insert(name.to_owned(), copy);
        }
        Some(Value::Object(copies))
    }

    fn copy_discriminator(&mut self, member: Member<'a>) -> Option<Value> {
        let node = member.value;
        let Some(property) = node.text_at("propertyName") else {
            return verbatim(member);
        };
        let mut copy = json!({"propertyName": property});
        for entry in node.get("mapping").into_iter().flat_map(Node::members) {
            if let Ok(target) = openapi::mapped_schema(entry) {
                copy["mapping"][entry.name] = self.share(target);
            }
        }
        if let Some(entry) = node.member("defaultMapping")
            && let Ok(target) = openapi::mapped_schema(entry)
        {
            copy[entry.name] = self.share(target);
        }
        Some(copy)
    }

    /// A shared schema, without `omitted`. One that is being inlined adds nothing again.
    fn inline(&mut self, target: Node<'a>, omitted: &Omitted) -> Option<Value> {
        if self.inlining.contains(&target.id) || self.inlining.len() >= MAX_INLINE_DEPTH {
            return None;
        }
        self.inlining.push(target.id);
        let copy = self.copy(target, omitted);
        self.inlining.pop();
        Some(copy)
    }

    /// The reference to a shared schema, which [`Schemas::finish`] will copy.
    fn share(&mut self, node: Node<'a>) -> Value {
        let mut anchor = recursive::anchor_inside(node, self.anchor);
        if self.names.len() > MAX_SHARED_UNDER_ANCHORS {
            anchor = None;
        }
        let identity = Identity {
            anchor: anchor.map(|anchor| anchor.id),
            tree_address: std::ptr::from_ref(node.tree()).addr(),
            node: node.id,
        };
        if !self.names.contains_key(&identity) {
            let mut name = legal_name(node);
            if name.is_empty() || self.shared.contains_key(&name) {
                name = format!("{name}Schema.{}", self.names.len());
            }
            self.shared.insert(name.clone(), Value::Null);
            self.queue.push(Waiting {
                name: name.clone(),
                node,
                anchor,
            });
            self.names.insert(identity, name);
        }
        format!("{}{}", self.prefix, self.names[&identity]).into()
    }
}

/// None if no name is left, since OpenAPI 3.0 refuses an empty list.
fn copy_required(list: Node<'_>, omitted: &Omitted) -> Option<Value> {
    let mut names = Vec::new();
    for name in list.items() {
        if !name.as_text().is_some_and(|name| omitted.contains(name)) {
            names.push(name.to_json());
        }
    }
    if names.is_empty() {
        return None;
    }
    Some(Value::Array(names))
}

/// A schema's key, or else its file's name, in the characters that OpenAPI allows a component.
fn legal_name(node: Node<'_>) -> String {
    let file_name = node.file().path.file_stem().unwrap_or_default();
    let file_name = file_name.to_string_lossy();
    let written = node.key_or_self().as_str().unwrap_or(&file_name);

    let is_legal = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    if written.chars().all(is_legal) {
        written.to_owned()
    } else {
        clean(written)
    }
}
