//! The access tokens that the gateway gets for an API, and keeps while they are good.

use std::collections::{BTreeSet, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;
use reqwest::Client;
use serde_json::json;
use tokio::sync::Mutex;

use super::grant::{self, Form};
use super::log;
use super::secrets::Secrets;
use crate::diagnostic::Result;
use crate::openapi::Security;
use crate::policy::OAuth;
use crate::value;

/// Beyond this many, those that are used least are dropped.
const MAX_KEPT: usize = 10_000;
/// A token is replaced this long before it expires, or halfway there if that is later.
const MARGIN: Duration = Duration::from_secs(60);
/// For one that gives no lifetime, or a longer one.
const LONGEST_KEPT: Duration = Duration::from_secs(86_400);
/// How many of the gateway's own tokens are redacted from every answer.
const MAX_REDACTED: usize = 32;

/// The tokens of all routes.
pub(super) struct Tokens {
    /// By a digest of all that their request has.
    slots: Cache<String, Arc<Mutex<Slot>>>,
    /// Those that were not exchanged for a caller's, the latest first.
    own: RwLock<VecDeque<String>>,
}

/// Locked while its token is asked for, so that calls which come together share one request.
#[derive(Default)]
struct Slot {
    kept: Option<Kept>,
    failed_at: Option<Instant>,
}

struct Kept {
    token: String,
    good_until: Instant,
}

/// What a call needs a token for.
pub(super) struct Need<'a> {
    pub oauth: &'a OAuth,
    pub security: &'a Security,
    /// The caller's own, if it came with one.
    pub callers_token: Option<&'a str>,
}

/// A token that one call uses.
pub(super) struct Lent {
    pub token: String,
    slot: Arc<Mutex<Slot>>,
}

impl Lent {
    /// For when the API has answered 401. A newer token stays.
    pub async fn discard(&self) {
        let mut slot = self.slot.lock().await;
        slot.kept.take_if(|kept| kept.token == self.token);
    }
}

impl Tokens {
    pub fn new() -> Tokens {
        Tokens {
            slots: Cache::new(MAX_KEPT),
            own: RwLock::default(),
        }
    }

    /// An API may show one call the token that another was sent with.
    pub fn add_to(&self, secrets: &mut Secrets) {
        for token in &*self.own.read().unwrap_or_else(PoisonError::into_inner) {
            secrets.add(token);
        }
    }

    fn remember(&self, token: &str) {
        let mut own = self.own.write().unwrap_or_else(PoisonError::into_inner);
        own.push_front(token.to_owned());
        own.truncate(MAX_REDACTED);
    }

    /// An error completes "the token endpoint …".
    pub async fn lend(&self, http: &Client, need: &Need<'_>) -> Result<Lent, String> {
        let wanted_at = Instant::now();
        let form = form(need)?;
        let client = &need.oauth.client;
        let key = value::digest(&json!([need.oauth.token_url, client.id, form.0]));
        let empty = || Ok::<_, Infallible>(Arc::default());
        let Ok(shared) = self.slots.get_or_insert_with(&key, empty);

        let mut slot = shared.lock().await;
        let token = match slot.good_token() {
            Some(token) => token,
            // Those who waited for a request that failed do not each wait for another.
            None if slot.failed_at.is_some_and(|time| time > wanted_at) => {
                return Err("has just failed".to_owned());
            }
            None => {
                let token = slot.refill(http, need, &form).await?;
                if !need.oauth.exchanges {
                    self.remember(&token);
                }
                token
            }
        };
        drop(slot);
        Ok(Lent {
            token,
            slot: shared,
        })
    }
}

impl Slot {
    fn good_token(&self) -> Option<String> {
        let kept = self.kept.as_ref()?;
        (Instant::now() < kept.good_until).then(|| kept.token.clone())
    }

    async fn refill(
        &mut self,
        http: &Client,
        need: &Need<'_>,
        form: &Form,
    ) -> Result<String, String> {
        let oauth = need.oauth;
        let asked_at = Instant::now();
        let asked = grant::request(http, &oauth.token_url, &oauth.client, form).await;
        let granted = asked.map_err(|fault| {
            self.failed_at = Some(Instant::now());
            fault.message
        })?;
        if Some(&*granted.access_token) == need.callers_token {
            return Err("gave the caller's own token back".to_owned());
        }

        let lifetime = granted.lifetime.unwrap_or(LONGEST_KEPT).min(LONGEST_KEPT);
        self.kept = Some(Kept {
            token: granted.access_token.clone(),
            good_until: asked_at + (lifetime - MARGIN.min(lifetime / 2)),
        });
        Ok(granted.access_token)
    }
}

pub(super) fn report(oauth: &OAuth, fault: &str) {
    let server = log::server_of(&oauth.token_url);
    log::fault(&format!(
        "the token endpoint of `oauth`, at {server}, {fault}"
    ));
}

fn form(need: &Need<'_>) -> Result<Form, String> {
    let unasked = |cause: &str| format!("was not asked: {cause}");
    let mut form = Form::of(&need.oauth.client).map_err(|it| unasked(&it.message))?;
    if need.oauth.exchanges {
        let token = need.callers_token;
        let token = token.ok_or_else(|| unasked("the caller has no token to exchange"))?;
        form.add(
            "grant_type",
            "urn:ietf:params:oauth:grant-type:token-exchange",
        );
        form.add("subject_token", token);
        form.add(
            "subject_token_type",
            "urn:ietf:params:oauth:token-type:access_token",
        );
    } else {
        form.add("grant_type", "client_credentials");
    }

    let scopes: Vec<&str> = match &need.oauth.scopes {
        Some(scopes) => scopes.iter().map(String::as_str).collect(),
        None => Vec::from_iter(scopes_named(need.security)),
    };
    if !scopes.is_empty() {
        form.add("scope", &scopes.join(" "));
    }
    Ok(form)
}

/// Any one of an operation's alternatives is enough, so this takes the first that has OAuth.
fn scopes_named(security: &Security) -> BTreeSet<&str> {
    for alternative in security {
        let mut has_oauth = false;
        let mut scopes = BTreeSet::new();
        for (scheme, named) in alternative {
            if scheme.is_oauth() {
                has_oauth = true;
                scopes.extend(named.iter().map(String::as_str));
            }
        }
        if has_oauth {
            return scopes;
        }
    }
    BTreeSet::new()
}
