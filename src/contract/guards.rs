//! What must be refused although the schema accepts it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::arguments::{Argument, Arguments};
use super::binding::Source;
use super::rivals::PathGuard;
use super::rule::ApprovalRule;
use crate::openapi::Place;
use crate::schema::{self, Types};
use crate::text;

/// The names and path values that a call is denied for.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Guards {
    /// Sorted.
    pub names: Vec<GuardedName>,
    pub keys: Arc<KeyGuards>,
    pub path: Arc<PathGuard>,
}

/// A name under which the model may give no value, in any spelling.
///
/// An open object could carry one that the tool does not declare. So a `bind` key, for one, is
/// refused whether or not it binds an input here.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct GuardedName {
    pub key: String,
    pub purpose: Purpose,
    /// The paths of declared inputs that have this name, and that the model may give all the same.
    pub spared: Vec<Vec<String>>,
}

/// Why a name is guarded.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Purpose {
    /// It is a key of `bind` or `pin`.
    Filled(Source),
    /// A rule pins it for other tools of the route.
    PinnedElsewhere,
    /// `arguments` leaves it out.
    Omitted,
    /// A constraint or a total judges it, and would not see another spelling.
    Judged,
}

/// Keys of objects that a server could mistake for another input.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct KeyGuards {
    pub lookalikes: BTreeSet<Lookalike>,
    pub spreads: Vec<Spread>,
}

/// An object may have no key that a server could read as `name`.
///
/// For example, under a condition on `refund.amount`, `refund` may not hold `Amount`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Lookalike {
    /// The object's path in the arguments.
    pub holder: Vec<String>,
    pub name: String,
    /// Keys that look like `name`, and are let through because the object declares them.
    pub spared: BTreeSet<String>,
}

/// The objects in one query or form whose keys are sent as inputs in their own right.
///
/// `{"filter": {"limit": 9}}` is sent as `?limit=9`. So such an object may have no key that is a
/// reserved name, and none that another of them has.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Spread {
    pub place: Place,
    /// The arguments' names.
    pub objects: BTreeSet<String>,
    /// Each name, with the one object that it belongs to and that may use it, if there is one.
    pub reserved: BTreeMap<String, Option<String>>,
}

/// Inputs that are no arguments, and that the model must never supply.
#[derive(Clone, Copy)]
pub struct Withheld<'a> {
    /// API keys.
    pub in_query: &'a [String],
    /// `readOnly` fields.
    pub in_body: &'a [String],
}

impl Spread {
    /// Whether `object` may have no key that reads as `name`.
    pub fn denies(&self, object: &str, name: &str) -> bool {
        match self.reserved.get(name) {
            Some(owner) => owner.as_deref() != Some(object),
            None => false,
        }
    }

    /// A name that two arguments claim belongs to neither.
    fn reserve(&mut self, name: &str, owner: Option<&String>) {
        let owner = owner.filter(|owner| self.objects.contains(*owner)).cloned();
        let entry = self.reserved.entry(name.to_owned());
        let known = entry.or_insert_with(|| owner.clone());
        if *known != owner {
            *known = None;
        }
    }
}

impl Lookalike {
    pub fn refuses(&self, key: &str) -> bool {
        is_read_as(key, &self.name) && !self.spared.contains(key)
    }
}

/// Servers often ignore case. In a form they read `amount[0]` and `[amount]` as `amount`, and so
/// too the key `amount]x` of an object.
pub fn is_read_as(key: &str, name: &str) -> bool {
    let key = text::fold_case(key.trim_start_matches('['));
    match key.strip_prefix(&text::fold_case(name.trim_start_matches('['))) {
        Some(rest) => rest.is_empty() || rest.starts_with(['[', ']']),
        None => false,
    }
}

impl KeyGuards {
    pub fn new(arguments: &Arguments, rules: &[ApprovalRule], withheld: Withheld<'_>) -> KeyGuards {
        let mut guards = KeyGuards::default();
        let in_query = spread(Place::Query, arguments, withheld.in_query);
        let in_body = spread(Place::Body, arguments, withheld.in_body);
        guards.spreads.extend(in_query);
        guards.spreads.extend(in_body);
        for rule in rules {
            guards.protect(arguments, &rule.input.path);
        }
        guards
    }

    /// Refuses other spellings of each name on the way to an input that is judged.
    pub fn protect(&mut self, arguments: &Arguments, path: &[String]) {
        // The key that is judged must come from the object that it is judged in.
        if let ([holder, judged, ..], Some(argument)) = (path, arguments.at(path)) {
            for spread in &mut self.spreads {
                if spread.place == argument.place {
                    spread.reserve(judged, Some(holder));
                }
            }
        }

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

/// The guard for one place; none if no object is spread there.
fn spread(place: Place, arguments: &Arguments, withheld: &[String]) -> Option<Spread> {
    let mut spread = Spread {
        place,
        objects: BTreeSet::new(),
        reserved: BTreeMap::new(),
    };
    for argument in arguments.in_place(place) {
        if spreads_an_object(arguments, argument) {
            spread.objects.insert(argument.name.clone());
        }
    }
    if spread.objects.is_empty() {
        return None;
    }

    for argument in arguments.in_place(place) {
        if let Some(input) = &argument.input {
            spread.reserve(input, Some(&argument.name));
        }
    }
    for name in withheld {
        spread.reserve(name, None);
    }
    Some(spread)
}
