//! What a route's scopes, selectors and ceilings say of one operation.

use super::reason::Reason;
use crate::catalog::{Operation, Tool};
use crate::policy::{Profile, Route};

/// Every reason that does not depend on the tool's inputs, or on the route's other tools.
pub(super) fn reasons<'a>(
    operation: &'a Operation,
    route: &'a Route,
    has_subject: bool,
) -> Vec<Reason<'a>> {
    let mut reasons: Vec<Reason<'a>> = operation.faults().map(Reason::Invalid).collect();
    if operation.block.is_none() {
        reasons.push(Reason::Undeclared);
    }
    let (Some(declaration), Some(profile)) = (&operation.declaration, operation.profile()) else {
        return reasons;
    };

    if !declaration.is_enabled {
        reasons.push(Reason::Disabled);
    }
    add_scope_reasons(&mut reasons, profile.scope, route);
    add_selector_reasons(&mut reasons, &profile, route);
    if declaration.needs_subject && !has_subject {
        reasons.push(Reason::NeedsSubject);
    }
    if let Some(most) = &route.max_risk
        && profile.risk > most.value
    {
        reasons.push(Reason::OverMaxRisk);
    }
    if route.readonly.is_some() && !declaration.is_readonly(operation.method == "GET") {
        reasons.push(Reason::NotReadonly);
    }
    reasons
}

/// The tool, if some caller on the route would see it were there no `bind` and no `rules`.
pub(super) fn candidate<'a>(operation: &'a Operation, route: &'a Route) -> Option<Tool<'a>> {
    // Most routes allow few scopes, and the reasons for the rest are not needed here.
    if !route.allows(operation.scope()?) {
        return None;
    }
    let reasons = reasons(operation, route, route.may_have_subject());
    if reasons.iter().any(Reason::hides) {
        return None;
    }
    operation.tool()
}

/// What the route's `deny` and `allow` lists say of a scope.
fn add_scope_reasons<'a>(reasons: &mut Vec<Reason<'a>>, scope: &str, route: &'a Route) {
    for pattern in &route.deny {
        if pattern.matches(scope) {
            reasons.push(Reason::Denied(pattern));
        }
    }
    let mut is_allowed = false;
    for pattern in &route.allow {
        if pattern.matches(scope) {
            reasons.push(Reason::Allowed(pattern));
            is_allowed = true;
        }
    }
    if !is_allowed {
        reasons.push(Reason::NotAllowed);
    }
}

fn add_selector_reasons<'a>(reasons: &mut Vec<Reason<'a>>, profile: &Profile, route: &'a Route) {
    if let Some(only) = &route.only
        && !only.picks(profile)
    {
        reasons.push(Reason::NotSelected(only));
    }
    if let Some(except) = &route.except
        && except.picks(profile)
    {
        reasons.push(Reason::Excepted(except));
    }
}
