use crate::support::{Folder, pluck};

const BLOCK: &str = "{x-agent-capability: {version: 1, enabled: true, scope: thing.write}}";

fn project(spec: &str, actions: &[&str]) -> Folder {
    let folder = Folder::case("config: {specs: [{path: api.yaml, overlays: [acc.yaml]}]}");
    let actions: String = actions
        .iter()
        .map(|action| format!("  - {}\n", action.replace("BLOCK", BLOCK)))
        .collect();
    folder
        .write("api.yaml", format!("openapi: 3.1.0\n{spec}"))
        .write(
            "acc.yaml",
            format!("overlay: 1.1.0\ninfo: {{title: t, version: '1'}}\nactions:\n{actions}"),
        );
    folder
}

fn names(folder: &Folder) -> Vec<String> {
    pluck(&folder.tools().into(), "name")
}

#[test]
fn an_update_never_shows_through_an_alias_or_a_shared_file() {
    let declare = [r#"{target: "$.paths['/a'].get", update: BLOCK}"#];
    assert_eq!(
        names(&project(
            "paths: {/a: &item {get: {}}, /b: *item}",
            &declare
        )),
        ["get_a"]
    );
    let shared = project(
        "paths: {/a: {$ref: parts/item.yaml}, /b: {$ref: parts/item.yaml}}",
        &declare,
    );
    shared
        .write("parts/item.yaml", "get: {parameters: [$ref: page.yaml]}")
        .write("parts/page.yaml", "{name: page, in: query, schema: {}}");
    assert_eq!(
        (names(&shared), &shared.tools()[0]["bindings"]["page"]["in"]),
        (vec!["get_a".to_owned()], &"query".into())
    );
}

#[test]
fn each_action_sees_the_ones_before_it() {
    let folder = project(
        "paths: {/a: {get: {operationId: a}}, /b: {get: {operationId: b}}, /c: {get: {operationId: c}}}",
        &[
            r#"{target: "$.paths.*[?@.operationId == 'c']", update: {operationId: d, tags: [on]}}"#,
            r#"{target: "$.paths.*[?@.tags[0] == 'on']", update: BLOCK}"#,
            r#"{target: "$.paths['/a']", remove: true}"#,
            r#"{target: "$.paths.*[?@.operationId == 'b']", copy: "$.paths['/c'].get"}"#,
            r#"{target: "$.paths['/b'].get.operationId", update: e}"#,
            r#"{target: "$..[?@.operationId == 'd']['x-agent-capability']", update: {enabled: false}}"#,
        ],
    );
    assert_eq!(names(&folder), ["e"]);
}

#[test]
fn faults_are_located_in_the_overlay() {
    let spec = format!("paths: {{/a: {{get: {BLOCK}}}}}");
    let first = |action: &str, code: i32| {
        let findings = project(&spec, &[action])
            .run("lint --format json")
            .exits(code)
            .json();
        let finding = findings["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["severity"] == "error")
            .unwrap()
            .clone();
        assert_eq!(
            (&finding["file"], &finding["line"]),
            (&"acc.yaml".into(), &4.into()),
            "{action}"
        );
        finding["rule"].clone()
    };
    assert_eq!(
        first(
            "{target: '$.paths.*.get', update: {x-agent-capability: {enabled: maybe}}}",
            1
        ),
        "invalid-declaration"
    );
    assert_eq!(
        first("{target: '$.paths.gone', update: {}}", 1),
        "overlay-unmatched"
    );
    assert_eq!(
        first(
            "{target: '$.paths.*.get', update: {a: 1}, update: {b: 1}}",
            1
        ),
        "duplicate-key"
    );
    assert_eq!(
        first(
            "{target: '$.paths.*.get', update: {}, x-agent-capability: {}}",
            1
        ),
        "misplaced-declaration"
    );
    assert_eq!(
        first("{target: '$.paths.*.get', update: {get: BLOCK}}", 1),
        "misplaced-declaration"
    );
    for action in [
        "{target: '$.x-name', update: {}}",
        "{target: '$.paths', updat: {}}",
        "{target: '$.paths', update: [1]}",
        "{target: '$.paths', copy: '$.*'}",
    ] {
        assert_eq!(first(action, 2), "unreadable-document");
    }
}

#[test]
fn a_spec_compared_with_a_listed_one_takes_its_overlays() {
    let spec = |maximum: u32| {
        format!(
            "paths: {{/a: {{get: {{parameters: [{{name: n, in: query, schema: {{maximum: {maximum}}}}}]}}}}}}"
        )
    };
    let folder = project(&spec(5), &["{target: '$.paths.*.get', update: BLOCK}"]);
    folder.write("next.yaml", format!("openapi: 3.1.0\n{}", spec(9)));
    for line in [
        "reach diff api.yaml next.yaml",
        "reach diff . next.yaml",
        "reach diff api.yaml - < next.yaml",
    ] {
        folder.shell(line).exits(1).says("argument-loosened");
    }
    folder
        .run("diff next.yaml api.yaml")
        .exits(0)
        .says("argument-tightened");
    folder
        .run("lint next.yaml")
        .says("none of its overlays was applied");
    assert_eq!(folder.run("lint api.yaml").err, "");

    folder.write(
        "reach.yaml",
        "specs: [api.json, {path: api.yaml, overlays: [acc.yaml]}]\nroutes: {r: [thing.*]}",
    );
    folder
        .run("diff . next.yaml")
        .exits(2)
        .says("which of the project's specs");
}

#[test]
fn parameters_beside_a_path_reference_add_to_its_own() {
    let spec = "item: {get: {}, parameters: [{name: a, in: query, schema: {}}]}\n\
        paths: {/a: {$ref: '#/item', parameters: [{name: b, in: query, schema: {}}]}}";
    let overlaid = project(spec, &["{target: '$.paths.*.get', update: BLOCK}"]);
    let plain = project(&spec.replace("get: {}", &format!("get: {BLOCK}")), &[]);
    plain.write("reach.yaml", "specs: [api.yaml]\nroutes: {r: [thing.*]}");
    for folder in [overlaid, plain] {
        assert_eq!(
            folder.tools()[0]["bindings"]
                .as_object()
                .unwrap()
                .keys()
                .collect::<Vec<_>>(),
            ["a", "b"]
        );
    }
}

/// `/a` and `/b` both refer to one path item.
const SHARED_ITEM: &str = "\
paths:
  /a: {$ref: '#/components/pathItems/Item'}
  /b: {$ref: '#/components/pathItems/Item'}
components:
  pathItems:
    Item:
      parameters:
        - {name: page, in: query, schema: {type: integer}}
        - {name: force, in: query, schema: {type: boolean}}
      post:
        summary: Acts.
        x-agent-capability: {version: 1, enabled: true, scope: thing.write}
";

/// The exit code of a call with no arguments: 0 for ALLOW, 1 for DENY and 3 for HOLD.
fn verdict(folder: &Folder, tool: &str) -> i32 {
    let line = format!("check --route r --tool {tool} --args {{}}");
    folder.run(&line).code
}

fn inputs(folder: &Folder) -> Vec<String> {
    let mut lists: Vec<String> = Vec::new();
    for tool in folder.tools() {
        let names = tool["bindings"].as_object().unwrap().keys();
        lists.push(names.cloned().collect::<Vec<String>>().join(" "));
    }
    lists
}

#[test]
fn an_action_on_a_referenced_item_applies_to_each_path_that_refers_to_it() {
    let approval = "{x-agent-capability: {approval: {required: true}}}";
    for (target, update) in [
        (
            "$.components.pathItems.Item.post['x-agent-capability']",
            "{approval: {required: true}}".to_owned(),
        ),
        ("$.components.pathItems.*.post", approval.to_owned()),
        (
            "$.components.pathItems.Item",
            format!("{{post: {approval}}}"),
        ),
        (
            "$.components",
            format!("{{pathItems: {{Item: {{post: {approval}}}}}}}"),
        ),
    ] {
        let action = format!("{{target: \"{target}\", update: {update}}}");
        let folder = project(SHARED_ITEM, &[&action]);
        folder.run("lint --strict").exits(0);
        assert_eq!(verdict(&folder, "post_a"), 3, "{target}");
        assert_eq!(verdict(&folder, "post_b"), 3, "{target}");
    }
}

#[test]
fn an_action_applies_however_the_reference_is_spelt() {
    let action = "{target: $.components.pathItems.Item.post, \
                  update: {x-agent-capability: {approval: {required: true}}}}";
    for reference in [
        "api.yaml#/components/pathItems/Item",
        "#/components/pathItems/%49tem",
    ] {
        let spec = SHARED_ITEM.replace("#/components/pathItems/Item", reference);
        let folder = project(&spec, &[action]);
        assert_eq!(verdict(&folder, "post_a"), 3, "{reference}");
    }
}

#[test]
fn an_action_on_one_referring_path_leaves_the_other_alone() {
    let action =
        r#"{target: "$.paths['/a'].post['x-agent-capability']", update: {enabled: false}}"#;
    assert_eq!(names(&project(SHARED_ITEM, &[action])), ["post_b"]);
}

#[test]
fn a_removal_from_a_referenced_item_applies_too() {
    for target in ["$.components.pathItems.Item.post", "$.components.pathItems"] {
        let action = format!("{{target: '{target}', remove: true}}");
        assert_eq!(
            names(&project(SHARED_ITEM, &[&action])),
            [""; 0],
            "{target}"
        );
    }

    // `force` is no longer the second parameter of `/a` when it is removed.
    let folder = project(
        SHARED_ITEM,
        &[
            r#"{target: "$.paths['/a'].parameters[0]", remove: true}"#,
            "{target: '$.components.pathItems.Item.parameters[1]', remove: true}",
        ],
    );
    assert_eq!(inputs(&folder), ["", "page"]);
}

#[test]
fn what_stands_beside_a_reference_is_not_edited_through_it() {
    let spec = SHARED_ITEM.replacen(
        "Item'}",
        &format!("Item', post: {BLOCK}, parameters: [{{name: own, in: query, schema: {{}}}}]}}"),
        1,
    );
    let disable = "{target: '$.components.pathItems.Item', \
                   update: {post: {x-agent-capability: {enabled: false}}}}";
    assert_eq!(names(&project(&spec, &[disable])), ["post_a"]);

    let remove = "{target: '$.components.pathItems.Item.parameters', remove: true}";
    assert_eq!(inputs(&project(&spec, &[remove])), ["own", ""]);
}

#[test]
fn a_target_that_picks_both_ends_of_a_reference_edits_each_once() {
    let action = "{target: '$..post', \
                  update: {x-agent-capability: {guidance: {examples: [{page: 7}]}}}}";
    let tools = project(SHARED_ITEM, &[action]).tools();
    assert_eq!(tools.len(), 2);
    for tool in tools {
        assert_eq!(tool.to_string().matches(r#"{"page":7}"#).count(), 1);
    }
}

#[test]
fn a_later_overlay_follows_chains_of_references() {
    let spec = SHARED_ITEM.replace(
        "/b: {$ref: '#/components/pathItems/Item'}",
        "/b: {$ref: '#/paths/~1a'}\n  /c: {post: {$ref: '#/components/pathItems/Item/post'}}",
    );
    let folder = project(&spec, &["{target: '$', update: {x-first: true}}"]);
    folder.write(
        "reach.yaml",
        "specs: [{path: api.yaml, overlays: [acc.yaml, later.yaml]}]\nroutes: {r: [thing.*]}",
    );
    folder.write(
        "later.yaml",
        "overlay: 1.0.0
actions:
  - target: $.components.pathItems.Item.post['x-agent-capability']
    update: {approval: {required: true}}",
    );
    for tool in ["post_a", "post_b", "post_c"] {
        assert_eq!(verdict(&folder, tool), 3, "{tool}");
    }
}

const PLAIN: &str = "paths: {/a: {post: {operationId: a, summary: Acts.}}}";
const DECLARE_A: &str = r#"{target: "$.paths['/a'].post", update: BLOCK}"#;
const DECLARE_GONE: &str = r#"{target: "$.paths['/gone'].post", update: BLOCK}"#;

#[test]
fn a_whole_block_for_a_vanished_operation_is_only_stale() {
    for gone in [
        DECLARE_GONE,
        r#"{target: "$.paths['/gone'].additionalOperations.PURGE", update: BLOCK}"#,
        r#"{target: "$.paths.*[?@.operationId == 'gone']", update: BLOCK}"#,
        r#"{target: "$..[?(@.operationId == 'gone')]", update: BLOCK}"#,
    ] {
        let folder = project(PLAIN, &[DECLARE_A, gone]);
        assert_eq!(folder.findings(), ["overlay-stale"], "{gone}");
        assert_eq!(verdict(&folder, "a"), 0, "{gone}");
    }
}

#[test]
fn an_action_that_may_have_been_a_safeguard_is_never_stale() {
    let own_block = format!("paths: {{/moved: {{post: {BLOCK}}}}}");
    let unreadable = "paths: {/a: {post: {}}, /b: {$ref: gone.yaml}}";
    let alias = "paths: {/a: {post: {}}, /moved: {$ref: '#/paths/~1a'}}";
    let hidden_block = format!("{PLAIN}\nx-template: {BLOCK}");

    let declare_all = "{target: '$.paths.*.post', update: BLOCK}";
    let declare_from_above = r#"{target: "$.paths['/a']", update: {post: BLOCK}}"#;
    let refer = r##"{target: "$.paths['/a'].post", update: {$ref: '#/x-template'}}"##;
    let part = r#"{target: "$.paths['/gone'].post",
        update: {x-agent-capability: {approval: {required: true}}}}"#;
    let more = r#"{target: "$.paths['/gone'].post", update: {deprecated: true,
        x-agent-capability: {version: 1, enabled: true, scope: thing.write}}}"#;
    let removal = r#"{target: "$.paths['/gone'].post", remove: true}"#;

    for (spec, actions) in [
        (own_block.as_str(), vec![DECLARE_GONE]),
        (unreadable, vec![DECLARE_A, DECLARE_GONE]),
        (alias, vec![DECLARE_A, DECLARE_GONE]),
        (hidden_block.as_str(), vec![refer, DECLARE_GONE]),
        (PLAIN, vec![declare_all, DECLARE_GONE]),
        (PLAIN, vec![declare_from_above, DECLARE_GONE]),
        (PLAIN, vec![DECLARE_A, part]),
        (PLAIN, vec![DECLARE_A, more]),
        (PLAIN, vec![DECLARE_A, removal]),
    ] {
        let folder = project(spec, &actions);
        let mut findings = folder.findings();
        findings.retain(|rule| rule.starts_with("overlay-"));
        assert_eq!(findings, ["overlay-unmatched"], "{spec} with {actions:?}");

        let overlay = folder.read("acc.yaml");
        folder.run("init --prune").exits(0);
        assert_eq!(folder.read("acc.yaml"), overlay);
    }
}

const STATES: &str = "\
paths:
  /a:
    post:
      summary: Acts.
      x-agent-capability: {version: 1, enabled: true, scope: thing.write}
      parameters:
        - {name: state, in: query, schema: {enum: [open, closed]}}
        - {name: other, in: query, schema: {enum: [open, closed]}}
        - {name: free, in: query, schema: {type: string}}
";

#[test]
fn an_update_that_joins_an_enum_warns_once() {
    for (below, change) in [
        ("[0].schema", "update: {enum: [open]}"),
        ("[0]", "update: {schema: {enum: [open]}}"),
        ("[*].schema", "update: {enum: [open]}"),
        ("[0].schema.enum", "update: [open]"),
        ("[0].schema.enum", "update: open"),
        ("[0].schema", "copy: '$.paths.*.post.parameters[1].schema'"),
    ] {
        let action = format!("{{target: '$.paths.*.post.parameters{below}', {change}}}");
        let folder = project(STATES, &[&action]);
        assert_eq!(folder.findings(), ["overlay-joins-enum"], "{action}");
        folder.run("lint").exits(0).says("acc.yaml:4:");
    }
}

#[test]
fn a_first_enum_or_one_more_value_is_no_surprise() {
    for (below, update) in [
        ("[2].schema", "{enum: [open]}"),
        ("[0].schema.enum", "archived"),
    ] {
        let action = format!("{{target: '$.paths.*.post.parameters{below}', update: {update}}}");
        assert_eq!(project(STATES, &[&action]).findings(), [""; 0], "{action}");
    }
}

#[test]
fn the_help_for_a_joined_enum_replaces_it() {
    let update = "{target: '$.paths.*.post.parameters[0]', update: {schema: {enum: [open]}}}";
    let report = project(STATES, &[update]).run("lint --format json").json();
    let help = report["diagnostics"][0]["help"].as_str().unwrap();
    let removal = help.split('`').nth(1).unwrap();

    let folder = project(STATES, &[removal, update]);
    folder.run("lint --strict").exits(0);
    let call = "check --route r --tool post_a --args";
    folder
        .run(&format!(r#"{call} {{"state":"open"}}"#))
        .exits(0);
    folder
        .run(&format!(r#"{call} {{"state":"closed"}}"#))
        .exits(1);
}

#[test]
fn a_pattern_that_replaces_another_may_demand_slashes() {
    let parameter = "{name: name, in: path, required: true, schema: {type: string, pattern: .+}}";
    let folder = project(
        &format!(
            "paths: {{'/v1/{{name}}': {{get: {{operationId: act, parameters: [{parameter}]}}}}}}"
        ),
        &[
            "{target: $.paths.*.get, update: BLOCK}",
            "{target: '$.paths.*.get.parameters[0].schema.pattern', update: 'shelves/[^/]+'}",
        ],
    );
    assert_eq!(
        folder.check(r#"{"name": "shelves/7"}"#, "")["decision"],
        "allow"
    );
    assert_eq!(
        folder.check(r#"{"name": "admin/shelves/7/x"}"#, "")["decision"],
        "deny"
    );
}
