//! The conditions and constraints that judge one input.

use serde_json::Value;

use super::state::State;
use crate::catalog::Tests;
use crate::contract::{ApprovalRule, JudgedInput, Outcome, Requirement, Terms};

/// How hard a call is stopped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    Allowed,
    Held,
    Denied,
}

/// All that one contract judges one input by, other than totals.
pub struct Rules<'a> {
    terms: &'a Terms,
    conditions: Vec<&'a ApprovalRule>,
    pub hold_unless: Vec<&'a Requirement>,
    pub deny_unless: Vec<&'a Requirement>,
}

impl<'a> Rules<'a> {
    pub fn of(terms: &'a Terms, is_the_input: impl Fn(&JudgedInput) -> bool) -> Rules<'a> {
        let own = |all: &'a [Requirement]| {
            let own = all.iter().filter(|it| is_the_input(&it.input));
            own.collect()
        };
        let conditions = terms.approval.rules.iter();
        Rules {
            terms,
            conditions: conditions.filter(|it| is_the_input(&it.input)).collect(),
            hold_unless: own(&terms.approval.hold_unless),
            deny_unless: own(&terms.deny_unless),
        }
    }

    /// What the conditions and `hold_unless` do to a call.
    pub fn stop(&self, state: &State) -> Stop {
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

    /// The default that a constraint has sent in place of the input.
    pub fn fallback(&self) -> Option<&'a Value> {
        let requirement = self.deny_unless.first().or(self.hold_unless.first())?;
        Some(&requirement.input.fallback.as_ref()?.value)
    }

    pub fn add_tests(&self, tests: &mut Tests<'a>) {
        for rule in &self.conditions {
            tests.conditions.push(&rule.condition);
        }
        for requirement in self.hold_unless.iter().chain(&self.deny_unless) {
            tests.constraints.push(&requirement.constraint);
        }
    }
}
