//! Requests that are too large, too deep, too many or too slow.

use std::io::Write;

use serde_json::json;

use super::http::Response;
use super::ledgers::Kind;
use super::world::World;
use super::{ORDER, eventually};

#[test]
fn a_request_past_a_limit_of_size_or_depth_is_refused() {
    let world = World::new(Kind::Sqlite, "gateway: {max_request_bytes: 200000}");
    let gateway = world.serve();
    let u1 = world.u1();
    let refund = |note: String| {
        gateway.call(
            &u1,
            "refund",
            &format!(r#"{{"amount": 1, "note": {note}}}"#),
        )
    };
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);

    // The caller is still sending when it is refused, and reads why.
    refund(json!("x".repeat(8 << 20)).to_string()).is(413);
    let request = || gateway.support(&u1).json("");
    request()
        .header("content-length", "9999999999")
        .send()
        .is(413);
    let mut chunked = request()
        .without("content-length")
        .header("transfer-encoding", "chunked")
        .start();
    write!(chunked, "40000\r\n{}\r\n", " ".repeat(0x40000)).unwrap();
    Response::read(chunked).is(413);
    request()
        .header("x-long", &"x".repeat(66_000))
        .send()
        .is(431);
    refund(nested(62)).is(400).says("nests more than 64");
    refund(nested(90_000)).is(400);
    refund(json!(vec![0; 50_001]).to_string())
        .is(413)
        .says("50000 values");
    let ping = json!({"jsonrpc": "2.0", "id": "x".repeat(300), "method": "ping"});
    request().json(ping).send().is(400);
    assert_eq!(world.sent(), 0);

    assert_eq!(refund(nested(61)).ruling(), "deny invalid-arguments");
    assert_eq!(
        refund(json!(format!("\"{}", nested(100))).to_string()).ruling(),
        "allow allowed"
    );
}

#[test]
fn a_caller_past_its_rate_stops_no_other() {
    let world = World::new(Kind::Sqlite, "gateway: {max_request_rate: 1}");
    let gateway = world.serve();
    let refused = eventually("a refusal", || {
        Some(gateway.call(&world.u1(), "getOrder", ORDER)).filter(|it| it.status != 200)
    });
    assert_eq!(refused.is(429).header("retry-after"), "1");
    assert!(world.sent() >= 5);

    for other in [json!({"sub": "u2"}), json!({"org": "south"})] {
        gateway.call(&world.agent(other), "getOrder", ORDER).is(200);
    }
    gateway.backlog(&world.reviewer(json!({"sub": "u1"})));
}

#[test]
fn a_caller_with_many_calls_running_stops_no_other() {
    let world = World::new(Kind::Sqlite, "");
    let api = crate::gateway::stub::Stub::start();
    world.configure(&format!("gateway: {{upstream: '{}'}}", api.url));
    let gateway = world.serve();
    let u1 = world.u1();
    for count in 1..=256 {
        // To hang up frees no place, while the call still runs.
        let _connection = gateway.support(&u1).call("getOrder", ORDER).start();
        api.wait_for(count);
    }
    gateway.call(&u1, "getOrder", ORDER).is(429);
    gateway.hold(&world.agent(json!({"sub": "u2"})));
}

#[test]
fn bodies_that_never_come_hold_nobody_up_and_time_out() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let faq = || gateway.post("/mcp/faq");
    let mut stalled = Vec::new();
    for _ in 0..300 {
        stalled.push(faq().json("{").header("content-length", "100").start());
    }
    assert_eq!(
        faq().call("findArticles", "{}").send().ruling(),
        "allow allowed"
    );
    Response::read(stalled.remove(0)).is(408);
}

#[test]
fn one_callers_large_requests_are_few() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let long = |token: &str| gateway.support(token).json(" ".repeat(100_000));
    let u1 = world.u1();
    let mut unfinished = Vec::new();
    super::wait_until("a refusal", || {
        unfinished.push(long(&u1).header("content-length", "100001").start());
        long(&u1).send().status == 429
    });
    assert!(unfinished.len() >= 8);
    gateway
        .support(&u1)
        .json(json!(vec![0; 3000]))
        .send()
        .is(429);

    gateway.call(&u1, "getOrder", ORDER).is(200);
    long(&world.agent(json!({"sub": "u2"}))).send().is(400);
}
