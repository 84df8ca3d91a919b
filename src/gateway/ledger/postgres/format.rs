//! The ledger's tables: making them, and checking that they are the ones that were opened.

use super::session::Session;
use crate::gateway::ledger::rows::random_id;
use crate::gateway::ledger::store::{Fault, Row, Sql, values};

const FORMAT: i64 = 3;
/// Replicas that start together take turns. The key is "RECH".
const BEGIN: &str = "BEGIN; SELECT pg_advisory_xact_lock(1380270920)";

/// Lays out the tables, unless they are there.
pub(super) async fn create(session: &mut Session) -> Sql<()> {
    session.run_script(BEGIN).await?;
    if !exists(session).await? {
        session.run_script(include_str!("format-3.sql")).await?;
        let sql = "INSERT INTO reach_ledger (id, format) VALUES (?1, ?2)";
        let id = random_id("ledger")?;
        session.execute(sql, values![id, FORMAT]).await?;
    }
    session.run_script("COMMIT").await
}

/// None if there is no ledger.
pub(super) async fn ledger_id(session: &mut Session) -> Sql<Option<String>> {
    if !exists(session).await? {
        return Ok(None);
    }
    let sql = "SELECT id, format FROM reach_ledger";
    match session.query(sql, values![]).await?.first() {
        Some(row) => id_in(row).map(Some),
        None => Ok(None),
    }
}

/// From the row of `reach_ledger`, unless that has another format.
pub(super) fn id_in(row: &Row) -> Sql<String> {
    let format: i64 = row.get("format")?;
    if format != FORMAT {
        return Err(Fault::Unavailable(format!(
            "it has ledger format {format}, and this reach reads {FORMAT}, so use a newer reach"
        )));
    }
    row.get("id")
}

async fn exists(session: &mut Session) -> Sql<bool> {
    let sql = "SELECT relname::text FROM pg_class
               WHERE relname = 'reach_ledger' AND pg_table_is_visible(oid)";
    Ok(!session.query(sql, values![]).await?.is_empty())
}
