//! One transaction, and the steps that every kind of transaction shares.

use serde_json::Value;

use super::rows::Who;
use super::states::EventKind;
use super::store::{Cell, Clock, Row, Sql, Store, values};

/// The most overdue approvals or calls that one step ends. With no limit, a large backlog would
/// time every transaction out. Those that are left over let no call through.
pub(super) const MAX_ENDED: i64 = 200;

/// A transaction in progress. It holds the ledger's one lock, so no other process acts meanwhile.
pub(super) struct Work<'a> {
    pub store: &'a mut dyn Store,
    /// In milliseconds since 1970.
    pub now: i64,
    clock: Clock,
}

impl<'a> Work<'a> {
    pub fn new(store: &'a mut dyn Store, clock: Clock) -> Work<'a> {
        Work {
            store,
            now: clock.now,
            clock,
        }
    }

    /// The earliest that the ledger's clock can have shown, when this process's showed `local`.
    pub fn earliest(&self, local: i64) -> i64 {
        local + self.clock.least_lead
    }

    pub fn latest(&self, local: i64) -> i64 {
        local + self.clock.most_lead
    }

    pub fn execute(&mut self, sql: &str, values: Vec<Cell>) -> Sql<()> {
        self.store.execute(sql, values)
    }

    pub fn rows<T>(
        &mut self,
        sql: &str,
        values: Vec<Cell>,
        read: impl FnMut(&Row) -> Sql<T>,
    ) -> Sql<Vec<T>> {
        self.store.query(sql, values)?.iter().map(read).collect()
    }

    /// For a statement that gives one row at most.
    pub fn row<T>(
        &mut self,
        sql: &str,
        values: Vec<Cell>,
        read: impl FnMut(&Row) -> Sql<T>,
    ) -> Sql<Option<T>> {
        Ok(self.rows(sql, values, read)?.pop())
    }

    /// Adds a line to the audit trail. Null fields of `detail` are left out.
    pub fn log(&mut self, event: EventKind, who: &Who, mut detail: Value) -> Sql<()> {
        if let Some(fields) = detail.as_object_mut() {
            fields.retain(|_, field| !field.is_null());
        }
        self.execute(
            "INSERT INTO events (
                 at, event, route, subject, tenant, tool, action, scope, risk, detail
             ) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            values![
                self.now,
                event,
                who.route,
                who.subject,
                who.tenant,
                who.tool,
                who.action,
                who.scope,
                who.risk,
                detail.to_string(),
            ],
        )
    }
}
