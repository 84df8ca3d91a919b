//! An operation's inputs as one flat object of arguments, and the way back from an input's name to its argument.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::names::{clean, fit, with_hash};
use crate::openapi::{Body, Encoding, Inputs, Place, Style, StyleName};
use crate::schema::{self, Definitions, Role, Types, names};
use crate::source::Spot;
use crate::text;

/// The most segments that a dotted name may have. Each dot may or may not belong to a name, which doubles the search.
const MAX_SEGMENTS: usize = 16;

pub struct Argument {
    pub name: String,
    pub place: Place,
    /// The input's name in the request; none for the whole body.
    pub input: Option<String>,
    pub style: Option<Style>,
    pub at: Spot,
}

pub struct BodyFormat {
    pub media_type: String,
    pub encoding: Encoding,
    pub is_required: bool,
    pub styles: BTreeMap<String, Style>,
    pub opaque_fields: Vec<String>,
}

pub struct Arguments {
    pub list: Vec<Argument>,
    pub schema: Value,
    pub body: Option<BodyFormat>,
    pub query_credentials: Vec<String>,
}

/// How a dotted name is compared with inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// As a condition's `param`: exactly, and headers in any case.
    Exact,
    /// As a `bind` key: without case, punctuation or a header's `X-`.
    Loose,
}

pub struct Found {
    /// The argument's name, then property names.
    pub path: Vec<String>,
    pub is_inside_array: bool,
}

/// A name without the `X-` that headers often have.
pub fn without_x(name: &str) -> &str {
    ["x-", "X-", "x_", "X_"]
        .into_iter()
        .find_map(|x| name.strip_prefix(x))
        .unwrap_or(name)
}

impl Naming {
    pub fn matches(self, place: Place, input: &str, wanted: &str) -> bool {
        match self {
            Naming::Exact => place.is_same_name(input, wanted),
            Naming::Loose if place == Place::Header => {
                text::is_same_folded(without_x(input), without_x(wanted))
            }
            Naming::Loose => {
                text::is_same_folded(input, without_x(wanted))
                    || text::is_same_folded(input, wanted)
            }
        }
    }

    /// Each way to take a first name off `dotted`, with what is left.
    pub fn splits(dotted: &str) -> impl Iterator<Item = (&str, Option<&str>)> + Clone {
        let partial = dotted
            .match_indices('.')
            .map(|(dot, _)| (&dotted[..dot], Some(&dotted[dot + 1..])));
        partial.chain([(dotted, None)])
    }
}

impl Argument {
    /// Whether the keys of this argument's value are inputs at the top of the query or the body.
    pub fn is_spread(&self) -> bool {
        self.input.is_none()
            || (matches!(self.place, Place::Query | Place::Body)
                && self.style.is_some_and(Style::spreads_keys))
    }

    /// The input at `path` as the spec names it, such as `query.filter.status` or `body.amount`.
    pub fn describe(&self, path: &[String]) -> String {
        let names = std::iter::once(self.place.name())
            .chain(self.input.as_deref())
            .chain(path.iter().skip(1).map(String::as_str));
        names.collect::<Vec<&str>>().join(".")
    }
}

struct Draft {
    argument: Argument,
    schema: Value,
    is_required: bool,
}

/// The schemas that an object body must satisfy, if its properties alone say all that they say.
fn flat_parts<'a>(body: &'a Body, definitions: &'a Definitions) -> Option<Vec<&'a Value>> {
    let mut parts = definitions.conjuncts(&[&body.schema]);
    let mut next = 0;
    while let Some(part) = parts.get(next) {
        parts.extend(
            schema::nullable_branch(part)
                .map(|branch| definitions.conjuncts(&[branch]))
                .unwrap_or_default(),
        );
        next += 1;
        (next < 10_000).then_some(())?;
    }
    let is_flat = |part: &&Value| {
        let keyword_fits = |(name, value): (&String, &Value)| match name.as_str() {
            "type" => Types::declared(part).without(Types::NULL) == Types::OBJECT,
            "anyOf" => schema::nullable_branch(part).is_some(),
            "additionalProperties" | "unevaluatedProperties" => {
                value.is_boolean() || value.as_object().is_some_and(Map::is_empty)
            }
            "properties" | "required" | "allOf" => true,
            other => schema::keyword(other).is_none_or(|(_, role)| role == Role::Annotates),
        };
        part.as_object()
            .map_or(**part == Value::Bool(true), |keywords| {
                keywords.iter().all(keyword_fits)
            })
    };
    let is_described = |part: &&Value| {
        schema::properties(part).next().is_some()
            || part.get(schema::FORBIDDEN).is_some()
            || part.get("additionalProperties") == Some(&Value::Bool(false))
    };
    (parts.iter().all(is_flat) && parts.iter().any(is_described)).then_some(parts)
}

fn body_drafts(body: &Body, definitions: &Definitions) -> Vec<Draft> {
    let draft = |input: Option<&str>, schema: Value, is_required: bool| {
        let style = input.and_then(|name| body.styles.get(name).copied());
        Draft {
            argument: Argument {
                name: String::new(),
                place: Place::Body,
                input: input.map(str::to_owned),
                style,
                at: body.at,
            },
            schema,
            is_required,
        }
    };
    let Some(parts) = flat_parts(body, definitions) else {
        return vec![draft(None, body.schema.clone(), body.is_required)];
    };
    let mut properties: BTreeMap<&str, (Vec<Value>, bool)> = BTreeMap::new();
    for part in &parts {
        schema::properties(part)
            .for_each(|(name, schema)| properties.entry(name).or_default().0.push(schema.clone()));
        names(part, "required").for_each(|name| properties.entry(name).or_default().1 = true);
    }
    parts
        .iter()
        .flat_map(|part| names(part, schema::FORBIDDEN))
        .for_each(|name| _ = properties.remove(name));
    properties
        .into_iter()
        .map(|(name, (schemas, is_required))| {
            draft(Some(name), schema::all_of(schemas), is_required)
        })
        .collect()
}

/// First come those that want a name as it is, or as it is cleaned; then those that lost it to an earlier place.
fn assign_names(drafts: &mut [Draft]) {
    let mut taken: HashSet<String> = HashSet::default();
    let mut losers: Vec<(&mut Argument, String)> = Vec::new();
    for Draft { argument, .. } in drafts {
        let input = argument.input.as_deref().unwrap_or("body");
        let wanted = match clean(input) {
            _ if text::is_tool_name(input) => input.to_owned(),
            cleaned if cleaned.is_empty() => with_hash(argument.place.name(), input),
            cleaned => fit(cleaned, input),
        };
        if taken.insert(wanted.clone()) {
            argument.name = wanted
        } else {
            losers.push((argument, wanted))
        }
    }
    for (argument, wanted) in losers {
        let mut source = argument.describe(&[]);
        argument.name = match &argument.input {
            None => "request_body".to_owned(),
            Some(input) if *input == wanted => {
                fit(format!("{}_{wanted}", argument.place.name()), &source)
            }
            Some(_) => with_hash(&wanted, &source),
        };
        while !taken.insert(argument.name.clone()) {
            source.push('.');
            argument.name = with_hash(&wanted, &source);
        }
    }
}

/// Cleaning drops every letter outside ASCII, and with them all that told the model what the argument is.
fn keep_name_as_title(
    Draft {
        argument, schema, ..
    }: &mut Draft,
) {
    if let Some((input, keywords)) = argument
        .input
        .as_ref()
        .filter(|input| !input.is_ascii())
        .zip(schema.as_object_mut())
    {
        keywords
            .entry("title")
            .or_insert_with(|| text::inert(input).into());
    }
}

impl Arguments {
    pub(super) fn new(inputs: Inputs, definitions: &Definitions) -> Arguments {
        let parameters = inputs.parameters.into_iter().map(|parameter| Draft {
            argument: Argument {
                name: String::new(),
                place: parameter.place,
                input: Some(parameter.name),
                style: Some(parameter.style),
                at: parameter.at,
            },
            schema: parameter.schema,
            is_required: parameter.is_required,
        });
        let mut drafts: Vec<Draft> = parameters
            .chain(
                inputs
                    .body
                    .iter()
                    .flat_map(|body| body_drafts(body, definitions)),
            )
            .collect();
        fn rank(argument: &Argument) -> (Place, bool, Option<&str>) {
            (
                argument.place,
                !argument.input.as_deref().is_none_or(text::is_tool_name),
                argument.input.as_deref(),
            )
        }
        drafts.sort_by(|a, b| rank(&a.argument).cmp(&rank(&b.argument)));
        assign_names(&mut drafts);
        drafts.iter_mut().for_each(keep_name_as_title);

        let required: Vec<Value> = drafts
            .iter()
            .filter(|draft| draft.is_required)
            .map(|draft| draft.argument.name.as_str().into())
            .collect();
        let properties: Map<String, Value> = drafts
            .iter_mut()
            .map(|draft| (draft.argument.name.clone(), draft.schema.take()))
            .collect();
        let mut schema = json!({"type": "object"});
        schema["properties"] = Value::Object(properties);
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema["additionalProperties"] = false.into();
        let body = inputs.body.map(
            |Body {
                 media_type,
                 encoding,
                 is_required,
                 styles,
                 opaque_fields,
                 ..
             }| {
                BodyFormat {
                    media_type,
                    encoding,
                    is_required,
                    styles,
                    opaque_fields,
                }
            },
        );
        Arguments {
            list: drafts.into_iter().map(|draft| draft.argument).collect(),
            schema,
            body,
            query_credentials: inputs.query_credentials,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Argument> {
        self.list.iter().find(|argument| argument.name == name)
    }

    /// The argument that a path starts with.
    pub fn at(&self, path: &[String]) -> Option<&Argument> {
        self.get(path.first()?)
    }

    /// How an argument is written as text; none if it is sent as JSON.
    pub fn text_style(&self, argument: &Argument) -> Option<Style> {
        let is_json_body = argument.place == Place::Body
            && self
                .body
                .as_ref()
                .is_some_and(|body| body.encoding == Encoding::Json);
        Some(argument.style.unwrap_or(Style::FORM))
            .filter(|style| style.name != StyleName::Json && !is_json_body)
    }

    pub fn schema_of(&self, argument: &Argument) -> &Value {
        &self.schema["properties"][&argument.name]
    }

    /// Every declared input that a dotted name could mean.
    pub fn find(&self, dotted: &str, naming: Naming, definitions: &Definitions) -> Vec<Found> {
        let mut search = Search {
            definitions,
            naming,
            found: Vec::new(),
        };
        for argument in self
            .list
            .iter()
            .filter(|_| dotted.split('.').count() <= MAX_SEGMENTS)
        {
            let (schemas, start) = ([self.schema_of(argument)], || Found {
                path: vec![argument.name.clone()],
                is_inside_array: false,
            });
            if argument.input.is_none() || (naming == Naming::Loose && argument.is_spread()) {
                search.descend(&schemas, Some(dotted), start());
            }
            let is_named = |first: &str| {
                argument
                    .input
                    .as_ref()
                    .is_some_and(|input| naming.matches(argument.place, input, first))
            };
            Naming::splits(dotted)
                .filter(|(first, _)| is_named(first))
                .for_each(|(_, rest)| search.descend(&schemas, rest, start()));
        }
        search.found
    }

    /// A guidance example, which may use the spec's names for inputs, under the arguments' names.
    pub fn translate(&self, example: &Value) -> Value {
        let mut arguments = json!({});
        let whole_body = self.list.iter().find(|argument| argument.input.is_none());
        for (key, value) in example.as_object().into_iter().flatten() {
            let named = self.get(key).or_else(|| {
                self.list
                    .iter()
                    .find(|argument| argument.input.as_ref() == Some(key))
            });
            let path = match (named, whole_body) {
                (Some(argument), _) => vec![argument.name.clone()],
                (None, Some(body)) => vec![body.name.clone(), key.clone()],
                (None, None) => vec![key.clone()],
            };
            crate::value::put(&mut arguments, &path, value.clone());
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
    fn descend(&mut self, schemas: &[&'a Value], dotted: Option<&str>, so_far: Found) {
        let Some(dotted) = dotted else {
            return self.found.push(so_far);
        };
        let direct = self.definitions.alternatives(schemas);
        let items = Definitions::parts(&direct, None);
        let in_items = self.definitions.closure(&items, |name, role| {
            role == Role::Describes || matches!(name, "items" | "prefixItems")
        });
        for (applicable, is_inside_array) in [(direct, so_far.is_inside_array), (in_items, true)] {
            for (first, rest) in Naming::splits(dotted) {
                let mut named: BTreeMap<&String, Vec<&'a Value>> = BTreeMap::new();
                let declared = applicable
                    .iter()
                    .flat_map(|schema| schema::properties(schema));
                declared
                    .filter(|(name, _)| self.naming.matches(Place::Body, name, first))
                    .for_each(|(name, schema)| named.entry(name).or_default().push(schema));
                for (name, schemas) in named {
                    self.descend(
                        &schemas,
                        rest,
                        Found {
                            path: [so_far.path.as_slice(), std::slice::from_ref(name)].concat(),
                            is_inside_array,
                        },
                    );
                }
            }
        }
    }
}
