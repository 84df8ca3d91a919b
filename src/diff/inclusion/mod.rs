//! Proves that one schema accepts nothing beyond another, or says where the proof fails.
//!
//! Throughout, the question is whether `own` accepts a value that `other` refuses. Each place where
//! it may is a [`Gap`]. So `{maximum: 9}` has a gap against `{maximum: 5}`, and not the reverse.
//!
//! The proof errs on one side only. A gap may be false, but no gap means that there is no such
//! value. So `own` may be taken as looser than it is, and `other` as stricter, never the reverse.
//!
//! It takes three steps, and starts again for each property and for a list's items:
//!
//! 1. [`side`] flattens references and `allOf` into a list of schemas that must all hold.
//! 2. [`unions`] tries the branches of `anyOf` and `oneOf`, until no union is left.
//! 3. [`keywords`] compares what remains, one type of value at a time.

mod gap;
mod side;

mod scalars;
mod sizes;
mod tags;

mod prover;

// These add the steps of the proof to `Prover`.
mod arrays;
mod keywords;
mod objects;
mod opaque;
mod unions;

use crate::contract::Schema;
pub(super) use gap::{Gap, GapKind};
use prover::Prover;
use side::Side;

/// Where `own` may accept what `other` does not. No gap means that it is proved not to.
pub(super) fn excess(own: &Schema, other: &Schema) -> Vec<Gap> {
    let mut prover = Prover::for_schemas(own, other);
    let own = Side::new(&own.definitions, &own.root);
    let other = Side::new(&other.definitions, &other.root);
    prover.excess(&own, &other)
}
