//! The one thread that uses a ledger's database.
//!
//! It runs the jobs that are waiting as one transaction, in order, so that they share its lock and
//! its wait for the disk. No job's outcome is told before that transaction is committed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::sync::oneshot;

use super::store::{Fault, Outlasts, Sql, Store};
use super::work::Work;
use crate::diagnostic::{Failure, Result};

/// More would keep other processes waiting, and save little.
const MAX_GROUP: usize = 128;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Some steps on the ledger, and someone who waits for their outcome.
pub(super) struct Job {
    pub outlasts: Outlasts,
    pub in_outage: InOutage,
    task: Box<dyn Task>,
}

/// What becomes of a job while the database cannot be used. Either way its fault is told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InOutage {
    Dropped,
    /// It records what has already happened, so it is run once the database is back.
    Kept,
}

trait Task: Send {
    /// It may be run again, if its transaction was rolled back.
    fn run(&mut self, work: &mut Work<'_>) -> Sql<()>;

    fn tell(&mut self, committed: Result<()>);
}

struct Steps<F, T> {
    steps: F,
    outcome: Option<T>,
    waiter: Option<oneshot::Sender<Result<T>>>,
}

impl<F, T> Task for Steps<F, T>
where
    F: FnMut(&mut Work<'_>) -> Sql<T> + Send,
    T: Send,
{
    fn run(&mut self, work: &mut Work<'_>) -> Sql<()> {
        self.outcome = Some((self.steps)(work)?);
        Ok(())
    }

    fn tell(&mut self, committed: Result<()>) {
        if let Some(waiter) = self.waiter.take() {
            let outcome = committed.and_then(|()| self.outcome.take().ok_or_else(stopped));
            _ = waiter.send(outcome);
        }
    }
}

/// The outcome of a job, to await or [wait](Pending::wait) for. The job runs either way.
#[must_use]
pub struct Pending<T>(oneshot::Receiver<Result<T>>);

impl<T> Pending<T> {
    pub fn wait(self) -> Result<T> {
        self.0.blocking_recv().unwrap_or_else(|_| Err(stopped()))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let received = Pin::new(&mut self.0).poll(context);
        received.map(|outcome| outcome.unwrap_or_else(|_| Err(stopped())))
    }
}

fn stopped() -> Failure {
    Failure::new("the ledger's thread has stopped", "start reach again")
}

impl Job {
    /// Gives the job to `send`, and its outcome to the caller.
    pub fn submit<T: Send + 'static>(
        outlasts: Outlasts,
        in_outage: InOutage,
        steps: impl FnMut(&mut Work<'_>) -> Sql<T> + Send + 'static,
        send: impl FnOnce(Job),
    ) -> Pending<T> {
        let (waiter, outcome) = oneshot::channel();
        let task = Box::new(Steps {
            steps,
            outcome: None,
            waiter: Some(waiter),
        });
        send(Job {
            outlasts,
            in_outage,
            task,
        });
        Pending(outcome)
    }
}

pub(super) struct Writer {
    pub store: Box<dyn Store>,
    pub jobs: Receiver<Job>,
    /// What each transaction does first.
    pub prelude: fn(&mut Work<'_>) -> Sql<()>,
    /// Words a fault for the user.
    pub explain: Box<dyn Fn(&Fault) -> Failure + Send>,
    /// Those that wait for the database to come back, oldest first.
    pub kept: Vec<Job>,
}

impl Writer {
    /// Runs until the ledger is dropped.
    pub fn run(mut self) {
        loop {
            let pause = if self.kept.is_empty() {
                self.store.pulse().unwrap_or(Duration::MAX)
            } else {
                RETRY_PAUSE
            };
            let mut group = std::mem::take(&mut self.kept);
            match self.jobs.recv_timeout(pause) {
                Ok(job) => group.push(job),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) if group.is_empty() => return,
                Err(RecvTimeoutError::Disconnected) => return self.run_group(group),
            }
            group.extend(self.jobs.try_iter().take(MAX_GROUP));
            self.run_group(group);
        }
    }

    fn run_group(&mut self, mut group: Vec<Job>) {
        match self.transact(&mut group) {
            Ok(()) => {
                for mut job in group {
                    job.task.tell(Ok(()));
                }
            }
            // One job's fault must not fail the others.
            Err(Fault::Statement(_)) if group.len() > 1 => self.run_singly(group),
            Err(fault @ Fault::Statement(_)) => {
                for mut job in group {
                    job.task.tell(Err((self.explain)(&fault)));
                }
            }
            Err(outage @ Fault::Unavailable(_)) => self.fail_all(group, &outage),
        }
    }

    fn run_singly(&mut self, group: Vec<Job>) {
        let mut rest = group.into_iter();
        while let Some(mut job) = rest.next() {
            match self.transact(std::slice::from_mut(&mut job)) {
                Ok(()) => job.task.tell(Ok(())),
                Err(fault @ Fault::Statement(_)) => job.task.tell(Err((self.explain)(&fault))),
                Err(outage @ Fault::Unavailable(_)) => {
                    let mut failed = vec![job];
                    failed.extend(rest);
                    return self.fail_all(failed, &outage);
                }
            }
        }
    }

    /// Those that queued meanwhile fail too, so that none waits for a second timeout.
    fn fail_all(&mut self, mut jobs: Vec<Job>, outage: &Fault) {
        jobs.extend(self.jobs.try_iter());
        for mut job in jobs {
            job.task.tell(Err((self.explain)(outage)));
            if job.in_outage == InOutage::Kept {
                self.kept.push(job);
            }
        }
    }

    fn transact(&mut self, group: &mut [Job]) -> Sql<()> {
        let steps = AssertUnwindSafe(|| self.run_steps(group));
        let outcome = catch_unwind(steps)
            .unwrap_or_else(|_| Err(Fault::Statement("a step panicked".to_owned())));
        if outcome.is_err() {
            self.store.roll_back();
        }
        outcome
    }

    fn run_steps(&mut self, group: &mut [Job]) -> Sql<()> {
        let outlasts = group.iter().map(|job| job.outlasts).max();
        let clock = self.store.begin(outlasts.unwrap_or(Outlasts::Crash))?;
        let mut work = Work::new(&mut *self.store, clock);
        (self.prelude)(&mut work)?;
        for job in group {
            job.task.run(&mut work)?;
        }
        self.store.commit()
    }
}
