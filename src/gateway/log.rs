//! What the operator is told, on standard error. No line holds an argument, a token or a secret.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use url::Url;

use crate::text;

const MAX_QUEUED_LINES: usize = 16_384;
/// Lines that come within this time are written together.
const GATHERING: Duration = Duration::from_millis(5);
const LAST_WAIT: Duration = Duration::from_secs(2);

/// Set once a thread of its own does the writing.
static QUEUE: OnceLock<SyncSender<String>> = OnceLock::new();
static UNWRITTEN: AtomicU64 = AtomicU64::new(0);
pub(super) static DROPPED_LINES: AtomicU64 = AtomicU64::new(0);
pub(super) static FAULTS: AtomicU64 = AtomicU64::new(0);

pub(super) fn note(line: &str) {
    enqueue(text::inert(line));
}

fn enqueue(mut line: String) {
    line.push('\n');
    let Some(queue) = QUEUE.get() else {
        return write(&line);
    };
    UNWRITTEN.fetch_add(1, Ordering::SeqCst);
    if queue.try_send(line).is_err() {
        UNWRITTEN.fetch_sub(1, Ordering::SeqCst);
        DROPPED_LINES.fetch_add(1, Ordering::Relaxed);
    }
}

/// One line of JSON, less its null fields.
pub(super) fn event(mut fields: Value) {
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    // JSON has escapes of its own for what a terminal or a CI runner could act on.
    let json = serde_json::to_string(&fields).unwrap_or_default();
    let mut line = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c == '#' || text::is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}') {
            for unit in c.encode_utf16(&mut [0; 2]) {
                line += &format!("\\u{unit:04x}");
            }
        } else {
            line.push(c);
        }
    }
    enqueue(line);
}

pub(super) fn fault(line: &str) {
    FAULTS.fetch_add(1, Ordering::Relaxed);
    note(&format!("error: {line}"));
}

/// A URL without its path and query, which may hold a key.
pub(super) fn server_of(url: &str) -> String {
    Url::parse(url).map_or(String::new(), |url| url.origin().ascii_serialization())
}

/// From here on, a standard error that nobody reads loses lines, and holds no call up.
pub(super) fn write_in_background() {
    let (queue, lines) = sync_channel(MAX_QUEUED_LINES);
    let writer = std::thread::Builder::new().spawn(move || keep_writing(&lines));
    if writer.is_ok() {
        _ = QUEUE.set(queue);
    }
}

/// Gives the lines that are queued a moment to be written, before the process ends.
pub(super) fn flush() {
    let began = Instant::now();
    while UNWRITTEN.load(Ordering::SeqCst) > 0 && began.elapsed() < LAST_WAIT {
        std::thread::sleep(GATHERING);
    }
}

fn keep_writing(lines: &Receiver<String>) {
    while let Ok(first) = lines.recv() {
        let mut gathered = vec![first];
        gathered.extend(lines.try_iter().take(MAX_QUEUED_LINES));
        write(&gathered.concat());
        UNWRITTEN.fetch_sub(gathered.len() as u64, Ordering::SeqCst);
        std::thread::sleep(GATHERING);
    }
}

/// A closed standard error stops no call.
fn write(lines: &str) {
    _ = std::io::stderr().lock().write_all(lines.as_bytes());
}
