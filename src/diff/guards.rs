//! Keys that BASE denied although its schema accepted them, and that could get past HEAD.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::Finding;
use super::dropped::Guard;
use super::opening::{KeySearch, Openings};
use super::request::{InputKey, key_of, path_of};
use super::sides::Sides;
use crate::contract::{GuardedName, Lookalike, Spread, Terms, is_read_as, without_x};
use crate::openapi::Place;
use crate::schema::Types;
use crate::text;

static ANY_VALUE: Value = Value::Bool(true);

/// Names that the route no longer refuses, and that a call to this tool could now carry.
pub(super) fn dropped_names(guarded: &[GuardedName], terms: Sides<&Terms>) -> Option<Finding> {
    let mut lost = BTreeSet::new();
    for name in guarded {
        if name_gets_past(name, terms) {
            lost.insert(name.key.clone());
        }
    }
    Guard::BoundName.dropped_for(&lost)
}

fn name_gets_past(name: &GuardedName, terms: Sides<&Terms>) -> bool {
    let GuardedName {
        key,
        spared,
        // This only chooses the words of a denial.
        purpose: _,
    } = name;
    if terms.head.guards.names.contains(name) && spared.is_empty() {
        return false;
    }

    // An input that BASE filled or left out is reported for itself once it is offered. Other ways
    // in are looked for here.
    let known = spared.iter().chain(terms.base.binding.taken_out());
    let known: BTreeSet<InputKey> = known.map(|path| key_of(terms.base, path)).collect();
    let is_new = |path: &[String]| !known.contains(&key_of(terms.head, path));

    let mut successors = terms.head.guards.names.iter();
    let is_kept = successors.any(|successor| {
        let mut spared_now = successor.spared.iter();
        refuses_the_same(&successor.key, key) && !spared_now.any(|path| is_new(path))
    });
    !is_kept && call_may_give(terms.head, key, &is_new)
}

/// Whether two guarded names differ only in case and punctuation, name by name.
fn refuses_the_same(one: &str, other: &str) -> bool {
    let is_same_name = |(one, other): (&str, &str)| {
        text::is_same_folded(one, other) && text::is_same_folded(without_x(one), without_x(other))
    };
    one.split('.').count() == other.split('.').count()
        && one.split('.').zip(other.split('.')).all(is_same_name)
}

/// Whether a valid call can hold something under a guarded name, at a path that `counts`.
fn call_may_give(terms: &Terms, dotted: &str, counts: &dyn Fn(&[String]) -> bool) -> bool {
    let offered = terms.offered_schema();
    let mut search = KeySearch::new(&offered.definitions, counts);
    for argument in terms.offered_arguments() {
        let schema = &offered.root["properties"][&argument.name];
        let path = std::slice::from_ref(&argument.name);
        if let Some(body) = &terms.binding.closed_body
            && body.argument == argument.name
        {
            for key in &body.keys {
                let path = [argument.name.clone(), key.clone()];
                if !terms.binding.withholds(&path)
                    && search.member_may_give(Place::Body, key, &ANY_VALUE, &path, dotted)
                {
                    return true;
                }
            }
        } else if argument.is_spread() && search.value_may_give(schema, path, dotted) {
            return true;
        }
        if let Some(input) = &argument.input
            && search.member_may_give(argument.place, input, schema, path, dotted)
        {
            return true;
        }
    }
    false
}

/// Names whose other spellings an object could not hold in BASE, and may in HEAD.
pub(super) fn dropped_lookalikes(
    guarded: &BTreeSet<Lookalike>,
    terms: Sides<&Terms>,
) -> Option<Finding> {
    let mut lost = BTreeSet::new();
    for lookalike in guarded {
        let Lookalike {
            holder,
            name,
            // `Lookalike::refuses` reads this.
            spared: _,
        } = lookalike;
        if lookalike_gets_past(lookalike, terms.head, &key_of(terms.base, holder)) {
            lost.insert(name.clone());
        }
    }
    Guard::Lookalike.dropped_for(&lost)
}

/// Whether the object at `holder_key` can, in HEAD, hold a key that `lookalike` refused in BASE.
fn lookalike_gets_past(lookalike: &Lookalike, head: &Terms, holder_key: &InputKey) -> bool {
    let Some(holder) = path_of(head, holder_key) else {
        // The object is gone, unless it was a whole body whose fields have become arguments.
        return head.offered_arguments().any(|argument| {
            let input = argument.input.as_deref().unwrap_or_default();
            *holder_key == [argument.place.name()] && lookalike.refuses(input)
        });
    };

    let mut successors = Vec::new();
    for successor in &head.guards.keys.lookalikes {
        if successor.holder == holder && is_read_as(&lookalike.name, &successor.name) {
            successors.push(successor);
        }
    }
    if successors.is_empty() {
        return may_hold_key(head, &holder, &|key| lookalike.refuses(key));
    }
    successors.iter().all(|successor| {
        let mut spared = successor.spared.iter();
        spared.any(|key| lookalike.refuses(key))
    })
}

/// Whether the object at `path` in a valid call can have a key for which `is_wanted` is true.
fn may_hold_key(terms: &Terms, path: &[String], is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let schema = terms.offered_schema();
    let openings = Openings::new(&schema.definitions);
    for declared in schema.declared_at(path) {
        let keys = openings.declared_keys(declared);
        if openings.has_free_keys(declared) || keys.iter().any(|(key, _)| is_wanted(key)) {
            return true;
        }
    }

    // In a branch that does not declare it, the object can come as a free key, and be anything.
    let is_unconstrained = schema.definitions.possible_at(&schema.root, path).types == Types::ANY;
    is_unconstrained
        && (1..path.len()).any(|depth| {
            let mut declared = schema.declared_at(&path[..depth]).into_iter();
            declared.any(|above| openings.has_free_keys(above))
        })
}

/// Keys that an object which is spread over a query or a form could not have in BASE, and may now.
pub(super) fn dropped_spreads(guarded: &[Spread], terms: Sides<&Terms>) -> Vec<Finding> {
    let mut lost_names = BTreeSet::new();
    let mut unchecked_objects = BTreeSet::new();
    for spread in guarded {
        let Spread {
            objects,
            reserved,
            // Each object is found in HEAD by its place.
            place: _,
        } = spread;
        let remaining: Vec<Sides<String>> = objects
            .iter()
            .filter_map(|object| still_an_object(terms, object))
            .collect();

        for object in &remaining {
            let mut successors = terms.head.guards.keys.spreads.iter();
            let successor = successors.find(|spread| spread.objects.contains(&object.head));
            if successor.is_none() && remaining.len() > 1 {
                unchecked_objects.insert(object.head.clone());
            }
            let path = std::slice::from_ref(&object.head);
            for name in reserved.keys() {
                let is_lifted = spread.denies(&object.base, name)
                    && !successor.is_some_and(|spread| spread.denies(&object.head, name));
                if is_lifted && may_hold_key(terms.head, path, &|key| is_read_as(key, name)) {
                    lost_names.insert(name.clone());
                }
            }
        }
    }

    let mut findings = Vec::new();
    findings.extend(Guard::ReservedName.dropped_for(&lost_names));
    findings.extend(Guard::SharedKey.dropped_for(&unchecked_objects));
    findings
}

/// The names of an argument of BASE in both releases, if in HEAD it is one and can be an object.
///
/// A field that went into a whole body is sent another way, which `encoding` reports.
fn still_an_object(terms: Sides<&Terms>, name: &String) -> Option<Sides<String>> {
    let key = key_of(terms.base, std::slice::from_ref(name));
    let path = path_of(terms.head, &key)?;
    let [now] = path.as_slice() else {
        return None;
    };
    let schema = &terms.head.arguments.schema;
    let possible = schema.definitions.possible_at(&schema.root, &path);
    let may_be_object = possible.types.contains(Types::OBJECT);
    may_be_object.then(|| Sides::new(name.clone(), now.clone()))
}
