//! No argument changes a request's host, its set of headers or its path's shape.

use acc_reach::{Caller, Request};
use percent_encoding::percent_decode_str;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use url::Url;

use super::generate::load;
use super::{Case, Runs, holds};
use crate::support::yaml;

const UPSTREAM: &str = "https://api.example/base";

/// A way to take a value in a path.
#[derive(Clone, Copy, Debug)]
struct Slot {
    placeholder: &'static str,
    pattern: &'static str,
    /// What a valid value starts with.
    start: &'static str,
    /// The most segments that a value may take.
    most: usize,
}

const SLOTS: [Slot; 5] = [
    slot("{v}", "", "", 1),
    slot("{v}", "^[^!]*(/x)?", "", 1),
    slot("{v+}", "", "", usize::MAX),
    slot("{v=shelves/*}", "", "shelves/", 2),
    slot("{v}", "shelves/.+", "shelves/", usize::MAX),
];

const fn slot(
    placeholder: &'static str,
    pattern: &'static str,
    start: &'static str,
    most: usize,
) -> Slot {
    Slot {
        placeholder,
        pattern,
        start,
        most,
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "b", "c", "é", "admin", "/", "/", "\\", ".", "..", "%2e", "%2F", "%", "?", "#", "&x=1", "@evil.example",
    ":", ";", "+", " ", "\"", "'", "\r\nX-Evil: 1", "\t", "{v}", "--",
];

fn texts() -> impl Strategy<Value = String> {
    vec(select(PIECES), 1..5).prop_map(|pieces| pieces.concat())
}

fn case_for(slot: Slot) -> serde_json::Value {
    let mut case = yaml(
        "{params: [
            {name: v, in: path, schema: {type: string}},
            {name: q, in: query, allowReserved: true, schema: {}},
            {name: Note, in: header, schema: {}}],
          op: {requestBody: {content: {multipart/form-data: {schema: {type: object}}}}},
          doc: {paths: {/v1/admin/end: {post: {}}, /v1/shelves/admin/end: {post: {}}}}}",
    );
    case["path"] = format!("/v1/{}/end", slot.placeholder).into();
    case["params"][0]["schema"]["pattern"] = slot.pattern.into();
    case
}

#[test]
fn no_argument_changes_the_host_the_header_set_or_the_paths_shape() {
    let runs = Runs {
        cases: 60,
        floor: 50,
    };
    let calls = vec((texts(), texts(), texts()), 40);
    holds(
        runs,
        (select(&SLOTS[..]), calls),
        |folder, (slot, calls)| {
            let project = load(folder, "spec", &case_for(slot)).unwrap();
            let mut case = Case::Skipped;
            for (rest, query, note) in calls {
                let value = format!("{}{rest}", slot.start);
                let call = json!({"v": value, "q": query, "Note": note, "body": {&query: note}});
                let decision = project.decide("r", &Caller::anonymous(), "act", &call.to_string());
                if let Some(request) = decision.unwrap().request {
                    assert_url(&request, slot, &value, &query);
                    assert_headers(&request);
                    case = Case::Checked;
                }
            }
            case
        },
    );
}

fn assert_url(request: &Request, slot: Slot, value: &str, query: &str) {
    let written = format!("{UPSTREAM}{}", request.path);
    let url = Url::parse(&written).unwrap();
    assert_eq!(url.as_str(), written);
    assert_eq!(url.host_str(), Some("api.example"));
    assert_eq!(url.fragment(), None);
    assert_eq!(
        Vec::from_iter(url.query_pairs()),
        [("q".into(), query.into())]
    );

    let inner = url.path().strip_prefix("/base/v1/").unwrap();
    let inner = inner.strip_suffix("/end").unwrap();
    let segments: Vec<&str> = inner.split('/').collect();
    assert!(segments.len() <= slot.most, "{url}");
    assert!(
        !segments.iter().any(|it| matches!(*it, "" | "." | "..")),
        "{url}"
    );
    assert!(!matches!(inner, "admin" | "shelves/admin"), "{url}");
    assert_eq!(percent_decode_str(inner).decode_utf8().unwrap(), value);
}

fn assert_headers(request: &Request) {
    let names: Vec<&String> = request.headers.keys().collect();
    assert_eq!(names, ["accept", "content-type", "note"]);
    assert!(!request.headers["note"].contains(['\r', '\n']));

    // The one part has one header, whose name nothing ends early.
    let body = String::from_utf8(request.body.clone().unwrap()).unwrap();
    let (head, _) = body.split_once("\r\n\r\n").unwrap();
    assert_eq!(head.lines().count(), 2, "{body}");
    assert_eq!(head.matches('"').count(), 2, "{body}");
}
