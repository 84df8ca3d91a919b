//! What writing a list of tools gives, in any format.

use std::collections::{BTreeMap, BTreeSet};

use crate::exposure::Offer;
use crate::text;

/// What is learnt of a list while it is written.
#[derive(Default)]
pub(super) struct Tally {
    /// The bytes that each tool takes as compact JSON.
    pub sizes: Vec<usize>,
    pub losses: Losses,
}

/// What a format could not carry, each with the tools that it concerns.
#[derive(Default)]
pub(super) struct Losses(BTreeMap<String, BTreeSet<String>>);

impl Losses {
    pub fn add(&mut self, what: impl Into<String>, tool: &str) {
        let tools = self.0.entry(what.into()).or_default();
        tools.insert(tool.to_owned());
    }

    pub fn merge(&mut self, more: Losses) {
        for (what, tools) in more.0 {
            self.0.entry(what).or_default().extend(tools);
        }
    }

    /// For a format that has no place for a route's rules.
    pub fn add_unenforced_rules(&mut self, offer: &Offer<'_>) {
        let terms = &offer.contract.terms;
        if !terms.deny_unless.is_empty() {
            let loss = "a schema only tells the model of `deny_unless`, \
                        so decide each call with `reach check`";
            self.add(loss, offer.name());
        }
        if terms.returns.is_some() {
            let loss = "this format cannot carry `returns`, so the host must filter responses";
            self.add(loss, offer.name());
        }
    }

    pub fn into_notes(self) -> Vec<String> {
        let mut notes = Vec::new();
        for (what, tools) in self.0 {
            notes.push(format!("{what}: {}", text::list(tools)));
        }
        notes
    }
}

/// A tool's description, or else its endpoint, since some providers refuse an empty one.
pub(super) fn description(offer: &Offer<'_>) -> String {
    let written = &offer.contract.text.description;
    if written.is_empty() {
        let operation = offer.tool.operation;
        return format!("{} {}", operation.method, operation.path);
    }
    written.clone()
}
