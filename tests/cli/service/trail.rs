//! `reach audit`, `reach usage` and `reach audit prune`.

use serde_json::{Value, json};

use super::ledgers::Kind;
use super::world::{Replica, World};
use super::{LARGE_REFUND, ORDER, SMALL_REFUND};
use crate::support::pluck;

on_both_ledgers!(
    events_are_filtered_and_have_scope_and_risk,
    usage_prints_an_only_that_is_enough,
    pruning_keeps_what_can_still_change_a_decision,
    pruning_deletes_what_has_run_out,
);

const DAY_MS: i64 = 86_400_000;

/// Moves all that the ledger holds into the past.
fn age(world: &World, gateway: &Replica, ms: i64) {
    // This queues behind the outcome of a read, which its answer did not wait for.
    gateway.wait_until_ready();
    world.tamper(&format!(
        "UPDATE events SET at = at - {ms};
         UPDATE amounts SET at = at - {ms};
         UPDATE calls SET started_at = started_at - {ms}, applied_at = applied_at - {ms};
         UPDATE approvals SET created_at = created_at - {ms}, expires_at = expires_at - {ms}"
    ));
}

fn events_are_filtered_and_have_scope_and_risk(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());
    gateway.decide(&world.lead(), &id, "deny").send().is(200);
    age(&world, &gateway, 10 * DAY_MS);
    gateway
        .call(
            &world.agent(json!({"sub": "u2", "org": "south"})),
            "getOrder",
            ORDER,
        )
        .is(200);
    let made_up =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a\u{0}"}});
    gateway.post("/mcp/faq").json(made_up).send().is(200);

    let all = world.events("");
    let described = Vec::from_iter(
        all.iter()
            .map(|it| json!([it["event"], it["scope"], it["risk"]])),
    );
    let expected = json!([
        ["decision", "refund.create", "high"],
        ["denied", "refund.create", "high"],
        ["decision", "order.read", "low"],
        ["outcome", "order.read", "low"],
        ["decision", null, null],
    ]);
    assert_eq!(json!(described), expected);

    let third = all[2]["time"].as_str().unwrap();
    for (flags, expected) in [
        ("--route faq", &all[4..]),
        ("--subject u1", &all[..2]),
        ("--tenant south --tool getOrder", &all[2..4]),
        ("--tenant south --tool refund", &[]),
        ("--since 1d", &all[2..]),
        (&format!("--since {third}"), &all[2..]),
        (&format!("--until {third}"), &all[..2]),
        ("--since 2020-01-01 --until 5d", &all[..2]),
    ] {
        assert_eq!(world.events(flags), expected, "{flags}");
    }
    world
        .folder
        .run("audit --route suport")
        .exits(0)
        .says("No event matches");
    for bad in ["yesterday", "2026-02-30", "2026-01-31T09:30:00"] {
        world
            .folder
            .run(&format!("audit --since {bad}"))
            .exits(2)
            .says("write a date");
    }
}

fn usage_prints_an_only_that_is_enough(kind: Kind) {
    let renaming = "rules: [{match: {tools: [refund]}, rename: give_back}]";
    let world = World::new(kind, &format!("routes: {{support: {{{renaming}}}}}"));
    let gateway = world.serve();
    gateway.call(&world.u1(), "getOrder", ORDER).is(200);
    age(&world, &gateway, 10 * DAY_MS);
    for (tool, arguments) in [
        ("give_back", LARGE_REFUND),
        ("findArticles", "[]"),
        ("other", "{}"),
    ] {
        gateway.call(&world.u1(), tool, arguments).is(200);
    }

    let report = world.folder.run("usage").exits(0).out;
    insta::allow_duplicates! {
        insta::assert_snapshot!("usage", report.split_once('\n').unwrap().1);
    }
    let recent = world
        .folder
        .run("usage --since 1d --route support --format json")
        .json();
    assert!(crate::schemas::validator("usage").is_valid(&recent));
    assert_eq!(recent["routes"][0]["only"], json!({"tools": ["refund"]}));
    world
        .folder
        .run("usage --route suport")
        .exits(2)
        .says("did you mean");

    let only = report
        .lines()
        .find(|line| line.starts_with("  only:"))
        .unwrap();
    world.configure(&format!("routes: {{support: {{{renaming}, {only}}}}}"));
    let manifest = world.folder.run("manifest --route support").exits(0).json();
    assert_eq!(pluck(&manifest["tools"], "name"), ["getOrder", "give_back"]);
}

fn pruning_keeps_what_can_still_change_a_decision(kind: Kind) {
    let rule = "{match: {tools: [refund]}, total: {param: amount, max: 100, window: 30d}}";
    let limits =
        format!("routes: {{support: {{rules: [{rule}]}}, faq: {{budget: {{window: 30d}}}}}}");
    let world = World::new(kind, &limits);
    let gateway = world.serve();
    let refund = |subject: &str, arguments: &str| {
        gateway
            .call(&world.agent(json!({"sub": subject})), "refund", arguments)
            .ruling()
    };
    let search = || {
        gateway
            .post("/mcp/faq")
            .call("findArticles", "{}")
            .send()
            .ruling()
    };

    world.peer.reply("/api", 500, json!({}));
    refund("unsure", SMALL_REFUND);
    world.peer.reply_as_usual("/api");
    age(&world, &gateway, 100 * DAY_MS);
    refund("spender", r#"{"amount": 99}"#);
    for _ in 0..3 {
        search();
    }
    age(&world, &gateway, 10 * DAY_MS);
    let refused = gateway.hold(&world.u1());
    gateway
        .decide(&world.lead(), &refused, "deny")
        .send()
        .is(200);
    let waiting = gateway.hold(&world.agent(json!({"sub": "patient"})));

    // Each call knows its own windows, so a project file without them loses nothing.
    world.configure("");
    let pruned = world.folder.run("audit prune --before 2999-01-01").exits(0);
    pruned.says("0 calls and 0 approvals");
    assert_eq!(world.events(""), Vec::<Value>::new());

    assert_eq!(refund("unsure", SMALL_REFUND), "deny outcome-unknown");
    assert_eq!(refund("spender", SMALL_REFUND), "hold total-exceeded");
    assert_eq!(refund("u1", LARGE_REFUND), "deny refused");
    assert_eq!(search(), "deny budget-spent");
    gateway
        .decide(&world.lead(), &waiting, "approve")
        .send()
        .is(200);
}

fn pruning_deletes_what_has_run_out(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let search = || {
        gateway
            .post("/mcp/faq")
            .call("findArticles", "{}")
            .send()
            .ruling()
    };
    let id = gateway.hold(&world.u1());
    gateway.decide(&world.lead(), &id, "deny").send().is(200);
    search();
    age(&world, &gateway, 10 * DAY_MS);
    search();
    age(&world, &gateway, DAY_MS);
    search();
    let prune = || world.folder.run("audit prune --before 5d").exits(0);

    // A window that has been made longer counts too.
    world.configure("routes: {faq: {budget: {window: 20d}}}");
    prune().says("4 events, 0 calls and 1 approval ");
    world.configure("");
    prune().says("0 events, 1 call and 0 approvals");
    assert_eq!(world.events("").len(), 4);
    assert_eq!(
        [search(), search(), search()],
        ["allow allowed", "allow allowed", "deny budget-spent"]
    );

    world.folder.run("audit prune").exits(2);
    world
        .folder
        .run("audit --subject u1 prune --before 1d")
        .exits(2)
        .says("takes no filter");
}
