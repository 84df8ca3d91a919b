//! A route's tools as one provider takes them.

use std::io::{self, Write};

use serde_json::Value;

use super::adapt;
use super::providers::{Entry, Provider};
use super::rendered::{Losses, Tally, description};
use super::stream::{Frame, Written};
use super::strict::{Dialect, StrictMode};
use super::vast::{InputSchema, InputSchemas, WithShared};
use crate::exposure::Offer;
use crate::project::Project;
use crate::schema::Validator;

/// One list for one provider.
struct Lister<'a> {
    provider: &'a Provider,
    frame: &'a Frame,
    schemas: InputSchemas,
}

pub(super) fn write(
    project: &Project,
    offers: &[Offer<'_>],
    provider: &Provider,
    dialect: Option<Dialect>,
    out: &mut dyn Write,
) -> io::Result<Tally> {
    let frame = Frame::around(offers, provider.list);
    let lister = Lister {
        provider,
        frame: &frame,
        schemas: InputSchemas::new(project, adapt::for_any_provider),
    };
    let mut list = frame.open(out)?;
    if let Some(dialect) = dialect {
        // The tools of a request share one budget, so they take their turns.
        let mut strict_mode = StrictMode::new(dialect);
        for offer in offers {
            list.add(lister.entry(offer, Some(&mut strict_mode)))?;
        }
    } else {
        list.add_each(offers, |offer| lister.entry(offer, None))?;
    }
    list.close()
}

impl Lister<'_> {
    fn entry(&self, offer: &Offer<'_>, strict_mode: Option<&mut StrictMode>) -> Written {
        let provider = self.provider;
        let name = offer.name();
        let mut losses = Losses::default();
        note_lost_safeguards(offer, &mut losses);

        // Strict mode and the quirks each look at a schema together with its `$defs`.
        let schema = if strict_mode.is_none() && provider.quirks.is_empty() {
            self.schemas.of(offer)
        } else {
            let mut whole = InputSchema::whole(offer);
            whole.lost = adapt::for_provider(&mut whole.top, provider.quirks);
            whole
        };
        for loss in schema.lost {
            losses.add(loss, name);
        }

        let mut entry = Entry {
            name,
            description: description(offer),
            is_strict: false,
            examples: offer.examples(),
        };
        if !provider.takes_examples && !entry.examples.is_empty() {
            losses.add("this format has no place for guidance examples", name);
            entry.examples.clear();
        }
        let mut top = schema.top;
        if let Some(strict_mode) = strict_mode {
            make_strict(&mut entry, &mut top, strict_mode, &mut losses);
        }

        let entry = WithShared {
            value: &provider.entry_with(entry, top),
            schema_at: provider.schema_at,
            shared: &schema.shared,
        };
        self.frame.written(&entry, losses)
    }
}

/// Makes an entry strict if it can be, and notes what that loses or why it cannot.
fn make_strict(
    entry: &mut Entry<'_>,
    schema: &mut Value,
    strict_mode: &mut StrictMode,
    losses: &mut Losses,
) {
    let strict = match strict_mode.convert(schema) {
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
    *schema = strict.schema;
    entry.is_strict = true;

    // One example that fails the schema as it is sent fails the whole request.
    if !entry.examples.is_empty() {
        let validator = Validator::standalone(schema.clone());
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
