//! Other operations' URLs that a path value could not spell in BASE, and may in HEAD.
//!
//! When an operation leaves the spec, reach no longer knows to deny its URL. The API may well still
//! serve it.

use std::collections::BTreeSet;

use super::change::Finding;
use super::guards;
use super::pair::Sides;
use super::spelling::Spelling;
use crate::contract::{KnownPath, Rival, Segment, Terms};
use crate::openapi::Template;

pub(super) fn dropped(guarded: &[Rival], terms: Sides<&Terms>) -> Option<Finding> {
    // The rivals of another endpoint are other paths altogether, and that change widens by itself.
    if terms.base.guards.path == terms.head.guards.path
        || terms.map(|terms| terms.endpoint.shape()).differ()
    {
        return None;
    }
    let head = terms.head;
    let segments = Template(&head.endpoint.path).segments();
    let own: Vec<Spelling> = segments
        .map(|segment| Spelling::of(segment, &head.arguments))
        .collect();

    let mut lost = BTreeSet::new();
    for rival in guarded {
        if gets_past(rival, head.guards.path.rivals(), &own) {
            lost.insert(label(&rival.path, &head.endpoint.method));
        }
    }
    let what = "left the spec, so a path value that leads there is no longer denied";
    guards::dropped("path", &lost, what)
}

/// Whether a call that `rival` denied could pass the `remaining` rivals.
fn gets_past(rival: &Rival, remaining: &[Rival], own: &[Spelling]) -> bool {
    let theirs = &rival.path.segments;
    let mut is_open_directly = rival.is_preferred;
    let mut is_open_by_slash = rival.shares_method && own.iter().any(Spelling::may_hold_slash);
    for successor in remaining {
        if covers(&successor.path.segments, theirs) {
            is_open_directly &= !successor.is_preferred;
            is_open_by_slash &= !successor.shares_method;
        }
    }
    (is_open_directly || is_open_by_slash) && may_spell(own, theirs)
}

/// Whether every URL that fits `narrow` also fits `broad`.
fn covers(broad: &[Segment], narrow: &[Segment]) -> bool {
    let covers_segment = |(broad, narrow): (&Segment, &Segment)| {
        if broad.text == narrow.text {
            return true;
        }
        let shape = broad.template().shape();
        shape == "{}" || shape == narrow.template().shape()
    };
    broad.len() == narrow.len() && broad.iter().zip(narrow).all(covers_segment)
}

/// Whether the tool's segments, each standing for one of `theirs` or with a slash for several, can
/// make up the other path.
fn may_spell(own: &[Spelling], theirs: &[Segment]) -> bool {
    // How many of their segments may have been spelt so far.
    let mut counts = BTreeSet::from([0]);
    for spelling in own {
        let mut next = BTreeSet::new();
        for count in counts {
            let Some(segment) = theirs.get(count) else {
                continue;
            };
            if spelling.may_hold_slash() {
                next.extend(count + 1..=theirs.len());
            } else if spelling.may_be(segment.template()) {
                next.insert(count + 1);
            }
        }
        counts = next;
    }
    counts.contains(&theirs.len())
}

/// The operation to name for a path: the one with the tool's own method, if there is one.
fn label(path: &KnownPath, own_method: &str) -> String {
    match path.methods.get(own_method).or(path.methods.first()) {
        Some(method) => format!("{method} {}", path.written),
        None => path.written.clone(),
    }
}
