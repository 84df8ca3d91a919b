//! Reading a ledger that may not be written, such as a backup.
//!
//! SQLite writes beside a file even to read it, and an earlier format must be migrated. So it is a
//! private copy that is opened.

use std::fs::File;
use std::io;
use std::path::Path;

use super::files::log_of;
use super::private::private_file;

/// The system's administrator can write anywhere, so the permissions are read as well as tried.
pub(super) fn is_writable(path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    let is_permitted = |it: &Path| it.metadata().is_ok_and(|it| !it.permissions().readonly());
    is_permitted(path)
        && is_permitted(folder)
        && File::options().append(true).open(path).is_ok()
        && tempfile::tempfile_in(folder).is_ok()
}

/// The latest transactions may still be in the write-ahead log.
pub(super) fn copy_with_log(ledger: &Path, copy: &Path) -> io::Result<()> {
    io::copy(&mut File::open(ledger)?, &mut private_file(copy)?)?;
    if log_of(ledger).exists() {
        io::copy(
            &mut File::open(log_of(ledger))?,
            &mut private_file(&log_of(copy))?,
        )?;
    }
    Ok(())
}
