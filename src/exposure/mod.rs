//! The one answer to "may this route see this tool, and why".

mod bind;
mod offer;
mod reason;

use crate::acc::Declaration;
use crate::catalog::{Catalog, Operation};
use crate::diagnostic::Location;
use crate::policy::{Route, SubjectMode};
pub use offer::Offer;
pub use reason::Reason;

/// Whether one route sees one operation.
pub struct Exposure<'a> {
    pub operation: &'a Operation,
    pub route: &'a Route,
    /// Every reason that applies. A hidden tool may have `Allowed` among them.
    pub reasons: Vec<Reason<'a>>,
    /// The tool as this route sees it; none if it is hidden.
    pub offer: Option<Offer<'a>>,
}

pub fn expose<'a>(operation: &'a Operation, route: &'a Route, has_subject: bool) -> Exposure<'a> {
    let mut reasons: Vec<Reason<'a>> = operation.faults().map(Reason::Invalid).collect();
    if operation.block.is_none() {
        reasons.push(Reason::Undeclared);
    }
    if let Some(declaration) = &operation.declaration {
        if !declaration.is_enabled {
            reasons.push(Reason::Disabled);
        }
        add_scope_reasons(&mut reasons, &declaration.scope, route);
        if declaration.needs_subject && !has_subject {
            reasons.push(Reason::NeedsSubject);
        }
        add_ceiling_reasons(&mut reasons, operation, declaration, route);
    }

    let mut offer = None;
    let is_allowed = reasons.iter().any(|one| matches!(one, Reason::Allowed(_)));
    if is_allowed && let Some(tool) = operation.tool() {
        match Offer::new(tool, route) {
            Ok(made) => offer = Some(made),
            Err(reason) => reasons.push(reason),
        }
    }
    if reasons.iter().any(Reason::hides) {
        offer = None;
    }

    Exposure {
        operation,
        route,
        reasons,
        offer,
    }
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

/// What the route's `max_risk` and `readonly` say of an operation.
fn add_ceiling_reasons(
    reasons: &mut Vec<Reason<'_>>,
    operation: &Operation,
    declaration: &Declaration,
    route: &Route,
) {
    let is_get = operation.method == "GET";
    if let Some(most) = &route.max_risk
        && declaration.effective_risk(is_get) > most.value
    {
        reasons.push(Reason::OverMaxRisk);
    }
    if route.readonly.is_some() && !declaration.is_readonly(is_get) {
        reasons.push(Reason::NotReadonly);
    }
}

/// The tools that a caller on `route` sees, sorted by name.
pub fn offers<'a>(catalog: &'a Catalog, route: &'a Route, has_subject: bool) -> Vec<Offer<'a>> {
    let mut offers = Vec::new();
    for operation in &catalog.operations {
        // Most routes allow few scopes, and the reasons for the rest are not needed here.
        let is_allowed = |scope| route.allow.iter().any(|pattern| pattern.matches(scope));
        if operation.scope().is_some_and(is_allowed) {
            offers.extend(expose(operation, route, has_subject).offer);
        }
    }
    offers
}

impl<'a> Exposure<'a> {
    pub fn hiding(&self) -> impl Iterator<Item = &Reason<'a>> {
        self.reasons.iter().filter(|reason| reason.hides())
    }

    pub fn message(&self, reason: &Reason<'_>) -> String {
        let scope = self.operation.scope().unwrap_or_default();
        match reason {
            Reason::Allowed(pattern) => format!("`{}` allows `{scope}`", pattern.text),
            Reason::Undeclared => format!("it has no `{}` block", crate::acc::KEY),
            Reason::Invalid(finding) => format!("{} ({})", finding.message, finding.rule.id()),
            Reason::Disabled => "it has `enabled: false`".to_owned(),
            Reason::NotAllowed => format!("no `allow` pattern matches `{scope}`"),
            Reason::Denied(pattern) => format!("`{}` denies `{scope}`", pattern.text),
            Reason::NeedsSubject if self.route.subject == SubjectMode::None => {
                "it needs a subject, and the route is anonymous".to_owned()
            }
            Reason::NeedsSubject => "it needs a subject, and the caller has none".to_owned(),
            Reason::OverMaxRisk => {
                let most = self.route.max_risk.as_ref();
                let level = most.map_or("", |most| most.value.name());
                format!("its risk is above `max_risk: {level}`")
            }
            Reason::NotReadonly => "it writes, and the route is readonly".to_owned(),
            Reason::Unbindable(bind, cause) => format!("`{}` cannot be bound: {cause}", bind.key),
        }
    }

    /// Why the tool is hidden, in one line.
    pub fn why_hidden(&self) -> String {
        let messages: Vec<String> = self.hiding().map(|reason| self.message(reason)).collect();
        messages.join("; ")
    }

    /// The pattern or field behind a reason.
    pub fn location(&self, reason: &Reason<'_>) -> Option<Location> {
        match reason {
            Reason::Allowed(pattern) | Reason::Denied(pattern) => pattern.location.clone(),
            Reason::Undeclared => Some(self.operation.location()),
            Reason::Invalid(finding) => Some(finding.location.clone()),
            Reason::Disabled => Some(self.operation.locate("enabled")),
            Reason::NotAllowed => self.route.location.clone(),
            Reason::NeedsSubject => Some(self.operation.locate("subject.required")),
            Reason::OverMaxRisk => Some(self.route.max_risk.as_ref()?.location.clone()),
            Reason::NotReadonly => self.route.readonly.clone(),
            Reason::Unbindable(bind, _) => Some(bind.location.clone()),
        }
    }
}
