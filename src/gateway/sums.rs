//! Which stored amounts make up each of a route's totals.
//!
//! The ledger keeps one *series* of amounts for each route, caller, endpoint and input. A total is
//! the sum of several, so it outlasts a renamed tool, an edited limit or a new tool in its rule.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::ledger::{Contribution, Who};
use crate::contract::{Terms, Total};
use crate::exposure::Offer;
use crate::value;

/// For each total's `sum`, the sources of its amounts.
pub(super) struct Sums(BTreeMap<String, BTreeSet<String>>);

impl Sums {
    pub fn new(offers: &[Offer<'_>]) -> Sums {
        let mut sources: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for offer in offers {
            let terms = &offer.contract.terms;
            for total in &terms.totals {
                let sharers = sources.entry(total.sum.clone()).or_default();
                sharers.insert(source(terms, total));
            }
        }
        Sums(sources)
    }

    /// What a call adds to each of its tool's totals. With no number it is held, and adds nothing.
    pub fn contributions(&self, terms: &Terms, who: &Who, inputs: &Value) -> Vec<Contribution> {
        let mut contributions = Vec::new();
        for total in &terms.totals {
            let Some(amount) = total.amount_in(inputs) else {
                continue;
            };
            // Ledgers store this digest, so what goes into it must never change.
            let series = |source: &String| {
                value::digest(&json!([who.route, who.subject, who.tenant, source]))
            };
            let own_series = series(&source(terms, total));
            let sharers = self.0.get(&total.sum).into_iter().flatten();
            let mut all_series: BTreeSet<String> = sharers.map(series).collect();
            all_series.insert(own_series.clone());

            contributions.push(Contribution {
                name: total.name.clone(),
                amount,
                ceiling: total.ceiling.clone(),
                own_series,
                all_series,
            });
        }
        contributions
    }
}

/// A tool's endpoint with the inputs that a total counts, by their places in the request.
fn source(terms: &Terms, total: &Total) -> String {
    let mut inputs = BTreeSet::new();
    for input in &total.inputs {
        let argument = terms.arguments.at(&input.path);
        inputs.extend(argument.map(|argument| argument.describe(&input.path)));
    }
    json!([terms.endpoint.shape(), inputs]).to_string()
}
