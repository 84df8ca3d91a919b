//! What the reports for people share: each change once for all its routes, and the verdict.

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::change::{Change, Diff};
use crate::diff::kind::{Effect, Kind};
use crate::text;

/// In the order that a reviewer should read them.
pub(super) const EFFECTS: [Effect; 3] = [Effect::Widened, Effect::Narrowed, Effect::Neutral];

pub(super) fn heading(effect: Effect) -> &'static str {
    match effect {
        Effect::Widened => "Widened",
        Effect::Narrowed => "Narrowed",
        Effect::Neutral => "Neutral",
    }
}

/// One change, with every route that it touches.
pub(super) struct Entry<'a> {
    /// As the first of those routes has it.
    pub change: &'a Change,
    pub routes: Vec<OnRoute<'a>>,
}

/// A change has its own id and `allow` pattern on each route.
pub(super) struct OnRoute<'a> {
    pub route: &'a str,
    pub change: &'a Change,
}

/// Changes with equal keys are one entry, and entries are sorted by these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    is_accepted: bool,
    kind: Kind,
    scope: Option<&'a str>,
    tool: Option<&'a str>,
    summary: &'a str,
}

impl<'a> Key<'a> {
    fn of(change: &'a Change) -> Key<'a> {
        Key {
            is_accepted: change.is_accepted,
            kind: change.kind,
            scope: change.scope.as_deref(),
            tool: change.tool.as_deref(),
            summary: &change.summary,
        }
    }
}

impl Entry<'_> {
    pub fn message(&self) -> String {
        let mut patterns: BTreeSet<&String> = BTreeSet::new();
        for on_route in &self.routes {
            patterns.extend(&on_route.change.pattern);
        }

        let summary = &self.change.summary;
        if patterns.is_empty() {
            return summary.clone();
        }
        format!("{summary}; let in by {}", text::list(patterns))
    }

    pub fn witness(&self) -> Option<String> {
        let call = self.change.witness.as_ref()?.to_string();
        let call = text::clip(&call, 500);
        Some(format!("`{call}` needed approval before and does not now"))
    }

    pub fn route_names(&self) -> String {
        text::list(self.routes.iter().map(|on_route| on_route.route))
    }
}

pub(super) fn entries(diff: &Diff, effect: Effect) -> Vec<Entry<'_>> {
    let mut by_key: BTreeMap<Key<'_>, Entry<'_>> = BTreeMap::new();
    for route in &diff.routes {
        for change in &route.changes {
            if change.kind.effect() != effect {
                continue;
            }
            let entry = by_key.entry(Key::of(change)).or_insert(Entry {
                change,
                routes: Vec::new(),
            });
            entry.routes.push(OnRoute {
                route: &route.route,
                change,
            });
        }
    }
    by_key.into_values().collect()
}

/// The answer in a few words, and the counts behind it.
pub(super) struct Verdict {
    pub headline: &'static str,
    pub counts: String,
}

pub(super) fn verdict(diff: &Diff) -> Verdict {
    let mut verdict = if diff.changes().next().is_some() {
        verdict_on_changes(diff)
    } else {
        let tools = text::count(diff.tools_seen, "tool");
        let routes = text::count(diff.routes.len(), "route");
        Verdict {
            headline: "Exposure is unchanged",
            counts: format!("Compared {tools} on {routes}."),
        }
    };
    if !diff.is_policy_compared {
        verdict.counts += " Only the specs were compared, under the same routes.";
    }
    let faulty = diff.routes.iter().filter(|route| route.has_faults).count();
    if faulty > 0 {
        verdict.counts += &format!(
            " On {}, a faulty selector or rule hides tools, whose terms were not compared.",
            text::count(faulty, "route")
        );
    }
    verdict
}

fn verdict_on_changes(diff: &Diff) -> Verdict {
    let widenings = entries(diff, Effect::Widened);
    let widened = widenings.len();
    let accepted = widenings.iter().filter(|entry| entry.change.is_accepted);
    let accepted = accepted.count();
    let narrowed = entries(diff, Effect::Narrowed).len();
    let neutral = entries(diff, Effect::Neutral).len();
    let touched = diff.routes.iter().filter(|route| !route.changes.is_empty());
    let touched = touched.count();
    let routes = text::count(diff.routes.len(), "route");

    let headline = if widened > accepted {
        "Exposure widened"
    } else if accepted > 0 {
        "Exposure widened only as accepted"
    } else {
        "Exposure did not widen"
    };

    let mut counts = format!("{widened} widened");
    if accepted > 0 {
        counts += &format!(" ({accepted} accepted)");
    }
    counts += &format!(", {narrowed} narrowed and {neutral} neutral, on {touched} of {routes}.");
    Verdict { headline, counts }
}
