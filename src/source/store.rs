//! Where files come from, and how their bytes become text.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Failure, Location, Result, SourceFile};

pub(super) const MAX_FILE_BYTES: u64 = 512 << 20;
/// The argument that stands for standard input.
pub const STDIN: &str = "-";

/// A set of files under absolute paths: the disk, or a commit seen as if it were checked out.
pub trait Store: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// A file's length in bytes, where that is quick to tell, or else 0.
    fn size_hint(&self, _path: &Path) -> usize {
        0
    }
    /// The path of an existing regular file, with symbolic links resolved.
    fn real_file(&self, path: &Path) -> io::Result<PathBuf>;
    /// The files at most `depth` levels under `folder`.
    fn files_under(&self, folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>>;
    /// How a path is shown to the user.
    fn name(&self, path: &Path) -> String;
}

pub struct Disk;

pub(super) fn too_large() -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    ))
}

impl Store for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (reader, size): (Box<dyn Read>, u64) = if path == Path::new(STDIN) {
            (Box::new(io::stdin()), 0)
        } else {
            let file = std::fs::File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        if size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            Err(too_large())
        } else {
            Ok(bytes)
        }
    }

    fn size_hint(&self, path: &Path) -> usize {
        path.metadata()
            .map(|file| file.len())
            .ok()
            .filter(|size| *size <= MAX_FILE_BYTES)
            .unwrap_or(0) as usize
    }

    fn real_file(&self, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        if real.is_file() {
            Ok(real)
        } else {
            Err(io::Error::other("it is not a regular file"))
        }
    }

    fn files_under(&self, folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
        let mut files: Vec<PathBuf> = Vec::new();
        if folder.is_dir() {
            for entry in walkdir::WalkDir::new(folder)
                .max_depth(depth)
                .into_iter()
                .filter_entry(|entry| entry.file_name() != ".git")
            {
                files.extend(Some(entry?.into_path()).filter(|path| !path.is_dir()));
            }
        }
        Ok(files)
    }

    fn name(&self, path: &Path) -> String {
        if path == Path::new(STDIN) {
            "<stdin>".to_owned()
        } else {
            relative(path, &absolute(Path::new(".")))
        }
    }
}

/// `path` from the working directory, with `.` and `..` worked out.
pub fn absolute(path: &Path) -> PathBuf {
    if path == Path::new(STDIN) {
        return path.to_owned();
    }
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// `path` from `base`, with forward slashes on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The top of the git work tree that holds `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| folder.is_absolute() && folder.join(".git").exists())
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(store: &dyn Store, path: &Path) -> Result<Arc<SourceFile>> {
    let name = store.name(path);
    let unreadable = |error: io::Error| {
        Failure::new(
            format!("cannot read {name}: {error}"),
            "check the path and the file",
        )
    };
    let bytes = store.read(path).map_err(unreadable)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = match text {
        Cow::Borrowed(all) if all.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    };
    let file = SourceFile::new(name, path.to_owned(), text);
    let malformed =
        || is_malformed.then(|| file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    match memchr::memchr(0, file.text.as_bytes()).or_else(malformed) {
        None => Ok(file),
        Some(offset) => {
            let message = "the file's encoding is neither UTF-8 nor UTF-16 with a byte order mark";
            Err(Failure::at(
                Location::offset(&file, offset),
                message,
                "save it as UTF-8",
            ))
        }
    }
}

/// The files that `pattern` names from `folder`, sorted. Text without wildcards names itself, present or not.
pub fn expand_glob(store: &dyn Store, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    if pattern == STDIN {
        return Ok(vec![PathBuf::from(STDIN)]);
    }
    let literal = absolute(&folder.join(pattern));
    let Some(wildcard) = pattern
        .find(['*', '?', '[', '{'])
        .filter(|_| store.real_file(&literal).is_err())
    else {
        return Ok(vec![literal]);
    };
    let (fixed, rest) =
        pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let base = absolute(&folder.join(fixed));
    let fail = |cause: String| {
        Failure::new(
            format!("`{pattern}` {cause}"),
            "correct the pattern; in `reach.yaml` it is relative to that file",
        )
    };
    let glob = globset::GlobBuilder::new(rest)
        .literal_separator(true)
        .build();
    let glob = glob
        .map_err(|error| fail(format!("is not a glob: {}", error.kind())))?
        .compile_matcher();
    let depth = if rest.contains("**") {
        usize::MAX
    } else {
        rest.split('/').count()
    };
    let mut files = store
        .files_under(&base, depth)
        .map_err(|error| fail(format!("cannot be searched: {error}")))?;
    files.retain(|file| glob.is_match(relative(file, &base)));
    files.sort();
    if files.is_empty() {
        Err(fail("matches no file".to_owned()))
    } else {
        Ok(files)
    }
}

/// A file's path from the top of its repository, which is how CI systems name files.
pub fn repository_path(file: &SourceFile) -> String {
    let working = absolute(Path::new("."));
    match work_tree(&file.path) {
        _ if file.path == Path::new(STDIN) => "stdin".to_owned(),
        top => relative(&file.path, top.unwrap_or(&working)),
    }
}
