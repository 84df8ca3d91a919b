//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::Path;

pub(super) fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens the file, making it if there is none.
pub(super) fn private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows cannot lock a file that is open only for appending.
    options.create(true).read(true).append(true).open(path)
}
