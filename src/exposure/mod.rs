//! The one answer to "may this route see this tool, and why".

mod bind;
mod offer;

use crate::catalog::{Catalog, Operation};
use crate::diagnostic::{Diagnostic, Location};
use crate::policy::{Bind, Pattern, Route, SubjectMode};
pub use bind::Bound;
pub use offer::Offer;

#[derive(Clone)]
pub enum Reason<'a> {
    Allowed(&'a Pattern),
    Undeclared,
    Invalid(&'a Diagnostic),
    Disabled,
    NotAllowed,
    Denied(&'a Pattern),
    NeedsSubject,
    OverMaxRisk,
    NotReadonly,
    Unbindable(&'a Bind, &'static str),
}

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
    reasons.extend(operation.block.is_none().then_some(Reason::Undeclared));
    if let Some(declaration) = &operation.declaration {
        let matching = |patterns: &'a [Pattern]| {
            patterns
                .iter()
                .filter(|pattern| pattern.matches(&declaration.scope))
        };
        reasons.extend((!declaration.is_enabled).then_some(Reason::Disabled));
        reasons.extend(matching(&route.deny).map(Reason::Denied));
        let before = reasons.len();
        reasons.extend(matching(&route.allow).map(Reason::Allowed));
        reasons.extend((reasons.len() == before).then_some(Reason::NotAllowed));
        reasons.extend((declaration.needs_subject && !has_subject).then_some(Reason::NeedsSubject));
        let is_get = operation.method == "GET";
        let is_too_risky = route
            .max_risk
            .as_ref()
            .is_some_and(|most| declaration.effective_risk(is_get) > most.value);
        reasons.extend(is_too_risky.then_some(Reason::OverMaxRisk));
        reasons.extend(
            (route.readonly.is_some() && !declaration.is_readonly(is_get))
                .then_some(Reason::NotReadonly),
        );
    }
    let is_allowed = reasons.iter().any(|reason| !reason.hides());
    let offer = operation.tool().filter(|_| is_allowed).and_then(|tool| {
        bind::apply(tool, route)
            .map_err(|reason| reasons.push(reason))
            .ok()
    });
    let offer = offer.filter(|_| !reasons.iter().any(Reason::hides));
    Exposure {
        operation,
        route,
        reasons,
        offer,
    }
}

/// The tools that a caller on `route` sees, sorted by name.
pub fn offers<'a>(catalog: &'a Catalog, route: &'a Route, has_subject: bool) -> Vec<Offer<'a>> {
    catalog
        .operations
        .iter()
        .filter_map(|operation| expose(operation, route, has_subject).offer)
        .collect()
}

impl Reason<'_> {
    pub fn hides(&self) -> bool {
        !matches!(self, Reason::Allowed(_))
    }

    pub fn code(&self) -> &'static str {
        match self {
            Reason::Allowed(_) => "allowed",
            Reason::Undeclared => "undeclared",
            Reason::Invalid(_) => "invalid",
            Reason::Disabled => "disabled",
            Reason::NotAllowed => "not-allowed",
            Reason::Denied(_) => "denied",
            Reason::NeedsSubject => "needs-subject",
            Reason::OverMaxRisk => "over-max-risk",
            Reason::NotReadonly => "not-readonly",
            Reason::Unbindable(..) => "unbindable",
        }
    }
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
            Reason::OverMaxRisk => format!(
                "its risk is above `max_risk: {}`",
                self.route
                    .max_risk
                    .as_ref()
                    .map_or("", |most| most.value.name())
            ),
            Reason::NotReadonly => "it writes, and the route is readonly".to_owned(),
            Reason::Unbindable(bind, cause) => format!("`{}` cannot be bound: {cause}", bind.key),
        }
    }

    /// Why the tool is hidden, in one line.
    pub fn why_hidden(&self) -> String {
        self.hiding()
            .map(|reason| self.message(reason))
            .collect::<Vec<String>>()
            .join("; ")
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
            Reason::OverMaxRisk => self
                .route
                .max_risk
                .as_ref()
                .map(|most| most.location.clone()),
            Reason::NotReadonly => self.route.readonly.clone(),
            Reason::Unbindable(bind, _) => Some(bind.location.clone()),
        }
    }
}
