//! A route that guards an endpoint through one tool, and reaches it freely through another.

use std::collections::{BTreeMap, BTreeSet};

use super::{Findings, Linter};
use crate::catalog::Operation;
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::{Exposure, Offer, expose};
use crate::openapi::Template;
use crate::policy::{Route, SubjectMode};

/// Two ways for calls to end up at one endpoint.
#[derive(Clone, Copy)]
enum Sender {
    /// A client of the manifest, which goes by the spec's `servers`.
    Client,
    /// The gateway, which goes by the project's upstreams and never by `servers`.
    Gateway,
}

pub(super) fn check(linter: &mut Linter<'_>) {
    if linter.routes.is_empty() {
        return;
    }
    for sender in [Sender::Client, Sender::Gateway] {
        let mut by_endpoint: BTreeMap<String, Vec<&Operation>> = BTreeMap::new();
        for operation in &linter.project.catalog.operations {
            if operation.block.is_some()
                && let Some(endpoint) = sender.endpoint(operation)
            {
                by_endpoint.entry(endpoint).or_default().push(operation);
            }
        }
        for twins in by_endpoint.values().filter(|twins| twins.len() > 1) {
            for (route, _) in linter.routes {
                check_twins(&mut linter.findings, route, twins, sender);
            }
        }
    }
}

impl Sender {
    /// The same for operations that this sender may call at one URL; none if it cannot call this
    /// one.
    fn endpoint(self, operation: &Operation) -> Option<String> {
        let destination = &operation.spec.destination;
        match self {
            Sender::Client => Some(operation.endpoint()),
            Sender::Gateway if destination.origin.is_empty() => None,
            Sender::Gateway => {
                let path = Template(&destination.full_path(&operation.path)).shape();
                Some(format!("{} {}{path}", operation.method, destination.origin))
            }
        }
    }

    fn uses_one_server(self, one: &Operation, other: &Operation) -> bool {
        let has_no_server = |operation: &Operation| operation.servers.iter().all(String::is_empty);
        let shares_server = one.servers.iter().any(|url| other.servers.contains(url));
        match self {
            Sender::Client => {
                one.spec.upstream == other.spec.upstream
                    && (has_no_server(one) || has_no_server(other) || shares_server)
            }
            Sender::Gateway => true,
        }
    }
}

fn check_twins(findings: &mut Findings<'_>, route: &Route, twins: &[&Operation], sender: Sender) {
    let callers_with_subject = match route.subject {
        SubjectMode::Required => [true].as_slice(),
        SubjectMode::Optional => &[false, true],
        SubjectMode::None => &[false],
    };
    for has_subject in callers_with_subject {
        let expose_twin = |twin| expose(twin, route, *has_subject);
        let exposures: Vec<Exposure<'_>> = twins.iter().copied().map(expose_twin).collect();

        for open in exposures.iter().flat_map(|exposure| &exposure.offer) {
            let is_bypassed = |other: &&Exposure<'_>| {
                sender.uses_one_server(other.operation, open.tool.operation)
                    && is_guarded_more(other, open)
            };
            if let Some(guarded) = exposures.iter().find(is_bypassed) {
                let finding = side_door(open, guarded);
                findings.add(finding, Some(open.tool.operation), Some(route));
            }
        }
    }
}

/// Whether `other` stops some call that `open` lets through.
fn is_guarded_more(other: &Exposure<'_>, open: &Offer<'_>) -> bool {
    if open.is_always_held() {
        return false;
    }
    match &other.offer {
        Some(offer) => offer.is_always_held() || !conditions(offer).is_subset(&conditions(open)),
        None => true,
    }
}

fn conditions(offer: &Offer<'_>) -> BTreeSet<String> {
    let rules = offer.contract.terms.approval.rules.iter();
    rules.map(|rule| rule.condition.to_string()).collect()
}

fn side_door(open: &Offer<'_>, guarded: &Exposure<'_>) -> Diagnostic {
    let how = match guarded.offer {
        Some(_) => "needs approval for",
        None => "cannot see",
    };
    let Operation {
        name, method, path, ..
    } = guarded.operation;
    let message = format!(
        "route `{}` {how} `{name}`, but reaches {method} {path} freely through `{}`",
        open.route.name,
        open.tool.name()
    );
    let location = open.tool.operation.locate("scope");
    let help = "guard both alike, or disable one";
    Diagnostic::new(Rule::SideDoor, location, message, help)
}
