//! Checks that routes' `callers` and `reviewers` fit the rest of the project file.

use super::{Callers, GatewaySettings, Policy, Route, SubjectMode};
use crate::contract::Trusted;
use crate::diagnostic::{Failure, Result};

pub(super) fn check(policy: &Policy) -> Result<()> {
    for route in &policy.routes {
        check_callers(route, &policy.gateway)?;
        check_reviewers(route, &policy.gateway)?;
    }
    Ok(())
}

fn check_callers(route: &Route, gateway: &GatewaySettings) -> Result<()> {
    let Some(callers) = &route.callers else {
        return Ok(());
    };
    let misfit = |fault: &str, help: &str| {
        let message = format!("route `{}` {fault}", route.name);
        Err(Failure::at(callers.location.clone(), message, help))
    };

    let is_anonymous = route.subject == SubjectMode::None;
    match callers.value {
        Callers::Anyone if !is_anonymous || route.budget.is_none() => {
            return misfit(
                "is open to anyone, so it needs `subject: none` and a `budget`",
                "add both, as in `budget: {calls: 600, window: 1m}`; all callers share it",
            );
        }
        Callers::WithClaims(_) if is_anonymous => {
            return misfit(
                "has `subject: none`, but a caller with a token has a subject",
                "write `callers: anyone`, or delete `subject: none`",
            );
        }
        Callers::WithClaims(_) if gateway.identity.is_none() => {
            return misfit("asks for claims, but no token can be checked", ADD_IDENTITY);
        }
        Callers::Anyone | Callers::WithClaims(_) => {}
    }

    let identity = gateway.identity.as_ref();
    let has_tenants = identity.is_some_and(|identity| identity.tenant_claim.is_some());
    if !has_tenants && route.binds.iter().any(|bind| bind.from == Trusted::Tenant) {
        return misfit(
            "binds the tenant, but its callers have none",
            "name the claim that holds it, in `gateway.identity.tenant_claim`",
        );
    }
    Ok(())
}

fn check_reviewers(route: &Route, gateway: &GatewaySettings) -> Result<()> {
    let Some(reviewers) = &route.reviewers else {
        return Ok(());
    };
    let misfit = |fault: &str, help: &str| {
        let message = format!("route `{}` has `reviewers`, but {fault}", route.name);
        Err(Failure::at(reviewers.location.clone(), message, help))
    };

    let Some(identity) = &gateway.identity else {
        return misfit("no token can be checked", ADD_IDENTITY);
    };
    if identity.review_clients.is_empty() {
        return misfit(
            "nothing tells a reviewer from that reviewer's agent",
            "list the OAuth clients that only people use, in `gateway.identity.review_clients`",
        );
    }
    if !gateway.approvers.is_empty() {
        return misfit(
            "`gateway.approvers` takes only approvals that are signed with a key",
            "keep one of the two",
        );
    }
    Ok(())
}

const ADD_IDENTITY: &str = "add `identity: {issuer: URL}` under `gateway`";
