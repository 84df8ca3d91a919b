//! What each route can do in one release and not in another. Whatever cannot be proved safe counts as widened.

mod approval;
mod arguments;
mod gateway;
mod guards;
mod inclusion;
mod kind;
mod memo;
mod pairing;
mod report;
mod route;
mod sides;
mod tool;
mod witness;

use std::collections::BTreeSet;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::diagnostic::{Location, Result};
use crate::policy::{Matching, Route};
use crate::project::Project;
use crate::value;
pub use kind::{Effect, Kind};
pub use report::DiffJson;
pub use sides::load;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Spec,
    Policy,
    Both,
}

/// A change before it is tied to a route.
#[derive(Clone)]
struct Finding {
    kind: Kind,
    cause: Cause,
    message: String,
    /// A digest of what changed, from and to. The id rests on it, so it covers values and no wording.
    values: String,
    witness: Option<Value>,
}

impl Finding {
    fn new(kind: Kind, message: impl Into<String>, values: Value) -> Finding {
        Finding {
            kind,
            cause: Cause::Spec,
            message: message.into(),
            values: value::digest(&values),
            witness: None,
        }
    }

    fn caused_by(self, cause: Cause) -> Finding {
        Finding { cause, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub id: String,
    pub kind: Kind,
    pub cause: Cause,
    /// None for a change to a whole route.
    pub tool: Option<String>,
    pub scope: Option<String>,
    /// The same on every route that the change touches.
    summary: String,
    /// The `allow` pattern that let a new tool in.
    pattern: Option<String>,
    pub witness: Option<Value>,
    pub is_accepted: bool,
    location: Option<Location>,
}

impl Change {
    fn new(route: &str, tool: Option<&crate::catalog::Operation>, finding: Finding) -> Change {
        let identity = json!([
            route,
            tool.map(|tool| &tool.name),
            finding.kind.id(),
            finding.values
        ]);
        Change {
            id: value::sha256(value::canonical(&identity))[..16].to_owned(),
            kind: finding.kind,
            cause: finding.cause,
            tool: tool.map(|tool| tool.name.clone()),
            scope: tool.and_then(|tool| tool.scope()).map(str::to_owned),
            summary: finding.message,
            pattern: None,
            witness: finding.witness,
            is_accepted: false,
            location: tool.map(|tool| tool.locate("")),
        }
    }

    pub fn message(&self) -> String {
        self.pattern.as_ref().map_or_else(
            || self.summary.clone(),
            |pattern| format!("{}; let in by `{pattern}`", self.summary),
        )
    }
}

#[derive(Clone, Debug)]
pub struct RouteDiff {
    pub route: String,
    scopes_added: Vec<String>,
    scopes_removed: Vec<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub struct Diff {
    /// Whether each side was judged under its own routes.
    pub is_policy_compared: bool,
    pub routes: Vec<RouteDiff>,
    /// How many distinct tools some route sees in HEAD, so that an empty comparison is plain to see.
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
        self.routes
            .iter_mut()
            .flat_map(|route| &mut route.changes)
            .for_each(|change| change.is_accepted = ids.contains(&change.id));
        let present: BTreeSet<&String> = self.changes().map(|change| &change.id).collect();
        ids.iter()
            .filter(|id| !present.contains(id))
            .cloned()
            .collect()
    }
}

/// Compares every route, or only the one named.
pub fn compare(
    base: &Project,
    head: &Project,
    only: Option<&str>,
    is_policy_compared: bool,
) -> Result<Diff> {
    let has_routes = !base.policy.routes.is_empty() || !head.policy.routes.is_empty();
    if let Some(name) = only.filter(|name| base.policy.find_route(name).is_none()) {
        head.policy.route(name)?;
    }
    let everything = Route::ad_hoc("all", &["*".to_owned()], Matching::Prefix)?;
    let names: BTreeSet<&str> = base
        .policy
        .routes
        .iter()
        .chain(&head.policy.routes)
        .map(|route| route.name.as_str())
        .collect();
    let named = names
        .into_iter()
        .filter(|name| only.is_none_or(|only| only == *name));
    let mut pairs: Vec<(Option<&Route>, Option<&Route>)> = named
        .map(|name| (base.policy.find_route(name), head.policy.find_route(name)))
        .collect();
    pairs.extend((!has_routes).then_some((Some(&everything), Some(&everything))));
    let comparison = route::Comparison::new(base, head);
    let (routes, seen): (Vec<RouteDiff>, Vec<Vec<&str>>) = pairs
        .into_par_iter()
        .map(|(before, after)| comparison.route(before, after))
        .unzip();
    let tools_seen = seen
        .into_iter()
        .flatten()
        .collect::<foldhash::HashSet<&str>>()
        .len();
    Ok(Diff {
        is_policy_compared: is_policy_compared && has_routes,
        routes,
        tools_seen,
    })
}
