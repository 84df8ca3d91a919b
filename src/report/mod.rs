//! Exposure laid out for reading: one route in depth, or all routes side by side.

// Each group imports only from the groups above it.
mod assertions;
mod question;
mod route_settings;
mod rows;
mod rules;

mod explain;
mod matrix;

mod matrix_formats;
mod page;

pub use explain::{ExplainJson, explain};
pub use matrix::{MatrixJson, matrix};
pub use question::Question;
pub use rows::Rows;
