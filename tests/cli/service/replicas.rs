//! Two gateways on one ledger.

use std::collections::BTreeMap;

use serde_json::json;

use super::http::Response;
use super::ledgers::Kind;
use super::world::{Replica, World};
use super::{LARGE_REFUND, ORDER, SLOW_REFUND, eventually};

on_both_ledgers!(
    one_approval_raced_by_twenty_calls_is_sent_once,
    a_budget_is_exact,
    a_total_is_exact,
    a_refusal_on_one_stands_on_the_other,
    only_a_killed_replicas_write_becomes_unknown,
    a_late_success_overrules_a_person_who_did_not_find_it,
    an_approval_has_expired_even_behind_many_others,
    many_may_start_together_on_an_empty_ledger,
);

/// Makes the calls at once, and counts each ruling. Each puts its number for any `#`.
fn race(
    world: &World,
    replicas: &[Replica],
    count: usize,
    (tool, arguments): (&str, &str),
) -> BTreeMap<String, usize> {
    let token = world.u1();
    let mut running = Vec::new();
    for (number, replica) in replicas.iter().cycle().take(count).enumerate() {
        let arguments = arguments.replace('#', &number.to_string());
        running.push(replica.support(&token).call(tool, &arguments).start());
    }
    let mut rulings = BTreeMap::new();
    for call in running {
        *rulings.entry(Response::read(call).ruling()).or_default() += 1;
    }
    rulings
}

fn one_approval_raced_by_twenty_calls_is_sent_once(kind: Kind) {
    let world = World::new(kind, "");
    let replicas = [world.serve(), world.serve()];
    // The read has no guard against repeats, so there only the approval stands in the way.
    for call in [
        ("refund", LARGE_REFUND),
        ("findArticles", r#"{"limit": 500}"#),
    ] {
        let id = super::approval_id(&replicas[0].call(&world.u1(), call.0, call.1).result());
        replicas[1]
            .decide(&world.lead(), &id, "approve")
            .send()
            .is(200);
        assert_eq!(race(&world, &replicas, 20, call)["allow allowed"], 1);
    }
    assert_eq!(world.sent(), 2);
}

fn a_budget_is_exact(kind: Kind) {
    let world = World::new(kind, "routes: {support: {budget: {calls: 25, window: 1h}}}");
    let replicas = [world.serve(), world.serve()];
    let rulings = race(&world, &replicas, 60, ("getOrder", ORDER));
    assert_eq!(
        json!(rulings),
        json!({"allow allowed": 25, "deny budget-spent": 35})
    );
    assert_eq!(world.sent(), 25);

    for other in [json!({"sub": "u2"}), json!({"org": "south"})] {
        let response = replicas[0].call(&world.agent(other), "getOrder", ORDER);
        assert_eq!(response.ruling(), "allow allowed");
    }
}

fn a_total_is_exact(kind: Kind) {
    let rule = "{match: {tools: [refund]}, total: {param: amount, max: 1.2, window: 1d}}";
    let world = World::new(kind, &format!("routes: {{support: {{rules: [{rule}]}}}}"));
    let replicas = [world.serve(), world.serve()];
    // An amount that the API turned away is given back.
    world.peer.reply("/api", 429, json!({}));
    replicas[0]
        .call(&world.u1(), "refund", r#"{"amount": 1}"#)
        .is(200);
    world.peer.reply_as_usual("/api");

    let rulings = race(
        &world,
        &replicas,
        30,
        ("refund", r##"{"amount": 0.1, "note": "#"}"##),
    );
    assert_eq!(
        json!(rulings),
        json!({"allow allowed": 12, "hold total-exceeded": 18})
    );
    assert_eq!(world.sent(), 13);
}

fn a_refusal_on_one_stands_on_the_other(kind: Kind) {
    let world = World::new(kind, "gateway: {identity: {tenant_claim: null}}");
    let replicas = [world.serve(), world.serve()];
    let id = replicas[0].hold(&world.u1());
    replicas[0]
        .decide(&world.lead(), &id, "deny")
        .send()
        .is(200);

    let ruling = |token: &str, arguments| replicas[1].call(token, "refund", arguments).ruling();
    assert_eq!(ruling(&world.u1(), LARGE_REFUND), "deny refused");
    assert_eq!(
        ruling(&world.u1(), r#"{"amount": 1}"#),
        "hold scope-refused"
    );
    assert_eq!(
        ruling(&world.agent(json!({"sub": "u2"})), r#"{"amount": 1}"#),
        "allow allowed"
    );
}

fn only_a_killed_replicas_write_becomes_unknown(kind: Kind) {
    let world = World::new(kind, "");
    let (doomed, busy, watching) = (world.serve(), world.serve(), world.serve());
    let (u1, u2) = (world.u1(), world.agent(json!({"sub": "u2"})));
    let running = busy.support(&u2).call("refund", SLOW_REFUND).start();
    world.peer.wait_for("/api", 1);
    let _lost = doomed.support(&u1).call("refund", SLOW_REFUND).start();
    world.peer.wait_for("/api", 2);
    drop(doomed);

    let repeat = |token: &str| watching.call(token, "refund", SLOW_REFUND).ruling();
    let ruling = eventually("the verdict", || {
        Some(repeat(&u1)).filter(|it| it != "deny in-flight")
    });
    assert_eq!(ruling, "deny outcome-unknown");
    // This one began earlier, so the other did not merely run out of time.
    assert_eq!(repeat(&u2), "deny in-flight");
    let unknown = &watching.backlog(&world.lead())["unknown_outcomes"];
    assert_eq!(crate::support::pluck(unknown, "subject"), ["u1"]);

    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
    let restarted = world.serve().call(&u1, "refund", SLOW_REFUND);
    assert_eq!(restarted.ruling(), "deny outcome-unknown");
    assert_eq!(world.sent(), 2);
}

fn a_late_success_overrules_a_person_who_did_not_find_it(kind: Kind) {
    let world = World::new(kind, "gateway: {repeat_window: 5m}");
    let gateway = world.serve();
    let refund = || gateway.support(&world.u1()).call("refund", SLOW_REFUND);
    let running = refund().start();
    world.peer.wait_for("/api", 1);
    world.tamper("UPDATE calls SET state = 'not-applied'");

    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
    assert_eq!(refund().send().ruling(), "hold already-applied");
    assert_eq!(world.events("")[1]["status"], 200);
}

#[test]
fn an_approval_that_is_given_back_too_late_is_not_used() {
    let world = World::new(Kind::Sqlite, "");
    let gateway = world.serve();
    let slow = r#"{"amount": 2500, "note": "slow"}"#;
    let refund = || gateway.support(&world.u1()).call("refund", slow);
    for id in [
        gateway.hold(&world.u1()),
        super::approval_id(&refund().send().result()),
    ] {
        gateway.decide(&world.lead(), &id, "approve").send().is(200);
    }
    world.peer.reply("/api", 429, json!({}));
    let first = refund().start();
    world.peer.wait_for("/api", 1);

    // While the file is locked, the outcome and the repeat queue up for one transaction.
    let ledger = rusqlite::Connection::open(world.folder.path("ledger.db")).unwrap();
    let expire = "BEGIN IMMEDIATE; UPDATE approvals SET expires_at = 0 WHERE state = 'used'";
    ledger.execute_batch(expire).unwrap();
    let _blocked = gateway.get("/readyz").start();
    std::thread::sleep(std::time::Duration::from_millis(200));
    world.peer.release();
    let second = refund().start();
    std::thread::sleep(std::time::Duration::from_millis(500));
    ledger.execute_batch("COMMIT").unwrap();

    Response::read(first).is(200);
    assert_ne!(Response::read(second).ruling(), "allow allowed");
    assert_eq!(world.sent(), 1);
}

fn an_approval_has_expired_even_behind_many_others(kind: Kind) {
    let world = World::new(kind, "");
    let id = world.serve().hold(&world.u1());
    let columns = "state, route, tool, action, upstream, scope, endpoint, all_values, \
                   supplied_values, created_at, ttl_ms";
    world.tamper(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2000)
         INSERT INTO approvals (id, expires_at, {columns})
         SELECT 'apr_' || n, 0, {columns} FROM approvals, numbers;
         UPDATE approvals SET expires_at = 1 WHERE id = '{id}'"
    ));
    let approving = world
        .folder
        .run(&format!("approvals approve {id} --by lead"));
    approving.exits(2).says("is expired");
}

fn many_may_start_together_on_an_empty_ledger(kind: Kind) {
    let world = World::new(kind, "");
    let launched = Vec::from_iter((0..6).map(|_| world.launch()));
    let replicas = Vec::from_iter(launched.into_iter().map(Replica::listening));
    let id = replicas[0].hold(&world.u1());
    for replica in &replicas {
        assert_eq!(replica.hold(&world.u1()), id);
    }
}
