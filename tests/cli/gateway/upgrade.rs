//! What each release wrote in a ledger still stands, even where its `action` digests do not.

use rusqlite::Connection;
use serde_json::{Map, Value};

use super::harness::{Agent, Api};
use super::signatures::write_key;
use super::{ruling, text};
use crate::support::{Folder, pluck, repository};

fn data(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/data").join(name)).unwrap()
}

/// Makes `ledger.db` from a dump, and then runs `edit` on it.
fn restore(folder: &Folder, dump: &str, edit: &str) {
    let ledger = Connection::open(folder.path("ledger.db")).unwrap();
    ledger.execute_batch(&data(dump)).unwrap();
    ledger.execute_batch(edit).unwrap();
}

fn standing(edit: &str) -> Folder {
    let folder = Folder::new();
    for name in ["api.yaml", "reach.yaml"] {
        folder.write(name, data(&format!("ledger-1-standing/{name}")));
    }
    restore(&folder, "ledger-1-standing/ledger.sql", edit);
    folder
}

/// Repeats the calls that the ledger was written from, and gives the text of each answer.
fn repeat_calls(folder: &Folder, api: &Api, subject: &str) -> Vec<String> {
    let calls = data("ledger-1-standing/calls.json");
    let calls: Map<String, Value> = serde_json::from_str(&calls).unwrap();
    assert_eq!(calls.len(), 5);

    let flags = format!("--route sending --subject {subject} --tenant north --ledger ledger.db");
    let mut agent = Agent::start(folder, api, &flags);
    let mut answers: Vec<String> = Vec::new();
    for (tool, arguments) in calls {
        let result = agent.call(&tool, &arguments.to_string());
        answers.push(format!("{tool}: {}", text(&result)));
    }
    answers
}

#[test]
fn unknown_outcomes_stand_until_they_are_resolved() {
    // With no `action` to go by, only the `request` digest can find them.
    let folder = standing("UPDATE calls SET action = ''");
    let api = Api::start();
    for answer in repeat_calls(&folder, &api, "unsure") {
        assert!(answer.contains("may already have been applied"), "{answer}");
    }
    assert_eq!(api.seen().len(), 0);

    let list = folder.run("approvals list --format json --ledger ledger.db");
    for id in pluck(&list.json()["unknown_outcomes"], "id") {
        let flags = "--outcome not-applied --by lead --ledger ledger.db";
        folder
            .run(&format!("approvals resolve {id} {flags}"))
            .exits(0);
    }
    repeat_calls(&folder, &api, "unsure");
    assert_eq!(api.seen().len(), 5);
}

#[test]
fn a_ledger_opens_although_its_path_looks_like_a_connection_string() {
    let folder = standing("");
    std::fs::rename(folder.path("ledger.db"), folder.path("user=a.db")).unwrap();
    let list = folder.run("approvals list --format json --ledger user=a.db");
    assert!(!pluck(&list.exits(0).json()["unknown_outcomes"], "id").is_empty());
}

#[test]
fn refusals_stand_by_each_of_their_digests() {
    // Each pair of columns that is left must be enough.
    for blanked in [
        "all_values = '', scope = ''",
        "supplied_values = '', endpoint = ''",
    ] {
        let folder = standing(&format!("UPDATE approvals SET action = '', {blanked}"));
        let api = Api::start();
        for answer in repeat_calls(&folder, &api, "refused") {
            assert!(answer.contains("a person refused this"), "{answer}");
        }
        assert_eq!(api.seen().len(), 0);

        repeat_calls(&folder, &api, "another");
        assert_eq!(api.seen().len(), 5);
    }
}

#[test]
fn the_shop_is_still_held_to_its_old_ledger() {
    let folder = Folder::shop();
    restore(&folder, "ledger-1.sql", "");
    let api = Api::start();
    let flags = format!("{} --ledger ledger.db", super::SUPPORT);
    let mut agent = Agent::start(&folder, &api, &flags);

    for (tool, arguments, said) in [
        (
            "createTicket",
            r#"{"title": "Late"}"#,
            "call_8d824ca2886783bc",
        ),
        ("cancelOrder", r#"{"order_id": "SO-1002"}"#, "refused this"),
        ("cancelOrder", r#"{"order_id": "SO-1004"}"#, "like this one"),
    ] {
        let result = agent.call(tool, arguments);
        assert!(text(&result).contains(said), "{result}");
    }
    assert_eq!(api.seen().len(), 0);
}

#[test]
fn a_resolution_of_the_first_release_stands_without_a_signature() {
    let folder = standing("UPDATE calls SET state = 'not-applied'");
    write_key(&folder, "lead", 1);
    folder.replace(
        "reach.yaml",
        "gateway: {",
        "gateway: {approvers: {lead: lead.pub}, ",
    );
    let api = Api::start();
    repeat_calls(&folder, &api, "unsure");
    assert_eq!(api.seen().len(), 5);
}

#[test]
fn migrated_calls_count_against_a_budget_and_show_their_arguments() {
    let folder = Folder::shop();
    folder.replace("reach.yaml", "calls: 200", "calls: 2");
    let now = "UPDATE calls SET started_at = unixepoch() * 1000, route = 'customer-service'";
    restore(&folder, "ledger-1.sql", now);

    let flags = format!("{} --ledger ledger.db", super::SUPPORT);
    let result = Agent::start(&folder, &Api::start(), &flags).call("getOrder", super::ORDER);
    assert_eq!(ruling(&result), "deny budget-spent");
    let shown = folder.run("approvals show call_8d824ca2886783bc --ledger ledger.db");
    shown.says(r#"{"title":"Late""#);
}

#[test]
fn a_migration_that_fails_changes_nothing() {
    let folder = Folder::shop();
    restore(&folder, "ledger-1.sql", "CREATE TABLE amounts (in_the_way)");
    let list = "approvals list --ledger ledger.db";
    folder.run(list).exits(2).says("cannot use the ledger");

    let ledger = Connection::open(folder.path("ledger.db")).unwrap();
    let sql = "SELECT count(request), (SELECT * FROM pragma_user_version) FROM calls";
    let (calls, format): (i64, i64) = ledger
        .query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
        .unwrap();
    assert!(calls > 0);
    assert_eq!(format, 1);

    ledger.execute_batch("DROP TABLE amounts").unwrap();
    folder.run(list).exits(0).says("call_8d824ca2886783bc");
}

#[test]
fn all_that_a_format_2_ledger_holds_stands() {
    let folder = Folder::new();
    for name in ["api.yaml", "reach.yaml", "lead.pub"] {
        folder.write(name, data(&format!("ledger-2/{name}")));
    }
    restore(&folder, "ledger-2/ledger.sql", "");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r --subject u1 --ledger ledger.db");

    // The project's windows are long enough for each of these to last.
    for (order, amount, expected) in [
        ("unknown", 1, "deny outcome-unknown"),
        ("applied", 2, "hold already-applied"),
        ("cancelled", 3, "hold already-applied"),
        ("not-applied", 4, "allow allowed"),
        ("new", 86, "allow allowed"),
        ("over", 1, "hold total-exceeded"),
    ] {
        let arguments = format!(r#"{{"order": "{order}", "amount": {amount}}}"#);
        assert_eq!(
            ruling(&agent.call("refund", &arguments)),
            expected,
            "{order}"
        );
    }
    let refused = agent.call("close", r#"{"order": "refused"}"#);
    assert!(text(&refused).contains("Not this week"), "{refused}");
    assert_eq!(api.seen().len(), 2);
}
