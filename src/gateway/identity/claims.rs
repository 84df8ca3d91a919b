//! What a verified token says.

use std::sync::Arc;

use serde_json::Value;

use crate::decision::Caller;
use crate::policy::{IdentitySettings, RequiredClaim, RequiredClaims, SCOPE};
use crate::value;

/// Where issuers name the OAuth client that a token was given to.
const CLIENT_CLAIMS: [&str; 4] = ["client_id", "azp", "cid", "appid"];
/// A subject and a tenant are keys of the ledger's indexes.
const MAX_ID_BYTES: usize = 512;
const LEEWAY_SECONDS: f64 = 60.0;

/// Why a token is not taken. It is told to the caller, in a header.
pub(in crate::gateway) type Flaw = &'static str;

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
            return Err("the token is from another issuer");
        }
        if !value::items(&claims["aud"]).contains(&expected.audience.into()) {
            return Err("the token is for another audience");
        }

        let now = jiff::Timestamp::now().as_second() as f64;
        let expires_at = claims["exp"].as_f64().ok_or("the token has no expiry")?;
        if expires_at + LEEWAY_SECONDS < now {
            return Err("the token has expired");
        }
        if let Some(start) = claims.get("nbf")
            && start
                .as_f64()
                .is_none_or(|start| start - LEEWAY_SECONDS > now)
        {
            return Err("the token is not valid yet");
        }

        let kind = claims["typ"].as_str().unwrap_or_default();
        if claims.get("at_hash").is_some() || kind.eq_ignore_ascii_case("ID") {
            return Err("this is an ID token, and an access token is needed");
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

    /// Whether more scopes would not be enough.
    pub fn lack_more_than_scopes(&self, required: &RequiredClaims) -> bool {
        let mut others = required.0.iter().filter(|claim| claim.name != SCOPE);
        others.any(|claim| !self.has(claim))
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

    /// An error is the name of the claim that holds no id.
    pub fn caller<'a>(&self, settings: &'a IdentitySettings) -> Result<Caller, &'a str> {
        let id_in = |name: &'a str| match self.get(name).and_then(Value::as_str) {
            Some(id) if Caller::is_id(id) && id.len() <= MAX_ID_BYTES => Ok(id.to_owned()),
            Some(_) | None => Err(name),
        };
        Ok(Caller {
            subject: Some(id_in(&settings.subject_claim)?),
            tenant: settings.tenant_claim.as_deref().map(id_in).transpose()?,
        })
    }

    /// Whether it names a client, and only those that people review with.
    pub fn are_only_of_review_clients(&self, settings: &IdentitySettings) -> bool {
        let clients = self.clients();
        !clients.is_empty() && clients.iter().all(|it| is_review_client(it, settings))
    }

    pub fn name_a_review_client(&self, settings: &IdentitySettings) -> bool {
        let clients = self.clients();
        clients.iter().any(|it| is_review_client(it, settings))
    }

    fn clients(&self) -> Vec<&Value> {
        let found = CLIENT_CLAIMS.iter().filter_map(|name| self.0.get(name));
        found.collect()
    }

    /// How many seconds are left until `exp`, with no leeway.
    pub fn seconds_left(&self) -> i64 {
        let expires_at = self.0["exp"].as_f64().unwrap_or_default() as i64;
        expires_at.saturating_sub(jiff::Timestamp::now().as_second())
    }
}

fn is_review_client(client: &Value, settings: &IdentitySettings) -> bool {
    let id = client.as_str();
    id.is_some_and(|id| settings.review_clients.contains(id))
}
