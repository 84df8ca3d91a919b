//! A project file and the specs it names, loaded together from one store.

// Each module imports only from those above it.
mod file;

mod specs;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::catalog::{self, Catalog, SpecSource};
use crate::diagnostic::{Failure, Result};
use crate::policy::{Policy, Setting};
use crate::source::{Disk, STDIN, Store, absolute, relative, work_tree};
use file::working_folder;
pub use file::{FILE_NAMES, discover, file_in, locate, locate_policy, read_policy};
pub use specs::{SpecFile, entries, known_or_unlisted, listed_whole};

/// A project file's routes and settings, with the operations of its specs.
#[derive(Default)]
pub struct Project {
    pub policy: Policy,
    pub catalog: Catalog,
    /// Whether specs named on the command line left out some of the project's own.
    pub is_partial: bool,
    /// The specs that a project with overlays does not list. No overlay applies to them.
    pub without_overlays: Vec<String>,
}

impl Project {
    /// Loads the specs that `arguments` name, or the policy's own if there are none. A spec that
    /// cannot be read becomes a finding.
    pub fn load(
        store: &dyn Store,
        policy: Policy,
        arguments: &[String],
        root: Option<&Path>,
    ) -> Result<Project> {
        let files: Vec<SpecFile>;
        let is_partial: bool;
        if arguments.is_empty() {
            files = specs::listed_whole(store, &policy)?;
            is_partial = false;
        } else {
            let listed = specs::listed_in_part(store, &policy);
            files = specs::chosen(store, arguments, &listed.files)?;
            let is_chosen = |own: &SpecFile| files.iter().any(|file| file.path == own.path);
            is_partial = listed.has_gap || !listed.files.iter().all(is_chosen);
        }
        if files.is_empty() {
            return Err(no_spec(store, &policy));
        }

        let has_overlays = policy.specs.iter().any(|entry| !entry.overlays.is_empty());
        let mut without_overlays: Vec<String> = Vec::new();
        let mut sources: Vec<SpecSource> = Vec::new();
        for file in files {
            let is_listed = !file.entry.path.is_empty();
            if has_overlays && !is_listed {
                without_overlays.push(store.name(&file.path));
            }
            sources.push(spec_source(file, &policy, root));
        }

        let load = |source: &SpecSource| catalog::load(store, source);
        let loaded = sources.par_iter().map(load).collect();
        Ok(Project {
            catalog: Catalog::new(loaded, &policy.lint),
            policy,
            is_partial,
            without_overlays,
        })
    }

    /// Whether `path` is a project file, a spec, an overlay or a file that they refer to.
    pub fn was_read_from(&self, path: &Path) -> bool {
        let Ok(real) = Disk.real_file(path) else {
            return false;
        };
        let sources = self.catalog.specs.iter().flat_map(|spec| spec.tree.paths());
        let mut sources = sources.chain(self.policy.files().map(PathBuf::as_path));
        sources.any(|source| Disk.identity(source) == real)
    }

    /// Whether every spec of the project was read. Only then can a name be said to match nothing.
    pub fn is_complete(&self) -> bool {
        !self.is_partial && self.catalog.unreadable().is_none()
    }

    /// The project, unless some file in it could not be read.
    pub fn whole(self) -> Result<Project> {
        match self.catalog.unreadable() {
            Some(finding) => Err(finding.clone().into()),
            None => Ok(self),
        }
    }
}

fn no_spec(store: &dyn Store, policy: &Policy) -> Failure {
    let Some(file) = &policy.file else {
        return Failure::new(
            "there is no spec to read, and no `reach.yaml` in this folder or above",
            "start a project with `reach init openapi.yaml`, name its file with `--config`, \
             or name a spec on the command line",
        );
    };
    let file = store.name(file);
    let help = format!("name one on the command line, or under `specs` in {file}");
    Failure::new("there is no spec to read", help)
}

fn spec_source(file: SpecFile, policy: &Policy, root: Option<&Path>) -> SpecSource {
    let SpecFile { path, entry } = file;
    let folder = policy.folder();
    let name = if path == Path::new(STDIN) {
        STDIN.to_owned()
    } else {
        relative(&path, &folder)
    };
    let root = match root {
        Some(root) => absolute(root),
        None => default_root(&path),
    };

    let mut overlays: Vec<Setting<PathBuf>> = Vec::new();
    for overlay in &entry.overlays {
        overlays.push(Setting {
            value: absolute(&policy.folder_of(&entry).join(&overlay.value)),
            location: overlay.location.clone(),
        });
    }
    SpecSource {
        name,
        root,
        shared_upstream: policy.gateway.upstream.clone(),
        overlays,
        path,
        entry,
    }
}

/// The folder that references from `spec` may not leave, unless the user names another.
fn default_root(spec: &Path) -> PathBuf {
    let working = working_folder();
    let spec = if spec == Path::new(STDIN) {
        &working.join(spec)
    } else {
        spec
    };
    if let Some(repository) = work_tree(spec) {
        return repository.to_owned();
    }
    if spec.starts_with(&working) {
        return working;
    }
    spec.parent().unwrap_or(spec).to_owned()
}
