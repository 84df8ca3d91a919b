//! Some steps on the ledger, and someone who waits for their outcome.

use std::pin::Pin;
use std::task::{Context, Poll};

use foldhash::HashMap;
use tokio::sync::oneshot;

use super::rows::Who;
use super::store::{Outlasts, Sql};
use super::work::Work;
use crate::decision::Caller;
use crate::diagnostic::{Failure, Result};

pub(super) struct Job {
    pub outlasts: Outlasts,
    pub lane: Lane,
    pub task: Box<dyn Task>,
}

/// Whose job it is. Lanes take turns, and the jobs of one lane keep their order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// What has already happened. It goes first, and is kept through an outage.
    Record,
    Caller(Caller),
    /// What people read and decide.
    Review,
    /// `/readyz`.
    Probe,
    /// Sweeping, pruning and the webhook.
    Upkeep,
}

impl Lane {
    pub fn of(who: &Who) -> Lane {
        Lane::Caller(Caller {
            subject: who.subject.clone(),
            tenant: who.tenant.clone(),
        })
    }
}

pub(super) trait Task: Send {
    /// It may be run again, if its transaction was rolled back.
    fn run(&mut self, work: &mut Work<'_>) -> Sql<()>;

    fn tell(&mut self, committed: Result<()>);

    fn is_awaited(&self) -> bool;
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

    fn is_awaited(&self) -> bool {
        self.waiter.as_ref().is_some_and(|it| !it.is_closed())
    }
}

/// The outcome of a job, to await or [wait](Pending::wait) for.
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
        lane: Lane,
        outlasts: Outlasts,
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
            lane,
            task,
        });
        Pending(outcome)
    }

    /// A reviewer's or a probe's job is dropped once its request has hung up.
    fn is_wanted(&self) -> bool {
        match self.lane {
            Lane::Review | Lane::Probe => self.task.is_awaited(),
            Lane::Record | Lane::Caller(_) | Lane::Upkeep => true,
        }
    }
}

/// Each lane's first job comes before any lane's second, so that no caller crowds others out.
pub(super) fn line_up(jobs: &mut Vec<Job>) {
    jobs.retain(Job::is_wanted);
    let mut counts: HashMap<Lane, usize> = HashMap::default();
    jobs.sort_by_cached_key(|job| {
        if job.lane == Lane::Record {
            return 0;
        }
        let count = counts.entry(job.lane.clone()).or_default();
        *count += 1;
        *count
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_take_turns_after_the_records_and_unwanted_jobs_go() {
        let flood = Lane::Caller(Caller::default());
        let other = Lane::Caller(Caller {
            subject: Some("other".to_owned()),
            tenant: None,
        });
        let mut jobs = Vec::new();
        for lane in [&flood, &flood, &flood, &Lane::Review, &other, &Lane::Record] {
            let send = |job| jobs.push(job);
            drop(Job::submit(lane.clone(), Outlasts::Crash, |_| Ok(()), send));
        }

        line_up(&mut jobs);
        let lanes = jobs.iter().map(|job| &job.lane);
        assert!(lanes.eq([&Lane::Record, &flood, &other, &flood, &flood]));
    }
}
