//! The credentials that an API may echo, and that a model must not read.

use std::collections::BTreeSet;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// A shorter token is more likely to be a word than a secret, and hiding it would mangle responses.
const SHORTEST: usize = 8;
/// The most bytes that one byte of a secret takes when it is escaped: `\\u002F`, in UTF-16.
const WIDEST_SPELLING: usize = 14;
const MARK: &str = "[redacted]";

#[derive(Clone, Default)]
pub(super) struct Secrets {
    tokens: BTreeSet<String>,
}

impl Secrets {
    /// Adds a value and each token in it, such as the `abc` of `Bearer abc` or of `sid=abc; a=b`.
    pub fn add(&mut self, value: &str) {
        self.add_tokens(value);
        if let Some((scheme, encoded)) = value.split_once(' ')
            && scheme.eq_ignore_ascii_case("basic")
            && let Ok(decoded) = STANDARD.decode(encoded.trim())
        {
            self.add_tokens(&String::from_utf8_lossy(&decoded));
        }
    }

    /// Adds the values of a `Cookie` header. A name such as `language` is no secret.
    pub fn add_cookies(&mut self, header: &str) {
        for cookie in header.split(';') {
            self.add_tokens(
                cookie
                    .split_once('=')
                    .map_or(cookie, |(_, value)| value)
                    .trim(),
            );
        }
    }

    fn add_tokens(&mut self, value: &str) {
        let mut tokens = Vec::new();
        for word in value.split([' ', '\t', ';', ',']) {
            tokens.push(word);
            tokens.extend(word.split(['=', ':', '&', '"']));
        }
        // A passphrase is made of short words.
        if tokens.iter().all(|token| token.len() < SHORTEST) {
            tokens.push(value);
        }
        tokens.retain(|token| token.len() >= SHORTEST);
        self.tokens.extend(tokens.into_iter().map(str::to_owned));
    }

    /// How many bytes past a cut must be read to see a secret that lies across it.
    pub fn margin(&self) -> usize {
        let longest = self.tokens.iter().map(String::len).max();
        longest.unwrap_or_default() * WIDEST_SPELLING
    }

    /// Zero bytes are passed over, which finds a secret in UTF-16 too.
    pub fn are_in(&self, bytes: &[u8]) -> bool {
        let mut bytes = bytes.to_vec();
        bytes.retain(|byte| *byte != 0);
        !self.find(&bytes).is_empty()
    }

    pub fn redact(&self, text: &str) -> String {
        self.redact_up_to(text, text.len())
    }

    /// The start of `text`, up to the byte `cut`. A secret that starts there is redacted whole.
    pub fn redact_up_to(&self, text: &str, cut: usize) -> String {
        let cut = text.floor_char_boundary(cut);
        let mut redacted = String::new();
        let mut copied = 0;
        for Range { start, end } in self.find(text.as_bytes()) {
            if start >= cut {
                break;
            }
            // One that overlaps the last only makes that longer.
            if start >= copied {
                redacted += text.get(copied..start).unwrap_or_default();
                redacted += MARK;
            }
            copied = copied.max(end);
        }
        redacted + text.get(copied..cut).unwrap_or_default()
    }

    /// Where each secret stands, plain or escaped, in order.
    fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for token in &self.tokens {
            for start in memchr::memmem::find_iter(bytes, token) {
                found.push(start..start + token.len());
            }
            let first = token.bytes().next().unwrap_or_default();
            for start in memchr::memchr3_iter(first, b'\\', b'%', bytes) {
                if let Some(length) = escaped_length(&bytes[start..], token) {
                    found.push(start..start + length);
                }
            }
        }
        found.sort_by_key(|range| range.start);
        found
    }
}

/// How many bytes at the start of `bytes` spell `token`, with any of its characters escaped.
fn escaped_length(bytes: &[u8], token: &str) -> Option<usize> {
    let mut rest = bytes;
    for character in token.chars() {
        let mut buffer = [0; 4];
        let plain = character.encode_utf8(&mut buffer).as_bytes();
        rest = after_json_escape(rest, character)
            .or_else(|| after_percent_encoding(rest, plain))
            .or_else(|| rest.strip_prefix(plain))?;
    }
    Some(bytes.len() - rest.len())
}

/// As in `\/` and `\u002f`, and `\\/` for JSON in a JSON string.
fn after_json_escape(bytes: &[u8], character: char) -> Option<&[u8]> {
    if character == '\\' {
        return bytes.strip_prefix(br"\\");
    }
    if let [escaped @ (b'/' | b'"'), rest @ ..] = after_backslashes(bytes)? {
        return (char::from(*escaped) == character).then_some(rest);
    }
    let mut rest = bytes;
    for unit in character.encode_utf16(&mut [0; 2]) {
        rest = after_hex(after_backslashes(rest)?.strip_prefix(b"u")?, 4, *unit)?;
    }
    Some(rest)
}

fn after_backslashes(bytes: &[u8]) -> Option<&[u8]> {
    let count = bytes
        .iter()
        .take(3)
        .take_while(|byte| **byte == b'\\')
        .count();
    (count > 0).then(|| &bytes[count..])
}

/// As in `%2F`, and `%252F` for a URL in a query. A form swaps `+` and space.
fn after_percent_encoding<'a>(bytes: &'a [u8], plain: &[u8]) -> Option<&'a [u8]> {
    if let (b" " | b"+", [b' ' | b'+', rest @ ..]) = (plain, bytes) {
        return Some(rest);
    }
    let mut rest = bytes;
    for byte in plain {
        let digits_after = |lead: &[u8]| after_hex(rest.strip_prefix(lead)?, 2, u16::from(*byte));
        rest = digits_after(b"%25").or_else(|| digits_after(b"%"))?;
    }
    Some(rest)
}

fn after_hex(bytes: &[u8], digits: usize, wanted: u16) -> Option<&[u8]> {
    let (hex, rest) = bytes.split_at_checked(digits)?;
    let number = u16::from_str_radix(str::from_utf8(hex).ok()?, 16).ok()?;
    (number == wanted).then_some(rest)
}
