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
