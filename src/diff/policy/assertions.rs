//! Assertions that went, changed, or no longer cover an operation.

use std::collections::{BTreeMap, BTreeSet};

use super::note::Note;
use crate::diff::change::Cause;
use crate::diff::kind::Kind;
use crate::diff::release::Release;
use crate::diff::sides::Sides;
use crate::exposure::View;
use crate::policy::{Assertion, Claim, Selector};
use crate::text;

pub(super) fn compare<'a>(releases: Sides<&Release<'a>>, only: Option<&str>) -> Vec<Note<'a>> {
    let Sides { base, head } = releases.map(|release| release.project);
    let mut notes = Vec::new();
    for was in &base.policy.assertions {
        if only.is_some_and(|route| !was.covers(route)) {
            continue;
        }
        match head.policy.assertions.iter().find(|it| it.name == was.name) {
            None => notes.push(removed(was)),
            Some(now) if now.canonical() != was.canonical() => {
                notes.push(changed(Sides::new(was, now), releases));
            }
            Some(now) => {
                notes.extend(lost_operations(Sides::new(was, now), releases));
                notes.extend(redirected_call(now, releases));
            }
        }
    }
    notes
}

fn removed<'a>(assertion: &Assertion) -> Note<'a> {
    let name = &assertion.name;
    let message = format!(
        "the assertion `{name}` is gone; it said `{}`",
        assertion.describe()
    );
    Note::new(Kind::PolicyLoosened, message, (name, assertion.canonical()))
}

/// Whether it claims more or less is left to the reviewer.
fn changed<'a>(assertions: Sides<&Assertion>, releases: Sides<&Release<'_>>) -> Note<'a> {
    let name = &assertions.head.name;
    let Sides { base, head } = assertions.map(Assertion::describe);
    let mut message = format!("the assertion `{name}` went from `{base}` to `{head}`");
    let lost = no_longer_covered(assertions, releases);
    if !lost.is_empty() {
        message = format!("{message}, and no longer picks {}", text::list(lost));
    }

    // A label can change what the same words pick, and so must change the id.
    let mut picked: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for selector in assertions.head.claim.selectors() {
        let operations = releases.head.project.catalog.picked_by(selector);
        let names = operations.map(|operation| operation.name.as_str());
        picked.insert(selector.to_string(), names.collect());
    }
    let about = (name, assertions.map(Assertion::canonical), picked);
    Note::new(Kind::PolicyLoosened, message, about).at(Some(&assertions.head.location))
}

/// The names of the operations that an edited assertion lost. A harmless edit to its words must not
/// hide that a label shrank.
fn no_longer_covered<'a>(
    assertions: Sides<&Assertion>,
    releases: Sides<&Release<'a>>,
) -> BTreeSet<&'a str> {
    let selectors = assertions.map(|assertion| assertion.claim.selectors());
    let mut lost = BTreeSet::new();
    for was in selectors.base {
        // A selector that HEAD still has must pick the same. For one that went, any other will do.
        let mut heirs: Vec<&Selector> = selectors.head.iter().collect();
        if let Some(same) = heirs.iter().find(|now| now.to_string() == was.to_string()) {
            heirs = vec![same];
        }
        for operation in releases.base.project.catalog.picked_by(was) {
            if let Some(successor) = releases.head.declared_successor(operation, releases.base)
                && !heirs.iter().any(|now| successor.is_picked_by(now))
            {
                lost.insert(successor.name.as_str());
            }
        }
    }
    lost
}

/// For a `call` whose tool's name has passed to another operation.
fn redirected_call<'a>(assertion: &Assertion, releases: Sides<&Release<'a>>) -> Option<Note<'a>> {
    let Claim::Call(call) = &assertion.claim else {
        return None;
    };
    let called = releases.map(|release| {
        let mut routes = release.project.policy.routes.iter();
        let route = routes.find(|route| assertion.covers(&route.name))?;
        View::new(release.project, route).find(&call.tool.value)
    });
    // A name that stands for nothing fails in lint.
    let Sides { base, head } = called.both()?;
    let successor = releases.head.declared_successor(base, releases.base)?;
    if std::ptr::eq(successor, head) {
        return None;
    }
    let name = &assertion.name;
    let picker = format!("in the assertion `{name}`, `{}`", call.tool.value);
    let note = Note::no_longer_picked(&picker, name, successor, Cause::Both);
    Some(note.at(Some(&assertion.location)))
}

/// For two assertions that say the same.
fn lost_operations<'a>(
    assertions: Sides<&Assertion>,
    releases: Sides<&Release<'a>>,
) -> Vec<Note<'a>> {
    let name = &assertions.head.name;
    let selectors = assertions.map(|assertion| {
        let mut sorted: Vec<&Selector> = assertion.claim.selectors().iter().collect();
        sorted.sort_by_cached_key(|selector| selector.to_string());
        sorted
    });

    let mut notes = Vec::new();
    for (was, now) in selectors.base.into_iter().zip(selectors.head) {
        let picker = format!("in the assertion `{name}`, `{now}`");
        for operation in releases.base.project.catalog.picked_by(was) {
            if let Some(successor) = releases.head.declared_successor(operation, releases.base)
                && !successor.is_picked_by(now)
            {
                let spec_suffices = !successor.is_picked_by(was);
                let policy_suffices = !operation.is_picked_by(now);
                let cause = Cause::of(spec_suffices, policy_suffices);
                let about = (name, now.to_string());
                let note = Note::no_longer_picked(&picker, about, successor, cause);
                notes.push(note.at(Some(&assertions.head.location)));
            }
        }
    }
    notes
}
