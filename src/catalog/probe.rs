//! A finite set of values that stands for every value, as far as some conditions can tell them apart.
//!
//! Thresholds, listed members and bounds cut the numbers into points and gaps, and one probe stands for each. A string
//! or a list differs only by the members it equals and the parts it contains, and the probe that contains one part
//! and nothing else matches the fewest conditions. So if any value matches one set of rules and escapes another, a
//! probe does.

use bigdecimal::{BigDecimal, RoundingMode};
use serde_json::{Value, json};

use crate::acc::{Condition, Operator};
use crate::schema::Domain;
use crate::value;

/// Probes for one argument, within all of `domains`. Those that read best as an example come first.
pub fn probes(conditions: &[&Condition], domains: &[&Domain]) -> Vec<Value> {
    let mut probes = match domains.iter().find_map(|domain| domain.values.clone()) {
        Some(listed) => listed,
        None => unlisted(conditions, domains),
    };
    probes.retain(|probe| domains.iter().all(|domain| domain.admits(probe)));
    probes
}

fn unlisted(conditions: &[&Condition], domains: &[&Domain]) -> Vec<Value> {
    let mut mentioned: Vec<Value> = Vec::new();
    for (condition, given) in conditions
        .iter()
        .filter_map(|condition| Some((condition, condition.value.as_ref()?)))
    {
        match given
            .as_array()
            .filter(|_| condition.operator == Operator::In)
        {
            Some(members) => mentioned.extend(members.iter().cloned()),
            None => mentioned.push(given.clone()),
        }
    }
    let bounds = domains
        .iter()
        .flat_map(|domain| [&domain.minimum, &domain.maximum])
        .flatten()
        .map(|bound| bound.limit.clone());
    let mut probes = numbers(
        mentioned
            .iter()
            .filter_map(value::decimal)
            .chain(bounds)
            .collect(),
    );

    let all_text = Value::from(mentioned.as_slice()).to_string();
    let fresh = ('a'..='z')
        .rev()
        .chain('\u{4E00}'..=char::MAX)
        .find(|c| !all_text.contains(*c))
        .unwrap_or_default()
        .to_string();
    let parts = conditions
        .iter()
        .filter(|condition| condition.operator == Operator::Contains)
        .filter_map(|condition| condition.value.as_ref());
    probes.extend(mentioned.iter().cloned());
    probes.extend(mentioned.iter().flat_map(respellings));
    for part in parts {
        probes.extend(
            part.as_str()
                .map(|text| Value::from(format!("{text}{fresh}"))),
        );
        probes.extend([json!([part]), json!([part, fresh])]);
        probes.extend(respellings(part).into_iter().map(|item| json!([item])));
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
    probes
}

/// Values of another type that are read as `given` outside JSON.
fn respellings(given: &Value) -> Vec<Value> {
    match given {
        Value::Number(_) | Value::Bool(_) => {
            vec![
                json!(value::canonical(given)),
                json!(format!("{} ", value::canonical(given))),
            ]
        }
        Value::String(text) => {
            let typed = serde_json::from_str::<Value>(text)
                .ok()
                .filter(value::has_only_tractable_numbers);
            typed
                .filter(|typed| typed.is_number() || typed.is_boolean())
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn numbers(mut cuts: Vec<BigDecimal>) -> Vec<Value> {
    cuts.sort();
    cuts.dedup();
    let one = BigDecimal::from(1);
    let floor = |number: &BigDecimal| number.with_scale_round(0, RoundingMode::Floor);
    let middles: Vec<BigDecimal> = cuts
        .windows(2)
        .map(|pair| (&pair[0] + &pair[1]).half())
        .collect();
    let mut numbers: Vec<BigDecimal> = middles.iter().map(floor).collect();
    numbers.extend(cuts.iter().flat_map(|cut| {
        [
            cut.clone(),
            floor(cut) + &one,
            floor(cut),
            floor(cut) - &one,
        ]
    }));
    numbers.push(one.clone());
    // Each gap also needs a fraction, for schemas that tell integers from other numbers.
    let above = cuts
        .iter()
        .zip(middles.iter().map(Some).chain([None]))
        .map(|(cut, middle)| {
            let near = (cut + floor(cut) + &one).half();
            middle
                .filter(|middle| **middle < near)
                .cloned()
                .unwrap_or(near)
        });
    numbers.extend(above.collect::<Vec<BigDecimal>>());
    numbers.push(cuts.first().map(floor).unwrap_or_default() - one.half());
    numbers.iter().map(value::number).collect()
}
