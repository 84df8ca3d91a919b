//! Whether a schema leaves room for keys or items that it says nothing about.
//!
//! A guard that went matters only if a call can carry what it refused. Each answer here errs
//! towards "it can".

use std::cell::Cell;

use serde_json::Value;

use crate::contract::Naming;
use crate::openapi::Place;
use crate::schema::{self, Definitions, Types};

const MAX_STEPS: usize = 20_000;

pub(super) struct Openings<'a> {
    definitions: &'a Definitions,
    steps_left: Cell<usize>,
}

impl<'a> Openings<'a> {
    pub fn new(definitions: &'a Definitions) -> Openings<'a> {
        Openings {
            definitions,
            steps_left: Cell::new(MAX_STEPS),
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
        !self.rules_out(schema, Types::OBJECT, &|part| {
            part.get("additionalProperties") == Some(&Value::Bool(false))
                && part.get("patternProperties").is_none()
        })
    }

    /// Whether a valid value can be a list with an item that no schema describes.
    fn has_free_items(&self, schema: &'a Value) -> bool {
        !self.rules_out(schema, Types::ARRAY, &|part| part.get("items").is_some())
    }

    /// Whether each valid value of one of `types` must meet some schema that `closes`.
    fn rules_out(&self, schema: &'a Value, types: Types, closes: &dyn Fn(&Value) -> bool) -> bool {
        if !self.take_step() {
            return false;
        }
        let possible = self.definitions.possible_at(schema, &[]);
        if !possible.types.intersects(types) {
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

    /// Whether a valid value can hold something under a `bind` key, as the decision looks for it.
    ///
    /// A declared key counts only if `is_new` says so of its path, which starts with `path`.
    pub fn value_may_give(
        &self,
        schema: &'a Value,
        dotted: &str,
        path: &[String],
        is_new: &dyn Fn(&[String]) -> bool,
    ) -> bool {
        if !self.take_step() || self.has_free_keys(schema) || self.has_free_items(schema) {
            return true;
        }
        for (key, inner) in self.declared_keys(schema) {
            for rest in Naming::rests(Place::Body, key, dotted) {
                let path = [path, std::slice::from_ref(key)].concat();
                let may_give = match rest {
                    Some(rest) => self.value_may_give(inner, rest, &path, is_new),
                    None => is_new(&path),
                };
                if may_give {
                    return true;
                }
            }
        }
        self.item_schemas(schema)
            .into_iter()
            .any(|items| self.value_may_give(items, dotted, path, is_new))
    }

    /// None for a list that holds itself, which would otherwise be entered until the steps ran out.
    fn item_schemas(&self, schema: &'a Value) -> Vec<&'a Value> {
        let mut items = Definitions::parts(&self.definitions.alternatives(&[schema]), None);
        items.retain(|inner| !std::ptr::eq(*inner, schema));
        items
    }
}
