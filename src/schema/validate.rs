//! Validation of arguments, and of the patterns that real specs hold.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions};
use serde_json::{Value, json};

use super::{Audience, Definitions, Role, children, properties, visit_mut};
use crate::text;

const MAX_BACKTRACKING: usize = 100_000;
const MAX_FAULTS: usize = 10;
/// Faults are gathered from every branch of every union, which in a recursive schema grows exponentially.
const MAX_STEPS_TO_EXPLAIN: usize = 20_000;

fn compile(schema: &Value) -> Result<jsonschema::Validator, String> {
    let patterns = PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKING);
    let options = jsonschema::options()
        .with_draft(Draft::Draft202012)
        .should_validate_formats(false);
    options
        .with_pattern_options(patterns)
        .build(schema)
        .map_err(|error| text::clip(&error.to_string(), 200).into_owned())
}

/// Respells the ECMAScript forms that the regex engine refuses: `[^]`, and a hyphen beside a class, as in `[\w-.]`.
fn respell(pattern: &str) -> String {
    let respelt = pattern.replace("[^]", r"[\s\S]");
    ["w", "d", "s", "W", "D", "S"]
        .iter()
        .fold(respelt, |respelt, class| {
            respelt
                .replace(&format!(r"\{class}-"), &format!(r"\{class}\-"))
                .replace(&format!(r"-\{class}"), &format!(r"\-\{class}"))
                .replace(r"\\-", r"\-")
        })
}

struct Pattern {
    spelling: String,
    validator: jsonschema::Validator,
}

/// Each pattern compiled once, or known not to compile.
#[derive(Default)]
pub struct PatternCache(Mutex<HashMap<String, Option<Pattern>>>);

impl PatternCache {
    fn with<T>(&self, pattern: &str, read: impl FnOnce(&Pattern) -> Option<T>) -> Option<T> {
        let build = |spelling: String| {
            compile(&json!({"pattern": spelling}))
                .ok()
                .map(|validator| Pattern {
                    spelling,
                    validator,
                })
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(pattern.to_owned())
            .or_insert_with(|| build(pattern.to_owned()).or_else(|| build(respell(pattern))))
            .as_ref()
            .and_then(read)
    }

    /// Whether `text` matches; none if the pattern does not compile or backtracks too long.
    pub fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        self.with(pattern, |pattern| {
            match pattern.validator.validate(&Value::from(text)) {
                Ok(()) => Some(true),
                Err(error) => {
                    matches!(error.kind(), ValidationErrorKind::Pattern { .. }).then_some(false)
                }
            }
        })
    }

    fn spelling(&self, pattern: &str) -> Option<String> {
        self.with(pattern, |pattern| Some(pattern.spelling.clone()))
    }
}

pub struct Validator {
    schema: Value,
    compiled: Result<jsonschema::Validator, String>,
    /// A pattern that does not compile is left out, so the caller must refuse any value that it would judge.
    pub patterns: PatternCache,
}

impl Validator {
    pub fn new(definitions: &Definitions, root: &Value) -> Validator {
        Validator::standalone(definitions.emit(root, Audience::Validator))
    }

    /// For a schema that was already written out, with its own `$defs`.
    pub fn standalone(mut schema: Value) -> Validator {
        let patterns = PatternCache::default();
        visit_mut(&mut schema, &mut |schema| {
            let Some(keywords) = schema.as_object_mut() else {
                return;
            };
            if let Some(Value::String(pattern)) = keywords.shift_remove("pattern") {
                keywords.extend(
                    patterns
                        .spelling(&pattern)
                        .map(|spelling| ("pattern".to_owned(), spelling.into())),
                );
            }
            if let Some(Value::Object(by_pattern)) = keywords.get_mut("patternProperties") {
                let entries = std::mem::take(by_pattern).into_iter();
                *by_pattern = entries
                    .filter_map(|(pattern, schema)| Some((patterns.spelling(&pattern)?, schema)))
                    .collect();
            }
        });
        Validator {
            compiled: compile(&schema),
            schema,
            patterns,
        }
    }

    pub fn accepts(&self, instance: &Value) -> bool {
        self.compiled
            .as_ref()
            .is_ok_and(|validator| validator.is_valid(instance))
    }

    /// Whether applying every subschema to every part of `instance` ends within [`MAX_STEPS_TO_EXPLAIN`].
    fn is_quick_to_explain(&self, instance: &Value) -> bool {
        let mut steps: Vec<(&Value, &Value)> = vec![(&self.schema, instance)];
        let mut next = 0;
        while let Some(&(schema, value)) = steps
            .get(next)
            .filter(|_| steps.len() <= MAX_STEPS_TO_EXPLAIN)
        {
            next += 1;
            let target = || {
                self.schema
                    .pointer(schema.get("$ref")?.as_str()?.strip_prefix('#')?)
            };
            steps.extend(target().map(|target| (target, value)));
            steps.extend(
                properties(schema)
                    .filter_map(|(name, property)| Some((property, value.get(name)?))),
            );
            for (_, role, child) in children(schema).filter(|(name, ..)| *name != "properties") {
                match (role, value) {
                    (Role::Descends, Value::Array(items)) => {
                        steps.extend(items.iter().map(|item| (child, item)))
                    }
                    (Role::Descends, Value::Object(members)) => {
                        steps.extend(members.values().map(|member| (child, member)))
                    }
                    (Role::Descends, _) => {}
                    _ => steps.push((child, value)),
                }
                if steps.len() > MAX_STEPS_TO_EXPLAIN {
                    return false;
                }
            }
        }
        steps.len() <= MAX_STEPS_TO_EXPLAIN
    }

    /// What is wrong with `instance`; empty if nothing is. Values are left out, since messages reach the audit trail.
    pub fn faults(&self, instance: &Value) -> Vec<String> {
        let validator = match &self.compiled {
            Ok(validator) if validator.is_valid(instance) => return Vec::new(),
            Ok(_) if !self.is_quick_to_explain(instance) => {
                return vec![
                    "the arguments fail the schema, and are too large or deep to say where"
                        .to_owned(),
                ];
            }
            Ok(validator) => validator,
            Err(cause) => return vec![format!("the tool's schema cannot be compiled: {cause}")],
        };
        let faults = validator
            .iter_errors(instance)
            .take(MAX_FAULTS)
            .map(|error| {
                let place = match error.instance_path().to_string() {
                    top if top.is_empty() => "the arguments".to_owned(),
                    pointer => format!("`{}`", text::clip(&pointer[1..].replace('/', "."), 100)),
                };
                match error.kind() {
                    ValidationErrorKind::FalseSchema => format!("{place} must not be given"),
                    ValidationErrorKind::AdditionalProperties { unexpected } => {
                        format!("{place} may not hold {}", text::list(unexpected))
                    }
                    _ => format!(
                        "{place}: {}",
                        text::clip(&error.masked_with("the value").to_string(), 300)
                    ),
                }
            });
        Some(faults.collect())
            .filter(|faults: &Vec<String>| !faults.is_empty())
            .unwrap_or_else(|| vec!["the arguments fail the schema".to_owned()])
    }
}
