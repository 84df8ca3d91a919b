//! Whether a contract allows a call that does not fit some requirements.
//!
//! A call is ALLOW only if each input passes its own rules. So there is no such call if some input
//! can never pass, or if each input fits whenever it passes. Otherwise one is searched for.

use std::sync::Arc;

use serde_json::Value;

use super::input::{Input, inputs};
use crate::calls::{Builder, Lead, MAX_ATTEMPTS, Passing, State, VARIANTS, candidates, example_id};
use crate::contract::{Contract, Literally, Requirement, SubjectNeed, Terms, Trusted};
use crate::decision::{Caller, Judge, Judgement, Proposal};
use crate::diagnostic::Witness;
use crate::openapi::scalar;
use crate::value;

/// The calls that a contract allows, and that do not fit.
#[derive(Clone)]
pub(super) enum Unfit {
    /// It is proved that there is none.
    NoCall,
    /// The decision allows this one.
    Call(Witness),
    /// No proof was found, and no call.
    Unproved,
}

/// False only if it is proved that no call is ALLOW, whoever makes it.
pub fn may_allow(terms: &Terms) -> bool {
    !allows_nothing(terms) && inputs(terms, &[]).iter().all(may_pass)
}

/// With no requirements, no call fits.
pub(super) fn find_unfit(contract: &Arc<Contract>, unless: &[Requirement]) -> Unfit {
    let terms = &contract.terms;
    if allows_nothing(terms) {
        return Unfit::NoCall;
    }
    let inputs = inputs(terms, unless);
    if !inputs.iter().all(may_pass) {
        return Unfit::NoCall;
    }
    if !unless.is_empty() && inputs.iter().all(fits_whenever_it_passes) {
        return Unfit::NoCall;
    }
    match search(contract, unless, &inputs) {
        Some(witness) => Unfit::Call(witness),
        None => Unfit::Unproved,
    }
}

fn allows_nothing(terms: &Terms) -> bool {
    terms.has_no_caller() || terms.approval.holds_every_call()
}

fn may_pass(input: &Input<'_>) -> bool {
    input.states.iter().any(|state| input.passes(state))
}

fn fits_whenever_it_passes(input: &Input<'_>) -> bool {
    let mut states = input.states.iter();
    states.all(|state| input.fits(state) || !input.passes(state))
}

fn search(
    contract: &Arc<Contract>,
    unless: &[Requirement],
    inputs: &[Input<'_>],
) -> Option<Witness> {
    let terms = &contract.terms;
    let mut passing = Vec::new();
    for input in inputs {
        let path = Some(input.path);
        let states = candidates(terms, path, &input.states);
        passing.push(Passing::new(path, states, |state| input.passes(state)));
    }

    let mut leads: Vec<Option<Lead<'_>>> = Vec::new();
    if unless.is_empty() {
        leads.push(None);
    }
    for (input, passing) in inputs.iter().zip(&passing) {
        let path = input.path;
        for state in &passing.states {
            if unless.is_empty() || !input.fits(state) {
                leads.push(Some(Lead { path, state }));
            }
        }
    }

    let builder = Builder::new(terms, &passing);
    let judge = Judge::new(contract.clone());
    for variant in 0..VARIANTS {
        for &lead in leads.iter().take(MAX_ATTEMPTS) {
            let caller = caller(terms, &passing, lead);
            if let Some(arguments) = builder.build(terms, lead, variant)
                && is_allowed_and_unfit(&judge, unless, &caller, &arguments)
            {
                return Some(Witness {
                    arguments,
                    subject: caller.subject,
                    tenant: caller.tenant,
                });
            }
        }
    }
    None
}

fn is_allowed_and_unfit(
    judge: &Judge,
    unless: &[Requirement],
    caller: &Caller,
    arguments: &Value,
) -> bool {
    let proposal = Proposal::from(arguments.clone());
    let Judgement::Allow { call } = judge.judge(caller, &proposal) else {
        return false;
    };

    // As a constraint sees the call: with the bound inputs, and before any default is added.
    let mut judged = arguments.clone();
    for bound in &judge.contract.terms.binding.inputs {
        if let Some(filled) = value::at(&call.inputs, &bound.path) {
            value::put(&mut judged, &bound.path, filled.clone());
        }
    }
    let is_met = |it: &Requirement| it.is_met(it.input.sent_in(&judged), &Literally);
    unless.is_empty() || !unless.iter().all(is_met)
}

/// A caller with only the ids that the call needs.
fn caller(terms: &Terms, passing: &[Passing<'_>], lead: Option<Lead<'_>>) -> Caller {
    let id = |from| chosen_id(terms, from, passing, lead).or_else(|| example_id(terms, from));
    let mut subject = id(Trusted::Subject);
    if terms.subject == SubjectNeed::Required {
        subject.get_or_insert("u1".to_owned());
    }
    Caller {
        subject,
        tenant: id(Trusted::Tenant),
    }
}

/// The id that puts a bound input in the lead's state, or else in one that passes.
fn chosen_id(
    terms: &Terms,
    from: Trusted,
    passing: &[Passing<'_>],
    lead: Option<Lead<'_>>,
) -> Option<String> {
    let is_filled_from_it = |path: &[String]| {
        let mut filled = terms.binding.filled_from(from);
        filled.any(|input| input.path == path)
    };
    if let Some(lead) = lead
        && is_filled_from_it(lead.path)
    {
        return as_id(lead.state);
    }
    let mut inputs = passing.iter();
    let input = inputs.find(|input| input.path.is_some_and(is_filled_from_it))?;
    let schema = &terms.arguments.schema;
    let is_valid = |state: &&State| match state {
        State::Given(given) => schema.may_take(input.path.unwrap_or_default(), given),
        _ => false,
    };
    input.states.iter().filter(is_valid).find_map(as_id)
}

/// None for a value that no caller could have as an id.
fn as_id(state: &State) -> Option<String> {
    let State::Given(given @ (Value::String(_) | Value::Number(_) | Value::Bool(_))) = state else {
        return None;
    };
    let id = scalar(given);
    Caller::is_id(&id).then_some(id)
}
