//! Values for `readOnly` inputs, and text that a pattern cannot judge, at any depth.
//!
//! The validator cannot see either: it would take an undeclared `ID` for a harmless extra key, and
//! it leaves out a pattern that does not compile.

use serde_json::{Map, Value};

use super::reason::{Code, Reason};
use crate::contract::Schema;
use crate::schema::{self, Definitions, Role, Validator};
use crate::text;

const MAX_REASONS: usize = 10;

pub(super) fn inspect(schema: &Schema, validator: &Validator, value: &Value) -> Vec<Reason> {
    let mut inspection = Inspection {
        definitions: &schema.definitions,
        validator,
        path: Vec::new(),
        reasons: Vec::new(),
    };
    inspection.visit(&[&schema.root], &[], value);
    inspection.reasons
}

struct Inspection<'a> {
    definitions: &'a Definitions,
    validator: &'a Validator,
    /// The keys that lead to the value in hand.
    path: Vec<String>,
    reasons: Vec<Reason>,
}

/// The schemas that bear on one value.
struct Bearing<'a> {
    /// Those that say what the value may be, in any branch.
    describing: Vec<&'a Value>,
    /// Those that stand under a `not` or an `if`.
    testing: Vec<&'a Value>,
    /// Both kinds.
    all: Vec<&'a Value>,
}

impl<'a> Inspection<'a> {
    /// `tests` are those of `schemas` that stand under a `not` or an `if` further up.
    fn visit(&mut self, schemas: &[&'a Value], tests: &[&'a Value], value: &Value) {
        if schemas.is_empty() || self.reasons.len() >= MAX_REASONS {
            return;
        }
        let bearing = self.bearing(schemas, tests);
        match value {
            Value::String(text) => {
                let all = bearing.all.iter();
                let patterns = all.filter_map(|schema| schema.get("pattern")?.as_str());
                self.try_patterns(patterns, text);
            }
            Value::Array(items) => {
                let schemas = Definitions::parts(&bearing.all, None);
                let tests = Definitions::parts(&bearing.testing, None);
                for item in items {
                    self.visit(&schemas, &tests, item);
                }
            }
            Value::Object(members) => self.visit_members(&bearing, members),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn bearing(&self, schemas: &[&'a Value], inherited_tests: &[&'a Value]) -> Bearing<'a> {
        let all = self.definitions.applicable(schemas);
        let mut tests = Vec::new();
        for (_, role, child) in all.iter().flat_map(|schema| schema::children(schema)) {
            if role == Role::Tests {
                tests.push(child);
            }
        }
        tests.extend(inherited_tests);
        Bearing {
            describing: self.definitions.alternatives(schemas),
            testing: self.definitions.alternatives(&tests),
            all,
        }
    }

    fn visit_members(&mut self, bearing: &Bearing<'a>, members: &Map<String, Value>) {
        let mut key_schemas = Vec::new();
        let mut key_patterns = Vec::new();
        for schema in &bearing.all {
            key_schemas.extend(schema.get("propertyNames"));
            if let Some(Value::Object(by_pattern)) = schema.get("patternProperties") {
                key_patterns.extend(by_pattern.keys().map(String::as_str));
            }
        }

        for (name, member) in members {
            self.path.push(name.clone());
            if bearing.withholds(name) {
                let problem = "is set by the server, and must not be given";
                self.refuse(Code::WithheldInput, problem);
            }
            self.try_patterns(key_patterns.iter().copied(), name);
            self.visit(&key_schemas, &[], &Value::from(name.as_str()));

            let schemas = Definitions::parts(&bearing.all, Some(name));
            let tests = Definitions::parts(&bearing.testing, Some(name));
            self.visit(&schemas, &tests, member);
            self.path.pop();
        }
    }

    fn try_patterns<'p>(&mut self, patterns: impl Iterator<Item = &'p str>, text: &str) {
        for pattern in patterns {
            if self.validator.patterns.matches(pattern, text).is_none() {
                let pattern = text::clip(pattern, 100);
                let problem = format!(
                    "cannot be checked: the pattern `{pattern}` does not compile, or takes too long"
                );
                self.refuse(Code::Uncheckable, &problem);
                return;
            }
        }
    }

    fn refuse(&mut self, code: Code, problem: &str) {
        let dotted = self.path.join(".");
        let message = format!("`{}` {problem}", text::clip(&dotted, 100));
        self.reasons.push(Reason::new(code, message));
    }
}

impl Bearing<'_> {
    /// Whether `key` is, in any case, a property that was taken out and that no branch declares.
    fn withholds(&self, key: &str) -> bool {
        // A test that lost a `readOnly` property keeps its meaning only while that is absent.
        for test in &self.testing {
            if schema::names(test, schema::FORBIDDEN).any(|lost| lost == key) {
                return true;
            }
        }
        let is_key = |name: &&str| text::fold_case(name) == text::fold_case(key);
        schema::forbidden(&self.describing).iter().any(is_key)
            && !schema::declares(&self.describing, key)
    }
}
