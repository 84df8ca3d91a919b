//! Denials that no schema shows. When what they protect goes, calls that they stopped get through.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::arguments::{key_of, request_schema};
use super::{Cause, Finding, Kind};
use crate::catalog::{Argument, Naming};
use crate::exposure::Offer;
use crate::openapi::Place;
use crate::schema::{self, Definitions, PatternCache, Types};
use crate::text;

/// Whether a value for `schemas` can be a list, or an object with keys that no schema names.
fn is_open(definitions: &Definitions, schemas: &[&Value]) -> bool {
    let is_closed = |schema: &&Value| {
        schema.get("additionalProperties") == Some(&Value::Bool(false))
            && schema.get("patternProperties").is_none()
    };
    schemas.iter().any(|schema| {
        let types = definitions.possible_at(schema, &[]).types;
        types.overlaps(Types::ARRAY)
            || (types.overlaps(Types::OBJECT)
                && !definitions.conjuncts(&[schema]).iter().any(is_closed))
    })
}

fn is_open_argument(offer: &Offer<'_>, argument: &Argument) -> bool {
    let (definitions, schema) = (
        offer.tool.definitions(),
        offer.tool.arguments().schema_of(argument),
    );
    let items = Definitions::parts(&definitions.conjuncts(&[schema]), None);
    let is_plain_list = !definitions
        .possible_at(schema, &[])
        .types
        .overlaps(Types::OBJECT)
        && !items.is_empty()
        && !is_open(definitions, &items);
    is_open(definitions, &[schema]) && !is_plain_list
}

/// Nested inputs that conditions no longer name, so that other spellings of them pass.
fn unconditioned(old: &Offer<'_>, new: &Offer<'_>) -> Vec<String> {
    let kept: Vec<_> = new
        .tool
        .interface
        .rules
        .iter()
        .map(|rule| key_of(new.tool, &rule.path))
        .collect();
    let lost = old
        .tool
        .interface
        .rules
        .iter()
        .filter(|rule| !kept.contains(&key_of(old.tool, &rule.path)));
    let still_open = lost.filter(|rule| {
        let Some(path) = super::arguments::path_of(new.tool, &key_of(old.tool, &rule.path)) else {
            return false;
        };
        (1..path.len()).any(|depth| {
            is_open(
                new.tool.definitions(),
                &new.tool
                    .definitions()
                    .declared_at(&new.schema, &path[..depth]),
            )
        })
    });
    still_open
        .map(|rule| rule.condition.param.clone())
        .collect()
}

/// `bind` keys that the route dropped, where an open object could now carry them.
fn unbound(old: &Offer<'_>, new: &Offer<'_>) -> Vec<String> {
    let dropped = old.route.binds.iter().filter(|bind| {
        !new.route
            .binds
            .iter()
            .any(|kept| Naming::Loose.matches(Place::Body, &kept.key, &bind.key))
    });
    let could_carry = |key: &str| {
        let leads_to = |argument: &Argument| {
            Naming::splits(key).any(|(first, rest)| {
                rest.is_some()
                    && argument
                        .input
                        .as_ref()
                        .is_some_and(|input| Naming::Loose.matches(argument.place, input, first))
            })
        };
        new.arguments().any(|argument| {
            (argument.is_spread() && is_open_argument(new, argument)) || leads_to(argument)
        })
    };
    dropped
        .filter(|bind| could_carry(&bind.key))
        .map(|bind| bind.key.clone())
        .collect()
}

/// Names in the query or a form that an object's keys, which are sent beside them, no longer collide with.
fn unreserved(old: &Offer<'_>, new: &Offer<'_>, place: Place) -> Vec<String> {
    let reserved = |offer: &Offer<'_>| {
        let arguments = offer.tool.arguments();
        let here = arguments
            .list
            .iter()
            .filter(|argument| argument.place == place);
        let credentials = arguments
            .query_credentials
            .iter()
            .filter(|_| place == Place::Query);
        here.filter_map(|argument| argument.input.as_ref())
            .chain(credentials)
            .cloned()
            .collect::<BTreeSet<String>>()
    };
    let takes_keys = |argument: &Argument| {
        new.tool
            .definitions()
            .possible_at(new.tool.arguments().schema_of(argument), &[])
            .types
            .overlaps(Types::OBJECT)
    };
    let is_field = |argument: &Argument| argument.place == place && argument.input.is_some();
    let spreads = new
        .arguments()
        .any(|argument| is_field(argument) && argument.is_spread() && takes_keys(argument));
    if spreads {
        reserved(old).difference(&reserved(new)).cloned().collect()
    } else {
        Vec::new()
    }
}

/// `readOnly` names that no branch of an open object forbids any more.
fn unforbidden(old: &Offer<'_>, new: &Offer<'_>) -> Vec<String> {
    const MAX_STEPS: usize = 100_000;
    let (before, after) = (old.tool.definitions(), new.tool.definitions());
    if !before
        .reachable(&old.schema)
        .iter()
        .any(|schema| schema.get(schema::FORBIDDEN).is_some())
    {
        return Vec::new();
    }
    let requests = [request_schema(old), request_schema(new)];
    let mut visited: HashSet<[Vec<*const Value>; 2]> = HashSet::default();
    let mut stack: Vec<(Vec<&Value>, Vec<&Value>)> = vec![(vec![&requests[0]], vec![&requests[1]])];
    let mut lost: BTreeSet<String> = BTreeSet::new();
    while let Some((was, now)) = stack.pop() {
        let (theirs, ours) = (before.alternatives(&was), after.alternatives(&now));
        if was.is_empty()
            || !visited.insert([&theirs, &ours].map(|all| {
                all.iter()
                    .map(|schema| std::ptr::from_ref(*schema))
                    .collect()
            }))
        {
            continue;
        }
        if visited.len() > MAX_STEPS {
            return vec!["(too many to compare)".to_owned()];
        }
        let still = schema::forbidden(&ours);
        let gone = schema::forbidden(&theirs)
            .into_iter()
            .filter(|name| !still.contains(name));
        lost.extend(
            gone.filter(|name| schema::declares(&ours, name) || is_open(after, &now))
                .map(str::to_owned),
        );
        let names: BTreeSet<Option<&str>> = theirs
            .iter()
            .flat_map(|schema| schema::properties(schema))
            .map(|(name, _)| Some(name.as_str()))
            .chain([None, Some("")])
            .collect();
        stack.extend(names.into_iter().map(|name| {
            (
                Definitions::parts(&theirs, name),
                Definitions::parts(&ours, name),
            )
        }));
    }
    lost.into_iter().collect()
}

/// Patterns that could not be checked, and so denied every value, and that are gone.
fn unblocked(old: &Offer<'_>, new: &Offer<'_>) -> Vec<String> {
    fn patterns<'a>(offer: &'a Offer<'_>) -> BTreeSet<&'a str> {
        offer
            .tool
            .definitions()
            .reachable(&offer.schema)
            .into_iter()
            .filter_map(|schema| schema.get("pattern")?.as_str())
            .collect()
    }
    let gone = &patterns(old) - &patterns(new);
    gone.into_iter()
        .filter(|pattern| PatternCache::default().matches(pattern, "").is_none())
        .map(str::to_owned)
        .collect()
}

pub(super) fn compare(old: &Offer<'_>, new: &Offer<'_>) -> Vec<Finding> {
    let lost = [
        (
            "conditioned",
            unconditioned(old, new),
            "has no condition now, so other spellings of it are no longer denied",
            Cause::Spec,
        ),
        (
            "bound",
            unbound(old, new),
            "is no longer bound, so an open object may carry it",
            Cause::Policy,
        ),
        (
            "reserved",
            [Place::Query, Place::Body]
                .map(|place| unreserved(old, new, place))
                .concat(),
            "is no longer reserved, so an object's key may supply it",
            Cause::Spec,
        ),
        (
            "forbidden",
            unforbidden(old, new),
            "is no longer `readOnly` in any branch, so it may be sent",
            Cause::Spec,
        ),
        (
            "pattern",
            unblocked(old, new),
            "could not be checked and is gone, so the values it blocked may pass",
            Cause::Spec,
        ),
    ];
    let lost = lost.into_iter().filter(|(_, names, ..)| !names.is_empty());
    lost.map(|(guard, names, what, cause)| {
        Finding::new(
            Kind::GuardDropped,
            format!("{} {what}", text::list(&names)),
            json!([guard, names]),
        )
        .caused_by(cause)
    })
    .collect()
}
