//! The amounts that calls add to a rule's `total`.

use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, Zero};
use rusqlite::types::Type;
use rusqlite::{Row, params};

use super::attempt::{Attempt, Contribution, millis};
use super::rows::Sql;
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
    fn from_row(row: &Row<'_>) -> Sql<Amount> {
        let decimal = |column: &str| {
            let parsed = row.get::<_, String>(column)?.parse::<BigDecimal>();
            parsed.map_err(|it| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, it.into()))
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
    pub fn exceeded_totals(&self, attempt: &Attempt) -> Sql<Vec<Reason>> {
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

    fn sum_since(&self, since: i64, series: &str) -> Sql<BigDecimal> {
        let first = self.row(
            "SELECT * FROM amounts WHERE series = ? AND at > ? ORDER BY at, sequence LIMIT 1",
            params![series, since],
            Amount::from_row,
        )?;
        match (first, self.latest_amount(series)?) {
            (Some(first), Some(last)) => Ok(last.running - first.running + first.amount),
            (None, _) | (_, None) => Ok(BigDecimal::zero()),
        }
    }

    fn latest_amount(&self, series: &str) -> Sql<Option<Amount>> {
        self.row(
            "SELECT * FROM amounts WHERE series = ? ORDER BY at DESC, sequence DESC LIMIT 1",
            [series],
            Amount::from_row,
        )
    }

    pub fn reserve_amounts(&self, attempt: &Attempt, call: &str) -> Sql<()> {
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
                "INSERT INTO amounts (series, call, at, amount, running) VALUES (?, ?, ?, ?, ?)",
                params![series, call, at, amount, running.to_plain_string()],
            )?;
        }
        Ok(())
    }

    /// Takes a call's amounts out of their series, and out of the running sums after them.
    pub fn give_amounts_back(&self, call: &str) -> Sql<()> {
        let sql = "DELETE FROM amounts WHERE call = ? RETURNING *";
        for removed in self.rows(sql, [call], Amount::from_row)? {
            let later = self.rows(
                "SELECT * FROM amounts WHERE series = ? AND at >= ? AND sequence > ?",
                params![removed.series, removed.at, removed.sequence],
                Amount::from_row,
            )?;
            for row in later {
                let running = row.running - &removed.amount;
                self.execute(
                    "UPDATE amounts SET running = ? WHERE sequence = ?",
                    params![running.to_plain_string(), row.sequence],
                )?;
            }
        }
        Ok(())
    }
}
