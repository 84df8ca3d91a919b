//! `/approvals`.

use serde_json::json;

use super::ledgers::Kind;
use super::world::World;
use super::{LARGE_REFUND, SMALL_REFUND, approval_id};
use crate::gateway::harness::Agent;
use crate::gateway::{call_id, text};
use crate::support::pluck;

on_both_ledgers!(
    an_approval_lets_one_call_through,
    a_denial_withdraws_an_approval_and_tells_the_agent_why,
    an_unknown_outcome_is_resolved_once,
    only_a_person_with_a_review_client_gets_in,
    a_reviewer_sees_only_their_routes_and_tenant,
    the_commands_decide_what_the_service_holds,
);

fn an_approval_lets_one_call_through(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let lead = world.lead();
    let id = gateway.hold(&world.u1());

    let listed = world.folder.run("approvals list --format json").json();
    assert_eq!(pluck(&listed["approvals"], "id"), [&*id]);
    assert_eq!(gateway.backlog(&lead), listed);
    let shown = gateway
        .get(&format!("/approvals/{id}"))
        .bearer(&lead)
        .send();
    let by_command = world
        .folder
        .run(&format!("approvals show {id} --format json"));
    assert_eq!(shown.is(200).says("Refund 2500?").json(), by_command.json());

    gateway
        .get(&format!("/approvals/{id}/approve"))
        .bearer(&lead)
        .send()
        .is(405);
    let approved = gateway.decide(&lead, &id, "approve").send().is(200);
    assert_eq!(approved.json(), json!({"id": id, "state": "approved"}));
    gateway.decide(&lead, &id, "approve").send().is(409);
    assert_eq!(world.sent(), 0);

    let repeat = || gateway.call(&world.u1(), "refund", LARGE_REFUND).ruling();
    assert_eq!(repeat(), "allow allowed");
    assert_eq!(repeat(), "hold condition-matched");
    gateway.decide(&lead, &id, "deny").send().is(409);
    assert_eq!(world.events("")[1]["by"], "lead");
}

fn a_denial_withdraws_an_approval_and_tells_the_agent_why(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());
    let decide = |verb| gateway.decide(&world.lead(), &id, verb);
    decide("approve").send().is(200);

    decide("deny").json(json!({"reason": 5})).send().is(400);
    decide("deny")
        .json(json!({"reason": "x".repeat(2001)}))
        .send()
        .is(400);
    decide("undo").send().is(404);
    decide("deny")
        .json(json!({"reason": "Ask\u{0} finance"}))
        .send()
        .is(200);
    decide("deny").send().is(409);
    decide("approve").send().is(409);

    let repeat = gateway.call(&world.u1(), "refund", LARGE_REFUND).result();
    assert!(text(&repeat).ends_with(" finance."), "{repeat}");
    assert_eq!(world.sent(), 0);
}

fn an_unknown_outcome_is_resolved_once(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let repeat = || gateway.call(&world.u1(), "refund", SMALL_REFUND);
    world.peer.reply("/api", 502, json!({}));
    let id = call_id(&repeat().result()).to_owned();
    world.peer.reply_as_usual("/api");
    assert_eq!(repeat().ruling(), "deny outcome-unknown");
    assert_eq!(
        pluck(&gateway.backlog(&world.lead())["unknown_outcomes"], "id"),
        [&*id]
    );

    let resolve = |token: &str, outcome: &str| {
        let request = gateway.decide(token, &id, "resolve");
        request.json(json!({"outcome": outcome})).send()
    };
    resolve(&world.reviewer(json!({"sub": "u1"})), "not-applied").is(403);
    resolve(&world.reviewer(json!({"org": "south"})), "not-applied").is(404);
    resolve(&world.lead(), "maybe").is(400);
    gateway.decide(&world.lead(), &id, "resolve").send().is(400);
    gateway.decide(&world.lead(), &id, "approve").send().is(409);
    resolve(&world.lead(), "applied").is(200);
    resolve(&world.lead(), "not-applied").is(409);
    assert_eq!(repeat().ruling(), "hold already-applied");
}

fn only_a_person_with_a_review_client_gets_in(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());
    let approve = |token: String| gateway.decide(&token, &id, "approve").send();

    gateway.get("/approvals").send().is(401);
    approve(world.agent(json!({"sub": "lead", "groups": "leads", "client_id": "desk"}))).is(401);
    approve(world.reviewer(json!({"at_hash": "x"}))).is(401);
    for patch in [
        json!({"client_id": null}),
        json!({"client_id": "assistant"}),
        json!({"client_id": "assistant", "azp": "desk"}),
        json!({"client_id": ["desk"]}),
        json!({"sub": ""}),
        json!({"org": null}),
        json!({"sub": "u1"}),
    ] {
        approve(world.reviewer(patch)).is(403);
    }
    let own = world.reviewer(json!({"sub": "u1"}));
    gateway.decide(&own, &id, "deny").send().is(403);

    for claim in ["azp", "cid", "appid"] {
        let token = world.reviewer(json!({"client_id": null, claim: "desk"}));
        assert_eq!(gateway.backlog(&token)["approvals"][0]["state"], "pending");
    }
}

fn a_reviewer_sees_only_their_routes_and_tenant(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let visible = gateway.hold(&world.u1());
    let mut hidden = vec![gateway.hold(&world.agent(json!({"org": "south"})))];
    for flags in ["--route internal --tenant north", "--route support"] {
        let mut agent = Agent::serve(&world.folder, &format!("{flags} --subject u1"));
        hidden.push(approval_id(&agent.call("refund", LARGE_REFUND)));
    }
    hidden.push("apr_0000000000000000".to_owned());

    let lead = world.lead();
    assert_eq!(
        pluck(&gateway.backlog(&lead)["approvals"], "id"),
        [&*visible]
    );
    for id in hidden {
        gateway
            .get(&format!("/approvals/{id}"))
            .bearer(&lead)
            .send()
            .is(404);
        gateway.decide(&lead, &id, "approve").send().is(404);
        gateway.decide(&lead, &id, "deny").send().is(404);
    }

    let outsider = world.reviewer(json!({"groups": ["staff"]}));
    assert_eq!(gateway.backlog(&outsider)["approvals"], json!([]));
    gateway
        .decide(&outsider, &visible, "approve")
        .send()
        .is(404);
}

fn the_commands_decide_what_the_service_holds(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());

    // The flag goes before the project file.
    world.configure("gateway: {ledger: other.db}");
    world
        .folder
        .run("approvals list")
        .exits(2)
        .says("no ledger");
    let flags = format!("--by operator --ledger {}", world.ledger.address);
    world
        .folder
        .run(&format!("approvals approve {id} {flags}"))
        .exits(0);
    let repeat = gateway.call(&world.u1(), "refund", LARGE_REFUND);
    assert_eq!(repeat.ruling(), "allow allowed");

    world.configure("gateway: {ledger: {env: LEDGER}}");
    world
        .folder
        .run("approvals list")
        .exits(2)
        .says("`LEDGER` is not set");
    let mut list = world.folder.command("approvals list --all");
    crate::support::Run::of(list.env("LEDGER", &world.ledger.address)).says("used");
}
