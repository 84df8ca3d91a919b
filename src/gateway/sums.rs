//! Which stored amounts make up each of a route's totals.
//!
//! The ledger keeps one *series* of amounts for each route, caller, endpoint and input. A total is
//! the sum of several, so it outlasts a renamed tool, an edited limit or a new tool in its rule.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::ledger::{Contribution, Who};
use crate::contract::Terms;
use crate::exposure::Offer;
use crate::{text, value};

/// For each total's `sum`, the endpoints that add to it.
pub(super) struct Sums(BTreeMap<String, BTreeSet<String>>);

impl Sums {
    pub fn new(offers: &[Offer<'_>]) -> Sums {
        let mut endpoints: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for offer in offers {
            let terms = &offer.contract.terms;
            for total in &terms.totals {
                let sharers = endpoints.entry(total.sum.clone()).or_default();
                sharers.insert(terms.endpoint.shape());
            }
        }
        Sums(endpoints)
    }

    /// What a call adds to each of its tool's totals. With no number it is held, and adds nothing.
    pub fn contributions(&self, terms: &Terms, who: &Who, inputs: &Value) -> Vec<Contribution> {
        let mut contributions = Vec::new();
        for total in &terms.totals {
            let Some(amount) = total.amount_in(inputs) else {
                continue;
            };
            // Ledgers store this digest, so what goes into it must never change.
            let series = |endpoint: &String| {
                let input = text::fold(&total.name);
                value::digest(&json!([
                    who.route,
                    who.subject,
                    who.tenant,
                    endpoint,
                    input
                ]))
            };
            let own_series = series(&terms.endpoint.shape());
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
