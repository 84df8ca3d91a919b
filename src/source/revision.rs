//! A commit's files, with those of its submodules, seen as if they were checked out.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::checkout::missing_submodule;
use super::git::{Mode, Objects, Repository};
use super::paths::{MAX_LINKS, absolute, shown};
use super::pattern::Pattern;
use super::store::{Matches, Readable, Store};
use crate::diagnostic::{Failure, Result};

/// The store of the files as they were at one commit.
pub struct Revision {
    /// As the user wrote it, such as `origin/main`.
    name: String,
    commit: Commit,
}

/// One commit of one repository: the revision's own, or a submodule's.
struct Commit {
    repository: Repository,
    id: String,
    entries: BTreeMap<PathBuf, Entry>,
    objects: Mutex<Objects>,
}

enum Entry {
    File { id: String },
    Link { id: String },
    Submodule(Box<Submodule>),
}

/// It is opened at first use, so that one which no spec needs does not have to be there.
struct Submodule {
    commit_id: String,
    opened: OnceLock<Result<Commit>>,
}

/// The bytes of a file or a symbolic link, not yet read.
struct Blob<'a> {
    commit: &'a Commit,
    id: &'a str,
}

/// What a commit has on the way to a path.
enum Found<'a> {
    File(Blob<'a>),
    /// At the path itself, or in place of one of its folders.
    Link {
        at: &'a Path,
        target: Blob<'a>,
    },
    /// The path is a folder, or does not exist.
    Nothing,
}

/// Where a path leads, with its symbolic links followed.
struct Destination<'a> {
    path: PathBuf,
    file: Option<Blob<'a>>,
}

impl Blob<'_> {
    fn read(&self) -> io::Result<Vec<u8>> {
        let objects = self.commit.objects.lock();
        objects
            .unwrap_or_else(PoisonError::into_inner)
            .read(self.id)
    }
}

impl Commit {
    fn open(repository: &Repository, id: &str) -> Result<Commit> {
        let mut entries: Vec<(PathBuf, Entry)> = Vec::new();
        for listed in repository.entries(id)? {
            let entry = match listed.mode {
                Mode::File => Entry::File { id: listed.id },
                Mode::Link => Entry::Link { id: listed.id },
                Mode::Submodule => Entry::Submodule(Box::new(Submodule {
                    commit_id: listed.id,
                    opened: OnceLock::new(),
                })),
            };
            entries.push((listed.path, entry));
        }

        Ok(Commit {
            repository: repository.clone(),
            id: id.to_owned(),
            entries: BTreeMap::from_iter(entries),
            objects: Mutex::new(repository.objects()?),
        })
    }

    fn enter<'a>(&self, folder: &Path, submodule: &'a Submodule) -> Result<&'a Commit> {
        let open = || self.open_submodule(folder, &submodule.commit_id);
        let opened = submodule.opened.get_or_init(open);
        opened.as_ref().map_err(Failure::clone)
    }

    fn open_submodule(&self, folder: &Path, id: &str) -> Result<Commit> {
        let mut clones: Vec<Repository> = Vec::new();
        if folder.join(".git").exists() {
            clones.push(Repository::at(folder));
        }
        if let Some(kept) = self.repository.kept_submodule(&self.id, folder)? {
            clones.push(kept);
        }
        if clones.is_empty() {
            return Err(missing_submodule(folder));
        }

        for clone in &clones {
            if clone.commit(id)?.is_some() {
                return Commit::open(clone, id);
            }
        }
        let folder = shown(folder);
        Err(Failure::new(
            format!("the submodule {folder} lacks the commit {id}"),
            format!("run `git -C {folder} fetch origin {id}`, or check out with `fetch-depth: 0`"),
        ))
    }

    fn find(&self, path: &Path) -> Result<Found<'_>> {
        let mut steps = path.ancestors();
        let Some((at, entry)) = steps.find_map(|step| self.entries.get_key_value(step)) else {
            return Ok(Found::Nothing);
        };
        match entry {
            Entry::File { id } if at == path => Ok(Found::File(Blob { commit: self, id })),
            Entry::File { .. } => Ok(Found::Nothing),
            Entry::Link { id } => {
                let target = Blob { commit: self, id };
                Ok(Found::Link { at, target })
            }
            Entry::Submodule(submodule) => self.enter(at, submodule)?.find(path),
        }
    }

    fn search(&self, pattern: &Pattern, matches: &mut Matches) {
        for (path, entry) in &self.entries {
            if let Entry::Submodule(submodule) = entry {
                if pattern.may_match_inside(path) {
                    match self.enter(path, submodule) {
                        Ok(commit) => commit.search(pattern, matches),
                        Err(gap) => matches.note_gap(gap),
                    }
                }
            } else if let Some(file) = pattern.matched(path) {
                matches.files.push(file.to_owned());
            }
        }
    }
}

impl Revision {
    pub fn open(repository: &Repository, name: &str) -> Result<Revision> {
        let id = repository.existing_commit(name)?;
        Ok(Revision {
            name: name.to_owned(),
            commit: Commit::open(repository, &id)?,
        })
    }

    /// Fails only at a gap. Links that go round in a circle lead to no file, as on disk.
    fn follow(&self, path: &Path) -> Result<Destination<'_>> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            match self.commit.find(&path)? {
                Found::File(blob) => {
                    let file = Some(blob);
                    return Ok(Destination { path, file });
                }
                Found::Nothing => break,
                Found::Link { at, target } => {
                    let target = target.read().map_err(|error| {
                        let message = format!("cannot read {}: {error}", self.name(at));
                        Failure::new(message, "check the repository")
                    })?;
                    let target = at.with_file_name(String::from_utf8_lossy(&target).as_ref());
                    let rest = path.strip_prefix(at).unwrap_or(Path::new(""));
                    path = absolute(&target.join(rest));
                }
            }
        }
        Ok(Destination { path, file: None })
    }
}

fn not_in_revision() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it is not in that revision")
}

fn as_io_error(gap: Failure) -> io::Error {
    io::Error::other(gap.message)
}

impl Store for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.follow(path).map_err(as_io_error)?.file {
            Some(blob) => blob.read(),
            None => Err(not_in_revision()),
        }
    }

    fn readable(&self, path: &Path) -> Result<Option<Readable>> {
        let Some(blob) = self.follow(path)?.file else {
            return Ok(None);
        };
        // A partial clone may lack the file. Reading it will say so.
        let bytes = blob.commit.repository.size(blob.id).unwrap_or(0);
        Ok(Some(Readable::File { bytes }))
    }

    fn real_file(&self, path: &Path) -> io::Result<PathBuf> {
        let destination = self.follow(path).map_err(as_io_error)?;
        match destination.file {
            Some(_) => Ok(destination.path),
            None => Err(not_in_revision()),
        }
    }

    fn real_folder(&self, path: &Path) -> PathBuf {
        match self.follow(path) {
            Ok(destination) => destination.path,
            Err(_) => path.to_owned(),
        }
    }

    fn refuse_gap(&self, path: &Path) -> Result<()> {
        self.follow(path)?;
        Ok(())
    }

    fn search(&self, pattern: &Pattern) -> io::Result<Matches> {
        let mut matches = Matches::default();
        match self.follow(pattern.base()) {
            Ok(base) => self
                .commit
                .search(&pattern.moved_to(base.path), &mut matches),
            Err(gap) => matches.note_gap(gap),
        }
        Ok(matches)
    }

    fn name(&self, path: &Path) -> String {
        format!("{}:{}", self.name, shown(path))
    }
}
