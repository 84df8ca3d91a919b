//! A tool's safeguards, as reach's own format and MCP's `_meta` give them to a host.
//!
//! What a route's rules add is written only where it is used.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::acc::Risk;
use crate::contract::{Contract, Limits, Requirement, Returns, Source, Terms, Total, Trusted};
use crate::exposure::Offer;
use crate::openapi::Place;
use crate::value;

/// What a host must enforce.
#[derive(Serialize, JsonSchema)]
pub(super) struct Governance<'a> {
    risk: Risk,
    readonly: bool,
    idempotent: bool,
    subject_required: bool,
    sensitive: bool,
    approval: Approval<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate_limit: Option<RateLimit<'a>>,
    /// Inputs that the host fills in, from trusted context or with a constant.
    bound: Vec<BoundJson>,
    /// A call is denied unless it fits each of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    deny_unless: Vec<ConstraintJson<'a>>,
    /// A call is held if it would take one of these sums above its `max`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    totals: Vec<TotalJson<'a>>,
    /// The dotted paths of a response that the model may read. Absent if it may read all.
    #[serde(skip_serializing_if = "Option::is_none")]
    returns: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct Approval<'a> {
    /// Also true where the route's `hold_at_risk`, or a rule's `hold`, applies.
    required: bool,
    when: Vec<When<'a>>,
    /// The route's `hold_unless`. A call is held unless it fits each of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<ConstraintJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<&'a str>,
}

/// What a route's rules add to a tool's own block, for a format that keeps the block as it is.
#[derive(Serialize)]
pub(super) struct RulesJson<'a> {
    hold: bool,
    hold_unless: Vec<ConstraintJson<'a>>,
    deny_unless: Vec<ConstraintJson<'a>>,
    totals: Vec<TotalJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    returns: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct When<'a> {
    param: &'a str,
    op: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    /// A JSON Pointer into the arguments.
    pointer: String,
}

#[derive(Serialize, JsonSchema)]
struct ConstraintJson<'a> {
    param: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    one_of: Option<&'a [Value]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<Value>,
    /// A regular expression that must match all of the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<&'a str>,
    optional: bool,
    /// A JSON Pointer into the arguments.
    pointer: String,
}

#[derive(Serialize, JsonSchema)]
struct TotalJson<'a> {
    param: &'a str,
    max: Value,
    window: &'a str,
    /// JSON Pointers into the arguments. The amount at each counts.
    pointers: Vec<String>,
    /// The same for all tools of this route that add to one sum.
    sum: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct RateLimit<'a> {
    count: u64,
    window: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct BoundJson {
    r#in: Place,
    /// Dotted, for a nested property.
    name: String,
    from: SourceJson,
    /// The constant, for a pin.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
}

/// What a bound input is filled from.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SourceJson {
    Subject,
    Tenant,
    Pin,
}

pub(super) fn bound(offer: &Offer<'_>) -> Vec<BoundJson> {
    let mut inputs = Vec::new();
    for bound in offer.bound() {
        inputs.push(BoundJson {
            r#in: bound.argument.place,
            name: bound.input(),
            from: match bound.from {
                Source::Caller(Trusted::Subject) => SourceJson::Subject,
                Source::Caller(Trusted::Tenant) => SourceJson::Tenant,
                Source::Pin(_) => SourceJson::Pin,
            },
            value: offer.contract.terms.binding.pin_at(&bound.path),
        });
    }
    inputs
}

/// None if no rule leaves a host anything to enforce.
pub(super) fn rules(terms: &Terms) -> Option<RulesJson<'_>> {
    let has_any = terms.approval.is_held_by_rule
        || terms.requirements().next().is_some()
        || !terms.totals.is_empty()
        || terms.returns.is_some();
    has_any.then(|| RulesJson {
        hold: terms.approval.is_held_by_rule,
        hold_unless: constraints(&terms.approval.hold_unless),
        deny_unless: constraints(&terms.deny_unless),
        totals: terms.totals.iter().map(total).collect(),
        returns: terms.returns.as_ref().map(Returns::dotted),
    })
}

pub(super) fn governance<'a>(offer: &'a Offer<'_>) -> Governance<'a> {
    let Contract { terms, text, .. } = &*offer.contract;
    let when = terms.approval.rules.iter().map(|rule| When {
        param: &rule.condition.param,
        op: rule.condition.operator.name(),
        value: rule.condition.value.as_ref(),
        label: rule.condition.label.as_deref(),
        pointer: value::pointer(&rule.input.path),
    });
    Governance {
        risk: terms.risk,
        readonly: terms.is_readonly,
        idempotent: terms.is_idempotent,
        subject_required: offer.needs_subject(),
        sensitive: terms.is_sensitive,
        approval: Approval {
            required: terms.approval.holds_every_call(),
            when: when.collect(),
            unless: constraints(&terms.approval.hold_unless),
            prompt: text.prompt.as_deref(),
        },
        timeout_ms: terms.timeout_ms,
        rate_limit: terms.rate_limit.as_ref().map(|rate| RateLimit {
            count: rate.count,
            window: &rate.window.text,
        }),
        bound: bound(offer),
        deny_unless: constraints(&terms.deny_unless),
        totals: terms.totals.iter().map(total).collect(),
        returns: terms.returns.as_ref().map(Returns::dotted),
    }
}

fn constraints(requirements: &[Requirement]) -> Vec<ConstraintJson<'_>> {
    let mut written = Vec::new();
    for requirement in requirements {
        let Limits {
            one_of,
            min,
            max,
            matches,
            is_optional,
        } = &requirement.constraint.limits;
        written.push(ConstraintJson {
            param: &requirement.name,
            one_of: one_of.as_deref(),
            min: min.as_ref().map(value::number),
            max: max.as_ref().map(value::number),
            matches: matches.as_ref().map(|pattern| pattern.written.as_str()),
            optional: *is_optional,
            pointer: value::pointer(&requirement.input.path),
        });
    }
    written
}

fn total(total: &Total) -> TotalJson<'_> {
    let inputs = total.inputs.iter();
    TotalJson {
        param: &total.name,
        max: value::number(&total.ceiling.max),
        window: &total.ceiling.window.text,
        pointers: inputs.map(|input| value::pointer(&input.path)).collect(),
        sum: &total.sum,
    }
}
