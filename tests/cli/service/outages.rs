//! A ledger that fails, is swapped, or cannot be trusted to be the right server.

use serde_json::json;

use super::http::Response;
use super::ledgers::{Kind, control_server, psql, setting};
use super::world::{Replica, World};
use super::{LARGE_REFUND, ORDER, wait_until};

on_both_ledgers!(
    #[cfg_attr(windows, ignore = "Windows keeps an open ledger in its place")]
    a_ledger_that_is_gone_is_not_made_anew,
    one_call_that_cannot_be_recorded_fails_no_other,
);

#[track_caller]
fn assert_unavailable(world: &World, gateway: &Replica) {
    let sent = world.sent();
    let token = world.u1();
    let calls =
        Vec::from_iter((0..5).map(|_| gateway.support(&token).call("getOrder", ORDER).start()));
    for call in calls {
        assert_eq!(Response::read(call).ruling(), "deny ledger-unavailable");
    }
    gateway.get("/readyz").send().is(503);
    gateway.get("/healthz").send().is(200);
    assert_eq!(world.sent(), sent);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_stops_and_returns() {
    let world = World::new(Kind::PostgresAlone, "");
    let replicas = [world.serve(), world.serve()];
    let id = replicas[0].hold(&world.u1());
    replicas[0]
        .decide(&world.lead(), &id, "approve")
        .send()
        .is(200);
    let running = world.start_slow_refund(&replicas[0]);

    control_server("stop");
    let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        for replica in &replicas {
            assert_unavailable(&world, replica);
            replica
                .get("/approvals")
                .bearer(&world.lead())
                .send()
                .is(503);
            let is_shown = || {
                replica
                    .get("/metrics")
                    .send()
                    .body
                    .contains("reach_ledger_up 0")
            };
            wait_until("the metric", is_shown);
        }
        world.peer.release();
        assert_eq!(Response::read(running).ruling(), "allow allowed");
    }));
    control_server("start");
    checked.unwrap();

    for replica in &replicas {
        replica.wait_until_ready();
    }
    // The outcome that could not be recorded has been, and the approval still stands.
    assert_eq!(world.events("").last().unwrap()["outcome"], "answered");
    let repeat = replicas[1].call(&world.u1(), "refund", LARGE_REFUND);
    assert_eq!(repeat.ruling(), "allow allowed");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_that_does_not_answer_is_unavailable() {
    let world = World::new(Kind::Postgres, "");
    let gateway = world.serve();
    let blocker = lock_postgres(&world);

    assert_unavailable(&world, &gateway);
    blocker.join().unwrap();
    gateway.wait_until_ready();
}

/// For longer than a gateway's lease.
fn lock_postgres(world: &World) -> std::thread::JoinHandle<()> {
    let url = world.ledger.address.clone();
    let blocker = std::thread::spawn(move || {
        psql(&url, "LOCK TABLE reach_ledger; SELECT pg_sleep(13)");
    });
    let sleeping = "SELECT count(*) FROM pg_stat_activity
                    WHERE wait_event = 'PgSleep' AND datname = current_database()";
    wait_until("the lock", || psql(&world.ledger.address, sleeping) == "1");
    blocker
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_that_stalls_does_not_make_a_live_replica_look_dead() {
    let world = World::new(Kind::Postgres, "");
    let gateway = world.serve();
    let running = world.start_slow_refund(&gateway);
    let blocker = lock_postgres(&world);
    // So it shows no pulse before the command has had its turn.
    gateway.signal("STOP");

    // Each try gives up within seven seconds, so the second waits for the rest of the stall.
    let list = || world.folder.run("approvals list");
    list().exits(2);
    list().exits(0).says("Nothing waits");
    gateway.signal("CONT");
    blocker.join().unwrap();
    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_gives_a_silent_replica_time_to_answer_a_newcomer() {
    let world = World::new(Kind::Postgres, "");
    let gateway = world.serve();
    let running = world.start_slow_refund(&gateway);
    // As after an outage that the next command knows nothing of.
    let has_been_up = "SELECT now() - pg_postmaster_start_time() > '10s'";
    wait_until("a lease's time", || {
        psql(&world.ledger.address, has_been_up) == "t"
    });
    world.tamper("UPDATE gateways SET seen_at = seen_at - 60000");

    world
        .folder
        .run("approvals list")
        .exits(0)
        .says("Nothing waits");
    world.peer.release();
    assert_eq!(Response::read(running).ruling(), "allow allowed");
}

fn a_ledger_that_is_gone_is_not_made_anew(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    let id = gateway.hold(&world.u1());
    gateway.decide(&world.lead(), &id, "deny").send().is(200);
    let rename = |from: &str, to: &str| {
        if kind == Kind::Sqlite {
            let file = |name| {
                world.folder.path(if name == "public" {
                    "ledger.db"
                } else {
                    "away.db"
                })
            };
            std::fs::rename(file(from), file(to)).unwrap();
        } else {
            world.tamper(&format!(
                "DROP SCHEMA IF EXISTS {to}; ALTER SCHEMA {from} RENAME TO {to}"
            ));
            world.tamper("CREATE SCHEMA IF NOT EXISTS public");
        }
    };

    rename("public", "away");
    assert_unavailable(&world, &gateway);
    world
        .folder
        .run("approvals list")
        .exits(2)
        .says("there is no ledger");
    rename("away", "public");
    gateway.wait_until_ready();
    assert_eq!(
        gateway.call(&world.u1(), "refund", LARGE_REFUND).ruling(),
        "deny refused"
    );

    // An empty one that another gateway made in its place knows nothing of the refusal.
    rename("public", "away");
    let _newcomer = world.serve();
    assert_unavailable(&world, &gateway);
    gateway.wait_for_log("must be started again");
}

fn one_call_that_cannot_be_recorded_fails_no_other(kind: Kind) {
    let world = World::new(kind, "");
    let gateway = world.serve();
    world.tamper(match kind {
        Kind::Sqlite => {
            "CREATE TRIGGER t BEFORE INSERT ON events WHEN new.subject = 'cursed'
             BEGIN SELECT raise(ABORT, 'no'); END"
        }
        Kind::Postgres | Kind::PostgresAlone => {
            "ALTER TABLE events ADD CHECK (subject != 'cursed')"
        }
    });

    let tokens = [world.u1(), world.agent(json!({"sub": "cursed"}))];
    let mut calls = Vec::new();
    for token in tokens.iter().cycle().take(20) {
        calls.push(gateway.support(token).call("getOrder", ORDER).start());
    }
    let expected = ["allow allowed", "deny ledger-unavailable"];
    for (call, expected) in calls.into_iter().zip(expected.iter().cycle()) {
        assert_eq!(Response::read(call).ruling(), *expected);
    }
    assert_eq!(world.sent(), 10);
    gateway.wait_until_ready();
    assert_eq!(world.events("").len(), 20);
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_is_reached_over_verified_tls_unless_that_is_turned_off() {
    let world = World::new(Kind::Postgres, "");
    drop(world.serve());
    let list = |host: &str, query: &str| {
        let url = world
            .ledger
            .address
            .replace("reach@127.0.0.1", &format!("reach:hunter22@{host}"));
        let url = url.replace("sslmode=disable", query);
        let run = world.folder.run(&format!("approvals list --ledger {url}"));
        assert!(!run.err.contains("hunter22"), "{}", run.err);
        run
    };

    let trusted = format!("sslrootcert={}", setting("REACH_TEST_POSTGRES_CA"));
    list("localhost", &trusted).exits(0);
    list("localhost", &format!("sslmode=verify-full&{trusted}")).exits(0);
    list("127.0.0.1", &format!("sslmode=require&{trusted}"))
        .exits(2)
        .says("certificate");
    for query in ["", "sslmode=prefer", "sslmode=require"] {
        list("localhost", query).exits(2).says("certificate");
    }
}

#[test]
#[ignore = "needs PostgreSQL: see .ci/postgres"]
fn postgres_with_foreign_tables_or_a_later_format_is_refused() {
    let world = World::new(Kind::Postgres, "");
    let serve = || world.folder.run("serve --http 127.0.0.1:0").exits(2);
    world.tamper("CREATE TABLE events (id int)");
    serve().says("\"events\" already exists");

    world.tamper("DROP TABLE events");
    drop(world.serve());
    world.tamper("UPDATE reach_ledger SET format = 99");
    serve().says("format 99");
}

#[test]
fn a_ledger_url_is_never_shown_or_taken_for_a_file() {
    let world = World::new(Kind::Sqlite, "");
    let closed = crate::gateway::stub::closed_port().replace("http://", "");
    for (url, cause) in [
        (
            format!("postgres://a:hunter22@{closed}/db"),
            "the database `db`",
        ),
        (
            format!("postgres://a:hunter22@{closed}/db?sslmode=off"),
            "unknown `sslmode`",
        ),
        (
            format!("postgres://a:hunter22@{closed}/db?colour=red"),
            "malformed",
        ),
        (
            format!("mysql://a:hunter22@{closed}/db"),
            "neither a file nor",
        ),
        (format!("postgres://a:p@hunter22@{closed}/db"), "malformed"),
        (
            "Server=db;Password=hunter22".to_owned(),
            "neither a file nor",
        ),
    ] {
        let run = world
            .folder
            .run(&format!("serve --http 127.0.0.1:0 --ledger {url}"));
        assert!(!run.exits(2).says(cause).err.contains("hunter22"));
    }
}
