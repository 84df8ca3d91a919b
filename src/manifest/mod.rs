//! A route's tools, in reach's own format or in a provider's.

mod adapt;
mod bundle;
mod native;
mod openapi;
mod providers;
mod strict;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Failure, Result};
use crate::exposure::{Offer, Reason, expose};
use crate::policy::{Route, SubjectMode};
use crate::project::Project;
use crate::text;
pub use native::ManifestJson;
#[cfg(feature = "gateway")]
pub use providers::{mcp_list, mcp_tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Reach,
    Mcp,
    OpenAi,
    OpenAiChat,
    Anthropic,
    Gemini,
    Bedrock,
    OpenApi,
    OpenApiYaml,
}

pub struct Manifest {
    pub text: String,
    /// How many tools are shown, and how many are hidden for each reason.
    pub summary: String,
    /// The size, and what the format could not carry.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// What a format could not carry, each with the tools that it concerns.
#[derive(Default)]
pub struct Losses(BTreeMap<String, BTreeSet<String>>);

impl Losses {
    fn add(&mut self, what: impl Into<String>, tool: &str) {
        self.0
            .entry(what.into())
            .or_default()
            .insert(tool.to_owned());
    }
}

/// A rendered list, and the bytes that each tool takes in it.
struct Rendered {
    text: String,
    sizes: Vec<usize>,
}

pub fn build(
    project: &Project,
    route: &Route,
    has_subject: bool,
    format: Format,
    is_strict: bool,
) -> Result<Manifest> {
    if is_strict
        && !matches!(
            format,
            Format::OpenAi | Format::OpenAiChat | Format::Anthropic
        )
    {
        return Err(Failure::new(
            "this format has no strict mode",
            "use `--strict-schemas` with openai, openai-chat or anthropic",
        ));
    }
    let mut offers: Vec<Offer<'_>> = Vec::new();
    let mut hidden: BTreeMap<&str, usize> = BTreeMap::new();
    let mut awaiting_subject = 0;
    for operation in &project.catalog.operations {
        let exposure = expose(operation, route, has_subject);
        exposure
            .hiding()
            .take(1)
            .for_each(|reason| *hidden.entry(reason.code()).or_default() += 1);
        awaiting_subject += usize::from(
            exposure.offer.is_none()
                && exposure
                    .hiding()
                    .all(|reason| matches!(reason, Reason::NeedsSubject)),
        );
        offers.extend(exposure.offer);
    }
    let mut losses = Losses::default();
    let Rendered { text, sizes } = match format {
        Format::Reach => native::render(project, route, has_subject, &offers),
        Format::OpenApi | Format::OpenApiYaml => {
            openapi::render(project, &offers, format == Format::OpenApiYaml, &mut losses)?
        }
        _ => providers::render(&offers, format, is_strict, &mut losses),
    };

    let reasons: Vec<String> = hidden
        .iter()
        .map(|(code, count)| format!("{count} {code}"))
        .collect();
    let reasons = if reasons.is_empty() {
        String::new()
    } else {
        format!(" ({})", reasons.join(", "))
    };
    let summary = format!(
        "route `{}`: {} shown, {} hidden{reasons}",
        route.name,
        text::count(offers.len(), "tool"),
        hidden.values().sum::<usize>()
    );
    let lost = losses
        .0
        .into_iter()
        .map(|(what, tools)| format!("{what}: {}", text::list(tools)));
    let notes = size_note(&offers, &sizes).into_iter().chain(lost).collect();
    let warnings = if offers.is_empty() {
        vec![empty_warning(route, awaiting_subject)]
    } else {
        limit_warning(format, offers.len()).into_iter().collect()
    };
    Ok(Manifest {
        text,
        summary,
        notes,
        warnings,
    })
}

fn size_note(offers: &[Offer<'_>], sizes: &[usize]) -> Option<String> {
    const BYTES_PER_TOKEN: usize = 4;
    let mut largest: Vec<(&usize, &str)> = sizes
        .iter()
        .zip(offers.iter().map(|offer| offer.tool.name()))
        .collect();
    largest.sort_by_key(|(size, name)| (std::cmp::Reverse(**size), *name));
    let largest: Vec<String> = largest
        .iter()
        .take(3)
        .map(|(size, name)| format!("`{name}` {size} (~{})", size.div_ceil(BYTES_PER_TOKEN)))
        .collect();
    let total: usize = sizes.iter().sum();
    (total > 0).then(|| {
        format!(
            "{total} bytes, an estimated {} tokens; largest: {}",
            total.div_ceil(BYTES_PER_TOKEN),
            largest.join(", ")
        )
    })
}

fn empty_warning(route: &Route, awaiting_subject: usize) -> String {
    let fix = match route.subject {
        SubjectMode::Optional if awaiting_subject > 0 => {
            "its tools need a subject, so pass `--with-subject`"
        }
        SubjectMode::None if awaiting_subject > 0 => {
            "its tools need a subject, so change the route's `subject: none`"
        }
        _ if route.allow.is_empty() => "add scopes to the route's `allow`",
        _ => "check that its patterns match enabled scopes; `reach explain` gives each reason",
    };
    format!("the list is empty: {fix}")
}

fn limit_warning(format: Format, tools: usize) -> Option<String> {
    let limit = match format {
        Format::OpenAi | Format::OpenAiChat if tools > 128 => "OpenAI's Chat API takes at most 128",
        Format::Gemini if tools > 512 => "Gemini takes at most 512",
        Format::Gemini if tools > 128 => "Gemini on Vertex AI takes at most 128",
        _ => return None,
    };
    Some(format!(
        "the list has {tools} tools, but {limit}; split the route"
    ))
}
