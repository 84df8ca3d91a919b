//! Loads the project for a command, and warns of what the command would otherwise pass over.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use acc_reach::internal::{
    self as reach, Diagnostic, Disk, Failure, Policy, Project, Prover, Result, Route, Severity,
    View, count,
};

use super::global::Global;
use super::output::say;

/// The process ends with its command, and taking a large project apart first would only cost time.
pub type Loaded = ManuallyDrop<Arc<Project>>;

/// The project, with a finding for each spec that could not be read.
pub fn load_leniently(global: &Global, policy: Policy, specs: &[String]) -> Result<Loaded> {
    let project = Project::load(&Disk, policy, specs, global.root.as_deref())?;
    warn_of_skipped_overlays(&project);
    Ok(ManuallyDrop::new(Arc::new(project)))
}

/// The project, if every file in it could be read.
pub fn load(global: &Global, policy: Policy, specs: &[String]) -> Result<Loaded> {
    let project = load_leniently(global, policy, specs)?;
    if let Some(finding) = project.catalog.unreadable() {
        return Err(finding.clone().into());
    }
    Ok(project)
}

pub fn warn_of_skipped_overlays(project: &Project) {
    if !project.without_overlays.is_empty() {
        let specs = reach::list(&project.without_overlays);
        say(&format!(
            "warning: the project file does not list {specs}, so none of its overlays was applied"
        ));
    }
}

/// Warns of errors that a command passes over, since each hides a tool or drops a safeguard.
pub fn warn_of_errors<'a>(
    project: &Project,
    routes: impl IntoIterator<Item = &'a Route>,
    place: &str,
) {
    let mut errors: Vec<Diagnostic> = Vec::new();
    for route in routes {
        errors.extend(View::new(project, route).faults());
    }
    for finding in project.catalog.all_findings() {
        let is_off = project.policy.lint.severity(finding.rule).is_none();
        if finding.severity == Severity::Error && !is_off {
            errors.push(finding.clone());
        }
    }
    reach::tidy(&mut errors);
    if let Some(first) = errors.first() {
        say(&format!(
            "warning: {place} has {} that `reach lint` explains, such as {}: {}",
            count(errors.len(), "error"),
            first.location,
            first.message
        ));
    }
}

/// Warns of assertions that may be meant for a route, and were not proved on it.
pub fn warn_of_unchecked_assertions(project: &Project, prover: &Prover<'_>) {
    if project.is_partial && !project.policy.assertions.is_empty() {
        say(
            "warning: some of the project's specs were not named, so `call` assertions were \
             skipped, and the others were proved only for the tools at hand",
        );
    }
    if let Some(first) = prover.unmatched_routes().first() {
        say(&format!(
            "warning: an assertion may not guard the route that it was meant for: {}: {}",
            first.location, first.message
        ));
    }
}

/// Refuses to write a result over one of the files that it was made from.
pub fn protect_inputs<'a>(
    project: &Project,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    for path in outputs {
        if project.was_read_from(path) {
            let message = format!("{} is one of the project's own files", path.display());
            return Err(Failure::new(message, "write the output elsewhere"));
        }
    }
    Ok(())
}
