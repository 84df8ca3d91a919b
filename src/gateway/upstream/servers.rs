//! What the operator is told at the start of where calls will go.
//!
//! A spec's `servers` are never used. Where they differ from the upstream, a call may go astray.

use std::collections::{BTreeMap, BTreeSet};

use super::Upstreams;
use crate::catalog::Operation;
use crate::exposure::Offer;
use crate::text;

pub(in crate::gateway) fn describe(upstreams: &Upstreams, offers: &[Offer<'_>]) -> Vec<String> {
    let mut tool_counts: BTreeMap<&str, usize> = BTreeMap::new();
    let mut warnings: BTreeSet<String> = BTreeSet::new();
    for offer in offers {
        let upstream = upstreams.url_for(&offer.contract.terms);
        *tool_counts.entry(upstream).or_default() += 1;

        let operation = offer.tool.operation;
        let is_own = has_own_servers(operation);
        let spec = &operation.spec.name;
        for server in operation.server_urls() {
            if is_own {
                warnings.insert(format!(
                    "warning: an operation of {spec} names the server {server}, \
                     and its calls go to {upstream}"
                ));
            } else if base_path(server) != base_path(upstream) {
                warnings.insert(format!(
                    "warning: {spec} names the server {server}, with another base path than \
                     {upstream}; check that the upstream has the right one"
                ));
            }
        }
    }

    let mut lines = Vec::new();
    for (upstream, count) in tool_counts {
        let tools = text::count(count, "tool");
        lines.push(format!("Calls to {tools} go to {upstream}."));
    }
    lines.extend(warnings);
    lines
}

/// Whether the operation or its path item has `servers`.
fn has_own_servers(operation: &Operation) -> bool {
    let tree = &operation.spec.tree;
    let paths = tree.root().get("paths").and_then(|it| it.layers().ok());
    let item = paths.and_then(|paths| paths.get(&operation.path));
    let holders = item.into_iter().chain([tree.value_at(operation.at)]);
    let mut lists = holders.filter_map(|holder| holder.layers().ok()?.get("servers"));
    lists.any(|servers| servers.items().len() > 0)
}

/// What follows the host, of a URL that may be relative or have a `{variable}` in its host.
fn base_path(url: &str) -> &str {
    let after_host = match url.split_once("//") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path),
        None => url,
    };
    after_host.trim_matches('/')
}
