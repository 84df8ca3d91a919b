//! A condition tied to the argument that it judges.

use serde::Serialize;
use serde_json::Value;

use crate::acc::{Condition, Operator};
use crate::openapi::{Style, scalar};
use crate::schema::Types;
use crate::value;

/// One entry of `approval.when`, with all that the spec says of its argument.
#[derive(PartialEq, Eq, Serialize)]
pub struct ApprovalRule {
    pub condition: Condition,
    /// The argument's name, then property names.
    pub path: Vec<String>,
    /// The types that the schema declares for the argument.
    pub types: Types,
    /// The argument's own defaults; the branches of a union may each have one.
    pub defaults: Vec<Value>,
    /// What the defaults of the objects around the argument hold for it.
    pub inherited_defaults: Vec<Value>,
    /// How the argument is written, unless that is as JSON.
    pub text_style: Option<Style>,
    /// Whether the server may read an empty value as if the argument were left out.
    pub allows_empty: bool,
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
    /// Judges the whole arguments of a call.
    pub fn judge_call(&self, arguments: &Value) -> Outcome {
        for depth in 1..self.path.len() {
            // A list where an object was expected may hide any number of values.
            if value::at(arguments, &self.path[..depth]).is_some_and(Value::is_array) {
                return Outcome::Undecided;
            }
        }
        self.judge(value::at(arguments, &self.path))
    }

    /// Judges this rule's argument. Leaving it out never makes the rule weaker.
    pub fn judge(&self, argument: Option<&Value>) -> Outcome {
        let Some(argument) = argument else {
            return self.judge_absence();
        };
        let outcome = self.compare(argument);
        if outcome != Outcome::Passes {
            return outcome;
        }

        // The value passes as JSON, but the server may read something else.
        if self.may_arrive_as_absent(argument) {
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
        if !argument.is_null() && !self.types.intersects(Types::of(argument)) {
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
        if self.defaults.is_empty() && operator.needs_argument() {
            return Outcome::Undecided;
        }
        for default in self.defaults.iter().chain(&self.inherited_defaults) {
            match self.compare(default) {
                Outcome::Passes => {}
                Outcome::Matches => return Outcome::Matches,
                Outcome::Undecided | Outcome::IllTyped => return Outcome::Undecided,
            }
        }
        Outcome::Passes
    }

    /// Outside JSON, null and `[]` have no spelling, and `allowEmptyValue` lets `?name=` mean none.
    fn may_arrive_as_absent(&self, argument: &Value) -> bool {
        if self.text_style.is_none() {
            return false;
        }
        let is_empty = |value: &Value| scalar(value).is_empty();
        match argument {
            Value::Null => true,
            Value::Array(items) if items.is_empty() => true,
            Value::Array(items) => self.allows_empty && items.iter().all(is_empty),
            other => self.allows_empty && is_empty(other),
        }
    }

    /// Outside JSON a value loses its type: `?n=1` is both 1 and "1".
    fn arrives_as_listed(&self, argument: &Value) -> bool {
        let (Some(_), Some(listed)) = (self.text_style, &self.condition.value) else {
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

    /// Whether a server would read more items than were judged, because one holds the delimiter.
    fn is_split_on_arrival(&self, argument: &Value) -> bool {
        if self.condition.operator == Operator::Exists {
            return false;
        }
        let delimiter = self.text_style.and_then(Style::delimiter);
        let (Some(delimiter), Value::Array(items)) = (delimiter, argument) else {
            return false;
        };
        items.iter().any(|item| scalar(item).contains(delimiter))
    }

    /// The default that an omitted argument was judged on, which the request must then carry.
    pub fn judged_default(&self) -> Option<&Value> {
        let operator = self.condition.operator;
        if matches!(operator, Operator::NotEqual | Operator::Exists) {
            return None;
        }
        let (first, others) = self.defaults.split_first()?;
        let is_unanimous = others.iter().all(|other| value::equal(other, first));
        is_unanimous.then_some(first)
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
