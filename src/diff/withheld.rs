//! Values that BASE denied for a `readOnly` name or a pattern that does not compile.
//!
//! Neither shows in what a schema accepts, so the two schemas are walked side by side for them.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::Value;

use super::change::Finding;
use super::guards::dropped;
use super::opening::Openings;
use super::pair::Sides;
use super::request;
use crate::contract::Terms;
use crate::schema::{self, Definitions, PatternCache};
use crate::text;

const MAX_STEPS: usize = 100_000;

pub(super) fn compare(terms: Sides<&Terms>) -> Vec<Finding> {
    let base = &terms.base.arguments.schema;
    let patterns = PatternCache::default();
    let everything = base.definitions.reachable(&base.root);
    let may_withhold = |schema: &&Value| {
        schema.get(schema::FORBIDDEN).is_some() || patterns_of(schema).next().is_some()
    };
    if !everything.iter().any(may_withhold) {
        return Vec::new();
    }

    let requests = terms.map(request::whole_schema);
    let mut walk = Walk {
        definitions: requests.as_ref().map(|request| &*request.definitions),
        patterns,
        waiting: vec![requests.as_ref().map(|request| vec![&request.root])],
        visited: HashSet::default(),
        lost_names: BTreeSet::new(),
        lost_patterns: BTreeSet::new(),
    };
    walk.run();

    let mut findings = Vec::new();
    let what = "is no longer `readOnly` in any branch, so it may be sent";
    findings.extend(dropped("forbidden", &walk.lost_names, what));
    let what = "could not be checked and is gone, so the values it blocked may pass";
    findings.extend(dropped("pattern", &walk.lost_patterns, what));
    findings
}

/// The patterns that a schema itself tries, on a string or on an object's keys.
fn patterns_of(schema: &Value) -> impl Iterator<Item = &str> {
    let on_keys = schema.get("patternProperties").and_then(Value::as_object);
    let on_keys = on_keys.into_iter().flat_map(|by_pattern| by_pattern.keys());
    let on_text = schema.get("pattern").and_then(Value::as_str);
    on_keys.map(String::as_str).chain(on_text)
}

struct Walk<'a> {
    definitions: Sides<&'a Definitions>,
    patterns: PatternCache,
    /// For each place in a call that is still to be looked at, its schemas in each release.
    waiting: Vec<Sides<Vec<&'a Value>>>,
    /// The same by address, so that recursive schemas end.
    visited: HashSet<Sides<Vec<*const Value>>>,
    lost_names: BTreeSet<String>,
    lost_patterns: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    fn run(&mut self) {
        while let Some(schemas) = self.waiting.pop() {
            let applicable = Sides::new(
                self.definitions.base.applicable(&schemas.base),
                self.definitions.head.applicable(&schemas.head),
            );
            let addresses = applicable.as_ref().map(|all| {
                let each = all.iter();
                each.map(|schema| std::ptr::from_ref(*schema)).collect()
            });
            if schemas.base.is_empty() || !self.visited.insert(addresses) {
                continue;
            }
            if self.visited.len() > MAX_STEPS {
                self.lost_names.insert("(too many to compare)".to_owned());
                return;
            }
            self.compare_names(&schemas);
            self.compare_patterns(&applicable);
            self.descend(&applicable);
        }
    }

    /// A name is withheld in any case, except for the very keys that are declared.
    fn compare_names(&mut self, schemas: &Sides<Vec<&'a Value>>) {
        let base = self.definitions.base.alternatives(&schemas.base);
        let head = self.definitions.head.alternatives(&schemas.head);
        let openings = Openings::new(self.definitions.head);

        for name in schema::forbidden(&base) {
            let is_name = |key: &str| text::fold_case(key) == text::fold_case(name);
            let mut declared = head.iter().flat_map(|branch| schema::properties(branch));
            let is_declared_now =
                declared.any(|(key, _)| is_name(key) && !schema::declares(&base, key));

            let is_still_withheld = schema::forbidden(&head).into_iter().any(is_name);
            let is_open = || schemas.head.iter().any(|one| openings.has_free_keys(one));
            if is_declared_now || (!is_still_withheld && is_open()) {
                self.lost_names.insert(name.to_owned());
            }
        }
    }

    fn compare_patterns(&mut self, applicable: &Sides<Vec<&'a Value>>) {
        // Where HEAD has no schema the input is gone, or is reported as no longer described.
        if applicable.head.is_empty() {
            return;
        }
        let patterns = applicable
            .as_ref()
            .map(|all| BTreeSet::from_iter(all.iter().flat_map(|schema| patterns_of(schema))));
        for pattern in patterns.base.difference(&patterns.head) {
            if self.patterns.matches(pattern, "").is_none() {
                self.lost_patterns.insert((*pattern).to_owned());
            }
        }
    }

    fn descend(&mut self, applicable: &Sides<Vec<&'a Value>>) {
        let applicable = applicable.as_ref();
        let mut names: BTreeSet<&str> = BTreeSet::new();
        for schema in applicable.base.iter().chain(applicable.head) {
            names.extend(schema::properties(schema).map(|(name, _)| name.as_str()));
        }
        // The empty name stands for every key that is not declared.
        names.insert("");

        for name in names {
            let members = applicable.map(|all| Definitions::parts(all, Some(name)));
            self.waiting.push(members);
        }
        let items = applicable.map(|all| Definitions::parts(all, None));
        self.waiting.push(items);
        let keys = applicable
            .map(|all| Vec::from_iter(all.iter().filter_map(|schema| schema.get("propertyNames"))));
        self.waiting.push(keys);
    }
}
