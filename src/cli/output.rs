//! Results go to standard output, all else to standard error, and files are written whole or not at all.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use acc_reach::internal::{Diagnostic, Failure, Result, inert};
use tempfile::NamedTempFile;

use super::snippet::{self, Screen};

/// The process's exit code, from 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine,
    No,
    CouldNotRun,
    Hold,
}

impl Exit {
    pub fn no_if(is_no: bool) -> Exit {
        if is_no { Exit::No } else { Exit::Fine }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

pub fn screen(stream: &impl IsTerminal) -> Screen {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let wants_colour =
        !is_set("NO_COLOR") && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let size = stream
        .is_terminal()
        .then(terminal_size::terminal_size)
        .flatten();
    Screen {
        has_colour: stream.is_terminal() && wants_colour,
        columns: size.map(|(width, _)| width.0.into()),
    }
}

/// A reader that stops early, as `head` does, is no failure, and leaves the exit code to the answer.
pub fn print(result: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(result.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(
            format!("cannot write the output: {error}"),
            "free some space, or send it elsewhere",
        )),
        _ => Ok(()),
    }
}

fn to_stderr(text: &str) {
    _ = io::stderr().lock().write_all(text.as_bytes());
}

pub fn say(line: &str) {
    to_stderr(&(inert(line) + "\n"));
}

pub fn complain(failure: &Failure) {
    to_stderr(&snippet::failure(failure, screen(&io::stderr())));
}

pub fn show_findings(findings: &[Diagnostic]) {
    to_stderr(&snippet::findings(findings, screen(&io::stderr())));
}

fn stage(path: &Path, text: &str) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // A device or a pipe cannot be replaced, only written to.
        return std::fs::write(path, text).map(|()| None);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(existing.map_or_else(
        || std::os::unix::fs::PermissionsExt::from_mode(0o666),
        |file| file.permissions(),
    ));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(Some((file, path)))
}

/// Writes every file beside its place first, so that a full disk changes none of them.
pub fn write_files<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Result<()> {
    let fail = |path: &Path, error: &io::Error| {
        Failure::new(
            format!("cannot write {}: {error}", path.display()),
            "check the folder, its permissions and the disk",
        )
    };
    let staged: Result<Vec<_>> = files
        .into_iter()
        .map(|(path, text)| stage(path, text).map_err(|error| fail(path, &error)))
        .collect();
    staged?.into_iter().flatten().try_for_each(|(file, path)| {
        file.persist(&path)
            .map(drop)
            .map_err(|error| fail(&path, &error.error))
    })
}

pub fn print_or_write(path: Option<&Path>, result: &str) -> Result<()> {
    path.filter(|path| *path != Path::new("-"))
        .map_or_else(|| print(result), |path| write_files([(path, result)]))
}
