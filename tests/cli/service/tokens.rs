//! The tokens that the gateway gets for the API.

use serde_json::json;

use super::http::Response;
use super::ledgers::Kind;
use super::world::World;
use super::{LARGE_REFUND, ORDER, SMALL_REFUND, wait_until};
use crate::gateway::harness::Agent;
use crate::gateway::text;

on_both_ledgers!(
    a_token_has_only_the_operations_scopes_and_is_kept_until_a_401,
    an_exchanged_token_serves_only_the_token_it_was_given_for,
    with_no_token_a_call_is_denied_and_keeps_its_approval,
);

/// `more` is further members of `oauth`.
fn with_oauth(kind: Kind, more: &str) -> World {
    let client = "token_url: 'PEER/token', client_id: shop, client_secret: {file: secret.txt}";
    let headers = "headers: {Authorization: Bearer static-fallback}";
    let faq = "routes: {faq: {callers: null}}";
    let world = World::new(
        kind,
        &format!("{faq}, gateway: {{{headers}, oauth: {{{client}, {more}}}}}"),
    );
    world.folder.write("secret.txt", "first secret+\n");
    world
}

fn tokens_sent(world: &World) -> Vec<String> {
    let seen = world.peer.seen("/api").into_iter();
    Vec::from_iter(seen.map(|it| it.headers["authorization"].replace("Bearer issued-token-", "")))
}

fn a_token_has_only_the_operations_scopes_and_is_kept_until_a_401(kind: Kind) {
    let world = with_oauth(kind, "");
    let gateway = world.serve();
    let u1 = world.u1();
    let calls =
        Vec::from_iter((0..3).map(|_| gateway.support(&u1).call("getOrder", ORDER).start()));
    for call in calls {
        let result = Response::read(call).result();
        assert!(text(&result).contains("Bearer [redacted]"), "{result}");
    }
    gateway.call(&u1, "refund", SMALL_REFUND).is(200);
    gateway.call(&u1, "findArticles", "{}").is(200);

    world.folder.write("secret.txt", "second-secret");
    world.peer.reply("/api", 401, json!({}));
    gateway.call(&u1, "getOrder", ORDER).is(200);
    gateway.call(&u1, "getOrder", ORDER).is(200);
    assert_eq!(tokens_sent(&world), ["1", "1", "1", "2", "3", "1", "4"]);

    let asked = world.peer.seen("/token");
    assert_eq!(
        asked[0].body,
        "grant_type=client_credentials&scope=orders.read"
    );
    assert_eq!(asked[1].form()["scope"], "orders.read refunds.write");
    assert_eq!(asked[2].body, "grant_type=client_credentials");
    // `shop:first+secret%2B`, and `shop:second-secret`.
    assert_eq!(
        asked[0].headers["authorization"],
        "Basic c2hvcDpmaXJzdCtzZWNyZXQlMkI="
    );
    assert_eq!(
        asked[3].headers["authorization"],
        "Basic c2hvcDpzZWNvbmQtc2VjcmV0"
    );
}

fn an_exchanged_token_serves_only_the_token_it_was_given_for(kind: Kind) {
    let world = with_oauth(
        kind,
        "exchange: true, scope: all, params: {audience: shop-api}",
    );
    let gateway = world.serve();
    let first = world.u1();
    let narrower = world.agent(json!({"scope": "agent.support"}));
    for token in [
        &first,
        &narrower,
        &first,
        &world.agent(json!({"sub": "u2"})),
    ] {
        gateway.call(token, "getOrder", ORDER).is(200);
    }
    assert_eq!(tokens_sent(&world), ["1", "2", "1", "3"]);
    let expected = json!({
        "audience": "shop-api",
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
        "scope": "all",
        "subject_token": first,
        "subject_token_type": "urn:ietf:params:oauth:token-type:access_token",
    });
    assert_eq!(json!(world.peer.seen("/token")[0].form()), expected);

    let own = world.agent(json!({"sub": "u3"}));
    world
        .peer
        .reply("/token", 200, json!({"access_token": own}));
    assert_eq!(
        gateway.call(&own, "getOrder", ORDER).ruling(),
        "deny upstream-token"
    );
}

fn with_no_token_a_call_is_denied_and_keeps_its_approval(kind: Kind) {
    let world = with_oauth(kind, "");
    let gateway = world.serve();
    let repeat = || gateway.call(&world.u1(), "refund", LARGE_REFUND).ruling();
    world.peer.reply(
        "/token",
        200,
        json!({"access_token": "brief", "expires_in": "0"}),
    );
    let id = gateway.hold(&world.u1());
    gateway.decide(&world.lead(), &id, "approve").send().is(200);

    for (status, body) in [
        (
            401,
            json!({"error": "invalid_client", "error_description": "first secret+"}),
        ),
        (500, json!({"access_token": "a"})),
        (200, json!("<html>")),
        (200, json!({"access_token": ""})),
        (200, json!({"access_token": "a\r\nX-Admin: 1"})),
        (200, json!({"access_token": "a", "token_type": "N_A"})),
    ] {
        world.peer.reply("/token", status, body);
        assert_eq!(repeat(), "deny upstream-token");
    }
    world.peer.reply_as_usual("/token");
    std::fs::remove_file(world.folder.path("secret.txt")).unwrap();
    assert_eq!(repeat(), "deny upstream-token");
    assert_eq!(world.sent(), 0);
    gateway.wait_for_log("refused (HTTP 401, invalid_client)");
    assert!(!gateway.log().contains("first secret"));

    world.folder.write("secret.txt", "back");
    assert_eq!(repeat(), "allow allowed");
}

#[test]
fn a_token_is_replaced_before_it_expires_also_on_standard_input() {
    let world = with_oauth(Kind::Sqlite, "");
    world.peer.reply(
        "/token",
        200,
        json!({"access_token": "brief", "expires_in": 1}),
    );
    let mut agent = Agent::serve(&world.folder, "--route support --subject u1");
    agent.call("getOrder", ORDER);
    world.peer.reply_as_usual("/token");
    wait_until("a new token", || {
        agent.call("getOrder", ORDER);
        tokens_sent(&world).last().unwrap() != "Bearer brief"
    });
}

#[test]
fn another_calls_token_is_redacted_too() {
    let world = with_oauth(Kind::Sqlite, "");
    let gateway = world.serve();
    gateway.call(&world.u1(), "refund", SMALL_REFUND).is(200);
    world
        .peer
        .reply("/api", 200, json!(["issued-token-1", "issued-token-2"]));
    let result = gateway.call(&world.u1(), "getOrder", ORDER).result();
    assert_eq!(text(&result), r#"["[redacted]","[redacted]"]"#);
}

#[test]
fn the_gateways_token_goes_to_no_other_server() {
    let world = with_oauth(Kind::Sqlite, "");
    let vendor = super::peer::Peer::start();
    let own = format!(
        "oauth: {{token_url: '{}/token', client_id: v, client_secret: s}}",
        vendor.url
    );
    let project = crate::support::yaml(&world.folder.read("reach.yaml"));
    for (more, expected) in [("", None), (&own, Some("Bearer issued-token-1"))] {
        let spec = format!(
            "[{{path: api.yaml, upstream: '{}/api', {more}}}]",
            vendor.url
        );
        let mut project = project.clone();
        project["specs"] = crate::support::yaml(&spec);
        world.folder.write("reach.yaml", project.to_string());
        world.serve().call(&world.u1(), "getOrder", ORDER).is(200);
        let seen = vendor.seen("/api").pop().unwrap();
        assert_eq!(
            seen.headers.get("authorization").map(String::as_str),
            expected
        );
    }
    assert_eq!(world.peer.seen("/token").len(), 0);
}

#[test]
fn an_authorizer_that_fails_sends_nothing() {
    let world = World::new(Kind::Sqlite, "gateway: {authorizer: {url: 'PEER/decide'}}");
    world.peer.reply("/decide", 500, json!({"decision": true}));
    let response = world.serve().call(&world.u1(), "getOrder", ORDER);
    assert_eq!(response.ruling(), "deny authorizer-unavailable");
    assert_eq!(world.sent(), 0);
}
