//! Routes that allow more, or guard less, than they seem to.

use std::collections::BTreeSet;

use super::Linter;
use crate::catalog::{Catalog, Operation};
use crate::contract::Naming;
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::{Offer, Reason, expose};
use crate::policy::{Bind, Pattern, Route};
use crate::text;

pub(super) fn check(linter: &mut Linter<'_>) {
    let project = linter.project;
    let operations = project.catalog.operations.iter();
    let scopes: BTreeSet<&str> = operations.filter_map(Operation::written_scope).collect();
    // "Matches nothing" can only be said of a project that was read whole.
    let is_whole = !project.is_partial && project.catalog.unreadable().is_none();

    for (route, offers) in linter.routes {
        let mut findings = Vec::new();
        findings.extend(
            route
                .allow
                .iter()
                .filter_map(|pattern| broad(route, pattern)),
        );
        findings.extend(too_large(
            route,
            offers.len(),
            project.policy.lint.max_tools,
        ));
        if is_whole {
            let patterns = route.allow.iter().chain(&route.deny);
            findings.extend(patterns.filter_map(|pattern| unused(pattern, &scopes)));
            findings.extend(unmatched_binds(&project.catalog, route, offers));
        }
        for finding in findings {
            linter.findings.add(finding, None, Some(route));
        }
    }
}

fn broad(route: &Route, pattern: &Pattern) -> Option<Diagnostic> {
    if !pattern.is_everything() {
        return None;
    }
    let name = &route.name;
    Some(Diagnostic::new(
        Rule::PatternBroad,
        pattern.location.clone()?,
        format!("route `{name}` allows every scope, present and future"),
        "list the scopes it needs",
    ))
}

fn too_large(route: &Route, tools: usize, most: usize) -> Option<Diagnostic> {
    if tools <= most {
        return None;
    }
    let name = &route.name;
    Some(Diagnostic::new(
        Rule::RouteTooLarge,
        route.location.clone()?,
        format!("route `{name}` sees {tools} tools, more than {most}"),
        "split it, or set `lint.max_tools`",
    ))
}

fn unused(pattern: &Pattern, scopes: &BTreeSet<&str>) -> Option<Diagnostic> {
    if scopes.iter().any(|scope| pattern.matches(scope)) {
        return None;
    }
    let mut candidates: Vec<String> = scopes.iter().map(|scope| (*scope).to_owned()).collect();
    for scope in scopes {
        let Some(end) = scope.rfind(['.', ':']) else {
            continue;
        };
        // A whole family, such as `order.*`, is no correction for one misspelt scope.
        let family = format!("{}*", &scope[..=end]);
        if pattern.text.contains('*') || text::is_same_folded(&family, &pattern.text) {
            candidates.push(family);
        }
    }
    let otherwise = "correct it, or declare the scope; delete it only if that scope is gone";
    Some(Diagnostic::new(
        Rule::PatternUnused,
        pattern.location.clone()?,
        format!("`{}` matches no declared scope", pattern.text),
        text::suggest(
            &pattern.text,
            candidates.iter().map(String::as_str),
            otherwise,
        ),
    ))
}

fn unmatched_binds(catalog: &Catalog, route: &Route, offers: &[Offer<'_>]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    if route.binds.is_empty() || !has_known_inputs(catalog, route) {
        return findings;
    }
    for bind in &route.binds {
        let mut operations = catalog.operations.iter();
        if operations.any(|operation| is_matched(bind, operation, route)) {
            continue;
        }
        let arguments = offers.iter().flat_map(|offer| &offer.tool.arguments().list);
        let inputs = arguments.filter_map(|argument| argument.input.as_deref());
        let message = format!(
            "`{}` matches no input of the tools that route `{}` allows",
            bind.key, route.name
        );
        let otherwise = "correct it, or enable and allow the operation that takes this input";
        let help = text::suggest(&bind.key, inputs, otherwise);
        let location = bind.location.clone();
        findings.push(Diagnostic::new(
            Rule::BindUnmatched,
            location,
            message,
            help,
        ));
    }
    findings
}

/// Whether the route allows some tool, and no operation that is invalid.
///
/// An invalid operation's inputs are unknown, and advice to delete its binding would do harm.
fn has_known_inputs(catalog: &Catalog, route: &Route) -> bool {
    let is_allowed = |scope: &str| route.allow.iter().any(|pattern| pattern.matches(scope));
    for operation in &catalog.operations {
        if operation.faults().next().is_some() && operation.written_scope().is_some_and(is_allowed)
        {
            return false;
        }
    }
    catalog.tools().any(|tool| is_allowed(&tool.terms().scope))
}

/// Whether the route allows `operation`, and `bind` names an input of it or some key hides it.
fn is_matched(bind: &Bind, operation: &Operation, route: &Route) -> bool {
    let Some(tool) = operation.tool() else {
        return false;
    };
    for reason in expose(operation, route, route.may_have_subject()).reasons {
        let is_matched = match reason {
            Reason::Unbindable(..) => true,
            Reason::Allowed(_) => !tool.arguments().find(&bind.key, Naming::Loose).is_empty(),
            _ => false,
        };
        if is_matched {
            return true;
        }
    }
    false
}
