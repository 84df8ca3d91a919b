//! Respells what a target refuses. A value's JSON type never changes, and `check` still enforces what is moved.

use bigdecimal::BigDecimal;
use serde_json::{Map, Value, json};

use super::Format;
use crate::schema::{self, Keywords, Types, children_mut, names, visit_mut};
use crate::value;

const BOUNDS: [&str; 11] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

/// Takes a keyword out, and tells the model of it in words.
pub(super) fn move_to_description(keywords: &mut Keywords, name: &str) {
    let Some(value) = keywords.shift_remove(name) else {
        return;
    };
    let note = format!(
        "({name}: {})",
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    );
    let description = keywords
        .get("description")
        .and_then(Value::as_str)
        .map_or_else(|| note.clone(), |text| format!("{text} {note}"));
    keywords.insert("description".to_owned(), description.into());
}

/// Whether ECMAScript, Python and RE2 all read a pattern, since providers check it with one or another.
fn is_portable(pattern: &str) -> bool {
    const UNPORTABLE: [&str; 9] = [
        r"\p", r"\P", r"\A", r"\z", r"\u{", r"\x{", "[[:", "&&", "--",
    ];
    let has_special_group = pattern
        .match_indices("(?")
        .any(|(at, _)| !pattern[at..].starts_with("(?:"));
    !has_special_group
        && !UNPORTABLE.iter().any(|form| pattern.contains(form))
        && regex_syntax::parse(pattern).is_ok()
}

pub(super) fn adapt(root: &mut Value, format: Format, report: &mut dyn FnMut(&str)) {
    let exact_in_double = BigDecimal::from(1_u64 << 53);
    visit_mut(root, &mut |schema| {
        let booleans = children_mut(schema)
            .filter(|(name, _, child)| child.is_boolean() && !name.ends_with("Properties"));
        booleans
            .for_each(|(.., child)| *child = Value::Object(schema::into_keywords(child.take())));
        if schema.get("type").is_some()
            && Types::declared(schema).overlaps(Types::ARRAY)
            && schema.get("items").is_none()
        {
            schema["items"] = json!({});
        }
        if format == Format::Gemini {
            for name in names(schema, "required")
                .map(str::to_owned)
                .collect::<Vec<String>>()
            {
                // Declaring the name would exempt it from `additionalProperties`, so it gets that schema.
                let rest = schema
                    .get("additionalProperties")
                    .filter(|rest| rest.is_object())
                    .cloned()
                    .unwrap_or(Value::Object(Map::new()));
                if !schema::declares(&[schema], &name) {
                    schema["properties"][name] = rest;
                }
            }
        }
        let Some(keywords) = schema.as_object_mut().filter(|_| format != Format::Mcp) else {
            return;
        };
        if keywords
            .get("pattern")
            .and_then(Value::as_str)
            .is_some_and(|pattern| !is_portable(pattern))
        {
            move_to_description(keywords, "pattern");
            report(
                "a pattern that some providers refuse is now in the description, and `reach check` still enforces it",
            );
        }
        for name in BOUNDS {
            if keywords
                .get(name)
                .and_then(value::decimal)
                .is_some_and(|bound| bound.abs() > exact_in_double)
            {
                move_to_description(keywords, name);
                report(
                    "a bound past 2^53 is now in the description, and `reach check` still enforces it",
                );
            }
        }
    });
    if let Some(keywords) = root.as_object_mut().filter(|_| format == Format::Bedrock) {
        keywords.shift_remove("additionalProperties");
        report(
            "`additionalProperties: false` is left off the top, where Amazon Nova refuses it, and `reach check` still enforces it",
        );
        if keywords.contains_key("$defs") {
            report("the schema needs `$defs`, which Amazon Nova refuses");
        }
    }
}
