//! The words that the ledger stores. Old ledgers and signatures hold them, so none may change.

use strum::{Display, EnumString, IntoStaticStr};

use super::store::{Cell, FromCell, ToCell};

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
    /// A plain read has this state from its start: see `Ticket`.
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

/// What the webhook is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
pub enum NoticeKind {
    #[strum(serialize = "approval.requested")]
    ApprovalRequested,
    #[strum(serialize = "outcome.unknown")]
    OutcomeUnknown,
}

/// Lets an enum be a value in SQL. A word that it lacks is an error, never a default.
macro_rules! stored_as_text {
    ($name:ty) => {
        impl ToCell for $name {
            fn to_cell(&self) -> Cell {
                <&str>::from(self).to_cell()
            }
        }

        impl FromCell for $name {
            fn from_cell(cell: &Cell) -> Option<Self> {
                String::from_cell(cell)?.parse().ok()
            }
        }
    };
}

stored_as_text!(ApprovalState);
stored_as_text!(CallState);
stored_as_text!(EventKind);
stored_as_text!(Delivery);
stored_as_text!(NoticeKind);
