//! All that a ledger of format 3 holds stands in every later release.

use serde_json::json;

use super::ledgers::Kind;
use super::world::World;
use super::{LARGE_REFUND, SMALL_REFUND};
use crate::support::{pluck, repository};

on_both_ledgers!(a_format_3_ledger_stands);

/// The ledgers were written under these settings, whose windows are long enough to last.
const SETTINGS: &str = "
    routes: {support: {rules: [
        {match: {tools: [refund]}, total: {param: amount, max: 100, window: 99999d}}
    ]}},
    gateway: {
        approval_ttl: 99999d,
        repeat_window: 99999d,
        notify: {url: 'PEER/hook', secret: whsec_YQ==}
    }";

fn a_format_3_ledger_stands(kind: Kind) {
    let world = World::new(kind, SETTINGS);
    let dump = match kind {
        Kind::Sqlite => "tests/data/ledger-3/sqlite.sql",
        Kind::Postgres | Kind::PostgresAlone => "tests/data/ledger-3/postgres.sql",
    };
    world.tamper(&std::fs::read_to_string(repository().join(dump)).unwrap());
    let gateway = world.serve();

    let backlog = gateway.backlog(&world.lead());
    assert_eq!(pluck(&backlog["approvals"], "subject"), ["waiting"]);
    assert_eq!(pluck(&backlog["unknown_outcomes"], "subject"), ["unsure"]);
    assert_eq!(world.events("").len(), 7);
    world.peer.wait_for("/hook", 3);

    for (subject, arguments, expected) in [
        ("unsure", SMALL_REFUND, "deny outcome-unknown"),
        ("refused", LARGE_REFUND, "deny refused"),
        (
            "spender",
            r#"{"amount": 99}"#,
            "hold already-applied total-exceeded",
        ),
        ("spender", r#"{"amount": 1}"#, "allow allowed"),
    ] {
        let token = world.agent(json!({"sub": subject}));
        assert_eq!(gateway.call(&token, "refund", arguments).ruling(), expected);
    }
}
