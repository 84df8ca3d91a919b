//! What the ledger counts, remembers and tells.

use serde_json::Value;

use super::harness::{Agent, Api, TOKEN};
use super::{FINANCE, ORDER, PAYOUT, SUPPORT, approve, grep_ledger, race, shop, text};
use crate::schemas::validator;
use crate::support::{Folder, pluck, repository, yaml};

const STALLING_TICKET: &str = r#"{"title": "stall"}"#;

#[test]
fn eight_processes_share_a_budget_and_a_rate_limit() {
    let folder = shop("");
    folder.replace("reach.yaml", "calls: 200", "calls: 5");
    folder.replace("shop.yaml", "count: 30, window: 1m", "count: 2, window: 1h");
    let api = Api::start();

    let ticket = r##"{"title": "a#"}"##;
    assert_eq!(race(&folder, &api, SUPPORT, "createTicket", ticket), 5);
    assert_eq!(api.seen().len(), 5);
    let late = Agent::start(&folder, &api, SUPPORT).call("getOrder", ORDER);
    assert!(text(&late).contains("is spent; wait 3"), "{late}");

    let parcel = r#"{"number": "12345678"}"#;
    let allowed = race(&folder, &api, "--route anonymous", "trackParcel", parcel);
    assert_eq!(allowed, 2);
}

#[test]
fn nothing_is_sent_when_the_ledger_cannot_be_written() {
    let folder = shop("");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let file = folder.path(".reach/ledger.db");

    let other = rusqlite::Connection::open(&file).unwrap();
    let full = "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'full'); END";
    other.execute_batch(full).unwrap();
    assert_eq!(agent.verdict("getOrder", ORDER), "deny");
    other.execute_batch("DROP TRIGGER full").unwrap();

    // Windows keeps an open ledger in its place.
    if cfg!(unix) {
        std::fs::remove_file(file).unwrap();
        assert_eq!(agent.verdict("getOrder", ORDER), "deny");
    }
    assert_eq!(api.seen().len(), 0);

    let on_a_spec = format!("SHOP_TOKEN=a reach serve {SUPPORT} --ledger shop.yaml");
    folder.shell(&on_a_spec).exits(2).says("ledger");
}

#[test]
fn a_write_that_timed_out_is_not_repeated_until_it_is_resolved() {
    let folder = shop_with_ticket_timeout(500);
    let api = Api::start();
    let result = Agent::start(&folder, &api, SUPPORT).call("createTicket", STALLING_TICKET);
    assert!(text(&result).contains("outcome is unknown"), "{result}");
    api.wait_for(1);

    assert_ticket_waits_to_be_resolved(&folder, &api);
}

#[test]
fn the_write_of_a_killed_gateway_is_not_repeated_until_it_is_resolved() {
    let folder = shop_with_ticket_timeout(60_000);
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    agent.propose("createTicket", STALLING_TICKET);
    api.wait_for(1);
    drop(agent);

    assert_ticket_waits_to_be_resolved(&folder, &api);
}

fn shop_with_ticket_timeout(milliseconds: u32) -> Folder {
    let scope = "scope: ticket.create";
    let timed = format!("{scope}\n        execution: {{timeout_ms: {milliseconds}}}");
    let folder = shop("");
    folder.replace("shop.yaml", scope, &timed);
    folder
}

fn assert_ticket_waits_to_be_resolved(folder: &Folder, api: &Api) {
    // New wording does not make it another call.
    folder.replace("shop.yaml", "a support ticket", "a ticket");
    let mut agent = Agent::start(folder, api, SUPPORT);
    assert_eq!(agent.verdict("createTicket", STALLING_TICKET), "deny");
    assert_eq!(api.seen().len(), 1);

    let listing = folder.run("approvals list --format json").json();
    let id = &pluck(&listing["unknown_outcomes"], "id")[0];
    let resolve = format!("approvals resolve {id} --outcome not-applied --by lead");
    folder.run(&resolve).exits(0);
    agent.propose("createTicket", STALLING_TICKET);
    api.wait_for(2);
}

#[test]
fn the_audit_says_who_approved_what_and_keeps_no_secret() {
    let folder = shop("");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);

    let shown = folder.run(&format!("approvals show {id}"));
    let request = format!("POST {}/payouts", api.url);
    shown.says("ACCOUNT-ONE").says(&request);
    let shown = folder.run(&format!("approvals show {id} --format json"));
    validator("approvals").validate(&shown.json()).unwrap();

    approve(&folder, &id);
    agent.call("createPayout", PAYOUT);
    agent.call("createPayout", r#"{"ACCOUNT-ONE": 1}"#);

    let audit = folder.run("audit --format jsonl").out;
    let events: Value = audit.lines().map(yaml).collect();
    let validator = validator("audit");
    for event in events.as_array().unwrap() {
        validator.validate(event).unwrap();
    }
    assert_eq!(
        pluck(&events, "event"),
        ["decision", "approved", "decision", "outcome", "decision"]
    );
    assert_eq!(events[1]["by"], "lead");
    assert_eq!(events[1]["approval"], id);
    assert_eq!(events[3]["approval"], id);
    assert_eq!(events[3]["outcome"], "answered");

    grep_ledger(&folder, "ACCOUNT-ONE").exits(1);
    grep_ledger(&folder, TOKEN).exits(1);
    if cfg!(unix) {
        folder.shell("ls -l .reach/ledger.db").says("-rw-------");
    }
}

#[test]
fn a_format_1_ledger_opens_whole() {
    let folder = Folder::new();
    let dump = std::fs::read_to_string(repository().join("tests/data/ledger-1.sql")).unwrap();
    let ledger = rusqlite::Connection::open(folder.path("ledger.db")).unwrap();
    ledger.execute_batch(&dump).unwrap();

    let read = |command: &str| folder.run(&format!("{command} --ledger ledger.db"));
    let approvals = read("approvals list --all").exits(0).out;
    let audit = read("audit").exits(0).out;
    insta::assert_snapshot!(format!("{approvals}\n{audit}"));

    ledger.pragma_update(None, "user_version", 99).unwrap();
    read("audit").exits(2).says("newer reach");
}
