//! Changes as a person reads them: each once for all its routes, and many moves as one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Diff, Placed, Rewording};
use super::kind::{Effect, Kind};
use super::moves::Move;
use super::severity::Severity;
use crate::text;

/// One change with every route that it touches, or one move with every tool that made it.
pub(super) struct Entry<'a> {
    /// The first of `members`.
    pub change: &'a Change,
    /// A change has its own id and `allow` pattern on each route.
    pub members: Vec<Placed<'a>>,
    /// Set if it stands for several tools.
    moved: Option<&'a Move>,
}

/// Changes with equal keys are one entry, and entries are sorted by these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    effect: Effect,
    is_accepted: bool,
    severity: Reverse<Option<Severity>>,
    kind: Kind,
    topic: Topic<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Topic<'a> {
    Tool {
        scope: Option<&'a str>,
        tool: Option<&'a str>,
        summary: &'a str,
        rewording: Option<&'a Rewording>,
    },
    Move(&'a Move),
}

impl Diff {
    /// The worst first.
    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        group(&self.placed_changes())
    }
}

pub(super) fn group<'a>(changes: &[Placed<'a>]) -> Vec<Entry<'a>> {
    let mut movers: BTreeMap<&Move, BTreeSet<&String>> = BTreeMap::new();
    for Placed { change, .. } in changes {
        if let Some(moved) = &change.moved {
            movers.entry(moved).or_default().extend(&change.tool);
        }
    }
    let is_shared = |moved: &&Move| movers.get(moved).is_some_and(|tools| tools.len() > 1);

    let mut by_key: BTreeMap<Key<'_>, Entry<'_>> = BTreeMap::new();
    for placed in changes {
        let change = placed.change;
        let moved = change.moved.as_ref().filter(is_shared);
        let entry = by_key.entry(Key::of(change, moved)).or_insert(Entry {
            change,
            members: Vec::new(),
            moved,
        });
        entry.members.push(*placed);
    }
    by_key.into_values().collect()
}

impl<'a> Key<'a> {
    fn of(change: &'a Change, moved: Option<&'a Move>) -> Key<'a> {
        let topic = match moved {
            Some(moved) => Topic::Move(moved),
            None => Topic::Tool {
                scope: change.scope.as_deref(),
                tool: change.tool.as_deref(),
                summary: &change.summary,
                rewording: change.rewording.as_ref(),
            },
        };
        Key {
            effect: change.kind.effect(),
            is_accepted: change.is_accepted,
            severity: Reverse(change.severity),
            kind: change.kind,
            topic,
        }
    }
}

/// What is said of all the tools that made one move. It does not depend on how many there are.
pub(super) fn summary_of_move(kind: Kind, moved: &Move) -> String {
    let Move { from, to } = moved;
    if kind == Kind::ToolRenamed {
        format!("each got its name in the move from `{from}` to `{to}`")
    } else {
        format!("each moved from `{from}` to `{to}`")
    }
}

impl<'a> Entry<'a> {
    pub fn is_move(&self) -> bool {
        self.moved.is_some()
    }

    /// As in `WIDENED tool-added: createOrder (order.create) [high]`.
    pub fn title(&self) -> String {
        let change = self.change;
        let effect = match change.kind.effect() {
            Effect::Widened => "WIDENED",
            Effect::Narrowed => "NARROWED",
            Effect::Neutral => "NEUTRAL",
        };
        let mut title = format!("{effect} {}", change.kind.id());
        if self.is_move() {
            title += &format!(": {}", text::count(self.tools().len(), "tool"));
        } else if let (Some(tool), Some(scope)) = (&change.tool, &change.scope) {
            title += &format!(": {tool} ({scope})");
        }
        if let Some(severity) = change.severity {
            title += &format!(" [{}]", severity.name());
        }
        if change.is_accepted {
            title += " [accepted]";
        }
        title
    }

    /// The same on every route.
    pub fn summary(&self) -> String {
        match self.moved {
            Some(moved) => summary_of_move(self.change.kind, moved),
            None => self.change.summary.clone(),
        }
    }

    pub fn message(&self) -> String {
        let summary = self.summary();
        if self.is_move() {
            return format!("{summary}: {}", text::list(self.tools()));
        }
        let patterns = self.members.iter().flat_map(|it| &it.change.pattern);
        let patterns: BTreeSet<&String> = patterns.collect();
        if patterns.is_empty() {
            return summary;
        }
        format!("{summary}; let in by {}", text::list(patterns))
    }

    pub fn witness(&self) -> Option<String> {
        let call = self.change.witness.as_ref()?.to_string();
        let call = text::clip(&call, 500);
        Some(format!("`{call}` needed approval before and does not now"))
    }

    pub fn tools(&self) -> BTreeSet<&'a str> {
        let changes = self.members.iter().map(|placed| placed.change);
        changes.filter_map(|it| it.tool.as_deref()).collect()
    }

    /// None for a change to the policy.
    pub fn routes(&self) -> BTreeSet<&'a str> {
        self.members.iter().filter_map(|it| it.route).collect()
    }

    pub fn ids(&self) -> Vec<&'a str> {
        let changes = self.members.iter().map(|placed| placed.change);
        changes.map(|change| change.id.as_str()).collect()
    }
}
