//! What the webhook has yet to be told. Any gateway that shares the ledger may tell it.

use super::handle::Ledger;
use super::job::{Lane, Pending};
use super::rows::{Who, random_id};
use super::states::NoticeKind;
use super::store::{Outlasts, Row, Sql, values};
use super::work::Work;

/// Longer than one try may take, so that two gateways do not post a notice at once.
const FIRST_PAUSE_MS: i64 = 6000;
const LONGEST_PAUSE_MS: i64 = 3_600_000;
/// With those pauses, about a day.
const MAX_TRIES: i64 = 36;

pub struct Notice {
    /// The same on every try.
    pub id: String,
    pub kind: NoticeKind,
    /// The id of the approval or call.
    pub about: String,
    pub route: String,
    pub tool: String,
    pub created_at: i64,
    /// How many came before this one.
    tries: i64,
}

impl Notice {
    fn from_row(row: &Row) -> Sql<Notice> {
        Ok(Notice {
            id: row.get("id")?,
            kind: row.get("kind")?,
            about: row.get("about")?,
            route: row.get("route")?,
            tool: row.get("tool")?,
            created_at: row.get("created_at")?,
            tries: row.get("tries")?,
        })
    }

    pub fn is_last_try(&self) -> bool {
        self.tries + 1 >= MAX_TRIES
    }

    /// The first three are equal, and each after them is twice the last.
    fn pause_ms(&self) -> i64 {
        let doublings = (self.tries - 2).clamp(0, 16);
        (FIRST_PAUSE_MS << doublings).min(LONGEST_PAUSE_MS)
    }
}

impl Work<'_> {
    pub fn add_notice(&mut self, kind: NoticeKind, about: &str, who: &Who) -> Sql<()> {
        self.execute(
            "INSERT INTO notices (id, kind, about, route, tool, created_at, due_at, tries)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, 0)",
            values![
                random_id("msg")?,
                kind,
                about,
                who.route,
                who.tool,
                self.now
            ],
        )
    }
}

impl Ledger {
    /// Some that are due. Each is due again after a pause, unless it is dropped.
    pub(in crate::gateway) fn take_notices(&self) -> Pending<Vec<Notice>> {
        self.transact(Lane::Upkeep, Outlasts::Crash, |work| {
            let sql = "SELECT * FROM notices WHERE due_at <= ?1 ORDER BY due_at LIMIT 50";
            let due = work.rows(sql, values![work.now], Notice::from_row)?;
            for notice in &due {
                work.execute(
                    "UPDATE notices SET due_at = ?1, tries = tries + 1 WHERE id = ?2",
                    values![work.now + notice.pause_ms(), notice.id],
                )?;
            }
            Ok(due)
        })
    }

    pub(in crate::gateway) fn drop_notice(&self, id: String) -> Pending<()> {
        self.record(move |work| work.execute("DELETE FROM notices WHERE id = ?1", values![id]))
    }
}
