//! The block that `init` proposes for an operation that has none.

use super::effect::{self, Effect};
use super::overlay_file::quoted;
use super::resource;
use crate::acc::{KEY, Risk};
use crate::catalog::{Catalog, Operation};
use crate::openapi::METHODS;
use crate::overlay::query;
use crate::source::Node;

/// The operations of a spec that have no block, in the order in which their actions must come.
pub(super) fn undeclared<'a>(catalog: &'a Catalog, spec_name: &str) -> Vec<&'a Operation> {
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
    undeclared.sort_by_cached_key(|operation| referred_paths(operation).len());
    undeclared
}

/// The other paths that an operation's `$ref`s lead through: `/a` for `$ref: '#/paths/~1a'`.
pub(super) fn referred_paths(operation: &Operation) -> Vec<String> {
    let Some(Ok(item)) = written_path_item(operation).map(Node::layers) else {
        return Vec::new();
    };
    let mut targets: Vec<Node<'_>> = item.nodes().skip(1).collect();
    if let Some(Ok(fields)) = item.get(&operation.method.to_lowercase()).map(Node::layers) {
        targets.extend(fields.nodes().skip(1));
    }

    let mut paths = Vec::new();
    for target in targets {
        if let Some(rest) = target.pointer().strip_prefix("/paths/") {
            let escaped = rest.split('/').next().unwrap_or_default();
            paths.push(escaped.replace("~1", "/").replace("~0", "~"));
        }
    }
    paths
}

/// The path item as its file has it. In the edited document, its `$ref` may be written out.
fn written_path_item(operation: &Operation) -> Option<Node<'_>> {
    let paths = operation.spec.tree.root().get("paths")?.layers().ok()?;
    let written_paths = paths.member(&operation.path)?.key.parent()?;
    written_paths.get(&operation.path)
}

/// What is proposed for each operation with one effect.
struct Safeguards {
    /// The second half of the scope. No two effects have the same.
    scope_ending: &'static str,
    /// High risk always comes with approval.
    risk: Risk,
    /// Follows the deciding word in the comment for the reviewer.
    explanation: &'static str,
}

impl Safeguards {
    fn of(effect: Effect) -> Safeguards {
        let (scope_ending, risk, explanation) = match effect {
            Effect::Read => ("read", Risk::Low, "reads"),
            Effect::Query => ("query", Risk::Medium, "only reads, but it is a POST"),
            Effect::Create => ("create", Risk::Medium, "writes"),
            Effect::Update => ("update", Risk::Medium, "writes"),
            Effect::Delete => ("delete", Risk::High, "deletes"),
            Effect::Revoke => ("revoke", Risk::High, "revokes access"),
            Effect::Pay => ("pay", Risk::High, "moves money"),
            Effect::Grant => ("grant", Risk::High, "grants access"),
            Effect::Unknown => ("write", Risk::High, "writes"),
        };
        Safeguards {
            scope_ending,
            risk,
            explanation,
        }
    }
}

/// A block for one operation.
pub(super) struct Proposal<'a> {
    pub operation: &'a Operation,
    pub is_enabled: bool,
}

impl Proposal<'_> {
    /// The overlay action that adds the block, as an item of a YAML list.
    pub fn action(&self) -> String {
        let operation = self.operation;
        let reading = effect::read(operation);
        let safeguards = Safeguards::of(reading.effect);
        let scope = format!("{}.{}", resource::of(operation), safeguards.scope_ending);

        let mut risk = format!("{{level: {}}}", safeguards.risk.name());
        if let Some(word) = reading.word {
            risk += &format!("  # \"{word}\" suggests that it {}", safeguards.explanation);
        }

        let mut lines = vec![
            format!("# {}", operation.name),
            format!("- target: {}", quoted(&target(operation))),
            "  update:".to_owned(),
            format!("    {KEY}:"),
            "      version: 1".to_owned(),
            format!("      enabled: {}", self.is_enabled),
            format!("      scope: {scope}"),
            format!("      risk: {risk}"),
        ];
        if safeguards.risk == Risk::High {
            lines.push("      approval: {required: true}".to_owned());
        }
        // Without this, a reviewer who lowered the risk of a GET would also make it readonly.
        let has_safe_method = effect::of_method(&operation.method) == Effect::Read;
        if has_safe_method && reading.effect != Effect::Read {
            lines.push("      execution: {readonly: false}".to_owned());
        }
        lines.join("\n")
    }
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

/// The actions for the overlay of one spec.
pub(super) fn actions_for(spec_name: &str, proposals: &[Proposal<'_>]) -> Vec<String> {
    let own = proposals
        .iter()
        .filter(|one| one.operation.spec.name == spec_name);
    own.map(Proposal::action).collect()
}
