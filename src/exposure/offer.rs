//! Turns a tool and a route into a contract.

use std::sync::Arc;

use serde_json::Value;

use super::bind::Binder;
use super::clauses::clauses_for;
use super::reason::Reason;
use super::survey::Survey;
use super::{guards, rules, unfit};
use crate::catalog::Tool;
use crate::contract::{Argument, BoundInput, Contract, Literally, Requirement, SubjectNeed};
use crate::policy::{Route, SubjectMode};

/// A tool's contract on one route, with the tool and the route for reports to point at.
#[derive(Clone)]
pub struct Offer<'a> {
    pub tool: Tool<'a>,
    pub route: &'a Route,
    pub contract: Arc<Contract>,
}

impl<'a> Offer<'a> {
    /// Adds the route's terms to the tool's own. Whether the route sees the tool is not asked here.
    pub(super) fn new(
        tool: Tool<'a>,
        route: &'a Route,
        survey: &Survey,
    ) -> Result<Offer<'a>, Vec<Reason<'a>>> {
        // Each field is named, so that a new setting does not compile until it has a place.
        let Route {
            subject,
            hold_at_risk,
            binds,
            // `clauses_for` reads these.
            rules: _,
            // These decide whether the tool is seen at all.
            allow: _,
            deny: _,
            only: _,
            except: _,
            max_risk: _,
            readonly: _,
            // These limit the route as a whole, and the diff compares them there.
            budget: _,
            callers: _,
            reviewers: _,
            // These change no decision.
            name: _,
            description: _,
            location: _,
        } = route;

        let mut contract = tool.contract.clone();
        let terms = &mut contract.terms;
        if terms.subject != SubjectNeed::Required {
            terms.subject = match subject {
                SubjectMode::Required => SubjectNeed::Required,
                SubjectMode::Optional => SubjectNeed::Optional,
                SubjectMode::None => SubjectNeed::Anonymous,
            };
        }
        terms.approval.is_held_at_risk = hold_at_risk.is_some_and(|level| terms.risk >= level);

        let mut binder = Binder::new(tool, binds).map_err(|reason| vec![reason])?;
        let clauses = clauses_for(tool, route);
        let mut misfits = rules::apply(tool, &clauses, survey, &mut contract, &mut binder);
        if misfits.is_empty() {
            contract.terms.binding = binder.finish();
            rules::spare_holders(&mut contract.terms);
            guards::add(&mut contract.terms, route, &clauses);
            misfits = rules::unsendable_pins(&contract.terms, &clauses);
        }
        if !misfits.is_empty() {
            let mut reasons = Vec::new();
            for one in misfits {
                let finding = unfit::on_tool(route, tool, one.clause, &one.misfit);
                reasons.push(Reason::RuleUnfit(Arc::new(finding)));
            }
            return Err(reasons);
        }

        Ok(Offer {
            tool,
            route,
            contract: Arc::new(contract),
        })
    }

    /// What the model calls it on this route.
    pub fn name(&self) -> &str {
        &self.contract.text.name
    }

    pub fn is_always_held(&self) -> bool {
        self.contract.terms.approval.holds_every_call()
    }

    pub fn needs_subject(&self) -> bool {
        self.contract.terms.subject == SubjectNeed::Required
    }

    /// When a call needs approval, in a few words; none if never.
    pub fn approval_summary(&self) -> Option<String> {
        self.contract.terms.hold_summary()
    }

    pub fn bound(&self) -> &[BoundInput] {
        &self.contract.terms.binding.inputs
    }

    /// The arguments that the model supplies.
    pub fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.contract.terms.offered_arguments()
    }

    pub fn input_schema(&self) -> Value {
        self.contract.terms.schema_for_model()
    }

    /// The guidance examples that are valid calls on this route.
    pub fn examples(&self) -> Vec<Value> {
        let Contract { terms, text, .. } = &*self.contract;
        let mut valid = Vec::new();
        if text.examples.is_empty() {
            return valid;
        }
        let validator = terms.offered_schema().validator();
        for written in &text.examples {
            let example = terms.binding.strip(terms.arguments.translate(written));
            let is_met = |it: &Requirement| it.is_met(it.input.sent_in(&example), &Literally);
            if validator.accepts(&example) && terms.requirements_to_show().all(is_met) {
                valid.push(example);
            }
        }
        valid
    }
}
