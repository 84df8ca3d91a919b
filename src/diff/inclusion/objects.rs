//! The limits on objects, and on their properties.

use std::collections::BTreeSet;

use serde_json::Value;

use super::gap::{Gap, GapKind};
use super::prover::{MAX_GAPS, Prover, cut_short};
use super::side::Side;
use super::sizes;
use crate::schema::{self, FORBIDDEN};

/// The schema of a forbidden property.
static NOTHING: Value = Value::Bool(false);

/// Which way to err, where it is not known what holds for a property.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    Looser,
    Stricter,
}

impl Prover {
    pub(super) fn compare_objects(&mut self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let mut gaps = sizes::PROPERTIES.compare(own, other);
        for name in other.domain.required.difference(&own.domain.required) {
            gaps.push(Gap::accepts("required", "being left out").under(name));
        }

        let mut names: BTreeSet<&str> = BTreeSet::new();
        for part in own.parts.iter().chain(&other.parts) {
            names.extend(schema::properties(part).map(|(name, _)| name.as_str()));
            names.extend(schema::names(part, FORBIDDEN));
        }
        for name in names {
            for gap in self.compare_property(own, other, name) {
                gaps.push(gap.under(name));
            }
            if gaps.len() > MAX_GAPS {
                return cut_short(gaps);
            }
        }

        gaps.extend(self.compare_unlisted_keys(own, other));
        gaps
    }

    fn compare_property(&mut self, own: &Side<'_>, other: &Side<'_>, name: &str) -> Vec<Gap> {
        let own_value = property(own, name, Guess::Looser);
        let other_value = property(other, name, Guess::Stricter);
        if own_value.accepts_nothing() {
            return Vec::new();
        }

        if !schema::declares(&own.parts, name) {
            if self.excess(&own_value, &other_value).is_empty() {
                return Vec::new();
            }
            return vec![Gap::new("properties", GapKind::Unchecked)];
        }

        // A new property is a gap even if `other` is open and took any value there, because the
        // model is now told that it means something. Only a free-form object has no such news.
        let is_new = !schema::declares(&other.parts, name);
        if is_new && (lists_properties(other) || other_value.accepts_nothing()) {
            return vec![Gap::new("properties", GapKind::Undeclared)];
        }
        self.excess(&own_value, &other_value)
    }

    /// The keys that neither side names.
    fn compare_unlisted_keys(&mut self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let other_value = unlisted_key(other);
        let found = self.excess(&unlisted_key(own), &other_value);

        let mut gaps = Vec::new();
        if !found.is_empty() && other_value.accepts_nothing() {
            let what = "keys that it does not list";
            gaps.push(Gap::accepts("additionalProperties", what));
        } else {
            gaps.extend(found.into_iter().map(|gap| gap.under("*")));
        }
        gaps.extend(self.compare_group(own, other, &["patternProperties", "additionalProperties"]));
        gaps
    }
}

fn lists_properties(side: &Side<'_>) -> bool {
    let mut declared = side.parts.iter().flat_map(|part| schema::properties(part));
    declared.next().is_some()
}

/// What the value of a property must satisfy.
fn property<'a>(side: &Side<'a>, name: &str, guess: Guess) -> Side<'a> {
    let mut schemas = Vec::new();
    for part in &side.parts {
        if schema::names(part, FORBIDDEN).any(|forbidden| forbidden == name) {
            schemas.push(&NOTHING);
        } else if let Some(declared) = schema::property(part, name) {
            schemas.push(declared);
        } else if schema::get(part, "patternProperties").is_none() || guess == Guess::Stricter {
            // A name that matches a pattern is exempt from this, but names are not matched here.
            schemas.extend(schema::get(part, "additionalProperties"));
        }
    }
    Side::all(side.definitions, &schemas)
}

/// What the value of any key that the side does not list must satisfy.
fn unlisted_key<'a>(side: &Side<'a>) -> Side<'a> {
    let mut schemas = Vec::new();
    for part in &side.parts {
        // Beside `patternProperties`, it holds only for some keys. That pair is opaque.
        if schema::get(part, "patternProperties").is_none() {
            schemas.extend(schema::get(part, "additionalProperties"));
        }
    }
    Side::all(side.definitions, &schemas)
}
