//! Strict mode, in which a provider holds the model's output to the schema.
//!
//! It takes only a part of JSON Schema. A tool is made strict only if the model can still make
//! every kind of call. A limit that does not fit moves into the description.

mod dialect;
mod limits;
mod tighten;

use std::collections::BTreeSet;

use serde_json::Value;

use dialect::Cause;
pub(super) use dialect::Dialect;
use limits::AnthropicBudget;
use tighten::Tightener;

/// Converts the tools of one request, in order.
pub(super) struct StrictMode {
    dialect: Dialect,
    budget: AnthropicBudget,
}

/// A tool's schema for strict mode.
pub(super) struct Strict {
    pub schema: Value,
    /// The limits that the provider will not enforce.
    pub lost_keywords: BTreeSet<String>,
}

impl StrictMode {
    pub fn new(dialect: Dialect) -> StrictMode {
        StrictMode {
            dialect,
            budget: AnthropicBudget::WHOLE,
        }
    }

    pub fn convert(&mut self, original: &Value) -> Result<Strict, Cause> {
        let mut tightener = Tightener::new(self.dialect, original);
        let schema = tightener.tightened()?;
        match self.dialect {
            Dialect::OpenAi => limits::check_for_openai(&schema)?,
            Dialect::Anthropic => self.budget.spend(&schema)?,
        }
        Ok(Strict {
            schema,
            lost_keywords: tightener.lost_keywords,
        })
    }
}
