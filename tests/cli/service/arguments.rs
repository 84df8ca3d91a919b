//! Whatever a caller sends, the ledger shows it truly, stays usable and stays small.

use serde_json::json;

use super::ledgers::Kind;
use super::world::World;
use super::{ORDER, approval_id};
use crate::gateway::harness::Agent;
use crate::gateway::ruling;

on_both_ledgers!(
    a_key_that_serde_json_reserves_is_a_key_like_any_other,
    deep_arguments_are_shown_or_denied,
    a_damaged_record_fails_whoever_reads_it_and_no_call,
    the_trail_keeps_only_the_start_of_what_is_long,
);

fn a_key_that_serde_json_reserves_is_a_key_like_any_other(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    for text in ["abc", "12"] {
        let extra = format!(r#"{{"$serde_json::private::Number":"{text}"}}"#);
        let refund = |amount: u32| {
            let arguments = format!(r#"{{"amount": {amount}, "extra": {extra}}}"#);
            gateway.call(&world.u1(), "refund", &arguments)
        };
        assert_eq!(refund(5).ruling(), "allow allowed");
        let id = approval_id(&refund(2500).result());
        let shown = world.folder.run(&format!("approvals show {id}"));
        shown.exits(0).says(&extra);
        world.folder.run("audit").exits(0).says(&extra);
    }

    world.tamper("UPDATE approvals SET expires_at = 0, preview = '{'");
    let response = gateway.call(&world.u1(), "getOrder", ORDER);
    assert_eq!(response.ruling(), "allow allowed");
    assert_eq!(gateway.backlog(&world.lead())["approvals"], json!([]));
}

fn deep_arguments_are_shown_or_denied(kind: Kind) {
    let world = World::new(kind, "");
    let mut agent = Agent::serve(&world.folder, "--route support --subject u1");
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let mut refund = |depth: usize| {
        let arguments = format!(r#"{{"amount": 2500, "extra": {{"a": {}}}}}"#, nested(depth));
        agent.call("refund", &arguments)
    };

    let id = approval_id(&refund(198));
    let shown = world.folder.run(&format!("approvals show {id}"));
    shown.exits(0).says(&nested(198));
    assert_eq!(ruling(&refund(199)), "deny invalid-arguments");
}

fn a_damaged_record_fails_whoever_reads_it_and_no_call(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());
    world.tamper("UPDATE approvals SET preview = '{'; UPDATE events SET detail = '{'");

    let shown = world.folder.run(&format!("approvals show {id}"));
    shown.exits(2).says(&format!("{id} is damaged"));
    for command in ["audit", "usage"] {
        world
            .folder
            .run(command)
            .exits(2)
            .says("event 1 is damaged");
    }
    let request = gateway.get(&format!("/approvals/{id}"));
    request.bearer(&world.lead()).send().is(503);

    let response = gateway.call(&world.u1(), "getOrder", ORDER);
    assert_eq!(response.ruling(), "allow allowed");
}

fn the_trail_keeps_only_the_start_of_what_is_long(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let faq = |arguments: &str| {
        let request = gateway.post("/mcp/faq").call("findArticles", arguments);
        request.send().ruling()
    };
    let long_key = json!({"k".repeat(100_000): 1}).to_string();
    assert_eq!(faq(&long_key), "deny invalid-arguments");
    assert_eq!(faq(r#"{"limit": 500}"#), "deny approval-unavailable");
    let long_list = json!({"amount": 5, "extra": {"list": vec!["item"; 20_000]}});
    let response = gateway.call(&world.u1(), "refund", &long_list.to_string());
    assert_eq!(response.ruling(), "allow allowed");

    let events = world.events("");
    assert!(events.iter().all(|it| it.to_string().len() < 20_000));
    assert_eq!(events[1].get("arguments"), None);
    assert_eq!(events[2]["arguments"]["amount"], 5);
}
