//! Whole arguments that BASE holds and HEAD allows.
//!
//! Each is a guess until the decision itself confirms it, so a witness that is shown is real.

use std::sync::Arc;

use serde_json::Value;

use super::conditioned::Input;
use super::sides::Sides;
use crate::calls::{
    Builder, Lead, MAX_ATTEMPTS, Passing, State, Stop, VARIANTS, candidates, example_id,
};
use crate::contract::{Contract, SubjectNeed, Terms, Trusted};
use crate::decision::{Caller, Judge, Judgement, Proposal};

pub(super) fn find(contracts: Sides<&Arc<Contract>>, inputs: &[Input<'_>]) -> Option<Value> {
    let terms = contracts.map(|contract| &contract.terms);
    let mut passing = Vec::new();
    for input in inputs {
        let path = input.paths.head.as_deref();
        let states = candidates(terms.head, path, &input.states);
        passing.push(Passing::new(path, states, |state| passes(input, state)));
    }
    let leads = leads(terms.base, inputs, &passing);
    let builder = Builder::new(terms.head, &passing);

    let caller = caller(terms);
    let judges = contracts.map(|contract| Judge::new(contract.clone()));
    let mut attempts = 0;
    for variant in 0..VARIANTS {
        for lead in &leads {
            for pattern in [terms.head, terms.base] {
                attempts += 1;
                if attempts > MAX_ATTEMPTS {
                    return None;
                }
                if let Some(arguments) = builder.build(pattern, *lead, variant)
                    && is_witness(&judges, &caller, &arguments)
                {
                    return Some(arguments);
                }
            }
        }
    }
    None
}

/// Whether HEAD allows an input in this state, and BASE does not deny it.
fn passes(input: &Input<'_>, state: &State) -> bool {
    input.is_admitted(state) && input.stops(state).head == Stop::Allowed
}

fn is_witness(judges: &Sides<Judge>, caller: &Caller, arguments: &Value) -> bool {
    let proposal = Proposal::from(arguments.clone());
    matches!(
        judges.head.judge(caller, &proposal),
        Judgement::Allow { .. }
    ) && matches!(judges.base.judge(caller, &proposal), Judgement::Hold { .. })
}

/// Each thing that makes BASE hold a call. None stands for any call at all.
fn leads<'a>(
    base: &Terms,
    inputs: &[Input<'_>],
    passing: &'a [Passing<'a>],
) -> Vec<Option<Lead<'a>>> {
    let mut leads = Vec::new();
    if base.approval.holds_every_call() {
        leads.push(None);
    }
    for (input, passing) in inputs.iter().zip(passing) {
        let path = passing.path.unwrap_or_default();
        for state in &passing.states {
            if input.stops(state).base == Stop::Held {
                leads.push(Some(Lead { path, state }));
            }
        }
    }
    leads
}

/// A caller whose ids fit the inputs that they fill.
fn caller(terms: Sides<&Terms>) -> Caller {
    let id = |from| example_id(terms.base, from).or_else(|| example_id(terms.head, from));
    let mut subject = id(Trusted::Subject);
    if terms.base.subject == SubjectNeed::Required || terms.head.subject == SubjectNeed::Required {
        subject.get_or_insert("a".to_owned());
    }
    Caller {
        subject,
        tenant: id(Trusted::Tenant),
    }
}
