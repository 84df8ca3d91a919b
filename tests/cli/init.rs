use serde_json::{Value, json};

use crate::support::{Folder, pluck, repository, yaml};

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

/// An operation that takes its path's placeholders, from `METHOD PATH [OPERATION_ID]`.
fn spec_of(case: &str) -> Value {
    let fields: Vec<&str> = case.split(' ').collect();
    let method = fields[0];
    let path = fields[1];

    let mut parameters = Vec::new();
    for rest in path.split('{').skip(1) {
        let (name, _) = rest.split_once('}').unwrap();
        let schema = json!({"type": "string"});
        parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
    }
    let mut operation = json!({"summary": "Acts.", "parameters": parameters});
    if let Some(id) = fields.get(2) {
        operation["operationId"] = json!(id);
    }

    let item = match method {
        "PURGE" | "LINK" => json!({"additionalOperations": {method: operation}}),
        _ => json!({method.to_lowercase(): operation}),
    };
    json!({"openapi": "3.2.0", "paths": {path: item}})
}

#[test]
fn proposals_read_the_verb() {
    let table = std::fs::read_to_string(repository().join("tests/data/verbs.yaml")).unwrap();
    let mut wrong = Vec::new();
    for (ending, cases) in yaml(&table).as_object().unwrap() {
        let risk = match ending.as_str() {
            "read" => "low",
            "query" | "create" | "update" => "medium",
            _ => "high",
        };
        for case in cases.as_array().unwrap() {
            let case = case.as_str().unwrap();
            let folder = Folder::new();
            folder.write("openapi.json", spec_of(case).to_string());
            folder.run("init").exits(0);

            let overlay = yaml(&folder.read("openapi.acc.yaml"));
            let block = &overlay["actions"][0]["update"]["x-agent-capability"];
            let scope = block["scope"].as_str().unwrap();
            if !scope.ends_with(&format!(".{ending}")) {
                wrong.push(format!("{case}: {scope}, not {ending}"));
                continue;
            }
            assert_eq!(block["risk"]["level"], risk, "{case}");
            assert_eq!(
                block["approval"]["required"] == true,
                risk == "high",
                "{case}"
            );
            let is_writing_get = case.starts_with("GET") && ending != "read";
            assert_eq!(
                block["execution"]["readonly"] == false,
                is_writing_get,
                "{case}"
            );
            assert_ne!(block["execution"]["readonly"], true, "{case}");
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const SHOP: &str = "\
openapi: 3.1.0
paths:
  /orders: {get: {operationId: listOrders, summary: Lists., tags: [orders]}}
  /orders/latest: {get: {operationId: latestOrder, summary: Gets., tags: [orders]}}
  /users: {get: {operationId: listUsers, summary: Lists.}}
  /auth.revoke: {get: {operationId: revokeToken, summary: Revokes., tags: [auth]}}
  /refunds: {post: {operationId: createRefund, summary: Refunds.}}
";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("openapi.yaml", SHOP);
    folder
}

/// The names of the tools on the route `assistant`.
fn seen(folder: &Folder) -> Vec<String> {
    let manifest = folder.run("manifest --route assistant").exits(0).json();
    pluck(&manifest["tools"], "name")
}

#[test]
fn picks_are_enabled_and_allowed() {
    let folder = shop();
    let line = "init --pick list*s --pick createRefund --pick revokeToken";
    let run = folder.run(line).exits(0);
    let project = folder.read("reach.yaml");
    let overlay = folder.read("openapi.acc.yaml");
    insta::assert_snapshot!([run.out, project.clone(), overlay.clone()].join("\n"));

    folder.run("lint --strict").exits(0);
    assert_eq!(
        seen(&folder),
        ["createRefund", "listOrders", "listUsers", "revokeToken"]
    );
    folder
        .run("check --route assistant --tool createRefund --args {}")
        .exits(3);

    folder
        .run(line)
        .exits(0)
        .says("Already enabled")
        .says("Next: run `reach lint`");
    assert_eq!(folder.read("reach.yaml"), project);
    assert_eq!(folder.read("openapi.acc.yaml"), overlay);
}

#[test]
fn a_pick_that_matches_nothing_writes_nothing() {
    let slips = [
        ("listOrdrs", "did you mean `listOrders`?"),
        ("*refund*", "did you mean `createRefund`?"),
        ("list?sers", "did you mean `listUsers`?"),
        ("zzz", "`latestOrder`"),
    ];
    for (pattern, help) in slips {
        let folder = shop();
        let run = folder.run(&format!("init --pick listUsers --pick {pattern}"));
        run.exits(2).says(pattern).says(help);
        assert!(!folder.path("reach.yaml").exists());
        assert!(!folder.path("openapi.acc.yaml").exists());
    }
}

#[test]
fn picks_in_an_existing_project_use_its_prefix_and_leave_its_file() {
    let folder = shop();
    let project = "\
specs: [{path: openapi.yaml, prefix: shop_}]
routes: {assistant: {allow: [], max_risk: medium}, wide: [orders.*]}
";
    folder.write("reach.yaml", project);
    let run = folder.run("init --pick listOrders").exits(2);
    run.says("did you mean `shop_listOrders`?");

    // The second run finds the first one's overlay, which is not listed yet.
    let run = folder.run("init --pick shop_listOrders").exits(0);
    run.says("The route `wide` gains `shop_listOrders`");
    let run = folder.run("init --pick shop_listOrders --pick shop_createRefund");
    run.exits(0)
        .says("Proposed 1 block")
        .says("add it to the `overlays` of openapi.yaml")
        .says("`allow` of the route `assistant`: orders.read, refunds.pay")
        .says("hides `shop_createRefund`: its risk is above")
        .says("edit reach.yaml as above");
    assert_eq!(folder.read("reach.yaml"), project);
}

#[test]
fn a_pick_with_a_disabled_block_is_not_called_enabled() {
    let folder = shop();
    folder.run("init").exits(0);
    let overlay = folder.read("openapi.acc.yaml");
    let run = folder.run("init --pick listUsers").exits(0);
    let run = run.says("is disabled").says("openapi.acc.yaml:");
    assert!(!run.out.contains("enabled: true"));
    assert_eq!(folder.read("openapi.acc.yaml"), overlay);
}

#[test]
fn a_declared_pick_brings_its_own_scope_and_names_what_else_that_exposes() {
    let folder = shop();
    let block = "x-agent-capability: {version: 1, enabled: true, scope: 'shop:read'}";
    for id in ["listOrders", "listUsers"] {
        folder.replace("openapi.yaml", id, &format!("{id}, {block}"));
    }
    let run = folder.run("init --pick listOrders").exits(0);
    run.says("also exposes what is enabled but was not picked: `listUsers`");
    assert_eq!(seen(&folder), ["listOrders", "listUsers"]);
    folder.run("lint --strict").exits(0);
}

#[test]
fn a_pick_that_cannot_be_a_tool_is_left_disabled() {
    let folder = shop();
    let broken = "  /bins/{id}: {get: {operationId: listBins, summary: Lists.}}\n";
    folder.write("openapi.yaml", format!("{SHOP}{broken}"));
    let run = folder.run("init --pick list*").exits(0);
    run.says("`listBins` was left disabled")
        .says("2 with `enabled: true`");
    assert!(!folder.read("reach.yaml").contains("bins"));
    folder.run("lint --strict").exits(0);
}

#[test]
fn a_pick_does_not_reach_the_paths_that_it_shares_text_with() {
    for pick in ["get_a", "get_b", "get_c"] {
        let folder = Folder::new();
        let spec = "\
openapi: 3.1.0
paths:
  /a: {$ref: '#/paths/~1b'}
  /b: {$ref: '#/paths/~1c'}
  /c: {get: {summary: Gets., tags: [things]}}
";
        folder.write("openapi.yaml", spec);
        folder.run(&format!("init --pick {pick}")).exits(0);
        assert_eq!(seen(&folder), [pick]);
        folder.run("init").exits(0);
        assert_eq!(seen(&folder), [pick]);
    }
}

#[test]
fn proposed_scopes_pass_lint_whatever_the_tags() {
    let mut spec = "openapi: 3.1.0\npaths:\n".to_owned();
    let tags = [
        "Api20240101Calls",
        "Tenant Keys",
        "tenant7",
        "Admin Role",
        "Top 100",
        "2024",
    ];
    for (index, tag) in tags.iter().enumerate() {
        let operation = format!("{{summary: Acts., tags: ['{tag}']}}");
        spec += &format!("  /p{index}/search: {{get: {operation}, post: {operation}}}\n");
    }
    let folder = Folder::new();
    folder
        .write("openapi.yaml", spec)
        .run("init --pick *")
        .exits(0);
    folder.run("lint --strict").exits(0).says("12 tools");
}

#[test]
fn a_glob_lists_each_spec_with_an_overlay_of_its_own() {
    for line in ["reach init '*.{yaml,json}'", "reach init *.yaml *.json"] {
        let folder = Folder::new();
        folder.write("a.yaml", spec_with(&["a"]));
        folder.write("a.json", spec_of("GET /b").to_string());
        folder.write("schemas.yaml", "Pet: {type: object}");
        folder
            .shell(line)
            .exits(0)
            .says("no OpenAPI document: `schemas.yaml`");
        folder
            .run("lint --strict")
            .exits(0)
            .says("2 specs")
            .says("2 declared");

        // Now the glob also matches the project file and the overlays.
        let again = folder.shell(line).exits(0);
        assert!(!again.out.contains("Proposed"), "{}", again.out);
        assert!(!again.out.contains("list it"), "{}", again.out);
    }
}

#[test]
fn specs_with_one_file_name_get_different_overlays() {
    let folder = Folder::new();
    folder.write("a/api.yaml", spec_with(&["a"]));
    folder.write("b/api.yaml", spec_with(&["b"]));
    folder.write("c/api.yaml", spec_with(&["c"]));
    let config = "--config project/reach.yaml";
    folder.write("project/.keep", "");
    folder
        .run(&format!("init a/api.yaml b/api.yaml {config}"))
        .exits(0);
    folder
        .run(&format!("lint --strict {config}"))
        .exits(0)
        .says("2 declared");

    let run = folder.run(&format!("init b/api.yaml c/api.yaml {config}"));
    let run = run.exits(0).says("Every operation of ../b/api.yaml");
    run.says("Proposed 1 block in c-api-yaml.acc.yaml");
}

#[test]
fn a_project_glob_that_matches_an_unlisted_overlay_does_not_stop_init() {
    let folder = shop();
    folder.write("reach.yaml", "specs: ['*.yaml']");
    folder.run("init").exits(0);
    folder.run("init").exits(0).says("Every operation");
}

fn two_specs_with_one_name() -> Folder {
    let folder = Folder::new();
    folder.write("api/east.json", spec_of("GET /east list").to_string());
    folder.write("api/west.json", spec_of("GET /west list").to_string());
    folder
}

#[test]
fn specs_get_prefixes_only_if_their_tools_would_hide_each_other() {
    let folder = two_specs_with_one_name();
    folder
        .run("init api/*.json")
        .exits(0)
        .says("give a spec a `prefix`");
    assert!(!folder.read("reach.yaml").contains("prefix"));

    let folder = two_specs_with_one_name();
    folder
        .run("init api/*.json --pick list")
        .exits(0)
        .says("east_ for");
    assert_eq!(seen(&folder), ["east_list", "west_list"]);
    folder.run("lint --strict").exits(0);
}

#[test]
fn a_pick_never_hides_a_tool_of_another_spec() {
    let folder = two_specs_with_one_name();
    folder.run("init api/east.json --pick list").exits(0);
    let run = folder.run("init api/west.json --pick list").exits(0);
    run.says("was left disabled").says("`prefix`");
}

#[test]
fn a_spec_with_no_picks_is_ready_for_later_ones() {
    let folder = Folder::new();
    folder.write("a.yaml", spec_with(&["a"]));
    folder.write("b.yaml", spec_with(&["b"]));
    folder.run("init *.yaml --pick get_a").exits(0);
    folder.run("lint").exits(0);

    folder.run("init --pick get_b").exits(0).says("b.read");
    folder.replace("reach.yaml", "[a.read]", "[a.read, b.read]");
    assert_eq!(seen(&folder), ["get_a", "get_b"]);
}

#[test]
fn x_ms_paths_are_said_to_be_skipped() {
    let folder = shop();
    folder.write(
        "openapi.yaml",
        format!("{SHOP}x-ms-paths: {{'/a?b': {{get: {{}}}}}}"),
    );
    folder.run("init").exits(0).says("Skipped `x-ms-paths`");
}
