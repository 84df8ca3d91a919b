//! Byte spans in a file, and the lines and columns they stand for.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Characters are counted once per block of this many bytes, so columns stay cheap in a one-line file.
const BLOCK: usize = 4096;

pub struct SourceFile {
    /// What the user is shown: a relative path, `REV:path` or `<stdin>`.
    pub name: String,
    /// Absolute, with symbolic links left as they are.
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    characters_before_block: OnceLock<Vec<usize>>,
}

/// Counted from 1; columns are in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

impl SourceFile {
    pub fn new(name: String, path: PathBuf, text: String) -> Arc<SourceFile> {
        Arc::new(SourceFile {
            name,
            path,
            text,
            line_starts: OnceLock::new(),
            characters_before_block: OnceLock::new(),
        })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }

    fn characters_between(&self, start: usize, end: usize) -> usize {
        let bytes = self.text.as_bytes();
        if end - start <= BLOCK {
            return count_characters(&bytes[start..end]);
        }
        let blocks = self.characters_before_block.get_or_init(|| {
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count_characters(block);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let before = |at: usize| blocks[at / BLOCK] + count_characters(&bytes[at / BLOCK * BLOCK..at]);
        before(end) - before(start)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let line = self.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: 1 + self.characters_between(self.line_starts()[line - 1], offset) }
    }

    /// The bytes of the line that holds `offset`, without its line break.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let starts = self.line_starts();
        let next = starts.partition_point(|&start| start <= offset);
        let (start, end) = (starts[next - 1], starts.get(next).copied().unwrap_or(self.text.len()));
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }
}

#[derive(Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
    /// A JSON Pointer from the top of `file`.
    pub pointer: String,
}

impl Location {
    /// A place that no node stands for, such as that of a syntax error.
    pub fn offset(file: &Arc<SourceFile>, offset: usize) -> Location {
        let start = file.text.floor_char_boundary(offset);
        Location { file: file.clone(), span: start..file.text.ceil_char_boundary(start + 1), pointer: String::new() }
    }

    pub fn start(&self) -> Position {
        self.file.position(self.span.start)
    }

    /// Where the span ends, or its first line does.
    pub fn end(&self) -> Position {
        self.file.position(self.span.end.min(self.file.line_around(self.span.start).end).max(self.span.start))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.name, self.start().line)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
