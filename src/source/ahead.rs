//! Lets a parser run ahead of the tree builder, on a thread of its own.

use std::sync::mpsc;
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
    let threaded = (bytes >= LARGE_FILE).then(|| {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel::<Vec<T>>(BATCHES_AHEAD);
            let events = &mut *events;
            let parse = move || loop {
                let mut batch: Vec<T> = Vec::with_capacity(BATCH);
                batch.extend(events.take(BATCH));
                let is_last = batch.len() < BATCH;
                if sender.send(batch).is_err() || is_last {
                    break;
                }
            };
            thread::Builder::new().spawn_scoped(scope, parse).ok()?;
            Some(receiver.into_iter().flatten().try_for_each(&mut build))
        })
    });
    threaded
        .flatten()
        .unwrap_or_else(|| events.try_for_each(build))
}
