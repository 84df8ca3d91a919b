//! What a call does with one input.

use serde_json::{Value, json};

use super::assumption::Assumption;
use crate::contract::{Literally, Reading, Requirement, Sent};
use crate::value;

/// One way to give an input or leave it out. It stands for all that rules cannot tell from it.
#[derive(Clone)]
pub enum State {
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

impl State {
    /// The state of an input in one real call.
    pub fn of(sent: Sent<'_>) -> State {
        match sent {
            Sent::Nothing => State::Absent,
            Sent::NoHolder => State::NoHolder,
            Sent::Value(given) => State::Given(given.clone()),
            Sent::InsideNull => State::InsideNull,
            Sent::InsideList => State::InsideList,
            Sent::InsideScalar => State::InsideScalar,
        }
    }

    pub fn sent(&self) -> Sent<'_> {
        match self {
            State::Absent => Sent::Nothing,
            State::NoHolder => Sent::NoHolder,
            State::InsideNull => Sent::InsideNull,
            State::Given(given) | State::Like(given, _) => Sent::Value(given),
            State::InsideList => Sent::InsideList,
            State::InsideScalar => Sent::InsideScalar,
        }
    }

    /// How its strings are read.
    pub fn reading(&self) -> &dyn Reading {
        match self {
            State::Like(_, assumption) => assumption,
            _ => &Literally,
        }
    }

    pub fn meets_all(&self, requirements: &[&Requirement]) -> bool {
        let mut all = requirements.iter();
        all.all(|requirement| requirement.is_met(self.sent(), self.reading()))
    }

    /// Puts the input at `path` of a call into this state.
    pub(super) fn write(&self, arguments: &mut Value, path: &[String]) {
        let Some((_name, holder)) = path.split_last() else {
            return;
        };
        match self {
            State::Absent => value::remove(arguments, path),
            State::Given(given) | State::Like(given, _) => {
                value::put(arguments, path, given.clone());
            }
            State::NoHolder => value::remove(arguments, holder),
            State::InsideNull => value::put(arguments, holder, Value::Null),
            State::InsideList => value::put(arguments, holder, json!([])),
            State::InsideScalar => value::put(arguments, holder, json!("a")),
        }
    }
}
