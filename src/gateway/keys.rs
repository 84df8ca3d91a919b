//! Ed25519 signatures: an approver's on an approval, and the gateway's on each request.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde_json::{Value, json};

use super::ledger::Approval;
use crate::diagnostic::{Failure, Result};
use crate::policy::{Assertion, GatewaySettings};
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
    read_key(
        path,
        "private",
        SigningKey::from_pkcs8_pem,
        "make one with `openssl genpkey -algorithm ed25519 -out FILE`",
    )
}

/// What an approver signs. It names one approval of one action, until one time.
fn statement(approval: &Approval) -> String {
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

pub(super) fn sign(key: &SigningKey, approval: &Approval) -> String {
    URL_SAFE_NO_PAD.encode(key.sign(statement(approval).as_bytes()).to_bytes())
}

/// Public keys by name. With none, approvals need no signature.
pub(super) struct Approvers(pub BTreeMap<String, VerifyingKey>);

impl Approvers {
    pub fn load(settings: &GatewaySettings, folder: &Path) -> Result<Approvers> {
        let read = |file: &String| {
            read_key(
                &folder.join(file),
                "public",
                VerifyingKey::from_public_key_pem,
                "make it with `openssl pkey -pubout -in PRIVATE -out FILE`",
            )
        };
        settings
            .approvers
            .iter()
            .map(|(name, approver)| Ok((name.clone(), read(&approver.key_file)?)))
            .collect::<Result<_>>()
            .map(Approvers)
    }

    pub fn vouch_for(&self, approval: &Approval) -> bool {
        let verified = || {
            let signature =
                Signature::from_slice(&URL_SAFE_NO_PAD.decode(approval.signature.as_ref()?).ok()?)
                    .ok()?;
            self.0
                .get(approval.decided_by.as_ref()?)?
                .verify_strict(statement(approval).as_bytes(), &signature)
                .ok()
        };
        self.0.is_empty() || verified().is_some()
    }
}

pub(super) struct Asserter {
    key: SigningKey,
    ttl_seconds: u64,
}

impl Asserter {
    pub fn load(settings: &Assertion, folder: &Path) -> Result<Asserter> {
        Ok(Asserter {
            key: private_key(&folder.join(&settings.key_file))?,
            ttl_seconds: settings.ttl_seconds,
        })
    }

    /// A JSON Web Token with these claims, the issuer and the times.
    pub fn token(&self, mut claims: Value) -> String {
        let now = jiff::Timestamp::now().as_second();
        (claims["iss"], claims["iat"], claims["exp"]) = (
            "reach".into(),
            now.into(),
            now.saturating_add_unsigned(self.ttl_seconds).into(),
        );
        claims
            .as_object_mut()
            .into_iter()
            .for_each(|claims| claims.retain(|_, claim| !claim.is_null()));
        let signed = [json!({"alg": "EdDSA", "typ": "JWT"}), claims]
            .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        format!(
            "{signed}.{}",
            URL_SAFE_NO_PAD.encode(self.key.sign(signed.as_bytes()).to_bytes())
        )
    }
}
