//! Compiling schemas, and the patterns that real specs hold.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions};
use serde_json::{Value, json};

use crate::text;

const MAX_BACKTRACKING: usize = 100_000;

/// Compiles standard JSON Schema, with a limit on the time that a pattern may take.
pub(super) fn compile(schema: &Value) -> Result<jsonschema::Validator, String> {
    let patterns = PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKING);
    jsonschema::options()
        .with_draft(Draft::Draft202012)
        .should_validate_formats(false)
        .with_pattern_options(patterns)
        .build(schema)
        .map_err(|error| text::clip(&error.to_string(), 200).into_owned())
}

/// A pattern that compiles.
pub struct CompiledPattern {
    /// As it was written, or respelt if only that compiles.
    pub spelling: String,
    validator: jsonschema::Validator,
}

impl CompiledPattern {
    pub fn new(written: &str) -> Option<CompiledPattern> {
        CompiledPattern::spelt(written.to_owned())
            .or_else(|| CompiledPattern::spelt(respell(written)))
    }

    fn spelt(spelling: String) -> Option<CompiledPattern> {
        let validator = compile(&json!({"pattern": spelling})).ok()?;
        Some(CompiledPattern {
            spelling,
            validator,
        })
    }

    /// None if the search backtracks too long.
    pub fn matches(&self, text: &str) -> Option<bool> {
        let text = Value::from(text);
        let Err(error) = self.validator.validate(&text) else {
            return Some(true);
        };
        match error.kind() {
            ValidationErrorKind::Pattern { .. } => Some(false),
            // The engine gave up.
            _ => None,
        }
    }
}

/// Respells what ECMAScript takes and the regex engine refuses: `[^]`, and the hyphen in `[\w-.]`.
fn respell(pattern: &str) -> String {
    let mut respelt = pattern.replace("[^]", r"[\s\S]");
    for class in [r"\w", r"\d", r"\s", r"\W", r"\D", r"\S"] {
        respelt = respelt.replace(&format!("{class}-"), &format!(r"{class}\-"));
        respelt = respelt.replace(&format!("-{class}"), &format!(r"\-{class}"));
        // A hyphen that was escaped already has now been escaped twice.
        respelt = respelt.replace(r"\\-", r"\-");
    }
    respelt
}

/// Each pattern compiled once, or known not to compile.
#[derive(Default)]
pub struct PatternCache(Mutex<HashMap<String, Option<CompiledPattern>>>);

impl PatternCache {
    /// Whether `text` matches; none if the pattern does not compile or backtracks too long.
    pub fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        self.with(pattern, |compiled| compiled.matches(text))?
    }

    /// The spelling of a pattern that compiles, if it has one.
    pub(super) fn spelling(&self, pattern: &str) -> Option<String> {
        self.with(pattern, |compiled| compiled.spelling.clone())
    }

    fn with<T>(&self, pattern: &str, read: impl FnOnce(&CompiledPattern) -> T) -> Option<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry(pattern.to_owned());
        let compiled = entry.or_insert_with(|| CompiledPattern::new(pattern));
        compiled.as_ref().map(read)
    }
}
