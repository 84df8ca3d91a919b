//! A body that is a parent with a discriminator, and so one of several objects.
//!
//! Each of those objects alone would have its fields as arguments, and take no other key. So each
//! is closed here too.

use serde_json::{Value, json};

use crate::schema::{self, Definitions, Flat, TAGGED};

/// None for any other body.
pub(super) fn closed(body: &Value, definitions: &Definitions) -> Option<Value> {
    let mut common = definitions.conjuncts(&[body]);
    let mut referred = common.iter().filter_map(|part| schema::reference(part));
    let family = referred.find(|&index| definitions.all[index].is_family)?;
    let family = &definitions.all[family].schema;
    common.retain(|part| !std::ptr::eq(*part, family));

    let mut branches = Vec::new();
    for branch in family.get("anyOf")?.as_array()? {
        let parts = [common.clone(), definitions.conjuncts(&[branch])].concat();
        // `Flat` takes a nullable part for its other branch, which is not among these.
        let has_union = parts.iter().any(|part| part.get("anyOf").is_some());
        branches.push(match Flat::of(parts) {
            Some(flat) if !has_union => {
                let mut closed = flat.closed();
                if let Some(tag) = branch.get(TAGGED) {
                    closed[TAGGED] = tag.clone();
                }
                closed
            }
            Some(_) | None => json!({"allOf": [body, branch]}),
        });
    }
    if branches.iter().all(|branch| branch.get("allOf").is_some()) {
        return None;
    }

    let mut closed = json!({"anyOf": branches});
    if let Some(description) = body.get("description") {
        closed["description"] = description.clone();
    }
    Some(closed)
}
