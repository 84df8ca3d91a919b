//! The ledger among many processes, outside readers and backups.

use rusqlite::Connection;

use super::harness::{Agent, Api};
use super::stub::{Reply, Stub};
use super::{approve, grep_ledger, ruling};
use crate::support::Folder;

const READ: &str = "method: get, params: [{name: order, in: query, schema: {}}]";

#[test]
fn forty_processes_lose_no_call() {
    let folder = Folder::case(READ);
    let stub = Stub::start();
    let mut agents = Vec::new();
    for _ in 0..40 {
        let mut agent = stub.agent(&folder, "");
        for _ in 0..5 {
            stub.answer(Reply::status(204));
            agent.propose("act", "{}");
        }
        agents.push(agent);
    }
    for agent in &mut agents {
        for _ in 0..5 {
            let result = agent.receive();
            assert_eq!(result["isError"], false, "{result}");
        }
    }
    assert_eq!(folder.run("audit").out.lines().count(), 400);
}

#[test]
fn what_an_outside_reader_kept_in_the_log_is_erased_once_it_has_left() {
    let case = format!("{READ}, acc: {{approval: {{required: true}}, audit: {{sensitive: true}}}}");
    let folder = Folder::case(&case);
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r");
    let arguments = r#"{"order": "SO-9031"}"#;
    approve(&folder, &agent.held("act", arguments));

    let reader = Connection::open(folder.path(".reach/ledger.db")).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    reader
        .query_row("SELECT count(*) FROM events", [], |_| Ok(()))
        .unwrap();
    assert_eq!(agent.verdict("act", arguments), "allow");
    grep_ledger(&folder, "SO-9031").exits(0);

    reader.execute_batch("COMMIT").unwrap();
    agent.call("noSuchTool", "{}");
    grep_ledger(&folder, "SO-9031").exits(1);
}

#[test]
fn a_read_only_copy_can_be_read_and_is_left_as_it_is() {
    let folder = Folder::case("acc: {approval: {required: true}}");
    let mut agent = Stub::start().agent(&folder, "");
    let id = agent.held("act", "{}");
    let back_up =
        "mkdir backup; cp .reach/ledger.db .reach/ledger.db-wal backup; chmod -R a-w backup";
    folder.shell(back_up).exits(0);
    let before = folder.shell("cksum backup/*").out;

    let read = |command: &str| folder.run(&format!("{command} --ledger backup/ledger.db"));
    read("audit").exits(0).says("HOLD");
    read("approvals list").exits(0).says(&id);
    let approve = read(&format!("approvals approve {id} --by lead"));
    approve.exits(2).says("read-only");
    assert_eq!(folder.shell("cksum backup/*").exits(0).out, before);
    folder.shell("chmod -R u+w backup");
}

#[test]
#[cfg_attr(windows, ignore = "Windows keeps an open ledger in its place")]
fn a_gateway_whose_ledger_was_replaced_denies_and_says_why() {
    let folder = Folder::case(READ);
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    agent.call("noSuchTool", "{}");
    let replace = "cp .reach/ledger.db new.db; mv new.db .reach/ledger.db";
    folder.shell(replace).exits(0);

    assert_eq!(ruling(&agent.call("act", "{}")), "deny ledger-unavailable");
    assert!(agent.finish().contains("the file was replaced"));
    assert_eq!(stub.count(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "Windows keeps an open ledger in its place")]
fn a_backup_that_is_moved_into_place_is_not_spoilt_by_the_old_log() {
    let folder = Folder::case("");
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "--ledger backup.db");
    stub.answer(Reply::status(500));
    agent.call("act", "{}");
    agent.finish();

    let mut running = stub.agent(&folder, "");
    running.call("noSuchTool", "{}");
    folder.shell("mv backup.db .reach/ledger.db").exits(0);
    let result = stub.agent(&folder, "").call("act", "{}");
    assert_eq!(ruling(&result), "deny outcome-unknown");
    assert_eq!(
        ruling(&running.call("act", "{}")),
        "deny ledger-unavailable"
    );
}
