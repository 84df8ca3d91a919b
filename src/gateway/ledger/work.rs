//! One transaction, and the steps that every kind of transaction shares.

use rusqlite::types::FromSql;
use rusqlite::{Params, Row, Transaction, params};
use serde_json::Value;

use super::owners::Owners;
use super::rows::{Sql, Who};
use super::states::EventKind;

/// A transaction in progress. It holds the write lock, so no other process acts meanwhile.
pub(super) struct Work<'a> {
    pub sql: Transaction<'a>,
    pub owners: &'a Owners,
    /// In milliseconds since 1970.
    pub now: i64,
    /// Whether it erased values that the audit trail does not hold.
    pub has_erased: bool,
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

    /// For a statement that gives one row at most.
    pub fn row<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> Sql<T>,
    ) -> Sql<Option<T>> {
        Ok(self.rows(sql, values, read)?.pop())
    }

    /// The same, where the row has one column.
    pub fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Sql<Option<T>> {
        self.row(sql, values, |row| row.get(0))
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
}
