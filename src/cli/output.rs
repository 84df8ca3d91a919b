//! Results go to standard output, and all else to standard error. Files are written whole or not
//! at all.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use acc_reach::internal::{Diagnostic, Failure, Result, inert};
use tempfile::NamedTempFile;

use super::snippet::{self, Screen};

const BUFFER_BYTES: usize = 64 << 10;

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
    if !stream.is_terminal() {
        return Screen {
            has_colour: false,
            columns: None,
        };
    }
    let refuses_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    Screen {
        has_colour: !refuses_colour && !is_dumb,
        columns: terminal_size::terminal_size().map(|(width, _)| width.0.into()),
    }
}

pub fn print(result: &str) -> Result<()> {
    print_with(|out| out.write_all(result.as_bytes()))
}

/// A reader that stops early, as `head` does, is no failure, and leaves the exit code to the
/// answer.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(
            format!("cannot write the output: {error}"),
            "free some space, or send it elsewhere",
        )),
        _ => Ok(()),
    }
}

fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    write(&mut out)?;
    out.flush()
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

/// A file that waits beside the place that it will take.
struct Staged {
    file: NamedTempFile,
    place: PathBuf,
}

fn temporary_beside(path: &Path) -> io::Result<Staged> {
    let place = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = place.parent().unwrap_or(&place);
    std::fs::create_dir_all(folder)?;

    let mut builder = tempfile::Builder::new();
    // A temporary file would otherwise be private to its owner.
    #[cfg(unix)]
    builder.permissions(match path.metadata() {
        Ok(existing) => existing.permissions(),
        Err(_) => std::os::unix::fs::PermissionsExt::from_mode(0o666),
    });
    let file = builder.tempfile_in(folder)?;
    Ok(Staged { file, place })
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::new(
        format!("cannot write {}: {error}", path.display()),
        "check the folder, its permissions and the disk",
    )
}

/// Files that are each written beside their places first, so that a full disk changes none of them.
#[derive(Default)]
pub struct Files {
    staged: Vec<Staged>,
}

impl Files {
    pub fn add(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let fail = |error: io::Error| cannot_write(path, &error);
        if path.exists() && !path.is_file() {
            // A device or a pipe cannot be replaced, only written to.
            return buffered(File::create(path).map_err(fail)?, write).map_err(fail);
        }
        let staged = temporary_beside(path).map_err(fail)?;
        buffered(staged.file.as_file(), write).map_err(fail)?;
        self.staged.push(staged);
        Ok(())
    }

    pub fn put_in_place(self) -> Result<()> {
        for Staged { file, place } in self.staged {
            if let Err(failed) = file.persist(&place) {
                return Err(cannot_write(&place, &failed.error));
            }
        }
        Ok(())
    }
}

pub fn write_files<'a>(texts: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Result<()> {
    let mut files = Files::default();
    for (path, text) in texts {
        files.add(path, |out| out.write_all(text.as_bytes()))?;
    }
    files.put_in_place()
}

/// The file that `--output` names; none for standard output.
pub fn named_file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|path| *path != Path::new("-"))
}

pub fn print_or_write(path: Option<&Path>, result: &str) -> Result<()> {
    match named_file(path) {
        Some(path) => write_files([(path, result)]),
        None => print(result),
    }
}
