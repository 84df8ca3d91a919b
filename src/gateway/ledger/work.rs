//! One transaction, and the steps that every kind of transaction shares.

use rusqlite::{Params, Row, Transaction, params};
use serde_json::{Value, json};

use super::owners::Owners;
use super::rows::{Approval, Call, Sql, Who};
use super::states::{ApprovalState, CallState, EventKind};

/// A transaction in progress. It holds the write lock, so no other process acts meanwhile.
pub(super) struct Work<'a> {
    pub sql: Transaction<'a>,
    /// In milliseconds since 1970.
    pub now: i64,
    /// Whether it erased an approval's preview.
    pub has_erased: bool,
}

/// How a call that was let through ended.
#[derive(Clone, Copy)]
pub enum Ending {
    Answered {
        status: u16,
    },
    /// Nothing was changed: it never left, or it was a read.
    Failed,
    Unknown,
}

impl Ending {
    fn state(self) -> CallState {
        match self {
            Ending::Answered { .. } => CallState::Answered,
            Ending::Failed => CallState::Failed,
            Ending::Unknown => CallState::Unknown,
        }
    }

    fn status(self) -> Option<u16> {
        match self {
            Ending::Answered { status } => Some(status),
            Ending::Failed | Ending::Unknown => None,
        }
    }
}

impl Work<'_> {
    pub fn commit(self) -> Sql<()> {
        self.sql.commit()
    }

    pub fn execute(&self, sql: &str, values: impl Params) -> Sql<()> {
        self.sql.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> Sql<T>,
    ) -> Sql<Vec<T>> {
        let mut statement = self.sql.prepare_cached(sql)?;
        statement.query_map(values, read)?.collect()
    }

    /// Adds a line to the audit trail. Null fields of `detail` are left out.
    pub fn log(&self, event: EventKind, who: &Who, mut detail: Value) -> Sql<()> {
        if let Some(fields) = detail.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
        }
        self.execute(
            "INSERT INTO events (at, event, route, subject, tenant, tool, action, detail)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                self.now,
                event,
                who.route,
                who.subject,
                who.tenant,
                who.tool,
                who.action,
                detail.to_string(),
            ],
        )
    }

    /// Gives an approval its last state, and erases the arguments that were kept to show it.
    pub fn end_approval(&mut self, id: &str, state: ApprovalState) -> Sql<()> {
        self.has_erased = true;
        self.execute(
            "UPDATE approvals SET state = ?, preview = NULL WHERE id = ?",
            params![state, id],
        )
    }

    pub fn expire_approvals(&mut self) -> Sql<()> {
        let overdue = self.rows(
            "SELECT * FROM approvals WHERE state IN (?, ?) AND expires_at <= ?",
            params![ApprovalState::Pending, ApprovalState::Approved, self.now],
            Approval::from_row,
        )?;
        for approval in overdue {
            self.end_approval(&approval.id, ApprovalState::Expired)?;
            let detail = json!({"approval": approval.id});
            self.log(EventKind::Expired, &approval.who, detail)?;
        }
        Ok(())
    }

    /// A late answer still settles a call that was given up as unknown. Any other ending is final.
    pub fn end_call(&self, id: &str, ending: Ending) -> Sql<()> {
        let state = ending.state();
        let ended = self.rows(
            "UPDATE calls SET state = ?1
             WHERE id = ?2 AND state IN (?3, ?4) AND state != ?1
             RETURNING *",
            params![state, id, CallState::InFlight, CallState::Unknown],
            Call::from_row,
        )?;
        for call in ended {
            let detail = json!({
                "call": call.id,
                "approval": call.approval,
                "outcome": state.to_string(),
                "status": ending.status(),
            });
            self.log(EventKind::Outcome, &call.who, detail)?;
        }
        Ok(())
    }

    /// Ends the calls whose gateway died, or lost track of them.
    pub fn abandon_calls(&self, owners: &Owners) -> Sql<()> {
        let in_flight = self.rows(
            "SELECT * FROM calls WHERE state = ?",
            [CallState::InFlight],
            Call::from_row,
        )?;
        for call in in_flight {
            if self.now <= call.deadline_at && owners.is_alive(&call.owner) {
                continue;
            }
            if call.is_write {
                self.end_call(&call.id, Ending::Unknown)?;
            } else {
                self.end_call(&call.id, Ending::Failed)?;
            }
        }
        Ok(())
    }
}
