//! How a dotted name in a condition or a `bind` key is matched with the names of inputs.

use crate::openapi::Place;
use crate::text;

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
        if let Some((stem, _index)) = sent.split_once('[')
            && Naming::Loose.matches(place, stem, dotted)
        {
            found.push(KeyMatch::Whole);
        }
        for split in Naming::splits(dotted) {
            if Naming::Loose.matches(place, sent, split.first) {
                found.push(match split.rest {
                    Some(rest) => KeyMatch::Start { rest },
                    None => KeyMatch::Whole,
                });
            }
        }
        found.into_iter()
    }
}

/// A name without the `X-` that headers often have.
pub fn without_x(name: &str) -> &str {
    ["x-", "X-", "x_", "X_"]
        .into_iter()
        .find_map(|x| name.strip_prefix(x))
        .unwrap_or(name)
}
