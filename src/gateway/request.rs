//! The HTTP request for a call.
//!
//! No argument can alter the path's shape, add a header or change the host.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use url::Url;

use super::payload::{self, Payload, unsendable};
use crate::contract::{Arguments, Terms};
use crate::decision::{Caller, Reason};
use crate::openapi::{Place, Style, Template, encode};

const NOT_IN_HEADER: &AsciiSet = &CONTROLS.add(b'%');

pub(super) struct Request {
    pub method: Method,
    pub url: Url,
    headers: HeaderMap,
    payload: Payload,
    /// The body as an approver reads it.
    shown: Value,
}

/// A query or header parameter that a call gives.
struct Given<'a> {
    name: &'a str,
    style: Style,
    value: &'a Value,
}

/// Outside a body, null has no spelling, and is left out.
fn given<'a>(arguments: &'a Arguments, inputs: &'a Value, place: Place) -> Vec<Given<'a>> {
    let mut given = Vec::new();
    for argument in arguments.in_place(place) {
        if let (Some(name), Some(style)) = (&argument.input, argument.style)
            && let Some(value) = inputs.get(&argument.name)
            && !value.is_null()
        {
            given.push(Given { name, style, value });
        }
    }
    given
}

fn url(terms: &Terms, upstream: &str, inputs: &Value) -> Result<Url, Reason> {
    let template = Template(&terms.endpoint.path);
    let filled = terms.arguments.fill_path(template, inputs, &encode);
    // Some specs put a query or a fragment in a path's key.
    let mut path = filled.split('#').next().unwrap_or_default();
    let mut query: Vec<String> = Vec::new();
    if let Some((before, fixed_query)) = path.split_once('?') {
        path = before;
        query.push(fixed_query.to_owned());
    }
    for Given { name, style, value } in given(&terms.arguments, inputs, Place::Query) {
        for (key, text) in style.pairs(name, value, &encode) {
            query.push(format!("{key}={text}"));
        }
    }

    let mut url = under(upstream, path)?;
    let query = query.join("&");
    if !query.is_empty() {
        url.set_query(Some(&query));
    }
    Ok(url)
}

/// The URL of `path` under `upstream`, unless the path would lead out of it.
fn under(upstream: &str, path: &str) -> Result<Url, Reason> {
    let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
    let parse =
        |text: &str| Url::parse(text).map_err(|_| unsendable("the operation's path makes no URL"));
    let base = parse(upstream)?;
    let url = parse(&format!("{upstream}{path}"))?;

    // Parsing resolves dot segments in any spelling, so a path that kept its depth has none.
    let depth = |path: &str| path.matches('/').count();
    let expected_depth = depth(base.path().trim_end_matches('/')) + depth(&path);
    if url.origin() != base.origin() || depth(url.path()) != expected_depth {
        return Err(unsendable("the operation's path leaves the upstream"));
    }
    Ok(url)
}

impl Request {
    pub fn build(
        terms: &Terms,
        upstream: &str,
        inputs: &Value,
        caller: &Caller,
    ) -> Result<Request, Reason> {
        let Ok(method) = Method::from_bytes(terms.endpoint.method.as_bytes()) else {
            return Err(unsendable("the operation's method is not valid in HTTP"));
        };
        let arguments = &terms.arguments;
        let mut request = Request {
            method,
            url: url(terms, upstream, inputs)?,
            headers: HeaderMap::new(),
            payload: Payload::None,
            shown: Value::Null,
        };

        for Given { name, style, value } in given(arguments, inputs, Place::Header) {
            request.set_header(name, &style.text(name, value, &str::to_owned))?;
        }
        if let Some(format) = &arguments.body
            && let Some(body) = payload::gather(arguments, inputs)
        {
            request.payload = payload::write(arguments, format, &body)?;
            request.shown = body;
            // A multipart body gets its header later, with its boundary.
            if matches!(request.payload, Payload::Bytes(_)) {
                request.set_header(CONTENT_TYPE.as_str(), &format.media_type)?;
            }
        }
        let as_header = |id: &str| utf8_percent_encode(id, NOT_IN_HEADER).to_string();
        if let Some(subject) = &caller.subject {
            request.set_header("reach-subject", &as_header(subject))?;
        }
        if let Some(tenant) = &caller.tenant {
            request.set_header("reach-tenant", &as_header(tenant))?;
        }
        Ok(request)
    }

    pub fn set_header(&mut self, name: &str, value: &str) -> Result<(), Reason> {
        let name = HeaderName::try_from(name);
        let value = HeaderValue::from_bytes(value.as_bytes());
        let (Ok(name), Ok(value)) = (name, value) else {
            return Err(unsendable("a header's name or value is not valid in HTTP"));
        };
        self.headers.insert(name, value);
        Ok(())
    }

    /// All that will be sent, except the credentials.
    pub fn preview(&self) -> Value {
        let headers: Value = self
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
            .collect();
        json!({
            "method": self.method.as_str(),
            "url": self.url.as_str(),
            "headers": headers,
            "body": self.shown,
        })
    }

    /// `credentials` replace any header of the same name that an argument set.
    pub fn prepare(self, client: &reqwest::Client, credentials: HeaderMap) -> RequestBuilder {
        let needs_length = matches!(self.method, Method::POST | Method::PUT | Method::PATCH);
        let builder = client
            .request(self.method, self.url)
            .headers(self.headers)
            .headers(credentials);
        match self.payload {
            Payload::None if needs_length => builder.header("content-length", "0"),
            Payload::None => builder,
            Payload::Bytes(bytes) => builder.body(bytes),
            Payload::Parts(form) => builder.multipart(form),
        }
    }
}
