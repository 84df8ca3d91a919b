//! RFC 9535 JSONPath over the source tree.
//!
//! The JSONPath crate reads `serde_json` values, and a large spec costs more to copy into one than to parse. So the
//! two kinds of target that name one operation are answered from the tree, and a copy is made only for the others.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use crate::diagnostic::{Failure, Result};
use crate::source::{Node, NodeId, Tree};

/// The index of each child on the way down from the root.
pub(super) type Position = Vec<usize>;

#[derive(Default)]
pub(super) struct Selector {
    /// The document as a value, kept in step with every edit once it is made.
    mirror: Option<Value>,
    by_operation_id: Option<HashMap<String, Vec<Position>>>,
}

pub(super) fn node_at<'a>(tree: &'a Tree, position: &[usize]) -> Option<Node<'a>> {
    position
        .iter()
        .try_fold(tree.root(), |node, &index| node.child(index))
}

/// The names in a path such as `$.paths['/orders'].get`, if it holds nothing else.
fn plain_names(query: &str) -> Option<Vec<&str>> {
    let mut rest = query.strip_prefix('$')?;
    let mut names: Vec<&str> = Vec::new();
    while !rest.is_empty() {
        let (name, tail) = if let Some(dotted) = rest.strip_prefix('.') {
            let end = dotted
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(dotted.len());
            Some(dotted.split_at(end))
                .filter(|(name, _)| name.starts_with(|c: char| !c.is_ascii_digit()))?
        } else {
            let quoted = rest.strip_prefix('[')?;
            let quote = quoted.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
            let (name, tail) = quoted[1..]
                .split_once(quote)
                .filter(|(name, _)| !name.contains('\\'))?;
            (name, tail.strip_prefix(']')?)
        };
        names.push(name);
        rest = tail;
    }
    Some(names)
}

/// The id in `$.paths.*[?@.operationId == 'id']`.
fn operation_id(query: &str) -> Option<&str> {
    static FILTER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let test = r#"@\.operationId *== *(?:'([^'\\]*)'|"([^"\\]*)")"#;
        Regex::new(&format!(
            r"^\$\.paths(?:\.\*|\[\*\])\[\? *(?:{test}|\( *{test} *\)) *\]$"
        ))
        .ok()
    });
    FILTER
        .as_ref()?
        .captures(query)?
        .iter()
        .skip(1)
        .flatten()
        .next()
        .map(|id| id.as_str())
}

fn position_of<'a>(tree: &Tree, steps: impl Iterator<Item = PathElement<'a>>) -> Option<Position> {
    let mut node = tree.root();
    let indices = steps.map(|step| {
        let index = step.as_index().or_else(|| node.position(step.as_name()?))?;
        node = node.child(index)?;
        Some(index)
    });
    indices.collect()
}

fn index_operations(root: Node<'_>) -> HashMap<String, Vec<Position>> {
    let mut index: HashMap<String, Vec<Position>> = HashMap::default();
    let Some((paths, items)) = root.position("paths").zip(root.get("paths")) else {
        return index;
    };
    for (item_index, item) in items.members().enumerate() {
        for (operation_index, operation) in item.value.members().enumerate() {
            if let Some(id) = operation.value.get("operationId").and_then(Node::as_str) {
                index.entry(id.to_owned()).or_default().push(vec![
                    paths,
                    item_index,
                    operation_index,
                ]);
            }
        }
    }
    index
}

impl Selector {
    pub fn select(&mut self, tree: &Tree, query: &str) -> Result<Vec<Position>> {
        if let Some(names) = plain_names(query) {
            return Ok(position_of(tree, names.into_iter().map(PathElement::Name))
                .into_iter()
                .collect());
        }
        if let Some(id) = operation_id(query) {
            let index = self
                .by_operation_id
                .get_or_insert_with(|| index_operations(tree.root()));
            return Ok(index.get(id).cloned().unwrap_or_default());
        }
        let invalid = |cause: String| {
            let help = "targets follow RFC 9535: a name with `-` or `/` needs brackets, as in `['x-name']`";
            Failure::new(
                format!(
                    "`{}` is not a usable JSONPath: {cause}",
                    crate::text::clip(query, 200)
                ),
                help,
            )
        };
        // The parser backtracks, so its time grows steeply with nesting.
        if nesting(query) > 8 {
            return Err(invalid("brackets nest more than 8 deep".to_owned()));
        }
        let path = JsonPath::parse(query).map_err(|error| invalid(error.to_string()))?;
        let found = path.query_located(self.mirror.get_or_insert_with(|| tree.root().to_json()));
        Ok(found
            .locations()
            .filter_map(|location| position_of(tree, location.iter().cloned()))
            .collect())
    }

    fn mirrored(&mut self, tree: &Tree, position: &[usize]) -> Option<&mut Value> {
        let (mut node, mut value) = (tree.root(), self.mirror.as_mut()?);
        for &index in position {
            value = if node.is_array() {
                value.get_mut(index)?
            } else {
                value.get_mut(node.members().nth(index)?.name)?
            };
            node = node.child(index)?;
        }
        Some(value)
    }

    /// Call just before the node at `position` is removed.
    pub fn removing(&mut self, tree: &Tree, position: &[usize]) {
        if position.len() <= 4 {
            self.by_operation_id = None;
        }
        let Some((&index, above)) = position.split_last() else {
            return;
        };
        let name = node_at(tree, above)
            .and_then(|parent| parent.members().nth(index))
            .map(|member| member.name);
        match (self.mirrored(tree, above), name) {
            (Some(Value::Object(members)), Some(name)) => _ = members.shift_remove(name),
            (Some(Value::Array(items)), _) => _ = items.remove(index),
            _ => {}
        }
    }

    /// Call just after `update` was merged into the node at `position`.
    pub fn updated(&mut self, tree: &Tree, position: &[usize], update: NodeId) {
        let update = tree.node(update);
        if position.len() <= 4 && !(position.len() == 3 && update.get("operationId").is_none()) {
            self.by_operation_id = None;
        }
        let (Some(node), Some(value)) = (node_at(tree, position), self.mirrored(tree, position))
        else {
            return;
        };
        match value {
            Value::Object(members) => {
                let changed = update
                    .members()
                    .filter_map(|member| node.member(member.name));
                members
                    .extend(changed.map(|member| (member.name.to_owned(), member.value.to_json())));
            }
            _ => *value = node.to_json(),
        }
    }
}

fn nesting(query: &str) -> usize {
    let depths = query.bytes().scan(0_usize, |depth, byte| {
        *depth = match byte {
            b'[' | b'(' => *depth + 1,
            b']' | b')' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
