//! Turns an operation's inputs into one flat object of arguments, each with a name of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::family_body::ClosedBodies;
use super::files;
use super::names::{clean, fit, with_hash};
use crate::contract::{Argument, Arguments, BodyFormat, Schema};
use crate::openapi::{Body, Parameter, Place, Style, Variable};
use crate::schema::{self, Definitions, Field};
use crate::text;

pub(super) struct Flattened {
    pub arguments: Arc<Arguments>,
    /// For each argument, the index of its parameter. The body comes after the last parameter.
    pub origins: Vec<usize>,
    /// A form's `readOnly` fields, if it has a field that could be spread over them.
    pub withheld_fields: Vec<String>,
}

/// An argument that has no name yet.
struct Draft {
    argument: Argument,
    schema: Value,
    is_required: bool,
    /// As in [`Flattened::origins`].
    origin: usize,
}

pub(super) fn flatten(
    parameters: Vec<Parameter>,
    body: Option<&Body>,
    definitions: &Arc<Definitions>,
    closed_bodies: &ClosedBodies,
) -> Flattened {
    let mut drafts: Vec<Draft> = Vec::with_capacity(parameters.len());
    for (origin, parameter) in parameters.into_iter().enumerate() {
        drafts.push(parameter_draft(parameter, origin));
    }
    let mut withheld_fields = Vec::new();
    let format = body.map(|body| body_format(body, definitions));
    if let Some(body) = body {
        if !body.styles.is_empty() {
            let branches = definitions.alternatives(&[&body.schema]);
            withheld_fields.extend(schema::forbidden(&branches).into_iter().map(str::to_owned));
        }
        drafts.extend(body_drafts(body, drafts.len(), definitions, closed_bodies));
    }
    if let Some(format) = &format {
        mark_files(&mut drafts, format, definitions);
    }
    drafts.sort_by(|a, b| rank(&a.argument).cmp(&rank(&b.argument)));
    assign_names(&mut drafts);

    let mut list = Vec::with_capacity(drafts.len());
    let mut origins = Vec::with_capacity(drafts.len());
    let mut properties = Map::with_capacity(drafts.len());
    let mut required: Vec<Value> = Vec::new();
    for mut draft in drafts {
        keep_name_as_title(&mut draft);
        let name = &draft.argument.name;
        if draft.is_required {
            required.push(name.as_str().into());
        }
        properties.insert(name.clone(), draft.schema);
        origins.push(draft.origin);
        list.push(draft.argument);
    }

    let mut root = Map::with_capacity(4);
    root.insert("type".to_owned(), "object".into());
    root.insert("properties".to_owned(), Value::Object(properties));
    if !required.is_empty() {
        root.insert("required".to_owned(), required.into());
    }
    root.insert("additionalProperties".to_owned(), false.into());
    let arguments = Arguments {
        list,
        schema: Schema::new(Value::Object(root), definitions.clone()),
        body: format,
    };
    Flattened {
        arguments: Arc::new(arguments),
        origins,
        withheld_fields,
    }
}

fn parameter_draft(parameter: Parameter, origin: usize) -> Draft {
    Draft {
        argument: Argument {
            name: String::new(),
            place: parameter.place,
            input: Some(parameter.name),
            style: Some(parameter.style),
            field_styles: parameter.field_styles,
            allows_empty: parameter.allows_empty,
        },
        schema: parameter.schema,
        is_required: parameter.is_required,
        origin,
    }
}

/// One argument for each field of the body, or one for the whole of it.
fn body_drafts(
    body: &Body,
    origin: usize,
    definitions: &Definitions,
    closed_bodies: &ClosedBodies,
) -> Vec<Draft> {
    let Some(flat) = definitions.flat(&body.schema) else {
        let closed = closed_bodies.in_place_of(&body.schema);
        let whole = Field {
            schemas: vec![closed.unwrap_or_else(|| body.schema.clone())],
            is_required: body.is_required,
        };
        return vec![body_draft(body, origin, None, whole)];
    };
    let draft = |(name, field)| body_draft(body, origin, Some(name), field);
    flat.fields().into_iter().map(draft).collect()
}

fn body_draft(body: &Body, origin: usize, name: Option<&str>, field: Field) -> Draft {
    Draft {
        argument: Argument {
            name: String::new(),
            place: Place::Body,
            input: name.map(str::to_owned),
            style: name.and_then(|name| body.styles.get(name).copied()),
            field_styles: BTreeMap::new(),
            allows_empty: name.is_some_and(|name| body.fields_allowing_empty.contains(name)),
        },
        schema: schema::all_of(field.schemas),
        is_required: field.is_required,
        origin,
    }
}

fn body_format(body: &Body, definitions: &Definitions) -> BodyFormat {
    let mut format = BodyFormat {
        media_type: body.media_type.clone(),
        encoding: body.encoding,
        is_required: body.is_required,
        styles: body.styles.clone(),
        file_fields: BTreeSet::new(),
        part_types: body.part_types.clone(),
        only_part: body.only_part.clone(),
    };
    for (name, media_type) in files::fields(body, definitions) {
        if let Some(media_type) = media_type {
            format.part_types.insert(name.clone(), media_type);
        }
        // `contentType: application/json` on a file says what its bytes are.
        if format.styles.get(&name) == Some(&Style::JSON) {
            format.styles.remove(&name);
        }
        format.file_fields.insert(name);
    }
    format
}

fn mark_files(drafts: &mut [Draft], format: &BodyFormat, definitions: &Definitions) {
    for Draft {
        argument, schema, ..
    } in drafts
    {
        if argument.place != Place::Body {
            continue;
        }
        match &argument.input {
            Some(name) if format.file_fields.contains(name) => {
                argument.style = format.styles.get(name).copied();
                files::ask_for_base64(schema, definitions);
            }
            Some(_) => {}
            None => files::ask_within_body(schema, &format.file_fields, definitions),
        }
    }
}

/// The order in which inputs choose their names: by place, and those that need no cleaning first.
fn rank(argument: &Argument) -> (Place, bool, Option<&str>) {
    let input = argument.input.as_deref();
    let needs_cleaning = input.is_some_and(|input| !text::is_tool_name(input));
    (argument.place, needs_cleaning, input)
}

/// Each argument gets its input's name, cleaned, unless an earlier one took that.
fn assign_names(drafts: &mut [Draft]) {
    let mut taken: HashSet<String> = HashSet::default();
    let mut latecomers: Vec<&mut Argument> = Vec::new();
    for Draft { argument, .. } in drafts {
        argument.name = wanted_name(argument);
        if !taken.insert(argument.name.clone()) {
            latecomers.push(argument);
        }
    }

    for argument in latecomers {
        let wanted = std::mem::take(&mut argument.name);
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

fn wanted_name(argument: &Argument) -> String {
    let mut input = argument.input.as_deref().unwrap_or("body");
    if argument.place == Place::Path {
        input = Variable::of(input).name;
    }
    if text::is_tool_name(input) {
        return input.to_owned();
    }
    let cleaned = clean(input);
    if cleaned.is_empty() {
        with_hash(argument.place.name(), input)
    } else {
        fit(cleaned, input)
    }
}

/// Cleaning drops every letter outside ASCII, and with them what told the model about the argument.
fn keep_name_as_title(draft: &mut Draft) {
    if let Some(input) = &draft.argument.input
        && !input.is_ascii()
        && let Some(keywords) = draft.schema.as_object_mut()
    {
        let title = keywords.entry("title");
        title.or_insert_with(|| text::inert(input).into());
    }
}
