//! Finds the branch of a union that a discriminator's tag names.
//!
//! A union may have a thousand branches. Trying only the one with the same tag is as sound as trying
//! all, since a branch that is passed over can only cost a proof.

use foldhash::HashMap;
use serde_json::Value;

use super::gap::Gap;
use super::side::{Side, Union};
use crate::schema::{self, Definitions, TAGGED};
use crate::{text, value};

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
    /// The indices of the branches that may take what `own` does, or the gap if its tag names none.
    pub fn candidates(&mut self, own: &Side<'_>, union: Union<'_>) -> Result<Vec<usize>, Gap> {
        let all = || Vec::from_iter(0..union.branches.len());
        let mut tags = own
            .parts
            .iter()
            .filter_map(|it| Tag::of(own.definitions, it));
        let Some(tag) = tags.next() else {
            return Ok(all());
        };
        let known = self.by_union.entry(union.branches.as_ptr());
        let branches = known.or_insert_with(|| Branches::of(union));
        let mut their_tags = branches.by_tag.keys();
        if their_tags
            .next()
            .is_some_and(|it| it.property != tag.property)
        {
            return Ok(all());
        }

        let mut indices = branches.by_tag.get(&tag).cloned().unwrap_or_default();
        indices.extend(&branches.untagged);
        if indices.is_empty() {
            let shown = text::list([text::clip(&tag.value, 80)]);
            return Err(Gap::accepts("enum", shown).under(&tag.property));
        }
        Ok(indices)
    }
}
