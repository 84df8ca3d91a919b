//! Which specs `init` goes through, and which overlay holds the proposals of each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::overlay_file::real_path;
use crate::diagnostic::{Failure, Location, Result, SourceFile};
use crate::policy::{Policy, Setting, SpecEntry};
use crate::project::{self, SpecFile};
use crate::source::{Disk, STDIN, Tree, absolute, expand_glob, relative};
use crate::{text, value};

const OVERLAY_ENDING: &str = ".acc.yaml";

/// Where a new project's spec is looked for, if none is named.
const USUAL_SPECS: [&str; 6] = [
    "openapi.yaml",
    "openapi.yml",
    "openapi.json",
    "swagger.yaml",
    "swagger.yml",
    "swagger.json",
];

/// A spec that `init` goes through. One that the project lists under two prefixes is two of these.
pub(super) struct ChosenSpec {
    pub file: SpecFile,
    /// The path from the project's folder, which is also its name in the catalog.
    pub name: String,
    /// Where its proposals go. The file may not exist yet.
    pub overlay: PathBuf,
    /// Whether the project file lists that overlay for it.
    pub is_overlay_listed: bool,
}

impl ChosenSpec {
    /// Whether the project file lists this spec.
    pub fn is_listed(&self) -> bool {
        !self.file.entry.path.is_empty()
    }

    /// Its entry for loading. What an earlier run's overlay declares is not new, listed or not.
    pub fn entry(&self) -> SpecEntry {
        let mut entry = entry_of(&self.file);
        if self.overlay.exists() && !self.is_overlay_listed {
            entry.overlays.push(overlay_setting(&self.overlay));
        }
        entry
    }
}

/// An entry that names this file alone, with the settings that the project gives it.
pub(super) fn entry_of(file: &SpecFile) -> SpecEntry {
    SpecEntry {
        path: file.path.to_string_lossy().into_owned(),
        ..file.entry.clone()
    }
}

/// An item of `overlays` that no project file has.
pub(super) fn overlay_setting(path: &Path) -> Setting<String> {
    let name = path.to_string_lossy().into_owned();
    let file = SourceFile::new(name.clone(), path.to_owned(), String::new());
    Setting {
        value: name,
        location: Location::offset(&file, 0),
    }
}

/// The specs that `arguments` name, or else the project's, or else one with a usual name.
pub(super) fn choose(
    policy: &Policy,
    arguments: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<ChosenSpec>> {
    let files = if !arguments.is_empty() {
        named(policy, arguments, notes)?
    } else if !policy.specs.is_empty() {
        listed(policy)?
    } else {
        match USUAL_SPECS.iter().find(|name| Path::new(name).is_file()) {
            Some(name) => named(policy, &[(*name).to_owned()], notes)?,
            None => Vec::new(),
        }
    };
    if files.is_empty() {
        return Err(no_spec());
    }
    Ok(with_overlays(policy, files))
}

fn no_spec() -> Failure {
    Failure::new(
        "`init` needs a spec that is a file",
        "name one, as in `reach init api/openapi.yaml`",
    )
}

/// All of the project's specs.
pub(super) fn listed(policy: &Policy) -> Result<Vec<SpecFile>> {
    // A pattern such as `*.yaml` also matches an earlier run's overlay, until that is listed.
    let mut files = project::listed_whole(&Disk, policy)?;
    files.retain(|file| !has_overlay_name(&file.path) || matches!(kind_of(&file.path), Kind::Spec));
    Ok(files)
}

fn named(policy: &Policy, arguments: &[String], notes: &mut Vec<String>) -> Result<Vec<SpecFile>> {
    let mut paths: Vec<PathBuf> = Vec::new();
    let mut seen: BTreeSet<PathBuf> = BTreeSet::new();
    for argument in arguments {
        if argument == STDIN {
            return Err(no_spec());
        }
        for path in expand_glob(&Disk, &absolute(Path::new(".")), argument)?.whole()? {
            if seen.insert(real_path(&path)) {
                paths.push(path);
            }
        }
    }
    // A glob, or a shell that expanded one, may have matched more than specs.
    if paths.len() > 1 {
        paths = specs_among(paths, policy, notes);
    }

    let mut files: Vec<SpecFile> = Vec::new();
    for path in paths {
        let known = project::entries(&Disk, policy, Some(&path));
        files.extend(project::known_or_unlisted(known, path));
    }
    Ok(files)
}

fn specs_among(paths: Vec<PathBuf>, policy: &Policy, notes: &mut Vec<String>) -> Vec<PathBuf> {
    let project_file = policy.file.as_deref().map(real_path);
    let mut specs: Vec<PathBuf> = Vec::new();
    let mut others: Vec<String> = Vec::new();
    for path in paths {
        if Some(real_path(&path)) == project_file {
            continue;
        }
        match kind_of(&path) {
            Kind::Spec => specs.push(path),
            Kind::Overlay => {}
            Kind::Other => others.push(relative(&path, &policy.folder())),
        }
    }
    if !others.is_empty() {
        let others = text::list(others);
        notes.push(format!("Skipped what is no OpenAPI document: {others}."));
    }
    specs
}

enum Kind {
    Spec,
    Overlay,
    /// Such as the schemas that a spec refers to.
    Other,
}

/// What cannot be read counts as a spec, so that loading it fails and says why.
fn kind_of(path: &Path) -> Kind {
    let Ok(tree) = Tree::read(&Disk, path) else {
        return Kind::Spec;
    };
    let has = |key: &str| tree.root().get(key).is_some();
    if has("openapi") || has("swagger") {
        Kind::Spec
    } else if has("overlay") {
        Kind::Overlay
    } else {
        Kind::Other
    }
}

fn has_overlay_name(path: &Path) -> bool {
    path.to_string_lossy().ends_with(OVERLAY_ENDING)
}

/// Gives each spec the overlay that the project lists for it, or else one that no other spec has.
fn with_overlays(policy: &Policy, files: Vec<SpecFile>) -> Vec<ChosenSpec> {
    let mut taken: Vec<PathBuf> = Vec::new();
    for entry in &policy.specs {
        taken.extend(overlays_of(entry, policy));
    }

    let mut chosen: Vec<ChosenSpec> = Vec::new();
    for file in &files {
        // A spec that is listed twice has one overlay for both entries.
        let mut listed: Vec<PathBuf> = Vec::new();
        for twin in files.iter().filter(|other| other.path == file.path) {
            listed.extend(overlays_of(&twin.entry, policy));
        }
        for twin in chosen.iter().filter(|other| other.file.path == file.path) {
            listed.push(twin.overlay.clone());
        }

        // The overlay goes beside the file that lists the spec, which may be a team's own.
        let folder = policy.folder_of(&file.entry);
        let names = OverlayNames::of(&folder, &relative(&file.path, &folder));
        let overlay = match names.first_in(&listed) {
            Some(overlay) => overlay,
            None => names.first_not_in(&taken),
        };
        taken.push(overlay.clone());
        chosen.push(ChosenSpec {
            is_overlay_listed: overlays_of(&file.entry, policy).contains(&overlay),
            file: file.clone(),
            name: relative(&file.path, &policy.folder()),
            overlay,
        });
    }
    chosen
}

fn overlays_of(entry: &SpecEntry, policy: &Policy) -> Vec<PathBuf> {
    let folder = policy.folder_of(entry);
    let mut paths = Vec::new();
    for overlay in &entry.overlays {
        paths.push(absolute(&folder.join(&overlay.value)));
    }
    paths
}

/// The names that a spec's overlay may have, for when two specs would share one.
struct OverlayNames {
    /// `api-shop.acc.yaml` for `api/shop.yaml`, and `shop.acc.yaml` for `../api/shop.yaml`.
    usual: PathBuf,
    /// `api-shop-yaml.acc.yaml` for both.
    full: PathBuf,
    /// The same with a hash of the path, which no other spec has.
    hashed: PathBuf,
}

impl OverlayNames {
    fn of(folder: &Path, spec_name: &str) -> OverlayNames {
        let mut short = Path::new(spec_name);
        if spec_name.starts_with("..") {
            short = Path::new(short.file_name().unwrap_or_default());
        }
        let usual = short
            .with_extension("")
            .to_string_lossy()
            .replace(['/', '\\'], "-");

        let mut pieces: Vec<&str> = spec_name.split(['/', '\\', '.', ':']).collect();
        pieces.retain(|piece| !piece.is_empty());
        let full = pieces.join("-");
        let hash: String = value::sha256(spec_name).chars().take(8).collect();
        OverlayNames {
            usual: folder.join(format!("{usual}{OVERLAY_ENDING}")),
            full: folder.join(format!("{full}{OVERLAY_ENDING}")),
            hashed: folder.join(format!("{full}-{hash}{OVERLAY_ENDING}")),
        }
    }

    fn first_in(&self, paths: &[PathBuf]) -> Option<PathBuf> {
        let names = [&self.usual, &self.full, &self.hashed];
        names.into_iter().find(|name| paths.contains(name)).cloned()
    }

    fn first_not_in(&self, taken: &[PathBuf]) -> PathBuf {
        for name in [&self.usual, &self.full] {
            // Some file systems ignore case.
            let is_same = |other: &PathBuf| other.as_os_str().eq_ignore_ascii_case(name);
            if !taken.iter().any(is_same) {
                return name.clone();
            }
        }
        self.hashed.clone()
    }
}
