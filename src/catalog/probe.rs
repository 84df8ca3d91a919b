//! A few values that stand for every value, as far as some rules can tell values apart.
//!
//! For `amount > 100`, all numbers below 100 behave alike, and so do all above it. So 99, 100 and
//! 101 stand for them all. In general the thresholds, listed members and bounds cut the numbers
//! into points and gaps, and one probe stands for each. A string or a list differs only by the
//! members it equals and the parts it contains, and the probe that contains one part and nothing
//! else matches the fewest conditions. So if any value matches one set of rules and escapes
//! another, a probe does.
//!
//! A constraint judges each item of a list as it would a single value. So each probe is also tried
//! as the only item, and twice and in a nested list, which conditions tell from that.

use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, RoundingMode};
use serde_json::{Value, json};

use crate::acc::{Condition, Operator};
use crate::contract::Constraint;
use crate::schema::{Domain, Types};
use crate::value;

/// The rules that judge one argument.
#[derive(Default)]
pub struct Tests<'a> {
    pub conditions: Vec<&'a Condition>,
    pub constraints: Vec<&'a Constraint>,
    /// The `max` of each total.
    pub ceilings: Vec<&'a BigDecimal>,
}

impl Tests<'_> {
    /// The values that an argument is compared with.
    pub fn mentioned_values(&self) -> Vec<Value> {
        let mut mentioned: Vec<Value> = Vec::new();
        for condition in &self.conditions {
            match &condition.value {
                Some(Value::Array(members)) if condition.operator == Operator::In => {
                    mentioned.extend(members.iter().cloned());
                }
                Some(given) => mentioned.push(given.clone()),
                None => {}
            }
        }
        for constraint in &self.constraints {
            mentioned.extend(constraint.limits.one_of.iter().flatten().cloned());
        }
        mentioned
    }

    /// The ends of the ranges that constraints and totals permit.
    pub fn range_ends(&self) -> Vec<BigDecimal> {
        let mut ends = Vec::new();
        for constraint in &self.constraints {
            ends.extend(constraint.limits.min.clone());
            ends.extend(constraint.limits.max.clone());
        }
        for &max in &self.ceilings {
            ends.extend([max.clone(), -max]);
        }
        ends
    }
}

/// Probes for one argument, within all of `domains`. Those that read best as an example come first.
pub fn probes(tests: &Tests<'_>, domains: &[&Domain]) -> Vec<Value> {
    let mut probes = match domains.iter().find_map(|domain| domain.values.clone()) {
        Some(listed) => listed,
        None => unlisted(tests, domains),
    };
    probes.retain(|probe| domains.iter().all(|domain| domain.admits(probe)));
    probes
}

fn unlisted(tests: &Tests<'_>, domains: &[&Domain]) -> Vec<Value> {
    let mentioned = tests.mentioned_values();
    let mut cuts: Vec<BigDecimal> = mentioned.iter().filter_map(value::decimal).collect();
    cuts.extend(tests.range_ends());
    cuts.extend(domains.iter().flat_map(|domain| domain.limits()));

    let mut probes = numbers_around(cuts);
    probes.extend(mentioned.iter().cloned());
    probes.extend(mentioned.iter().flat_map(respellings));

    let fresh = unmentioned_letter(&mentioned);
    for condition in &tests.conditions {
        if condition.operator == Operator::Contains
            && let Some(part) = &condition.value
        {
            probes.extend(containing(part, &fresh));
        }
    }
    probes.extend([
        json!(fresh),
        json!(true),
        json!(false),
        json!([]),
        json!([fresh]),
        // `allowEmptyValue` makes these as good as absent.
        json!(""),
        json!([""]),
        json!([format!("{fresh},.| \t")]),
        json!({}),
        json!({fresh.as_str(): 0}),
        Value::Null,
    ]);

    let may_be_list = domains.iter().all(|it| it.types.contains(Types::ARRAY));
    if may_be_list && !tests.constraints.is_empty() {
        for item in probes.clone() {
            probes.extend([json!([item]), json!([item, item]), json!([[item]])]);
        }
    }
    probes
}

/// Text that equals and contains none of `mentioned`.
fn unmentioned_letter(mentioned: &[Value]) -> String {
    let all_text = Value::from(mentioned).to_string();
    let mut letters = ('a'..='z').rev().chain('\u{4E00}'..=char::MAX);
    let letter = letters.find(|letter| !all_text.contains(*letter));
    letter.unwrap_or_default().to_string()
}

/// Strings and lists that contain `part`, and nothing else that a condition mentions.
fn containing(part: &Value, fresh: &str) -> Vec<Value> {
    let mut probes = Vec::new();
    if let Value::String(text) = part {
        probes.push(json!(format!("{text}{fresh}")));
    }
    probes.push(json!([part]));
    probes.push(json!([part, fresh]));
    for item in respellings(part) {
        probes.push(json!([item]));
    }
    probes
}

/// Values of another type that are read as `given` outside JSON.
fn respellings(given: &Value) -> Vec<Value> {
    match given {
        Value::Number(_) | Value::Bool(_) => {
            let text = value::canonical(given);
            vec![json!(text), json!(format!("{text} "))]
        }
        Value::String(text) => match serde_json::from_str::<Value>(text) {
            Ok(Value::Bool(flag)) => vec![Value::Bool(flag)],
            Ok(Value::Number(number)) if value::is_tractable(number.as_str()) => {
                vec![Value::Number(number)]
            }
            _ => Vec::new(),
        },
        Value::Null | Value::Array(_) | Value::Object(_) => Vec::new(),
    }
}

/// Each cut, and an integer and a fraction from each gap that has them.
pub fn numbers_around(mut cuts: Vec<BigDecimal>) -> Vec<Value> {
    cuts.sort();
    cuts.dedup();
    let one = BigDecimal::from(1);
    let mut middles: Vec<BigDecimal> = Vec::new();
    for pair in cuts.windows(2) {
        middles.push((&pair[0] + &pair[1]).half());
    }

    let mut numbers: Vec<BigDecimal> = middles.iter().map(floor).collect();
    for cut in &cuts {
        numbers.push(cut.clone());
        numbers.push(floor(cut) + &one);
        numbers.push(floor(cut));
        numbers.push(floor(cut) - &one);
    }
    numbers.push(one.clone());

    // The fractions are for schemas that tell integers from other numbers. Each lies above a cut,
    // and below both the next integer and the next cut.
    for (index, cut) in cuts.iter().enumerate() {
        let below_next_integer = (cut + floor(cut) + &one).half();
        numbers.push(match middles.get(index) {
            Some(middle) => below_next_integer.min(middle.clone()),
            None => below_next_integer,
        });
    }
    let lowest = cuts.first().map(floor).unwrap_or_default();
    numbers.push(lowest - one.half());

    let mut seen: BTreeSet<&BigDecimal> = BTreeSet::new();
    let distinct = numbers.iter().filter(|number| seen.insert(number));
    distinct.map(value::number).collect()
}

fn floor(number: &BigDecimal) -> BigDecimal {
    number.with_scale_round(0, RoundingMode::Floor)
}
