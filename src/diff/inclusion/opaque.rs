//! The keywords that reach does not reason about. If `other` has one, `own` must have the same.

use serde_json::Value;

use super::gap::Gap;
use super::prover::Prover;
use super::side::Side;
use crate::schema::{self, Definitions, Form, Types};
use crate::value;

/// Keywords that are read together. They do nothing without the first.
struct Group {
    keywords: &'static [&'static str],
    /// The values that they judge.
    types: Types,
}

const fn group(keywords: &'static [&'static str], types: Types) -> Group {
    Group { keywords, types }
}

const GROUPS: [Group; 7] = [
    group(&["not"], Types::ANY),
    group(&["if", "then", "else"], Types::ANY),
    group(&["contains", "minContains", "maxContains"], Types::ARRAY),
    group(&["prefixItems", "items"], Types::ARRAY),
    group(&["propertyNames"], Types::OBJECT),
    group(&["dependentRequired"], Types::OBJECT),
    group(&["dependentSchemas"], Types::OBJECT),
];

/// One schema of a side.
#[derive(Clone, Copy)]
struct Part<'a> {
    definitions: &'a Definitions,
    schema: &'a Value,
}

fn parts<'a>(side: &Side<'a>) -> impl Iterator<Item = Part<'a>> {
    side.parts.iter().map(|&schema| Part {
        definitions: side.definitions,
        schema,
    })
}

impl Prover {
    /// `shared` has the types that both sides take.
    pub(super) fn compare_opaque(
        &mut self,
        own: &Side<'_>,
        other: &Side<'_>,
        shared: Types,
    ) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for group in GROUPS {
            if shared.intersects(group.types) {
                gaps.extend(self.compare_group(own, other, group.keywords));
            }
        }

        // These depend on every schema around them, so even the same value may now mean less. They
        // pass only where the two whole sides are written alike, and then the proof never gets
        // here.
        for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
            let mut rests = other.values_of(keyword);
            if rests.any(|rest| !Side::new(other.definitions, rest).accepts_anything()) {
                gaps.push(Gap::unproven(keyword));
            }
        }
        gaps
    }

    /// A gap, unless each part of `other` with the first of `keywords` has its like in `own`.
    pub(super) fn compare_group(
        &mut self,
        own: &Side<'_>,
        other: &Side<'_>,
        keywords: &[&'static str],
    ) -> Option<Gap> {
        let first = *keywords.first()?;
        for demanded in parts(other) {
            if demanded.schema.get(first).is_none() {
                continue;
            }
            let is_kept = parts(own).any(|part| {
                let mut all = keywords.iter();
                all.all(|keyword| self.agree_on(keyword, part, demanded))
            });
            if !is_kept {
                return Some(Gap::unproven(first));
            }
        }
        None
    }

    /// Whether two parts both lack a keyword, or have values for it that mean the same.
    fn agree_on(&mut self, keyword: &str, own: Part<'_>, other: Part<'_>) -> bool {
        let (own_value, other_value) = match (own.schema.get(keyword), other.schema.get(keyword)) {
            (Some(own_value), Some(other_value)) => (own_value, other_value),
            (None, None) => return true,
            (Some(_), None) | (None, Some(_)) => return false,
        };
        let mut is_equivalent = |(left, right): (&Value, &Value)| {
            let left = Side::new(own.definitions, left);
            let right = Side::new(other.definitions, right);
            self.is_equivalent(&left, &right)
        };

        let form = schema::keyword(keyword).map(|(form, _)| form);
        match (form, own_value, other_value) {
            (Some(Form::Schema), left, right) => is_equivalent((left, right)),
            (Some(Form::SchemaList), Value::Array(left), Value::Array(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(is_equivalent)
            }
            (Some(Form::SchemaByName), Value::Object(left), Value::Object(right)) => {
                left.keys().eq(right.keys()) && left.values().zip(right.values()).all(is_equivalent)
            }
            (_, left, right) => value::equal(left, right),
        }
    }
}
