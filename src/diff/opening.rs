//! Whether a schema leaves room for keys or items that it says nothing about.
//!
//! A guard that went matters only if a call can carry what it refused. Each answer here errs
//! towards "it can".

use std::cell::{Cell, RefCell};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::contract::{KeyMatch, Naming};
use crate::openapi::Place;
use crate::schema::{self, Definitions, Types};

const MAX_STEPS: usize = 20_000;

pub(super) struct Openings<'a> {
    definitions: &'a Definitions,
    steps_left: Cell<usize>,
    /// By a schema's address. One schema is asked about once for each of its properties.
    possible_types: RefCell<HashMap<*const Value, Types>>,
}

impl<'a> Openings<'a> {
    pub fn new(definitions: &'a Definitions) -> Openings<'a> {
        Openings {
            definitions,
            steps_left: Cell::new(MAX_STEPS),
            possible_types: RefCell::default(),
        }
    }

    /// False once the search has gone on too long to prove anything.
    fn take_step(&self) -> bool {
        let left = self.steps_left.get();
        self.steps_left.set(left.saturating_sub(1));
        left > 0
    }

    /// Whether a valid value can be an object with a key that is not declared.
    pub fn has_free_keys(&self, schema: &'a Value) -> bool {
        !self.rules_out(schema, Types::OBJECT, &|part| self.is_closed(part))
    }

    /// Whether a valid value can be an object with a key `name` that no schema describes.
    pub fn may_leave_undescribed(&self, schema: &'a Value, name: &str) -> bool {
        !self.rules_out(schema, Types::OBJECT, &|part| {
            schema::declares(&[part], name)
                || part.get("additionalProperties").is_some_and(says_something)
                || self.is_closed(part)
        })
    }

    /// Whether a valid value can be a list with an item that no schema describes.
    pub fn has_free_items(&self, schema: &'a Value) -> bool {
        !self.rules_out(schema, Types::ARRAY, &|part| part.get("items").is_some())
    }

    /// Whether a schema itself refuses each key that it, or one of its branches, does not declare.
    fn is_closed(&self, part: &'a Value) -> bool {
        let refuses = |part: &Value, keyword: &str| part.get(keyword) == Some(&Value::Bool(false));
        if refuses(part, "additionalProperties") {
            return part.get("patternProperties").is_none();
        }
        // A key that any of these lets through counts as evaluated.
        let ways_in = [
            "additionalProperties",
            "patternProperties",
            "unevaluatedProperties",
            "if",
        ];
        let lets_keys_in = |branch: &&Value| {
            let is_open = |way: &&str| branch.get(way).is_some() && !refuses(branch, way);
            ways_in.iter().any(is_open)
        };
        refuses(part, "unevaluatedProperties")
            && !self
                .definitions
                .alternatives(&[part])
                .iter()
                .any(lets_keys_in)
    }

    fn possible_types(&self, schema: &'a Value) -> Types {
        let mut known = self.possible_types.borrow_mut();
        let search = || self.definitions.possible_at(schema, &[]).types;
        *known.entry(schema).or_insert_with(search)
    }

    /// Whether each valid value of one of `types` must meet some schema that `closes`.
    fn rules_out(
        &self,
        schema: &'a Value,
        types: Types,
        closes: &dyn Fn(&'a Value) -> bool,
    ) -> bool {
        if !self.take_step() {
            return false;
        }
        if !self.possible_types(schema).intersects(types) {
            return true;
        }
        for part in self.definitions.conjuncts(&[schema]) {
            if closes(part) {
                return true;
            }
            for union in ["anyOf", "oneOf"] {
                let branches = schema::list(part, union);
                let is_closed = |branch| self.rules_out(branch, types, closes);
                if !branches.is_empty() && branches.iter().all(is_closed) {
                    return true;
                }
            }
        }
        false
    }

    /// The keys that any branch declares, each with its schema.
    pub fn declared_keys(&self, schema: &'a Value) -> Vec<(&'a String, &'a Value)> {
        let branches = self.definitions.alternatives(&[schema]).into_iter();
        branches.flat_map(schema::properties).collect()
    }
}

fn says_something(schema: &Value) -> bool {
    *schema != Value::Bool(true)
}

/// Looks in a schema for a way to give a `bind` key, as the decision looks for one in a call.
pub(super) struct KeySearch<'a> {
    openings: Openings<'a>,
    /// Whether a declared key at this path in the arguments counts.
    counts: &'a dyn Fn(&[String]) -> bool,
    /// Each list's schema by address, with its path and what was looked for. Lists may hold each
    /// other.
    entered: HashSet<(*const Value, Vec<String>, &'a str)>,
}

impl<'a> KeySearch<'a> {
    pub fn new(
        definitions: &'a Definitions,
        counts: &'a dyn Fn(&[String]) -> bool,
    ) -> KeySearch<'a> {
        KeySearch {
            openings: Openings::new(definitions),
            counts,
            entered: HashSet::default(),
        }
    }

    /// Whether a valid value at `path` can hold something under `dotted`.
    pub fn value_may_give(&mut self, schema: &'a Value, path: &[String], dotted: &'a str) -> bool {
        if !self.entered.insert((schema, path.to_vec(), dotted)) {
            return false;
        }
        if self.openings.has_free_keys(schema) || self.openings.has_free_items(schema) {
            return true;
        }
        for (key, inner) in self.openings.declared_keys(schema) {
            let path = [path, std::slice::from_ref(key)].concat();
            if self.member_may_give(Place::Body, key, inner, &path, dotted) {
                return true;
            }
        }
        let branches = self.openings.definitions.alternatives(&[schema]);
        let mut items = Definitions::parts(&branches, None).into_iter();
        items.any(|items| self.value_may_give(items, path, dotted))
    }

    /// Whether an input that is sent as `name` is the dotted name, or can hold the rest of it.
    pub fn member_may_give(
        &mut self,
        place: Place,
        name: &str,
        schema: &'a Value,
        path: &[String],
        dotted: &'a str,
    ) -> bool {
        Naming::matches_of(place, name, dotted).any(|found| match found {
            KeyMatch::Whole => (self.counts)(path),
            KeyMatch::Start { rest } => self.value_may_give(schema, path, rest),
        })
    }
}
