//! What the ledger is told about a call before it is sent.

use serde_json::{Value, json};

use super::call::Judged;
use super::ledger::{Attempt, Likeness};
use super::route::{Known, Plan};
use super::{audit, sameness};
use crate::contract::{Contract, Naming, Terms};
use crate::decision::Verdict;
use crate::openapi::{Template, scalar};
use crate::{request, text, value};

/// The digests made here are stored in ledgers, where they keep refusals and unknown outcomes
/// standing across releases. What goes into them must never change.
pub(super) fn describe(plan: &Plan, judged: &Judged<'_>) -> Attempt {
    let settings = plan.common.settings();
    let terms = &judged.contract.terms;
    let inputs = &judged.call.inputs;
    let upstream = plan.upstreams.url_for(terms);
    let endpoint = terms.endpoint.shape();
    let holds = match judged.decision.verdict {
        Verdict::Hold => judged.decision.reasons.clone(),
        Verdict::Allow | Verdict::Deny => Vec::new(),
    };

    let mut sameness = String::new();
    let mut sameness_in_format_1 = String::new();
    if terms.writes() {
        sameness = sameness::digest(terms, inputs);
        sameness_in_format_1 = value::digest(&json!([endpoint, inputs]));
    }

    Attempt {
        who: judged.who.clone(),
        upstream: upstream.to_owned(),
        sameness,
        sameness_in_format_1,
        likeness: Likeness {
            scope: terms.scope.clone(),
            endpoint,
            all_values: bare_values(inputs),
            supplied_values: bare_values(&supplied(terms, inputs)),
        },
        arrived_at: judged.arrived_at,
        holds,
        preview: preview(judged, upstream),
        outcome_preview: terms.writes().then(|| outcome_preview(judged)),
        arguments: judged.logged_arguments(),
        is_sensitive: terms.is_sensitive,
        is_write: terms.writes(),
        is_idempotent: terms.is_idempotent,
        timeout_ms: terms.timeout(),
        rate_limit: terms.rate_limit.clone(),
        budget: plan.route.budget.clone(),
        contributions: plan.sums.contributions(terms, &judged.who, inputs),
        approval_ttl_seconds: settings.approval_ttl_seconds,
        repeat_window_seconds: settings.repeat_window_seconds,
        max_pending: settings.max_pending,
        is_from_anyone: plan.known == Known::AsAnyone,
        notifies: settings.notify.is_some(),
    }
}

/// For a person who decides the call: all that will be sent, except the credentials.
fn preview(judged: &Judged<'_>, upstream: &str) -> Value {
    let inputs = &judged.call.inputs;
    let request = &judged.call.request;
    let shown = json!({
        "method": request.method.as_str(),
        "url": format!("{upstream}{}", request.path),
        "headers": request.headers,
        "body": request::body_value(&judged.contract.terms.arguments, inputs),
    });
    json!({"prompt": prompt(judged.contract, inputs), "request": shown})
}

/// For a person who must find the write in the business system.
fn outcome_preview(judged: &Judged<'_>) -> Value {
    json!({
        "arguments": audit::for_the_trail(&judged.call.inputs),
        "idempotency_key": judged.idempotency_key,
        "sensitive": judged.contract.terms.is_sensitive,
    })
}

/// The inputs without those that reach fills in: the bound ones, and defaults that were judged.
fn supplied(terms: &Terms, inputs: &Value) -> Value {
    let mut supplied = inputs.clone();
    for bound in &terms.binding.inputs {
        value::remove(&mut supplied, &bound.path);
    }
    for default in terms.judged_defaults(&json!({})) {
        if value::at(inputs, default.path) == Some(default.value) {
            value::remove(&mut supplied, default.path);
        }
    }
    supplied
}

/// A digest of the values alone, which is the same through a tool that names or nests them
/// otherwise.
fn bare_values(inputs: &Value) -> String {
    let mut leaves = Vec::new();
    let mut waiting = vec![inputs];
    while let Some(next) = waiting.pop() {
        match next {
            Value::Array(items) => waiting.extend(items),
            Value::Object(members) => waiting.extend(members.values()),
            Value::Null => {}
            leaf => leaves.push(scalar(leaf)),
        }
    }
    leaves.sort();
    value::digest(&json!(leaves))
}

/// The approval prompt with the call's values in it.
fn prompt(contract: &Contract, inputs: &Value) -> Option<String> {
    let value_of = |name: &str| {
        let found = contract.terms.arguments.find(name, Naming::Exact);
        let declared = found.iter().find_map(|one| value::at(inputs, &one.path));
        match declared.or(inputs.get(name)) {
            Some(given) => text::clip(&scalar(given), 200).into_owned(),
            None => format!("{{{name}}}"),
        }
    };
    let prompt = contract.text.prompt.as_deref()?;
    Some(Template(prompt).fill(value_of))
}
