//! Whole arguments that BASE holds and HEAD allows.
//!
//! Each is a guess until the decision itself confirms it, so a witness that is shown is real.

use std::sync::Arc;

use bigdecimal::{RoundingMode, Zero};
use serde_json::{Value, json};

use super::conditioned::{Input, State, Stop};
use super::sides::Sides;
use crate::contract::{Contract, Source, SubjectNeed, Terms, Trusted};
use crate::decision::{Caller, Judge, Judgement, Proposal};
use crate::openapi::scalar;
use crate::schema::{Types, Validator, example_matches};
use crate::value;

/// How many different example calls each attempt starts from.
const VARIANTS: usize = 4;
const MAX_ATTEMPTS: usize = 400;

/// An input, and the states in which HEAD lets it pass.
struct Passing<'a> {
    input: &'a Input<'a>,
    states: Vec<State>,
}

/// What makes BASE hold the call.
#[derive(Clone, Copy)]
enum Lead<'a> {
    EveryCall,
    Input(&'a Input<'a>, &'a State),
}

pub(super) fn find(contracts: Sides<&Arc<Contract>>, inputs: &[Input<'_>]) -> Option<Value> {
    let terms = contracts.map(|contract| &contract.terms);
    let mut passing = Vec::new();
    for input in inputs {
        let mut states = candidates(terms.head, input);
        states.retain(|state| passes(input, state));
        passing.push(Passing { input, states });
    }
    let leads = leads(terms.base, &passing);
    let builder = Builder {
        head: terms.head,
        validator: terms.head.offered_schema().validator(),
        passing: &passing,
    };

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

fn leads<'a>(base: &Terms, passing: &'a [Passing<'a>]) -> Vec<Lead<'a>> {
    let mut leads = Vec::new();
    if base.approval.holds_every_call() {
        leads.push(Lead::EveryCall);
    }
    for Passing { input, states } in passing {
        for state in states {
            if input.stops(state).base == Stop::Held {
                leads.push(Lead::Input(input, state));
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

fn example_id(terms: &Terms, from: Trusted) -> Option<String> {
    let mut inputs = terms.binding.inputs.iter();
    let bound = inputs.find(|bound| bound.from == Source::Caller(from))?;
    let schema = terms.arguments.schema.part_at(&bound.path);
    let example = schema.definitions.example(&[&schema.root], &[], 0);
    Some(scalar(&example))
}

/// The input's states, then values near them that also meet the constraints which probes ignore.
fn candidates(head: &Terms, input: &Input<'_>) -> Vec<State> {
    let mut candidates = input.states.clone();
    candidates.retain(|state| !matches!(state, State::Like(..)));
    let Some(path) = &input.paths.head else {
        return candidates;
    };
    let definitions = head.arguments.definitions();
    let declared = head.arguments.schema.declared_at(path);
    let example = definitions.example(&declared, &[], 0);
    let mut branches = definitions.alternatives(&declared).into_iter();
    let step = branches.find_map(|branch| branch.get("multipleOf"));

    for state in &input.states {
        if let State::Given(probe) = state {
            candidates.extend(near(probe, &example, step).into_iter().map(State::Given));
        }
    }
    candidates.push(State::Given(example));
    for state in &input.states {
        // A range takes a number that is written as a string too.
        if let State::Like(Value::String(_), assumption) = state
            && let Some(amount) = &assumption.amount
        {
            candidates.push(State::Given(amount.to_plain_string().into()));
        }
    }
    candidates.extend(fitting_strings(head, path).into_iter().map(State::Given));
    candidates
}

/// Strings that may fit the ranges and patterns on an input, alone and as the item of a list.
fn fitting_strings(head: &Terms, path: &[String]) -> Vec<Value> {
    let mut strings: Vec<Value> = Vec::new();
    for requirement in head.requirements().filter(|it| it.input.path == path) {
        let limits = &requirement.constraint.limits;
        for end in limits.min.iter().chain(&limits.max) {
            strings.push(value::number(end).to_string().into());
        }
        if let Some(pattern) = &limits.matches {
            strings.extend(
                example_matches(pattern.as_pattern())
                    .into_iter()
                    .map(Value::from),
            );
        }
    }
    let lists: Vec<Value> = strings.iter().map(|text| json!([text])).collect();
    [strings, lists].concat()
}

/// A number rounded each way to a multiple of `step`, or a string or list filled up with `example`.
fn near(probe: &Value, example: &Value, step: Option<&Value>) -> Vec<Value> {
    if let Some(number) = value::decimal(probe)
        && let Some(step) = step.and_then(value::decimal)
        && !step.is_zero()
    {
        let rounded = |mode| value::number(&((&number / &step).with_scale_round(0, mode) * &step));
        return vec![rounded(RoundingMode::Floor), rounded(RoundingMode::Ceiling)];
    }
    match (probe, example) {
        (Value::String(part), Value::String(filler)) => vec![
            json!(format!("{part}{filler}")),
            json!(format!("{filler}{part}")),
        ],
        (Value::Array(items), Value::Array(filler)) => {
            vec![json!([items.as_slice(), filler].concat())]
        }
        _ => Vec::new(),
    }
}

/// Makes calls that HEAD's rules let pass.
struct Builder<'a> {
    head: &'a Terms,
    validator: Validator,
    passing: &'a [Passing<'a>],
}

impl Builder<'_> {
    /// An example of the arguments of `pattern`, with each input made to pass and the lead put in.
    fn build(&self, pattern: &Terms, lead: Lead<'_>, variant: usize) -> Option<Value> {
        let needed = match lead {
            Lead::Input(input, State::Given(_)) => input.paths.head.as_deref().unwrap_or_default(),
            Lead::Input(..) | Lead::EveryCall => &[],
        };
        let schema = pattern.offered_schema();
        let mut arguments = schema.definitions.example(&[&schema.root], needed, variant);

        // A call with no amount is held by a total.
        for input in self.head.totals.iter().flat_map(|total| &total.inputs) {
            let is_text = !input.types.intersects(Types::NUMBER);
            let amount = if is_text { json!("1") } else { json!(1) };
            if value::at(&arguments, &input.path).is_none_or(Value::is_string) {
                value::put(&mut arguments, &input.path, amount);
            }
        }
        for passing in self.passing {
            arguments = self.make_pass(arguments, passing)?;
        }
        if let Lead::Input(input, state) = lead {
            set(&mut arguments, input, state);
        }
        Some(self.head.binding.strip(arguments))
    }

    /// The arguments with one input in a state that passes, and if possible one that is valid.
    fn make_pass(&self, arguments: Value, passing: &Passing<'_>) -> Option<Value> {
        let path = passing.input.paths.head.as_ref();
        let current = match path.and_then(|path| value::at(&arguments, path)) {
            Some(given) => State::Given(given.clone()),
            None => State::Absent,
        };
        if passes(passing.input, &current) {
            return Some(arguments);
        }

        let with = |state: &State| {
            let mut changed = arguments.clone();
            set(&mut changed, passing.input, state);
            self.head.binding.strip(changed)
        };
        for state in passing.states.iter().take(MAX_ATTEMPTS) {
            let changed = with(state);
            if self.validator.accepts(&changed) {
                return Some(changed);
            }
        }
        passing.states.first().map(with)
    }
}

fn set(arguments: &mut Value, input: &Input<'_>, state: &State) {
    let Some(path) = &input.paths.head else {
        return;
    };
    let holder = &path[..path.len() - 1];
    match state {
        State::Absent => value::remove(arguments, path),
        State::Given(given) | State::Like(given, _) => value::put(arguments, path, given.clone()),
        State::NoHolder => value::remove(arguments, holder),
        State::InsideNull => value::put(arguments, holder, Value::Null),
        State::InsideList => value::put(arguments, holder, json!([])),
        State::InsideScalar => value::put(arguments, holder, json!("a")),
    }
}
