//! What people read from the ledger, and what they decide in it.

use rusqlite::params;
use serde_json::json;

use super::database::{Ledger, Outlasts};
use super::rows::{Approval, Call, Event, Sql};
use super::states::{ApprovalState, CallState, Delivery, EventKind};
use super::work::Work;
use crate::diagnostic::Result;

/// A person's answer to a held call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ruling<'a> {
    Approve,
    Deny {
        /// What the agent is told.
        reason: Option<&'a str>,
    },
}

/// Why the gateway will not send a call, although it is approved.
pub enum Obstacle {
    /// With the id of the same call, whose outcome is unknown.
    UnknownOutcome(String),
    /// With the id under which a person refused the same values.
    Refusal(String),
}

/// What a person found had become of a write with an unknown outcome.
#[derive(Clone, Copy)]
pub enum Resolution {
    Applied,
    NotApplied,
}

impl Ruling<'_> {
    /// An approval can be withdrawn until it is used.
    fn may_follow(self, state: ApprovalState) -> bool {
        match state {
            ApprovalState::Pending => true,
            ApprovalState::Approved => self != Ruling::Approve,
            ApprovalState::Denied | ApprovalState::Used | ApprovalState::Expired => false,
        }
    }

    fn state(self) -> ApprovalState {
        match self {
            Ruling::Approve => ApprovalState::Approved,
            Ruling::Deny { .. } => ApprovalState::Denied,
        }
    }

    fn event(self) -> EventKind {
        match self {
            Ruling::Approve => EventKind::Approved,
            Ruling::Deny { .. } => EventKind::Denied,
        }
    }
}

impl Work<'_> {
    fn approval(&self, id: &str) -> Sql<Option<Approval>> {
        let sql = "SELECT * FROM approvals WHERE id = ?";
        self.row(sql, [id], Approval::from_row)
    }
}

impl Ledger {
    pub(in crate::gateway) fn approval(&self, id: &str) -> Result<Option<Approval>> {
        self.review(Outlasts::Crash, |work| work.approval(id))
    }

    /// Those that wait for a person, oldest first.
    pub(in crate::gateway) fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let sql = "SELECT * FROM approvals WHERE state = ? ORDER BY created_at, rowid";
        self.review(Outlasts::Crash, |work| {
            work.rows(sql, [ApprovalState::Pending], Approval::from_row)
        })
    }

    pub(in crate::gateway) fn all_approvals(&self) -> Result<Vec<Approval>> {
        let sql = "SELECT * FROM approvals ORDER BY created_at, rowid";
        self.review(Outlasts::Crash, |work| {
            work.rows(sql, [], Approval::from_row)
        })
    }

    pub(in crate::gateway) fn unknown_calls(&self) -> Result<Vec<Call>> {
        let sql = "SELECT * FROM calls WHERE state = ? ORDER BY started_at, rowid";
        self.review(Outlasts::Crash, |work| {
            work.rows(sql, [CallState::Unknown], Call::from_row)
        })
    }

    /// False if there is no such approval, or it is too late for this ruling.
    pub(in crate::gateway) fn decide(
        &self,
        id: &str,
        ruling: Ruling<'_>,
        by: &str,
        sign: &dyn Fn(&Approval) -> Option<String>,
    ) -> Result<bool> {
        self.review(Outlasts::PowerCut, |work| {
            let Some(mut approval) = work.approval(id)? else {
                return Ok(false);
            };
            if !ruling.may_follow(approval.state) {
                return Ok(false);
            }

            // The signature covers these three.
            approval.state = ruling.state();
            approval.decided_by = Some(by.to_owned());
            approval.expires_at = work.now + approval.ttl_ms;
            let signature = sign(&approval);

            work.execute(
                "UPDATE approvals SET state = ?, decided_by = ?, expires_at = ?, signature = ?
                 WHERE id = ?",
                params![approval.state, by, approval.expires_at, signature, id],
            )?;
            let mut detail = json!({"approval": id, "by": by, "signed": signature.is_some()});
            if let Ruling::Deny { reason } = ruling {
                work.end_approval(id, ApprovalState::Denied)?;
                work.execute(
                    "UPDATE approvals SET reason = ? WHERE id = ?",
                    params![reason, id],
                )?;
                detail["reason"] = reason.into();
            }
            work.log(ruling.event(), &approval.who, detail)?;
            Ok(true)
        })
    }

    pub(in crate::gateway) fn obstacle(&self, id: &str) -> Result<Option<Obstacle>> {
        self.review(Outlasts::Crash, |work| {
            let Some(approval) = work.approval(id)? else {
                return Ok(None);
            };
            for refusal in work.refusals(&approval.who, &approval.likeness)? {
                if refusal.has_same_values {
                    return Ok(Some(Obstacle::Refusal(refusal.approval)));
                }
            }
            let unknown = work.value(
                "SELECT calls.id FROM approvals, calls
                 WHERE approvals.id = ? AND calls.state = ? AND calls.sameness = approvals.sameness
                   AND calls.subject IS approvals.subject AND calls.tenant IS approvals.tenant
                 LIMIT 1",
                params![id, CallState::Unknown],
            )?;
            Ok(unknown.map(Obstacle::UnknownOutcome))
        })
    }

    /// Settles an unknown outcome, by the call's id or its approval's. False if there is none.
    pub(in crate::gateway) fn resolve(
        &self,
        id: &str,
        resolution: Resolution,
        by: &str,
        sign: &dyn Fn(&Call) -> Option<String>,
    ) -> Result<bool> {
        let state = match resolution {
            Resolution::Applied => CallState::Applied,
            Resolution::NotApplied => CallState::NotApplied,
        };
        self.review(Outlasts::PowerCut, |work| {
            let settled = work.rows(
                "UPDATE calls SET state = ?, resolved_by = ?
                 WHERE state = ? AND ? IN (id, approval)
                 RETURNING *",
                params![state, by, CallState::Unknown, id],
                Call::from_row,
            )?;
            for call in &settled {
                let signature = sign(call);
                let sql = "UPDATE calls SET signature = ? WHERE id = ?";
                work.execute(sql, params![signature, call.id])?;
                work.erase_preview(call)?;
                if state == CallState::Applied {
                    work.mark_applied(&call.id, Delivery::Lost)?;
                }
                let detail = json!({
                    "call": call.id,
                    "approval": call.approval,
                    "outcome": state.to_string(),
                    "by": by,
                    "signed": signature.is_some(),
                });
                work.log(EventKind::Resolved, &call.who, detail)?;
            }
            Ok(!settled.is_empty())
        })
    }

    /// The next page of events. Pages keep a long trail from holding the gateways up.
    pub(in crate::gateway) fn events_after(&self, sequence: i64) -> Result<Vec<Event>> {
        let sql = "SELECT * FROM events WHERE sequence > ? ORDER BY sequence LIMIT 1000";
        self.review(Outlasts::Crash, |work| {
            work.rows(sql, [sequence], Event::from_row)
        })
    }
}
