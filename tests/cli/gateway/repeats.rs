//! A write is never repeated blindly.

use super::harness::Agent;
use super::stub::{Reply, Stub, closed_port, header};
use super::{approve, call_id, grep_ledger, ruling, text};
use crate::support::Folder;

const HELD: &str = "acc: {approval: {required: true}}";

fn retry(agent: &mut Agent) -> String {
    ruling(&agent.call("act", "{}"))
}

#[test]
fn what_the_api_answered_says_whether_the_same_call_may_go() {
    let later = |status| Reply::status(status).header("Retry-After", "1");
    for (reply, expected) in [
        (Reply::status(201), "allow allowed"),
        (Reply::status(409), "allow allowed"),
        (Reply::status(501), "allow allowed"),
        (later(503), "allow allowed"),
        (Reply::status(503), "deny outcome-unknown"),
        (later(500), "deny outcome-unknown"),
        (Reply::status(303), "hold already-applied"),
        (Reply::json("{").broken(), "hold already-applied"),
    ] {
        let folder = Folder::case("");
        let stub = Stub::start();
        stub.answer(reply);
        stub.answer(Reply::status(200));
        let mut agent = stub.agent(&folder, "");
        let first = agent.call("act", "{}");
        assert_eq!(retry(&mut agent), expected, "{first}");
    }
}

#[test]
fn a_cancelled_write_runs_on_and_is_sent_again_only_with_approval() {
    let folder = Folder::case("");
    let stub = Stub::start();
    let mut first = stub.agent(&folder, "");
    let id = first.propose("act", "{}");
    stub.wait_for(1);
    first.cancel(id);

    // Another process, with another upstream.
    let elsewhere = Stub::start();
    let mut second = elsewhere.agent(&folder, "");
    assert_eq!(retry(&mut second), "deny in-flight");
    stub.answer(Reply::status(200));
    first.finish();

    let held = second.call("act", "{}");
    assert!(text(&held).contains("already applied, at 2"), "{held}");
    approve(&folder, &second.held("act", "{}"));
    elsewhere.answer(Reply::status(200));
    assert_eq!(retry(&mut second), "allow allowed");
    assert_eq!(retry(&mut second), "hold already-applied");
    assert_eq!(elsewhere.count(), 1);
}

#[test]
fn an_answer_that_nobody_reads_was_not_delivered() {
    let stub = Stub::start();
    let folder = Folder::case("");
    let mut agent = stub.agent(&folder, "");
    agent.propose("act", "{}");
    stub.wait_for(1);
    agent.hang_up();
    stub.answer(Reply::status(200));
    assert!(agent.finish().contains("reads no answers"));
    assert_eq!(retry(&mut stub.agent(&folder, "")), "hold already-applied");

    // The client's timeout fires while the answer is in the pipe.
    let folder = Folder::case("");
    let mut agent = stub.agent(&folder, "");
    stub.answer(Reply::status(200));
    let id = agent.propose("act", "{}");
    agent.receive();
    agent.cancel(id);
    assert_eq!(retry(&mut agent), "hold already-applied");
}

#[test]
fn a_call_that_is_cancelled_in_time_is_not_sent() {
    let authorizer = Stub::start();
    let case = "config: {gateway: {authorizer: {url: 'PDP', timeout_ms: 60000}}}";
    let folder = Folder::case(&case.replace("PDP", &authorizer.url));
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let id = agent.propose("act", "{}");
    authorizer.wait_for(1);
    agent.cancel(id);
    authorizer.answer(Reply::json(r#"{"decision": true}"#));
    agent.finish();
    assert_eq!(stub.count(), 0);
    folder.run("audit").says("cancelled");
}

#[test]
fn a_new_key_or_spelling_does_not_make_another_call() {
    let folder = Folder::case(
        "method: delete,
         acc: {execution: {readonly: true}},
         params: [
           {name: X-Idempotency-Key, in: header, schema: {}},
           {name: note, in: query, schema: {}}],
         body: {properties: {n: {}, idempotency_key: {}}},
         config: {gateway: {repeat_window: 1h}}",
    );
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    stub.answer(Reply::status(200));
    agent.call("act", r#"{"n": 1, "X-Idempotency-Key": "a"}"#);
    assert_eq!(header(&stub.seen()[0], "idempotency-key"), None);

    for same in [
        r#"{"n": 1.0, "X-Idempotency-Key": "b"}"#,
        r#"{"idempotency_key": "c", "n": 1, "note": null}"#,
    ] {
        assert_eq!(ruling(&agent.call("act", same)), "hold already-applied");
    }
    stub.answer(Reply::status(200));
    assert_eq!(agent.verdict("act", r#"{"n": 2}"#), "allow");
    stub.answer(Reply::status(200));
    let mut other = stub.agent(&folder, "--subject u2");
    assert_eq!(other.verdict("act", r#"{"n": 1}"#), "allow");
}

#[test]
fn an_approval_from_before_the_success_does_not_cover_a_second_one() {
    let folder = Folder::case(&format!(
        "{HELD},
         params: [{{name: Idempotency-Key, in: header, schema: {{}}}}],
         config: {{gateway: {{repeat_window: 1h}}}}"
    ));
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let calls = [r#"{"Idempotency-Key": "a"}"#, r#"{"Idempotency-Key": "b"}"#];
    for call in calls {
        approve(&folder, &agent.held("act", call));
    }
    stub.answer(Reply::status(200));
    assert_eq!(agent.verdict("act", calls[0]), "allow");
    let second = agent.call("act", calls[1]);
    assert_eq!(ruling(&second), "hold approval-required already-applied");
}

#[test]
fn only_writes_get_a_key_and_each_a_new_one() {
    let stub = Stub::start();
    for case in ["", "acc: {execution: {idempotent: true}}", "method: get"] {
        stub.answer(Reply::status(200));
        stub.agent(&Folder::case(case), "").call("act", "{}");
    }
    let seen = stub.seen();
    let key = |index: usize| header(&seen[index], "idempotency-key");
    assert_ne!(key(0).unwrap(), key(1).unwrap());
    assert_eq!(key(2), None);
}

#[test]
fn an_approval_is_given_back_only_if_the_api_never_looked_at_the_call() {
    let folder = Folder::case(HELD);
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let id = agent.held("act", "{}");
    approve(&folder, &id);
    let expiry = || {
        let shown = folder.run(&format!("approvals show {id} --format json"));
        shown.json()["approvals"][0]["expires"].clone()
    };
    let expires = expiry();
    for status in [401, 429, 403] {
        stub.answer(Reply::status(status));
        assert_eq!(retry(&mut agent), "allow allowed");
    }
    assert_eq!(expiry(), expires);
    assert_ne!(agent.held("act", "{}"), id);

    let flags = format!("--route r --upstream {}", closed_port());
    let mut agent = Agent::serve(&folder, &flags);
    approve(&folder, &agent.held("act", "{}"));
    for _ in 0..2 {
        let result = agent.call("act", "{}");
        assert!(text(&result).contains("nothing was sent"), "{result}");
    }
}

#[test]
fn an_unknown_outcome_shows_what_to_check_until_it_is_resolved() {
    let folder = Folder::case(
        "body: {properties: {order: {}, password: {}}}, acc: {audit: {sensitive: true}}",
    );
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let arguments = r#"{"order": "SO-4417", "password": "hunter2"}"#;
    stub.answer(Reply::status(502));
    let unknown = agent.call("act", arguments);
    let id = call_id(&unknown);

    let key = header(&stub.seen()[0], "idempotency-key")
        .unwrap()
        .to_owned();
    let shown = folder.run(&format!("approvals show {id}"));
    assert!(!shown.says("SO-4417").says(&key).out.contains("hunter2"));
    let shown = folder.run(&format!("approvals show {id} --format json"));
    let preview = &shown.json()["unknown_outcomes"][0]["preview"];
    let fields = Vec::from_iter(preview.as_object().unwrap().keys());
    assert_eq!(fields, ["arguments", "idempotency_key"]);
    assert!(
        !folder
            .run("approvals list --format json")
            .out
            .contains("SO-4417")
    );

    let resolve = format!("approvals resolve {id} --outcome applied --by lead");
    folder.run(&resolve).exits(0);
    grep_ledger(&folder, "SO-4417").exits(1);
    assert_eq!(
        ruling(&agent.call("act", arguments)),
        "hold already-applied"
    );
}

#[test]
fn approve_does_not_promise_a_call_that_will_be_denied() {
    let folder = Folder::case(&format!(
        "{HELD}, params: [{{name: Idempotency-Key, in: header, schema: {{}}}}]"
    ));
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let waiting = agent.held("act", r#"{"Idempotency-Key": "a"}"#);
    approve(&folder, &agent.held("act", "{}"));
    stub.answer(Reply::status(500));
    let unknown = agent.call("act", "{}");

    let run = folder.run(&format!("approvals approve {waiting} --by lead"));
    run.says("will not send the call").says(call_id(&unknown));
}

#[test]
fn a_caller_has_only_so_many_calls_waiting_and_is_told_of_a_refusal() {
    let folder = Folder::case(&format!(
        "{HELD}, body: {{properties: {{n: {{}}}}}}, config: {{gateway: {{max_pending: 2}}}}"
    ));
    let mut agent = Stub::start().agent(&folder, "");
    let first = agent.held("act", r#"{"n": 1}"#);
    agent.held("act", r#"{"n": 2}"#);
    assert_eq!(
        ruling(&agent.call("act", r#"{"n": 3}"#)),
        "deny too-many-pending"
    );
    assert_eq!(agent.held("act", r#"{"n": 1}"#), first);

    let deny = format!("reach approvals deny {first} --by lead --reason 'Ask for a receipt.'");
    folder.shell(&deny).exits(0);
    let refused = agent.call("act", r#"{"n": 1}"#);
    assert!(
        text(&refused).ends_with("their reason: Ask for a receipt."),
        "{refused}"
    );
    agent.held("act", r#"{"n": 3}"#);
}

#[test]
fn a_repeat_that_came_while_the_first_ran_is_denied_however_long_it_is_held_up() {
    let authorizer = Stub::start();
    let case = "config: {gateway: {authorizer: {url: 'PDP', timeout_ms: 60000}}}";
    let folder = Folder::case(&case.replace("PDP", &authorizer.url));
    let yes = || Reply::json(r#"{"decision": true}"#);
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    authorizer.answer(yes());
    agent.propose("act", "{}");
    stub.wait_for(1);
    agent.propose("act", "{}");
    authorizer.wait_for(2);

    // The ledger's clock counts milliseconds.
    std::thread::sleep(std::time::Duration::from_millis(2));
    stub.answer(Reply::status(200));
    agent.receive();
    authorizer.answer(yes());
    assert_eq!(ruling(&agent.receive()), "deny in-flight");
}

#[test]
fn a_form_that_is_written_alike_is_the_same_call() {
    let folder = Folder::case(
        "op: {requestBody: {content: {application/x-www-form-urlencoded: {
            schema: {properties: {n: {}, tags: {}}}}}}}",
    );
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    stub.answer(Reply::status(500));
    agent.call("act", r#"{"n": 5}"#);
    for same in [r#"{"n": "5", "tags": null}"#, r#"{"n": [5], "tags": []}"#] {
        assert_eq!(ruling(&agent.call("act", same)), "deny outcome-unknown");
    }
}
