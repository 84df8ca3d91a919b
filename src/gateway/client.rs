//! HTTP as the gateway uses it: no redirect, no retry, no proxy, and a limit on what is read.

use std::error::Error;

use reqwest::{Client, Response};

use crate::diagnostic::{Failure, Result};

/// Whether a client keeps a connection open for the next call.
#[derive(Clone, Copy)]
pub(super) enum Connections {
    Kept,
    Fresh,
}

/// A client for `urls`. Certificates are loaded only if one of them needs them.
pub(super) fn new<'a>(
    urls: impl IntoIterator<Item = &'a String>,
    connections: Connections,
) -> Result<Client> {
    let idle_connections = match connections {
        Connections::Kept => 8,
        Connections::Fresh => 0,
    };
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy()
        .user_agent(concat!("reach/", env!("CARGO_PKG_VERSION")))
        .pool_max_idle_per_host(idle_connections);
    if !urls.into_iter().any(|url| url.starts_with("https")) {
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
