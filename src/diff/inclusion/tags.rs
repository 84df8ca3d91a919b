//! Finds the branch of a union that a discriminator's tag names.
//!
//! A union may have a thousand branches, and one with another tag takes none of the same values.

use foldhash::HashMap;
use serde_json::Value;

use super::side::{Side, Union};
use crate::schema::{self, Definitions, TAGGED};
use crate::value;

/// A property, and the one value that a branch takes for it, as canonical text.
#[derive(PartialEq, Eq, Hash)]
struct Tag {
    property: String,
    value: String,
}

impl Tag {
    fn of(definitions: &Definitions, branch: &Value) -> Option<Tag> {
        let property = schema::get(branch, TAGGED)?.as_str()?;
        let domain = definitions.possible_at(schema::property(branch, property)?, &[]);
        let [only] = domain.values.as_deref()? else {
            return None;
        };
        Some(Tag {
            property: property.to_owned(),
            value: value::canonical(only),
        })
    }
}

/// The indices of one union's branches.
#[derive(Default)]
struct Branches {
    by_tag: HashMap<Tag, Vec<usize>>,
    untagged: Vec<usize>,
}

impl Branches {
    fn of(union: Union<'_>) -> Branches {
        let mut branches = Branches::default();
        for (index, branch) in union.branches.iter().enumerate() {
            match Tag::of(union.definitions, branch) {
                Some(tag) => branches.by_tag.entry(tag).or_default().push(index),
                None => branches.untagged.push(index),
            }
        }
        branches
    }
}

#[derive(Default)]
pub(super) struct TaggedBranches {
    /// By the address of a union's first branch.
    by_union: HashMap<*const Value, Branches>,
}

impl TaggedBranches {
    /// The indices of the branches to compare `own` with.
    pub fn candidates(&mut self, own: &Side<'_>, union: Union<'_>) -> Vec<usize> {
        for part in &own.parts {
            let Some(tag) = Tag::of(own.definitions, part) else {
                continue;
            };
            let known = self.by_union.entry(union.branches.as_ptr());
            let branches = known.or_insert_with(|| Branches::of(union));
            if let Some(same) = branches.by_tag.get(&tag) {
                return [same.as_slice(), &branches.untagged].concat();
            }
        }
        // A new tag is compared with all, so that the report says what else is new in its branch.
        Vec::from_iter(0..union.branches.len())
    }
}
