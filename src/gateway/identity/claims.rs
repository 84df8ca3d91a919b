//! What a verified token says.

use std::sync::Arc;

use serde_json::Value;

use crate::decision::Caller;
use crate::gateway::ledger::now_in_seconds;
use crate::policy::{IdentitySettings, RequiredClaim, RequiredClaims, SCOPE};
use crate::value;

/// Where issuers name the OAuth client that a token was given to.
const CLIENT_CLAIMS: [&str; 4] = ["client_id", "azp", "cid", "appid"];
/// A subject and a tenant are keys of the ledger's indexes.
const MAX_ID_BYTES: usize = 512;
const LEEWAY_SECONDS: f64 = 60.0;

/// Why a token is not taken. It is told to the caller, and quotes nothing of the token.
pub(in crate::gateway) type Flaw = String;

/// Who must have made a token, and for whom.
pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub audience: &'a str,
}

/// Those of an access token that is good here and now.
pub(in crate::gateway) struct Claims(Arc<Value>);

impl Claims {
    /// `claims` are from a token whose signature is right.
    pub(super) fn check(claims: Arc<Value>, expected: &Expected<'_>) -> Result<Claims, Flaw> {
        if claims["iss"] != expected.issuer {
            return Err(format!("the token's `iss` is not {}", expected.issuer));
        }
        if !value::items(&claims["aud"]).contains(&expected.audience.into()) {
            return Err(format!("the token's `aud` is not {}", expected.audience));
        }

        let now = now_in_seconds() as f64;
        let expires_at = claims["exp"].as_f64().ok_or("the token has no expiry")?;
        if expires_at + LEEWAY_SECONDS < now {
            return Err("the token has expired".to_owned());
        }
        if let Some(start) = claims.get("nbf")
            && start
                .as_f64()
                .is_none_or(|start| start - LEEWAY_SECONDS > now)
        {
            return Err("the token is not valid yet".to_owned());
        }

        if is_id_token(&claims) {
            return Err("this is an ID token, and an access token is needed".to_owned());
        }
        // `cnf` names a key that the sender must prove to hold, and the gateway checks no such proof.
        if claims.get("cnf").is_some() {
            return Err(
                "the token is bound to a key, and only bearer tokens are taken here".to_owned(),
            );
        }
        Ok(Claims(claims))
    }

    /// A name is tried whole, since many are URLs, and then as a dotted path.
    fn get(&self, name: &str) -> Option<&Value> {
        if let Some(whole) = self.0.get(name) {
            return Some(whole);
        }
        let mut found: &Value = &self.0;
        for key in name.split('.') {
            found = found.get(key)?;
        }
        Some(found)
    }

    pub fn satisfy(&self, required: &RequiredClaims) -> bool {
        required.0.iter().all(|claim| self.has(claim))
    }

    /// The name of a required claim, other than `scope`, that is absent or has another value.
    pub fn unmet_claim<'a>(&self, required: &'a RequiredClaims) -> Option<&'a str> {
        let mut others = required.0.iter().filter(|claim| claim.name != SCOPE);
        Some(&others.find(|claim| !self.has(claim))?.name)
    }

    fn has(&self, claim: &RequiredClaim) -> bool {
        let is_scope = claim.name == SCOPE;
        let mut found = self.get(&claim.name);
        if is_scope {
            found = found.or(self.get("scp"));
        }
        match found {
            None => false,
            Some(Value::Array(items)) => value::contains(items, &claim.value),
            Some(Value::String(words)) if is_scope => words.split(' ').any(|it| claim.value == it),
            Some(single) => value::equal(single, &claim.value),
        }
    }

    pub fn caller(&self, settings: &IdentitySettings) -> Result<Caller, Flaw> {
        let tenant_claim = settings.tenant_claim.as_deref();
        Ok(Caller {
            subject: Some(self.id_in(&settings.subject_claim)?),
            tenant: tenant_claim.map(|name| self.id_in(name)).transpose()?,
        })
    }

    fn id_in(&self, name: &str) -> Result<String, Flaw> {
        match self.get(name) {
            Some(Value::String(id)) if Caller::is_id(id) && id.len() <= MAX_ID_BYTES => {
                Ok(id.clone())
            }
            Some(_) => Err(format!(
                "the token's claim `{name}` must be text of 1 to {MAX_ID_BYTES} bytes, \
                 with no control character or outer space"
            )),
            None => Err(format!("the token has no claim `{name}`")),
        }
    }

    /// Whether it names a client, and only those that people review with.
    pub fn has_only_review_clients(&self, settings: &IdentitySettings) -> bool {
        let clients = self.clients();
        !clients.is_empty() && clients.iter().all(|it| is_review_client(it, settings))
    }

    /// The inbox's own client counts, even if `review_clients` leaves it out.
    pub fn has_any_review_client(&self, settings: &IdentitySettings) -> bool {
        for client in self.clients() {
            if is_review_client(client, settings) {
                return true;
            }
            if let Some(login) = &settings.login
                && *client == login.client.id
            {
                return true;
            }
        }
        false
    }

    fn clients(&self) -> Vec<&Value> {
        let found = CLIENT_CLAIMS.iter().filter_map(|name| self.0.get(name));
        found.collect()
    }

    /// How many seconds are left until `exp`, with no leeway.
    pub fn seconds_left(&self) -> i64 {
        let expires_at = self.0["exp"].as_f64().unwrap_or_default() as i64;
        expires_at.saturating_sub(now_in_seconds())
    }
}

/// Issuers mark one in different ways.
fn is_id_token(claims: &Value) -> bool {
    let says_id = |name: &str| {
        claims[name]
            .as_str()
            .is_some_and(|it| it.eq_ignore_ascii_case("id"))
    };
    claims.get("at_hash").is_some() || says_id("typ") || says_id("token_use")
}

fn is_review_client(client: &Value, settings: &IdentitySettings) -> bool {
    let id = client.as_str();
    id.is_some_and(|id| settings.review_clients.contains(id))
}
