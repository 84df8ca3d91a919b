//! The record that many gateway processes share. Each operation is one transaction.

// Each group imports only from the groups above it.
mod files;
mod private;
mod states;

mod format;
mod rows;

mod attempt;
mod owners;

mod work;

mod approvals;
mod limits;
mod repeats;
mod totals;

mod calls;

mod database;

mod admit;
mod copy;
mod review;

pub use admit::{Admission, Denial};
pub use attempt::{Attempt, Contribution, Trust};
pub use calls::{Ending, Receipt};
pub use database::Ledger;
pub use review::{Obstacle, Resolution, Ruling};
pub use rows::{Approval, Call, Event, Likeness, Who, now, time};
pub use states::Delivery;
