//! Why a valid call needs approval.

use serde_json::Value;

use super::constraints;
use super::reason::{Code, Reason};
use crate::contract::{ApprovalRule, Outcome, Sent, Terms};

/// The reasons to hold a call, perhaps none. An error is a reason to deny it.
pub(super) fn reasons(terms: &Terms, inputs: &Value) -> Result<Vec<Reason>, Reason> {
    let mut reasons = Vec::new();
    if terms.approval.is_required {
        let message = "every call to this tool needs approval";
        reasons.push(Reason::new(Code::ApprovalRequired, message));
    }
    if terms.approval.is_held_at_risk {
        let message = format!("this route holds calls of {} risk", terms.risk.name());
        reasons.push(Reason::new(Code::RiskHold, message));
    }
    if terms.approval.is_held_by_rule {
        let message = "this route holds every call to this tool";
        reasons.push(Reason::new(Code::RouteHold, message));
    }

    for rule in terms.approval.rules.iter() {
        let sent = rule.input.sent_in(inputs);
        let outcome = terms.judge_condition(rule, sent);
        reasons.extend(for_condition(rule, sent, outcome)?);
    }
    reasons.extend(constraints::to_hold(terms, inputs));
    Ok(reasons)
}

fn for_condition(
    rule: &ApprovalRule,
    sent: Sent<'_>,
    outcome: Outcome,
) -> Result<Option<Reason>, Reason> {
    let condition = &rule.condition;
    let param = &condition.param;
    match outcome {
        Outcome::Passes => Ok(None),
        Outcome::Matches => {
            let message = match &condition.label {
                Some(label) => format!("`{condition}` matches: {label}"),
                None => format!("`{condition}` matches"),
            };
            Ok(Some(Reason::new(Code::ConditionMatched, message)))
        }
        Outcome::Undecided => {
            let cause = why_undecided(rule, sent);
            let message = format!("`{condition}` cannot be decided, as `{param}` {cause}");
            Ok(Some(Reason::new(Code::ConditionUndecided, message)))
        }
        Outcome::IllTyped => {
            let message = format!("`{param}` must be {}", rule.input.types);
            Err(Reason::new(Code::InvalidArguments, message))
        }
    }
}

/// Completes a sentence that starts with the input's name.
fn why_undecided(rule: &ApprovalRule, sent: Sent<'_>) -> &'static str {
    let is_threshold = rule.condition.operator.is_ordering();
    let has_text_default = rule.input.all_defaults().any(Value::is_string);
    match sent {
        Sent::Value(Value::String(_)) if is_threshold => "is text, and not a number",
        Sent::Nothing if is_threshold && has_text_default => {
            "is left out, and its default is text, and not a number"
        }
        _ => "has no value to compare",
    }
}
