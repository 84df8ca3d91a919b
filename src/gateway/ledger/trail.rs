//! Reading the audit trail.

use std::ops::Range;

use super::handle::Ledger;
use super::job::{Lane, Pending};
use super::rows::{Event, Who};
use super::store::{Cell, Outlasts, Sql, ToCell, values};
use super::work::Work;
use crate::diagnostic::Result;

/// How many events one transaction goes through, so that a long trail holds no gateway up.
const PAGE: i64 = 1000;

/// Which events to read. They must match every field that is given.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Filter {
    /// In milliseconds since 1970. `since` is included, and `until` is not.
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub route: Option<String>,
    pub subject: Option<String>,
    pub tenant: Option<String>,
    pub tool: Option<String>,
}

impl Work<'_> {
    fn events_in(&mut self, page: &Range<i64>, filter: &Filter) -> Sql<Vec<Event>> {
        let mut sql = "SELECT * FROM events WHERE sequence >= ?1 AND sequence < ?2".to_owned();
        let mut values = values![page.start, page.end];
        let mut require = |test: &str, value: Cell| {
            if !matches!(value, Cell::Null) {
                values.push(value);
                sql += &format!(" AND {test} ?{}", values.len());
            }
        };
        require("at >=", filter.since.to_cell());
        require("at <", filter.until.to_cell());
        require("route =", filter.route.to_cell());
        require("subject =", filter.subject.to_cell());
        require("tenant =", filter.tenant.to_cell());
        require("tool =", filter.tool.to_cell());

        self.rows(&(sql + " ORDER BY sequence"), values, Event::from_row)
    }
}

impl Ledger {
    /// Ranges of sequence numbers that cover the trail as it is now, oldest first.
    pub(super) fn pages(&self) -> Result<Vec<Range<i64>>> {
        let all = self.review(Outlasts::Crash, |work| {
            let sql = "SELECT coalesce((SELECT min(sequence) FROM events), 0) AS first,
                              coalesce((SELECT max(sequence) + 1 FROM events), 0) AS next";
            work.row(
                sql,
                values![],
                |row| Ok(row.get("first")?..row.get("next")?),
            )
        });
        let all: Range<i64> = all.wait()?.unwrap_or_default();

        let mut pages = Vec::new();
        for start in all.clone().step_by(PAGE as usize) {
            pages.push(start..all.end.min(start + PAGE));
        }
        Ok(pages)
    }

    /// Hands the events to `read` some at a time, oldest first.
    pub(in crate::gateway) fn read_trail(
        &self,
        filter: &Filter,
        read: &mut dyn FnMut(Vec<Event>) -> Result<()>,
    ) -> Result<()> {
        for page in self.pages()? {
            let filter = filter.clone();
            let events = self.transact(Lane::Review, Outlasts::Crash, move |work| {
                work.events_in(&page, &filter)
            });
            read(events.wait()?)?;
        }
        Ok(())
    }

    /// The last few decisions on this caller's calls to this tool, the latest first.
    pub(in crate::gateway) fn recent_decisions(&self, who: Who) -> Pending<Vec<Event>> {
        self.transact(Lane::Review, Outlasts::Crash, move |work| {
            work.rows(
                "SELECT * FROM events INDEXED BY decisions_by_caller
                 WHERE event = 'decision'
                   AND route = ?1 AND tool = ?2 AND subject IS ?3 AND tenant IS ?4
                 ORDER BY sequence DESC LIMIT 10",
                values![who.route, who.tool, who.subject, who.tenant],
                Event::from_row,
            )
        })
    }
}
