//! A limit on the sum of one input over many calls.

use std::fmt;

use bigdecimal::{BigDecimal, Zero};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::constraint::{Literally, Reading};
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
            sum += Total::amount_of(input, input.sent_in(arguments), &Literally)?;
        }
        Some(sum)
    }

    /// What one input adds.
    pub fn amount_of(
        input: &JudgedInput,
        sent: Sent<'_>,
        reading: &dyn Reading,
    ) -> Option<BigDecimal> {
        let amount = match sent {
            Sent::Value(given) if !input.is_never_sent(given) => reading.amount_in(given)?,
            left_out => Literally.amount_in(input.fallback_for(left_out)?)?,
        };
        // A negative amount would otherwise make room for a larger one.
        Some(amount.abs())
    }

    /// The default that is counted in place of `sent`, which the request must then carry.
    pub fn judged_default<'a>(input: &'a JudgedInput, sent: Sent<'_>) -> Option<&'a Value> {
        match sent {
            Sent::Value(given) if !input.is_never_sent(given) => None,
            left_out => input.fallback_for(left_out),
        }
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
