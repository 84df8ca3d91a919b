//! Items of selectors that match nothing, where that hides no tool. A route's own view reports the
//! rest.

use super::Linter;
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::unmatched;
use crate::policy::Route;
use crate::project::Project;

/// A label is checked whether or not a route uses it.
pub(super) fn check_labels(linter: &mut Linter<'_>) {
    let project = linter.project;
    if project.policy.labels.is_empty() || !project.is_complete() {
        return;
    }
    for label in project.policy.labels.values() {
        for item in label.selector.items() {
            let rule = Rule::SelectorUnmatched;
            if let Some(finding) = unmatched(&project.catalog, item.named, rule) {
                linter.findings.add(finding, None, None);
            }
        }
    }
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
