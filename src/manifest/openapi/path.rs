//! An operation's path as a route sees it.

use serde_json::json;

use crate::exposure::Offer;
use crate::openapi::{Place, Template, encode};

/// The path with each pinned value in its place, as in `/repos/acme/{repo}`.
///
/// None if a path parameter is filled from the caller, or only in part. OpenAPI cannot say that.
pub(super) fn with_pins(offer: &Offer<'_>) -> Option<String> {
    let terms = &offer.contract.terms;
    let mut pins = json!({});
    for bound in offer.bound() {
        let name = &bound.argument.name;
        if bound.argument.place == Place::Path {
            pins[name] = terms.binding.pin_at(std::slice::from_ref(name))?;
        }
    }
    let template = Template(&terms.endpoint.path);
    Some(terms.arguments.fill_path(template, &pins, &encode))
}
