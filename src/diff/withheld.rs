//! Values that BASE denied for a `readOnly` name, or for a pattern that could not judge them.
//!
//! Neither shows in what a schema accepts, so the two schemas are walked side by side for them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashSet;
use serde_json::Value;

use super::change::Finding;
use super::dropped::Guard;
use super::effort::Effort;
use super::kind::Kind;
use super::opening::Openings;
use super::request;
use super::sides::Sides;
use crate::contract::{Schema, Terms};
use crate::memo::Memo;
use crate::schema::{self, Annotations, Definitions, PatternCache};
use crate::text;

/// The schema of a value that nothing describes.
static ANYTHING: Value = Value::Bool(true);

pub(super) fn compare(terms: Sides<&Terms>) -> Vec<Finding> {
    if !may_deny_unseen(&terms.base.arguments.schema) {
        return Vec::new();
    }

    let requests = terms.map(request::whole_schema);
    let mut walk = Walk {
        definitions: requests.as_ref().map(|request| &*request.definitions),
        waiting: vec![requests.as_ref().map(|request| vec![&request.root])],
        visited: HashSet::default(),
        effort: Effort::for_tool(terms),
        lost_names: BTreeSet::new(),
        lost_patterns: BTreeSet::new(),
    };
    while let Some(schemas) = walk.waiting.pop() {
        walk.visit(&schemas);
        if walk.effort.is_spent() {
            let message = "its schema is too intricate to prove that `readOnly` inputs stay denied";
            return vec![Finding::new(Kind::GuardDropped, message)];
        }
    }

    let mut findings = Vec::new();
    findings.extend(Guard::ReadOnlyName.dropped_for(&walk.lost_names));
    findings.extend(Guard::UncheckablePattern.dropped_for(&walk.lost_patterns));
    findings
}

/// The patterns that a schema itself tries, on a string or on an object's keys.
fn patterns_of(schema: &Value) -> impl Iterator<Item = &str> {
    let on_keys = schema.get("patternProperties").and_then(Value::as_object);
    let on_keys = on_keys.into_iter().flat_map(|by_pattern| by_pattern.keys());
    let on_text = schema.get("pattern").and_then(Value::as_str);
    on_keys.map(String::as_str).chain(on_text)
}

/// Whether a pattern does not compile, or needs backtracking and so may take too long.
fn is_doubtful(pattern: &str) -> bool {
    // Many tools share a pattern, and compiling one is slow.
    static KNOWN: LazyLock<Memo<String, bool>> = LazyLock::new(Memo::default);
    KNOWN.get(pattern.to_owned(), || {
        regex_syntax::parse(pattern).is_err()
            || PatternCache::default().matches(pattern, "").is_none()
    })
}

/// False if the schema has no `readOnly` name and no doubtful pattern.
fn may_deny_unseen(schema: &Schema) -> bool {
    // A vast one takes too long to search.
    if schema.is_vast() {
        return true;
    }
    for part in schema.definitions.reachable(&schema.root) {
        if schema::get(part, schema::FORBIDDEN).is_some() || patterns_of(part).any(is_doubtful) {
            return true;
        }
    }
    false
}

struct Walk<'a> {
    definitions: Sides<&'a Definitions>,
    /// For each place in a call that is still to be looked at, its schemas in each release.
    waiting: Vec<Sides<Vec<&'a Value>>>,
    /// Those that were looked at, by address, so that recursive schemas end.
    visited: HashSet<Sides<BTreeSet<*const Value>>>,
    effort: Effort,
    lost_names: BTreeSet<String>,
    lost_patterns: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, schemas: &Sides<Vec<&'a Value>>) {
        // With no schema in HEAD, no valid call has a value here.
        if schemas.base.is_empty() || schemas.head.is_empty() {
            return;
        }
        let addresses = schemas.as_ref().map(|all| {
            let each = all.iter();
            each.map(|schema| std::ptr::from_ref(*schema)).collect()
        });
        if !self.visited.insert(addresses) || self.is_unchanged(schemas) {
            return;
        }

        let applicable = Sides::new(
            self.definitions.base.applicable(&schemas.base),
            self.definitions.head.applicable(&schemas.head),
        );
        // The empty name stands for every key that is not declared.
        let mut names = BTreeSet::from([""]);
        for schema in applicable.base.iter().chain(&applicable.head) {
            names.extend(schema::properties(schema).map(|(name, _)| name.as_str()));
        }
        self.effort.count(names.len(), applicable.head.len());
        if self.effort.is_spent() {
            return;
        }

        self.compare_names(schemas);
        self.compare_patterns(&applicable);
        self.descend(&schemas.head, applicable.as_ref(), names);
    }

    fn is_unchanged(&self, schemas: &Sides<Vec<&'a Value>>) -> bool {
        // `ANYTHING` withholds nothing and tries no pattern, so it changes nothing beside others.
        let mut head = schemas.head.clone();
        head.retain(|schema| !std::ptr::eq(*schema, &ANYTHING));
        let is_identical = |(base, head): (&&Value, &&Value)| {
            let base = self.definitions.base.rooted(base);
            let head = self.definitions.head.rooted(head);
            schema::is_identical(base, head, Annotations::Ignored)
        };
        schemas.base.len() == head.len() && schemas.base.iter().zip(&head).all(is_identical)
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
        let patterns = applicable
            .as_ref()
            .map(|all| BTreeSet::from_iter(all.iter().flat_map(|schema| patterns_of(schema))));
        for pattern in patterns.base.difference(&patterns.head) {
            if is_doubtful(pattern) {
                self.lost_patterns.insert((*pattern).to_owned());
            }
        }
    }

    /// Goes on to the value's members, items and keys. Where HEAD lets one through without
    /// describing it, it may be anything there.
    fn descend(
        &mut self,
        head: &[&'a Value],
        applicable: Sides<&Vec<&'a Value>>,
        names: BTreeSet<&str>,
    ) {
        let openings = Openings::new(self.definitions.head);
        for name in names {
            let mut members = applicable.map(|all| Definitions::parts(all, Some(name)));
            let mut holders = head.iter();
            if holders.any(|holder| openings.may_leave_undescribed(holder, name)) {
                members.head.push(&ANYTHING);
            }
            self.waiting.push(members);
        }

        let mut items = applicable.map(|all| Definitions::parts(all, None));
        if head.iter().any(|list| openings.has_free_items(list)) {
            items.head.push(&ANYTHING);
        }
        self.waiting.push(items);

        let mut keys = applicable
            .map(|all| Vec::from_iter(all.iter().filter_map(|it| it.get("propertyNames"))));
        keys.head.push(&ANYTHING);
        self.waiting.push(keys);
    }
}
