//! An issuer's public keys, and what they vouch for.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};
use serde_json::Value;

use super::claims::Claims;
use crate::{schema, value};

const LEEWAY_SECONDS: f64 = 60.0;

/// Why a token is not taken. It is told to the caller, in a header.
pub(in crate::gateway) type Flaw = &'static str;

pub(super) struct KeySet(Vec<Key>);

struct Key {
    id: Option<String>,
    /// The only one that it may be used with, if it names one.
    algorithm: Option<Algorithm>,
    public: DecodingKey,
}

/// Who must have made a token, and for whom.
pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub audience: &'a str,
}

impl Key {
    /// None for a shared secret, a key for encryption, or one of a kind that is not known here.
    fn read(jwk: &Value) -> Option<Key> {
        let may_verify = match jwk.get("key_ops") {
            Some(_) => schema::list(jwk, "key_ops").contains(&"verify".into()),
            None => jwk.get("use").is_none_or(|purpose| purpose == "sig"),
        };
        let parsed: Jwk = serde_json::from_str(&jwk.to_string()).ok()?;
        let public = DecodingKey::from_jwk(&parsed).ok()?;
        if !may_verify || public.family() == AlgorithmFamily::Hmac {
            return None;
        }
        let algorithm = match jwk["alg"].as_str() {
            Some(name) => Some(name.parse().ok()?),
            None => None,
        };
        Some(Key {
            id: parsed.common.key_id,
            algorithm,
            public,
        })
    }

    fn fits(&self, header: &Header) -> bool {
        self.public.family() == header.alg.family()
            && self.algorithm.is_none_or(|only| only == header.alg)
            && (header.kid.is_none() || header.kid == self.id)
    }
}

impl KeySet {
    /// None unless it has a key that can verify a token.
    pub fn read(jwks: &Value) -> Option<KeySet> {
        let keys = Vec::from_iter(schema::list(jwks, "keys").iter().filter_map(Key::read));
        if keys.is_empty() {
            return None;
        }
        Some(KeySet(keys))
    }

    /// A token that names no key is tried with all.
    pub fn knows(&self, id: Option<&str>) -> bool {
        id.is_none() || self.0.iter().any(|key| key.id.as_deref() == id)
    }

    pub fn verify(
        &self,
        token: &str,
        header: &Header,
        expected: &Expected<'_>,
    ) -> Result<Claims, Flaw> {
        // The library checks only the signature. It would take a list for `iss`, and cannot read
        // a time that has a fraction.
        let mut signature_only = Validation::new(header.alg);
        signature_only.required_spec_claims.clear();
        signature_only.validate_exp = false;
        signature_only.validate_aud = false;

        for key in self.0.iter().filter(|key| key.fits(header)) {
            if let Ok(decoded) = jsonwebtoken::decode(token, &key.public, &signature_only) {
                check(&decoded.claims, expected)?;
                return Ok(Claims(decoded.claims));
            }
        }
        Err("the token is malformed, or not signed by a key of the issuer")
    }
}

fn check(claims: &Value, expected: &Expected<'_>) -> Result<(), Flaw> {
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
    Ok(())
}
