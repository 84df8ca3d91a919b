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

    /// For each way in which a key that was sent starts a `bind` key, what is left to find in its
    /// value. Nothing is left if it spells the whole `bind` key, as `Owner` and `owner[0]` do `owner`.
    pub fn rests<'a>(
        place: Place,
        sent: &str,
        dotted: &'a str,
    ) -> impl Iterator<Item = Option<&'a str>> + use<'a> {
        let mut rests = Vec::new();
        if let Some((stem, _index)) = sent.split_once('[')
            && Naming::Loose.matches(place, stem, dotted)
        {
            rests.push(None);
        }
        for split in Naming::splits(dotted) {
            if Naming::Loose.matches(place, sent, split.first) {
                rests.push(split.rest);
            }
        }
        rests.into_iter()
    }
}

/// A name without the `X-` that headers often have.
pub fn without_x(name: &str) -> &str {
    ["x-", "X-", "x_", "X_"]
        .into_iter()
        .find_map(|x| name.strip_prefix(x))
        .unwrap_or(name)
}
