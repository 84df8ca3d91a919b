//! Stands between an agent and the API.
//!
//! It decides each call afresh, consults the ledger, and only then sends the call.

// Each group imports only from the groups above it.

// Secrets, and the servers that the gateway asks.
mod client;
mod credentials;
mod grant;
mod log;
mod secrets;
mod tokens;

// What is kept, and who may decide.
mod audit;
mod keys;
mod ledger;
mod listing;
mod pruning;
mod review;
mod usage;
mod webhook;

// One call's way through the gateway.
mod answer;
mod attempt;
mod authorizer;
mod call;
mod route;
mod sameness;
mod sums;
mod upstream;

// The two ways in: standard input, and HTTP.
mod identity;
mod mcp;
mod service;

pub use audit::{EventJson, audit, read_time};
pub use ledger::{Address as LedgerAddress, Filter, Ledger, Resolution};
pub use listing::ApprovalsJson;
pub use mcp::{Options, serve};
pub use pruning::prune;
pub use review::{Person, Reviewer};
pub use service::{ServiceOptions, serve_http};
pub use usage::{UsageJson, usage};

/// The threads that calls run on.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(crate::threads::STACK_BYTES)
        .enable_all()
        .build()
}
