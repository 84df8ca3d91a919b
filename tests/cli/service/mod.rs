//! `reach serve --http`, between HTTP clients and loopback peers.
//!
//! The tests on PostgreSQL are ignored unless asked for: `.ci/postgres cargo test -- --ignored postgres`.

/// Makes two tests of each function, which takes the kind of ledger.
macro_rules! on_both_ledgers {
    ($($(#[$on_sqlite:meta])* $name:ident),* $(,)?) => {$(
        mod $name {
            use crate::service::ledgers::Kind;

            #[test]
            $(#[$on_sqlite])*
            fn sqlite() {
                super::$name(Kind::Sqlite);
            }

            #[test]
            #[ignore = "needs PostgreSQL: see .ci/postgres"]
            fn postgres() {
                super::$name(Kind::Postgres);
            }
        }
    )*};
}

mod http;
mod ledgers;
mod peer;
mod world;

mod arguments;
mod callers;
mod inbox;
mod outages;
mod protocol;
mod replicas;
mod reviewers;
mod running;
mod settings;
mod strain;
mod tokens;
mod trail;
mod upgrade;
mod webhook;

use std::time::Duration;

use serde_json::Value;

const ORDER: &str = r#"{"id": "SO-1"}"#;
const SMALL_REFUND: &str = r#"{"amount": 5}"#;
const LARGE_REFUND: &str = r#"{"amount": 2500, "note": "dented lid"}"#;
/// The API answers it only once it is released.
const SLOW_REFUND: &str = r#"{"amount": 5, "note": "slow"}"#;

/// The limit only keeps a failing test from hanging.
#[track_caller]
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1500 {
        if let Some(found) = attempt() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    panic!("{what} did not happen");
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    eventually(what, || is_so().then_some(()));
}

fn approval_id(result: &Value) -> String {
    let id = result["_meta"]["acc-reach/approval"].as_str();
    id.unwrap_or_else(|| panic!("not held: {result}"))
        .to_owned()
}
