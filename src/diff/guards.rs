//! Keys that BASE denied although its schema accepted them, and that could get past HEAD.

use std::collections::BTreeSet;

use super::change::Finding;
use super::kind::Kind;
use super::opening::Openings;
use super::pair::Sides;
use super::request::{InputKey, bound_inputs, key_of, path_of};
use crate::contract::{BoundName, Lookalike, Naming, Neighbours, Terms, is_read_as, without_x};
use crate::schema::Types;
use crate::text;

/// One finding for all of `names`, if there are any.
pub(super) fn dropped(guard: &str, names: &BTreeSet<String>, what: &str) -> Option<Finding> {
    if names.is_empty() {
        return None;
    }
    let message = format!("{} {what}", text::list(names));
    Some(Finding::new(Kind::GuardDropped, message).about(guard))
}

/// `bind` keys that the route no longer refuses, and that a call to this tool could now carry.
pub(super) fn dropped_bound_names(guarded: &[BoundName], terms: Sides<&Terms>) -> Option<Finding> {
    let mut lost = BTreeSet::new();
    for BoundName { key, from: _ } in guarded {
        let mut kept = terms.head.guards.bound_names.iter();
        if !kept.any(|kept| refuses_the_same(&kept.key, key)) && call_may_give(terms, key) {
            lost.insert(key.clone());
        }
    }
    let what = "is no longer bound, so a call may carry it under a key of an object";
    dropped("bound", &lost, what)
}

/// Whether two `bind` keys differ only in case and punctuation, name by name.
fn refuses_the_same(one: &str, other: &str) -> bool {
    let is_same_name = |(one, other): (&str, &str)| {
        text::is_same_folded(one, other) && text::is_same_folded(without_x(one), without_x(other))
    };
    one.split('.').count() == other.split('.').count()
        && one.split('.').zip(other.split('.')).all(is_same_name)
}

/// Whether a call that is valid in HEAD can hold something under a `bind` key.
fn call_may_give(terms: Sides<&Terms>, dotted: &str) -> bool {
    // An input that BASE filled is reported as `binding-dropped`. Other ways in are looked for here.
    let was_bound = bound_inputs(terms.base);
    let is_new = |path: &[String]| !was_bound.contains_key(&key_of(terms.head, path));

    let offered = terms.head.offered_schema();
    let openings = Openings::new(&offered.definitions);
    for argument in terms.head.offered_arguments() {
        let schema = &offered.root["properties"][&argument.name];
        let path = std::slice::from_ref(&argument.name);
        if argument.is_spread() && openings.value_may_give(schema, dotted, path, &is_new) {
            return true;
        }
        let Some(input) = &argument.input else {
            continue;
        };
        for rest in Naming::rests(argument.place, input, dotted) {
            let may_give = match rest {
                Some(rest) => openings.value_may_give(schema, rest, path, &is_new),
                None => is_new(path),
            };
            if may_give {
                return true;
            }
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
        let holder_key = key_of(terms.base, &lookalike.holder);
        if gets_past(lookalike, terms.head, &holder_key) {
            lost.insert(lookalike.name.clone());
        }
    }
    let what = "is no longer protected, so a key that a server may read as it is not denied";
    dropped("lookalike", &lost, what)
}

/// Whether the object at `holder_key` can, in HEAD, hold a key that `lookalike` refused in BASE.
fn gets_past(lookalike: &Lookalike, head: &Terms, holder_key: &InputKey) -> bool {
    let Some(holder) = path_of(head, holder_key) else {
        // The fields of a whole body may have become arguments, which are all declared.
        return holder_key.len() == 1 && is_now_an_argument(lookalike, head, holder_key);
    };
    let mut successors = head.guards.keys.lookalikes.iter().filter(|successor| {
        successor.holder == holder && is_read_as(&lookalike.name, &successor.name)
    });
    let spares_more = |successor: &Lookalike| {
        let mut spared = successor.spared.iter();
        spared.any(|key| lookalike.refuses(key))
    };
    if successors.clone().next().is_some() {
        return successors.all(spares_more);
    }

    let schema = head.offered_schema();
    let openings = Openings::new(&schema.definitions);
    for declared in schema.declared_at(&holder) {
        let keys = openings.declared_keys(declared);
        if openings.has_free_keys(declared) || keys.iter().any(|(key, _)| lookalike.refuses(key)) {
            return true;
        }
    }
    may_be_undeclared(head, &holder)
}

fn is_now_an_argument(lookalike: &Lookalike, head: &Terms, place_key: &InputKey) -> bool {
    head.offered_arguments().any(|argument| {
        let input = argument.input.as_deref().unwrap_or_default();
        *place_key == [argument.place.name()] && lookalike.refuses(input)
    })
}

/// Whether a value at `path` can come as a free key of an object further up, and so be anything.
fn may_be_undeclared(terms: &Terms, path: &[String]) -> bool {
    let schema = terms.offered_schema();
    if schema.definitions.possible_at(&schema.root, path).types != Types::ANY {
        return false;
    }
    let openings = Openings::new(&schema.definitions);
    (1..path.len()).any(|depth| {
        let mut declared = schema.declared_at(&path[..depth]).into_iter();
        declared.any(|above| openings.has_free_keys(above))
    })
}

/// Objects that could have no key in common in BASE, and may in HEAD.
pub(super) fn dropped_neighbours(guarded: &[Neighbours], terms: Sides<&Terms>) -> Option<Finding> {
    let mut lost = BTreeSet::new();
    for neighbours in guarded {
        let (Some(argument), Some(other)) = (
            object_in_head(terms, &neighbours.argument),
            object_in_head(terms, &neighbours.other),
        ) else {
            continue;
        };
        let successor = Neighbours { argument, other };
        if !terms.head.guards.keys.neighbours.contains(&successor) {
            lost.insert(successor.argument);
        }
    }
    dropped("neighbours", &lost, "may now have keys in common")
}

/// What an argument of BASE is called in HEAD, if it can still be an object.
fn object_in_head(terms: Sides<&Terms>, name: &String) -> Option<String> {
    let key = key_of(terms.base, std::slice::from_ref(name));
    let path = path_of(terms.head, &key)?;
    let schema = &terms.head.arguments.schema;
    let possible = schema.definitions.possible_at(&schema.root, &path);
    let may_be_object = possible.types.contains(Types::OBJECT);
    may_be_object.then(|| path.join("."))
}
