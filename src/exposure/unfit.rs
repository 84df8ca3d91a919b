//! The findings for a rule that cannot be applied.

use super::clauses::name_on;
use super::reason::Obstacle;
use crate::catalog::{Tool, input_names};
use crate::contract::Naming;
use crate::diagnostic::{Diagnostic, Rule};
use crate::policy::{Clause, Route, Setting};
use crate::{text, value};

/// Why a clause cannot be applied to a tool.
pub(super) enum Misfit<'a> {
    NoInput(&'a str),
    NotTopLevel(&'a str),
    Obstructed(Obstacle),
    /// A call would be denied for the pinned value, with these words.
    Unsendable(String),
    NeverFits,
    NoNumber,
    /// Another rule gives the tool another name or description.
    Conflict,
    /// This many tools are picked, where there must be one.
    PicksSeveral(usize),
    /// The name in the spec of the other tool that has this name on the route.
    Clash(&'a str),
}

pub(super) fn on_tool(
    route: &Route,
    tool: Tool<'_>,
    clause: &Setting<Clause>,
    misfit: &Misfit<'_>,
) -> Diagnostic {
    let key = clause.value.key();
    let input = clause.value.input().unwrap_or_default();
    let problem = match misfit {
        Misfit::NoInput(name) => format!("it has no input `{name}` for `{key}`"),
        Misfit::NotTopLevel(name) => format!("`{name}` is inside another of its inputs"),
        Misfit::Obstructed(Obstacle::OpaqueBody) if input.is_empty() => {
            format!("`{key}` cannot trim a body that is passed as one string")
        }
        Misfit::Obstructed(obstacle) if input.is_empty() => {
            format!("`{key}` cannot be applied, as {obstacle}")
        }
        Misfit::Obstructed(obstacle) => {
            format!("`{key}` cannot be applied to `{input}`, as {obstacle}")
        }
        Misfit::Unsendable(why) => format!("the pin for `{input}` cannot be sent: {why}"),
        Misfit::NeverFits => format!("no valid call fits `{}`", clause.value),
        Misfit::NoNumber => format!("`{input}` is never a number, so it has no total"),
        Misfit::Conflict => format!("two rules give it a different `{key}`"),
        Misfit::PicksSeveral(count) => {
            format!("`{key}` is for one tool, and its `match` picks {count}")
        }
        Misfit::Clash(other) => format!("`{}` and `{other}` get the same name", tool.name()),
    };
    let message = format!(
        "route `{}` cannot show `{}`: {problem}",
        route.name,
        name_on(route, tool)
    );
    let help = help(tool, &clause.value, misfit);
    Diagnostic::new(Rule::RuleUnfit, clause.location.clone(), message, help)
}

fn help(tool: Tool<'_>, clause: &Clause, misfit: &Misfit<'_>) -> String {
    let is_list = matches!(clause, Clause::Arguments(_));
    let fixed = match misfit {
        Misfit::NoInput(name) => {
            let known = input_names(tool.arguments());
            let otherwise = "correct the name, or leave this tool out of the rule's `match`";
            return text::suggest(name, known.iter().map(String::as_str), otherwise);
        }
        Misfit::NotTopLevel(_) => "`arguments` lists top-level inputs; name the one that holds it",
        Misfit::Obstructed(Obstacle::RefusesPin) => {
            let fix =
                "pin a value that the spec allows; if the input is text, put a number in quotes";
            return with_valid_values(fix, tool, clause);
        }
        Misfit::Unsendable(_) => "pin a value that the model would be allowed to give",
        Misfit::Obstructed(Obstacle::OpaqueBody) if is_list => {
            "list `body` to keep all of it, or leave this tool out of the rule"
        }
        Misfit::Obstructed(Obstacle::BoundTwice) => "keep one `pin` or `bind` for this input",
        Misfit::Obstructed(_) | Misfit::NoNumber => {
            "leave this tool out of the rule with `match`, or out of the route with `except`"
        }
        Misfit::NeverFits => {
            let fix = "compare the constraint with the input's type, bounds and `enum`";
            return with_valid_values(fix, tool, clause);
        }
        Misfit::Conflict => "keep one of them",
        Misfit::PicksSeveral(_) => {
            "give each tool a rule of its own, with `match: {tools: [NAME]}`"
        }
        Misfit::Clash(_) => "choose a name that no other tool of the route has",
    };
    fixed.to_owned()
}

/// `fix`, followed by the enum of the input that `clause` names, if it has one.
fn with_valid_values(fix: &str, tool: Tool<'_>, clause: &Clause) -> String {
    let arguments = tool.arguments();
    let mut values = Vec::new();
    for found in arguments.find(clause.input().unwrap_or_default(), Naming::Loose) {
        values.extend(arguments.schema.enum_at(&found.path));
    }
    value::with_valid_values(fix, &values)
}

/// For a rule without `match` that names an input which none of the route's `tools` has.
pub(super) fn on_route(route: &Route, tools: &[Tool<'_>], clause: &Setting<Clause>) -> Diagnostic {
    let input = clause.value.input().unwrap_or_default();
    let message = format!(
        "route `{}` cannot show any tool: none has an input `{input}` for `{}`",
        route.name,
        clause.value.key()
    );
    let mut known: Vec<String> = Vec::new();
    for tool in tools {
        known.extend(input_names(tool.arguments()));
    }
    let otherwise = "correct the name; delete it only if no tool will take this input";
    let help = text::suggest(input, known.iter().map(String::as_str), otherwise);
    Diagnostic::new(Rule::RuleUnfit, clause.location.clone(), message, help)
}
