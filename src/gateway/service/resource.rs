//! The gateway as an OAuth resource server: who a request's token says its sender is.

use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::rejection::Rejection;
use super::site::{METADATA_PATH, Site};
use crate::decision::Caller;
use crate::gateway::identity::{Claims, Issuer};
use crate::policy::RequiredClaims;

/// Something that needs a token: a route, or the reviewers' API.
pub(super) struct Resource {
    pub issuer: Arc<Issuer>,
    /// Also the audience of its tokens.
    pub url: String,
    metadata_url: String,
    /// Those that a client should ask for.
    scopes: Vec<String>,
}

/// Someone whose token was verified.
pub(super) struct SignedIn {
    pub caller: Caller,
    pub claims: Claims,
}

impl Resource {
    pub fn new(issuer: Arc<Issuer>, site: &Site, path: &str, scopes: &[&str]) -> Resource {
        Resource {
            issuer,
            url: site.url_of(path),
            metadata_url: site.url_of(&format!("{METADATA_PATH}{path}")),
            scopes: scopes.iter().map(|scope| (*scope).to_owned()).collect(),
        }
    }

    /// RFC 9728, from which a client learns where to get a token.
    pub fn metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.url,
            "authorization_servers": [self.issuer.settings.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.scopes);
        }
        metadata
    }

    pub fn token_in<'a>(&self, headers: &'a HeaderMap) -> Result<&'a str, Rejection> {
        // Of two, a proxy might read one and the gateway the other.
        let mut all = headers.get_all(AUTHORIZATION).iter();
        if let (Some(header), None) = (all.next(), all.next())
            && let Some((scheme, token)) = header.to_str().unwrap_or_default().split_once(' ')
            && scheme.eq_ignore_ascii_case("bearer")
        {
            return Ok(token.trim());
        }
        let message = "send one access token, as `Authorization: Bearer TOKEN`";
        Err(self.challenge(StatusCode::UNAUTHORIZED, None, message))
    }

    /// For a call to a route.
    pub async fn caller(&self, token: &str, needs: &RequiredClaims) -> Result<Caller, Rejection> {
        let SignedIn { caller, claims } = self.sign_in(token).await?;
        if claims.has_any_review_client(&self.issuer.settings) {
            let message = "this token is from a client for reviewers, which no agent may use";
            return Err(Rejection::forbidden(message));
        }
        if let Some(name) = claims.unmet_claim(needs) {
            let message = format!("the token's claim `{name}` is not what `callers` asks for");
            return Err(Rejection::forbidden(message));
        }
        if !claims.satisfy(needs) {
            let error = Some("insufficient_scope");
            let message = format!("the token needs the scope `{}`", self.scopes.join(" "));
            return Err(self.challenge(StatusCode::FORBIDDEN, error, &message));
        }
        Ok(caller)
    }

    pub async fn reviewer(&self, token: &str) -> Result<SignedIn, Rejection> {
        let reviewer = self.sign_in(token).await?;
        let settings = &self.issuer.settings;
        if !reviewer.claims.has_only_review_clients(settings) {
            let message = "the token's `client_id`, `azp`, `cid` or `appid` must name one of \
                           `review_clients`";
            return Err(Rejection::forbidden(message));
        }
        Ok(reviewer)
    }

    async fn sign_in(&self, token: &str) -> Result<SignedIn, Rejection> {
        let claims = self.issuer.verify(token, &self.url).await.map_err(|flaw| {
            self.challenge(StatusCode::UNAUTHORIZED, Some("invalid_token"), &flaw)
        })?;
        let caller = claims.caller(&self.issuer.settings);
        let caller = caller.map_err(Rejection::forbidden)?;
        Ok(SignedIn { caller, claims })
    }

    /// `error` is none for a request that had no token.
    fn challenge(&self, status: StatusCode, error: Option<&str>, message: &str) -> Rejection {
        let mut header = format!("Bearer resource_metadata=\"{}\"", self.metadata_url);
        if !self.scopes.is_empty() {
            header += &format!(", scope=\"{}\"", self.scopes.join(" "));
        }
        if let Some(error) = error {
            // RFC 6750 allows no other characters here. The body has the whole message.
            let is_allowed = |c: char| matches!(c, ' '..='~') && c != '"' && c != '\\';
            let description = message.replace(|c| !is_allowed(c), "?");
            header += &format!(", error=\"{error}\", error_description=\"{description}\"");
        }
        Rejection::new(status, message).with_header(WWW_AUTHENTICATE, &header)
    }
}
