//! One field of a form, in a body or as the whole query, as names and values.

use serde_json::Value;

use crate::openapi::{Pair, Style, StyleName};

/// A field with its value.
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    /// None if the spec does not say how it is written.
    pub style: Option<Style>,
    /// Only an argument's own keys are checked against its neighbours. Those of an object inside
    /// an argument could restate another field, so they are never spread.
    pub is_argument: bool,
}

impl Field<'_> {
    /// An object with no style goes as JSON, as OpenAPI says.
    pub fn effective_style(&self) -> Style {
        match (self.style, self.value.is_object()) {
            (Some(style), true) if style.spreads_keys() && !self.is_argument => Style::JSON,
            (Some(style), _) => style,
            (None, true) => Style::JSON,
            (None, false) => Style::FORM,
        }
    }

    /// Outside JSON, null has no spelling.
    pub fn is_sent(&self) -> bool {
        !self.value.is_null() || self.effective_style().name == StyleName::Json
    }

    pub fn url_encoded(&self) -> Vec<Pair> {
        if !self.is_sent() {
            return Vec::new();
        }
        self.effective_style().url_pairs(self.name, self.value)
    }
}

/// As in `a=1&b=2`.
pub(super) fn join(pairs: &[Pair]) -> String {
    let mut written = Vec::new();
    for Pair { name, text } in pairs {
        written.push(format!("{name}={text}"));
    }
    written.join("&")
}
