//! Which of one spec's shared schemas were found identical to another spec's, and which not.
//!
//! Without this, each tool would compare the schemas that they all share again.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

/// Whether descriptions, defaults and the like count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Annotations {
    Compared,
    Ignored,
}

pub(super) struct Compared {
    /// See `Definitions::serial`.
    pub serial: usize,
    are_identical: RwLock<HashMap<Pair, bool>>,
}

/// One of a spec's definitions, and one of another spec's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub own: usize,
    pub other: usize,
    pub other_serial: usize,
    pub annotations: Annotations,
}

impl Default for Compared {
    fn default() -> Compared {
        static NEXT_SERIAL: AtomicUsize = AtomicUsize::new(0);
        Compared {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            are_identical: RwLock::default(),
        }
    }
}

impl Compared {
    /// None if it is not known yet.
    pub fn is_identical(&self, pair: Pair) -> Option<bool> {
        let known = self.are_identical.read();
        let known = known.unwrap_or_else(PoisonError::into_inner);
        known.get(&pair).copied()
    }

    pub fn record(&self, pair: Pair, is_identical: bool) {
        let known = self.are_identical.write();
        let mut known = known.unwrap_or_else(PoisonError::into_inner);
        known.insert(pair, is_identical);
    }
}
