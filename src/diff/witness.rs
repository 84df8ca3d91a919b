//! Whole arguments that BASE holds and HEAD allows. Each is a guess until the decision function confirms it.

use bigdecimal::{RoundingMode, Zero};
use serde_json::{Value, json};

use super::approval::{Input, Stop};
use crate::catalog::Catalog;
use crate::decision::{Caller, Judge, Proposal, Verdict};
use crate::exposure::Offer;
use crate::openapi::scalar;
use crate::policy::Trusted;
use crate::value;

const VARIANTS: usize = 4;
const MAX_ATTEMPTS: usize = 400;

fn caller(offers: [&Offer<'_>; 2]) -> Caller {
    let id = |from: Trusted| {
        let example = |offer: &&Offer<'_>| {
            offer
                .bound
                .iter()
                .find(|bound| bound.from == from)
                .map(|bound| offer.tool.definitions().example(&[&bound.schema], &[], 0))
        };
        offers.iter().find_map(example).map(|id| scalar(&id))
    };
    let needed = offers
        .iter()
        .any(|offer| offer.needs_subject())
        .then(|| "a".to_owned());
    Caller {
        subject: id(Trusted::Subject).or(needed),
        tenant: id(Trusted::Tenant),
    }
}

/// The input's probes, then values near them that also meet the constraints which probes ignore.
fn candidates(offer: &Offer<'_>, input: &Input<'_>) -> Vec<Option<Value>> {
    let Some(path) = &input.paths[1] else {
        return input.states.clone();
    };
    let definitions = offer.tool.definitions();
    let declared = definitions.declared_at(&offer.tool.arguments().schema, path);
    let example = definitions.example(&declared, &[], 0);
    let step = definitions
        .alternatives(&declared)
        .into_iter()
        .find_map(|schema| value::decimal(schema.get("multipleOf")?))
        .filter(|step| !step.is_zero());
    let near = |probe: &Value| match (probe, &example, value::decimal(probe).zip(step.as_ref())) {
        (.., Some((number, step))) => [RoundingMode::Floor, RoundingMode::Ceiling]
            .map(|mode| value::number(&((&number / step).with_scale_round(0, mode) * step)))
            .to_vec(),
        (Value::String(part), Value::String(filler), _) => {
            vec![
                json!(format!("{part}{filler}")),
                json!(format!("{filler}{part}")),
            ]
        }
        (Value::Array(items), Value::Array(filler), _) => {
            vec![json!([items.as_slice(), filler].concat())]
        }
        _ => Vec::new(),
    };
    let more: Vec<Value> = input
        .states
        .iter()
        .flatten()
        .flat_map(near)
        .chain([example.clone()])
        .collect();
    input
        .states
        .iter()
        .cloned()
        .chain(more.into_iter().map(Some))
        .collect()
}

fn set(arguments: &mut Value, input: &Input<'_>, state: &Option<Value>) {
    match (input.paths[1].as_deref(), state) {
        (Some(path), Some(given)) => value::put(arguments, path, given.clone()),
        (Some(path), None) => value::remove(arguments, path),
        (None, _) => {}
    }
}

pub(super) fn find(
    offers: [&Offer<'_>; 2],
    catalogs: [&Catalog; 2],
    inputs: &[Input<'_>],
) -> Option<Value> {
    let (caller, head) = (caller(offers), offers[1]);
    let [before, after] = [0, 1].map(|side| {
        Judge::open(
            catalogs[side],
            offers[side].route,
            &caller,
            offers[side].tool.name(),
        )
        .ok()
    });
    let (before, after) = (before?, after?);
    let passing = |input: &Input<'_>| {
        candidates(head, input)
            .into_iter()
            .filter(|state| input.stop(1, state.as_ref()) == Stop::Allowed)
            .collect()
    };
    let passing: Vec<Vec<Option<Value>>> = inputs.iter().map(passing).collect();

    // Where BASE held every call, any call will do; otherwise one input must be in a state that it held.
    let held = inputs
        .iter()
        .zip(&passing)
        .enumerate()
        .flat_map(|(index, (input, states))| {
            states
                .iter()
                .filter(|state| input.stop(0, state.as_ref()) == Stop::Held)
                .map(move |state| Some((index, state)))
        });
    let leads: Vec<Option<(usize, &Option<Value>)>> = offers[0]
        .is_always_held()
        .then_some(None)
        .into_iter()
        .chain(held)
        .collect();
    let attempts = (0..VARIANTS).flat_map(|variant| {
        leads
            .iter()
            .flat_map(move |lead| [1, 0].map(|side| (variant, *lead, offers[side])))
    });
    let validator = head.validator();
    let build = |(variant, lead, offer): (usize, Option<(usize, &Option<Value>)>, &Offer<'_>)| {
        let given = lead
            .filter(|(_, state)| state.is_some())
            .and_then(|(index, _)| inputs[index].paths[1].as_deref());
        let mut arguments =
            offer
                .tool
                .definitions()
                .example(&[&offer.schema], given.unwrap_or_default(), variant);
        for (input, states) in inputs.iter().zip(&passing) {
            let current = input.paths[1]
                .as_ref()
                .and_then(|path| value::at(&arguments, path));
            if input.stop(1, current) != Stop::Allowed {
                let with = |state: &Option<Value>| {
                    let mut changed = arguments.clone();
                    set(&mut changed, input, state);
                    head.without_bound(changed)
                };
                arguments = states
                    .iter()
                    .take(MAX_ATTEMPTS)
                    .map(with)
                    .find(|changed| validator.accepts(changed))
                    .or_else(|| states.first().map(with))?;
            }
        }
        lead.into_iter()
            .for_each(|(index, state)| set(&mut arguments, &inputs[index], state));
        Some(head.without_bound(arguments))
    };
    let verdict = |judge: &Judge<'_>, arguments: &Value| {
        judge.decide(Proposal::from(arguments.clone())).verdict
    };
    attempts
        .take(MAX_ATTEMPTS)
        .filter_map(build)
        .find(|arguments| {
            verdict(&after, arguments) == Verdict::Allow
                && verdict(&before, arguments) == Verdict::Hold
        })
}
