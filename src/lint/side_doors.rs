//! A route that guards an endpoint through one tool, and reaches it freely through another.

use std::collections::{BTreeMap, BTreeSet};
use std::slice::from_ref;

use super::Findings;
use crate::catalog::{Catalog, Operation};
use crate::contract::{Argument, Terms};
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::{Exposure, Offer, View};
use crate::openapi::Template;
use crate::policy::SubjectMode;

/// Two ways for calls to end up at one endpoint.
#[derive(Clone, Copy)]
enum Sender {
    /// A client of the manifest, which goes by the spec's `servers`.
    Client,
    /// The gateway, which goes by the project's upstreams and never by `servers`.
    Gateway,
}

/// Each set of declared operations that some sender may call at one URL.
pub(super) struct Twins<'a>(Vec<(Sender, Vec<&'a Operation>)>);

impl<'a> Twins<'a> {
    pub fn find(catalog: &'a Catalog) -> Twins<'a> {
        let mut sets = Vec::new();
        for sender in [Sender::Client, Sender::Gateway] {
            let mut by_endpoint: BTreeMap<String, Vec<&Operation>> = BTreeMap::new();
            for operation in &catalog.operations {
                if operation.block.is_some()
                    && let Some(endpoint) = sender.endpoint(operation)
                {
                    by_endpoint.entry(endpoint).or_default().push(operation);
                }
            }
            for twins in by_endpoint.into_values().filter(|twins| twins.len() > 1) {
                sets.push((sender, twins));
            }
        }
        Twins(sets)
    }

    pub fn check(&self, findings: &mut Findings<'_>, view: &View<'a>) {
        for (sender, twins) in &self.0 {
            check_twins(findings, view, twins, *sender);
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

fn check_twins<'a>(
    findings: &mut Findings<'_>,
    view: &View<'a>,
    twins: &[&'a Operation],
    sender: Sender,
) {
    let route = view.route;
    let callers_with_subject = match route.subject {
        SubjectMode::Required => [true].as_slice(),
        SubjectMode::Optional => &[false, true],
        SubjectMode::None => &[false],
    };
    for has_subject in callers_with_subject {
        let expose_twin = |twin| view.expose(twin, *has_subject);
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
    let Some(guarded) = &other.offer else {
        return true;
    };
    let ours = &open.contract.terms;
    let theirs = &guarded.contract.terms;
    let is_left_out_there = |argument: &Argument| {
        let mut same = theirs.arguments.in_place(argument.place);
        same.any(|it| it.input == argument.input && theirs.binding.omits(from_ref(&it.name)))
    };
    guarded.is_always_held()
        || !safeguards(theirs).is_subset(&safeguards(ours))
        || ours.offered_arguments().any(is_left_out_there)
}

/// Each condition, constraint, pin and total in words.
fn safeguards(terms: &Terms) -> BTreeSet<String> {
    let mut safeguards = BTreeSet::new();
    for rule in terms.approval.rules.iter() {
        safeguards.insert(rule.condition.to_string());
    }
    for requirement in terms.requirements() {
        safeguards.insert(requirement.to_string());
    }
    for bound in &terms.binding.inputs {
        if let Some(pin) = terms.binding.pin_at(&bound.path) {
            safeguards.insert(format!("{} is {pin}", bound.describe()));
        }
    }
    for total in &terms.totals {
        safeguards.insert(format!("sum {} of {}", total.sum, total.ceiling));
    }
    safeguards
}

fn side_door(open: &Offer<'_>, guarded: &Exposure<'_>) -> Diagnostic {
    let Operation { method, path, .. } = guarded.operation;
    let (how, name) = match &guarded.offer {
        Some(offer) if offer.approval_summary().is_some() => ("needs approval for", offer.name()),
        Some(offer) => ("restricts", offer.name()),
        None => ("cannot see", guarded.operation.name.as_str()),
    };
    let message = format!(
        "route `{}` {how} `{name}`, but reaches {method} {path} freely through `{}`",
        open.route.name,
        open.name()
    );
    let location = open.tool.operation.locate("scope");
    let help = "give both operations the same safeguards, or disable one";
    Diagnostic::new(Rule::SideDoor, location, message, help)
}
