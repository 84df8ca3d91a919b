//! Blocks, and parts of blocks, that were written where they declare nothing.

use crate::acc::{FIELDS, KEY};
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::{Document, METHODS, Operation, item_operations};
use crate::source::{Layers, Member, Node};
use crate::text;

const ANY_METHOD: &str = "x-amazon-apigateway-any-method";

fn misplaced(block: Member<'_>, holder: &str) -> Diagnostic {
    let message = format!("`{KEY}` on {holder} declares nothing");
    Diagnostic::new(
        Rule::MisplacedDeclaration,
        block.key.location(),
        message,
        "move it under the method of an operation in `paths`",
    )
}

fn on(node: Node<'_>, holder: &str) -> Option<Diagnostic> {
    node.layers()
        .ok()?
        .member(KEY)
        .map(|block| misplaced(block, holder))
}

/// The blocks at any depth under a key that should hold none. Extensions may hold whatever they like.
fn buried(member: Member<'_>, holder: impl Fn() -> String) -> Vec<Diagnostic> {
    let mut findings: Vec<Diagnostic> = Vec::new();
    let mut pending: Vec<Member<'_>> = member
        .value
        .members()
        .filter(|_| !member.name.starts_with("x-"))
        .collect();
    while let Some(inner) = pending.pop() {
        if inner.name == KEY {
            findings.push(misplaced(inner, &holder()));
        } else if !inner.name.starts_with("x-") {
            pending.extend(inner.value.members());
        }
    }
    findings
}

fn values(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    node.and_then(|node| node.layers().ok())
        .map(|layers| layers.members())
        .unwrap_or_default()
        .into_iter()
        .map(|member| member.value)
}

/// Blocks on the path items under `holder`, and on their operations, none of which can become a tool.
fn outside_paths(holder: Option<Node<'_>>, what: &str) -> Vec<Diagnostic> {
    let items: Vec<Layers<'_>> = values(holder)
        .filter_map(|item| item.layers().ok())
        .collect();
    let operations = items
        .iter()
        .flat_map(item_operations)
        .filter_map(|(_, operation)| on(operation.value, what));
    items
        .iter()
        .filter_map(|item| item.member(KEY))
        .map(|block| misplaced(block, what))
        .chain(operations)
        .collect()
}

pub(super) fn in_document(document: Document<'_>) -> Vec<Diagnostic> {
    let root = document.root;
    let mut findings: Vec<Diagnostic> = root
        .member(KEY)
        .map(|block| misplaced(block, "the document"))
        .into_iter()
        .collect();
    findings.extend(
        ["info", "paths", "components"]
            .into_iter()
            .filter_map(|key| on(root.get(key)?, &format!("`{key}`"))),
    );
    for member in root
        .members()
        .filter(|member| member.name.starts_with('/') || METHODS.contains(&member.name))
    {
        findings.extend(buried(member, || {
            format!("`{}`, which is outside `paths`,", member.name)
        }));
    }
    for (_, item) in document.path_items(&mut Vec::new()) {
        let is_other = |member: &Member<'_>| {
            !METHODS.contains(&member.name)
                && !matches!(member.name, "additionalOperations" | "components")
        };
        for member in item.members().into_iter().filter(is_other) {
            findings.extend(buried(member, || {
                format!("`{}`, which is not a lower-case HTTP method,", member.name)
            }));
        }
        findings.extend(
            item.get(ANY_METHOD)
                .and_then(|any| on(any, &format!("`{ANY_METHOD}`"))),
        );
        findings.extend(
            item.member(KEY)
                .map(|block| misplaced(block, "a path item")),
        );
    }
    findings.extend(
        ["webhooks", "x-webhooks"]
            .into_iter()
            .flat_map(|key| outside_paths(root.get(key), "a webhook")),
    );
    findings.extend(outside_paths(
        root.get("x-ms-paths"),
        "a path of `x-ms-paths`",
    ));
    let callbacks = root
        .get("components")
        .and_then(|components| components.get("callbacks"));
    findings
        .extend(values(callbacks).flat_map(|callback| outside_paths(Some(callback), "a callback")));
    findings
}

/// Blocks that were indented too far, or sit on a callback.
pub(super) fn inside(operation: &Operation<'_>) -> Vec<Diagnostic> {
    let field = |name: &str| operation.fields.get(name);
    let parameters = field("parameters")
        .into_iter()
        .flat_map(Node::items)
        .map(|parameter| (parameter, "a parameter"));
    let responses = field("responses")
        .into_iter()
        .flat_map(|all| std::iter::once(all).chain(all.members().map(|response| response.value)));
    let holders = parameters
        .chain(responses.map(|response| (response, "a response")))
        .chain(field("requestBody").map(|body| (body, "a request body")));
    let direct =
        holders.filter_map(|(holder, what)| holder.member(KEY).map(|block| misplaced(block, what)));
    let in_callbacks =
        values(field("callbacks")).flat_map(|callback| outside_paths(Some(callback), "a callback"));
    let others = operation.fields.nodes().flat_map(Node::members);
    let others =
        others.filter(|member| !matches!(member.name, "responses" | "requestBody" | "callbacks"));
    let deeper = others.flat_map(|member| {
        buried(member, || {
            format!("`{}`, inside an operation,", member.name)
        })
    });
    direct.chain(in_callbacks).chain(deeper).collect()
}

/// Blocks that stand beside an action's `update`, where an overlay takes them for an extension of its own.
pub(super) fn in_overlay(overlay: Node<'_>) -> impl Iterator<Item = Diagnostic> {
    let actions = overlay.get("actions").into_iter().flat_map(Node::items);
    let blocks = actions.filter_map(|action| action.member(KEY));
    blocks.map(|block| Diagnostic {
        help: "indent it under `update`".to_owned(),
        ..misplaced(block, "an action")
    })
}

/// Keys of an operation that were meant as its block, or as a field of it.
pub(super) fn beside_block(operation: &Operation<'_>) -> Vec<Diagnostic> {
    let is_declared = operation.fields.get(KEY).is_some();
    let finding = |member: Member<'_>| {
        let is_near = member.name != KEY
            && member.name.len() >= 14
            && text::nearest(member.name, [KEY]).is_some();
        let (message, help) = if is_near {
            (
                format!("`{}` is ignored, so nothing in it applies", member.name),
                format!("did you mean `{KEY}`?"),
            )
        } else if is_declared && FIELDS.contains(&member.name) {
            (
                format!(
                    "`{}` is ignored, because it is outside the block",
                    member.name
                ),
                format!("indent it under `{KEY}`"),
            )
        } else {
            return None;
        };
        Some(Diagnostic::new(
            Rule::MisspeltField,
            member.key.location(),
            message,
            help,
        ))
    };
    operation
        .fields
        .nodes()
        .flat_map(Node::members)
        .filter_map(finding)
        .collect()
}
