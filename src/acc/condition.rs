//! Approval conditions, and what each operator means.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::source::Spot;
use crate::value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Above,
    AtLeast,
    Below,
    AtMost,
    Equal,
    NotEqual,
    In,
    Contains,
    Exists,
}

impl Operator {
    pub const NAMED: [(&str, Operator); 9] = [
        (">", Operator::Above),
        (">=", Operator::AtLeast),
        ("<", Operator::Below),
        ("<=", Operator::AtMost),
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("in", Operator::In),
        ("contains", Operator::Contains),
        ("exists", Operator::Exists),
    ];

    pub fn name(self) -> &'static str {
        Operator::NAMED[self as usize].0
    }

    pub fn is_ordering(self) -> bool {
        matches!(
            self,
            Operator::Above | Operator::AtLeast | Operator::Below | Operator::AtMost
        )
    }

    /// Whether the operator has no answer for an absent or null argument.
    pub fn needs_argument(self) -> bool {
        self.is_ordering() || self == Operator::Contains
    }
}

/// One entry of `approval.when`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub param: String,
    pub operator: Operator,
    pub value: Option<Value>,
    pub label: Option<String>,
}

/// A condition, and where the block has it.
pub struct WrittenCondition {
    pub condition: Condition,
    pub param_at: Spot,
    /// Where `value` is, or else `op`.
    pub value_at: Spot,
}

/// For digests: what the condition means, without its label or the order of a list for `in`.
impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Condition {
            param,
            operator,
            value,
            label: _,
        } = self;
        let values: BTreeSet<String> = match (operator, value) {
            (Operator::In, Some(Value::Array(members))) => {
                members.iter().map(value::canonical).collect()
            }
            (_, single) => single.iter().map(value::canonical).collect(),
        };
        (param, operator.name(), values).serialize(out)
    }
}

impl Condition {
    /// Whether an argument that was given matches; none if the operator cannot judge a value of
    /// that type.
    pub fn matches(&self, argument: &Value) -> Option<bool> {
        let order = || -> Option<Ordering> {
            Some(value::decimal(argument)?.cmp(&value::decimal(self.value.as_ref()?)?))
        };
        Some(match self.operator {
            Operator::Above => order()?.is_gt(),
            Operator::AtLeast => order()?.is_ge(),
            Operator::Below => order()?.is_lt(),
            Operator::AtMost => order()?.is_le(),
            Operator::Equal => value::equal(argument, self.value.as_ref()?),
            Operator::NotEqual => !value::equal(argument, self.value.as_ref()?),
            Operator::In => value::contains(self.value.as_ref()?.as_array()?, argument),
            Operator::Contains => match (argument, self.value.as_ref()?) {
                (Value::String(text), Value::String(part)) => text.contains(part.as_str()),
                (Value::Array(items), item) => value::contains(items, item),
                _ => return None,
            },
            Operator::Exists => !argument.is_null(),
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.param, self.operator.name())?;
        if let Some(value) = &self.value
            && self.operator != Operator::Exists
        {
            write!(f, " {}", value::brief(value))?;
        }
        Ok(())
    }
}
