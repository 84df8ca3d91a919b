//! The body of a request, in the operation's media type.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::multipart::{Form, Part};
use serde_json::{Map, Value};

use crate::contract::{Arguments, BodyFormat};
use crate::decision::{Code, Reason};
use crate::openapi::{Encoding, Place, Style, encode, scalar};

pub(super) enum Payload {
    None,
    Bytes(Vec<u8>),
    Parts(Form),
}

pub(super) fn unsendable(message: &str) -> Reason {
    Reason::new(Code::Unsendable, message)
}

/// The body as one JSON value; none if the call has none.
pub(super) fn gather(arguments: &Arguments, inputs: &Value) -> Option<Value> {
    let format = arguments.body.as_ref()?;
    let mut fields = Map::new();
    for argument in arguments.in_place(Place::Body) {
        match (&argument.input, inputs.get(&argument.name)) {
            (_, None) => {}
            (None, Some(whole)) => return Some(whole.clone()),
            (Some(name), Some(given)) => _ = fields.insert(name.clone(), given.clone()),
        }
    }
    if fields.is_empty() && !format.is_required {
        return None;
    }
    Some(Value::Object(fields))
}

pub(super) fn write(
    arguments: &Arguments,
    format: &BodyFormat,
    body: &Value,
) -> Result<Payload, Reason> {
    let form = FormWriter { arguments, format };
    match (format.encoding, body) {
        (Encoding::Json, _) => Ok(Payload::Bytes(body.to_string().into_bytes())),
        (Encoding::Text, Value::String(text)) => Ok(Payload::Bytes(text.clone().into_bytes())),
        (Encoding::Binary, Value::String(text)) => decode(text).map(Payload::Bytes),
        (Encoding::Form, Value::Object(fields)) => Ok(Payload::Bytes(form.url_encoded(fields))),
        (Encoding::Multipart, Value::Object(fields)) => form.multipart(fields).map(Payload::Parts),
        (Encoding::Text | Encoding::Binary | Encoding::Form | Encoding::Multipart, _) => Err(
            unsendable("the body cannot be written in the operation's media type"),
        ),
    }
}

fn decode(text: &str) -> Result<Vec<u8>, Reason> {
    let message = "a file or binary body is not base64";
    let decoded = STANDARD.decode(text);
    decoded.map_err(|_| Reason::new(Code::InvalidArguments, message))
}

struct FormWriter<'a> {
    arguments: &'a Arguments,
    format: &'a BodyFormat,
}

impl FormWriter<'_> {
    fn url_encoded(&self, fields: &Map<String, Value>) -> Vec<u8> {
        let mut pairs = Vec::new();
        for (name, value) in fields {
            for (key, text) in self.pairs(name, value, &encode) {
                pairs.push(format!("{key}={text}"));
            }
        }
        pairs.join("&").into_bytes()
    }

    fn multipart(&self, fields: &Map<String, Value>) -> Result<Form, Reason> {
        let mut form = Form::new();
        for (name, value) in fields {
            let is_file = self.format.file_fields.contains(name) && !value.is_object();
            for (key, text) in self.pairs(name, value, &str::to_owned) {
                let part = if is_file {
                    let file = Part::bytes(decode(&text)?).file_name("upload");
                    file.mime_str("application/octet-stream")
                } else if value.is_object() && key == *name {
                    Part::text(text).mime_str("application/json")
                } else {
                    Ok(Part::text(text))
                };
                let part = part.map_err(|_| unsendable("a part has no media type"))?;
                form = form.part(key, part);
            }
        }
        Ok(form)
    }

    /// A field as names and values. An object with no style goes as JSON, as OpenAPI says.
    fn pairs(
        &self,
        name: &str,
        value: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> Vec<(String, String)> {
        if value.is_null() {
            return Vec::new();
        }
        if !value.is_object() {
            let style = self.format.styles.get(name).unwrap_or(&Style::FORM);
            return style.pairs(name, value, encode);
        }
        match self.arguments.object_style(name) {
            Some(style) => style.pairs(name, value, encode),
            None => vec![(encode(name), encode(&scalar(value)))],
        }
    }
}
