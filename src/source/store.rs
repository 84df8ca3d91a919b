//! Where files come from, and how their bytes become text.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pattern::Pattern;
use crate::diagnostic::{Failure, Location, Result, SourceFile};

pub(super) const MAX_FILE_BYTES: u64 = 512 << 20;

/// A set of files under absolute paths: the disk, or a commit seen as if it were checked out.
///
/// A store can have *gaps*: files that belong to the repository and are not to be had, in a
/// submodule that was not fetched or outside a sparse checkout. A gap must never pass for a file
/// that does not exist, so a caller that finds no file asks [`Store::refuse_gap`] before going on.
pub trait Store: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A file's length in bytes, where that is quick to tell, or else 0.
    fn size_hint(&self, _path: &Path) -> usize {
        0
    }

    /// What can be read at `path`: nothing, for a folder or a path that does not exist.
    fn readable(&self, path: &Path) -> Result<Option<Readable>>;

    /// The path of an existing regular file, with symbolic links resolved.
    fn real_file(&self, path: &Path) -> io::Result<PathBuf>;

    /// The same for two paths that name one file, as through a symbolic link.
    fn identity(&self, path: &Path) -> PathBuf {
        self.real_file(path).unwrap_or_else(|_| path.to_owned())
    }

    /// A folder's path, with symbolic links resolved.
    fn real_folder(&self, path: &Path) -> PathBuf;

    /// Fails, with the way to get the file, if `path` lies in a gap.
    fn refuse_gap(&self, path: &Path) -> Result<()>;

    /// The files that match, as paths from the pattern's base.
    fn search(&self, pattern: &Pattern) -> io::Result<Matches>;

    /// How a path is shown to the user.
    fn name(&self, path: &Path) -> String;
}

/// Something that has bytes.
pub enum Readable {
    File {
        bytes: u64,
    },
    /// Standard input or a pipe, which can be read only once.
    Stream,
}

/// What a glob found.
#[derive(Default)]
pub struct Matches {
    pub files: Vec<PathBuf>,
    /// The first gap that may hold more.
    pub gap: Option<Failure>,
}

impl Matches {
    pub(super) fn note_gap(&mut self, gap: Failure) {
        self.gap.get_or_insert(gap);
    }

    /// The files, unless there may be more.
    pub fn whole(self) -> Result<Vec<PathBuf>> {
        match self.gap {
            Some(gap) => Err(gap),
            None => Ok(self.files),
        }
    }
}

pub(super) fn too_large() -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    ))
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(store: &dyn Store, path: &Path) -> Result<Arc<SourceFile>> {
    let name = store.name(path);
    let bytes = match store.read(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            store.refuse_gap(path)?;
            return Err(Failure::new(
                format!("cannot read {name}: {error}"),
                "check the path and the file",
            ));
        }
    };

    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = match text {
        // Plain UTF-8 keeps its buffer, which saves copying a large file.
        Cow::Borrowed(all) if all.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    };
    let file = SourceFile::new(name, path.to_owned(), text);

    // UTF-16 without a byte order mark decodes as UTF-8 that is full of zeros.
    if let Some(offset) = memchr::memchr(0, file.text.as_bytes()) {
        return Err(wrong_encoding(&file, offset));
    }
    if is_malformed {
        let offset = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(wrong_encoding(&file, offset));
    }
    Ok(file)
}

fn wrong_encoding(file: &Arc<SourceFile>, offset: usize) -> Failure {
    Failure::at(
        Location::offset(file, offset),
        "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark",
        "save it as UTF-8",
    )
}
