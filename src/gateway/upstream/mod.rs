//! Sends a request once, and says honestly what is known of the outcome.

mod reading;
mod returns;
pub(super) mod servers;

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_LENGTH, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use url::{Origin, Url};

use super::client::{self, Body, Clients, Connections};
use super::credentials::{CredentialSources, Credentials};
use super::ledger::{Delivery, Ending};
use super::secrets::Secrets;
use super::tokens::{self, Lent, Need, Tokens};
use super::{grant, log};
use crate::contract::{Contract, Terms, Upstream};
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{GatewaySettings, OAuth};
use crate::request::Request;
pub use reading::Content;
use reading::Reading;

/// How a call ended, and what to tell the agent.
pub(super) struct Reply {
    pub ending: Ending,
    pub content: Vec<Content>,
    pub is_error: bool,
}

/// What one call is sent with, and what must not come back from it.
pub(super) struct Access {
    credentials: Credentials,
    /// The access token among them, if there is one.
    lent: Option<Lent>,
    pub secrets: Secrets,
}

/// The APIs that the gateway calls, and its credentials for each.
pub(super) struct Upstreams {
    /// The gateway's own, for the specs that have none.
    shared: Option<Upstream>,
    /// By a spec's own upstream, so that a spec with none never gets another spec's.
    credentials: BTreeMap<Option<Upstream>, CredentialSources>,
    max_response_bytes: usize,
    reads: Client,
    /// Opens a connection for each call. A kept one that had just closed would leave the outcome
    /// unknown.
    writes: Client,
    token_client: Client,
}

impl Upstreams {
    pub fn new(
        settings: &GatewaySettings,
        offers: &[Offer<'_>],
        clients: &Clients,
    ) -> Result<Upstreams> {
        let mut credentials: BTreeMap<Option<Upstream>, CredentialSources> = BTreeMap::new();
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
                let sources = credentials_for(upstream, own.as_ref(), settings)?;
                sources.read(&mut Secrets::default())?;
                if let Some(oauth) = &sources.oauth {
                    grant::check(&oauth.client)?;
                }
                credentials.insert(own.clone(), sources);
                urls.push(url_of(upstream)?);
            }
        }
        let oauths = credentials.values().flat_map(|sources| &sources.oauth);
        let token_urls = oauths.map(|oauth| &oauth.token_url);
        Ok(Upstreams {
            token_client: clients.get(token_urls, Connections::Fresh)?,
            shared: settings.upstream.clone(),
            max_response_bytes: usize::try_from(settings.max_response_bytes).unwrap_or(usize::MAX),
            reads: clients.get(urls.iter().copied(), Connections::Kept)?,
            writes: clients.get(urls, Connections::Fresh)?,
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

    /// The credentials for a tool. Every upstream's are secret, since one API may hold another's.
    pub fn access(&self, terms: &Terms) -> Result<Access> {
        let mut access = Access {
            credentials: Credentials::default(),
            lent: None,
            secrets: Secrets::default(),
        };
        for (upstream, sources) in &self.credentials {
            // A file that cannot be read stops only the calls that need it.
            let read = sources.read(&mut access.secrets);
            if *upstream == terms.endpoint.upstream {
                access.credentials = read?;
            }
        }
        Ok(access)
    }

    /// Whether a caller's token is needed to get one for an API.
    pub fn exchange_tokens(&self) -> bool {
        let mut oauths = self.credentials.values().flat_map(|it| &it.oauth);
        oauths.any(|oauth| oauth.exchanges)
    }

    /// How the tool's API gives tokens, if it needs one.
    pub fn oauth_for(&self, terms: &Terms) -> Option<&OAuth> {
        let sources = self.credentials.get(&terms.endpoint.upstream)?;
        sources.oauth.as_ref()
    }

    /// Adds an access token to the credentials. False if there is none to be had.
    pub async fn add_token(&self, need: &Need<'_>, tokens: &Tokens, access: &mut Access) -> bool {
        let lent = match tokens.lend(&self.token_client, need).await {
            Ok(lent) => lent,
            Err(fault) => {
                tokens::report(need.oauth, &fault);
                return false;
            }
        };
        let Ok(header) = HeaderValue::from_str(&format!("Bearer {}", lent.token)) else {
            return false;
        };
        access.credentials.headers.insert(AUTHORIZATION, header);
        access.secrets.add(&lent.token);
        access.lent = Some(lent);
        true
    }

    pub async fn send(&self, contract: &Contract, request: Request, access: Access) -> Reply {
        let terms = &contract.terms;
        let upstream = self.url_for(terms);
        let Ok(url) = Url::parse(&format!("{upstream}{}", request.path)) else {
            return Reply::failed(
                Ending::NotSent,
                "The call makes no URL, so nothing was sent.",
            );
        };
        let response = match self
            .prepare(terms, request, url, access.credentials)
            .send()
            .await
        {
            Ok(response) => response,
            Err(error) => return unanswered(error, terms, upstream),
        };

        let status = response.status();
        if status == StatusCode::UNAUTHORIZED
            && let Some(lent) = &access.lent
        {
            lent.discard().await;
        }
        let headers = response.headers().clone();
        let margin = access.secrets.margin();
        let body = client::read_body(response, self.max_response_bytes, margin).await;
        let is_broken = matches!(body, Body::Broken(_));
        let ending = ending_of(terms, status, &headers, &body);
        let reading = Reading {
            status,
            headers: &headers,
            contract,
            secrets: &access.secrets,
            max_bytes: self.max_response_bytes,
        };
        Reply {
            ending,
            content: reading.content(body),
            is_error: is_broken || !status.is_success(),
        }
    }

    fn prepare(
        &self,
        terms: &Terms,
        request: Request,
        mut url: Url,
        credentials: Credentials,
    ) -> RequestBuilder {
        credentials.add_to_query(&mut url, &terms.arguments);
        let client = if terms.writes() {
            &self.writes
        } else {
            &self.reads
        };
        let needs_length = matches!(request.method, Method::POST | Method::PUT | Method::PATCH);

        let mut builder = client.request(request.method, url);
        for (name, value) in &request.headers {
            builder = builder.header(name, value.as_bytes());
        }
        // These replace any header of the same name that an argument set.
        builder = builder.headers(credentials.headers);
        builder = builder.timeout(Duration::from_millis(terms.timeout()));
        match request.body {
            Some(bytes) if !bytes.is_empty() => builder.body(bytes),
            Some(_) | None if needs_length => builder.header(CONTENT_LENGTH, "0"),
            Some(_) | None => builder,
        }
    }
}

impl Reply {
    pub fn failed(ending: Ending, text: impl Into<String>) -> Reply {
        Reply {
            ending,
            content: vec![Content::Text(text.into())],
            is_error: true,
        }
    }
}

/// What an answer proves of a call.
fn ending_of(terms: &Terms, status: StatusCode, headers: &HeaderMap, body: &Body) -> Ending {
    let code = status.as_u16();
    if !terms.writes() {
        return Ending::Answered { status: code };
    }

    // A server may fail after it has committed, and a proxy may lose the API in mid-call.
    let says_nothing_was_done = status == StatusCode::NOT_IMPLEMENTED
        || (status == StatusCode::SERVICE_UNAVAILABLE && headers.contains_key(RETRY_AFTER));
    if status.is_server_error() && !says_nothing_was_done {
        return Ending::Unknown { status: Some(code) };
    }

    // A 303 says that the write took effect, and the agent reads it as an error.
    let is_applied = status.is_success() || status == StatusCode::SEE_OTHER;
    if !is_applied || terms.is_idempotent {
        return Ending::Answered { status: code };
    }
    let delivery = if status.is_success() && !matches!(body, Body::Broken(_)) {
        Delivery::Pending
    } else {
        Delivery::Lost
    };
    Ending::Applied {
        status: code,
        delivery,
    }
}

/// A write that may have arrived has an unknown outcome. A read has merely failed.
fn unanswered(error: reqwest::Error, terms: &Terms, upstream: &str) -> Reply {
    let never_left = error.is_connect() || error.is_builder();
    let is_late = error.is_timeout();
    let cause = client::cause(error);
    log::fault(&format!("a call to {upstream} failed: {cause}"));

    if never_left {
        let text = format!("The API could not be reached ({cause}), so nothing was sent.");
        return Reply::failed(Ending::NotSent, text);
    }
    let ending = if terms.writes() {
        Ending::Unknown { status: None }
    } else {
        Ending::Failed
    };
    if is_late {
        Reply::failed(ending, "The API did not answer in time.")
    } else {
        Reply::failed(ending, "The connection to the API broke.")
    }
}

/// A spec's own credentials, or else the gateway's if `upstream` is on the same server.
///
/// So the gateway's never go to a vendor, and with no `gateway.upstream` they go nowhere.
fn credentials_for(
    upstream: &Upstream,
    specs_own: Option<&Upstream>,
    settings: &GatewaySettings,
) -> Result<CredentialSources> {
    let server = origin(url_of(upstream)?)?;
    let mut sources = CredentialSources::default();
    if let Some(Upstream::Url(shared)) = &settings.upstream
        && origin(shared)? == server
    {
        sources.headers = settings.headers.clone();
        sources.query = settings.query.clone();
        sources.oauth = settings.oauth.clone();
    }

    if let Some(own) = specs_own.and_then(|own| settings.spec_credentials.get(own)) {
        // The gateway's token must not replace what the spec was given to sign in with.
        if own
            .headers
            .iter()
            .any(|it| it.contains_key("authorization"))
        {
            sources.oauth = None;
        }
        sources.oauth = own.oauth.clone().or(sources.oauth);
        sources.headers = own.headers.clone().unwrap_or(sources.headers);
        sources.query = own.query.clone().unwrap_or(sources.query);
    }
    Ok(sources)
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
