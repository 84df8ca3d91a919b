use crate::support::{Folder, pluck};

const SPEC: &str = "openapi: 3.2.0\npaths:\n  /v1/salesOrders:\n    get: {summary: List.}\n    delete: {summary: Wipe., tags: [Order Admin]}\n  \"/it's\":\n    additionalOperations: {PURGE: {summary: Purge.}}\n";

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
    let (config, edited) = (
        folder.read("reach.yaml"),
        folder
            .read("openapi.acc.yaml")
            .replacen("enabled: false", "enabled: true # ours", 1)
            .replace('\n', "\r\n"),
    );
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
