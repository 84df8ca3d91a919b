//! Which path items hold which text, so that a filter need not be tried on all of them.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::source::{Node, NodeId};

pub(super) const PATHS: &str = "paths";

/// Copying a path item costs about this many times as much as searching a copy that is at hand.
const COPY_COST: usize = 16;

/// It may list an item that does not hold a text, or that was removed. It never misses one.
#[derive(Default)]
pub(super) struct PathIndex {
    /// By the hash of a string value, the keys of the path items that have it at any depth.
    holders: HashMap<u64, Vec<NodeId>>,
    items: usize,
}

impl PathIndex {
    pub fn of(paths: Node<'_>) -> PathIndex {
        let mut index = PathIndex::default();
        for item in paths.members() {
            index.add(item.key.id, item.value);
            index.items += 1;
        }
        index
    }

    /// Notes that the path item with this key holds all that `node` does.
    pub fn add(&mut self, key: NodeId, node: Node<'_>) {
        if let Some(text) = node.as_json_string() {
            let holders = self.holders.entry(self.hash(text)).or_default();
            if holders.last() != Some(&key) {
                holders.push(key);
            }
        }
        for item in node.items() {
            self.add(key, item);
        }
        for member in node.members() {
            self.add(key, member.value);
        }
    }

    /// None if so many hold the text that searching the whole document is quicker.
    pub fn few_holders_of(&self, text: &str) -> Option<Vec<NodeId>> {
        let Some(holders) = self.holders.get(&self.hash(text)) else {
            return Some(Vec::new());
        };
        let are_few = holders.len() <= 1 + self.items / COPY_COST;
        are_few.then(|| holders.clone())
    }

    fn hash(&self, text: &str) -> u64 {
        self.holders.hasher().hash_one(text)
    }
}
