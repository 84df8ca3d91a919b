//! Reads `reach.yaml`: its top level, and its `specs`.

use std::sync::Arc;

use super::fields::{
    Record, entries, list, located, mistyped, patterns, string, unknown_key, variant,
};
use super::{Matching, Policy, Route, SpecEntry, gateway, lint, route};
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::source::{Member, Node, Syntax, Tree};
use crate::text;

const TOP_KEYS: [&str; 6] = ["version", "specs", "matching", "routes", "lint", "gateway"];
const SPEC_KEYS: [&str; 6] = [
    "path", "overlays", "prefix", "scopes", "upstream", "headers",
];

pub fn parse(source: &Arc<SourceFile>) -> Result<Policy> {
    let tree = Tree::parse(source, Syntax::of(source))?;
    refuse_repeated_keys(&tree)?;

    let root = tree.root();
    let has_top_key = TOP_KEYS.iter().any(|key| root.get(key).is_some());
    let mut policy = if root.is_object() && !has_top_key {
        bare_routes(root)?
    } else {
        project(root)?
    };

    policy.file = Some(source.path.clone());
    policy.routes.sort_by(|a, b| a.name.cmp(&b.name));
    gather_spec_headers(&mut policy)?;
    Ok(policy)
}

fn refuse_repeated_keys(tree: &Tree) -> Result<()> {
    for key in tree.repeated_keys() {
        if let Some(first) = key.shadowed() {
            let line = first.location().start().line;
            return Err(Failure::at(
                key.location(),
                format!("`{}` is repeated", first.name),
                format!("merge it with the one on line {line}"),
            ));
        }
    }
    Ok(())
}

/// Headers are kept by upstream, so specs that share one must agree on them.
fn gather_spec_headers(policy: &mut Policy) -> Result<()> {
    for entry in &policy.specs {
        let (Some(upstream), Some(headers)) = (&entry.upstream, &entry.headers) else {
            continue;
        };
        let by_upstream = &mut policy.gateway.spec_headers;
        if let Some(earlier) = by_upstream.insert(upstream.clone(), headers.clone())
            && earlier != *headers
        {
            return Err(Failure {
                message: "two specs have the same `upstream` and different `headers`".to_owned(),
                help: "give them the same headers".to_owned(),
                location: entry.location.clone(),
            });
        }
    }
    Ok(())
}

/// A file that is only a map from route names to lists of scopes.
fn bare_routes(root: Node<'_>) -> Result<Policy> {
    let mut policy = Policy::default();
    for member in root.members() {
        if member.value.is_array() || member.value.is_null() {
            policy.routes.push(route::parse(member, policy.matching)?);
        } else if text::nearest(member.name, TOP_KEYS).is_some() {
            return Err(unknown_key(member, &TOP_KEYS));
        } else {
            let help = "for more than an allowlist, put the routes under `routes:`";
            return Err(mistyped(member, "a list of scopes", help));
        }
    }
    Ok(policy)
}

fn project(root: Node<'_>) -> Result<Policy> {
    // This comes first, since a later version may have keys that this one does not know.
    if let Some(version) = root.member("version")
        && version.value.as_integer() != Some(1.into())
    {
        let help =
            "write `version: 1` without quotes; a file for a later version needs a newer reach";
        return Err(mistyped(version, "1", help));
    }

    let top = Record::top(root, &TOP_KEYS)?;
    let matching: Matching = top.or_default("matching", variant)?;
    Ok(Policy {
        file: None,
        specs: top.or_default("specs", |member| specs(member, matching))?,
        matching,
        routes: top.or_default("routes", |member| routes(member, matching))?,
        lint: top.or_default("lint", lint::parse)?,
        gateway: top.or_default("gateway", gateway::parse)?,
    })
}

fn routes(member: Member<'_>, matching: Matching) -> Result<Vec<Route>> {
    let entries = entries(member)?.into_iter();
    entries.map(|entry| route::parse(entry, matching)).collect()
}

fn specs(member: Member<'_>, matching: Matching) -> Result<Vec<SpecEntry>> {
    list(member, |item| spec_entry(item, matching))
}

fn spec_entry(member: Member<'_>, matching: Matching) -> Result<SpecEntry> {
    let location = Some(member.location());
    if !member.value.is_object() {
        return Ok(SpecEntry {
            path: string(member)?,
            location,
            ..SpecEntry::default()
        });
    }

    let fields = Record::open(member, &SPEC_KEYS)?;
    if member.value.get("headers").is_some() {
        // Headers go only to the upstream that they were given for.
        fields.required("upstream", gateway::url)?;
    }
    Ok(SpecEntry {
        path: fields.required("path", string)?,
        overlays: fields.or_default("overlays", |all| list(all, |one| located(one, string)))?,
        prefix: fields.or_default("prefix", prefix)?,
        scopes: fields.optional("scopes", |scopes| patterns(scopes, matching))?,
        upstream: fields.optional("upstream", gateway::url)?,
        headers: fields.optional("headers", gateway::headers)?,
        location,
    })
}

fn prefix(member: Member<'_>) -> Result<String> {
    let prefix = string(member)?;
    if prefix.len() > 32 || !text::is_tool_name(&prefix) {
        let help = "use up to 32 letters, digits, `_` or `-`, starting with a letter";
        return Err(mistyped(member, "the start of a tool name", help));
    }
    Ok(prefix)
}
