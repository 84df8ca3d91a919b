//! Sends a request once, follows no redirect, and says honestly what is known of the outcome.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response};
use url::{Origin, Url};

use super::ledger::Ending;
use super::request::Request;
use crate::contract::{Terms, Upstream};
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{GatewaySettings, HeaderSource, Headers};

const MAX_RESPONSE_BYTES: usize = 256 << 10;
/// A shorter value is more likely to be a flag than a secret, and hiding it would mangle responses.
const SHORTEST_SECRET: usize = 8;

/// Whether a client keeps a connection open for the next call.
#[derive(Clone, Copy)]
pub(super) enum Connections {
    Kept,
    Fresh,
}

/// A client for `urls`. Certificates are loaded only if one of them needs them.
pub(super) fn client<'a>(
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
        let message = format!("cannot set up HTTP: {error}");
        Failure::new(message, "install the system's CA certificates")
    })
}

pub(super) fn resolve_headers(headers: &Headers) -> Result<HeaderMap> {
    let mut resolved = HeaderMap::new();
    for (name, source) in headers {
        let text = match source {
            HeaderSource::Literal(text) => text.clone(),
            HeaderSource::Environment(variable) => from_environment(variable, name)?,
        };
        let (Ok(header), Ok(mut value)) = (
            HeaderName::try_from(name),
            HeaderValue::from_str(text.trim()),
        ) else {
            return Err(Failure::new(
                format!("the header `{name}` or its value is not valid in HTTP"),
                "remove line breaks and other control characters",
            ));
        };
        let is_secret = matches!(source, HeaderSource::Environment(_)) || name == "authorization";
        value.set_sensitive(is_secret);
        resolved.insert(header, value);
    }
    Ok(resolved)
}

fn from_environment(variable: &str, header: &str) -> Result<String> {
    match std::env::var(variable) {
        Ok(text) if !text.trim().is_empty() => Ok(text),
        _ => Err(Failure::new(
            format!("the environment variable `{variable}` is not set"),
            format!("set it to the whole value of the `{header}` header"),
        )),
    }
}

/// A response's body, cut at the limit.
pub(super) struct Body {
    pub bytes: Vec<u8>,
    pub is_whole: bool,
}

pub(super) async fn read_capped(mut response: Response) -> Body {
    let mut bytes: Vec<u8> = Vec::new();
    let mut is_whole = false;
    while bytes.len() <= MAX_RESPONSE_BYTES {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => {
                is_whole = true;
                break;
            }
            Err(_) => break,
        }
    }
    bytes.truncate(MAX_RESPONSE_BYTES);
    Body { bytes, is_whole }
}

/// How a call ended, and what to tell the agent.
pub(super) struct Reply {
    pub ending: Ending,
    pub text: String,
}

/// The APIs that the gateway calls, and its credentials for each.
pub(super) struct Upstreams {
    /// The gateway's own, for the specs that have none.
    shared: Option<Upstream>,
    /// By a spec's own upstream, so that a spec with none never gets another spec's.
    credentials: BTreeMap<Option<Upstream>, HeaderMap>,
    reads: Client,
    /// Opens a connection for each call. A kept one that had just closed would leave the outcome
    /// unknown.
    writes: Client,
}

impl Upstreams {
    pub fn new(settings: &GatewaySettings, offers: &[Offer<'_>]) -> Result<Upstreams> {
        let mut credentials: BTreeMap<Option<Upstream>, HeaderMap> = BTreeMap::new();
        let mut urls: Vec<&String> = Vec::new();
        for offer in offers {
            let own = &offer.contract.terms.endpoint.upstream;
            let Some(upstream) = own.as_ref().or(settings.upstream.as_ref()) else {
                return Err(Failure::new(
                    "there is no upstream to send calls to",
                    "pass `--upstream`, or set `gateway.upstream`; \
                     a spec's `servers` are never used",
                ));
            };
            if !credentials.contains_key(own) {
                let headers = match own {
                    Some(own) => credentials_for_spec(own, settings)?,
                    None => resolve_headers(&settings.headers)?,
                };
                credentials.insert(own.clone(), headers);
                urls.push(url_of(upstream)?);
            }
        }
        Ok(Upstreams {
            shared: settings.upstream.clone(),
            reads: client(urls.iter().copied(), Connections::Kept)?,
            writes: client(urls, Connections::Fresh)?,
            credentials,
        })
    }

    /// Each visible tool has a URL, or the gateway would not have started. An empty one sends
    /// nothing.
    pub fn url_for<'a>(&'a self, terms: &'a Terms) -> &'a str {
        match terms.endpoint.upstream.as_ref().or(self.shared.as_ref()) {
            Some(Upstream::Url(url)) => url,
            Some(Upstream::Environment(_)) | None => "",
        }
    }

    pub async fn send(&self, terms: &Terms, request: Request) -> Reply {
        let credentials = self.credentials.get(&terms.endpoint.upstream);
        let credentials = credentials.cloned().unwrap_or_default();
        let secrets = secrets(&credentials);
        let client = if terms.is_readonly {
            &self.reads
        } else {
            &self.writes
        };
        let timeout = Duration::from_millis(terms.timeout());
        let response = match request
            .prepare(client, credentials)
            .timeout(timeout)
            .send()
            .await
        {
            Ok(response) => response,
            Err(error) => return unanswered(&error, terms),
        };

        let status = response.status();
        let mut text = readable(&read_capped(response).await, &secrets);
        if !status.is_success() || text.is_empty() {
            text = format!("HTTP {status}.\n{text}").trim_end().to_owned();
        }
        let ending = match status.as_u16() {
            // These come from a proxy that lost the API in mid-call.
            502 | 504 if !terms.is_readonly => Ending::Unknown,
            status => Ending::Answered { status },
        };
        Reply { ending, text }
    }
}

/// For a spec with its own upstream: its headers, or else the gateway's if the server is the same.
///
/// So `gateway.headers` never go to a vendor, and with no `gateway.upstream` they go nowhere.
fn credentials_for_spec(upstream: &Upstream, settings: &GatewaySettings) -> Result<HeaderMap> {
    let server = origin(url_of(upstream)?)?;
    if let Some(headers) = settings.spec_headers.get(upstream) {
        return resolve_headers(headers);
    }
    match &settings.upstream {
        Some(Upstream::Url(own)) if origin(own)? == server => resolve_headers(&settings.headers),
        Some(_) | None => Ok(HeaderMap::new()),
    }
}

/// The variables that are set have been read by now, so one that is left is not set.
fn url_of(upstream: &Upstream) -> Result<&String> {
    match upstream {
        Upstream::Url(url) => Ok(url),
        Upstream::Environment(variable) => Err(Failure::new(
            format!("the environment variable `{variable}` is not set"),
            "set it to the base URL of the API",
        )),
    }
}

fn origin(url: &str) -> Result<Origin> {
    match Url::parse(url) {
        Ok(url) => Ok(url.origin()),
        Err(error) => {
            let message = format!("`{url}` is not a URL: {error}");
            Err(Failure::new(message, "correct the upstream"))
        }
    }
}

/// A write that may have arrived has an unknown outcome. A read has merely failed.
fn unanswered(error: &reqwest::Error, terms: &Terms) -> Reply {
    if error.is_connect() || error.is_builder() {
        return Reply {
            ending: Ending::Failed,
            text: "The API could not be reached, so nothing was sent.".to_owned(),
        };
    }
    let ending = if terms.is_readonly {
        Ending::Failed
    } else {
        Ending::Unknown
    };
    let text = if error.is_timeout() {
        "The API did not answer in time."
    } else {
        "The connection to the API broke."
    };
    Reply {
        ending,
        text: text.to_owned(),
    }
}

/// A body as the model may read it.
fn readable(body: &Body, secrets: &[String]) -> String {
    let length = body.bytes.len();
    let mut text = String::from_utf8_lossy(&body.bytes).into_owned();
    if text.contains('\0') {
        text = format!("({length} bytes of binary data)");
    }
    for secret in secrets {
        text = text.replace(secret, "[redacted]");
    }
    if !body.is_whole {
        text += &format!("\n(The response was truncated after {length} bytes.)");
    }
    text
}

/// The tokens in credentials, which an API may echo and a model must not read.
fn secrets(credentials: &HeaderMap) -> Vec<String> {
    let mut secrets = Vec::new();
    for value in credentials.values() {
        // In `Bearer abc`, the last word.
        if value.is_sensitive()
            && let Ok(text) = value.to_str()
            && let Some(token) = text.rsplit(' ').next()
            && token.len() >= SHORTEST_SECRET
        {
            secrets.push(token.to_owned());
        }
    }
    secrets
}
