//! The disabled block that `init` proposes for an operation that has none.

use super::overlay_file::quoted;
use crate::acc::{KEY, Risk};
use crate::catalog::{Catalog, Operation};
use crate::openapi::{METHODS, Template};
use crate::overlay::query;
use crate::source::Node;
use crate::value;

const MAX_RESOURCE_LENGTH: usize = 60;

/// An overlay action, as YAML, for each operation of the spec that has no block.
pub(super) fn for_undeclared(catalog: &Catalog, spec_name: &str) -> Vec<String> {
    let mut undeclared: Vec<&Operation> = Vec::new();
    for operation in &catalog.operations {
        if operation.block.is_none() && operation.spec.name == spec_name {
            undeclared.push(operation);
        }
    }
    undeclared.sort_by_key(|operation| (&operation.path, &operation.method));
    undeclared.dedup_by_key(|operation| (&operation.path, &operation.method));

    // An action on a path also applies to the paths that refer to it. Theirs must come later, or
    // enabling the one would enable them all.
    undeclared.sort_by_cached_key(|operation| references_to_other_paths(operation));
    undeclared.into_iter().map(action).collect()
}

/// How many `$ref`s lead from the operation to other paths: 1 for `$ref: '#/paths/~1a'`.
fn references_to_other_paths(operation: &Operation) -> usize {
    let Some(Ok(item)) = written_path_item(operation).map(Node::layers) else {
        return 0;
    };
    let mut targets: Vec<Node<'_>> = item.nodes().skip(1).collect();
    if let Some(Ok(fields)) = item.get(&operation.method.to_lowercase()).map(Node::layers) {
        targets.extend(fields.nodes().skip(1));
    }
    targets.retain(|target| target.pointer().starts_with("/paths/"));
    targets.len()
}

/// The path item as its file has it. In the edited document, its `$ref` may be written out.
fn written_path_item(operation: &Operation) -> Option<Node<'_>> {
    let paths = operation.spec.tree.root().get("paths")?.layers().ok()?;
    let written_paths = paths.member(&operation.path)?.key.parent()?;
    written_paths.get(&operation.path)
}

fn action(operation: &Operation) -> String {
    let (verb, risk) = match operation.method.as_str() {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => ("read", Risk::Low),
        "POST" => ("create", Risk::Medium),
        "PUT" | "PATCH" => ("update", Risk::Medium),
        "DELETE" => ("delete", Risk::High),
        _ => ("write", Risk::High),
    };
    let mut lines = vec![
        format!("# {}", operation.name),
        format!("- target: {}", quoted(&target(operation))),
        "  update:".to_owned(),
        format!("    {KEY}:"),
        "      version: 1".to_owned(),
        "      enabled: false".to_owned(),
        format!("      scope: {}.{verb}", resource(operation)),
        format!("      risk: {{level: {}}}", risk.name()),
    ];
    if risk == Risk::High {
        lines.push("      approval: {required: true}".to_owned());
    }
    lines.join("\n")
}

/// The JSONPath that picks this operation alone.
fn target(operation: &Operation) -> String {
    let item = format!("$.paths{}", query::bracketed(&operation.path));
    for method in METHODS {
        if method.to_uppercase() == operation.method {
            return format!("{item}.{method}");
        }
    }
    let method = query::bracketed(&operation.method);
    format!("{item}.additionalOperations{method}")
}

/// The first word of the scope: the operation's first tag, or else a fixed segment of its path.
fn resource(operation: &Operation) -> String {
    let mut names: Vec<&str> = Vec::new();
    names.extend(first_tag(operation));
    for segment in Template(&operation.path).segments() {
        if segment.placeholders().next().is_none() {
            names.push(segment.0);
        }
    }

    for name in &names {
        let word = snake_case(name);
        if word.contains(|c: char| c.is_ascii_alphabetic()) && !is_noise(&word) {
            return word;
        }
    }
    match names.iter().find(|name| !name.is_ascii()) {
        Some(name) => stand_in(name),
        None => "api".to_owned(),
    }
}

fn first_tag(operation: &Operation) -> Option<&str> {
    let fields = operation.spec.tree.value_at(operation.at).layers().ok()?;
    fields.get("tags")?.items().next()?.as_text()
}

/// `salesOrders` and `Sales Orders` both give `sales_orders`. Other scripts are left out.
fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    let mut before = ' ';
    for c in name.chars() {
        if before.is_ascii_lowercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c } else { ' ' });
        before = c;
    }

    let words: Vec<&str> = spaced.split_whitespace().collect();
    let mut joined = words.join("_").to_ascii_lowercase();
    joined.truncate(MAX_RESOURCE_LENGTH);
    joined
}

/// Whether a word, such as `api` or `v2`, says nothing of what an operation acts on.
fn is_noise(word: &str) -> bool {
    let is_version = matches!(word.as_bytes(), [b'v', b'0'..=b'9', ..]);
    is_version || word == "api" || word == "rest"
}

/// A word for a name in another script, so that unrelated operations never share a scope.
fn stand_in(name: &str) -> String {
    let mut word = "group_".to_owned();
    // Lint would take digits for an id, so `0` to `f` become `a` to `p`.
    for digit in value::sha256(name).chars().take(6) {
        let number = digit.to_digit(16).unwrap_or_default();
        word.push(char::from(b'a' + number as u8));
    }
    word
}
