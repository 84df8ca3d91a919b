//! The text and examples that a model or an approver reads.

use super::Linter;
use crate::catalog::Tool;
use crate::contract::Naming;
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::openapi::Template;
use crate::policy::{Clause, Route};
use crate::source::Node;
use crate::text;

/// The fields of an operation, and of its block, whose text is shown.
const OPERATION_TEXTS: [&str; 2] = ["summary", "description"];
const BLOCK_TEXTS: [&str; 3] = [
    "guidance.when_to_use",
    "guidance.returns",
    "approval.prompt",
];

pub(super) fn check(linter: &mut Linter<'_>) {
    let catalog = &linter.project.catalog;
    for tool in catalog.tools() {
        check_description(linter, tool);
        check_examples(linter, tool);
        check_prompt(linter, tool);
        for finding in texts_of(tool).into_iter().filter_map(hidden_text) {
            linter.findings.add(finding, Some(tool.operation), None);
        }
    }
    for spec in &catalog.specs {
        for &id in &spec.texts {
            if let Some(finding) = hidden_text(spec.tree.node(id)) {
                linter.findings.add(finding, None, None);
            }
        }
    }
}

fn check_description(linter: &mut Linter<'_>, tool: Tool<'_>) {
    // A deprecated tool's description has that word, even if the spec gives it no other.
    let is_missing = matches!(tool.contract.text.description.as_str(), "" | "Deprecated.");
    if is_missing && !is_described_by_routes(linter, tool) {
        let name = tool.name();
        linter.findings.on_tool(
            tool,
            Rule::MissingDescription,
            tool.operation.location(),
            format!("`{name}` has no description, so a model cannot tell when to use it"),
            "add a `summary`",
        );
    }
}

fn is_described_by_routes(linter: &Linter<'_>, tool: Tool<'_>) -> bool {
    let usage = linter.usages.of(tool);
    usage.is_some_and(|usage| usage.is_always_redescribed)
}

/// The descriptions that a route's rules give.
pub(super) fn check_route(route: &Route) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for clause in route.clauses() {
        if let Clause::Description(text) = &clause.value
            && let Some(character) = hidden_character(text)
        {
            findings.push(hidden_text_at(clause.location.clone(), character));
        }
    }
    findings
}

fn check_examples(linter: &mut Linter<'_>, tool: Tool<'_>) {
    if tool.declaration.examples.is_empty() {
        return;
    }
    let validator = tool.arguments().schema.validator();
    for (example, spot) in &tool.declaration.examples {
        let arguments = tool.arguments().translate(example);
        let faults = validator.faults(&arguments);
        let Some(mut fault) = faults.first() else {
            continue;
        };

        // An example may rightly leave out what a route binds. So it passes if a route takes it,
        // and otherwise the fault to show is one that it has on a route too.
        if let Some(usage) = linter.usages.of(tool) {
            if usage.some_route_accepts(&arguments) {
                continue;
            }
            let on_routes = usage.faults_on_routes(&arguments);
            if let Some(shared) = faults.iter().find(|one| on_routes.contains(one)) {
                fault = shared;
            }
        }
        linter.findings.on_tool(
            tool,
            Rule::InvalidExample,
            tool.operation.spec.tree.locate(*spot),
            format!("this example would be denied: {fault}"),
            "correct the example, or the schema",
        );
    }
}

fn check_prompt(linter: &mut Linter<'_>, tool: Tool<'_>) {
    let Some(prompt) = &tool.declaration.prompt else {
        return;
    };
    let arguments = tool.arguments();
    for name in Template(prompt).placeholders() {
        let found = arguments.find(name, Naming::Exact);
        if arguments.get(name).is_some() || found.iter().any(|input| !input.is_inside_array) {
            continue;
        }
        let inputs = arguments.list.iter().filter_map(|own| own.input.as_deref());
        linter.findings.on_tool(
            tool,
            Rule::PromptPlaceholder,
            tool.operation.locate("approval.prompt"),
            format!("`{{{name}}}` is not an input of this operation"),
            text::suggest(name, inputs, "name an input, as a condition's `param` does"),
        );
    }
}

/// A tool's texts and examples, apart from those in its schemas.
fn texts_of(tool: Tool<'_>) -> Vec<Node<'_>> {
    let tree = &tool.operation.spec.tree;
    let mut texts: Vec<Node<'_>> = Vec::new();
    if let Ok(fields) = tree.value_at(tool.operation.at).layers() {
        texts.extend(OPERATION_TEXTS.iter().filter_map(|name| fields.get(name)));
    }
    for field in BLOCK_TEXTS {
        if let Some(spot) = tool.declaration.spot(field) {
            texts.push(tree.value_at(spot));
        }
    }
    for (_, spot) in &tool.declaration.examples {
        texts.push(tree.value_at(*spot));
    }
    texts
}

/// A finding for the first text in `node`, key or value, that hides something.
fn hidden_text(node: Node<'_>) -> Option<Diagnostic> {
    let Some(text) = node.as_str() else {
        let members = node.members().flat_map(|member| [member.key, member.value]);
        return node.items().chain(members).find_map(hidden_text);
    };
    let character = hidden_character(text)?;
    Some(hidden_text_at(node.tree().locate(node.spot()), character))
}

fn hidden_text_at(location: Location, character: char) -> Diagnostic {
    let code = u32::from(character);
    Diagnostic::new(
        Rule::HiddenText,
        location,
        format!("this text holds U+{code:04X}, which a model reads and a reviewer does not see"),
        "delete the invisible characters",
    )
}

/// The first character that hides something. Some are honest beside the scripts that need them.
fn hidden_character(text: &str) -> Option<char> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    if text.bytes().all(is_plain) {
        return None;
    }

    let has_right_to_left = text.contains(|c: char| ('\u{0590}'..='\u{08FF}').contains(&c));
    let mut before = ' ';
    for c in text.chars() {
        let hides = if is_direction_mark(c) {
            !has_right_to_left
        } else if is_modifier(c) {
            before.is_ascii() || is_modifier(before)
        } else {
            text::is_invisible(c)
        };
        if hides {
            return Some(c);
        }
        before = c;
    }
    None
}

fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{200E}' | '\u{200F}')
}

/// A joiner or a variation selector, which changes the look of the character before it.
fn is_modifier(c: char) -> bool {
    matches!(c, '\u{200C}' | '\u{200D}' | '\u{FE00}'..='\u{FE0D}' | '\u{E0100}'..='\u{E01EF}')
}
