//! Argument schemas as a graph, in which each shared schema exists once.
//!
//! A schema here is JSON Schema 2020-12 with three differences: `$ref` is an index into
//! [`Definitions`], [`FORBIDDEN`] lists properties that were taken out and must never be sent, and
//! [`TAGGED`] marks what a discriminator added.
//! No schema applies itself to the same value, so following `$ref`, `allOf` and unions always ends.

mod compared;
mod domain;
mod edit;
mod emit;
mod example;
mod fingerprint;
mod flat;
mod graph;
mod identical;
mod keyword;
mod links;
mod merge;
mod patterns;
mod search;
mod types;
mod validate;

pub use compared::Annotations;
pub use domain::{Bound, Domain, End};
pub use edit::{admit_null, all_of, into_keywords, push, remove_from_samples, remove_property};
pub use emit::{Audience, emitted_target};
pub use example::example_matches;
pub use flat::{Field, Flat};
pub use graph::{
    Definition, Definitions, FORBIDDEN, Keywords, TAGGED, declares, forbidden, is_closed,
    nullable_branch, properties, property, reference, requires,
};
pub use identical::is_identical;
pub use keyword::{
    Form, KEYWORDS, Role, annotates, children, children_mut, constrains, get, keyword, list, names,
    role, visit_mut, written_in,
};
pub use links::{Group, groups};
pub use patterns::{CompiledPattern, PatternCache};
pub use types::Types;
pub use validate::Validator;
