//! The sums that a rule's `total` keeps.

use super::harness::{Agent, Api};
use super::stub::{Reply, Stub};
use super::{approve, race, ruling};
use crate::support::{Folder, spec, yaml};

const TOTAL: &str = "body: {properties: {amount: {}, note: {}}},
    route: {rules: [
      {total: {param: amount, max: 1, window: 1d}},
      {total: {param: amount, max: 9, window: 7d}}]}";

fn pay(agent: &mut Agent, tool: &str, amount: &str) -> String {
    ruling(&agent.call(tool, &format!(r#"{{"amount": {amount}}}"#)))
}

#[test]
fn one_exact_sum_covers_each_tool_and_outlasts_a_new_one() {
    let folder = Folder::case(TOTAL);
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r --subject u1");
    assert_eq!(pay(&mut agent, "act", "0.1"), "allow allowed");
    assert_eq!(pay(&mut agent, "act", "-0.2"), "allow allowed");

    let more = "{path: /more, op: {operationId: more}, body: {properties: {amount: {}}}}";
    folder.write("more.json", spec(&yaml(more)).to_string());
    folder.replace("reach.yaml", r#""api.json""#, r#""api.json", "more.json""#);
    let mut agent = Agent::start(&folder, &api, "--route r --subject u1");
    assert_eq!(pay(&mut agent, "more", "0.71"), "hold total-exceeded");
    assert_eq!(pay(&mut agent, "more", r#""0.70""#), "allow allowed");
    assert_eq!(pay(&mut agent, "act", "1e-30"), "hold total-exceeded");

    for other in ["--subject u2", "--subject u1 --tenant t"] {
        let mut agent = Agent::start(&folder, &api, &format!("--route r {other}"));
        assert_eq!(pay(&mut agent, "act", "1"), "allow allowed");
    }
}

#[test]
fn approved_and_unknown_amounts_count_until_the_window_has_passed() {
    let folder = Folder::case(TOTAL);
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    approve(&folder, &agent.held("act", r#"{"amount": 8.5}"#));
    stub.answer(Reply::status(500));
    assert_eq!(pay(&mut agent, "act", "8.5"), "allow allowed");
    assert_eq!(pay(&mut agent, "act", "0.5"), "hold total-exceeded");

    let ledger = rusqlite::Connection::open(folder.path(".reach/ledger.db")).unwrap();
    let a_day_ago = "UPDATE amounts SET at = at - 86400000";
    ledger.execute_batch(a_day_ago).unwrap();
    assert_eq!(pay(&mut agent, "act", "0.6"), "hold total-exceeded");
    stub.answer(Reply::status(200));
    assert_eq!(pay(&mut agent, "act", "0.5"), "allow allowed");
}

#[test]
fn an_amount_is_reserved_in_flight_and_given_back_after_a_429() {
    let folder = Folder::case(TOTAL);
    let slow = Stub::start();
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r --subject u1");
    assert_eq!(pay(&mut agent, "act", "0.1"), "allow allowed");
    let mut waiting = slow.agent(&folder, "");
    waiting.propose("act", r#"{"amount": 0.6}"#);
    slow.wait_for(1);
    assert_eq!(pay(&mut agent, "act", "0.3"), "allow allowed");
    assert_eq!(pay(&mut agent, "act", "0.2"), "hold total-exceeded");

    slow.answer(Reply::status(429));
    waiting.receive();
    assert_eq!(pay(&mut agent, "act", "0.61"), "hold total-exceeded");
    assert_eq!(pay(&mut agent, "act", "0.6"), "allow allowed");
}

#[test]
fn eight_processes_share_a_total() {
    let api = Api::start();
    let arguments = r##"{"amount": 0.3, "note": #}"##;
    assert_eq!(
        race(&Folder::case(TOTAL), &api, "--route r", "act", arguments),
        3
    );
}

#[test]
fn inputs_with_like_names_have_sums_of_their_own() {
    let folder = Folder::case(
        "body: {properties: {fee_amount: {}, fee: {properties: {amount: {}}}}},
         route: {rules: [
           {total: {param: fee_amount, max: 100, window: 1d}},
           {total: {param: fee.amount, max: 100, window: 1d}}]}",
    );
    let mut agent = Agent::start(&folder, &Api::start(), "--route r");
    let arguments = r#"{"fee_amount": 0, "fee": {"amount": 90}}"#;
    assert_eq!(agent.verdict("act", arguments), "allow");
    assert_eq!(ruling(&agent.call("act", arguments)), "hold total-exceeded");
}
