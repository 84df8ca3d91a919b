//! Exposure laid out for reading: one route in depth, or all routes side by side.

mod rows;
mod rules;

mod explain;
mod matrix;
mod matrix_formats;

pub use explain::{ExplainJson, explain};
pub use matrix::{MatrixJson, matrix};
pub use rows::Rows;
