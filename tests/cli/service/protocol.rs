//! MCP's Streamable HTTP, in both revisions.

use serde_json::{Value, json};

use super::http::Response;
use super::ledgers::Kind;
use super::world::World;
use super::{ORDER, SLOW_REFUND, SMALL_REFUND, eventually};
use crate::support::pluck;

on_both_ledgers!(
    a_success_that_nobody_was_told_of_is_not_repeated,
    a_cancellation_is_ignored,
    a_delivered_write_may_be_made_again,
);

#[test]
fn both_revisions_work_with_no_session() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let request = || gateway.support(&world.u1());
    let legacy = |method: &str, params: Value| {
        request().json(json!({"jsonrpc": "2.0", "id": "a", "method": method, "params": params}))
    };

    for (offered, agreed) in [("2025-06-18", "2025-06-18"), ("1999-01-01", "2025-11-25")] {
        let response = legacy("initialize", json!({"protocolVersion": offered})).send();
        assert_eq!(response.header("mcp-session-id"), "");
        assert_eq!(response.result()["protocolVersion"], agreed);
    }
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert_eq!(request().json(notice).send().is(202).body, "");
    assert_eq!(legacy("ping", json!({})).send().result(), json!({}));
    let call = legacy(
        "tools/call",
        json!({"name": "getOrder", "arguments": {"id": "1"}}),
    );
    let call = call.header("mcp-protocol-version", "2025-11-25");
    assert_eq!(call.send().ruling(), "allow allowed");

    let discovered = request().rpc("server/discover", "").send().result();
    assert_eq!(discovered["supportedVersions"][0], "2026-07-28");
    let list = request().rpc("tools/list", "").send().result();
    let manifest = world.folder.run("manifest --route support --format mcp");
    assert_eq!(list, manifest.json());
    assert_eq!(pluck(&list["tools"], "name").len(), 3);

    let stream = gateway.get("/mcp/support").bearer(&world.u1()).send();
    assert_eq!(stream.is(405).header("allow"), "POST");
}

#[test]
fn a_malformed_request_is_refused_and_sends_nothing() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let request = || gateway.support(&world.u1());
    let call = || request().call("getOrder", ORDER);
    let message = |rest: &str| request().json(format!(r#"{{"jsonrpc": "2.0", {rest}}}"#));
    let bare_call =
        || message(r#""id": 1, "method": "tools/call", "params": {"name": "findArticles"}"#);

    for (request, status, code) in [
        (request().json("{"), 400, -32700),
        (request().json(r#"["2.0", 1, "ping"]"#), 400, -32600),
        (
            request().json(r#"{"id": 1, "method": "ping"}"#),
            400,
            -32600,
        ),
        (message(r#""id": null, "method": "ping""#), 400, -32600),
        (
            message(r#""id": 1, "method": "ping", "method": "tools/list""#),
            400,
            -32600,
        ),
        (
            message(r#""id": 1, "method": "tools/call", "params": {}"#),
            400,
            -32602,
        ),
        (
            call().rpc("tools/call", r#""name": "refund", "name": "getOrder","#),
            400,
            -32602,
        ),
        (call().header("mcp-name", "findArticles"), 400, -32020),
        (call().another("mcp-name", "findArticles"), 400, -32020),
        (call().without("mcp-name"), 400, -32020),
        (call().header("mcp-method", "tools/list"), 400, -32020),
        (call().without("mcp-protocol-version"), 400, -32020),
        (
            call().header("mcp-protocol-version", "2025-11-25"),
            400,
            -32020,
        ),
        (bare_call().header("mcp-name", "getOrder"), 400, -32020),
        (
            bare_call().header("mcp-protocol-version", "2026-07-28"),
            400,
            -32602,
        ),
        (
            bare_call().header("mcp-protocol-version", "2099-01-01"),
            400,
            -32022,
        ),
        (
            message(r#""method": "notifications/initialized""#)
                .header("mcp-protocol-version", "1999"),
            400,
            -32022,
        ),
        (
            message(r#""id": 1, "method": "ping", "params": {"_meta": ["2026-07-28", 7]}"#),
            400,
            -32602,
        ),
        (request().rpc("prompts/list", ""), 404, -32601),
        (message(r#""id": 1, "method": "prompts/list""#), 200, -32601),
    ] {
        let response = request.send().is(status);
        assert_eq!(response.json()["error"]["code"], code, "{}", response.body);
    }
    call().header("content-type", "text/plain").send().is(415);
    let repeated = gateway.call(&world.u1(), "refund", r#"{"amount": 5000, "amount": 5}"#);
    assert_eq!(repeated.ruling(), "deny invalid-arguments");
    assert_eq!(world.sent(), 0);

    let encoded = call().header("mcp-name", "=?base64?Z2V0T3JkZXI=?=");
    assert_eq!(encoded.send().ruling(), "allow allowed");
}

fn a_success_that_nobody_was_told_of_is_not_repeated(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let mut connection = world.start_slow_refund(&gateway);
    // The gateway closes its side once it has seen that the caller is gone.
    connection.shutdown(std::net::Shutdown::Write).unwrap();
    std::io::copy(&mut connection, &mut std::io::sink()).unwrap();

    let repeat = || gateway.call(&world.u1(), "refund", SLOW_REFUND).ruling();
    assert_eq!(repeat(), "deny in-flight");
    world.peer.release();
    let ruling = eventually("the outcome", || {
        Some(repeat()).filter(|it| it != "deny in-flight")
    });
    assert_eq!(ruling, "hold already-applied");
    assert_eq!(world.sent(), 1);
}

fn a_cancellation_is_ignored(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let running = world.start_slow_refund(&gateway);

    let method = "notifications/cancelled";
    let notice = json!({"jsonrpc": "2.0", "method": method, "params": {"requestId": 1}});
    for token in [world.u1(), world.agent(json!({"sub": "u2"}))] {
        gateway.support(&token).json(&notice).send().is(202);
    }
    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
}

fn a_delivered_write_may_be_made_again(kind: Kind) {
    let world = World::new(kind, "");
    let replicas = [world.serve(), world.serve()];
    for replica in replicas.iter().cycle().take(20) {
        let response = replica.call(&world.u1(), "refund", SMALL_REFUND);
        assert_eq!(response.ruling(), "allow allowed");
    }
}
