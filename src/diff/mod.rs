//! What each route can do in one release and not in another.
//!
//! Whatever cannot be proved safe counts as widened.

// Each group imports only from the groups above it.
mod kind;
mod origin;
mod sides;

mod effort;
mod gate;
mod moves;
mod range;
mod severity;

mod change;
mod inclusion;
mod loading;
mod request;

mod audience;
mod bodies;
mod conditioned;
mod dropped;
mod entries;
mod opening;
mod rates;
mod responses;
mod returns;
mod spelling;
mod stakes;
mod totals;
mod wording;

mod constraints;
mod witness;

mod approval;
mod arguments;
mod binding;
mod encoding;
mod endpoint;
mod guards;
mod rivals;
mod settings;
mod withheld;

mod contract;
mod id;
mod pairing;
mod release;
mod report;

mod accepting;
mod policy;

mod route;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::diagnostic::Result;
use crate::policy::{Matching, Route};
use crate::project::Project;
pub use change::{Change, Diff};
pub use gate::Gate;
pub use kind::Effect;
pub use loading::{Policies, Releases, load};
pub use report::{BLANK_REASON, DiffJson, Invocation};
pub use severity::Severity;
use sides::Sides;

/// Compares every route, or only the one named.
pub fn compare(
    base: &Project,
    head: &Project,
    only: Option<&str>,
    policies: Policies,
    gate: &Gate,
) -> Result<Diff> {
    if let Some(name) = only
        && base.policy.find_route(name).is_none()
    {
        head.policy.route(name)?;
    }
    let projects = Sides::new(base, head);
    let all_routes = base.policy.routes.iter().chain(&head.policy.routes);
    let names: BTreeSet<&str> = all_routes.map(|route| route.name.as_str()).collect();

    let everything = Route::ad_hoc("all", &["*".to_owned()], Matching::Prefix)?;
    let mut pairs: Vec<Sides<Option<&Route>>> = Vec::new();
    if names.is_empty() {
        pairs.push(Sides::new(Some(&everything), Some(&everything)));
    }
    for name in &names {
        if only.is_none_or(|only| only == *name) {
            pairs.push(projects.map(|project| project.policy.find_route(name)));
        }
    }

    let comparison = route::Comparison::new(projects, gate);
    let compared: Vec<route::Compared<'_>> = pairs
        .into_par_iter()
        .map(|routes| comparison.route(routes))
        .collect();

    let mut routes = Vec::new();
    let mut exposed = Vec::new();
    let mut seen: foldhash::HashSet<&str> = foldhash::HashSet::default();
    for route in compared {
        seen.extend(route.exposed.tools.iter().map(|tool| tool.name()));
        routes.push(route.diff);
        exposed.push(route.exposed);
    }
    Ok(Diff {
        is_policy_compared: policies == Policies::EachOwn && !names.is_empty(),
        project: policy::compare(comparison.releases.as_ref(), &exposed, only),
        routes,
        tools_seen: seen.len(),
        fail_on: gate.fail_on,
        stale_entries: 0,
    })
}
