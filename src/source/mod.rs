//! Bytes from disk, standard input or a git revision, read into one tree with byte spans.

// Files. Each module imports only from those above it.
mod paths;
mod pattern;

mod store;

mod git;
mod glob;

mod checkout;

mod disk;
mod revision;

mod ahead;
mod builder;
mod hint;
mod json;
mod node;
mod reference;
mod tree;
mod yaml;

pub use disk::Disk;
pub use git::Repository;
pub use glob::expand_glob;
pub use node::{Kind, Member, Node, Spot};
pub use paths::{STDIN, absolute, relative, repository_path, work_tree};
pub use reference::{Layers, RefFault};
pub use revision::Revision;
pub use store::{Readable, Store, read_text};
pub use tree::{MAX_DEPTH, NodeId, Syntax, Tree};
