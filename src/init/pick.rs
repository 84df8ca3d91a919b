//! The operations that `--pick` names.

use std::collections::BTreeSet;

use super::proposal::referred_paths;
use crate::catalog::Operation;
use crate::diagnostic::{Failure, Result};
use crate::text;

/// Names an operation across loads of a project, between which its tool name may change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    spec: String,
    path: String,
    method: String,
}

impl Address {
    pub fn of(operation: &Operation) -> Address {
        Address {
            spec: operation.spec.name.clone(),
            path: operation.path.clone(),
            method: operation.method.clone(),
        }
    }

    /// The operation's own address, and those that its `$ref`s lead through.
    fn with_referred(operation: &Operation) -> Vec<Address> {
        let own = Address::of(operation);
        let mut addresses = vec![own.clone()];
        for path in referred_paths(operation) {
            addresses.push(Address {
                path,
                ..own.clone()
            });
        }
        addresses
    }
}

/// The picked operations. Without `--pick` there are none.
#[derive(Default)]
pub(super) struct Picks {
    picked: BTreeSet<Address>,
    /// Those, and the operations that they refer to.
    linked: BTreeSet<Address>,
}

impl Picks {
    /// Each pattern must match one of `operations`.
    pub fn find(patterns: &[String], operations: &[&Operation]) -> Result<Picks> {
        let mut picks = Picks::default();
        for pattern in patterns {
            let mut is_matched = false;
            for operation in operations {
                if text::matches_wildcard(pattern, &operation.name) {
                    is_matched = true;
                    picks.picked.insert(Address::of(operation));
                    picks.linked.extend(Address::with_referred(operation));
                }
            }
            if !is_matched {
                return Err(unmatched(pattern, operations));
            }
        }
        Ok(picks)
    }

    pub fn is_empty(&self) -> bool {
        self.picked.is_empty()
    }

    pub fn has(&self, operation: &Operation) -> bool {
        self.picked.contains(&Address::of(operation))
    }

    /// Whether `operation` is picked, or shares its text with one that is, through a `$ref`.
    ///
    /// An action on one such path can reach the others, so they need their blocks all at once.
    pub fn is_linked_to(&self, operation: &Operation) -> bool {
        let addresses = Address::with_referred(operation);
        addresses.iter().any(|one| self.linked.contains(one))
    }
}

fn unmatched(pattern: &str, operations: &[&Operation]) -> Failure {
    let help = match nearest_name(pattern, operations) {
        Some(name) => format!("did you mean `{name}`?"),
        None if operations.is_empty() => "name a spec that has operations".to_owned(),
        None => {
            let names = text::list(operations.iter().map(|operation| &operation.name));
            format!("give a tool's name, with `*` for any text: {names}")
        }
    };
    Failure::new(format!("`--pick {pattern}` matches no operation"), help)
}

fn nearest_name<'a>(pattern: &str, operations: &[&'a Operation]) -> Option<&'a str> {
    // An `operationId` is not yet a name: it may need a prefix, or have a `/` in it.
    for operation in operations {
        if operation.id.as_deref() == Some(pattern) {
            return Some(&operation.name);
        }
    }

    let mut names = operations.iter().map(|operation| operation.name.as_str());
    if let Some(name) = text::nearest(pattern, names.clone()) {
        return Some(name);
    }
    let letters = text::fold(pattern);
    if letters.is_empty() {
        return None;
    }
    names.find(|name| text::fold(name).contains(&letters))
}
