//! Keys that are written twice in one mapping.
//!
//! Readers differ on which of the two counts. So a repeat that could change a tool hides that
//! tool, and any other is a warning.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashSet;

use crate::acc::KEY;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::openapi::{Document, METHODS, Named, Operation, recursive};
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

/// Keys of the document on whose whole value every tool depends.
const SHARED: [&str; 5] = ["openapi", "swagger", "security", "servers", "consumes"];

/// The repeated keys of one spec.
pub(super) struct Repeats<'a> {
    tree: &'a Tree,
    /// For each operation, the repeated keys that it depends on. Empty if no key is repeated.
    by_operation: Vec<BTreeSet<NodeId>>,
}

impl<'a> Repeats<'a> {
    pub fn find(tree: &'a Tree, operations: &[Operation<'a>], overlays: &[PathBuf]) -> Repeats<'a> {
        let mut by_operation = Vec::new();
        if !tree.repeated_keys().is_empty() {
            let shared = affecting_all(tree, overlays);
            for operation in operations {
                by_operation.push(affecting_one(operation, &shared));
            }
        }
        Repeats { tree, by_operation }
    }

    /// The errors that hide the operation with this index.
    pub fn affecting(&self, operation: usize) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for &key in self.by_operation.get(operation).into_iter().flatten() {
            findings.extend(finding(self.tree.node(key), Severity::Error));
        }
        findings
    }

    /// The repeats that no declared operation depends on.
    pub fn general(&self) -> Vec<Diagnostic> {
        let reported: HashSet<&NodeId> = self.by_operation.iter().flatten().collect();
        let mut findings = Vec::new();
        for key in self.tree.repeated_keys() {
            if reported.contains(&key.id) {
                continue;
            }
            let severity = if may_have_replaced_block(key) {
                Severity::Error
            } else {
                Severity::Warning
            };
            findings.extend(finding(key, severity));
        }
        findings
    }
}

fn finding(key: Node<'_>, severity: Severity) -> Option<Diagnostic> {
    let first = key.shadowed()?;
    let line = first.key.location().start().line;
    let message = format!("`{}` is repeated; it is first on line {line}", first.name);
    let help = "merge the two, or delete one";
    let mut finding = Diagnostic::new(Rule::DuplicateKey, key.location(), message, help);
    finding.severity = severity;
    Some(finding)
}

/// The repeated keys that every tool of a spec depends on.
fn affecting_all(tree: &Tree, overlays: &[PathBuf]) -> BTreeSet<NodeId> {
    let root = tree.root();
    let mut walk = Walk::default();
    for name in SHARED {
        if let Some(member) = root.member(name) {
            walk.enter(member);
        }
    }
    for name in ["paths", "components"] {
        if let Some(member) = root.member(name) {
            walk.check(member.key);
        }
    }
    if let Some(schemes) = (Document { root }).security_schemes_member() {
        walk.enter(schemes);
    }

    // In an overlay, any repeat may have lost an update that was meant for any operation.
    for key in tree.repeated_keys() {
        if overlays.contains(&key.file().path) {
            walk.check(key);
        }
    }
    walk.found
}

/// The repeated keys that an operation's tool depends on. Without a block it has no tool.
fn affecting_one(operation: &Operation<'_>, shared: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    if operation.fields.get(KEY).is_none() {
        return BTreeSet::new();
    }
    let item = &operation.item;
    let mut walk = Walk::default();
    walk.found.clone_from(shared);

    // The keys on the way to the operation.
    walk.check(operation.path.key);
    for reference in item.nodes().filter_map(|layer| layer.member("$ref")) {
        walk.follow(reference);
    }
    if let Some(additional) = item.member("additionalOperations") {
        walk.check(additional.key);
    }

    // What it inherits, and what it says itself.
    for name in ["parameters", "servers"] {
        if let Some(member) = item.member(name) {
            walk.enter(member);
        }
    }
    walk.enter(operation.member);
    walk.found
}

/// What the keys of a mapping are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keys {
    Keywords,
    /// Under `properties`, where `example` or `$ref` is a name like any other.
    Names,
}

/// Gathers the repeated keys in a part of a spec, and in all that it refers to.
#[derive(Default)]
struct Walk<'a> {
    named: Named<'a>,
    found: BTreeSet<NodeId>,
    visited: HashSet<NodeId>,
}

impl<'a> Walk<'a> {
    fn check(&mut self, key: Node<'_>) {
        if key.shadowed().is_some() {
            self.found.insert(key.id);
        }
    }

    /// Checks a reference, and each key on the way to its target.
    fn follow(&mut self, reference: Member<'a>) -> Option<Node<'a>> {
        self.check(reference.key);
        reference.trace(&mut |key| self.check(key)).ok()
    }

    /// Checks a member, and all under it that is not [`INERT`].
    fn enter(&mut self, top: Member<'a>) {
        self.check(top.key);
        let mut pending = vec![(top.value, Keys::Keywords)];
        while let Some((node, keys)) = pending.pop() {
            if !self.visited.insert(node.id) {
                continue;
            }
            pending.extend(node.items().map(|item| (item, Keys::Keywords)));
            for tagged in self.named.reached_by_tag(node) {
                self.check(tagged.key_or_self());
                pending.push((tagged, Keys::Keywords));
            }

            for member in node.members() {
                if keys == Keys::Keywords && INERT.contains(&member.name) {
                    continue;
                }
                self.check(member.key);
                let next = match (keys, member.name) {
                    (Keys::Keywords, "$ref") => {
                        (self.follow(member).unwrap_or(member.value), Keys::Keywords)
                    }
                    (Keys::Names, "$ref") if member.value.as_str().is_some() => {
                        (self.follow(member).unwrap_or(member.value), Keys::Names)
                    }
                    (Keys::Keywords, "$recursiveRef") => (
                        recursive::target(member, None).unwrap_or(member.value),
                        Keys::Keywords,
                    ),
                    (Keys::Keywords, "properties") => (member.value, Keys::Names),
                    _ => (member.value, Keys::Keywords),
                };
                pending.push(next);
            }
        }
    }
}

/// Whether a member that this key replaced may have declared an operation.
fn may_have_replaced_block(key: Node<'_>) -> bool {
    let name = key.as_str().unwrap_or_default();
    let is_path_or_method = name.starts_with('/') || METHODS.contains(&name);

    let mut replaced = key.shadowed();
    while let Some(earlier) = replaced {
        let may_refer_to_one = is_path_or_method && earlier.value.get("$ref").is_some();
        if may_refer_to_one || holds_block(earlier.value) {
            return true;
        }
        replaced = earlier.key.shadowed();
    }
    false
}

/// Whether a block is at any depth under a node, also in a member that was replaced.
fn holds_block(node: Node<'_>) -> bool {
    for member in node.members() {
        if member.name == KEY || holds_block(member.value) {
            return true;
        }
        if let Some(earlier) = member.key.shadowed()
            && holds_block(earlier.value)
        {
            return true;
        }
    }
    node.items().any(holds_block)
}
