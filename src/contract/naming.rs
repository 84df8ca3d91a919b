//! How a dotted name in a condition or a `bind` key is matched with the names of inputs.

use crate::openapi::Place;
use crate::text;

/// The most segments that a dotted name may have. Each dot doubles the search.
pub(super) const MAX_SEGMENTS: usize = 16;

/// How a dotted name is compared with inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// As a condition's `param`: exactly, and headers in any case.
    Exact,
    /// As a `bind` key: without case, punctuation or a header's `X-`.
    Loose,
}

/// One reading of a dotted name. A dot may be part of a name, so `a.b` has two readings.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub first: &'a str,
    /// What is left to find inside `first`.
    pub rest: Option<&'a str>,
}

/// How much of a `bind` key a key that was sent spells.
pub enum KeyMatch<'a> {
    /// All of it, as `Owner` and `owner[0]` do `owner`.
    Whole,
    /// Its start, as `filter` does `filter.owner`. The `rest` may be inside that key's value.
    Start { rest: &'a str },
}

impl Naming {
    pub fn matches(self, place: Place, input: &str, wanted: &str) -> bool {
        match self {
            Naming::Exact => place.is_same_name(input, wanted),
            Naming::Loose if place == Place::Header => {
                text::is_same_folded(without_x(input), without_x(wanted))
            }
            Naming::Loose => {
                text::is_same_folded(input, without_x(wanted))
                    || text::is_same_folded(input, wanted)
            }
        }
    }

    /// Each way to take a first name off `dotted`.
    pub fn splits(dotted: &str) -> impl Iterator<Item = Split<'_>> {
        let at_dots = dotted.match_indices('.').map(|(dot, _)| Split {
            first: &dotted[..dot],
            rest: Some(&dotted[dot + 1..]),
        });
        let whole = Split {
            first: dotted,
            rest: None,
        };
        at_dots.chain([whole])
    }

    /// Each way in which a key that was sent matches a `bind` key.
    pub fn matches_of<'a>(
        place: Place,
        sent: &str,
        dotted: &'a str,
    ) -> impl Iterator<Item = KeyMatch<'a>> + use<'a> {
        let mut found = Vec::new();
        for stem in stems(sent) {
            for split in Naming::splits(dotted) {
                if Naming::Loose.matches(place, stem, split.first) {
                    found.push(match split.rest {
                        Some(rest) => KeyMatch::Start { rest },
                        None => KeyMatch::Whole,
                    });
                }
            }
        }
        found.into_iter()
    }
}

/// A key, and each start of it that ends at a bracket.
///
/// Servers read brackets in a form as nesting, and drop what they cannot place. So `a[b][0]` and
/// `a[b]x` are `a.b` to them, and so is the key `b]x` of an object `a`.
fn stems(key: &str) -> Vec<&str> {
    const BRACKETS: [char; 2] = ['[', ']'];
    let mut stems = vec![key];
    for (end, _) in key.match_indices(BRACKETS) {
        let stem = &key[..end];
        if !stem.is_empty() && !stem.ends_with(BRACKETS) && stems.len() <= MAX_SEGMENTS {
            stems.push(stem);
        }
    }
    stems
}

/// A name without the `X-` that headers often have.
pub fn without_x(name: &str) -> &str {
    ["x-", "X-", "x_", "X_"]
        .into_iter()
        .find_map(|x| name.strip_prefix(x))
        .unwrap_or(name)
}
