//! The processes that share a ledger: which of them are alive, and whose turn it is.
//!
//! Each process locks a file of its own beside the ledger. The system lifts the lock however the
//! process ends, which tells a call that is still running from one whose gateway died.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use super::private::{private_file, private_folder};
use crate::gateway::ledger::rows::random_id;

/// Locked by a process while it joins. The first release locks the file of this name too.
const DOOR: &str = "turn";
/// Locked by a process while it uses the database.
const QUEUE: &str = "queue";
/// Says which files the ledger was when it was last opened.
const NOTE: &str = "files";
/// How long the queue may stand still, as it does behind a process that was stopped in its turn.
const STANDSTILL: Duration = Duration::from_secs(8);
const LOOK_AGAIN: Duration = Duration::from_millis(500);

/// The processes that have the ledger open.
pub(super) struct Owners {
    /// This process's id, which is also its lock file's name.
    pub own: String,
    folder: PathBuf,
    _lock: File,
}

impl Owners {
    pub fn join(ledger: &Path) -> io::Result<Owners> {
        let folder = ledger.with_added_extension("locks");
        private_folder(&folder)?;
        // So that no file is seen between being made and being locked.
        let door = private_file(&folder.join(DOOR))?;
        door.lock()?;
        let own = random_id("gateway").map_err(|it| io::Error::other(it.to_string()))?;
        let lock = private_file(&folder.join(&own))?;
        lock.lock()?;
        let owners = Owners {
            own,
            folder,
            _lock: lock,
        };

        for entry in owners.folder.read_dir()?.flatten() {
            let name = entry.file_name();
            let is_shared = [DOOR, QUEUE, NOTE].iter().any(|shared| name == *shared);
            if !is_shared && !owners.is_alive(&name.to_string_lossy()) {
                _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(owners)
    }

    pub fn note(&self) -> PathBuf {
        self.folder.join(NOTE)
    }

    /// Held by one process at a time, until it is dropped.
    ///
    /// SQLite polls for its lock, so among hundreds of processes some would never get it. Here the
    /// system wakes one that waits.
    pub fn take_turn(&self) -> io::Result<File> {
        let path = self.folder.join(QUEUE);
        let queue = private_file(&path)?;
        match queue.try_lock() {
            Ok(()) => return Ok(queue),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }

        // That wait has no time limit, so a thread does it. If it is too late, it drops the turn.
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().spawn(move || sender.send(queue.lock().map(|()| queue)))?;
        let mut last_moved = path.metadata()?.modified()?;
        let mut still_since = Instant::now();
        loop {
            if let Ok(turn) = receiver.recv_timeout(LOOK_AGAIN) {
                // This tells those behind that the queue is long, and not stuck.
                let turn = turn?;
                _ = turn.set_modified(SystemTime::now());
                return Ok(turn);
            }
            let moved = path.metadata()?.modified()?;
            if moved != last_moved {
                last_moved = moved;
                still_since = Instant::now();
            } else if still_since.elapsed() >= STANDSTILL {
                let cause = "another process has been using it for 8 seconds";
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
        }
    }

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
