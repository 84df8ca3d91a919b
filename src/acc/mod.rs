//! ACC v1 declarations: the fields of an `x-agent-capability` block and what they mean.

mod condition;
mod fields;
mod parse;
mod quoted;
mod reader;
mod unknown;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::source::Spot;
pub use condition::{Condition, Operator, WrittenCondition};
pub use fields::{FIELDS, KEY};
pub use parse::{as_written, parse};
pub use quoted::with_parse_value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

impl Risk {
    pub const NAMED: [(&str, Risk); 3] = [
        ("low", Risk::Low),
        ("medium", Risk::Medium),
        ("high", Risk::High),
    ];

    pub fn name(self) -> &'static str {
        Risk::NAMED[self as usize].0
    }
}

/// At most `count` calls in any `window`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rate {
    pub count: u64,
    pub window: Window,
}

/// A duration such as `15m`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Window {
    pub seconds: u64,
    /// As written. It is no part of a digest, since `60m` and `1h` are the same limit.
    #[serde(skip)]
    pub text: String,
}

impl Window {
    pub const FORM: &str = "a whole number with s, m, h or d, as in `15m`";

    pub fn parse(text: &str) -> Option<Window> {
        let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
        let seconds_per_unit: u64 = match unit {
            "s" => 1,
            "m" => 60,
            "h" => 3600,
            "d" => 86_400,
            _ => return None,
        };
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if !is_number || digits.starts_with('0') {
            return None;
        }

        // A number that is too large counts as the largest.
        let count: u64 = digits.parse().unwrap_or(u64::MAX);
        Some(Window {
            seconds: count.saturating_mul(seconds_per_unit),
            text: text.to_owned(),
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} per {}", self.count, self.window.text)
    }
}

pub fn is_scope(text: &str) -> bool {
    text.len() <= 160
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(is_scope_character)
}

pub fn is_scope_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | ':' | '-')
}

/// A valid block.
#[derive(Default)]
pub struct Declaration {
    pub is_enabled: bool,
    pub scope: String,
    pub risk: Option<Risk>,
    pub needs_subject: bool,
    pub needs_approval: bool,
    pub prompt: Option<String>,
    pub conditions: Vec<WrittenCondition>,
    pub is_sensitive: bool,
    pub readonly: Option<bool>,
    pub is_idempotent: bool,
    pub timeout_ms: Option<u64>,
    pub rate_limit: Option<Rate>,
    pub when_to_use: Option<String>,
    pub returns: Option<String>,
    pub examples: Vec<(Value, Spot)>,
    /// Where each known field is, by its dotted name.
    spots: Vec<(&'static str, Spot)>,
}

impl Declaration {
    pub fn spot(&self, field: &str) -> Option<Spot> {
        self.spots
            .iter()
            .find(|(name, _)| *name == field)
            .map(|(_, spot)| *spot)
    }

    /// `is_safe_method` says that the operation's method is a read by itself, as HTTP's GET is.
    pub fn is_readonly(&self, is_safe_method: bool) -> bool {
        if let Some(declared) = self.readonly {
            return declared;
        }
        is_safe_method && matches!(self.risk, None | Some(Risk::Low))
    }

    pub fn effective_risk(&self, is_safe_method: bool) -> Risk {
        match self.risk {
            Some(declared) => declared,
            None if self.is_readonly(is_safe_method) => Risk::Low,
            None => Risk::Medium,
        }
    }
}
