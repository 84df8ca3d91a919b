//! A request as `reach check --format json` gives it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::Serialize;

use super::Request;

/// The HTTP request for the call, without credentials.
#[derive(Serialize, JsonSchema)]
pub struct RequestJson<'a> {
    method: &'a str,
    /// The encoded path and query. Append it to the API's base URL as it is.
    path: &'a str,
    /// By lower-case name.
    headers: &'a BTreeMap<String, String>,
    /// The body, if it is text. Send it as UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<&'a str>,
    /// The body, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    body_base64: Option<String>,
}

impl<'a> From<&'a Request> for RequestJson<'a> {
    fn from(request: &'a Request) -> RequestJson<'a> {
        let mut json = RequestJson {
            method: request.method.as_str(),
            path: &request.path,
            headers: &request.headers,
            body: None,
            body_base64: None,
        };
        if let Some(bytes) = &request.body {
            match str::from_utf8(bytes) {
                Ok(text) => json.body = Some(text),
                Err(_) => json.body_base64 = Some(STANDARD.encode(bytes)),
            }
        }
        json
    }
}
