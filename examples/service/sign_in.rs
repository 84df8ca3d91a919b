//! A toy identity provider. It asks for no password, and checks nothing: never use it for real.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};
use url::Url;

use crate::shop::Result;

const TOKEN_SECONDS: i64 = 8 * 3600;

pub struct Provider {
    url: String,
    gateway_url: String,
    key: SigningKey,
}

struct Page {
    media_type: &'static str,
    text: String,
}

impl Provider {
    pub fn new(url: &str, gateway_url: &str) -> Result<Provider> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| error.to_string())?;
        Ok(Provider {
            url: url.to_owned(),
            gateway_url: gateway_url.to_owned(),
            key: SigningKey::from_bytes(&seed),
        })
    }

    /// For the agent of a clerk, as the route's `callers` asks.
    pub fn agent_token(&self) -> String {
        self.token(json!({
            "aud": format!("{}/mcp/customer-service", self.gateway_url),
            "sub": "clerk",
            "client_id": "assistant",
            "scope": "agent.support",
        }))
    }

    /// For the inbox, as the route's `reviewers` and `review_clients` ask.
    fn lead_token(&self) -> String {
        self.token(json!({
            "aud": format!("{}/approvals", self.gateway_url),
            "sub": "lead",
            "client_id": "desk",
            "groups": ["support-leads"],
        }))
    }

    fn token(&self, mut claims: Value) -> String {
        claims["iss"] = json!(self.url);
        claims["org"] = json!("north");
        claims["exp"] = json!(jiff::Timestamp::now().as_second() + TOKEN_SECONDS);

        let header = URL_SAFE_NO_PAD.encode(json!({"alg": "EdDSA"}).to_string());
        let signed = format!("{header}.{}", URL_SAFE_NO_PAD.encode(claims.to_string()));
        let signature = self.key.sign(signed.as_bytes()).to_bytes();
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))
    }

    pub fn serve(&self, server: &Server) -> Result<()> {
        for request in server.incoming_requests() {
            let url = Url::parse(&self.url)?.join(request.url())?;
            let Some(page) = self.page(&url)? else {
                request.respond(Response::empty(404))?;
                continue;
            };
            let media_type = Header::from_bytes("Content-Type", page.media_type);
            let media_type = media_type.map_err(|()| "not a header")?;
            request.respond(Response::from_string(page.text).with_header(media_type))?;
        }
        Ok(())
    }

    fn page(&self, url: &Url) -> Result<Option<Page>> {
        let json = match url.path() {
            "/authorize" => return Ok(Some(self.sign_in_page(url)?)),
            "/.well-known/openid-configuration" => json!({
                "issuer": self.url,
                "jwks_uri": format!("{}/keys", self.url),
                "authorization_endpoint": format!("{}/authorize", self.url),
                "token_endpoint": format!("{}/token", self.url),
            }),
            "/keys" => {
                let public = URL_SAFE_NO_PAD.encode(self.key.verifying_key().as_bytes());
                json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": public}]})
            }
            "/token" => json!({"access_token": self.lead_token(), "token_type": "Bearer"}),
            _ => return Ok(None),
        };
        Ok(Some(Page {
            media_type: "application/json",
            text: json.to_string(),
        }))
    }

    fn sign_in_page(&self, asked: &Url) -> Result<Page> {
        let mut back = Url::parse(&format!("{}/inbox/callback", self.gateway_url))?;
        let state = asked.query_pairs().filter(|(name, _)| name == "state");
        back.query_pairs_mut()
            .append_pair("code", "toy")
            .extend_pairs(state);
        // All else that HTML reads as markup is percent-encoded.
        let link = back.as_str().replace('&', "&amp;");
        Ok(Page {
            media_type: "text/html; charset=utf-8",
            text: format!(
                r#"<!doctype html>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Toy sign-in</title>
<body style="font: 1.1rem system-ui; margin: 3rem auto; max-width: 30rem; padding: 0 1rem">
<h1>Toy sign-in</h1>
<p>Your own identity provider would ask for a password here.</p>
<p><a href="{link}">Sign in as the team lead</a></p>"#
            ),
        })
    }
}
