//! The part of JSON Schema that each provider's strict mode takes.

use serde_json::Value;

/// Why a tool cannot be strict. It completes "not strict, because".
pub type Cause = &'static str;

/// Whose strict mode.
#[derive(Clone, Copy)]
pub enum Dialect {
    OpenAi,
    Anthropic,
}

const SHARED_KEYWORDS: [&str; 11] = [
    "type",
    "description",
    "title",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
];

const SHARED_FORMATS: [&str; 9] = [
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];

const OPENAI_KEYWORDS: [&str; 8] = [
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];

impl Dialect {
    /// Whether a keyword with this value may stay in a schema.
    pub(super) fn takes(self, keyword: &str, value: &Value) -> bool {
        let text = value.as_str().unwrap_or_default();
        if SHARED_KEYWORDS.contains(&keyword) {
            return true;
        }
        if keyword == "format" && SHARED_FORMATS.contains(&text) {
            return true;
        }
        match self {
            Dialect::OpenAi => OPENAI_KEYWORDS.contains(&keyword),
            Dialect::Anthropic => match keyword {
                "default" => true,
                "format" => text == "uri",
                "minItems" => matches!(value.as_u64(), Some(0 | 1)),
                "pattern" => !text.contains(r"\b") && !text.contains(r"\B"),
                _ => false,
            },
        }
    }

    /// If not, every property is required, and the model writes null to leave one out.
    pub(super) fn takes_optional_properties(self) -> bool {
        match self {
            Dialect::OpenAi => false,
            Dialect::Anthropic => true,
        }
    }

    pub(super) fn takes_enum_beside_type_list(self) -> bool {
        match self {
            Dialect::OpenAi => true,
            Dialect::Anthropic => false,
        }
    }

    pub(super) fn takes_text_beside_reference(self) -> bool {
        match self {
            Dialect::OpenAi => false,
            Dialect::Anthropic => true,
        }
    }
}
