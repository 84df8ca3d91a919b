//! A call that was let through, from its start to its end.

use serde_json::{Value, json};

use super::attempt::{Attempt, millis};
use super::rows::{Call, Who, random_id};
use super::standing::Numbers;
use super::states::{CallState, Delivery, EventKind, NoticeKind};
use super::store::{Sql, values};
use super::work::{MAX_ENDED, Work};

/// How long after its timeout a call may still report how it ended.
const GRACE_MS: i64 = 30_000;

/// The ledger's permission to send one call.
pub struct Ticket {
    /// The call's id.
    pub call: String,
    /// The caller of a plain read: one that took no approval and added to no total. How it ends
    /// changes no decision, so its row is stored as answered, and its outcome is only an event.
    plain_read: Option<Who>,
}

impl Ticket {
    pub fn is_for_plain_read(&self) -> bool {
        self.plain_read.is_some()
    }
}

/// How a call that was let through ended.
#[derive(Clone, Copy)]
pub enum Ending {
    /// It never left.
    NotSent,
    /// A read got no answer.
    Failed,
    /// A write may or may not have taken effect.
    Unknown { status: Option<u16> },
    /// A write that must not be repeated took effect.
    Applied { status: u16, delivery: Delivery },
    /// Any other call that got an answer.
    Answered { status: u16 },
}

/// What became of the answer that told of a write's success.
#[derive(Clone, Copy)]
pub enum Receipt {
    /// It was written. The agent cannot have read it before `at`, by this process's clock.
    Told {
        at: i64,
    },
    Lost,
}

impl Ending {
    fn state(self) -> CallState {
        match self {
            Ending::Answered { .. } | Ending::Applied { .. } => CallState::Answered,
            Ending::NotSent | Ending::Failed => CallState::Failed,
            Ending::Unknown { .. } => CallState::Unknown,
        }
    }

    pub fn status(self) -> Option<u16> {
        match self {
            Ending::Answered { status } | Ending::Applied { status, .. } => Some(status),
            Ending::Unknown { status } => status,
            Ending::NotSent | Ending::Failed => None,
        }
    }

    /// Whether the API never looked at the call, so that its approval and amounts are given back.
    fn is_turned_away(self) -> bool {
        matches!(
            self,
            Ending::NotSent | Ending::Answered { status: 401 | 429 }
        )
    }
}

impl Work<'_> {
    /// The call counts against the limits from here on, however it ends.
    pub fn start_call(
        &mut self,
        attempt: &Attempt,
        approval: Option<&str>,
        numbers: &Numbers,
    ) -> Sql<Ticket> {
        let id = random_id("call")?;
        let deadline_at = self.now + attempt.timeout_ms as i64 + GRACE_MS;
        let is_plain_read =
            !attempt.is_write && approval.is_none() && attempt.contributions.is_empty();
        let state = if is_plain_read {
            CallState::Answered
        } else {
            CallState::InFlight
        };
        self.execute(
            "INSERT INTO calls (
                 id, state, route, subject, tenant, tool, action, upstream, endpoint, sameness,
                 is_write, approval, owner, started_at, deadline_at,
                 nth_on_route, nth_to_endpoint, preview, scope, risk, notifies, counts_ms
             ) VALUES (
                 ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,
                 ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22
             )",
            values![
                id,
                state,
                attempt.who.route,
                attempt.who.subject,
                attempt.who.tenant,
                attempt.who.tool,
                attempt.who.action,
                attempt.upstream,
                attempt.likeness.endpoint,
                attempt.sameness,
                attempt.is_write,
                approval,
                self.store.own_id(),
                self.now,
                deadline_at,
                numbers.on_route,
                numbers.to_endpoint,
                attempt.outcome_preview.as_ref().map(Value::to_string),
                attempt.who.scope,
                attempt.who.risk,
                attempt.notifies,
                millis(attempt.longest_window_seconds()),
            ],
        )?;
        self.reserve_amounts(attempt, &id)?;
        Ok(Ticket {
            call: id,
            plain_read: is_plain_read.then(|| attempt.who.clone()),
        })
    }

    pub fn finish(&mut self, ticket: &Ticket, ending: Ending) -> Sql<()> {
        let Some(who) = &ticket.plain_read else {
            return self.end_call(&ticket.call, ending);
        };
        let outcome = ending.state().to_string();
        let detail = json!({"call": ticket.call, "outcome": outcome, "status": ending.status()});
        self.log(EventKind::Outcome, who, detail)
    }

    /// A late answer still settles a call that was given up as unknown. A late success also
    /// overrules a person's `not-applied`. Any other ending is final.
    fn end_call(&mut self, id: &str, ending: Ending) -> Sql<()> {
        let state = ending.state();
        let mut overruled = None;
        if let Ending::Applied { .. } = ending {
            overruled = Some(CallState::NotApplied);
        }
        let ended = self.row(
            "UPDATE calls SET state = ?1
             WHERE id = ?2 AND state IN (?3, ?4, ?5) AND state != ?1
             RETURNING *",
            values![
                state,
                id,
                CallState::InFlight,
                CallState::Unknown,
                overruled
            ],
            Call::from_row,
        )?;
        let Some(call) = ended else {
            return Ok(());
        };

        if state != CallState::Unknown {
            self.erase_preview(&call)?;
        } else if call.notifies {
            self.add_notice(NoticeKind::OutcomeUnknown, id, &call.who)?;
        }
        if let Ending::Applied { delivery, .. } = ending {
            self.mark_applied(id, delivery)?;
        }
        let mut detail = json!({
            "call": id,
            "approval": call.approval,
            "outcome": state.to_string(),
            "status": ending.status(),
        });
        if ending.is_turned_away() {
            self.give_amounts_back(id)?;
            if let Some(approval) = &call.approval {
                self.give_approval_back(approval)?;
                detail["given_back"] = true.into();
            }
        }
        self.log(EventKind::Outcome, &call.who, detail)
    }

    pub fn mark_applied(&mut self, id: &str, delivery: Delivery) -> Sql<()> {
        self.execute(
            "UPDATE calls SET applied_at = ?1, delivery = ?2 WHERE id = ?3",
            values![self.now, delivery, id],
        )
    }

    /// An answer that was lost stays lost, in whichever order the two are noted.
    pub fn note_delivery(&mut self, id: &str, receipt: Receipt) -> Sql<()> {
        match receipt {
            Receipt::Told { at } => self.execute(
                "UPDATE calls SET delivery = ?1, told_at = ?2 WHERE id = ?3 AND delivery = ?4",
                values![Delivery::Done, self.earliest(at), id, Delivery::Pending],
            ),
            Receipt::Lost => self.execute(
                "UPDATE calls SET delivery = ?1 WHERE id = ?2",
                values![Delivery::Lost, id],
            ),
        }
    }

    pub fn erase_preview(&mut self, call: &Call) -> Sql<()> {
        let is_sensitive = match call.read_preview() {
            Ok(None) => return Ok(()),
            Ok(Some(preview)) => preview["sensitive"] != false,
            Err(_) => true,
        };
        // Any other tool's arguments are in the audit trail anyway.
        if is_sensitive {
            self.store.note_erasure();
        }
        self.execute(
            "UPDATE calls SET preview = NULL WHERE id = ?1",
            values![call.id],
        )
    }

    /// Ends the calls that their gateway has lost track of.
    pub fn abandon_overdue_calls(&mut self) -> Sql<()> {
        let sql = "SELECT * FROM calls WHERE state = ?1 AND deadline_at < ?2 LIMIT ?3";
        let values = values![CallState::InFlight, self.now, MAX_ENDED];
        for call in self.rows(sql, values, Call::from_row)? {
            self.abandon(&call)?;
        }
        Ok(())
    }

    /// Ends the calls whose gateway died. That takes a look at each gateway, so admission does not.
    pub fn abandon_orphaned_calls(&mut self) -> Sql<()> {
        let sql = "SELECT DISTINCT owner FROM calls WHERE state = ?1";
        let owners: Vec<String> =
            self.rows(sql, values![CallState::InFlight], |row| row.get("owner"))?;
        for owner in owners {
            if self.store.is_alive(&owner)? {
                continue;
            }
            let sql = "SELECT * FROM calls WHERE state = ?1 AND owner = ?2 LIMIT ?3";
            let values = values![CallState::InFlight, owner, MAX_ENDED];
            for call in self.rows(sql, values, Call::from_row)? {
                self.abandon(&call)?;
            }
        }
        Ok(())
    }

    /// Whether it did.
    pub fn abandon_if_orphaned(&mut self, call: &Call) -> Sql<bool> {
        if self.store.is_alive(&call.owner)? {
            return Ok(false);
        }
        self.abandon(call)?;
        Ok(true)
    }

    fn abandon(&mut self, call: &Call) -> Sql<()> {
        if call.is_write {
            self.end_call(&call.id, Ending::Unknown { status: None })
        } else {
            self.end_call(&call.id, Ending::Failed)
        }
    }
}
