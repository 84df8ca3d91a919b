//! An empty ledger of either kind, for one test.

use std::process::Command;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::support::Run;

/// The tests share one server, so one that stops it must have it alone.
static SERVER: RwLock<()> = RwLock::new(());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Sqlite,
    Postgres,
    /// With the right to stop the server.
    PostgresAlone,
}

pub struct Ledger {
    /// For `gateway.ledger`.
    pub address: String,
    _shared: Option<RwLockReadGuard<'static, ()>>,
    _alone: Option<RwLockWriteGuard<'static, ()>>,
}

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this under .ci/postgres"))
}

impl Ledger {
    pub fn new(kind: Kind) -> Ledger {
        let mut ledger = Ledger {
            address: "ledger.db".to_owned(),
            _shared: None,
            _alone: None,
        };
        match kind {
            Kind::Sqlite => return ledger,
            Kind::Postgres => {
                ledger._shared = Some(SERVER.read().unwrap_or_else(PoisonError::into_inner));
            }
            Kind::PostgresAlone => {
                ledger._alone = Some(SERVER.write().unwrap_or_else(PoisonError::into_inner));
            }
        }

        let server = setting("REACH_TEST_POSTGRES");
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        psql(&server, &format!("CREATE DATABASE {name}"));
        ledger.address = server.replace("/postgres?", &format!("/{name}?"));
        ledger
    }
}

pub fn psql(url: &str, sql: &str) -> String {
    let mut command = Command::new("psql");
    command.args([
        url,
        "--no-psqlrc",
        "-qAt",
        "-v",
        "ON_ERROR_STOP=1",
        "-c",
        sql,
    ]);
    Run::of(&mut command).exits(0).out.trim().to_owned()
}

/// `stop` or `start`.
pub fn control_server(action: &str) {
    let script = setting("REACH_TEST_POSTGRES_CONTROL");
    assert!(Command::new(script).arg(action).status().unwrap().success());
}
