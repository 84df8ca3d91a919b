//! Bytes from disk, standard input or a git revision, read into one tree with byte spans.

// Files. Each module imports only from those above it.
mod paths;
mod pattern;

mod store;
mod uri;

mod git;
mod glob;

mod checkout;

mod disk;
mod revision;

// The tree, and reading text into it. Again, each imports only from those above it.
mod slot;
mod syntax;

mod ahead;
mod halves;
mod hint;
mod scalar;
mod targets;

mod tree;

mod node;

mod builder;

mod json;
mod yaml;

mod parse;

// References.
mod identifiers;

mod load;
mod reference;

mod layers;

pub use disk::Disk;
pub use git::Repository;
pub use glob::{expand_glob, names_in};
pub use layers::Layers;
pub use node::{Member, Node, Spot};
pub use paths::{STDIN, absolute, relative, repository_path, shown, work_tree};
pub use reference::RefFault;
pub use revision::Revision;
pub use slot::{Kind, NodeId};
pub use store::{Readable, Store, read_text};
pub use syntax::Syntax;
pub use tree::{MAX_DEPTH, Tree};
