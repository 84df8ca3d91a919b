//! The limits on arrays, and on their items.

use super::gap::Gap;
use super::prover::Prover;
use super::side::Side;
use super::sizes;

impl Prover {
    pub(super) fn compare_arrays(&mut self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let mut gaps = sizes::ITEMS.compare(own, other);
        // `uniqueItems: false` is dropped when a spec is read.
        if other.has("uniqueItems") && !own.has("uniqueItems") {
            gaps.push(Gap::accepts("uniqueItems", "repeated items"));
        }
        for gap in self.excess(&every_item(own), &every_item(other)) {
            gaps.push(gap.under("[]"));
        }
        gaps
    }
}

/// What all of an array's items must satisfy.
fn every_item<'a>(side: &Side<'a>) -> Side<'a> {
    let mut schemas = Vec::new();
    for part in &side.parts {
        // Beside `prefixItems`, `items` holds only for the later ones. That pair is opaque.
        if part.get("prefixItems").is_none() {
            schemas.extend(part.get("items"));
        }
    }
    Side::all(side.definitions, &schemas)
}
