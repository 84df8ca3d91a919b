//! Values that a generator wrote as text, as springdoc does with every `@ExtensionProperty`.

use serde_json::Value;

/// `help`, with the way to fix an annotation if `text` spells a number, a flag, a list or a mapping.
pub fn with_parse_value(help: impl Into<String>, text: &str) -> String {
    let help = help.into();
    match serde_json::from_str::<Value>(text) {
        Ok(Value::Bool(_) | Value::Number(_) | Value::Array(_) | Value::Object(_)) => {
            format!("{help}; with springdoc, set `parseValue = true` on the `@ExtensionProperty`")
        }
        Ok(Value::Null | Value::String(_)) | Err(_) => help,
    }
}
