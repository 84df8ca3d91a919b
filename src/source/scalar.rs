//! What a YAML scalar means: `5` is a number, and `'5'` is text.

use std::borrow::Cow;

use granit_parser::Tag;

use super::slot::Kind;
use crate::value;

/// A scalar's kind, and its text as JSON would spell it.
pub(super) struct Typed<'a> {
    pub kind: Kind,
    pub text: Cow<'a, str>,
}

impl<'a> Typed<'a> {
    #[inline]
    pub fn string(text: &'a str) -> Typed<'a> {
        Typed {
            kind: Kind::String,
            text: text.into(),
        }
    }

    /// A scalar after a tag, such as `!!int '5'` or `!include a.yaml`.
    pub fn tagged(text: &'a str, tag: &Tag) -> Typed<'a> {
        match tag.core_suffix() {
            Some("int" | "float" | "bool" | "null") => Typed::plain(text),
            None if is_foreign(tag) => {
                let written = format!("{} {text}", tag.original());
                Typed {
                    kind: Kind::Foreign,
                    text: written.trim().to_owned().into(),
                }
            }
            Some(_) | None => Typed::string(text),
        }
    }

    /// A scalar without quotes or a tag, as YAML 1.2's core schema reads it.
    pub fn plain(text: &'a str) -> Typed<'a> {
        let kind = match text {
            "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Kind::Bool,
            _ if !starts_like_number(text) => Kind::String,
            _ if is_infinity_or_nan(text) => Kind::Foreign,
            _ => match json_number(text) {
                Some(number) => {
                    return Typed {
                        kind: Kind::Number,
                        text: number.into(),
                    };
                }
                None => Kind::String,
            },
        };
        Typed {
            kind,
            text: text.into(),
        }
    }
}

/// Whether a tag is some program's own. A lone `!` only marks text, and `!!` is YAML's.
fn is_foreign(tag: &Tag) -> bool {
    tag.is_custom() && tag.original() != "!" && !tag.original().starts_with("!!")
}

fn starts_like_number(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '+' | '.'))
}

fn is_infinity_or_nan(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+']);
    matches!(
        unsigned,
        ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN"
    )
}

/// The number as JSON spells it, if it is one: `0x10` is `16`, and `+.5` is `0.5`.
fn json_number(text: &str) -> Option<String> {
    if let Some(digits) = text.strip_prefix("0x") {
        return in_radix(digits, 16);
    }
    if let Some(digits) = text.strip_prefix("0o") {
        return in_radix(digits, 8);
    }

    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let exponent_at = unsigned.find(['e', 'E']).unwrap_or(unsigned.len());
    let (mantissa, exponent) = unsigned.split_at(exponent_at);
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let has_digits = !whole.is_empty() || !fraction.is_empty();
    if !has_digits || !is_all_digits(whole) || !is_all_digits(fraction) {
        return None;
    }
    // An unquoted hash such as 123e45678 is no usable number, and stays text.
    if !value::is_tractable(unsigned) {
        return None;
    }

    let whole = match whole.trim_start_matches('0') {
        "" => "0",
        digits => digits,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{sign}{whole}{point}{fraction}{exponent}"))
}

fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn in_radix(digits: &str, radix: u32) -> Option<String> {
    // Rust allows a sign here, and YAML does not.
    if digits.starts_with('+') {
        return None;
    }
    let number = u128::from_str_radix(digits, radix).ok()?;
    Some(number.to_string())
}
