//! What a comparison finds.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::kind::{Effect, Kind};
use crate::diagnostic::Location;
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
}

impl Finding {
    pub fn new(kind: Kind, message: impl Into<String>) -> Finding {
        Finding {
            kind,
            about: None,
            message: message.into(),
            witness: None,
        }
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

/// One difference on one route.
#[derive(Clone, Debug)]
pub struct Change {
    pub id: String,
    pub kind: Kind,
    pub cause: Cause,
    /// None for a change to a whole route.
    pub tool: Option<String>,
    pub scope: Option<String>,
    /// The same on every route that the change touches.
    pub(super) summary: String,
    /// The `allow` pattern that let a new tool in.
    pub(super) pattern: Option<String>,
    pub witness: Option<Value>,
    pub is_accepted: bool,
    pub(super) location: Option<Location>,
}

impl Change {
    /// A change to a whole route.
    pub(super) fn new(id: String, finding: Finding, cause: Cause) -> Change {
        Change {
            id,
            kind: finding.kind,
            cause,
            tool: None,
            scope: None,
            summary: finding.message,
            pattern: None,
            witness: finding.witness,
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
    pub routes: Vec<RouteDiff>,
    /// How many distinct tools some route sees in HEAD, so that an empty comparison is plain to
    /// see.
    pub tools_seen: usize,
}

impl Diff {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.routes.iter().flat_map(|route| &route.changes)
    }

    pub fn is_widened(&self) -> bool {
        self.changes()
            .any(|change| change.kind.effect() == Effect::Widened)
    }

    /// Marks the changes with these ids, and gives back the ids that match none.
    pub fn accept(&mut self, ids: &BTreeSet<String>) -> Vec<String> {
        let mut unused = ids.clone();
        for route in &mut self.routes {
            for change in &mut route.changes {
                change.is_accepted = ids.contains(&change.id);
                unused.remove(&change.id);
            }
        }
        unused.into_iter().collect()
    }
}
