//! What people read from the ledger, and what they decide in it.

use rusqlite::{Row, params};
use serde_json::{Value, json};

use super::{Ledger, Sql, Who};
use crate::diagnostic::Result;

pub struct Approval {
    pub id: String,
    pub state: String,
    pub who: Who,
    pub upstream: String,
    pub scope: String,
    /// None once the approval has ended.
    pub preview: Option<Value>,
    pub created_at: i64,
    pub expires_at: i64,
    pub decided_by: Option<String>,
    pub signature: Option<String>,
    ttl_ms: i64,
}

pub struct UnknownCall {
    pub id: String,
    pub who: Who,
    pub endpoint: String,
    pub started_at: i64,
}

pub struct Event {
    pub sequence: i64,
    pub at: i64,
    pub event: String,
    pub who: Who,
    pub detail: Value,
}

fn parsed(text: &str) -> Sql<Value> {
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}

impl Approval {
    pub(super) fn from_row(row: &Row<'_>) -> Sql<Approval> {
        Ok(Approval {
            id: row.get("id")?,
            state: row.get("state")?,
            who: Who::from_row(row)?,
            upstream: row.get("upstream")?,
            scope: row.get("scope")?,
            preview: row
                .get::<_, Option<String>>("preview")?
                .as_deref()
                .map(parsed)
                .transpose()?,
            created_at: row.get("created_at")?,
            expires_at: row.get("expires_at")?,
            decided_by: row.get("decided_by")?,
            signature: row.get("signature")?,
            ttl_ms: row.get("ttl_ms")?,
        })
    }
}

impl Ledger {
    /// The approval with `id`; or else those that wait for a person, or with `is_all` every one. Oldest first.
    pub(in crate::gateway) fn approvals(
        &self,
        id: Option<&str>,
        is_all: bool,
    ) -> Result<Vec<Approval>> {
        let sql = "SELECT * FROM approvals WHERE id = ?1 OR (?1 IS NULL AND (?2 OR state = 'pending')) ORDER BY created_at, rowid";
        self.transact(false, |work| {
            work.rows(sql, params![id, is_all], Approval::from_row)
        })
    }

    pub(in crate::gateway) fn unknown_calls(&self) -> Result<Vec<UnknownCall>> {
        let read = |row: &Row<'_>| {
            Ok(UnknownCall {
                id: row.get("id")?,
                who: Who::from_row(row)?,
                endpoint: row.get("endpoint")?,
                started_at: row.get("started_at")?,
            })
        };
        self.transact(false, |work| {
            work.rows(
                "SELECT * FROM calls WHERE state = 'unknown' ORDER BY started_at, rowid",
                [],
                read,
            )
        })
    }

    /// Approves a pending call, or refuses one that was not yet sent. False if the approval is in no such state.
    pub(in crate::gateway) fn decide(
        &self,
        id: &str,
        is_approved: bool,
        by: &str,
        sign: &dyn Fn(&Approval) -> Option<String>,
    ) -> Result<bool> {
        self.transact(true, |work| {
            let sql = "SELECT * FROM approvals WHERE id = ? AND (state = 'pending' OR (state = 'approved' AND NOT ?))";
            let Some(mut approval) = work.rows(sql, params![id, is_approved], Approval::from_row)?.pop() else {
                return Ok(false);
            };
            let state = if is_approved { "approved" } else { "denied" };
            (approval.state, approval.decided_by, approval.expires_at) =
                (state.to_owned(), Some(by.to_owned()), work.now + approval.ttl_ms);
            let signature = sign(&approval);
            let sql = "UPDATE approvals SET state = ?, decided_by = ?, expires_at = ?, signature = ? WHERE id = ?";
            work.execute(sql, params![state, by, approval.expires_at, signature, id])?;
            if !is_approved {
                work.end_approval(id, state)?;
            }
            work.log(state, &approval.who, json!({"approval": id, "by": by, "signed": signature.is_some()}))
                .map(|()| true)
        })
    }

    /// Settles an unknown outcome, by the call's id or its approval's. False if there is none.
    pub(in crate::gateway) fn resolve(&self, id: &str, is_applied: bool, by: &str) -> Result<bool> {
        let outcome = if is_applied { "applied" } else { "not-applied" };
        self.transact(true, |work| {
            let read = |row: &Row<'_>| Ok((Who::from_row(row)?, json!({"call": row.get::<_, String>("id")?, "approval": row.get::<_, Option<String>>("approval")?, "outcome": outcome, "by": by})));
            let settled = work.rows("UPDATE calls SET state = ?1 WHERE state = 'unknown' AND ?2 IN (id, approval) RETURNING *", [outcome, id], read)?;
            settled.iter().try_for_each(|(who, detail)| work.log("resolved", who, detail.clone())).map(|()| !settled.is_empty())
        })
    }

    /// The next events after `sequence`, a page at a time so that a long trail never holds the gateways up.
    pub(in crate::gateway) fn events_after(&self, sequence: i64) -> Result<Vec<Event>> {
        let read = |row: &Row<'_>| {
            Ok(Event {
                sequence: row.get("sequence")?,
                at: row.get("at")?,
                event: row.get("event")?,
                who: Who::from_row(row)?,
                detail: parsed(&row.get::<_, String>("detail")?)?,
            })
        };
        self.transact(false, |work| {
            work.rows(
                "SELECT * FROM events WHERE sequence > ? ORDER BY sequence LIMIT 1000",
                [sequence],
                read,
            )
        })
    }
}
