//! The limits on numbers and on strings.

use bigdecimal::{BigDecimal, One, RoundingMode, Zero};
use serde_json::Value;

use super::gap::Gap;
use super::side::Side;
use super::sizes;
use crate::schema::{Bound, End, PatternCache, Types};
use crate::value;

pub(super) fn compare_numbers(own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
    let mut gaps = Vec::new();
    // Listed values have each been checked against the bounds of `other` already.
    if own.listed().is_none() {
        gaps.extend(compare_bounds(own, other, End::Minimum));
        gaps.extend(compare_bounds(own, other, End::Maximum));
    }

    for step in steps(other) {
        if !takes_only_multiples(own, &step) {
            let shown = steps(own).next().map(|first| first.to_plain_string());
            gaps.push(Gap::limit("multipleOf", shown, step.to_plain_string()));
        }
    }
    gaps
}

fn takes_fractions(side: &Side<'_>) -> bool {
    side.domain.types.contains(Types::FRACTION)
}

fn compare_bounds(own: &Side<'_>, other: &Side<'_>, end: End) -> Option<Gap> {
    let demanded = other.domain.bound(end)?;
    let own_bound = own.domain.bound(end);
    let is_within = match own_bound {
        Some(bound) if takes_fractions(own) => bound.is_within(demanded, end),
        Some(bound) => outermost_integer(bound, end).is_within(demanded, end),
        None => false,
    };
    if is_within {
        return None;
    }

    let keyword = match end {
        End::Minimum => "minimum",
        End::Maximum => "maximum",
    };
    Some(Gap::limit(keyword, own_bound.map(show), show(demanded)))
}

/// The last integer that a bound lets through. For integers, "above 0" is "at least 1".
fn outermost_integer(bound: &Bound, end: End) -> Bound {
    let (rounding, inward) = match end {
        End::Minimum => (RoundingMode::Ceiling, 1),
        End::Maximum => (RoundingMode::Floor, -1),
    };
    let mut limit = bound.limit.with_scale_round(0, rounding);
    if bound.is_exclusive && limit == bound.limit {
        limit += inward;
    }
    Bound {
        limit,
        is_exclusive: false,
    }
}

fn show(bound: &Bound) -> String {
    let number = value::number(&bound.limit);
    if bound.is_exclusive {
        format!("{number} (exclusive)")
    } else {
        number.to_string()
    }
}

/// Each `multipleOf` of a side. They are all above zero.
fn steps(side: &Side<'_>) -> impl Iterator<Item = BigDecimal> {
    side.values_of("multipleOf").filter_map(value::decimal)
}

fn takes_only_multiples(side: &Side<'_>, step: &BigDecimal) -> bool {
    let is_multiple = |number: BigDecimal| (number % step).is_zero();
    if steps(side).any(is_multiple) {
        return true;
    }
    // Every integer is a multiple of 1, and so of 0.5.
    if !takes_fractions(side) && is_multiple(BigDecimal::one()) {
        return true;
    }
    match side.listed() {
        Some(values) => values.iter().filter_map(value::decimal).all(is_multiple),
        None => false,
    }
}

pub(super) fn compare_strings(own: &Side<'_>, other: &Side<'_>, cache: &PatternCache) -> Vec<Gap> {
    let mut gaps = sizes::CHARACTERS.compare(own, other);
    let mut demanded = other.values_of("pattern");
    if !demanded.all(|pattern| takes_only_matches(own, pattern, cache)) {
        gaps.push(Gap::unproven("pattern"));
    }
    gaps
}

/// Two patterns are never compared by meaning. The side must have the same one, or list its values.
fn takes_only_matches(side: &Side<'_>, pattern: &Value, cache: &PatternCache) -> bool {
    if side.values_of("pattern").any(|own| own == pattern) {
        return true;
    }
    if let Some(pattern) = pattern.as_str()
        && let Some(values) = side.listed()
    {
        let mut texts = values.iter().filter_map(Value::as_str);
        return texts.all(|text| cache.matches(pattern, text) == Some(true));
    }
    false
}
