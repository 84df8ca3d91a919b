//! Approvals that approvers sign, and requests that the gateway signs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signature, SigningKey};
use serde_json::Value;

use super::harness::{Agent, Api};
use super::stub::{Reply, Stub};
use super::{REFUND, SUPPORT, call_id, ruling, shop};
use crate::support::Folder;

/// Writes `NAME.pem` and `NAME.pub`, with each kind of line end.
pub fn write_key(folder: &Folder, name: &str, seed: u8) -> SigningKey {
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
    let unsigned = approve(&id, "--config lax.yaml");
    unsigned.exits(2).says("takes only signed approvals");
    let foreign = approve(&id, "--key reach.pem --config lax.yaml").exits(0);
    assert!(
        !foreign
            .says("will not send the call")
            .out
            .contains("Approved")
    );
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

#[test]
fn an_unsigned_resolution_is_ignored() {
    let folder = Folder::case("config: {gateway: {approvers: {lead: lead.pub}}}");
    folder.write("lax.yaml", "version: 1");
    write_key(&folder, "lead", 1);
    write_key(&folder, "other", 2);
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    stub.answer(Reply::status(500));
    let unknown = agent.call("act", "{}");
    let resolve = |flags: &str| {
        let id = call_id(&unknown);
        folder.run(&format!(
            "approvals resolve {id} --outcome not-applied --by lead {flags}"
        ))
    };

    resolve("").exits(2).says("only signed resolutions");
    resolve("--key other.pem").exits(2);
    for flags in ["--config lax.yaml", "--config lax.yaml --key other.pem"] {
        resolve(flags).exits(0);
        assert_eq!(ruling(&agent.call("act", "{}")), "deny outcome-unknown");
    }
    folder.run("audit").says("signature-rejected");

    resolve("--key lead.pem").exits(0);
    stub.answer(Reply::status(200));
    assert_eq!(agent.verdict("act", "{}"), "allow");
    assert_eq!(stub.count(), 2);
}
