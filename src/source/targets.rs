//! What a tree knows about where its references lead.
//!
//! A reference such as `pet.json#/name` has an *address*, `pet.json`, and a *fragment*, `/name`.
//! The address is relative to a *base*, and names a *resource*: a file, or a schema with an `$id`.
//! The fragment starts at that resource.

use std::path::PathBuf;

use foldhash::HashMap;
use url::Url;

use super::slot::{FileId, NodeId};
use crate::diagnostic::Failure;

/// Under how many bases aliases and overlays may put one reference.
pub(super) const MAX_BASES: usize = 100;

/// Something that an address can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    File(FileId),
    /// A schema with an `$id`, below the top of its file.
    Schema(NodeId),
}

/// What a reference is relative to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    /// The place where this file lies.
    File(FileId),
    /// An `$id` or a `$self`, by its index in [`Identifiers::declared`].
    Declared(usize),
}

/// One `$id` or `$self`.
pub(super) struct Declared {
    pub key: NodeId,
    pub resource: Resource,
    /// None if it is no usable URI.
    pub uri: Option<Url>,
    /// The file that it was written in or, for an overlay, the spec.
    pub file: FileId,
}

/// Who has a name.
#[derive(Clone, Copy)]
pub(super) enum Holder<T> {
    /// One, or several that are alike.
    One(T),
    Several,
}

/// What `$id`, `$anchor` and `$self` say in a tree. Most trees have none, and then this is empty.
#[derive(Default)]
pub(super) struct Identifiers {
    pub declared: Vec<Declared>,
    pub by_uri: HashMap<Url, Holder<Resource>>,
    pub anchors: HashMap<(Resource, String), Holder<NodeId>>,
    /// The base that `$self` gives a file.
    pub own_bases: HashMap<FileId, Base>,
    /// By the value of a `$ref`. An alias or an overlay can put one under several bases.
    pub bases: HashMap<NodeId, Vec<Base>>,
}

/// What came of following an address.
#[derive(Clone)]
pub(super) enum Target {
    Found(Resource),
    /// It hides the tools that need it.
    Missing(Failure),
    /// It stops a command that needs it.
    Unreadable(Failure),
}

/// The references of a tree, and their targets.
#[derive(Default)]
pub(super) struct Targets {
    /// The value of each `$ref`, and of each entry of a discriminator, that has an address.
    pub with_address: Vec<NodeId>,
    /// Whether any file has a key such as `$id`, even in an example.
    pub may_have_identifiers: bool,
    pub has_discriminator: bool,
    pub identifiers: Identifiers,
    pub by_address: HashMap<(Base, String), Target>,
    /// Each file that was looked for.
    pub by_path: HashMap<PathBuf, Target>,
    /// Each file that was read, with symbolic links followed.
    pub by_real_path: HashMap<PathBuf, FileId>,
}

/// The two halves of a reference, either of which may be empty.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub address: &'a str,
    pub fragment: &'a str,
}

impl Reference<'_> {
    pub fn parse(text: &str) -> Reference<'_> {
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        Reference { address, fragment }
    }
}
