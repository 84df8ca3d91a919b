//! Schemas that apply themselves to the same value, which no validator can finish.
//!
//! A schema that refers to itself for a property or an item is no such loop: each step goes one
//! level into the value, so validation ends.

use foldhash::HashMap;
use serde_json::Value;

use super::convert::stand_in;
use super::declared::insufficient;
use crate::diagnostic::Diagnostic;
use crate::schema::{self, Definition, Definitions, Group};
use crate::source::{MAX_DEPTH, Member};

/// How many references one value may be checked against. A shared one counts each time, as it does
/// for a validator.
const MAX_APPLIED: usize = 10_000;

/// A definition that a schema applies to the same value as itself.
struct Applied {
    definition: usize,
    /// How deep in the schema the reference is written.
    depth: usize,
}

fn applied_by(schema: &Value) -> Vec<Applied> {
    fn gather(schema: &Value, depth: usize, found: &mut Vec<Applied>) {
        if let Some(definition) = schema::reference(schema) {
            found.push(Applied { definition, depth });
        }
        for (_, role, child) in schema::children(schema) {
            if role.applies_to_same_value() {
                gather(child, depth + 1, found);
            }
        }
    }
    let mut found = Vec::new();
    gather(schema, 1, &mut found);
    found
}

/// All definitions in groups, each group after those that it applies.
fn groups(definitions: &Definitions) -> Vec<Group> {
    let mut targets: Vec<Vec<usize>> = Vec::new();
    for definition in &definitions.all {
        let applied = applied_by(&definition.schema).into_iter();
        targets.push(applied.map(|one| one.definition).collect());
    }
    schema::groups(&targets)
}

/// The index of every definition, each after those that it applies.
pub(super) fn order(definitions: &Definitions) -> Vec<usize> {
    let groups = groups(definitions).into_iter();
    groups.flat_map(|group| group.definitions).collect()
}

/// Cuts the common loop of `Pet: oneOf [Cat]` with `Cat: allOf [Pet]`.
///
/// What `Cat` inherits is `Pet` without the union, so it gets a copy of that, called `PetBase`.
pub(super) fn separate_inheritance(definitions: &mut Definitions, origins: &mut Vec<Member<'_>>) {
    for group in groups(definitions) {
        if !group.is_loop {
            continue;
        }
        // For each member of the loop, the index that its base will have.
        let members = group.definitions.iter().copied();
        let bases: HashMap<usize, usize> = members.zip(definitions.all.len()..).collect();

        for index in group.definitions {
            let original = &mut definitions.all[index];
            let mut base = Definition {
                is_family: false,
                name: format!("{}Base", original.name),
                schema: original.schema.clone(),
            };
            drop_looping_unions(&mut base.schema, &bases);
            inherit_from_bases(&mut base.schema, &bases);
            inherit_from_bases(&mut original.schema, &bases);
            definitions.all.push(base);
            origins.push(origins[index]);
        }
    }
}

/// Drops each union, here or under `allOf`, that has a branch in the loop.
fn drop_looping_unions(schema: &mut Value, bases: &HashMap<usize, usize>) {
    for union in ["anyOf", "oneOf"] {
        let loops = schema::list(schema, union)
            .iter()
            .flat_map(applied_by)
            .any(|applied| bases.contains_key(&applied.definition));
        if loops && let Value::Object(keywords) = schema {
            keywords.shift_remove(union);
        }
    }
    for (keyword, _, part) in schema::children_mut(schema) {
        if keyword == "allOf" {
            drop_looping_unions(part, bases);
        }
    }
}

/// Points a schema's own reference, and each that it inherits through, at the target's base.
fn inherit_from_bases(schema: &mut Value, bases: &HashMap<usize, usize>) {
    if let Some(target) = schema::reference(schema)
        && let Some(&base) = bases.get(&target)
    {
        schema["$ref"] = base.into();
    }
    redirect_parts(schema, bases);
}

/// A part of an `allOf` is inherited. A union's branch is not, but may have an `allOf` itself.
fn redirect_parts(schema: &mut Value, bases: &HashMap<usize, usize>) {
    for (keyword, role, child) in schema::children_mut(schema) {
        if keyword == "allOf" {
            inherit_from_bases(child, bases);
        } else if role.applies_to_same_value() {
            redirect_parts(child, bases);
        }
    }
}

/// How deep, and how many, the schemas are that a definition applies to one value.
#[derive(Clone, Copy)]
struct Extent {
    height: usize,
    size: usize,
}

impl Extent {
    const ALONE: Extent = Extent { height: 0, size: 1 };

    fn of(schema: &Value, known: &[Extent]) -> Extent {
        let mut extent = Extent::ALONE;
        for applied in applied_by(schema) {
            let below = known[applied.definition];
            extent.height = extent.height.max(below.height + applied.depth);
            extent.size += below.size;
        }
        extent
    }

    fn excess(self, origin: Member<'_>) -> Option<Diagnostic> {
        let message = if self.height > MAX_DEPTH {
            format!("this schema builds on a chain of more than {MAX_DEPTH} others")
        } else if self.size > MAX_APPLIED {
            format!("this schema applies more than {MAX_APPLIED} others to one value")
        } else {
            return None;
        };
        let help = "flatten its `allOf`, `anyOf` and `oneOf`";
        Some(insufficient(origin.location(), message, help))
    }
}

/// Turns the remaining loops, and chains too long to walk, into faults.
///
/// Gives the index of every definition, each after those that it applies.
pub(super) fn refuse(
    definitions: &mut Definitions,
    origins: &[Member<'_>],
    faults: &mut Vec<Diagnostic>,
) -> Vec<usize> {
    let mut extents = vec![Extent::ALONE; definitions.all.len()];
    let mut order = Vec::new();
    for group in groups(definitions) {
        for index in group.definitions {
            let schema = &mut definitions.all[index].schema;
            let extent = Extent::of(schema, &extents);
            if group.is_loop {
                *schema = stand_in(faults, *origins[index].circular());
            } else if let Some(fault) = extent.excess(origins[index]) {
                *schema = stand_in(faults, fault);
            } else {
                extents[index] = extent;
            }
            order.push(index);
        }
    }
    order
}
