//! The SQLite file: making it, opening it, and running a transaction on it.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tempfile::TempDir;

use super::files::{self, Files};
use super::format::{self, FORMAT, Misfit};
use super::owners::Owners;
use super::private::{private_file, private_folder};
use super::rows::{Sql, now};
use super::work::Work;
use crate::diagnostic::{Failure, Result};

/// How long another program may keep the file locked. Gateways do not race for that lock, but
/// take turns.
const LOCK_WAIT: Duration = Duration::from_secs(5);
const LEAST_LOCK_WAIT: Duration = Duration::from_millis(50);

/// An open ledger: the approvals, calls and audit trail of every gateway that shares its file.
pub struct Ledger {
    path: PathBuf,
    /// As they were when it was opened.
    files: Files,
    session: Mutex<Session>,
    owners: Owners,
    /// Its folder, if this is a copy of a ledger that may not be written.
    pub(super) copy: Option<TempDir>,
}

struct Session {
    connection: Connection,
    /// Whether values that were erased may linger in the write-ahead log.
    has_stale_log: bool,
}

/// What a transaction must outlast once it has returned.
#[derive(Clone, Copy)]
pub(super) enum Outlasts {
    /// It waits for the disk.
    PowerCut,
    /// It is quicker, and is lost only if the whole machine stops.
    Crash,
}

pub(super) fn failure(path: &Path, cause: impl Display) -> Failure {
    Failure::new(
        format!("cannot use the ledger {}: {cause}", path.display()),
        "check the file, its folder and the disk, or name another with `--ledger`",
    )
}

pub(super) fn locate(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|_| {
        Failure::new(
            format!("there is no ledger at {}", path.display()),
            "name it with `--ledger`; `reach serve` makes one on first use",
        )
    })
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

/// SQLite would go on writing to a file that was locked down after it was opened.
fn check_permissions(path: &Path) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection, Misfit> {
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.pragma_update(None, "secure_delete", true)?;
    format::bring_up_to_date(&mut connection)?;
    Ok(connection)
}

fn misfit_failure(path: &Path, misfit: Misfit) -> Failure {
    match misfit {
        Misfit::Foreign => failure(path, "it is another program's database"),
        Misfit::Sql(error) => failure(path, error),
        Misfit::Later { format } => {
            let path = path.display();
            Failure::new(
                format!("{path} has ledger format {format}, and this reach reads up to {FORMAT}"),
                "use a newer reach",
            )
        }
    }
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
        let path = locate(path)?;
        Ledger::open_as(&path, &path)
    }

    /// `shown` is what messages call the file.
    pub(super) fn open_as(path: &Path, shown: &Path) -> Result<Ledger> {
        let fault = |error: io::Error| failure(shown, error);
        check_permissions(path).map_err(fault)?;
        let owners = Owners::join(path).map_err(fault)?;

        // SQLite does not wait for a lock while it changes the journal mode.
        let _turn = owners.take_turn().map_err(fault)?;
        files::set_stale_log_aside(path, &owners.note()).map_err(fault)?;
        let connection = connect(path).map_err(|misfit| misfit_failure(shown, misfit))?;
        let files = Files::at(path);
        files.remember(&owners.note()).map_err(fault)?;

        Ok(Ledger {
            path: path.to_owned(),
            files,
            session: Mutex::new(Session {
                connection,
                has_stale_log: false,
            }),
            owners,
            copy: None,
        })
    }

    /// Runs `steps` as one transaction, after ending the approvals and calls that have run out.
    pub(super) fn transact<T>(
        &self,
        outlasts: Outlasts,
        steps: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Result<T> {
        let began = Instant::now();
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        self.check_writable()?;
        let _turn = self
            .owners
            .take_turn()
            .map_err(|it| failure(&self.path, it))?;

        // Those who queued behind a locked file do not each wait the whole time again.
        let lock_wait = LOCK_WAIT
            .saturating_sub(began.elapsed())
            .max(LEAST_LOCK_WAIT);
        let outcome = self.run(&mut session, outlasts, lock_wait, steps);
        if session.has_stale_log {
            session.has_stale_log = !matches!(empty_log(&session.connection), Ok(true));
        }
        outcome.map_err(|error| failure(&self.path, error))
    }

    /// The same for a person, who is also told at once of calls whose gateway died.
    pub(super) fn review<T>(
        &self,
        outlasts: Outlasts,
        steps: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Result<T> {
        self.transact(outlasts, |work| {
            if self.copy.is_none() {
                work.abandon_orphaned_calls()?;
            }
            steps(work)
        })
    }

    fn check_writable(&self) -> Result<()> {
        check_permissions(&self.path).map_err(|error| failure(&self.path, error))?;
        if Files::at(&self.path) != self.files {
            let cause = "the file was replaced, so the gateway must be started again";
            return Err(failure(&self.path, cause));
        }
        Ok(())
    }

    fn run<T>(
        &self,
        session: &mut Session,
        outlasts: Outlasts,
        lock_wait: Duration,
        steps: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Sql<T> {
        let connection = &mut session.connection;
        let synchronous = match outlasts {
            Outlasts::PowerCut => "FULL",
            Outlasts::Crash => "NORMAL",
        };
        connection.busy_timeout(lock_wait)?;
        connection.pragma_update(None, "synchronous", synchronous)?;

        // The clock is read after the wait for the lock.
        let sql = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut work = Work {
            sql,
            owners: &self.owners,
            now: now(),
            has_erased: false,
        };
        // A copy shows what the ledger holds, and no event that it does not.
        if self.copy.is_none() {
            work.expire_overdue_approvals()?;
            work.abandon_overdue_calls()?;
        }
        let outcome = steps(&mut work)?;
        session.has_stale_log |= work.has_erased;
        work.commit()?;
        Ok(outcome)
    }
}

/// False if another program is reading the log. To wait for that would hold every gateway up.
fn empty_log(connection: &Connection) -> Sql<bool> {
    connection.busy_timeout(Duration::ZERO)?;
    let is_busy: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    Ok(!is_busy)
}
