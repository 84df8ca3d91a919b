//! Admission: whether a call that the decision did not deny may be sent now.
//!
//! [`Work::admit`] holds the rules, in order.

use std::sync::Arc;

use serde_json::{Value, json};

use super::approvals::Refusal;
use super::attempt::{Attempt, Trust};
use super::calls::{Ending, Receipt, Ticket};
use super::handle::Ledger;
use super::job::{Lane, Pending};
use super::repeats::Earlier;
use super::rows::{Who, time};
use super::states::{ApprovalState, EventKind};
use super::store::{Outlasts, Sql};
use super::work::Work;
use crate::decision::{Code, Reason};
use crate::text;

const MAX_AUDITED_REASONS: usize = 20;
const MAX_MESSAGE_CHARACTERS: usize = 2500;

/// The ledger's answer to an attempt. `approval` is an id.
pub enum Admission {
    Send(Ticket),
    Hold {
        approval: String,
        reasons: Vec<Reason>,
    },
    Deny(Reason),
    /// Ask again in a moment. It takes two seconds at most.
    Wait,
}

/// A call that was denied before it came to admission.
pub struct Denial {
    pub who: Who,
    pub reasons: Vec<Reason>,
    pub is_sensitive: bool,
    /// None unless they were valid.
    pub arguments: Option<Value>,
    /// What the authorizer said with its refusal.
    pub authorizer: Option<Value>,
}

impl Denial {
    pub fn new(who: Who, reasons: Vec<Reason>) -> Denial {
        Denial {
            who,
            reasons,
            is_sensitive: false,
            arguments: None,
            authorizer: None,
        }
    }
}

/// An admission, and the approval that the audit trail names beside it.
struct Ruled {
    admission: Admission,
    approval: Option<String>,
}

impl Ruled {
    fn denied(code: Code, message: impl Into<String>) -> Ruled {
        Ruled::plain(Admission::Deny(Reason::new(code, message)))
    }

    fn plain(admission: Admission) -> Ruled {
        Ruled {
            admission,
            approval: None,
        }
    }

    fn refused(refusal: &Refusal) -> Ruled {
        let mut message = "a person refused this, so do not try it another way".to_owned();
        if let Some(reason) = &refusal.reason {
            message += &format!("; their reason: {}", reason.trim_end_matches('.'));
        }
        Ruled {
            approval: Some(refusal.approval.clone()),
            ..Ruled::denied(Code::Refused, message)
        }
    }
}

/// A message may quote a key that the model chose, so it is cut, and a sensitive tool keeps none.
fn audited(reasons: &[Reason], is_sensitive: bool) -> Value {
    let mut kept = Vec::new();
    for reason in reasons.iter().take(MAX_AUDITED_REASONS) {
        if is_sensitive {
            kept.push(json!({"code": reason.code}));
        } else {
            let message = text::clip(&reason.message, MAX_MESSAGE_CHARACTERS);
            kept.push(json!({"code": reason.code, "message": message}));
        }
    }
    Value::Array(kept)
}

impl Ledger {
    pub(in crate::gateway) fn record_denial(&self, denial: Denial) -> Pending<()> {
        let detail = json!({
            "decision": "deny",
            "reasons": audited(&denial.reasons, denial.is_sensitive),
            "arguments": denial.arguments,
            "authorizer": denial.authorizer,
        });
        self.transact(Lane::of(&denial.who), Outlasts::Crash, move |work| {
            work.log(EventKind::Decision, &denial.who, detail.clone())
        })
    }

    /// Uses up the approval and reserves the limits and amounts in one step.
    pub(in crate::gateway) fn admit(
        &self,
        attempt: Arc<Attempt>,
        trust: Arc<dyn Trust>,
    ) -> Pending<Admission> {
        let outlasts = if attempt.is_write || !attempt.holds.is_empty() {
            Outlasts::PowerCut
        } else {
            Outlasts::Crash
        };
        self.transact(Lane::of(&attempt.who), outlasts, move |work| {
            let ruled = work.admit(&attempt, &*trust)?;
            work.log_admission(&attempt, &ruled)?;
            Ok(ruled.admission)
        })
    }

    /// Records how a call that was let through ended.
    pub(in crate::gateway) fn finish(&self, ticket: Ticket, ending: Ending) -> Pending<()> {
        self.record(move |work| work.finish(&ticket, ending))
    }

    /// Records whether the agent was told of a write's success.
    pub(in crate::gateway) fn note_delivery(&self, call: String, receipt: Receipt) -> Pending<()> {
        self.record(move |work| work.note_delivery(&call, receipt))
    }
}

impl Work<'_> {
    fn admit(&mut self, attempt: &Attempt, trust: &dyn Trust) -> Sql<Ruled> {
        let standing = self.standing(attempt)?;

        // What a person refused is denied, and anything like it needs approval.
        let mut refusals = Vec::new();
        if standing.has_refusals {
            refusals = self.refusals(&attempt.who, &attempt.likeness)?;
        }
        if let Some(refusal) = refusals.iter().find(|refusal| refusal.has_same_values) {
            return Ok(Ruled::refused(refusal));
        }
        let mut holds = attempt.holds.clone();
        if !refusals.is_empty() {
            let message = "a person recently refused a call like this one";
            holds.push(Reason::new(Code::ScopeRefused, message));
        }

        // A write is never repeated blindly.
        let mut earlier = None;
        if attempt.is_guarded() {
            earlier = self.earlier_write(attempt, trust)?;
        }
        match earlier {
            None => {}
            Some(Earlier::BeingDelivered) => return Ok(Ruled::plain(Admission::Wait)),
            Some(Earlier::InFlight) => {
                let message =
                    "the same call was still running when this one came, and may well succeed";
                return Ok(Ruled::denied(Code::InFlight, message));
            }
            Some(Earlier::Unknown(call)) => {
                let message = format!(
                    "the same call may already have been applied; \
                     a person must check, and resolve `{call}`"
                );
                return Ok(Ruled::denied(Code::OutcomeUnknown, message));
            }
            Some(Earlier::Applied { at }) => {
                let message = format!("the same call was already applied, at {}", time(at));
                holds.push(Reason::new(Code::AlreadyApplied, message));
                // Whoever saw the call before then was not asked about a second time.
                self.expire_approvals_before(at, attempt)?;
            }
        }
        holds.extend(self.exceeded_totals(attempt)?);

        // A call that needs approval waits until it has one, if it can have one.
        if !holds.is_empty() && attempt.is_from_anyone {
            let why: Vec<&str> = holds.iter().map(|reason| &*reason.message).collect();
            let message = format!(
                "this call needs approval ({}), which a caller with no token cannot get",
                why.join("; ")
            );
            return Ok(Ruled::denied(Code::ApprovalUnavailable, message));
        }
        let mut approval = None;
        if standing.has_approvals {
            approval = self.valid_approval(attempt, trust)?;
        }
        if !holds.is_empty() && approval.is_none() {
            return self.hold(attempt, holds, trust);
        }

        // A spent limit leaves the approval for a later try.
        if let Some(reason) = self.spent_limit(attempt, &standing.next)? {
            return Ok(Ruled {
                admission: Admission::Deny(reason),
                approval,
            });
        }

        if let Some(id) = &approval {
            self.end_approval(id, ApprovalState::Used)?;
        }
        let ticket = self.start_call(attempt, approval.as_deref(), &standing.next)?;
        Ok(Ruled {
            admission: Admission::Send(ticket),
            approval,
        })
    }

    fn hold(&mut self, attempt: &Attempt, reasons: Vec<Reason>, trust: &dyn Trust) -> Sql<Ruled> {
        let Some(id) = self.ask_approval(attempt, &reasons, trust)? else {
            let message = "this call needs approval, and too many others are waiting for it";
            return Ok(Ruled::denied(Code::TooManyPending, message));
        };
        Ok(Ruled {
            admission: Admission::Hold {
                approval: id.clone(),
                reasons,
            },
            approval: Some(id),
        })
    }

    fn log_admission(&mut self, attempt: &Attempt, ruled: &Ruled) -> Sql<()> {
        let is_sensitive = attempt.is_sensitive;
        let mut detail = match &ruled.admission {
            Admission::Send(ticket) => json!({"decision": "allow", "call": ticket.call}),
            Admission::Hold { reasons, .. } => {
                json!({"decision": "hold", "reasons": audited(reasons, is_sensitive)})
            }
            Admission::Deny(reason) => {
                let reasons = std::slice::from_ref(reason);
                json!({"decision": "deny", "reasons": audited(reasons, is_sensitive)})
            }
            Admission::Wait => return Ok(()),
        };
        detail["approval"] = json!(ruled.approval);
        // No budget bounds what is denied, so strangers could fill the ledger with it.
        let is_sent = matches!(ruled.admission, Admission::Send(_));
        if is_sent || !attempt.is_from_anyone {
            detail["arguments"] = json!(attempt.arguments);
        }
        self.log(EventKind::Decision, &attempt.who, detail)
    }
}
