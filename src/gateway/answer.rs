//! What the agent is told about a call.

use super::ledger::{Delivery, Ending};
use super::upstream::{Content, Reply};
use crate::contract::Terms;
use crate::decision::{Code, Reason, Verdict};

pub(super) struct Answer {
    pub verdict: Verdict,
    pub codes: Vec<Code>,
    pub content: Vec<Content>,
    pub is_error: bool,
    /// The id under which a held call awaits approval.
    pub approval: Option<String>,
    /// The ledger's id for a call that was sent.
    pub call: Option<String>,
    /// The API's, if it answered.
    pub status: Option<u16>,
    /// It tells of a write's success, so the ledger must learn whether it reached the agent.
    pub awaits_delivery: bool,
}

impl Answer {
    pub fn denied(reasons: &[Reason]) -> Answer {
        let text = format!("Denied, and not sent: {}.", joined(reasons));
        Answer::not_sent(Verdict::Deny, reasons, text)
    }

    pub fn held(reasons: &[Reason], approval: String) -> Answer {
        let text = format!(
            "Held for approval, and not sent: {}. Once a person approves `{approval}`, \
             repeat this call with the same arguments.",
            joined(reasons)
        );
        Answer {
            approval: Some(approval),
            ..Answer::not_sent(Verdict::Hold, reasons, text)
        }
    }

    fn not_sent(verdict: Verdict, reasons: &[Reason], text: String) -> Answer {
        Answer {
            verdict,
            codes: reasons.iter().map(|reason| reason.code).collect(),
            content: vec![Content::Text(text)],
            is_error: true,
            approval: None,
            call: None,
            status: None,
            awaits_delivery: false,
        }
    }

    pub fn sent(call: String, mut reply: Reply, terms: &Terms) -> Answer {
        if let Some(advice) = advice(reply.ending, &call, terms)
            && let Some(Content::Text(text)) = reply.content.first_mut()
        {
            *text += &format!("\n{advice}");
        }
        let awaits_delivery = matches!(
            reply.ending,
            Ending::Applied {
                delivery: Delivery::Pending,
                ..
            }
        );
        Answer {
            verdict: Verdict::Allow,
            codes: vec![Code::Allowed],
            content: reply.content,
            is_error: reply.is_error,
            approval: None,
            call: Some(call),
            status: reply.ending.status(),
            awaits_delivery,
        }
    }
}

/// What an agent must know before it tries again.
fn advice(ending: Ending, call: &str, terms: &Terms) -> Option<String> {
    match ending {
        Ending::Unknown { .. } if terms.is_idempotent => {
            Some("The outcome is unknown, but this call is safe to repeat.".to_owned())
        }
        Ending::Unknown { .. } => Some(format!(
            "The outcome is unknown. Do not repeat the call: a person must check, \
             and resolve `{call}`."
        )),
        Ending::Applied {
            delivery: Delivery::Lost,
            ..
        } => Some("The call took effect. Do not repeat it.".to_owned()),
        Ending::Applied { .. } | Ending::Answered { .. } | Ending::NotSent | Ending::Failed => None,
    }
}

fn joined(reasons: &[Reason]) -> String {
    let messages: Vec<&str> = reasons.iter().map(|reason| &*reason.message).collect();
    messages.join("; ")
}
