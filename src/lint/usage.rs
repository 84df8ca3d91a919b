//! What all routes together do with each tool. It is all that lint keeps of a route's contracts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use serde_json::Value;

use crate::catalog::Tool;
use crate::contract::Schema;
use crate::exposure::Offer;
use crate::project::Project;

type Paths = BTreeSet<Vec<String>>;

/// By each tool's name in its spec. The routes are added from several threads.
pub(super) struct Usages<'a>(HashMap<&'a str, Mutex<Option<Usage>>>);

/// One tool, on every route that sees it.
#[derive(Clone)]
pub(super) struct Usage {
    /// Whether some call needs approval on each of them.
    pub always_has_approval: bool,
    /// Whether each gives it a description of its own.
    pub is_always_redescribed: bool,
    /// The inputs that each fills in or leaves out.
    always_withheld: Paths,
    /// For a tool with examples, each different schema that it is offered with, by what that lacks.
    remainders: BTreeMap<Paths, Arc<Schema>>,
}

impl<'a> Usages<'a> {
    pub fn new(project: &'a Project) -> Usages<'a> {
        let mut by_name = HashMap::default();
        if !project.policy.routes.is_empty() {
            for tool in project.catalog.tools() {
                by_name.insert(tool.name(), Mutex::default());
            }
        }
        Usages(by_name)
    }

    /// Adds what one route sees.
    pub fn add(&self, offers: &[Offer<'_>]) {
        for offer in offers {
            let on_this_route = Usage::on_one_route(offer);
            if let Some(mut usage) = self.lock(offer.tool) {
                match usage.as_mut() {
                    Some(so_far) => so_far.add(on_this_route),
                    None => *usage = Some(on_this_route),
                }
            }
        }
    }

    /// None if no route sees the tool.
    pub fn of(&self, tool: Tool<'_>) -> Option<Usage> {
        self.lock(tool)?.clone()
    }

    fn lock(&self, tool: Tool<'_>) -> Option<MutexGuard<'_, Option<Usage>>> {
        let usage = self.0.get(tool.name())?;
        Some(usage.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Usage {
    fn on_one_route(offer: &Offer<'_>) -> Usage {
        let terms = &offer.contract.terms;
        let withheld: Paths = terms.binding.taken_out().cloned().collect();

        let mut remainders = BTreeMap::new();
        if let Some(remainder) = &terms.binding.remainder
            && !offer.contract.text.examples.is_empty()
        {
            remainders.insert(withheld.clone(), remainder.clone());
        }
        let approval = &terms.approval;
        Usage {
            always_has_approval: approval.holds_every_call() || !approval.hold_unless.is_empty(),
            is_always_redescribed: offer.contract.text.description
                != offer.tool.contract.text.description,
            always_withheld: withheld,
            remainders,
        }
    }

    fn add(&mut self, other: Usage) {
        self.always_has_approval &= other.always_has_approval;
        self.is_always_redescribed &= other.is_always_redescribed;
        self.remainders.extend(other.remainders);

        // One route may take out an object, and another only a property of it.
        let mut common: Paths = Paths::new();
        for path in self.always_withheld.iter().chain(&other.always_withheld) {
            if self.always_withholds(path) && is_under_any(path, &other.always_withheld) {
                common.insert(path.clone());
            }
        }
        self.always_withheld = common;
    }

    /// Whether no route leaves the input at `path` to the model.
    pub fn always_withholds(&self, path: &[String]) -> bool {
        is_under_any(path, &self.always_withheld)
    }

    /// Whether an example is valid on a route that takes inputs out of the tool.
    pub fn some_route_accepts(&self, example: &Value) -> bool {
        let mut schemas = self.remainders.values();
        schemas.any(|schema| schema.validator().accepts(example))
    }

    /// What is wrong with an example on those routes.
    pub fn faults_on_routes(&self, example: &Value) -> Vec<String> {
        let mut faults = Vec::new();
        for schema in self.remainders.values() {
            faults.extend(schema.validator().faults(example));
        }
        faults
    }
}

fn is_under_any(path: &[String], holders: &Paths) -> bool {
    holders.iter().any(|holder| path.starts_with(holder))
}
