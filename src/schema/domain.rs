//! A summary of the values that a schema accepts: types, enum, bounds and required names. It never leaves one out.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use bigdecimal::BigDecimal;
use foldhash::HashMap;
use serde_json::Value;

use super::{Definitions, Types, list, names, reference};
use crate::value;

/// One end of a range of numbers.
#[derive(Clone, PartialEq)]
pub struct Bound {
    pub limit: BigDecimal,
    pub is_exclusive: bool,
}

impl Bound {
    /// Whether this bound shuts out all that `other` does. `inward` is `Greater` for a minimum, `Less` for a maximum.
    pub fn is_within(&self, other: &Bound, inward: Ordering) -> bool {
        let order = self.limit.cmp(&other.limit);
        order == inward || (order == Ordering::Equal && (self.is_exclusive || !other.is_exclusive))
    }

    fn tighter(a: Option<Bound>, b: Option<Bound>, inward: Ordering) -> Option<Bound> {
        match (a, b) {
            (Some(a), Some(b)) => Some(if a.is_within(&b, inward) { a } else { b }),
            (a, b) => a.or(b),
        }
    }

    fn looser(a: Option<Bound>, b: Option<Bound>, inward: Ordering) -> Option<Bound> {
        a.zip(b)
            .map(|(a, b)| if a.is_within(&b, inward) { b } else { a })
    }
}

#[derive(Clone)]
pub struct Domain {
    pub types: Types,
    pub values: Option<Vec<Value>>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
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

    /// From a schema's own keywords, without its references and combinators.
    pub fn of(schema: &Value) -> Domain {
        let bound = |name: &str, is_exclusive: bool| {
            Some(Bound {
                limit: value::decimal(schema.get(name)?)?,
                is_exclusive,
            })
        };
        let own = Domain {
            types: Types::declared(schema),
            values: schema.get("enum").and_then(Value::as_array).cloned(),
            minimum: Bound::tighter(
                bound("minimum", false),
                bound("exclusiveMinimum", true),
                Ordering::Greater,
            ),
            maximum: Bound::tighter(
                bound("maximum", false),
                bound("exclusiveMaximum", true),
                Ordering::Less,
            ),
            required: names(schema, "required").map(str::to_owned).collect(),
        };
        own.and(Domain {
            values: schema.get("const").map(|only| vec![only.clone()]),
            ..Domain::ANY
        })
    }

    pub fn admits(&self, candidate: &Value) -> bool {
        self.admits_ignoring_enum(candidate)
            && self
                .values
                .as_ref()
                .is_none_or(|values| value::holds(values, candidate))
    }

    fn admits_ignoring_enum(&self, candidate: &Value) -> bool {
        let point = value::decimal(candidate).map(|limit| Bound {
            limit,
            is_exclusive: false,
        });
        let inside = |bound: &Option<Bound>, inward: Ordering| {
            point
                .iter()
                .zip(bound)
                .all(|(point, bound)| point.is_within(bound, inward))
        };
        self.types.overlaps(Types::of(candidate))
            && inside(&self.minimum, Ordering::Greater)
            && inside(&self.maximum, Ordering::Less)
    }

    pub fn and(mut self, other: Domain) -> Domain {
        let values = match (self.values.take(), other.values) {
            (Some(a), Some(b)) => {
                let b: foldhash::HashSet<String> = b.iter().map(value::canonical).collect();
                Some(
                    a.into_iter()
                        .filter(|member| b.contains(&value::canonical(member)))
                        .collect(),
                )
            }
            (a, b) => a.or(b),
        };
        self.required.extend(other.required);
        self.types = self.types.and(other.types);
        self.minimum = Bound::tighter(self.minimum, other.minimum, Ordering::Greater);
        self.maximum = Bound::tighter(self.maximum, other.maximum, Ordering::Less);
        if let Some(mut values) = values {
            values.retain(|member: &Value| self.admits_ignoring_enum(member));
            self.types = values.iter().map(Types::of).fold(Types::NONE, Types::or);
            self.values = Some(values);
        }
        self
    }

    fn or(self, other: Domain) -> Domain {
        // A branch that holds no number, or no object, says nothing about bounds or required names.
        let relevant = |types: Types| (self.types.overlaps(types), other.types.overlaps(types));
        let (numbers, objects) = (relevant(Types::NUMBER), relevant(Types::OBJECT));
        let widest = |a: Option<Bound>, b: Option<Bound>, inward: Ordering| match numbers {
            (true, true) => Bound::looser(a, b, inward),
            (true, false) => a,
            _ => b,
        };
        let listed = |domain: &Domain| {
            domain
                .values
                .clone()
                .or((domain.types == Types::NULL).then(|| vec![Value::Null]))
        };
        let values = listed(&self).zip(listed(&other)).map(|(a, b)| {
            let mut seen: foldhash::HashSet<String> = foldhash::HashSet::default();
            a.into_iter()
                .chain(b)
                .filter(|member| seen.insert(value::canonical(member)))
                .collect()
        });
        Domain {
            types: self.types.or(other.types),
            values,
            minimum: widest(self.minimum, other.minimum, Ordering::Greater),
            maximum: widest(self.maximum, other.maximum, Ordering::Less),
            required: match objects {
                (true, true) => &self.required & &other.required,
                (true, false) => self.required,
                _ => other.required,
            },
        }
    }
}

struct Search<'a> {
    definitions: &'a Definitions,
    /// Whether a branch that does not declare the property counts as accepting anything there.
    undeclared_is_any: bool,
    /// By definition and length of the remaining path.
    known: HashMap<(usize, usize), Option<Domain>>,
}

impl Search<'_> {
    fn at(&mut self, schema: &Value, path: &[String]) -> Option<Domain> {
        let mut parts: Vec<Option<Domain>> = vec![match path.split_first() {
            None => Some(Domain::of(schema)),
            Some((name, rest)) => schema
                .get("properties")
                .and_then(|all| all.get(name))
                .and_then(|inner| self.at(inner, rest)),
        }];
        if let Some((index, target)) = reference(schema).zip(self.definitions.target(schema)) {
            let known = self.known.get(&(index, path.len())).cloned();
            let domain = known.unwrap_or_else(|| self.at(target, path));
            self.known.insert((index, path.len()), domain.clone());
            parts.push(domain);
        }
        parts.extend(list(schema, "allOf").iter().map(|part| self.at(part, path)));
        for union in ["anyOf", "oneOf"] {
            let possible = list(schema, union).iter().filter(|branch| {
                path.is_empty() || Types::declared(branch).overlaps(Types::OBJECT)
            });
            let branches: Vec<Option<Domain>> =
                possible.map(|branch| self.at(branch, path)).collect();
            if !self.undeclared_is_any || branches.iter().all(Option::is_some) {
                parts.push(branches.into_iter().flatten().reduce(Domain::or));
            }
        }
        parts.into_iter().flatten().reduce(Domain::and)
    }
}

impl Definitions {
    /// Every value that can pass validation at `path`.
    pub fn possible_at(&self, root: &Value, path: &[String]) -> Domain {
        Search {
            definitions: self,
            undeclared_is_any: true,
            known: HashMap::default(),
        }
        .at(root, path)
        .unwrap_or(Domain::ANY)
    }

    /// The values at `path` according to the branches that declare it.
    pub fn intended_at(&self, root: &Value, path: &[String]) -> Domain {
        Search {
            definitions: self,
            undeclared_is_any: false,
            known: HashMap::default(),
        }
        .at(root, path)
        .unwrap_or(Domain::ANY)
    }

    /// Whether valid arguments can lack a value at `path`.
    pub fn may_omit(&self, root: &Value, path: &[String]) -> bool {
        path.iter().enumerate().any(|(depth, name)| {
            let parent = self.possible_at(root, &path[..depth]);
            // A schema with properties and no `type` is meant as an object.
            !parent.required.contains(name)
                || (parent.types != Types::OBJECT && parent.types != Types::ANY)
        })
    }
}
