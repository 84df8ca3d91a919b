//! Approvals and refusals, as admission reads and writes them.

use serde_json::json;

use super::attempt::{Attempt, Trust, millis};
use super::rows::{Approval, Likeness, Who, random_id};
use super::states::{ApprovalState, EventKind, NoticeKind};
use super::store::{Sql, values};
use super::work::{MAX_ENDED, Work};
use crate::decision::Reason;

/// A person's "no" to this caller, in the attempt's scope or at its endpoint, that still stands.
pub(super) struct Refusal {
    pub approval: String,
    pub has_same_values: bool,
    /// What the person gave as the reason.
    pub reason: Option<String>,
}

impl Work<'_> {
    /// Those that bear on a call like this, the latest first.
    pub fn refusals(&mut self, who: &Who, likeness: &Likeness) -> Sql<Vec<Refusal>> {
        let own_values = [&likeness.all_values, &likeness.supplied_values];
        self.rows(
            "SELECT id, reason, all_values, supplied_values FROM approvals
             WHERE state = ?1 AND expires_at > ?2 AND subject IS ?3 AND tenant IS ?4
               AND (scope = ?5 OR endpoint = ?6)
             ORDER BY expires_at DESC",
            values![
                ApprovalState::Denied,
                self.now,
                who.subject,
                who.tenant,
                likeness.scope,
                likeness.endpoint,
            ],
            |row| {
                let all_values: String = row.get("all_values")?;
                let supplied_values: String = row.get("supplied_values")?;
                Ok(Refusal {
                    approval: row.get("id")?,
                    has_same_values: own_values.contains(&&all_values)
                        || own_values.contains(&&supplied_values),
                    reason: row.get("reason")?,
                })
            },
        )
    }

    /// Those for the attempt's action and upstream. None is past its time.
    fn approvals_in(&mut self, state: ApprovalState, attempt: &Attempt) -> Sql<Vec<Approval>> {
        self.rows(
            "SELECT * FROM approvals INDEXED BY approvals_by_action
             WHERE action = ?1 AND upstream = ?2 AND state = ?3 AND expires_at > ?4",
            values![attempt.who.action, attempt.upstream, state, self.now],
            Approval::from_row,
        )
    }

    /// The id of the attempt's approval. One that no approver signed is ended instead.
    pub fn valid_approval(&mut self, attempt: &Attempt, trust: &dyn Trust) -> Sql<Option<String>> {
        for approval in self.approvals_in(ApprovalState::Approved, attempt)? {
            if trust.vouches_for_approval(&approval) {
                return Ok(Some(approval.id));
            }
            self.end_approval(&approval.id, ApprovalState::Expired)?;
            let detail = json!({"approval": approval.id, "by": approval.decided_by});
            self.log(EventKind::SignatureRejected, &approval.who, detail)?;
        }
        Ok(None)
    }

    /// Ends the attempt's approvals that were asked for before `time`.
    pub fn expire_approvals_before(&mut self, time: i64, attempt: &Attempt) -> Sql<()> {
        for state in [ApprovalState::Pending, ApprovalState::Approved] {
            for approval in self.approvals_in(state, attempt)? {
                if approval.created_at < time {
                    self.expire(&approval)?;
                }
            }
        }
        Ok(())
    }

    /// The id under which the attempt waits; none if too many of its caller's calls do.
    ///
    /// A call that is repeated while it waits keeps its id, and shows its latest reasons.
    pub fn ask_approval(
        &mut self,
        attempt: &Attempt,
        reasons: &[Reason],
        trust: &dyn Trust,
    ) -> Sql<Option<String>> {
        let id = match self.approvals_in(ApprovalState::Pending, attempt)?.pop() {
            Some(pending) => pending.id,
            None if self.count_pending(attempt)? >= attempt.max_pending => return Ok(None),
            None => self.insert_approval(attempt)?,
        };

        let mut preview = attempt.preview.clone();
        preview["reasons"] = json!(reasons);
        let approvers = json!(trust.public_keys());
        let sameness = attempt.is_guarded().then_some(&attempt.sameness);
        self.execute(
            "UPDATE approvals SET prompt = ?1, preview = ?2, approvers = ?3, sameness = ?4
             WHERE id = ?5",
            values![
                preview["prompt"].as_str(),
                preview.to_string(),
                approvers.to_string(),
                sameness,
                id,
            ],
        )?;
        Ok(Some(id))
    }

    fn count_pending(&mut self, attempt: &Attempt) -> Sql<u64> {
        let count: Option<i64> = self.row(
            "SELECT count(*) AS pending FROM approvals
             WHERE state = ?1 AND subject IS ?2 AND tenant IS ?3 AND expires_at > ?4",
            values![
                ApprovalState::Pending,
                attempt.who.subject,
                attempt.who.tenant,
                self.now,
            ],
            |row| row.get("pending"),
        )?;
        Ok(count.unwrap_or_default().unsigned_abs())
    }

    fn insert_approval(&mut self, attempt: &Attempt) -> Sql<String> {
        let id = random_id("apr")?;
        let ttl_ms = millis(attempt.approval_ttl_seconds);
        self.execute(
            "INSERT INTO approvals (
                 id, state, route, subject, tenant, tool, action, upstream, scope, endpoint,
                 all_values, supplied_values, created_at, ttl_ms, expires_at, risk
             ) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
            values![
                id,
                ApprovalState::Pending,
                attempt.who.route,
                attempt.who.subject,
                attempt.who.tenant,
                attempt.who.tool,
                attempt.who.action,
                attempt.upstream,
                attempt.likeness.scope,
                attempt.likeness.endpoint,
                attempt.likeness.all_values,
                attempt.likeness.supplied_values,
                self.now,
                ttl_ms,
                self.now + ttl_ms,
                attempt.who.risk,
            ],
        )?;
        if attempt.notifies {
            self.add_notice(NoticeKind::ApprovalRequested, &id, &attempt.who)?;
        }
        Ok(id)
    }

    /// Gives an approval its last state, and erases the arguments that were kept to show it.
    pub fn end_approval(&mut self, id: &str, state: ApprovalState) -> Sql<()> {
        self.store.note_erasure();
        self.execute(
            "UPDATE approvals SET state = ?1, prompt = NULL, preview = NULL WHERE id = ?2",
            values![state, id],
        )
    }

    /// Lets a used approval be used again. It keeps its expiry, which its signature covers.
    pub fn give_approval_back(&mut self, id: &str) -> Sql<()> {
        self.execute(
            "UPDATE approvals SET state = ?1 WHERE id = ?2 AND state = ?3",
            values![ApprovalState::Approved, id, ApprovalState::Used],
        )
    }

    pub fn expire_overdue_approvals(&mut self) -> Sql<()> {
        // For `IN`, SQLite would make a table in every transaction.
        let overdue = self.rows(
            "SELECT * FROM approvals WHERE state = ?1 AND expires_at <= ?3
             UNION ALL
             SELECT * FROM approvals WHERE state = ?2 AND expires_at <= ?3
             LIMIT ?4",
            values![
                ApprovalState::Pending,
                ApprovalState::Approved,
                self.now,
                MAX_ENDED
            ],
            Approval::from_row,
        )?;
        for approval in overdue {
            self.expire(&approval)?;
        }
        Ok(())
    }

    pub fn expire(&mut self, approval: &Approval) -> Sql<()> {
        self.end_approval(&approval.id, ApprovalState::Expired)?;
        let detail = json!({"approval": approval.id});
        self.log(EventKind::Expired, &approval.who, detail)
    }
}
