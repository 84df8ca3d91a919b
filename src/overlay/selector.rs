//! RFC 9535 JSONPath over the source tree.
//!
//! The JSONPath crate reads `serde_json` values, and a large spec costs more to copy into one than
//! to parse. So a target is answered in the cheapest of three ways:
//!
//! 1. Plain names, as in `$.paths['/a'].get`, are looked up in the tree.
//! 2. A filter that looks under `paths` for a rare text, such as an `operationId`, is tried only on
//!    the path items that hold that text.
//! 3. Any other target is run on a copy of the whole document, the *mirror*.

use serde_json::{Map, Value};
use serde_json_path::{JsonPath, PathElement};

use super::editor::Editor;
use super::path_index::{PATHS, PathIndex};
use super::position::{Position, node_at};
use super::query;
use crate::diagnostic::{Failure, Result};
use crate::source::{Member, Node, NodeId, Tree};
use crate::text;

/// The parser backtracks, so its time grows steeply with nesting.
const MAX_NESTING: usize = 8;

/// Finds the nodes that a target picks. It must be told of every edit.
#[derive(Default)]
pub(super) struct Selector {
    // Each is made when it is first needed.
    mirror: Option<Value>,
    path_index: Option<PathIndex>,
}

impl Selector {
    pub fn select(&mut self, editor: &mut Editor<'_>, target: &str) -> Result<Vec<Position>> {
        let mut positions = if let Some(names) = query::plain_names(target) {
            let steps = names.iter().map(|name| PathElement::Name(name));
            Vec::from_iter(position_of(editor.tree, steps))
        } else if let Some(items) = self.few_items_for(editor, target) {
            select_in_items(editor, target, &items)?
        } else {
            self.select_in_mirror(editor, target)?
        };
        positions.retain(|position| !editor.is_removed(position));
        Ok(positions)
    }

    /// The keys of the only path items in which the target can pick anything, if they are few.
    fn few_items_for(&mut self, editor: &Editor<'_>, target: &str) -> Option<Vec<NodeId>> {
        let texts = query::texts_sought_in_paths(target)?;
        let paths = editor.tree.root().get(PATHS).filter(|it| it.is_object())?;
        let index = self.path_index.get_or_insert_with(|| PathIndex::of(paths));
        texts.iter().find_map(|text| index.few_holders_of(text))
    }

    fn select_in_mirror(&mut self, editor: &mut Editor<'_>, target: &str) -> Result<Vec<Position>> {
        let path = parse(target)?;
        let mirror = self.mirror.get_or_insert_with(|| {
            editor.sweep_all();
            editor.tree.root().to_json()
        });
        Ok(run(&path, mirror, editor.tree))
    }

    /// Call just before the node at `position` is removed.
    pub fn removing(&mut self, tree: &Tree, position: &[usize]) {
        let Some((&index, above)) = position.split_last() else {
            return;
        };
        let key = node_at(tree, above).and_then(|parent| parent.key_at(index));
        match (self.mirrored(tree, above), key) {
            (Some(Value::Object(members)), Some(key)) => _ = members.swap_remove(key),
            (Some(Value::Array(items)), _) => _ = items.remove(index),
            _ => {}
        }
    }

    /// Call just after `update` was merged into the node at `position`.
    pub fn updated(&mut self, tree: &Tree, position: &[usize], update: NodeId) {
        let update = tree.node(update);
        self.index_update(tree, position, update);

        let Some(node) = node_at(tree, position) else {
            return;
        };
        match self.mirrored(tree, position) {
            Some(Value::Object(members)) => {
                for changed in update.members() {
                    if let Some(value) = node.get(changed.name) {
                        members.insert(changed.name.to_owned(), value.to_json());
                    }
                }
            }
            Some(value) => *value = node.to_json(),
            None => {}
        }
    }

    fn index_update(&mut self, tree: &Tree, position: &[usize], update: Node<'_>) {
        let Some(index) = &mut self.path_index else {
            return;
        };
        let root = tree.root();
        match position {
            [] => self.path_index = None,
            [top, ..] if root.key_at(*top) != Some(PATHS) => {}
            [_] => self.path_index = None,
            [top, item, ..] => {
                if let Some(item) = root.child(*top).and_then(|paths| paths.member_at(*item)) {
                    index.add(item.key.id, update);
                }
            }
        }
    }

    fn mirrored(&mut self, tree: &Tree, position: &[usize]) -> Option<&mut Value> {
        let mut value = self.mirror.as_mut()?;
        let mut node = tree.root();
        for &index in position {
            value = match node.key_at(index) {
                Some(key) => value.get_mut(key)?,
                None => value.get_mut(index)?,
            };
            node = node.child(index)?;
        }
        Some(value)
    }
}

/// Runs a target on a document that has only the path items with these keys.
fn select_in_items(
    editor: &mut Editor<'_>,
    target: &str,
    keys: &[NodeId],
) -> Result<Vec<Position>> {
    for &key in keys {
        if let Some(item) = path_item(editor.tree, key) {
            editor.sweep(item.value.id);
        }
    }
    let tree = &*editor.tree;
    let items = keys.iter().filter_map(|&key| path_item(tree, key));

    // The commonest filter needs no copy at all.
    if let Some(wanted) = query::by_operation_id(target)
        && !wanted.is_deep
    {
        let operations = items.flat_map(|item| operations_with_id(item, wanted.id));
        return Ok(operations.collect());
    }

    let mut paths = Map::new();
    for item in items {
        paths.insert(item.name.to_owned(), item.value.to_json());
    }
    let document = Value::from_iter([(PATHS, paths)]);
    Ok(run(&parse(target)?, &document, tree))
}

fn path_item(tree: &Tree, key: NodeId) -> Option<Member<'_>> {
    tree.root().get(PATHS)?.member(tree.node(key).as_str()?)
}

fn operations_with_id(item: Member<'_>, id: &str) -> Vec<Position> {
    let mut positions = Vec::new();
    for operation in item.value.members() {
        if operation.value.get("operationId").and_then(Node::as_str) == Some(id) {
            let steps = [PATHS, item.name, operation.name].map(PathElement::Name);
            positions.extend(position_of(item.value.tree(), steps.into_iter()));
        }
    }
    positions
}

/// Where `tree` has the nodes that `path` picks in `copy`, which is all or part of it.
fn run(path: &JsonPath, copy: &Value, tree: &Tree) -> Vec<Position> {
    let mut positions = Vec::new();
    for location in path.query_located(copy).locations() {
        positions.extend(position_of(tree, location.iter().cloned()));
    }
    positions
}

fn parse(target: &str) -> Result<JsonPath> {
    let invalid = |cause: String| {
        let shown = text::clip(target, 200);
        Failure::new(
            format!("`{shown}` is not a usable JSONPath: {cause}"),
            "targets follow RFC 9535: a name with `-` or `/` needs brackets, as in `['x-name']`",
        )
    };
    if query::nesting(target) > MAX_NESTING {
        let cause = format!("brackets nest more than {MAX_NESTING} deep");
        return Err(invalid(cause));
    }
    JsonPath::parse(target).map_err(|error| invalid(error.to_string()))
}

fn position_of<'a>(tree: &Tree, steps: impl Iterator<Item = PathElement<'a>>) -> Option<Position> {
    let mut position = Position::new();
    let mut node = tree.root();
    for step in steps {
        let index = match step {
            PathElement::Index(index) => index,
            PathElement::Name(name) => node.position(name)?,
        };
        node = node.child(index)?;
        position.push(index);
    }
    Some(position)
}
