//! Blocks, and parts of blocks, that were written where they declare nothing.

use crate::acc::{FIELDS, KEY};
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::{Document, METHODS, Operation, item_operations};
use crate::source::{Layers, Member, Node};
use crate::text;

/// API Gateway's stand-in for every method, which is no operation to reach.
const ANY_METHOD: &str = "x-amazon-apigateway-any-method";

/// A shorter key is no slip for [`KEY`]. Ruling it out saves comparing spellings.
const SHORTEST_SLIP: usize = 14;

/// Blocks that are outside every operation.
pub(super) fn in_document(document: Document<'_>) -> Vec<Diagnostic> {
    let root = document.root;
    let mut found = Found::default();
    found.add(root.member(KEY), "the document");
    for key in ["info", "paths", "components"] {
        found.look_at(root.get(key), &format!("`{key}`"));
    }

    // A path or a method that is not indented enough ends up at the top.
    for member in root.members() {
        if member.name.starts_with('/') || METHODS.contains(&member.name) {
            found.look_under(member, "which is outside `paths`");
        }
    }
    for (_, item) in document.path_items(&mut Vec::new()) {
        found.look_in_path_item(&item);
    }

    found.look_in_other_paths(root.get("webhooks"), "a webhook");
    found.look_in_other_paths(root.get("x-webhooks"), "a webhook");
    found.look_in_other_paths(root.get("x-ms-paths"), "a path of `x-ms-paths`");
    if let Some(components) = root.get("components") {
        found.look_in_callbacks(components.get("callbacks"));
    }
    found.0
}

/// Blocks that were indented too far into an operation, or sit on one of its callbacks.
pub(super) fn inside(operation: &Operation<'_>) -> Vec<Diagnostic> {
    let fields = &operation.fields;
    let mut found = Found::default();
    if let Some(parameters) = fields.get("parameters") {
        for parameter in parameters.items() {
            found.add(parameter.member(KEY), "a parameter");
        }
    }
    if let Some(responses) = fields.get("responses") {
        found.add(responses.member(KEY), "a response");
        for response in responses.members() {
            found.add(response.value.member(KEY), "a response");
        }
    }
    if let Some(body) = fields.get("requestBody") {
        found.add(body.member(KEY), "a request body");
    }
    found.look_in_callbacks(fields.get("callbacks"));

    for member in fields.nodes().flat_map(Node::members) {
        if !matches!(member.name, "responses" | "requestBody" | "callbacks") {
            found.look_under(member, "inside an operation");
        }
    }
    found.0
}

/// Blocks beside an action's `update`, where an overlay takes them for an extension of its own.
pub(super) fn in_overlay(overlay: Node<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for action in overlay.get("actions").into_iter().flat_map(Node::items) {
        if let Some(block) = action.member(KEY) {
            findings.push(misplaced(block, "an action", "indent it under `update`"));
        }
    }
    findings
}

/// Keys of an operation that were meant as its block, or as a field of it.
pub(super) fn beside_block(operation: &Operation<'_>) -> Vec<Diagnostic> {
    let has_block = operation.fields.get(KEY).is_some();
    let mut findings = Vec::new();
    for member in operation.fields.nodes().flat_map(Node::members) {
        let name = member.name;
        let misspelt = |message: String, help: String| {
            Diagnostic::new(Rule::MisspeltField, member.key.location(), message, help)
        };
        if name != KEY && name.len() >= SHORTEST_SLIP && text::nearest(name, [KEY]).is_some() {
            findings.push(misspelt(
                format!("`{name}` is ignored, so nothing in it applies"),
                format!("did you mean `{KEY}`?"),
            ));
        } else if has_block && FIELDS.contains(&name) {
            findings.push(misspelt(
                format!("`{name}` is ignored, because it is outside the block"),
                format!("indent it under `{KEY}`"),
            ));
        }
    }
    findings
}

fn misplaced(block: Member<'_>, holder: &str, help: &str) -> Diagnostic {
    let message = format!("`{KEY}` on {holder} declares nothing");
    let location = block.key.location();
    Diagnostic::new(Rule::MisplacedDeclaration, location, message, help)
}

/// The misplaced blocks that were found so far. A `holder` is what the message says a block is on.
#[derive(Default)]
struct Found(Vec<Diagnostic>);

impl Found {
    fn add(&mut self, block: Option<Member<'_>>, holder: &str) {
        if let Some(block) = block {
            let help = "move it under the method of an operation in `paths`";
            self.0.push(misplaced(block, holder, help));
        }
    }

    /// Looks for a block on a mapping, or on what that refers to.
    fn look_at(&mut self, node: Option<Node<'_>>, holder: &str) {
        if let Some(node) = node
            && let Ok(layers) = node.layers()
        {
            self.add(layers.member(KEY), holder);
        }
    }

    /// Looks at any depth under a key that should hold no block. Extensions may hold anything.
    fn look_under(&mut self, outer: Member<'_>, remark: &str) {
        if outer.name.starts_with("x-") {
            return;
        }
        let mut pending: Vec<Member<'_>> = outer.value.members().collect();
        while let Some(inner) = pending.pop() {
            if inner.name == KEY {
                self.add(Some(inner), &format!("`{}`, {remark},", outer.name));
            } else if !inner.name.starts_with("x-") {
                pending.extend(inner.value.members());
            }
        }
    }

    /// Looks everywhere in an item of `paths` but in its operations.
    fn look_in_path_item(&mut self, item: &Layers<'_>) {
        for member in item.members() {
            let may_hold_operations = METHODS.contains(&member.name)
                || matches!(member.name, "additionalOperations" | "components");
            if !may_hold_operations {
                self.look_under(member, "which is not a lower-case HTTP method");
            }
        }
        if let Some(any) = item.get(ANY_METHOD) {
            self.look_at(Some(any), &format!("`{ANY_METHOD}`"));
        }
        self.add(item.member(KEY), "a path item");
    }

    /// Looks in a mapping of path items whose operations cannot become tools.
    fn look_in_other_paths(&mut self, paths: Option<Node<'_>>, holder: &str) {
        for path in members(paths) {
            let Ok(item) = path.value.layers() else {
                continue;
            };
            self.add(item.member(KEY), holder);
            for (_, operation) in item_operations(&item) {
                self.look_at(Some(operation.value), holder);
            }
        }
    }

    fn look_in_callbacks(&mut self, callbacks: Option<Node<'_>>) {
        for callback in members(callbacks) {
            self.look_in_other_paths(Some(callback.value), "a callback");
        }
    }
}

/// The members of a mapping, with its references followed. None if it is absent or unreadable.
fn members(mapping: Option<Node<'_>>) -> Vec<Member<'_>> {
    match mapping.map(Node::layers) {
        Some(Ok(layers)) => layers.members(),
        Some(Err(_)) | None => Vec::new(),
    }
}
