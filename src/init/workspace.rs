//! The project that `init` works on, which may not exist yet, and how it is loaded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Options;
use super::overlay_file::OverlayFile;
use super::proposal::{Proposal, actions_for};
use super::specs::{self, ChosenSpec};
use crate::catalog::Operation;
use crate::diagnostic::{Failure, Result};
use crate::policy::{Policy, SpecEntry};
use crate::project::{self, Project};
use crate::source::{Disk, absolute, relative};

/// A project file, and the specs that this run goes through.
pub(super) struct Workspace {
    pub project_file: PathBuf,
    /// Whether the project file is still to be written. One that exists is never edited.
    pub is_new: bool,
    pub folder: PathBuf,
    pub specs: Vec<ChosenSpec>,
    /// The project's other specs, where they matter: they may share an overlay, a name or a scope.
    other_specs: Vec<SpecEntry>,
    root: Option<PathBuf>,
}

impl Workspace {
    pub fn open(options: &Options<'_>, notes: &mut Vec<String>) -> Result<Workspace> {
        let project_file = match project::locate(options.config)? {
            Some(file) => file,
            None => absolute(Path::new(project::FILE_NAMES[0])),
        };
        let mut workspace = Workspace {
            is_new: project_file.symlink_metadata().is_err(),
            folder: project_file.parent().unwrap_or(&project_file).to_owned(),
            project_file,
            specs: Vec::new(),
            other_specs: Vec::new(),
            root: options.root.map(Path::to_owned),
        };

        let policy = workspace.read_policy()?;
        workspace.specs = specs::choose(&policy, options.specs, notes)?;
        if options.prunes || !options.picks.is_empty() {
            for file in specs::listed(&policy)? {
                if !workspace.is_chosen(&relative(&file.path, &workspace.folder)) {
                    workspace.other_specs.push(specs::entry_of(&file));
                }
            }
        }
        Ok(workspace)
    }

    fn read_policy(&self) -> Result<Policy> {
        if self.is_new {
            return Ok(Policy {
                file: Some(self.project_file.clone()),
                ..Policy::default()
            });
        }
        project::read_policy(&Disk, Some(&self.project_file))
    }

    pub fn project_file_name(&self) -> String {
        relative(&self.project_file, &absolute(Path::new(".")))
    }

    pub fn is_chosen(&self, spec_name: &str) -> bool {
        self.specs.iter().any(|spec| spec.name == spec_name)
    }

    pub fn chosen_operations<'p>(&self, project: &'p Project) -> Vec<&'p Operation> {
        let operations = project.catalog.operations.iter();
        operations
            .filter(|one| self.is_chosen(&one.spec.name))
            .collect()
    }

    /// The first of the chosen specs with each name. A project may list one under two prefixes.
    pub fn distinct_specs(&self) -> Vec<&ChosenSpec> {
        let mut seen: BTreeSet<&str> = BTreeSet::new();
        self.specs
            .iter()
            .filter(|spec| seen.insert(&spec.name))
            .collect()
    }

    /// The project before this run's proposals.
    pub fn load(&self) -> Result<Project> {
        self.load_entries(self.specs.iter().map(ChosenSpec::entry).collect())
    }

    /// The project with `proposals` applied. They go in a temporary folder, not in the project.
    pub fn load_with(&self, proposals: &[Proposal<'_>]) -> Result<Project> {
        let cannot_write = |error: std::io::Error| {
            Failure::new(
                format!("cannot write a temporary file to try the picks: {error}"),
                "set TMPDIR to a folder that you can write to",
            )
        };
        let folder = tempfile::tempdir().map_err(cannot_write)?;

        let mut entries = Vec::new();
        for (index, spec) in self.specs.iter().enumerate() {
            let path = folder.path().join(format!("proposals-{index}.yaml"));
            let mut overlay = OverlayFile::empty(&path);
            overlay.append(&actions_for(&spec.name, proposals))?;
            std::fs::write(&path, overlay.text()).map_err(cannot_write)?;

            let mut entry = spec.entry();
            entry.overlays.push(specs::overlay_setting(&path));
            entries.push(entry);
        }
        self.load_entries(entries)
    }

    /// The project, with `entries` for the chosen specs.
    fn load_entries(&self, entries: Vec<SpecEntry>) -> Result<Project> {
        let mut policy = self.read_policy()?;
        policy.specs = entries;
        policy.specs.extend(self.other_specs.iter().cloned());
        Project::load(&Disk, policy, &[], self.root.as_deref())?.whole()
    }
}
