//! Rate limits and budgets.
//!
//! A limit of N is spent while the Nth latest call is in its window. Calls are numbered, so that
//! one is looked up, however many lie between.

use super::attempt::{Attempt, millis};
use super::standing::Numbers;
use super::store::{Sql, values};
use super::work::Work;
use crate::acc::Rate;
use crate::decision::{Code, Reason};
use crate::text;

/// A limit that leaves no room for another call.
struct SpentLimit {
    wait_seconds: i64,
    reason: Reason,
}

impl Work<'_> {
    /// Why the next call must wait. Where both limits are spent, it is told of the longer wait.
    pub fn spent_limit(&mut self, attempt: &Attempt, next: &Numbers) -> Sql<Option<Reason>> {
        let who = &attempt.who;
        let mut spent: Vec<SpentLimit> = Vec::new();
        if let Some(rate) = &attempt.rate_limit
            && next.to_endpoint.unsigned_abs() > rate.count
        {
            let nth_latest = counted_back(next.to_endpoint, rate);
            let started_at = self.row(
                "SELECT started_at FROM calls
                 WHERE endpoint = ?1 AND upstream = ?2 AND subject IS ?3 AND tenant IS ?4
                   AND nth_to_endpoint = ?5",
                values![
                    attempt.likeness.endpoint,
                    attempt.upstream,
                    who.subject,
                    who.tenant,
                    nth_latest
                ],
                |row| row.get("started_at"),
            )?;
            let name = "this tool's rate limit";
            spent.extend(self.spent_since(started_at, rate, Code::RateLimited, name));
        }
        if let Some(rate) = &attempt.budget
            && next.on_route.unsigned_abs() > rate.count
        {
            let nth_latest = counted_back(next.on_route, rate);
            let started_at = self.row(
                "SELECT started_at FROM calls
                 WHERE route = ?1 AND subject IS ?2 AND tenant IS ?3 AND nth_on_route = ?4",
                values![who.route, who.subject, who.tenant, nth_latest],
                |row| row.get("started_at"),
            )?;
            let name = "this route's budget";
            spent.extend(self.spent_since(started_at, rate, Code::BudgetSpent, name));
        }
        let longest = spent.into_iter().max_by_key(|limit| limit.wait_seconds);
        Ok(longest.map(|limit| limit.reason))
    }

    /// `started_at` is of the Nth latest call, if there are so many.
    fn spent_since(
        &self,
        started_at: Option<i64>,
        rate: &Rate,
        code: Code,
        name: &str,
    ) -> Option<SpentLimit> {
        let wait_ms = started_at? + millis(rate.window.seconds) - self.now;
        if wait_ms <= 0 {
            return None;
        }
        let wait_seconds = (wait_ms + 999) / 1000;
        let wait = text::count(wait_seconds as usize, "second");
        Some(SpentLimit {
            wait_seconds,
            reason: Reason::new(code, format!("{name} of {rate} is spent; wait {wait}")),
        })
    }
}

fn counted_back(next: i64, rate: &Rate) -> i64 {
    next.saturating_sub_unsigned(rate.count)
}
