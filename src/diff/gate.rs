//! The `diff` settings that apply to two releases. HEAD can raise the bar, and never lower it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::origin::Origin;
use super::sides::Sides;
use crate::diagnostic::{Failure, Result};
use crate::policy::{Acceptance, DiffSettings, FailOn, Policy};
use crate::source::{Repository, Store, absolute, names_in, read_text};

/// What a diff looks at, and what makes it fail.
pub struct Gate {
    pub fail_on: FailOn,
    pub compares_responses: bool,
}

impl Gate {
    pub fn between(base: &DiffSettings, head: &DiffSettings) -> Gate {
        let mut gate = Gate {
            fail_on: base.fail_on,
            compares_responses: base.compares_responses,
        };
        gate.raise_to(head);
        gate
    }

    pub(super) fn raise_to(&mut self, settings: &DiffSettings) {
        self.fail_on = self.fail_on.max(settings.fail_on);
        self.compares_responses |= settings.compares_responses;
    }
}

const ACCEPTANCES: &str = "*.yaml";

/// The folder of acceptances that both releases name.
pub struct AcceptedFolder {
    /// Where HEAD has it.
    pub path: PathBuf,
    /// The names of the files that either release has in it.
    pub(super) taken_names: BTreeSet<PathBuf>,
    /// Those whose names BASE does not have. Any other was for an earlier change.
    pub(super) acceptances: BTreeMap<PathBuf, Acceptance>,
}

impl AcceptedFolder {
    pub(super) fn open(
        origins: Sides<&Origin>,
        policies: Sides<&Policy>,
    ) -> Result<Option<AcceptedFolder>> {
        let Some(written) = policies.map(|it| it.diff.accepted.as_deref()).both() else {
            return Ok(None);
        };
        let base = absolute(&policies.base.folder().join(written.base));
        let head = absolute(&policies.head.folder().join(written.head));
        // In one repository, the same name beside another project file has other owners.
        if written.differ() || (origins.base.is_revision && base != head) {
            return Ok(None);
        }
        if origins.base.is_revision {
            refuse_untracked(policies.head, &head)?;
        }

        let store = origins.head.store.as_ref();
        let earlier = names_in(origins.base.store.as_ref(), &base, ACCEPTANCES)?;
        let mut folder = AcceptedFolder {
            path: head,
            taken_names: BTreeSet::from_iter(earlier),
            acceptances: BTreeMap::new(),
        };
        for name in names_in(store, &folder.path, ACCEPTANCES)? {
            if !folder.taken_names.contains(&name) {
                refuse_link(store, policies.head, &written.head.join(&name))?;
                let source = read_text(store, &folder.path.join(&name))?;
                let acceptance = Acceptance::read(&source)?;
                folder.acceptances.insert(name.clone(), acceptance);
                folder.taken_names.insert(name);
            }
        }
        Ok(Some(folder))
    }

    /// The folder as a third release permits it: none unless that release names it too, and without
    /// the acceptances that it already has.
    pub(super) fn shared_with(
        mut self,
        store: &dyn Store,
        policy: &Policy,
    ) -> Result<Option<AcceptedFolder>> {
        let Some(written) = &policy.diff.accepted else {
            return Ok(None);
        };
        if absolute(&policy.folder().join(written)) != self.path {
            return Ok(None);
        }
        for name in names_in(store, &self.path, ACCEPTANCES)? {
            self.acceptances.remove(&name);
            self.taken_names.insert(name);
        }
        Ok(Some(self))
    }
}

/// No revision has a file that is outside the repository, so each would count for ever.
fn refuse_untracked(policy: &Policy, folder: &Path) -> Result<()> {
    let repository = Repository::around(&absolute(&policy.folder()));
    if repository.is_none_or(|repository| folder.starts_with(repository.top)) {
        return Ok(());
    }
    let message = "`diff.accepted` is outside the project's repository";
    let help = "name a folder inside it, as in `reach.accepted`";
    Err(match &policy.diff.location {
        Some(location) => Failure::at(location.clone(), message, help),
        None => Failure::new(message, help),
    })
}

/// A link would let a file count that the folder's owners never had to review. `file` is a path
/// from the project file's folder.
fn refuse_link(store: &dyn Store, policy: &Policy, file: &Path) -> Result<()> {
    let path = absolute(&policy.folder().join(file));
    // The way to the project itself may well lead through a link.
    let real_folder = store.real_folder(&absolute(&policy.folder()));

    let real = store.identity(&path);
    if real == path || real == absolute(&real_folder.join(file)) {
        return Ok(());
    }
    Err(Failure::new(
        format!("{} is reached through a symbolic link", store.name(&path)),
        "keep acceptances as plain files, in a plain folder",
    ))
}
