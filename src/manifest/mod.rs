//! A route's tools, in reach's own format or in a provider's.

// Each group imports only from the groups above it.
mod recursion;

mod adapt;
mod governance;
mod rendered;

mod native;
mod strict;

mod openapi;
mod providers;

mod format;
mod lists;
mod mcp;

mod notes;

use crate::diagnostic::Result;
use crate::exposure::{Offer, View};
use crate::policy::Route;
use crate::project::Project;
pub use format::Format;
#[cfg(feature = "gateway")]
pub use mcp::{mcp_list, mcp_tool};
pub use native::ManifestJson;
use notes::Hidden;
use openapi::Syntax;
use rendered::{Losses, Rendered};

/// A route's list of tools, and what to tell the person who asked for it.
pub struct Manifest {
    pub text: String,
    /// How many tools are shown, and how many are hidden for each reason.
    pub summary: String,
    /// The size, and what the format could not carry.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn build(
    project: &Project,
    route: &Route,
    has_subject: bool,
    format: Format,
    is_strict: bool,
) -> Result<Manifest> {
    let mut strict_mode = None;
    if is_strict {
        strict_mode = Some(format.strict_mode()?);
    }

    let view = View::new(project, route);
    let mut offers: Vec<Offer<'_>> = Vec::new();
    let mut hidden = Hidden::default();
    for operation in &project.catalog.operations {
        let exposure = view.expose(operation, has_subject);
        match exposure.offer {
            Some(offer) => offers.push(offer),
            None => hidden.add(&exposure),
        }
    }
    offers.sort_by(|a, b| a.name().cmp(b.name()));

    let mut losses = Losses::default();
    let Rendered { text, sizes } = match format {
        Format::Reach => native::render(project, route, has_subject, &offers),
        Format::Mcp => mcp::render(&offers),
        Format::Provider(provider) => lists::render(&offers, provider, strict_mode, &mut losses),
        Format::OpenApi => openapi::render(project, &offers, Syntax::Json, &mut losses)?,
        Format::OpenApiYaml => openapi::render(project, &offers, Syntax::Yaml, &mut losses)?,
    };

    let mut notes = Vec::new();
    notes.extend(notes::size(&offers, &sizes));
    notes.extend(losses.into_notes());

    let mut warnings = Vec::new();
    if offers.is_empty() {
        warnings.push(notes::empty_list(route, &hidden));
    }
    if let Some(provider) = format.provider() {
        warnings.extend(notes::too_many_tools(provider, offers.len()));
    }

    Ok(Manifest {
        text,
        summary: notes::summary(route, offers.len(), &hidden),
        notes,
        warnings,
    })
}
