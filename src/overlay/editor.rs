//! Changes to the source tree.
//!
//! A container is copied before its first edit, so that an edit never shows through a YAML alias
//! or a shared file.
//!
//! Taking a member out of a mapping rewrites the whole mapping, which is slow if thousands of
//! actions each remove one path. So a removed member is only marked, and stays in the tree until
//! [`Editor::sweep`]. Ask [`Editor::is_removed`] of a position, and sweep a node before reading all
//! of it.

use foldhash::{HashMap, HashSet};

use super::position::node_at;
use crate::diagnostic::{Failure, Result};
use crate::source::{Kind, Node, NodeId, Tree};

/// A mapping's members as the tree takes them: each key with its value.
pub(super) type Members = Vec<(NodeId, NodeId)>;

pub(super) struct Editor<'a> {
    pub tree: &'a mut Tree,
    /// Copies that stand in exactly one place, and so may be edited.
    owned: HashSet<NodeId>,
    /// For each container with a marked member at any depth, the indices of its own marked members.
    marked: HashMap<NodeId, HashSet<usize>>,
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
            marked: HashMap::default(),
        }
    }

    /// Call before a part of the document is put in a second place.
    pub fn share(&mut self) {
        self.sweep_all();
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
            self.mark(above, index);
        } else {
            let mut items = items_of(self.tree.node(parent));
            items.remove(index);
            self.tree.set_items(parent, items.into_iter());
        }
        Ok(())
    }

    /// Marks a member of the mapping at `position` as removed.
    fn mark(&mut self, position: &[usize], member: usize) {
        let mut container = self.tree.root();
        for &index in position {
            // An entry with no marks tells `sweep` and `is_removed` to look further down.
            self.marked.entry(container.id).or_default();
            let Some(child) = container.child(index) else {
                return;
            };
            container = child;
        }
        self.marked.entry(container.id).or_default().insert(member);
    }

    /// Whether the node at `position`, or one that holds it, is marked as removed.
    pub fn is_removed(&self, position: &[usize]) -> bool {
        let mut node = self.tree.root();
        for &index in position {
            let (Some(marks), Some(child)) = (self.marked.get(&node.id), node.child(index)) else {
                return false;
            };
            if marks.contains(&index) {
                return true;
            }
            node = child;
        }
        false
    }

    /// The value of a member, unless it is marked as removed.
    pub fn get<'n>(&self, mapping: Node<'n>, name: &str) -> Option<Node<'n>> {
        let index = mapping.position(name)?;
        let marks = self.marked.get(&mapping.id);
        if marks.is_some_and(|marks| marks.contains(&index)) {
            return None;
        }
        mapping.child(index)
    }

    pub fn sweep_all(&mut self) {
        self.sweep(self.tree.root().id);
    }

    /// Takes the marked members out of `node` and all under it. No position outside it changes.
    pub fn sweep(&mut self, node: NodeId) {
        let Some(marks) = self.marked.remove(&node) else {
            return;
        };
        let mut kept = Members::new();
        for (index, (key, value)) in members_of(self.tree.node(node)).into_iter().enumerate() {
            if !marks.contains(&index) {
                self.sweep(value);
                kept.push((key, value));
            }
        }
        if !marks.is_empty() {
            self.tree.set_members(node, &kept);
        }
        for item in items_of(self.tree.node(node)) {
            self.sweep(item);
        }
    }

    /// Merges `update` into the node at `position`. A list takes anything else as one more item.
    pub fn update(&mut self, position: &[usize], update: NodeId) -> Result<()> {
        let Some(old) = node_at(self.tree, position) else {
            return Ok(());
        };
        let old = old.id;
        self.sweep(old);
        let merged = if self.tree.node(old).is_array() && !self.tree.node(update).is_array() {
            self.append(old, vec![update])
        } else {
            self.merge(old, update)?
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
