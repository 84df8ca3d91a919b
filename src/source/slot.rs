//! How one node is stored. A large spec has millions, so the fields are small.

use std::ops::Range;

/// A node's place in its tree's list of slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

/// Stands for the parent of a file's top node, or for the key of a list's item.
pub(super) const NO_NODE: NodeId = NodeId(u32::MAX);

/// A file's place in its tree's list of files.
pub(super) type FileId = u16;

/// The file that the tree was read from. The others are those it refers to, and its overlays.
pub(super) const FIRST_FILE: FileId = 0;

/// The JSON type of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    /// A YAML value with no JSON meaning: one under a custom tag, infinity or NaN.
    Foreign,
}

/// A range of bytes in a file.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn of(range: Range<usize>) -> Span {
        Span {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One value or key.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub kind: Kind,
    pub form: Form,
    pub file: FileId,
    /// Where the node starts in its file.
    pub start: u32,
    /// What this is depends on `form`.
    pub payload: u32,
    /// The container that the node was written in. An alias or an overlay may put it in others too.
    pub parent: NodeId,
    /// Its place in `parent`: the id of its key, or its index.
    pub step: u32,
}

/// Where a node's content is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A scalar that is written as its text, and no more. The payload is that text's length.
    Bare,
    /// The same between two quotes.
    Quoted,
    /// Any other scalar, such as a string with escapes. The payload indexes `Tree::decoded`.
    Decoded,
    /// The payload is where its part of `Tree::links` starts.
    Container,
}

/// A scalar whose text is not what was written.
pub(super) struct Decoded {
    pub text: Box<str>,
    /// Where it ends in its file.
    pub end: u32,
}

/// A child on its way into a container.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: NodeId,
    /// The key's hash.
    pub tag: u32,
    pub value: NodeId,
}
