//! Deleting what is old, and can no longer change a decision.

use std::sync::Arc;

use super::attempt::{Trust, millis};
use super::handle::Ledger;
use super::job::Lane;
use super::rows::{Approval, Call};
use super::states::{ApprovalState, CallState};
use super::store::{Outlasts, Sql, values};
use super::work::Work;
use crate::diagnostic::Result;

/// What to keep.
#[derive(Clone)]
pub struct Retention {
    /// Nothing from this time on is deleted.
    pub before: i64,
    /// The project's longest window now. Each call also knows its own, from when it was made.
    pub longest_window_seconds: u64,
    pub trust: Arc<dyn Trust>,
}

/// How many were deleted.
#[derive(Default)]
pub struct Pruned {
    pub events: usize,
    pub calls: usize,
    pub approvals: usize,
}

/// One transaction's share of a table, in order of id.
struct Batch {
    deleted: usize,
    /// None at the table's end.
    last_id: Option<String>,
}

type PruneBatch = fn(&mut Work<'_>, &str, &Retention) -> Sql<Batch>;

impl Ledger {
    pub(in crate::gateway) fn prune(&self, retention: &Retention) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        for page in self.pages()? {
            let before = retention.before;
            let deleted = self.transact(Lane::Upkeep, Outlasts::Crash, move |work| {
                work.store.note_erasure();
                let sql = "DELETE FROM events WHERE sequence >= ?1 AND sequence < ?2 AND at < ?3
                           RETURNING sequence";
                work.rows(sql, values![page.start, page.end, before], |_| Ok(()))
            });
            pruned.events += deleted.wait()?.len();
        }
        pruned.calls = self.prune_table(prune_calls, retention)?;
        pruned.approvals = self.prune_table(prune_approvals, retention)?;
        Ok(pruned)
    }

    fn prune_table(&self, prune: PruneBatch, retention: &Retention) -> Result<usize> {
        let mut deleted = 0;
        let mut next = Some(String::new());
        while let Some(after) = next {
            let retention = retention.clone();
            let batch = self.transact(Lane::Upkeep, Outlasts::Crash, move |work| {
                work.store.note_erasure();
                prune(work, &after, &retention)
            });
            let batch = batch.wait()?;
            deleted += batch.deleted;
            next = batch.last_id;
        }
        Ok(deleted)
    }
}

fn prune_calls(work: &mut Work<'_>, after: &str, retention: &Retention) -> Sql<Batch> {
    let sql = "SELECT * FROM calls WHERE id > ?1 ORDER BY id LIMIT 500";
    let mut calls = work.rows(sql, values![after], Call::from_row)?;
    let mut deleted = 0;
    for call in &calls {
        if !is_call_needed(call, work.now, retention) {
            work.execute("DELETE FROM amounts WHERE call = ?1", values![call.id])?;
            work.execute("DELETE FROM calls WHERE id = ?1", values![call.id])?;
            deleted += 1;
        }
    }
    let last_id = calls.pop().map(|call| call.id);
    Ok(Batch { deleted, last_id })
}

fn is_call_needed(call: &Call, now: i64, retention: &Retention) -> bool {
    let is_open = match call.state {
        CallState::InFlight | CallState::Unknown => true,
        // Without its signature it is still an unknown outcome.
        CallState::Applied | CallState::NotApplied => {
            !call.was_resolved_unsigned && !retention.trust.vouches_for_resolution(call)
        }
        CallState::Answered | CallState::Failed => false,
    };
    let window_ms = millis(retention.longest_window_seconds).max(call.counts_ms.unwrap_or(0));
    let counts_until = call.applied_at.unwrap_or(0).max(call.started_at) + window_ms;
    is_open || counts_until >= now || call.started_at >= retention.before
}

fn prune_approvals(work: &mut Work<'_>, after: &str, retention: &Retention) -> Sql<Batch> {
    let sql = "SELECT * FROM approvals WHERE id > ?1 ORDER BY id LIMIT 500";
    let mut approvals = work.rows(sql, values![after], Approval::from_row)?;
    let mut deleted = 0;
    for approval in &approvals {
        let is_open = match approval.state {
            ApprovalState::Pending | ApprovalState::Approved => true,
            // A refusal stands, and a used approval may be given back, until its time is up.
            ApprovalState::Denied | ApprovalState::Used => approval.expires_at >= work.now,
            ApprovalState::Expired => false,
        };
        if !is_open && approval.created_at < retention.before {
            work.execute("DELETE FROM approvals WHERE id = ?1", values![approval.id])?;
            deleted += 1;
        }
    }
    let last_id = approvals.pop().map(|approval| approval.id);
    Ok(Batch { deleted, last_id })
}
