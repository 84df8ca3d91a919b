//! The inputs that conditions and constraints judge, each with a few values that stand for all of
//! its values.

use std::collections::BTreeSet;

use super::request::{InputKey, key_of, path_of};
use super::sides::Sides;
use crate::calls::{Place, Rules, State, Stop, assumed_states, given_probes};
use crate::catalog::Tests;
use crate::contract::{Requirement, Terms};

/// One input that a rule of either release judges.
pub(super) struct Input<'a> {
    pub key: InputKey,
    /// None where that release has no such argument.
    pub paths: Sides<Option<Vec<String>>>,
    pub rules: Sides<Rules<'a>>,
    /// The states that the schemas of both releases may accept.
    pub states: Vec<State>,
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
        let rules = terms.map(|terms| Rules::of(terms, |it| key_of(terms, &it.path) == key));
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
    let places = Sides::new(place(terms.base, paths.base), place(terms.head, paths.head));
    let mut states = Vec::new();

    // Only an input that both releases can send can be given in a call that both accept.
    if let Some(Sides { base, head }) = places.both()
        && !terms.base.binding.never_sends(base.path)
        && !terms.head.binding.never_sends(head.path)
    {
        let head_pin = terms.head.binding.pin_at(head.path);
        if let Some(pin) = head_pin.or_else(|| terms.base.binding.pin_at(base.path)) {
            return vec![State::Given(pin)];
        }
        states.extend(given_states(rules, Sides { base, head }));
        states.extend(Place::states_without_object(&[base, head]));
    } else {
        states.extend(changed_fallbacks(rules));
    }
    if places.base.is_none_or(Place::may_omit) && places.head.is_none_or(Place::may_omit) {
        states.push(State::Absent);
        let mut known = places.base.into_iter().chain(places.head);
        if known.any(Place::may_omit_holder) {
            states.push(State::NoHolder);
        }
    }
    states
}

fn place<'a>(terms: &'a Terms, path: Option<&'a [String]>) -> Option<Place<'a>> {
    Some(Place {
        schema: &terms.arguments.schema,
        path: path?,
    })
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

fn given_states(rules: &Sides<Rules<'_>>, places: Sides<Place<'_>>) -> Vec<State> {
    let mut tests = Tests::default();
    rules.base.add_tests(&mut tests);
    rules.head.add_tests(&mut tests);
    let domains = places.map(Place::domain);
    let probes = given_probes(&tests, &[&domains.base, &domains.head]);
    let mut states: Vec<State> = probes.iter().cloned().map(State::Given).collect();

    // Where a schema lists its values, the probes are those values and stand for no others.
    if domains.base.values.is_some() || domains.head.values.is_some() {
        return states;
    }
    let mut groups: Vec<&[&Requirement]> = Vec::new();
    for side in [&rules.base, &rules.head] {
        groups.push(&side.deny_unless);
        groups.push(&side.hold_unless);
    }
    states.extend(assumed_states(&probes, &tests, &groups));
    states
}
