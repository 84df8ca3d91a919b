//! Writing YAML that readers of both 1.1 and 1.2 take the same way.
//!
//! The writer quotes only what YAML 1.2 would misread, and has no option for more. But it always
//! quotes control characters. So text that needs quotes gets a [`MARK`] of them in front, which is
//! then cut from the output.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::diagnostic::{Failure, Result};

const MARK: &str = "\u{1}\u{2}\u{3}\u{1}";
/// An opening quote and the mark, as the writer escapes it.
const WRITTEN_MARK: &str = r#""\x01\x02\x03\x01"#;

const OLD_BOOLEANS: [&str; 6] = ["y", "n", "yes", "no", "on", "off"];

pub(super) fn write(document: &Value) -> Result<String> {
    match serde_yaml::to_string(&Marked(document)) {
        Ok(yaml) => Ok(yaml.replace(WRITTEN_MARK, "\"")),
        Err(error) => {
            let message = format!("cannot write YAML: {error}");
            Err(Failure::new(message, "write JSON instead"))
        }
    }
}

/// A value whose keys and strings are written through [`marked`].
struct Marked<'a>(&'a Value);

impl Serialize for Marked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null | Value::Bool(_) => self.0.serialize(serializer),
            Value::Number(number) => match number.as_i128() {
                Some(integer) => serializer.serialize_i128(integer),
                None => serializer.serialize_f64(number.as_f64().unwrap_or(f64::MAX)),
            },
            Value::String(text) => serializer.serialize_str(&marked(text)),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Marked)),
            Value::Object(members) => {
                let entries = members.iter().map(|(key, one)| (marked(key), Marked(one)));
                serializer.collect_map(entries)
            }
        }
    }
}

fn marked(text: &str) -> String {
    let is_old_boolean = OLD_BOOLEANS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    let may_be_number_or_date =
        text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.'));
    let is_old_syntax = matches!(text, "<<" | "=");
    // Only one mark is cut, so text that may start with its own keeps that.
    let may_start_with_mark = text.starts_with('\u{1}');

    if is_old_boolean || may_be_number_or_date || is_old_syntax || may_start_with_mark {
        format!("{MARK}{text}")
    } else {
        text.to_owned()
    }
}
