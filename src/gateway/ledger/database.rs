//! The SQLite file: making it, opening it, and running a transaction on it.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::owners::Owners;
use super::private::{private_file, private_folder};
use super::rows::Sql;
use super::work::Work;
use crate::diagnostic::{Failure, Result};

const FORMAT: i64 = 1;
/// "RECH", which tells a ledger from another program's database.
const APPLICATION_ID: i64 = 0x5245_4348;
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// An open ledger: the approvals, calls and audit trail of every gateway that shares its file.
pub struct Ledger {
    path: PathBuf,
    connection: Mutex<Connection>,
    pub(super) owners: Owners,
}

/// What a transaction must outlast once it has returned.
#[derive(Clone, Copy)]
pub(super) enum Outlasts {
    /// It waits for the disk.
    PowerCut,
    /// It is quicker, and is lost only if the whole machine stops.
    Crash,
}

fn failure(path: &Path, cause: impl Display) -> Failure {
    Failure::new(
        format!("cannot use the ledger {}: {cause}", path.display()),
        "check the file, its folder and the disk, or name another with `--ledger`",
    )
}

fn make_file(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent()
        && !folder.exists()
    {
        private_folder(folder)?;
        if folder.ends_with(".reach") {
            std::fs::write(folder.join(".gitignore"), "*\n")?;
        }
    }
    private_file(path)?;
    Ok(())
}

fn pragma(connection: &Connection, name: &str) -> Sql<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

/// Opens the file, and lays it out if it is empty.
fn connect(path: &Path) -> Sql<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.pragma_update(None, "secure_delete", true)?;

    if pragma(&connection, "schema_version")? == 0 {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let layout = include_str!("schema.sql");
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE;
             {layout}
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT};
             COMMIT;"
        ))?;
    }
    Ok(connection)
}

fn check_format(connection: &Connection, path: &Path) -> Result<()> {
    let read = |name: &str| pragma(connection, name).map_err(|error| failure(path, error));
    if read("application_id")? != APPLICATION_ID {
        return Err(failure(path, "it is another program's database"));
    }
    let format = read("user_version")?;
    if format != FORMAT {
        let path = path.display();
        return Err(Failure::new(
            format!("{path} has ledger format {format}, and this reach reads {FORMAT}"),
            "use a newer reach",
        ));
    }
    Ok(())
}

impl Ledger {
    /// Where a project keeps its ledger, unless told otherwise.
    pub fn default_path(project_folder: &Path) -> PathBuf {
        project_folder.join(".reach").join("ledger.db")
    }

    /// Opens the ledger, making it if there is none.
    pub(in crate::gateway) fn create(path: &Path) -> Result<Ledger> {
        make_file(path).map_err(|error| failure(path, error))?;
        Ledger::open(path)
    }

    pub fn open(path: &Path) -> Result<Ledger> {
        let Ok(path) = path.canonicalize() else {
            return Err(Failure::new(
                format!("there is no ledger at {}", path.display()),
                "name it with `--ledger`; `reach serve` makes one on first use",
            ));
        };
        let owners = Owners::join(&path).map_err(|error| failure(&path, error))?;

        // SQLite does not wait for a lock while it changes the journal mode, so openers take turns.
        let turn = owners.take_turn().map_err(|error| failure(&path, error))?;
        let connection = connect(&path).map_err(|error| failure(&path, error))?;
        check_format(&connection, &path)?;
        drop(turn);

        Ok(Ledger {
            path,
            connection: Mutex::new(connection),
            owners,
        })
    }

    /// Runs `steps` as one transaction, after ending the approvals and calls that have run out.
    pub(super) fn transact<T>(
        &self,
        outlasts: Outlasts,
        steps: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Result<T> {
        let connection = self.connection.lock();
        let mut connection = connection.unwrap_or_else(PoisonError::into_inner);
        self.check_writable()?;
        self.run(&mut connection, outlasts, steps)
            .map_err(|error| failure(&self.path, error))
    }

    /// SQLite would go on writing to a file that was deleted or locked down, where nobody reads it.
    fn check_writable(&self) -> Result<()> {
        let metadata = self.path.metadata();
        let metadata = metadata.map_err(|error| failure(&self.path, error))?;
        if metadata.permissions().readonly() {
            return Err(failure(&self.path, "it is read-only"));
        }
        Ok(())
    }

    fn run<T>(
        &self,
        connection: &mut Connection,
        outlasts: Outlasts,
        steps: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Sql<T> {
        let synchronous = match outlasts {
            Outlasts::PowerCut => "FULL",
            Outlasts::Crash => "NORMAL",
        };
        connection.pragma_update(None, "synchronous", synchronous)?;

        // The clock is read after the wait for the lock.
        let sql = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut work = Work {
            sql,
            now: jiff::Timestamp::now().as_millisecond(),
            has_erased: false,
        };
        work.expire_approvals()?;
        work.abandon_calls(&self.owners)?;
        let outcome = steps(&mut work)?;
        let has_erased = work.has_erased;
        work.commit()?;

        if has_erased {
            // Erased values linger in the write-ahead log. A busy log is emptied next time.
            _ = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        }
        Ok(outcome)
    }
}
