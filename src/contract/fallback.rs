//! The default that a constraint or a total judges in place of an input that is left out.
//!
//! A call may pass on a default only if that default is then sent, and changes nothing else.

use serde::Serialize;
use serde_json::Value;

use super::input::{JudgedInput, Sent};
use super::schema::Schema;
use crate::schema::{self, Definitions, Types};
use crate::value;

/// How deep in unions a default is looked for. They may hold each other.
const MAX_UNION_DEPTH: usize = 4;

/// A valid default that an input has in every call.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Fallback {
    pub value: Value,
    /// Whether the objects around the input can be made up for it, where a call has none.
    pub can_make_holders: bool,
}

impl Fallback {
    pub(super) fn of(input: &JudgedInput, schema: &Schema) -> Option<Fallback> {
        let default = input.agreed_default()?;
        // `default: null` says that there is none, and a null that is sent may erase a value.
        if default.is_null() || !input.all_defaults().all(|any| value::equal(any, default)) {
            return None;
        }
        let path = &input.path;
        let is_in_every_branch = always_has_default(&schema.definitions, &schema.root, path, 0);
        if !is_in_every_branch || !schema.may_take(path, default) || may_spoil_call(schema, path) {
            return None;
        }
        Some(Fallback {
            value: default.clone(),
            can_make_holders: can_make_holders(schema, path),
        })
    }

    /// Whether the default can be put into a call that leaves the input out in this way.
    pub(super) fn has_room(&self, sent: Sent<'_>) -> bool {
        match sent {
            Sent::Nothing | Sent::Value(_) => true,
            Sent::NoHolder => self.can_make_holders,
            Sent::InsideNull | Sent::InsideList | Sent::InsideScalar => false,
        }
    }
}

/// Whether the property at `path` has a default, whichever branch the objects around it take.
///
/// A partial refund's `amount: {default: 5}` says nothing of a full refund.
fn always_has_default(
    definitions: &Definitions,
    holder: &Value,
    path: &[String],
    union_depth: usize,
) -> bool {
    let Some((name, rest)) = path.split_first() else {
        let branches = definitions.alternatives(&[holder]);
        return branches.iter().any(|one| one.get("default").is_some());
    };
    let holds_in_branch = |branch: &Value| {
        let is_no_object = !definitions
            .possible_at(branch, &[])
            .types
            .contains(Types::OBJECT);
        is_no_object || always_has_default(definitions, branch, path, union_depth + 1)
    };

    for part in definitions.conjuncts(&[holder]) {
        if let Some(inner) = schema::property(part, name)
            && always_has_default(definitions, inner, rest, union_depth)
        {
            return true;
        }
        for union in ["anyOf", "oneOf"] {
            let branches = schema::list(part, union);
            let can_look = !branches.is_empty() && union_depth < MAX_UNION_DEPTH;
            if can_look && branches.iter().all(holds_in_branch) {
                return true;
            }
        }
    }
    false
}

/// Whether to add the input could make a valid call invalid, as under `not: {required: [a, b]}`.
fn may_spoil_call(schema: &Schema, path: &[String]) -> bool {
    let definitions = &schema.definitions;
    for (depth, name) in path.iter().enumerate() {
        let holders = schema.declared_at(&path[..depth]);
        let is_always_there = !definitions.may_omit(&schema.root, &path[..=depth]);
        if !is_always_there && depends_on_key(definitions, &holders, name) {
            return true;
        }
    }
    false
}

/// Whether an object's other limits may turn on whether it has the key `name`.
fn depends_on_key(definitions: &Definitions, holders: &[&Value], name: &str) -> bool {
    let requires_it = |part: &Value| schema::requires(part, name);
    let mentions_it = |part: &&Value| requires_it(part) || schema::property(part, name).is_some();

    for part in definitions.applicable(holders) {
        let mut dependents = ["dependentRequired", "dependentSchemas"].into_iter();
        let has_dependents = dependents.any(|keyword| part[keyword].get(name).is_some());
        let least = part["minProperties"].as_u64();
        let counts_keys = part.get("maxProperties").is_some() || least.is_some_and(|it| it > 1);

        let tests = Vec::from_iter(["if", "not"].into_iter().filter_map(|it| part.get(it)));
        let is_tested = definitions.applicable(&tests).iter().any(mentions_it);
        let branches = Vec::from_iter(schema::list(part, "oneOf"));
        let picks_branch = definitions
            .applicable(&branches)
            .into_iter()
            .any(requires_it);

        if has_dependents || counts_keys || is_tested || picks_branch {
            return true;
        }
    }
    false
}

/// An object that needs more than the input cannot be made up. Nor can one with a default of its
/// own, which the server would then not apply.
fn can_make_holders(schema: &Schema, path: &[String]) -> bool {
    let definitions = &schema.definitions;
    for (depth, name) in path.iter().enumerate().skip(1) {
        let holder = &path[..depth];
        if !definitions.may_omit(&schema.root, holder) {
            continue;
        }
        let required = definitions.possible_at(&schema.root, holder).required;
        let branches = definitions.alternatives(&schema.declared_at(holder));
        let mut defaults = branches.iter().filter_map(|one| one.get("default"));
        if required.iter().any(|other| other != name) || defaults.any(|it| !it.is_null()) {
            return false;
        }
    }
    true
}
