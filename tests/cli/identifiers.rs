//! `$id`, `$anchor` and `$self`. In each case the right schema for `n` has `maximum: 20`, and any
//! wrong one has another.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::{Folder, pluck, repository};

/// One entry of `tests/data/identifiers.yaml`, which explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    body: Value,
    doc: Option<Value>,
    #[serde(default)]
    files: Map<String, Value>,
    actions: Option<Value>,
    hidden: Option<String>,
}

fn lay_out(case: &Case) -> Folder {
    let folder = Folder::new();
    let mut project = json!({"body": case.body});
    if let Some(doc) = &case.doc {
        project["doc"] = doc.clone();
    }
    if let Some(actions) = &case.actions {
        let overlay = json!({"overlay": "1.1.0", "actions": actions});
        folder.write("overlay.json", overlay.to_string());
        project["config"] = json!({"specs": [{"path": "api.json", "overlays": ["overlay.json"]}]});
    }
    folder.lay_out("", &project);

    for (name, content) in &case.files {
        match content.as_str() {
            Some(text) => folder.write(name, text),
            None => folder.write(name, content.to_string()),
        };
    }
    folder
}

fn cases() -> Vec<Case> {
    let text = std::fs::read_to_string(repository().join("tests/data/identifiers.yaml")).unwrap();
    let cases: Vec<Case> = serde_yaml::from_str(&text).unwrap();
    assert!(cases.len() > 30);
    cases
}

#[test]
fn a_reference_finds_the_schema_that_the_standards_name() {
    for case in cases().iter().filter(|case| case.hidden.is_none()) {
        let folder = lay_out(case);
        let decisions = [20, 21].map(|n| {
            let decision = folder.check(&json!({"n": n}).to_string(), "");
            decision["decision"].clone()
        });
        let lint = folder.run("lint");
        assert_eq!(decisions, ["allow", "deny"], "{}: {}", case.name, lint.out);
    }
}

#[test]
fn a_reference_without_one_clear_target_hides_the_tool() {
    for case in cases() {
        let Some(cause) = &case.hidden else {
            continue;
        };
        let folder = lay_out(&case);
        assert!(folder.tools().is_empty(), "{}", case.name);

        let lint = folder.run("lint --format json").exits(1).json();
        let messages = pluck(&lint["diagnostics"], "message");
        let is_said = messages.iter().any(|message| message.contains(cause));
        assert!(is_said, "{}: {messages:?}", case.name);
    }
}

#[test]
fn the_error_says_what_the_id_did() {
    let folder = Folder::case(
        "body: {$id: 'https://shop.example/tip', properties: {
           a: {$ref: sum.json},
           b: {$ref: '#/components/schemas/Sum'}}}",
    );
    insta::assert_snapshot!(folder.run("lint").exits(1).out);
}

#[test]
fn a_broken_file_that_may_have_the_id_is_exit_2() {
    Folder::case("body: {$id: 'https://shop.example/tip', properties: {n: {$ref: sum}}}")
        .write("sum.json", "{")
        .run("lint")
        .exits(2)
        .says("sum.json");
}

#[test]
fn bases_and_uris_have_limits() {
    let mut shared = "$defs:\n  sum: {$id: sum}\n  n: &n {$ref: sum}\n".to_owned();
    for index in 0..100 {
        shared += &format!("  s{index}: {{$id: s{index}, items: *n}}\n");
    }
    Folder::case("body: {$ref: 'all.yaml#/$defs/s0'}")
        .write("all.yaml", shared)
        .run("lint")
        .exits(1)
        .says("more than 100");

    let long = "a/".repeat(5000);
    Folder::case(&format!("body: {{$id: {long}, items: {{$ref: sum}}}}"))
        .run("lint --format json")
        .exits(1)
        .says("makes no URI");
}

#[test]
fn a_change_behind_an_id_is_seen_between_revisions() {
    let folder =
        Folder::case("body: {$id: 'https://shop.example/tip', properties: {n: {$ref: sum}}}");
    folder.write("sum.yaml", "{$id: 'https://shop.example/sum', maximum: 20}");
    folder
        .shell("git init -q; git add .; git commit -qm one")
        .exits(0);
    folder
        .replace("sum.yaml", "20", "30")
        .run("diff HEAD")
        .exits(1)
        .says("went from 20 to 30");
}
