//! An issuer's public keys, and what they vouch for.

use std::sync::Arc;
use std::time::Instant;

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};
use quick_cache::sync::Cache;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::claims::Flaw;
use crate::schema;

const REMEMBERED_TOKENS: usize = 4096;

pub(super) struct KeySet {
    keys: Vec<Key>,
    pub read_at: Instant,
    /// The claims of recent tokens that these keys signed, by the token's SHA-256. They go when the
    /// keys are replaced.
    signed: Cache<[u8; 32], Arc<Value>>,
}

struct Key {
    id: Option<String>,
    /// The only one that it may be used with, if it names one.
    algorithm: Option<Algorithm>,
    public: DecodingKey,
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
        Some(KeySet {
            keys,
            read_at: Instant::now(),
            signed: Cache::new(REMEMBERED_TOKENS),
        })
    }

    /// A token that names no key is tried with all.
    pub fn knows(&self, id: Option<&str>) -> bool {
        id.is_none() || self.keys.iter().any(|key| key.id.as_deref() == id)
    }

    /// The claims of a token whose signature was checked lately.
    pub fn recall(&self, token: &str) -> Option<Arc<Value>> {
        self.signed.get(&digest(token))
    }

    /// The claims of a token that one of these keys signed.
    pub fn open(&self, token: &str, header: &Header) -> Result<Arc<Value>, Flaw> {
        // The library checks only the signature. It would take a list for `iss`, and cannot read
        // a time that has a fraction.
        let mut signature_only = Validation::new(header.alg);
        signature_only.required_spec_claims.clear();
        signature_only.validate_exp = false;
        signature_only.validate_aud = false;

        for key in self.keys.iter().filter(|key| key.fits(header)) {
            if let Ok(decoded) = jsonwebtoken::decode(token, &key.public, &signature_only) {
                let claims: Arc<Value> = Arc::new(decoded.claims);
                self.signed.insert(digest(token), claims.clone());
                return Ok(claims);
            }
        }
        Err("the token is malformed, or not signed by a key of the issuer".to_owned())
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
