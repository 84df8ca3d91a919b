//! The record that many gateway processes share. Each operation is one transaction.

mod admit;
mod owners;
mod records;

use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Row, Transaction, TransactionBehavior, params};
use serde_json::{Value, json};

use crate::diagnostic::{Failure, Result};
use crate::value;
pub use admit::{Admission, Attempt, Ending};
use owners::Owners;
pub use records::{Approval, Event, UnknownCall};

const FORMAT: i64 = 1;
/// "RECH", which tells a ledger from another program's database.
const APPLICATION_ID: i64 = 0x5245_4348;
const LOCK_WAIT: Duration = Duration::from_secs(5);

type Sql<T> = rusqlite::Result<T>;

/// Who proposed what.
#[derive(Clone)]
pub struct Who {
    pub route: String,
    pub subject: Option<String>,
    pub tenant: Option<String>,
    pub tool: String,
    pub action: Option<String>,
}

impl Who {
    fn from_row(row: &Row<'_>) -> Sql<Who> {
        Ok(Who {
            route: row.get("route")?,
            subject: row.get("subject")?,
            tenant: row.get("tenant")?,
            tool: row.get("tool")?,
            action: row.get("action")?,
        })
    }
}

pub struct Ledger {
    path: PathBuf,
    connection: Mutex<Connection>,
    owners: Owners,
}

/// One transaction in progress.
struct Work<'a> {
    sql: Transaction<'a>,
    now: i64,
    has_erased: bool,
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::new(
        format!("cannot use the ledger {}: {cause}", path.display()),
        "check the file, its folder and the disk, or name another with `--ledger`",
    )
}

fn private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

fn random_id(prefix: &str) -> Sql<String> {
    let mut bytes = [0; 8];
    getrandom::fill(&mut bytes)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.to_string().into()))?;
    Ok(format!("{prefix}_{}", value::hex(&bytes)))
}

fn millis(seconds: u64) -> i64 {
    // Far enough never to arrive, and near enough to add to a time and to show as one.
    const LONGEST: u64 = 1000 * 365 * 86_400;
    seconds.min(LONGEST) as i64 * 1000
}

impl Ledger {
    /// Where a project keeps its ledger, unless told otherwise.
    pub fn default_path(project_folder: &Path) -> PathBuf {
        project_folder.join(".reach").join("ledger.db")
    }

    /// Opens the ledger, making it if there is none.
    pub(super) fn create(path: &Path) -> Result<Ledger> {
        let prepare = || {
            if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
                private_folder(folder)?;
                if folder.ends_with(".reach") {
                    std::fs::write(folder.join(".gitignore"), "*\n")?;
                }
            }
            private_file(path)
        };
        prepare().map_err(|error| failure(path, error))?;
        Ledger::open(path)
    }

    pub fn open(path: &Path) -> Result<Ledger> {
        let missing = |_| {
            Failure::new(
                format!("there is no ledger at {}", path.display()),
                "name it with `--ledger`; `reach serve` makes one on first use",
            )
        };
        let path = path.canonicalize().map_err(missing)?;
        let owners = Owners::join(&path).map_err(|error| failure(&path, error))?;
        // SQLite does not wait for a lock while it changes the journal mode, so first uses take turns.
        let turn = owners.take_turn().map_err(|error| failure(&path, error))?;
        let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .map_err(|error| failure(&path, error))?;
        match prepare(&connection).map_err(|error| failure(&path, error))? {
            (APPLICATION_ID, FORMAT) => drop(turn),
            (APPLICATION_ID, format) => {
                return Err(Failure::new(
                    format!(
                        "{} has ledger format {format}, and this reach reads {FORMAT}",
                        path.display()
                    ),
                    "use a newer reach",
                ));
            }
            _ => return Err(failure(&path, "it is another program's database")),
        }
        Ok(Ledger {
            path,
            connection: Mutex::new(connection),
            owners,
        })
    }

    /// Runs `work` after ending what has run out. `is_durable` waits for the disk, as all but reads of the API must.
    fn transact<T>(
        &self,
        is_durable: bool,
        work: impl FnOnce(&mut Work<'_>) -> Sql<T>,
    ) -> Result<T> {
        let mut connection = self
            .connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // SQLite would go on writing to a file that was deleted or locked down, where nobody can read it.
        if self
            .path
            .metadata()
            .map_err(|error| failure(&self.path, error))?
            .permissions()
            .readonly()
        {
            return Err(failure(&self.path, "it is read-only"));
        }
        let run = |connection: &mut Connection| -> Sql<(T, bool)> {
            connection.pragma_update(
                None,
                "synchronous",
                if is_durable { "FULL" } else { "NORMAL" },
            )?;
            let sql = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut transaction = Work {
                sql,
                now: jiff::Timestamp::now().as_millisecond(),
                has_erased: false,
            };
            transaction.expire_approvals()?;
            transaction.abandon_calls(&self.owners)?;
            let outcome = work(&mut transaction)?;
            transaction.sql.commit()?;
            Ok((outcome, transaction.has_erased))
        };
        let (outcome, has_erased) =
            run(&mut connection).map_err(|error| failure(&self.path, error))?;
        if has_erased {
            // Erased values linger in the write-ahead log until it is emptied. A busy log is left for next time.
            _ = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
        }
        Ok(outcome)
    }
}

/// Sets the connection up, and lays out an empty file. Gives the application id and the format.
fn prepare(connection: &Connection) -> Sql<(i64, i64)> {
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.pragma_update(None, "secure_delete", true)?;
    let read =
        |pragma: &str| connection.pragma_query_value(None, pragma, |row| row.get::<_, i64>(0));
    if read("schema_version")? == 0 {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let layout = include_str!("schema.sql");
        connection.execute_batch(&format!("BEGIN IMMEDIATE; {layout} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"))?;
    }
    Ok((read("application_id")?, read("user_version")?))
}

impl Work<'_> {
    fn execute(&self, sql: &str, values: impl rusqlite::Params) -> Sql<usize> {
        self.sql.prepare_cached(sql)?.execute(values)
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&Row<'_>) -> Sql<T>,
    ) -> Sql<Vec<T>> {
        self.sql
            .prepare_cached(sql)?
            .query_map(values, read)?
            .collect()
    }

    fn log(&self, event: &str, who: &Who, mut detail: Value) -> Sql<()> {
        detail
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, field| !field.is_null()));
        let sql = "INSERT INTO events (at, event, route, subject, tenant, tool, action, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(
            sql,
            params![
                self.now,
                event,
                who.route,
                who.subject,
                who.tenant,
                who.tool,
                who.action,
                detail.to_string()
            ],
        )
        .map(drop)
    }

    /// Gives an approval its last state, and erases the arguments that were kept to show it.
    fn end_approval(&mut self, id: &str, state: &str) -> Sql<()> {
        self.has_erased = true;
        self.execute(
            "UPDATE approvals SET state = ?, preview = NULL WHERE id = ?",
            [state, id],
        )
        .map(drop)
    }

    fn expire_approvals(&mut self) -> Sql<()> {
        let sql =
            "SELECT * FROM approvals WHERE state IN ('pending', 'approved') AND expires_at <= ?";
        for approval in self.rows(sql, [self.now], Approval::from_row)? {
            self.end_approval(&approval.id, "expired")?;
            self.log("expired", &approval.who, json!({"approval": approval.id}))?;
        }
        Ok(())
    }

    /// Ends the calls whose gateway died, or lost track of them.
    fn abandon_calls(&self, owners: &Owners) -> Sql<()> {
        let read = |row: &Row<'_>| {
            Ok((
                row.get("id")?,
                row.get("owner")?,
                row.get("deadline_at")?,
                row.get("is_write")?,
            ))
        };
        let in_flight: Vec<(String, String, i64, bool)> =
            self.rows("SELECT * FROM calls WHERE state = 'in-flight'", [], read)?;
        for (id, _, _, is_write) in in_flight
            .into_iter()
            .filter(|(_, owner, deadline, _)| *deadline < self.now || !owners.is_alive(owner))
        {
            self.end_call(
                &id,
                if is_write {
                    Ending::Unknown
                } else {
                    Ending::Failed
                },
            )?;
        }
        Ok(())
    }
}
