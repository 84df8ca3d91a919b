//! What lasts as long as the process.

use std::sync::{Arc, PoisonError, RwLock};

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::edition::Edition;
use super::metrics::Metrics;

pub(super) struct Service {
    edition: RwLock<Arc<Edition>>,
    pub metrics: Metrics,
    /// Requests and calls, which run to their ends before the process does.
    pub work: TaskTracker,
    /// Cancelled once the process has been told to stop.
    pub draining: CancellationToken,
    /// Whether a null stands for an argument that is left out, as under strict schemas.
    pub is_strict: bool,
}

impl Service {
    pub fn new(edition: Edition, is_strict: bool) -> Service {
        Service {
            edition: RwLock::new(Arc::new(edition)),
            metrics: Metrics::new(),
            work: TaskTracker::new(),
            draining: CancellationToken::new(),
            is_strict,
        }
    }

    pub fn edition(&self) -> Arc<Edition> {
        let edition = self.edition.read();
        edition.unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn replace(&self, new: Edition) {
        let mut edition = self.edition.write().unwrap_or_else(PoisonError::into_inner);
        let old = std::mem::replace(&mut *edition, Arc::new(new));
        // Taking a large project apart takes a while, and requests wait for this lock.
        drop(edition);
        drop(old);
    }
}
