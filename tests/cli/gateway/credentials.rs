//! Where credentials go, and that they never come back.

use super::answers::result;
use super::stub::{Reply, Stub, closed_port, header};
use super::{grep_ledger, ruling, text};
use crate::support::Folder;

const SECRETS: &str = "config: {gateway: {
    max_response_bytes: 100,
    headers: {
        Authorization: Basic c2hvcDpvcGVuLXNlc2FtZQ==,
        X-Vendor-Key: 'lime/green+7781',
        Cookie: 'language=en; sid=damson-55120',
        Api-Version: '2031-04-15'},
    query: {appkey: pear-tree-31}}}";

#[test]
fn each_token_is_redacted_in_each_spelling() {
    for spelling in [
        "c2hvcDpvcGVuLXNlc2FtZQ==",
        "open-sesame",
        "lime/green+7781",
        r"lime\/green\u002B7781",
        "lime%2fgreen%2B7781",
        r"\u006cime\/green%2B7781",
        "lime%252Fgreen%252B7781",
        r"lime\\/green 7781",
        "damson-55120",
        "pear-tree-31",
    ] {
        let reply = Reply::status(400).body(format!("<{spelling}> language 2031-04-15"));
        let answer = result(SECRETS, reply.header("Location", spelling));
        let expected =
            "HTTP 400 Bad Request.\nLocation: [redacted]\n<[redacted]> language 2031-04-15";
        assert_eq!(text(&answer), expected);
    }
}

#[test]
fn neither_a_cut_nor_a_charset_nor_a_binary_body_lets_one_through() {
    let across = format!("{}pear-tree-31 and more", "x".repeat(95));
    let answer = result(SECRETS, Reply::of("text/plain", across));
    assert!(
        text(&answer).contains("x[redacted]\n(The response"),
        "{answer}"
    );

    let utf16 = Vec::from_iter("pear-tree-31".encode_utf16().flat_map(u16::to_le_bytes));
    let answer = result(SECRETS, Reply::of("text/plain", &utf16));
    assert!(text(&answer).contains("holds a credential"), "{answer}");
    let answer = result(SECRETS, Reply::of("text/plain; charset=utf-16le", utf16));
    assert_eq!(text(&answer), "[redacted]");

    let answer = result(SECRETS, Reply::of("application/zip", "\0pear-tree-31"));
    assert_eq!(answer["content"].as_array().unwrap().len(), 1);
}

#[test]
fn a_query_key_replaces_an_argument_and_is_kept_nowhere() {
    let folder = Folder::case(
        "params: [{name: filter, in: query, schema: {type: object}}],
         acc: {approval: {required: true}},
         config: {gateway: {query: {appkey: {file: key.txt}}}}",
    );
    folder.write("key.txt", "\u{feff}pear tree&31\r\n");
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let arguments = r#"{"filter": {"AppKey": "mine", "a": 1}}"#;
    let id = agent.held("act", arguments);
    let shown = folder.run(&format!("approvals show {id}")).exits(0);
    assert!(!shown.out.contains("pear"), "{}", shown.out);

    super::approve(&folder, &id);
    stub.answer(Reply::status(204));
    agent.call("act", arguments);
    let sent = &stub.seen()[0];
    assert!(
        sent.starts_with("POST /things?a=1&appkey=pear%20tree%2631 "),
        "{sent}"
    );
    grep_ledger(&folder, "pear").exits(1);
}

#[test]
fn a_query_key_leaves_a_declared_input_with_a_like_name_alone() {
    let folder = Folder::case(
        "params: [{name: Key, in: query, schema: {}}],
         route: {rules: [{pin: {Key: mine}}]},
         config: {gateway: {query: {key: ours}}}",
    );
    let stub = Stub::start();
    stub.answer(Reply::status(204));
    stub.agent(&folder, "").call("act", "{}");
    assert!(stub.seen()[0].starts_with("POST /things?Key=mine&key=ours "));
}

#[test]
fn a_secrets_file_is_read_for_each_call() {
    let folder = Folder::case("config: {gateway: {headers: {Authorization: {file: token}}}}");
    let stub = Stub::start();
    let serve = format!("serve --route r --upstream {}", stub.url);
    folder.run(&serve).exits(2).says("cannot read token");

    folder.write("token", "first");
    let mut agent = stub.agent(&folder, "");
    for token in ["first", "second"] {
        folder.write("token", token);
        stub.answer(Reply::status(204));
        agent.call("act", "{}");
        let sent = stub.seen().pop().unwrap();
        assert_eq!(header(&sent, "authorization"), Some(token));
    }
    folder.write("token", "");
    assert_eq!(ruling(&agent.call("act", "{}")), "deny unsendable");
    assert!(agent.finish().contains("token is empty"));
}

#[test]
fn the_gateways_query_does_not_go_to_a_vendor() {
    let vendor = Stub::start();
    let case = "config: {
        specs: [{path: api.json, upstream: 'VENDOR', query: {key: theirs}}],
        gateway: {query: {own: ours}}}";
    let folder = Folder::case(&case.replace("VENDOR", &vendor.url));
    vendor.answer(Reply::status(204));
    Stub::start().agent(&folder, "").call("act", "{}");
    assert!(vendor.seen()[0].starts_with("POST /things?key=theirs "));
}

#[test]
fn the_operator_is_told_where_calls_go_and_why_they_fail() {
    let authorizer = closed_port();
    let folder = Folder::case(&format!(
        "doc: {{servers: [{{url: 'https://shop.example/v3'}}], paths: {{/up: {{
            servers: [{{url: 'https://files.example'}}],
            post: {{x-agent-capability: {{version: 1, enabled: true, scope: thing.up}}}}}}}}}},
         config: {{gateway: {{authorizer: {{url: '{authorizer}', timeout_ms: 20000}}}}}}"
    ));
    let stub = Stub::start();
    let mut agent = stub.agent(&folder, "");
    let denied = agent.call("act", "{}");
    assert_eq!(ruling(&denied), "deny authorizer-unavailable");
    assert!(text(&denied).contains("refused"), "{denied}");

    let log = agent.finish();
    let log = log.replace(&stub.url, "API").replace(&authorizer, "PDP");
    let on_windows = "No connection could be made because the target machine actively refused it.";
    let log = log.replace(on_windows, "Connection refused");
    insta::assert_snapshot!(log.split(" (os error").next().unwrap());
}

#[test]
fn the_audit_keeps_what_the_authorizer_refused_and_why() {
    let authorizer = Stub::start();
    let case = "body: {properties: {order: {}, password: {}}},
        config: {gateway: {authorizer: {url: 'PDP', timeout_ms: 20000}}}";
    let folder = Folder::case(&case.replace("PDP", &authorizer.url));
    let refusal = r#"{"decision": false, "context": {"reason_admin": "not the owner"}}"#;
    authorizer.answer(Reply::json(refusal));

    let arguments = r#"{"order": "SO-7", "password": "hunter2"}"#;
    let denied = Stub::start().agent(&folder, "").call("act", arguments);
    assert_eq!(
        text(&denied),
        "Denied, and not sent: the authorizer refused this call."
    );
    let audit = folder.run("audit").says("SO-7").says("not the owner");
    assert!(!audit.out.contains("hunter2"));
}
