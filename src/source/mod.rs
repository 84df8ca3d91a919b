//! Bytes from disk, standard input or a git revision, read into one tree with byte spans.

mod ahead;
mod builder;
mod git;
mod hint;
mod json;
mod node;
mod reference;
mod store;
mod tree;
mod yaml;

pub use git::Repository;
pub use node::{Kind, Member, Node, Spot};
pub use reference::{Layers, RefFault};
pub use store::{
    Disk, STDIN, Store, absolute, expand_glob, read_text, relative, repository_path, work_tree,
};
pub use tree::{MAX_DEPTH, NodeId, Syntax, Tree};
