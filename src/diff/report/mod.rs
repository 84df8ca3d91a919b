//! A diff for a terminal, a pull request, a program or a code scanner.

// Each group imports only from the groups above it.
mod summary;

mod json;
mod markdown;
mod sarif;
mod terminal;

pub use json::DiffJson;
