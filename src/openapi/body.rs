//! An operation's request body, in the one media type that it is sent in.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::body_type::{self, Candidate};
use super::convert::Converter;
use super::declared::{Declared, insufficient, says_true, unclear_requirement};
use super::document::{Document, Operation, strings};
use super::media::{self, Encoding, FORM, JSON, MULTIPART, concrete_type};
use super::opaque::Opaque;
use super::place::Place;
use super::slips;
use super::style::Style;
use crate::diagnostic::Diagnostic;
use crate::source::{Layers, Member, Node, Spot};

/// A request body, from `requestBody` or from Swagger's `body` or `formData` parameters.
#[derive(Serialize)]
pub struct Body {
    pub media_type: String,
    pub encoding: Encoding,
    pub is_required: bool,
    pub schema: Value,
    /// For form fields that say how they are written.
    pub styles: BTreeMap<String, Style>,
    /// The media types that a multipart body's `encoding` gives its parts.
    pub part_types: BTreeMap<String, String>,
    /// For a multipart body that is one file, the name of its part.
    pub only_part: Option<String>,
    /// Swagger's form fields with `allowEmptyValue`, which the server may read as left out.
    pub fields_allowing_empty: BTreeSet<String>,
    /// Properties that the spec describes inside a body which is passed as one string, as XML is.
    pub opaque_fields: Vec<String>,
    #[serde(skip)]
    pub at: Spot,
}

/// What a spec says of a body in the chosen media type.
struct Written<'a> {
    media_type: &'a str,
    /// One for each layer that has a `schema`, from the top down. They all apply.
    schemas: Vec<Node<'a>>,
    /// OpenAPI 3.2's `itemSchema`, for the parts of a stream such as JSON Lines.
    item_schemas: Vec<Node<'a>>,
    /// The request body or the parameter, which has `required` and `description`.
    holder: Layers<'a>,
    /// What the body is called if it has to be sent as a part.
    name: &'a str,
    at: Node<'a>,
}

pub(super) fn read<'a>(
    document: Document<'a>,
    operation: &Operation<'a>,
    declared: &[Declared<'a>],
    converter: &mut Converter<'a>,
) -> Result<Option<Body>, Diagnostic> {
    if let Some(request) = operation.fields.member("requestBody")
        && !request.value.is_null()
    {
        return request_body(request, converter);
    }

    let own_consumes = operation.fields.get("consumes");
    let consumes = strings(own_consumes.or(document.root.get("consumes")));
    let body = declared.iter().find(|parameter| parameter.place == "body");
    let fields: Vec<&Declared<'a>> = declared
        .iter()
        .filter(|parameter| parameter.place == "formData")
        .collect();
    match (body, fields.first()) {
        (None, None) => Ok(None),
        (Some(body), None) => body_parameter(body, &consumes, converter).map(Some),
        (None, Some(first)) => form(&fields, &consumes, first.at.key.spot(), converter).map(Some),
        (Some(body), Some(_)) => {
            let message = "an operation cannot have both a body and form fields";
            Err(body.fault(message, "keep one"))
        }
    }
}

/// OpenAPI 3's `requestBody`.
fn request_body<'a>(
    request: Member<'a>,
    converter: &mut Converter<'a>,
) -> Result<Option<Body>, Diagnostic> {
    let fields = request.value.layers().map_err(|fault| *fault)?;
    if let Some(fault) = unclear_requirement(&fields) {
        return Err(fault);
    }
    converter.warn(slips::unread_requirement(&fields));

    let contents = followed(fields.all("content"))?;
    let offered: Vec<Member<'a>> = contents.iter().flat_map(Layers::members).collect();
    let mut candidates = Vec::new();
    for media in &offered {
        let fields = media.value.layers().ok();
        candidates.push(Candidate {
            media_type: media.name,
            schemas: fields.iter().flat_map(|it| it.all("schema")).collect(),
        });
    }
    let best_type = body_type::best(&candidates);
    let Some(best) = offered.iter().find(|media| Some(media.name) == best_type) else {
        // Generators write `content: {}` for an operation that takes no body.
        let is_plainly_empty = contents.iter().any(|content| content.last().is_object());
        if is_plainly_empty && !says_true(&fields, "required") {
            return Ok(None);
        }
        return Err(insufficient(
            request.location(),
            "the request body has no `content`",
            "add `content`, with a media type and its schema",
        ));
    };

    // Each layer of the body may say something of the chosen media type.
    let same_type = offered.iter().filter(|media| media.name == best.name);
    let chosen = followed(same_type.map(|media| media.value))?;
    for media in &chosen {
        converter.warn(slips::under_media_type(media));
    }
    let all = |key| chosen.iter().flat_map(|media| media.all(key)).collect();
    let written = Written {
        media_type: best.name,
        schemas: all("schema"),
        item_schemas: all("itemSchema"),
        holder: fields,
        name: "file",
        at: best.key,
    };

    let mut body = written.lower(converter)?;
    if matches!(body.encoding, Encoding::Form | Encoding::Multipart)
        && let Some(encodings) = chosen.iter().find_map(|media| media.get("encoding"))
    {
        body.styles = field_styles(encodings)?;
        if body.encoding == Encoding::Multipart {
            body.part_types = part_types(encodings)?;
        }
    }
    Ok(Some(body))
}

/// Each node with its references followed.
fn followed<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Result<Vec<Layers<'a>>, Diagnostic> {
    nodes
        .map(|node| node.layers().map_err(|fault| *fault))
        .collect()
}

/// The styles that a form's `encoding` gives its fields.
pub(super) fn field_styles(encodings: Node<'_>) -> Result<BTreeMap<String, Style>, Diagnostic> {
    let mut styles = BTreeMap::new();
    for field in encodings.members() {
        let fields = field.value.layers().map_err(|fault| *fault)?;
        let has_style = fields.get("style").is_some()
            || fields.get("explode").is_some()
            || says_true(&fields, "allowReserved");
        let media_type = fields.text_at("contentType").and_then(concrete_type);
        if has_style {
            styles.insert(field.name.to_owned(), Style::of(&fields, Place::Body));
        } else if media_type.map(Encoding::of) == Some(Encoding::Json) {
            styles.insert(field.name.to_owned(), Style::JSON);
        }
    }
    Ok(styles)
}

fn part_types(encodings: Node<'_>) -> Result<BTreeMap<String, String>, Diagnostic> {
    let mut types = BTreeMap::new();
    for field in encodings.members() {
        let fields = field.value.layers().map_err(|fault| *fault)?;
        if let Some(media_type) = fields.text_at("contentType").and_then(concrete_type) {
            types.insert(field.name.to_owned(), media_type.to_owned());
        }
    }
    Ok(types)
}

/// Swagger's `in: body`.
fn body_parameter<'a>(
    parameter: &Declared<'a>,
    consumes: &[&'a str],
    converter: &mut Converter<'a>,
) -> Result<Body, Diagnostic> {
    let schemas: Vec<Node<'a>> = parameter.fields.all("schema").collect();
    let mut candidates = Vec::new();
    for media_type in consumes {
        candidates.push(Candidate {
            media_type,
            schemas: schemas.clone(),
        });
    }
    let written = Written {
        media_type: body_type::best(&candidates).unwrap_or(JSON),
        schemas,
        name: parameter.name,
        item_schemas: Vec::new(),
        holder: parameter.fields.clone(),
        at: parameter.at.key,
    };
    written.lower(converter)
}

impl<'a> Written<'a> {
    fn lower(&self, converter: &mut Converter<'a>) -> Result<Body, Diagnostic> {
        let encoding = self.encoding();
        let opaque = Opaque {
            media_type: self.media_type,
            schemas: &self.schemas,
            item_schemas: &self.item_schemas,
        };
        let schema = match encoding {
            Encoding::Json | Encoding::Form | Encoding::Multipart => self.structured(converter)?,
            Encoding::Text if self.schema_says("type", "string") => self.structured(converter)?,
            Encoding::Text => opaque.text_schema(converter),
            Encoding::Binary => opaque.binary_schema(converter),
        };
        let mut opaque_fields = Vec::new();
        if matches!(encoding, Encoding::Text | Encoding::Binary) {
            opaque.report_items(converter);
            opaque_fields = opaque.property_names();
        }

        let mut only_part = None;
        if encoding == Encoding::Binary && Encoding::of(self.media_type) == Encoding::Multipart {
            only_part = Some(self.name.to_owned());
        }

        Ok(Body {
            media_type: self.sent_as(encoding).to_owned(),
            encoding,
            is_required: says_true(&self.holder, "required"),
            schema: converter.describe(schema, &self.holder),
            styles: BTreeMap::new(),
            part_types: BTreeMap::new(),
            only_part,
            fields_allowing_empty: BTreeSet::new(),
            opaque_fields,
            at: self.at.spot(),
        })
    }

    /// The spec's own schema, for a body whose argument it describes as it is.
    fn structured(&self, converter: &mut Converter<'a>) -> Result<Value, Diagnostic> {
        if self.schemas.is_empty() {
            let message = format!("the `{}` body has no schema", self.media_type);
            let help = "add a `schema`; `type: object` accepts any object";
            return Err(insufficient(self.at.location(), message, help));
        }
        Ok(converter.all_of(&self.schemas))
    }

    fn schema_says(&self, keyword: &str, wanted: &str) -> bool {
        let Some(schema) = self.schemas.last() else {
            return false;
        };
        schema
            .layers()
            .is_ok_and(|schema| schema.text_at(keyword) == Some(wanted))
    }

    /// The media type's encoding, unless the schema shows that another was meant.
    fn encoding(&self) -> Encoding {
        let is_file = self.schema_says("format", "binary") || self.schema_says("type", "file");
        let is_only_part = Encoding::of(self.media_type) == Encoding::Multipart
            && self.schema_says("type", "string");
        let may_be_json = media::includes_json(self.media_type) && !self.schemas.is_empty();
        match Encoding::of(self.media_type) {
            Encoding::Json => Encoding::Json,
            _ if is_file || is_only_part => Encoding::Binary,
            _ if may_be_json => Encoding::Json,
            encoding => encoding,
        }
    }

    /// The request's `Content-Type`.
    fn sent_as(&self, encoding: Encoding) -> &'a str {
        if !media::is_range(self.media_type) {
            return self.media_type;
        }
        match encoding {
            Encoding::Json => JSON,
            Encoding::Form => FORM,
            Encoding::Multipart => MULTIPART,
            Encoding::Text => "text/plain",
            Encoding::Binary => "application/octet-stream",
        }
    }
}

/// Swagger's `formData` parameters, as one object.
fn form<'a>(
    fields: &[&Declared<'a>],
    consumes: &[&str],
    at: Spot,
    converter: &mut Converter<'a>,
) -> Result<Body, Diagnostic> {
    let mut properties = Map::new();
    let mut required = Vec::new();
    let mut styles = BTreeMap::new();
    let mut fields_allowing_empty = BTreeSet::new();
    for field in fields {
        properties.insert(field.name.to_owned(), converter.parameter(field)?);
        styles.insert(field.name.to_owned(), Style::of(&field.fields, Place::Body));
        if field.is_required() {
            required.push(field.name);
        }
        if field.allows_empty() {
            fields_allowing_empty.insert(field.name.to_owned());
        }
    }

    let media_type = form_media_type(fields, consumes);
    Ok(Body {
        media_type: media_type.to_owned(),
        encoding: Encoding::of(media_type),
        is_required: !required.is_empty(),
        schema: json!({"type": "object", "properties": properties, "required": required}),
        styles,
        part_types: BTreeMap::new(),
        only_part: None,
        fields_allowing_empty,
        opaque_fields: Vec::new(),
        at,
    })
}

fn form_media_type(fields: &[&Declared<'_>], consumes: &[&str]) -> &'static str {
    let offers = |encoding| consumes.iter().any(|name| Encoding::of(name) == encoding);
    let any_says = |keyword: &str, word: &str| {
        let mut all = fields.iter();
        all.any(|field| field.fields.text_at(keyword) == Some(word))
    };
    let suits_multipart = any_says("format", "binary") || !offers(Encoding::Form);
    if any_says("type", "file") || (offers(Encoding::Multipart) && suits_multipart) {
        MULTIPART
    } else {
        FORM
    }
}
