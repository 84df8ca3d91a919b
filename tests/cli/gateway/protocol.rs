//! Lines that a client should not send, and what a strict model sends.

use serde_json::json;

use super::ruling;
use super::stub::{Reply, Stub};
use crate::support::Folder;

#[test]
fn every_request_with_an_id_is_answered() {
    let stub = Stub::start();
    let folder = Folder::case("body: {properties: {note: {}}}");
    let mut agent = stub.agent(&folder, "");
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    for note in [r#""half \ud83c""#, &deep] {
        let result = agent.call("act", &format!(r#"{{"note": {note}}}"#));
        assert_eq!(ruling(&result), "deny invalid-arguments");
    }

    for line in [
        r#"{"method": "tools/call", "params": {"name": "\udc00"}, "jsonrpc": "2.0", "id": "x"}"#,
        r#"{"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": {"arguments": NaN}}"#,
        r#"{"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": 7}"#,
        r#"{"jsonrpc": "2.0", "id": "x", "method": "tools/call"}"#,
        r#"{"jsonrpc": "2.0", "id": "x", "method": 7}"#,
        r#"{"jsonrpc": "2.0", "id": "x"}"#,
        r#"{"jsonrpc": "2.0", "id": "x", "method": "tools/li"#,
    ] {
        agent.write(line);
        let answer = agent.next_message();
        assert_eq!(answer["id"], "x", "{line}");
        assert!(answer["error"]["code"].is_number(), "{answer}");
    }
    agent.finish();
    assert_eq!(stub.count(), 0);
}

#[test]
fn the_end_of_the_input_cancels_nothing() {
    let stub = Stub::start();
    let folder = Folder::case("");
    let mut agent = stub.agent(&folder, "");
    agent.propose("act", "{}");
    std::thread::scope(|scope| {
        scope.spawn(|| agent.finish());
        stub.wait_for(1);
        stub.answer(Reply::json("[1]"));
    });
    assert_eq!(agent.receive()["content"][0]["text"], "[1]");
}

#[test]
fn a_strict_null_is_left_out() {
    let stub = Stub::start();
    let folder = Folder::case("body: {properties: {a: {type: string}, b: {type: string}}}");
    let arguments = json!({"a": "x", "b": null}).to_string();
    assert_eq!(stub.agent(&folder, "").verdict("act", &arguments), "deny");

    stub.answer(Reply::status(200));
    stub.agent(&folder, "--strict-schemas")
        .call("act", &arguments);
    assert!(stub.seen()[0].ends_with(r#"{"a":"x"}"#));
}

#[test]
fn the_id_of_a_running_or_cancelled_call_is_refused() {
    let stub = Stub::start();
    let folder = Folder::case("");
    let mut agent = stub.agent(&folder, "");
    let id = agent.propose("act", "{}");
    stub.wait_for(1);
    let again = json!({"jsonrpc": "2.0", "id": id, "method": "tools/list"}).to_string();
    agent.write(&again);
    assert_eq!(agent.next_message()["error"]["code"], -32600);
    agent.cancel(id);
    agent.write(&again);
    assert_eq!(agent.next_message()["error"]["code"], -32600);
}
