//! Lets a parser run ahead of the tree builder, on a thread of its own.

use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use crate::diagnostic::Result;

/// A smaller file is read before a thread would pay off.
const LARGE_FILE: usize = 256 << 10;
const BATCH: usize = 4096;
const BATCHES_AHEAD: usize = 4;

/// Gives each event of a file of that many bytes to `build`, in order, until it fails.
pub(super) fn feed<T: Send>(
    bytes: usize,
    events: &mut (impl Iterator<Item = T> + Send),
    mut build: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    if bytes >= LARGE_FILE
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
        thread::Builder::new().spawn_scoped(scope, move || send_batches(events, &sender))?;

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

fn send_batches<T>(events: &mut impl Iterator<Item = T>, sender: &SyncSender<Vec<T>>) {
    loop {
        let mut batch: Vec<T> = Vec::with_capacity(BATCH);
        batch.extend(events.take(BATCH));
        let is_last = batch.len() < BATCH;
        if sender.send(batch).is_err() || is_last {
            return;
        }
    }
}
