//! OpenAPI Overlay 1.0 and 1.1, applied to the source tree.
//!
//! Nodes from the overlay are linked in as they are, so a fault in one is located in the overlay. A container is
//! copied before its first edit, so that an edit never shows through a YAML alias or a shared file.

mod target;

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Failure, Result, Rule};
use crate::source::{Kind, MAX_DEPTH, Member, Node, NodeId, Spot, Tree};
use crate::text;
use target::{Position, Selector};

/// How many nodes the overlays of one spec may write, since each `copy` can double a document.
const MAX_WRITTEN: usize = 20_000_000;

enum Change {
    Remove,
    Update(NodeId),
    Copy(String),
}

struct Action {
    target: String,
    at: Spot,
    change: Change,
}

pub struct Editor<'a> {
    tree: &'a mut Tree,
    /// Copies that stand in exactly one place, and so may be edited.
    owned: HashSet<NodeId>,
    selector: Selector,
    written: usize,
}

fn refuse(member: Member<'_>, expected: &str) -> Failure {
    let message = format!(
        "`{}` must be {expected}, but it is {}",
        member.name,
        member.value.describe()
    );
    Failure::at(
        member.location(),
        message,
        "see the OpenAPI Overlay specification",
    )
}

fn parse(document: Node<'_>) -> Result<Vec<Action>> {
    let missing = |key: &str| {
        Failure::at(
            document.location(),
            format!("this is not an overlay: it has no `{key}`"),
            "an overlay has `overlay: 1.0.0`, `info` and `actions`",
        )
    };
    let version = document
        .member("overlay")
        .ok_or_else(|| missing("overlay"))?;
    let minor = version
        .value
        .as_text()
        .map(|text| text.split('.').take(2).collect::<Vec<&str>>());
    if !matches!(minor.as_deref(), Some(["1", "0" | "1"])) {
        return Err(refuse(version, "1.0.x or 1.1.x"));
    }
    let actions = document
        .member("actions")
        .ok_or_else(|| missing("actions"))?;
    if !actions.value.is_array() {
        return Err(refuse(actions, "a list"));
    }
    actions.value.items().map(parse_action).collect()
}

fn parse_action(action: Node<'_>) -> Result<Action> {
    const KEYS: [&str; 5] = ["target", "description", "update", "copy", "remove"];
    if let Some(unknown) = action
        .members()
        .find(|member| !KEYS.contains(&member.name) && !member.name.starts_with("x-"))
    {
        let help = text::suggest(unknown.name, KEYS, "indent it under `update`");
        return Err(Failure::at(
            unknown.location(),
            format!("an action has no key `{}`", unknown.name),
            help,
        ));
    }
    let fail = |message: &str| {
        Failure::at(
            action.location(),
            message,
            "give it a `target`, and one of `update`, `copy` and `remove`",
        )
    };
    let target = action
        .member("target")
        .ok_or_else(|| fail("this action has no `target`"))?;
    let path = |member: Member<'_>| {
        member
            .value
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| refuse(member, "a JSONPath"))
    };
    let removes = action.member("remove").map(|remove| {
        remove
            .value
            .as_bool()
            .ok_or_else(|| refuse(remove, "true or false"))
    });
    let change = match (
        removes.transpose()?,
        action.get("update"),
        action.member("copy"),
    ) {
        (Some(true), ..) => Change::Remove,
        (_, Some(update), None) => Change::Update(update.id),
        (_, None, Some(copy)) => Change::Copy(path(copy)?),
        (_, Some(_), Some(_)) => return Err(fail("this action has both `update` and `copy`")),
        (_, None, None) => return Err(fail("this action changes nothing")),
    };
    Ok(Action {
        target: path(target)?,
        at: target.spot(),
        change,
    })
}

/// How many nodes a subtree has with its links written out, and how deep it is.
fn extent(node: Node<'_>) -> (usize, usize) {
    let children = (0..).map_while(|index| node.child(index)).map(extent);
    children.fold((1, 0), |(size, height), child| {
        (size + child.0, height.max(child.1 + 1))
    })
}

fn members_of(node: Node<'_>) -> Vec<(NodeId, NodeId)> {
    node.members()
        .map(|member| (member.key.id, member.value.id))
        .collect()
}

fn items_of(node: Node<'_>) -> Vec<NodeId> {
    node.items().map(|item| item.id).collect()
}

impl<'a> Editor<'a> {
    pub fn new(tree: &'a mut Tree) -> Editor<'a> {
        Editor {
            tree,
            owned: HashSet::default(),
            selector: Selector::default(),
            written: 0,
        }
    }

    /// Writes referenced path items and operations in place, so that targets reach into other files.
    pub fn inline_operations(&mut self) {
        let root = self.tree.root();
        let Some(paths) = root.position("paths") else {
            return;
        };
        for item in 0..root.child(paths).map_or(0, |paths| paths.members().len()) {
            self.inline(&[paths, item]);
            let members =
                target::node_at(self.tree, &[paths, item]).map_or(0, |item| item.members().len());
            (0..members).for_each(|operation| self.inline(&[paths, item, operation]));
        }
    }

    fn inline(&mut self, position: &[usize]) {
        let node = target::node_at(self.tree, position).filter(|node| node.get("$ref").is_some());
        // A broken reference stays, and is reported when the operations are read.
        let Some(layers) = node
            .and_then(|node| node.layers().ok())
            .filter(|layers| layers.last().is_object())
        else {
            return;
        };
        let mut members: Vec<(NodeId, NodeId)> = layers
            .members()
            .iter()
            .map(|member| (member.key.id, member.value.id))
            .collect();
        // Parameters beside a reference add to its target's.
        let lists: Vec<Node<'_>> = layers.all("parameters").collect();
        if let [top, below @ ..] = lists.as_slice()
            && !below.is_empty()
        {
            if !lists.iter().all(|list| list.is_array()) {
                return;
            }
            let (top, more) = (top.id, below.iter().copied().flat_map(items_of).collect());
            let joined = self.append(top, more);
            members
                .iter_mut()
                .filter(|(_, value)| *value == top)
                .for_each(|(_, value)| *value = joined);
        }
        let owned = self.own(position);
        self.tree.set_members(owned, &members);
    }

    /// Applies an overlay that was added to the tree, and gives a finding for each action that matched nothing.
    pub fn apply(&mut self, document: NodeId) -> Result<Vec<Diagnostic>> {
        let mut unmatched: Vec<Diagnostic> = Vec::new();
        for action in parse(self.tree.node(document))? {
            let is_matched = self.act(&action).map_err(|failure| Failure {
                location: Some(self.tree.locate(action.at)),
                ..failure
            })?;
            if !is_matched {
                let help = "update the target, or delete the action";
                let message = format!(
                    "`{}` matches nothing, so this action has no effect",
                    action.target
                );
                unmatched.push(Diagnostic::new(
                    Rule::OverlayUnmatched,
                    self.tree.locate(action.at),
                    message,
                    help,
                ));
            }
        }
        Ok(unmatched)
    }

    fn act(&mut self, action: &Action) -> Result<bool> {
        let mut positions = self.selector.select(self.tree, &action.target)?;
        // Later and deeper nodes go first, so that no edit moves a node that is still to be edited.
        positions.sort_unstable_by(|a, b| b.cmp(a));
        positions.dedup();
        let update = match &action.change {
            Change::Remove => None,
            Change::Update(update) => Some(*update),
            Change::Copy(source) => Some(self.copy_source(source)?),
        };
        let (size, height) = update.map_or((1, 0), |update| extent(self.tree.node(update)));
        for position in &positions {
            let links = self.tree.size();
            if position.len() + height >= MAX_DEPTH || self.written > MAX_WRITTEN {
                return Err(Failure::new(
                    "this action grows the document past a limit",
                    "use `$ref` in place of copies",
                ));
            }
            match update {
                Some(update) => self.update(position, update)?,
                None => self.remove(position)?,
            }
            self.written += size + self.tree.size() - links;
        }
        Ok(!positions.is_empty())
    }

    fn copy_source(&mut self, query: &str) -> Result<NodeId> {
        let found = self.selector.select(self.tree, query)?;
        let source = found
            .first()
            .filter(|_| found.len() == 1)
            .and_then(|position| target::node_at(self.tree, position));
        let not_one = || {
            Failure::new(
                format!("`copy` selects {}", text::count(found.len(), "node")),
                "it must select exactly one",
            )
        };
        // The source is about to stand in two places.
        self.owned.clear();
        source.map(|node| node.id).ok_or_else(not_one)
    }

    /// Makes the container at `position`, and those above it, editable.
    fn own(&mut self, position: &[usize]) -> NodeId {
        let mut node = self.owned_copy(self.tree.root().id);
        self.tree.set_root(node);
        for &index in position {
            let Some(child) = self.tree.node(node).child(index).map(|child| child.id) else {
                break;
            };
            let child = self.owned_copy(child);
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

    fn remove(&mut self, position: &Position) -> Result<()> {
        let (&index, above) = position.split_last().ok_or_else(|| {
            Failure::new("the whole document cannot be removed", "narrow the target")
        })?;
        self.selector.removing(self.tree, position);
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

    fn update(&mut self, position: &Position, update: NodeId) -> Result<()> {
        let Some(old) = target::node_at(self.tree, position).map(|node| node.id) else {
            return Ok(());
        };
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
        self.selector.updated(self.tree, position, update);
        Ok(())
    }

    fn append(&mut self, array: NodeId, more: Vec<NodeId>) -> NodeId {
        let items = [items_of(self.tree.node(array)), more].concat();
        let array = self.owned_copy(array);
        self.tree.set_items(array, items.into_iter());
        array
    }

    /// Mappings merge, lists are joined, and a scalar replaces a scalar.
    fn merge(&mut self, old: NodeId, new: NodeId) -> Result<NodeId> {
        let (old_node, new_node) = (self.tree.node(old), self.tree.node(new));
        match (old_node.kind(), new_node.kind()) {
            (Kind::Object, Kind::Object) => {}
            (Kind::Array, Kind::Array) => return Ok(self.append(old, items_of(new_node))),
            (Kind::Null, _) => return Ok(new),
            (Kind::Object | Kind::Array, _) | (_, Kind::Object | Kind::Array) => {
                let message = format!(
                    "{} cannot be merged into {} at `{}`",
                    new_node.describe(),
                    old_node.describe(),
                    old_node.pointer()
                );
                return Err(Failure::new(
                    message,
                    "remove the old value in an earlier action",
                ));
            }
            _ => return Ok(new),
        }
        let mut members = members_of(old_node);
        let updates = new_node.members().map(|member| {
            (
                old_node.position(member.name),
                member.key.id,
                member.value.id,
            )
        });
        for (existing, key, value) in updates.collect::<Vec<(Option<usize>, NodeId, NodeId)>>() {
            let Some(index) = existing else {
                members.push((key, value));
                continue;
            };
            let merged = self.merge(members[index].1, value)?;
            // A replaced value takes the overlay's key with it, since findings are placed at keys.
            members[index] = (
                if merged == value {
                    key
                } else {
                    members[index].0
                },
                merged,
            );
        }
        let object = self.owned_copy(old);
        self.tree.set_members(object, &members);
        Ok(object)
    }
}

#[cfg(test)]
mod tests;
