//! A call's way through the ledger: refusals, unknown outcomes, approval and limits, and then how it ended.

use rusqlite::{Row, params};
use serde_json::{Value, json};

use super::{Approval, Ledger, Sql, Who, Work, millis, random_id};
use crate::acc::Rate;
use crate::decision::Reason;
use crate::diagnostic::Result;

/// How long after its timeout a call may still report how it ended.
const GRACE_MS: i64 = 30_000;

/// A call that the decision function allowed or held.
pub struct Attempt {
    pub who: Who,
    pub upstream: String,
    pub scope: String,
    pub endpoint: String,
    /// Digests of the input values with, and without, those that the gateway filled in.
    pub values: [String; 2],
    pub request: String,
    /// Why the call needs approval; empty if it does not.
    pub holds: Vec<Reason>,
    pub preview: Value,
    /// For the audit trail; none for a sensitive tool.
    pub arguments: Option<Value>,
    pub is_write: bool,
    pub is_idempotent: bool,
    pub timeout_ms: u64,
    pub rate_limit: Option<Rate>,
    pub budget: Option<Rate>,
    pub approval_ttl_seconds: u64,
}

pub enum Admission {
    Send {
        call: String,
    },
    Hold {
        approval: String,
        reasons: Vec<Reason>,
    },
    Deny(Reason),
}

#[derive(Clone, Copy)]
pub enum Ending {
    Answered {
        status: u16,
    },
    /// Nothing was changed: it never left, or it was a read.
    Failed,
    Unknown,
}

/// For a sensitive tool only the codes are kept, since a message may quote a key that the model chose.
fn audited(reasons: &[Reason], is_sensitive: bool) -> Value {
    reasons
        .iter()
        .map(|reason| {
            if is_sensitive {
                json!({"code": reason.code})
            } else {
                json!(reason)
            }
        })
        .collect()
}

impl Ledger {
    pub(in crate::gateway) fn record_denial(
        &self,
        who: &Who,
        reasons: &[Reason],
        is_sensitive: bool,
    ) -> Result<()> {
        self.transact(false, |work| {
            work.log(
                "decision",
                who,
                json!({"decision": "deny", "reasons": audited(reasons, is_sensitive)}),
            )
        })
    }

    /// Uses up the approval and reserves the limits in one step. `is_vouched_for` checks an approval's signature.
    pub(in crate::gateway) fn admit(
        &self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
    ) -> Result<Admission> {
        self.transact(attempt.is_write || !attempt.holds.is_empty(), |work| {
            let (admission, approval) = work.admit(attempt, is_vouched_for, &self.owners.own)?;
            let is_sensitive = attempt.arguments.is_none();
            let mut detail = match &admission {
                Admission::Send { call } => json!({"decision": "allow", "call": call}),
                Admission::Hold { reasons, .. } => {
                    json!({"decision": "hold", "reasons": audited(reasons, is_sensitive)})
                }
                Admission::Deny(reason) => {
                    json!({"decision": "deny", "reasons": audited(std::slice::from_ref(reason), is_sensitive)})
                }
            };
            (detail["approval"], detail["arguments"]) = (json!(approval), json!(attempt.arguments));
            work.log("decision", &attempt.who, detail).map(|()| admission)
        })
    }

    pub(in crate::gateway) fn finish(&self, call: &str, ending: Ending) -> Result<()> {
        self.transact(false, |work| work.end_call(call, ending))
    }
}

impl Work<'_> {
    /// The admission, and the approval that it concerns.
    fn admit(
        &mut self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
        owner: &str,
    ) -> Sql<(Admission, Option<String>)> {
        let (mut holds, refusals) = (attempt.holds.clone(), self.refusals(attempt)?);
        if let Some((id, _)) = refusals.iter().find(|(_, is_same)| *is_same) {
            return Ok((
                Admission::Deny(Reason::new(
                    "refused",
                    "a person refused this, so do not try it another way",
                )),
                Some(id.clone()),
            ));
        }
        if !refusals.is_empty() {
            holds.push(Reason::new(
                "scope-refused",
                "a person recently refused a call like this one",
            ));
        }
        if let Some(call) = self.unknown_twin(attempt)? {
            let message = format!(
                "the same call may already have been applied; a person must check, and resolve `{call}`"
            );
            return Ok((
                Admission::Deny(Reason::new("outcome-unknown", message)),
                None,
            ));
        }
        let open = self.open_approval(attempt, is_vouched_for)?;
        let approval = match open {
            Some(approval) if approval.state == "approved" => Some(approval.id),
            _ if holds.is_empty() => None,
            pending => {
                let id = pending.map_or_else(
                    || self.ask_approval(attempt, &holds),
                    |pending| Ok(pending.id),
                )?;
                return Ok((
                    Admission::Hold {
                        approval: id.clone(),
                        reasons: holds,
                    },
                    Some(id),
                ));
            }
        };
        if let Some(reason) = self.spent_limit(attempt)? {
            return Ok((Admission::Deny(reason), approval));
        }
        approval
            .iter()
            .try_for_each(|id| self.end_approval(id, "used"))?;
        let (call, who) = (random_id("call")?, &attempt.who);
        let deadline = self.now + attempt.timeout_ms as i64 + GRACE_MS;
        self.execute(
            "INSERT INTO calls (id, state, route, subject, tenant, tool, action, upstream, endpoint, request, is_write, approval, owner, started_at, deadline_at)
             VALUES (?, 'in-flight', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![call, who.route, who.subject, who.tenant, who.tool, who.action, attempt.upstream, attempt.endpoint, attempt.request, attempt.is_write, approval, owner, self.now, deadline],
        )?;
        Ok((Admission::Send { call }, approval))
    }

    /// This caller's standing refusals in the scope or at the endpoint, and whether each had the same values.
    fn refusals(&self, attempt: &Attempt) -> Sql<Vec<(String, bool)>> {
        self.rows(
            "SELECT id, all_values IN (?1, ?2) OR supplied_values IN (?1, ?2) FROM approvals
             WHERE state = 'denied' AND expires_at > ?3 AND subject IS ?4 AND tenant IS ?5 AND (scope = ?6 OR endpoint = ?7)",
            params![attempt.values[0], attempt.values[1], self.now, attempt.who.subject, attempt.who.tenant, attempt.scope, attempt.endpoint],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    fn unknown_twin(&self, attempt: &Attempt) -> Sql<Option<String>> {
        if attempt.is_idempotent || !attempt.is_write {
            return Ok(None);
        }
        let sql = "SELECT id FROM calls INDEXED BY calls_by_state WHERE state = 'unknown' AND (action = ? OR (request = ? AND subject IS ? AND tenant IS ?))";
        Ok(self
            .rows(
                sql,
                params![
                    attempt.who.action,
                    attempt.request,
                    attempt.who.subject,
                    attempt.who.tenant
                ],
                |row| row.get(0),
            )?
            .pop())
    }

    fn open_approval(
        &mut self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
    ) -> Sql<Option<Approval>> {
        let sql = "SELECT * FROM approvals WHERE action = ? AND upstream = ? AND state IN ('pending', 'approved')";
        match self
            .rows(
                sql,
                params![attempt.who.action, attempt.upstream],
                Approval::from_row,
            )?
            .pop()
        {
            Some(approval) if approval.state == "approved" && !is_vouched_for(&approval) => {
                self.end_approval(&approval.id, "expired")?;
                self.log(
                    "signature-rejected",
                    &approval.who,
                    json!({"approval": approval.id, "by": approval.decided_by}),
                )
                .map(|()| None)
            }
            open => Ok(open),
        }
    }

    fn ask_approval(&self, attempt: &Attempt, holds: &[Reason]) -> Sql<String> {
        let (id, who, ttl) = (
            random_id("apr")?,
            &attempt.who,
            millis(attempt.approval_ttl_seconds),
        );
        let mut preview = attempt.preview.clone();
        preview["reasons"] = json!(holds);
        self.execute(
            "INSERT INTO approvals (id, state, route, subject, tenant, tool, action, upstream, scope, endpoint, all_values, supplied_values, preview, created_at, ttl_ms, expires_at)
             VALUES (?, 'pending', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id, who.route, who.subject, who.tenant, who.tool, who.action, attempt.upstream, attempt.scope, attempt.endpoint, attempt.values[0], attempt.values[1], preview.to_string(), self.now, ttl, self.now + ttl],
        )?;
        Ok(id)
    }

    /// Windows slide: a limit of N is spent while the Nth latest call is inside its window.
    fn spent_limit(&self, attempt: &Attempt) -> Sql<Option<Reason>> {
        let who = &attempt.who;
        let limits = [
            (
                &attempt.rate_limit,
                "rate-limited",
                "this tool's rate limit",
                "endpoint = ?1 AND upstream = ?2",
                [&attempt.endpoint, &attempt.upstream],
            ),
            (
                &attempt.budget,
                "budget-spent",
                "this route's budget",
                "route = ?1 AND route = ?2",
                [&who.route, &who.route],
            ),
        ];
        let mut spent: Vec<(i64, Reason)> = Vec::new();
        for (rate, code, what, filter, [first, second]) in limits {
            let Some(rate) = rate else { continue };
            let sql = format!(
                "SELECT started_at FROM calls WHERE {filter} AND subject IS ?3 AND tenant IS ?4 AND started_at > ?5 ORDER BY started_at DESC LIMIT 1 OFFSET ?6"
            );
            let (since, skipped) = (
                self.now - millis(rate.window.seconds),
                i64::try_from(rate.count - 1).unwrap_or(i64::MAX),
            );
            for started in self.rows(
                &sql,
                params![first, second, who.subject, who.tenant, since, skipped],
                |row| row.get::<_, i64>(0),
            )? {
                let wait = (started - since + 999) / 1000;
                spent.push((
                    wait,
                    Reason::new(
                        code,
                        format!(
                            "{what} of {rate} is spent; wait {}",
                            crate::text::count(wait as usize, "second")
                        ),
                    ),
                ));
            }
        }
        Ok(spent
            .into_iter()
            .max_by_key(|(wait, _)| *wait)
            .map(|(_, reason)| reason))
    }

    pub(super) fn end_call(&self, call: &str, ending: Ending) -> Sql<()> {
        let (state, status) = match ending {
            Ending::Answered { status } => ("answered", Some(status)),
            Ending::Failed => ("failed", None),
            Ending::Unknown => ("unknown", None),
        };
        let read = |row: &Row<'_>| {
            Ok((
                Who::from_row(row)?,
                row.get::<_, Option<String>>("approval")?,
            ))
        };
        let sql = "UPDATE calls SET state = ?1 WHERE id = ?2 AND state IN ('in-flight', 'unknown') AND state != ?1 RETURNING *";
        for (who, approval) in self.rows(sql, [state, call], read)? {
            self.log(
                "outcome",
                &who,
                json!({"call": call, "approval": approval, "outcome": state, "status": status}),
            )?;
        }
        Ok(())
    }
}
