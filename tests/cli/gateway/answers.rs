//! What the model reads of a response.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::{Value, json};

use super::stub::{Reply, Stub};
use super::text;
use crate::support::Folder;

/// The result of a read that the API answers with `reply`.
pub fn result(case: &str, reply: Reply) -> Value {
    let folder = Folder::case(&format!("method: get, {case}"));
    let stub = Stub::start();
    stub.answer(reply);
    stub.agent(&folder, "").call("act", "{}")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn text_is_decoded_by_its_charset_and_packing() {
    let utf16 = Vec::from_iter("\u{feff}Łódź".encode_utf16().flat_map(u16::to_be_bytes));
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::fast());
    deflated.write_all("Łódź".as_bytes()).unwrap();
    let packed =
        |name: &str, bytes| Reply::of("text/plain", bytes).header("Content-Encoding", name);

    for reply in [
        Reply::of("text/plain ; charset=ISO-8859-2", b"\xa3\xf3d\xbc"),
        Reply::of("text/csv; charset=\"utf-16\"", utf16),
        Reply::of("application/vnd.diff; charset=utf-8", "Łódź"),
        Reply::of("application/x-amz-json-1.1", "Łódź"),
        Reply::status(200).body("Łódź"),
        packed("gzip", gzip("Łódź".as_bytes())),
        packed("deflate", deflated.finish().unwrap()),
        packed("identity", "Łódź".into()),
    ] {
        let content = &result("", reply)["content"];
        assert_eq!(*content, json!([{"type": "text", "text": "Łódź"}]));
    }

    let unknown = result("", packed("rot13", "Ybqm".into()));
    assert!(text(&unknown).contains("withheld"), "{unknown}");
    let empty = result("", Reply::status(204).header("Content-Encoding", "gzip"));
    assert_eq!(empty["isError"], false, "{empty}");
}

#[test]
fn binary_bodies_keep_their_bytes() {
    let image = result("", Reply::of("image/png; charset=utf-8", b"\x89PNG"));
    let expected = json!({"type": "image", "mimeType": "image/png", "data": "iVBORw=="});
    assert_eq!(image["content"][1], expected);

    let sound = result("", Reply::of("audio/wav", "RIFF"));
    let expected = json!({"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="});
    assert_eq!(sound["content"][1], expected);

    let document = result("", Reply::of("application/pdf", "%PDF"));
    let resource = &document["content"][1]["resource"];
    assert_eq!(resource["mimeType"], "application/pdf");
    assert_eq!(resource["blob"], "JVBERg==");
}

#[test]
fn headers_follow_the_body_and_cookies_never_do() {
    let declared = "op: {responses: {'200': {headers: {X-Total: {}, Set-Cookie: {}}}}}";
    let with_headers = |reply: Reply| {
        let reply = reply
            .header("Link", "</p2>; rel=next")
            .header("X-Total", "9");
        reply.header("Set-Cookie", "sid=1").header("X-Other", "1")
    };
    let lines = "Link: </p2>; rel=next\nx-total: 9";

    let page = result(declared, with_headers(Reply::json("[1]")));
    assert_eq!(text(&page), "[1]");
    assert_eq!(page["content"][1]["text"], format!("HTTP 200 OK.\n{lines}"));

    let failure = result(declared, with_headers(Reply::status(409).body("taken")));
    assert_eq!(
        text(&failure),
        format!("HTTP 409 Conflict.\n{lines}\ntaken")
    );
    assert_eq!(failure["isError"], true);
}

#[test]
fn a_long_body_is_cut_and_a_broken_one_is_an_error() {
    let limit = "config: {gateway: {max_response_bytes: 5}}";
    assert_eq!(
        text(&result(limit, Reply::of("text/plain", "12345"))),
        "12345"
    );

    let bomb = Reply::of("text/plain", gzip("éé".repeat(1 << 20).as_bytes()));
    let cut = result(limit, bomb.header("Content-Encoding", "gzip"));
    assert_eq!(
        text(&cut),
        "éé\n(The response was truncated after 5 bytes.)"
    );
    assert_eq!(cut["isError"], false);

    let image = result(limit, Reply::of("image/png", "123456"));
    assert_eq!(image["content"].as_array().unwrap().len(), 1);

    let broken = result("", Reply::json("[1,").broken());
    assert!(text(&broken).contains("broke off"), "{broken}");
    assert_eq!(broken["isError"], true);
}

#[test]
fn returns_keeps_only_its_paths_of_a_success() {
    let rule = "route: {rules: [{match: {tools: [act]}, returns: [id, tags.name]}]},
        config: {gateway: {max_response_bytes: 200}}";
    for (body, kept) in [
        (
            r#"{"id": {"a": 1.50}, "mail": "x"}"#,
            r#"{"id":{"a":1.50}}"#,
        ),
        (r#"[[{"id": 1, "mail": "x"}], "x"]"#, r#"[[{"id":1}]]"#),
        (
            r#"{"tags": ["x", {"name": "n", "by": "x"}], "tags.name": "x"}"#,
            r#"{"tags":[{"name":"n"}]}"#,
        ),
        (r#"{"tags": "x"}"#, "{}"),
    ] {
        assert_eq!(text(&result(rule, Reply::json(body))), kept);
    }

    let long = format!(r#"{{"id": "hidden"}}{}"#, " ".repeat(200));
    for reply in [
        Reply::json(r#""hidden""#),
        Reply::json(&long),
        Reply::of("text/csv", "id\nhidden"),
        Reply::of("image/png", "hidden"),
    ] {
        let withheld = result(rule, reply);
        assert_eq!(withheld["isError"], false);
        assert_eq!(withheld["content"].as_array().unwrap().len(), 1);
        assert!(text(&withheld).contains("withheld"), "{withheld}");
    }

    let failure = result(rule, Reply::status(404).body("no such order"));
    assert!(text(&failure).contains("no such order"));
}
