//! A project file and the specs it names, loaded together from one store.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::catalog::{self, Catalog, SpecSource};
use crate::diagnostic::{Failure, Result};
use crate::policy::{self, Policy, Setting, SpecEntry};
use crate::source::{Disk, STDIN, Store, absolute, expand_glob, read_text, relative, work_tree};

pub const FILE_NAMES: [&str; 2] = ["reach.yaml", "reach.yml"];

#[derive(Default)]
pub struct Project {
    pub policy: Policy,
    pub catalog: Catalog,
    /// Whether specs named on the command line left out some of the project's own.
    pub is_partial: bool,
    /// Specs that the project file does not list, if it has overlays, which so do not apply to them.
    pub without_overlays: Vec<String>,
}

/// The project file in `folder` itself.
pub fn file_in(store: &dyn Store, folder: &Path) -> Result<Option<PathBuf>> {
    let is_present = |path: &PathBuf| {
        store
            .real_file(path)
            .err()
            .is_none_or(|error| error.kind() == std::io::ErrorKind::PermissionDenied)
    };
    let mut present = FILE_NAMES
        .into_iter()
        .map(|name| folder.join(name))
        .filter(is_present);
    match (present.next(), present.next()) {
        (Some(first), Some(second)) => Err(Failure::new(
            format!(
                "both {} and {} exist",
                store.name(&first),
                store.name(&second)
            ),
            "delete one of them",
        )),
        (Some(file), None) => Ok(Some(file)),
        (None, _) => {
            for name in FILE_NAMES {
                store.refuse_gap(&folder.join(name))?;
            }
            Ok(None)
        }
    }
}

/// The project file in `folder` or the nearest folder above it.
pub fn discover(store: &dyn Store, folder: &Path) -> Result<Option<PathBuf>> {
    folder
        .ancestors()
        .find_map(|folder| file_in(store, folder).transpose())
        .transpose()
}

/// The project file that `config` names, or else the one that serves the working directory, if any.
pub fn locate(config: Option<&Path>) -> Result<Option<PathBuf>> {
    config.map_or_else(
        || discover(&Disk, &working_folder()),
        |config| Ok(Some(absolute(config))),
    )
}

pub fn locate_policy(config: Option<&Path>) -> Result<Policy> {
    read_policy(&Disk, locate(config)?.as_deref())
}

pub fn read_policy(store: &dyn Store, file: Option<&Path>) -> Result<Policy> {
    let Some(file) = file else {
        return Ok(Policy::default());
    };
    let mut policy = policy::parse(&read_text(store, file)?)?;
    let folder = policy.folder();
    for approver in policy.gateway.approvers.values_mut() {
        if let Ok(pem) = read_text(store, &absolute(&folder.join(&approver.key_file))) {
            approver.identity =
                crate::value::sha256(pem.text.split_whitespace().collect::<String>());
        }
    }
    Ok(policy)
}

fn working_folder() -> PathBuf {
    absolute(Path::new("."))
}

impl Policy {
    /// What the project file's paths are relative to.
    pub fn folder(&self) -> PathBuf {
        self.file
            .as_deref()
            .and_then(Path::parent)
            .map_or_else(working_folder, Path::to_owned)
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
    let holding = || Some(working.as_path()).filter(|working| spec.starts_with(working));
    work_tree(spec)
        .or_else(holding)
        .or(spec.parent())
        .unwrap_or(spec)
        .to_owned()
}

/// The files that the project's entries name.
struct Listed {
    files: Vec<(PathBuf, SpecEntry)>,
    /// Whether a pattern may match more, in a submodule or outside a sparse checkout.
    has_gap: bool,
}

/// A file that is named twice keeps the entries that have settings.
fn listed(store: &dyn Store, policy: &Policy, is_lenient: bool) -> Result<Listed> {
    let folder = policy.folder();
    let overlays = policy
        .specs
        .iter()
        .flat_map(|entry| &entry.overlays)
        .map(|overlay| absolute(&folder.join(&overlay.value)));
    let not_specs: Vec<PathBuf> = overlays.chain(policy.file.clone()).collect();
    let mut files: Vec<(PathBuf, SpecEntry)> = Vec::new();
    let mut has_gap = false;
    for entry in &policy.specs {
        let placed = |failure: Failure| Failure {
            location: entry.location.clone(),
            ..failure
        };
        let paths = match expand_glob(store, &folder, &entry.path) {
            Err(_) if is_lenient => continue,
            Err(failure) => return Err(placed(failure)),
            Ok(matches) if is_lenient => {
                has_gap |= matches.gap.is_some();
                matches.files
            }
            Ok(matches) => matches.whole().map_err(placed)?,
        };
        let is_one = paths.len() == 1;
        files.extend(
            paths
                .into_iter()
                .filter(|path| is_one || !not_specs.contains(path))
                .map(|path| (path, entry.clone())),
        );
    }
    let mut seen: foldhash::HashSet<PathBuf> = files
        .iter()
        .filter(|(_, entry)| has_settings(entry))
        .map(|(path, _)| identity(store, path))
        .collect();
    files.retain(|(path, entry)| has_settings(entry) || seen.insert(identity(store, path)));
    Ok(Listed { files, has_gap })
}

pub fn has_settings(entry: &SpecEntry) -> bool {
    !entry.overlays.is_empty()
        || !entry.prefix.is_empty()
        || entry.scopes.is_some()
        || entry.upstream.is_some()
}

/// The project's files with their entries: all of them, or those that are `spec`.
pub fn entries(
    store: &dyn Store,
    policy: &Policy,
    spec: Option<&Path>,
) -> Result<Vec<(PathBuf, SpecEntry)>> {
    let mut files = listed(store, policy, true)?.files;
    files
        .retain(|(path, _)| spec.is_none_or(|spec| identity(store, path) == identity(store, spec)));
    Ok(files)
}

fn identity(store: &dyn Store, path: &Path) -> PathBuf {
    store.real_file(path).unwrap_or_else(|_| path.to_owned())
}

/// The files that arguments name. One that the project lists keeps its overlays, prefix and scopes.
fn chosen(
    store: &dyn Store,
    arguments: &[String],
    listed: &[(PathBuf, SpecEntry)],
) -> Result<Vec<(PathBuf, SpecEntry)>> {
    let mut files: Vec<(PathBuf, SpecEntry)> = Vec::new();
    let mut seen: foldhash::HashSet<PathBuf> = foldhash::HashSet::default();
    for argument in arguments {
        for path in expand_glob(store, &working_folder(), argument)?.whole()? {
            let real = identity(store, &path);
            let known: Vec<(PathBuf, SpecEntry)> = listed
                .iter()
                .filter(|(own, _)| identity(store, own) == real)
                .cloned()
                .collect();
            if seen.insert(real) {
                files.extend(if known.is_empty() {
                    vec![(path, SpecEntry::default())]
                } else {
                    known
                });
            }
        }
    }
    Ok(files)
}

impl Project {
    /// Loads `specs`, or the policy's own if there are none. A spec that cannot be read becomes a finding.
    pub fn load(
        store: &dyn Store,
        policy: Policy,
        specs: &[String],
        root: Option<&Path>,
    ) -> Result<Project> {
        let listed = listed(store, &policy, !specs.is_empty())?;
        let files = if specs.is_empty() {
            listed.files.clone()
        } else {
            chosen(store, specs, &listed.files)?
        };
        if files.is_empty() {
            let help = match &policy.file {
                Some(file) => format!(
                    "name one on the command line, or under `specs` in {}",
                    store.name(file)
                ),
                None => "name one on the command line, or run `reach init` to write a project file"
                    .to_owned(),
            };
            return Err(Failure::new("there is no spec to read", help));
        }
        let is_partial = listed.has_gap
            || listed
                .files
                .iter()
                .any(|(path, _)| !files.iter().any(|(chosen, _)| chosen == path));
        let has_overlays = policy.specs.iter().any(|entry| !entry.overlays.is_empty());
        let unlisted = files
            .iter()
            .filter(|(_, entry)| has_overlays && entry.path.is_empty());
        let without_overlays: Vec<String> = unlisted.map(|(path, _)| store.name(path)).collect();
        let folder = policy.folder();
        let source = |(path, entry): (PathBuf, SpecEntry)| {
            let overlay = |overlay: &Setting<String>| Setting {
                value: absolute(&folder.join(&overlay.value)),
                location: overlay.location.clone(),
            };
            SpecSource {
                name: if path == Path::new(STDIN) {
                    STDIN.to_owned()
                } else {
                    relative(&path, &folder)
                },
                root: root.map_or_else(|| default_root(&path), absolute),
                shared_upstream: policy.gateway.upstream.clone(),
                overlays: entry.overlays.iter().map(overlay).collect(),
                path,
                entry,
            }
        };
        let sources: Vec<SpecSource> = files.into_iter().map(source).collect();
        let loaded = match sources.as_slice() {
            [only] => vec![catalog::load(store, only)],
            many => many
                .par_iter()
                .map(|source| catalog::load(store, source))
                .collect(),
        };
        Ok(Project {
            catalog: Catalog::new(loaded, &policy.lint),
            policy,
            is_partial,
            without_overlays,
        })
    }

    /// Whether `path` is the project file, a spec, an overlay or a file that they refer to.
    pub fn was_read_from(&self, path: &Path) -> bool {
        let Ok(real) = Disk.real_file(path) else {
            return false;
        };
        let sources = self.catalog.specs.iter().flat_map(|spec| spec.tree.paths());
        sources
            .chain(self.policy.file.as_deref())
            .any(|source| identity(&Disk, source) == real)
    }

    /// The project, unless some file in it could not be read.
    pub fn whole(self) -> Result<Project> {
        match self.catalog.unreadable() {
            Some(finding) => Err(finding.clone().into()),
            None => Ok(self),
        }
    }
}
