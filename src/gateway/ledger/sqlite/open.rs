//! Making and opening the file.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::files::{self, Files};
use super::format::{self, FORMAT, Misfit};
use super::owners::Owners;
use super::private::{private_file, private_folder};
use super::{LOCK_WAIT, Sqlite, copy, failure};
use crate::diagnostic::{Failure, Result};

/// Of 4 KiB each.
const CACHED_PAGES: i64 = 4096;
const LOGGED_PAGES: i64 = 8192;

impl Sqlite {
    /// Opens the ledger, making it if there is none.
    pub fn create(path: &Path) -> Result<Sqlite> {
        make_file(path).map_err(|error| failure(path, error))?;
        Sqlite::open(path)
    }

    pub fn open(path: &Path) -> Result<Sqlite> {
        let path = locate(path)?;
        Sqlite::open_as(&path, &path)
    }

    /// None for a ledger that can be opened where it is.
    pub fn copy_if_read_only(path: &Path) -> Result<Option<Sqlite>> {
        let path = locate(path)?;
        if copy::is_writable(&path) {
            return Ok(None);
        }

        let folder = tempfile::tempdir().map_err(|error| failure(&path, error))?;
        let copied = folder.path().join("ledger.db");
        copy::copy_with_log(&path, &copied).map_err(|error| failure(&path, error))?;
        let mut store = Sqlite::open_as(&copied, &path)?;
        store.copy = Some(folder);
        Ok(Some(store))
    }

    /// `shown` is what messages call the file.
    fn open_as(path: &Path, shown: &Path) -> Result<Sqlite> {
        let fault = |error: io::Error| failure(shown, error);
        check_permissions(path).map_err(fault)?;
        let owners = Owners::join(path).map_err(fault)?;

        // SQLite does not wait for a lock while it changes the journal mode.
        let _turn = owners.take_turn().map_err(fault)?;
        files::set_stale_log_aside(path, &owners.note()).map_err(fault)?;
        let connection = connect(path).map_err(|misfit| misfit_failure(shown, misfit))?;
        let files = Files::at(path);
        files.remember(&owners.note()).map_err(fault)?;

        Ok(Sqlite {
            path: path.to_owned(),
            files,
            connection,
            turn: None,
            has_stale_log: false,
            owners,
            copy: None,
        })
    }
}

fn locate(path: &Path) -> Result<PathBuf> {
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
pub(super) fn check_permissions(path: &Path) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection, Misfit> {
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Otherwise a statement with `LIMIT ?` is compiled again each time that it runs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.pragma_update(None, "secure_delete", true)?;
    // Each call changes a page in several indexes. With more of them in memory and in the log,
    // fewer are read again, and fewer copied into the file.
    connection.pragma_update(None, "cache_size", CACHED_PAGES)?;
    connection.pragma_update(None, "wal_autocheckpoint", LOGGED_PAGES)?;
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
