//! Takes `readOnly` properties out of every schema, so that a model can neither see nor send them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::Value;

use crate::schema::{self, Definitions, FORBIDDEN, Types};

/// How many definitions may be copied to take one `readOnly` property out of one schema.
const MAX_COPIES: usize = 1000;

/// Lists the `readOnly` properties of a schema that [`remove`] must leave in it.
pub(super) const OFFERED: &str = "x-offered";

/// Whether each definition is read-only as a whole.
pub(super) fn by_definition(definitions: &Definitions, order: &[usize]) -> Vec<bool> {
    let mut known = vec![false; order.len()];
    for &index in order {
        known[index] = is_read_only(&definitions.all[index].schema, &known);
    }
    known
}

/// `order` lists every definition, each after those that it applies to the same value.
pub(super) fn remove(definitions: &mut Definitions, order: &[usize], roots: &mut [&mut Value]) {
    let by_definition = by_definition(definitions, order);

    let shared = definitions.all.par_iter_mut().map(|one| &mut one.schema);
    let own = roots.par_iter_mut().map(|root| &mut **root);
    shared.chain(own).for_each(|root| {
        schema::visit_mut(root, &mut |schema| forbid_own(schema, &by_definition));
    });

    // Few schemas forbid anything, and the rest need not be copied and searched.
    let mut forbids = vec![false; order.len()];
    for &index in order {
        forbids[index] = has_forbidding_part(&definitions.all[index].schema, &forbids);
    }
    for &index in order {
        if !may_spread_in(&definitions.all[index].schema, &forbids) {
            continue;
        }
        let mut root = definitions.all[index].schema.clone();
        schema::visit_mut(&mut root, &mut |schema| spread(definitions, schema));
        definitions.all[index].schema = root;
    }
    roots.par_iter_mut().for_each(|root| {
        if may_spread_in(root, &forbids) {
            schema::visit_mut(root, &mut |schema| spread(definitions, schema));
        }
    });
}

/// Whether a schema forbids a property: itself, or through `$ref` or `allOf`. `forbids` has the
/// answer for each definition.
fn has_forbidding_part(schema: &Value, forbids: &[bool]) -> bool {
    let parts = schema::list(schema, "allOf");
    schema::get(schema, FORBIDDEN).is_some()
        || schema::reference(schema).is_some_and(|index| forbids[index])
        || parts.iter().any(|part| has_forbidding_part(part, forbids))
}

/// False if [`spread`] would change no schema that is written in `root`.
fn may_spread_in(root: &Value, forbids: &[bool]) -> bool {
    (is_composed(root) && has_forbidding_part(root, forbids))
        || schema::children(root).any(|(.., child)| may_spread_in(child, forbids))
}

/// Whether a value is read-only whichever branch it takes, other than null.
pub(super) fn is_read_only(schema: &Value, by_definition: &[bool]) -> bool {
    let every_branch = |union: &str| {
        let mut branches = schema::list(schema, union)
            .iter()
            .filter(|branch| Types::declared(branch) != Types::NULL)
            .peekable();
        branches.peek().is_some() && branches.all(|branch| is_read_only(branch, by_definition))
    };
    let parts = schema::list(schema, "allOf");

    schema::get(schema, "readOnly").is_some()
        || schema::reference(schema).is_some_and(|index| by_definition[index])
        || parts.iter().any(|part| is_read_only(part, by_definition))
        || every_branch("anyOf")
        || every_branch("oneOf")
}

/// Forbids the read-only properties that a schema itself declares.
fn forbid_own(schema: &mut Value, by_definition: &[bool]) {
    let read_only: Vec<String> = schema::properties(schema)
        .filter(|(_, property)| is_read_only(property, by_definition))
        .filter(|(name, _)| !schema::names(schema, OFFERED).any(|offered| offered == *name))
        .map(|(name, _)| name.clone())
        .collect();
    let has_offers = schema::get(schema, OFFERED).is_some();
    if let Value::Object(keywords) = schema {
        if has_offers {
            keywords.shift_remove(OFFERED);
        }
        for name in read_only {
            schema::remove_property(keywords, &name);
        }
    }
}

pub(super) fn is_composed(schema: &Value) -> bool {
    let mut keywords = schema.as_object().into_iter().flat_map(|all| all.keys());
    keywords.any(|name| matches!(name.as_str(), "$ref" | "allOf" | "anyOf" | "oneOf"))
}

/// A property that one part of an `allOf` forbids must also leave the parts that require or
/// describe it.
fn spread(definitions: &Definitions, schema: &mut Value) {
    if !is_composed(schema) {
        return;
    }

    let mut forbidden = BTreeSet::new();
    for part in definitions.conjuncts(&[schema]) {
        forbidden.extend(schema::names(part, FORBIDDEN).map(str::to_owned));
    }
    for name in forbidden {
        let mut budget = MAX_COPIES;
        if !definitions.forbid(schema, &[name], &mut budget) {
            *schema = Value::Bool(false);
        }
    }
}
