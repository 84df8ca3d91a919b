//! Project files that include others.

use crate::support::{Folder, pluck};

const TEAM: &str = "
specs: [{path: 'api/*.yaml', overlays: [api/blocks.yaml]}]
routes:
  billing: {allow: [bill.*, thing.*], except: {labels: [shared]}}
labels:
  money: {scopes: [bill.*]}
";

const BLOCKS: &str = "
overlay: 1.0.0
info: {title: Blocks, version: '1'}
actions:
  - target: $.paths['/pay'].post
    update: {x-agent-capability: {version: 1, enabled: true, scope: bill.pay}}
";

fn monorepo() -> Folder {
    let folder = Folder::case(
        "route: {allow: [thing.*, bill.*], except: {labels: [money]}},
         config: {include: ['teams/*/reach.yaml', 'teams/[[]a]/reach.yaml'], labels: {shared: {tools: [act]}}}",
    );
    let api = "{openapi: 3.1.0, paths: {/pay: {post: {operationId: pay, summary: Pays.}}}}";
    folder.write("teams/[a]/reach.yaml", TEAM);
    folder.write("teams/[a]/api/pay.yaml", api);
    folder.write("teams/[a]/api/blocks.yaml", BLOCKS);
    folder
}

#[test]
fn each_file_has_its_own_paths_and_all_share_their_labels() {
    let folder = monorepo();
    folder
        .run("lint --strict")
        .exits(0)
        .says("2 specs and 2 routes");
    for (route, tool) in [("r", "act"), ("billing", "pay")] {
        let manifest = folder.run(&format!("manifest --route {route}")).json();
        assert_eq!(pluck(&manifest["tools"], "name"), [tool]);
    }
    let run = folder.run("manifest --route r -o teams/[a]/reach.yaml");
    run.exits(2).says("the project's own files");
}

#[test]
fn a_revision_has_its_own_included_files() {
    let folder = monorepo();
    let commit = "git init -q; git add .; git commit -qm base";
    folder.shell(commit).exits(0);
    folder.shell("reach diff HEAD --fail-on any").exits(0);

    folder.replace(
        "teams/[a]/reach.yaml",
        "{scopes: [bill.*]}",
        "{methods: [PUT]}",
    );
    let run = folder.shell("reach diff HEAD");
    run.exits(1).says("tool-added: pay").says("on r");
}

#[test]
fn init_keeps_a_teams_overlay_beside_its_file() {
    let folder = monorepo();
    folder.replace("teams/[a]/api/pay.yaml", "/pay:", "/new: {get: {}}, /pay:");
    let advice = "To use api-pay.acc.yaml, add it to the `overlays` of api/pay.yaml \
                  under `specs` in teams/[a]/reach.yaml";
    folder.run("init").exits(0).says(advice);
    assert!(folder.read("teams/[a]/api-pay.acc.yaml").contains("/new"));
}

#[test]
fn a_bad_include_names_its_line_and_fix() {
    let mut page = String::new();
    for (main, included) in [
        ("version: 1\ninclude: [gone.yaml]", ""),
        ("version: 1\ninclude: [gone/*.yaml]", ""),
        ("version: 1\ninclude: ['r*.yaml']", ""),
        ("version: 1\ninclude: team.yaml", ""),
        ("include: ['teams/*.yaml']", ""),
        ("version: 1\ninclude: [team.yaml]", "include: [reach.yaml]"),
        ("version: 1\ninclude: [team.yaml]", "lint: {enforce: false}"),
        ("version: 1\ninclude: [team.yaml]", "support: [thing.*]"),
        ("version: 1\ninclude: [team.yaml]", "[routes]"),
        (
            "routes: {r: []}\ninclude: [team.yaml]",
            "routes: {r: [thing.*]}",
        ),
        (
            "version: 1\ninclude: [team.yaml]\nlabels: {a: {writes: true}}",
            "labels: {a: {writes: false}}",
        ),
    ] {
        let folder = Folder::case("");
        folder
            .write("reach.yaml", main)
            .write("team.yaml", included);
        page += &folder.run("lint api.json").exits(2).err;
    }
    // Each system has its own words for it.
    let not_found = std::io::Error::from_raw_os_error(2).to_string();
    let page = page.replace(&not_found, "No such file or directory (os error 2)");
    insta::assert_snapshot!(page);
}
