//! One request to an OAuth token endpoint, for any grant.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Client;
use reqwest::header::{ACCEPT, AUTHORIZATION};
use serde_json::Value;
use url::form_urlencoded;

use super::client;
use super::credentials::value_of;
use crate::diagnostic::Result;
use crate::openapi::scalar;
use crate::policy::OAuthClient;

const TIMEOUT: Duration = Duration::from_secs(5);

/// The errors of RFC 6749, 8693 and 8707. Any other text could quote a secret, and is not logged.
const KNOWN_ERRORS: [&str; 7] = [
    "invalid_client",
    "invalid_grant",
    "invalid_request",
    "invalid_scope",
    "invalid_target",
    "unauthorized_client",
    "unsupported_grant_type",
];

/// The fields of a request to an authorization server.
#[derive(Default)]
pub(super) struct Form(pub Vec<(String, String)>);

impl Form {
    /// With the client's `params`, as they are now.
    pub fn of(client: &OAuthClient) -> Result<Form> {
        let mut form = Form::default();
        for (name, source) in &client.params {
            form.add(name, &value_of(name, source)?);
        }
        Ok(form)
    }

    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.to_owned()));
    }
}

pub(super) struct Granted {
    pub access_token: String,
    pub lifetime: Option<Duration>,
}

pub(super) fn client_secret(client: &OAuthClient) -> Result<String> {
    value_of("client_secret", &client.secret)
}

/// Fails if a variable or file that the client's requests need cannot be read.
pub(super) fn check(client: &OAuthClient) -> Result<()> {
    client_secret(client)?;
    Form::of(client)?;
    Ok(())
}

/// Why there is no token.
pub(super) struct NoToken {
    /// It completes "the token endpoint …".
    pub message: String,
    /// Whether the code or token that was presented is at fault, and not the server or the client.
    pub is_bad_grant: bool,
}

impl From<String> for NoToken {
    fn from(message: String) -> NoToken {
        NoToken {
            message,
            is_bad_grant: false,
        }
    }
}

pub(super) async fn request(
    http: &Client,
    url: &str,
    client: &OAuthClient,
    form: &Form,
) -> Result<Granted, NoToken> {
    let secret = client_secret(client).map_err(|it| format!("was not asked: {}", it.message))?;
    let request = http
        .post(url)
        .header(AUTHORIZATION, basic(&client.id, &secret))
        .header(ACCEPT, "application/json")
        .form(&form.0)
        .timeout(TIMEOUT);
    let answer = client::ask_for_json(request).await?;

    if !answer.status.is_success() {
        let error = KNOWN_ERRORS.iter().find(|it| answer.json["error"] == **it);
        let status = answer.status.as_u16();
        return Err(NoToken {
            message: match error {
                Some(error) => format!("refused (HTTP {status}, {error})"),
                None => format!("refused (HTTP {status})"),
            },
            is_bad_grant: error == Some(&"invalid_grant"),
        });
    }
    granted(&answer.json).ok_or_else(|| NoToken::from("gave no bearer token".to_owned()))
}

/// RFC 6749 has both parts form-encoded first.
fn basic(id: &str, secret: &str) -> String {
    let encode = |part: &str| String::from_iter(form_urlencoded::byte_serialize(part.as_bytes()));
    let pair = format!("{}:{}", encode(id), encode(secret));
    format!("Basic {}", STANDARD.encode(pair))
}

fn granted(answer: &Value) -> Option<Granted> {
    let token = answer["access_token"].as_str()?;
    let kind = answer["token_type"].as_str().unwrap_or("bearer");
    let fits_a_header = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    if !fits_a_header || !kind.eq_ignore_ascii_case("bearer") {
        return None;
    }
    // Some servers write the number as text.
    let seconds = scalar(&answer["expires_in"]).parse::<f64>().ok();
    Some(Granted {
        access_token: token.to_owned(),
        lifetime: seconds.map(|it| Duration::try_from_secs_f64(it).unwrap_or_default()),
    })
}
