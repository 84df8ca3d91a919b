//! OpenAPI's `style` and `explode`: how a value is written into a URL, a header or a form.

use serde_json::Value;

use super::Place;
use crate::source::{Layers, Node};
use crate::value;

/// How a value is written into a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// An OpenAPI style, `tabDelimited` for Swagger's `tsv`, or `json` for a parameter with JSON `content`.
    pub name: &'static str,
    pub explode: bool,
}

impl Style {
    pub const FORM: Style = Style {
        name: "form",
        explode: true,
    };

    pub(super) fn of(fields: &Layers<'_>, place: Place) -> Style {
        const NAMES: [&str; 7] = [
            "simple",
            "form",
            "label",
            "matrix",
            "spaceDelimited",
            "pipeDelimited",
            "deepObject",
        ];
        let usual = if matches!(place, Place::Query | Place::Body) {
            "form"
        } else {
            "simple"
        };
        let is_swagger_list =
            fields.text_at("type") == Some("array") && fields.get("style").is_none();
        match fields
            .text_at("collectionFormat")
            .or(is_swagger_list.then_some("csv"))
        {
            Some("multi") => Style {
                name: usual,
                explode: true,
            },
            Some("ssv") => Style {
                name: "spaceDelimited",
                explode: false,
            },
            Some("tsv") => Style {
                name: "tabDelimited",
                explode: false,
            },
            Some("pipes") => Style {
                name: "pipeDelimited",
                explode: false,
            },
            Some(_) => Style {
                name: usual,
                explode: false,
            },
            None => {
                let name = NAMES
                    .into_iter()
                    .find(|name| fields.text_at("style") == Some(name))
                    .unwrap_or(usual);
                Style {
                    name,
                    explode: fields
                        .get("explode")
                        .and_then(Node::as_bool)
                        .unwrap_or(name == "form"),
                }
            }
        }
    }

    /// Whether an object's keys are sent as parameters in their own right.
    pub fn spreads_keys(self) -> bool {
        self.explode && !matches!(self.name, "deepObject" | "json")
    }

    /// What separates a list's items, unless each is a parameter of its own.
    pub fn delimiter(self) -> Option<char> {
        match (self.name, self.explode) {
            ("simple", _) | ("form" | "label" | "matrix", false) => Some(','),
            ("label", true) => Some('.'),
            ("spaceDelimited", false) => Some(' '),
            ("tabDelimited", false) => Some('\t'),
            ("pipeDelimited", false) => Some('|'),
            _ => None,
        }
    }

    /// One piece of text, for a path or a header. `encode` is applied to names and values, never to delimiters.
    pub fn text(self, name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> String {
        if self.name == "json" {
            return encode(&value.to_string());
        }
        let (prefix, exploded) = match self.name {
            "label" => (".".to_owned(), ".".to_owned()),
            "matrix" if self.explode && value.is_object() => (";".to_owned(), ";".to_owned()),
            "matrix" => (format!(";{}=", encode(name)), format!(";{}=", encode(name))),
            _ => (String::new(), ",".to_owned()),
        };
        let delimiter = match self.name {
            "spaceDelimited" => encode(" "),
            "tabDelimited" => encode("\t"),
            "pipeDelimited" => encode("|"),
            _ if self.explode => exploded,
            _ => ",".to_owned(),
        };
        let joint = if self.explode { "=" } else { &delimiter };
        let parts: Vec<String> = match value {
            Value::Array(items) => items.iter().map(|item| encode(&scalar(item))).collect(),
            Value::Object(members) => members
                .iter()
                .map(|(key, item)| format!("{}{joint}{}", encode(key), encode(&scalar(item))))
                .collect(),
            _ => vec![encode(&scalar(value))],
        };
        prefix + &parts.join(&delimiter)
    }

    /// Names and values, for a query or a form.
    pub fn pairs(
        self,
        name: &str,
        value: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> Vec<(String, String)> {
        match value {
            _ if self.name == "json" => vec![(encode(name), self.text(name, value, encode))],
            Value::Object(members) if self.name == "deepObject" => members
                .iter()
                .flat_map(|(key, item)| self.pairs(&format!("{name}[{key}]"), item, encode))
                .collect(),
            Value::Array(items) if self.name == "deepObject" => items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| self.pairs(&format!("{name}[{index}]"), item, encode))
                .collect(),
            Value::Object(members) if self.explode => {
                let repeated = |item: &'_ Value| {
                    item.as_array()
                        .cloned()
                        .unwrap_or_else(|| vec![item.clone()])
                };
                members
                    .iter()
                    .flat_map(|(key, item)| {
                        repeated(item)
                            .into_iter()
                            .map(move |one| (encode(key), encode(&scalar(&one))))
                    })
                    .collect()
            }
            Value::Array(items) if self.explode => items
                .iter()
                .map(|item| (encode(name), encode(&scalar(item))))
                .collect(),
            _ => vec![(encode(name), self.text(name, value, encode))],
        }
    }
}

/// A value as the text that a server parses. Numbers lose any exponent, which `1e3` read as an integer would not survive.
pub fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => value::canonical(other),
    }
}
