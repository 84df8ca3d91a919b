//! Admission: whether a call that the decision did not deny may be sent now.
//!
//! [`Work::admit`] holds the rules, in order. The methods after it are its queries.

use rusqlite::{named_params, params};
use serde_json::{Value, json};

use super::database::{Ledger, Outlasts};
use super::rows::{Approval, Sql, Who, random_id};
use super::states::{ApprovalState, CallState, EventKind};
use super::work::{Ending, Work};
use crate::acc::Rate;
use crate::decision::{Code, Reason};
use crate::diagnostic::Result;
use crate::text;

/// How long after its timeout a call may still report how it ended.
const GRACE_MS: i64 = 30_000;

/// A call that the decision function allowed or held.
///
/// Refusals and unknown outcomes are found by `endpoint` and the three digests. Stored ones must
/// outlast an upgrade, so the way that these four are made may never change.
pub struct Attempt {
    pub who: Who,
    pub upstream: String,
    pub scope: String,
    pub endpoint: String,
    /// A digest of the input values, without their names.
    pub all_values: String,
    /// The same, less the values that the gateway filled in.
    pub supplied_values: String,
    /// A digest of the endpoint and the inputs.
    pub request: String,
    /// Why the call needs approval; empty if it does not.
    pub holds: Vec<Reason>,
    pub preview: Value,
    /// For the audit trail; none for a sensitive tool.
    pub arguments: Option<Value>,
    pub is_sensitive: bool,
    pub is_write: bool,
    pub is_idempotent: bool,
    pub timeout_ms: u64,
    pub rate_limit: Option<Rate>,
    pub budget: Option<Rate>,
    pub approval_ttl_seconds: u64,
}

/// The ledger's answer to an attempt. `call` and `approval` are ids.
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

/// An admission, and the approval that the audit trail names beside it.
struct Judged {
    admission: Admission,
    approval: Option<String>,
}

/// A person's "no" to this caller, in the attempt's scope or at its endpoint, that still stands.
struct Refusal {
    approval: String,
    has_same_values: bool,
}

/// A limit that leaves no room for another call.
struct SpentLimit {
    wait_seconds: i64,
    reason: Reason,
}

impl Judged {
    fn denied(reason: Reason, approval: Option<String>) -> Judged {
        Judged {
            admission: Admission::Deny(reason),
            approval,
        }
    }
}

fn millis(seconds: u64) -> i64 {
    // Far enough never to arrive, and near enough to add to a time and to show as one.
    const LONGEST: u64 = 1000 * 365 * 86_400;
    seconds.min(LONGEST) as i64 * 1000
}

/// A sensitive tool keeps only the codes, since a message may quote a key that the model chose.
fn audited(reasons: &[Reason], is_sensitive: bool) -> Value {
    if !is_sensitive {
        return json!(reasons);
    }
    let codes = reasons.iter().map(|reason| json!({"code": reason.code}));
    codes.collect()
}

impl Ledger {
    /// Records a call that was denied before it came to admission.
    pub(in crate::gateway) fn record_denial(
        &self,
        who: &Who,
        reasons: &[Reason],
        is_sensitive: bool,
    ) -> Result<()> {
        let detail = json!({"decision": "deny", "reasons": audited(reasons, is_sensitive)});
        self.transact(Outlasts::Crash, |work| {
            work.log(EventKind::Decision, who, detail)
        })
    }

    /// Uses up the approval and reserves the limits in one step. `is_vouched_for` checks an
    /// approval's signature.
    pub(in crate::gateway) fn admit(
        &self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
    ) -> Result<Admission> {
        let outlasts = if attempt.is_write || !attempt.holds.is_empty() {
            Outlasts::PowerCut
        } else {
            Outlasts::Crash
        };
        self.transact(outlasts, |work| {
            let judged = work.admit(attempt, is_vouched_for, &self.owners.own)?;
            work.log_admission(attempt, &judged)?;
            Ok(judged.admission)
        })
    }

    /// Records how a call that was sent ended.
    pub(in crate::gateway) fn finish(&self, call: &str, ending: Ending) -> Result<()> {
        self.transact(Outlasts::Crash, |work| work.end_call(call, ending))
    }
}

impl Work<'_> {
    fn admit(
        &mut self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
        owner: &str,
    ) -> Sql<Judged> {
        // What a person refused is denied, and anything like it needs approval.
        let refusals = self.refusals(attempt)?;
        if let Some(refusal) = refusals.iter().find(|refusal| refusal.has_same_values) {
            let message = "a person refused this, so do not try it another way";
            let reason = Reason::new(Code::Refused, message);
            return Ok(Judged::denied(reason, Some(refusal.approval.clone())));
        }
        let mut holds = attempt.holds.clone();
        if !refusals.is_empty() {
            let message = "a person recently refused a call like this one";
            holds.push(Reason::new(Code::ScopeRefused, message));
        }

        // A write that may already have been applied is not repeated, even with approval.
        if attempt.is_write
            && !attempt.is_idempotent
            && let Some(call) = self.same_call_with_unknown_outcome(attempt)?
        {
            let message = format!(
                "the same call may already have been applied; \
                 a person must check, and resolve `{call}`"
            );
            let reason = Reason::new(Code::OutcomeUnknown, message);
            return Ok(Judged::denied(reason, None));
        }

        // A call that needs approval waits until it has one.
        let approval = self.valid_approval(attempt, is_vouched_for)?;
        if !holds.is_empty() && approval.is_none() {
            return self.hold(attempt, holds);
        }

        // A spent limit leaves the approval for a later try.
        if let Some(limit) = self.longest_spent_limit(attempt)? {
            return Ok(Judged::denied(limit.reason, approval));
        }

        if let Some(id) = &approval {
            self.end_approval(id, ApprovalState::Used)?;
        }
        let call = self.start_call(attempt, approval.as_deref(), owner)?;
        Ok(Judged {
            admission: Admission::Send { call },
            approval,
        })
    }

    fn log_admission(&self, attempt: &Attempt, judged: &Judged) -> Sql<()> {
        let is_sensitive = attempt.is_sensitive;
        let mut detail = match &judged.admission {
            Admission::Send { call } => json!({"decision": "allow", "call": call}),
            Admission::Hold { reasons, .. } => {
                json!({"decision": "hold", "reasons": audited(reasons, is_sensitive)})
            }
            Admission::Deny(reason) => {
                let reasons = std::slice::from_ref(reason);
                json!({"decision": "deny", "reasons": audited(reasons, is_sensitive)})
            }
        };
        detail["approval"] = json!(judged.approval);
        detail["arguments"] = json!(attempt.arguments);
        self.log(EventKind::Decision, &attempt.who, detail)
    }

    fn refusals(&self, attempt: &Attempt) -> Sql<Vec<Refusal>> {
        self.rows(
            "SELECT id,
                    all_values IN (:all, :supplied) OR supplied_values IN (:all, :supplied)
                        AS has_same_values
             FROM approvals
             WHERE state = :denied AND expires_at > :now
               AND subject IS :subject AND tenant IS :tenant
               AND (scope = :scope OR endpoint = :endpoint)",
            named_params! {
                ":all": attempt.all_values,
                ":supplied": attempt.supplied_values,
                ":denied": ApprovalState::Denied,
                ":now": self.now,
                ":subject": attempt.who.subject,
                ":tenant": attempt.who.tenant,
                ":scope": attempt.scope,
                ":endpoint": attempt.endpoint,
            },
            |row| {
                Ok(Refusal {
                    approval: row.get("id")?,
                    has_same_values: row.get("has_same_values")?,
                })
            },
        )
    }

    /// Its id. `request` finds it even where the tool has changed, and its `action` with it.
    fn same_call_with_unknown_outcome(&self, attempt: &Attempt) -> Sql<Option<String>> {
        let mut ids = self.rows(
            "SELECT id FROM calls INDEXED BY calls_by_state
             WHERE state = :unknown
               AND (action = :action
                    OR (request = :request AND subject IS :subject AND tenant IS :tenant))",
            named_params! {
                ":unknown": CallState::Unknown,
                ":action": attempt.who.action,
                ":request": attempt.request,
                ":subject": attempt.who.subject,
                ":tenant": attempt.who.tenant,
            },
            |row| row.get("id"),
        )?;
        Ok(ids.pop())
    }

    /// An action has at most one approval that is pending or approved, for each upstream.
    fn approval_in(&self, state: ApprovalState, attempt: &Attempt) -> Sql<Option<Approval>> {
        let mut approvals = self.rows(
            "SELECT * FROM approvals INDEXED BY approvals_by_action
             WHERE action = ? AND upstream = ? AND state = ?",
            params![attempt.who.action, attempt.upstream, state],
            Approval::from_row,
        )?;
        Ok(approvals.pop())
    }

    /// The id of the attempt's approval. One that no approver signed is ended instead.
    fn valid_approval(
        &mut self,
        attempt: &Attempt,
        is_vouched_for: &dyn Fn(&Approval) -> bool,
    ) -> Sql<Option<String>> {
        let Some(approval) = self.approval_in(ApprovalState::Approved, attempt)? else {
            return Ok(None);
        };
        if is_vouched_for(&approval) {
            return Ok(Some(approval.id));
        }

        self.end_approval(&approval.id, ApprovalState::Expired)?;
        let detail = json!({"approval": approval.id, "by": approval.decided_by});
        self.log(EventKind::SignatureRejected, &approval.who, detail)?;
        Ok(None)
    }

    /// A call that is repeated while it waits gets the same id again.
    fn hold(&self, attempt: &Attempt, reasons: Vec<Reason>) -> Sql<Judged> {
        let id = match self.approval_in(ApprovalState::Pending, attempt)? {
            Some(pending) => pending.id,
            None => self.ask_approval(attempt, &reasons)?,
        };
        Ok(Judged {
            admission: Admission::Hold {
                approval: id.clone(),
                reasons,
            },
            approval: Some(id),
        })
    }

    fn ask_approval(&self, attempt: &Attempt, reasons: &[Reason]) -> Sql<String> {
        let id = random_id("apr")?;
        let ttl_ms = millis(attempt.approval_ttl_seconds);
        let mut preview = attempt.preview.clone();
        preview["reasons"] = json!(reasons);

        self.execute(
            "INSERT INTO approvals (
                 id, state, route, subject, tenant, tool, action, upstream, scope, endpoint,
                 all_values, supplied_values, preview, created_at, ttl_ms, expires_at
             ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                id,
                ApprovalState::Pending,
                attempt.who.route,
                attempt.who.subject,
                attempt.who.tenant,
                attempt.who.tool,
                attempt.who.action,
                attempt.upstream,
                attempt.scope,
                attempt.endpoint,
                attempt.all_values,
                attempt.supplied_values,
                preview.to_string(),
                self.now,
                ttl_ms,
                self.now + ttl_ms,
            ],
        )?;
        Ok(id)
    }

    /// The call counts against the limits from here on, however it ends.
    fn start_call(&self, attempt: &Attempt, approval: Option<&str>, owner: &str) -> Sql<String> {
        let id = random_id("call")?;
        let deadline_at = self.now + attempt.timeout_ms as i64 + GRACE_MS;
        self.execute(
            "INSERT INTO calls (
                 id, state, route, subject, tenant, tool, action, upstream, endpoint,
                 request, is_write, approval, owner, started_at, deadline_at
             ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                id,
                CallState::InFlight,
                attempt.who.route,
                attempt.who.subject,
                attempt.who.tenant,
                attempt.who.tool,
                attempt.who.action,
                attempt.upstream,
                attempt.endpoint,
                attempt.request,
                attempt.is_write,
                approval,
                owner,
                self.now,
                deadline_at,
            ],
        )?;
        Ok(id)
    }

    /// Where both limits are spent, the caller is told of the longer wait.
    fn longest_spent_limit(&self, attempt: &Attempt) -> Sql<Option<SpentLimit>> {
        let mut spent: Vec<SpentLimit> = Vec::new();
        if let Some(rate) = &attempt.rate_limit
            && let Some(wait_seconds) = self.wait_for_rate_limit(attempt, rate)?
        {
            let message = spent_message("this tool's rate limit", rate, wait_seconds);
            spent.push(SpentLimit {
                wait_seconds,
                reason: Reason::new(Code::RateLimited, message),
            });
        }
        if let Some(rate) = &attempt.budget
            && let Some(wait_seconds) = self.wait_for_budget(attempt, rate)?
        {
            let message = spent_message("this route's budget", rate, wait_seconds);
            spent.push(SpentLimit {
                wait_seconds,
                reason: Reason::new(Code::BudgetSpent, message),
            });
        }
        Ok(spent.into_iter().max_by_key(|limit| limit.wait_seconds))
    }

    /// A rate limit counts the caller's calls to one endpoint, on any route.
    fn wait_for_rate_limit(&self, attempt: &Attempt, rate: &Rate) -> Sql<Option<i64>> {
        let window = SlidingWindow::of(rate, self.now);
        let mut nth_latest = self.rows(
            "SELECT started_at FROM calls
             WHERE endpoint = ? AND upstream = ?
               AND subject IS ? AND tenant IS ? AND started_at > ?
             ORDER BY started_at DESC LIMIT 1 OFFSET ?",
            params![
                attempt.endpoint,
                attempt.upstream,
                attempt.who.subject,
                attempt.who.tenant,
                window.starts_at,
                window.later_calls,
            ],
            |row| row.get("started_at"),
        )?;
        Ok(nth_latest.pop().map(|at| window.seconds_until_past(at)))
    }

    /// A budget counts the caller's calls on one route, to any tool.
    fn wait_for_budget(&self, attempt: &Attempt, rate: &Rate) -> Sql<Option<i64>> {
        let window = SlidingWindow::of(rate, self.now);
        let mut nth_latest = self.rows(
            "SELECT started_at FROM calls
             WHERE route = ? AND subject IS ? AND tenant IS ? AND started_at > ?
             ORDER BY started_at DESC LIMIT 1 OFFSET ?",
            params![
                attempt.who.route,
                attempt.who.subject,
                attempt.who.tenant,
                window.starts_at,
                window.later_calls,
            ],
            |row| row.get("started_at"),
        )?;
        Ok(nth_latest.pop().map(|at| window.seconds_until_past(at)))
    }
}

/// The time that a limit looks back over. A limit of N is spent while the Nth latest call is in it.
struct SlidingWindow {
    starts_at: i64,
    /// How many calls come after the Nth latest.
    later_calls: i64,
}

impl SlidingWindow {
    fn of(rate: &Rate, now: i64) -> SlidingWindow {
        SlidingWindow {
            starts_at: now - millis(rate.window.seconds),
            later_calls: i64::try_from(rate.count - 1).unwrap_or(i64::MAX),
        }
    }

    /// How long until the window has moved past a call, rounded up.
    fn seconds_until_past(&self, started_at: i64) -> i64 {
        (started_at - self.starts_at + 999) / 1000
    }
}

fn spent_message(limit: &str, rate: &Rate, wait_seconds: i64) -> String {
    let wait = text::count(wait_seconds as usize, "second");
    format!("{limit} of {rate} is spent; wait {wait}")
}
