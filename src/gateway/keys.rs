//! Ed25519 signatures: an approver's on what they decide, and the gateway's on each request.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde_json::{Value, json};

use super::ledger::{Approval, Call, Trust, now_in_seconds};
use crate::diagnostic::{Failure, Result};
use crate::policy::{AssertionSettings, GatewaySettings};
use crate::source::{Disk, absolute, read_text};
use crate::value;

fn read_key<K, E: Display>(
    path: &Path,
    kind: &str,
    parse: fn(&str) -> Result<K, E>,
    help: &str,
) -> Result<K> {
    // The failure loses its location, since showing the line would show the key.
    let file = read_text(&Disk, &absolute(path)).map_err(|failure| Failure {
        location: None,
        ..failure
    })?;
    parse(file.text.trim()).map_err(|error| {
        Failure::new(
            format!("{} is not an Ed25519 {kind} key in PEM: {error}", file.name),
            help,
        )
    })
}

pub(super) fn private_key(path: &Path) -> Result<SigningKey> {
    let help = "make one with `openssl genpkey -algorithm ed25519 -out FILE`";
    read_key(path, "private", SigningKey::from_pkcs8_pem, help)
}

fn public_key(path: &Path) -> Result<VerifyingKey> {
    let help = "make it with `openssl pkey -pubout -in PRIVATE -out FILE`";
    read_key(path, "public", VerifyingKey::from_public_key_pem, help)
}

/// The signature of `text`, in base64url.
fn signature(key: &SigningKey, text: &str) -> String {
    URL_SAFE_NO_PAD.encode(key.sign(text.as_bytes()).to_bytes())
}

fn read_signature(encoded: &str) -> Option<Signature> {
    let bytes = URL_SAFE_NO_PAD.decode(encoded).ok()?;
    Signature::from_slice(&bytes).ok()
}

/// What an approver signs. It names one approval of one action, until one time.
fn approval_statement(approval: &Approval) -> String {
    value::canonical(&json!([
        "acc-reach approval 1",
        approval.id,
        approval.state.to_string(),
        approval.who.action,
        approval.upstream,
        approval.decided_by,
        approval.expires_at
    ]))
}

/// What an approver signs of an unknown outcome. It names one call, and what became of it.
fn resolution_statement(call: &Call) -> String {
    value::canonical(&json!([
        "acc-reach resolution 1",
        call.id,
        call.state.to_string(),
        call.who.action,
        call.resolved_by
    ]))
}

pub(super) fn sign_approval(key: &SigningKey, approval: &Approval) -> String {
    signature(key, &approval_statement(approval))
}

pub(super) fn sign_resolution(key: &SigningKey, call: &Call) -> String {
    signature(key, &resolution_statement(call))
}

/// A public key as the ledger stores it.
pub(super) fn public_text(key: &VerifyingKey) -> String {
    value::hex(key.as_bytes())
}

/// The people whom the project lets approve calls. With none, approvals need no signature.
pub(super) struct Approvers {
    keys: BTreeMap<String, VerifyingKey>,
}

impl Approvers {
    pub fn load(settings: &GatewaySettings, folder: &Path) -> Result<Approvers> {
        let mut keys = BTreeMap::new();
        for (name, approver) in &settings.approvers {
            keys.insert(name.clone(), public_key(&folder.join(&approver.key_file))?);
        }
        Ok(Approvers { keys })
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.keys.keys()
    }

    /// Whether someone who gives this name and key may approve.
    pub fn admit(&self, name: &str, key: Option<&SigningKey>) -> bool {
        if self.keys.is_empty() {
            return true;
        }
        match key {
            Some(key) => self.keys.get(name) == Some(&key.verifying_key()),
            None => false,
        }
    }

    fn vouch(&self, name: Option<&str>, signature: Option<&str>, statement: &str) -> bool {
        if self.keys.is_empty() {
            return true;
        }
        if let Some(key) = name.and_then(|name| self.keys.get(name))
            && let Some(signature) = signature.and_then(read_signature)
        {
            return key.verify_strict(statement.as_bytes(), &signature).is_ok();
        }
        false
    }
}

impl Trust for Approvers {
    fn vouches_for_approval(&self, approval: &Approval) -> bool {
        let name = approval.decided_by.as_deref();
        let statement = approval_statement(approval);
        self.vouch(name, approval.signature.as_deref(), &statement)
    }

    fn vouches_for_resolution(&self, call: &Call) -> bool {
        let name = call.resolved_by.as_deref();
        self.vouch(name, call.signature.as_deref(), &resolution_statement(call))
    }

    fn public_keys(&self) -> BTreeMap<String, String> {
        let keys = self.keys.iter();
        keys.map(|(name, key)| (name.clone(), public_text(key)))
            .collect()
    }
}

/// Signs what the gateway tells the API about each request.
pub(super) struct Asserter {
    key: SigningKey,
    ttl_seconds: u64,
}

impl Asserter {
    pub fn load(settings: &AssertionSettings, folder: &Path) -> Result<Asserter> {
        Ok(Asserter {
            key: private_key(&folder.join(&settings.key_file))?,
            ttl_seconds: settings.ttl_seconds,
        })
    }

    /// A JSON Web Token with these claims, the issuer and the times.
    pub fn token(&self, mut claims: Value) -> String {
        let now = now_in_seconds();
        claims["iss"] = "reach".into();
        claims["iat"] = now.into();
        claims["exp"] = now.saturating_add_unsigned(self.ttl_seconds).into();
        if let Value::Object(members) = &mut claims {
            members.retain(|_, claim| !claim.is_null());
        }

        let header = URL_SAFE_NO_PAD.encode(json!({"alg": "EdDSA", "typ": "JWT"}).to_string());
        let payload = URL_SAFE_NO_PAD.encode(claims.to_string());
        let signed = format!("{header}.{payload}");
        format!("{signed}.{}", signature(&self.key, &signed))
    }
}
