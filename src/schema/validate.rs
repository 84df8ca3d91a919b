//! Whether arguments fit a schema, and if not, why.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::emit::{Audience, emitted_target};
use super::graph::{Definitions, properties};
use super::keyword::{Role, children, visit_mut};
use super::patterns::{PatternCache, compile};
use crate::text;

const MAX_FAULTS: usize = 10;
/// Faults are gathered from every branch of every union. In a recursive schema that grows
/// exponentially.
const MAX_STEPS_TO_EXPLAIN: usize = 20_000;

/// A compiled schema. If it does not compile, it accepts nothing.
pub struct Validator {
    schema: Value,
    compiled: Result<jsonschema::Validator, String>,
    /// A pattern that does not compile is left out, so the caller must refuse any value that it
    /// would judge.
    pub patterns: PatternCache,
}

impl Validator {
    pub fn new(definitions: &Definitions, root: &Value) -> Validator {
        Validator::standalone(definitions.emit(root, Audience::Validator))
    }

    /// For a schema that was already written out, with its own `$defs`.
    pub fn standalone(mut schema: Value) -> Validator {
        let patterns = PatternCache::default();
        visit_mut(&mut schema, &mut |one| keep_usable_patterns(one, &patterns));
        Validator {
            compiled: compile(&schema),
            schema,
            patterns,
        }
    }

    pub fn accepts(&self, instance: &Value) -> bool {
        match &self.compiled {
            Ok(validator) => validator.is_valid(instance),
            Err(_) => false,
        }
    }

    /// What is wrong with `instance`. Empty only if nothing is.
    pub fn faults(&self, instance: &Value) -> Vec<String> {
        let validator = match &self.compiled {
            Ok(validator) => validator,
            Err(cause) => return vec![format!("the tool's schema cannot be compiled: {cause}")],
        };
        if validator.is_valid(instance) {
            return Vec::new();
        }
        if !self.is_quick_to_explain(instance) {
            let fault = "the arguments fail the schema, and are too large or deep to say where";
            return vec![fault.to_owned()];
        }

        let mut faults = Vec::new();
        for error in validator.iter_errors(instance).take(MAX_FAULTS) {
            faults.push(describe(&error));
        }
        if faults.is_empty() {
            faults.push("the arguments fail the schema".to_owned());
        }
        faults
    }

    /// Whether applying every subschema to every part of `instance` takes few enough steps.
    fn is_quick_to_explain(&self, instance: &Value) -> bool {
        // Each step applies one schema to one value.
        let mut steps: Vec<(&Value, &Value)> = vec![(&self.schema, instance)];
        let mut next = 0;
        while let Some(&(schema, value)) = steps.get(next) {
            next += 1;
            if let Some(target) = emitted_target(schema, &self.schema) {
                steps.push((target, value));
            }
            for (name, property) in properties(schema) {
                if let Some(member) = value.get(name) {
                    steps.push((property, member));
                }
            }
            for (keyword, role, child) in children(schema) {
                if steps.len() > MAX_STEPS_TO_EXPLAIN {
                    return false;
                }
                if role != Role::Descends {
                    steps.push((child, value));
                } else if keyword != "properties" {
                    steps.extend(parts_of(value).map(|part| (child, part)));
                }
            }
            if steps.len() > MAX_STEPS_TO_EXPLAIN {
                return false;
            }
        }
        true
    }
}

/// An array's items, or an object's values.
fn parts_of(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().into_iter().flatten();
    let members = value.as_object().into_iter().flatten();
    items.chain(members.map(|(_, member)| member))
}

/// Respells a schema's own patterns so that they compile, and drops those that cannot.
fn keep_usable_patterns(schema: &mut Value, patterns: &PatternCache) {
    let Value::Object(keywords) = schema else {
        return;
    };
    if let Some(Value::String(pattern)) = keywords.shift_remove("pattern")
        && let Some(spelling) = patterns.spelling(&pattern)
    {
        keywords.insert("pattern".to_owned(), spelling.into());
    }
    if let Some(Value::Object(by_pattern)) = keywords.get_mut("patternProperties") {
        for (pattern, property) in std::mem::take(by_pattern) {
            if let Some(spelling) = patterns.spelling(&pattern) {
                by_pattern.insert(spelling, property);
            }
        }
    }
}

/// A fault in words. The value is left out, since messages reach the audit trail.
fn describe(error: &ValidationError<'_>) -> String {
    let pointer = error.instance_path().to_string();
    let place = match pointer.strip_prefix('/') {
        Some(path) => format!("`{}`", text::clip(&path.replace('/', "."), 100)),
        None => "the arguments".to_owned(),
    };
    match error.kind() {
        ValidationErrorKind::FalseSchema => format!("{place} must not be given"),
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            format!("{place} may not hold {}", text::list(unexpected))
        }
        _ => {
            let cause = error.masked_with("the value").to_string();
            format!("{place}: {}", text::clip(&cause, 300))
        }
    }
}
