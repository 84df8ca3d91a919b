//! A condition tied to the argument that it judges.

use serde::Serialize;
use serde_json::Value;

use super::input::{JudgedInput, Sent};
use crate::acc::{Condition, Operator};
use crate::openapi::scalar;
use crate::schema::Types;

/// One entry of `approval.when`, with all that the spec says of its argument.
#[derive(PartialEq, Eq, Serialize)]
pub struct ApprovalRule {
    pub condition: Condition,
    pub input: JudgedInput,
}

/// What one rule says of one call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Matches,
    /// The rule has no answer, which holds the call as a match does.
    Undecided,
    /// The argument has a type that the schema does not declare for it.
    IllTyped,
}

impl ApprovalRule {
    /// Judges what a call has for this rule's argument. Leaving it out never makes the rule weaker.
    pub fn judge(&self, sent: Sent<'_>) -> Outcome {
        match sent {
            Sent::Value(argument) => self.judge_value(argument),
            Sent::Nothing | Sent::NoHolder | Sent::InsideNull | Sent::InsideScalar => {
                self.judge_absence()
            }
            Sent::InsideList => Outcome::Undecided,
        }
    }

    fn judge_value(&self, argument: &Value) -> Outcome {
        let outcome = self.compare(argument);
        if outcome != Outcome::Passes {
            return outcome;
        }

        // The value passes as JSON, but the server may read something else.
        if self.input.is_never_sent(argument) || self.input.may_be_read_as_absent(argument) {
            self.judge_absence()
        } else if self.arrives_as_listed(argument) {
            Outcome::Matches
        } else if self.is_split_on_arrival(argument) {
            Outcome::Undecided
        } else {
            Outcome::Passes
        }
    }

    fn compare(&self, argument: &Value) -> Outcome {
        if !argument.is_null() && !self.input.types.intersects(Types::of(argument)) {
            return Outcome::IllTyped;
        }
        match self.condition.matches(argument) {
            Some(true) => Outcome::Matches,
            Some(false) => Outcome::Passes,
            None => Outcome::Undecided,
        }
    }

    /// An argument that was left out is judged on each default that the server might apply.
    fn judge_absence(&self) -> Outcome {
        let operator = self.condition.operator;
        if operator == Operator::NotEqual {
            return Outcome::Matches;
        }
        if operator == Operator::Exists {
            return Outcome::Passes;
        }
        if self.input.defaults.is_empty() && operator.needs_argument() {
            return Outcome::Undecided;
        }
        for default in self.input.all_defaults() {
            match self.compare(default) {
                Outcome::Passes => {}
                Outcome::Matches => return Outcome::Matches,
                Outcome::Undecided | Outcome::IllTyped => return Outcome::Undecided,
            }
        }
        Outcome::Passes
    }

    /// Outside JSON a value loses its type: `?n=1` is both 1 and "1".
    fn arrives_as_listed(&self, argument: &Value) -> bool {
        let (Some(_), Some(listed)) = (self.input.text_style, &self.condition.value) else {
            return false;
        };
        match (self.condition.operator, listed, argument) {
            (Operator::Equal, ..) => reads_alike(listed, argument),
            (Operator::In, Value::Array(members), _) => {
                members.iter().any(|member| reads_alike(member, argument))
            }
            (Operator::Contains, _, Value::Array(items)) => {
                items.iter().any(|item| reads_alike(listed, item))
            }
            _ => false,
        }
    }

    fn is_split_on_arrival(&self, argument: &Value) -> bool {
        self.condition.operator != Operator::Exists && self.input.is_split_on_arrival(argument)
    }

    /// The default that an omitted argument was judged on, which the request must then carry.
    pub fn judged_default(&self) -> Option<&Value> {
        let operator = self.condition.operator;
        if matches!(operator, Operator::NotEqual | Operator::Exists) {
            return None;
        }
        self.input.agreed_default()
    }
}

/// Whether a server could read `sent`, which has lost its JSON type, as `listed`.
fn reads_alike(listed: &Value, sent: &Value) -> bool {
    match (listed, sent) {
        (Value::Number(number), Value::String(text)) => {
            let read = text.trim().parse::<f64>();
            read.is_ok_and(|read| Some(read) == number.as_f64())
        }
        (Value::Bool(flag), Value::String(text)) => {
            text.trim().eq_ignore_ascii_case(&flag.to_string())
        }
        (Value::String(text), Value::Number(_) | Value::Bool(_)) => *text == scalar(sent),
        _ => false,
    }
}
