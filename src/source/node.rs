//! A read-only handle on one node of a tree.

use std::sync::Arc;

use serde_json::Value;

use super::slot::{FIRST_FILE, Kind, NO_NODE, NodeId, Slot};
use super::tree::{LINEAR_SEARCH, Tree};
use crate::diagnostic::{Location, SourceFile};
use crate::{text, value};

/// A value or a key in a tree. Asking it for something of another kind gives nothing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) tree: &'a Tree,
    pub id: NodeId,
}

/// One key of a mapping, with its value.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub key: Node<'a>,
    pub value: Node<'a>,
}

/// A member, or a node with no key, remembered without borrowing its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    key: NodeId,
    value: NodeId,
}

impl<'a> Node<'a> {
    pub fn tree(self) -> &'a Tree {
        self.tree
    }

    pub fn spot(self) -> Spot {
        Spot {
            key: self.key_or_self().id,
            value: self.id,
        }
    }

    pub(super) fn slot(self) -> &'a Slot {
        self.tree.slot(self.id)
    }

    fn link(self, offset: usize) -> Node<'a> {
        let id = self.tree.links_of(self.id)[offset];
        self.tree.node(NodeId(id))
    }

    /// How many children the node has if it is of that kind, and otherwise 0.
    fn len_if(self, kind: Kind) -> usize {
        if self.kind() == kind {
            self.tree.count_children(self.id)
        } else {
            0
        }
    }

    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    pub fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self.kind() {
            Kind::String => Some(self.tree.text(self.id)),
            _ => None,
        }
    }

    /// The text of a node that [`Node::to_json`] makes a string of.
    pub fn as_json_string(self) -> Option<&'a str> {
        match self.kind() {
            Kind::String | Kind::Foreign => Some(self.tree.text(self.id)),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.kind() {
            Kind::Bool => Some(self.tree.text(self.id).starts_with(['t', 'T'])),
            _ => None,
        }
    }

    /// A whole number, however it is written: `5`, `5.0` or `5e0`.
    pub fn as_integer(self) -> Option<bigdecimal::BigDecimal> {
        if self.kind() != Kind::Number {
            return None;
        }
        let number = value::decimal(&self.to_json())?;
        number.is_integer().then_some(number)
    }

    /// A string, or a number or boolean where only text makes sense, as in `summary: 2024`.
    pub fn as_text(self) -> Option<&'a str> {
        match self.kind() {
            Kind::String | Kind::Number | Kind::Bool => Some(self.tree.text(self.id)),
            Kind::Null | Kind::Array | Kind::Object | Kind::Foreign => None,
        }
    }

    /// The items of an array; none for any other node.
    pub fn items(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        (0..self.len_if(Kind::Array)).map(move |index| self.link(index))
    }

    /// The members of a mapping; none for any other node.
    pub fn members(self) -> impl ExactSizeIterator<Item = Member<'a>> + Clone {
        (0..self.len_if(Kind::Object)).map(move |index| self.known_member(index))
    }

    fn known_member(self, index: usize) -> Member<'a> {
        let key = self.link(2 * index);
        Member {
            name: self.tree.text(key.id),
            key,
            value: self.link(2 * index + 1),
        }
    }

    pub fn member_at(self, index: usize) -> Option<Member<'a>> {
        (index < self.len_if(Kind::Object)).then(|| self.known_member(index))
    }

    pub fn key_at(self, index: usize) -> Option<&'a str> {
        Some(self.member_at(index)?.name)
    }

    /// The item, or member's value, at a position.
    pub fn child(self, index: usize) -> Option<Node<'a>> {
        if index < self.len_if(Kind::Array) {
            Some(self.link(index))
        } else if index < self.len_if(Kind::Object) {
            Some(self.link(2 * index + 1))
        } else {
            None
        }
    }

    /// The position of a member among the others.
    pub fn position(self, name: &str) -> Option<usize> {
        let len = self.len_if(Kind::Object);
        if len == 0 {
            return None;
        }
        // `Tree::links` says how a mapping is laid out.
        let after_pairs = &self.tree.links_of(self.id)[2 * len..];
        let (tags, after_tags) = after_pairs.split_at(len);
        let tag = self.tree.tag(name);
        let is_named = |position: usize| self.tree.text(self.link(2 * position).id) == name;

        if len <= LINEAR_SEARCH {
            return (0..len).find(|&position| tags[position] == tag && is_named(position));
        }

        let by_tag = &after_tags[..len];
        let first = by_tag.partition_point(|&position| tags[position as usize] < tag);
        for &position in &by_tag[first..] {
            let position = position as usize;
            if tags[position] != tag {
                break;
            }
            if is_named(position) {
                return Some(position);
            }
        }
        None
    }

    pub fn member(self, name: &str) -> Option<Member<'a>> {
        self.position(name).map(|index| self.known_member(index))
    }

    pub fn get(self, name: &str) -> Option<Node<'a>> {
        self.position(name).map(|index| self.link(2 * index + 1))
    }

    pub fn text_at(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_text()
    }

    pub fn is_true_at(self, name: &str) -> bool {
        self.get(name).and_then(Node::as_bool) == Some(true)
    }

    /// For a discriminator, the values that each give a schema by name or by reference.
    pub(super) fn mapped_values(self) -> Vec<Node<'a>> {
        let entries = self.get("mapping").into_iter().flat_map(Node::members);
        let values = entries.map(|entry| entry.value);
        values.chain(self.get("defaultMapping")).collect()
    }

    /// The container that this node was written in.
    pub fn parent(self) -> Option<Node<'a>> {
        match self.slot().parent {
            NO_NODE => None,
            parent => Some(self.tree.node(parent)),
        }
    }

    /// The key that this value was written under, or else the node itself.
    pub fn key_or_self(self) -> Node<'a> {
        if self.parent().is_some_and(Node::is_object) {
            self.tree.node(NodeId(self.slot().step))
        } else {
            self
        }
    }

    /// The earlier member that this key replaced, if it was written twice.
    pub fn shadowed(self) -> Option<Member<'a>> {
        let first = self.tree.duplicates.get(&self.id)?;
        Some(Member {
            name: self.tree.text(first.key),
            key: self.tree.node(first.key),
            value: self.tree.node(first.value),
        })
    }

    pub fn file(self) -> &'a Arc<SourceFile> {
        &self.tree.file(self.slot().file).source
    }

    /// Whether it is in a file that the spec refers to, and not in the spec or an overlay.
    pub fn is_in_other_file(self) -> bool {
        self.tree.home_of(self.id) != FIRST_FILE
    }

    /// The node's own bytes in its file.
    pub fn written(self) -> &'a str {
        let range = self.tree.span(self.id);
        self.file().text.get(range).unwrap_or_default()
    }

    /// The JSON Pointer to where the node was written.
    pub fn pointer(self) -> String {
        let mut steps: Vec<String> = Vec::new();
        let mut node = self;
        while let Some(parent) = node.parent() {
            let step = node.slot().step;
            steps.push(if parent.is_object() {
                self.tree.text(NodeId(step)).to_owned()
            } else {
                step.to_string()
            });
            node = parent;
        }
        value::pointer(steps.iter().rev())
    }

    pub fn location(self) -> Location {
        Location {
            file: self.file().clone(),
            span: self.tree.span(self.id),
            pointer: self.pointer(),
        }
    }

    /// What the node is, for "expected …, found …".
    pub fn describe(self) -> String {
        let text = || text::clip(self.tree.text(self.id), 60);
        match self.kind() {
            Kind::Null => "empty".to_owned(),
            Kind::Bool | Kind::Number => format!("`{}`", text()),
            Kind::String => format!("the text {:?}", text()),
            Kind::Array => "a list".to_owned(),
            Kind::Object => "a mapping".to_owned(),
            Kind::Foreign => format!("the YAML-only `{}`", text()),
        }
    }

    pub fn to_json(self) -> Value {
        match self.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(self.as_bool() == Some(true)),
            Kind::Number => match self.tree.text(self.id).parse() {
                Ok(number) => Value::Number(number),
                Err(_) => Value::Null,
            },
            Kind::String | Kind::Foreign => Value::from(self.tree.text(self.id)),
            Kind::Array => self.items().map(Node::to_json).collect(),
            Kind::Object => self
                .members()
                .map(|member| (member.name, member.value.to_json()))
                .collect(),
        }
    }

    /// Whether two nodes hold the same keys and values, in any order of keys.
    pub fn is_like(self, other: Node<'a>) -> bool {
        if self.id == other.id {
            return true;
        }
        if self.kind() != other.kind()
            || self.len_if(Kind::Array) != other.len_if(Kind::Array)
            || self.len_if(Kind::Object) != other.len_if(Kind::Object)
        {
            return false;
        }
        match self.kind() {
            Kind::Array => self.items().zip(other.items()).all(|(a, b)| a.is_like(b)),
            Kind::Object => self.members().all(|member| {
                let theirs = other.get(member.name);
                theirs.is_some_and(|theirs| member.value.is_like(theirs))
            }),
            Kind::Null | Kind::Bool | Kind::Number | Kind::String | Kind::Foreign => {
                self.tree.text(self.id) == self.tree.text(other.id)
            }
        }
    }

    /// As JSON with sorted keys, so that the order they were written in reaches no output.
    pub fn to_sorted_json(self) -> Value {
        let mut json = self.to_json();
        json.sort_all_objects();
        json
    }
}

impl Member<'_> {
    pub fn spot(self) -> Spot {
        Spot {
            key: self.key.id,
            value: self.value.id,
        }
    }

    pub fn location(self) -> Location {
        self.key.tree.locate(self.spot())
    }
}

impl Tree {
    /// The top of the first file.
    pub fn root(&self) -> Node<'_> {
        self.node(self.file(FIRST_FILE).root)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    /// Every key that replaced an earlier one, in the order written.
    pub fn repeated_keys(&self) -> Vec<Node<'_>> {
        let mut keys: Vec<Node<'_>> = self.duplicates.keys().map(|&id| self.node(id)).collect();
        keys.sort_by_key(|key| key.id);
        keys
    }

    pub fn value_at(&self, spot: Spot) -> Node<'_> {
        self.node(spot.value)
    }

    /// Starts at the key, and takes in the value if that is a scalar just beside it.
    pub fn locate(&self, spot: Spot) -> Location {
        let mut location = self.node(spot.key).location();
        let key = self.slot(spot.key);
        let value = self.slot(spot.value);
        let end = self.span(spot.value).end;
        let is_beside =
            value.file == key.file && value.step == spot.key.0 && end > location.span.end;
        if is_beside && !matches!(value.kind, Kind::Object | Kind::Array) {
            location.span.end = end;
        }
        location
    }
}
