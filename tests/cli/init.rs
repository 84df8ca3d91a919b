use serde_json::{Value, json};

use crate::support::{Folder, pluck};

const SPEC: &str = r#"openapi: 3.2.0
paths:
  /v1/salesOrders:
    get: {summary: List.}
    delete: {summary: Wipe., tags: [Order Admin]}
  "/it's":
    additionalOperations: {PURGE: {summary: Purge.}}
"#;

#[test]
fn init_exposes_nothing_until_a_block_is_switched_on() {
    let folder = Folder::new();
    let run = folder
        .write("api/openapi.yaml", SPEC)
        .run("init api/openapi.yaml")
        .exits(0);
    insta::assert_snapshot!(
        [
            run.out,
            folder.read("reach.yaml"),
            folder.read("api-openapi.acc.yaml")
        ]
        .join("\n")
    );
    folder
        .run("lint --strict")
        .exits(0)
        .says("3 declared, 0 tools");
    folder.replace(
        "api-openapi.acc.yaml",
        "false\n        scope: sales_orders.read",
        "true\n        scope: sales_orders.read",
    );
    folder.replace("reach.yaml", "allow: []", "allow: [sales_orders.read]");
    assert_eq!(
        pluck(
            &folder.run("manifest --route assistant").json()["tools"],
            "name"
        ),
        ["get_v1_salesOrders"]
    );
    assert_eq!(folder.read("api/openapi.yaml"), SPEC);
}

#[test]
fn a_second_run_adds_only_new_operations() {
    let folder = Folder::new();
    folder.write("openapi.yaml", SPEC).run("init").exits(0);
    let config = folder.read("reach.yaml");
    let edited = folder
        .read("openapi.acc.yaml")
        .replacen("enabled: false", "enabled: true # ours", 1)
        .replace('\n', "\r\n");
    folder
        .write("openapi.acc.yaml", &edited)
        .run("init")
        .exits(0)
        .says("Every operation");
    folder
        .write("openapi.yaml", format!("{SPEC}  /new:\n    put: {{}}\n"))
        .run("init")
        .exits(0)
        .says("1 block");
    assert!(
        folder
            .read("openapi.acc.yaml")
            .strip_prefix(&edited)
            .unwrap()
            .contains("scope: new.update\r\n")
    );
    assert_eq!(folder.read("reach.yaml"), config);
}

#[test]
fn files_that_init_did_not_write_are_left_alone() {
    let folder = Folder::new();
    folder
        .write("openapi.yaml", SPEC)
        .write("reach.yaml", "specs: [openapi.yaml]")
        .run("init")
        .exits(0)
        .says("list it under `specs`");
    folder.run("init").exits(0).says("Every operation");
    folder
        .write("openapi.acc.yaml", "my: notes")
        .run("init")
        .exits(2);
    assert_eq!(
        [folder.read("reach.yaml"), folder.read("openapi.acc.yaml")],
        ["specs: [openapi.yaml]", "my: notes"]
    );
}

#[test]
fn names_in_another_script_get_scopes_of_their_own() {
    let folder = Folder::new();
    let spec = "openapi: 3.1.0\npaths:\n  /api/订单: {get: {}}\n  /api/工资: {get: {}}";
    folder.write("openapi.yaml", spec).run("init").exits(0);
    folder.run("lint --strict").exits(0);
    let scopes = pluck(
        &folder.run("explain --route assistant --format json").json()["operations"],
        "scope",
    );
    assert_ne!(scopes[0], scopes[1]);
}

#[test]
fn a_path_that_cannot_be_read_is_not_called_declared() {
    let run = Folder::new()
        .write(
            "openapi.yaml",
            "openapi: 3.1.0\npaths: {/a: {$ref: gone.yaml}}",
        )
        .run("init");
    assert!(!run.says("Skipped `/a`").out.contains("Every operation"));
}

#[test]
fn enabling_a_path_does_not_enable_those_that_refer_to_it() {
    let folder = Folder::new();
    folder.write(
        "openapi.yaml",
        "openapi: 3.1.0
paths:
  /a: {$ref: '#/paths/~1b'}
  /b: {$ref: '#/paths/~1c'}
  /c: {get: {summary: Gets., tags: [things]}}",
    );
    folder.run("init").exits(0);
    folder.replace("reach.yaml", "allow: []", "allow: [things.read]");

    for enabled in [&["get_c"][..], &["get_b", "get_c"]] {
        folder.replace("openapi.acc.yaml", "enabled: false", "enabled: true");
        let manifest = folder.run("manifest --route assistant").json();
        assert_eq!(pluck(&manifest["tools"], "name"), enabled);
    }
}

fn spec_with(paths: &[&str]) -> String {
    let mut spec = "openapi: 3.1.0\npaths:\n".to_owned();
    for path in paths {
        spec += &format!("  /{path}: {{get: {{summary: Gets.}}}}\n");
    }
    spec
}

/// The overlay that `init` writes for a spec with these paths.
fn overlay_for(paths: &[&str]) -> String {
    let folder = Folder::new();
    folder.write("openapi.yaml", spec_with(paths));
    folder.run("init").exits(0);
    folder.read("openapi.acc.yaml")
}

/// A project whose spec has these paths, and whose overlay is the file `name`.
fn overlaid(paths: &[&str], name: &str, overlay: &str) -> Folder {
    let folder = Folder::new();
    let config = format!("specs: [{{path: openapi.yaml, overlays: [{name}]}}]");
    folder.write("reach.yaml", config);
    folder.write("openapi.yaml", spec_with(paths));
    folder.write(name, overlay);
    folder
}

#[test]
fn prune_removes_what_is_gone_and_proposes_what_is_new() {
    for line_break in ["\n", "\r\n"] {
        let old = overlay_for(&["a", "b", "c", "d"]).replace('\n', line_break);
        let folder = overlaid(&["b", "e"], "openapi.acc.yaml", &old);
        let run = folder.run("init --prune").exits(0);
        let run = run.says("Proposed 1 block").says("Removed 3 stale actions");
        run.says("$.paths['/a'].get").says("$.paths['/d'].get");

        let new = overlay_for(&["b", "e"]).replace('\n', line_break);
        assert_eq!(folder.read("openapi.acc.yaml"), new);
        folder.run("lint --strict").exits(0);
    }
}

#[test]
fn without_prune_nothing_is_removed() {
    let overlay = overlay_for(&["a", "b"]);
    let folder = overlaid(&["a"], "openapi.acc.yaml", &overlay);
    folder.run("init").exits(0).says("has 1 stale action");
    assert_eq!(folder.read("openapi.acc.yaml"), overlay);
}

#[test]
fn prune_keeps_an_action_that_may_be_a_safeguard() {
    let overlay = "\
overlay: 1.0.0
actions:
  - target: $.paths['/gone'].get
    update: {x-agent-capability: {approval: {required: true}}}
";
    let folder = overlaid(&["a"], "ours.yaml", overlay);
    folder.run("init --prune").exits(0).says("was kept");
    assert_eq!(folder.read("ours.yaml"), overlay);
}

#[test]
fn an_overlay_that_was_pruned_empty_still_works() {
    let folder = overlaid(&[], "openapi.acc.yaml", &overlay_for(&["a"]));
    folder.run("init --prune").exits(0);
    assert_eq!(folder.findings(), ["no-declarations"]);

    folder.write("openapi.yaml", spec_with(&["b"]));
    folder.run("init").exits(0);
    assert_eq!(folder.read("openapi.acc.yaml"), overlay_for(&["b"]));
}

#[test]
fn prune_keeps_the_comments_and_layout_of_what_stays() {
    let before = "\
overlay: 1.0.0
x-block: &block {x-agent-capability: {version: 1, enabled: true, scope: a.read}}
actions: # reviewed in May
# Reads, which need no approval.
";
    let gone = "\
-
  description: |
    - not an action

    # not a comment
  target: $.paths['/gone'].get
  update: *block # shared
";
    let after = "\
# The one that stays.
- {target: \"$.paths['/a'].get\", update: *block}
info: {title: Ours, version: '1'}
";
    let folder = overlaid(&["a"], "ours.yaml", &format!("{before}{gone}{after}"));
    folder.run("init --prune").exits(0);
    assert_eq!(folder.read("ours.yaml"), format!("{before}{after}"));
}

#[test]
fn prune_edits_json_and_yaml_in_brackets() {
    let overlay = |paths: &[&str]| {
        let block = json!({"x-agent-capability": {"version": 1, "enabled": true, "scope": "a.b"}});
        let action = |path| json!({"target": format!("$.paths['/{path}'].get"), "update": block});
        let actions: Value = paths.iter().map(action).collect();
        format!("{:#}", json!({"overlay": "1.0.0", "actions": actions}))
    };
    for name in ["ours.json", "ours.yaml"] {
        for kept in [&["a"][..], &["b"], &["a", "c"], &["c"], &[]] {
            let folder = overlaid(kept, name, &overlay(&["a", "b", "c"]));
            folder.run("init --prune").exits(0);
            assert_eq!(folder.read(name), overlay(kept), "{name}");
        }
    }
}

#[test]
fn prune_refuses_to_take_an_anchor_that_is_still_used() {
    let overlay = "\
overlay: 1.0.0
actions:
  - target: $.paths['/gone'].get
    update: &block {x-agent-capability: {version: 1, enabled: true, scope: a.read}}
  - target: $.paths['/a'].get
    update: *block
";
    let folder = overlaid(&["a", "new"], "ours.yaml", overlay);
    let run = folder.run("init --prune").exits(2);
    run.says("ours.yaml:2").says("anchor");
    assert_eq!(folder.read("ours.yaml"), overlay);
    assert!(!folder.path("openapi.acc.yaml").exists());
}

#[test]
fn prune_keeps_what_another_spec_needs() {
    for line in ["init --prune", "init openapi.yaml --prune"] {
        let folder = overlaid(&["a"], "both.yaml", &overlay_for(&["a", "b", "c"]));
        folder.write("other.yaml", spec_with(&["a", "b"]));
        folder.replace(
            "reach.yaml",
            "specs: [",
            "specs: [{path: other.yaml, prefix: o_, overlays: [both.yaml]}, ",
        );
        let run = folder.run(line).exits(0);
        run.says("Removed 1 stale action").says("Kept 1 action");
        assert_eq!(folder.read("both.yaml"), overlay_for(&["a", "b"]));
    }
}
