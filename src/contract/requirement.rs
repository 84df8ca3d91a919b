//! A constraint tied to the input that it judges.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::constraint::{Constraint, Reading};
use super::input::{JudgedInput, Sent};
use crate::openapi::Style;
use crate::schema::Types;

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
            Sent::Nothing | Sent::NoHolder | Sent::InsideNull => self.is_met_if_left_out(sent),
            Sent::Value(given) if self.counts_as_left_out(given) => self.is_met_if_left_out(sent),
            Sent::Value(given) if self.input.may_be_read_as_absent(given) => {
                self.takes(given, reading) && self.is_met_if_left_out(sent)
            }
            Sent::Value(given) => self.takes(given, reading),
            // A server may read the input out of such a value, where it cannot be judged.
            Sent::InsideList | Sent::InsideScalar => false,
        }
    }

    /// An input that is left out is judged on each default that the server might apply.
    fn is_met_if_left_out(&self, sent: Sent<'_>) -> bool {
        let is_optional = self.constraint.limits.is_optional;
        if !is_optional && self.input.fallback_for(sent).is_none() {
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
            Value::String(text) if self.may_arrive_as_list(text) => false,
            single => self.constraint.admits(single, reading),
        }
    }

    /// Where the input may be a string or a list, `a,b` is sent exactly as `["a", "b"]` is.
    fn may_arrive_as_list(&self, text: &str) -> bool {
        let delimiter = self.input.text_style.and_then(Style::delimiter);
        self.input.types.contains(Types::ARRAY) && delimiter.is_some_and(|it| text.contains(it))
    }

    /// The default that was judged in place of `sent`, which the request must then carry.
    pub fn judged_default(&self, sent: Sent<'_>) -> Option<&Value> {
        match sent {
            Sent::Value(given) if !self.counts_as_left_out(given) => None,
            left_out => self.input.fallback_for(left_out),
        }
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
