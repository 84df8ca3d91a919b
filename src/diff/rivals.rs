//! Other operations' URLs that a path value could not spell in BASE, and may in HEAD.
//!
//! When an operation leaves the spec, reach no longer knows to deny its URL. The API may well still
//! serve it.

use std::collections::BTreeSet;

use super::change::Finding;
use super::dropped::Guard;
use super::sides::Sides;
use super::spelling::Spelling;
use crate::contract::{KnownPath, Rival, Segment, Terms};
use crate::openapi::Template;

pub(super) fn dropped(guarded: &[Rival], terms: Sides<&Terms>) -> Vec<Finding> {
    let head = terms.head;
    let mut gone: Vec<&Rival> = guarded.iter().collect();
    gone.retain(|rival| !head.guards.path.keeps(rival));
    if gone.is_empty() {
        return Vec::new();
    }
    let method = &head.endpoint.method;
    let keeps_method = *method == terms.base.endpoint.method;
    let segments = Template(&head.endpoint.path).segments();
    let own: Vec<Spelling> = segments
        .map(|segment| Spelling::of(segment, &head.arguments))
        .collect();
    let may_hold_slash = own.iter().any(Spelling::may_hold_slash);

    let mut lost = BTreeSet::new();
    let mut lost_by_slash = BTreeSet::new();
    for rival in gone {
        let Rival {
            path,
            is_preferred,
            shares_method,
        } = rival;
        // The two ways in which BASE denied the URL, unless a rival that remains still does.
        let mut is_open = *is_preferred;
        let mut is_open_by_slash = *shares_method && keeps_method && may_hold_slash;
        for successor in head.guards.path.rivals() {
            if !path.stretches && covers(&successor.path.segments, &path.segments) {
                is_open &= !successor.is_preferred;
                is_open_by_slash &= !successor.shares_method;
            }
        }

        if is_open && may_spell(&own, path) {
            lost.insert(label(path, method));
        } else if is_open_by_slash && may_spell(&own, path) {
            lost_by_slash.insert(format!("{method} {}", path.written));
        }
    }

    let mut findings = Vec::new();
    findings.extend(Guard::Path.dropped_for(&lost));
    findings.extend(Guard::PathBySlash.dropped_for(&lost_by_slash));
    findings
}

/// Whether every URL that fits `narrow` also fits `broad`.
fn covers(broad: &[Segment], narrow: &[Segment]) -> bool {
    let covers_segment = |(broad, narrow): (&Segment, &Segment)| {
        if broad.text == narrow.text {
            return true;
        }
        if narrow.is_fixed() {
            return broad.matches(narrow);
        }
        let shape = broad.template().shape();
        shape == "{}" || shape == narrow.template().shape()
    };
    broad.len() == narrow.len() && broad.iter().zip(narrow).all(covers_segment)
}

/// Whether the tool's segments, each standing for one of `theirs` or with a slash for several, can
/// make up the other path.
fn may_spell(own: &[Spelling], other: &KnownPath) -> bool {
    // Nothing is proved of a path with any number of segments.
    if other.stretches {
        return true;
    }
    let theirs = &other.segments;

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
    let own = path.operations.iter().find(|one| one.method == own_method);
    match own.or(path.operations.first()) {
        Some(one) => format!("{} {}", one.method, path.written),
        None => path.written.clone(),
    }
}
