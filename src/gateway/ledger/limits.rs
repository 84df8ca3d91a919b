//! Rate limits and budgets.
//!
//! A limit of N is spent while the Nth latest call is in its window. Calls are numbered, so that
//! one is looked up, however many lie between.

use rusqlite::params;

use super::attempt::{Attempt, millis};
use super::rows::Sql;
use super::work::Work;
use crate::acc::Rate;
use crate::decision::{Code, Reason};
use crate::text;

/// The numbers that a caller's next call gets.
pub(super) struct Numbers {
    /// A budget counts the caller's calls on one route, to any tool.
    pub on_route: i64,
    /// A rate limit counts the caller's calls to one endpoint, on any route.
    pub to_endpoint: i64,
}

/// A limit that leaves no room for another call.
struct SpentLimit {
    wait_seconds: i64,
    reason: Reason,
}

impl Work<'_> {
    pub fn next_numbers(&self, attempt: &Attempt) -> Sql<Numbers> {
        let who = &attempt.who;
        let on_route: Option<i64> = self.value(
            "SELECT nth_on_route FROM calls WHERE route = ? AND subject IS ? AND tenant IS ?
             ORDER BY nth_on_route DESC LIMIT 1",
            params![who.route, who.subject, who.tenant],
        )?;
        let to_endpoint: Option<i64> = self.value(
            "SELECT nth_to_endpoint FROM calls
             WHERE endpoint = ? AND upstream = ? AND subject IS ? AND tenant IS ?
             ORDER BY nth_to_endpoint DESC LIMIT 1",
            params![
                attempt.likeness.endpoint,
                attempt.upstream,
                who.subject,
                who.tenant
            ],
        )?;
        Ok(Numbers {
            on_route: on_route.unwrap_or_default() + 1,
            to_endpoint: to_endpoint.unwrap_or_default() + 1,
        })
    }

    /// Why the next call must wait. Where both limits are spent, it is told of the longer wait.
    pub fn spent_limit(&self, attempt: &Attempt, next: &Numbers) -> Sql<Option<Reason>> {
        let who = &attempt.who;
        let mut spent: Vec<SpentLimit> = Vec::new();
        if let Some(rate) = &attempt.rate_limit {
            let nth_latest = counted_back(next.to_endpoint, rate);
            let started_at = self.value(
                "SELECT started_at FROM calls
                 WHERE endpoint = ? AND upstream = ? AND subject IS ? AND tenant IS ?
                   AND nth_to_endpoint = ?",
                params![
                    attempt.likeness.endpoint,
                    attempt.upstream,
                    who.subject,
                    who.tenant,
                    nth_latest
                ],
            )?;
            let name = "this tool's rate limit";
            spent.extend(self.spent_since(started_at, rate, Code::RateLimited, name));
        }
        if let Some(rate) = &attempt.budget {
            let nth_latest = counted_back(next.on_route, rate);
            let started_at = self.value(
                "SELECT started_at FROM calls
                 WHERE route = ? AND subject IS ? AND tenant IS ? AND nth_on_route = ?",
                params![who.route, who.subject, who.tenant, nth_latest],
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
