//! Merges the parts of an `allOf` into one schema, which models and providers read better.

use serde_json::Value;

use super::edit::{into_keywords, push};
use super::graph::Keywords;
use super::keyword::annotates;

/// Keywords whose meaning depends on the `properties` beside them.
const ABOUT_OTHER_KEYS: [&str; 2] = ["patternProperties", "additionalProperties"];

/// Keywords that are read together, so that moving one beside another could change both.
const FAMILIES: [&[&str]; 3] = [
    &["items", "prefixItems"],
    &["contains", "minContains", "maxContains"],
    &["if", "then", "else"],
];

/// Makes `into` demand `part` too: by merging where that keeps the meaning, or else under `allOf`.
pub(super) fn absorb(into: &mut Keywords, part: Value) {
    match part {
        Value::Bool(true) => {}
        Value::Object(part) if into.is_empty() => *into = part,
        Value::Object(part) if can_merge(into, &part) => merge(into, part),
        part => push(into, "allOf", part),
    }
}

/// Like [`absorb`], where `into` only narrows `property` to some of the values that `part` takes.
///
/// If `part` declares the property, the tags go in there. That is safe even in a closed object,
/// which gains no key.
pub(super) fn absorb_tagged(into: &mut Keywords, mut part: Value, property: &str) {
    let has_tags = into.get("properties").is_some_and(|all| {
        all.as_object().is_some_and(|all| all.keys().eq([property])) && all[property].is_object()
    });
    let says_no_more = into
        .keys()
        .all(|name| name == "properties" || name == "required");
    let declared = part
        .get_mut("properties")
        .and_then(|all| all.get_mut(property));
    if has_tags
        && says_no_more
        && let Some(Value::Object(declared)) = declared
    {
        // Each tag is one of these values.
        declared.shift_remove("enum");
        let tags = std::mem::replace(into, into_keywords(part));
        merge(into, tags);
    } else {
        absorb(into, part);
    }
}

fn has_any(keywords: &Keywords, names: &[&str]) -> bool {
    names.iter().any(|name| keywords.contains_key(*name))
}

fn can_merge(into: &Keywords, part: &Keywords) -> bool {
    if into.keys().all(|name| annotates(name)) {
        return true;
    }
    // These would start to count what `into` evaluates.
    if has_any(part, &["unevaluatedProperties", "unevaluatedItems"]) {
        return false;
    }
    if would_gain_keys(into, part) || would_gain_keys(part, into) {
        return false;
    }
    for family in FAMILIES {
        if has_any(into, family) && has_any(part, family) {
            return false;
        }
    }

    for (name, value) in part {
        let may_differ = annotates(name) || name == "properties" || name == "required";
        if !may_differ && into.get(name).is_some_and(|own| own != value) {
            return false;
        }
    }
    true
}

/// Whether `schema` has a rule for the keys that it does not list, and `other` describes keys too.
fn would_gain_keys(schema: &Keywords, other: &Keywords) -> bool {
    has_any(schema, &ABOUT_OTHER_KEYS)
        && (other.contains_key("properties") || has_any(other, &ABOUT_OTHER_KEYS))
}

fn merge(into: &mut Keywords, part: Keywords) {
    for (name, value) in part {
        let Some(own) = into.get_mut(&name) else {
            // A reader looks for the type first.
            let position = if name == "type" { 0 } else { into.len() };
            into.shift_insert(position, name, value);
            continue;
        };
        match (name.as_str(), own, value) {
            ("required", Value::Array(own), Value::Array(more)) => merge_required(own, more),
            ("properties", Value::Object(own), Value::Object(more)) => merge_properties(own, more),
            // The two are equal, or are annotations, of which the outer one is kept.
            _ => {}
        }
    }
}

fn merge_required(own: &mut Vec<Value>, more: Vec<Value>) {
    for name in more {
        if !own.contains(&name) {
            own.push(name);
        }
    }
}

fn merge_properties(own: &mut Keywords, more: Keywords) {
    for (name, schema) in more {
        match own.get_mut(&name) {
            // A property that either side refuses stays refused.
            Some(Value::Bool(false)) => {}
            Some(Value::Object(keywords)) if schema != Value::Bool(false) => {
                absorb(keywords, schema);
            }
            _ => {
                own.insert(name, schema);
            }
        }
    }
    own.sort_keys();
}
