//! A limit on a walk through one tool's schemas in both releases, so that no schema stalls a diff.

use super::sides::Sides;
use crate::contract::Terms;

/// The most places in a call that are visited.
const MAX_PLACES: usize = 20_000;
/// The most times that a property is looked for in a schema.
const MAX_LOOKUPS: usize = 2_000_000;
/// Hundreds of tools may share a vast schema, and each has walks of its own.
const MAX_LOOKUPS_IF_VAST: usize = 30_000;

pub(super) struct Effort {
    places: usize,
    lookups: usize,
    max_lookups: usize,
}

impl Effort {
    pub fn for_tool(terms: Sides<&Terms>) -> Effort {
        let is_vast =
            terms.base.arguments.schema.is_vast() || terms.head.arguments.schema.is_vast();
        Effort {
            places: 0,
            lookups: 0,
            max_lookups: if is_vast {
                MAX_LOOKUPS_IF_VAST
            } else {
                MAX_LOOKUPS
            },
        }
    }

    /// Counts a place at which each of `names` is about to be looked for in each of `schemas`.
    pub fn count(&mut self, names: usize, schemas: usize) {
        self.places += 1;
        self.lookups += names * schemas;
    }

    /// Once it is, the walk must stop, and report that it could not see everything.
    pub fn is_spent(&self) -> bool {
        self.places > MAX_PLACES || self.lookups > self.max_lookups
    }
}
