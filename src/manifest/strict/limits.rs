//! The providers' limits on the size of strict schemas.

use serde_json::Value;

use super::dialect::Cause;
use crate::schema::{self, Role};

// OpenAI's limits hold for each tool.
const MAX_DEPTH: usize = 10;
const MAX_PROPERTIES: usize = 5000;
const MAX_ENUM_VALUES: usize = 1000;
/// Of all names and enum values together.
const MAX_TEXT: usize = 120_000;
/// An enum with more values than this may have only [`MAX_LONG_ENUM_TEXT`].
const LONG_ENUM: usize = 250;
const MAX_LONG_ENUM_TEXT: usize = 15_000;

/// How many schemas are counted for Anthropic. A recursive schema would never end.
const MAX_STEPS: usize = 1000;

pub(super) fn check_for_openai(root: &Value) -> Result<(), Cause> {
    let mut size = Size::default();
    size.add(root, 0);
    if let Some(Value::Object(definitions)) = root.get("$defs") {
        for (name, definition) in definitions {
            size.text += name.len();
            size.add(definition, 1);
        }
    }

    let is_within = size.depth <= MAX_DEPTH
        && size.properties <= MAX_PROPERTIES
        && size.enum_values <= MAX_ENUM_VALUES
        && size.text <= MAX_TEXT
        && size.long_enum_text <= MAX_LONG_ENUM_TEXT;
    if is_within {
        Ok(())
    } else {
        Err("the schema is past OpenAI's limits on size or depth")
    }
}

/// What OpenAI measures. A definition counts once, however often it is used.
#[derive(Default)]
struct Size {
    depth: usize,
    properties: usize,
    enum_values: usize,
    text: usize,
    /// The most text in one long enum.
    long_enum_text: usize,
}

impl Size {
    /// Counts a schema that is inside `depth` objects and arrays, and all that is written in it.
    fn add(&mut self, schema: &Value, depth: usize) {
        self.depth = self.depth.max(depth);
        for (name, _) in schema::properties(schema) {
            self.properties += 1;
            self.text += name.len();
        }

        let values = schema::list(schema, "enum");
        let enum_text: usize = values.iter().map(text_length).sum();
        self.enum_values += values.len();
        self.text += enum_text;
        if values.len() > LONG_ENUM {
            self.long_enum_text = self.long_enum_text.max(enum_text);
        }

        for (_, role, child) in schema::children(schema) {
            if child.is_object() {
                self.add(child, depth + usize::from(role == Role::Descends));
            }
        }
    }
}

fn text_length(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        other => other.to_string().len(),
    }
}

/// What Anthropic's limits, which hold for a whole request, leave for further tools.
pub(super) struct AnthropicBudget {
    tools: usize,
    optional: usize,
    unions: usize,
}

impl AnthropicBudget {
    pub const WHOLE: AnthropicBudget = AnthropicBudget {
        tools: 20,
        optional: 24,
        unions: 16,
    };

    /// Takes one tool's share, or nothing if that is more than is left.
    pub fn spend(&mut self, root: &Value) -> Result<(), Cause> {
        let cost = Cost::of(root).ok_or("the schema is recursive, or very large")?;
        if self.tools == 0 || cost.optional > self.optional || cost.unions > self.unions {
            return Err("a request may have only 20 strict tools, \
                 with 24 optional and 16 union-typed parameters");
        }
        self.tools -= 1;
        self.optional -= cost.optional;
        self.unions -= cost.unions;
        Ok(())
    }
}

/// A tool's optional and union-typed parameters. A definition counts each time that it is used.
#[derive(Default)]
struct Cost {
    optional: usize,
    unions: usize,
}

impl Cost {
    /// None if counting takes more than [`MAX_STEPS`].
    fn of(root: &Value) -> Option<Cost> {
        let mut cost = Cost::default();
        let mut pending = vec![root];
        let mut steps = 0;
        while let Some(schema) = pending.pop() {
            steps += 1;
            if steps > MAX_STEPS {
                return None;
            }

            for (name, _) in schema::properties(schema) {
                if !schema::requires(schema, name) {
                    cost.optional += 1;
                }
            }
            if schema.get("anyOf").is_some() || schema::list(schema, "type").len() > 1 {
                cost.unions += 1;
            }
            pending.extend(schema::children(schema).map(|(.., child)| child));
            pending.extend(schema::emitted_target(schema, root));
        }
        Some(cost)
    }
}
