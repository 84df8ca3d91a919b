//! The HTTP request for a call. No argument can alter the path's shape, add a header or change the host.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder, Url};
use serde_json::{Map, Value, json};

use crate::catalog::{Argument, BodyFormat, Tool};
use crate::decision::{Caller, Reason};
use crate::exposure::Offer;
use crate::openapi::{Encoding, Place, Style, Template, scalar};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const NOT_IN_HEADER: &AsciiSet = &CONTROLS.add(b'%');

enum Payload {
    None,
    Bytes(Vec<u8>),
    Parts(Form),
}

pub(super) struct Request {
    pub method: Method,
    pub url: Url,
    headers: HeaderMap,
    payload: Payload,
    /// The body as an approver reads it.
    shown: Value,
}

fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn unsendable(what: &str) -> Reason {
    Reason::new("unsendable", what)
}

fn decode(text: &str) -> Result<Vec<u8>, Reason> {
    STANDARD
        .decode(text)
        .map_err(|_| Reason::new("invalid-arguments", "a file or binary body is not base64"))
}

fn joined(pairs: impl Iterator<Item = (String, String)>) -> Vec<String> {
    pairs
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

/// The arguments that go in one place. Outside a body, null has no spelling, and is left out.
fn given<'a>(
    tool: Tool<'a>,
    inputs: &'a Value,
    place: Place,
) -> impl Iterator<Item = (&'a Argument, &'a Value)> {
    let here = tool
        .arguments()
        .list
        .iter()
        .filter(move |argument| argument.place == place);
    here.filter_map(move |argument| {
        Some((
            argument,
            inputs
                .get(&argument.name)
                .filter(|value| place == Place::Body || !value.is_null())?,
        ))
    })
}

fn url(tool: Tool<'_>, upstream: &str, inputs: &Value) -> Result<Url, Reason> {
    let filled = tool.fill_path(Template(&tool.operation.path), inputs, &encode);
    let filled = filled.split('#').next().unwrap_or_default();
    let (path, fixed_query) = filled
        .split_once('?')
        .map_or((filled, None), |(path, query)| {
            (path, Some(query.to_owned()))
        });
    let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
    let parse =
        |text: &str| Url::parse(text).map_err(|_| unsendable("the operation's path makes no URL"));
    let (base, mut url) = (parse(upstream)?, parse(&format!("{upstream}{path}"))?);
    // Parsing resolves dot segments in any spelling, so a path that kept its depth has none.
    let depth = |path: &str| path.matches('/').count();
    if url.origin() != base.origin()
        || depth(url.path()) != depth(base.path().trim_end_matches('/')) + depth(&path)
    {
        return Err(unsendable("the operation's path leaves the upstream"));
    }
    let pairs = given(tool, inputs, Place::Query).flat_map(|(argument, value)| {
        argument.style.unwrap_or(Style::FORM).pairs(
            argument.input.as_deref().unwrap_or_default(),
            value,
            &encode,
        )
    });
    let query: Vec<String> = fixed_query.into_iter().chain(joined(pairs)).collect();
    url.set_query(
        Some(query.join("&"))
            .filter(|query| !query.is_empty())
            .as_deref(),
    );
    Ok(url)
}

/// A form field as names and values. An object with no style goes as JSON, as OpenAPI says.
fn field(
    tool: Tool<'_>,
    format: &BodyFormat,
    name: &str,
    value: &Value,
    encode: &dyn Fn(&str) -> String,
) -> Vec<(String, String)> {
    // Only an argument's own keys are checked against its neighbours. In a whole body, they could restate one.
    let may_spread = || {
        tool.arguments()
            .list
            .iter()
            .all(|argument| argument.input.is_some())
    };
    match format.styles.get(name) {
        _ if value.is_null() => Vec::new(),
        Some(style) if !(value.is_object() && style.spreads_keys()) || may_spread() => {
            style.pairs(name, value, encode)
        }
        _ if value.is_object() => vec![(encode(name), encode(&scalar(value)))],
        _ => Style::FORM.pairs(name, value, encode),
    }
}

fn is_file(tool: Tool<'_>, name: &str) -> bool {
    let (arguments, definitions) = (tool.arguments(), tool.definitions());
    let found = arguments
        .list
        .iter()
        .filter(|argument| argument.place == Place::Body)
        .flat_map(|argument| match argument.input.as_deref() {
            None => definitions.declared_at(arguments.schema_of(argument), &[name.to_owned()]),
            Some(input) => (input == name)
                .then(|| arguments.schema_of(argument))
                .into_iter()
                .collect(),
        });
    found
        .flat_map(|schema| definitions.reachable(schema))
        .any(|schema| {
            schema
                .get("format")
                .is_some_and(|format| format == "binary")
        })
}

fn multipart(
    tool: Tool<'_>,
    format: &BodyFormat,
    fields: &Map<String, Value>,
) -> Result<Form, Reason> {
    let mut form = Form::new();
    for (name, value) in fields {
        let is_file = is_file(tool, name) && !value.is_object();
        for (key, text) in field(tool, format, name, value, &str::to_owned) {
            let (part, media_type) = if is_file {
                (
                    Part::bytes(decode(&text)?).file_name("upload"),
                    Some("application/octet-stream"),
                )
            } else {
                (
                    Part::text(text),
                    (value.is_object() && key == *name).then_some("application/json"),
                )
            };
            let part = match media_type {
                Some(media_type) => part
                    .mime_str(media_type)
                    .map_err(|_| unsendable("a part has no media type"))?,
                None => part,
            };
            form = form.part(key, part);
        }
    }
    Ok(form)
}

fn body(tool: Tool<'_>, format: &BodyFormat, inputs: &Value) -> Result<(Payload, Value), Reason> {
    let parts: Vec<(&Argument, &Value)> = given(tool, inputs, Place::Body).collect();
    let whole = match parts.as_slice() {
        [] if !format.is_required => return Ok((Payload::None, Value::Null)),
        [(argument, whole)] if argument.input.is_none() => (*whole).clone(),
        _ => parts
            .iter()
            .filter_map(|(argument, value)| Some((argument.input.clone()?, (*value).clone())))
            .collect(),
    };
    let payload = match (format.encoding, &whole) {
        (Encoding::Json, _) => Payload::Bytes(whole.to_string().into_bytes()),
        (Encoding::Text, Value::String(text)) => Payload::Bytes(text.clone().into_bytes()),
        (Encoding::Binary, Value::String(text)) => Payload::Bytes(decode(text)?),
        (Encoding::Form, Value::Object(fields)) => Payload::Bytes(
            joined(
                fields
                    .iter()
                    .flat_map(|(name, value)| field(tool, format, name, value, &encode)),
            )
            .join("&")
            .into_bytes(),
        ),
        (Encoding::Multipart, Value::Object(fields)) => {
            Payload::Parts(multipart(tool, format, fields)?)
        }
        _ => {
            return Err(unsendable(
                "the body cannot be written in the operation's media type",
            ));
        }
    };
    Ok((payload, whole))
}

impl Request {
    pub fn build(
        offer: &Offer<'_>,
        upstream: &str,
        inputs: &Value,
        caller: &Caller,
    ) -> Result<Request, Reason> {
        let (tool, format) = (offer.tool, offer.tool.arguments().body.as_ref());
        let method = Method::from_bytes(tool.operation.method.as_bytes())
            .map_err(|_| unsendable("the operation's method is not valid in HTTP"))?;
        let (payload, shown) = format
            .map(|format| body(tool, format, inputs))
            .transpose()?
            .unwrap_or((Payload::None, Value::Null));
        let mut request = Request {
            method,
            url: url(tool, upstream, inputs)?,
            headers: HeaderMap::new(),
            payload,
            shown,
        };
        let mut headers: Vec<(&str, String)> = Vec::new();
        for (argument, value) in given(tool, inputs, Place::Header) {
            headers.extend(
                argument
                    .input
                    .as_deref()
                    .zip(argument.style)
                    .map(|(name, style)| (name, style.text(name, value, &str::to_owned))),
            );
        }
        headers.extend(
            format
                .filter(|_| matches!(request.payload, Payload::Bytes(_)))
                .map(|format| (CONTENT_TYPE.as_str(), format.media_type.clone())),
        );
        for (name, id) in [
            ("reach-subject", &caller.subject),
            ("reach-tenant", &caller.tenant),
        ] {
            headers.extend(
                id.as_ref()
                    .map(|id| (name, utf8_percent_encode(id, NOT_IN_HEADER).to_string())),
            );
        }
        match headers
            .into_iter()
            .all(|(name, value)| request.set_header(name, &value))
        {
            true => Ok(request),
            false => Err(unsendable("a header's name or value is not valid in HTTP")),
        }
    }

    /// False if HTTP has no such header.
    pub fn set_header(&mut self, name: &str, value: &str) -> bool {
        let header = HeaderName::try_from(name)
            .ok()
            .zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        header
            .map(|(name, value)| self.headers.insert(name, value))
            .is_some()
    }

    /// All that will be sent, except the credentials.
    pub fn preview(&self) -> Value {
        let headers: Value = self
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
            .collect();
        json!({"method": self.method.as_str(), "url": self.url.as_str(), "headers": headers, "body": self.shown})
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
