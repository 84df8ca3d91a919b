//! What the model may supply to a tool, in two releases.

use std::collections::BTreeSet;

use super::bodies::Bodies;
use super::change::Finding;
use super::constraints::closes_gap;
use super::inclusion::{Gap, GapKind};
use super::kind::Kind;
use super::request::{self, InputKey, path_of};
use super::sides::Sides;
use super::stakes;
use crate::contract::{Schema, Source, Terms};

pub(super) fn compare(terms: Sides<&Terms>, bodies: &Bodies) -> Vec<Finding> {
    let schemas = terms.map(request::offered_schema);
    let rebound = rebound(terms);
    let mut wider = offered_gaps(terms, schemas.as_ref(), &rebound, bodies);
    add_gaps_once_filled(&mut wider, terms, bodies);
    wider.retain(|gap| !closes_gap(terms, gap));

    let mut narrower = offered_gaps(
        terms.reversed(),
        schemas.as_ref().reversed(),
        &rebound,
        bodies,
    );
    narrower.retain(|gap| !closes_gap(terms.reversed(), gap));
    narrower.retain(|gap| !is_same_edit_as_any(gap, &wider));

    let mut findings = Vec::new();
    for gap in &wider {
        let name = name_of(terms, gap);
        let finding = widening(gap, &name).about((&gap.path, gap.keyword));
        findings.push(finding.with_stake(stakes::of_gap(schemas.as_ref(), gap, &name)));
    }
    for gap in &narrower {
        findings.push(narrowing(gap, &name_of(terms, gap)).about((&gap.path, gap.keyword)));
    }
    findings
}

/// The inputs that are bound on one side only.
fn rebound(terms: Sides<&Terms>) -> BTreeSet<InputKey> {
    let bound = terms.map(|terms| BTreeSet::from_iter(request::bound_inputs(terms).into_keys()));
    &bound.base ^ &bound.head
}

/// What the model may supply in HEAD and not in BASE.
fn offered_gaps(
    terms: Sides<&Terms>,
    schemas: Sides<&Schema>,
    rebound: &BTreeSet<InputKey>,
    bodies: &Bodies,
) -> Vec<Gap> {
    if only_takes_more_out(terms) {
        return Vec::new();
    }
    let mut gaps = bodies.excess(schemas.head, schemas.base);
    // An input that was bound or unbound comes and goes here, and is reported as that binding.
    gaps.retain(|gap| !rebound.contains(&gap.path) && !is_never_sent(terms.head, gap));
    gaps
}

/// Whether the spec's limits are as they were, and the route takes out all that it did and more.
///
/// That can only narrow, but the edits that it makes to the model's schema are hard to prove so.
fn only_takes_more_out(terms: Sides<&Terms>) -> bool {
    let Sides { base, head } = terms;
    let is_same_spec = base.arguments.list == head.arguments.list
        && base.endpoint.path == head.endpoint.path
        && base
            .arguments
            .schema
            .has_same_limits(&head.arguments.schema);
    let mut filled = base.binding.inputs.iter();
    let mut omitted = base.binding.omitted.iter();
    is_same_spec
        && filled.all(|bound| head.binding.inputs.contains(bound))
        && omitted.all(|path| head.binding.omits(path))
        && (head.binding.closed_body.is_some() || base.binding.closed_body.is_none())
}

/// Whether a gap is in what an input accepts, and `arguments` leaves that input out.
fn is_never_sent(terms: &Terms, gap: &Gap) -> bool {
    let Some(path) = path_of(terms, &gap.path) else {
        return false;
    };
    // `*` stands for every undeclared key of a body, and a required or pinned one is sent.
    let is_about_free_keys = path.get(1).is_some_and(|key| key == "*");
    gap.keyword != "required" && !is_about_free_keys && terms.binding.never_sends(&path)
}

/// A call with bound inputs must also fit the whole schema once they are filled in. This adds what
/// only that comparison shows, such as a branch of a union that now takes a bound input.
fn add_gaps_once_filled(wider: &mut Vec<Gap>, terms: Sides<&Terms>, bodies: &Bodies) {
    if terms.base.binding.inputs.is_empty() && terms.head.binding.inputs.is_empty() {
        return;
    }
    let schemas = terms.map(request::whole_schema);
    let mut more = bodies.excess(&schemas.head, &schemas.base);
    more.retain(|gap| {
        wider.iter().all(|known| known.path != gap.path)
            && !is_never_sent(terms.head, gap)
            && bears_on_filled_call(terms, &schemas.base, gap)
    });
    wider.extend(more);
}

/// False for a gap in a bound input that no call can make use of, or that `binding` reports.
fn bears_on_filled_call(terms: Sides<&Terms>, base: &Schema, gap: &Gap) -> bool {
    let is_declared_anew =
        matches!(gap.kind, GapKind::Undeclared) && !base.declared_at(&gap.path).is_empty();

    for (key, bound) in request::bound_inputs(terms.head) {
        if let Source::Pin(constant) = &bound.from
            && gap.path.starts_with(&key)
        {
            // No new limit lets a value in that every branch took before.
            let was_taken = base.part_at(&key).validator().accepts(&constant.value());
            return !was_taken || (gap.path == key && is_declared_anew);
        }
    }
    let bound = terms.map(request::bound_inputs);
    let is_bound = bound.base.contains_key(&gap.path) || bound.head.contains_key(&gap.path);
    !is_bound || is_declared_anew
}

/// Whether a narrowing only retells a widening, as "`x` is no longer required" does "`x` is gone".
fn is_same_edit_as_any(narrower: &Gap, wider: &[Gap]) -> bool {
    wider.iter().any(|gap| {
        gap.restates(narrower) || (narrower.keyword == "required" && gap.path == narrower.path)
    })
}

/// The place of a gap as the model would write it.
fn name_of(terms: Sides<&Terms>, gap: &Gap) -> String {
    let path = path_of(terms.head, &gap.path).or_else(|| path_of(terms.base, &gap.path));
    match path {
        Some(path) => path.join(".").replace(".[]", "[]"),
        None if gap.path.is_empty() => "the arguments".to_owned(),
        None => gap.path.join("."),
    }
}

/// For a value that HEAD accepts and BASE may not.
fn widening(gap: &Gap, name: &str) -> Finding {
    let keyword = gap.keyword;
    let message = match &gap.kind {
        GapKind::Undeclared => {
            return Finding::new(Kind::ArgumentAdded, format!("`{name}` is new"));
        }
        GapKind::Unchecked => {
            format!("`{name}` is no longer described, and its object takes any key")
        }
        GapKind::Accepts(what) => format!("`{name}` now accepts {what}"),
        GapKind::Limit { own, other } => {
            format!("`{keyword}` of `{name}` went from {other} to {own}")
        }
        GapKind::Unproven => format!(
            "`{keyword}` of `{name}` changed, and reach cannot prove that it accepts no more"
        ),
    };
    Finding::new(Kind::ArgumentLoosened, message)
}

/// For a value that BASE accepts and HEAD may not.
fn narrowing(gap: &Gap, name: &str) -> Finding {
    let keyword = gap.keyword;
    let message = match &gap.kind {
        GapKind::Undeclared => {
            return Finding::new(Kind::ArgumentRemoved, format!("`{name}` is gone"));
        }
        GapKind::Unchecked => format!("`{name}` is now described, and so checked"),
        GapKind::Accepts(what) => format!("`{name}` no longer accepts {what}"),
        GapKind::Limit { own, other } => {
            format!("`{keyword}` of `{name}` went from {own} to {other}")
        }
        GapKind::Unproven => format!("`{keyword}` of `{name}` is new or stricter"),
    };
    Finding::new(Kind::ArgumentTightened, message)
}
