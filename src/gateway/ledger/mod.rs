//! The record that gateways share: approvals, calls, totals and the audit trail.
//!
//! Its rules are written once, as steps of a [`work::Work`]. A [`store::Store`] runs their SQL.

// Each group imports only from the groups above it.
mod store;

mod states;

mod rows;

mod attempt;
mod postgres;
mod sqlite;

mod work;

mod job;

mod writer;

mod handle;

mod notices;
mod standing;

mod approvals;
mod limits;
mod repeats;
mod totals;

mod calls;

mod admit;
mod prune;
mod review;
mod trail;

pub use admit::{Admission, Denial};
pub use attempt::{Attempt, Contribution, Trust};
pub use calls::{Ending, Receipt, Ticket};
pub use handle::{Address, Ledger};
pub use job::Pending;
pub use notices::Notice;
pub use prune::{Pruned, Retention};
pub use review::{Backlog, Case, Obstacle, Resolution, Ruling};
pub use rows::{Approval, Call, Event, Likeness, Who, now, now_in_seconds, time};
pub use states::{ApprovalState, CallState, Delivery, EventKind};
pub use trail::Filter;
