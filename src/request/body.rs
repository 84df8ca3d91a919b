//! The body of a request, in the operation's media type.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use super::fault::Fault;
use super::file::File;
use super::form::{self, Field};
use super::multipart::{Multipart, Written};
use crate::contract::{Arguments, BodyFormat};
use crate::openapi::{Encoding, Place};

/// The body as one JSON value; none if the call has none.
pub fn as_value(arguments: &Arguments, inputs: &Value) -> Option<Value> {
    let format = arguments.body.as_ref()?;
    let mut fields = Map::new();
    for argument in arguments.in_place(Place::Body) {
        match (&argument.input, inputs.get(&argument.name)) {
            (_, None) => {}
            (None, Some(whole)) => return Some(whole.clone()),
            (Some(name), Some(given)) => _ = fields.insert(name.clone(), given.clone()),
        }
    }
    let can_be_empty = !matches!(format.encoding, Encoding::Text | Encoding::Binary);
    if fields.is_empty() && !(format.is_required && can_be_empty) {
        return None;
    }
    Some(Value::Object(fields))
}

pub(super) fn write(arguments: &Arguments, inputs: &Value) -> Result<Option<Written>, Fault> {
    let (Some(format), Some(body)) = (&arguments.body, as_value(arguments, inputs)) else {
        return Ok(None);
    };
    let bytes = match (format.encoding, &body) {
        (Encoding::Json, _) => body.to_string().into_bytes(),
        (Encoding::Text, Value::String(text)) => text.clone().into_bytes(),
        (Encoding::Binary, Value::String(text)) => {
            return binary(arguments, format, text).map(Some);
        }
        (Encoding::Form, Value::Object(members)) => {
            let mut pairs = Vec::new();
            for field in fields(arguments, format, members) {
                pairs.extend(field.url_encoded());
            }
            form::join(&pairs).into_bytes()
        }
        (Encoding::Multipart, Value::Object(members)) => {
            let mut multipart = Multipart::default();
            for field in fields(arguments, format, members) {
                multipart.add_field(&field, format)?;
            }
            return Ok(Some(multipart.finish()));
        }
        (Encoding::Text | Encoding::Binary | Encoding::Form | Encoding::Multipart, _) => {
            return Err(Fault::Unsendable(
                "the body cannot be written in the operation's media type",
            ));
        }
    };
    Ok(Some(Written {
        media_type: format.media_type.clone(),
        bytes,
    }))
}

fn fields<'a>(
    arguments: &Arguments,
    format: &BodyFormat,
    members: &'a Map<String, Value>,
) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for (name, value) in members {
        fields.push(Field {
            name,
            value,
            style: format.styles.get(name).copied(),
            is_argument: arguments.whole_body().is_none(),
        });
    }
    fields
}

/// A body that is one file, sent as it is or as the only part.
fn binary(arguments: &Arguments, format: &BodyFormat, given: &str) -> Result<Written, Fault> {
    let name = arguments.whole_body().map_or("body", |body| &body.name);
    let file = File::read(name, given)?;

    // The schema has the body's length limits as those of base64, and a URL is longer or shorter.
    let is_url = file.media_type.is_some();
    let as_base64 = || Value::from(STANDARD.encode(&file.bytes));
    if is_url && !arguments.schema.may_take(&[name.to_owned()], &as_base64()) {
        let message = format!("the file in `{name}` is too long or too short");
        return Err(Fault::InvalidArgument(message));
    }

    let Some(part_name) = &format.only_part else {
        return Ok(Written {
            media_type: format.media_type.clone(),
            bytes: file.bytes,
        });
    };
    let mut multipart = Multipart::default();
    multipart.add_file(part_name, file, None);
    Ok(multipart.finish())
}
