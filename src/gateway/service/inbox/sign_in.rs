//! Gets a reviewer's access token: the authorization code flow, with PKCE and `state`.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;

use super::cookies::{Attempt, Cookies, Session};
use crate::diagnostic::Failure;
use crate::gateway::grant::{self, Form};
use crate::gateway::ledger::now_in_seconds;
use crate::gateway::log;
use crate::gateway::service::edition::Edition;
use crate::gateway::service::rejection::Rejection;
use crate::gateway::service::resource::Resource;
use crate::policy::Login;

pub(super) const CALLBACK_PATH: &str = "/inbox/callback";
/// How long a person may take at the issuer.
const ATTEMPT_SECONDS: i64 = 15 * 60;

/// The query with which the issuer sends a browser back.
#[derive(Default, Deserialize)]
pub(super) struct Callback {
    code: Option<String>,
    state: Option<String>,
    iss: Option<String>,
}

/// One request's means to sign its sender in.
pub(super) struct SignIn<'a> {
    edition: &'a Edition,
    pub resource: &'a Resource,
    login: &'a Login,
    pub cookies: Cookies<'a>,
}

impl<'a> SignIn<'a> {
    pub fn new(edition: &'a Edition, headers: &'a HeaderMap) -> Result<SignIn<'a>, Rejection> {
        if let Some(resource) = &edition.approvals
            && let Some(login) = &resource.issuer.settings.login
        {
            let secret = grant::client_secret(&login.client).map_err(unreadable)?;
            return Ok(SignIn {
                edition,
                resource,
                login,
                cookies: Cookies::new(&secret, headers),
            });
        }
        let message = "this gateway has no inbox, since `gateway.identity.login` is not set";
        Err(Rejection::new(StatusCode::NOT_FOUND, message))
    }

    /// Sends the browser to the issuer. It comes back to `case`, or else to the list.
    pub async fn begin(mut self, case: Option<String>) -> Result<Response, Rejection> {
        let attempt = Attempt {
            state: random_text()?,
            verifier: random_text()?,
            case,
            expires_at: now_in_seconds() + ATTEMPT_SECONDS,
        };
        let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&attempt.verifier));
        let scopes = Vec::from_iter(self.login.scopes.iter().map(String::as_str));

        let mut form = self.form()?;
        form.add("response_type", "code");
        form.add("client_id", &self.login.client.id);
        form.add("scope", &scopes.join(" "));
        form.add("state", &attempt.state);
        form.add("code_challenge", &challenge);
        form.add("code_challenge_method", "S256");
        let mut url = self.endpoint("authorization_endpoint").await?;
        url.query_pairs_mut().extend_pairs(form.0);

        if !self.cookies.write(&attempt, ATTEMPT_SECONDS) {
            return Err(Rejection::not_found());
        }
        Ok((self.cookies.to_set, Redirect::to(url.as_str())).into_response())
    }

    pub async fn finish(mut self, callback: Callback) -> Result<Response, Rejection> {
        let attempt = self.attempt_behind(&callback)?;
        self.check_issuer(&callback).await?;
        let Some(code) = callback.code else {
            return Err(Rejection::forbidden(
                "the identity provider did not sign you in",
            ));
        };

        let token = self.redeem(&code, &attempt).await?;
        let reviewer = self.resource.reviewer(&token).await.map_err(|rejection| {
            self.resource.issuer.report(&format!(
                "gave a token that is no reviewer's: {}",
                rejection.message
            ));
            Rejection::forbidden(rejection.message)
        })?;
        let seconds = reviewer.claims.seconds_left();
        let session = Session {
            token,
            csrf: random_text()?,
        };
        if seconds <= 0 {
            return Err(Rejection::forbidden("the token has expired"));
        }
        let is_kept = self.cookies.write(&session, seconds);
        if !is_kept {
            return Err(Rejection::forbidden("the token is too long for a cookie"));
        }
        self.cookies.remove::<Attempt>();

        let site = &self.edition.site;
        let link = match &attempt.case {
            Some(id) => site.case_link(id),
            None => site.inbox_link(),
        };
        Ok((self.cookies.to_set, Redirect::to(&link)).into_response())
    }

    fn attempt_behind(&self, callback: &Callback) -> Result<Attempt, Rejection> {
        if let Some(attempt) = self.cookies.read::<Attempt>()
            && is_same(&attempt.state, callback.state.as_deref())
            && now_in_seconds() < attempt.expires_at
        {
            return Ok(attempt);
        }
        let message = "this sign-in took too long, or was not begun in this browser";
        Err(Rejection::bad_request(message))
    }

    async fn check_issuer(&self, callback: &Callback) -> Result<(), Rejection> {
        let issuer = &self.resource.issuer;
        let is_own = match &callback.iss {
            Some(named) => *named == issuer.settings.issuer,
            None => {
                let metadata = issuer.metadata().await;
                let metadata = metadata.map_err(|fault| self.issuer_failed(&fault))?;
                !metadata.promises_iss()
            }
        };
        if !is_own {
            return Err(Rejection::bad_request(
                "this sign-in is from another issuer",
            ));
        }
        Ok(())
    }

    async fn redeem(&self, code: &str, attempt: &Attempt) -> Result<String, Rejection> {
        let mut form = self.form()?;
        form.add("grant_type", "authorization_code");
        form.add("code", code);
        form.add("code_verifier", &attempt.verifier);

        let url = self.endpoint("token_endpoint").await?;
        let http = &self.resource.issuer.http;
        match grant::request(http, url.as_str(), &self.login.client, &form).await {
            Ok(granted) => Ok(granted.access_token),
            Err(fault) if fault.is_bad_grant => Err(Rejection::bad_request(
                "this sign-in has been used, or has expired",
            )),
            Err(fault) => {
                let fault = format!("{}, for the client of `identity.login`", fault.message);
                Err(self.issuer_failed(&fault))
            }
        }
    }

    /// The fields that both requests have.
    fn form(&self) -> Result<Form, Rejection> {
        let client = &self.login.client;
        let mut form = Form::of(client).map_err(unreadable)?;
        form.add("redirect_uri", &self.edition.site.url_of(CALLBACK_PATH));
        // An issuer that needs one audience for all has its own way to ask for it.
        let has_own_audience = self.resource.issuer.settings.audience.is_none();
        if has_own_audience && !client.params.contains_key("resource") {
            form.add("resource", &self.resource.url);
        }
        Ok(form)
    }

    async fn endpoint(&self, name: &str) -> Result<Url, Rejection> {
        let metadata = self.resource.issuer.metadata().await;
        let url = metadata.and_then(|metadata| metadata.endpoint(name));
        url.map_err(|fault| self.issuer_failed(&fault))
    }

    fn issuer_failed(&self, fault: &str) -> Rejection {
        self.resource.issuer.report(fault);
        let message = "signing in failed at the identity provider; the gateway's log says why";
        Rejection::new(StatusCode::BAD_GATEWAY, message)
    }
}

/// Digests are compared, so the time that it takes tells nothing of the secret.
pub(super) fn is_same(secret: &str, given: Option<&str>) -> bool {
    given.is_some_and(|given| Sha256::digest(given) == Sha256::digest(secret))
}

fn random_text() -> Result<String, Rejection> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|_| Rejection::internal())?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

fn unreadable(failure: Failure) -> Rejection {
    log::fault(&format!("nobody can sign in: {}", failure.message));
    Rejection::internal()
}
