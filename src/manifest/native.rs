//! reach's own manifest format.

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter};
use serde_json::{Map, Serializer, Value};

use super::rendered::Rendered;
use crate::acc::Risk;
use crate::exposure::Offer;
use crate::openapi::{METHODS, Place};
use crate::policy::{Matching, Route, Trusted};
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

/// What a host must enforce.
#[derive(Serialize, JsonSchema)]
pub(super) struct Governance<'a> {
    risk: Risk,
    readonly: bool,
    idempotent: bool,
    subject_required: bool,
    sensitive: bool,
    approval: Approval<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate_limit: Option<RateLimit<'a>>,
    /// Inputs that the host fills from trusted context.
    bound: Vec<BoundJson>,
}

#[derive(Serialize, JsonSchema)]
struct Approval<'a> {
    /// Also true where the route's `hold_at_risk` applies.
    required: bool,
    when: Vec<When<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct When<'a> {
    param: &'a str,
    op: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    /// A JSON Pointer into the arguments.
    pointer: String,
}

#[derive(Serialize, JsonSchema)]
struct RateLimit<'a> {
    count: u64,
    window: &'a str,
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
pub(super) struct BoundJson {
    r#in: Place,
    /// Dotted, for a nested property.
    name: String,
    from: Trusted,
}

#[derive(Serialize, JsonSchema)]
struct Source<'a> {
    /// Relative to the project file.
    spec: &'a str,
    pointer: String,
    operation_id: Option<&'a str>,
}

pub(super) fn bound(offer: &Offer<'_>) -> Vec<BoundJson> {
    offer
        .bound
        .iter()
        .map(|bound| BoundJson {
            r#in: bound.argument.place,
            name: bound.input(),
            from: bound.from,
        })
        .collect()
}

pub(super) fn governance<'a>(offer: &Offer<'a>) -> Governance<'a> {
    let (declaration, interface) = (offer.tool.declaration, offer.tool.interface);
    let when = interface.rules.iter().map(|rule| When {
        param: &rule.condition.param,
        op: rule.condition.operator.name(),
        value: rule.condition.value.as_ref(),
        label: rule.condition.label.as_deref(),
        pointer: value::pointer(&rule.path),
    });
    Governance {
        risk: interface.risk,
        readonly: interface.is_readonly,
        idempotent: declaration.is_idempotent,
        subject_required: offer.needs_subject(),
        sensitive: declaration.is_sensitive,
        approval: Approval {
            required: offer.is_always_held(),
            when: when.collect(),
            prompt: declaration.prompt.as_deref(),
        },
        timeout_ms: declaration.timeout_ms,
        rate_limit: declaration.rate_limit.as_ref().map(|rate| RateLimit {
            count: rate.count,
            window: &rate.window.text,
        }),
        bound: bound(offer),
    }
}

/// The keys under a path item that lead to the operation for `method`.
pub(super) fn method_keys(method: &str) -> Vec<&str> {
    METHODS
        .into_iter()
        .find(|fixed| fixed.to_uppercase() == method)
        .map_or_else(|| vec!["additionalOperations", method], |fixed| vec![fixed])
}

fn tool<'a>(offer: &Offer<'a>) -> ToolJson<'a> {
    let (operation, interface) = (offer.tool.operation, offer.tool.interface);
    let bindings = offer.arguments().map(|argument| {
        let (style, explode) = argument
            .style
            .map(|style| (<&str>::from(style.name), style.explode))
            .unzip();
        (
            argument.name.as_str(),
            Binding {
                r#in: argument.place,
                name: argument.input.as_deref(),
                style,
                explode,
            },
        )
    });
    let pointer = value::pointer(
        ["paths", &operation.path]
            .into_iter()
            .chain(method_keys(&operation.method)),
    );
    ToolJson {
        name: &operation.name,
        description: &interface.description,
        scope: &offer.tool.declaration.scope,
        method: &operation.method,
        path: &operation.path,
        content_type: interface
            .arguments
            .body
            .as_ref()
            .map(|body| body.media_type.as_str()),
        deprecated: interface.deprecated.is_some(),
        governance: governance(offer),
        input_schema: offer.input_schema(),
        bindings: bindings.collect(),
        source: Source {
            spec: &operation.spec.name,
            pointer,
            operation_id: operation.id.as_deref(),
        },
        capability: &offer.tool.declaration.written,
        extensions: operation.extensions(),
    }
}

pub(super) fn render<'a>(
    project: &Project,
    route: &'a Route,
    has_subject: bool,
    offers: &[Offer<'a>],
) -> Rendered {
    // Each tool is written out at once, so that threads share the work and its memory serves the next.
    let written = |buffer: &mut Vec<u8>, offer: &Offer<'a>| {
        let tool = tool(offer);
        let compact = write(buffer, &tool, CompactFormatter);
        let measures = (value::sha256(compact), compact.len());
        (
            measures,
            String::from_utf8(write(buffer, &tool, item_formatter()).to_vec()).unwrap_or_default(),
        )
    };
    let ((hashes, sizes), tools): ((Vec<String>, Vec<usize>), Vec<String>) = offers
        .par_iter()
        .with_min_len(64)
        .map_init(Vec::new, written)
        .unzip();
    let digest = format!("sha256:{}", value::sha256(hashes.concat()));
    let manifest = ManifestJson {
        manifest_version: 1,
        route: &route.name,
        matching: project.policy.matching,
        with_subject: has_subject,
        digest,
        tools: Vec::new(),
    };
    Rendered {
        text: with_items(value::pretty(&manifest), &tools),
        sizes,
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

/// Fills the empty list that ends an indented JSON object with items that are already written.
fn with_items(mut text: String, items: &[String]) -> String {
    let Some(end) = text.rfind(']').filter(|_| !items.is_empty()) else {
        return text;
    };
    text.truncate(end);
    text.reserve(
        items
            .iter()
            .map(|item| item.len() + 2 * ITEM_INDENT.len())
            .sum(),
    );
    for (index, item) in items.iter().enumerate() {
        text.extend([if index > 0 { "," } else { "" }, ITEM_INDENT, item]);
    }
    text + "\n  ]\n}\n"
}
