//! The files on disk, and standard input.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::checkout::{self, Wanted};
use super::paths::{MAX_LINKS, STDIN, absolute, shown, work_tree};
use super::pattern::Pattern;
use super::store::{MAX_FILE_BYTES, Matches, Readable, Store, too_large};
use crate::diagnostic::Result;

/// The store of the files as they are now.
pub struct Disk;

fn read_to_limit(reader: impl Read, expected_bytes: u64) -> io::Result<Vec<u8>> {
    if expected_bytes > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_bytes as usize + 1);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// `path` with its symbolic links followed. Unlike with `canonicalize`, it need not exist.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some(link) = path.ancestors().filter(|step| step.is_symlink()).last() else {
            break;
        };
        let (Ok(target), Ok(rest)) = (link.read_link(), path.strip_prefix(link)) else {
            break;
        };
        path = absolute(&link.with_file_name(target).join(rest));
    }
    path
}

/// What lies in the folders where a pattern may match.
#[derive(Default)]
struct Walk {
    /// The matches, as paths from the pattern's base.
    files: Vec<PathBuf>,
    /// The work tree that holds the base, and the submodules under it.
    work_trees: BTreeSet<PathBuf>,
    /// An empty folder is all that shows of a submodule that `.gitmodules` does not list.
    with_empty_folder: BTreeSet<PathBuf>,
}

impl Walk {
    fn of(pattern: &Pattern) -> io::Result<Walk> {
        let mut walk = Walk::default();
        if let Some(top) = work_tree(pattern.base()) {
            walk.work_trees.insert(top.to_owned());
        }
        if !pattern.base().is_dir() {
            return Ok(walk);
        }

        let is_worth_a_look = |entry: &DirEntry| {
            entry.file_name() != ".git"
                && (!entry.file_type().is_dir() || pattern.may_match_inside(entry.path()))
        };
        let entries = WalkDir::new(pattern.base()).min_depth(1).into_iter();
        for entry in entries.filter_entry(is_worth_a_look) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                walk.note_folder(entry.path());
            } else if let Some(file) = pattern.matched(entry.path())
                && !entry.path().is_dir()
            {
                walk.files.push(file.to_owned());
            }
        }
        Ok(walk)
    }

    fn note_folder(&mut self, folder: &Path) {
        if folder.join(".git").exists() {
            self.work_trees.insert(folder.to_owned());
        } else if let Ok(mut entries) = folder.read_dir()
            && entries.next().is_none()
            && let Some(top) = work_tree(folder)
        {
            self.with_empty_folder.insert(top.to_owned());
        }
    }
}

impl Store for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new(STDIN) {
            return read_to_limit(io::stdin(), 0);
        }
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        read_to_limit(file, size)
    }

    fn size_hint(&self, path: &Path) -> usize {
        match path.metadata() {
            Ok(file) if file.len() <= MAX_FILE_BYTES => file.len() as usize,
            _ => 0,
        }
    }

    fn readable(&self, path: &Path) -> Result<Option<Readable>> {
        if path == Path::new(STDIN) {
            return Ok(Some(Readable::Stream));
        }
        match path.metadata() {
            Ok(found) if found.is_dir() => Ok(None),
            Ok(found) if found.is_file() => Ok(Some(Readable::File { bytes: found.len() })),
            Ok(_) => Ok(Some(Readable::Stream)),
            Err(_) => {
                self.refuse_gap(path)?;
                Ok(None)
            }
        }
    }

    fn real_file(&self, path: &Path) -> io::Result<PathBuf> {
        let real = path.canonicalize()?;
        if real.is_file() {
            Ok(real)
        } else {
            Err(io::Error::other("it is not a regular file"))
        }
    }

    fn real_folder(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn refuse_gap(&self, path: &Path) -> Result<()> {
        let real = follow_links(path);
        match work_tree(&real) {
            Some(top) => checkout::refuse_gaps(top, Wanted::File(&real)),
            None => Ok(()),
        }
    }

    fn search(&self, pattern: &Pattern) -> io::Result<Matches> {
        let pattern = pattern.moved_to(follow_links(pattern.base()));
        let walk = Walk::of(&pattern)?;
        let mut matches = Matches {
            files: walk.files,
            gap: None,
        };

        let wanted = Wanted::Matches(&pattern);
        for top in &walk.work_trees {
            let outcome = if walk.with_empty_folder.contains(top) {
                checkout::refuse_gaps_in_index(top, wanted)
            } else {
                checkout::refuse_gaps(top, wanted)
            };
            if let Err(gap) = outcome {
                matches.note_gap(gap);
            }
        }
        Ok(matches)
    }

    fn name(&self, path: &Path) -> String {
        shown(path)
    }
}
