//! Writes a JSON list of tools a few at a time, since a whole list may not fit in memory.

use std::io::{self, Write};
use std::slice::Chunks;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Serializer, Value};

use super::rendered::{Losses, Tally};
use crate::exposure::Offer;
use crate::value;

/// How many tools are made at once, on all threads together.
const BATCH: usize = 256;
/// One vast tool can take several megabytes.
const BATCH_IF_VAST: usize = 32;

/// The indented JSON around a list's entries.
pub(super) struct Frame {
    head: String,
    /// What stands between two entries.
    separator: String,
    tail: String,
}

/// One tool, written out.
pub(super) struct Written {
    pub indented: Vec<u8>,
    /// The length of its compact form.
    pub size: usize,
    pub losses: Losses,
}

/// A list whose head is written, and whose tail is not.
pub(super) struct OpenList<'a> {
    frame: &'a Frame,
    out: &'a mut dyn Write,
    tally: Tally,
}

/// The groups of tools that are in memory together.
pub(super) fn batches<'o, 'a>(offers: &'o [Offer<'a>]) -> Chunks<'o, Offer<'a>> {
    let is_vast = |offer: &Offer<'_>| offer.contract.terms.offered_schema().is_vast();
    if offers.iter().any(is_vast) {
        offers.chunks(BATCH_IF_VAST)
    } else {
        offers.chunks(BATCH)
    }
}

impl Frame {
    /// `wrap` puts entries into a document, as its last list.
    pub fn around(offers: &[Offer<'_>], wrap: impl Fn(Vec<Value>) -> Value) -> Frame {
        // Two nulls stand in for the entries. Only brackets follow them, so they are the last two
        // times that the word occurs, and cutting there leaves the head, separator and tail.
        let stand_ins = if offers.is_empty() { 0 } else { 2 };
        let text = value::pretty(&wrap(vec![Value::Null; stand_ins]));
        let mut pieces = text.rsplitn(stand_ins + 1, "null").map(str::to_owned);
        Frame {
            tail: pieces.next().unwrap_or_default(),
            separator: pieces.next().unwrap_or_default(),
            head: pieces.next().unwrap_or_default(),
        }
    }

    /// `entry` as it stands in this frame.
    pub fn indent(&self, entry: &impl Serialize, size: usize) -> Vec<u8> {
        let mut formatter = PrettyFormatter::new();
        // The separator ends with an entry's indent, of two spaces for each level.
        let depth = self.separator.matches("  ").count();
        let mut text = Vec::with_capacity(2 * size);
        // Neither a sink nor memory refuses a write, and each key is a string.
        for _ in 0..depth {
            _ = formatter.begin_array(&mut io::sink());
        }
        _ = entry.serialize(&mut Serializer::with_formatter(&mut text, formatter));
        text
    }

    pub fn written(&self, entry: &impl Serialize, losses: Losses) -> Written {
        let mut counter = Counter::default();
        _ = serde_json::to_writer(&mut counter, entry);
        Written {
            indented: self.indent(entry, counter.bytes),
            size: counter.bytes,
            losses,
        }
    }

    pub fn open<'a>(&'a self, out: &'a mut dyn Write) -> io::Result<OpenList<'a>> {
        out.write_all(self.head.as_bytes())?;
        Ok(OpenList {
            frame: self,
            out,
            tally: Tally::default(),
        })
    }
}

impl OpenList<'_> {
    pub fn add(&mut self, entry: Written) -> io::Result<()> {
        if !self.tally.sizes.is_empty() {
            self.out.write_all(self.frame.separator.as_bytes())?;
        }
        self.tally.sizes.push(entry.size);
        self.tally.losses.merge(entry.losses);
        self.out.write_all(&entry.indented)
    }

    /// Adds an entry for each offer, in order. They are made in parallel.
    pub fn add_each(
        &mut self,
        offers: &[Offer<'_>],
        make: impl Fn(&Offer<'_>) -> Written + Sync,
    ) -> io::Result<()> {
        for batch in batches(offers) {
            let entries: Vec<Written> = batch.par_iter().map(&make).collect();
            for entry in entries {
                self.add(entry)?;
            }
        }
        Ok(())
    }

    pub fn close(self) -> io::Result<Tally> {
        self.out.write_all(self.frame.tail.as_bytes())?;
        Ok(self.tally)
    }
}

/// Counts what is written to it.
#[derive(Default)]
struct Counter {
    bytes: usize,
}

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
