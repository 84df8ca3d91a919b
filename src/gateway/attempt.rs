//! What the ledger is told about a call before it is sent.

use serde_json::{Value, json};

use super::audit;
use super::ledger::{Attempt, Who};
use super::request::Request;
use crate::acc::Rate;
use crate::contract::{Contract, Naming, Terms};
use crate::decider::Decision;
use crate::decision::Verdict;
use crate::openapi::{Template, scalar};
use crate::{text, value};

/// What the route and the gateway add to the contract.
pub(super) struct Surroundings<'a> {
    pub who: Who,
    pub upstream: &'a str,
    pub budget: Option<&'a Rate>,
    pub approval_ttl_seconds: u64,
}

/// The digests made here are stored in ledgers, where they keep refusals and unknown outcomes
/// standing across releases. What goes into them must never change.
pub(super) fn describe(
    contract: &Contract,
    decision: &Decision,
    request: &Request,
    surroundings: Surroundings<'_>,
) -> Attempt {
    let terms = &contract.terms;
    let inputs = &decision.inputs;
    let endpoint = terms.endpoint.shape();
    let holds = match decision.verdict {
        Verdict::Hold => decision.reasons.clone(),
        Verdict::Allow | Verdict::Deny => Vec::new(),
    };
    let logged_arguments = if terms.is_sensitive {
        None
    } else {
        Some(audit::without_secrets(inputs.clone()))
    };

    Attempt {
        who: surroundings.who,
        upstream: surroundings.upstream.to_owned(),
        scope: terms.scope.clone(),
        request: value::digest(&json!([endpoint, inputs])),
        endpoint,
        all_values: bare_values(inputs),
        supplied_values: bare_values(&supplied(terms, inputs)),
        holds,
        preview: json!({"prompt": prompt(contract, inputs), "request": request.preview()}),
        arguments: logged_arguments,
        is_sensitive: terms.is_sensitive,
        is_write: !terms.is_readonly,
        is_idempotent: terms.is_idempotent,
        timeout_ms: terms.timeout(),
        rate_limit: terms.rate_limit.clone(),
        budget: surroundings.budget.cloned(),
        approval_ttl_seconds: surroundings.approval_ttl_seconds,
    }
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
