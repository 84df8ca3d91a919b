//! Whatever can change a decision shows in the diff, and in the ids that accept it.

use serde_json::{Value, json};

use crate::support::{Folder, Run, cases, pluck, releases, yaml};

fn changes(folder: &Folder, head: &str) -> Value {
    let diff = folder.run(&format!("diff base {head} --format json"));
    diff.json()["routes"][0]["changes"].clone()
}

#[test]
fn a_guard_is_dropped_exactly_when_a_call_can_get_past_it() {
    for case in cases("guards.yaml") {
        let name = &case["name"];
        let folder = releases(&case, "both", &["base", "head"]);
        let kinds = pluck(&changes(&folder, "head"), "kind");
        assert_eq!(json!(kinds), case["kinds"], "{name}");

        let is_dropped = kinds.iter().any(|kind| kind == "guard-dropped");
        assert!(!is_dropped || case.get("frees").is_some(), "{name}");
        if let Some(call) = case.get("frees") {
            let verdict = |side: &str| {
                let flags = format!("--tenant north --config {side}/reach.yaml");
                folder.check(&call.to_string(), &flags)["decision"].clone()
            };
            assert_eq!(
                [verdict("base"), verdict("head")],
                ["deny", "allow"],
                "{name}"
            );
        }
    }
}

#[test]
fn accepted_ids_cover_the_release_that_was_reviewed_and_no_wider_one() {
    for case in cases("accepts.yaml") {
        let name = &case["name"];
        let folder = releases(&case, "all", &["base", "reviewed", "later"]);
        let ids = pluck(&changes(&folder, "reviewed"), "id").join(",");
        let exit = |line: String| folder.run(&line).code;

        assert_eq!(exit("diff base reviewed".into()), 1, "{name}");
        assert_eq!(
            exit(format!("diff base reviewed --accept {ids}")),
            0,
            "{name}"
        );
        let expected = if case["passes"] == true { 0 } else { 1 };
        assert_eq!(
            exit(format!("diff base later --accept {ids}")),
            expected,
            "{name}"
        );
    }
}

#[test]
fn a_path_item_that_cannot_be_read_is_an_error_only_in_head() {
    let case = yaml(
        "
        both: {path: '/things/{id}', params: [{name: id, in: path, required: true, schema: {}}]}
        base: {doc: {paths: {/things/purge: purge.yaml}}}
        ",
    );
    let folder = releases(&case, "both", &["base", "head"]);
    folder.run("diff base head").exits(1).says("/things/purge");
    folder
        .run("diff head base")
        .exits(2)
        .says("must be a mapping");

    folder.write("base/api.json", r#"{"openapi": "3.1.0", "paths": 7}"#);
    folder
        .run("diff base head")
        .exits(2)
        .says("the list of paths");
}

#[test]
fn each_route_has_its_own_cause() {
    let case = yaml(
        "
        both: {config: {routes: {s: {allow: [thing.*]}}}}
        base: {acc: {approval: {required: true}}, route: {hold_at_risk: low}}
        ",
    );
    let diff = releases(&case, "both", &["base", "head"]).run("diff base head --format json");
    let routes = &diff.json()["routes"];
    assert_eq!(pluck(&routes[0]["changes"], "cause"), ["both"]);
    assert_eq!(pluck(&routes[1]["changes"], "cause"), ["spec"]);
}

#[test]
fn an_empty_value_is_also_judged_as_left_out_where_the_spec_allows_it() {
    let case = yaml(
        "
        both: {acc: {approval: {when: [{param: mode, op: '==', value: purge}]}}}
        base: {params: [{name: mode, in: query, allowEmptyValue: true, schema: &mode {type: string, default: purge}}]}
        head: {params: [{name: mode, in: query, schema: *mode}]}
        ",
    );
    let folder = releases(&case, "both", &["base", "head"]);
    let verdict = |call: &str| folder.check(call, "--config base/reach.yaml")["decision"].clone();
    assert_eq!(verdict(r#"{"mode": ""}"#), "hold");
    assert_eq!(verdict(r#"{"mode": "keep"}"#), "allow");

    let change = &changes(&folder, "head")[0];
    assert_eq!(change["kind"], "approval-loosened");
    assert_eq!(change["witness"], json!({"mode": ""}));
}

#[test]
fn a_limit_that_depends_on_a_bound_input_still_holds() {
    let folder = Folder::case(
        "route: {bind: {shop: tenant}},
         body: {
           properties: {shop: {type: string}, amount: {type: number}},
           if: {required: [shop], properties: {shop: {const: north}}},
           then: {properties: {amount: {maximum: 100}}}
         }",
    );
    let call = r#"{"body": {"amount": 5000}}"#;
    assert_eq!(folder.check(call, "--tenant north")["decision"], "deny");
    assert_eq!(folder.check(call, "--tenant south")["decision"], "allow");
}

#[test]
fn a_spread_object_cannot_supply_a_read_only_field() {
    let folder = Folder::case(
        "op: {requestBody: {content: {application/x-www-form-urlencoded: {
           schema: {properties: {role: {readOnly: true}, meta: {type: object}}},
           encoding: {meta: {style: form, explode: true}}
         }}}}",
    );
    let code = |call: &str| folder.check(call, "")["reasons"][0]["code"].clone();
    assert_eq!(code(r#"{"meta": {"role": "admin"}}"#), "lookalike-key");
    assert_eq!(code(r#"{"meta": {"note": "hello"}}"#), "allowed");
}

#[test]
fn a_holder_with_no_type_can_leave_a_required_input_out() {
    let case = yaml(
        "
        both: {body: {required: [r], properties: {r: {required: [kind], properties: {kind: {enum: [x, z]}}}}}}
        base: {acc: {approval: {when: [{param: r.kind, op: '!=', value: x}]}}}
        head: {acc: {approval: {when: [{param: r.kind, op: '==', value: z}]}}}
        ",
    );
    let folder = releases(&case, "both", &["base", "head"]);
    let call = r#"{"r": "z"}"#;
    assert_eq!(
        folder.check(call, "--config base/reach.yaml")["decision"],
        "hold"
    );
    assert_eq!(
        folder.check(call, "--config head/reach.yaml")["decision"],
        "allow"
    );
    assert_eq!(
        pluck(&changes(&folder, "head"), "kind"),
        ["approval-loosened"]
    );
}

/// The tool `act` at `/things/{id}`, and a second spec with the one operation `purge`.
fn two_specs(own_upstream: &str, other_upstream: &str, other_path: &str) -> Folder {
    let folder = Folder::case(&format!(
        "path: '/things/{{id}}',
         params: [{{name: id, in: path, required: true, schema: {{type: string}}}}],
         doc: {{servers: [{{url: 'https://a.example'}}]}},
         config: {{
           specs: [api.json, {{path: other.yaml, upstream: {other_upstream}}}],
           gateway: {{upstream: {own_upstream}}}
         }}"
    ));
    let other = format!(
        "openapi: 3.1.0
servers: [{{url: 'https://b.example'}}]
paths:
  {other_path}:
    post:
      operationId: purge
      summary: Purges.
      parameters: [{{name: id, in: path, required: true, schema: {{type: string}}}}]
      x-agent-capability: {{version: 1, enabled: false, scope: admin.purge}}
"
    );
    folder.write("other.yaml", other);
    folder
}

#[test]
fn paths_collide_where_the_gateway_would_really_send_them() {
    let verdict = |own: &str, other: &str, path: &str| {
        two_specs(own, other, path).check(r#"{"id": "purge"}"#, "")["decision"].clone()
    };
    let api = "https://api.example";
    assert_eq!(
        verdict(api, "https://API.example:443", "/things/purge"),
        "deny"
    );
    assert_eq!(verdict(api, "https://api.example/things", "/purge"), "deny");
    assert_eq!(
        verdict("https://api.example/v1", api, "/v1/things/purge"),
        "deny"
    );
    assert_eq!(
        verdict(api, "https://vendor.example", "/things/purge"),
        "allow"
    );
}

#[test]
fn a_side_door_is_found_where_the_gateway_would_really_send_the_call() {
    let has_side_door = |other: &str, path: &str| {
        let findings = two_specs("https://api.example", other, path).findings();
        findings.iter().any(|rule| rule == "side-door")
    };
    assert!(has_side_door("https://api.example", "/things/{id}"));
    assert!(has_side_door("https://api.example/things", "/{id}"));
    assert!(!has_side_door("https://vendor.example", "/things/{id}"));
}

#[test]
fn the_action_changes_with_a_guard() {
    let action = |route: &str| {
        let folder = Folder::case(&format!("route: {route}"));
        let check =
            Run::of(&mut folder.command("check --route r --tool act --args {} --format json"));
        check.exits(0).json()["action"].clone()
    };
    assert_eq!(action("{}"), action("{description: Other words.}"));
    assert_ne!(action("{}"), action("{bind: {owner: tenant}}"));
}
