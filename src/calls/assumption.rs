//! Lets one string stand for every string that no rule mentions.
//!
//! Which strings a `matches` takes, or which of those spell a number in a range, is not worked out.
//! Each answer is assumed in turn instead. That may find a call that does not exist, and misses
//! none that does.
//!
//! For example, `matches` goes from `a+` to `[ab]+`. One assumption is that the string `z` matches
//! the second and not the first. HEAD lets that pass and BASE does not, so the edit is a widening.

use std::collections::BTreeSet;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use serde_json::Value;

use crate::catalog::{Tests, numbers_around};
use crate::contract::{Literally, Reading, Requirement, WholeMatch};
use crate::value;

/// What is taken to be true of each string that no rule mentions.
#[derive(Clone)]
pub struct Assumption {
    /// These stand for themselves alone, and are read as they are.
    mentioned: Arc<BTreeSet<String>>,
    pub amount: Option<BigDecimal>,
    matched: BTreeSet<String>,
}

impl Reading for Assumption {
    fn amount(&self, text: &str) -> Option<BigDecimal> {
        if self.mentioned.contains(text) {
            return Literally.amount(text);
        }
        self.amount.clone()
    }

    fn matches(&self, pattern: &WholeMatch, text: &str) -> bool {
        if self.mentioned.contains(text) {
            return Literally.matches(pattern, text);
        }
        self.matched.contains(&pattern.written)
    }
}

impl Assumption {
    /// Every assumption that tells `groups` apart; none if they have no range and no pattern.
    ///
    /// A call must meet all of a group or it is stopped, so a group's patterns match together.
    pub fn all(tests: &Tests<'_>, groups: &[&[&Requirement]]) -> Vec<Assumption> {
        let mut unions: BTreeSet<BTreeSet<String>> = BTreeSet::from([BTreeSet::new()]);
        for group in groups {
            let patterns = group.iter().flat_map(|it| &it.constraint.limits.matches);
            let patterns: BTreeSet<String> = patterns.map(|it| it.written.clone()).collect();
            for earlier in unions.clone() {
                unions.insert(&earlier | &patterns);
            }
        }

        let mut amounts: Vec<Option<BigDecimal>> = vec![None];
        let ends = tests.range_ends();
        if ends.is_empty() && unions.len() == 1 {
            return Vec::new();
        }
        if !ends.is_empty() {
            amounts.extend(numbers_around(ends).iter().map(value::decimal));
        }

        let mentioned = tests.mentioned_values();
        let texts = mentioned.iter().flat_map(strings_in).map(str::to_owned);
        let mentioned: Arc<BTreeSet<String>> = Arc::new(texts.collect());
        let mut all = Vec::new();
        for amount in &amounts {
            for matched in &unions {
                all.push(Assumption {
                    mentioned: mentioned.clone(),
                    amount: amount.clone(),
                    matched: matched.clone(),
                });
            }
        }
        all
    }

    /// Whether `probe` has a string that this is an assumption about.
    pub fn bears_on(&self, probe: &Value) -> bool {
        let mut texts = strings_in(probe).into_iter();
        texts.any(|text| !self.mentioned.contains(text))
    }
}

/// A string itself, or those in a list at any depth.
pub(super) fn strings_in(given: &Value) -> Vec<&str> {
    match given {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Object(_) => Vec::new(),
    }
}
