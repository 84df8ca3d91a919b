//! A body that is a parent with a discriminator, and so one of several objects.
//!
//! Each of those objects alone would have its fields as arguments, and take no other key. So each
//! is closed here too.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::schema::{self, Definition, Definitions, Flat, TAGGED};
use crate::value;

/// The closed forms of such bodies. Each is large, so it is kept once, as a shared schema.
#[derive(Default)]
pub(super) struct ClosedBodies {
    /// By the text of a body's schema, the index of its closed form if it has one.
    indices: HashMap<String, Option<usize>>,
}

impl ClosedBodies {
    /// Adds the closed forms of `bodies` to `definitions`.
    pub fn new(bodies: Vec<&Value>, definitions: &mut Definitions) -> ClosedBodies {
        let mut indices = HashMap::default();
        if !definitions.all.iter().any(|one| one.is_family) {
            return ClosedBodies { indices };
        }
        for body in bodies {
            indices.entry(body.to_string()).or_insert_with(|| {
                let closed = closed(body, definitions)?;
                definitions.all.push(closed);
                Some(definitions.all.len() - 1)
            });
        }
        ClosedBodies { indices }
    }

    /// None for any other body.
    pub fn in_place_of(&self, body: &Value) -> Option<Value> {
        if self.indices.is_empty() {
            return None;
        }
        let index = self.indices.get(&body.to_string()).copied().flatten()?;
        Some(json!({"$ref": index}))
    }
}

fn closed(body: &Value, definitions: &Definitions) -> Option<Definition> {
    let mut common = definitions.conjuncts(&[body]);
    let mut referred = common.iter().filter_map(|part| schema::reference(part));
    let family = referred.find(|&index| definitions.all[index].is_family)?;
    let name = format!("{}Body", definitions.all[family].name);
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
    Some(Definition {
        name,
        schema: value::tight_copy(&closed),
        is_family: false,
    })
}
