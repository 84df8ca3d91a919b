//! The one answer to "may this route see this tool, and why".

// Each group imports only from the groups above it.
mod fit;
mod reason;
mod unmatched;

mod filter;
mod names;

mod bind;

mod clauses;
mod trim;

mod guards;
mod unfit;

mod survey;

mod rules;

mod offer;

mod view;

use crate::catalog::Operation;
use crate::diagnostic::Location;
use crate::policy::{Pattern, Route, SubjectMode};
pub use clauses::{applies, clauses_for};
pub use names::inputs_for_rule;
pub use offer::Offer;
pub use reason::{Obstacle, Reason};
pub use survey::Survey;
pub use unmatched::unmatched;
pub use view::{Listing, View};

/// Whether one route sees one operation.
pub struct Exposure<'a> {
    pub operation: &'a Operation,
    pub route: &'a Route,
    /// Every reason that applies. A hidden tool may have `Allowed` among them.
    pub reasons: Vec<Reason<'a>>,
    /// The tool as this route sees it; none if it is hidden.
    pub offer: Option<Offer<'a>>,
}

impl<'a> Exposure<'a> {
    /// The name that a visible tool has on the route, or else the one from the spec.
    pub fn name(&self) -> &str {
        match &self.offer {
            Some(offer) => offer.name(),
            None => &self.operation.name,
        }
    }

    pub fn hiding(&self) -> impl Iterator<Item = &Reason<'a>> {
        self.reasons.iter().filter(|reason| reason.hides())
    }

    pub fn message(&self, reason: &Reason<'_>) -> String {
        let scope = self.operation.scope().unwrap_or_default();
        match reason {
            Reason::Allowed(pattern) => listed_in("allow", pattern, scope),
            Reason::Undeclared => format!("it has no `{}` block", crate::acc::KEY),
            Reason::Invalid(finding) => format!("{} ({})", finding.message, finding.rule.id()),
            Reason::Unmatched(finding) => {
                let rule = finding.rule.id();
                format!("{}, so the route sees no tool ({rule})", finding.message)
            }
            Reason::RuleUnfit(finding) => finding.message.clone(),
            Reason::NotSelected(_) => "the route's `only` does not pick it".to_owned(),
            Reason::Excepted(_) => "the route's `except` picks it".to_owned(),
            Reason::Disabled => "it has `enabled: false`".to_owned(),
            Reason::NotAllowed => format!("no `allow` pattern matches `{scope}`"),
            Reason::Denied(pattern) => listed_in("deny", pattern, scope),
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
            Reason::Unmatched(finding) | Reason::RuleUnfit(finding) => {
                Some(finding.location.clone())
            }
            Reason::NotSelected(selector) | Reason::Excepted(selector) => {
                Some(selector.location.clone())
            }
            Reason::Disabled => Some(self.operation.locate("enabled")),
            Reason::NotAllowed => self.route.location.clone(),
            Reason::NeedsSubject => Some(self.operation.locate("subject.required")),
            Reason::OverMaxRisk => Some(self.route.max_risk.as_ref()?.location.clone()),
            Reason::NotReadonly => self.route.readonly.clone(),
            Reason::Unbindable(bind, _) => Some(bind.location.clone()),
        }
    }
}

/// Says that a route's `allow` or `deny` has an entry for a scope.
fn listed_in(key: &str, pattern: &Pattern, scope: &str) -> String {
    let entry = &pattern.text;
    if entry == scope {
        format!("the route's `{key}` lists its scope, `{scope}`")
    } else {
        format!("the route's `{key}` has `{entry}`, which covers its scope `{scope}`")
    }
}
