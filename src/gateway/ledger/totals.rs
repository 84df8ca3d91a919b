//! The amounts that calls add to a rule's `total`.

use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, Zero};

use super::attempt::{Attempt, Contribution, millis};
use super::store::{Row, Sql, damaged, values};
use super::work::Work;
use crate::decision::{Code, Reason};

/// One row of a series.
struct Amount {
    sequence: i64,
    series: String,
    at: i64,
    amount: BigDecimal,
    running: BigDecimal,
}

impl Amount {
    fn from_row(row: &Row) -> Sql<Amount> {
        let decimal = |column: &str| {
            let parsed = row.get::<String>(column)?.parse::<BigDecimal>();
            parsed.map_err(|_| damaged(column))
        };
        Ok(Amount {
            sequence: row.get("sequence")?,
            series: row.get("series")?,
            at: row.get("at")?,
            amount: decimal("amount")?,
            running: decimal("running")?,
        })
    }
}

impl Work<'_> {
    /// A reason for each total that the attempt would take above its ceiling.
    pub fn exceeded_totals(&mut self, attempt: &Attempt) -> Sql<Vec<Reason>> {
        let mut reasons = Vec::new();
        for contribution in &attempt.contributions {
            let Contribution { name, ceiling, .. } = contribution;
            // The decision has already held a call that is too much by itself.
            if contribution.amount > ceiling.max {
                continue;
            }
            let since = self.now - millis(ceiling.window.seconds);
            let mut sum = contribution.amount.clone();
            for series in &contribution.all_series {
                sum += self.sum_since(since, series)?;
            }
            if sum > ceiling.max {
                let message = format!("`{name}` would take its total above {ceiling}");
                reasons.push(Reason::new(Code::TotalExceeded, message));
            }
        }
        Ok(reasons)
    }

    fn sum_since(&mut self, since: i64, series: &str) -> Sql<BigDecimal> {
        let first = self.row(
            "SELECT * FROM amounts WHERE series = ?1 AND at > ?2 ORDER BY at, sequence LIMIT 1",
            values![series, since],
            Amount::from_row,
        )?;
        match (first, self.latest_amount(series)?) {
            (Some(first), Some(last)) => Ok(last.running - first.running + first.amount),
            (None, _) | (_, None) => Ok(BigDecimal::zero()),
        }
    }

    fn latest_amount(&mut self, series: &str) -> Sql<Option<Amount>> {
        self.row(
            "SELECT * FROM amounts WHERE series = ?1 ORDER BY at DESC, sequence DESC LIMIT 1",
            values![series],
            Amount::from_row,
        )
    }

    pub fn reserve_amounts(&mut self, attempt: &Attempt, call: &str) -> Sql<()> {
        // An hourly and a daily total of one input read the same series.
        let mut joined: BTreeSet<&str> = BTreeSet::new();
        for contribution in &attempt.contributions {
            let series = &contribution.own_series;
            if !joined.insert(series) {
                continue;
            }
            let mut at = self.now;
            let mut running = contribution.amount.clone();
            if let Some(latest) = self.latest_amount(series)? {
                // A series stays in order, even if the clock is set back.
                at = at.max(latest.at);
                running += latest.running;
            }
            let amount = contribution.amount.to_plain_string();
            self.execute(
                "INSERT INTO amounts (series, call, at, amount, running) VALUES (?1, ?2, ?3, ?4, ?5)",
                values![series, call, at, amount, running.to_plain_string()],
            )?;
        }
        Ok(())
    }

    /// Takes a call's amounts out of their series, and out of the running sums after them.
    pub fn give_amounts_back(&mut self, call: &str) -> Sql<()> {
        let sql = "DELETE FROM amounts WHERE call = ?1 RETURNING *";
        for removed in self.rows(sql, values![call], Amount::from_row)? {
            let later = self.rows(
                "SELECT * FROM amounts WHERE series = ?1 AND at >= ?2 AND sequence > ?3",
                values![removed.series, removed.at, removed.sequence],
                Amount::from_row,
            )?;
            for row in later {
                let running = row.running - &removed.amount;
                self.execute(
                    "UPDATE amounts SET running = ?1 WHERE sequence = ?2",
                    values![running.to_plain_string(), row.sequence],
                )?;
            }
        }
        Ok(())
    }
}
