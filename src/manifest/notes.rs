//! What a person is told about a list of tools: its counts, its size and what may be wrong.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::providers::Provider;
use crate::exposure::{Exposure, Offer, Reason};
use crate::policy::{Route, SubjectMode};
use crate::text;

const BYTES_PER_TOKEN: usize = 4;
const LARGEST_SHOWN: usize = 3;

/// A count of the operations that a route does not see.
#[derive(Default)]
pub(super) struct Hidden {
    /// Each operation counts once, under the code of its first reason.
    by_reason: BTreeMap<&'static str, usize>,
    /// Whether a caller with a subject would see one of them.
    awaits_subject: bool,
}

impl Hidden {
    pub fn add(&mut self, exposure: &Exposure<'_>) {
        if let Some(first) = exposure.hiding().next() {
            *self.by_reason.entry(first.code()).or_default() += 1;
        }
        let mut reasons = exposure.hiding();
        if reasons.all(|reason| matches!(reason, Reason::NeedsSubject)) {
            self.awaits_subject = true;
        }
    }
}

pub(super) fn summary(route: &Route, shown: usize, hidden: &Hidden) -> String {
    let mut summary = format!(
        "route `{}`: {} shown, {} hidden",
        route.name,
        text::count(shown, "tool"),
        hidden.by_reason.values().sum::<usize>()
    );

    let mut reasons = Vec::new();
    for (code, count) in &hidden.by_reason {
        reasons.push(format!("{count} {code}"));
    }
    if !reasons.is_empty() {
        summary += &format!(" ({})", reasons.join(", "));
    }
    summary
}

/// The size of the list and of its largest tools. `sizes` has the bytes of each of `offers`.
pub(super) fn size(offers: &[Offer<'_>], sizes: &[usize]) -> Option<String> {
    let total: usize = sizes.iter().sum();
    if total == 0 {
        return None;
    }

    let names = offers.iter().map(Offer::name);
    let mut tools: Vec<(&str, usize)> = names.zip(sizes.iter().copied()).collect();
    tools.sort_by_key(|&(name, bytes)| (Reverse(bytes), name));

    let mut largest = Vec::new();
    for (name, bytes) in tools.into_iter().take(LARGEST_SHOWN) {
        largest.push(format!("`{name}` {bytes} (~{})", tokens(bytes)));
    }
    Some(format!(
        "{total} bytes, an estimated {} tokens; largest: {}",
        tokens(total),
        largest.join(", ")
    ))
}

fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

pub(super) fn empty_list(route: &Route, hidden: &Hidden) -> String {
    let fix = if hidden.awaits_subject && route.subject == SubjectMode::Optional {
        "its tools need a subject, so pass `--with-subject`"
    } else if hidden.awaits_subject && route.subject == SubjectMode::None {
        "its tools need a subject, so change the route's `subject: none`"
    } else if route.allow.is_empty() {
        "add scopes to the route's `allow`"
    } else {
        "check that its patterns match enabled scopes; `reach explain` gives each reason"
    };
    format!("the list is empty: {fix}")
}

/// A warning that names the highest of a provider's limits that the list is past.
pub(super) fn too_many_tools(provider: &Provider, tools: usize) -> Option<String> {
    let limits = provider.tool_limits.iter();
    let passed = limits.filter(|limit| tools > limit.tools);
    let limit = passed.max_by_key(|limit| limit.tools)?;
    Some(format!(
        "the list has {tools} tools, but {} takes at most {}; split the route",
        limit.api, limit.tools
    ))
}
