//! What the service refuses to start with, and what the diff says of its settings.

use serde_json::json;

use super::ledgers::Kind;
use super::peer::public_key;
use super::world::World;
use crate::support::{Folder, cases, pluck};

on_both_ledgers!(each_mistake_is_exit_2_with_its_cause);

fn each_mistake_is_exit_2_with_its_cause(kind: Kind) {
    let world = World::new(kind, "");
    world.folder.write("empty.json", r#"{"keys": []}"#);
    for case in cases("service/mistakes.yaml") {
        let patch = case["patch"].to_string();
        world.configure(&patch[1..patch.len() - 1]);
        let command = case["command"]
            .as_str()
            .unwrap_or("serve --http 127.0.0.1:0");
        let run = world.folder.run(command).exits(2);
        let message = Vec::from_iter(run.err.split_whitespace()).join(" ");
        assert!(
            message.contains(case["says"].as_str().unwrap()),
            "{patch}: {message}"
        );

        if case["only_in_serve"] != true {
            world.folder.run("lint").exits(2).says("reach.yaml:");
        }
    }
    world.configure("");
    world
        .folder
        .run("approvals list")
        .exits(2)
        .says("there is no ledger");
}

#[test]
fn what_can_hardly_be_meant_is_warned_of() {
    let oauth = "oauth: {token_url: PEER, client_id: other, client_secret: b}";
    let notify = "notify: {url: PEER, secret: whsec_YQ==}";
    let identity = "identity: {review_clients: [other]}, public_url: 'http://reach.example'";
    let patch = format!(
        "routes: {{support: {{reviewers: null}}}}, gateway: {{{identity}, {oauth}, {notify}}}"
    );
    let world = World::new(Kind::Sqlite, &patch);
    let gateway = world.serve();
    let log = gateway.log();
    let warnings = Vec::from_iter(log.lines().filter(|line| line.starts_with("warning")));
    insta::assert_snapshot!(warnings.join("\n"));

    let claims = json!({"aud": "http://reach.example/mcp/support", "client_id": "desk"});
    gateway
        .call(&world.agent(claims), "findArticles", "{}")
        .is(403);
    world.configure("");
    assert!(!world.serve().log().contains("warning"));
}

#[test]
fn the_flags_of_one_caller_do_not_go_with_http() {
    let world = World::new(Kind::Sqlite, "");
    for flags in ["--route support", "--subject u1", "--tenant north"] {
        let run = world
            .folder
            .run(&format!("serve --http 127.0.0.1:0 {flags}"));
        run.exits(2).says("cannot be used with");
    }
    world
        .folder
        .run("serve --http 8080")
        .exits(2)
        .says("a host and a port");
    let taken = world.peer.url.replace("http://", "");
    world
        .folder
        .run(&format!("serve --http {taken}"))
        .exits(2)
        .says("cannot listen");
}

#[test]
fn the_project_fits_its_schema() {
    let oauth = "{token_url: 'PEER/t', client_id: a, client_secret: {env: B}, exchange: true}";
    let notify = "{url: 'PEER/hook?key=1', secret: {file: c}}";
    let world = World::new(
        Kind::Sqlite,
        &format!("gateway: {{oauth: {oauth}, notify: {notify}}}"),
    );
    world.folder.run("lint").exits(0);
    let project = crate::support::yaml(&world.folder.read("reach.yaml"));
    assert!(crate::schemas::validator("config").is_valid(&project));
}

#[test]
fn the_diff_judges_each_setting() {
    let world = World::new(Kind::Sqlite, "");
    let releases = Folder::new();
    let lay_out = |name: &str, patch: &serde_json::Value| {
        let patch = json!(patch.as_object().cloned().unwrap_or_default()).to_string();
        world.configure(&patch[1..patch.len() - 1]);
        for file in ["api.yaml", "reach.yaml"] {
            releases.write(&format!("{name}/{file}"), world.folder.read(file));
        }
    };

    for case in cases("service/changes.yaml") {
        lay_out("base", &case["base"]);
        lay_out("head", &case["head"]);
        for (sides, key) in [("base head", "forward"), ("head base", "back")] {
            let run = releases.run(&format!("diff {sides} --format json"));
            let mut kinds = pluck(&run.changes(), "kind");
            kinds.retain(|kind| kind.starts_with("gateway-"));
            kinds.dedup();
            let expected = case[key].as_str().map(|effect| format!("gateway-{effect}"));
            assert_eq!(kinds, Vec::from_iter(expected), "{key} of {case}");
            assert!(!run.out.contains("hunter22"));
        }
    }

    // A key that is swapped under the same name lets someone else make tokens.
    for (name, key) in [("base", 1), ("head", 2)] {
        lay_out(
            name,
            &json!({"gateway": {"identity": {"jwks": "keys.json"}}}),
        );
        releases.write(
            &format!("{name}/keys.json"),
            json!({"keys": [public_key(key)]}).to_string(),
        );
    }
    releases
        .run("diff base head")
        .exits(1)
        .says("`gateway.identity` has changed, in `jwks`");

    // So does one that is switched on by the removal of a space.
    let mut inert = public_key(2);
    for (name, usage) in [("base", "s ig"), ("head", "sig")] {
        inert["use"] = json!(usage);
        releases.write(
            &format!("{name}/keys.json"),
            json!({"keys": [inert]}).to_string(),
        );
    }
    releases.run("diff base head").exits(1);
}

#[test]
fn a_changes_id_covers_who_may_call() {
    let id_with = |callers: &str| {
        let route = "subject: required, allow: [thing.*]";
        let config = "config: {gateway: {identity: {issuer: 'https://login.example'}}}";
        let case = format!(
            "{{both: {{{config}, route: {{{route}}}}}, head: {{route: {{callers: {callers}}}}}}}"
        );
        let releases =
            crate::support::releases(&crate::support::yaml(&case), "both", &["base", "head"]);
        pluck(
            &releases.run("diff base head --format json").changes(),
            "id",
        )
    };
    assert_eq!(id_with("{scope: a b}"), id_with("{scope: b a}"));
    assert_ne!(id_with("{scope: a b}"), id_with("{scope: a}"));
}
