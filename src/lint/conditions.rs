//! Approval conditions that are valid, but do not hold what their author meant them to.

use serde_json::Value;

use super::Linter;
use crate::acc::Operator;
use crate::catalog::{ApprovalRule, Outcome, Tool, probes};
use crate::diagnostic::Rule;
use crate::schema::{Definitions, Types};
use crate::text;

pub(super) fn check(linter: &mut Linter<'_>) {
    for tool in linter.project.catalog.tools() {
        let (tree, schema) = (&tool.operation.spec.tree, &tool.arguments().schema);
        for rule in &tool.interface.rules {
            let condition = &rule.condition;
            let may_omit = tool.definitions().may_omit(schema, &rule.path);
            let has_gap = (may_omit || rule.types.overlaps(Types::NULL))
                && rule.defaults.iter().all(Value::is_null);
            if has_gap && condition.operator.needs_argument() && !tool.declaration.needs_approval {
                let message = format!(
                    "`{}` may be {}, and then `{condition}` has no answer",
                    condition.param,
                    if may_omit { "left out" } else { "null" }
                );
                let help = "make it required and not nullable, or give it a `default`; reach holds such a call, but other runtimes may not";
                linter.findings.on_tool(
                    tool,
                    Rule::ConditionEvadable,
                    tree.locate(condition.param_at),
                    message,
                    help,
                );
            }
            if condition.operator == Operator::Exists && condition.value == Some(Value::Bool(false))
            {
                let message = format!(
                    "`exists` ignores `value`, so this holds the calls that give `{}`",
                    condition.param
                );
                let help = "delete `value`; to hold the calls that leave it out, use `!=`, or make it required";
                linter.findings.on_tool(
                    tool,
                    Rule::IgnoredConstraint,
                    tree.locate(condition.value_at),
                    message,
                    help,
                );
            }
            let matches_when_omitted = may_omit && rule.judge(None) == Outcome::Matches;
            if !matches_when_omitted && !can_match(tool, rule) {
                let message = format!(
                    "`{condition}` can never match, given the schema of `{}`",
                    condition.param
                );
                linter.findings.on_tool(
                    tool,
                    Rule::ConditionDead,
                    tree.locate(condition.value_at),
                    message,
                    "correct the value, or the schema's bounds or enum",
                );
            } else if let Some((member, meant)) = misspelt_member(tool, rule) {
                let message = format!(
                    "`{member}` can never match, given the enum of `{}`",
                    condition.param
                );
                let (at, help) = (
                    tree.locate(condition.value_at),
                    format!("did you mean `{meant}`?"),
                );
                linter
                    .findings
                    .on_tool(tool, Rule::ConditionDead, at, message, help);
            }
        }
    }
}

/// A member of an `in` list that is nearly a value of the enum which the list lacks, and that value.
fn misspelt_member<'a>(tool: Tool<'_>, rule: &'a ApprovalRule) -> Option<(&'a str, String)> {
    let members = rule
        .condition
        .value
        .as_ref()
        .filter(|_| rule.condition.operator == Operator::In)?
        .as_array()?;
    let values = tool
        .definitions()
        .intended_at(&tool.arguments().schema, &rule.path)
        .values?;
    let unlisted = || {
        values
            .iter()
            .filter(|value| !members.contains(value))
            .filter_map(Value::as_str)
    };
    let mut strangers = members
        .iter()
        .filter(|member| !values.contains(member))
        .filter_map(Value::as_str);
    strangers.find_map(|member| Some((member, text::nearest(member, unlisted())?.to_owned())))
}

fn can_match(tool: Tool<'_>, rule: &ApprovalRule) -> bool {
    let (definitions, schema) = (tool.definitions(), &tool.arguments().schema);
    let mut candidates = probes(
        &[&rule.condition],
        &[&definitions.intended_at(schema, &rule.path)],
    );
    if let Some(part) = rule
        .condition
        .value
        .as_ref()
        .filter(|_| rule.condition.operator == Operator::Contains)
    {
        let items = Definitions::parts(
            &definitions.alternatives(&definitions.declared_at(schema, &rule.path)),
            None,
        );
        let is_possible_item = items.is_empty()
            || items
                .iter()
                .any(|items| definitions.intended_at(items, &[]).admits(part));
        candidates.retain(|candidate| is_possible_item || !candidate.is_array());
    }
    candidates
        .iter()
        .any(|candidate| rule.judge(Some(candidate)) == Outcome::Matches)
}
