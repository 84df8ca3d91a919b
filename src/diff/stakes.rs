//! What is at stake in an argument that is new or looser.

use serde_json::Value;

use super::inclusion::{Gap, GapKind};
use super::severity::Stake;
use super::sides::Sides;
use crate::contract::{BoundInput, Schema, Source};
use crate::meaning::claims_authority;
use crate::schema::{self, Bound, Definitions, Domain, End, Types};

/// `name` is the gap's place as the model would write it, with the names of its holders.
pub(super) fn of_gap(requests: Sides<&Schema>, gap: &Gap, name: &str) -> Stake {
    if name_claims(name) || adds_claim_inside(requests, gap) {
        Stake::Authority
    } else if loosens_number(requests, gap) {
        Stake::NumericBound
    } else {
        Stake::Ordinary
    }
}

/// For an input that the route fills in with a value that no call could send before.
pub(super) fn of_filled(input: &BoundInput) -> Stake {
    if name_claims(&input.path.join(".")) {
        return Stake::Authority;
    }
    match &input.from {
        Source::Pin(constant) if constant.value().is_number() => Stake::NumericBound,
        Source::Pin(_) | Source::Caller(_) => Stake::Ordinary,
    }
}

/// A claim may be one step of a dotted name, as in `options.isadmin`, or span two: `tenant.id`.
fn name_claims(dotted: &str) -> bool {
    claims_authority(dotted) || dotted.split('.').any(claims_authority)
}

/// A new object is one gap, whatever it holds: `options` may bring `options.force`.
fn adds_claim_inside(requests: Sides<&Schema>, gap: &Gap) -> bool {
    // A vast schema takes too long to search, and may hold anything.
    let head = requests.head;
    let mut at_gap = schemas_at(head, &gap.path).into_iter();
    if at_gap.any(|schema| head.definitions.is_vast(schema)) {
        return true;
    }

    let names = requests.map(|request| names_under(request, &gap.path));
    let mut claims = names.head.into_iter().filter(|name| claims_authority(name));
    match gap.kind {
        GapKind::Undeclared => claims.next().is_some(),
        GapKind::Unchecked | GapKind::Accepts(_) | GapKind::Limit { .. } | GapKind::Unproven => {
            claims.any(|name| !names.base.contains(&name))
        }
    }
}

/// The names of the properties at any depth under `path`.
fn names_under<'a>(request: &'a Schema, path: &[String]) -> Vec<&'a str> {
    let roots = schemas_at(request, path);
    let mut names = Vec::new();
    for inner in request.definitions.closure(&roots, |_, _| true) {
        names.extend(schema::properties(inner).map(|(name, _)| name.as_str()));
    }
    names
}

/// A bound also goes with the `enum` that set it, or with the property that had it.
fn loosens_number(requests: Sides<&Schema>, gap: &Gap) -> bool {
    if matches!(gap.keyword, "minimum" | "maximum") {
        return true;
    }
    let is_vague = matches!(gap.kind, GapKind::Unproven | GapKind::Unchecked);
    if is_vague && loosens_bound_inside(requests, gap) {
        return true;
    }
    let domains = requests.map(|request| domains_at(request, &gap.path));
    let mut earlier = domains.base.iter();
    let was_limited = earlier.any(|base| takes_numbers(base) && is_limited(base));
    if !was_limited {
        return false;
    }

    let is_covered = |head: &Domain| domains.base.iter().any(|base| covers(base, head));
    domains.head.is_empty() || !domains.head.iter().all(is_covered)
}

/// Where the proof gave up, as under `oneOf` or `then`, bounds are paired in the order written.
fn loosens_bound_inside(requests: Sides<&Schema>, gap: &Gap) -> bool {
    for end in [End::Minimum, End::Maximum] {
        let Sides { base, head } = requests.map(|request| bounds_under(request, &gap.path, end));
        let mut pairs = base.iter().zip(&head);
        let is_kept = base.len() == head.len() && pairs.all(|(was, now)| now.is_within(was, end));
        if !base.is_empty() && !is_kept {
            return true;
        }
    }
    false
}

fn bounds_under(request: &Schema, path: &[String], end: End) -> Vec<Bound> {
    let roots = schemas_at(request, path);
    let mut bounds = Vec::new();
    for inner in request.definitions.closure(&roots, |_, _| true) {
        bounds.extend(Domain::of(inner).bound(end).cloned());
    }
    bounds
}

fn takes_numbers(domain: &Domain) -> bool {
    domain.types.intersects(Types::NUMBER)
}

fn is_limited(domain: &Domain) -> bool {
    domain.values.is_some() || domain.minimum.is_some() || domain.maximum.is_some()
}

/// Whether `head` keeps the limits that `base` put on numbers. A list may gain members.
fn covers(base: &Domain, head: &Domain) -> bool {
    // Many APIs read `"5000"` as a number, and no bound applies to it.
    let takes_any_text = |it: &Domain| it.types.contains(Types::STRING) && it.values.is_none();
    if takes_any_text(head) && !takes_any_text(base) {
        return false;
    }
    if !takes_numbers(head) {
        return true;
    }
    if base.values.is_some() {
        return head.values.is_some();
    }
    let keeps_bound = |end: End| match (base.bound(end), head.bound(end)) {
        (Some(was), Some(now)) => now.is_within(was, end),
        (Some(_), None) => false,
        (None, _) => true,
    };
    keeps_bound(End::Minimum) && keeps_bound(End::Maximum)
}

fn domains_at(request: &Schema, path: &[String]) -> Vec<Domain> {
    let schemas = schemas_at(request, path).into_iter();
    let domains = schemas.map(|schema| request.definitions.possible_at(schema, &[]));
    domains.collect()
}

/// The schemas that may describe the value at a gap's path.
fn schemas_at<'a>(request: &'a Schema, path: &[String]) -> Vec<&'a Value> {
    let mut schemas = vec![&request.root];
    for step in path {
        let branches = request.definitions.alternatives(&schemas);
        let property = (step != "[]").then_some(step.as_str());
        schemas = Definitions::parts(&branches, property);
    }
    // `additionalProperties: false` describes no value.
    schemas.retain(|schema| **schema != Value::Bool(false));
    schemas
}
