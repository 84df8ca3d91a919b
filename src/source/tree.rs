//! The arena that holds a document, the files it refers to and its overlays.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::slot::{Decoded, Entry, FIRST_FILE, FileId, Form, Kind, NodeId, Slot};
use super::targets::Targets;
use crate::diagnostic::SourceFile;

pub const MAX_DEPTH: usize = 255;
/// A mapping with more members than this gets an index, sorted by tag.
pub(super) const LINEAR_SEARCH: usize = 16;

/// How many links come before a container's children: their number, and where it ends in its file.
const HEADER: usize = 2;

/// One file that was read into a tree.
pub(super) struct File {
    pub source: Arc<SourceFile>,
    /// `NO_NODE` if it could not be parsed.
    pub root: NodeId,
    /// The file that its text counts as part of: itself or, for an overlay, the spec.
    pub part_of: FileId,
}

/// A member whose key was written again, and which the later one replaced.
#[derive(Clone, Copy)]
pub(super) struct Shadowed {
    pub key: NodeId,
    pub value: NodeId,
}

/// The nodes of a document, of the files that it refers to and of its overlays.
#[derive(Default)]
pub struct Tree {
    pub(super) files: Vec<File>,
    pub(super) slots: Vec<Slot>,
    /// For each container, a header and then its children. A list has its items' ids. A mapping has
    /// key, value, key, value; then each key's tag; and then, if it is large, its positions sorted
    /// by tag.
    pub(super) links: Vec<u32>,
    pub(super) decoded: Vec<Decoded>,
    /// Seeded at random, so that no file can be written to make tags collide.
    hasher: foldhash::fast::RandomState,
    /// By the id of the key that replaced another.
    pub(super) duplicates: HashMap<NodeId, Shadowed>,
    pub(super) targets: Targets,
}

impl Tree {
    /// Every file that was read into the tree.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.source.path.as_path())
    }

    /// Whether any file has the key `discriminator`, even in an example.
    pub fn has_discriminator(&self) -> bool {
        self.targets.has_discriminator
    }

    /// How many links the arena holds, for callers that bound its growth.
    pub fn size(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub(super) fn file(&self, id: FileId) -> &File {
        &self.files[usize::from(id)]
    }

    #[inline]
    pub(super) fn slot(&self, id: NodeId) -> &Slot {
        &self.slots[id.0 as usize]
    }

    /// The file that a node counts as part of. An overlay's nodes are part of the spec.
    pub(super) fn home_of(&self, id: NodeId) -> FileId {
        self.file(self.slot(id).file).part_of
    }

    /// The text of a scalar.
    #[inline]
    pub(super) fn text(&self, id: NodeId) -> &str {
        let slot = self.slot(id);
        let start = slot.start as usize;
        let payload = slot.payload as usize;
        let file = &self.file(slot.file).source.text;
        match slot.form {
            Form::Bare => &file[start..start + payload],
            Form::Quoted => &file[start + 1..start + 1 + payload],
            Form::Decoded => &self.decoded[payload].text,
            Form::Container => "",
        }
    }

    /// Where a node was written in its file.
    pub(super) fn span(&self, id: NodeId) -> Range<usize> {
        let slot = self.slot(id);
        let end = match slot.form {
            Form::Bare => slot.start + slot.payload,
            Form::Quoted => slot.start + slot.payload + 2,
            Form::Decoded => self.decoded[slot.payload as usize].end,
            Form::Container => self.links[slot.payload as usize + 1],
        };
        slot.start as usize..end as usize
    }

    /// How many children a container has.
    #[inline]
    pub(super) fn count_children(&self, container: NodeId) -> usize {
        self.links[self.slot(container).payload as usize] as usize
    }

    /// The links from a container's first child on.
    #[inline]
    pub(super) fn links_of(&self, container: NodeId) -> &[u32] {
        &self.links[self.slot(container).payload as usize + HEADER..]
    }

    /// A key's hash. A mapping keeps these side by side, so a search reads only the key it finds.
    #[inline]
    pub(super) fn tag(&self, key: &str) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    pub(super) fn entry(&self, key: NodeId, value: NodeId) -> Entry {
        Entry {
            key,
            tag: self.tag(self.text(key)),
            value,
        }
    }

    /// A copy of a container that can be edited without changing its aliases.
    pub fn copy(&mut self, id: NodeId) -> NodeId {
        let mut slot = *self.slot(id);
        let children = self.count_children(id);
        let links_per_child = match slot.kind {
            Kind::Object if children > LINEAR_SEARCH => 4,
            Kind::Object => 3,
            _ => 1,
        };
        let start = slot.payload as usize;
        let end = start + HEADER + children * links_per_child;

        slot.payload = self.links.len() as u32;
        self.links.extend_from_within(start..end);
        self.slots.push(slot);
        NodeId(self.slots.len() as u32 - 1)
    }

    pub fn set_root(&mut self, id: NodeId) {
        self.files[usize::from(FIRST_FILE)].root = id;
    }

    /// Replaces the value at `index` of a container.
    pub fn set_child(&mut self, container: NodeId, index: usize, value: NodeId) {
        let slot = *self.slot(container);
        let offset = if slot.kind == Kind::Object {
            2 * index + 1
        } else {
            index
        };
        self.links[slot.payload as usize + HEADER + offset] = value.0;
    }

    pub fn set_items(&mut self, array: NodeId, items: impl ExactSizeIterator<Item = NodeId>) {
        self.close_list(array, items, self.span(array).end);
    }

    /// `end` is where the list ends in its file.
    pub(super) fn close_list(
        &mut self,
        array: NodeId,
        items: impl ExactSizeIterator<Item = NodeId>,
        end: usize,
    ) {
        self.start_links(array, items.len(), end);
        self.links.extend(items.map(|item| item.0));
    }

    /// Gives a mapping its members, as pairs of key and value with no key repeated.
    pub fn set_members(&mut self, object: NodeId, members: &[(NodeId, NodeId)]) {
        let entries: Vec<Entry> = members
            .iter()
            .map(|&(key, value)| self.entry(key, value))
            .collect();
        self.close_mapping(object, &entries, self.span(object).end);
    }

    /// `end` is where the mapping ends in its file.
    pub(super) fn close_mapping(&mut self, object: NodeId, entries: &[Entry], end: usize) {
        self.start_links(object, entries.len(), end);
        let pairs = entries
            .iter()
            .flat_map(|entry| [entry.key.0, entry.value.0]);
        self.links.extend(pairs);
        self.links.extend(entries.iter().map(|entry| entry.tag));

        if entries.len() > LINEAR_SEARCH {
            let index = self.links.len();
            self.links.extend(0..entries.len() as u32);
            self.links[index..].sort_unstable_by_key(|&position| entries[position as usize].tag);
        }
    }

    /// Points a container at the links that are about to be added.
    #[inline]
    fn start_links(&mut self, container: NodeId, children: usize, end: usize) {
        self.slots[container.0 as usize].payload = self.links.len() as u32;
        self.links.extend([children as u32, end as u32]);
    }
}
