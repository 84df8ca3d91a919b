//! Choosing the one media type that a request body is sent in.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::inputs::{Declared, insufficient, unclear_requirement};
use super::{Converter, Document, Operation, Place, Style};
use crate::diagnostic::Diagnostic;
use crate::source::{Layers, Member, Node, NodeId, Spot};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Form,
    Multipart,
    /// One string, sent as it is.
    Text,
    /// One string in base64, sent decoded.
    Binary,
}

pub struct Body {
    pub media_type: String,
    pub encoding: Encoding,
    pub is_required: bool,
    pub schema: Value,
    /// For form fields that say how they are written.
    pub styles: BTreeMap<String, Style>,
    /// Swagger's form fields with `allowEmptyValue`, which the server may read as left out.
    #[allow(dead_code, reason = "the decision does not read it yet")]
    pub fields_allowing_empty: BTreeSet<String>,
    /// Properties that the spec describes inside a body which is passed as one string, as XML is.
    pub opaque_fields: Vec<String>,
    pub at: Spot,
}

fn essence(media_type: &str) -> String {
    media_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}

/// Lower is better. The name breaks ties, so that the order of keys never decides.
fn preference(media_type: &str) -> (u8, &str) {
    let rank = match (essence(media_type).as_str(), Encoding::of(media_type)) {
        (JSON, _) => 0,
        (_, Encoding::Json) => 1,
        (_, Encoding::Form) => 2,
        (_, Encoding::Multipart) => 3,
        ("*/*" | "application/*", _) => 4,
        (_, Encoding::Text) => 5,
        (_, Encoding::Binary) => 6,
    };
    (rank, media_type)
}

impl Encoding {
    pub(super) fn of(media_type: &str) -> Encoding {
        const TEXTUAL: [&str; 8] = [
            "xml",
            "yaml",
            "json",
            "jsonl",
            "graphql",
            "javascript",
            "sql",
            "jwt",
        ];
        match essence(media_type).as_str() {
            JSON | "text/json" => Encoding::Json,
            FORM => Encoding::Form,
            MULTIPART => Encoding::Multipart,
            other if other.ends_with("+json") => Encoding::Json,
            other
                if other.starts_with("text/")
                    || TEXTUAL.iter().any(|suffix| other.ends_with(suffix)) =>
            {
                Encoding::Text
            }
            _ => Encoding::Binary,
        }
    }
}

pub(super) fn read<'a>(
    document: Document<'a>,
    operation: &Operation<'a>,
    declared: &[Declared<'a>],
    converter: &mut Converter<'a>,
) -> Result<Option<Body>, Diagnostic> {
    if let Some(request) = operation
        .fields
        .member("requestBody")
        .filter(|request| !request.value.is_null())
    {
        return request_body(request, converter);
    }
    let consumes = operation
        .fields
        .get("consumes")
        .or_else(|| document.root.get("consumes"));
    let consumes: Vec<&str> = consumes
        .into_iter()
        .flat_map(Node::items)
        .filter_map(Node::as_str)
        .collect();
    let fields: Vec<&Declared<'a>> = declared
        .iter()
        .filter(|parameter| parameter.place == "formData")
        .collect();
    match (
        declared.iter().find(|parameter| parameter.place == "body"),
        fields.first(),
    ) {
        (Some(body), Some(_)) => Err(insufficient(
            body.at.location(),
            "an operation cannot have both a body and form fields",
            "keep one",
        )),
        (Some(body), None) => {
            let media_type = consumes
                .into_iter()
                .min_by_key(|media_type| preference(media_type))
                .unwrap_or(JSON);
            described(
                media_type,
                &body.fields.all("schema").collect::<Vec<Node<'a>>>(),
                &body.fields,
                body.at,
                converter,
            )
            .map(Some)
        }
        (None, Some(first)) => {
            form_fields(&fields, &consumes, first.at.spot(), converter).map(Some)
        }
        (None, None) => Ok(None),
    }
}

fn request_body<'a>(
    request: Member<'a>,
    converter: &mut Converter<'a>,
) -> Result<Option<Body>, Diagnostic> {
    let fields = request.value.layers().map_err(|fault| *fault)?;
    unclear_requirement(&fields).map_or(Ok(()), Err)?;
    let contents: Vec<Layers<'a>> = fields
        .all("content")
        .map(Node::layers)
        .collect::<Result<_, _>>()
        .map_err(|fault| *fault)?;
    let offered: Vec<Member<'a>> = contents.iter().flat_map(Layers::members).collect();
    let Some(media) = offered.iter().min_by_key(|media| preference(media.name)) else {
        let is_plainly_empty = contents.iter().any(|content| content.last().is_object())
            && !fields.is_true_at("required");
        let fault = insufficient(
            request.location(),
            "the request body has no `content`",
            "add `content`, with a media type and its schema",
        );
        return if is_plainly_empty {
            Ok(None)
        } else {
            Err(fault)
        };
    };
    let chosen = offered
        .iter()
        .filter(|other| other.name == media.name)
        .map(|media| media.value.layers());
    let chosen: Vec<Layers<'a>> = chosen.collect::<Result<_, _>>().map_err(|fault| *fault)?;
    let schemas: Vec<Node<'a>> = chosen
        .iter()
        .flat_map(|media| media.all("schema"))
        .collect();
    let mut body = described(media.name, &schemas, &fields, media.key, converter)?;
    let is_form = matches!(body.encoding, Encoding::Form | Encoding::Multipart);
    let encodings = chosen
        .iter()
        .find_map(|media| media.get("encoding"))
        .filter(|_| is_form);
    for field in encodings.into_iter().flat_map(Node::members) {
        let fields = field.value.layers().map_err(|fault| *fault)?;
        if fields.get("style").is_some() || fields.get("explode").is_some() {
            body.styles
                .insert(field.name.to_owned(), Style::of(&fields, Place::Body));
        }
    }
    Ok(Some(body))
}

fn described<'a>(
    media_type: &str,
    schemas: &[Node<'a>],
    holder: &Layers<'a>,
    at: Node<'a>,
    converter: &mut Converter<'a>,
) -> Result<Body, Diagnostic> {
    let schema = schemas.last().copied();
    let resolved = schema.and_then(|schema| schema.layers().ok());
    let says = |key: &str, wanted: &str| {
        resolved
            .as_ref()
            .is_some_and(|schema| schema.text_at(key) == Some(wanted))
    };
    let is_binary = says("format", "binary") || says("type", "file");
    let is_wildcard = essence(media_type).contains('*');
    let encoding = match Encoding::of(media_type) {
        Encoding::Binary if preference(media_type).0 == 4 && schema.is_some() && !is_binary => {
            Encoding::Json
        }
        Encoding::Text | Encoding::Form | Encoding::Multipart if is_binary => Encoding::Binary,
        encoding => encoding,
    };
    let is_opaque = matches!(encoding, Encoding::Text | Encoding::Binary);
    let opaque_fields = schema
        .filter(|_| is_opaque)
        .map(property_names)
        .unwrap_or_default();
    let schema = match (encoding, schema) {
        (Encoding::Binary, _) => json!({"type": "string", "contentEncoding": "base64"}),
        (Encoding::Text, Some(_)) if says("type", "string") => converter.all_of(schemas),
        (Encoding::Text, _) => json!({"type": "string", "contentMediaType": media_type}),
        (_, Some(_)) => converter.all_of(schemas),
        (_, None) => {
            let help = "add a `schema`; `type: object` accepts any object";
            return Err(insufficient(
                at.location(),
                format!("the `{media_type}` body has no schema"),
                help,
            ));
        }
    };
    let media_type = match (is_wildcard, encoding) {
        (true, Encoding::Json) => JSON,
        (true, Encoding::Text) => "text/plain",
        (true, _) => "application/octet-stream",
        (false, _) => media_type,
    };
    let (schema, is_required) = (
        converter.describe(schema, holder),
        holder.is_true_at("required"),
    );
    Ok(Body {
        media_type: media_type.to_owned(),
        encoding,
        is_required,
        schema,
        styles: BTreeMap::new(),
        fields_allowing_empty: BTreeSet::new(),
        opaque_fields,
        at: at.spot(),
    })
}

fn property_names(schema: Node<'_>) -> Vec<String> {
    let mut seen: foldhash::HashSet<NodeId> = foldhash::HashSet::default();
    let (mut names, mut stack) = (Vec::new(), vec![schema]);
    while let Some(node) = stack.pop() {
        if seen.insert(node.id) {
            names.extend(
                node.get("properties")
                    .into_iter()
                    .flat_map(Node::members)
                    .map(|property| property.name.to_owned()),
            );
            stack.extend(
                node.member("$ref")
                    .and_then(|reference| reference.target().ok())
                    .into_iter()
                    .chain(node.get("items")),
            );
            stack.extend(
                ["allOf", "anyOf", "oneOf"]
                    .into_iter()
                    .filter_map(|key| node.get(key))
                    .flat_map(Node::items),
            );
        }
    }
    names
}

/// Swagger's `formData` parameters, as one object.
fn form_fields<'a>(
    fields: &[&Declared<'a>],
    consumes: &[&str],
    at: Spot,
    converter: &mut Converter<'a>,
) -> Result<Body, Diagnostic> {
    let offers = |encoding: Encoding| {
        consumes
            .iter()
            .any(|media_type| Encoding::of(media_type) == encoding)
    };
    let has_file = fields
        .iter()
        .any(|field| field.fields.text_at("type") == Some("file"));
    let media_type = if has_file || (offers(Encoding::Multipart) && !offers(Encoding::Form)) {
        MULTIPART
    } else {
        FORM
    };
    let mut properties: Map<String, Value> = Map::new();
    for field in fields {
        properties.insert(field.name.to_owned(), field.schema(converter)?.0);
    }
    let required: Vec<&str> = fields
        .iter()
        .filter(|field| field.is_required())
        .map(|field| field.name)
        .collect();
    Ok(Body {
        media_type: media_type.to_owned(),
        encoding: Encoding::of(media_type),
        is_required: !required.is_empty(),
        schema: json!({"type": "object", "properties": properties, "required": required}),
        styles: fields
            .iter()
            .map(|field| (field.name.to_owned(), Style::of(&field.fields, Place::Body)))
            .collect(),
        fields_allowing_empty: fields
            .iter()
            .filter(|field| field.allows_empty())
            .map(|field| field.name.to_owned())
            .collect(),
        opaque_fields: Vec::new(),
        at,
    })
}
