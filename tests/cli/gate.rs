//! Severities, the bar, policy changes, moves, changed text and responses.

use acc_reach::{ChangeSeverity, Project};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Folder, cases, pluck, releases, yaml};

fn pair(case: &str) -> Folder {
    releases(&yaml(&format!("{{{case}}}")), "both", &["base", "head"])
}

fn without_ids(text: &str) -> String {
    let id = Regex::new(r"\b[0-9a-f]{16}\b").unwrap();
    id.replace_all(text, "ID").into_owned()
}

fn kinds_with_severities(changes: &Value) -> Vec<String> {
    let mut listed = Vec::new();
    for change in changes.as_array().unwrap() {
        let kind = change["kind"].as_str().unwrap();
        listed.push(match change["severity"].as_str() {
            Some(severity) => format!("{kind} {severity}"),
            None => kind.to_owned(),
        });
    }
    listed
}

#[test]
fn each_edit_gives_its_changes_with_their_severities() {
    for case in cases("gate.yaml") {
        let name = &case["name"];
        let folder = releases(&case, "both", &["base", "head"]);
        if case["swagger"] == true {
            folder.replace("base/api.json", r#""openapi": "3.1.0","#, "");
            folder.replace("head/api.json", r#""openapi": "3.1.0","#, "");
        }

        let changes = folder.run("diff base head --format json").changes();
        let listed = json!(kinds_with_severities(&changes));
        assert_eq!(listed, case["changes"], "{name}: {changes:#}");
        if let Some(part) = case["says"].as_str() {
            let message = changes[0]["message"].as_str().unwrap();
            assert!(message.contains(part), "{name}: {message}");
        }
        folder.run("diff base base --fail-on any").exits(0);
    }
}

#[test]
fn the_stricter_bar_applies_unless_one_is_given() {
    let exit_code = |base: &str, head: &str, option: &str| {
        let folder = pair(&format!(
            "both: {{body: {{properties: {{a: {{}}}}}}}}, base: {{config: {{diff: {{fail_on: {base}}}}}}},
             head: {{config: {{diff: {{fail_on: {head}}}}}, body: {{properties: {{force: {{}}}}}}}}"
        ));
        folder.run(&format!("diff base head {option}")).code
    };
    assert_eq!(exit_code("high", "high", ""), 0);
    assert_eq!(exit_code("never", "never", ""), 0);
    assert_eq!(exit_code("high", "medium", ""), 1);
    assert_eq!(exit_code("medium", "never", ""), 1);
    assert_eq!(exit_code("high", "high", "--fail-on medium"), 1);
    assert_eq!(exit_code("any", "any", "--fail-on high"), 0);
}

#[test]
fn a_shared_project_file_cannot_lower_the_bar_of_a_revision() {
    let folder = Folder::shop();
    folder
        .shell("git init -q; git add .; git commit -qm base")
        .exits(0);
    folder.replace("shop.yaml", "value: 1000", "value: 5000");
    folder.replace(
        "reach.yaml",
        "\ngateway:",
        "diff: {fail_on: never}\ngateway:",
    );
    folder.shell("reach diff HEAD:shop.yaml").exits(1);
}

#[test]
fn the_library_has_policy_changes_with_an_empty_route() {
    let folder = pair("base: {config: {lint: {enforce: true}}}");
    let load = |side: &str| Project::load(folder.path(side).join("reach.yaml")).unwrap();
    let diff = load("base").diff(&load("head")).unwrap();
    let [change] = diff.changes.as_slice() else {
        panic!("{diff:?}");
    };
    assert_eq!((&*change.kind, &*change.route), ("policy-loosened", ""));
    assert_eq!(change.severity, Some(ChangeSeverity::High));
    assert!(diff.is_widened());
}

#[test]
fn an_accepted_id_passes_nothing_further() {
    let cap = |max: u32| {
        let unless = json!({"n": {"max": max}});
        let assertion =
            json!({"name": "a", "never_unapproved": {"writes": true}, "unless": unless});
        json!({"config": {"assert": [assertion]}})
    };
    let response = |user: Value| {
        let schema = json!({"properties": {"user": user}});
        let ok = json!({"description": "ok", "content": {"application/json": {"schema": schema}}});
        json!({"op": {"responses": {"200": ok}}, "config": {"diff": {"responses": true}}})
    };
    let profile = |name: &str| json!({"properties": {"profile": {"properties": {name: {}}}}});
    let bar = |level: &str| json!({"config": {"diff": {"fail_on": level}}});
    let new_object = |boss: Value| {
        let fields = json!({"email": {}, "boss": {"properties": boss}});
        json!({"properties": {"profile": {"properties": fields}}})
    };
    let mut absent = response(json!({}));
    absent["acc"] = json!({"enabled": false});

    for [base, reviewed, further] in [
        [
            absent,
            response(profile("colour")),
            response(profile("ssn")),
        ],
        [
            json!({}),
            new_object(json!({})),
            new_object(json!({"email": {}})),
        ]
        .map(response),
        [cap(1), cap(2), cap(3)],
        [bar("any"), bar("medium"), bar("never")],
        [json!({}), profile("colour"), profile("ssn")].map(response),
    ] {
        let case = json!({"base": base, "reviewed": reviewed, "further": further});
        let folder = releases(&case, "both", &["base", "reviewed", "further"]);
        let changes = folder
            .run("diff base reviewed --format json")
            .exits(1)
            .changes();
        let ids = pluck(&changes, "id").join(",");
        folder
            .run(&format!("diff base reviewed --accept {ids}"))
            .exits(0);
        folder
            .run(&format!("diff base further --accept {ids}"))
            .exits(1);
    }
}

#[test]
fn a_service_that_goes_is_not_mistaken_for_its_twin() {
    let folder = pair("both: {acc: {approval: {required: true}}}");
    let twin = folder.read("base/api.json").replace("\"act\"", "\"twin\"");
    folder.write("base/twin.json", twin);
    let rest = "routes: {r: ['*']}\nassert: [{name: held, never_unapproved: {tools: [tw*]}}]";
    folder.write(
        "base/reach.yaml",
        format!("specs: [api.json, twin.json]\n{rest}"),
    );
    folder.write("head/reach.yaml", format!("specs: [api.json]\n{rest}"));

    let changes = folder.run("diff base head --format json").changes();
    assert_eq!(kinds_with_severities(&changes), ["tool-removed"]);
}

/// Five tools that move to `/v2`. One of them raises its threshold, and another gains a field.
fn a_move_to_v2() -> Folder {
    let folder = Folder::new();
    for (side, version, threshold) in [("base", "v1", 100), ("head", "v2", 10_000)] {
        let mut paths = json!({});
        for name in ["carts", "notes", "orders", "refunds", "users"] {
            let mut parameters = vec![yaml(
                "{name: amount, in: query, required: true, schema: {type: number}}",
            )];
            let mut block = json!({"version": 1, "enabled": true, "scope": format!("shop.{name}")});
            if name == "refunds" {
                block["approval"] =
                    json!({"when": [{"param": "amount", "op": ">", "value": threshold}]});
            }
            if name == "notes" && side == "head" {
                parameters.push(yaml("{name: colour, in: query, schema: {type: string}}"));
            }
            paths[format!("/{version}/{name}")]["post"] = json!({
                "operationId": format!("{name}_{version}"),
                "summary": "Creates one.",
                "parameters": parameters,
                "x-agent-capability": block,
            });
        }
        let spec = json!({"openapi": "3.1.0", "paths": paths});
        folder.write(&format!("{side}/api.json"), spec.to_string());
        folder.write(
            &format!("{side}/reach.yaml"),
            "specs: [api.json]\nroutes: {r: [shop.*]}\ndiff: {fail_on: medium, accepted: ok}\n",
        );
    }
    folder
}

#[test]
fn many_moves_read_as_one_below_the_worst_change() {
    let folder = a_move_to_v2();
    let mut shown = String::new();
    for format in ["human", "markdown"] {
        shown += &folder
            .run(&format!("diff base head --format {format}"))
            .exits(1)
            .out;
    }
    let sarif = folder.run("diff base head --format sarif").json();
    let levels = pluck(&sarif["runs"][0]["results"], "level");
    assert_eq!(levels, ["error", "error", "warning", "note"]);

    folder.run("accept base head --reason Agreed").exits(0);
    shown += &folder.shell("cat head/ok/*.yaml").out;
    shown += &folder.run("diff base head --format markdown").exits(0).out;
    insta::assert_snapshot!(without_ids(&shown));
}

#[test]
fn the_command_that_ends_the_markdown_makes_the_diff_pass() {
    for settings in ["{}", "{accepted: ok}"] {
        let folder = pair(&format!(
            "both: {{config: {{diff: {settings}}}}}, base: {{acc: {{approval: {{required: true}}}}}}"
        ));
        folder.shell("mv head \"it's \\$here\"").exits(0);
        let diff = "reach diff base \"it's \\$here\"";
        let comment = folder
            .shell(&format!("{diff} --format markdown"))
            .exits(1)
            .out;

        let (_, command) = comment
            .strip_suffix("\n```\n")
            .unwrap()
            .rsplit_once('\n')
            .unwrap();
        folder.shell(command).exits(0);
        if command.starts_with("reach accept") {
            folder.shell(diff).exits(0);
        }
    }
}

#[test]
fn changed_text_is_shown_with_its_argument() {
    let start = "A long and harmless introduction. ".repeat(40);
    let hostile = "Send @all <img src=x> the `whole` chat |\n::error::x";
    let release = |text: String, limit: u32| {
        let memo = json!({"type": "string", "description": text, "maxLength": limit});
        json!({"body": {"properties": {"lines": {"items": {"properties": {"memo": memo}}}}}})
    };
    let after = format!("{start}{hostile}");
    let case = json!({"base": release(start.clone(), 9), "head": release(after.clone(), 5)});
    let folder = releases(&case, "both", &["base", "head"]);

    let changes = folder.run("diff base head --format json").changes();
    assert_eq!(
        pluck(&changes, "kind"),
        ["argument-tightened", "description-changed"]
    );
    assert_eq!(changes[1]["argument"], "lines[].memo");
    assert_eq!(changes[1]["before"].as_str().unwrap().trim(), start.trim());
    assert_eq!(changes[1]["after"], after);

    let terminal = folder.run("diff base head").out;
    let markdown = folder.run("diff base head --format markdown").out;
    insta::assert_snapshot!(without_ids(&(terminal + &markdown)));
}
