//! RFC 9535 JSONPath over the source tree.
//!
//! The JSONPath crate reads `serde_json` values, and a large spec costs more to copy into one than
//! to parse. So the two kinds of target that name one operation are answered from the tree, and a
//! copy is made only for the others.

use foldhash::HashMap;
use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use super::position::{Position, key_at, node_at};
use super::query;
use crate::diagnostic::{Failure, Result};
use crate::source::{Node, NodeId, Tree};
use crate::text;

/// The parser backtracks, so its time grows steeply with nesting.
const MAX_NESTING: usize = 8;
/// The steps down to an operation: `paths`, its path and its method.
const OPERATION_DEPTH: usize = 3;

/// Finds the nodes that a target picks. It must be told of every edit.
#[derive(Default)]
pub(super) struct Selector {
    /// The document as a value, made when it is first needed.
    mirror: Option<Value>,
    by_operation_id: Option<HashMap<String, Vec<Position>>>,
}

impl Selector {
    pub fn select(&mut self, tree: &Tree, target: &str) -> Result<Vec<Position>> {
        if let Some(names) = query::plain_names(target) {
            let steps = names.iter().map(|name| PathElement::Name(name));
            return Ok(position_of(tree, steps).into_iter().collect());
        }
        if let Some(wanted) = query::by_operation_id(target)
            && !wanted.is_deep
        {
            let index = self
                .by_operation_id
                .get_or_insert_with(|| index_operations(tree.root()));
            return Ok(index.get(wanted.id).cloned().unwrap_or_default());
        }

        let path = parse(target)?;
        let mirror = self.mirror.get_or_insert_with(|| tree.root().to_json());
        let found = path.query_located(mirror);
        let positions = found
            .locations()
            .filter_map(|location| position_of(tree, location.iter().cloned()));
        Ok(positions.collect())
    }

    /// Call just before the node at `position` is removed.
    pub fn removing(&mut self, tree: &Tree, position: &[usize]) {
        if position.len() <= OPERATION_DEPTH + 1 {
            self.by_operation_id = None;
        }

        let Some((&index, above)) = position.split_last() else {
            return;
        };
        let key = node_at(tree, above).and_then(|parent| key_at(parent, index));
        match (self.mirrored(tree, above), key) {
            (Some(Value::Object(members)), Some(key)) => _ = members.shift_remove(key),
            (Some(Value::Array(items)), _) => _ = items.remove(index),
            _ => {}
        }
    }

    /// Call just after `update` was merged into the node at `position`.
    pub fn updated(&mut self, tree: &Tree, position: &[usize], update: NodeId) {
        let update = tree.node(update);
        let may_change_an_id = if position.len() == OPERATION_DEPTH {
            update.get("operationId").is_some()
        } else {
            position.len() <= OPERATION_DEPTH + 1
        };
        if may_change_an_id {
            self.by_operation_id = None;
        }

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

    fn mirrored(&mut self, tree: &Tree, position: &[usize]) -> Option<&mut Value> {
        let mut value = self.mirror.as_mut()?;
        let mut node = tree.root();
        for &index in position {
            value = match key_at(node, index) {
                Some(key) => value.get_mut(key)?,
                None => value.get_mut(index)?,
            };
            node = node.child(index)?;
        }
        Some(value)
    }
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

fn index_operations(root: Node<'_>) -> HashMap<String, Vec<Position>> {
    let mut index: HashMap<String, Vec<Position>> = HashMap::default();
    let (Some(paths_index), Some(paths)) = (root.position("paths"), root.get("paths")) else {
        return index;
    };
    for (item_index, item) in paths.members().enumerate() {
        for (operation_index, operation) in item.value.members().enumerate() {
            if let Some(id) = operation.value.get("operationId").and_then(Node::as_str) {
                let position = vec![paths_index, item_index, operation_index];
                index.entry(id.to_owned()).or_default().push(position);
            }
        }
    }
    index
}
