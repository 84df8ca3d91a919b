//! A constraint tied to the input that it judges.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::constraint::{Constraint, Reading};
use super::input::{JudgedInput, Sent};

/// One entry of a `deny_unless` or a `hold_unless`, for one input that its name stands for.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Requirement {
    /// As the rule has it. Only `input` says what is judged.
    #[serde(skip)]
    pub name: String,
    pub input: JudgedInput,
    pub constraint: Arc<Constraint>,
}

impl Requirement {
    pub fn is_met(&self, sent: Sent<'_>, reading: &dyn Reading) -> bool {
        match sent {
            Sent::Nothing => self.is_met_if_left_out(),
            Sent::Value(given) if self.counts_as_left_out(given) => self.is_met_if_left_out(),
            Sent::Value(given) if self.input.may_be_read_as_absent(given) => {
                self.takes(given, reading) && self.is_met_if_left_out()
            }
            Sent::Value(given) => self.takes(given, reading),
            // A server may read the input out of such a value, where it cannot be judged.
            Sent::InsideList | Sent::InsideScalar => false,
        }
    }

    /// An input that is left out is judged on each default that the server might apply.
    pub fn is_met_if_left_out(&self) -> bool {
        let is_optional = self.constraint.limits.is_optional;
        if self.input.defaults.is_empty() && !is_optional {
            return false;
        }
        self.input.all_defaults().all(|default| {
            if self.counts_as_left_out(default) {
                is_optional
            } else {
                self.takes(default, &super::Literally)
            }
        })
    }

    fn counts_as_left_out(&self, given: &Value) -> bool {
        given.as_array().is_some_and(Vec::is_empty) || self.input.is_never_sent(given)
    }

    /// Whether a value that reaches the server fits. A list does if each of its items does.
    fn takes(&self, given: &Value, reading: &dyn Reading) -> bool {
        match given {
            Value::Array(items) => {
                !items.is_empty()
                    && !self.input.is_split_on_arrival(given)
                    && items.iter().all(|item| self.takes(item, reading))
            }
            Value::Null if self.input.drops_null => false,
            Value::Null if self.constraint.limits.is_optional => true,
            single => self.constraint.admits(single, reading),
        }
    }

    /// The default that was judged in place of `sent`, which the request must then carry.
    pub fn judged_default(&self, sent: Sent<'_>) -> Option<&Value> {
        let is_left_out = match sent {
            Sent::Nothing => true,
            Sent::Value(given) => self.counts_as_left_out(given),
            Sent::InsideList | Sent::InsideScalar => false,
        };
        let default = self.input.agreed_default()?;
        // `default: null` says that there is none, and a null that is sent may erase a value.
        (is_left_out && !default.is_null()).then_some(default)
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.constraint.describe(&self.name))
    }
}

/// Requirements in words, each once although its name may stand for several inputs.
pub fn describe_all<'a>(requirements: impl IntoIterator<Item = &'a Requirement>) -> String {
    let mut parts: Vec<String> = Vec::new();
    for requirement in requirements {
        let words = requirement.to_string();
        if !parts.contains(&words) {
            parts.push(words);
        }
    }
    parts.join(" and ")
}
