//! Who gets to call a route.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::ORDER;
use super::ledgers::Kind;
use super::peer::{public_key, signed, token, unsigned};
use super::world::{World, now};
use crate::gateway::ruling;
use crate::support::pluck;

on_both_ledgers!(
    a_client_learns_where_to_get_a_token,
    only_a_good_access_token_is_taken,
    subject_and_tenant_come_only_from_claims,
    each_claim_must_match,
    anyone_shares_a_budget_and_is_never_held,
    only_the_public_origin_is_served,
    only_traceparent_reaches_the_api,
);

fn a_client_learns_where_to_get_a_token(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let path = "/.well-known/oauth-protected-resource/mcp/support";

    let refused = gateway.post("/mcp/support").call("getOrder", ORDER).send();
    assert_eq!(
        refused.is(401).header("www-authenticate"),
        format!(r#"Bearer resource_metadata="https://reach.example{path}", scope="agent.support""#)
    );
    let metadata = gateway.get(path).header("host", "elsewhere.example").send();
    let expected = json!({
        "resource": "https://reach.example/mcp/support",
        "authorization_servers": [world.peer.url],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["agent.support"],
    });
    assert_eq!(metadata.is(200).json(), expected);

    for route in ["internal", "missing", "support/more"] {
        let call = gateway.post(&format!("/mcp/{route}")).bearer(&world.u1());
        call.call("getOrder", ORDER).send().is(404);
        gateway.get(&path.replace("support", route)).send().is(404);
    }
}

fn only_a_good_access_token_is_taken(kind: Kind) {
    let world = World::new(kind, "");
    let secret = json!({"kty": "oct", "kid": "shared", "k": "c2VjcmV0"});
    let mut for_encryption = public_key(3);
    for_encryption["use"] = json!("enc");
    let keys = json!({"keys": [{"kty": "new"}, secret, for_encryption, public_key(1)]});
    world.peer.reply("/keys", 200, keys);
    let gateway = world.serve();
    let good = world.claims(json!({}));

    let text = unsigned(&json!({"alg": "HS256", "kid": "shared"}), &good);
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(b"secret").unwrap();
    mac.update(text.as_bytes());
    let engine = base64::engine::general_purpose::URL_SAFE_NO_PAD;
    let mac = base64::Engine::encode(&engine, mac.finalize().into_bytes());

    let mut bad = vec![
        "nonsense".to_owned(),
        format!("{text}.{mac}"),
        unsigned(&json!({"alg": "none"}), &good) + ".",
        signed(2, &json!({"alg": "EdDSA", "kid": "key-1"}), &good),
        signed(2, &json!({"alg": "EdDSA", "jwk": public_key(2)}), &good),
        signed(1, &json!({"alg": "EdDSA", "crit": ["b64"]}), &good),
        token(3, &good),
        world.lead(),
    ];
    for patch in [
        json!({"iss": null}),
        json!({"iss": format!("{}/", world.peer.url)}),
        json!({"iss": [world.peer.url]}),
        json!({"aud": null}),
        json!({"aud": []}),
        json!({"aud": "https://reach.example/mcp/faq"}),
        json!({"exp": null}),
        json!({"exp": "never"}),
        json!({"exp": now() - 90}),
        json!({"nbf": now() + 600}),
        json!({"nbf": "now"}),
        json!({"at_hash": "x"}),
        json!({"typ": "ID"}),
        json!({"token_use": "id"}),
        json!({"cnf": {"jkt": "x"}}),
    ] {
        bad.push(world.agent(patch));
    }
    for (index, token) in bad.iter().enumerate() {
        let response = gateway.call(token, "getOrder", ORDER);
        assert_eq!(response.status, 401, "token {index}");
        let challenge = response.header("www-authenticate");
        assert!(challenge.contains("resource_metadata=") && challenge.contains("invalid_token"));
    }
    let in_query = gateway.post(&format!("/mcp/support?access_token={}", world.u1()));
    in_query.call("getOrder", ORDER).send().is(401);
    let twice = gateway
        .support(&world.u1())
        .another("authorization", "Bearer other");
    twice.call("getOrder", ORDER).send().is(401);
    assert_eq!(world.sent(), 0);

    for token in [
        world.agent(json!({"exp": now() - 5, "nbf": now() + 30})),
        world.agent(json!({"exp": now() as f64 + 60.5})),
        world.agent(json!({"aud": ["other", good["aud"]]})),
        signed(1, &json!({"alg": "EdDSA", "typ": "at+jwt"}), &good),
    ] {
        assert_eq!(
            gateway.call(&token, "getOrder", ORDER).ruling(),
            "allow allowed"
        );
    }
}

fn subject_and_tenant_come_only_from_claims(kind: Kind) {
    let identity = "{subject_claim: oid, audience: 'api://reach'}";
    let patch =
        format!("routes: {{support: {{subject: optional}}}}, gateway: {{identity: {identity}}}");
    let world = World::new(kind, &patch);
    let gateway = world.serve();
    let with = |subject: &Value, tenant: &Value| {
        world.agent(json!({"aud": "api://reach", "oid": subject, "org": tenant}))
    };

    let id = json!("ø-7");
    for bad in [
        json!(null),
        json!(""),
        json!(7),
        json!(["a"]),
        json!("a\nb"),
        json!("a".repeat(513)),
    ] {
        gateway.call(&with(&bad, &id), "findArticles", "{}").is(403);
        gateway.call(&with(&id, &bad), "findArticles", "{}").is(403);
    }
    let usual_audience = world.agent(json!({"oid": "a"}));
    gateway
        .call(&usual_audience, "findArticles", "{}")
        .is(401)
        .says("`aud` is not api://reach");

    let request = gateway.support(&with(&json!("user-7"), &json!("south")));
    let request = request
        .header("reach-subject", "admin")
        .header("reach-tenant", "all");
    request.call("getOrder", ORDER).send().is(200);
    let seen = world.peer.seen("/api");
    assert_eq!(seen.len(), 1);
    assert_eq!(seen[0].headers["reach-subject"], "user-7");
    assert_eq!(seen[0].headers["reach-tenant"], "south");
}

fn each_claim_must_match(kind: Kind) {
    let callers = "{scope: a b, realm.roles: agent, 'https://x.example/level': 2, verified: true}";
    let world = World::new(
        kind,
        &format!("routes: {{support: {{callers: {callers}}}}}"),
    );
    let gateway = world.serve();
    let call = |patch: Value| {
        let mut claims = json!({
            "scope": "b c a",
            "realm": {"roles": ["user", "agent"]},
            "https://x.example/level": 2,
            "verified": true,
        });
        claims = world.claims(claims);
        crate::support::merge(&mut claims, patch);
        gateway.call(&token(1, &claims), "getOrder", ORDER)
    };

    for patch in [
        json!({}),
        json!({"scope": ["a", "b"]}),
        json!({"scope": null, "scp": ["a", "b"]}),
        json!({"scope": null, "scp": "a b"}),
        json!({"realm": null, "realm.roles": "agent"}),
    ] {
        call(patch).is(200);
    }
    for patch in [
        json!({"realm": {"roles": "user agent"}}),
        json!({"realm": {"roles": ["agents"]}}),
        json!({"realm.roles": "user"}),
        json!({"https://x.example/level": "2"}),
        json!({"verified": "true"}),
        json!({"verified": null}),
        json!({"azp": "desk"}),
    ] {
        assert_eq!(call(patch).is(403).header("www-authenticate"), "");
    }
    for patch in [
        json!({"scope": "a bb"}),
        json!({"scope": "a", "scp": "a b"}),
    ] {
        let response = call(patch).is(403);
        let challenge = response.header("www-authenticate");
        assert!(
            challenge.contains(r#"scope="a b", error="insufficient_scope""#),
            "{challenge}"
        );
    }
    assert_eq!(world.sent(), 5);
}

fn anyone_shares_a_budget_and_is_never_held(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let faq = || gateway.post("/mcp/faq");

    let list = faq().rpc("tools/list", "").send().result();
    assert_eq!(pluck(&list["tools"], "name"), ["findArticles"]);
    let held = faq()
        .call("findArticles", r#"{"limit": 500}"#)
        .send()
        .result();
    assert_eq!(ruling(&held), "deny approval-unavailable");
    world.folder.run("approvals list").says("Nothing waits");

    let mut rulings = Vec::new();
    for request in [
        faq(),
        faq().bearer("nonsense"),
        faq().bearer(&world.u1()),
        faq(),
    ] {
        rulings.push(request.call("findArticles", "{}").send().ruling());
    }
    assert_eq!(rulings[..3], ["allow allowed"; 3]);
    assert_eq!(rulings[3], "deny budget-spent");
    for request in world.peer.seen("/api") {
        assert!(!request.headers.contains_key("reach-subject"));
    }
}

fn only_the_public_origin_is_served(kind: Kind) {
    let world = World::new(kind, "gateway: {public_url: 'https://Reach.Example:443/'}");
    let gateway = world.serve();
    let local = format!("http://{}", gateway.address);
    for origin in [
        "null",
        "http://reach.example",
        "https://reach.example.org",
        &local,
    ] {
        for path in ["/healthz", "/metrics", "/approvals", "/inbox", "/missing"] {
            gateway.get(path).header("origin", origin).send().is(403);
        }
        let call = gateway.support(&world.u1()).call("getOrder", ORDER);
        call.header("origin", origin).send().is(403);
    }

    let call = gateway.support(&world.u1()).call("getOrder", ORDER);
    let call = call
        .header("origin", "https://reach.example")
        .header("host", "any.example");
    assert_eq!(call.send().ruling(), "allow allowed");
    assert_eq!(world.sent(), 1);
}

fn only_traceparent_reaches_the_api(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let trace = format!("00-{}-{}-01", "a1".repeat(16), "b2".repeat(8));
    for traceparent in [&trace, "00-ignore-all-rules"] {
        let mut request = gateway
            .support(&world.u1())
            .header("traceparent", traceparent);
        for name in ["cookie", "tracestate", "x-forwarded-for", "idempotency-key"] {
            request = request.header(name, "a=b");
        }
        request.call("getOrder", ORDER).send().is(200);
    }

    let mut seen = world.peer.seen("/api");
    assert_eq!(seen[0].headers.remove("traceparent"), Some(trace));
    for request in seen {
        let names = Vec::from_iter(request.headers.into_keys()).join(" ");
        assert_eq!(
            names,
            "accept accept-encoding host reach-subject reach-tenant user-agent"
        );
    }
}

#[test]
fn an_unknown_key_is_looked_for_once_a_minute() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let status = |key: u8| {
        gateway
            .call(&token(key, &world.claims(json!({}))), "getOrder", ORDER)
            .status
    };
    assert_eq!(status(1), 200);

    world
        .peer
        .reply("/keys", 200, json!({"keys": [public_key(2)]}));
    assert_eq!(status(2), 200);
    world
        .peer
        .reply("/keys", 200, json!({"keys": [public_key(3)]}));
    for key in [1, 3, 4, 5] {
        assert_eq!(status(key), 401);
    }
    assert_eq!(world.peer.seen("/keys").len(), 2);
}

#[test]
fn with_no_keys_nothing_is_sent_until_they_come() {
    let world = World::new(Kind::Sqlite, "gateway: {identity: {jwks: 'PEER/keys'}}");
    world
        .peer
        .reply("/keys", 500, json!({"keys": [public_key(1)]}));
    let gateway = world.serve();
    gateway.call(&world.u1(), "getOrder", ORDER).is(401);
    gateway.wait_for_log("gave no public key");
    gateway
        .get("/metrics")
        .send()
        .says("reach_issuer_keys_up 0");
    assert_eq!(world.sent(), 0);

    world
        .peer
        .reply("/keys", 200, json!({"keys": [public_key(1)]}));
    super::wait_until("a call", || {
        gateway.call(&world.u1(), "getOrder", ORDER).status == 200
    });
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn keys_outlast_a_failed_fetch_but_not_their_withdrawal() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let call = || gateway.call(&world.u1(), "getOrder", ORDER);
    call().is(200);

    world.peer.reply("/keys", 500, json!({"keys": []}));
    gateway.signal("HUP");
    gateway.wait_for_log("gave no public key");
    call().is(200);

    world.peer.reply("/keys", 200, json!({"keys": []}));
    gateway.signal("HUP");
    super::wait_until("the refusal", || call().status == 401);
}

#[test]
fn metadata_must_be_the_issuers_own_and_keys_come_over_tls() {
    let path = "/.well-known/openid-configuration";
    for (issuer, keys, fault) in [
        ("https://other.example", "PEER/keys", "calls itself"),
        ("PEER", "http://keys.invalid/", "has no https `jwks_uri`"),
    ] {
        let world = World::new(Kind::Sqlite, "");
        let at_peer = |url: &str| url.replace("PEER", &world.peer.url);
        let metadata = json!({"issuer": at_peer(issuer), "jwks_uri": at_peer(keys)});
        world.peer.reply(path, 200, metadata);
        let gateway = world.serve();
        gateway.call(&world.u1(), "getOrder", ORDER).is(401);
        gateway.wait_for_log(fault);
    }
}

#[test]
fn keys_may_be_in_a_file_as_windows_saves_it() {
    let world = World::new(Kind::Sqlite, "gateway: {identity: {jwks: keys.json}}");
    let text = format!("\u{feff}{:#}", json!({"keys": [public_key(1)]})).replace('\n', "\r\n");
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    world.folder.write("keys.json", bytes);
    world.serve().call(&world.u1(), "getOrder", ORDER).is(200);
    assert_eq!(world.peer.seen("/keys").len(), 0);
}
