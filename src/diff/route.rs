//! One route in two releases: the tools that came and went, and its own limits.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::memo::Memo;
use super::pairing::{Pairing, pair};
use super::{Cause, Change, Finding, Kind, RouteDiff, approval, arguments, gateway, tool};
use crate::catalog::{Argument, Operation};
use crate::decision::could_capture;
use crate::exposure::{Offer, Reason, expose, offers};
use crate::openapi::Place;
use crate::policy::{Route, Trusted};
use crate::project::Project;
use crate::{schema, text};

/// All that a tool's comparison depends on: the operation, and what the route does to it.
#[derive(PartialEq, Eq, Hash)]
struct View {
    /// Its address.
    operation: usize,
    is_held_at_risk: bool,
    binds: Vec<(String, &'static str)>,
}

impl View {
    fn of(offer: &Offer<'_>) -> View {
        let binds = offer
            .route
            .binds
            .iter()
            .map(|bind| (bind.key.clone(), bind.from.name()))
            .collect();
        View {
            operation: std::ptr::from_ref(offer.tool.operation).addr(),
            is_held_at_risk: offer.is_held_at_risk(),
            binds,
        }
    }
}

struct Side<'a> {
    project: &'a Project,
    by_endpoint: HashMap<String, Vec<&'a Operation>>,
}

impl<'a> Side<'a> {
    fn new(project: &'a Project) -> Side<'a> {
        let mut by_endpoint: HashMap<String, Vec<&'a Operation>> = HashMap::default();
        project.catalog.operations.iter().for_each(|operation| {
            by_endpoint
                .entry(operation.endpoint())
                .or_default()
                .push(operation)
        });
        Side {
            project,
            by_endpoint,
        }
    }

    /// This release's operation for the same endpoint as `other`.
    fn counterpart(&self, other: &Operation) -> Option<&'a Operation> {
        let twins = self.by_endpoint.get(&other.endpoint())?;
        twins
            .iter()
            .find(|twin| twin.name == other.name)
            .or(twins.iter().find(|twin| twin.spec.name == other.spec.name))
            .or(twins.first())
            .copied()
    }

    fn offers<'r>(&self, route: Option<&'r Route>) -> Vec<Offer<'r>>
    where
        'a: 'r,
    {
        route
            .map(|route| offers(&self.project.catalog, route, route.may_have_subject()))
            .unwrap_or_default()
    }
}

fn sees<'a>(route: Option<&'a Route>, operation: Option<&'a Operation>) -> Option<Offer<'a>> {
    expose(operation?, route?, route?.may_have_subject()).offer
}

/// What made `offer` visible on one side only, found by swapping in the other side's spec and its route in turn.
fn cause(offer: &Offer<'_>, other_route: Option<&Route>, counterpart: Option<&Operation>) -> Cause {
    match (
        sees(other_route, Some(offer.tool.operation)).is_some(),
        sees(Some(offer.route), counterpart).is_some(),
    ) {
        (true, false) => Cause::Spec,
        (false, true) => Cause::Policy,
        _ => Cause::Both,
    }
}

/// Whether `gone` plainly accepted whatever `other` sends outside the path.
fn takes_calls_of(gone: &Offer<'_>, other: &Offer<'_>) -> bool {
    let inputs = |offer: &Offer<'_>| {
        let whole = offer.input_schema();
        let describe = |argument: &Argument| {
            let is_required = schema::names(&whole, "required").any(|name| name == argument.name);
            (
                argument.describe(&[]),
                is_required,
                json!([whole["properties"][&argument.name], whole.get("$defs")]),
            )
        };
        offer
            .arguments()
            .filter(|argument| argument.place != Place::Path)
            .map(describe)
            .collect::<Vec<(String, bool, Value)>>()
    };
    let (taken, sent) = (inputs(gone), inputs(other));
    sent.iter().all(|input| taken.contains(input))
        && taken.iter().all(|input| !input.1 || sent.contains(input))
}

pub(super) struct Comparison<'a> {
    base: Side<'a>,
    head: Side<'a>,
    /// Operations of BASE whose endpoint is not in HEAD.
    vanished: Vec<&'a Operation>,
    gateway: Vec<Finding>,
    /// Each tool is compared once, however many routes see it.
    compared: Memo<(View, View), Vec<Finding>>,
    meanings: Memo<View, Value>,
}

impl<'a> Comparison<'a> {
    pub fn new(base: &'a Project, head: &'a Project) -> Comparison<'a> {
        let gateway = gateway::compare(&base.policy.gateway, &head.policy.gateway);
        let (base, head) = (Side::new(base), Side::new(head));
        let remains = |operation: &Operation| {
            head.by_endpoint
                .get(&operation.endpoint())
                .is_some_and(|twins| {
                    twins
                        .iter()
                        .any(|twin| twin.spec.upstream == operation.spec.upstream)
                })
        };
        let vanished = base
            .project
            .catalog
            .operations
            .iter()
            .filter(|operation| !remains(operation))
            .collect();
        Comparison {
            base,
            head,
            vanished,
            gateway,
            compared: Memo::default(),
            meanings: Memo::default(),
        }
    }

    /// The route's changes, and the names of the tools that it sees in HEAD.
    pub fn route(
        &self,
        before: Option<&'a Route>,
        after: Option<&'a Route>,
    ) -> (RouteDiff, Vec<&'a str>) {
        let name = after
            .or(before)
            .map(|route| route.name.clone())
            .unwrap_or_default();
        let (base, head) = (self.base.offers(before), self.head.offers(after));
        let seen: Vec<&str> = head.iter().map(|offer| offer.tool.name()).collect();
        let [old_scopes, new_scopes] = [&base, &head].map(|offers| {
            offers
                .iter()
                .map(|offer| offer.tool.declaration.scope.clone())
                .collect::<BTreeSet<String>>()
        });
        let Pairing {
            kept,
            removed,
            added,
        } = pair(base, head);

        let mut changes: Vec<Change> = added
            .iter()
            .map(|offer| self.added(offer, before))
            .collect();
        changes.extend(removed.iter().map(|offer| self.removed(offer, after)));
        changes.par_extend(
            kept.par_iter()
                .with_min_len(64)
                .flat_map_iter(|(old, new)| {
                    self.kept(old, new)
                        .into_iter()
                        .map(|finding| Change::new(&name, Some(new.tool.operation), finding))
                }),
        );
        let mut own: Vec<Finding> =
            if new_scopes.is_empty() || self.base.project.catalog.specs.is_empty() {
                Vec::new()
            } else {
                self.gateway.clone()
            };
        if let Some((before, after)) = before.zip(after).filter(|_| !new_scopes.is_empty()) {
            own.extend(tool::rates(
                "the budget",
                &before.budget,
                &after.budget,
                [Kind::BudgetRaised, Kind::BudgetLowered],
            ));
        }
        changes.extend(
            own.into_iter()
                .map(|finding| Change::new(&name, None, finding.caused_by(Cause::Policy))),
        );
        for change in changes
            .iter_mut()
            .filter(|change| change.cause == Cause::Policy)
        {
            change.location = after
                .or(before)
                .and_then(|route| route.location.clone())
                .or(change.location.take());
        }
        changes.sort_by(|a, b| (a.kind, &a.scope, &a.tool).cmp(&(b.kind, &b.scope, &b.tool)));
        let only_in =
            |a: &BTreeSet<String>, b: &BTreeSet<String>| a.difference(b).cloned().collect();
        let diff = RouteDiff {
            route: name,
            scopes_added: only_in(&new_scopes, &old_scopes),
            scopes_removed: only_in(&old_scopes, &new_scopes),
            changes,
        };
        (diff, seen)
    }

    /// What a new tool can do, so that accepting it does not also accept a later, looser form of it.
    fn meaning(&self, offer: &Offer<'_>) -> Value {
        let meaning = self.meanings.get(View::of(offer), || {
            let (declaration, interface) = (offer.tool.declaration, offer.tool.interface);
            let flags = [
                interface.is_readonly,
                declaration.is_idempotent,
                declaration.is_sensitive,
            ];
            let limit = declaration
                .rate_limit
                .as_ref()
                .map(|rate| [rate.count, rate.window.seconds]);
            let schema = arguments::fingerprint(offer.tool.definitions(), &offer.schema);
            let operation = offer.tool.operation;
            crate::value::digest(&json!([
                operation.endpoint(),
                operation.servers,
                operation.spec.upstream,
                interface.risk,
                flags,
                limit,
                tool::describe_security(&interface.security),
                offer
                    .bound
                    .iter()
                    .map(|bound| json!([bound.path, bound.from]))
                    .collect::<Value>(),
                approval::fingerprint(offer),
                schema
            ]))
            .into()
        });
        json!([meaning, offer.needs_subject()])
    }

    fn added(&self, offer: &Offer<'_>, before: Option<&Route>) -> Change {
        let (operation, counterpart) = (
            offer.tool.operation,
            self.base.counterpart(offer.tool.operation),
        );
        let was = match counterpart.zip(before) {
            Some((old, before)) => expose(old, before, before.may_have_subject())
                .hiding()
                .next()
                .map_or("a second tool for it", |reason| match reason {
                    Reason::Undeclared => "newly declared",
                    Reason::Disabled => "newly enabled",
                    Reason::Invalid(_) => "newly valid",
                    _ => "newly visible",
                }),
            None if counterpart.is_none() => "new",
            None => "on a new route",
        };
        let approval = offer.approval_summary().map_or_else(
            || "no approval".to_owned(),
            |when| format!("approval {when}"),
        );
        let traits = if offer.tool.interface.is_readonly && offer.approval_summary().is_none() {
            "readonly"
        } else {
            &approval
        };
        let message = format!(
            "`{} {}` is {was} ({} risk, {traits})",
            operation.method,
            operation.path,
            offer.tool.interface.risk.name()
        );
        let finding = Finding::new(Kind::ToolAdded, message, self.meaning(offer)).caused_by(cause(
            offer,
            before,
            counterpart,
        ));
        let pattern = offer
            .route
            .allow
            .iter()
            .find(|pattern| pattern.matches(&offer.tool.declaration.scope));
        Change {
            pattern: pattern.map(|pattern| pattern.text.clone()),
            ..Change::new(&offer.route.name, Some(operation), finding)
        }
    }

    fn removed(&self, offer: &Offer<'_>, after: Option<&Route>) -> Change {
        let (operation, counterpart) = (
            offer.tool.operation,
            self.head.counterpart(offer.tool.operation),
        );
        let old_scope = &offer.tool.declaration.scope;
        let why = match counterpart.zip(after) {
            Some((new, after)) => {
                let exposure = expose(new, after, after.may_have_subject());
                let is_unlisted = exposure
                    .hiding()
                    .any(|reason| matches!(reason, Reason::NotAllowed));
                match (
                    after
                        .allow
                        .iter()
                        .find(|pattern| pattern.matches(old_scope)),
                    new.scope(),
                ) {
                    (Some(entry), Some(scope)) if is_unlisted => {
                        format!(
                            "its scope changed from `{old_scope}` to `{scope}`; to keep it, change or extend the `allow` entry `{}`",
                            entry.text
                        )
                    }
                    _ if exposure.offer.is_some() => format!("only `{}` calls it now", new.name),
                    _ => exposure.why_hidden(),
                }
            }
            None if after.is_none() => "the route is gone".to_owned(),
            None => "the operation is gone".to_owned(),
        };
        let finding = Finding::new(
            Kind::ToolRemoved,
            format!("`{} {}`: {why}", operation.method, operation.path),
            json!(operation.endpoint()),
        );
        let change = Change::new(
            &offer.route.name,
            Some(operation),
            finding.caused_by(cause(offer, after, counterpart)),
        );
        Change {
            location: counterpart
                .map(|new| new.locate(""))
                .or(change.location.clone()),
            ..change
        }
    }

    fn kept(&self, old: &Offer<'_>, new: &Offer<'_>) -> Vec<Finding> {
        let catalogs = [&self.base.project.catalog, &self.head.project.catalog];
        let mut findings = self.compared.get((View::of(old), View::of(new)), || {
            tool::compare(old, new, catalogs)
        });
        if old.needs_subject() != new.needs_subject() {
            let cause = match (
                old.tool.declaration.needs_subject != new.tool.declaration.needs_subject,
                old.route.subject != new.route.subject,
            ) {
                (true, false) => Cause::Spec,
                (false, true) => Cause::Policy,
                _ => Cause::Both,
            };
            let (kind, message) = if old.needs_subject() {
                (Kind::SubjectDropped, "callers without a subject now see it")
            } else {
                (Kind::SubjectAdded, "it now needs a subject")
            };
            findings.push(Finding::new(kind, message, Value::Null).caused_by(cause));
        }
        if !old.route.may_have_subject()
            && new.route.may_have_subject()
            && old.bound.iter().any(|bound| bound.from == Trusted::Subject)
        {
            let message =
                "it binds the subject, so it could not be called while the route was anonymous";
            findings.push(
                Finding::new(Kind::ToolAdded, message, self.meaning(new)).caused_by(Cause::Policy),
            );
        }
        // An endpoint that the route could call freely is no gain when it is reached through another tool's path.
        let is_unguarded = |offer: Offer<'_>| {
            offer.approval_summary().is_none()
                && offer.bound.is_empty()
                && offer.tool.declaration.rate_limit.is_none()
                && takes_calls_of(&offer, new)
                && (new.needs_subject() || !offer.needs_subject())
        };
        let was_free = |gone: &Operation| {
            gone.method == new.tool.operation.method
                && sees(Some(old.route), Some(gone)).is_some_and(is_unguarded)
        };
        let exposed = self
            .vanished
            .iter()
            .filter(|gone| could_capture(gone, old.tool.operation) && !was_free(gone));
        let exposed: BTreeSet<String> = exposed
            .map(|gone| format!("{} {}", gone.method, gone.path))
            .collect();
        if !exposed.is_empty() && old.tool.operation.endpoint() == new.tool.operation.endpoint() {
            let message = format!(
                "{} left the spec, so a path value that leads there is no longer denied",
                text::list(&exposed)
            );
            findings.push(Finding::new(Kind::GuardDropped, message, json!(exposed)));
        }
        findings
    }
}
