//! Reads the values of `headers` and `query`, and notes which of them are secrets.

use percent_encoding::percent_decode_str;
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::secrets::Secrets;
use crate::contract::{Arguments, is_read_as};
use crate::diagnostic::{Failure, Result};
use crate::openapi::{Place, encode};
use crate::policy::{NamedValues, OAuth, ValueSource};
use crate::source::{Disk, read_text};
use crate::{meaning, text};

/// A literal header with a name that ends in one of these is a secret, as `X-Vendor-Key` is.
const SECRET_ENDINGS: [&str; 6] = ["auth", "cookie", "key", "session", "signature", "token"];

/// What the project file says to add to the requests for one server.
#[derive(Clone, Default)]
pub(super) struct CredentialSources {
    pub headers: NamedValues,
    pub query: NamedValues,
    /// Its token takes the place of any `Authorization` in `headers`.
    pub oauth: Option<OAuth>,
}

/// Their values at one moment.
#[derive(Default)]
pub(super) struct Credentials {
    pub headers: HeaderMap,
    query: Vec<QueryKey>,
}

struct QueryKey {
    name: String,
    value: String,
}

impl CredentialSources {
    /// This is done for each call, so that a file's new content counts at once.
    pub fn read(&self, secrets: &mut Secrets) -> Result<Credentials> {
        let mut credentials = Credentials::default();
        for (name, source) in &self.headers {
            let text = value_of(name, source)?;
            let header = HeaderName::try_from(name);
            let (Ok(header), Ok(value)) = (header, HeaderValue::from_str(&text)) else {
                return Err(Failure::new(
                    format!("the header `{name}` or its value is not valid in HTTP"),
                    "remove line breaks and other control characters",
                ));
            };
            if header == COOKIE {
                secrets.add_cookies(&text);
            } else if !matches!(source, ValueSource::Literal(_)) || is_secret_name(name) {
                secrets.add(&text);
            }
            credentials.headers.insert(header, value);
        }
        for (name, source) in &self.query {
            let value = value_of(name, source)?;
            secrets.add(&value);
            let name = name.clone();
            credentials.query.push(QueryKey { name, value });
        }
        // Without it no token is to be had, which is reported then.
        if let Some(oauth) = &self.oauth
            && let Ok(secret) = value_of("client_secret", &oauth.client.secret)
        {
            secrets.add(&secret);
        }
        Ok(credentials)
    }
}

impl Credentials {
    /// Adds the keys to a URL, in place of any parameter that a server could take for one of them.
    ///
    /// A `Key` that the spec declares is another input than the key `key`, and may have been pinned.
    pub fn add_to_query(&self, url: &mut Url, arguments: &Arguments) {
        if self.query.is_empty() {
            return;
        }
        let mut pairs: Vec<String> = Vec::new();
        for pair in url.query().unwrap_or_default().split('&') {
            let name = pair.split('=').next().unwrap_or_default();
            let name = percent_decode_str(name).decode_utf8_lossy();
            let mut declared = arguments.in_place(Place::Query).flat_map(|it| &it.input);
            let is_declared = declared.any(|input| *input == name);
            let is_replaced =
                |key: &QueryKey| key.name == name || (!is_declared && is_read_as(&name, &key.name));
            if !pair.is_empty() && !self.query.iter().any(is_replaced) {
                pairs.push(pair.to_owned());
            }
        }
        for QueryKey { name, value } in &self.query {
            pairs.push(format!("{}={}", encode(name), encode(value)));
        }
        url.set_query(Some(&pairs.join("&")));
    }
}

fn is_secret_name(name: &str) -> bool {
    let name = text::fold(name);
    meaning::is_credential(&name) || SECRET_ENDINGS.iter().any(|end| name.ends_with(end))
}

pub(super) fn value_of(name: &str, source: &ValueSource) -> Result<String> {
    let (text, lack) = match source {
        ValueSource::Literal(text) => return Ok(text.trim().to_owned()),
        ValueSource::Environment(variable) => (
            std::env::var(variable).unwrap_or_default(),
            format!("the environment variable `{variable}` is not set"),
        ),
        ValueSource::File(file) => {
            // The failure loses its location, since showing the line would show the secret.
            let file = read_text(&Disk, &file.path).map_err(|failure| Failure {
                location: None,
                ..failure
            })?;
            (file.text.clone(), format!("{} is empty", file.name))
        }
    };
    if text.trim().is_empty() {
        let help = format!("put the whole value of `{name}` there");
        return Err(Failure::new(lack, help));
    }
    Ok(text.trim().to_owned())
}
