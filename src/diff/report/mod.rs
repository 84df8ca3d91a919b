//! A diff for a terminal, a pull request, a program or a code scanner.

// Each group imports only from the groups above it.
mod command;
mod excerpt;
mod verdict;

mod json;
mod markdown;
mod sarif;
mod terminal;

pub use command::{BLANK_REASON, Invocation};
pub use json::DiffJson;
