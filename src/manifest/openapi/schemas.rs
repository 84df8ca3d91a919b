//! Copies schemas as the specs write them. One that is referred to stays shared.

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use crate::catalog::clean;
use crate::schema::{self, Form, Role};
use crate::source::{Member, Node, NodeId};

/// How many shared schemas may be written inside each other to take a property out.
const MAX_INLINE_DEPTH: usize = 12;

/// The properties to leave out of a schema, each as a path of names from that schema down.
#[derive(Default)]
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

    /// What to leave out of one property's own schema.
    fn below(&self, property: &str) -> Omitted {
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
        below
    }
}

/// Tells a node from every other, in any spec.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    tree_address: usize,
    node: NodeId,
}

/// Copies schemas, and gathers the shared ones that they refer to.
pub(super) struct Schemas<'a> {
    /// What a reference to a shared schema starts with.
    prefix: String,
    names: HashMap<Identity, String>,
    /// By name. Each is null until its turn in `queue` comes.
    shared: Map<String, Value>,
    queue: Vec<(String, Node<'a>)>,
    /// The shared schemas that are being written in place.
    inlining: Vec<NodeId>,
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
        }
    }

    /// The shared schemas that the copies lead to.
    pub fn finish(mut self) -> Map<String, Value> {
        while let Some((name, node)) = self.queue.pop() {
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

        let mut copy = Map::new();
        let mut inlined = None;
        for member in node.members() {
            // Others may need the omitted properties, so the shared schema itself cannot lose them.
            if member.name == "$ref" && !omitted.is_empty() {
                inlined = self.inline(member, omitted);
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
        if let Some(target) = inlined {
            if copy.is_empty() {
                return target;
            }
            schema::push(&mut copy, "allOf", target);
        }
        Value::Object(copy)
    }

    /// None for a keyword that is left out.
    fn copy_keyword(&mut self, member: Member<'a>, omitted: &Omitted) -> Option<Value> {
        let node = member.value;
        match member.name {
            "$ref" => Some(self.share(member.target().ok()?)),
            // References are rewritten, so what they were resolved by has no more use.
            "$id" | "$anchor" | "$dynamicAnchor" | "$schema" | "$defs" | "definitions" => None,
            // These may name or hold a property that was taken out.
            "discriminator" | "example" | "examples" | "default" if !omitted.is_empty() => None,
            "discriminator" => Some(self.copy_discriminator(node)),
            "required" if node.is_array() => copy_required(node, omitted),
            "properties" => Some(self.copy_properties(node, omitted)),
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
            Form::SchemaByName => {
                let mut copies = Map::new();
                for entry in member.value.members() {
                    copies.insert(entry.name.to_owned(), self.copy(entry.value, omitted));
                }
                Some(Value::Object(copies))
            }
            _ => verbatim(member),
        }
    }

    fn copy_properties(&mut self, properties: Node<'a>, omitted: &Omitted) -> Value {
        let mut copies = Map::new();
        for property in properties.members() {
            if !omitted.contains(property.name) {
                let copy = self.copy(property.value, &omitted.below(property.name));
                copies.insert(property.name.to_owned(), copy);
            }
        }
        Value::Object(copies)
    }

    fn copy_discriminator(&mut self, node: Node<'a>) -> Value {
        let Some(property) = node.text_at("propertyName") else {
            return node.to_json();
        };
        let mut copy = json!({"propertyName": property});
        for entry in node.get("mapping").into_iter().flat_map(Node::members) {
            if let Some(target) = mapped_schema(entry) {
                copy["mapping"][entry.name] = self.share(target);
            }
        }
        copy
    }

    /// The target of a reference, without `omitted`. One that is being inlined adds nothing again.
    fn inline(&mut self, reference: Member<'a>, omitted: &Omitted) -> Option<Value> {
        let target = reference.target().ok()?;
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
        let identity = Identity {
            tree_address: std::ptr::from_ref(node.tree()).addr(),
            node: node.id,
        };
        if !self.names.contains_key(&identity) {
            let mut name = legal_name(node);
            if name.is_empty() || self.shared.contains_key(&name) {
                name = format!("{name}Schema.{}", self.names.len());
            }
            self.shared.insert(name.clone(), Value::Null);
            self.queue.push((name.clone(), node));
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

/// The schema that an entry of a discriminator's `mapping` gives, by reference or by name.
fn mapped_schema(entry: Member<'_>) -> Option<Node<'_>> {
    if let Ok(target) = entry.target() {
        return Some(target);
    }
    let components = entry.value.tree().root().get("components")?;
    components.get("schemas")?.get(entry.value.as_str()?)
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

/// A member's value as it is. None for an extension with a `$ref`, whose target is not copied.
pub(super) fn verbatim(member: Member<'_>) -> Option<Value> {
    if member.name.starts_with("x-") && has_reference(member.value) {
        return None;
    }
    Some(member.value.to_json())
}

fn has_reference(node: Node<'_>) -> bool {
    node.get("$ref").is_some()
        || node.members().any(|member| has_reference(member.value))
        || node.items().any(has_reference)
}
