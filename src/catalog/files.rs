//! The fields of a multipart body that are files.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::openapi::{Body, Encoding, concrete_type};
use crate::schema::{self, Definitions, Role, Types};

/// Each file field, with the media type that the spec gives it.
pub(super) fn fields(body: &Body, definitions: &Definitions) -> BTreeMap<String, Option<String>> {
    let mut files = BTreeMap::new();
    if body.encoding != Encoding::Multipart {
        return files;
    }
    let is_value_or_item = |keyword: &str, role| role == Role::Describes || keyword == "items";
    for branch in definitions.alternatives(&[&body.schema]) {
        for (name, field) in schema::properties(branch) {
            let mut schemas = definitions.closure(&[field], is_value_or_item).into_iter();
            if let Some(file) = schemas.find(|schema| is_file(schema)) {
                let declared = body.part_types.get(name).cloned();
                let own = file["contentMediaType"].as_str().and_then(concrete_type);
                files.insert(name.clone(), declared.or(own.map(str::to_owned)));
            }
        }
    }
    files
}

fn is_file(schema: &Value) -> bool {
    let encoding = schema["contentEncoding"].as_str();
    if schema["format"] == "binary" || encoding == Some("binary") {
        return true;
    }
    // With another encoding, or as JSON in a string, the content is text in an ordinary field.
    match schema["contentMediaType"].as_str() {
        Some(media_type) => {
            encoding.is_none()
                && Encoding::of(media_type) != Encoding::Json
                && Types::declared(schema).contains(Types::STRING)
        }
        None => false,
    }
}

/// Tells the model that a file field is given in base64, where its schema does not yet.
pub(super) fn ask_for_base64(field: &mut Value, definitions: &Definitions) {
    schema::visit_mut(field, &mut |part| {
        if is_file(part) {
            part["contentEncoding"] = "base64".into();
        }
    });

    // A shared schema is left as it is, since a JSON body may use it too.
    if !says_base64(field, definitions) && field.is_object() {
        field["contentEncoding"] = "base64".into();
    }
}

/// The same for the file fields of a body that is one argument.
pub(super) fn ask_within_body(
    body: &mut Value,
    names: &BTreeSet<String>,
    definitions: &Definitions,
) {
    for name in names {
        let declared = definitions.declared_at(body, std::slice::from_ref(name));
        if declared.iter().any(|field| says_base64(field, definitions)) {
            continue;
        }
        let note = json!({"properties": {name: {"contentEncoding": "base64"}}});
        if let Value::Object(keywords) = body {
            schema::push(keywords, "allOf", note);
        }
    }
}

fn says_base64(field: &Value, definitions: &Definitions) -> bool {
    let mut reached = definitions.reachable(field).into_iter();
    reached.any(|part| part["contentEncoding"] == "base64")
}
