//! The text and examples that a model or an approver reads.

use super::Linter;
use crate::catalog::{Naming, Tool};
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::Template;
use crate::schema::Validator;
use crate::source::Node;
use crate::text;

pub(super) fn check(linter: &mut Linter<'_>) {
    let catalog = &linter.project.catalog;
    for tool in catalog.tools() {
        let (operation, tree) = (tool.operation, &tool.operation.spec.tree);
        if matches!(tool.interface.description.as_str(), "" | "Deprecated.") {
            let message = format!(
                "`{}` has no description, so a model cannot tell when to use it",
                tool.name()
            );
            linter.findings.on_tool(
                tool,
                Rule::MissingDescription,
                operation.location(),
                message,
                "add a `summary`",
            );
        }
        examples(linter, tool);
        placeholders(linter, tool);
        let fields = tree.value_at(operation.at).layers().ok();
        let own = ["summary", "description"]
            .into_iter()
            .filter_map(|name| fields.as_ref()?.get(name));
        let guidance = [
            "guidance.when_to_use",
            "guidance.returns",
            "approval.prompt",
        ]
        .into_iter()
        .filter_map(|field| tool.declaration.spot(field));
        let spots = guidance.chain(tool.declaration.examples.iter().map(|(_, spot)| *spot));
        for finding in own
            .chain(spots.map(|spot| tree.value_at(spot)))
            .filter_map(hidden_text)
        {
            linter.findings.add(finding, Some(operation), None);
        }
    }
    for spec in &catalog.specs {
        spec.texts
            .iter()
            .filter_map(|id| hidden_text(spec.tree.node(*id)))
            .for_each(|finding| linter.findings.add(finding, None, None));
    }
}

fn examples<'a>(linter: &mut Linter<'a>, tool: Tool<'a>) {
    if tool.declaration.examples.is_empty() {
        return;
    }
    let validator = Validator::new(tool.definitions(), &tool.arguments().schema);
    for (example, spot) in &tool.declaration.examples {
        let arguments = tool.arguments().translate(example);
        let Some(fault) = validator.faults(&arguments).into_iter().next() else {
            continue;
        };
        // An example may rightly leave out what a route binds.
        if !linter
            .offers_of(tool)
            .iter()
            .any(|offer| !offer.bound.is_empty() && offer.validator().accepts(&arguments))
        {
            let location = tool.operation.spec.tree.locate(*spot);
            linter.findings.on_tool(
                tool,
                Rule::InvalidExample,
                location,
                format!("this example would be denied: {fault}"),
                "correct it",
            );
        }
    }
}

fn placeholders(linter: &mut Linter<'_>, tool: Tool<'_>) {
    let arguments = tool.arguments();
    for name in Template(tool.declaration.prompt.as_deref().unwrap_or_default()).placeholders() {
        if arguments.get(name).is_none()
            && arguments
                .find(name, Naming::Exact, tool.definitions())
                .iter()
                .all(|found| found.is_inside_array)
        {
            let inputs = || {
                arguments
                    .list
                    .iter()
                    .filter_map(|argument| argument.input.as_deref())
            };
            let help = text::suggest(
                name,
                inputs(),
                "name an input, as a condition's `param` does",
            );
            let message = format!("`{{{name}}}` is not an input of this operation");
            linter.findings.on_tool(
                tool,
                Rule::PromptPlaceholder,
                tool.operation.locate("approval.prompt"),
                message,
                help,
            );
        }
    }
}

/// The first character that hides something. Joiners, marks and selectors are honest beside the scripts that need them.
fn hidden_character(text: &str) -> Option<char> {
    if text
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t'))
    {
        return None;
    }
    let is_modifier = |c: char| matches!(c, '\u{200C}' | '\u{200D}' | '\u{FE00}'..='\u{FE0D}' | '\u{E0100}'..='\u{E01EF}');
    let has_right_to_left = text.contains(|c: char| ('\u{0590}'..='\u{08FF}').contains(&c));
    let hides = |&(before, c): &(char, char)| match c {
        '\u{200E}' | '\u{200F}' => !has_right_to_left,
        _ if is_modifier(c) => before.is_ascii() || is_modifier(before),
        _ => text::is_invisible(c),
    };
    std::iter::once(' ')
        .chain(text.chars())
        .zip(text.chars())
        .find(hides)
        .map(|(_, c)| c)
}

fn hidden_text(node: Node<'_>) -> Option<Diagnostic> {
    let Some(text) = node.as_str() else {
        return node
            .items()
            .chain(node.members().flat_map(|member| [member.key, member.value]))
            .find_map(hidden_text);
    };
    let message = format!(
        "this text holds U+{:04X}, which a model reads and a reviewer does not see",
        u32::from(hidden_character(text)?)
    );
    Some(Diagnostic::new(
        Rule::HiddenText,
        node.tree().locate(node.spot()),
        message,
        "delete the invisible characters",
    ))
}
