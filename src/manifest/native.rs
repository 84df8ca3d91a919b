//! reach's own manifest format.

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter};
use serde_json::{Map, Serializer, Value};

use super::governance::{Governance, governance};
use super::rendered::Rendered;
use crate::contract::Contract;
use crate::exposure::Offer;
use crate::openapi::{METHODS, Place};
use crate::policy::{Matching, Route};
use crate::project::Project;
use crate::value;

const ITEM_INDENT: &str = "\n    ";

/// The output of `reach manifest`. Values are the effective ones, with defaults and the route applied.
#[derive(Serialize, JsonSchema)]
pub struct ManifestJson<'a> {
    manifest_version: u32,
    route: &'a str,
    matching: Matching,
    with_subject: bool,
    /// SHA-256 over the joined hexadecimal SHA-256 of each entry of `tools`, as compact JSON.
    digest: String,
    /// Sorted by name.
    tools: Vec<ToolJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ToolJson<'a> {
    name: &'a str,
    description: &'a str,
    scope: &'a str,
    method: &'a str,
    path: &'a str,
    /// The request body's media type; null without a body.
    content_type: Option<&'a str>,
    deprecated: bool,
    #[serde(flatten)]
    governance: Governance<'a>,
    /// JSON Schema 2020-12 for the arguments.
    input_schema: Value,
    /// Where each argument goes in the request.
    bindings: BTreeMap<&'a str, Binding<'a>>,
    source: Source<'a>,
    /// The block as written.
    capability: &'a Value,
    /// The operation's other `x-` fields.
    extensions: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
struct Binding<'a> {
    r#in: Place,
    /// Absent where the argument is the whole body.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    style: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explode: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct Source<'a> {
    /// Relative to the project file.
    spec: &'a str,
    pointer: String,
    operation_id: Option<&'a str>,
}

/// The keys under a path item that lead to the operation for `method`.
pub(super) fn method_keys(method: &str) -> Vec<&str> {
    for fixed in METHODS {
        if fixed.to_uppercase() == method {
            return vec![fixed];
        }
    }
    vec!["additionalOperations", method]
}

fn tool<'a>(offer: &'a Offer<'_>) -> ToolJson<'a> {
    let Contract { terms, text, .. } = &*offer.contract;
    let operation = offer.tool.operation;

    let mut bindings = BTreeMap::new();
    for argument in terms.offered_arguments() {
        let binding = Binding {
            r#in: argument.place,
            name: argument.input.as_deref(),
            style: argument.style.map(|style| style.name.into()),
            explode: argument.style.map(|style| style.explode),
        };
        bindings.insert(argument.name.as_str(), binding);
    }
    let mut keys = vec!["paths", &operation.path];
    keys.extend(method_keys(&operation.method));
    let body = terms.arguments.body.as_ref();

    ToolJson {
        name: &text.name,
        description: &text.description,
        scope: &terms.scope,
        method: &terms.endpoint.method,
        path: &terms.endpoint.path,
        content_type: body.map(|body| body.media_type.as_str()),
        deprecated: offer.tool.interface.deprecated.is_some(),
        governance: governance(offer),
        input_schema: offer.input_schema(),
        bindings,
        source: Source {
            spec: &operation.spec.name,
            pointer: value::pointer(keys),
            operation_id: operation.id.as_deref(),
        },
        capability: &offer.tool.declaration.written,
        extensions: operation.extensions(),
    }
}

/// One entry of `tools`, written out.
struct Entry {
    indented: String,
    /// The SHA-256 and the length of its compact form.
    hash: String,
    size: usize,
}

fn entry(buffer: &mut Vec<u8>, offer: &Offer<'_>) -> Entry {
    let tool = tool(offer);
    let compact = write(buffer, &tool, CompactFormatter);
    let hash = value::sha256(compact);
    let size = compact.len();
    let indented = write(buffer, &tool, item_formatter()).to_vec();
    Entry {
        indented: String::from_utf8(indented).unwrap_or_default(),
        hash,
        size,
    }
}

pub(super) fn render(
    project: &Project,
    route: &Route,
    has_subject: bool,
    offers: &[Offer<'_>],
) -> Rendered {
    // Each tool is written out at once, so that threads share the work and one buffer serves many.
    let each = offers.par_iter().with_min_len(64);
    let entries: Vec<Entry> = each.map_init(Vec::new, entry).collect();

    let hashes: String = entries.iter().map(|entry| entry.hash.as_str()).collect();
    let manifest = ManifestJson {
        manifest_version: 1,
        route: &route.name,
        matching: project.policy.matching,
        with_subject: has_subject,
        digest: format!("sha256:{}", value::sha256(hashes)),
        tools: Vec::new(),
    };
    Rendered {
        text: with_entries(value::pretty(&manifest), &entries),
        sizes: entries.iter().map(|entry| entry.size).collect(),
    }
}

fn write<'a>(buffer: &'a mut Vec<u8>, tool: &ToolJson<'_>, formatter: impl Formatter) -> &'a [u8] {
    buffer.clear();
    // Memory takes every write, and each key is a string.
    _ = tool.serialize(&mut Serializer::with_formatter(&mut *buffer, formatter));
    buffer
}

/// Indents as if the manifest and its list of tools were already open.
fn item_formatter() -> PrettyFormatter<'static> {
    let mut formatter = PrettyFormatter::new();
    _ = formatter
        .begin_object(&mut io::sink())
        .and_then(|()| formatter.begin_array(&mut io::sink()));
    formatter
}

/// Fills the empty list that ends an indented JSON object with entries that are already written.
fn with_entries(mut text: String, entries: &[Entry]) -> String {
    if entries.is_empty() {
        return text;
    }
    let Some(end) = text.rfind(']') else {
        return text;
    };
    text.truncate(end);
    let room = |entry: &Entry| entry.indented.len() + 2 * ITEM_INDENT.len();
    text.reserve(entries.iter().map(room).sum());
    for (index, entry) in entries.iter().enumerate() {
        if index > 0 {
            text.push(',');
        }
        text.push_str(ITEM_INDENT);
        text.push_str(&entry.indented);
    }
    text + "\n  ]\n}\n"
}
