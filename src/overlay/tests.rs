#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use serde_json_path::JsonPath;

use super::{References, apply};
use crate::diagnostic::SourceFile;
use crate::source::{Disk, Syntax, Tree, read_text};

#[test]
#[ignore = "needs the Overlay specification's test sets in the folder OVERLAY_SETS"]
fn the_specification_sets_give_their_output() {
    let folders = std::fs::read_dir(std::env::var_os("OVERLAY_SETS").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sets: Vec<PathBuf> = folders.filter(|folder| folder.is_dir()).collect();
    assert!(!sets.is_empty());
    for set in sets {
        let read = |name: &str| read_text(&Disk, &set.join(name)).unwrap();
        let mut tree = Tree::parse(&read("openapi.yaml"), Syntax::Yaml).unwrap();
        let overlay = tree.add_overlay(&read("overlay.yaml")).unwrap();
        apply(&mut tree, overlay, &mut References::default()).unwrap();
        let expected = Tree::parse(&read("output.yaml"), Syntax::Yaml).unwrap();
        assert_eq!(
            tree.root().to_json(),
            expected.root().to_json(),
            "{}",
            set.display()
        );
    }
}

/// `N` stands for a digit. Some of these may be answered from the index of paths, and some not.
const TARGETS: [&str; 18] = [
    "$.paths['/pN']",
    "$.paths['/pN'].get",
    "$.paths['/pN'].get.operationId",
    "$.paths['/pN'].get.tags[0]",
    "$.paths['/pN'].*",
    "$.paths",
    "$.paths.*[?@.operationId == 'getN']",
    "$.paths.*[?@.tags[0] == 'tN']",
    "$.paths.*[?@.tags[?@ == 'tN']].tags",
    "$.paths[?@.get.operationId == 'getN']",
    "$.paths..[?(@.operationId=='putN' && @.tags)]",
    "$.paths.*[?@.operationId == 'getN' || @.tags[0] == 't1']",
    "$.paths.*[?!(@.operationId == 'getN')].tags",
    "$.paths.*[?count(@.tags[?@ == 'tN']) == 0].tags",
    "$.paths.*[?'tN' == 'tN'].tags",
    "$.paths.*[?$.info.title == 'title'].tags",
    "$.paths.*[?@.operationId == 'putN', 'get'].tags",
    "$..[?@.operationId == 'getN']",
];

const CHANGES: [&str; 5] = [
    r#"{"remove": true}"#,
    r#"{"remove": true}"#,
    r#"{"update": {"operationId": "getN"}}"#,
    r#"{"update": {"get": {"tags": ["tN"]}}}"#,
    r#"{"update": {"/pN": {"put": {"operationId": "putN"}}}}"#,
];

fn document() -> Value {
    let mut document = json!({"info": {"title": "title"}, "paths": {}});
    for number in 0..60 {
        for method in ["get", "put"] {
            document["paths"][format!("/p{number}")][method] = json!({
                "operationId": format!("{method}{number}"),
                "tags": [format!("t{number}"), format!("t{}", number + 1)],
            });
        }
    }
    document
}

fn any_action() -> impl Strategy<Value = Value> {
    let parts = (select(&TARGETS[..]), 0..3_u8, select(&CHANGES[..]), 0..3_u8);
    parts.prop_map(|(target, in_target, change, in_change)| {
        let change = change.replace('N', &in_change.to_string());
        let mut action: Value = serde_json::from_str(&change).unwrap();
        action["target"] = target.replace('N', &in_target.to_string()).into();
        action
    })
}

/// A document after an overlay, and how many places each action changed.
#[derive(Debug, PartialEq)]
struct Overlaid {
    text: String,
    edits: Vec<usize>,
}

/// None if an action cannot be applied.
fn overlaid(document: &str, actions: &[Value]) -> Option<Overlaid> {
    let file = |text: String| SourceFile::new(String::new(), PathBuf::from("a.json"), text);
    let mut tree = Tree::parse(&file(document.to_owned()), Syntax::Json).unwrap();
    let overlay = json!({"overlay": "1.0.0", "actions": actions});
    let overlay = tree.add_overlay(&file(overlay.to_string())).unwrap();
    let applied = apply(&mut tree, overlay, &mut References::default()).ok()?;
    Some(Overlaid {
        text: tree.root().to_json().to_string(),
        edits: applied.outcomes.iter().map(|it| it.edits).collect(),
    })
}

/// Each action on a document that was read afresh, with its matches counted by JSONPath alone.
fn one_by_one(document: &str, actions: &[Value]) -> Option<Overlaid> {
    let mut text = document.to_owned();
    let mut edits = Vec::new();
    for action in actions {
        let path = JsonPath::parse(action["target"].as_str().unwrap()).unwrap();
        let before: Value = serde_json::from_str(&text).unwrap();
        edits.push(path.query_located(&before).dedup().len());
        text = overlaid(&text, std::slice::from_ref(action))?.text;
    }
    Some(Overlaid { text, edits })
}

#[test]
fn no_index_or_mark_changes_what_actions_do() {
    let document = document().to_string();
    let mut runner = TestRunner::new(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let applied = std::cell::Cell::new(0);
    let actions = proptest::collection::vec(any_action(), 2..7);
    let outcome = runner.run(&actions, |actions| {
        let together = overlaid(&document, &actions);
        prop_assert_eq!(&together, &one_by_one(&document, &actions));
        applied.set(applied.get() + usize::from(together.is_some()));
        Ok(())
    });
    outcome.unwrap();
    assert!(applied.get() > 200, "{}", applied.get());
}
