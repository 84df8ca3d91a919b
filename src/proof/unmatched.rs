//! The names in an assertion that stand for nothing. With one, it would hold without being tested.

use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::exposure::{View, unmatched};
use crate::policy::{Assertion, Claim, ExpectedCall, Route};
use crate::project::Project;
use crate::text;

pub(super) fn find(project: &Project, assertion: &Assertion) -> Vec<Diagnostic> {
    let mut findings = find_routes(&project.policy.routes, assertion);
    // A spec that was left out may have what is named.
    if !project.is_complete() {
        return findings;
    }

    for selector in assertion.claim.selectors() {
        for item in selector.items() {
            let rule = Rule::SelectorUnmatched;
            findings.extend(unmatched(&project.catalog, item.named, rule));
        }
    }
    if let Claim::Call(call) = &assertion.claim {
        for route in &project.policy.routes {
            if assertion.covers(&route.name) {
                findings.extend(unknown_tool(project, route, call));
            }
        }
    }
    findings
}

fn finding(location: &Location, message: String, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Rule::SelectorUnmatched, location.clone(), message, help)
}

pub(super) fn find_routes(routes: &[Route], assertion: &Assertion) -> Vec<Diagnostic> {
    let names = routes.iter().map(|route| route.name.as_str());
    let mut findings = Vec::new();
    if assertion.routes.is_none() && routes.is_empty() {
        let message = format!("there is no route to prove `{}` on", assertion.name);
        findings.push(finding(&assertion.location, message, "add `routes`"));
    }
    for item in assertion.routes.iter().flatten() {
        if !names.clone().any(|name| assertion.names(item, name)) {
            let mut message = format!("`{}` matches the name of no route", item.value);
            if !routes.is_empty() {
                message += &format!("; the routes are {}", text::list(names.clone()));
            }
            let otherwise = "correct it; delete it only if that route is gone, and not renamed";
            let help = text::suggest(&item.value, names.clone(), otherwise);
            findings.push(finding(&item.location, message, help));
        }
    }
    findings
}

/// A tool that does not exist is denied, which `expect: deny` would take for a proof.
fn unknown_tool(project: &Project, route: &Route, call: &ExpectedCall) -> Option<Diagnostic> {
    let name = &call.tool.value;
    if View::new(project, route).find(name).is_some() {
        return None;
    }
    let help = if project.catalog.find(name).is_some() {
        "use the name that the route's `rename` gives it".to_owned()
    } else {
        let names = project.catalog.operations.iter().map(|it| it.name.as_str());
        text::suggest(name, names, "`reach explain` lists the route's tools")
    };
    let message = format!("`{name}` names no tool on route `{}`", route.name);
    Some(finding(&call.tool.location, message, help))
}
