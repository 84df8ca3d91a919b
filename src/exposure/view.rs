//! One route's view of a project.

use std::sync::Arc;

use super::bind::Binder;
use super::clauses::name_on;
use super::offer::Offer;
use super::reason::Reason;
use super::survey::Survey;
use super::{Exposure, filter};
use crate::catalog::{Catalog, Operation, Tool};
use crate::diagnostic::Diagnostic;
use crate::policy::Route;
use crate::project::Project;

/// The only way to ask what a route sees. Make it once for many questions.
pub struct View<'a> {
    pub route: &'a Route,
    catalog: &'a Catalog,
    survey: Arc<Survey>,
}

/// All that the caller who sees the most on a route sees, and what its rules hide.
#[derive(Default)]
pub struct Listing<'a> {
    /// Sorted by the names that they have on the route.
    pub offers: Vec<Offer<'a>>,
    /// Findings of `selector-unmatched` and `rule-unfit`.
    pub faults: Vec<Diagnostic>,
}

impl<'a> View<'a> {
    pub fn new(project: &'a Project, route: &'a Route) -> View<'a> {
        View::with_survey(project, route, Arc::new(Survey::new(project, route)))
    }

    /// For a route that was written for other specs, and so may name what these do not have.
    pub fn for_other_specs(project: &'a Project, route: &'a Route) -> View<'a> {
        let survey = Survey::new(project, route).without_unknown_names();
        View::with_survey(project, route, Arc::new(survey))
    }

    /// For a survey of this project and route that was kept.
    pub fn with_survey(project: &'a Project, route: &'a Route, survey: Arc<Survey>) -> View<'a> {
        View {
            route,
            catalog: &project.catalog,
            survey,
        }
    }

    pub fn expose(&self, operation: &'a Operation, has_subject: bool) -> Exposure<'a> {
        let route = self.route;
        let mut reasons = filter::reasons(operation, route, has_subject);
        // A rule must fit a tool that a caller with a subject would see, whoever is asking.
        let hides_from_all = |reason: &Reason<'_>| match reason {
            Reason::NeedsSubject => !route.may_have_subject(),
            other => other.hides(),
        };

        let mut offer = None;
        if let Some(tool) = operation.tool() {
            if !reasons.iter().any(hides_from_all) {
                match self.offer(tool) {
                    Ok(made) => offer = Some(made),
                    Err(more) => reasons.extend(more),
                }
            } else if reasons.iter().any(|one| matches!(one, Reason::Allowed(_))) {
                reasons.extend(Binder::new(tool, &route.binds).err());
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

    /// The tool under the route's bindings and rules. Its scope and the like are not looked at.
    pub fn offer(&self, tool: Tool<'a>) -> Result<Offer<'a>, Vec<Reason<'a>>> {
        let mut reasons: Vec<Reason<'a>> = self.survey.reasons_to_hide(tool);
        match Offer::new(tool, self.route, &self.survey) {
            Ok(offer) if reasons.is_empty() => return Ok(offer),
            Ok(_) => {}
            Err(more) => reasons.extend(more),
        }
        Err(reasons)
    }

    /// The tools that a caller sees, sorted by the names that they have on this route.
    pub fn offers(&self, has_subject: bool) -> Vec<Offer<'a>> {
        let mut offers = self.listing().offers;
        offers.retain(|offer| has_subject || !offer.tool.declaration.needs_subject);
        offers
    }

    pub fn listing(&self) -> Listing<'a> {
        let mut offers = Vec::new();
        let mut faults = Vec::from_iter(self.survey.route_faults().map(|it| (**it).clone()));
        for operation in &self.catalog.operations {
            let Some(tool) = filter::candidate(operation, self.route) else {
                continue;
            };
            match self.offer(tool) {
                Ok(offer) => offers.push(offer),
                Err(reasons) => faults.extend(self.tool_faults(reasons)),
            }
        }
        if !self.survey.renamed.is_empty() {
            offers.sort_by(|a, b| a.name().cmp(b.name()));
        }
        Listing { offers, faults }
    }

    /// The findings among `reasons`, without those that every tool of the route has.
    fn tool_faults(&self, reasons: Vec<Reason<'_>>) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for reason in reasons {
            if let Reason::RuleUnfit(finding) = reason
                && !self
                    .survey
                    .route_faults()
                    .any(|it| Arc::ptr_eq(it, &finding))
            {
                faults.push(Arc::unwrap_or_clone(finding));
            }
        }
        faults
    }

    /// The findings of [`View::listing`]. A route with no rules has them at no cost.
    pub fn faults(&self) -> Vec<Diagnostic> {
        if self.route.rules.is_empty() {
            return self
                .survey
                .route_faults()
                .map(|it| (**it).clone())
                .collect();
        }
        self.listing().faults
    }

    /// The operation that a model means by this name. One that was renamed has only its new name.
    pub fn find(&self, name: &str) -> Option<&'a Operation> {
        if let Some(in_spec) = self.survey.renamed.get(name) {
            return self.catalog.find(in_spec);
        }
        let operation = self.catalog.find(name)?;
        match filter::candidate(operation, self.route) {
            Some(tool) if name_on(self.route, tool) != name => None,
            Some(_) | None => Some(operation),
        }
    }
}
