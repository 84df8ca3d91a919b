//! The small language in which a route says which values an input may have.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use bigdecimal::BigDecimal;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::schema::CompiledPattern;
use crate::value;

/// The keys of a constraint. All that are given must hold.
pub struct Limits {
    pub one_of: Option<Vec<Value>>,
    pub min: Option<BigDecimal>,
    pub max: Option<BigDecimal>,
    pub matches: Option<WholeMatch>,
    /// Whether the input may also be left out, or null.
    pub is_optional: bool,
}

/// What a value must be. Two constraints are equal if they differ only in spelling and order.
pub struct Constraint {
    pub limits: Limits,
    /// The canonical text of each member of `one_of`.
    members: Option<BTreeSet<String>>,
    fingerprint: String,
}

/// A regular expression that must match all of a string.
pub struct WholeMatch {
    pub written: String,
    anchored: CompiledPattern,
}

/// What a constraint can find out about a string, other than that it equals another.
///
/// The decision looks at the string. The diff lets one string stand for many, and gives each answer
/// in turn.
pub trait Reading {
    /// The number that `text` spells, if any.
    fn amount(&self, text: &str) -> Option<BigDecimal>;

    fn matches(&self, pattern: &WholeMatch, text: &str) -> bool;

    /// The number that a value is, or spells.
    fn amount_in(&self, given: &Value) -> Option<BigDecimal> {
        match given {
            Value::String(text) => self.amount(text),
            other => value::decimal(other),
        }
    }
}

/// Reads each string as what it is.
pub struct Literally;

impl Reading for Literally {
    fn amount(&self, text: &str) -> Option<BigDecimal> {
        value::plain_decimal(text)
    }

    /// A search that takes too long is no match.
    fn matches(&self, pattern: &WholeMatch, text: &str) -> bool {
        pattern.anchored.matches(text) == Some(true)
    }
}

impl WholeMatch {
    /// None if it does not compile.
    pub fn new(written: &str) -> Option<WholeMatch> {
        // `a)|(b` compiles once it is in brackets, and would then be anchored at one end only.
        CompiledPattern::new(written)?;
        Some(WholeMatch {
            written: written.to_owned(),
            anchored: CompiledPattern::new(&format!("^(?:{written})$"))?,
        })
    }

    /// As JSON Schema's `pattern`, which may match any part of a string.
    pub fn as_pattern(&self) -> &str {
        &self.anchored.spelling
    }
}

impl Constraint {
    pub fn new(limits: Limits) -> Constraint {
        // Each field is named, so that a new one is not forgotten here.
        let Limits {
            one_of,
            min,
            max,
            matches,
            is_optional,
        } = &limits;
        let as_set =
            |members: &Vec<Value>| BTreeSet::from_iter(members.iter().map(value::canonical));
        let members = one_of.as_ref().map(as_set);
        let fingerprint = value::fingerprint(&(
            &members,
            min.as_ref().map(value::number),
            max.as_ref().map(value::number),
            matches.as_ref().map(|pattern| &pattern.written),
            is_optional,
        ));
        Constraint {
            limits,
            members,
            fingerprint,
        }
    }

    pub fn has_range(&self) -> bool {
        self.limits.min.is_some() || self.limits.max.is_some()
    }

    /// Whether one value, which is no list, meets every key.
    pub fn admits(&self, given: &Value, reading: &dyn Reading) -> bool {
        if let Some(members) = &self.members
            && !members.contains(&value::canonical(given))
        {
            return false;
        }
        if self.has_range() && !self.is_in_range(given, reading) {
            return false;
        }
        match (&self.limits.matches, given) {
            (None, _) => true,
            (Some(pattern), Value::String(text)) => reading.matches(pattern, text),
            (Some(_), _) => false,
        }
    }

    /// Whether a value is a number between `min` and `max`, or a string that spells one.
    pub fn is_in_range(&self, given: &Value, reading: &dyn Reading) -> bool {
        let Some(amount) = reading.amount_in(given) else {
            return false;
        };
        let is_too_low = self.limits.min.as_ref().is_some_and(|min| amount < *min);
        let is_too_high = self.limits.max.as_ref().is_some_and(|max| amount > *max);
        !is_too_low && !is_too_high
    }

    /// The constraint on the input `name` in a few words, as in `0 <= amount <= 100`.
    pub fn describe(&self, name: &str) -> String {
        let limits = &self.limits;
        let mut parts = Vec::new();
        if let Some(members) = &limits.one_of {
            parts.push(format!("{name} in {}", Value::from(members.as_slice())));
        }
        let min = limits.min.as_ref().map(value::number);
        let max = limits.max.as_ref().map(value::number);
        match (min, max) {
            (Some(min), Some(max)) => parts.push(format!("{min} <= {name} <= {max}")),
            (Some(min), None) => parts.push(format!("{name} >= {min}")),
            (None, Some(max)) => parts.push(format!("{name} <= {max}")),
            (None, None) => {}
        }
        if let Some(pattern) = &limits.matches {
            parts.push(format!("{name} matches /{}/", pattern.written));
        }

        let mut words = parts.join(" and ");
        if limits.is_optional {
            words += " (if given)";
        }
        words
    }
}

impl PartialEq for Constraint {
    fn eq(&self, other: &Constraint) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Constraint {}

impl Hash for Constraint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl Serialize for Constraint {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.fingerprint)
    }
}
