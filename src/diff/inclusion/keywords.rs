//! Compares two sides whose unions are resolved.

use foldhash::HashSet;
use serde_json::Value;

use super::gap::Gap;
use super::prover::Prover;
use super::scalars;
use super::side::Side;
use crate::schema::Types;
use crate::{text, value};

impl Prover {
    pub(super) fn compare_keywords(&mut self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let mut gaps = Vec::new();
        match own.listed() {
            Some(values) => gaps.extend(extra_values(&values, own, other)),
            None => gaps.extend(extra_kinds_of_value(own, other)),
        }

        // A type that only `own` takes is a gap already, whatever its limits.
        let shared = own.domain.types & other.domain.types;
        if shared.intersects(Types::NUMBER) {
            gaps.extend(scalars::compare_numbers(own, other));
        }
        if shared.contains(Types::STRING) {
            gaps.extend(scalars::compare_strings(own, other, &self.patterns));
        }
        if shared.contains(Types::ARRAY) {
            gaps.extend(self.compare_arrays(own, other));
        }
        if shared.contains(Types::OBJECT) {
            gaps.extend(self.compare_objects(own, other));
        }
        gaps.extend(self.compare_opaque(own, other, shared));
        gaps
    }
}

/// Those of `values`, which are all that `own` takes, that are outside the domain of `other`.
fn extra_values(values: &[Value], own: &Side<'_>, other: &Side<'_>) -> Option<Gap> {
    let mut extra: Vec<&Value> = values.iter().collect();
    match &other.domain.values {
        // Asking the domain for each value would take too long with two long lists.
        Some(listed) => {
            let listed: HashSet<String> = listed.iter().map(value::canonical).collect();
            extra.retain(|one| !listed.contains(&value::canonical(one)));
        }
        None => extra.retain(|one| !other.domain.admits(one)),
    }
    if extra.is_empty() {
        return None;
    }

    let shares_a_type = own.domain.types.intersects(other.domain.types);
    let keyword = if shares_a_type { "enum" } else { "type" };
    let shown = text::list(extra.into_iter().map(value::brief));
    Some(Gap::accepts(keyword, shown))
}

/// Where `own` has no list of values: a type that `other` lacks, or else that `other` has a list.
fn extra_kinds_of_value(own: &Side<'_>, other: &Side<'_>) -> Option<Gap> {
    let extra_types = own.domain.types - other.domain.types;
    if extra_types.is_empty() {
        let listed = other.domain.values.as_ref()?;
        let shown = text::list(listed.iter().map(value::brief));
        Some(Gap::accepts("enum", format!("values other than {shown}")))
    } else if own.domain.types == Types::ANY {
        Some(Gap::accepts("type", "any type"))
    } else {
        Some(Gap::accepts("type", format!("the type {extra_types}")))
    }
}
