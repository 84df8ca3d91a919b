//! A tool's inputs as one flat object of arguments, and where each goes in the request.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::naming::{MAX_SEGMENTS, Naming};
use super::schema::Schema;
use crate::openapi::{Encoding, Piece, Place, Style, StyleName, Template, Variable};
use crate::schema::{self, Definitions, Role};
use crate::value;

/// One top-level key of a call's arguments.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Argument {
    pub name: String,
    pub place: Place,
    /// The input's name in the request; none for the whole body.
    pub input: Option<String>,
    pub style: Option<Style>,
    /// For a form that is the whole query, the fields that say how they are written.
    #[serde(skip_serializing_if = "value::is_default")]
    pub field_styles: BTreeMap<String, Style>,
    /// `allowEmptyValue`: the server may read `?name=` as if the input were left out.
    pub allows_empty: bool,
}

/// How a request body is written.
#[derive(PartialEq, Eq, Serialize)]
pub struct BodyFormat {
    pub media_type: String,
    pub encoding: Encoding,
    pub is_required: bool,
    /// For form fields that say how they are written.
    pub styles: BTreeMap<String, Style>,
    /// Multipart fields that the model gives in base64, and that are sent as files.
    pub file_fields: BTreeSet<String>,
    /// The media types that the spec gives the parts of a multipart body.
    #[serde(skip_serializing_if = "value::is_default")]
    pub part_types: BTreeMap<String, String>,
    /// For a multipart body that is one file, the name of its part.
    #[serde(skip_serializing_if = "value::is_default")]
    pub only_part: Option<String>,
}

/// All of a tool's arguments.
#[derive(PartialEq, Eq, Serialize)]
pub struct Arguments {
    pub list: Vec<Argument>,
    /// A closed object with one property for each argument.
    pub schema: Schema,
    pub body: Option<BodyFormat>,
}

/// A declared input that a dotted name could mean.
pub struct Found {
    /// The argument's name, then property names.
    pub path: Vec<String>,
    pub is_inside_array: bool,
}

impl Argument {
    /// Whether the keys of this argument's value are inputs at the top of the query or the body.
    pub fn is_spread(&self) -> bool {
        if self.input.is_none() {
            return true;
        }
        matches!(self.place, Place::Query | Place::Body)
            && self.style.is_some_and(Style::spreads_keys)
    }

    /// The input at `path` as the spec names it, such as `query.filter.status` or `body.amount`.
    pub fn describe(&self, path: &[String]) -> String {
        let mut names = vec![self.place.name()];
        names.extend(self.input.as_deref());
        names.extend(path.iter().skip(1).map(String::as_str));
        names.join(".")
    }
}

impl Arguments {
    pub fn get(&self, name: &str) -> Option<&Argument> {
        self.list.iter().find(|argument| argument.name == name)
    }

    /// The argument that a path starts with.
    pub fn at(&self, path: &[String]) -> Option<&Argument> {
        self.get(path.first()?)
    }

    pub fn in_place(&self, place: Place) -> impl Iterator<Item = &Argument> {
        let all = self.list.iter();
        all.filter(move |argument| argument.place == place)
    }

    /// The argument that fills a placeholder of the path.
    pub fn in_placeholder(&self, written: &str) -> Option<&Argument> {
        let variable = Variable::of(written);
        self.in_place(Place::Path).find(|argument| {
            let input = argument.input.as_deref();
            input.is_some_and(|input| variable.is_filled_by(input))
        })
    }

    /// The argument that is the whole body, where the body's fields are no arguments themselves.
    pub fn whole_body(&self) -> Option<&Argument> {
        self.list.iter().find(|argument| argument.input.is_none())
    }

    pub fn definitions(&self) -> &Definitions {
        &self.schema.definitions
    }

    pub fn schema_of(&self, argument: &Argument) -> &Value {
        &self.schema.root["properties"][&argument.name]
    }

    /// The keys that any branch of an argument's schema declares.
    pub fn keys_of(&self, argument: &Argument) -> BTreeSet<&str> {
        let mut keys = BTreeSet::new();
        for branch in self.definitions().alternatives(&[self.schema_of(argument)]) {
            keys.extend(schema::properties(branch).map(|(name, _)| name.as_str()));
        }
        keys
    }

    /// How an object in a form field is written; none if it goes as JSON, as one with no style
    /// does.
    pub fn object_style(&self, field: &str) -> Option<Style> {
        let style = *self.body.as_ref()?.styles.get(field)?;
        // Only an argument's own keys are checked against its neighbours. Inside a whole body they
        // could restate another field, so there they are not spread.
        if style.spreads_keys() && self.whole_body().is_some() {
            return None;
        }
        Some(style)
    }

    /// How the input at `path` is written as text; none if it is sent as JSON.
    pub fn text_style(&self, path: &[String]) -> Option<Style> {
        let argument = self.at(path)?;
        let own_field = path.get(1).and_then(|it| argument.field_styles.get(it));
        let mut style = own_field.copied().or(argument.style);
        if let (Place::Body, Some(body)) = (argument.place, &self.body) {
            if body.encoding == Encoding::Json {
                return None;
            }
            if let (None, Some(field)) = (&argument.input, path.get(1)) {
                style = body.styles.get(field).copied();
            }
        }
        match style {
            Some(style) if style.name == StyleName::Json => None,
            Some(style) => Some(style),
            None => Some(Style::FORM),
        }
    }

    /// All or part of a path template, with the values that `inputs` has in their places.
    pub fn fill_path(
        &self,
        template: Template<'_>,
        inputs: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> String {
        let mut path = String::new();
        let count_quotes = |text: &str| text.matches('\'').count() + text.matches("%27").count();
        let all_quotes = count_quotes(template.0);
        let mut quotes_before = 0;
        for piece in template.pieces() {
            match piece {
                Piece::Literal(literal) => {
                    quotes_before += count_quotes(literal);
                    path += literal;
                }
                Piece::Placeholder(written) => {
                    // In OData's `people('{name}')`, a lone apostrophe would end the value.
                    let is_quoted = quotes_before % 2 == 1 && quotes_before < all_quotes;
                    let doubled = |text: &str| encode(&text.replace('\'', "''"));
                    let encode = if is_quoted { &doubled } else { encode };
                    match self.path_value(written, inputs, encode) {
                        Some(text) => path += &text,
                        None => path += &format!("{{{written}}}"),
                    }
                }
            }
        }
        path
    }

    /// What a call has for a placeholder, as text.
    fn path_value(
        &self,
        written: &str,
        inputs: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> Option<String> {
        let argument = self.in_placeholder(written)?;
        let given = inputs.get(&argument.name)?;
        let name = argument.input.as_deref()?;
        Some(argument.style?.path_text(name, given, encode))
    }

    /// Every declared input that a dotted name could mean.
    pub fn find(&self, dotted: &str, naming: Naming) -> Vec<Found> {
        if dotted.split('.').count() > MAX_SEGMENTS {
            return Vec::new();
        }
        let mut search = Search {
            definitions: self.definitions(),
            naming,
            found: Vec::new(),
        };
        for argument in &self.list {
            let schemas = [self.schema_of(argument)];
            let start = || Found {
                path: vec![argument.name.clone()],
                is_inside_array: false,
            };
            if argument.input.is_none() || (naming == Naming::Loose && argument.is_spread()) {
                search.descend(&schemas, Some(dotted), start());
            }
            let Some(input) = &argument.input else {
                continue;
            };
            for split in Naming::splits(dotted) {
                if naming.matches(argument.place, input, split.first) {
                    search.descend(&schemas, split.rest, start());
                }
            }
        }
        search.found
    }

    /// A guidance example, which may use the spec's names for inputs, under the arguments' names.
    pub fn translate(&self, example: &Value) -> Value {
        let mut arguments = json!({});
        for (key, given) in example.as_object().into_iter().flatten() {
            let has_input = |argument: &&Argument| argument.input.as_ref() == Some(key);
            let named = self.get(key).or_else(|| self.list.iter().find(has_input));
            let path = match (named, self.whole_body()) {
                (Some(argument), _) => vec![argument.name.clone()],
                (None, Some(body)) => vec![body.name.clone(), key.clone()],
                (None, None) => vec![key.clone()],
            };
            value::put(&mut arguments, &path, given.clone());
        }
        arguments
    }
}

struct Search<'a> {
    definitions: &'a Definitions,
    naming: Naming,
    found: Vec<Found>,
}

impl<'a> Search<'a> {
    /// Looks for `dotted` in a value that `schemas` describe, and in its items if it is a list.
    fn descend(&mut self, schemas: &[&'a Value], dotted: Option<&str>, so_far: Found) {
        let Some(dotted) = dotted else {
            self.found.push(so_far);
            return;
        };
        let direct = self.definitions.alternatives(schemas);
        self.try_properties(&direct, dotted, &so_far);

        let items = Definitions::parts(&direct, None);
        let in_items = self.definitions.closure(&items, |name, role| {
            role == Role::Describes || matches!(name, "items" | "prefixItems")
        });
        let inside = Found {
            is_inside_array: true,
            ..so_far
        };
        self.try_properties(&in_items, dotted, &inside);
    }

    fn try_properties(&mut self, holders: &[&'a Value], dotted: &str, so_far: &Found) {
        for split in Naming::splits(dotted) {
            let mut named: BTreeMap<&String, Vec<&'a Value>> = BTreeMap::new();
            for (name, schema) in holders.iter().flat_map(|holder| schema::properties(holder)) {
                if self.naming.matches(Place::Body, name, split.first) {
                    named.entry(name).or_default().push(schema);
                }
            }
            for (name, schemas) in named {
                let mut path = so_far.path.clone();
                path.push(name.clone());
                let deeper = Found {
                    path,
                    is_inside_array: so_far.is_inside_array,
                };
                self.descend(&schemas, split.rest, deeper);
            }
        }
    }
}
