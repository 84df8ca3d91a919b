//! One release, and why a tool that the other release offers is not offered in it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::change::{Cause, Finding};
use super::kind::Kind;
use super::moves::Address;
use crate::catalog::Operation;
use crate::exposure::{Exposure, Offer, Reason, View};
use crate::policy::Route;
use crate::project::Project;

pub(super) struct Release<'a> {
    pub project: &'a Project,
    by_endpoint: HashMap<String, Vec<&'a Operation>>,
    /// Made at first use, which most diffs never come to.
    by_address: OnceLock<BTreeMap<Address, Vec<&'a Operation>>>,
}

/// A route as one release has it.
pub(super) struct Views<'a> {
    pub own: View<'a>,
    /// With the other release's specs. It tells what the edits to the specs, or to the route, would
    /// have done alone.
    pub crossed: View<'a>,
}

/// What a release has in place of a tool that a route sees only in the other release.
pub(super) struct Absence<'a, 'v> {
    /// The operation with the same endpoint.
    pub operation: Option<&'a Operation>,
    /// The route with the same name.
    route: Option<&'v Views<'a>>,
}

impl<'a> Views<'a> {
    pub fn new(route: &'a Route, own: &'a Project, other: &'a Project) -> Views<'a> {
        Views {
            own: View::new(own, route),
            crossed: View::for_other_specs(other, route),
        }
    }
}

impl<'a> Release<'a> {
    pub fn new(project: &'a Project) -> Release<'a> {
        let mut by_endpoint: HashMap<String, Vec<&'a Operation>> = HashMap::default();
        for operation in &project.catalog.operations {
            let twins = by_endpoint.entry(operation.endpoint()).or_default();
            twins.push(operation);
        }
        Release {
            project,
            by_endpoint,
            by_address: OnceLock::new(),
        }
    }

    pub fn absence<'v>(&self, offer: &Offer<'_>, route: Option<&'v Views<'a>>) -> Absence<'a, 'v> {
        Absence {
            operation: self.counterpart(offer.tool.operation),
            route,
        }
    }

    /// What became of an operation of `earlier`, if it still has a block for a selector to read.
    ///
    /// It is found as tools are paired: by its endpoint, its name, or a move to another version. A
    /// tool goes on as a tool if it can, so that a disabled copy does not stand in for it.
    pub fn declared_successor(
        &self,
        operation: &Operation,
        earlier: &Release<'_>,
    ) -> Option<&'a Operation> {
        let may_succeed = |own: &&'a Operation| {
            own.declaration.is_some() && earlier.is_free_to_succeed(own, operation)
        };
        let was_tool = operation.tool().is_some();
        let loses_no_tool = |own: &&'a Operation| !was_tool || own.tool().is_some();

        let mut candidates = self.twins(operation);
        candidates.extend(self.project.catalog.find(&operation.name));
        candidates.retain(may_succeed);
        if let Some(successor) = candidates.iter().copied().find(loses_no_tool) {
            return Some(successor);
        }

        let alike = self.by_address().get(&Address::of(operation));
        let alike = alike.into_iter().flatten().copied();
        let moved: Vec<&Operation> = alike.filter(may_succeed).filter(loses_no_tool).collect();
        match moved.as_slice() {
            [only] => Some(only),
            _ => candidates.first().copied(),
        }
    }

    /// Whether `later`, of the next release, can be what became of `operation`. It cannot if it
    /// continues another operation of this release, unless it has just become a tool.
    fn is_free_to_succeed(&self, later: &Operation, operation: &Operation) -> bool {
        let is_akin = |own: &&Operation| own.name == later.name || own.spec.name == later.spec.name;
        let Some(predecessor) = self.counterpart(later).filter(is_akin) else {
            return true;
        };
        let is_new_tool = predecessor.tool().is_none() && later.tool().is_some();
        is_new_tool || std::ptr::eq(predecessor, operation)
    }

    fn by_address(&self) -> &BTreeMap<Address, Vec<&'a Operation>> {
        self.by_address.get_or_init(|| {
            let mut all: BTreeMap<Address, Vec<&'a Operation>> = BTreeMap::new();
            for operation in &self.project.catalog.operations {
                let alike = all.entry(Address::of(operation)).or_default();
                alike.push(operation);
            }
            all
        })
    }

    /// This release's operations for the same endpoint as `other`. One with its name comes first,
    /// and then one from its spec.
    fn twins(&self, other: &Operation) -> Vec<&'a Operation> {
        let twins = self.by_endpoint.get(&other.endpoint());
        let mut twins = twins.cloned().unwrap_or_default();
        twins.sort_by_key(|twin| (twin.name != other.name, twin.spec.name != other.spec.name));
        twins
    }

    fn counterpart(&self, other: &Operation) -> Option<&'a Operation> {
        self.twins(other).first().copied()
    }
}

fn exposure<'a>(operation: Option<&'a Operation>, view: Option<&View<'a>>) -> Option<Exposure<'a>> {
    let view = view?;
    Some(view.expose(operation?, view.route.may_have_subject()))
}

fn is_seen<'a>(operation: Option<&'a Operation>, route: Option<&Views<'a>>) -> bool {
    let crossed = route.map(|views| &views.crossed);
    exposure(operation, crossed).is_some_and(|exposure| exposure.offer.is_some())
}

impl<'a> Absence<'a, '_> {
    fn exposure(&self) -> Option<Exposure<'a>> {
        exposure(self.operation, self.route.map(|views| &views.own))
    }

    /// Found by trying the offered operation on this release's route, and the other way round.
    pub fn cause(&self, offer: &Offer<'a>, offering_route: Option<&Views<'a>>) -> Cause {
        let spec_suffices = is_seen(Some(offer.tool.operation), self.route);
        let route_suffices = is_seen(self.operation, offering_route);
        Cause::of(spec_suffices, route_suffices)
    }

    /// For a tool that is absent from BASE.
    pub fn added(&self, offer: &Offer<'_>) -> Finding {
        let novelty = match self.exposure() {
            None if self.operation.is_none() => "new",
            None => "on a new route",
            Some(exposure) => match exposure.hiding().next() {
                None => "a second tool for it",
                Some(Reason::Undeclared) => "newly declared",
                Some(Reason::Disabled) => "newly enabled",
                Some(Reason::Invalid(_) | Reason::Unmatched(_) | Reason::RuleUnfit(_)) => {
                    "newly valid"
                }
                Some(_) => "newly visible",
            },
        };
        let terms = &offer.contract.terms;
        let safeguard = match terms.hold_summary() {
            Some(when) => format!("approval {when}"),
            None if terms.is_readonly => "readonly".to_owned(),
            None => "no approval".to_owned(),
        };
        let call = format!("{} {}", terms.endpoint.method, terms.endpoint.path);
        let risk = terms.risk.name();
        let message = format!("`{call}` is {novelty} ({risk} risk, {safeguard})");
        Finding::new(Kind::ToolAdded, message)
    }

    /// For a tool that is absent from HEAD.
    pub fn removed(&self, offer: &Offer<'_>) -> Finding {
        let terms = &offer.contract.terms;
        let why = match self.exposure() {
            None if self.route.is_none() => "the route is gone".to_owned(),
            None => "the operation is gone".to_owned(),
            Some(exposure) => why_not_offered(&exposure, &terms.scope),
        };
        let call = format!("{} {}", terms.endpoint.method, terms.endpoint.path);
        Finding::new(Kind::ToolRemoved, format!("`{call}`: {why}"))
    }
}

fn why_not_offered(exposure: &Exposure<'_>, old_scope: &str) -> String {
    if let Some(offer) = &exposure.offer {
        return format!("only `{}` calls it now", offer.name());
    }
    let mut allowed = exposure.route.allow.iter();
    if exposure
        .hiding()
        .any(|why| matches!(why, Reason::NotAllowed))
        && let Some(entry) = allowed.find(|pattern| pattern.matches(old_scope))
        && let Some(scope) = exposure.operation.scope()
    {
        return format!(
            "its scope changed from `{old_scope}` to `{scope}`; \
             to keep it, change or extend the `allow` entry `{}`",
            entry.text
        );
    }
    exposure.why_hidden()
}
