//! Calls that do not meet a route's `deny_unless`, `hold_unless` or `total`.

use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{Literally, Requirement, Sent, Terms};
use crate::{text, value};

const MAX_DESCRIPTION: usize = 300;

pub(super) fn to_deny(terms: &Terms, inputs: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for needed in unmet(&terms.deny_unless, inputs) {
        let message = format!("this route denies a call unless `{needed}`");
        reasons.push(Reason::new(Code::ConstraintFailed, message));
    }
    reasons
}

/// Whether `deny_unless` lets the argument at a JSON Pointer be `candidate`. The schema that the
/// model is shown has no other values in its enums, so a denial must not list them either.
pub(super) fn permits(terms: &Terms, pointer: &str, candidate: &Value) -> bool {
    for requirement in &terms.deny_unless {
        // A requirement on a list, `/tags`, judges its items too, such as `/tags/0`.
        let judged = value::pointer(&requirement.input.path);
        let applies = pointer == judged || pointer.starts_with(&format!("{judged}/"));
        if applies && !requirement.is_met(Sent::Value(candidate), &Literally) {
            return false;
        }
    }
    true
}

pub(super) fn to_hold(terms: &Terms, inputs: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for needed in unmet(&terms.approval.hold_unless, inputs) {
        let message = format!("this route holds a call unless `{needed}`");
        reasons.push(Reason::new(Code::RouteHold, message));
    }

    // There is no ledger here, so each call is judged as if it were the first.
    for total in &terms.totals {
        let name = &total.name;
        let ceiling = &total.ceiling;
        let message = match total.amount_in(inputs) {
            Some(amount) if amount <= ceiling.max => continue,
            Some(_) => format!("`{name}` would take its total above {ceiling}"),
            None => format!(
                "`{name}` counts towards a total of at most {ceiling}, \
                 but the call gives no number for it"
            ),
        };
        reasons.push(Reason::new(Code::TotalExceeded, message));
    }
    reasons
}

/// The requirements that a call does not meet, in words. The call's values are left out, since
/// messages reach the audit trail.
fn unmet(requirements: &[Requirement], inputs: &Value) -> Vec<String> {
    let mut descriptions: Vec<String> = Vec::new();
    for requirement in requirements {
        if requirement.is_met(requirement.input.sent_in(inputs), &Literally) {
            continue;
        }
        let words = text::clip(&requirement.to_string(), MAX_DESCRIPTION).into_owned();
        if !descriptions.contains(&words) {
            descriptions.push(words);
        }
    }
    descriptions
}
