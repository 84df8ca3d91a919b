//! Limits on a number of bytes, as a schema for those bytes in base64.
//!
//! Base64 writes each three bytes as a group of four characters, and pads a last group of one or
//! two bytes with `=`. So a limit is exact as a length, with a rule on the padding at that length.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::schema::{self, Keywords};

/// How base64 ends whose last group holds one, two or three bytes.
const ENDINGS: [&str; 3] = ["==$", "[^=]=$", "[^=]$"];

/// The base64 of some number of bytes, other than none.
struct Encoded {
    length: u128,
    bytes_in_last_group: usize,
}

impl Encoded {
    fn of(bytes: u64) -> Encoded {
        Encoded {
            length: u128::from(bytes.div_ceil(3)) * 4,
            bytes_in_last_group: ((bytes - 1) % 3 + 1) as usize,
        }
    }
}

/// Makes `keywords` refuse the base64 of fewer than `bytes`.
pub(super) fn at_least(keywords: &mut Keywords, bytes: u64) {
    if bytes == 0 {
        return;
    }
    let shortest = Encoded::of(bytes);
    keywords.insert("minLength".to_owned(), json!(shortest.length));
    if shortest.bytes_in_last_group > 1 {
        let longer = json!({"minLength": shortest.length + 4});
        limit_last_group(keywords, shortest.bytes_in_last_group..=3, longer);
    }
}

/// Makes `keywords` refuse the base64 of more than `bytes`.
pub(super) fn at_most(keywords: &mut Keywords, bytes: u64) {
    if bytes == 0 {
        keywords.insert("maxLength".to_owned(), 0.into());
        return;
    }
    let longest = Encoded::of(bytes);
    keywords.insert("maxLength".to_owned(), json!(longest.length));
    if longest.bytes_in_last_group < 3 {
        let shorter = json!({"maxLength": longest.length - 4});
        limit_last_group(keywords, 1..=longest.bytes_in_last_group, shorter);
    }
}

/// Demands a number of bytes in the last group, of any text that does not fit `exempt`.
///
/// Each ending is a branch of its own, so that the diff can prove one limit tighter than another.
fn limit_last_group(keywords: &mut Keywords, bytes: RangeInclusive<usize>, exempt: Value) {
    let mut branches = vec![exempt];
    for count in bytes {
        branches.push(json!({"pattern": ENDINGS[count - 1]}));
    }
    schema::push(keywords, "allOf", json!({"anyOf": branches}));
}
