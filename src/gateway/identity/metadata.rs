//! What an issuer publishes about itself.

use std::time::Duration;

use reqwest::{Client, StatusCode};
use serde_json::Value;
use url::Url;

use crate::gateway::client;
use crate::policy::is_https_or_loopback;

const TIMEOUT: Duration = Duration::from_secs(4);

/// Each error here completes "the issuer …".
pub(in crate::gateway) struct Metadata(Value);

impl Metadata {
    /// Looks where OpenID Connect has it, and then where RFC 8414 does.
    pub(super) async fn fetch(http: &Client, issuer: &str) -> Result<Metadata, String> {
        let base = issuer.trim_end_matches('/');
        let mut url = Url::parse(base).map_err(|error| format!("has no URL: {error}"))?;
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&format!("/.well-known/oauth-authorization-server{path}"));

        for url in [
            format!("{base}/.well-known/openid-configuration"),
            url.into(),
        ] {
            match get(http, &url).await? {
                Some(found) if found["issuer"] == issuer => return Ok(Metadata(found)),
                Some(found) if found["issuer"].is_string() => {
                    let name = &found["issuer"];
                    return Err(format!("calls itself {name}; write `issuer` exactly so"));
                }
                Some(_) | None => {}
            }
        }
        Err("publishes no metadata".to_owned())
    }

    /// Whether it names itself when it sends a browser back (RFC 9207).
    pub fn promises_iss(&self) -> bool {
        self.0["authorization_response_iss_parameter_supported"] == true
    }

    pub fn endpoint(&self, name: &str) -> Result<Url, String> {
        match self.0[name].as_str().map(Url::parse) {
            Some(Ok(url)) if is_https_or_loopback(&url) => Ok(url),
            Some(_) | None => Err(format!("has no https `{name}` in its metadata")),
        }
    }
}

/// None for any status but 200.
pub(super) async fn get(http: &Client, url: &str) -> Result<Option<Value>, String> {
    let answer = client::ask_for_json(http.get(url).timeout(TIMEOUT)).await?;
    if answer.status == StatusCode::OK {
        Ok(Some(answer.json))
    } else {
        Ok(None)
    }
}
