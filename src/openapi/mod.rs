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
mod walk;

mod declared;

mod discriminator;
mod responses;
mod security;
mod servers;
mod style;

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

mod body_type;
mod choices;

mod family;

mod body;
mod link;
mod slashes;

mod inputs;

pub use body::Body;
pub use by_name::entries as schemas_by_name;
pub use convert::Converter;
pub use discriminator::mapped_schema;
pub use document::{Document, METHODS, Operation, item_operations};
pub use inheritance::Named;
pub use inputs::{Inputs, Parameter};
pub use link::{Converted, Faults, Linker, SharedWarnings};
pub use media::{Encoding, concrete_type};
pub use place::Place;
pub use responses::Responses;
pub use security::{Schemes, Security};
#[cfg(feature = "gateway")]
pub use servers::DEFAULT_SERVER_MARK;
pub use slashes::Patterned;
pub use style::{Pair, Style, StyleName, Unescaped, encode, scalar};
pub use template::{Piece, Template, Variable};
