//! HTTP as the gateway uses it: no redirect, no retry, no proxy, and a limit on what is read.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Mutex, PoisonError};

use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;

use crate::diagnostic::{Failure, Result};

const MAX_JSON_BYTES: usize = 256 << 10;

/// Whether a client keeps a connection open for the next call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Connections {
    Kept,
    Fresh,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    connections: Connections,
    has_certificates: bool,
}

/// Each kind of client is made once, however many routes use it.
#[derive(Default)]
pub(super) struct Clients(Mutex<HashMap<Kind, Client>>);

impl Clients {
    /// A client for `urls`. Certificates are loaded only if one of them needs them.
    pub fn get<'a>(
        &self,
        urls: impl IntoIterator<Item = &'a String>,
        connections: Connections,
    ) -> Result<Client> {
        let is_plain = |url: &String| url.starts_with("http:");
        let kind = Kind {
            connections,
            has_certificates: !urls.into_iter().all(is_plain),
        };
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = made.get(&kind) {
            return Ok(client.clone());
        }
        let client = new(kind)?;
        made.insert(kind, client.clone());
        Ok(client)
    }
}

fn new(kind: Kind) -> Result<Client> {
    let idle_connections = match kind.connections {
        Connections::Kept => 128,
        Connections::Fresh => 0,
    };
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy()
        .user_agent(concat!("reach/", env!("CARGO_PKG_VERSION")))
        .pool_max_idle_per_host(idle_connections);
    if !kind.has_certificates {
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        let message = format!("cannot set up HTTP: {}", cause(error));
        let help = "install the system's CA certificates, or set `SSL_CERT_FILE`";
        Failure::new(message, help)
    })
}

/// What lies at the root of an error, such as a refused connection or a bad certificate.
///
/// The URL is left out, since its query may hold a key.
pub(super) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut root: &dyn Error = &error;
    while let Some(deeper) = root.source() {
        root = deeper;
    }
    root.to_string()
}

/// A response's body, unpacked.
pub(super) enum Body {
    Whole(Vec<u8>),
    /// The start of one that is longer than the limit, and at least as long as that.
    Long(Vec<u8>),
    /// It broke off, or could not be unpacked, for this cause.
    Broken(String),
}

/// Reads up to `limit` bytes, and up to `margin` more of a body that is longer.
pub(super) async fn read_body(mut response: Response, limit: usize, margin: usize) -> Body {
    let mut bytes: Vec<u8> = Vec::new();
    while bytes.len() <= limit.saturating_add(margin) {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => break,
            Err(error) => return Body::Broken(cause(error)),
        }
    }
    if bytes.len() > limit {
        Body::Long(bytes)
    } else {
        Body::Whole(bytes)
    }
}

/// For a server other than the API. An error completes a sentence that starts with that server.
pub(super) async fn send(request: RequestBuilder) -> Result<Response, String> {
    match request.send().await {
        Ok(response) => Ok(response),
        Err(error) if error.is_timeout() => Err("did not answer in time".to_owned()),
        Err(error) => Err(format!("could not be reached: {}", cause(error))),
    }
}

pub(super) struct JsonAnswer {
    pub status: StatusCode,
    /// Null if the body is no JSON, or too long.
    pub json: Value,
}

/// As [`send`], and reads the body.
pub(super) async fn ask_for_json(request: RequestBuilder) -> Result<JsonAnswer, String> {
    let response = send(request).await?;
    let status = response.status();
    let json = match read_body(response, MAX_JSON_BYTES, 0).await {
        Body::Whole(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
        Body::Long(_) => Value::Null,
        Body::Broken(cause) => return Err(format!("broke off its answer: {cause}")),
    };
    Ok(JsonAnswer { status, json })
}
