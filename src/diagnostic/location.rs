//! Byte spans in a file, and the lines and columns they stand for.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Lines and characters are counted once per block of this many bytes, so positions stay cheap in any file.
const BLOCK: usize = 4096;

pub struct SourceFile {
    /// What the user is shown: a relative path, `REV:path` or `<stdin>`.
    pub name: String,
    /// Absolute, with symbolic links left as they are.
    pub path: PathBuf,
    pub text: String,
    /// Totals up to the start of each block, and up to the end.
    line_breaks: OnceLock<Vec<usize>>,
    characters: OnceLock<Vec<usize>>,
}

/// Counted from 1; columns are in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl SourceFile {
    pub fn new(name: String, path: PathBuf, text: String) -> Arc<SourceFile> {
        Arc::new(SourceFile {
            name,
            path,
            text,
            line_breaks: OnceLock::new(),
            characters: OnceLock::new(),
        })
    }

    fn block(&self, index: usize) -> Range<usize> {
        index * BLOCK..self.text.len().min((index + 1) * BLOCK)
    }

    fn totals(&self, count: impl Fn(Range<usize>) -> usize) -> Vec<usize> {
        let totals = (0..self.text.len().div_ceil(BLOCK)).scan(0, |total, index| {
            *total += count(self.block(index));
            Some(*total)
        });
        std::iter::once(0).chain(totals).collect()
    }

    fn count_characters(&self, range: Range<usize>) -> usize {
        self.text.as_bytes()[range]
            .iter()
            .filter(|byte| **byte & 0xC0 != 0x80)
            .count()
    }

    fn characters_between(&self, start: usize, end: usize) -> usize {
        if end - start <= BLOCK {
            return self.count_characters(start..end);
        }
        let totals = self
            .characters
            .get_or_init(|| self.totals(|block| self.count_characters(block)));
        let before = |at: usize| totals[at / BLOCK] + self.count_characters(at / BLOCK * BLOCK..at);
        before(end) - before(start)
    }

    /// The last byte of each line break in `range`: LF, CRLF or CR.
    fn breaks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let (bytes, start) = (self.text.as_bytes(), range.start);
        let found = memchr::memchr2_iter(b'\n', b'\r', &bytes[range]).map(move |at| start + at);
        found.filter(|&at| !bytes[at..].starts_with(b"\r\n"))
    }

    fn count_breaks(&self, range: Range<usize>) -> usize {
        let bytes = &self.text.as_bytes()[range.clone()];
        // Counting one byte is several times faster than visiting each match.
        if memchr::memchr(b'\r', bytes).is_some() {
            self.breaks(range).count()
        } else {
            memchr::memchr_iter(b'\n', bytes).count()
        }
    }

    fn line_breaks(&self) -> &[usize] {
        self.line_breaks
            .get_or_init(|| self.totals(|block| self.count_breaks(block)))
    }

    fn breaks_before(&self, offset: usize) -> usize {
        self.line_breaks()[offset / BLOCK] + self.count_breaks(offset / BLOCK * BLOCK..offset)
    }

    /// Where the line after that many breaks starts, or else the end of the text.
    fn line_start(&self, breaks: usize) -> usize {
        let totals = self.line_breaks();
        let Some(block) = totals
            .partition_point(|&total| total < breaks)
            .checked_sub(1)
        else {
            return 0;
        };
        let last = (block + 1 < totals.len()).then(|| {
            self.breaks(self.block(block))
                .nth(breaks - totals[block] - 1)
        });
        last.flatten().map_or(self.text.len(), |at| at + 1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let breaks = self.breaks_before(offset);
        Position {
            line: 1 + breaks,
            column: 1 + self.characters_between(self.line_start(breaks), offset),
        }
    }

    /// The bytes of the line that holds `offset`, without its line break.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let breaks = self.breaks_before(offset.min(self.text.len()));
        let (start, end) = (self.line_start(breaks), self.line_start(breaks + 1));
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
        Location {
            file: file.clone(),
            span: start..file.text.ceil_char_boundary(start + 1),
            pointer: String::new(),
        }
    }

    pub fn start(&self) -> Position {
        self.file.position(self.span.start)
    }

    /// Where the span ends, or its first line does.
    pub fn end(&self) -> Position {
        self.file.position(
            self.span
                .end
                .min(self.file.line_around(self.span.start).end)
                .max(self.span.start),
        )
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn positions_agree_with_a_plain_count(
            runs in prop::collection::vec((prop::sample::select(vec!["a", "订", "\n", "\r\n", "\r"]), prop::sample::select(vec![1, 2, BLOCK / 2, BLOCK - 1, BLOCK])), 0..5),
        ) {
            let text: String = runs.iter().map(|(piece, times)| piece.repeat(*times)).collect();
            let file = SourceFile::new(String::new(), PathBuf::new(), text.clone());
            let (mut expected, mut start) = (Position { line: 1, column: 1 }, 0);
            for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
                if (at + 3) % BLOCK < 7 || at % 499 == 0 || at == text.len() {
                    let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
                    prop_assert_eq!((file.position(at), file.line_around(at)), (expected, start..end));
                }
                expected.column += 1;
                if c == '\n' || (c == '\r' && !text[at..].starts_with("\r\n")) {
                    (expected, start) = (Position { line: expected.line + 1, column: 1 }, at + 1);
                }
            }
        }
    }
}
