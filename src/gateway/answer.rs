//! What the agent is told about a call.

use super::ledger::Ending;
use super::upstream::Reply;
use crate::contract::Terms;
use crate::decision::{Reason, Verdict};

pub(super) struct Answer {
    pub verdict: Verdict,
    pub text: String,
    pub is_error: bool,
    /// The id under which a held call awaits approval.
    pub approval: Option<String>,
    /// The ledger's id for a call that was sent.
    pub call: Option<String>,
}

impl Answer {
    pub fn denied(reasons: &[Reason]) -> Answer {
        Answer {
            verdict: Verdict::Deny,
            text: format!("Denied, and not sent: {}.", joined(reasons)),
            is_error: true,
            approval: None,
            call: None,
        }
    }

    pub fn held(reasons: &[Reason], approval: String) -> Answer {
        let text = format!(
            "Held for approval, and not sent: {}. Once a person approves `{approval}`, \
             repeat this call with the same arguments.",
            joined(reasons)
        );
        Answer {
            verdict: Verdict::Hold,
            text,
            is_error: true,
            approval: Some(approval),
            call: None,
        }
    }

    pub fn sent(call: String, reply: Reply, terms: &Terms) -> Answer {
        let Reply { ending, mut text } = reply;
        if matches!(ending, Ending::Unknown) {
            if terms.is_idempotent {
                text += " The outcome is unknown, but this call is safe to repeat.";
            } else {
                text += " The outcome is unknown. Do not repeat the call: ";
                text += &format!("a person must check, and resolve `{call}`.");
            }
        }
        Answer {
            verdict: Verdict::Allow,
            text,
            is_error: !matches!(ending, Ending::Answered { status: 200..=299 }),
            approval: None,
            call: Some(call),
        }
    }
}

fn joined(reasons: &[Reason]) -> String {
    let messages: Vec<&str> = reasons.iter().map(|reason| &*reason.message).collect();
    messages.join("; ")
}
