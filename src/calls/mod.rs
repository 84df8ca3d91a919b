//! A few calls that stand for every call to a tool.
//!
//! Rules judge one input each, and can tell only a few kinds of value apart. So a question about
//! all calls becomes one about a short list of [`State`]s for each input. The diff and the proof of
//! assertions both reason this way, and both end by building a real call.

// Each group imports only from the groups above it.
mod assumption;

mod state;

mod build;
mod rules;
mod states;

pub use build::{Builder, Lead, MAX_ATTEMPTS, Passing, VARIANTS, candidates, example_id};
pub use rules::{Rules, Stop};
pub use state::State;
pub use states::{Place, assumed_states, given_probes};
