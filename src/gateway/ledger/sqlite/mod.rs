//! A ledger in a SQLite file, which the processes of one machine share.

// Each group imports only from the groups above it.
mod files;
mod format;
mod private;

mod owners;

mod copy;
mod open;

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};
use tempfile::TempDir;

use super::rows::now;
use super::store::{Cell, Clock, Fault, Outlasts, Row, Sql, Store, damaged};
use crate::diagnostic::Failure;
use files::Files;
use owners::Owners;

/// How long another program may keep the file locked. Gateways do not race for that lock, but
/// take turns.
const LOCK_WAIT: Duration = Duration::from_secs(5);
const LEAST_LOCK_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Sqlite {
    path: PathBuf,
    /// As they were when it was opened.
    files: Files,
    connection: Connection,
    /// Held from the start of a transaction to its end.
    turn: Option<File>,
    /// Whether values that were erased may linger in the write-ahead log.
    has_stale_log: bool,
    owners: Owners,
    /// Its folder, if this is a copy of a ledger that may not be written.
    copy: Option<TempDir>,
}

pub(super) fn failure(path: &Path, cause: impl Display) -> Failure {
    Failure::new(
        format!("cannot use the ledger {}: {cause}", path.display()),
        "check the file, its folder and the disk, or name another with `--ledger`",
    )
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        match error.sqlite_error_code() {
            Some(ErrorCode::ConstraintViolation | ErrorCode::TooBig) | None => {
                Fault::Statement(error.to_string())
            }
            Some(_) => Fault::Unavailable(error.to_string()),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Fault {
        Fault::Unavailable(error.to_string())
    }
}

impl ToSql for Cell {
    fn to_sql(&self, place: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Cell::Null => ValueRef::Null.to_sql(place),
            Cell::Integer(number) => number.to_sql(place),
            Cell::Text(text) => text.to_sql(place),
        }
    }
}

impl Store for Sqlite {
    fn begin(&mut self, outlasts: Outlasts) -> Sql<Clock> {
        let began = Instant::now();
        open::check_permissions(&self.path)?;
        if Files::at(&self.path) != self.files {
            let cause = "the file was replaced, so the gateway must be started again";
            return Err(Fault::Unavailable(cause.to_owned()));
        }
        self.turn = Some(self.owners.take_turn()?);

        // Those who queued behind a locked file do not each wait the whole time again.
        let lock_wait = LOCK_WAIT.saturating_sub(began.elapsed());
        self.connection
            .busy_timeout(lock_wait.max(LEAST_LOCK_WAIT))?;
        let synchronous = match outlasts {
            Outlasts::PowerCut => "FULL",
            Outlasts::Crash => "NORMAL",
        };
        self.connection
            .pragma_update(None, "synchronous", synchronous)?;
        self.execute("BEGIN IMMEDIATE", Vec::new())?;

        // The clock is read after the wait for the lock.
        Ok(Clock {
            now: now(),
            least_lead: 0,
            most_lead: 0,
        })
    }

    fn query(&mut self, sql: &str, values: Vec<Cell>) -> Sql<Vec<Row>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut found = statement.query(params_from_iter(values))?;
        let mut rows: Vec<Row> = Vec::new();
        while let Some(row) = found.next()? {
            let columns = match rows.first() {
                Some(first) => first.columns.clone(),
                None => column_names(row.as_ref()),
            };
            let mut cells: Vec<Cell> = Vec::with_capacity(columns.len());
            for (index, name) in columns.iter().enumerate() {
                cells.push(cell(row.get_ref(index)?).ok_or_else(|| damaged(name))?);
            }
            rows.push(Row { columns, cells });
        }
        Ok(rows)
    }

    fn execute(&mut self, sql: &str, values: Vec<Cell>) -> Sql<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        statement.execute(params_from_iter(values))?;
        Ok(())
    }

    fn commit(&mut self) -> Sql<()> {
        self.execute("COMMIT", Vec::new())?;
        if self.has_stale_log {
            self.has_stale_log = !matches!(self.empty_log(), Ok(true));
        }
        self.turn = None;
        Ok(())
    }

    fn roll_back(&mut self) {
        // It fails if there is no transaction, as after some faults.
        _ = self.connection.execute_batch("ROLLBACK");
        self.turn = None;
    }

    fn note_erasure(&mut self) {
        self.has_stale_log = true;
    }

    fn own_id(&self) -> &str {
        &self.owners.own
    }

    fn is_alive(&mut self, owner: &str) -> Sql<bool> {
        Ok(self.owners.is_alive(owner))
    }

    fn pulse(&self) -> Option<Duration> {
        None
    }
}

impl Sqlite {
    /// False if another program is reading the log. To wait for that would hold every gateway up.
    fn empty_log(&self) -> rusqlite::Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_busy: bool = self.connection.query_row(sql, [], |row| row.get(0))?;
        Ok(!is_busy)
    }
}

fn column_names(statement: &rusqlite::Statement<'_>) -> Arc<[String]> {
    let names = statement.column_names();
    names.into_iter().map(str::to_owned).collect()
}

fn cell(value: ValueRef<'_>) -> Option<Cell> {
    match value {
        ValueRef::Null => Some(Cell::Null),
        ValueRef::Integer(number) => Some(Cell::Integer(number)),
        ValueRef::Text(bytes) => Some(Cell::Text(str::from_utf8(bytes).ok()?.to_owned())),
        ValueRef::Real(_) | ValueRef::Blob(_) => None,
    }
}
