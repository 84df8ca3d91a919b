//! A commit's files, read through the `git` program.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::store::{Disk, MAX_FILE_BYTES, Store, absolute, too_large, work_tree};
use crate::diagnostic::{Failure, Result};

const MAX_LINKS: usize = 40;

pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    /// The repository whose work tree holds `folder`.
    pub fn around(folder: &Path) -> Option<Repository> {
        work_tree(folder).map(|top| Repository {
            top: top.to_owned(),
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        // A partial clone would otherwise fetch missing objects, and only `serve` may use the network.
        command
            .arg("-C")
            .arg(&self.top)
            .args(arguments)
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null());
        command
    }

    /// The output of a git command, or none if it said no without a complaint.
    fn run(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command(arguments).output();
        let output = output.map_err(|error| {
            Failure::new(
                format!("cannot run git: {error}"),
                "install git, or compare two files",
            )
        })?;
        match String::from_utf8_lossy(&output.stderr).trim() {
            _ if output.status.success() => {
                Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned()))
            }
            "" => Ok(None),
            complaint => Err(Failure::new(
                format!("git failed: {complaint}"),
                "check the repository and the revision",
            )),
        }
    }

    /// The commit that `name` stands for, if any.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        let commit = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])?;
        Ok(commit
            .map(|id| id.trim().to_owned())
            .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    pub fn revision(&self, name: &str) -> Result<Revision> {
        let Some(commit) = self.commit(name)? else {
            let is_shallow = self
                .run(&["rev-parse", "--is-shallow-repository"])?
                .is_some_and(|answer| answer.trim() == "true");
            let help = if is_shallow {
                "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
            } else if name.contains("..") {
                "give BASE and HEAD as two arguments, not as a range"
            } else {
                "check the name, or run `git fetch`"
            };
            return Err(Failure::new(
                format!("`{name}` is neither a path nor a revision of this repository"),
                help,
            ));
        };
        let listing = self.run(&["ls-tree", "-r", "-z", "--full-tree", &commit])?;
        let listing = listing
            .ok_or_else(|| Failure::new(format!("git cannot list `{name}`"), "run `git fsck`"))?;
        let entries = listing.split('\0').filter_map(|line| {
            let (fields, path) = line.split_once('\t')?;
            let (mode, id) = (fields.split(' ').next()?, fields.rsplit(' ').next()?);
            Some((
                self.top.join(path),
                Entry {
                    is_link: mode == "120000",
                    is_submodule: mode == "160000",
                    id: id.to_owned(),
                },
            ))
        });
        let child = self
            .command(&["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut child = child
            .map_err(|error| Failure::new(format!("cannot run git: {error}"), "install git"))?;
        let output = child.stdout.take().map(BufReader::new);
        Ok(Revision {
            name: name.to_owned(),
            entries: entries.collect(),
            objects: Mutex::new(Objects { child, output }),
        })
    }
}

struct Entry {
    is_link: bool,
    is_submodule: bool,
    id: String,
}

/// One `git cat-file` process, which serves every file of a revision.
struct Objects {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
}

impl Objects {
    fn blob(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let (Some(input), Some(output)) = (&mut self.child.stdin, &mut self.output) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{id}")?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header
            .trim_end()
            .split(' ')
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| {
            io::Error::other("this partial clone lacks it; clone without `--filter`")
        })?;
        if size > MAX_FILE_BYTES {
            io::copy(&mut output.take(size + 1), &mut io::sink())?;
            return Err(too_large());
        }
        let mut bytes = vec![0; size as usize + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

pub struct Revision {
    name: String,
    entries: BTreeMap<PathBuf, Entry>,
    objects: Mutex<Objects>,
}

impl Revision {
    fn blob(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        self.objects
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .blob(&entry.id)
    }

    /// Follows symbolic links until `path` is a file, or is in no entry, as a folder is.
    fn follow(&self, path: &Path) -> io::Result<(PathBuf, Option<&Entry>)> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some((found, entry)) = path
                .ancestors()
                .find_map(|prefix| self.entries.get_key_value(prefix))
            else {
                return Ok((path, None));
            };
            if entry.is_submodule {
                return Err(io::Error::other(
                    "it is in a submodule; check out both revisions and compare the folders",
                ));
            }
            if !entry.is_link {
                let entry = (*found == path).then_some(entry);
                return Ok((path, entry));
            }
            let target = found.with_file_name(String::from_utf8_lossy(&self.blob(entry)?).as_ref());
            path = absolute(&target.join(path.strip_prefix(found).map_err(io::Error::other)?));
        }
        Err(io::Error::other("too many symbolic links"))
    }

    fn file(&self, path: &Path) -> io::Result<(PathBuf, &Entry)> {
        match self.follow(path)? {
            (path, Some(entry)) => Ok((path, entry)),
            _ => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "it is not in that revision",
            )),
        }
    }
}

impl Store for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.blob(self.file(path)?.1)
    }

    fn real_file(&self, path: &Path) -> io::Result<PathBuf> {
        self.file(path).map(|(path, _)| path)
    }

    fn files_under(&self, folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
        let (real, _) = self.follow(folder)?;
        let inside = self
            .entries
            .keys()
            .filter_map(|path| path.strip_prefix(&real).ok());
        Ok(inside
            .filter(|path| (1..=depth).contains(&path.components().count()))
            .map(|path| folder.join(path))
            .collect())
    }

    fn name(&self, path: &Path) -> String {
        format!("{}:{}", self.name, Disk.name(path))
    }
}
