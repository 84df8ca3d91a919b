//! Fences, which are the settings that hide or hold whole tools. One that stopped a tool is missed
//! in that tool. One that stopped none is reported here, since a later tool will meet no fence.

use super::note::{Exposed, Note};
use crate::catalog::Tool;
use crate::diff::kind::Kind;
use crate::diff::sides::Sides;
use crate::policy::{Pattern, Route};
use crate::project::Project;

/// A setting of a route that HEAD no longer has.
struct Dropped {
    /// As it was written.
    setting: String,
    /// Whether it would stop one of the tools that the route now sees.
    is_missed: bool,
}

/// `tools` are those that the route sees in HEAD.
pub(super) fn dropped_from_route<'a>(routes: Sides<&Route>, tools: &[Tool<'_>]) -> Vec<Note<'a>> {
    let name = &routes.head.name;
    let mut notes = Vec::new();
    for Dropped { setting, is_missed } in dropped(routes, tools) {
        if !is_missed {
            let message =
                format!("route `{name}` no longer has `{setting}`, which exposes nothing today");
            let note = Note::new(Kind::PolicyChanged, message, (name, setting));
            notes.push(note.at(routes.head.location.as_ref()));
        }
    }
    notes
}

fn dropped(routes: Sides<&Route>, tools: &[Tool<'_>]) -> Vec<Dropped> {
    let Sides { base, head } = routes;
    let mut dropped = Vec::new();
    let mut add = |setting: String, stops: &dyn Fn(&Tool<'_>) -> bool| {
        let is_missed = tools.iter().any(stops);
        dropped.push(Dropped { setting, is_missed });
    };

    if base.readonly.is_some() && head.readonly.is_none() {
        add("readonly: true".to_owned(), &|it| !it.terms().is_readonly);
    }
    let most_now = head.max_risk.as_ref().map(|setting| setting.value);
    if let Some(most) = &base.max_risk
        && most_now.is_none_or(|now| now > most.value)
    {
        let setting = format!("max_risk: {}", most.value.name());
        add(setting, &|it| it.terms().risk > most.value);
    }
    let is_held_now = |risk| head.hold_at_risk.is_some_and(|least| risk >= least);
    if let Some(least) = base.hold_at_risk
        && !is_held_now(least)
    {
        add(format!("hold_at_risk: {}", least.name()), &|it| {
            let terms = it.terms();
            let is_held = is_held_now(terms.risk) || terms.approval.holds_every_call();
            terms.risk >= least && !is_held
        });
    }
    if let (Some(only), None) = (&base.only, &head.only) {
        add(format!("only: {only}"), &|it| {
            !it.operation.is_picked_by(only)
        });
    }
    if let (Some(except), None) = (&base.except, &head.except) {
        add(format!("except: {except}"), &|it| {
            it.operation.is_picked_by(except)
        });
    }
    for pattern in &base.deny {
        // `order.*` takes over from `order.delete`, and from `order.item.*`.
        let takes_over = |now: &Pattern| now.text == pattern.text || now.matches(&pattern.text);
        if !head.deny.iter().any(takes_over) {
            let setting = format!("deny: [{}]", pattern.text);
            add(setting, &|it| pattern.matches(&it.terms().scope));
        }
    }
    dropped
}

/// The specs that may now declare any scope.
pub(super) fn dropped_from_specs<'a>(
    projects: Sides<&Project>,
    routes: &[Exposed<'_>],
) -> Vec<Note<'a>> {
    let mut notes = Vec::new();
    for spec in &projects.base.catalog.specs {
        let Some(scopes) = &spec.scopes else {
            continue;
        };
        let name = &spec.name;
        let unfenced = projects.map(|project| count_unfenced(project, name));
        let is_foreign = |tool: &Tool<'_>| {
            let scope = &tool.terms().scope;
            tool.operation.spec.name == *name && !scopes.iter().any(|it| it.matches(scope))
        };
        let mut visible = routes.iter().flat_map(|route| &route.tools);
        if unfenced.head > unfenced.base && !visible.any(is_foreign) {
            let message =
                format!("the spec `{name}` no longer has `scopes`, which exposes nothing today");
            notes.push(Note::new(Kind::PolicyChanged, message, ("scopes", name)));
        }
    }
    notes
}

/// How often a spec is listed without `scopes`. A file may be listed twice, with and without them.
fn count_unfenced(project: &Project, name: &str) -> usize {
    let listed = project.catalog.specs.iter().filter(|it| it.name == name);
    listed.filter(|it| it.scopes.is_none()).count()
}
