//! Inclusion between schemas whose unions are already resolved, one family of keywords at a time.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use serde_json::Value;

use super::{Gap, GapKind, Prover, Side};
use crate::schema::{self, Bound, Form, Types, names};
use crate::{text, value};

static NOTHING: Value = Value::Bool(false);

/// Keywords that are not reasoned about: each group must be the same on both sides, for the types it applies to.
const OPAQUE: [(&[&str], Types); 7] = [
    (&["not"], Types::ANY),
    (&["if", "then", "else"], Types::ANY),
    (&["contains", "minContains", "maxContains"], Types::ARRAY),
    (&["prefixItems", "items"], Types::ARRAY),
    (&["propertyNames"], Types::OBJECT),
    (&["dependentRequired"], Types::OBJECT),
    (&["dependentSchemas"], Types::OBJECT),
];

impl<'a> Side<'a> {
    fn values_of(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    /// Every value that is accepted, if they can be listed.
    fn listed(&self) -> Option<Vec<Value>> {
        let few = [Value::Null, Value::Bool(true), Value::Bool(false)]
            .into_iter()
            .filter(|one| self.domain.admits(one));
        self.domain.values.clone().or_else(|| {
            (self.domain.types.without(Types::NULL.or(Types::BOOLEAN)) == Types::NONE)
                .then(|| few.collect())
        })
    }

    /// The tightest `minLength`, `maxItems` or the like. A minimum of 0 is none.
    fn count(&self, keyword: &'static str) -> Option<BigDecimal> {
        let limits = self.values_of(keyword).filter_map(value::decimal);
        if keyword.starts_with("min") {
            limits.max().filter(|limit| !limit.is_zero())
        } else {
            limits.min()
        }
    }

    fn declares(&self, name: &str) -> bool {
        schema::declares(&self.parts, name)
    }

    /// What a property must satisfy. With `patternProperties` that is unknown, and `at_most` says which way to err.
    fn property(&self, name: &str, at_most: bool) -> Side<'a> {
        let of = |part: &&'a Value| match part.get("properties").and_then(|all| all.get(name)) {
            _ if names(part, schema::FORBIDDEN).any(|forbidden| forbidden == name) => {
                Some(&NOTHING)
            }
            Some(declared) => Some(declared),
            None => part
                .get("additionalProperties")
                .filter(|_| at_most || part.get("patternProperties").is_none()),
        };
        Side::all(
            self.definitions,
            &self.parts.iter().filter_map(of).collect::<Vec<&'a Value>>(),
        )
    }
}

fn below(step: &str, gaps: Vec<Gap>) -> impl Iterator<Item = Gap> {
    gaps.into_iter().map(move |mut gap| {
        gap.path.insert(0, step.to_owned());
        gap
    })
}

fn limit(keyword: &'static str, own: Option<String>, other: String) -> Gap {
    Gap::new(
        keyword,
        GapKind::Limit {
            own: own.unwrap_or_else(|| "none".to_owned()),
            other,
        },
    )
}

fn counts(
    a: &Side<'_>,
    b: &Side<'_>,
    [least, most]: [&'static str; 2],
    size: fn(&Value) -> Option<usize>,
) -> Vec<Gap> {
    let gap = |(keyword, inward): (&'static str, Ordering)| {
        let theirs = b.count(keyword)?;
        let fits = |ours: &BigDecimal| ours.cmp(&theirs) != inward.reverse();
        let all_fit = a.listed().is_some_and(|values| {
            values
                .iter()
                .filter_map(size)
                .all(|size| fits(&BigDecimal::from(size as u64)))
        });
        let ours = a.count(keyword);
        (!all_fit && !ours.as_ref().is_some_and(fits)).then(|| {
            limit(
                keyword,
                ours.map(|ours| ours.to_plain_string()),
                theirs.to_plain_string(),
            )
        })
    };
    [(least, Ordering::Greater), (most, Ordering::Less)]
        .into_iter()
        .filter_map(gap)
        .collect()
}

fn numbers(a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
    let (is_integer, listed) = (!a.domain.types.overlaps(Types::FRACTION), a.listed());
    let show = |bound: &Bound| {
        format!(
            "{}{}",
            value::number(&bound.limit),
            if bound.is_exclusive {
                " (exclusive)"
            } else {
                ""
            }
        )
    };
    let mut gaps: Vec<Gap> = Vec::new();
    let ends = [
        (
            "minimum",
            &a.domain.minimum,
            &b.domain.minimum,
            Ordering::Greater,
        ),
        (
            "maximum",
            &a.domain.maximum,
            &b.domain.maximum,
            Ordering::Less,
        ),
    ];
    for (keyword, ours, theirs, inward) in ends.into_iter().filter(|_| listed.is_none()) {
        // For integers, "above 0" and "at least 1" are the same bound.
        let nearest_integer = |bound: &Bound| {
            let (mode, step) = if inward == Ordering::Greater {
                (RoundingMode::Ceiling, 1)
            } else {
                (RoundingMode::Floor, -1)
            };
            let rounded = bound.limit.with_scale_round(0, mode);
            Bound {
                limit: if bound.is_exclusive && rounded == bound.limit {
                    rounded + step
                } else {
                    rounded
                },
                is_exclusive: false,
            }
        };
        let effective = ours.as_ref().map(|ours| {
            if is_integer {
                nearest_integer(ours)
            } else {
                ours.clone()
            }
        });
        let is_exceeded = |theirs: &&Bound| {
            !effective
                .as_ref()
                .is_some_and(|ours| ours.is_within(theirs, inward))
        };
        gaps.extend(
            theirs
                .as_ref()
                .filter(is_exceeded)
                .map(|theirs| limit(keyword, ours.as_ref().map(show), show(theirs))),
        );
    }
    let own_steps: Vec<BigDecimal> = a
        .values_of("multipleOf")
        .filter_map(value::decimal)
        .collect();
    for step in b.values_of("multipleOf").filter_map(value::decimal) {
        let divides = |number: &BigDecimal| (number % &step).is_zero();
        let all_fit = listed.as_ref().is_some_and(|values| {
            values
                .iter()
                .filter_map(value::decimal)
                .all(|number| divides(&number))
        });
        let is_implied = all_fit
            || own_steps.iter().any(divides)
            || (is_integer && divides(&BigDecimal::from(1)));
        if !is_implied {
            gaps.push(limit(
                "multipleOf",
                own_steps.first().map(BigDecimal::to_plain_string),
                step.to_plain_string(),
            ));
        }
    }
    gaps
}

impl Prover {
    pub(super) fn plain(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        let (extra_types, shared) = (
            a.domain.types.without(b.domain.types),
            a.domain.types.and(b.domain.types),
        );
        let mut gaps: Vec<Gap> = Vec::new();
        match a.listed() {
            Some(values) => {
                let known: Option<foldhash::HashSet<String>> = b
                    .domain
                    .values
                    .as_ref()
                    .map(|values| values.iter().map(value::canonical).collect());
                let is_extra = |one: &&Value| {
                    known.as_ref().map_or_else(
                        || !b.domain.admits(one),
                        |known| !known.contains(&value::canonical(one)),
                    )
                };
                let extra: Vec<String> = values.iter().filter(is_extra).map(value::brief).collect();
                gaps.extend((!extra.is_empty()).then(|| {
                    Gap::new(
                        if shared == Types::NONE {
                            "type"
                        } else {
                            "enum"
                        },
                        GapKind::Accepts(text::list(extra)),
                    )
                }));
            }
            None if a.domain.types == Types::ANY && extra_types != Types::NONE => {
                gaps.push(Gap::new("type", GapKind::Accepts("any type".to_owned())));
            }
            None if extra_types != Types::NONE => gaps.push(Gap::new(
                "type",
                GapKind::Accepts(format!("the type {extra_types}")),
            )),
            None => gaps.extend(b.domain.values.as_ref().map(|values| {
                Gap::new(
                    "enum",
                    GapKind::Accepts(format!(
                        "values other than {}",
                        text::list(values.iter().map(value::brief))
                    )),
                )
            })),
        }
        if shared.overlaps(Types::NUMBER) {
            gaps.extend(numbers(a, b));
        }
        if shared.overlaps(Types::STRING) {
            gaps.extend(self.strings(a, b));
        }
        if shared.overlaps(Types::ARRAY) {
            gaps.extend(self.arrays(a, b));
        }
        if shared.overlaps(Types::OBJECT) {
            gaps.extend(self.objects(a, b));
        }
        for (group, _) in OPAQUE
            .into_iter()
            .filter(|(_, types)| shared.overlaps(*types))
        {
            let is_kept = |theirs: &&Value| {
                a.parts.iter().any(|ours| {
                    group
                        .iter()
                        .all(|keyword| self.is_same_keyword(keyword, (a, ours), (b, theirs)))
                })
            };
            if !b
                .parts
                .iter()
                .copied()
                .filter(|part| part.get(group[0]).is_some())
                .collect::<Vec<&Value>>()
                .iter()
                .all(is_kept)
            {
                gaps.push(Gap::new(group[0], GapKind::Unproven));
            }
        }
        // These depend on all that the schemas around them evaluate, so nothing short of sameness will do.
        for keyword in ["unevaluatedProperties", "unevaluatedItems"]
            .into_iter()
            .filter(|keyword| {
                b.values_of(keyword)
                    .any(|rest| !Side::new(b.definitions, rest).parts.is_empty())
            })
        {
            gaps.push(Gap::new(keyword, GapKind::Unproven));
        }
        gaps
    }

    fn is_same_keyword(
        &mut self,
        keyword: &str,
        (a, ours): (&Side<'_>, &Value),
        (b, theirs): (&Side<'_>, &Value),
    ) -> bool {
        let mut equivalent = |(x, y): (&Value, &Value)| {
            self.is_equivalent(&Side::new(a.definitions, x), &Side::new(b.definitions, y))
        };
        match (
            schema::keyword(keyword).map(|(form, _)| form),
            ours.get(keyword),
            theirs.get(keyword),
        ) {
            (Some(Form::Schema), Some(x), Some(y)) => equivalent((x, y)),
            (Some(Form::SchemaList), Some(Value::Array(x)), Some(Value::Array(y))) => {
                x.len() == y.len() && x.iter().zip(y).all(equivalent)
            }
            (Some(Form::SchemaByName), Some(Value::Object(x)), Some(Value::Object(y))) => {
                x.keys().eq(y.keys()) && x.values().zip(y.values()).all(equivalent)
            }
            (_, Some(x), Some(y)) => value::equal(x, y),
            (_, x, y) => x.is_none() && y.is_none(),
        }
    }

    fn strings(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        let mut gaps = counts(a, b, ["minLength", "maxLength"], |one| {
            one.as_str().map(|text| text.chars().count())
        });
        let all_match = |pattern: &str| {
            a.listed().is_some_and(|values| {
                values
                    .iter()
                    .filter_map(Value::as_str)
                    .all(|text| self.patterns.matches(pattern, text) == Some(true))
            })
        };
        let is_implied = |pattern: &Value| {
            a.values_of("pattern").any(|own| own == pattern)
                || pattern.as_str().is_some_and(all_match)
        };
        gaps.extend(
            (!b.values_of("pattern").all(is_implied))
                .then(|| Gap::new("pattern", GapKind::Unproven)),
        );
        gaps
    }

    fn arrays(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        let mut gaps = counts(a, b, ["minItems", "maxItems"], |one| {
            one.as_array().map(Vec::len)
        });
        if b.values_of("uniqueItems").next().is_some()
            && a.values_of("uniqueItems").next().is_none()
        {
            gaps.push(Gap::new(
                "uniqueItems",
                GapKind::Accepts("repeated items".to_owned()),
            ));
        }
        fn items<'a>(side: &Side<'a>) -> Side<'a> {
            let uniform = side
                .parts
                .iter()
                .filter(|part| part.get("prefixItems").is_none());
            Side::all(
                side.definitions,
                &uniform
                    .filter_map(|part| part.get("items"))
                    .collect::<Vec<&Value>>(),
            )
        }
        gaps.extend(below("[]", self.excess(&items(a), &items(b))));
        gaps
    }

    fn objects(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        let mut gaps = counts(a, b, ["minProperties", "maxProperties"], |one| {
            one.as_object().map(serde_json::Map::len)
        });
        for name in b.domain.required.difference(&a.domain.required) {
            gaps.extend(below(
                name,
                vec![Gap::new(
                    "required",
                    GapKind::Accepts("being left out".to_owned()),
                )],
            ));
        }
        let parts = || a.parts.iter().chain(&b.parts);
        let declared = parts()
            .flat_map(|part| schema::properties(part))
            .map(|(name, _)| name.as_str());
        let is_structured = b
            .parts
            .iter()
            .any(|part| schema::properties(part).next().is_some());
        for name in declared
            .chain(parts().flat_map(|part| names(part, schema::FORBIDDEN)))
            .collect::<BTreeSet<&str>>()
        {
            let (ours, theirs) = (a.property(name, false), b.property(name, true));
            let found = match (a.declares(name), b.declares(name)) {
                _ if ours.domain.types == Types::NONE => Vec::new(),
                // An open object took this key before, but now the model is told that it means something.
                (true, false) if is_structured || theirs.domain.types == Types::NONE => {
                    vec![Gap::new("properties", GapKind::Undeclared)]
                }
                (false, _) => self
                    .excess(&ours, &theirs)
                    .first()
                    .map(|_| Gap::new("properties", GapKind::Unchecked))
                    .into_iter()
                    .collect(),
                _ => self.excess(&ours, &theirs),
            };
            gaps.extend(below(name, found));
        }
        gaps.extend(self.other_keys(a, b));
        gaps
    }

    /// The keys that neither side names.
    fn other_keys(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        fn split<'a>(side: &Side<'a>) -> (Vec<&'a Value>, Side<'a>) {
            let (patterned, plain): (Vec<&Value>, Vec<&Value>) = side
                .parts
                .iter()
                .partition(|part| part.get("patternProperties").is_some());
            (
                patterned,
                Side::all(
                    side.definitions,
                    &plain
                        .into_iter()
                        .filter_map(|part| part.get("additionalProperties"))
                        .collect::<Vec<&Value>>(),
                ),
            )
        }
        let ((own_patterned, ours), (patterned, theirs)) = (split(a), split(b));
        let mut gaps: Vec<Gap> = match self.excess(&ours, &theirs) {
            found if !found.is_empty() && theirs.domain.types == Types::NONE => {
                vec![Gap::new(
                    "additionalProperties",
                    GapKind::Accepts("keys that it does not list".to_owned()),
                )]
            }
            found => below("*", found).collect(),
        };
        let is_kept = |theirs: &&Value| {
            own_patterned.iter().any(|ours| {
                ["patternProperties", "additionalProperties"]
                    .iter()
                    .all(|keyword| self.is_same_keyword(keyword, (a, ours), (b, theirs)))
            })
        };
        gaps.extend(
            (!patterned.iter().all(is_kept))
                .then(|| Gap::new("patternProperties", GapKind::Unproven)),
        );
        gaps
    }
}
