//! Loads the two releases that a diff compares, with the gate that applies to them.

use std::path::Path;

use super::gate::{AcceptedFolder, Gate};
use super::origin::{self, Content, Origin, ProjectFile};
use super::range::Range;
use super::sides::Sides;
use crate::diagnostic::{Failure, Result, Rule};
use crate::policy::DiffSettings;
use crate::project::{self, Project};
use crate::source::Disk;

/// The two projects that a diff compares.
pub struct Releases {
    pub base: Project,
    pub head: Project,
    pub policies: Policies,
    pub gate: Gate,
    /// None unless both name the same folder of acceptances.
    pub accepted: Option<AcceptedFolder>,
    /// Whether HEAD is a spec that got none of the project's overlays, prefixes and scopes.
    pub lacks_settings: bool,
}

/// Where the routes of the two releases come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policies {
    /// Each has its own project file.
    EachOwn,
    /// One is a bare spec, so one project file serves both.
    Shared,
}

pub fn load(
    base: &str,
    head: Option<&str>,
    config: Option<&Path>,
    root: Option<&Path>,
) -> Result<Releases> {
    if let Some(range) = Range::resolve(base, head, config)? {
        let mut releases = load(&range.base, range.head.as_deref(), config, root)?;
        releases.apply_gate_of(&Origin::named(&range.target, config)?)?;
        return Ok(releases);
    }
    let base = Origin::named(base, config)?;
    let head = match (head, &base.named_path) {
        (Some(head), _) => Origin::named(head, config)?,
        (None, Some(path)) => Origin::on_disk(path)?,
        (None, None) => Origin::working_tree(config)?,
    };
    if matches!(head.content, Content::Nothing) {
        return Err(Failure::new(
            "HEAD has no project file, so there is nothing to compare with",
            "name a second spec, or a project file with `--config`",
        ));
    }

    // A bare spec has no routes. It takes the other side's, or else the working directory's.
    let has_bare_spec = base.spec().is_some() || head.spec().is_some();
    let local_path = if has_bare_spec {
        project::locate(config)?
    } else {
        None
    };
    let local = local_path
        .as_deref()
        .map(|path| ProjectFile { store: &Disk, path });
    let borrowed = head.project_file().or(base.project_file()).or(local);

    let (before, after) = rayon::join(
        || base.load(&head, borrowed, root),
        || head.load(&base, borrowed, root),
    );
    // A path item that BASE could not read gave it no tool, which errs towards "widened". It is no
    // error, or the change that mends it could never pass.
    let before = before?;
    if let Some(finding) = before.catalog.unreadable_beyond_paths() {
        return Err(finding.clone().into());
    }
    let after = after?.whole()?;

    let mut gate = Gate::between(&before.policy.diff, &after.policy.diff);
    let mut accepted = None;
    if !has_bare_spec {
        let policies = Sides::new(&before.policy, &after.policy);
        accepted = AcceptedFolder::open(Sides::new(&base, &head), policies)?;
    } else if base.is_revision {
        // The shared project file may be a pull request's, which must not lower its own bar.
        gate = Gate::between(&settings_in(&base, config)?, &after.policy.diff);
    }
    let releases = Releases {
        gate,
        accepted,
        lacks_settings: head.lacks_settings(&after.policy),
        base: before,
        head: after,
        policies: if has_bare_spec {
            Policies::Shared
        } else {
            Policies::EachOwn
        },
    };

    // A path item that cannot be found may hold any change. In BASE it only makes tools look new.
    for finding in &releases.head.catalog.findings {
        if finding.rule == Rule::UnresolvedRef {
            return Err(finding.clone().into());
        }
    }
    Ok(releases)
}

impl Releases {
    /// Also applies the `diff` settings of the commit that a range starts with, such as today's
    /// `main`. A branch could otherwise start from an old commit, and so choose its own gate.
    fn apply_gate_of(&mut self, target: &Origin) -> Result<()> {
        let Some(file) = target.project_file() else {
            return Ok(());
        };
        let policy = project::read_policy(file.store, Some(file.path))?;
        self.gate.raise_to(&policy.diff);
        if let Some(folder) = self.accepted.take() {
            self.accepted = folder.shared_with(file.store, &policy)?;
        }
        Ok(())
    }
}

/// The `diff` settings of the project that a revision has.
fn settings_in(revision: &Origin, config: Option<&Path>) -> Result<DiffSettings> {
    let store = revision.store.as_ref();
    let file = origin::project_file_in(store, config)?;
    Ok(project::read_policy(store, file.as_deref())?.diff)
}
