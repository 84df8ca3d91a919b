//! `reach diff`.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;

use acc_reach::internal::{self as reach, Effect, Result};

use super::args::{Diff, DiffFormat, FailOn, inline_or_file};
use super::global::Global;
use super::output::{Exit, print, say};
use super::project;

pub fn run(global: &Global, args: &Diff) -> Result<Exit> {
    let accepted = accepted_ids(&args.accept)?;
    let releases = ManuallyDrop::new(reach::load_releases(
        &args.base,
        args.head.as_deref(),
        global.config.as_deref(),
        global.root.as_deref(),
    )?);
    let mut diff = reach::compare(
        &releases.base,
        &releases.head,
        args.route.as_deref(),
        releases.policies,
    )?;
    let unused = diff.accept(&accepted);
    print(&match args.format {
        DiffFormat::Human => diff.terminal(),
        DiffFormat::Markdown => diff.markdown(),
        DiffFormat::Json => diff.json(),
        DiffFormat::Sarif => diff.sarif(),
    })?;

    if releases.base.catalog.specs.is_empty() {
        let base = &args.base;
        say(&format!(
            "note: the project did not exist at `{base}`, so every tool is new"
        ));
    }
    if !unused.is_empty() {
        let noun = if unused.len() == 1 { "id" } else { "ids" };
        let ids = unused.join(", ");
        say(&format!("note: no change has the accepted {noun}: {ids}"));
    }
    if diff.tools_seen == 0 && diff.changes().next().is_none() {
        say(
            "warning: no route sees any tool on either side, so nothing was compared; \
             check the overlays and the routes",
        );
    }
    if releases.lacks_settings {
        say(
            "warning: the project lists neither spec, so no overlay, `prefix` or `scopes` applied, \
             and routes may miss their tools; name a spec of the project as one side",
        );
    }
    project::warn_of_skipped_overlays(&releases.head);
    project::warn_of_errors(&releases.head, &releases.head.policy.routes, "HEAD");

    let mut open = diff.changes().filter(|change| !change.is_accepted);
    Ok(Exit::no_if(match args.fail_on {
        FailOn::Widened => open.any(|change| change.kind.effect() == Effect::Widened),
        FailOn::Any => open.next().is_some(),
        FailOn::Never => false,
    }))
}

/// The ids that `--accept` gives. They are set apart by spaces or commas, and `#` starts a comment.
fn accepted_ids(arguments: &[String]) -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for argument in arguments {
        let file = inline_or_file(argument, "--accept")?;
        for line in file.text.split(['\n', '\r']) {
            let uncommented = line.split('#').next().unwrap_or_default();
            ids.extend(uncommented.split([' ', '\t', ',']).map(str::to_owned));
        }
    }
    ids.remove("");
    Ok(ids)
}
