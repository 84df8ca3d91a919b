//! Builds a tree from a parser's events, without recursion. JSON and YAML share its limits and its
//! rules for keys.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::node::Node;
use super::slot::{Decoded, Entry, FileId, Form, Kind, NO_NODE, NodeId, Slot};
use super::tree::{LINEAR_SEARCH, MAX_DEPTH, Shadowed, Tree};
use crate::diagnostic::{Failure, Location, Result, SourceFile};

/// The text of a key or of a value.
pub(super) struct Scalar<'a> {
    /// Where it was written, with any quotes.
    pub span: Range<usize>,
    pub text: &'a str,
    /// Where `text` stands verbatim in the file, if it does. It then needs no copy.
    pub verbatim_at: Option<usize>,
}

impl Scalar<'_> {
    #[inline]
    fn form(&self) -> Form {
        let Some(start) = self.verbatim_at else {
            return Form::Decoded;
        };
        let end = start + self.text.len();
        if self.span == (start..end) {
            Form::Bare
        } else if self.span.start + 1 == start && self.span.end == end + 1 {
            Form::Quoted
        } else {
            Form::Decoded
        }
    }
}

/// What a key does with the value after it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyRole {
    Plain,
    /// It starts with `$`, so it may be a reference or an identifier.
    Dollar,
    /// Its `mapping` may hold references.
    Discriminator,
    /// YAML's `<<`.
    Merge,
}

/// A container whose end has not been read yet.
struct Open {
    id: NodeId,
    is_object: bool,
    /// Where this container's entries begin in `Builder::entries`.
    first: usize,
    /// The key that waits for its value.
    key: Option<NodeId>,
    key_tag: u32,
    key_role: KeyRole,
    /// The values of its `<<` keys.
    merges: Vec<NodeId>,
}

/// Adds one file's nodes to a tree, in the order that they were written.
pub(super) struct Builder<'a> {
    tree: &'a mut Tree,
    file: FileId,
    source: &'a Arc<SourceFile>,
    open: Vec<Open>,
    /// The children of the open containers.
    entries: Vec<Entry>,
    root: Option<NodeId>,
}

/// False only if no two members have the same key.
fn may_repeat(members: &[Entry]) -> bool {
    if members.len() <= LINEAR_SEARCH {
        for (index, member) in members.iter().enumerate() {
            let earlier = &members[..index];
            if earlier.iter().any(|earlier| earlier.tag == member.tag) {
                return true;
            }
        }
        return false;
    }
    let mut tags: Vec<u32> = members.iter().map(|member| member.tag).collect();
    tags.sort_unstable();
    tags.windows(2).any(|pair| pair[0] == pair[1])
}

impl<'a> Builder<'a> {
    pub fn new(tree: &'a mut Tree, file: FileId, source: &'a Arc<SourceFile>) -> Builder<'a> {
        Builder {
            tree,
            file,
            source,
            open: Vec::new(),
            entries: Vec::new(),
            root: None,
        }
    }

    pub fn fail(&self, offset: usize, message: impl Into<String>, help: &str) -> Failure {
        Failure::at(Location::offset(self.source, offset), message, help)
    }

    pub fn too_deep(&self, offset: usize) -> Failure {
        self.fail(
            offset,
            format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
            "move inner parts out with `$ref`",
        )
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn expects_key(&self) -> bool {
        let innermost = self.open.last();
        innermost.is_some_and(|open| open.is_object && open.key.is_none())
    }

    /// The text of a scalar that was built earlier.
    pub fn text_of(&self, id: NodeId) -> Option<String> {
        self.tree.node(id).as_text().map(str::to_owned)
    }

    #[inline]
    pub fn key(&mut self, key: Scalar<'_>) -> NodeId {
        if key.text.starts_with('$') {
            self.push_key(key, KeyRole::Dollar)
        } else if key.text == "discriminator" {
            self.push_key(key, KeyRole::Discriminator)
        } else {
            self.push_key(key, KeyRole::Plain)
        }
    }

    pub fn merge_key(&mut self, key: Scalar<'_>) -> NodeId {
        self.push_key(key, KeyRole::Merge)
    }

    #[inline]
    pub fn scalar(&mut self, kind: Kind, scalar: Scalar<'_>) -> NodeId {
        let id = self.push_scalar(kind, scalar);
        self.link(id);
        id
    }

    /// Puts a finished node, or an alias of one, into the open container.
    #[inline]
    pub fn link(&mut self, value: NodeId) {
        let Some(open) = self.open.last_mut() else {
            self.root = Some(value);
            return;
        };
        let entry = Entry {
            key: open.key.take().unwrap_or(NO_NODE),
            tag: open.key_tag,
            value,
        };
        match open.key_role {
            KeyRole::Plain => self.entries.push(entry),
            KeyRole::Merge => open.merges.push(value),
            KeyRole::Dollar => {
                self.entries.push(entry);
                self.note_reference(entry);
            }
            KeyRole::Discriminator => {
                self.entries.push(entry);
                self.note_discriminator(value);
            }
        }
    }

    #[inline]
    pub fn open(&mut self, kind: Kind, offset: usize) -> Result<NodeId> {
        if self.open.len() >= MAX_DEPTH {
            return Err(self.too_deep(offset));
        }
        let id = self.push(Slot {
            kind,
            form: Form::Container,
            file: self.file,
            start: offset as u32,
            payload: 0,
            parent: NO_NODE,
            step: 0,
        });
        self.open.push(Open {
            id,
            is_object: kind == Kind::Object,
            first: self.entries.len(),
            key: None,
            key_tag: 0,
            key_role: KeyRole::Plain,
            merges: Vec::new(),
        });
        Ok(id)
    }

    pub fn close(&mut self, offset: usize) -> Result<()> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let end = offset.max(self.tree.slot(open.id).start as usize);

        if open.is_object {
            self.drop_repeats(open.first);
            if !open.merges.is_empty() {
                self.merge(&open)?;
            }
            self.tree
                .close_mapping(open.id, &self.entries[open.first..], end);
        } else {
            let items = self.entries[open.first..].iter().map(|item| item.value);
            self.tree.close_list(open.id, items, end);
        }
        self.entries.truncate(open.first);
        self.link(open.id);
        Ok(())
    }

    /// The file's top node.
    pub fn finish(self) -> Result<NodeId> {
        let help = "check that it was saved or generated";
        self.root
            .ok_or_else(|| self.fail(0, "the file is empty", help))
    }

    /// Stores a node, and fills in its place in the open container.
    #[inline]
    fn push(&mut self, mut slot: Slot) -> NodeId {
        let id = NodeId(self.tree.slots.len() as u32);
        if let Some(open) = self.open.last() {
            slot.parent = open.id;
            slot.step = if open.is_object {
                // Where no key waits, this node is the key.
                open.key.unwrap_or(id).0
            } else {
                (self.entries.len() - open.first) as u32
            };
        }
        self.tree.slots.push(slot);
        id
    }

    #[inline]
    fn push_scalar(&mut self, kind: Kind, scalar: Scalar<'_>) -> NodeId {
        let form = scalar.form();
        let mut payload = scalar.text.len();
        if form == Form::Decoded {
            payload = self.tree.decoded.len();
            self.tree.decoded.push(Decoded {
                text: scalar.text.into(),
                end: scalar.span.end as u32,
            });
        }
        self.push(Slot {
            kind,
            form,
            file: self.file,
            start: scalar.span.start as u32,
            payload: payload as u32,
            parent: NO_NODE,
            step: 0,
        })
    }

    #[inline]
    fn push_key(&mut self, key: Scalar<'_>, role: KeyRole) -> NodeId {
        let tag = self.tree.tag(key.text);
        let id = self.push_scalar(Kind::String, key);
        if let Some(open) = self.open.last_mut() {
            open.key = Some(id);
            open.key_tag = tag;
            open.key_role = role;
        }
        id
    }

    /// Noting these while parsing saves a walk over the whole tree to find them.
    fn note_reference(&mut self, entry: Entry) {
        let Some(text) = self.tree.node(entry.value).as_str() else {
            return;
        };
        match self.tree.text(entry.key) {
            "$ref" if !text.starts_with('#') => self.tree.targets.with_address.push(entry.value),
            "$id" | "$anchor" | "$dynamicAnchor" | "$self" => {
                self.tree.targets.may_have_identifiers = true;
            }
            _ => {}
        }
    }

    /// A file may be named nowhere but in a discriminator's `mapping`.
    fn note_discriminator(&mut self, discriminator: NodeId) {
        let mut with_address = Vec::new();
        for value in self.tree.node(discriminator).mapped_values() {
            // Anything else is the name of a schema.
            let text = value.as_str().unwrap_or_default();
            if !text.starts_with('#') && text.contains(['/', '.']) {
                with_address.push(value.id);
            }
        }
        self.tree.targets.with_address.extend(with_address);
        self.tree.targets.has_discriminator = true;
    }

    /// Of members with the same key, keeps the last and records the one that it replaced.
    fn drop_repeats(&mut self, first: usize) {
        if !may_repeat(&self.entries[first..]) {
            return;
        }

        let members = self.entries.split_off(first);

        let mut latest: HashMap<&str, usize> = HashMap::default();
        let mut replaced_by: Vec<Option<NodeId>> = vec![None; members.len()];
        for (index, member) in members.iter().enumerate() {
            if let Some(earlier) = latest.insert(self.tree.text(member.key), index) {
                replaced_by[earlier] = Some(member.key);
            }
        }

        for (member, later_key) in members.into_iter().zip(replaced_by) {
            if let Some(later_key) = later_key {
                let Entry { key, value, .. } = member;
                let shadowed = Shadowed { key, value };
                self.tree.duplicates.insert(later_key, shadowed);
            } else {
                self.entries.push(member);
            }
        }
    }

    /// A mapping's own keys win, and then those of earlier mappings in a merged list.
    fn merge(&mut self, open: &Open) -> Result<()> {
        let mut own_names: HashSet<&str> = HashSet::default();
        for entry in &self.entries[open.first..] {
            own_names.insert(self.tree.text(entry.key));
        }

        let mut inherited: Vec<Entry> = Vec::new();
        for &merge in &open.merges {
            let mut taken = own_names.clone();
            for source in merged_nodes(self.tree.node(merge)) {
                if !source.is_object() {
                    return Err(self.fail(
                        self.tree.slot(open.id).start as usize,
                        "`<<` can only merge mappings",
                        "give it an alias of a mapping, or a list of them",
                    ));
                }
                for member in source.members() {
                    if taken.insert(member.name) {
                        inherited.push(self.tree.entry(member.key.id, member.value.id));
                    }
                }
            }
        }
        self.entries.extend(inherited);

        // Parsers disagree about two `<<` keys that bring the same member.
        self.drop_repeats(open.first);
        Ok(())
    }
}

/// `<<` takes one mapping, or a list of them.
fn merged_nodes(value: Node<'_>) -> Vec<Node<'_>> {
    if value.is_array() {
        value.items().collect()
    } else {
        vec![value]
    }
}
