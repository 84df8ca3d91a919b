//! What people read from the ledger, and what they decide in it.

use std::fmt;

use serde::Deserialize;
use serde_json::json;

use super::handle::Ledger;
use super::job::Pending;
use super::rows::{Approval, Call, Who};
use super::states::{ApprovalState, CallState, Delivery, EventKind};
use super::store::{Outlasts, Sql, values};
use super::work::Work;

/// What an id stands for.
pub enum Case {
    Held(Approval),
    Sent(Call),
}

impl Case {
    pub fn who(&self) -> &Who {
        match self {
            Case::Held(approval) => &approval.who,
            Case::Sent(call) => &call.who,
        }
    }
}

/// All that waits for a person, oldest first.
#[derive(Default)]
pub struct Backlog {
    pub approvals: Vec<Approval>,
    pub unknown: Vec<Call>,
}

/// A person's answer to a held call.
#[derive(Clone, PartialEq, Eq)]
pub enum Ruling {
    Approve,
    Deny {
        /// What the agent is told.
        reason: Option<String>,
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
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resolution {
    Applied,
    NotApplied,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::UnknownOutcome(call) => {
                write!(
                    f,
                    "the outcome of the same call, `{call}`, must be resolved first"
                )
            }
            Obstacle::Refusal(other) => write!(f, "the same values were refused, in `{other}`"),
        }
    }
}

impl Ruling {
    /// A blank reason is none.
    pub fn deny(reason: Option<&str>) -> Ruling {
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        Ruling::Deny {
            reason: reason.map(str::to_owned),
        }
    }

    /// An approval can be withdrawn until it is used.
    fn may_follow(&self, state: ApprovalState) -> bool {
        match state {
            ApprovalState::Pending => true,
            ApprovalState::Approved => *self != Ruling::Approve,
            ApprovalState::Denied | ApprovalState::Used | ApprovalState::Expired => false,
        }
    }

    fn state(&self) -> ApprovalState {
        match self {
            Ruling::Approve => ApprovalState::Approved,
            Ruling::Deny { .. } => ApprovalState::Denied,
        }
    }

    fn event(&self) -> EventKind {
        match self {
            Ruling::Approve => EventKind::Approved,
            Ruling::Deny { .. } => EventKind::Denied,
        }
    }
}

/// A list has no use for previews, which may be long.
const LISTED_APPROVALS: &str = "
    SELECT id, state, route, subject, tenant, tool, action, upstream, scope, risk, endpoint,
           all_values, supplied_values, created_at, ttl_ms, expires_at, decided_by, signature,
           reason, sameness, approvers, prompt, NULL AS preview
    FROM approvals";

impl Work<'_> {
    fn approval(&mut self, id: &str) -> Sql<Option<Approval>> {
        let sql = "SELECT * FROM approvals WHERE id = ?1";
        self.row(sql, values![id], Approval::from_row)
    }

    fn unknown_calls(&mut self) -> Sql<Vec<Call>> {
        let sql = "SELECT * FROM calls WHERE state = ?1 ORDER BY started_at, rowid";
        self.rows(sql, values![CallState::Unknown], Call::from_row)
    }
}

impl Ledger {
    pub(in crate::gateway) fn case(&self, id: &str) -> Pending<Option<Case>> {
        let id = id.to_owned();
        self.review(Outlasts::Crash, move |work| {
            if let Some(approval) = work.approval(&id)? {
                return Ok(Some(Case::Held(approval)));
            }
            let sql = "SELECT * FROM calls WHERE id = ?1";
            Ok(work.row(sql, values![id], Call::from_row)?.map(Case::Sent))
        })
    }

    pub(in crate::gateway) fn backlog(&self) -> Pending<Backlog> {
        self.review(Outlasts::Crash, |work| {
            let sql = format!("{LISTED_APPROVALS} WHERE state = ?1 ORDER BY created_at, rowid");
            Ok(Backlog {
                approvals: work.rows(&sql, values![ApprovalState::Pending], Approval::from_row)?,
                unknown: work.unknown_calls()?,
            })
        })
    }

    /// The same, with the approvals that were decided or have expired.
    pub(in crate::gateway) fn backlog_and_history(&self) -> Pending<Backlog> {
        self.review(Outlasts::Crash, |work| {
            let sql = format!("{LISTED_APPROVALS} ORDER BY created_at, rowid");
            Ok(Backlog {
                approvals: work.rows(&sql, values![], Approval::from_row)?,
                unknown: work.unknown_calls()?,
            })
        })
    }

    /// The backlog of one tenant, or of the callers who have none.
    pub(in crate::gateway) fn backlog_of(&self, tenant: Option<String>) -> Pending<Backlog> {
        self.review(Outlasts::Crash, move |work| {
            let condition = "WHERE state = ?1 AND tenant IS ?2";
            let approvals = work.rows(
                &format!("{LISTED_APPROVALS} {condition} ORDER BY created_at, rowid"),
                values![ApprovalState::Pending, tenant],
                Approval::from_row,
            )?;
            let unknown = work.rows(
                &format!("SELECT * FROM calls {condition} ORDER BY started_at, rowid"),
                values![CallState::Unknown, tenant],
                Call::from_row,
            )?;
            Ok(Backlog { approvals, unknown })
        })
    }

    /// False if there is no such approval, or it is too late for this ruling.
    pub(in crate::gateway) fn decide(
        &self,
        id: &str,
        ruling: Ruling,
        by: &str,
        sign: impl Fn(&Approval) -> Option<String> + Send + 'static,
    ) -> Pending<bool> {
        let id = id.to_owned();
        let by = by.to_owned();
        self.review(Outlasts::PowerCut, move |work| {
            let Some(mut approval) = work.approval(&id)? else {
                return Ok(false);
            };
            if !ruling.may_follow(approval.state) {
                return Ok(false);
            }
            if approval.expires_at <= work.now {
                work.expire(&approval)?;
                return Ok(false);
            }

            // The signature covers these three.
            approval.state = ruling.state();
            approval.decided_by = Some(by.clone());
            approval.expires_at = work.now + approval.ttl_ms;
            let signature = sign(&approval);

            work.execute(
                "UPDATE approvals SET state = ?1, decided_by = ?2, expires_at = ?3, signature = ?4
                 WHERE id = ?5",
                values![approval.state, by, approval.expires_at, signature, id],
            )?;
            let mut detail = json!({"approval": id, "by": by, "signed": signature.is_some()});
            if let Ruling::Deny { reason } = &ruling {
                work.end_approval(&id, ApprovalState::Denied)?;
                work.execute(
                    "UPDATE approvals SET reason = ?1 WHERE id = ?2",
                    values![reason, id],
                )?;
                detail["reason"] = json!(reason);
            }
            work.log(ruling.event(), &approval.who, detail)?;
            Ok(true)
        })
    }

    pub(in crate::gateway) fn obstacle(&self, id: &str) -> Pending<Option<Obstacle>> {
        let id = id.to_owned();
        self.review(Outlasts::Crash, move |work| {
            let Some(approval) = work.approval(&id)? else {
                return Ok(None);
            };
            for refusal in work.refusals(&approval.who, &approval.likeness)? {
                if refusal.has_same_values {
                    return Ok(Some(Obstacle::Refusal(refusal.approval)));
                }
            }
            let who = &approval.who;
            let unknown = work.row(
                "SELECT id FROM calls
                 WHERE state = ?1 AND sameness = ?2 AND subject IS ?3 AND tenant IS ?4
                 LIMIT 1",
                values![
                    CallState::Unknown,
                    approval.sameness,
                    who.subject,
                    who.tenant
                ],
                |row| row.get("id"),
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
        sign: impl Fn(&Call) -> Option<String> + Send + 'static,
    ) -> Pending<bool> {
        let id = id.to_owned();
        let by = by.to_owned();
        let state = match resolution {
            Resolution::Applied => CallState::Applied,
            Resolution::NotApplied => CallState::NotApplied,
        };
        self.review(Outlasts::PowerCut, move |work| {
            let settled = work.rows(
                "UPDATE calls SET state = ?1, resolved_by = ?2
                 WHERE state = ?3 AND (id = ?4 OR approval = ?4)
                 RETURNING *",
                values![state, by, CallState::Unknown, id],
                Call::from_row,
            )?;
            for call in &settled {
                let signature = sign(call);
                let sql = "UPDATE calls SET signature = ?1 WHERE id = ?2";
                work.execute(sql, values![signature, call.id])?;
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
}
