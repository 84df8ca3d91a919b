//! Where a tool's calls go in two releases, and with what credentials.

use std::collections::BTreeSet;

use super::change::Finding;
use super::kind::Kind;
use super::sides::Sides;
use crate::contract::{Endpoint, Upstream};
use crate::openapi::Security;
use crate::text;

const UPSTREAM: &str = "upstream";

/// Whether it was the project file, and not the spec, that moved the tool.
pub(super) fn is_about_upstream(finding: &Finding) -> bool {
    finding.kind == Kind::ServerChanged && finding.is_about(UPSTREAM)
}

pub(super) fn compare(endpoints: Sides<&Endpoint>) -> Vec<Finding> {
    let base = endpoints.base;
    let Endpoint {
        method,
        path,
        slashed_shape,
        servers,
        upstream,
        security,
    } = endpoints.head;

    let mut findings = Vec::new();
    if endpoints.map(Endpoint::shape).differ() {
        let was = format!("{} {}", base.method, base.path);
        let message = format!("it calls `{method} {path}` instead of `{was}`");
        findings.push(Finding::new(Kind::EndpointChanged, message));
    } else if let (Some(was), Some(now)) = (&base.slashed_shape, slashed_shape)
        && was != now
    {
        // A value that newly keeps its slashes, or no longer does, is a change of encoding.
        let message = format!("its path values make `{now}` instead of `{was}`");
        findings.push(Finding::new(Kind::EndpointChanged, message));
    }
    if *upstream != base.upstream {
        let describe = |upstream: &Option<Upstream>| match upstream {
            Some(own) => own.to_string(),
            None => "the gateway's own".to_owned(),
        };
        let was = describe(&base.upstream);
        let now = describe(upstream);
        let message = format!("its upstream is `{now}` instead of `{was}`");
        findings.push(Finding::new(Kind::ServerChanged, message).about(UPSTREAM));
    }
    findings.extend(compare_servers(Sides::new(&base.servers, servers)));
    if let Some(kind) = security_change(&base.security, security) {
        let asked = endpoints.map(|endpoint| text::list(endpoint.describe_security()));
        let message = format!("the API asks for {} instead of {}", asked.head, asked.base);
        findings.push(Finding::new(kind, message));
    }
    findings
}

fn compare_servers(servers: Sides<&[String]>) -> Option<Finding> {
    let sets = servers.map(|urls| urls.iter().collect::<BTreeSet<&String>>());
    if !sets.differ() {
        return None;
    }
    let default = servers.base.first();
    let keeps_default = default.is_some_and(|default| sets.head.contains(default));
    let kind = if keeps_default && sets.head.is_subset(&sets.base) {
        Kind::ServerRemoved
    } else {
        Kind::ServerChanged
    };
    let Sides { base, head } = servers.map(|urls| {
        text::list(
            urls.iter()
                .map(|url| if url.is_empty() { "/" } else { url }),
        )
    });
    let message = format!("its servers are {head} instead of {base}");
    Some(Finding::new(kind, message))
}

fn security_change(base: &Security, head: &Security) -> Option<Kind> {
    if !satisfies(head, base) {
        Some(Kind::SecurityLoosened)
    } else if !satisfies(base, head) {
        Some(Kind::SecurityTightened)
    } else {
        None
    }
}

/// Whether a caller who meets any alternative of `given` also meets some alternative of `needed`.
fn satisfies(given: &Security, needed: &Security) -> bool {
    given.iter().all(|credentials| {
        needed.iter().any(|alternative| {
            alternative.iter().all(|(scheme, scopes)| {
                let mut held = credentials.iter();
                held.any(|(own, own_scopes)| own.is_same(scheme) && own_scopes.is_superset(scopes))
            })
        })
    })
}
