//! Which repeated keys could change a tool. Those hide it; the others are warnings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashSet;

use crate::acc::KEY;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::openapi::{Document, METHODS, Operation};
use crate::source::{Member, Node, NodeId, Tree};

/// Keys whose values reach no decision.
const INERT: [&str; 7] = [
    "responses",
    "callbacks",
    "tags",
    "externalDocs",
    "example",
    "examples",
    "xml",
];
/// Keys of the document that every tool depends on.
const SHARED: [&str; 6] = [
    "openapi", "swagger", "paths", "security", "servers", "consumes",
];

pub(super) struct Repeats<'a> {
    tree: &'a Tree,
    /// For each operation, the repeated keys that it depends on.
    by_operation: Vec<BTreeSet<NodeId>>,
}

#[derive(Default)]
struct Walk<'a> {
    found: BTreeSet<NodeId>,
    visited: HashSet<NodeId>,
    /// Each node, and whether its keys are names and not keywords.
    stack: Vec<(Node<'a>, bool)>,
}

impl<'a> Walk<'a> {
    fn touch(&mut self, key: Node<'a>) {
        self.found.extend(key.shadowed().map(|_| key.id));
    }

    fn follow(&mut self, reference: Member<'a>) -> Option<Node<'a>> {
        self.touch(reference.key);
        reference.trace(&mut |key| self.touch(key)).ok()
    }

    fn enter(&mut self, member: Member<'a>) {
        self.touch(member.key);
        self.stack.push((member.value, false));
        while let Some((node, has_names)) = self.stack.pop() {
            if !self.visited.insert(node.id) {
                continue;
            }
            self.stack.extend(node.items().map(|item| (item, false)));
            for member in node
                .members()
                .filter(|member| has_names || !INERT.contains(&member.name))
            {
                self.touch(member.key);
                let target = if member.name == "$ref" && !has_names {
                    self.follow(member)
                } else {
                    None
                };
                self.stack.push((
                    target.unwrap_or(member.value),
                    !has_names && member.name == "properties",
                ));
            }
        }
    }
}

fn holds_declaration(node: Node<'_>) -> bool {
    let in_member = |member: Member<'_>| {
        member.name == KEY
            || holds_declaration(member.value)
            || member
                .key
                .shadowed()
                .is_some_and(|first| holds_declaration(first.value))
    };
    node.members().any(in_member) || node.items().any(holds_declaration)
}

/// Whether a member that this key replaced may have declared an operation.
fn replaced_declaration(key: Node<'_>) -> bool {
    let is_endpoint = key
        .as_str()
        .is_some_and(|name| name.starts_with('/') || METHODS.contains(&name));
    let mut replaced = std::iter::successors(key.shadowed(), |first| first.key.shadowed());
    replaced.any(|first| {
        holds_declaration(first.value) || (is_endpoint && first.value.get("$ref").is_some())
    })
}

impl<'a> Repeats<'a> {
    pub fn find(tree: &'a Tree, operations: &[Operation<'a>], overlays: &[PathBuf]) -> Repeats<'a> {
        let keys = tree.repeated_keys();
        if keys.is_empty() {
            return Repeats {
                tree,
                by_operation: Vec::new(),
            };
        }
        let mut shared = Walk::default();
        let root = tree.root();
        for member in SHARED.into_iter().filter_map(|name| root.member(name)) {
            if member.name == "paths" {
                shared.touch(member.key)
            } else {
                shared.enter(member)
            }
        }
        root.member("components")
            .into_iter()
            .for_each(|components| shared.touch(components.key));
        Document { root }
            .security_schemes_member()
            .into_iter()
            .for_each(|schemes| shared.enter(schemes));
        // In an overlay, any repeat may have lost an update that was meant for any operation.
        keys.iter()
            .filter(|key| overlays.contains(&key.file().path))
            .for_each(|key| shared.touch(*key));

        let depends_on = |operation: &Operation<'a>| {
            let mut walk = Walk::default();
            if operation.fields.get(KEY).is_some() {
                walk.found.clone_from(&shared.found);
                walk.touch(operation.path.key);
                operation
                    .item
                    .nodes()
                    .filter_map(|layer| layer.member("$ref"))
                    .for_each(|reference| _ = walk.follow(reference));
                operation
                    .item
                    .member("additionalOperations")
                    .into_iter()
                    .for_each(|more| walk.touch(more.key));
                ["parameters", "servers"]
                    .into_iter()
                    .filter_map(|name| operation.item.member(name))
                    .for_each(|member| walk.enter(member));
                walk.enter(operation.member);
            }
            walk.found
        };
        Repeats {
            tree,
            by_operation: operations.iter().map(depends_on).collect(),
        }
    }

    fn finding(&self, key: NodeId, severity: Severity) -> Option<Diagnostic> {
        let key = self.tree.node(key);
        let first = key.shadowed()?;
        let message = format!(
            "`{}` is repeated; it is first on line {}",
            first.name,
            first.key.location().start().line
        );
        Some(Diagnostic {
            severity,
            ..Diagnostic::new(
                Rule::DuplicateKey,
                key.location(),
                message,
                "merge the two, or delete one",
            )
        })
    }

    pub fn affecting(&self, operation: usize) -> Vec<Diagnostic> {
        self.by_operation
            .get(operation)
            .into_iter()
            .flatten()
            .filter_map(|key| self.finding(*key, Severity::Error))
            .collect()
    }

    /// The repeats that no declared operation depends on.
    pub fn general(&self) -> Vec<Diagnostic> {
        let reported: HashSet<&NodeId> = self.by_operation.iter().flatten().collect();
        let rest = self
            .tree
            .repeated_keys()
            .into_iter()
            .filter(|key| !reported.contains(&key.id));
        rest.filter_map(|key| {
            self.finding(
                key.id,
                if replaced_declaration(key) {
                    Severity::Error
                } else {
                    Severity::Warning
                },
            )
        })
        .collect()
    }
}
