//! A diff for a program.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::diff::change::{Cause, Change, Diff, RouteDiff};
use crate::diff::kind::Effect;
use crate::diff::severity::Severity;
use crate::policy::FailOn;
use crate::value;

/// The output of `reach diff --format json`.
#[derive(Serialize, JsonSchema)]
pub struct DiffJson<'a> {
    /// Whether any change widens, accepted or not.
    widened: bool,
    /// The highest severity of any change, accepted or not. Null if none widens.
    worst: Option<Severity>,
    /// The bar that applied.
    fail_on: FailOn,
    /// Whether a change that is not accepted reaches that bar, which gives exit code 1.
    failed: bool,
    /// Whether each side was judged under its own routes.
    policy_compared: bool,
    /// Changes to the policy itself, the worst first.
    project: Vec<ChangeJson<'a>>,
    routes: Vec<RouteJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RouteJson<'a> {
    route: &'a str,
    scopes_added: &'a [String],
    scopes_removed: &'a [String],
    /// The worst first.
    changes: Vec<ChangeJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeJson<'a> {
    /// Covers the change, and the tool's whole contract in both releases. `--accept` takes it.
    id: &'a str,
    kind: &'a str,
    effect: Effect,
    /// Null unless it widens.
    severity: Option<Severity>,
    /// Null for a change to a whole route or project.
    tool: Option<&'a str>,
    scope: Option<&'a str>,
    cause: Cause,
    message: String,
    /// Arguments that BASE holds and HEAD allows.
    witness: Option<&'a Value>,
    accepted: bool,
    /// For `description-changed`: the dotted name of the argument whose text it is, or null.
    argument: Option<&'a str>,
    /// For `description-changed`: the text in BASE, or null if there was none.
    before: Option<&'a str>,
    /// For `description-changed`: the text in HEAD, or null if there is none.
    after: Option<&'a str>,
}

impl Diff {
    pub fn json(&self) -> String {
        value::pretty(&DiffJson {
            widened: self.is_widened(),
            worst: self.changes().filter_map(|change| change.severity).max(),
            fail_on: self.fail_on,
            failed: self.fails(),
            policy_compared: self.is_policy_compared,
            project: self.project.iter().map(change_json).collect(),
            routes: self.routes.iter().map(route_json).collect(),
        })
    }
}

fn route_json(route: &RouteDiff) -> RouteJson<'_> {
    RouteJson {
        route: &route.route,
        scopes_added: &route.scopes_added,
        scopes_removed: &route.scopes_removed,
        changes: route.changes.iter().map(change_json).collect(),
    }
}

fn change_json(change: &Change) -> ChangeJson<'_> {
    let rewording = change.rewording.as_ref();
    ChangeJson {
        id: &change.id,
        kind: change.kind.id(),
        effect: change.kind.effect(),
        severity: change.severity,
        tool: change.tool.as_deref(),
        scope: change.scope.as_deref(),
        cause: change.cause,
        message: change.message(),
        witness: change.witness.as_ref(),
        accepted: change.is_accepted,
        argument: rewording.and_then(|it| it.argument.as_deref()),
        before: rewording.and_then(|it| it.before.as_deref()),
        after: rewording.and_then(|it| it.after.as_deref()),
    }
}
