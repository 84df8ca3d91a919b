//! What `--pick` comes to, and what is left for the user to do.
//!
//! It is read off the project with the new blocks in it, so it cannot claim more than is true.

use std::collections::BTreeSet;

use super::pick::{Address, Picks};
use super::project_file::ROUTE;
use crate::catalog::Operation;
use crate::exposure::{Reason, View};
use crate::policy::Route;
use crate::project::Project;
use crate::text;

pub(super) struct Outcome<'a> {
    /// The project as it will be. A new one has no route yet.
    pub project: &'a Project,
    pub picks: &'a Picks,
    /// The operations whose blocks this run proposes.
    pub proposed: BTreeSet<Address>,
}

impl<'a> Outcome<'a> {
    fn picked(&self) -> Vec<&'a Operation> {
        let operations = self.project.catalog.operations.iter();
        operations.filter(|one| self.picks.has(one)).collect()
    }

    fn is_proposed(&self, operation: &Operation) -> bool {
        self.proposed.contains(&Address::of(operation))
    }

    /// The scopes that a route needs for the picks, less those of picks that could not be enabled.
    pub fn scopes(&self) -> BTreeSet<String> {
        let mut scopes = BTreeSet::new();
        for operation in self.picked() {
            if operation.is_enabled() || !self.is_proposed(operation) {
                scopes.extend(operation.scope().map(str::to_owned));
            }
        }
        scopes
    }

    /// Whether every pick is a tool.
    pub fn is_complete(&self) -> bool {
        self.picked().iter().all(|one| one.tool().is_some())
    }

    /// Notes on the picks that had a block already, which `init` never edits.
    pub fn earlier_blocks(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let mut enabled: Vec<&str> = Vec::new();
        for operation in self.picked() {
            if self.is_proposed(operation) {
                continue;
            }
            let name = &operation.name;
            if let Some(fault) = operation.faults().next() {
                notes.push(format!(
                    "`{name}` already has a block, and is hidden: {} ({}).",
                    fault.message, fault.location
                ));
            } else if operation.is_enabled() {
                enabled.push(name);
            } else {
                notes.push(format!(
                    "`{name}` already has a block, which is disabled and was left as it is. It \
                     stays hidden until you change `enabled` at {}.",
                    operation.locate("enabled")
                ));
            }
        }
        if !enabled.is_empty() {
            let names = text::list(enabled);
            notes.push(format!("Already enabled, and left as written: {names}."));
        }
        notes
    }

    /// Notes on the route of a new project, which allows all the scopes.
    pub fn new_route(&self) -> Vec<String> {
        let scopes = self.scopes();
        if scopes.is_empty() {
            return Vec::new();
        }
        let allowed = text::list(&scopes);
        let mut notes = vec![format!("The route `{ROUTE}` allows {allowed}.")];
        notes.extend(self.also_exposed(&scopes));
        notes
    }

    /// The route that the picks are probably for: the only one, or else the template's.
    pub fn likely_route(&self) -> Option<&'a Route> {
        match self.project.policy.routes.as_slice() {
            [only] => Some(only),
            _ => self.project.policy.find_route(ROUTE),
        }
    }

    /// The scopes that the likely route lacks. With no such route, those that every route lacks.
    pub fn missing_scopes(&self) -> BTreeSet<String> {
        let routes = match self.likely_route() {
            Some(route) => std::slice::from_ref(route),
            None => self.project.policy.routes.as_slice(),
        };
        let mut missing = self.scopes();
        for pattern in routes.iter().flat_map(|route| &route.allow) {
            missing.retain(|scope| !pattern.matches(scope));
        }
        missing
    }

    /// Notes on the routes of a project file that exists.
    pub fn existing_routes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for route in &self.project.policy.routes {
            notes.extend(self.newly_seen(route));
        }
        if let Some(route) = self.likely_route() {
            notes.extend(self.still_hidden(route));
        }

        let missing = self.missing_scopes();
        if missing.is_empty() {
            return notes;
        }
        let routes = &self.project.policy.routes;
        let route = match self.likely_route() {
            Some(route) => format!("the route `{}`", route.name),
            None if routes.is_empty() => "a new route under `routes`".to_owned(),
            None => {
                let names = text::list(routes.iter().map(|route| &route.name));
                format!("the route that needs them (one of {names})")
            }
        };
        let scopes = Vec::from_iter(missing.iter().map(String::as_str)).join(", ");
        notes.push(format!("Add these scopes to `allow` of {route}: {scopes}"));
        notes.extend(self.also_exposed(&missing));
        notes
    }

    /// A route that allows the scope already, as `orders.*` does, gains the tool with no edit.
    fn newly_seen(&self, route: &Route) -> Option<String> {
        let mut names: Vec<&str> = Vec::new();
        let view = View::new(self.project, route);
        for operation in self.picked() {
            let exposure = view.expose(operation, route.may_have_subject());
            if self.is_proposed(operation) && exposure.offer.is_some() {
                names.push(&operation.name);
            }
        }
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "The route `{}` gains {} through scopes that it already allows.",
            route.name,
            text::list(names)
        ))
    }

    /// The picks that `route` would hide even if it allowed their scopes.
    fn still_hidden(&self, route: &Route) -> Vec<String> {
        let mut notes = Vec::new();
        let view = View::new(self.project, route);
        for operation in self.picked() {
            let exposure = view.expose(operation, route.may_have_subject());
            let obstacle = exposure
                .hiding()
                .find(|reason| !matches!(reason, Reason::NotAllowed));
            if operation.tool().is_some()
                && let Some(reason) = obstacle
            {
                notes.push(format!(
                    "The route `{}` hides `{}`: {}.",
                    route.name,
                    operation.name,
                    exposure.message(reason)
                ));
            }
        }
        notes
    }

    /// A scope lets in every tool that has it, picked or not.
    fn also_exposed(&self, scopes: &BTreeSet<String>) -> Vec<String> {
        let mut notes = Vec::new();
        for scope in scopes {
            let mut names: Vec<&str> = Vec::new();
            for tool in self.project.catalog.tools() {
                if tool.declaration.scope == *scope && !self.picks.has(tool.operation) {
                    names.push(tool.name());
                }
            }
            if !names.is_empty() {
                let names = text::list(names);
                notes.push(format!(
                    "Allowing `{scope}` also exposes what is enabled but was not picked: {names}."
                ));
            }
        }
        notes
    }
}
