//! Writing YAML that readers of both 1.1 and 1.2 take the same way.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::diagnostic::{Failure, Result};

/// The writer quotes only what YAML 1.2 would misread, and has no option for more. Text that starts with these
/// control characters is always quoted, and they are then cut from the output.
const FORCE_QUOTES: (&str, &str) = ("\u{1}\u{2}\u{3}\u{1}", r#""\x01\x02\x03\x01"#);

struct Portable<'a>(&'a Value);

fn text(text: &str) -> String {
    let is_old_boolean = ["y", "n", "yes", "no", "on", "off"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    let may_be_number_or_date =
        text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.'));
    let needs_quotes = is_old_boolean
        || may_be_number_or_date
        || matches!(text, "<<" | "=")
        || text.starts_with('\u{1}');
    if needs_quotes {
        format!("{}{text}", FORCE_QUOTES.0)
    } else {
        text.to_owned()
    }
}

impl Serialize for Portable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(number) => match number.as_i128() {
                Some(integer) => serializer.serialize_i128(integer),
                None => serializer.serialize_f64(number.as_f64().unwrap_or(f64::MAX)),
            },
            Value::String(string) => serializer.serialize_str(&text(string)),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Portable)),
            Value::Object(members) => serializer.collect_map(
                members
                    .iter()
                    .map(|(key, value)| (text(key), Portable(value))),
            ),
            other => other.serialize(serializer),
        }
    }
}

pub(super) fn write(document: &Value) -> Result<String> {
    let yaml = serde_yaml::to_string(&Portable(document)).map_err(|error| {
        Failure::new(format!("cannot write YAML: {error}"), "write JSON instead")
    })?;
    Ok(yaml.replace(FORCE_QUOTES.1, "\""))
}
