//! What the operator is told, on standard error.

use std::io::Write;

use crate::text;

/// A closed standard error stops no call.
pub(super) fn note(line: &str) {
    let line = text::inert(line) + "\n";
    _ = std::io::stderr().lock().write_all(line.as_bytes());
}

pub(super) fn fault(line: &str) {
    note(&format!("error: {line}"));
}
