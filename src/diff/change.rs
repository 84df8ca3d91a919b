//! What a comparison finds.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::kind::{Effect, Kind};
use super::moves::Move;
use super::severity::{Severity, Stake, Weight};
use crate::diagnostic::Location;
use crate::policy::FailOn;
use crate::value;

/// Which edit brought a change about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Spec,
    Policy,
    Both,
}

impl Cause {
    /// From whether the edits to the spec, and those to the route, would each bring it about alone.
    pub(super) fn of(spec_suffices: bool, route_suffices: bool) -> Cause {
        match (spec_suffices, route_suffices) {
            (true, false) => Cause::Spec,
            (false, true) => Cause::Policy,
            (true, true) | (false, false) => Cause::Both,
        }
    }
}

/// A difference between two contracts or two sets of settings, before it is tied to a route.
#[derive(Clone)]
pub(super) struct Finding {
    pub kind: Kind,
    /// A digest that tells this finding from others of its kind on the same tool. It holds no
    /// wording of ours.
    pub about: Option<String>,
    pub message: String,
    pub witness: Option<Value>,
    pub stake: Stake,
    pub rewording: Option<Rewording>,
}

/// A text that a model or an approver reads, as each release has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Rewording {
    /// The dotted name of the argument that it describes; none for the tool's own text.
    pub argument: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Finding {
    pub fn new(kind: Kind, message: impl Into<String>) -> Finding {
        Finding {
            kind,
            about: None,
            message: message.into(),
            witness: None,
            stake: Stake::Ordinary,
            rewording: None,
        }
    }

    pub fn with_stake(self, stake: Stake) -> Finding {
        Finding { stake, ..self }
    }

    /// Any JSON in `what` must be canonical text already.
    pub fn about(self, what: impl Serialize) -> Finding {
        Finding {
            about: Some(value::fingerprint(&what)),
            ..self
        }
    }

    pub fn is_about(&self, what: impl Serialize) -> bool {
        self.about == Some(value::fingerprint(&what))
    }

    pub fn is_among(&self, others: &[Finding]) -> bool {
        let is_same = |other: &Finding| self.kind == other.kind && self.about == other.about;
        others.iter().any(is_same)
    }
}

/// One difference on one route, or in the project as a whole.
#[derive(Clone, Debug)]
pub struct Change {
    pub id: String,
    pub kind: Kind,
    /// None unless it widens.
    pub severity: Option<Severity>,
    pub cause: Cause,
    /// None for a change to a whole route or project.
    pub tool: Option<String>,
    pub scope: Option<String>,
    /// The same on every route that the change touches.
    pub(super) summary: String,
    /// The `allow` pattern that let a new tool in.
    pub(super) pattern: Option<String>,
    pub witness: Option<Value>,
    pub(super) rewording: Option<Rewording>,
    /// Set on the new endpoint, and on the new name, of a tool that moved to another version.
    pub(super) moved: Option<Move>,
    pub is_accepted: bool,
    pub(super) location: Option<Location>,
}

impl Change {
    /// With no tool and no place yet.
    pub(super) fn new(id: String, finding: Finding, cause: Cause, weight: Weight) -> Change {
        Change {
            id,
            kind: finding.kind,
            severity: Severity::of(finding.kind, finding.stake, weight),
            cause,
            tool: None,
            scope: None,
            summary: finding.message,
            pattern: None,
            witness: finding.witness,
            rewording: finding.rewording,
            moved: None,
            is_accepted: false,
            location: None,
        }
    }

    pub fn message(&self) -> String {
        match &self.pattern {
            Some(pattern) => format!("{}; let in by `{pattern}`", self.summary),
            None => self.summary.clone(),
        }
    }

    /// Whether it makes a diff fail.
    pub fn fails(&self, fail_on: FailOn) -> bool {
        if self.is_accepted {
            return false;
        }
        match fail_on {
            FailOn::Never => false,
            FailOn::High => self.severity >= Some(Severity::High),
            FailOn::Medium => self.severity >= Some(Severity::Medium),
            FailOn::Widened => self.kind.effect() == Effect::Widened,
            FailOn::Any => true,
        }
    }

    /// Puts the worst first.
    pub(super) fn sort(changes: &mut [Change]) {
        changes.sort_by(|a, b| {
            let by_severity = b.severity.cmp(&a.severity);
            by_severity.then_with(|| (a.kind, &a.scope, &a.tool).cmp(&(b.kind, &b.scope, &b.tool)))
        });
    }
}

#[derive(Clone, Debug)]
pub struct RouteDiff {
    pub route: String,
    pub(super) scopes_added: Vec<String>,
    pub(super) scopes_removed: Vec<String>,
    pub changes: Vec<Change>,
    /// Whether a faulty selector or rule hides tools in HEAD, which are then not compared.
    pub(super) has_faults: bool,
}

/// How every route differs between two releases.
#[derive(Clone, Debug)]
pub struct Diff {
    /// Whether each side was judged under its own routes.
    pub is_policy_compared: bool,
    /// Changes to the policy, which are no change to any tool's contract.
    pub project: Vec<Change>,
    pub routes: Vec<RouteDiff>,
    /// How many distinct tools some route sees in HEAD, so that an empty comparison is plain to
    /// see.
    pub tools_seen: usize,
    pub fail_on: FailOn,
    /// How many entries of HEAD's new acceptances fit no change.
    pub stale_entries: usize,
}

/// A change, and the route that it is on; none for a change to the policy.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub route: Option<&'a str>,
    pub change: &'a Change,
}

impl Diff {
    pub fn placed_changes(&self) -> Vec<Placed<'_>> {
        let mut placed = Vec::new();
        for change in &self.project {
            let route = None;
            placed.push(Placed { route, change });
        }
        for own in &self.routes {
            let route = Some(own.route.as_str());
            placed.extend(own.changes.iter().map(|change| Placed { route, change }));
        }
        placed
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        let on_routes = self.routes.iter().flat_map(|route| &route.changes);
        self.project.iter().chain(on_routes)
    }

    pub fn is_widened(&self) -> bool {
        self.changes()
            .any(|change| change.kind.effect() == Effect::Widened)
    }

    pub fn fails(&self) -> bool {
        self.changes().any(|change| change.fails(self.fail_on))
    }

    /// Marks the changes with these ids, and gives back the ids that match none.
    pub fn accept(&mut self, ids: &BTreeSet<String>) -> Vec<String> {
        let mut unused = ids.clone();
        let on_routes = self.routes.iter_mut().flat_map(|route| &mut route.changes);
        for change in self.project.iter_mut().chain(on_routes) {
            change.is_accepted |= ids.contains(&change.id);
            unused.remove(&change.id);
        }
        unused.into_iter().collect()
    }
}
