//! A route's tools as one provider takes them.

use serde_json::Value;

use super::adapt;
use super::providers::{Entry, Provider};
use super::rendered::{Losses, Rendered, description};
use super::strict::{Dialect, StrictMode};
use crate::exposure::Offer;
use crate::schema::Validator;

pub(super) fn render(
    offers: &[Offer<'_>],
    provider: &Provider,
    dialect: Option<Dialect>,
    losses: &mut Losses,
) -> Rendered {
    let mut strict_mode = dialect.map(StrictMode::new);
    let mut entries = Vec::new();
    for offer in offers {
        entries.push(entry(offer, provider, strict_mode.as_mut(), losses));
    }
    Rendered::of(entries, provider.list)
}

fn entry(
    offer: &Offer<'_>,
    provider: &Provider,
    strict_mode: Option<&mut StrictMode>,
    losses: &mut Losses,
) -> Value {
    let name = offer.name();
    note_lost_safeguards(offer, losses);

    let mut schema = offer.input_schema();
    for loss in adapt::for_provider(&mut schema, provider.quirks) {
        losses.add(loss, name);
    }

    let mut entry = Entry {
        name,
        description: description(offer),
        schema,
        is_strict: false,
        examples: offer.examples(),
    };
    if !provider.takes_examples && !entry.examples.is_empty() {
        losses.add("this format has no place for guidance examples", name);
        entry.examples.clear();
    }
    if let Some(strict_mode) = strict_mode {
        make_strict(&mut entry, strict_mode, losses);
    }
    (provider.entry)(entry)
}

/// Makes an entry strict if it can be, and notes what that loses or why it cannot.
fn make_strict(entry: &mut Entry<'_>, strict_mode: &mut StrictMode, losses: &mut Losses) {
    let strict = match strict_mode.convert(&entry.schema) {
        Ok(strict) => strict,
        Err(cause) => {
            losses.add(format!("not strict, because {cause}"), entry.name);
            return;
        }
    };
    for keyword in strict.lost_keywords {
        let loss =
            format!("strict mode has no `{keyword}` here, which `reach check` still enforces");
        losses.add(loss, entry.name);
    }
    entry.schema = strict.schema;
    entry.is_strict = true;

    // One example that fails the schema as it is sent fails the whole request.
    if !entry.examples.is_empty() {
        let validator = Validator::standalone(entry.schema.clone());
        entry.examples.retain(|example| validator.accepts(example));
    }
}

/// No provider's format has a place for a tool's safeguards.
fn note_lost_safeguards(offer: &Offer<'_>, losses: &mut Losses) {
    let name = offer.name();
    if offer.approval_summary().is_some() {
        let loss =
            "this format cannot carry approval rules, so decide each call with `reach check`";
        losses.add(loss, name);
    }
    if !offer.bound().is_empty() {
        let loss = "this format cannot carry bound inputs, so the host must fill them in";
        losses.add(loss, name);
    }
    losses.add_unenforced_rules(offer);
    if offer.contract.terms.rate_limit.is_some() {
        losses.add("this format cannot carry rate limits", name);
    }
    if offer.contract.terms.is_sensitive {
        losses.add("this format cannot mark values as sensitive", name);
    }
}
