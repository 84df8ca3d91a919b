//! Places in the edited document. A node can stand in several, so its id does not say where it is.

use crate::source::{Node, Tree};

/// The index of each child on the way down from the root.
pub(super) type Position = Vec<usize>;

pub(super) fn node_at<'a>(tree: &'a Tree, position: &[usize]) -> Option<Node<'a>> {
    let mut node = tree.root();
    for &index in position {
        node = node.child(index)?;
    }
    Some(node)
}

/// The position of the child at `index`.
pub(super) fn below(position: &[usize], index: usize) -> Position {
    [position, &[index]].concat()
}

/// The steps of the JSON Pointer to `position`. They stay true when a key before them is removed.
pub(super) fn to_steps(tree: &Tree, position: &[usize]) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    let mut node = tree.root();
    for &index in position {
        steps.push(match node.key_at(index) {
            Some(key) => key.to_owned(),
            None => index.to_string(),
        });
        node = node.child(index).unwrap_or(node);
    }
    steps
}

pub(super) fn from_steps(tree: &Tree, steps: &[String]) -> Option<Position> {
    let mut position = Position::new();
    let mut node = tree.root();
    for step in steps {
        let index = if node.is_array() {
            step.parse().ok()?
        } else {
            node.position(step)?
        };
        node = node.child(index)?;
        position.push(index);
    }
    Some(position)
}
