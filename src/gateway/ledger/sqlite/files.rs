//! Notices when a ledger's files are swapped for others, as when a backup is restored.
//!
//! SQLite does not. It would go on writing to a file that nobody else reads, and would apply the
//! old file's write-ahead log to the new one.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Which file a name stands for. To open the file would lift SQLite's locks on it.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct FileId {
    inode: u64,
    /// An inode is used again once its file is gone.
    created: Option<SystemTime>,
}

/// A ledger's two files at one moment; none for one that is not there.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Files {
    database: Option<FileId>,
    log: Option<FileId>,
}

impl FileId {
    fn of(path: &Path) -> Option<FileId> {
        let metadata = path.metadata().ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(FileId {
            inode,
            created: metadata.created().ok(),
        })
    }
}

impl Files {
    pub fn at(ledger: &Path) -> Files {
        Files {
            database: FileId::of(ledger),
            log: FileId::of(&log_of(ledger)),
        }
    }

    /// Leaves a note for whoever opens the ledger next.
    pub fn remember(&self, note: &Path) -> io::Result<()> {
        std::fs::write(note, serde_json::to_vec(self)?)
    }
}

/// Renames a log that is still that of the file which the ledger has replaced.
pub(super) fn set_stale_log_aside(ledger: &Path, note: &Path) -> io::Result<()> {
    let noted = std::fs::read(note).unwrap_or_default();
    let Ok(before) = serde_json::from_slice::<Files>(&noted) else {
        return Ok(());
    };
    let now = Files::at(ledger);
    if now.database == before.database || now.log.is_none() || now.log != before.log {
        return Ok(());
    }

    std::fs::rename(log_of(ledger), beside(ledger, "-wal.replaced"))?;
    // That is the log's index, which a running gateway may still have mapped.
    match std::fs::remove_file(beside(ledger, "-shm")) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Ok(()) | Err(_) => Ok(()),
    }
}

pub(super) fn log_of(ledger: &Path) -> PathBuf {
    beside(ledger, "-wal")
}

fn beside(ledger: &Path, ending: &str) -> PathBuf {
    let mut name = ledger.as_os_str().to_owned();
    name.push(ending);
    PathBuf::from(name)
}
