//! A summary of the values that a schema accepts.

use std::collections::BTreeSet;

use bigdecimal::BigDecimal;
use foldhash::HashSet;
use serde_json::Value;

use super::keyword::{get, names};
use super::types::Types;
use crate::value;

/// Which end of a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Minimum,
    Maximum,
}

impl End {
    /// Whether `limit` lies further into the range than `other`, when both are at this end.
    pub fn is_tighter(self, limit: &BigDecimal, other: &BigDecimal) -> bool {
        match self {
            End::Minimum => limit > other,
            End::Maximum => limit < other,
        }
    }

    /// The bound that holds where both do. None is no bound.
    fn tighter(self, first: Option<Bound>, second: Option<Bound>) -> Option<Bound> {
        match (first, second) {
            (Some(first), Some(second)) if first.is_within(&second, self) => Some(first),
            (first, None) => first,
            (_, second) => second,
        }
    }

    /// The bound that holds where either does.
    fn looser(self, first: Option<Bound>, second: Option<Bound>) -> Option<Bound> {
        let first = first?;
        let second = second?;
        if first.is_within(&second, self) {
            Some(second)
        } else {
            Some(first)
        }
    }
}

/// The limit at one end of a range of numbers.
#[derive(Clone, PartialEq)]
pub struct Bound {
    pub limit: BigDecimal,
    pub is_exclusive: bool,
}

impl Bound {
    /// Whether this bound shuts out all that `other` does.
    pub fn is_within(&self, other: &Bound, end: End) -> bool {
        if self.limit == other.limit {
            return self.is_exclusive || !other.is_exclusive;
        }
        end.is_tighter(&self.limit, &other.limit)
    }

    /// The bound that a schema's own keywords give.
    fn of(schema: &Value, end: End) -> Option<Bound> {
        let (inclusive, exclusive) = match end {
            End::Minimum => ("minimum", "exclusiveMinimum"),
            End::Maximum => ("maximum", "exclusiveMaximum"),
        };
        let read = |keyword: &str| {
            Some(Bound {
                limit: value::decimal(get(schema, keyword)?)?,
                is_exclusive: keyword == exclusive,
            })
        };
        end.tighter(read(inclusive), read(exclusive))
    }
}

/// What a value must be to pass a schema, as far as a few keywords tell.
///
/// It errs on the wide side: a value outside the domain fails, and one inside may fail too.
#[derive(Clone)]
pub struct Domain {
    pub types: Types,
    /// From `enum` and `const`. None if the values are not listed.
    pub values: Option<Vec<Value>>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    /// The properties that the value must have, if it is an object.
    pub required: BTreeSet<String>,
}

impl Domain {
    pub const ANY: Domain = Domain {
        types: Types::ANY,
        values: None,
        minimum: None,
        maximum: None,
        required: BTreeSet::new(),
    };

    /// From a schema's own keywords, without its reference, `allOf` and unions.
    pub fn of(schema: &Value) -> Domain {
        let without_const = Domain {
            types: Types::declared(schema),
            values: get(schema, "enum").and_then(Value::as_array).cloned(),
            minimum: Bound::of(schema, End::Minimum),
            maximum: Bound::of(schema, End::Maximum),
            required: names(schema, "required").map(str::to_owned).collect(),
        };
        without_const.and(Domain {
            values: get(schema, "const").map(|only| vec![only.clone()]),
            ..Domain::ANY
        })
    }

    pub fn bound(&self, end: End) -> Option<&Bound> {
        match end {
            End::Minimum => self.minimum.as_ref(),
            End::Maximum => self.maximum.as_ref(),
        }
    }

    /// The numbers at which its bounds lie.
    pub fn limits(&self) -> impl Iterator<Item = BigDecimal> {
        let bounds = self.minimum.iter().chain(&self.maximum);
        bounds.map(|bound| bound.limit.clone())
    }

    pub fn admits(&self, candidate: &Value) -> bool {
        if !self.admits_type_and_size(candidate) {
            return false;
        }
        match &self.values {
            Some(values) => value::contains(values, candidate),
            None => true,
        }
    }

    fn admits_type_and_size(&self, candidate: &Value) -> bool {
        if !self.types.contains(Types::of(candidate)) {
            return false;
        }
        let Some(number) = value::decimal(candidate) else {
            return true;
        };

        let point = Bound {
            limit: number,
            is_exclusive: false,
        };
        for end in [End::Minimum, End::Maximum] {
            if let Some(bound) = self.bound(end)
                && !point.is_within(bound, end)
            {
                return false;
            }
        }
        true
    }

    /// The values that are in both domains.
    pub fn and(mut self, other: Domain) -> Domain {
        self.types &= other.types;
        self.minimum = End::Minimum.tighter(self.minimum, other.minimum);
        self.maximum = End::Maximum.tighter(self.maximum, other.maximum);
        self.required.extend(other.required);

        let mut values = match (self.values.take(), other.values) {
            (Some(own), Some(others)) => intersection(own, &others),
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return self,
        };
        values.retain(|one| self.admits_type_and_size(one));
        self.types = values.iter().map(Types::of).collect();
        self.values = Some(values);
        self
    }

    /// A domain that holds the values of both.
    pub(super) fn or(self, other: Domain) -> Domain {
        let mut either = Domain::ANY;
        either.types = self.types | other.types;
        if let Some(own) = self.listed()
            && let Some(others) = other.listed()
        {
            either.values = Some(union(own, others));
        }

        // A domain with no numbers says nothing of bounds.
        if !self.types.intersects(Types::NUMBER) {
            either.minimum = other.minimum;
            either.maximum = other.maximum;
        } else if !other.types.intersects(Types::NUMBER) {
            either.minimum = self.minimum;
            either.maximum = self.maximum;
        } else {
            either.minimum = End::Minimum.looser(self.minimum, other.minimum);
            either.maximum = End::Maximum.looser(self.maximum, other.maximum);
        }

        // Nor does one with no objects say which properties are required.
        either.required = if !self.types.contains(Types::OBJECT) {
            other.required
        } else if !other.types.contains(Types::OBJECT) {
            self.required
        } else {
            &self.required & &other.required
        };
        either
    }

    /// The values, where `type: "null"` counts as a list of one.
    fn listed(&self) -> Option<Vec<Value>> {
        if self.values.is_none() && self.types == Types::NULL {
            return Some(vec![Value::Null]);
        }
        self.values.clone()
    }
}

fn intersection(mut values: Vec<Value>, others: &[Value]) -> Vec<Value> {
    let others: HashSet<String> = others.iter().map(value::canonical).collect();
    values.retain(|one| others.contains(&value::canonical(one)));
    values
}

fn union(mut values: Vec<Value>, others: Vec<Value>) -> Vec<Value> {
    let mut seen: HashSet<String> = HashSet::default();
    values.extend(others);
    values.retain(|one| seen.insert(value::canonical(one)));
    values
}
