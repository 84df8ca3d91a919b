//! The record that many gateway processes share. Each operation is one transaction.

// Each module imports only from those above it.
mod private;
mod states;

mod rows;

mod owners;

mod work;

mod database;

mod admit;
mod review;

pub use admit::{Admission, Attempt};
pub use database::Ledger;
pub use review::{Resolution, Ruling};
pub use rows::{Approval, Call, Event, Who};
pub use work::Ending;
