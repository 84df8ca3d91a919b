use crate::support::{Folder, pluck};

#[test]
fn patterns_match_as_the_table_says() {
    for (pattern, matched, unmatched) in [
        ("order.read", "order.read", "order.read.all"),
        ("order.read", "order.read", "Order.read"),
        ("order.*", "order.item.update", "order"),
        ("order.*", "order.read", "orders.read"),
        ("order:*", "order:read", "order.read"),
        ("*.read", "order.item.read", "order.reads"),
        ("order.{read,list}", "order.list", "order.delete"),
    ] {
        let sees = |scope: &str| {
            Folder::case(&format!(
                "acc: {{scope: '{scope}'}}, route: {{allow: ['{pattern}']}}, config: {{matching: glob}}"
            ))
            .tools()
            .len()
        };
        assert_eq!((sees(matched), sees(unmatched)), (1, 0), "{pattern}");
    }
}

#[test]
fn a_bad_project_file_names_its_line_and_fix() {
    let mut page = String::new();
    for text in [
        "routes:\n  r:\n    allow: [a.b]\n    denny: [a.c]\n",
        "routes:\n  r: [a.b]\n  r: [a.c]\n",
        "routes:\n  r: [order*]\n",
        "matching: exact\nroutes:\n  r: [order.*]\n",
        "routes:\n  r:\n    deny: a.b\n",
        "routes:\n  r:\n    allow: [*.read]\n",
        "rotues:\n  r: [a.b]\n",
        "version: 2\n",
        "specs: [none/*.yaml]\n",
        "specs: [api.json]\nroutes:\n  rr: []\n",
    ] {
        page += &Folder::case("")
            .write("reach.yaml", text)
            .run("manifest --route r")
            .exits(2)
            .err;
    }
    insta::assert_snapshot!(page);
}

#[test]
fn explain_and_matrix() {
    let folder = Folder::shop();
    let commands = [
        "explain --route merchant-operations",
        "explain --route customer-service --tool deleteOrder",
        "matrix",
        "matrix --format markdown",
    ];
    insta::assert_snapshot!(
        commands
            .map(|command| folder.run(command).exits(0).out)
            .join("\n")
    );
}

#[test]
fn wide_characters_line_up() {
    let table = Folder::case("config: {routes: {售后助手: [thing.*], 财务: []}}")
        .run("matrix")
        .out;
    assert!(
        table
            .starts_with("Scope        r       售后助手  财务\nthing.write  1 of 1  1 of 1    -\n"),
        "{table}"
    );
}

#[test]
fn an_empty_list_names_the_likely_fix() {
    let folder =
        Folder::case("acc: {subject: {required: true}}, config: {routes: {none: {subject: none}}}");
    folder
        .run("manifest --route r")
        .exits(0)
        .says("pass `--with-subject`");
    assert_eq!(
        pluck(
            &folder.run("manifest --route r --with-subject").json()["tools"],
            "name"
        ),
        ["act"]
    );
    folder
        .run("manifest --route none --with-subject")
        .exits(2)
        .says("`subject: none`");
}

#[test]
fn an_input_that_cannot_be_bound_hides_its_tool() {
    for input in [
        "body: {type: array, items: {properties: {tenant_id: {}}}}",
        "body: {properties: {tenantId: {type: array}}}",
        "body: {type: string, properties: {tenant_id: {}}}",
        "op: {requestBody: {content: {application/xml: {schema: {properties: {tenant_id: {}}}}}}}",
        "body: {$ref: '#/N'}, doc: {N: {properties: {tenant_id: {}, parent: {$ref: '#/N'}}}}",
    ] {
        let folder = Folder::case(&format!("{input}, route: {{bind: {{tenant_id: tenant}}}}"));
        assert_eq!(
            pluck(
                &folder.run("explain --route r --format json").json()["operations"][0]["reasons"],
                "code"
            ),
            ["unbindable", "allowed"],
            "{input}"
        );
    }
}

#[test]
fn a_named_spec_keeps_its_project_settings() {
    Folder::case("config: {specs: [{path: api.json, scopes: [vendor.*]}]}")
        .run("manifest ./api.json --route r")
        .exits(1)
        .says("foreign-scope");
}

#[test]
fn check_finds_changed_missing_and_leftover_manifests() {
    let folder = Folder::case("config: {routes: {'../up': []}}");
    let check = || folder.run("manifest --all --out-dir out --check");
    check().exits(1).says("is missing");
    folder.run("manifest --all --out-dir out").exits(0);
    assert!(folder.path("out/%2E.%2Fup.json").exists() && !folder.path("up.json").exists());
    folder.write(
        "out/r.json",
        folder.read("out/r.json").replace('\n', "\r\n"),
    );
    check().exits(0);
    folder.write("out/old.json", "{}");
    check().exits(1).says("belongs to no route");
    folder.replace("api.json", "Acts.", "Acts now.");
    check().exits(1).says("out of date");
}

#[test]
fn a_manifest_is_the_same_from_any_folder() {
    let folder = Folder::shop();
    assert_eq!(
        folder
            .shell("mkdir sub; cd sub; reach manifest --route finance")
            .exits(0)
            .out,
        folder.run("manifest --route finance").out
    );
    folder
        .write("reach.yml", "r: []")
        .run("lint")
        .exits(2)
        .says("both");
}

#[test]
fn a_setting_that_lost_its_indentation_is_no_route() {
    let lint = |config: &str| {
        Folder::case("")
            .write("reach.yaml", config)
            .run("lint api.json")
    };
    for config in [
        "routes:\n  r:\n    allow: [thing.*]\n  deny: [thing.write]",
        "routes:\n  r:\n  allow: [thing.*]",
        "routes:\n  r: [thing.*]\n  readonly: true",
        "routes:\n  r: [thing.*]\n  bind: {shop: tenant}",
        "r: [thing.*]\ndeny: [thing.write]",
    ] {
        lint(config).exits(2).says("indent it under its route");
    }
    lint("routes: {readonly: [thing.*], budget: {allow: [thing.*]}}")
        .exits(0)
        .says("2 routes");
}
