//! Byte spans in a file, and the lines and columns they stand for.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Lines and characters are counted once for each block of this many bytes. Finding a position
/// then reads a few blocks at most, even in a large file that is all one line.
const BLOCK: usize = 4096;

/// The text of one file, which can turn a byte offset into a line and a column.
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

    /// The sum of `count` over the blocks before each block, and then over all of them.
    fn totals(&self, count: impl Fn(Range<usize>) -> usize) -> Vec<usize> {
        let mut totals = vec![0];
        let mut total = 0;
        for index in 0..self.text.len().div_ceil(BLOCK) {
            total += count(self.block(index));
            totals.push(total);
        }
        totals
    }

    /// A block may end inside a character, so this counts the bytes that start one.
    fn count_characters(&self, range: Range<usize>) -> usize {
        let starts_character = |byte: &&u8| **byte & 0b1100_0000 != 0b1000_0000;
        let bytes = &self.text.as_bytes()[range];
        if bytes.is_ascii() {
            return bytes.len();
        }
        bytes.iter().filter(starts_character).count()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let totals = self
            .characters
            .get_or_init(|| self.totals(|block| self.count_characters(block)));
        let block = offset / BLOCK;
        totals[block] + self.count_characters(block * BLOCK..offset)
    }

    fn characters_between(&self, start: usize, end: usize) -> usize {
        if end - start <= BLOCK {
            self.count_characters(start..end)
        } else {
            self.characters_before(end) - self.characters_before(start)
        }
    }

    /// The last byte of each line break in `range`: LF, CRLF or CR.
    fn breaks(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let bytes = self.text.as_bytes();
        let start = range.start;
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
        let block = offset / BLOCK;
        self.line_breaks()[block] + self.count_breaks(block * BLOCK..offset)
    }

    /// Where the line after that many breaks starts, or else the end of the text.
    fn line_start(&self, breaks: usize) -> usize {
        if breaks == 0 {
            return 0;
        }
        let totals = self.line_breaks();
        let next_block = totals.partition_point(|&total| total < breaks);
        if next_block == totals.len() {
            return self.text.len();
        }

        let block = next_block - 1;
        let earlier_in_block = breaks - totals[block] - 1;
        match self.breaks(self.block(block)).nth(earlier_in_block) {
            Some(last_break) => last_break + 1,
            None => self.text.len(),
        }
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
        let start = self.line_start(breaks);
        let line = &self.text[start..self.line_start(breaks + 1)];
        start..start + line.trim_end_matches(['\r', '\n']).len()
    }
}

/// A place in a file, for people as a span and for programs as a pointer.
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
        let line_end = self.file.line_around(self.span.start).end;
        let end = self.span.end.min(line_end).max(self.span.start);
        self.file.position(end)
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

    /// Runs of one piece each, with lengths that put line breaks at the edges of blocks.
    fn text() -> impl Strategy<Value = String> {
        let piece = prop::sample::select(vec!["a", "订", "\n", "\r\n", "\r"]);
        let times = prop::sample::select(vec![1, 2, BLOCK / 2, BLOCK - 1, BLOCK]);
        let run = (piece, times).prop_map(|(piece, times)| piece.repeat(times));
        prop::collection::vec(run, 0..5).prop_map(|runs| runs.concat())
    }

    fn compare_with_a_plain_count(text: &str) {
        let file = SourceFile::new(String::new(), PathBuf::new(), text.to_owned());
        let mut expected = Position { line: 1, column: 1 };
        let mut line_start = 0;
        for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
            let is_near_edge = (at + 3) % BLOCK < 7;
            if is_near_edge || at % 499 == 0 || at == text.len() {
                let rest = &text[line_start..];
                let line_end = line_start + rest.find(['\r', '\n']).unwrap_or(rest.len());
                assert_eq!(file.position(at), expected);
                assert_eq!(file.line_around(at), line_start..line_end);
            }

            expected.column += 1;
            if c == '\n' || (c == '\r' && !text[at..].starts_with("\r\n")) {
                expected.line += 1;
                expected.column = 1;
                line_start = at + 1;
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn positions_agree_with_a_plain_count(text in text()) {
            compare_with_a_plain_count(&text);
        }
    }
}
