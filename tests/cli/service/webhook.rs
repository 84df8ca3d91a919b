//! `gateway.notify`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::ledgers::Kind;
use super::peer::Seen;
use super::world::World;
use super::{LARGE_REFUND, SMALL_REFUND};
use crate::gateway::call_id;
use crate::gateway::harness::Agent;

on_both_ledgers!(
    #[cfg_attr(windows, ignore = "needs signals")]
    each_held_call_and_unknown_outcome_is_posted_once,
    another_gateway_retries_with_the_same_id,
    a_dead_replicas_write_is_posted_without_anyone_asking,
);

fn with_webhook(kind: Kind, path: &str) -> World {
    let secret = format!("whsec_{}", STANDARD.encode("the key of the hook"));
    World::new(
        kind,
        &format!("gateway: {{notify: {{url: 'PEER{path}', secret: '{secret}'}}}}"),
    )
}

/// The body of a message whose signature is right.
fn verified(message: &Seen) -> Value {
    let header = |name: &str| &message.headers[&format!("webhook-{name}")];
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(b"the key of the hook").unwrap();
    mac.update(format!("{}.{}.{}", header("id"), header("timestamp"), message.body).as_bytes());
    let expected = format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()));
    assert_eq!(*header("signature"), expected);
    serde_json::from_str(&message.body).unwrap()
}

fn each_held_call_and_unknown_outcome_is_posted_once(kind: Kind) {
    let world = with_webhook(kind, "/hook");
    let replicas = [world.serve(), world.serve()];
    let held = replicas[0].hold(&world.u1());
    replicas[1].hold(&world.u1());
    world.peer.wait_for("/hook", 1);
    world.peer.reply("/api", 500, json!({}));
    let result = replicas[0]
        .call(&world.u1(), "refund", SMALL_REFUND)
        .result();

    let messages = world.peer.wait_for("/hook", 2);
    let expected = [
        ("approval.requested", &*held),
        ("outcome.unknown", call_id(&result)),
    ];
    for (message, (kind, id)) in messages.iter().zip(expected) {
        let body = verified(message);
        let url = format!("https://reach.example/inbox/{id}");
        let data = json!({"id": id, "route": "support", "tool": "refund", "url": url});
        assert_eq!(
            body,
            json!({"type": kind, "timestamp": body["timestamp"], "data": data})
        );
    }

    // A gateway that stops makes a last round, in which anything left would be due.
    for mut replica in replicas {
        world.tamper("UPDATE notices SET due_at = 0 WHERE kind = 'approval.requested'");
        replica.signal("TERM");
        replica.child.wait().unwrap();
    }
    assert_eq!(world.peer.seen("/hook").len(), 2);
}

fn another_gateway_retries_with_the_same_id(kind: Kind) {
    // It never answers, and no call waits for it.
    let world = with_webhook(kind, "/hook/slow");
    let first = world.serve();
    first.hold(&world.u1());
    world.peer.wait_for("/hook", 1);
    first.call(&world.u1(), "refund", SMALL_REFUND).is(200);
    drop(first);

    world.peer.release();
    world.peer.reply("/hook", 503, json!({}));
    let second = world.serve();
    let messages = world.peer.wait_for("/hook", 2);
    assert_eq!(verified(&messages[0]), verified(&messages[1]));
    assert_eq!(
        messages[0].headers["webhook-id"],
        messages[1].headers["webhook-id"]
    );
    second.wait_for_log("answered HTTP 503");
    assert!(!second.log().contains("/hook"));
}

fn a_dead_replicas_write_is_posted_without_anyone_asking(kind: Kind) {
    let world = with_webhook(kind, "/hook");
    let (doomed, _watching) = (world.serve(), world.serve());
    let _lost = world.start_slow_refund(&doomed);
    drop(doomed);
    assert_eq!(
        verified(&world.peer.wait_for("/hook", 1)[0])["type"],
        "outcome.unknown"
    );
}

#[test]
fn a_gateway_on_standard_input_posts_before_it_ends() {
    let world = with_webhook(Kind::Sqlite, "/hook");
    let mut agent = Agent::serve(&world.folder, "--route internal --subject u1");
    let id = agent.held("refund", LARGE_REFUND);
    agent.finish();
    assert_eq!(verified(&world.peer.seen("/hook")[0])["data"]["id"], id);
}
