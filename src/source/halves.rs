//! Where to cut a large YAML file, so that two threads can each parse a part.
//!
//! The parser takes two thirds of the time for such a file. A cut is made before a top-level key,
//! such as `components:`. Such a line may also stand inside a quoted text, and an alias may need an
//! anchor from the other half. One of the halves is then invalid, and the file is read as a whole.

/// A smaller file is parsed before a second thread would pay off.
const LARGE_FILE: usize = 1 << 20;

/// The start of the line to cut before; none if no key is near enough to the middle.
pub(super) fn middle(text: &str) -> Option<usize> {
    if text.len() < LARGE_FILE {
        return None;
    }
    // One thread parses the first half and builds the whole tree, so that half is best the smaller.
    let earliest = text.len() / 5;
    let latest = text.len() / 5 * 3;
    let ideal = text.len() / 5 * 2;

    let bytes = text.as_bytes();
    let mut candidates = Vec::new();
    for line_break in memchr::memchr_iter(b'\n', &bytes[earliest..latest]) {
        let start = earliest + line_break + 1;
        if starts_with_key(&bytes[start..]) {
            candidates.push(start);
        }
    }
    candidates.into_iter().min_by_key(|at| at.abs_diff(ideal))
}

/// Whether a line is a word and a colon, and no more.
fn starts_with_key(line: &[u8]) -> bool {
    if !line.first().is_some_and(u8::is_ascii_alphabetic) {
        return false;
    }
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'-';
    let after_word = &line[line.iter().take_while(is_in_word).count()..];
    after_word.starts_with(b":\n") || after_word.starts_with(b":\r\n")
}

/// Whether the text before a file's top mapping leaves it at the margin, and has no directive such
/// as `%TAG`, of which the second half would not know.
pub(super) fn is_plain_preamble(text: &str) -> bool {
    (text.is_empty() || text.ends_with('\n')) && !text.contains('%')
}
