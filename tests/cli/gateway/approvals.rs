//! What a person's yes or no covers, and what the authorizer's does.

use serde_json::json;

use super::harness::{Agent, Api};
use super::{FINANCE, ORDER, PAYOUT, SUPPORT, approve, race, shop};
use crate::support::{Folder, yaml};

#[test]
fn an_approval_fits_one_action_once() {
    let folder = shop("");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);
    assert_eq!(agent.held("createPayout", PAYOUT), id);
    approve(&folder, &id);

    // Other arguments, another subject, another upstream and another path.
    agent.held("createPayout", &PAYOUT.replace("ONE", "TWO"));
    Agent::start(&folder, &api, &FINANCE.replace("u1", "u2")).held("createPayout", PAYOUT);
    Agent::start(&folder, &Api::start(), FINANCE).held("createPayout", PAYOUT);
    folder.replace("shop.yaml", "  /payouts:", "  /transfers:");
    Agent::start(&folder, &api, FINANCE).held("createPayout", PAYOUT);
    assert_eq!(api.seen().len(), 0);

    assert_eq!(agent.verdict("createPayout", PAYOUT), "allow");
    assert_ne!(agent.held("createPayout", PAYOUT), id);
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn an_approval_expires() {
    let folder = shop("approval_ttl: 3s");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);
    approve(&folder, &id);

    std::thread::sleep(std::time::Duration::from_millis(3100));
    assert_ne!(agent.held("createPayout", PAYOUT), id);
    let again = folder.run(&format!("approvals approve {id} --by lead"));
    again.exits(2).says("expired");
    assert_eq!(api.seen().len(), 0);
}

#[test]
fn eight_processes_use_one_approval_once() {
    let folder = shop("");
    let api = Api::start();
    let id = Agent::start(&folder, &api, FINANCE).held("createPayout", PAYOUT);
    approve(&folder, &id);

    assert_eq!(race(&folder, &api, FINANCE, "createPayout", PAYOUT), 1);
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn a_refusal_binds_the_act_and_not_the_tool() {
    let folder = shop("");
    folder.replace("shop.yaml", "scope: order.cancel", "scope: order.read");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let id = agent.held("cancelOrder", ORDER);
    let refusal = folder.run(&format!("approvals deny {id} --by lead"));
    refusal.exits(0);

    let mut on_other_route = Agent::start(&folder, &api, FINANCE);
    assert_eq!(agent.verdict("cancelOrder", ORDER), "deny");
    assert_eq!(on_other_route.verdict("getOrder", ORDER), "deny");
    agent.held("getOrder", r#"{"order_id": "SO-2002"}"#);
    assert_eq!(api.seen().len(), 0);

    let mut other_subject = Agent::start(&folder, &api, &SUPPORT.replace("u1", "u2"));
    assert_eq!(other_subject.verdict("getOrder", ORDER), "allow");
}

#[test]
fn only_a_yes_from_the_authorizer_lets_a_call_through() {
    let authorizer = Api::start();
    let url = format!("{}/evaluation", authorizer.url);
    let folder = shop(&format!("authorizer: {{url: '{url}', timeout_ms: 2000}}"));
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);

    let mut search = |word: &str| agent.verdict("searchProducts", &json!({"q": word}).to_string());
    assert_eq!(search("fine"), "allow");
    for word in ["refuse-me", "moved", "stall"] {
        assert_eq!(search(word), "deny", "{word}");
    }
    assert_eq!(api.seen().len(), 1);

    let question = yaml(authorizer.seen()[0]["body"].as_str().unwrap());
    assert_eq!(question["subject"]["id"], "u1");
    assert_eq!(question["action"]["name"], "product.read");
    assert_eq!(question["resource"]["id"], "searchProducts");
}

#[test]
fn approve_says_that_a_refusal_of_the_same_values_stands() {
    let folder =
        Folder::case("acc: {approval: {required: true}}, body: {properties: {a: {}, b: {}}}");
    let mut agent = Agent::start(&folder, &Api::start(), "--route r");
    let refused = agent.held("act", r#"{"a": 1}"#);
    let same = agent.held("act", r#"{"b": 1}"#);
    let other = agent.held("act", r#"{"b": 2}"#);
    let decide = |step: &str, id: &str| folder.run(&format!("approvals {step} {id} --by lead"));
    decide("deny", &refused).exits(0);

    let run = decide("approve", &same);
    run.says("will not send the call").says(&refused);
    assert_eq!(agent.verdict("act", r#"{"b": 1}"#), "deny");
    decide("approve", &other).says("Approved");
    assert_eq!(agent.verdict("act", r#"{"b": 2}"#), "allow");
}
