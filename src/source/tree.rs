//! The arena that holds a document, the files it refers to and its overlays.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::builder::Builder;
use super::node::{Kind, Node};
use super::store::{Store, read_text};
use super::{json, yaml};
use crate::diagnostic::{Failure, Result, SourceFile};

pub const MAX_DEPTH: usize = 255;
/// A mapping with more members than this gets an index, sorted by tag.
pub(super) const LINEAR_SEARCH: usize = 16;
pub(super) const NO_PARENT: NodeId = NodeId(u32::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub kind: Kind,
    /// Whether a scalar's text is in `Tree::decoded` and not in its file.
    pub decoded: bool,
    pub file: u16,
    pub span: (u32, u32),
    /// A scalar's text, or a container's links. A mapping has key, value, key, value, then its tags and its index.
    pub start: u32,
    pub len: u32,
    /// The container that the node was written in, and its key's id or its index there.
    pub parent: NodeId,
    pub step: u32,
}

/// A child on its way into a container. An array's children have no key.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: NodeId,
    pub tag: u32,
    pub value: NodeId,
}

pub(super) struct File {
    pub source: Arc<SourceFile>,
    pub root: NodeId,
    /// The file that references are relative to: this one or, for an overlay, its spec.
    pub base: u16,
}

/// A key that was written twice, and the member that the later one replaced.
#[derive(Clone, Copy)]
pub(super) struct Shadowed {
    pub key: NodeId,
    pub value: NodeId,
}

/// What came of following the file part of a reference.
pub(super) enum Target {
    File(u16),
    Missing(Failure),
    Unreadable(Failure),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// By extension. Without a known one, as on standard input, text that opens with `{"` is JSON.
    pub fn of(source: &SourceFile) -> Syntax {
        let extension = source
            .path
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let opens_object = || {
            source
                .text
                .trim_start()
                .strip_prefix('{')
                .is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        match extension.as_deref() {
            Some("json") => Syntax::Json,
            Some("yaml" | "yml") => Syntax::Yaml,
            _ if opens_object() => Syntax::Json,
            _ => Syntax::Yaml,
        }
    }
}

#[derive(Default)]
pub struct Tree {
    pub(super) files: Vec<File>,
    pub(super) slots: Vec<Slot>,
    pub(super) links: Vec<u32>,
    pub(super) decoded: String,
    /// Seeded at random, so that no file can be written to make tags collide.
    hasher: foldhash::fast::RandomState,
    /// By the id of the key that replaced another.
    pub(super) duplicates: HashMap<NodeId, Shadowed>,
    /// `$ref` values that name another file, until that file is loaded.
    pub(super) pending: Vec<NodeId>,
    /// Mappings that have `$id` or `$anchor`, by file and that key's value.
    pub(super) named: HashMap<(u16, String), NodeId>,
    pub(super) targets: HashMap<(u16, String), Target>,
    pub(super) by_real_path: HashMap<PathBuf, u16>,
}

impl Tree {
    pub fn parse(source: &Arc<SourceFile>, syntax: Syntax) -> Result<Tree> {
        let mut tree = Tree::default();
        tree.add(source, syntax)?;
        Ok(tree)
    }

    /// Reads and parses a file that may be large.
    pub fn read(store: &dyn Store, path: &Path) -> Result<Tree> {
        let (source, mut tree) = rayon::join(
            || read_text(store, path),
            || Tree::warmed(store.size_hint(path)),
        );
        let source = source?;
        tree.add(&source, Syntax::of(&source))?;
        Ok(tree)
    }

    /// Half the time of building a tree goes on the first write to each page, which can be done while the file is read.
    fn warmed(bytes: usize) -> Tree {
        let mut tree = Tree::default();
        tree.reserve(bytes);
        let blank = Slot {
            kind: Kind::Null,
            decoded: false,
            file: 0,
            span: (0, 0),
            start: 0,
            len: 0,
            parent: NO_PARENT,
            step: 0,
        };
        tree.slots.resize(bytes / 32, blank);
        std::hint::black_box(&mut tree.slots).clear();
        tree
    }

    /// Indented specs hold about one node per 24 bytes; a good guess saves copying the arena as it grows.
    fn reserve(&mut self, bytes: usize) {
        self.slots.reserve(bytes / 20);
        self.links.reserve(bytes / 12);
    }

    /// Parses a file whose references are relative to the first file's, and gives its top node.
    pub fn add_overlay(&mut self, source: &Arc<SourceFile>) -> Result<NodeId> {
        let file = usize::from(self.add(source, Syntax::of(source))?);
        self.files[file].base = 0;
        Ok(self.files[file].root)
    }

    pub(super) fn add(&mut self, source: &Arc<SourceFile>, syntax: Syntax) -> Result<u16> {
        let too_many = |_| {
            Failure::new(
                format!("{} is past the limit of 65,536 files", source.name),
                "bundle the spec",
            )
        };
        let file = u16::try_from(self.files.len()).map_err(too_many)?;
        self.files.push(File {
            source: source.clone(),
            root: NO_PARENT,
            base: file,
        });
        let pending = self.pending.len();
        self.reserve(source.text.len());
        let mut builder = Builder::new(self, file, source);
        let read = match syntax {
            Syntax::Json => json::read(source, &mut builder),
            Syntax::Yaml => yaml::read(source, &mut builder),
        };
        match read.and_then(|()| builder.finish()) {
            Ok(root) => self.files[usize::from(file)].root = root,
            Err(failure) => {
                self.pending.truncate(pending);
                self.duplicates
                    .retain(|key, _| self.slots[key.0 as usize].file != file);
                return Err(failure);
            }
        }
        Ok(file)
    }

    /// Every file that was read into the tree.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.source.path.as_path())
    }

    /// The top of the first file.
    pub fn root(&self) -> Node<'_> {
        self.node(self.files[0].root)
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

    #[inline]
    pub(super) fn slot(&self, id: NodeId) -> &Slot {
        &self.slots[id.0 as usize]
    }

    #[inline]
    pub(super) fn text(&self, id: NodeId) -> &str {
        let slot = self.slot(id);
        let text = if slot.decoded {
            &self.decoded
        } else {
            &self.files[usize::from(slot.file)].source.text
        };
        &text[slot.start as usize..(slot.start + slot.len) as usize]
    }

    /// A key's hash. A mapping keeps these side by side, so that a search reads no key but the one it finds.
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
        let per_child = match slot.kind {
            Kind::Object if slot.len as usize > LINEAR_SEARCH => 4,
            Kind::Object => 3,
            _ => 1,
        };
        let start = std::mem::replace(&mut slot.start, self.links.len() as u32) as usize;
        self.links
            .extend_from_within(start..start + slot.len as usize * per_child);
        self.slots.push(slot);
        NodeId(self.slots.len() as u32 - 1)
    }

    pub fn set_root(&mut self, id: NodeId) {
        self.files[0].root = id;
    }

    /// Replaces the value at `index` of a container.
    pub fn set_child(&mut self, container: NodeId, index: usize, value: NodeId) {
        let slot = *self.slot(container);
        let offset = if slot.kind == Kind::Object {
            2 * index + 1
        } else {
            index
        };
        self.links[slot.start as usize + offset] = value.0;
    }

    pub fn set_items(&mut self, array: NodeId, items: impl ExactSizeIterator<Item = NodeId>) {
        let slot = &mut self.slots[array.0 as usize];
        (slot.start, slot.len) = (self.links.len() as u32, items.len() as u32);
        self.links.extend(items.map(|item| item.0));
    }

    /// Gives a mapping its members, as pairs of key and value with no key repeated.
    pub fn set_members(&mut self, object: NodeId, members: &[(NodeId, NodeId)]) {
        let entries: Vec<Entry> = members
            .iter()
            .map(|&(key, value)| self.entry(key, value))
            .collect();
        self.set_entries(object, &entries);
    }

    pub(super) fn set_entries(&mut self, object: NodeId, entries: &[Entry]) {
        let slot = &mut self.slots[object.0 as usize];
        (slot.start, slot.len) = (self.links.len() as u32, entries.len() as u32);
        self.links.extend(
            entries
                .iter()
                .flat_map(|entry| [entry.key.0, entry.value.0]),
        );
        self.links.extend(entries.iter().map(|entry| entry.tag));
        if entries.len() > LINEAR_SEARCH {
            let index = self.links.len();
            self.links.extend(0..entries.len() as u32);
            self.links[index..].sort_unstable_by_key(|&position| entries[position as usize].tag);
        }
    }

    /// How many links the arena holds, for callers that bound its growth.
    pub fn size(&self) -> usize {
        self.links.len()
    }
}
