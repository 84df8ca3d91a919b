//! Changes to the source tree.
//!
//! A container is copied before its first edit, so that an edit never shows through a YAML alias
//! or a shared file.

use foldhash::HashSet;

use super::position::node_at;
use crate::diagnostic::{Failure, Result};
use crate::source::{Kind, Node, NodeId, Tree};

/// A mapping's members as the tree takes them: each key with its value.
pub(super) type Members = Vec<(NodeId, NodeId)>;

pub(super) struct Editor<'a> {
    pub tree: &'a mut Tree,
    /// Copies that stand in exactly one place, and so may be edited.
    owned: HashSet<NodeId>,
}

fn members_of(node: Node<'_>) -> Members {
    node.members()
        .map(|member| (member.key.id, member.value.id))
        .collect()
}

pub(super) fn items_of(node: Node<'_>) -> Vec<NodeId> {
    node.items().map(|item| item.id).collect()
}

impl<'a> Editor<'a> {
    pub fn new(tree: &'a mut Tree) -> Editor<'a> {
        Editor {
            tree,
            owned: HashSet::default(),
        }
    }

    /// Call before a part of the document is put in a second place.
    pub fn share(&mut self) {
        self.owned.clear();
    }

    pub fn set_members(&mut self, position: &[usize], members: &Members) {
        let object = self.own(position);
        self.tree.set_members(object, members);
    }

    pub fn remove(&mut self, position: &[usize]) -> Result<()> {
        let Some((&index, above)) = position.split_last() else {
            let message = "the whole document cannot be removed";
            return Err(Failure::new(message, "narrow the target"));
        };
        let parent = self.own(above);
        if self.tree.node(parent).is_object() {
            let mut members = members_of(self.tree.node(parent));
            members.remove(index);
            self.tree.set_members(parent, &members);
        } else {
            let mut items = items_of(self.tree.node(parent));
            items.remove(index);
            self.tree.set_items(parent, items.into_iter());
        }
        Ok(())
    }

    /// Merges `update` into the node at `position`. A list takes anything else as one more item.
    pub fn update(&mut self, position: &[usize], update: NodeId) -> Result<()> {
        let Some(old) = node_at(self.tree, position) else {
            return Ok(());
        };
        let merged = if old.is_array() && !self.tree.node(update).is_array() {
            self.append(old.id, vec![update])
        } else {
            self.merge(old.id, update)?
        };

        match position.split_last() {
            Some((&index, above)) => {
                let parent = self.own(above);
                self.tree.set_child(parent, index, merged);
            }
            None => self.tree.set_root(merged),
        }
        Ok(())
    }

    /// A mapping with the members of `node` but for `keys`. Any other node stays as it is.
    pub fn without(&mut self, node: NodeId, keys: &[String]) -> NodeId {
        if keys.is_empty() || !self.tree.node(node).is_object() {
            return node;
        }
        let mut members = Members::new();
        for member in self.tree.node(node).members() {
            if !keys.iter().any(|key| key == member.name) {
                members.push((member.key.id, member.value.id));
            }
        }
        let copy = self.tree.copy(node);
        self.tree.set_members(copy, &members);
        copy
    }

    pub fn append(&mut self, list: NodeId, more: Vec<NodeId>) -> NodeId {
        let mut items = items_of(self.tree.node(list));
        items.extend(more);
        let list = self.owned_copy(list);
        self.tree.set_items(list, items.into_iter());
        list
    }

    /// Mappings merge, lists are joined, and a scalar replaces a scalar.
    fn merge(&mut self, old: NodeId, new: NodeId) -> Result<NodeId> {
        let old = self.tree.node(old);
        let new = self.tree.node(new);
        match (old.kind(), new.kind()) {
            (Kind::Object, Kind::Object) => self.merge_mappings(old.id, new.id),
            (Kind::Array, Kind::Array) => Ok(self.append(old.id, items_of(new))),
            (Kind::Null, _) => Ok(new.id),
            (Kind::Object | Kind::Array, _) | (_, Kind::Object | Kind::Array) => {
                let message = format!(
                    "{} cannot be merged into {} at `{}`",
                    new.describe(),
                    old.describe(),
                    old.pointer()
                );
                let help = "remove the old value in an earlier action";
                Err(Failure::new(message, help))
            }
            _ => Ok(new.id),
        }
    }

    fn merge_mappings(&mut self, old: NodeId, new: NodeId) -> Result<NodeId> {
        let mut members = members_of(self.tree.node(old));
        for (new_key, new_value) in members_of(self.tree.node(new)) {
            let name = self.tree.node(new_key).as_str().unwrap_or_default();
            let Some(index) = self.tree.node(old).position(name) else {
                members.push((new_key, new_value));
                continue;
            };
            let (old_key, old_value) = members[index];
            let merged = self.merge(old_value, new_value)?;
            // A replaced value takes the overlay's key with it, since findings are placed at keys.
            let key = if merged == new_value {
                new_key
            } else {
                old_key
            };
            members[index] = (key, merged);
        }

        let object = self.owned_copy(old);
        self.tree.set_members(object, &members);
        Ok(object)
    }

    /// Makes the container at `position`, and those above it, editable.
    fn own(&mut self, position: &[usize]) -> NodeId {
        let mut node = self.owned_copy(self.tree.root().id);
        self.tree.set_root(node);
        for &index in position {
            let Some(child) = self.tree.node(node).child(index) else {
                break;
            };
            let child = self.owned_copy(child.id);
            self.tree.set_child(node, index, child);
            node = child;
        }
        node
    }

    fn owned_copy(&mut self, id: NodeId) -> NodeId {
        if self.owned.contains(&id) {
            return id;
        }
        let copy = self.tree.copy(id);
        self.owned.insert(copy);
        copy
    }
}
