//! Sends a request once, follows no redirect, and says honestly what is known of the outcome.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, Url};

use super::ledger::Ending;
use super::request::Request;
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{GatewaySettings, HeaderSource, Headers, check_url};

const MAX_RESPONSE_BYTES: usize = 256 << 10;
/// A shorter value is more likely to be a flag than a secret, and hiding it would mangle responses.
const SHORTEST_SECRET: usize = 8;

pub(super) fn client(needs_tls: bool, reuses_connections: bool) -> Result<Client> {
    let builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .no_proxy();
    let builder = builder
        .user_agent(concat!("reach/", env!("CARGO_PKG_VERSION")))
        .pool_max_idle_per_host(if reuses_connections { 8 } else { 0 });
    let builder = if needs_tls {
        builder
    } else {
        builder.tls_certs_only([])
    };
    builder.build().map_err(|error| {
        Failure::new(
            format!("cannot set up HTTP: {error}"),
            "install the system's CA certificates",
        )
    })
}

pub(super) fn resolve_headers(headers: &Headers) -> Result<HeaderMap> {
    let resolve = |(name, source): (&String, &HeaderSource)| {
        let text = match source {
            HeaderSource::Literal(text) => text.clone(),
            HeaderSource::Environment(variable) => {
                let unset = || {
                    Failure::new(
                        format!("the environment variable `{variable}` is not set"),
                        format!("set it to the whole value of the `{name}` header"),
                    )
                };
                std::env::var(variable)
                    .ok()
                    .filter(|text| !text.trim().is_empty())
                    .ok_or_else(unset)?
            }
        };
        let invalid = || {
            Failure::new(
                format!("the header `{name}` or its value is not valid in HTTP"),
                "remove line breaks and other control characters",
            )
        };
        let mut value = HeaderValue::from_str(text.trim()).map_err(|_| invalid())?;
        value.set_sensitive(
            matches!(source, HeaderSource::Environment(_)) || name == "authorization",
        );
        Ok((HeaderName::try_from(name).map_err(|_| invalid())?, value))
    };
    headers.iter().map(resolve).collect()
}

/// The body, cut at the limit, and whether that is all of it.
pub(super) async fn read_capped(mut response: Response) -> (Vec<u8>, bool) {
    let mut body: Vec<u8> = Vec::new();
    while body.len() <= MAX_RESPONSE_BYTES {
        match response.chunk().await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            end => return (body, end.is_ok()),
        }
    }
    body.truncate(MAX_RESPONSE_BYTES);
    (body, false)
}

pub(super) struct Upstreams {
    shared: String,
    /// By upstream.
    credentials: BTreeMap<String, HeaderMap>,
    reads: Client,
    /// Opens a connection for each call, since a kept one that had just closed would leave the outcome unknown.
    writes: Client,
}

impl Upstreams {
    pub fn new(
        settings: &GatewaySettings,
        chosen: Option<&str>,
        offers: &[Offer<'_>],
    ) -> Result<Upstreams> {
        let shared = chosen
            .map(check_url)
            .transpose()?
            .or_else(|| settings.upstream.clone());
        let origin = |url: &str| {
            Url::parse(url).map(|url| url.origin()).map_err(|error| {
                Failure::new(
                    format!("`{url}` is not a URL: {error}"),
                    "correct the upstream",
                )
            })
        };
        let mut credentials: BTreeMap<String, HeaderMap> = BTreeMap::new();
        for offer in offers {
            let none = || {
                Failure::new(
                    "there is no upstream to send calls to",
                    "pass `--upstream`, or set `gateway.upstream`; a spec's `servers` are never used",
                )
            };
            let upstream = offer
                .tool
                .operation
                .spec
                .upstream
                .as_ref()
                .or(shared.as_ref())
                .ok_or_else(none)?;
            if !credentials.contains_key(upstream) {
                // The gateway's credentials are for its own upstream, and never go to a vendor's.
                let is_own = origin(upstream)? == origin(shared.as_ref().unwrap_or(upstream))?;
                let headers = settings
                    .spec_headers
                    .get(upstream)
                    .or(is_own.then_some(&settings.headers));
                credentials.insert(
                    upstream.clone(),
                    headers
                        .map(resolve_headers)
                        .transpose()?
                        .unwrap_or_default(),
                );
            }
        }
        let needs_tls = credentials.keys().any(|url| url.starts_with("https"));
        Ok(Upstreams {
            shared: shared.unwrap_or_default(),
            credentials,
            reads: client(needs_tls, true)?,
            writes: client(needs_tls, false)?,
        })
    }

    pub fn url_for<'a>(&'a self, offer: &Offer<'a>) -> &'a str {
        offer
            .tool
            .operation
            .spec
            .upstream
            .as_ref()
            .unwrap_or(&self.shared)
    }

    /// How the call ended, and what to tell the agent.
    pub async fn send(&self, offer: &Offer<'_>, request: Request) -> (Ending, String) {
        let is_write = !offer.tool.interface.is_readonly;
        let credentials = self
            .credentials
            .get(self.url_for(offer))
            .cloned()
            .unwrap_or_default();
        let secrets = secrets(&credentials);
        let builder = request.prepare(
            if is_write { &self.writes } else { &self.reads },
            credentials,
        );
        let lost = if is_write {
            Ending::Unknown
        } else {
            Ending::Failed
        };
        let response = match builder
            .timeout(Duration::from_millis(offer.tool.declaration.timeout()))
            .send()
            .await
        {
            Ok(response) => response,
            Err(error) if error.is_connect() || error.is_builder() => {
                return (
                    Ending::Failed,
                    "The API could not be reached, so nothing was sent.".to_owned(),
                );
            }
            Err(error) if error.is_timeout() => {
                return (lost, "The API did not answer in time.".to_owned());
            }
            Err(_) => return (lost, "The connection to the API broke.".to_owned()),
        };
        let status = response.status();
        let (body, is_whole) = read_capped(response).await;
        let text = match String::from_utf8_lossy(&body) {
            text if text.contains('\0') => format!("({} bytes of binary data)", body.len()),
            text => secrets.iter().fold(text.into_owned(), |text, secret| {
                text.replace(secret, "[redacted]")
            }),
        };
        let text = if is_whole {
            text
        } else {
            format!(
                "{text}\n(The response was truncated after {} bytes.)",
                body.len()
            )
        };
        let text = if status.is_success() && !text.is_empty() {
            text
        } else {
            format!("HTTP {status}.\n{text}").trim_end().to_owned()
        };
        // These come from a proxy that lost the API in mid-call.
        let is_lost = is_write && matches!(status.as_u16(), 502 | 504);
        (
            if is_lost {
                Ending::Unknown
            } else {
                Ending::Answered {
                    status: status.as_u16(),
                }
            },
            text,
        )
    }
}

/// The tokens in credentials, which an API may echo and a model must not read.
fn secrets(credentials: &HeaderMap) -> Vec<String> {
    let values = credentials
        .values()
        .filter(|value| value.is_sensitive())
        .filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
    values
        .filter(|token| token.len() >= SHORTEST_SECRET)
        .map(str::to_owned)
        .collect()
}
