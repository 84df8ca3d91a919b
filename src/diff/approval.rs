//! Which calls are held, in two releases.
//!
//! A call is held if any one input is, so each input can be judged alone. A call gets through if
//! one input passes rules that stopped it before, while every other input can pass too. Calls that
//! `deny_unless` refuses on either side are left to `constraints`.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::change::Finding;
use super::conditioned::{self, Input};
use super::kind::Kind;
use super::request::key_of;
use super::sides::Sides;
use super::witness;
use crate::calls::Stop;
use crate::contract::{Approval, Contract, JudgedInput, Terms};
use crate::value;

pub(super) fn compare(contracts: Sides<&Arc<Contract>>, inputs: &[Input<'_>]) -> Vec<Finding> {
    let terms = contracts.map(|contract| &contract.terms);

    let mut kinds = Vec::new();
    if lets_more_through(terms, inputs) {
        kinds.push(Kind::ApprovalLoosened);
    }
    if lets_more_through(terms.reversed(), &conditioned::inputs(terms.reversed())) {
        kinds.push(Kind::ApprovalTightened);
    }
    // Where no call fits both schemas, there is none to judge by. The change must still be told.
    let has_no_common_call = inputs
        .iter()
        .any(|it| it.admitted_states().next().is_none());
    if kinds.is_empty() && has_no_common_call && terms.map(as_written).differ() {
        if terms.base.approval.summary().is_none() || terms.head.approval.holds_every_call() {
            kinds.push(Kind::ApprovalTightened);
        } else {
            kinds.push(Kind::ApprovalLoosened);
        }
    }

    let mut findings = Vec::new();
    for kind in kinds {
        let mut finding = Finding::new(kind, message(terms));
        if kind == Kind::ApprovalLoosened {
            finding.witness = witness::find(contracts, inputs);
        }
        findings.push(finding);
    }
    findings
}

/// Whether some call is stopped harder in BASE than in HEAD.
fn lets_more_through(terms: Sides<&Terms>, inputs: &[Input<'_>]) -> bool {
    let always = terms.map(|terms| {
        let Approval {
            is_required,
            is_held_at_risk,
            is_held_by_rule,
            // `inputs` has these. They are run, not read, so each of their fields counts.
            rules: _,
            hold_unless: _,
        } = terms.approval;
        if is_required || is_held_at_risk || is_held_by_rule {
            Stop::Held
        } else {
            Stop::Allowed
        }
    });

    // The least that HEAD stops any call. An input with no state leaves no call at all.
    let mut floor = always.head;
    for input in inputs {
        let stops = input.admitted_states().map(|state| input.stops(state).head);
        floor = floor.max(stops.min().unwrap_or(Stop::Denied));
    }
    if always.base > floor {
        return true;
    }

    for input in inputs {
        for state in input.admitted_states() {
            let stops = input.stops(state);
            if stops.base > stops.head.max(floor) {
                return true;
            }
        }
    }
    false
}

/// The rules and the defaults that they judge, whatever their order and their arguments' names.
fn as_written(terms: &Terms) -> BTreeSet<String> {
    let describe = |input: &JudgedInput, test: Value| {
        value::canonical(&json!([key_of(terms, &input.path), test, input.defaults]))
    };
    let mut written = BTreeSet::new();
    if terms.approval.holds_every_call() {
        written.insert("always".to_owned());
    }
    for rule in terms.approval.rules.iter() {
        written.insert(describe(&rule.input, json!(rule.condition)));
    }
    for requirement in &terms.approval.hold_unless {
        written.insert(describe(&requirement.input, json!(requirement.constraint)));
    }
    written
}

fn message(terms: Sides<&Terms>) -> String {
    let when = terms.map(|terms| terms.approval.summary().unwrap_or("never".to_owned()));
    let Sides { base, head } = &when;
    if when.differ() {
        format!("approval went from `{base}` to `{head}`")
    } else {
        format!(
            "approval is still `{head}`, but the argument's default, type, place or style changed"
        )
    }
}
