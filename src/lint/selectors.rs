//! Items of selectors that pick nothing, where that hides no tool. A route's own view reports the
//! rest.

use super::Linter;
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::unmatched;
use crate::policy::{Route, Selector};
use crate::project::Project;

/// A label is checked whether or not a route uses it.
pub(super) fn check_labels(linter: &mut Linter<'_>) {
    let project = linter.project;
    if project.policy.labels.is_empty() || !project.is_complete() {
        return;
    }
    for label in project.policy.labels.values() {
        for item in label.items() {
            let rule = Rule::SelectorUnmatched;
            if let Some(finding) = unmatched(&project.catalog, item.named, rule) {
                linter.findings.add(finding, None, None);
            }
        }
        for finding in ruled_out(project, label) {
            linter.findings.add(finding, None, None);
        }
    }
}

pub(super) fn check_assertions(linter: &mut Linter<'_>) {
    let project = linter.project;
    for assertion in &project.policy.assertions {
        for selector in assertion.claim.selectors() {
            for finding in ruled_out(project, selector) {
                linter.findings.add(finding, None, None);
            }
        }
    }
}

pub(super) fn check_named_tools(project: &Project, route: &Route) -> Vec<Diagnostic> {
    let matches = route.rules.iter().flat_map(|rule| &rule.selector);
    let selectors = route.only.iter().chain(&route.except).chain(matches);
    selectors.flat_map(|it| ruled_out(project, it)).collect()
}

/// `{methods: [DELETE], tools: [export]}` reads as "both of these", and picks nothing.
fn ruled_out(project: &Project, selector: &Selector) -> Vec<Diagnostic> {
    let profile_of = |name: &str| project.catalog.find(name)?.profile();
    let mut findings = Vec::new();
    for name in selector.tools_ruled_out(&profile_of) {
        findings.push(Diagnostic::new(
            Rule::SelectorDead,
            name.location.clone(),
            format!(
                "`{}` is named here, but another key rules it out",
                name.value
            ),
            "a tool must match every key of a selector; \
             to match either key, write a list of selectors",
        ));
    }
    findings
}

/// In `only`, such an item can only lose a tool.
pub(super) fn check_only(project: &Project, route: &Route) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    if let Some(only) = &route.only
        && project.is_complete()
    {
        for item in only.items() {
            if !item.is_under_not && !item.is_in_label {
                findings.extend(unmatched(&project.catalog, item.named, Rule::PatternUnused));
            }
        }
    }
    findings
}
