//! A route's rules, and upstreams that the environment names, through `reach serve`.

use serde_json::json;

use super::harness::{Agent, Api};
use crate::support::{Folder, Run, pluck};

const TRIAGE: &str = "
    path: '/repos/{owner}/{repo}',
    params: [
        {name: owner, in: path, required: true, schema: {type: string}},
        {name: repo, in: path, required: true, schema: {type: string}},
        {name: limit, in: query, schema: {type: integer, default: 30}}],
    body: {properties: {state: {type: string}, title: {type: string}}},
    route: {rules: [
        {pin: {owner: acme}, deny_unless: {repo: {one_of: [web]}, limit: {max: 50}}},
        {match: {tools: [act]}, rename: update, arguments: [state],
         hold_unless: {state: {one_of: [open]}}}]}";

#[test]
fn only_what_the_rules_let_through_is_sent() {
    let api = Api::start();
    let folder = Folder::case(TRIAGE);
    let mut agent = Agent::start(&folder, &api, "--route r");
    agent.send("tools/list", "");
    assert_eq!(pluck(&agent.receive()["tools"], "name"), ["update"]);

    let closing = r#"{"repo": "web", "state": "closed"}"#;
    assert_eq!(agent.verdict("act", closing), "deny");
    for denied in [
        r#"{"repo": "vault", "state": "open"}"#,
        r#"{"repo": "web", "state": "open", "owner": "evil"}"#,
        r#"{"repo": "web", "state": "open", "title": "x"}"#,
    ] {
        assert_eq!(agent.verdict("update", denied), "deny");
    }
    let approval = agent.held("update", closing);
    assert_eq!(api.seen().len(), 0);

    let approve = format!("approvals approve {approval} --by lead");
    folder.run(&approve).exits(0);
    assert_eq!(agent.verdict("update", closing), "allow");
    let sent = &api.seen()[0];
    assert_eq!(sent["url"], "/repos/acme/web?limit=30");
    assert_eq!(sent["body"], json!({"state": "closed"}).to_string());
}

#[test]
fn an_upstream_is_read_from_its_variable_with_its_own_headers() {
    let api = Api::start();
    let folder = Folder::case(
        "config: {
            specs: [{path: api.json, upstream: {env: THINGS_URL}, headers: {X-Key: own}}],
            gateway: {upstream: {env: UNSET_URL}, headers: {X-Key: shared}}}",
    );
    let serve = |url: &str| Run::of(folder.command("serve --route r").env("THINGS_URL", url));
    serve("").exits(2).says("`THINGS_URL` is not set");
    let refused = serve("https://me:hunter2@things.example").exits(2);
    assert!(!refused.says("THINGS_URL").err.contains("hunter2"));

    let mut command = folder.command("serve --route r");
    command.env("THINGS_URL", format!("{}/v2/", api.url));
    assert_eq!(Agent::spawn(command).verdict("act", "{}"), "allow");
    assert_eq!(api.seen()[0]["url"], "/v2/things");
    assert_eq!(api.seen()[0]["headers"]["x-key"], "own");
}
