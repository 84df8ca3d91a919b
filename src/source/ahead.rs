//! Lets a parser run ahead of the tree builder, on a thread of its own.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SendError};
use std::thread;

use crate::diagnostic::Result;
use crate::threads;

/// A smaller file is read before a thread would pay off.
const LARGE_FILE: usize = 256 << 10;
const BATCH: usize = 4096;
const BATCHES_AHEAD: usize = 4;

/// How many specs are being read right now, as two are for a diff.
static READING: AtomicUsize = AtomicUsize::new(0);

/// Counts one spec as being read, for as long as it lives.
pub(super) struct Reading(());

impl Reading {
    pub fn start() -> Reading {
        READING.fetch_add(1, Ordering::Relaxed);
        Reading(())
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        READING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Whether some core is reading no spec. If none is, a second thread only adds
/// the cost of handing events over.
pub(super) fn has_idle_core() -> bool {
    READING.load(Ordering::Relaxed).max(1) < threads::cores()
}

/// Gives each event of a file of that many bytes to `build`, in order, until it fails.
pub(super) fn feed<T: Send>(
    bytes: usize,
    events: &mut (impl Iterator<Item = T> + Send),
    mut build: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    if bytes >= LARGE_FILE
        && has_idle_core()
        && let Ok(outcome) = feed_from_thread(events, &mut build)
    {
        return outcome;
    }
    for event in events {
        build(event)?;
    }
    Ok(())
}

/// The outer error is a thread that could not start. No event has been taken then.
fn feed_from_thread<T: Send>(
    events: &mut (impl Iterator<Item = T> + Send),
    build: &mut impl FnMut(T) -> Result<()>,
) -> io::Result<Result<()>> {
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel::<Vec<T>>(BATCHES_AHEAD);
        thread::Builder::new().spawn_scoped(scope, move || {
            send_batches(events, |batch| sender.send(batch))
        })?;

        // Returning drops the receiver, which stops the parser.
        for batch in receiver {
            for event in batch {
                if let Err(failure) = build(event) {
                    return Ok(Err(failure));
                }
            }
        }
        Ok(Ok(()))
    })
}

/// Runs `work` while another thread makes `events`, which wait in memory until it asks for them.
///
/// None if that thread could not start.
pub(super) fn meanwhile<T: Send, R>(
    mut events: impl Iterator<Item = T> + Send,
    work: impl FnOnce(&mut dyn Iterator<Item = T>) -> Option<R>,
) -> Option<R> {
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel::<Vec<T>>();
        let make = move || send_batches(&mut events, |batch| sender.send(batch));
        thread::Builder::new().spawn_scoped(scope, make).ok()?;
        work(&mut receiver.into_iter().flatten())
    })
}

fn send_batches<T>(
    events: &mut impl Iterator<Item = T>,
    send: impl Fn(Vec<T>) -> Result<(), SendError<Vec<T>>>,
) {
    loop {
        let mut batch: Vec<T> = Vec::with_capacity(BATCH);
        batch.extend(events.take(BATCH));
        let is_last = batch.len() < BATCH;
        if send(batch).is_err() || is_last {
            return;
        }
    }
}
