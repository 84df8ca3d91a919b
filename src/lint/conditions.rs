//! Approval conditions that are valid, but do not hold what their author meant them to.

use serde_json::Value;

use super::Linter;
use crate::acc::{Operator, WrittenCondition};
use crate::catalog::{Tests, Tool, probes};
use crate::contract::{ApprovalRule, Outcome, Sent};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::Types;
use crate::{text, value};

pub(super) fn check(linter: &mut Linter<'_>) {
    for tool in linter.project.catalog.tools() {
        for (rule, written) in tool.rules().iter().zip(&tool.declaration.conditions) {
            let findings = [
                evadable(tool, rule, written),
                threshold_on_text(tool, rule, written),
                exists_with_false(tool, rule, written),
                dead(tool, rule, written).or_else(|| misspelt_member(tool, rule, written)),
            ];
            for finding in findings.into_iter().flatten() {
                linter.findings.add(finding, Some(tool.operation), None);
            }
        }
    }
}

/// A condition such as `amount > 100`, where a call need not give an amount.
fn evadable(tool: Tool<'_>, rule: &ApprovalRule, written: &WrittenCondition) -> Option<Diagnostic> {
    let condition = &rule.condition;
    let has_default = rule.input.defaults.iter().any(|default| !default.is_null());
    if has_default || tool.declaration.needs_approval || !condition.operator.needs_argument() {
        return None;
    }
    let gap = if may_omit(tool, rule) {
        "left out"
    } else if rule.input.types.contains(Types::NULL) {
        "null"
    } else {
        return None;
    };

    let param = &condition.param;
    Some(Diagnostic::new(
        Rule::ConditionEvadable,
        tool.operation.spec.tree.locate(written.param_at),
        format!("`{param}` may be {gap}, and then `{condition}` cannot be decided"),
        "make it required and not nullable, or give it a `default`; \
         reach holds such a call, but other runtimes may not",
    ))
}

/// A condition such as `amount > 100`, where the amount may be given as `"5.00"`.
fn threshold_on_text(
    tool: Tool<'_>,
    rule: &ApprovalRule,
    written: &WrittenCondition,
) -> Option<Diagnostic> {
    let condition = &rule.condition;
    let may_be_text = rule.input.types.contains(Types::STRING);
    if !may_be_text || !condition.operator.is_ordering() || tool.declaration.needs_approval {
        return None;
    }
    let param = &condition.param;
    Some(Diagnostic::new(
        Rule::ConditionText,
        tool.operation.spec.tree.locate(written.param_at),
        format!(
            "`{param}` may be sent as text, which `{condition}` cannot compare, \
             so such a call always needs approval"
        ),
        "move the limit to a route's `hold_unless`, which reads decimal text too, \
         or make the input a number",
    ))
}

/// `op: exists` with `value: false`, which reads as the opposite of what it does.
fn exists_with_false(
    tool: Tool<'_>,
    rule: &ApprovalRule,
    written: &WrittenCondition,
) -> Option<Diagnostic> {
    let condition = &rule.condition;
    if condition.operator != Operator::Exists || condition.value != Some(Value::Bool(false)) {
        return None;
    }
    let param = &condition.param;
    Some(Diagnostic::new(
        Rule::IgnoredConstraint,
        tool.operation.spec.tree.locate(written.value_at),
        format!("`exists` ignores `value`, so this asks for approval when `{param}` is given"),
        "delete `value`; to ask for approval when it is left out, use `!=`, or make it required",
    ))
}

/// A condition that no valid call matches.
fn dead(tool: Tool<'_>, rule: &ApprovalRule, written: &WrittenCondition) -> Option<Diagnostic> {
    let matches_when_omitted =
        may_omit(tool, rule) && rule.judge(Sent::Nothing) == Outcome::Matches;
    if matches_when_omitted || matches_some_value(tool, rule) {
        return None;
    }
    let condition = &rule.condition;
    let param = &condition.param;
    let valid = tool.arguments().schema.enum_at(&rule.input.path);
    Some(Diagnostic::new(
        Rule::ConditionDead,
        tool.operation.spec.tree.locate(written.value_at),
        format!("`{condition}` can never match, given the schema of `{param}`"),
        value::with_valid_values("correct the value, or the schema's bounds or enum", &valid),
    ))
}

/// `eur` in `in: [USD, eur]`, where the input's enum has `EUR`.
fn misspelt_member(
    tool: Tool<'_>,
    rule: &ApprovalRule,
    written: &WrittenCondition,
) -> Option<Diagnostic> {
    let condition = &rule.condition;
    if condition.operator != Operator::In {
        return None;
    }
    let listed = condition.value.as_ref()?.as_array()?;
    let schema = &tool.arguments().schema.root;
    let allowed = tool
        .definitions()
        .intended_at(schema, &rule.input.path)
        .values?;

    let unlisted = texts_missing_from(&allowed, listed);
    for member in texts_missing_from(listed, &allowed) {
        if let Some(meant) = text::nearest(member, unlisted.iter().copied()) {
            let param = &condition.param;
            return Some(Diagnostic::new(
                Rule::ConditionDead,
                tool.operation.spec.tree.locate(written.value_at),
                format!("`{member}` can never match, given the enum of `{param}`"),
                value::with_valid_values(&format!("did you mean `{meant}`?"), &allowed),
            ));
        }
    }
    None
}

fn texts_missing_from<'a>(values: &'a [Value], others: &[Value]) -> Vec<&'a str> {
    let missing = values.iter().filter(|value| !others.contains(value));
    missing.filter_map(Value::as_str).collect()
}

fn may_omit(tool: Tool<'_>, rule: &ApprovalRule) -> bool {
    let schema = &tool.arguments().schema.root;
    tool.definitions().may_omit(schema, &rule.input.path)
}

fn matches_some_value(tool: Tool<'_>, rule: &ApprovalRule) -> bool {
    let schema = &tool.arguments().schema.root;
    let domain = tool.definitions().intended_at(schema, &rule.input.path);
    let tests = Tests {
        conditions: vec![&rule.condition],
        ..Tests::default()
    };
    let mut candidates = probes(&tests, &[&domain]);

    if rule.condition.operator == Operator::Contains
        && let Some(wanted) = &rule.condition.value
        && !can_be_item(tool, rule, wanted)
    {
        candidates.retain(|candidate| !candidate.is_array());
    }
    let mut outcomes = candidates
        .iter()
        .map(|value| rule.judge(Sent::Value(value)));
    outcomes.any(|outcome| outcome == Outcome::Matches)
}

/// Whether the rule's input, as a list, may hold `wanted`.
fn can_be_item(tool: Tool<'_>, rule: &ApprovalRule, wanted: &Value) -> bool {
    let definitions = tool.definitions();
    let item_schemas = tool.arguments().schema.items_at(&rule.input.path);
    item_schemas.is_empty()
        || item_schemas
            .iter()
            .any(|schema| definitions.intended_at(schema, &[]).admits(wanted))
}
