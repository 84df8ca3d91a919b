//! Which schemas extend which through `allOf`, and what they are called.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::by_name;
use super::discriminator::{Discriminator, behind_aliases, named_schemas};
use crate::source::{MAX_DEPTH, Member, Node, NodeId, Tree};

/// A schema, and those that are written out in its `allOf`.
pub(super) fn own_parts(schema: Node<'_>) -> Vec<Node<'_>> {
    let mut parts = vec![schema];
    let mut next = 0;
    while let Some(part) = parts.get(next) {
        next += 1;
        if let Some(listed) = part.get("allOf") {
            parts.extend(listed.items());
        }
    }
    parts
}

/// The properties that `parts` declare themselves.
pub(super) fn own_properties<'a>(parts: &[Node<'a>]) -> Vec<Member<'a>> {
    let mut properties = Vec::new();
    for mapping in parts.iter().filter_map(|part| part.get("properties")) {
        let entries = by_name::entries(mapping).unwrap_or_default();
        properties.extend(entries.iter().map(|entry| entry.member));
    }
    properties
}

/// The references by which a schema inherits.
pub(super) fn parent_links(schema: Node<'_>) -> Vec<Member<'_>> {
    let mut links = Vec::new();
    for part in own_parts(schema) {
        // A `$ref` with no properties beside it only uses its target.
        if part.id != schema.id || part.get("properties").is_some() {
            links.extend(part.member("$ref"));
        }
    }
    links
}

fn parents(schema: Node<'_>) -> Vec<Node<'_>> {
    let targets = parent_links(schema).into_iter().flat_map(Member::target);
    targets.map(behind_aliases).collect()
}

/// A schema and all that it inherits from, the nearest first.
pub(super) fn lineage(schema: Node<'_>) -> Vec<Node<'_>> {
    let mut seen: HashSet<NodeId> = HashSet::from_iter([schema.id]);
    let mut lineage = Vec::new();
    let mut generation = vec![schema];
    // A longer chain hides the tool anyway.
    for _ in 0..=MAX_DEPTH {
        if generation.is_empty() {
            break;
        }
        let mut above: Vec<Node<'_>> = generation.iter().copied().flat_map(parents).collect();
        above.retain(|parent| seen.insert(parent.id));
        lineage.append(&mut generation);
        generation = above;
    }
    lineage
}

pub(super) fn extends(schema: Node<'_>, ancestor: Node<'_>) -> bool {
    lineage(schema).iter().any(|one| one.id == ancestor.id)
}

/// What one mapping of named schemas, such as `components.schemas`, says of each.
#[derive(Default)]
struct Collection<'a> {
    names: HashMap<NodeId, Vec<&'a str>>,
    children: HashMap<NodeId, Vec<Node<'a>>>,
}

impl<'a> Collection<'a> {
    fn read(mapping: Node<'a>) -> Collection<'a> {
        let mut members: Vec<Member<'a>> = mapping.members().collect();
        members.sort_unstable_by_key(|member| member.name);

        let mut collection = Collection::default();
        for member in members {
            let schema = behind_aliases(member.value);
            let names = collection.names.entry(schema.id).or_default();
            names.push(member.name);
            for parent in parents(schema) {
                let children = collection.children.entry(parent.id).or_default();
                children.push(schema);
            }
        }
        collection
    }
}

/// The named schemas of a spec. A collection is read when it is first asked about.
#[derive(Default)]
pub struct Named<'a> {
    collections: HashMap<NodeId, Collection<'a>>,
    /// The mappings in which the spec itself lists its schemas.
    in_spec: Option<Vec<Node<'a>>>,
}

impl<'a> Named<'a> {
    fn in_spec(&mut self, tree: &'a Tree) -> Vec<Node<'a>> {
        let mappings = self
            .in_spec
            .get_or_insert_with(|| named_schemas(tree.root()));
        mappings.clone()
    }

    fn collection(&mut self, mapping: Node<'a>) -> &Collection<'a> {
        let known = self.collections.entry(mapping.id);
        known.or_insert_with(|| Collection::read(mapping))
    }

    /// What the spec calls a schema. One that it does not list has its key, or its file's name.
    pub fn names(&mut self, schema: Node<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for mapping in self.in_spec(schema.tree()) {
            if let Some(listed) = self.collection(mapping).names.get(&schema.id) {
                names.extend(listed);
            }
        }
        if !names.is_empty() {
            return names;
        }

        if schema.parent().is_none() {
            names.extend(schema.file().path.file_stem().and_then(|it| it.to_str()));
        } else if collection_around(schema).is_some() {
            names.extend(schema.key_or_self().as_str());
        }
        names
    }

    /// The schemas that a tag may lead to, if `schema` has a discriminator itself or in its `allOf`.
    pub fn reached_by_tag(&mut self, schema: Node<'a>) -> Vec<Node<'a>> {
        let mut reached = Vec::new();
        if !schema.tree().has_discriminator() {
            return reached;
        }
        for discriminator in own_parts(schema).into_iter().filter_map(Discriminator::of) {
            let mapping = discriminator.mapping().into_iter();
            reached.extend(mapping.flat_map(|entry| entry.target));
            if discriminator.union.is_none() {
                reached.extend(self.descendants(schema));
            }
        }
        reached
    }

    /// The named schemas that extend this one, at any remove: the spec's, and those beside it.
    pub fn descendants(&mut self, schema: Node<'a>) -> Vec<Node<'a>> {
        let in_spec = self.in_spec(schema.tree());
        let mut seen: HashSet<NodeId> = HashSet::from_iter([schema.id]);
        let mut descendants = Vec::new();
        let mut queue = VecDeque::from([schema]);
        while let Some(parent) = queue.pop_front() {
            let mut mappings = in_spec.clone();
            if parent.is_in_other_file() {
                mappings.extend(collection_around(parent));
            }
            for mapping in mappings {
                let children = self.collection(mapping).children.get(&parent.id);
                for &child in children.into_iter().flatten() {
                    if seen.insert(child.id) {
                        descendants.push(child);
                        queue.push_back(child);
                    }
                }
            }
        }
        descendants
    }
}

/// The mapping of named schemas that a schema is written in, if it is in one.
fn collection_around(schema: Node<'_>) -> Option<Node<'_>> {
    let holder = schema.parent()?;
    let is_top_of_file = holder.parent().is_none();
    let key = holder.key_or_self().as_str();
    let is_named_as_one = matches!(key, Some("schemas" | "definitions" | "$defs"));
    (is_top_of_file || is_named_as_one).then_some(holder)
}
