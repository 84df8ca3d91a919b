//! The model providers. Each is one row of [`PROVIDERS`], which also gives `--format` its name.

use serde_json::{Value, json};

use super::adapt::Quirk;
use super::strict::Dialect;

/// All that sets one provider's list of tools apart from another's.
pub struct Provider {
    pub(super) name: &'static str,
    /// Writes one tool, with null in place of its schema.
    entry: fn(Entry<'_>) -> Value,
    /// The keys that lead to that null.
    pub(super) schema_at: &'static [&'static str],
    /// Wraps the entries as a request takes them.
    pub(super) list: fn(Vec<Value>) -> Value,
    pub(super) quirks: &'static [Quirk],
    pub(super) strict_mode: Option<Dialect>,
    /// Whether an entry has a place for example calls.
    pub(super) takes_examples: bool,
    pub(super) tool_limits: &'static [ToolLimit],
}

/// How many tools one of a provider's APIs takes in a request.
pub(super) struct ToolLimit {
    pub api: &'static str,
    pub tools: usize,
}

/// One tool, apart from its schema.
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub description: String,
    pub is_strict: bool,
    pub examples: Vec<Value>,
}

pub(super) const PROVIDERS: &[Provider] = &[
    Provider {
        name: "openai",
        entry: openai_entry,
        schema_at: &["parameters"],
        list: Value::Array,
        quirks: &[],
        strict_mode: Some(Dialect::OpenAi),
        takes_examples: false,
        tool_limits: &[OPENAI_CHAT_LIMIT],
    },
    Provider {
        name: "openai-chat",
        entry: openai_chat_entry,
        schema_at: &["function", "parameters"],
        list: Value::Array,
        quirks: &[],
        strict_mode: Some(Dialect::OpenAi),
        takes_examples: false,
        tool_limits: &[OPENAI_CHAT_LIMIT],
    },
    Provider {
        name: "anthropic",
        entry: anthropic_entry,
        schema_at: &["input_schema"],
        list: Value::Array,
        quirks: &[],
        strict_mode: Some(Dialect::Anthropic),
        takes_examples: true,
        tool_limits: &[],
    },
    Provider {
        name: "gemini",
        entry: gemini_entry,
        schema_at: &["parametersJsonSchema"],
        list: gemini_list,
        quirks: &[
            Quirk::RequiredMustBeDeclared,
            Quirk::RecursionMustBeOptional,
        ],
        strict_mode: None,
        takes_examples: false,
        tool_limits: &[
            ToolLimit {
                api: "Gemini",
                tools: 512,
            },
            ToolLimit {
                api: "Gemini on Vertex AI",
                tools: 128,
            },
        ],
    },
    Provider {
        name: "bedrock",
        entry: bedrock_entry,
        schema_at: &["toolSpec", "inputSchema", "json"],
        list: bedrock_list,
        quirks: &[Quirk::NovaTopLevel],
        strict_mode: None,
        takes_examples: false,
        tool_limits: &[],
    },
];

const OPENAI_CHAT_LIMIT: ToolLimit = ToolLimit {
    api: "OpenAI's Chat API",
    tools: 128,
};

impl Provider {
    /// One tool, with a schema that is already adapted to the provider.
    pub(super) fn entry_with(&self, tool: Entry<'_>, schema: Value) -> Value {
        let mut entry = (self.entry)(tool);
        let mut place = &mut entry;
        for key in self.schema_at {
            place = &mut place[key];
        }
        *place = schema;
        entry
    }
}

fn openai_entry(tool: Entry<'_>) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": null,
        "strict": tool.is_strict,
    })
}

fn openai_chat_entry(tool: Entry<'_>) -> Value {
    json!({
        "type": "function",
        "function": {
            "name": tool.name,
            "description": tool.description,
            "parameters": null,
            "strict": tool.is_strict,
        },
    })
}

fn anthropic_entry(tool: Entry<'_>) -> Value {
    let mut entry = json!({
        "name": tool.name,
        "description": tool.description,
        "input_schema": null,
    });
    if tool.is_strict {
        entry["strict"] = true.into();
    }
    if !tool.examples.is_empty() {
        entry["input_examples"] = tool.examples.into();
    }
    entry
}

fn gemini_entry(tool: Entry<'_>) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "parametersJsonSchema": null,
    })
}

fn gemini_list(entries: Vec<Value>) -> Value {
    if entries.is_empty() {
        return json!([]);
    }
    json!([{"functionDeclarations": entries}])
}

fn bedrock_entry(tool: Entry<'_>) -> Value {
    json!({
        "toolSpec": {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": {"json": null},
        },
    })
}

fn bedrock_list(entries: Vec<Value>) -> Value {
    json!({"tools": entries})
}
