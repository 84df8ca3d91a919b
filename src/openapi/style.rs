//! OpenAPI's `style` and `explode`: how a value is written into a URL, a header or a form.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use strum::{EnumString, IntoStaticStr};

use super::place::Place;
use crate::source::{Layers, Node};
use crate::value;

/// OpenAPI's styles, and two of reach's own that a spec cannot name under `style`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum StyleName {
    Simple,
    Form,
    Label,
    Matrix,
    SpaceDelimited,
    PipeDelimited,
    DeepObject,
    /// Swagger's `collectionFormat: tsv`.
    TabDelimited,
    /// A parameter whose `content` is JSON.
    Json,
}

impl StyleName {
    /// The style of an input that names none.
    fn usual(place: Place) -> StyleName {
        match place {
            Place::Query | Place::Body => StyleName::Form,
            Place::Path | Place::Header => StyleName::Simple,
        }
    }

    /// The style that an input's `style` names, if OpenAPI has it.
    fn written(fields: &Layers<'_>) -> Option<StyleName> {
        let name = fields.text_at("style")?.parse().ok()?;
        if matches!(name, StyleName::TabDelimited | StyleName::Json) {
            return None;
        }
        Some(name)
    }
}

/// How a value is written into a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Style {
    pub name: StyleName,
    /// Whether each item of a list, or key of an object, is written as if it were a parameter.
    pub explode: bool,
}

impl Style {
    pub const FORM: Style = Style {
        name: StyleName::Form,
        explode: true,
    };

    pub(super) const JSON: Style = Style {
        name: StyleName::Json,
        explode: false,
    };

    /// The style of a parameter or a form field, in any version's spelling.
    pub(super) fn of(fields: &Layers<'_>, place: Place) -> Style {
        if let Some(format) = fields.text_at("collectionFormat") {
            return Style::of_collection(format, place);
        }
        let is_swagger_list =
            fields.text_at("type") == Some("array") && fields.get("style").is_none();
        if is_swagger_list {
            return Style::of_collection("csv", place);
        }

        let name = StyleName::written(fields).unwrap_or(StyleName::usual(place));
        let explode = fields.get("explode").and_then(Node::as_bool);
        Style {
            name,
            explode: explode.unwrap_or(name == StyleName::Form),
        }
    }

    /// The style that Swagger's `collectionFormat` stands for.
    fn of_collection(format: &str, place: Place) -> Style {
        let name = match format {
            "ssv" => StyleName::SpaceDelimited,
            "tsv" => StyleName::TabDelimited,
            "pipes" => StyleName::PipeDelimited,
            _ => StyleName::usual(place),
        };
        Style {
            name,
            explode: format == "multi",
        }
    }

    /// Whether an object's keys are sent as parameters in their own right.
    pub fn spreads_keys(self) -> bool {
        match self.name {
            StyleName::DeepObject | StyleName::Json => false,
            StyleName::Simple
            | StyleName::Form
            | StyleName::Label
            | StyleName::Matrix
            | StyleName::SpaceDelimited
            | StyleName::PipeDelimited
            | StyleName::TabDelimited => self.explode,
        }
    }

    /// What separates a list's items, unless each is a parameter of its own.
    pub fn delimiter(self) -> Option<char> {
        use StyleName::*;
        match (self.name, self.explode) {
            (Simple, _) | (Form | Label | Matrix, false) => Some(','),
            (Label, true) => Some('.'),
            (SpaceDelimited, false) => Some(' '),
            (TabDelimited, false) => Some('\t'),
            (PipeDelimited, false) => Some('|'),
            (Form | Matrix | SpaceDelimited | TabDelimited | PipeDelimited, true) => None,
            (DeepObject | Json, _) => None,
        }
    }

    /// One piece of text, for a path or a header.
    ///
    /// `encode` is applied to names and values, and to the delimiters that a URL cannot hold.
    pub fn text(self, name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> String {
        let joined = |delimiter: &str| self.join(value, delimiter, encode);
        match self.name {
            StyleName::Json => encode(&value.to_string()),
            StyleName::Simple | StyleName::Form | StyleName::DeepObject => joined(","),
            StyleName::SpaceDelimited => joined(&encode(" ")),
            StyleName::TabDelimited => joined(&encode("\t")),
            StyleName::PipeDelimited => joined(&encode("|")),
            StyleName::Label if self.explode => format!(".{}", joined(".")),
            StyleName::Label => format!(".{}", joined(",")),
            StyleName::Matrix if self.explode && value.is_object() => format!(";{}", joined(";")),
            StyleName::Matrix => {
                let prefix = format!(";{}=", encode(name));
                let delimiter = if self.explode { &prefix } else { "," };
                format!("{prefix}{}", joined(delimiter))
            }
        }
    }

    /// A list's items, or an object's keys and values, with `delimiter` between them.
    fn join(self, value: &Value, delimiter: &str, encode: &dyn Fn(&str) -> String) -> String {
        let mut parts = Vec::new();
        match value {
            Value::Array(items) => {
                for item in items {
                    parts.push(encode(&scalar(item)));
                }
            }
            Value::Object(members) => {
                let joint = if self.explode { "=" } else { delimiter };
                for (key, item) in members {
                    parts.push(format!("{}{joint}{}", encode(key), encode(&scalar(item))));
                }
            }
            _ => parts.push(encode(&scalar(value))),
        }
        parts.join(delimiter)
    }

    /// Names and values, for a query or a form.
    pub fn pairs(
        self,
        name: &str,
        value: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> Vec<(String, String)> {
        let is_deep = self.name == StyleName::DeepObject;
        let mut pairs = Vec::new();
        match value {
            // `filter[state]=open`
            Value::Object(members) if is_deep => {
                for (key, item) in members {
                    pairs.extend(self.pairs(&format!("{name}[{key}]"), item, encode));
                }
            }
            // `ids[0]=4&ids[1]=5`
            Value::Array(items) if is_deep => {
                for (index, item) in items.iter().enumerate() {
                    pairs.extend(self.pairs(&format!("{name}[{index}]"), item, encode));
                }
            }
            // `state=open&ids=4&ids=5`
            Value::Object(members) if self.spreads_keys() => {
                for (key, item) in members {
                    pairs.extend(repeated(key, item, encode));
                }
            }
            // `ids=4&ids=5`
            Value::Array(_) if self.spreads_keys() => pairs = repeated(name, value, encode),
            // `ids=4,5`
            _ => pairs.push((encode(name), self.text(name, value, encode))),
        }
        pairs
    }
}

/// One pair for each item of a list, or a single pair for any other value.
fn repeated(name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> Vec<(String, String)> {
    let items = match value {
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    };
    items
        .iter()
        .map(|item| (encode(name), encode(&scalar(item))))
        .collect()
}

/// All but the characters that never have a meaning in a URL.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// For a URL or a form.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A value as the text that a server parses.
///
/// Numbers lose any exponent, since a server that expects an integer would misread `1e3`.
pub fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => value::canonical(other),
    }
}
