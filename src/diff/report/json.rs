//! A diff for a program.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::diff::change::{Cause, Change, Diff, RouteDiff};
use crate::diff::kind::Effect;
use crate::value;

/// The output of `reach diff --format json`.
#[derive(Serialize, JsonSchema)]
pub struct DiffJson<'a> {
    /// Whether any change widens, accepted or not.
    widened: bool,
    /// Whether each side was judged under its own routes.
    policy_compared: bool,
    routes: Vec<RouteJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RouteJson<'a> {
    route: &'a str,
    scopes_added: &'a [String],
    scopes_removed: &'a [String],
    changes: Vec<ChangeJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeJson<'a> {
    /// Covers the change, and the tool's whole contract in both releases. `--accept` takes it.
    id: &'a str,
    kind: &'a str,
    effect: Effect,
    /// Null for a change to the whole route.
    tool: Option<&'a str>,
    scope: Option<&'a str>,
    cause: Cause,
    message: String,
    /// Arguments that BASE holds and HEAD allows.
    witness: Option<&'a Value>,
    accepted: bool,
}

impl Diff {
    pub fn json(&self) -> String {
        value::pretty(&DiffJson {
            widened: self.is_widened(),
            policy_compared: self.is_policy_compared,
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
    ChangeJson {
        id: &change.id,
        kind: change.kind.id(),
        effect: change.kind.effect(),
        tool: change.tool.as_deref(),
        scope: change.scope.as_deref(),
        cause: change.cause,
        message: change.message(),
        witness: change.witness.as_ref(),
        accepted: change.is_accepted,
    }
}
