//! The inputs that approval rules judge, each with a few values that stand for all of its values.

use std::collections::BTreeSet;

use serde_json::Value;

use super::request::{InputKey, key_of, path_of};
use super::sides::Sides;
use crate::acc::Condition;
use crate::catalog::probes;
use crate::contract::{ApprovalRule, Outcome, Schema, Terms};
use crate::schema::{Domain, Types};

/// How hard a call is stopped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    Allowed,
    Held,
    Denied,
}

/// What a call does with one input.
#[derive(Clone)]
pub(super) enum State {
    Absent,
    Given(Value),
    /// It has a list where the object that holds the input was expected.
    InsideList,
}

/// One input that a rule of either release judges.
pub(super) struct Input<'a> {
    /// None where that release has no such argument.
    pub paths: Sides<Option<Vec<String>>>,
    rules: Sides<Vec<&'a ApprovalRule>>,
    /// The states that both releases may accept.
    pub states: Vec<State>,
}

impl Input<'_> {
    /// What each release's rules for this input do to a call.
    pub fn stops(&self, state: &State) -> Sides<Stop> {
        self.rules.as_ref().map(|rules| {
            let stops = rules.iter().map(|rule| stop(rule, state));
            stops.max().unwrap_or(Stop::Allowed)
        })
    }
}

fn stop(rule: &ApprovalRule, state: &State) -> Stop {
    let outcome = match state {
        State::Absent => rule.judge(None),
        State::Given(value) => rule.judge(Some(value)),
        State::InsideList => Outcome::Undecided,
    };
    match outcome {
        Outcome::Passes => Stop::Allowed,
        Outcome::Matches | Outcome::Undecided => Stop::Held,
        Outcome::IllTyped => Stop::Denied,
    }
}

pub(super) fn inputs<'a>(terms: Sides<&'a Terms>) -> Vec<Input<'a>> {
    let mut keys: BTreeSet<InputKey> = BTreeSet::new();
    for side in [terms.base, terms.head] {
        for rule in side.approval.rules.iter() {
            keys.insert(key_of(side, &rule.path));
        }
    }

    let mut inputs = Vec::new();
    for key in keys {
        let paths = terms.map(|terms| path_of(terms, &key));
        let rules = terms.map(|terms| {
            let all = terms.approval.rules.iter();
            Vec::from_iter(all.filter(|rule| key_of(terms, &rule.path) == key))
        });
        let states = states(terms, paths.as_ref().map(Option::as_deref), &rules);
        inputs.push(Input {
            paths,
            rules,
            states,
        });
    }
    inputs
}

fn states(
    terms: Sides<&Terms>,
    paths: Sides<Option<&[String]>>,
    rules: &Sides<Vec<&ApprovalRule>>,
) -> Vec<State> {
    let base = &terms.base.arguments.schema;
    let head = &terms.head.arguments.schema;
    let mut states = Vec::new();

    // Only an input that both releases have can be given in a call that both accept.
    if let Some(paths) = paths.both() {
        let all_rules = rules.base.iter().chain(&rules.head);
        let conditions: Vec<&Condition> = all_rules.map(|rule| &rule.condition).collect();
        let domains = [&domain(base, paths.base), &domain(head, paths.head)];
        states.extend(probes(&conditions, &domains).into_iter().map(State::Given));

        if may_be_inside_list(base, paths.base) && may_be_inside_list(head, paths.head) {
            states.push(State::InsideList);
        }
    }
    if may_omit(base, paths.base) && may_omit(head, paths.head) {
        states.push(State::Absent);
    }
    states
}

fn domain(schema: &Schema, path: &[String]) -> Domain {
    schema.definitions.possible_at(&schema.root, path)
}

fn may_be_inside_list(schema: &Schema, path: &[String]) -> bool {
    (1..path.len()).any(|depth| domain(schema, &path[..depth]).types.contains(Types::ARRAY))
}

/// A holder with no `type` need not be an object, and then it requires nothing.
fn may_omit(schema: &Schema, path: Option<&[String]>) -> bool {
    let Some(path) = path else {
        return true;
    };
    path.iter().enumerate().any(|(depth, name)| {
        let holder = domain(schema, &path[..depth]);
        holder.types != Types::OBJECT || !holder.required.contains(name)
    })
}
