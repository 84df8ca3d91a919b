//! Builds whole calls from states. Each is a guess until the decision confirms it.

use bigdecimal::{RoundingMode, Zero};
use serde_json::{Value, json};

use super::state::State;
use crate::contract::{Requirement, Terms, Trusted};
use crate::openapi::scalar;
use crate::schema::{Types, Validator, example_matches};
use crate::value;

/// How many different example calls each attempt starts from.
pub const VARIANTS: usize = 4;
pub const MAX_ATTEMPTS: usize = 400;

/// An input, and the states in which it lets a call pass.
pub struct Passing<'a> {
    /// None if the tool has no such input.
    pub path: Option<&'a [String]>,
    pub states: Vec<State>,
    test: Box<dyn Fn(&State) -> bool + 'a>,
}

impl<'a> Passing<'a> {
    pub fn new(
        path: Option<&'a [String]>,
        mut states: Vec<State>,
        test: impl Fn(&State) -> bool + 'a,
    ) -> Passing<'a> {
        states.retain(&test);
        Passing {
            path,
            states,
            test: Box::new(test),
        }
    }
}

/// The input that a call is built to show, and its state.
#[derive(Clone, Copy)]
pub struct Lead<'a> {
    pub path: &'a [String],
    pub state: &'a State,
}

/// Makes calls that a contract's rules let pass.
pub struct Builder<'a> {
    terms: &'a Terms,
    validator: Validator,
    passing: &'a [Passing<'a>],
}

impl<'a> Builder<'a> {
    pub fn new(terms: &'a Terms, passing: &'a [Passing<'a>]) -> Builder<'a> {
        Builder {
            terms,
            validator: terms.offered_schema().validator(),
            passing,
        }
    }

    /// An example of the arguments of `pattern`, with each input made to pass and the lead put in.
    pub fn build(&self, pattern: &Terms, lead: Option<Lead<'_>>, variant: usize) -> Option<Value> {
        let mut needed: &[String] = &[];
        if let Some(lead) = lead
            && matches!(lead.state, State::Given(_))
        {
            needed = lead.path;
        }
        let schema = pattern.offered_schema();
        let mut arguments = schema.definitions.example(&[&schema.root], needed, variant);

        // A call with no amount is held by a total.
        for input in self.terms.totals.iter().flat_map(|total| &total.inputs) {
            let is_text = !input.types.intersects(Types::NUMBER);
            let amount = if is_text { json!("1") } else { json!(1) };
            if value::at(&arguments, &input.path).is_none_or(Value::is_string) {
                value::put(&mut arguments, &input.path, amount);
            }
        }
        for passing in self.passing {
            arguments = self.make_pass(arguments, passing)?;
        }
        if let Some(lead) = lead {
            lead.state.write(&mut arguments, lead.path);
        }
        Some(self.terms.binding.strip(arguments))
    }

    /// The arguments with one input in a state that passes, and if possible one that is valid.
    fn make_pass(&self, arguments: Value, passing: &Passing<'_>) -> Option<Value> {
        let current = match passing.path.and_then(|path| value::at(&arguments, path)) {
            Some(given) => State::Given(given.clone()),
            None => State::Absent,
        };
        if (passing.test)(&current) {
            return Some(arguments);
        }

        let with = |state: &State| {
            let mut changed = arguments.clone();
            state.write(&mut changed, passing.path.unwrap_or_default());
            self.terms.binding.strip(changed)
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

/// An id that fits the input which is filled from it; none if no input is.
pub fn example_id(terms: &Terms, from: Trusted) -> Option<String> {
    let bound = terms.binding.filled_from(from).next()?;
    let schema = terms.arguments.schema.part_at(&bound.path);
    let example = schema.definitions.example(&[&schema.root], &[], 0);
    Some(scalar(&example))
}

/// The states that a real call can have, then values near them that also meet the limits which
/// probes ignore.
pub fn candidates(terms: &Terms, path: Option<&[String]>, states: &[State]) -> Vec<State> {
    let mut candidates = states.to_vec();
    candidates.retain(|state| !matches!(state, State::Like(..)));
    let Some(path) = path else {
        return candidates;
    };
    let definitions = terms.arguments.definitions();
    let declared = terms.arguments.schema.declared_at(path);
    let example = definitions.example(&declared, &[], 0);
    let mut branches = definitions.alternatives(&declared).into_iter();
    let step = branches.find_map(|branch| branch.get("multipleOf"));

    for state in states {
        if let State::Given(probe) = state {
            candidates.extend(near(probe, &example, step).into_iter().map(State::Given));
        }
    }
    candidates.push(State::Given(example));
    for state in states {
        // A range takes a number that is written as a string too.
        if let State::Like(Value::String(_), assumption) = state
            && let Some(amount) = &assumption.amount
        {
            candidates.push(State::Given(amount.to_plain_string().into()));
        }
    }
    for requirement in terms.requirements().filter(|it| it.input.path == path) {
        candidates.extend(fitting_strings(requirement).into_iter().map(State::Given));
    }
    candidates
}

/// Strings that may fit a requirement's range and pattern, alone and as the item of a list.
fn fitting_strings(requirement: &Requirement) -> Vec<Value> {
    let limits = &requirement.constraint.limits;
    let mut strings: Vec<Value> = Vec::new();
    for end in limits.min.iter().chain(&limits.max) {
        strings.push(value::number(end).to_string().into());
    }
    if let Some(pattern) = &limits.matches {
        let examples = example_matches(pattern.as_pattern());
        strings.extend(examples.into_iter().map(Value::from));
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
