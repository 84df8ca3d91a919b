//! Which clauses of a route's rules apply to a tool.

use super::names::inputs_for_rule;
use crate::catalog::Tool;
use crate::policy::{Clause, Route, RouteRule, Setting};

/// A clause that a tool must fit.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    /// The index of its rule in the route.
    pub rule: usize,
    pub clause: &'a Setting<Clause>,
}

/// All clauses of each rule whose `match` picks the tool, and those of each rule without `match`
/// whose input the tool has.
pub fn clauses_for<'a>(tool: Tool<'_>, route: &'a Route) -> Vec<Applied<'a>> {
    let mut applied = Vec::new();
    for (index, rule) in route.rules.iter().enumerate() {
        for clause in &rule.clauses {
            if applies(rule, &clause.value, tool) {
                applied.push(Applied {
                    rule: index,
                    clause,
                });
            }
        }
    }
    applied
}

pub fn applies(rule: &RouteRule, clause: &Clause, tool: Tool<'_>) -> bool {
    match (&rule.selector, clause.input()) {
        (Some(selector), _) => tool.operation.is_picked_by(selector),
        (None, Some(input)) => has_input(tool, input),
        (None, None) => true,
    }
}

/// An input that cannot be judged counts, so that it hides the tool and is not skipped.
fn has_input(tool: Tool<'_>, name: &str) -> bool {
    match inputs_for_rule(tool, name) {
        Ok(found) => !found.is_empty(),
        Err(_) => true,
    }
}

/// The name that the model calls a tool by on this route.
pub(super) fn name_on<'a>(route: &'a Route, tool: Tool<'a>) -> &'a str {
    for rule in &route.rules {
        for clause in &rule.clauses {
            if let Clause::Rename(name) = &clause.value
                && applies(rule, &clause.value, tool)
            {
                return name;
            }
        }
    }
    tool.name()
}
