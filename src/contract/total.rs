//! A limit on the sum of one input over many calls.

use std::fmt;

use bigdecimal::{BigDecimal, Zero};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::input::{JudgedInput, Sent};
use crate::acc::Window;
use crate::value;

/// The most that a sum may reach in any window.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Ceiling {
    #[serde(serialize_with = "serialize_number")]
    pub max: BigDecimal,
    pub window: Window,
}

/// A rule's `total`, as one of its tools has it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Total {
    /// As the rule has it. Only `inputs` says what is counted.
    #[serde(skip)]
    pub name: String,
    /// Each input that the name stands for. They all count.
    pub inputs: Vec<JudgedInput>,
    pub ceiling: Ceiling,
    /// A digest of the tools that add to this sum. It is the same for each of them.
    pub sum: String,
}

impl Total {
    /// What a call adds to the sum; none if it has no number there.
    pub fn amount_in(&self, arguments: &Value) -> Option<BigDecimal> {
        let mut sum = BigDecimal::zero();
        for input in &self.inputs {
            let counted = match input.sent_in(arguments) {
                Sent::Value(given) if !input.is_never_sent(given) => given,
                sent => Total::judged_default(input, sent)?,
            };
            let amount = match counted {
                Value::String(text) => value::plain_decimal(text)?,
                other => value::decimal(other)?,
            };
            // A negative amount would otherwise make room for a larger one.
            sum += amount.abs();
        }
        Some(sum)
    }

    /// The default that is counted in place of `sent`, which the request must then carry.
    pub fn judged_default<'a>(input: &'a JudgedInput, sent: Sent<'_>) -> Option<&'a Value> {
        let is_left_out = match sent {
            Sent::Nothing => true,
            Sent::Value(given) => input.is_never_sent(given),
            Sent::InsideList | Sent::InsideScalar => false,
        };
        let default = input.agreed_default()?;
        let is_certain = input.all_defaults().all(|any| value::equal(any, default));
        (is_left_out && is_certain && !default.is_null()).then_some(default)
    }
}

impl fmt::Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} per {}", value::number(&self.max), self.window.text)
    }
}

fn serialize_number<S: Serializer>(number: &BigDecimal, out: S) -> Result<S::Ok, S::Error> {
    value::number(number).serialize(out)
}
