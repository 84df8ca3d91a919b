//! `reach init`: a first project file, and overlays that keep up with their specs.

mod overlay_file;
mod proposal;
mod stale;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::Spec;
use crate::diagnostic::{Failure, Location, Result, Rule};
use crate::policy::{Policy, Setting, SpecEntry};
use crate::project::{self, Project};
use crate::source::{Disk, STDIN, absolute, read_text, relative};
use crate::text;
use overlay_file::{OverlayFile, quoted, real_path};

const TEMPLATE: &str = include_str!("template.yaml");

/// Where a new project's spec is looked for, if none is named.
const USUAL_SPECS: [&str; 6] = [
    "openapi.yaml",
    "openapi.yml",
    "openapi.json",
    "swagger.yaml",
    "swagger.yml",
    "swagger.json",
];

/// What the command line asks of `init`.
pub struct Options<'a> {
    pub spec: Option<&'a str>,
    pub config: Option<&'a Path>,
    pub root: Option<&'a Path>,
    /// Whether to remove stale actions from overlays.
    pub prunes: bool,
}

/// All that `init` will write. It is made in full first, so that a fault changes no file.
pub struct Plan {
    /// The whole new text of each file.
    pub files: BTreeMap<PathBuf, String>,
    /// What was done, and what to do next.
    pub notes: Vec<String>,
}

pub fn plan(options: &Options<'_>) -> Result<Plan> {
    let project_file = match project::locate(options.config)? {
        Some(file) => file,
        None => absolute(Path::new(project::FILE_NAMES[0])),
    };
    let planner = Planner {
        options,
        is_new: project_file.symlink_metadata().is_err(),
        folder: project_file.parent().unwrap_or(&project_file).to_owned(),
        project_file,
        spec_entries: String::new(),
        overlays: BTreeMap::new(),
        specs: Vec::new(),
        notes: Vec::new(),
    };
    planner.plan()
}

/// A plan while it is being made.
struct Planner<'a> {
    options: &'a Options<'a>,
    project_file: PathBuf,
    /// Whether the project file is still to be written. One that exists is never edited.
    is_new: bool,
    folder: PathBuf,
    /// The lines under `specs` in a new project file.
    spec_entries: String,
    /// The overlays that change, by their real paths.
    overlays: BTreeMap<PathBuf, OverlayFile>,
    /// The specs that were gone through, each with its overlays applied.
    specs: Vec<Arc<Spec>>,
    notes: Vec<String>,
}

impl Planner<'_> {
    fn plan(mut self) -> Result<Plan> {
        let policy = self.read_policy()?;
        let arguments = self.spec_arguments(&policy)?;
        let project = self.load(policy, &arguments)?;

        for spec in &project.catalog.specs {
            self.go_through(&project, spec)?;
        }
        self.handle_stale_actions(&project)?;
        self.note_unmatched_actions(&project);
        Ok(self.finish())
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

    fn load(&self, policy: Policy, specs: &[String]) -> Result<Project> {
        Project::load(&Disk, policy, specs, self.options.root)?.whole()
    }

    /// The spec to go through. With none, all of the project's are.
    fn spec_arguments(&self, policy: &Policy) -> Result<Vec<String>> {
        let spec = match self.options.spec {
            Some(spec) => Some(spec),
            None if !policy.specs.is_empty() => return Ok(Vec::new()),
            None => USUAL_SPECS
                .into_iter()
                .find(|name| Path::new(name).is_file()),
        };
        match spec {
            None | Some(STDIN) => Err(Failure::new(
                "`init` needs a spec that is a file",
                "name one, as in `reach init api/openapi.yaml`",
            )),
            Some(spec) => Ok(vec![spec.to_owned()]),
        }
    }

    /// Proposes blocks for one spec, and says how the project file should list it.
    fn go_through(&mut self, project: &Project, spec: &Arc<Spec>) -> Result<()> {
        let overlay = overlay_path(&self.folder, &spec.tree.root().file().path);
        let is_listed = spec.overlays.contains(&overlay);

        // An earlier run's overlay may not be listed yet, and what it declares is not new.
        if overlay.exists() && !is_listed {
            let overlaid = self.load_with(spec, &overlay)?;
            self.propose(&overlaid, spec, &overlay)?;
            self.specs.extend(overlaid.catalog.specs.iter().cloned());
        } else {
            self.propose(project, spec, &overlay)?;
            self.specs.push(spec.clone());
        }

        let spec_name = quoted(&spec.name);
        let overlay_name = quoted(&relative(&overlay, &self.folder));
        self.spec_entries += &format!("  - path: {spec_name}\n");
        if overlay.exists() || self.is_changed(&overlay) {
            self.spec_entries += &format!("    overlays: [{overlay_name}]\n");
            if !self.is_new && !is_listed {
                self.notes.push(format!(
                    "The project file was left as it is. To use the overlay, list it under \
                     `specs`: {{path: {spec_name}, overlays: [{overlay_name}]}}"
                ));
            }
        }
        Ok(())
    }

    /// A project of `spec` alone, with `overlay` applied after its own.
    fn load_with(&self, spec: &Spec, overlay: &Path) -> Result<Project> {
        let location = Location::offset(&read_text(&Disk, overlay)?, 0);
        let mut entry = SpecEntry {
            path: spec.name.clone(),
            ..SpecEntry::default()
        };
        for path in spec.overlays.iter().map(PathBuf::as_path).chain([overlay]) {
            entry.overlays.push(Setting {
                value: path.to_string_lossy().into_owned(),
                location: location.clone(),
            });
        }

        let mut policy = self.read_policy()?;
        policy.specs = vec![entry];
        self.load(policy, &[])
    }

    fn propose(&mut self, project: &Project, spec: &Spec, overlay: &Path) -> Result<()> {
        let actions = proposal::for_undeclared(&project.catalog, &spec.name);
        if !spec.unread_paths.is_empty() {
            self.notes.push(format!(
                "Skipped {} in {}, which cannot be read; `reach lint` says why.",
                text::list(&spec.unread_paths),
                spec.name
            ));
        } else if actions.is_empty() {
            let note = format!("Every operation of {} is declared.", spec.name);
            self.notes.push(note);
        }

        // A project may list one spec twice, under two prefixes.
        if actions.is_empty() || self.is_changed(overlay) {
            return Ok(());
        }
        self.edit(overlay)?.append(&actions)?;
        self.notes.push(format!(
            "Proposed {} in {}, all with `enabled: false`.",
            text::count(actions.len(), "block"),
            relative(overlay, &self.folder)
        ));
        Ok(())
    }

    fn handle_stale_actions(&mut self, project: &Project) -> Result<()> {
        let mut others: Vec<Arc<Spec>> = Vec::new();
        if self.options.prunes && project.is_partial {
            // A spec that was not named may share an overlay with the one that was.
            let whole = self.load(self.read_policy()?, &[])?;
            others.clone_from(&whole.catalog.specs);
        }

        for found in stale::by_overlay(&self.specs, &others) {
            let name = relative(&found.overlay, &self.folder);
            if !found.unused.is_empty() {
                let actions = text::count(found.unused.len(), "stale action");
                if self.options.prunes {
                    let indexes = found.unused.keys().copied().collect();
                    self.edit(&found.overlay)?.remove(&indexes)?;
                    self.notes.push(format!(
                        "Removed {actions} from {name}. If an operation only moved, give its new \
                         block the safeguards that the old one had."
                    ));
                    for target in found.unused.values() {
                        self.notes.push(format!("  {target}"));
                    }
                } else {
                    let note = format!("{name} has {actions}, which `reach init --prune` removes.");
                    self.notes.push(note);
                }
            }
            if self.options.prunes && found.used_elsewhere > 0 {
                let actions = text::count(found.used_elsewhere, "action");
                let note = format!("Kept {actions} in {name} that another spec still needs.");
                self.notes.push(note);
            }
        }
        Ok(())
    }

    /// These are not stale, since they may be safeguards. Only a person can tell.
    fn note_unmatched_actions(&mut self, project: &Project) {
        let mut findings = project.catalog.all_findings();
        if findings.any(|finding| finding.rule == Rule::OverlayUnmatched) {
            let note = "An overlay action matches nothing, and was kept since it may be a \
                        safeguard; `reach lint` shows it.";
            self.notes.push(note.to_owned());
        }
    }

    fn is_changed(&self, overlay: &Path) -> bool {
        self.overlays.contains_key(&real_path(overlay))
    }

    fn edit(&mut self, overlay: &Path) -> Result<&mut OverlayFile> {
        match self.overlays.entry(real_path(overlay)) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => Ok(entry.insert(OverlayFile::open(overlay)?)),
        }
    }

    fn finish(self) -> Plan {
        let mut plan = Plan {
            files: BTreeMap::new(),
            notes: self.notes,
        };
        for (path, overlay) in self.overlays {
            plan.files.insert(path, overlay.text().to_owned());
        }

        let name = relative(&self.project_file, &absolute(Path::new(".")));
        if self.is_new {
            let text = TEMPLATE.replacen("{SPECS}\n", &self.spec_entries, 1);
            plan.files.insert(self.project_file, text);
            plan.notes.push(format!("Wrote {name}."));
        }
        plan.notes.push(format!(
            "Next: set `enabled: true` on a block, add its scope to a route's `allow` in {name}, \
             then run `reach lint` and `reach matrix`."
        ));
        plan
    }
}

/// The overlay that holds a spec's proposals: `api/shop.yaml` has `api-shop.acc.yaml`.
fn overlay_path(folder: &Path, spec: &Path) -> PathBuf {
    let from_folder = relative(spec, folder);
    let name = if from_folder.starts_with("..") {
        Path::new(spec.file_name().unwrap_or_default())
    } else {
        Path::new(&from_folder)
    };
    let name = name.with_extension("acc.yaml");
    folder.join(name.to_string_lossy().replace(['/', '\\'], "-"))
}
