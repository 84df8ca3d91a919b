//! A route's rules that no longer pick an operation, or that went without changing any contract.

use super::note::{Exposed, Note};
use crate::catalog::Operation;
use crate::diff::change::Cause;
use crate::diff::kind::Kind;
use crate::diff::release::Release;
use crate::diff::sides::Sides;
use crate::exposure::applies;
use crate::policy::{Clause, Route, RouteRule};
use crate::text;

pub(super) fn compare<'a>(
    releases: Sides<&Release<'a>>,
    routes: Sides<&Route>,
    exposed: &Exposed<'_>,
) -> Vec<Note<'a>> {
    let mut notes = Vec::new();
    for rule in &routes.base.rules {
        // A rule is the same rule if all but its `match` is equal. It may have been split in two.
        let clauses = rule.canonical_clauses();
        let mut same: Vec<&RouteRule> = routes.head.rules.iter().collect();
        same.retain(|other| other.canonical_clauses() == clauses);

        if same.is_empty() {
            let clauses = rule.clauses.iter().map(|clause| &clause.value);
            for clause in clauses.filter(|clause| !lives_on(clause, routes)) {
                notes.extend(idle_clause(rule, clause, routes.head, exposed));
            }
        } else if was_dropped(rule, &same, routes.base) {
            for clause in &rule.clauses {
                notes.extend(idle_clause(rule, &clause.value, routes.head, exposed));
            }
        } else if !rule.is_only_wording() {
            notes.extend(lost_operations(rule, &same, routes.base, releases));
        }
    }
    notes
}

/// Whether `rule` was dropped, although HEAD has rules with the same clauses. That is so if each of
/// those was another rule of BASE already, and so cannot be `rule` with an edited `match`.
fn was_dropped(rule: &RouteRule, alike: &[&RouteRule], base: &Route) -> bool {
    for now in alike {
        let was_in_base = base.rules.iter().any(|was| is_identical(was, now));
        if is_identical(now, rule) || !was_in_base {
            return false;
        }
    }
    true
}

fn is_identical(one: &RouteRule, other: &RouteRule) -> bool {
    let selector = |rule: &RouteRule| rule.selector.as_ref().map(ToString::to_string);
    selector(one) == selector(other) && one.canonical_clauses() == other.canonical_clauses()
}

/// `successors` are the rules of HEAD that are the same rule as `rule`.
fn lost_operations<'a>(
    rule: &RouteRule,
    successors: &[&RouteRule],
    route: &Route,
    releases: Sides<&Release<'a>>,
) -> Vec<Note<'a>> {
    // With no `match`, a rule goes on applying wherever it can.
    let selectors = successors.iter().map(|it| it.selector.as_ref());
    let Some(selectors) = selectors.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let is_picked_now = |it: &Operation| selectors.iter().any(|now| it.is_picked_by(now));
    let picker = format!("on route `{}`, the rule `{rule}`", route.name);

    let mut notes = Vec::new();
    for operation in &releases.base.project.catalog.operations {
        if picks(rule, route, operation)
            && let Some(successor) = releases.head.declared_successor(operation, releases.base)
            && !is_picked_now(successor)
        {
            let spec_suffices = !picks(rule, route, successor);
            let policy_suffices = !is_picked_now(operation);
            let cause = Cause::of(spec_suffices, policy_suffices);
            let about = (&route.name, rule.canonical_clauses());
            let note = Note::no_longer_picked(&picker, about, successor, cause);
            notes.push(note.at(selectors.first().map(|first| &first.location)));
        }
    }
    notes
}

/// A rule with no `match` picks those of the route's tools that one of its clauses applies to.
fn picks(rule: &RouteRule, route: &Route, operation: &Operation) -> bool {
    if let Some(selector) = &rule.selector {
        return operation.is_picked_by(selector);
    }
    let Some(tool) = operation.tool() else {
        return false;
    };
    let mut clauses = rule.clauses.iter();
    route.allows(&tool.terms().scope) && clauses.any(|it| applies(rule, &it.value, tool))
}

/// For a clause of a rule that went. None if it applied to a tool that changed, which shows it.
fn idle_clause<'a>(
    rule: &RouteRule,
    clause: &Clause,
    route: &Route,
    exposed: &Exposed<'_>,
) -> Option<Note<'a>> {
    let mut changed = exposed.changed_by_route.iter();
    if changed.any(|tool| applies(rule, clause, *tool)) {
        return None;
    }
    let name = &route.name;
    let message = format!(
        "on route `{name}`, the rule `{}` is gone, which exposes nothing today",
        clause.describe()
    );
    let note = Note::new(Kind::PolicyChanged, message, (name, clause.canonical()));
    Some(note.at(route.location.as_ref()))
}

/// Whether HEAD has as many clauses of this kind on this input, so that it was edited or moved.
fn lives_on(clause: &Clause, routes: Sides<&Route>) -> bool {
    let input = clause.input().map(text::fold);
    let counts = routes.map(|route| {
        let all = route.clauses().map(|other| &other.value);
        let alike =
            all.filter(|it| it.key() == clause.key() && it.input().map(text::fold) == input);
        alike.count()
    });
    let mut now = routes.head.clauses();
    counts.head >= counts.base || now.any(|other| other.value.canonical() == clause.canonical())
}
