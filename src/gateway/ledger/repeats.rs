//! What became of the same write before, if it was made before.

use serde_json::json;

use super::attempt::{Attempt, Trust, millis};
use super::rows::Call;
use super::states::{CallState, Delivery, EventKind, NoticeKind};
use super::store::{Sql, values};
use super::work::Work;

/// How long an answer may be on its way to the agent before it counts as lost.
const DELIVERY_MS: i64 = 2000;

/// An earlier write that stands in the way of the same one.
pub(super) enum Earlier {
    /// It is running, or still was when this one arrived.
    InFlight,
    /// With the call's id.
    Unknown(String),
    /// It succeeded, and its gateway is about to learn whether the agent got the answer.
    BeingDelivered,
    Applied {
        at: i64,
    },
}

impl Work<'_> {
    pub fn earlier_write(&mut self, attempt: &Attempt, trust: &dyn Trust) -> Sql<Option<Earlier>> {
        for call in self.same_calls_in(CallState::InFlight, attempt)? {
            if !self.abandon_if_orphaned(&call)? {
                return Ok(Some(Earlier::InFlight));
            }
        }

        for state in [CallState::Applied, CallState::NotApplied] {
            for call in self.same_calls_in(state, attempt)? {
                if !call.was_resolved_unsigned && !trust.vouches_for_resolution(&call) {
                    self.reject_resolution(&call)?;
                }
            }
        }
        if let Some(call) = self.same_calls_in(CallState::Unknown, attempt)?.pop() {
            return Ok(Some(Earlier::Unknown(call.id)));
        }

        self.recent_success(attempt)
    }

    fn same_calls_in(&mut self, state: CallState, attempt: &Attempt) -> Sql<Vec<Call>> {
        self.rows(
            "SELECT * FROM calls INDEXED BY calls_by_state
             WHERE state = ?1 AND sameness IN (?2, ?3) AND subject IS ?4 AND tenant IS ?5",
            values![
                state,
                attempt.sameness,
                attempt.sameness_in_format_1,
                attempt.who.subject,
                attempt.who.tenant,
            ],
            Call::from_row,
        )
    }

    /// The outcome is unknown again, so that an approver can resolve it.
    fn reject_resolution(&mut self, call: &Call) -> Sql<()> {
        self.execute(
            "UPDATE calls
             SET state = ?1, applied_at = NULL, delivery = NULL, resolved_by = NULL, signature = NULL
             WHERE id = ?2",
            values![CallState::Unknown, call.id],
        )?;
        if call.notifies {
            self.add_notice(NoticeKind::OutcomeUnknown, &call.id, &call.who)?;
        }
        let detail = json!({"call": call.id, "by": call.resolved_by});
        self.log(EventKind::SignatureRejected, &call.who, detail)
    }

    fn recent_success(&mut self, attempt: &Attempt) -> Sql<Option<Earlier>> {
        const ANY: &str = "SELECT * FROM calls INDEXED BY calls_applied
             WHERE sameness = ?1 AND subject IS ?2 AND tenant IS ?3
               AND applied_at > ?4
             ORDER BY applied_at DESC LIMIT 1";
        const UNDELIVERED: &str = "SELECT * FROM calls INDEXED BY calls_undelivered
             WHERE sameness = ?1 AND subject IS ?2 AND tenant IS ?3
               AND applied_at > ?4 AND delivery != 'done'
             ORDER BY applied_at DESC LIMIT 1";

        let repeat_window = attempt.repeat_window_seconds;
        let longest = repeat_window.max(attempt.approval_ttl_seconds);
        if let Some(Call {
            applied_at: Some(at),
            told_at,
            ..
        }) = self.latest_success(ANY, longest, attempt)?
        {
            // This call was made before the agent could know, and was then held up on its way here.
            if told_at.is_some_and(|told_at| told_at > self.latest(attempt.arrived_at)) {
                return Ok(Some(Earlier::InFlight));
            }
            if repeat_window > 0 && at > self.now - millis(repeat_window) {
                return Ok(Some(Earlier::Applied { at }));
            }
        }

        let undelivered =
            self.latest_success(UNDELIVERED, attempt.approval_ttl_seconds, attempt)?;
        let Some(Call {
            applied_at: Some(at),
            delivery,
            ..
        }) = undelivered
        else {
            return Ok(None);
        };
        if delivery == Some(Delivery::Pending) && (at..at + DELIVERY_MS).contains(&self.now) {
            return Ok(Some(Earlier::BeingDelivered));
        }
        Ok(Some(Earlier::Applied { at }))
    }

    fn latest_success(&mut self, sql: &str, seconds: u64, attempt: &Attempt) -> Sql<Option<Call>> {
        let mut found = Vec::new();
        for sameness in [&attempt.sameness, &attempt.sameness_in_format_1] {
            let values = values![
                sameness,
                attempt.who.subject,
                attempt.who.tenant,
                self.now - millis(seconds),
            ];
            found.extend(self.row(sql, values, Call::from_row)?);
        }
        Ok(found.into_iter().max_by_key(|call| call.applied_at))
    }
}
