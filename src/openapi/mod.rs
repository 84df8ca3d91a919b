//! Swagger 2.0 and OpenAPI 3.0 to 3.2, lowered to one model of operations and their inputs.
//!
//! A [`Document`] lists its operations. [`Document::inputs`] reads one operation's parameters and
//! body, whose schemas a [`Converter`] turns into JSON Schema 2020-12. The [`Linker`] then joins
//! the schemas of all operations into one graph.

// Each group imports only from the groups above it.
mod by_name;
mod media;
mod place;
mod template;

mod document;
mod style;
mod walk;

mod declared;
mod discriminator;
mod security;
mod servers;

mod contradiction;
mod inheritance;
mod slips;

pub mod recursive;

mod convert;

mod byte_length;
mod loops;
mod read_only;
mod tags;

mod identifying;
mod mapping;
mod opaque;

mod choices;

mod family;

mod body;
mod link;

mod inputs;

pub use body::Body;
pub use by_name::entries as schemas_by_name;
pub use convert::Converter;
pub use discriminator::mapped_schema;
pub use document::{Document, METHODS, Operation, item_operations};
pub use inheritance::Named;
pub use inputs::{Inputs, Parameter};
pub use link::{Converted, Faults, Linker, SharedWarnings};
pub use media::Encoding;
pub use place::Place;
pub use security::{Schemes, Security};
pub use style::{Style, StyleName, encode, scalar};
pub use template::{Piece, Template};
