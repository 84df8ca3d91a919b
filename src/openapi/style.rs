//! OpenAPI's `style` and `explode`: how a value is written into a URL, a header or a form.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use strum::{EnumString, IntoStaticStr};

use super::declared::says_true;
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

/// How deep Swagger's lists within a list are written with their own `collectionFormat`.
const MAX_NESTING: usize = 4;

/// The characters with a meaning in a URL that a value may keep as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub enum Unescaped {
    #[default]
    Nothing,
    /// `allowReserved`: all but those that would change what the server decodes.
    Reserved,
    /// The value is several segments of the path.
    Slashes,
}

/// How a value is written into a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Style {
    pub name: StyleName,
    /// Whether each item of a list, or key of an object, is written as if it were a parameter.
    pub explode: bool,
    #[serde(skip_serializing_if = "value::is_default")]
    pub unescaped: Unescaped,
    /// The delimiter at each depth of lists within the list. A list that has none goes as JSON.
    #[serde(skip_serializing_if = "value::is_default")]
    inner_delimiters: [Option<char>; MAX_NESTING],
}

/// One name and value of a query or a form.
pub struct Pair {
    pub name: String,
    pub text: String,
}

impl Style {
    pub const FORM: Style = Style {
        name: StyleName::Form,
        explode: true,
        unescaped: Unescaped::Nothing,
        inner_delimiters: [None; MAX_NESTING],
    };

    pub const JSON: Style = Style {
        name: StyleName::Json,
        explode: false,
        ..Style::FORM
    };

    pub(super) const SEGMENTS: Style = Style {
        name: StyleName::Simple,
        explode: false,
        unescaped: Unescaped::Slashes,
        ..Style::FORM
    };

    /// The style of a parameter or a form field, in any version's spelling.
    pub(super) fn of(fields: &Layers<'_>, place: Place) -> Style {
        let is_swagger_list =
            fields.text_at("type") == Some("array") && fields.get("style").is_none();
        if is_swagger_list || fields.text_at("collectionFormat").is_some() {
            return Style {
                inner_delimiters: inner_delimiters(fields),
                ..Style::of_collection(fields, place)
            };
        }

        let name = StyleName::written(fields).unwrap_or(StyleName::usual(place));
        let explode = fields.get("explode").and_then(Node::as_bool);
        let mut style = Style {
            name,
            explode: explode.unwrap_or(name == StyleName::Form),
            ..Style::FORM
        };
        if matches!(place, Place::Query | Place::Body) && says_true(fields, "allowReserved") {
            style.unescaped = Unescaped::Reserved;
        }
        style
    }

    /// The style that Swagger's `collectionFormat` stands for.
    fn of_collection(fields: &Layers<'_>, place: Place) -> Style {
        let format = fields.text_at("collectionFormat").unwrap_or("csv");
        let name = match format {
            "ssv" => StyleName::SpaceDelimited,
            "tsv" => StyleName::TabDelimited,
            "pipes" => StyleName::PipeDelimited,
            _ => StyleName::usual(place),
        };
        Style {
            name,
            explode: format == "multi",
            ..Style::FORM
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

    /// Whether a server would read more items in a list, because one holds a delimiter.
    pub fn is_split_on_arrival(self, value: &Value) -> bool {
        let Value::Array(items) = value else {
            return false;
        };
        let mut delimiters = Vec::from_iter(self.delimiter());
        delimiters.extend(self.inner_delimiters.into_iter().flatten());
        items.iter().any(|item| match item {
            Value::Array(_) if self.inner_delimiters[0].is_some() => self.is_split_on_arrival(item),
            _ => scalar(item).contains(delimiters.as_slice()),
        })
    }

    /// Outside JSON an empty list has no spelling. `?ids=` would be a list of one empty text.
    pub fn writes_nothing_for(self, value: &Value) -> bool {
        self.name != StyleName::Json && value.as_array().is_some_and(Vec::is_empty)
    }

    /// A path value. `encode` is applied to each of its segments.
    pub fn path_text(self, name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> String {
        match value {
            Value::String(text) if self.unescaped == Unescaped::Slashes => {
                Vec::from_iter(text.split('/').map(encode)).join("/")
            }
            _ => self.text(name, value, encode),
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
                    parts.push(item_text(item, &self.inner_delimiters, encode));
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

    /// Percent-encoded names and values, for a query or a form.
    pub fn url_pairs(self, name: &str, value: &Value) -> Vec<Pair> {
        let is_joined = self.delimiter().is_some() && (value.is_array() || value.is_object());
        let escaped = match self.unescaped {
            Unescaped::Reserved if is_joined => RESERVED_IN_LIST,
            Unescaped::Reserved => RESERVED_IN_QUERY,
            Unescaped::Nothing | Unescaped::Slashes => RESERVED,
        };
        self.pairs(name, value, &|text| {
            utf8_percent_encode(text, escaped).to_string()
        })
    }

    /// Names and values, for a query or a form.
    pub fn pairs(self, name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> Vec<Pair> {
        let is_deep = self.name == StyleName::DeepObject;
        let mut pairs = Vec::new();
        match value {
            empty if self.writes_nothing_for(empty) => {}
            // `filter[state]=open`
            Value::Object(members) if is_deep => {
                for (key, item) in members.iter().filter(|(_, item)| !item.is_null()) {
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
                for (key, item) in members.iter().filter(|(_, item)| !item.is_null()) {
                    pairs.extend(self.repeated(key, item, encode));
                }
            }
            // `ids=4&ids=5`
            Value::Array(_) if self.spreads_keys() => pairs = self.repeated(name, value, encode),
            // `ids=4,5`
            _ => pairs.push(Pair {
                name: encode(name),
                text: self.text(name, value, encode),
            }),
        }
        pairs
    }

    /// One pair for each item of a list, or a single pair for any other value.
    fn repeated(self, name: &str, value: &Value, encode: &dyn Fn(&str) -> String) -> Vec<Pair> {
        let pair = |item| Pair {
            name: encode(name),
            text: item_text(item, &self.inner_delimiters, encode),
        };
        value::items(value).iter().map(pair).collect()
    }
}

/// The delimiters that Swagger's `items` give to lists within a list.
fn inner_delimiters(fields: &Layers<'_>) -> [Option<char>; MAX_NESTING] {
    let mut delimiters = [None; MAX_NESTING];
    let mut list = fields.clone();
    for delimiter in &mut delimiters {
        match list.get("items").map(Node::layers) {
            Some(Ok(items)) if items.text_at("type") == Some("array") => list = items,
            _ => break,
        }
        *delimiter = Style::of_collection(&list, Place::Header).delimiter();
    }
    delimiters
}

/// An item of a list, which may be a list itself.
fn item_text(item: &Value, delimiters: &[Option<char>], encode: &dyn Fn(&str) -> String) -> String {
    let (Value::Array(inner), [Some(delimiter), deeper @ ..]) = (item, delimiters) else {
        return encode(&scalar(item));
    };
    let joint = match delimiter {
        ',' => ",".to_owned(),
        other => encode(&other.to_string()),
    };
    let texts = inner.iter().map(|one| item_text(one, deeper, encode));
    Vec::from_iter(texts).join(&joint)
}

/// All but the characters that never have a meaning in a URL.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// What stays encoded under `allowReserved`. With `% & = + #` as they are, the server would decode
/// another value than was judged. URL parsers encode the rest in any query.
const RESERVED_IN_QUERY: &AsciiSet = &CONTROLS
    .add(b'%')
    .add(b'&')
    .add(b'=')
    .add(b'+')
    .add(b'#')
    .union(NOT_IN_QUERY);

const NOT_IN_QUERY: AsciiSet = AsciiSet::EMPTY
    .add(b' ')
    .add(b'"')
    .add(b'\'')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

const RESERVED_IN_LIST: &AsciiSet = &RESERVED_IN_QUERY.add(b',');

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
