//! `/inbox`, as HTTP. `tests/peers` drives it in a browser, against a real provider.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::http::Response;
use super::ledgers::Kind;
use super::world::{Replica, World, now};
use super::{LARGE_REFUND, SMALL_REFUND, approval_id, wait_until};
use crate::gateway::call_id;

on_both_ledgers!(
    a_sign_in_on_one_replica_decides_on_another,
    a_page_shows_the_call_and_its_values_as_text,
    an_unknown_outcome_is_resolved_from_its_page,
);

/// A browser that has been sent to the provider.
struct Begun {
    query: BTreeMap<String, String>,
    cookie: String,
}

fn cookies_set(response: &Response) -> String {
    let mut all = response.headers("set-cookie");
    all.retain(|cookie| !cookie.ends_with("Max-Age=0"));
    Vec::from_iter(all.iter().map(|it| it.split(';').next().unwrap())).join("; ")
}

fn begin(gateway: &Replica, path: &str) -> Begun {
    let response = gateway.get(path).send().is(303);
    let (_, query) = response
        .header("location")
        .split_once("/authorize?")
        .unwrap();
    Begun {
        query: serde_urlencoded::from_str(query).unwrap(),
        cookie: cookies_set(&response),
    }
}

fn come_back(world: &World, gateway: &Replica, begun: &Begun, token: &str) -> Response {
    world.peer.reply(
        "/token",
        200,
        json!({"access_token": token, "token_type": "bearer"}),
    );
    let path = format!(
        "/inbox/callback?code=the-code&state={}",
        begun.query["state"]
    );
    gateway.get(&path).header("cookie", &begun.cookie).send()
}

/// The cookie of a session.
fn sign_in(world: &World, gateway: &Replica, token: &str) -> String {
    cookies_set(&come_back(world, gateway, &begin(gateway, "/inbox"), token).is(303))
}

fn page(gateway: &Replica, cookie: &str, path: &str) -> Response {
    gateway.get(path).header("cookie", cookie).send()
}

fn csrf(gateway: &Replica, cookie: &str) -> String {
    let html = page(gateway, cookie, "/inbox").is(200).body;
    let (_, rest) = html.split_once(r#"name="csrf" value=""#).unwrap();
    format!("csrf={}", rest.split('"').next().unwrap())
}

fn submit(gateway: &Replica, cookie: &str, path: &str, form: &str) -> Response {
    gateway
        .post(path)
        .header("cookie", cookie)
        .body(form)
        .send()
}

fn a_sign_in_on_one_replica_decides_on_another(kind: Kind) {
    let login = "{scope: openid review, params: {prompt: login}}";
    let world = World::new(kind, &format!("gateway: {{identity: {{login: {login}}}}}"));
    let (first, second) = (world.serve(), world.serve());
    let path = format!("/inbox/{}", first.hold(&world.u1()));

    let begun = begin(&first, &path);
    assert_eq!(
        begun.query["redirect_uri"],
        "https://reach.example/inbox/callback"
    );
    assert_eq!(begun.query["resource"], "https://reach.example/approvals");
    assert_eq!(begun.query["scope"], "openid review");
    assert_eq!(begun.query["prompt"], "login");
    assert_eq!(begun.query["code_challenge_method"], "S256");
    let token = world.lead();
    let back = come_back(&world, &second, &begun, &token).is(303);
    assert_eq!(back.header("location"), path);
    let redeemed = world.peer.seen("/token")[0].form();
    let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&redeemed["code_verifier"]));
    assert_eq!(begun.query["code_challenge"], challenge);
    assert_eq!(redeemed["code"], "the-code");

    let set = back.header("set-cookie");
    assert!(
        set.starts_with("__Host-") && !set.contains(&token[..40]),
        "{set}"
    );
    assert!(
        set.contains("; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=3"),
        "{set}"
    );
    let cookie = cookies_set(&back);
    page(&first, &cookie, "/approvals").is(401);

    let approve = format!("{path}/approve");
    let other_session = csrf(&first, &sign_in(&world, &first, &token));
    for form in ["", "csrf=", &other_session] {
        submit(&first, &cookie, &approve, form).is(403);
    }
    let form = csrf(&second, &cookie);
    submit(&first, "", &approve, &form).is(403);
    page(&first, &cookie, &format!("{approve}?{form}")).is(405);
    submit(&first, &cookie, &approve, &form).is(303);
    submit(&first, &cookie, &approve, &form).is(409);
    page(&second, &cookie, &path).says("Approved by <bdi>lead</bdi>");
    assert_eq!(
        second.call(&world.u1(), "refund", LARGE_REFUND).ruling(),
        "allow allowed"
    );

    let signed_out = submit(&first, &cookie, "/inbox/sign-out", &form).is(200);
    assert!(
        signed_out
            .header("set-cookie")
            .starts_with("__Host-reach=;")
    );
}

fn a_page_shows_the_call_and_its_values_as_text(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let agent = world.agent(json!({"sub": "<i>u1"}));
    gateway.call(&agent, "refund", r#"{"amount": 999}"#).is(200);
    gateway
        .call(&world.u1(), "refund", r#"{"amount": 777}"#)
        .is(200);
    let arguments =
        json!({"amount": 2500, "note": "</pre><script>a()</script>\u{202e}\u{200f}\"&"});
    let id = approval_id(
        &gateway
            .call(&agent, "refund", &arguments.to_string())
            .result(),
    );
    let path = format!("/inbox/{id}");

    let cookie = sign_in(&world, &gateway, &world.lead());
    page(&gateway, &cookie, "/inbox")
        .says("Refund 2500?")
        .says(&path);
    let shown = page(&gateway, &cookie, &path);
    assert!(
        shown
            .header("content-security-policy")
            .contains("frame-ancestors 'none'")
    );
    assert_eq!(shown.header("cache-control"), "no-store");

    let main = shown.body.split_once("<main>").unwrap().1;
    let main = main.replace(&id, "ID").replace(&world.peer.url, "PEER");
    let changing = regex::Regex::new(r#"<time .*?</time>|value="[\w-]{43}""#).unwrap();
    insta::allow_duplicates! {
        insta::assert_snapshot!("held_page", changing.replace_all(&main, "…"));
    }

    let own = sign_in(&world, &gateway, &world.reviewer(json!({"sub": "<i>u1"})));
    assert!(
        !page(&gateway, &own, &path)
            .says("your own call")
            .body
            .contains("/approve")
    );
    submit(
        &gateway,
        &own,
        &format!("{path}/approve"),
        &csrf(&gateway, &own),
    )
    .is(403);
    let stranger = sign_in(&world, &gateway, &world.reviewer(json!({"org": "south"})));
    page(&gateway, &stranger, "/inbox").says("Nothing waits");
    page(&gateway, &stranger, &path).is(404);

    let form = format!("{}&reason=%3Cb%3Eno", csrf(&gateway, &cookie));
    submit(&gateway, &cookie, &format!("{path}/deny"), &form).is(303);
    page(&gateway, &cookie, &path).says("<q>&#60;b&#62;no</q>");
}

fn an_unknown_outcome_is_resolved_from_its_page(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    world.peer.reply("/api", 500, json!({}));
    let repeat = || gateway.call(&world.u1(), "refund", SMALL_REFUND);
    let path = format!("/inbox/{}", call_id(&repeat().result()));

    let cookie = sign_in(&world, &gateway, &world.lead());
    page(&gateway, &cookie, "/inbox").says(&path);
    let key = &world.peer.seen("/api")[0].headers["idempotency-key"];
    page(&gateway, &cookie, &path)
        .says("Did refund take effect?")
        .says(key);
    let form = format!("{}&outcome=not-applied", csrf(&gateway, &cookie));
    submit(&gateway, &cookie, &format!("{path}/resolve"), &form).is(303);
    page(&gateway, &cookie, &path).says("did not take effect.");
    assert_eq!(repeat().ruling(), "allow allowed");
}

#[test]
fn a_sign_in_needs_its_own_state_and_a_reviewers_access_token() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let begun = begin(&gateway, "/inbox");
    let state = &begun.query["state"];
    let other_browser = begin(&gateway, "/inbox").cookie;
    for (cookie, query, status) in [
        ("", format!("code=c&state={state}"), 400),
        (&other_browser, format!("code=c&state={state}"), 400),
        (&begun.cookie, "code=c".to_owned(), 400),
        (
            &begun.cookie,
            format!("code=c&state={state}&iss=https://other.example"),
            400,
        ),
        (
            &begun.cookie,
            format!("error=%3Cscript%3E&state={state}"),
            403,
        ),
    ] {
        let response = page(&gateway, cookie, &format!("/inbox/callback?{query}")).is(status);
        assert!(!response.body.contains("script"));
    }
    assert_eq!(world.peer.seen("/token").len(), 0);

    for patch in [
        json!({"aud": "desk"}),
        json!({"client_id": "other"}),
        json!({"exp": now() - 5}),
    ] {
        let response = come_back(&world, &gateway, &begun, &world.reviewer(patch));
        assert_eq!(cookies_set(&response.is(403)), "");
    }
    // Neither another cookie nor the bare token is a session.
    let renamed = begun.cookie.replace("__Host-reach-sign-in", "__Host-reach");
    page(&gateway, &renamed, "/inbox").is(303);
    page(
        &gateway,
        &format!("__Host-reach={}", world.lead()),
        "/inbox",
    )
    .is(303);
}

#[test]
fn a_used_code_or_a_missing_iss_is_the_browsers_fault() {
    let world = World::new(Kind::Sqlite, "");
    let url = &world.peer.url;
    let metadata = json!({
        "issuer": url,
        "jwks_uri": format!("{url}/keys"),
        "authorization_endpoint": format!("{url}/authorize"),
        "token_endpoint": format!("{url}/token"),
        "authorization_response_iss_parameter_supported": true,
    });
    world
        .peer
        .reply("/.well-known/openid-configuration", 200, metadata);
    world
        .peer
        .reply("/token", 400, json!({"error": "invalid_grant"}));
    let gateway = world.serve();
    let begun = begin(&gateway, "/inbox");

    let path = format!("/inbox/callback?code=c&state={}", begun.query["state"]);
    page(&gateway, &begun.cookie, &path)
        .is(400)
        .says("another issuer");
    page(&gateway, &begun.cookie, &format!("{path}&iss={url}"))
        .is(400)
        .says("has been used");
}

#[test]
fn a_call_that_cannot_be_read_is_not_offered_for_approval() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let path = format!("/inbox/{}", gateway.hold(&world.u1()));
    world.tamper("UPDATE approvals SET preview = '{'");
    let cookie = sign_in(&world, &gateway, &world.lead());
    assert!(
        !page(&gateway, &cookie, &path)
            .is(503)
            .body
            .contains("/approve")
    );
}

#[test]
fn a_session_holds_a_long_token_and_ends_with_it() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let token = world.reviewer(json!({"padding": "x".repeat(5000), "exp": now() + 5}));
    let cookie = sign_in(&world, &gateway, &token);
    assert!(cookie.split("; ").all(|part| part.len() < 4000));
    page(&gateway, &cookie, "/inbox").is(200);
    wait_until("the end", || {
        page(&gateway, &cookie, "/inbox").status == 303
    });
}
