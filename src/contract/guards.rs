//! What must be refused although the schema accepts it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::arguments::{Argument, Arguments, Trusted};
use super::paths::PathGuard;
use super::rule::ApprovalRule;
use crate::openapi::Place;
use crate::schema::{self, Types};
use crate::text;

/// The names and path values that a call is denied for.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Guards {
    /// All of the route's `bind` keys, sorted. An open object could carry one that the tool does
    /// not declare, so each is refused whether or not it binds an input here.
    pub bound_names: Vec<BoundName>,
    pub keys: Arc<KeyGuards>,
    pub path: Arc<PathGuard>,
}

/// A `bind` key. The model may give no value under it, in any spelling.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct BoundName {
    pub key: String,
    pub from: Trusted,
}

/// Keys of objects that a server could mistake for another input.
#[derive(Default, PartialEq, Eq, Serialize)]
pub struct KeyGuards {
    pub lookalikes: BTreeSet<Lookalike>,
    pub neighbours: Vec<Neighbours>,
}

/// An object may have no key that a server could read as `name`.
///
/// For example, under a condition on `refund.amount`, `refund` may not hold `Amount`.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Lookalike {
    /// The object's path in the arguments.
    pub holder: Vec<String>,
    pub name: String,
    /// Keys that look like `name`, and are let through because the object declares them.
    pub spared: BTreeSet<String>,
}

/// Two arguments whose keys are sent side by side, so that they may have no key in common.
#[derive(PartialEq, Eq, Serialize)]
pub struct Neighbours {
    pub argument: String,
    pub other: String,
}

impl Lookalike {
    pub fn refuses(&self, key: &str) -> bool {
        is_read_as(key, &self.name) && !self.spared.contains(key)
    }
}

/// Servers often ignore case, and read `amount[]` or `amount[0]` in a form as `amount`.
pub fn is_read_as(key: &str, name: &str) -> bool {
    match text::fold_case(key).strip_prefix(&text::fold_case(name)) {
        Some(rest) => rest.is_empty() || rest.starts_with('['),
        None => false,
    }
}

impl KeyGuards {
    /// `query_credentials` are the names of the API keys that go in the query.
    pub fn new(
        arguments: &Arguments,
        rules: &[ApprovalRule],
        query_credentials: &[String],
    ) -> KeyGuards {
        let mut guards = KeyGuards::default();
        for rule in rules {
            guards.protect_conditioned(arguments, &rule.path);
        }

        let is_spread_object = |argument: &&Argument| spreads_an_object(arguments, argument);
        let spread: Vec<&Argument> = arguments.list.iter().filter(is_spread_object).collect();
        for argument in &spread {
            for name in names_beside(argument, arguments, rules, query_credentials) {
                guards.lookalikes.insert(Lookalike {
                    holder: vec![argument.name.clone()],
                    name: name.clone(),
                    spared: BTreeSet::new(),
                });
            }
            for other in &spread {
                if other.place == argument.place && other.name != argument.name {
                    guards.neighbours.push(Neighbours {
                        argument: argument.name.clone(),
                        other: other.name.clone(),
                    });
                }
            }
        }
        guards
    }

    /// Refuses other spellings of each name on the way to an input that a condition judges.
    fn protect_conditioned(&mut self, arguments: &Arguments, path: &[String]) {
        for (depth, name) in path.iter().enumerate().skip(1) {
            let holder = &path[..depth];
            let declared = arguments.schema.declared_at(holder);
            let mut spared = BTreeSet::new();
            for branch in arguments.definitions().alternatives(&declared) {
                for (key, _) in schema::properties(branch) {
                    if is_read_as(key, name) {
                        spared.insert(key.clone());
                    }
                }
            }
            self.lookalikes.insert(Lookalike {
                holder: holder.to_vec(),
                name: name.clone(),
                spared,
            });
        }
    }
}

/// Whether an argument can be an object whose keys are sent as inputs in their own right.
fn spreads_an_object(arguments: &Arguments, argument: &Argument) -> bool {
    // A whole body has nothing beside it.
    if argument.input.is_none() || !argument.is_spread() {
        return false;
    }
    let schema = arguments.schema_of(argument);
    // Most schemas settle this with their own `type`, which is quick to read.
    if !Types::declared(schema).contains(Types::OBJECT) {
        return false;
    }
    let possible = arguments.definitions().possible_at(schema, &[]);
    possible.types.contains(Types::OBJECT)
}

/// The names in the same query or form that the keys of `spread` must not restate.
fn names_beside<'a>(
    spread: &Argument,
    arguments: &'a Arguments,
    rules: &'a [ApprovalRule],
    query_credentials: &'a [String],
) -> Vec<&'a String> {
    let mut names = Vec::new();
    for other in arguments.in_place(spread.place) {
        if other.name == spread.name {
            continue;
        }
        names.extend(&other.input);
        for rule in rules {
            if let [first, conditioned, ..] = rule.path.as_slice()
                && *first == other.name
            {
                names.push(conditioned);
            }
        }
    }
    if spread.place == Place::Query {
        names.extend(query_credentials);
    }
    names
}
