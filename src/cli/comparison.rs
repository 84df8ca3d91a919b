//! What `reach diff` and `reach accept` share: two releases, compared under their gate.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;

use acc_reach::internal::{self as reach, Diff, FailOn, Releases, Result};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::args::inline_or_file;
use super::global::Global;
use super::output::say;
use super::project;

#[derive(Args)]
pub struct Sides {
    /// The old release: a git revision, a project's folder or file, a spec, or REV:path for a file
    /// at a revision. `A...B` compares B with the commit where it branched from A. If a name is
    /// both a revision and a path, write `git:REV` or `./path`
    base: String,
    /// The new release, in any of those forms but `A...B` [default: the working tree]
    head: Option<String>,
    /// Compare only this route (one agent scenario of the project file)
    #[arg(long)]
    route: Option<String>,
    /// Which changes fail the diff. `widened` is each change that lets an agent do more; `medium`
    /// and `high` are those of at least that severity; `any` is every change [default: the stricter
    /// `diff.fail_on` of the two releases, or widened]
    #[arg(long, value_parser = fail_on())]
    fail_on: Option<FailOn>,
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    let names = FailOn::ALL.iter().map(|level| level.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<FailOn>())
}

impl Sides {
    /// The command line that compares the same again.
    pub fn arguments(&self, global: &Global) -> Vec<String> {
        let mut words = vec![self.base.clone()];
        words.extend(self.head.clone());

        let mut add = |option: &str, value: String| words.extend([option.to_owned(), value]);
        if let Some(config) = &global.config {
            add("--config", config.display().to_string());
        }
        if let Some(root) = &global.root {
            add("--root", root.display().to_string());
        }
        if let Some(route) = &self.route {
            add("--route", route.clone());
        }
        if let Some(level) = self.fail_on {
            add("--fail-on", level.name().to_owned());
        }
        words
    }
}

/// A diff in which the changes that HEAD's acceptances cover are marked.
pub struct Comparison {
    /// The process is about to end, and freeing large specs takes a while.
    pub releases: ManuallyDrop<Releases>,
    pub diff: Diff,
    notes: Vec<String>,
}

impl Comparison {
    pub fn of(global: &Global, sides: &Sides) -> Result<Comparison> {
        let mut releases = ManuallyDrop::new(reach::load_releases(
            &sides.base,
            sides.head.as_deref(),
            global.config.as_deref(),
            global.root.as_deref(),
        )?);
        if let Some(level) = sides.fail_on {
            releases.gate.fail_on = level;
        }
        let mut diff = reach::compare(
            &releases.base,
            &releases.head,
            sides.route.as_deref(),
            releases.policies,
            &releases.gate,
        )?;

        let mut notes = Vec::new();
        if releases.base.catalog.specs.is_empty() {
            let base = &sides.base;
            notes.push(format!(
                "the project did not exist at `{base}`, so every tool is new"
            ));
        }
        if let Some(folder) = &releases.accepted {
            let unused = diff.honour(folder);
            // An entry may well be for a route that was not compared.
            if sides.route.is_none() {
                diff.stale_entries = unused.len();
                notes.extend(unused);
            }
        }
        Ok(Comparison {
            releases,
            diff,
            notes,
        })
    }

    /// Says whatever makes the diff tell less than it seems to.
    pub fn warn(&self) {
        for note in &self.notes {
            say(&format!("note: {note}"));
        }
        if self.diff.tools_seen == 0 && self.diff.changes().next().is_none() {
            say(
                "warning: no route sees any tool on either side, so nothing was compared; \
                 check the overlays and the routes",
            );
        }
        if self.releases.lacks_settings {
            say(
                "warning: the project lists neither spec, so no overlay, `prefix` or `scopes` applied, \
                 and routes may miss their tools; name a spec of the project as one side",
            );
        }
        let head = &self.releases.head;
        project::warn_of_skipped_overlays(head);
        project::warn_of_errors(head, &head.policy.routes, "HEAD");
    }
}

/// The ids that an option gives. They are set apart by spaces or commas, and `#` starts a comment.
pub fn ids_in(arguments: &[String], option: &str) -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for argument in arguments {
        let file = inline_or_file(argument, option)?;
        for line in file.text.split(['\n', '\r']) {
            let uncommented = line.split('#').next().unwrap_or_default();
            ids.extend(uncommented.split([' ', '\t', ',']).map(str::to_owned));
        }
    }
    ids.remove("");
    Ok(ids)
}
