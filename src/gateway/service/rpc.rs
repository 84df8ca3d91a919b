//! One MCP message over Streamable HTTP, in the revision with a handshake and the one without.
//!
//! There are no sessions and no streams: each POST has one message, and gets one answer.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::rejection::json_response;

/// The revision in which each request names its version.
const MODERN: &str = "2026-07-28";
/// Those that begin with `initialize`, the latest first. They differ in nothing that tools use.
const LEGACY: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];

/// An id is sent back, and waits in memory until the caller reads it.
const MAX_ID_BYTES: usize = 256;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;

pub(super) enum Message<'a> {
    /// A notification or a response. That includes a cancellation, since ids are not unique across
    /// callers.
    Ignored,
    Request {
        id: &'a RawValue,
        asks: Asks<'a>,
    },
}

pub(super) enum Asks<'a> {
    /// The result is the same for every route and caller.
    Constant(Value),
    ToolList,
    /// The arguments stay as they were written, since the decision must see a repeated key.
    Call {
        tool: String,
        arguments: &'a str,
    },
}

/// A JSON-RPC error.
pub(super) struct RpcError {
    status: StatusCode,
    /// As JSON; none if it could not be read.
    id: Option<String>,
    error: Box<Value>,
}

/// These structs refuse a key that is repeated.
#[derive(Deserialize)]
struct Envelope<'a> {
    jsonrpc: Option<String>,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Params<'a> {
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(rename = "protocolVersion")]
    offered_version: Option<String>,
    #[serde(borrow, rename = "_meta")]
    meta: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<String>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
}

/// Tells null from a key that is left out.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Era {
    Legacy,
    Modern,
}

pub(super) fn read<'a>(headers: &HeaderMap, body: &'a [u8]) -> Result<Message<'a>, RpcError> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let whole: &RawValue = serde_json::from_slice(body)
        .map_err(|_| RpcError::new(PARSE_ERROR, "the body is not JSON"))?;
    let malformed = || RpcError::new(INVALID_REQUEST, "the body is not one JSON-RPC message");
    let envelope: Envelope<'_> = object(whole).ok_or_else(malformed)?;
    if envelope.jsonrpc.as_deref() != Some("2.0") {
        return Err(malformed());
    }

    let Some(method) = &envelope.method else {
        let is_response = envelope.result.is_some() || envelope.error.is_some();
        return if is_response {
            ignore(headers)
        } else {
            Err(malformed())
        };
    };
    let Some(id) = envelope.id else {
        return ignore(headers);
    };
    if !is_id(id) {
        return Err(malformed());
    }
    match ask(headers, method, envelope.params) {
        Ok(asks) => Ok(Message::Request { id, asks }),
        Err(error) => Err(RpcError {
            id: Some(id.get().to_owned()),
            ..error
        }),
    }
}

/// For a notification or a response, of which only the protocol version is checked.
fn ignore<'a>(headers: &HeaderMap) -> Result<Message<'a>, RpcError> {
    match header(headers, "mcp-protocol-version")? {
        Some(version) if !versions().contains(&&*version) => Err(unsupported(&version)),
        Some(_) | None => Ok(Message::Ignored),
    }
}

/// A struct would also be read from a list of its fields.
fn object<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Option<T> {
    if !json.get().starts_with('{') {
        return None;
    }
    serde_json::from_str(json.get()).ok()
}

fn is_id(id: &RawValue) -> bool {
    let starts_text_or_number = |c: char| c == '"' || c == '-' || c.is_ascii_digit();
    id.get().starts_with(starts_text_or_number) && id.get().len() <= MAX_ID_BYTES
}

fn ask<'a>(
    headers: &HeaderMap,
    method: &str,
    params: Option<&'a RawValue>,
) -> Result<Asks<'a>, RpcError> {
    let invalid = |message| RpcError::new(INVALID_PARAMS, message);
    let params: Params<'_> = match params {
        Some(params) => object(params).ok_or_else(|| invalid("the params are malformed"))?,
        None => Params::default(),
    };
    let era = era(headers, method, &params)?;
    check_mirror(headers, "mcp-method", method, era)?;

    match (method, era) {
        ("initialize", Era::Legacy) => Ok(Asks::Constant(handshake(&params))),
        ("ping", Era::Legacy) => Ok(Asks::Constant(json!({}))),
        ("server/discover", Era::Modern) => Ok(Asks::Constant(discovery())),
        ("tools/list", _) => Ok(Asks::ToolList),
        ("tools/call", _) => {
            let tool = params
                .name
                .ok_or_else(|| invalid("the call has no `name`"))?;
            check_mirror(headers, "mcp-name", &tool, era)?;
            let arguments = params.arguments.map_or("{}", RawValue::get);
            Ok(Asks::Call { tool, arguments })
        }
        (_, _) => Err(RpcError {
            // To a legacy client, 404 says that its session has ended.
            status: match era {
                Era::Legacy => StatusCode::OK,
                Era::Modern => StatusCode::NOT_FOUND,
            },
            ..RpcError::new(METHOD_NOT_FOUND, "this server has only tools")
        }),
    }
}

fn era(headers: &HeaderMap, method: &str, params: &Params<'_>) -> Result<Era, RpcError> {
    let malformed = || RpcError::new(INVALID_PARAMS, "`_meta` is malformed");
    let meta: Meta<'_> = match params.meta {
        Some(meta) => object(meta).ok_or_else(malformed)?,
        None => Meta::default(),
    };
    let in_body = meta.version.as_deref();
    let in_header = header(headers, "mcp-protocol-version")?;
    if in_body.is_some() && in_body != in_header.as_deref() {
        return Err(mismatch("mcp-protocol-version"));
    }

    // The oldest revision had no such header.
    let version = in_header.as_deref().unwrap_or(LEGACY[0]);
    // A handshake may offer any version, and is answered with one that is spoken here.
    let is_handshake = method == "initialize" && in_body.is_none();
    if is_handshake || LEGACY.contains(&version) {
        return Ok(Era::Legacy);
    }
    if version != MODERN {
        return Err(unsupported(version));
    }
    if in_body.is_none() || meta.capabilities.is_none() {
        let message = "`_meta` must have the protocol version and the client's capabilities";
        return Err(RpcError::new(INVALID_PARAMS, message));
    }
    Ok(Era::Modern)
}

/// A proxy may act on the header, so it must say what the body does. A legacy client may omit it.
fn check_mirror(headers: &HeaderMap, name: &str, in_body: &str, era: Era) -> Result<(), RpcError> {
    let Some(mut in_header) = header(headers, name)? else {
        return match era {
            Era::Legacy => Ok(()),
            Era::Modern => Err(mismatch(name)),
        };
    };
    let encoded = in_header.strip_prefix("=?base64?");
    if name == "mcp-name"
        && let Some(encoded) = encoded.and_then(|rest| rest.strip_suffix("?="))
    {
        let bytes = STANDARD.decode(encoded).map_err(|_| mismatch(name))?;
        in_header = String::from_utf8(bytes).map_err(|_| mismatch(name))?;
    }
    if in_header != in_body {
        return Err(mismatch(name));
    }
    Ok(())
}

fn header(headers: &HeaderMap, name: &str) -> Result<Option<String>, RpcError> {
    let mut all = headers.get_all(name).iter();
    match (all.next().map(|value| value.to_str()), all.next()) {
        (None, _) => Ok(None),
        (Some(Ok(only)), None) => Ok(Some(only.to_owned())),
        (Some(_), _) => Err(mismatch(name)),
    }
}

fn mismatch(header: &str) -> RpcError {
    let message = format!("the header `{header}` must be sent once, and match the body");
    RpcError::new(HEADER_MISMATCH, &message)
}

fn unsupported(version: &str) -> RpcError {
    let mut unsupported = RpcError::new(UNSUPPORTED_VERSION, "Unsupported protocol version");
    unsupported.error["data"] = json!({"supported": versions(), "requested": version});
    unsupported
}

fn versions() -> Vec<&'static str> {
    [&[MODERN], LEGACY.as_slice()].concat()
}

fn server_info() -> Value {
    json!({"name": "reach", "version": env!("CARGO_PKG_VERSION")})
}

fn handshake(params: &Params<'_>) -> Value {
    let offered = params.offered_version.as_deref();
    let version = LEGACY.into_iter().find(|known| Some(*known) == offered);
    json!({
        "protocolVersion": version.unwrap_or(LEGACY[0]),
        "capabilities": {"tools": {}},
        "serverInfo": server_info(),
    })
}

fn discovery() -> Value {
    json!({
        "resultType": "complete",
        "supportedVersions": versions(),
        "capabilities": {"tools": {}},
        "ttlMs": 0,
        "cacheScope": "private",
        "_meta": {"io.modelcontextprotocol/serverInfo": server_info()},
    })
}

/// `result` is JSON text.
pub(super) fn respond(id: &RawValue, result: &str) -> Response {
    let body = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
    json_response(StatusCode::OK, body)
}

impl RpcError {
    fn new(code: i32, message: &str) -> RpcError {
        RpcError {
            status: StatusCode::BAD_REQUEST,
            id: None,
            error: Box::new(json!({"code": code, "message": message})),
        }
    }
}

impl IntoResponse for RpcError {
    fn into_response(self) -> Response {
        let error = self.error;
        let body = match self.id {
            Some(id) => format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#),
            None => format!(r#"{{"jsonrpc":"2.0","error":{error}}}"#),
        };
        json_response(self.status, body)
    }
}
