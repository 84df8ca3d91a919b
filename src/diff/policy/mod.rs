//! Changes to what a project checks. No contract shows them, though they decide what a later edit
//! can get past.

mod note;

mod assertions;
mod fences;
mod rules;
mod settings;

use super::change::Change;
use super::release::Release;
use super::sides::Sides;
pub(super) use note::Exposed;

/// With `only`, what bears on no route but another is left out.
pub(super) fn compare(
    releases: Sides<&Release<'_>>,
    routes: &[Exposed<'_>],
    only: Option<&str>,
) -> Vec<Change> {
    let projects = releases.map(|release| release.project);
    // A project that did not exist promised nothing.
    if projects.base.policy.file.is_none() {
        return Vec::new();
    }

    let mut notes = assertions::compare(releases, only);
    notes.extend(settings::compare(projects.map(|project| &project.policy)));
    notes.extend(fences::dropped_from_specs(projects, routes));
    for exposed in routes {
        if let Some(routes) = exposed.routes.both() {
            notes.extend(fences::dropped_from_route(routes, &exposed.tools));
            notes.extend(rules::compare(releases, routes, exposed));
        }
    }

    let mut changes = Vec::new();
    for note in notes {
        changes.push(note.into_change(&projects.head.policy));
    }
    // Two rules that are alike give the same change twice.
    let mut ids = foldhash::HashSet::default();
    changes.retain(|change| ids.insert(change.id.clone()));
    Change::sort(&mut changes);
    changes
}
