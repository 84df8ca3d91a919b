//! Tells a call that is still running from one whose gateway died.
//!
//! Each process locks a file of its own beside the ledger. The system lifts the lock however the
//! process ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::private::{private_file, private_folder};
use super::rows::random_id;

const TURN: &str = "turn";

/// The processes that have the ledger open.
pub(super) struct Owners {
    /// This process's id, which is also its lock file's name.
    pub own: String,
    folder: PathBuf,
    _lock: File,
}

fn wait_for_turn(folder: &Path) -> io::Result<File> {
    let turn = private_file(&folder.join(TURN))?;
    turn.lock()?;
    Ok(turn)
}

impl Owners {
    pub fn join(ledger: &Path) -> io::Result<Owners> {
        let folder = ledger.with_added_extension("locks");
        private_folder(&folder)?;
        // Under the turn, no file is seen between being made and being locked.
        let _turn = wait_for_turn(&folder)?;
        let own = random_id("gateway").map_err(io::Error::other)?;
        let lock = private_file(&folder.join(&own))?;
        lock.lock()?;
        let owners = Owners {
            own,
            folder,
            _lock: lock,
        };

        for entry in owners.folder.read_dir()?.flatten() {
            let name = entry.file_name();
            if name != TURN && !owners.is_alive(&name.to_string_lossy()) {
                _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(owners)
    }

    /// Held by one process at a time, until it is dropped.
    pub fn take_turn(&self) -> io::Result<File> {
        wait_for_turn(&self.folder)
    }

    /// In doubt an owner is dead. That makes its writes unknown, so that they are not repeated.
    pub fn is_alive(&self, owner: &str) -> bool {
        if owner == self.own {
            return true;
        }
        let Ok(file) = File::open(self.folder.join(owner)) else {
            return false;
        };
        matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
    }
}

impl Drop for Owners {
    fn drop(&mut self) {
        _ = std::fs::remove_file(self.folder.join(&self.own));
    }
}
