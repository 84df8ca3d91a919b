//! What each route can do in one release and not in another.
//!
//! Whatever cannot be proved safe counts as widened.

// Each group imports only from the groups above it.
mod kind;
mod loading;
mod memo;
mod sides;

mod assumption;
mod change;
mod inclusion;
mod request;

mod conditioned;
mod dropped;
mod opening;
mod rates;
mod returns;
mod spelling;
mod totals;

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

mod route;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::diagnostic::Result;
use crate::policy::{Matching, Route};
use crate::project::Project;
pub use change::{Change, Diff};
pub use kind::Effect;
pub use loading::{Policies, load};
pub use report::DiffJson;
use sides::Sides;

/// Compares every route, or only the one named.
pub fn compare(
    base: &Project,
    head: &Project,
    only: Option<&str>,
    policies: Policies,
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

    let comparison = route::Comparison::new(projects);
    let compared: Vec<route::Compared<'_>> = pairs
        .into_par_iter()
        .map(|routes| comparison.route(routes))
        .collect();

    let mut routes = Vec::new();
    let mut seen: foldhash::HashSet<&str> = foldhash::HashSet::default();
    for route in compared {
        routes.push(route.diff);
        seen.extend(route.tools_in_head);
    }
    Ok(Diff {
        is_policy_compared: policies == Policies::EachOwn && !names.is_empty(),
        routes,
        tools_seen: seen.len(),
    })
}
