//! Metrics, logs, reload and drain.

use serde_json::{Value, json};

use super::http::Response;
use super::ledgers::Kind;
use super::world::World;
use super::{ORDER, SLOW_REFUND, SMALL_REFUND, wait_until};

on_both_ledgers!(
    logs_and_metrics_hold_nothing_that_is_the_callers,
    #[cfg_attr(windows, ignore = "needs signals")]
    a_reload_takes_effect_between_calls,
    #[cfg_attr(windows, ignore = "needs signals")]
    a_reload_that_fails_leaves_the_old_project,
    #[cfg_attr(windows, ignore = "needs signals")]
    a_drain_lets_calls_finish,
);

fn logs_and_metrics_hold_nothing_that_is_the_callers(kind: Kind) {
    let world = World::new(kind, "gateway: {headers: {X-Key: private-key}}");
    let gateway = world.serve();
    let token = world.agent(json!({"sub": "u1 ##[error]\u{202e}"}));
    gateway
        .call(&token, "getOrder", r#"{"id": "private-order"}"#)
        .is(200);
    gateway
        .call(&token, "getOrder", r#"{"private-name": 1}"#)
        .is(200);
    gateway.call(&token, "private-tool", "{}").is(200);
    gateway.post("/mcp/private-route").send().is(404);
    gateway.call("private-token", "getOrder", ORDER).is(401);
    gateway.wait_for_log("unknown-tool");

    let metrics = gateway.get("/metrics").send().is(200).body;
    for line in [
        r#"reach_calls_total{route="support",tool="getOrder",decision="allow",reason="allowed"} 1"#,
        r#"reach_calls_total{route="support",tool="",decision="deny",reason="unknown-tool"} 1"#,
        r#"reach_call_duration_seconds_count{route="support"} 3"#,
        r#"reach_http_responses_total{status="401"} 1"#,
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    assert!(
        !metrics.contains("private") && !metrics.contains("north"),
        "{metrics}"
    );

    let log = gateway.log();
    for hidden in ["private", &token, "##[", "\u{202e}"] {
        assert!(!log.contains(hidden), "{log}");
    }
    let calls = Vec::from_iter(
        log.lines()
            .filter_map(|it| serde_json::from_str::<Value>(it).ok()),
    );
    assert_eq!(calls.len(), 3);
    assert_eq!(calls[0]["subject"], "u1 ##[error]\u{202e}");
    assert_eq!(calls[0]["status"], 200);
    assert_eq!(calls[2]["reasons"], json!(["unknown-tool"]));
}

fn a_reload_takes_effect_between_calls(kind: Kind) {
    // The authorizer keeps a call waiting between its decision and its sending.
    let patch =
        "gateway: {authorizer: {url: 'PEER/slow', timeout_ms: 60000}, headers: {X-Age: old}}";
    let world = World::new(kind, patch);
    world.peer.reply("/slow", 200, json!({"decision": true}));
    let gateway = world.serve();
    let running = gateway
        .support(&world.u1())
        .call("refund", SMALL_REFUND)
        .start();
    world.peer.wait_for("/slow", 1);

    // The keys that it has still serve, while the issuer is down.
    world.peer.reply("/keys", 500, json!({}));
    let routes = "{support: {deny: [refund.create]}, faq: {callers: null}}";
    world.configure(&format!(
        "routes: {routes}, gateway: {{headers: {{X-Age: new}}}}"
    ));
    gateway.signal("HUP");
    gateway.wait_for_log("Reloaded");
    assert_eq!(
        gateway.call(&world.u1(), "refund", SMALL_REFUND).ruling(),
        "deny unknown-tool"
    );
    gateway.call(&world.u1(), "getOrder", ORDER).is(200);
    gateway
        .post("/mcp/faq")
        .rpc("tools/list", "")
        .send()
        .is(404);

    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
    let seen = world.peer.seen("/api");
    assert_eq!(
        Vec::from_iter(seen.iter().map(|it| &it.headers["x-age"])),
        ["new", "old"]
    );
}

fn a_reload_that_fails_leaves_the_old_project(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let metrics = || gateway.get("/metrics").send();
    for (patch, cause) in [
        ("routes: {support: {denny: []}}", "reach.yaml:"),
        ("gateway: {ledger: other.db}", "another ledger"),
        (
            "assert: [{name: No writes, never_sees: {writes: true}}]",
            "No writes",
        ),
    ] {
        world.configure(patch);
        gateway.signal("HUP");
        gateway.wait_for_log(cause);
        assert_eq!(
            gateway.call(&world.u1(), "getOrder", ORDER).ruling(),
            "allow allowed"
        );
    }
    metrics()
        .says("reach_last_reload_successful 0")
        .says("reach_reload_failures_total 3");
    gateway.get("/readyz").send().is(200);

    world.configure("");
    gateway.signal("HUP");
    gateway.wait_for_log("Reloaded");
    metrics().says("reach_last_reload_successful 1");
}

fn a_drain_lets_calls_finish(kind: Kind) {
    let world = World::new(kind, "");
    let mut gateway = world.serve();
    let _idle = std::net::TcpStream::connect(&gateway.address).unwrap();
    let running = world.start_slow_refund(&gateway);

    gateway.signal("TERM");
    wait_until("the drain", || gateway.get("/readyz").send().status == 503);
    gateway.get("/healthz").send().is(200);
    gateway.call(&world.u1(), "getOrder", ORDER).is(503);
    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
    assert_eq!(gateway.child.wait().unwrap().code(), Some(0));

    // Both the outcome and its delivery were recorded.
    let repeat = world.serve().call(&world.u1(), "refund", SLOW_REFUND);
    assert_eq!(repeat.ruling(), "allow allowed");
}
