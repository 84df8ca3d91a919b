//! Routes that allow more, or guard less, than they seem to.

use std::collections::{BTreeMap, BTreeSet};

use super::{Findings, Linter};
use crate::catalog::{Naming, Operation};
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::exposure::{Offer, Reason, expose};
use crate::policy::Route;
use crate::project::Project;
use crate::text;

fn report(
    findings: &mut Findings<'_>,
    route: &Route,
    rule: Rule,
    at: Option<&Location>,
    message: String,
    help: impl Into<String>,
) {
    if let Some(location) = at {
        findings.add(
            Diagnostic::new(rule, location.clone(), message, help),
            None,
            Some(route),
        );
    }
}

pub(super) fn check(
    Linter {
        project,
        routes,
        findings,
    }: &mut Linter<'_>,
) {
    let operations = &project.catalog.operations;
    let scopes: BTreeSet<&str> = operations
        .iter()
        .filter_map(Operation::written_scope)
        .collect();
    let mut by_endpoint: BTreeMap<String, Vec<&Operation>> = BTreeMap::new();
    for operation in operations
        .iter()
        .filter(|operation| operation.block.is_some() && !routes.is_empty())
    {
        by_endpoint
            .entry(operation.endpoint())
            .or_default()
            .push(operation);
    }
    by_endpoint.retain(|_, twins| twins.len() > 1);
    // "Matches nothing" can only be said of a project that was read whole.
    let is_whole = !project.is_partial && project.catalog.unreadable().is_none();
    for (route, offers) in routes.iter() {
        for pattern in route.allow.iter().filter(|pattern| pattern.is_everything()) {
            let message = format!(
                "route `{}` allows every scope, present and future",
                route.name
            );
            report(
                findings,
                route,
                Rule::PatternBroad,
                pattern.location.as_ref(),
                message,
                "list the scopes it needs",
            );
        }
        if offers.len() > project.policy.lint.max_tools {
            let message = format!(
                "route `{}` sees {} tools, more than {}",
                route.name,
                offers.len(),
                project.policy.lint.max_tools
            );
            report(
                findings,
                route,
                Rule::RouteTooLarge,
                route.location.as_ref(),
                message,
                "split it, or set `lint.max_tools`",
            );
        }
        if is_whole {
            unused_patterns(findings, route, &scopes);
            unmatched_binds(findings, project, route, offers);
        }
        by_endpoint
            .values()
            .for_each(|twins| side_doors(findings, route, twins));
    }
}

fn unused_patterns(findings: &mut Findings<'_>, route: &Route, scopes: &BTreeSet<&str>) {
    for pattern in route
        .allow
        .iter()
        .chain(&route.deny)
        .filter(|pattern| !scopes.iter().any(|scope| pattern.matches(scope)))
    {
        let families: Vec<String> = scopes
            .iter()
            .filter_map(|scope| Some(format!("{}*", &scope[..=scope.rfind(['.', ':'])?])))
            .collect();
        // A whole family is no correction for one misspelt scope.
        let could_mean = |family: &&str| {
            pattern.text.contains('*') || text::is_same_folded(family, &pattern.text)
        };
        let help = text::suggest(
            &pattern.text,
            scopes
                .iter()
                .copied()
                .chain(families.iter().map(String::as_str).filter(could_mean)),
            "correct it, or declare the scope; delete it only if that scope is gone",
        );
        report(
            findings,
            route,
            Rule::PatternUnused,
            pattern.location.as_ref(),
            format!("`{}` matches no declared scope", pattern.text),
            help,
        );
    }
}

fn unmatched_binds(
    findings: &mut Findings<'_>,
    project: &Project,
    route: &Route,
    offers: &[Offer<'_>],
) {
    // An invalid operation's inputs are unknown, and advice to delete its binding would do harm.
    let is_allowed = |scope: &str| route.allow.iter().any(|pattern| pattern.matches(scope));
    let mut invalid = project
        .catalog
        .operations
        .iter()
        .filter(|operation| operation.faults().next().is_some());
    // Nor has a route that allows no tool yet any input to protect.
    if invalid.any(|operation| operation.written_scope().is_some_and(is_allowed))
        || !project
            .catalog
            .tools()
            .any(|tool| is_allowed(&tool.declaration.scope))
    {
        return;
    }
    for bind in &route.binds {
        let is_matched = |operation: &Operation| {
            let reasons = expose(operation, route, true).reasons;
            let has_input = || {
                operation.tool().is_some_and(|tool| {
                    !tool
                        .arguments()
                        .find(&bind.key, Naming::Loose, tool.definitions())
                        .is_empty()
                })
            };
            reasons
                .iter()
                .any(|reason| matches!(reason, Reason::Unbindable(..)))
                || (reasons.iter().any(|reason| !reason.hides()) && has_input())
        };
        if !project.catalog.operations.iter().any(is_matched) {
            let inputs = offers
                .iter()
                .flat_map(|offer| &offer.tool.arguments().list)
                .filter_map(|argument| argument.input.as_deref());
            let message = format!(
                "`{}` matches no input of the tools that route `{}` allows",
                bind.key, route.name
            );
            report(
                findings,
                route,
                Rule::BindUnmatched,
                Some(&bind.location),
                message,
                text::suggest(
                    &bind.key,
                    inputs,
                    "correct it, or enable and allow the operation that takes this input",
                ),
            );
        }
    }
}

/// `twins` have the same method and path.
fn side_doors(findings: &mut Findings<'_>, route: &Route, twins: &[&Operation]) {
    let is_same_server = |a: &Operation, b: &Operation| {
        let is_unknown = |operation: &Operation| operation.servers.iter().all(String::is_empty);
        a.spec.upstream == b.spec.upstream
            && (is_unknown(a)
                || is_unknown(b)
                || a.servers.iter().any(|url| b.servers.contains(url)))
    };
    let states = [
        route.subject == crate::policy::SubjectMode::Required,
        route.may_have_subject(),
    ];
    for has_subject in states {
        let exposures: Vec<_> = twins
            .iter()
            .map(|operation| expose(operation, route, has_subject))
            .collect();
        for open in exposures
            .iter()
            .filter_map(|exposure| exposure.offer.as_ref())
            .filter(|offer| !offer.is_always_held())
        {
            let guards = |offer: &Offer<'_>| {
                offer
                    .tool
                    .interface
                    .rules
                    .iter()
                    .map(|rule| rule.condition.to_string())
                    .collect::<BTreeSet<String>>()
            };
            let guarded = exposures
                .iter()
                .filter(|other| is_same_server(other.operation, open.tool.operation))
                .find_map(|other| match &other.offer {
                    None => Some((other.operation, "cannot see")),
                    Some(offer) => (offer.is_always_held()
                        || !guards(offer).is_subset(&guards(open)))
                    .then_some((other.operation, "needs approval for")),
                });
            if let Some((other, how)) = guarded {
                let message = format!(
                    "route `{}` {how} `{}`, but reaches {} {} freely through `{}`",
                    route.name,
                    other.name,
                    other.method,
                    other.path,
                    open.tool.name()
                );
                let finding = Diagnostic::new(
                    Rule::SideDoor,
                    open.tool.operation.locate("scope"),
                    message,
                    "guard both alike, or disable one",
                );
                findings.add(finding, Some(open.tool.operation), Some(route));
            }
        }
    }
}
