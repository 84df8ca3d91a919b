//! One tool's contract in two releases.
//!
//! Each struct is taken apart with every field named, so that a new field does not compile until it
//! is compared. Each comparison runs, whatever the others found.

use std::sync::Arc;

use super::bodies::Bodies;
use super::change::Finding;
use super::kind::Kind;
use super::sides::Sides;
use super::{
    approval, arguments, binding, conditioned, constraints, encoding, endpoint, guards, rates,
    returns, rivals, totals, withheld, wording,
};
use crate::contract::{Arguments, Binding, Contract, Guards, KeyGuards, SubjectNeed, Terms};
use crate::openapi::Responses;

pub(super) fn compare(contracts: Sides<&Arc<Contract>>, bodies: &Bodies) -> Vec<Finding> {
    if !contracts.differ() {
        return Vec::new();
    }
    let Contract {
        terms,
        text,
        responses,
    } = &**contracts.head;
    let both_terms = Sides::new(&contracts.base.terms, terms);

    let mut findings = wording::compare_text(Sides::new(&contracts.base.text, text));
    findings.extend(compare_responses(Sides::new(
        &contracts.base.responses,
        responses,
    )));
    if !both_terms.differ() {
        return findings;
    }
    findings.extend(compare_plain_terms(both_terms));
    findings.extend(endpoint::compare(both_terms.map(|terms| &*terms.endpoint)));
    let judged_inputs = conditioned::inputs(both_terms);
    findings.extend(approval::compare(contracts, &judged_inputs));
    findings.extend(constraints::compare(&judged_inputs));
    findings.extend(totals::compare(both_terms));
    findings.extend(compare_inputs(both_terms, bodies));
    findings.extend(compare_guards(both_terms));
    findings
}

/// A media type can pick an API's version. One that is only newly declared picks nothing new.
fn compare_responses(responses: Sides<&Responses>) -> Option<Finding> {
    let Responses {
        accept,
        // These are compared with the fields of a body, if the project asks for that.
        headers: _,
    } = responses.head;
    let was = responses.base.accept.as_ref()?;
    let now = accept.as_ref()?;
    (was != now).then(|| went(Kind::AcceptChanged, "`Accept`", was, now))
}

/// The terms that are one value each.
fn compare_plain_terms(terms: Sides<&Terms>) -> Vec<Finding> {
    let Sides { base, head } = terms;
    let Terms {
        scope,
        subject,
        risk,
        is_readonly,
        is_idempotent,
        is_sensitive,
        timeout_ms: _,
        rate_limit,
        returns,
        // `compare` hands each of these to a function of its own.
        endpoint: _,
        arguments: _,
        binding: _,
        deny_unless: _,
        approval: _,
        totals: _,
        guards: _,
    } = head;

    let mut findings = Vec::new();
    if *scope != base.scope {
        findings.push(went(Kind::ScopeRenamed, "its scope", &base.scope, scope));
    }
    findings.extend(compare_subject(base, *subject));
    if *risk != base.risk {
        let kind = if *risk < base.risk {
            Kind::RiskLowered
        } else {
            Kind::RiskRaised
        };
        findings.push(went(kind, "its risk", base.risk.name(), risk.name()));
    }
    findings.extend(READONLY.compare(base.is_readonly, *is_readonly));
    findings.extend(IDEMPOTENT.compare(base.is_idempotent, *is_idempotent));
    findings.extend(SENSITIVE.compare(base.is_sensitive, *is_sensitive));

    let timeouts = terms.map(Terms::timeout);
    if timeouts.differ() {
        let Sides { base, head } = timeouts;
        findings.push(went(Kind::TimeoutChanged, "`timeout_ms`", base, head));
    }
    let limits = Sides::new(base.rate_limit.as_ref(), rate_limit.as_ref());
    findings.extend(rates::RATE_LIMIT.compare(limits));
    let kept = Sides::new(base.returns.as_ref(), returns.as_ref());
    findings.extend(returns::compare(kept));
    findings
}

fn went<T: std::fmt::Display>(kind: Kind, what: &str, from: T, to: T) -> Finding {
    Finding::new(kind, format!("{what} went from `{from}` to `{to}`"))
}

/// A term that is true or false, and the kind of change for each way that it can go.
struct Flag {
    name: &'static str,
    added: Kind,
    dropped: Kind,
}

const READONLY: Flag = Flag {
    name: "`readonly`",
    added: Kind::ReadonlyAdded,
    dropped: Kind::ReadonlyDropped,
};

const IDEMPOTENT: Flag = Flag {
    name: "`idempotent`",
    added: Kind::IdempotentAdded,
    dropped: Kind::IdempotentDropped,
};

const SENSITIVE: Flag = Flag {
    name: "`sensitive`",
    added: Kind::SensitiveAdded,
    dropped: Kind::SensitiveDropped,
};

impl Flag {
    fn compare(&self, base: bool, head: bool) -> Option<Finding> {
        match (base, head) {
            (false, true) => Some(went(self.added, self.name, base, head)),
            (true, false) => Some(went(self.dropped, self.name, base, head)),
            (false, false) | (true, true) => None,
        }
    }
}

fn compare_subject(base: &Terms, now: SubjectNeed) -> Vec<Finding> {
    use SubjectNeed::{Anonymous, Optional, Required};

    let mut findings = Vec::new();
    match (base.subject, now) {
        (Required, Optional | Anonymous) => {
            let message = "callers without a subject now see it";
            findings.push(Finding::new(Kind::SubjectDropped, message));
        }
        (Optional | Anonymous, Required) => {
            findings.push(Finding::new(Kind::SubjectAdded, "it now needs a subject"));
        }
        (Required, Required) | (Optional | Anonymous, Optional | Anonymous) => {}
    }

    if base.has_no_caller() && now != Anonymous {
        let message =
            "it binds the subject, so it could not be called while the route was anonymous";
        findings.push(Finding::new(Kind::ToolAdded, message));
    }
    findings
}

fn compare_inputs(terms: Sides<&Terms>, bodies: &Bodies) -> Vec<Finding> {
    let Arguments { list, schema, body } = &*terms.head.arguments;
    let Binding {
        inputs,
        omitted,
        closed_body,
        remainder,
    } = &terms.head.binding;
    let was = &terms.base.arguments;
    let was_bound = &terms.base.binding;

    // The path's placeholders say which path input is which.
    let is_rewired = *list != was.list || terms.base.endpoint.path != terms.head.endpoint.path;
    let is_rebound = *inputs != was_bound.inputs
        || *omitted != was_bound.omitted
        || *closed_body != was_bound.closed_body;
    let is_reshaped = !schema.has_same_limits(&was.schema)
        || match (remainder, &was_bound.remainder) {
            (Some(now), Some(was)) => !now.has_same_limits(was),
            (now, was) => now.is_some() != was.is_some(),
        };

    let mut findings = Vec::new();
    if is_rewired || *body != was.body {
        findings.extend(encoding::compare(terms));
    }
    if is_rewired || is_rebound || is_reshaped {
        findings.extend(binding::compare(terms));
        findings.extend(arguments::compare(terms, bodies));
        findings.extend(withheld::compare(terms));
    }
    findings.extend(wording::compare_arguments(terms));
    findings
}

fn compare_guards(terms: Sides<&Terms>) -> Vec<Finding> {
    let Guards { names, keys, path } = &terms.base.guards;
    let KeyGuards {
        lookalikes,
        spreads,
    } = &**keys;

    let mut findings = Vec::new();
    findings.extend(guards::dropped_names(names, terms));
    if *keys != terms.head.guards.keys || terms.base.arguments.list != terms.head.arguments.list {
        findings.extend(guards::dropped_lookalikes(lookalikes, terms));
        findings.extend(guards::dropped_spreads(spreads, terms));
    }
    if *path != terms.head.guards.path {
        findings.extend(rivals::dropped(path.rivals(), terms));
    }
    findings
}
