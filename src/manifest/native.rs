//! reach's own manifest format.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::adapt::Lost;
use super::governance::{Governance, governance};
use super::rendered::{Losses, Tally};
use super::stream::{Frame, Written, batches};
use super::vast::{InputSchema, InputSchemas, WithShared};
use crate::contract::Contract;
use crate::exposure::Offer;
use crate::openapi::{METHODS, Place};
use crate::policy::{Matching, Route};
use crate::project::Project;
use crate::value;

/// The digest comes before the tools that it covers. This many bytes of them wait in memory for it,
/// and the rest are made a second time.
const MAX_WAITING: usize = 64 << 20;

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
    #[schemars(with = "Value")]
    input_schema: WithShared<'a>,
    /// Where each argument goes in the request.
    bindings: BTreeMap<&'a str, Binding<'a>>,
    source: Source<'a>,
    /// The block as written.
    capability: Value,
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

fn tool<'a>(offer: &'a Offer<'_>, schema: &'a InputSchema<'_>) -> ToolJson<'a> {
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
        input_schema: WithShared {
            value: &schema.top,
            schema_at: &[],
            shared: &schema.shared,
        },
        bindings,
        source: Source {
            spec: &operation.spec.name,
            pointer: value::pointer(keys),
            operation_id: operation.id.as_deref(),
        },
        capability: operation.written_block(),
        extensions: operation.extensions(),
    }
}

/// One entry of `tools`, with the SHA-256 of its compact form.
struct Hashed {
    entry: Written,
    hash: String,
}

fn hashed(frame: &Frame, schemas: &InputSchemas, offer: &Offer<'_>) -> Hashed {
    let schema = schemas.of(offer);
    let tool = tool(offer, &schema);
    let compact = value::compact(&tool);
    Hashed {
        entry: Written {
            indented: frame.indent(&tool, compact.len()),
            size: compact.len(),
            losses: Losses::default(),
        },
        hash: value::sha256(compact),
    }
}

pub(super) fn write(
    project: &Project,
    route: &Route,
    has_subject: bool,
    offers: &[Offer<'_>],
    out: &mut dyn Write,
) -> io::Result<Tally> {
    let frame_with = |digest: &str| {
        Frame::around(offers, |entries| {
            let mut manifest = json!(ManifestJson {
                manifest_version: 1,
                route: &route.name,
                matching: project.policy.matching,
                with_subject: has_subject,
                digest: format!("sha256:{digest}"),
                tools: Vec::new(),
            });
            manifest["tools"] = entries.into();
            manifest
        })
    };
    let schemas = InputSchemas::new(project, |_| Lost::new());

    let without_digest = frame_with("");
    let mut hashes = String::new();
    let mut waiting: Vec<Written> = Vec::new();
    let mut bytes = 0;
    for batch in batches(offers) {
        let make = |offer| hashed(&without_digest, &schemas, offer);
        let entries: Vec<Hashed> = batch.par_iter().map(make).collect();
        for Hashed { entry, hash } in entries {
            hashes += &hash;
            bytes += entry.indented.len();
            if bytes <= MAX_WAITING {
                waiting.push(entry);
            }
        }
    }

    let frame = frame_with(&value::sha256(hashes));
    let mut list = frame.open(out)?;
    let rest = &offers[waiting.len()..];
    for entry in waiting {
        list.add(entry)?;
    }
    list.add_each(rest, |offer| {
        frame.written(&tool(offer, &schemas.of(offer)), Losses::default())
    })?;
    list.close()
}
