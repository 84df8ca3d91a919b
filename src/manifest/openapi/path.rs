//! An operation's path as a route sees it.

use crate::exposure::Offer;
use crate::openapi::{Place, Template, encode};

/// The path with each pinned value in its place, as in `/repos/acme/{repo}`.
///
/// None if a path parameter is filled from the caller, or only in part. OpenAPI cannot say that.
pub(super) fn with_pins(offer: &Offer<'_>) -> Option<String> {
    let terms = &offer.contract.terms;
    let mut path = terms.endpoint.path.clone();
    for bound in offer.bound() {
        let argument = &bound.argument;
        if argument.place != Place::Path {
            continue;
        }
        let pin = terms.binding.pin_at(std::slice::from_ref(&argument.name))?;
        let input = argument.input.as_deref()?;
        let written = argument.style?.text(input, &pin, &encode);
        path = Template(&path).fill(|name| {
            if name == input {
                written.clone()
            } else {
                format!("{{{name}}}")
            }
        });
    }
    Some(path)
}
