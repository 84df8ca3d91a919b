//! Routes that allow more, or guard less, than they seem to.

use std::collections::BTreeSet;

use crate::catalog::{Catalog, Operation};
use crate::contract::Naming;
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::{Offer, Reason, View};
use crate::policy::{Bind, Pattern, Route};
use crate::project::Project;
use crate::text;

pub(super) fn declared_scopes(catalog: &Catalog) -> BTreeSet<&str> {
    let operations = catalog.operations.iter();
    operations.filter_map(Operation::written_scope).collect()
}

/// `offers` is the most that any caller on the route sees, and `scopes` all that are declared.
pub(super) fn check<'a>(
    project: &'a Project,
    view: &View<'a>,
    offers: &[Offer<'_>],
    scopes: &BTreeSet<&str>,
) -> Vec<Diagnostic> {
    let route = view.route;
    let mut findings = Vec::new();
    for pattern in &route.allow {
        findings.extend(broad(route, pattern));
    }
    let most = project.policy.lint.max_tools;
    findings.extend(too_large(route, offers.len(), most));

    if project.is_complete() {
        for pattern in route.allow.iter().chain(&route.deny) {
            findings.extend(unused(pattern, scopes));
        }
        findings.extend(unmatched_binds(&project.catalog, view, offers));
    }
    findings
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
        format!("route `{name}` sees {tools} tools, and the limit is {most}"),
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

fn unmatched_binds<'a>(
    catalog: &'a Catalog,
    view: &View<'a>,
    offers: &[Offer<'_>],
) -> Vec<Diagnostic> {
    let route = view.route;
    let mut findings = Vec::new();
    if route.binds.is_empty() || !has_known_inputs(catalog, route) {
        return findings;
    }
    for bind in &route.binds {
        let mut operations = catalog.operations.iter();
        if operations.any(|operation| is_matched(bind, operation, view)) {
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
    let is_allowed = |scope: &str| route.allows(scope);
    for operation in &catalog.operations {
        if operation.faults().next().is_some() && operation.written_scope().is_some_and(is_allowed)
        {
            return false;
        }
    }
    catalog.tools().any(|tool| is_allowed(&tool.terms().scope))
}

/// Whether the route allows `operation`, and `bind` names an input of it or some key hides it.
fn is_matched<'a>(bind: &Bind, operation: &'a Operation, view: &View<'a>) -> bool {
    let Some(tool) = operation.tool() else {
        return false;
    };
    if !view.route.allows(&tool.terms().scope) {
        return false;
    }
    if !tool.arguments().find(&bind.key, Naming::Loose).is_empty() {
        return true;
    }
    let reasons = view
        .expose(operation, view.route.may_have_subject())
        .reasons;
    reasons
        .iter()
        .any(|it| matches!(it, Reason::Unbindable(..)))
}
