//! Path items and operations that are given by `$ref`.
//!
//! Each is written out in place, so that a target such as `$.paths['/a'].get` finds it, and changes
//! that path alone. The place that refers (the *heir*) then no longer reads the place that it
//! referred to (the *origin*), so each edit of an origin is repeated on its heirs.
//!
//! With `/a: {$ref: '#/components/pathItems/A'}`, an edit of `$.components.pathItems.A.get` is
//! made at `$.paths['/a'].get` as well.

use std::collections::BTreeMap;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use super::Edit;
use super::editor::{Editor, Members, items_of};
use super::position::{Position, below, from_steps, node_at, to_steps};
use crate::source::{Layers, Node, NodeId, Tree};

/// The one key whose value beside a `$ref` adds to the origin's. Any other replaces it.
const PARAMETERS: &str = "parameters";

/// The references of one spec that were written out, from its first overlay to its last.
#[derive(Default)]
pub struct References {
    /// By the steps to their origin. Origins in other files are left out: no target reaches them.
    heirs: BTreeMap<Vec<String>, Vec<Heir>>,
}

/// A place that held a `$ref`.
struct Heir {
    /// The steps of the JSON Pointer to it.
    steps: Vec<String>,
    /// The mapping that held the `$ref`.
    node: NodeId,
    /// Keys beside the `$ref`, which hide the origin's.
    own_keys: Vec<String>,
    has_own_parameters: bool,
}

/// What a mapping with a `$ref` comes to.
struct WrittenOut {
    position: Position,
    members: Members,
    /// Parameters to add to the list in `members`, from the layers under it.
    more_parameters: Vec<NodeId>,
}

impl References {
    /// Writes out `paths`, then its path items, and then their operations.
    pub(super) fn write_out(&mut self, editor: &mut Editor<'_>) {
        let Some(paths) = editor.tree.root().position("paths") else {
            return;
        };
        let paths = [vec![paths]];
        self.write_out_each(editor, &paths);

        let items = mappings_in(editor.tree, &paths);
        self.write_out_each(editor, &items);

        let operations = mappings_in(editor.tree, &items);
        self.write_out_each(editor, &operations);
    }

    fn write_out_each(&mut self, editor: &mut Editor<'_>, positions: &[Position]) {
        // All are read before any is changed, since one may refer to another.
        let mut all: Vec<WrittenOut> = Vec::new();
        for position in positions {
            if let Some(layers) = layers_at(editor.tree, position) {
                self.remember(editor.tree, position, &layers);
                all.push(WrittenOut::of(position, &layers));
            }
        }
        for written in all {
            written.put_in_place(editor);
        }
        editor.share();
    }

    fn remember(&mut self, tree: &Tree, position: &[usize], layers: &Layers<'_>) {
        let layers: Vec<Node<'_>> = layers.nodes().collect();
        for depth in 1..layers.len() {
            let Some(origin) = steps_to_origin(layers[depth - 1], layers[depth]) else {
                continue;
            };
            let mut heir = Heir {
                steps: to_steps(tree, position),
                node: layers[0].id,
                own_keys: Vec::new(),
                has_own_parameters: false,
            };
            for member in layers[..depth].iter().flat_map(|layer| layer.members()) {
                if member.name == PARAMETERS {
                    heir.has_own_parameters = true;
                } else {
                    heir.own_keys.push(member.name.to_owned());
                }
            }
            self.heirs.entry(origin).or_default().push(heir);
        }
    }

    /// `edits` with their repeats on heirs, and on the heirs of those. None is listed twice.
    pub(super) fn with_repeats(&self, editor: &Editor<'_>, mut edits: Vec<Edit>) -> Vec<Edit> {
        if self.heirs.is_empty() {
            return edits;
        }
        let identity = |edit: &Edit| (edit.position.clone(), edit.update);
        let mut seen: HashSet<_> = edits.iter().map(identity).collect();
        let mut next = 0;
        while let Some(edit) = edits.get(next) {
            for repeat in self.repeats_of(editor.tree, edit) {
                if !editor.is_removed(&repeat.position) && seen.insert(identity(&repeat)) {
                    edits.push(repeat);
                }
            }
            next += 1;
        }
        edits
    }

    fn repeats_of(&self, tree: &Tree, edit: &Edit) -> Vec<Edit> {
        let steps = to_steps(tree, &edit.position);
        let mut repeats: Vec<Edit> = Vec::new();

        // The edit is inside an origin.
        for depth in 0..steps.len() {
            for heir in self.heirs.get(&steps[..depth]).into_iter().flatten() {
                let repeated = heir.repeat_inner_edit(tree, edit, depth);
                repeats.extend(repeated.unwrap_or_default());
            }
        }

        // The edit is of an origin, or of something that holds one, such as `components`.
        for (origin, heirs) in self.heirs.range(steps.clone()..) {
            let Some(way_down) = origin.strip_prefix(steps.as_slice()) else {
                break;
            };
            for heir in heirs {
                repeats.extend(heir.repeat_outer_edit(tree, edit, way_down));
            }
        }
        repeats
    }
}

impl Heir {
    /// None once an action has removed it, even if another has taken its place.
    fn position(&self, tree: &Tree) -> Option<Position> {
        let position = from_steps(tree, &self.steps)?;
        let node = node_at(tree, &position)?;
        is_same_source(node, tree.node(self.node)).then_some(position)
    }

    /// For an edit whose first `depth` steps lead to the origin.
    fn repeat_inner_edit(&self, tree: &Tree, edit: &Edit, depth: usize) -> Option<Vec<Edit>> {
        let (to_origin, inside) = edit.position.split_at(depth);
        let mut original = node_at(tree, to_origin)?;
        let key = original.key_at(*inside.first()?)?;
        if self.own_keys.iter().any(|own| own == key) {
            return None;
        }

        let mut position = self.position(tree)?;
        let mut inherited = node_at(tree, &position)?;
        for &index in inside {
            let own_index = matching_child(original, index, inherited)?;
            position.push(own_index);
            original = original.child(index)?;
            inherited = inherited.child(own_index)?;
        }

        // The heir's list also holds its own parameters, which must stay.
        let removes_parameters = edit.update.is_none() && inside.len() == 1 && key == PARAMETERS;
        if removes_parameters && self.has_own_parameters {
            let removals = (0..original.items().len())
                .filter_map(|index| matching_child(original, index, inherited))
                .map(|index| Edit::new(below(&position, index), None));
            return Some(removals.collect());
        }
        Some(vec![Edit {
            position,
            ..edit.clone()
        }])
    }

    /// For an edit from whose place `way_down` leads to the origin.
    fn repeat_outer_edit(&self, tree: &Tree, edit: &Edit, way_down: &[String]) -> Option<Edit> {
        let Some(update) = edit.update else {
            return Some(Edit::new(self.position(tree)?, None));
        };
        let mut skipped_keys = self.own_keys.clone();
        match way_down.first() {
            Some(key) if edit.skipped_keys.contains(key) => return None,
            Some(_) => {}
            None => skipped_keys.extend_from_slice(&edit.skipped_keys),
        }

        let mut update = tree.node(update);
        for key in way_down {
            update = update.get(key)?;
        }
        Some(Edit {
            position: self.position(tree)?,
            update: Some(update.id),
            skipped_keys,
        })
    }
}

impl WrittenOut {
    fn of(position: &[usize], layers: &Layers<'_>) -> WrittenOut {
        let mut members = Members::new();
        for member in layers.members() {
            members.push((member.key.id, member.value.id));
        }
        let mut more_parameters: Vec<NodeId> = Vec::new();
        let first = layers.get(PARAMETERS).map(|list| list.id);
        for list in layers.all(PARAMETERS) {
            if Some(list.id) != first {
                more_parameters.extend(items_of(list));
            }
        }
        WrittenOut {
            position: position.to_vec(),
            members,
            more_parameters,
        }
    }

    fn put_in_place(mut self, editor: &mut Editor<'_>) {
        if !self.more_parameters.is_empty() {
            for (key, value) in &mut self.members {
                if editor.tree.node(*key).as_str() == Some(PARAMETERS) {
                    *value = editor.append(*value, self.more_parameters.clone());
                }
            }
        }
        editor.set_members(&self.position, &self.members);
    }
}

/// The positions of the mappings directly inside those at `parents`.
fn mappings_in(tree: &Tree, parents: &[Position]) -> Vec<Position> {
    let mut children: Vec<Position> = Vec::new();
    for parent in parents {
        let members = node_at(tree, parent).into_iter().flat_map(Node::members);
        for (index, member) in members.enumerate() {
            if member.value.is_object() {
                children.push(below(parent, index));
            }
        }
    }
    children
}

/// The layers of a mapping with a `$ref`, if they can be written as one.
///
/// A reference that cannot be stays as it is, and any fault is reported when operations are read.
fn layers_at<'a>(tree: &'a Tree, position: &[usize]) -> Option<Layers<'a>> {
    let node = node_at(tree, position)?;
    node.get("$ref")?;
    let layers = node.layers().ok()?;

    let lists = layers.nodes().filter_map(|layer| layer.get(PARAMETERS));
    let lists: Vec<Node<'_>> = lists.collect();
    let can_join = lists.len() < 2 || lists.iter().all(|list| list.is_array());
    (can_join && layers.last().is_object()).then_some(layers)
}

/// The steps that the `$ref` in `holder` takes, if they lead to `origin` in the spec's own file.
fn steps_to_origin(holder: Node<'_>, origin: Node<'_>) -> Option<Vec<String>> {
    let (_file, fragment) = holder.text_at("$ref")?.split_once('#')?;
    let pointer = percent_decode_str(fragment).decode_utf8_lossy();
    let steps = pointer.split('/').skip(1);
    let steps: Vec<String> = steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect();

    let tree = holder.tree();
    let found = node_at(tree, &from_steps(tree, &steps)?)?;
    (found.id == origin.id).then_some(steps)
}

/// The index in `inherited` of the child that `original` has at `index`.
///
/// Either list may have gained or lost items, so an item is known by where it was written.
fn matching_child(original: Node<'_>, index: usize, inherited: Node<'_>) -> Option<usize> {
    if let Some(key) = original.key_at(index) {
        return inherited.position(key);
    }
    let wanted = original.child(index)?;
    let mut items = inherited.items();
    items.position(|item| is_same_source(item, wanted))
}

/// Whether two nodes come from the same bytes of one file, as a node and its edited copies do.
fn is_same_source(a: Node<'_>, b: Node<'_>) -> bool {
    std::ptr::eq(a.written(), b.written())
}
