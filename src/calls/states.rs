//! The states that a schema leaves an input.

use std::collections::BTreeSet;

use serde_json::Value;

use super::assumption::{Assumption, strings_in};
use super::state::State;
use crate::catalog::{Tests, probes};
use crate::contract::{Requirement, Schema};
use crate::schema::{Domain, Types};
use crate::value;

/// Where an input is in a schema. Each answer errs towards "a valid call can".
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub schema: &'a Schema,
    pub path: &'a [String],
}

impl<'a> Place<'a> {
    pub fn domain(self) -> Domain {
        let schema = self.schema;
        schema.definitions.possible_at(&schema.root, self.path)
    }

    /// The value around it that the first `depth` names of its path lead to.
    fn holder(self, depth: usize) -> Place<'a> {
        Place {
            schema: self.schema,
            path: &self.path[..depth],
        }
    }

    /// A holder with no `type` need not be an object, and then it requires nothing.
    pub fn may_omit(self) -> bool {
        self.path.iter().enumerate().any(|(depth, name)| {
            let holder = self.holder(depth).domain();
            holder.types != Types::OBJECT || !holder.required.contains(name)
        })
    }

    pub fn may_omit_holder(self) -> bool {
        self.holder(self.path.len().saturating_sub(1)).may_omit()
    }

    /// The states in which a value around the input is no object, and that each place permits.
    pub fn states_without_object(places: &[Place<'_>]) -> Vec<State> {
        let mut types = Types::ANY;
        for place in places {
            let depths = 1..place.path.len();
            types &= depths.map(|it| place.holder(it).domain().types).collect();
        }

        let mut states = Vec::new();
        if types.contains(Types::NULL) {
            states.push(State::InsideNull);
        }
        if types.contains(Types::ARRAY) {
            states.push(State::InsideList);
        }
        if types.intersects(Types::STRING | Types::NUMBER | Types::BOOLEAN) {
            states.push(State::InsideScalar);
        }
        states
    }
}

/// Values that stand for all that lie in every one of `domains`, each once.
pub fn given_probes(tests: &Tests<'_>, domains: &[&Domain]) -> Vec<Value> {
    let mut probes = probes(tests, domains);
    let mut seen: BTreeSet<String> = BTreeSet::new();
    probes.retain(|probe| seen.insert(value::canonical(probe)));
    probes
}

/// The probes under each assumption about their strings that tells `groups` apart.
pub fn assumed_states(
    probes: &[Value],
    tests: &Tests<'_>,
    groups: &[&[&Requirement]],
) -> Vec<State> {
    // Assumptions are about strings alone, and are slow to make.
    if probes.iter().all(|probe| strings_in(probe).is_empty()) {
        return Vec::new();
    }
    let mut states = Vec::new();
    for assumption in Assumption::all(tests, groups) {
        for probe in probes.iter().filter(|probe| assumption.bears_on(probe)) {
            states.push(State::Like(probe.clone(), assumption.clone()));
        }
    }
    states
}
