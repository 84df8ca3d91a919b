//! The one thread that uses a ledger's database.
//!
//! It runs a group of the waiting jobs as one transaction, so that they share its lock and its wait
//! for the disk. No job's outcome is told before that transaction is committed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::job::{Job, Lane, line_up};
use super::store::{Fault, Outlasts, Sql, Store};
use super::work::Work;
use crate::diagnostic::Failure;

/// A group ends at this many jobs, or after this time. More would keep other processes waiting, and save little.
const MAX_GROUP: usize = 128;
const GROUP_TIME: Duration = Duration::from_millis(50);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Writer {
    pub store: Box<dyn Store>,
    pub arrivals: Receiver<Job>,
    /// What each transaction does first.
    pub prelude: fn(&mut Work<'_>) -> Sql<()>,
    /// Words a fault for the user.
    pub explain: Box<dyn Fn(&Fault) -> Failure + Send>,
    pub waiting: Vec<Job>,
}

impl Writer {
    /// Runs until the ledger is dropped, and each job has had its turn.
    pub fn run(mut self) {
        let mut is_down = false;
        loop {
            let pause = if self.waiting.is_empty() {
                self.store.pulse().unwrap_or(Duration::MAX)
            } else if is_down {
                RETRY_PAUSE
            } else {
                Duration::ZERO
            };
            let mut is_dropped = false;
            match self.arrivals.recv_timeout(pause) {
                Ok(job) => self.waiting.push(job),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) if self.waiting.is_empty() => return,
                Err(RecvTimeoutError::Disconnected) => is_dropped = true,
            }
            self.waiting.extend(self.arrivals.try_iter());
            line_up(&mut self.waiting);

            is_down = false;
            if let Err(outage) = self.run_group() {
                self.fail_all(&outage);
                is_down = true;
            }
            if is_down && is_dropped {
                return;
            }
        }
    }

    /// An error is an outage.
    fn run_group(&mut self) -> Sql<()> {
        let size = self.waiting.len().min(MAX_GROUP);
        match self.commit_first(size) {
            Err(Fault::Statement(_)) => self.run_singly(size),
            outcome => outcome,
        }
    }

    /// One job's fault must not fail the others.
    fn run_singly(&mut self, count: usize) -> Sql<()> {
        for _ in 0..count {
            match self.commit_first(1) {
                Err(fault @ Fault::Statement(_)) => {
                    let mut job = self.waiting.remove(0);
                    job.task.tell(Err((self.explain)(&fault)));
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Those that queued meanwhile fail too, so that none waits for a second timeout.
    fn fail_all(&mut self, outage: &Fault) {
        self.waiting.extend(self.arrivals.try_iter());
        for job in &mut self.waiting {
            job.task.tell(Err((self.explain)(outage)));
        }
        self.waiting.retain(|job| job.lane == Lane::Record);
    }

    /// Commits the first jobs, `most` at most, and tells them so. After a fault, all still wait.
    fn commit_first(&mut self, most: usize) -> Sql<()> {
        let panicked = |_| Err(Fault::Statement("a step panicked".to_owned()));
        let outcome = catch_unwind(AssertUnwindSafe(|| self.transact(most)));
        let outcome = outcome.unwrap_or_else(panicked);
        let done = outcome.inspect_err(|_| self.store.roll_back())?;
        for mut job in self.waiting.drain(..done) {
            job.task.tell(Ok(()));
        }
        Ok(())
    }

    /// How many jobs it ran.
    fn transact(&mut self, most: usize) -> Sql<usize> {
        let group = &mut self.waiting[..most];
        let outlasts = group.iter().map(|job| job.outlasts).max();
        let clock = self.store.begin(outlasts.unwrap_or(Outlasts::Crash))?;
        let mut work = Work::new(&mut *self.store, clock);
        (self.prelude)(&mut work)?;

        let began = Instant::now();
        let mut done = 0;
        for job in group {
            job.task.run(&mut work)?;
            done += 1;
            if began.elapsed() > GROUP_TIME {
                break;
            }
        }
        self.store.commit()?;
        Ok(done)
    }
}
