//! A `multipart/form-data` body (RFC 7578) that is the same each time it is written.

use serde_json::Value;

use super::fault::Fault;
use super::file::File;
use super::form::Field;
use crate::contract::BodyFormat;
use crate::openapi::{Pair, StyleName, scalar};
use crate::value::{self, items};

const JSON: &str = "application/json";

/// The parts so far, each with its own headers.
#[derive(Default)]
pub(super) struct Multipart {
    parts: Vec<Vec<u8>>,
}

/// A request's bytes, and their `Content-Type`.
pub(super) struct Written {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Multipart {
    pub fn add_field(&mut self, field: &Field<'_>, format: &BodyFormat) -> Result<(), Fault> {
        let declared_type = format.part_types.get(field.name).map(String::as_str);
        if format.file_fields.contains(field.name) && !holds_object(field.value) {
            for given in items(field.value) {
                if !given.is_null() {
                    let file = File::read(field.name, &scalar(given))?;
                    self.add_file(field.name, file, declared_type);
                }
            }
            return Ok(());
        }
        if !field.is_sent() {
            return Ok(());
        }

        let style = field.effective_style();
        let is_json = style.name == StyleName::Json
            || (field.style.is_none() && items(field.value).iter().all(Value::is_object));
        let media_type = declared_type.or(is_json.then_some(JSON));
        for Pair { name, text } in style.pairs(field.name, field.value, &str::to_owned) {
            let disposition = format!("name=\"{}\"", quoted(&name));
            self.add(&disposition, media_type, text.as_bytes());
        }
        Ok(())
    }

    pub fn add_file(&mut self, name: &str, file: File, declared_type: Option<&str>) {
        // A server may take a file's name for a path.
        let file_name = quoted(file.name.as_deref().unwrap_or("upload")).replace('/', "%2F");
        let disposition = format!("name=\"{}\"; filename=\"{file_name}\"", quoted(name));
        let media_type = file.media_type.as_deref().or(declared_type);
        let media_type = media_type.unwrap_or("application/octet-stream");
        self.add(&disposition, Some(media_type), &file.bytes);
    }

    fn add(&mut self, disposition: &str, media_type: Option<&str>, content: &[u8]) {
        let mut head = format!("Content-Disposition: form-data; {disposition}\r\n");
        if let Some(media_type) = media_type {
            head += &format!("Content-Type: {media_type}\r\n");
        }
        self.parts
            .push([head.as_bytes(), b"\r\n", content].concat());
    }

    pub fn finish(self) -> Written {
        // No part can hold a digest of itself, so no value can end its part early.
        let boundary = value::sha256(self.parts.concat());
        let mut bytes = Vec::new();
        for part in self.parts {
            bytes.extend(format!("--{boundary}\r\n").as_bytes());
            bytes.extend(part);
            bytes.extend(b"\r\n");
        }
        bytes.extend(format!("--{boundary}--\r\n").as_bytes());
        Written {
            media_type: format!("multipart/form-data; boundary={boundary}"),
            bytes,
        }
    }
}

fn holds_object(value: &Value) -> bool {
    items(value).iter().any(Value::is_object)
}

/// A name as it stands between quotes. As in a browser, only what could end them is encoded.
fn quoted(name: &str) -> String {
    let mut written = String::new();
    for character in name.chars() {
        if character.is_ascii_control() || matches!(character, '"' | '\\') {
            written += &format!("%{:02X}", u32::from(character));
        } else {
            written.push(character);
        }
    }
    written
}
