//! Approvals that approvers sign, and requests that the gateway signs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signature, SigningKey};
use serde_json::Value;

use super::harness::{Agent, Api};
use super::{REFUND, SUPPORT, shop};
use crate::support::Folder;

/// Writes `NAME.pem` and `NAME.pub`, with each kind of line end.
fn write_key(folder: &Folder, name: &str, seed: u8) -> SigningKey {
    let key = SigningKey::from_bytes(&[seed; 32]);
    let private = key.to_pkcs8_pem(LineEnding::LF).unwrap();
    let public = key.verifying_key().to_public_key_pem(LineEnding::CRLF);
    folder.write(&format!("{name}.pem"), private.as_bytes());
    folder.write(&format!("{name}.pub"), public.unwrap());
    key
}

/// The claims of a JSON Web Token that `key` has signed.
fn verified_claims(token: &str, key: &SigningKey) -> Value {
    let decode = |part: &str| URL_SAFE_NO_PAD.decode(part).unwrap();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    let signature = Signature::from_slice(&decode(signature)).unwrap();
    key.verify_strict(signed.as_bytes(), &signature).unwrap();

    let (_, claims) = signed.split_once('.').unwrap();
    serde_json::from_slice(&decode(claims)).unwrap()
}

#[test]
fn approvals_and_requests_are_signed() {
    let folder = shop("approvers: {lead: lead.pub}\n  assertion: {key_file: reach.pem}");
    write_key(&folder, "lead", 1);
    let gateway_key = write_key(&folder, "reach", 2);
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let approve =
        |id: &str, flags: &str| folder.run(&format!("approvals approve {id} --by lead {flags}"));

    let id = agent.held("createRefundRequest", REFUND);
    approve(&id, "").exits(2);
    approve(&id, "--key reach.pem").exits(2);

    // Going round the project file gets an approval into the ledger, but not past the gateway.
    folder.write("lax.yaml", "version: 1");
    approve(&id, "--key reach.pem --config lax.yaml").exits(0);
    let id = agent.held("createRefundRequest", REFUND);

    approve(&id, "--key lead.pem").exits(0);
    assert_eq!(agent.verdict("createRefundRequest", REFUND), "allow");
    assert_eq!(api.seen().len(), 1);

    let token = &api.seen()[0]["headers"]["reach-assertion"];
    let claims = verified_claims(token.as_str().unwrap(), &gateway_key);
    assert_eq!(claims["sub"], "u1");
    assert_eq!(claims["tenant"], "north");
    assert_eq!(claims["scope"], "refund.request.create");
}
