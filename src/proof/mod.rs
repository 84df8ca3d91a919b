//! Proves a project's assertions from its contracts.
//!
//! What cannot be proved fails, and so does an assertion that names something which does not exist.

// Each group imports only from the groups above it.
mod input;
mod unmatched;

mod allowed;

mod claims;

use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Failure, Result};
use crate::exposure::{Offer, View};
use crate::policy::{Assertion, Route};
use crate::project::Project;
pub use allowed::may_allow;
use claims::Prepared;

/// A project's assertions, ready to be proved on one route after another.
pub struct Prover<'a> {
    project: &'a Project,
    assertions: Vec<Prepared<'a>>,
}

impl<'a> Prover<'a> {
    pub fn new(project: &'a Project) -> Prover<'a> {
        Prover::of(project, &project.policy.assertions)
    }

    /// For only some of the project's assertions.
    pub fn of(project: &'a Project, assertions: &'a [Assertion]) -> Prover<'a> {
        let prepare = |assertion| Prepared::new(project, assertion);
        Prover {
            project,
            assertions: assertions.par_iter().map(prepare).collect(),
        }
    }

    /// The findings of `selector-unmatched`. An assertion that has one gets no other.
    pub fn unmatched(&self) -> impl Iterator<Item = &Diagnostic> {
        self.assertions.iter().flat_map(|it| &it.unmatched)
    }

    /// Only those about `routes`. The route that such a name was meant for goes unchecked.
    pub fn unmatched_routes(&self) -> Vec<Diagnostic> {
        let routes = &self.project.policy.routes;
        let mut findings = Vec::new();
        for prepared in &self.assertions {
            findings.extend(unmatched::find_routes(routes, prepared.assertion));
        }
        findings
    }

    /// The assertions that hold on any route only because a selector picks no operation at all.
    pub fn vacuous(&self) -> impl Iterator<Item = &'a Assertion> {
        let vacuous = self.assertions.iter().filter(|it| it.is_vacuous());
        vacuous.map(|it| it.assertion)
    }

    /// The findings of `assertion-failed` on one route. `offers` must be its whole listing.
    pub fn breaches(&self, view: &View<'_>, offers: &[Offer<'_>]) -> Vec<Diagnostic> {
        let mut breaches = Vec::new();
        for assertion in &self.assertions {
            if assertion.covers(view.route) && assertion.unmatched.is_empty() {
                breaches.extend(assertion.prove(view, offers));
            }
        }
        breaches
    }

    /// The findings about one assertion, given the `breaches` of every route. With none, it holds.
    pub fn findings_about<'f>(
        &'f self,
        name: &'f str,
        breaches: &'f [Diagnostic],
    ) -> impl Iterator<Item = &'f Diagnostic> {
        let own = self.assertions.iter();
        let own = own.filter(move |prepared| prepared.assertion.name == name);
        let is_own = move |finding: &&Diagnostic| {
            let breach = finding.breach.as_ref();
            breach.is_some_and(|breach| breach.assertion == name)
        };
        let unmatched = own.flat_map(|prepared| &prepared.unmatched);
        unmatched.chain(breaches.iter().filter(is_own))
    }

    /// All that keeps a route from being listed or served.
    pub fn failures_on(&self, route: &Route) -> Vec<Diagnostic> {
        if !self.assertions.iter().any(|it| it.covers(route)) {
            return Vec::new();
        }
        let view = View::new(self.project, route);
        let mut failures = self.breaches(&view, &view.listing().offers);
        for assertion in &self.assertions {
            if assertion.covers(route) {
                failures.extend(assertion.unmatched.iter().cloned());
            }
        }
        failures
    }

    /// Fails on the first of [`Prover::failures_on`].
    pub fn require(&self, route: &Route) -> Result<()> {
        let Some(first) = self.failures_on(route).into_iter().next() else {
            return Ok(());
        };
        let message = format!("{} ({})", first.message, first.rule.id());
        Err(Failure::at(first.location, message, first.help))
    }
}
