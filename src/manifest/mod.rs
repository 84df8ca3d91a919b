//! A route's tools, in reach's own format or in a provider's.

// Each group imports only from the groups above it.
mod recursion;

mod adapt;
mod governance;
mod rendered;

mod stream;
mod strict;
mod vast;

mod native;

mod openapi;
mod providers;

mod format;
mod lists;
mod mcp;

mod notes;

use std::io::{self, Write};

use crate::diagnostic::Result;
use crate::exposure::{Offer, View};
use crate::policy::Route;
use crate::project::Project;
pub use format::Format;
#[cfg(feature = "gateway")]
pub use mcp::{mcp_list, mcp_tool};
pub use native::ManifestJson;
use notes::Hidden;
use openapi::{Rendered, Syntax};
use providers::Provider;
use strict::Dialect;

/// A route's list of tools, and what to tell the person who asked for it.
pub struct Manifest<'a> {
    /// How many tools are shown, and how many are hidden for each reason.
    pub summary: String,
    pub warnings: Vec<String>,
    pub body: Body<'a>,
}

/// A list that is ready to be written. Only the output can fail now.
pub struct Body<'a> {
    project: &'a Project,
    offers: Vec<Offer<'a>>,
    shape: Shape<'a>,
}

enum Shape<'a> {
    Reach { route: &'a Route, has_subject: bool },
    Mcp,
    Provider(&'static Provider, Option<Dialect>),
    OpenApi(Rendered),
}

pub fn build<'a>(
    project: &'a Project,
    route: &'a Route,
    has_subject: bool,
    format: Format,
    is_strict: bool,
) -> Result<Manifest<'a>> {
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

    let shape = match format {
        Format::Reach => Shape::Reach { route, has_subject },
        Format::Mcp => Shape::Mcp,
        Format::Provider(provider) => Shape::Provider(provider, strict_mode),
        Format::OpenApi => Shape::OpenApi(openapi::render(project, &offers, Syntax::Json)?),
        Format::OpenApiYaml => Shape::OpenApi(openapi::render(project, &offers, Syntax::Yaml)?),
    };

    let mut warnings = Vec::new();
    if offers.is_empty() {
        warnings.push(notes::empty_list(route, &hidden));
    }
    if let Some(provider) = format.provider() {
        warnings.extend(notes::too_many_tools(provider, offers.len()));
    }

    Ok(Manifest {
        summary: notes::summary(route, offers.len(), &hidden),
        warnings,
        body: Body {
            project,
            offers,
            shape,
        },
    })
}

impl Body<'_> {
    /// Gives notes on the list's size, and on what the format could not carry.
    pub fn write(self, out: &mut dyn Write) -> io::Result<Vec<String>> {
        let project = self.project;
        let offers = &self.offers;
        let tally = match self.shape {
            Shape::Reach { route, has_subject } => {
                native::write(project, route, has_subject, offers, out)?
            }
            Shape::Mcp => mcp::write(project, offers, out)?,
            Shape::Provider(provider, strict_mode) => {
                lists::write(project, offers, provider, strict_mode, out)?
            }
            Shape::OpenApi(document) => {
                out.write_all(document.text.as_bytes())?;
                document.tally
            }
        };

        let mut notes = Vec::new();
        notes.extend(notes::size(offers, &tally.sizes));
        notes.extend(tally.losses.into_notes());
        Ok(notes)
    }
}
