//! What reach asks the `git` program. It only reads, and never fetches.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::paths::work_tree;
use super::store::{MAX_FILE_BYTES, too_large};
use crate::diagnostic::{Failure, Result};

/// A git hook runs with these set for its own repository. They would mislead git in a submodule.
const REPOSITORY_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
];

/// A git repository, and where its files go when they are checked out.
#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
    /// Where git keeps a submodule that is not checked out at `top`.
    kept_in: Option<PathBuf>,
}

/// What a path is to git.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    File,
    Link,
    Submodule,
}

/// One path of a commit.
pub(super) struct CommitEntry {
    pub path: PathBuf,
    pub mode: Mode,
    /// The object that holds its bytes or, for a submodule, its commit.
    pub id: String,
}

/// One path that git tracks in the work tree.
pub(super) struct IndexEntry {
    pub path: PathBuf,
    pub mode: Mode,
    /// Whether a sparse checkout leaves it out.
    pub is_sparse: bool,
}

impl Mode {
    fn parse(octal: &str) -> Mode {
        match octal {
            "120000" => Mode::Link,
            "160000" => Mode::Submodule,
            _ => Mode::File,
        }
    }
}

fn cannot_run(error: io::Error) -> Failure {
    Failure::new(
        format!("cannot run git: {error}"),
        "install git, or compare two files",
    )
}

impl Repository {
    /// The repository whose work tree holds `folder`.
    pub fn around(folder: &Path) -> Option<Repository> {
        work_tree(folder).map(Repository::at)
    }

    pub(super) fn at(top: &Path) -> Repository {
        Repository {
            top: top.to_owned(),
            kept_in: None,
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C");
        match &self.kept_in {
            // Its own settings may name a work tree that is gone.
            Some(folder) => command.arg(folder).args(["--git-dir=.", "--work-tree=."]),
            None => command.arg(&self.top),
        };
        command.args(arguments).stdin(Stdio::null());

        // A partial clone would fetch missing objects, and only `serve` may use the network.
        command.env("GIT_NO_LAZY_FETCH", "1");
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command
    }

    /// The output of a git command, or none if it said no without a complaint.
    fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command(arguments).output().map_err(cannot_run)?;
        if output.status.success() {
            return Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned()));
        }

        let complaint = String::from_utf8_lossy(&output.stderr);
        if complaint.trim().is_empty() {
            return Ok(None);
        }
        Err(Failure::new(
            format!("git failed: {}", complaint.trim()),
            "check the repository and the revision",
        ))
    }

    /// The output of a git command that must succeed.
    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.ask(arguments)?.ok_or_else(|| {
            let message = format!("`git {}` failed", arguments.join(" "));
            Failure::new(message, "run `git fsck`")
        })
    }

    /// The commit that `name` stands for, if any.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        let commit = format!("{name}^{{commit}}");
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ];
        let Some(answer) = self.ask(&arguments)? else {
            return Ok(None);
        };

        // For `^main`, git answers with a `^` before the id.
        let id = answer.trim();
        let is_id = id.bytes().all(|byte| byte.is_ascii_hexdigit());
        Ok(is_id.then(|| id.to_owned()))
    }

    /// The newest commit that two commits both have in their history, if any.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        let answer = self.ask(&["merge-base", one, other])?;
        Ok(answer.map(|id| id.trim().to_owned()))
    }

    /// Like [`Repository::commit`], for a name that must stand for one.
    pub fn existing_commit(&self, name: &str) -> Result<String> {
        if let Some(id) = self.commit(name)? {
            return Ok(id);
        }
        let otherwise = if name.contains("..") {
            "write `A...B` to compare B with the merge base, or give BASE and HEAD as two arguments"
        } else {
            "check the name, or run `git fetch`"
        };
        Err(Failure::new(
            format!("`{name}` is neither a path nor a revision of this repository"),
            self.help_with_history(otherwise)?,
        ))
    }

    /// The fix for a commit that is missing: to deepen a shallow clone, or else `otherwise`.
    pub fn help_with_history(&self, otherwise: &'static str) -> Result<&'static str> {
        if self.is_shallow()? {
            Ok(
                "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`",
            )
        } else {
            Ok(otherwise)
        }
    }

    fn is_shallow(&self) -> Result<bool> {
        let answer = self.run(&["rev-parse", "--is-shallow-repository"])?;
        Ok(answer.trim() == "true")
    }

    pub(super) fn entries(&self, commit: &str) -> Result<Vec<CommitEntry>> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let mut entries: Vec<CommitEntry> = Vec::new();
        for (fields, path) in listed(&listing) {
            if let [mode, _kind, id] = fields[..] {
                entries.push(CommitEntry {
                    path: self.top.join(path),
                    mode: Mode::parse(mode),
                    id: id.to_owned(),
                });
            }
        }
        Ok(entries)
    }

    pub(super) fn index(&self) -> Result<Vec<IndexEntry>> {
        let listing = self.run(&["ls-files", "-z", "-t", "--stage"])?;
        let mut entries: Vec<IndexEntry> = Vec::new();
        for (fields, path) in listed(&listing) {
            if let [status, mode, _id, _stage] = fields[..] {
                entries.push(IndexEntry {
                    path: self.top.join(path),
                    mode: Mode::parse(mode),
                    is_sparse: status == "S",
                });
            }
        }
        Ok(entries)
    }

    /// Whether `other` is one of this repository's submodules, or lies inside one.
    pub fn has_submodule(&self, other: &Repository) -> Result<bool> {
        if other.top == self.top || !other.top.starts_with(&self.top) {
            return Ok(false);
        }
        let holds_other = |entry: &IndexEntry| {
            entry.mode == Mode::Submodule && other.top.starts_with(&entry.path)
        };
        Ok(self.index()?.iter().any(holds_other))
    }

    /// The clone that git keeps of the submodule that `commit` has at `folder`. It outlasts the
    /// submodule being moved or removed.
    pub(super) fn kept_submodule(&self, commit: &str, folder: &Path) -> Result<Option<Repository>> {
        let Some(name) = self.submodule_name(commit, folder) else {
            return Ok(None);
        };
        // The name comes from a commit, and must not lead git to a folder of its author's choice.
        let mut steps = Path::new(&name).components();
        if !steps.all(|step| matches!(step, Component::Normal(_))) {
            return Ok(None);
        }

        let git_folder = self.run(&["rev-parse", "--absolute-git-dir"])?;
        let kept_in = Path::new(git_folder.trim_end()).join("modules").join(name);
        if !kept_in.join("HEAD").is_file() {
            return Ok(None);
        }
        Ok(Some(Repository {
            top: folder.to_owned(),
            kept_in: Some(kept_in),
        }))
    }

    fn submodule_name(&self, commit: &str, folder: &Path) -> Option<String> {
        let file = format!("{commit}:.gitmodules");
        let settings = self
            .run(&["config", "-z", "--list", "--blob", &file])
            .ok()?;
        for setting in settings.split('\0') {
            if let Some((key, path)) = setting.split_once('\n')
                && let Some(key) = key.strip_prefix("submodule.")
                && let Some(name) = key.strip_suffix(".path")
                && self.top.join(path) == folder
            {
                return Some(name.to_owned());
            }
        }
        None
    }

    /// The length of an object in bytes, without reading it.
    pub(super) fn size(&self, id: &str) -> Option<u64> {
        self.run(&["cat-file", "-s", id]).ok()?.trim().parse().ok()
    }

    pub(super) fn objects(&self) -> Result<Objects> {
        let mut child = self
            .command(&["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(cannot_run)?;
        let output = child.stdout.take().map(BufReader::new);
        Ok(Objects { child, output })
    }
}

/// Splits git's lines of the form `FIELD FIELD<tab>PATH` into their fields and their path.
fn listed(listing: &str) -> impl Iterator<Item = (Vec<&str>, &str)> {
    listing.split('\0').filter_map(|line| {
        let (fields, path) = line.split_once('\t')?;
        Some((fields.split(' ').collect(), path))
    })
}

/// One `git cat-file` process, which serves every file of a commit.
pub(super) struct Objects {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
}

impl Objects {
    pub fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let (Some(input), Some(output)) = (&mut self.child.stdin, &mut self.output) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{id}")?;

        // The answer is `ID blob SIZE`, the bytes and a newline; or else `ID missing`.
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).unwrap_or_default();
        let Ok(size) = size.parse::<u64>() else {
            return Err(io::Error::other(
                "this partial clone lacks it; clone without `--filter`",
            ));
        };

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
