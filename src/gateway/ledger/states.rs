//! The words that the ledger stores. Old ledgers and signatures hold them, so none may change.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use strum::{Display, EnumString, IntoStaticStr};

/// Where a held call stands with the person who must decide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ApprovalState {
    Pending,
    /// The next call with the same action may go.
    Approved,
    /// A refusal, which stands until the approval's time is up.
    Denied,
    Used,
    /// Its time ran out, or its signature was rejected.
    Expired,
}

/// What is known of a call that was let through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum CallState {
    InFlight,
    Answered,
    /// Nothing was changed: it never left, or it was a read.
    Failed,
    /// A write that may or may not have been applied.
    Unknown,
    /// It was unknown, and a person found that it took effect.
    Applied,
    /// It was unknown, and a person found that it did not.
    NotApplied,
}

/// Whether the agent was told that a write succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Delivery {
    /// The answer is yet to be written. If it stays so, it counts as lost.
    Pending,
    Done,
    Lost,
}

/// What one line of the audit trail records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum EventKind {
    Decision,
    Approved,
    Denied,
    Expired,
    SignatureRejected,
    Outcome,
    Resolved,
}

/// Lets an enum be a value in SQL. A word that it lacks is an error, never a default.
macro_rules! stored_as_text {
    ($name:ty) => {
        impl ToSql for $name {
            fn to_sql(&self, place: Assign<'_>) -> rusqlite::Result<()> {
                let word: &'static str = self.into();
                word.to_sql(place)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    };
}

stored_as_text!(ApprovalState);
stored_as_text!(CallState);
stored_as_text!(EventKind);
stored_as_text!(Delivery);
