//! The inputs that conditions and constraints judge, each with a few values that stand for all of
//! its values.

use std::collections::BTreeSet;

use serde_json::Value;

use super::assumption::Assumption;
use super::request::{InputKey, key_of, path_of};
use super::sides::Sides;
use crate::catalog::{Tests, probes};
use crate::contract::{
    ApprovalRule, JudgedInput, Literally, Outcome, Reading, Requirement, Schema, Sent, Terms,
};
use crate::schema::{Domain, Types};
use crate::value;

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
    /// It leaves out the object that holds the input too.
    NoHolder,
    Given(Value),
    /// It gives a value like this one, of whose strings the assumption is true.
    Like(Value, Assumption),
    /// It has null where the object that holds the input was expected.
    InsideNull,
    /// It has a list there.
    InsideList,
    /// It has a string, a number or a boolean there.
    InsideScalar,
}

/// All that one release judges one input by.
pub(super) struct Rules<'a> {
    terms: &'a Terms,
    conditions: Vec<&'a ApprovalRule>,
    hold_unless: Vec<&'a Requirement>,
    pub deny_unless: Vec<&'a Requirement>,
}

/// One input that a rule of either release judges.
pub(super) struct Input<'a> {
    pub key: InputKey,
    /// None where that release has no such argument.
    pub paths: Sides<Option<Vec<String>>>,
    pub rules: Sides<Rules<'a>>,
    /// The states that the schemas of both releases may accept.
    pub states: Vec<State>,
}

impl State {
    fn sent(&self) -> Sent<'_> {
        match self {
            State::Absent => Sent::Nothing,
            State::NoHolder => Sent::NoHolder,
            State::InsideNull => Sent::InsideNull,
            State::Given(given) | State::Like(given, _) => Sent::Value(given),
            State::InsideList => Sent::InsideList,
            State::InsideScalar => Sent::InsideScalar,
        }
    }

    fn meets_all(&self, requirements: &[&Requirement]) -> bool {
        let mut reading: &dyn Reading = &Literally;
        if let State::Like(_, assumption) = self {
            reading = assumption;
        }
        let mut all = requirements.iter();
        all.all(|requirement| requirement.is_met(self.sent(), reading))
    }
}

impl<'a> Rules<'a> {
    fn of(terms: &'a Terms, key: &InputKey) -> Rules<'a> {
        let is_judged = |input: &JudgedInput| key_of(terms, &input.path) == *key;
        let own = |all: &'a [Requirement]| all.iter().filter(|it| is_judged(&it.input)).collect();
        let conditions = terms.approval.rules.iter();
        Rules {
            terms,
            conditions: conditions.filter(|rule| is_judged(&rule.input)).collect(),
            hold_unless: own(&terms.approval.hold_unless),
            deny_unless: own(&terms.deny_unless),
        }
    }

    /// What the conditions and `hold_unless` do to a call.
    fn stop(&self, state: &State) -> Stop {
        let mut stop = Stop::Allowed;
        for rule in &self.conditions {
            match self.terms.judge_condition(rule, state.sent()) {
                Outcome::Passes => {}
                Outcome::Matches | Outcome::Undecided => stop = Stop::Held,
                Outcome::IllTyped => return Stop::Denied,
            }
        }
        if !state.meets_all(&self.hold_unless) {
            stop = Stop::Held;
        }
        stop
    }

    /// Whether `deny_unless` lets a call pass.
    pub fn admit(&self, state: &State) -> bool {
        state.meets_all(&self.deny_unless)
    }

    fn fallback(&self) -> Option<&'a Value> {
        let requirement = self.deny_unless.first().or(self.hold_unless.first())?;
        Some(&requirement.input.fallback.as_ref()?.value)
    }

    fn add_tests(&self, tests: &mut Tests<'a>) {
        for rule in &self.conditions {
            tests.conditions.push(&rule.condition);
        }
        for requirement in self.hold_unless.iter().chain(&self.deny_unless) {
            tests.constraints.push(&requirement.constraint);
        }
    }
}

impl Input<'_> {
    /// What each release's approval rules for this input do to a call.
    pub fn stops(&self, state: &State) -> Sides<Stop> {
        self.rules.as_ref().map(|rules| rules.stop(state))
    }

    /// Whether the `deny_unless` of both releases lets a call pass.
    pub fn is_admitted(&self, state: &State) -> bool {
        self.rules.base.admit(state) && self.rules.head.admit(state)
    }

    /// The states of the calls that both releases may accept.
    pub fn admitted_states(&self) -> impl Iterator<Item = &State> {
        self.states.iter().filter(|state| self.is_admitted(state))
    }
}

pub(super) fn inputs<'a>(terms: Sides<&'a Terms>) -> Vec<Input<'a>> {
    let mut keys: BTreeSet<InputKey> = BTreeSet::new();
    for side in [terms.base, terms.head] {
        for rule in side.approval.rules.iter() {
            keys.insert(key_of(side, &rule.input.path));
        }
        for requirement in side.requirements() {
            keys.insert(key_of(side, &requirement.input.path));
        }
    }

    let mut inputs = Vec::new();
    for key in keys {
        let paths = terms.map(|terms| path_of(terms, &key));
        let rules = terms.map(|terms| Rules::of(terms, &key));
        let states = states(terms, paths.as_ref().map(Option::as_deref), &rules);
        inputs.push(Input {
            key,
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
    rules: &Sides<Rules<'_>>,
) -> Vec<State> {
    let base = &terms.base.arguments.schema;
    let head = &terms.head.arguments.schema;
    let mut states = Vec::new();

    // Only an input that both releases can send can be given in a call that both accept.
    if let Some(paths) = paths.both()
        && !terms.base.binding.never_sends(paths.base)
        && !terms.head.binding.never_sends(paths.head)
    {
        let head_pin = terms.head.binding.pin_at(paths.head);
        if let Some(pin) = head_pin.or_else(|| terms.base.binding.pin_at(paths.base)) {
            return vec![State::Given(pin)];
        }
        let domains = [&domain(base, paths.base), &domain(head, paths.head)];
        states.extend(given_states(rules, &domains));

        let holders = holder_types(base, paths.base) & holder_types(head, paths.head);
        if holders.contains(Types::NULL) {
            states.push(State::InsideNull);
        }
        if holders.contains(Types::ARRAY) {
            states.push(State::InsideList);
        }
        if holders.intersects(Types::STRING | Types::NUMBER | Types::BOOLEAN) {
            states.push(State::InsideScalar);
        }
    } else {
        states.extend(changed_fallbacks(rules));
    }
    if may_omit(base, paths.base) && may_omit(head, paths.head) {
        states.push(State::Absent);
        if may_omit_holder(base, paths.base) || may_omit_holder(head, paths.head) {
            states.push(State::NoHolder);
        }
    }
    states
}

/// An input that no call can give is still sent with its default. If that is another than before,
/// the other release's rules must judge it too.
fn changed_fallbacks(rules: &Sides<Rules<'_>>) -> Vec<State> {
    match rules.as_ref().map(Rules::fallback).both() {
        Some(Sides { base, head }) if base != head => {
            vec![State::Given(base.clone()), State::Given(head.clone())]
        }
        _ => Vec::new(),
    }
}

fn given_states(rules: &Sides<Rules<'_>>, domains: &[&Domain]) -> Vec<State> {
    let mut tests = Tests::default();
    rules.base.add_tests(&mut tests);
    rules.head.add_tests(&mut tests);
    let mut probes = probes(&tests, domains);
    let mut seen: BTreeSet<String> = BTreeSet::new();
    probes.retain(|probe| seen.insert(value::canonical(probe)));
    let mut states: Vec<State> = probes.iter().cloned().map(State::Given).collect();

    // Where a schema lists its values, the probes are those values and stand for no others.
    if domains.iter().any(|domain| domain.values.is_some()) {
        return states;
    }
    let mut groups: Vec<&[&Requirement]> = Vec::new();
    for side in [&rules.base, &rules.head] {
        groups.push(&side.deny_unless);
        groups.push(&side.hold_unless);
    }
    for assumption in Assumption::all(&tests, &groups) {
        for probe in probes.iter().filter(|probe| assumption.bears_on(probe)) {
            states.push(State::Like(probe.clone(), assumption.clone()));
        }
    }
    states
}

fn domain(schema: &Schema, path: &[String]) -> Domain {
    schema.definitions.possible_at(&schema.root, path)
}

/// The types that any of the values around the input at `path` may have.
fn holder_types(schema: &Schema, path: &[String]) -> Types {
    let depths = 1..path.len();
    depths
        .map(|depth| domain(schema, &path[..depth]).types)
        .collect()
}

fn may_omit_holder(schema: &Schema, path: Option<&[String]>) -> bool {
    match path.and_then(<[String]>::split_last) {
        Some((_name, holder)) => may_omit(schema, Some(holder)),
        None => false,
    }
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
