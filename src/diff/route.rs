//! One route in two releases: the tools that came, went or changed, and its own limits.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::bodies::Bodies;
use super::change::{Cause, Change, Finding, RouteDiff};
use super::gate::Gate;
use super::id::Ids;
use super::kind::Kind;
use super::moves::Move;
use super::pairing::{Pairing, pair};
use super::policy::Exposed;
use super::release::{Release, Views};
use super::responses::Responses;
use super::settings::{self, RouteLimits};
use super::severity::{Weight, is_watched};
use super::sides::Sides;
use super::{contract, endpoint, totals};
use crate::catalog::{Operation, Tool};
use crate::contract::Contract;
use crate::exposure::{Listing, Offer};
use crate::memo::Memo;
use crate::policy::Route;
use crate::project::Project;

/// Fewer tools than this are not worth a thread.
const BATCH: usize = 64;

/// Two releases, and what has been worked out about their contracts so far.
pub(super) struct Comparison<'a> {
    pub releases: Sides<Release<'a>>,
    /// None unless responses are compared.
    responses: Option<Responses>,
    /// Two contracts are compared once, however many routes have them.
    findings: Memo<Sides<Arc<Contract>>, Vec<Finding>>,
    bodies: Bodies,
    /// The digests of contracts' terms, by release.
    digests: Sides<Memo<Arc<Contract>, String>>,
}

/// A route in each release that has it.
type BothViews<'a> = Sides<Option<Views<'a>>>;

pub(super) struct Compared<'a> {
    pub diff: RouteDiff,
    pub exposed: Exposed<'a>,
}

/// What the changes to one tool have in common.
struct ChangedTool<'t> {
    /// As HEAD has it, unless it is gone.
    offer: &'t Offer<'t>,
    /// The digest of its terms in each release that has it.
    terms: Sides<Vec<String>>,
    weight: Weight,
}

impl<'a> Comparison<'a> {
    pub fn new(projects: Sides<&'a Project>, gate: &Gate) -> Comparison<'a> {
        let (base, head) = rayon::join(
            || Release::new(projects.base),
            || Release::new(projects.head),
        );
        Comparison {
            releases: Sides { base, head },
            responses: gate.compares_responses.then(Responses::default),
            findings: Memo::default(),
            bodies: Bodies::default(),
            digests: Sides::default(),
        }
    }

    /// A route is none in a release that does not have it.
    pub fn route(&self, routes: Sides<Option<&'a Route>>) -> Compared<'a> {
        let newest = routes.head.or(routes.base);
        let name = newest.map(|route| route.name.clone()).unwrap_or_default();
        let Sides { base, head } = self.projects();
        let views = Sides::new(
            routes.base.map(|route| Views::new(route, base, head)),
            routes.head.map(|route| Views::new(route, head, base)),
        );
        let listings = views.as_ref().map(|views| match views {
            Some(views) => views.own.listing(),
            None => Listing::default(),
        });
        let has_faults = !listings.head.faults.is_empty();
        let offers = listings.map(|listing| listing.offers);
        let tools = offers.head.iter().map(|offer| offer.tool).collect();
        let scopes = offers.as_ref().map(|offers| scopes(offers));

        let limits = routes.map(|route| route.map(RouteLimits::of));
        let gateway = self.projects().map(|project| &project.policy.gateway);
        let ids = Ids::new(&name, &limits, gateway);
        let mut changes = self.own_changes(&ids, &limits, &offers);
        let pairing = pair(offers);
        changes.extend(self.sum_changes(&ids, &views, &pairing));
        changes.extend(self.tool_changes(&ids, &views, &pairing));

        let route_location = newest.and_then(|route| route.location.as_ref());
        for change in &mut changes {
            if change.cause == Cause::Policy && route_location.is_some() {
                change.location = route_location.cloned();
            }
        }
        Change::sort(&mut changes);

        let exposed = Exposed {
            routes,
            tools,
            changed_by_route: changed_by_route(&pairing, &changes),
        };
        let diff = RouteDiff {
            route: name,
            scopes_added: only_in(&scopes.head, &scopes.base),
            scopes_removed: only_in(&scopes.base, &scopes.head),
            changes,
            has_faults,
        };
        Compared { diff, exposed }
    }

    fn projects(&self) -> Sides<&'a Project> {
        self.releases.as_ref().map(|release| release.project)
    }

    /// Changes to the route's limits and to the gateway. They matter only if it has a tool to call.
    fn own_changes(
        &self,
        ids: &Ids,
        limits: &Sides<Option<RouteLimits<'_>>>,
        offers: &Sides<Vec<Offer<'_>>>,
    ) -> Vec<Change> {
        if offers.head.is_empty() {
            return Vec::new();
        }
        let mut findings = Vec::new();
        let projects = self.projects();
        let is_new_project = projects.base.catalog.specs.is_empty();
        if !is_new_project {
            let gateway = projects.map(|project| &project.policy.gateway);
            findings.extend(settings::compare_gateway(gateway));
        }
        if let Some(head) = &limits.head {
            findings.extend(settings::compare_limits(limits.base.as_ref(), head));
        }
        if findings.is_empty() {
            return Vec::new();
        }

        let terms = self.digests(offers.as_ref().map(Vec::as_slice));
        let change = |finding| route_change(ids, &terms, finding, Cause::Policy);
        findings.into_iter().map(change).collect()
    }

    /// Changes to which tools add to one total.
    fn sum_changes(&self, ids: &Ids, views: &BothViews<'a>, pairing: &Pairing<'a>) -> Vec<Change> {
        let findings = compare_sums(&pairing.kept);
        if findings.is_empty() {
            return Vec::new();
        }
        let mut all = Sides::new(pairing.removed.clone(), pairing.added.clone());
        let mut by_spec = Vec::new();
        let mut by_route = Vec::new();
        for offers in &pairing.kept {
            all.base.push(offers.base.clone());
            all.head.push(offers.head.clone());
            let from_base = |head| Sides::new(offers.base.clone(), head);
            by_spec.extend(crossed(&views.base, &offers.head).map(from_base));
            by_route.extend(crossed(&views.head, &offers.base).map(from_base));
        }

        let terms = self.digests(all.as_ref().map(Vec::as_slice));
        let by_spec = compare_sums(&by_spec);
        let by_route = compare_sums(&by_route);
        let mut changes = Vec::new();
        for finding in findings {
            let cause = Cause::of(finding.is_among(&by_spec), finding.is_among(&by_route));
            changes.push(route_change(ids, &terms, finding, cause));
        }
        changes
    }

    fn tool_changes(&self, ids: &Ids, views: &BothViews<'a>, pairing: &Pairing<'a>) -> Vec<Change> {
        let added = pairing.added.par_iter().with_min_len(BATCH);
        let removed = pairing.removed.par_iter().with_min_len(BATCH);
        let kept = pairing.kept.par_iter().with_min_len(BATCH);

        let mut changes = Vec::new();
        changes.par_extend(added.map(|offer| self.added(ids, offer, views)));
        changes.par_extend(removed.map(|offer| self.removed(ids, offer, views)));
        changes.par_extend(kept.flat_map_iter(|offers| self.kept(ids, offers.as_ref(), views)));
        changes
    }

    fn added(&self, ids: &Ids, offer: &Offer<'a>, views: &BothViews<'a>) -> Change {
        let absence = self.releases.base.absence(offer, views.base.as_ref());
        let terms = self.digests(Sides::new(&[], std::slice::from_ref(offer)));
        let cause = absence.cause(offer, views.head.as_ref());
        let tool = self.changed(absence.operation, offer, terms);
        let mut finding = absence.added(offer);
        // Else a field that is added after the tool was accepted would never be seen.
        if let Some(responses) = &self.responses {
            let fields = responses.compare(None, offer).into_iter();
            finding = finding.about(BTreeSet::from_iter(fields.map(|field| field.about)));
        }
        let mut change = tool.change(ids, finding, cause);

        let mut patterns = offer.route.allow.iter();
        let pattern = patterns.find(|pattern| pattern.matches(&offer.contract.terms.scope));
        change.pattern = pattern.map(|pattern| pattern.text.clone());
        change
    }

    fn removed(&self, ids: &Ids, offer: &Offer<'a>, views: &BothViews<'a>) -> Change {
        let absence = self.releases.head.absence(offer, views.head.as_ref());
        let terms = self.digests(Sides::new(std::slice::from_ref(offer), &[]));
        let cause = absence.cause(offer, views.base.as_ref());
        let tool = self.changed(None, offer, terms);
        let mut change = tool.change(ids, absence.removed(offer), cause);

        // A reviewer has HEAD's files before them.
        if let Some(operation) = absence.operation {
            change.location = Some(operation.locate(""));
        }
        change
    }

    fn kept(&self, ids: &Ids, offers: Sides<&Offer<'a>>, views: &BothViews<'a>) -> Vec<Change> {
        let Sides { base, head } = offers;
        let mut findings = self.compare(base, head);
        if let Some(responses) = &self.responses {
            findings.extend(responses.compare(Some(base), head));
        }
        if findings.is_empty() {
            return Vec::new();
        }
        let terms = self.digests(offers.map(std::slice::from_ref));
        let tool = self.changed(Some(base.tool.operation), head, terms);
        let moved = Move::between(offers.map(|offer| offer.tool.operation));

        // What would have changed with the edits to the spec alone, and to the route alone.
        let compare_with = |mixed: Offer<'_>| self.compare(base, &mixed);
        let by_spec = crossed(&views.base, head).map_or(Vec::new(), compare_with);
        let by_route = crossed(&views.head, base).map_or(Vec::new(), compare_with);

        let mut changes = Vec::new();
        for finding in findings {
            let cause = if endpoint::is_about_upstream(&finding) {
                Cause::Policy
            } else if finding.kind == Kind::ResponseWidened {
                Cause::Spec
            } else {
                Cause::of(finding.is_among(&by_spec), finding.is_among(&by_route))
            };
            let mut change = tool.change(ids, finding, cause);
            if matches!(change.kind, Kind::EndpointChanged | Kind::ToolRenamed) {
                change.moved = moved.clone();
            }
            changes.push(change);
        }
        changes
    }

    /// `earlier` is the tool's operation in BASE, if it was there.
    fn changed<'t>(
        &self,
        earlier: Option<&Operation>,
        offer: &'t Offer<'a>,
        terms: Sides<Vec<String>>,
    ) -> ChangedTool<'t> {
        let Sides { base, head } = self.projects();
        let is_watched = is_watched(head, offer.tool.operation)
            || earlier.is_some_and(|earlier| is_watched(base, earlier));
        ChangedTool {
            offer,
            terms,
            weight: Weight::of(offer, is_watched),
        }
    }

    fn compare(&self, base: &Offer<'_>, head: &Offer<'_>) -> Vec<Finding> {
        let contracts = Sides::new(&base.contract, &head.contract);
        let key = contracts.map(Arc::clone);
        self.findings
            .get(key, || contract::compare(contracts, &self.bodies))
    }

    /// The digests of the offers' terms, sorted so that renaming a tool changes nothing.
    fn digests(&self, offers: Sides<&[Offer<'_>]>) -> Sides<Vec<String>> {
        let sorted = |known: &Memo<Arc<Contract>, String>, offers: &[Offer<'_>]| {
            let mut digests = Vec::new();
            for Offer { contract, .. } in offers {
                digests.push(known.get(contract.clone(), || contract.terms.digest()));
            }
            digests.sort();
            digests
        };
        Sides {
            base: sorted(&self.digests.base, offers.base),
            head: sorted(&self.digests.head, offers.head),
        }
    }
}

/// The tools of BASE that an edit to the route changed.
fn changed_by_route<'a>(pairing: &Pairing<'a>, changes: &[Change]) -> Vec<Tool<'a>> {
    let by_route = changes.iter().filter(|change| change.cause != Cause::Spec);
    let names: BTreeSet<&str> = by_route.filter_map(|it| it.tool.as_deref()).collect();

    let mut tools = Vec::new();
    for offers in &pairing.kept {
        if names.contains(offers.head.name()) {
            tools.push(offers.base.tool);
        }
    }
    tools
}

/// One release's tool on the other release's route; none if that route's rules do not fit it.
fn crossed<'a>(route: &Option<Views<'a>>, offer: &Offer<'a>) -> Option<Offer<'a>> {
    route.as_ref()?.crossed.offer(offer.tool).ok()
}

fn compare_sums(tools: &[Sides<Offer<'_>>]) -> Vec<Finding> {
    let mut contracts: Vec<Sides<&Contract>> = Vec::new();
    for offers in tools {
        contracts.push(offers.as_ref().map(|offer| &*offer.contract));
    }
    totals::compare_sums(&contracts)
}

fn route_change(ids: &Ids, terms: &Sides<Vec<String>>, finding: Finding, cause: Cause) -> Change {
    let id = ids.of(&finding, None, terms);
    Change::new(id, finding, cause, Weight::HEAVIEST)
}

impl ChangedTool<'_> {
    fn change(&self, ids: &Ids, finding: Finding, cause: Cause) -> Change {
        let offer = self.offer;
        let id = ids.of(&finding, Some(offer.name()), &self.terms);
        Change {
            tool: Some(offer.name().to_owned()),
            scope: Some(offer.contract.terms.scope.clone()),
            location: Some(offer.tool.operation.locate("")),
            ..Change::new(id, finding, cause, self.weight)
        }
    }
}

fn scopes<'a>(offers: &[Offer<'a>]) -> BTreeSet<&'a str> {
    let tools = offers.iter().map(|offer| offer.tool);
    tools.map(|tool| &*tool.contract.terms.scope).collect()
}

fn only_in(one: &BTreeSet<&str>, other: &BTreeSet<&str>) -> Vec<String> {
    one.difference(other).map(|scope| (*scope).into()).collect()
}
