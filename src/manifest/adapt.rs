//! Respells what the reader of a schema would refuse.
//!
//! A value's JSON type never changes, and `check` still enforces a limit that is taken out.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::recursion;
use crate::schema::{self, Keywords, Types};
use crate::value;

/// A demand on schemas that only some providers make.
#[derive(Clone, Copy)]
pub(super) enum Quirk {
    /// Each name in `required` must be in `properties`.
    RequiredMustBeDeclared,
    /// Amazon Nova refuses `additionalProperties` and `$defs` at the top.
    NovaTopLevel,
    /// A loop of references must pass through a property that is not required.
    RecursionMustBeOptional,
}

/// Sentences that say what a schema lost.
pub(super) type Lost = BTreeSet<&'static str>;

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

/// Above this, a reader that keeps numbers as doubles rounds them.
const LARGEST_EXACT_DOUBLE: u64 = 1 << 53;

/// Syntax that ECMAScript, Python and RE2 do not all read alike.
const UNPORTABLE: [&str; 9] = [
    r"\p", r"\P", r"\A", r"\z", r"\u{", r"\x{", "[[:", "&&", "--",
];

/// Nothing is lost for MCP.
pub(super) fn for_mcp(root: &mut Value) -> Lost {
    schema::visit_mut(root, &mut spell_out);
    Lost::new()
}

pub(super) fn for_any_provider(root: &mut Value) -> Lost {
    let mut lost = Lost::new();
    schema::visit_mut(root, &mut |schema| {
        spell_out(schema);
        if let Value::Object(keywords) = schema {
            move_unportable_limits(keywords, &mut lost);
        }
    });
    lost
}

/// `root` is a tool's whole schema, with its `$defs`.
pub(super) fn for_provider(root: &mut Value, quirks: &[Quirk]) -> Lost {
    let mut lost = for_any_provider(root);
    for quirk in quirks {
        match quirk {
            Quirk::RequiredMustBeDeclared => schema::visit_mut(root, &mut declare_required),
            Quirk::NovaTopLevel => open_top_level(root, &mut lost),
            Quirk::RecursionMustBeOptional => note_recursion(root, &mut lost),
        }
    }
    lost
}

/// Writes `true` and `false` subschemas as mappings, and gives each array its `items`.
fn spell_out(schema: &mut Value) {
    for (keyword, _, child) in schema::children_mut(schema) {
        // `additionalProperties: false` and its like are understood everywhere.
        if child.is_boolean() && !keyword.ends_with("Properties") {
            *child = Value::Object(schema::into_keywords(child.take()));
        }
    }

    let is_array = schema.get("type").is_some() && Types::declared(schema).contains(Types::ARRAY);
    if is_array && schema.get("items").is_none() {
        schema["items"] = json!({});
    }
}

fn move_unportable_limits(keywords: &mut Keywords, lost: &mut Lost) {
    if let Some(Value::String(pattern)) = keywords.get("pattern")
        && !is_portable(pattern)
    {
        move_to_description(keywords, "pattern");
        lost.insert(
            "a pattern that some providers refuse is now in the description, \
             and `reach check` still enforces it",
        );
    }

    // Most schemas have no number in them, and looking up each bound takes time.
    if !keywords.values().any(Value::is_number) {
        return;
    }
    for name in BOUNDS {
        if let Some(bound) = keywords.get(name).and_then(value::decimal)
            && bound.abs() > LARGEST_EXACT_DOUBLE
        {
            move_to_description(keywords, name);
            lost.insert(
                "a bound past 2^53 is now in the description, and `reach check` still enforces it",
            );
        }
    }
}

/// Whether ECMAScript, Python and RE2 all read a pattern. Providers check it with one or another.
fn is_portable(pattern: &str) -> bool {
    let has_special_group = pattern
        .match_indices("(?")
        .any(|(at, _)| !pattern[at..].starts_with("(?:"));
    let has_unportable_form = UNPORTABLE.iter().any(|form| pattern.contains(form));
    !has_special_group && !has_unportable_form && regex_syntax::parse(pattern).is_ok()
}

fn declare_required(schema: &mut Value) {
    let mut undeclared = Vec::new();
    for name in schema::names(schema, "required") {
        if !schema::declares(&[schema], name) {
            undeclared.push(name.to_owned());
        }
    }

    for name in undeclared {
        // Declaring the name exempts it from `additionalProperties`, so it gets that schema.
        let property = match schema.get("additionalProperties") {
            Some(rest) if rest.is_object() => rest.clone(),
            _ => json!({}),
        };
        schema["properties"][name] = property;
    }
}

fn open_top_level(root: &mut Value, lost: &mut Lost) {
    let Value::Object(keywords) = root else {
        return;
    };
    keywords.shift_remove("additionalProperties");
    lost.insert(
        "`additionalProperties: false` is left off the top, where Amazon Nova refuses it, \
         and `reach check` still enforces it",
    );
    if keywords.contains_key("$defs") {
        lost.insert("the schema needs `$defs`, which Amazon Nova refuses");
    }
}

fn note_recursion(root: &Value, lost: &mut Lost) {
    if recursion::has_loop_without_optional_property(root) {
        lost.insert(
            "the schema is recursive other than through an optional property, which Gemini refuses",
        );
    }
}

/// Takes a keyword out, and tells the model of it in words.
pub(super) fn move_to_description(keywords: &mut Keywords, name: &str) {
    let note = match keywords.shift_remove(name) {
        Some(Value::String(text)) => format!("({name}: {text})"),
        Some(other) => format!("({name}: {other})"),
        None => return,
    };
    let description = match keywords.get("description").and_then(Value::as_str) {
        Some(text) => format!("{text} {note}"),
        None => note,
    };
    keywords.insert("description".to_owned(), description.into());
}
