//! One line from the client, read so that every request with an id gets an answer.

use std::collections::BTreeMap;

use jiter::Jiter;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

/// The one key of a call's arguments once they are protected.
pub(super) const AS_WRITTEN: &str = "as_written";

pub(super) enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    /// It cannot be read, and this line is the answer.
    Refused(String),
    /// A blank line, a response, or a notification that cannot be read.
    Ignored,
}

/// A message whose members are still text, which may hold half a surrogate pair.
type Envelope<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
struct CallParams<'a> {
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

pub(super) fn read(line: &[u8]) -> Incoming {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    if line.trim_ascii().is_empty() {
        return Incoming::Ignored;
    }
    let envelope: Envelope<'_> = match serde_json::from_slice(line) {
        Ok(envelope) => envelope,
        Err(error) => return unreadable(line, &format!("this is no JSON-RPC message: {error}")),
    };

    // The server asks the client nothing, so it has no use for a response.
    let has = |key: &str| envelope.contains_key(key);
    if !has("method") && (has("result") || has("error")) {
        return Incoming::Ignored;
    }
    let id = envelope.get("id");
    match (parse(&envelope), id) {
        (Ok(request @ JsonRpcMessage::Request(_)), _) => Incoming::Message(Box::new(request)),
        (Ok(other), None) => Incoming::Message(Box::new(other)),
        (Err(_), None) => Incoming::Ignored,
        (Ok(_) | Err(_), Some(id)) => {
            let why = "this request is malformed, or holds half a surrogate pair";
            Incoming::Refused(error_line(id.get(), ErrorCode::INVALID_REQUEST, why))
        }
    }
}

/// The answer to a line that is not JSON, under its id if that comes before the fault.
pub(super) fn unreadable(line: &[u8], why: &str) -> Incoming {
    let id = leading_id(line).unwrap_or("null");
    Incoming::Refused(error_line(id, ErrorCode::PARSE_ERROR, why))
}

fn leading_id(line: &[u8]) -> Option<&str> {
    // Python writes `NaN` into JSON unless it is told not to.
    let mut reader = Jiter::new(line).with_allow_inf_nan();
    let mut is_id = reader.next_object().ok()?? == "id";
    while !is_id {
        reader.next_skip().ok()?;
        is_id = reader.next_key().ok()?? == "id";
    }
    let start = reader.current_index();
    reader.next_skip().ok()?;
    let id: &RawValue = serde_json::from_slice(reader.slice_to_current(start)).ok()?;
    Some(id.get())
}

/// `id` is JSON text.
pub(super) fn error_line(id: &str, code: ErrorCode, message: &str) -> String {
    let error = json!({"code": code, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}

fn parse(envelope: &Envelope<'_>) -> serde_json::Result<ClientJsonRpcMessage> {
    let mut members = envelope.clone();
    let protected;
    if let (Some(method), Some(params)) = (envelope.get("method"), envelope.get("params"))
        && serde_json::from_str::<String>(method.get())? == "tools/call"
    {
        protected = protect_arguments(params)?;
        members.insert("params".to_owned(), &protected);
    }
    serde_json::from_str(&serde_json::to_string(&members)?)
}

/// rmcp keeps only the last of a repeated key, which the decision must see. So the arguments of a
/// call reach it as one string.
fn protect_arguments(params: &RawValue) -> serde_json::Result<Box<RawValue>> {
    let CallParams { arguments } = serde_json::from_str(params.get())?;
    let written = arguments.map_or("{}", RawValue::get);
    let protected = serde_json::value::to_raw_value(&json!({AS_WRITTEN: written}))?;

    let mut members: Envelope<'_> = serde_json::from_str(params.get())?;
    members.insert("arguments".to_owned(), &protected);
    serde_json::value::to_raw_value(&members)
}
