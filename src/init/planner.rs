//! The steps of one run of `init`, in order.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outcome::Outcome;
use super::overlay_file::{OverlayFile, real_path};
use super::pick::{Address, Picks};
use super::project_file::{self, Listing, ROUTE};
use super::proposal::{self, Proposal};
use super::specs::{self, ChosenSpec};
use super::{Options, Plan, clashes, stale};
use crate::catalog::{Operation, Spec};
use crate::diagnostic::{Failure, Result, Rule};
use crate::policy::{Policy, SpecEntry};
use crate::project::{self, Project};
use crate::source::{Disk, absolute, relative};
use crate::text;

/// A plan while it is being made.
pub(super) struct Planner<'a> {
    options: &'a Options<'a>,
    project_file: PathBuf,
    /// Whether the project file is still to be written. One that exists is never edited.
    is_new: bool,
    folder: PathBuf,
    specs: Vec<ChosenSpec>,
    /// The project's other specs, where they matter: they may share an overlay, a name or a scope.
    other_specs: Vec<SpecEntry>,
    /// The overlays that change, by their real paths.
    overlays: BTreeMap<PathBuf, OverlayFile>,
    notes: Vec<String>,
}

impl<'a> Planner<'a> {
    pub fn new(options: &'a Options<'a>) -> Result<Planner<'a>> {
        let project_file = match project::locate(options.config)? {
            Some(file) => file,
            None => absolute(Path::new(project::FILE_NAMES[0])),
        };
        Ok(Planner {
            options,
            is_new: project_file.symlink_metadata().is_err(),
            folder: project_file.parent().unwrap_or(&project_file).to_owned(),
            project_file,
            specs: Vec::new(),
            other_specs: Vec::new(),
            overlays: BTreeMap::new(),
            notes: Vec::new(),
        })
    }

    pub fn plan(mut self) -> Result<Plan> {
        self.choose_specs()?;
        let mut project = self.load(self.entries())?;
        let picks = Picks::find(self.options.picks, &self.chosen_operations(&project))?;
        if self.is_new && self.prefix_clashing_specs(&project, &picks) {
            project = self.load(self.entries())?;
        }

        let mut proposals = self.proposals(&project, &picks);
        let mut with_picks = None;
        if !picks.is_empty() {
            with_picks = Some(self.enable_what_works(&mut proposals)?);
        }
        self.write_proposals(&project, &proposals)?;
        self.note_passed_over(&project);
        self.note_clashes(&project);
        self.handle_stale_actions(&project)?;
        self.note_unmatched_actions(&project);
        self.note_missing_listings();

        let Some(with_picks) = with_picks else {
            return Ok(self.finish_without_picks());
        };
        let proposed = proposals.iter().map(|one| Address::of(one.operation));
        Ok(self.finish_with_picks(&Outcome {
            project: &with_picks,
            picks: &picks,
            proposed: proposed.collect(),
        }))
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

    fn choose_specs(&mut self) -> Result<()> {
        let policy = self.read_policy()?;
        self.specs = specs::choose(&policy, self.options.specs, &mut self.notes)?;
        if self.options.prunes || !self.options.picks.is_empty() {
            for file in specs::listed(&policy)? {
                if !self.is_chosen(&relative(&file.path, &self.folder)) {
                    self.other_specs.push(specs::entry_of(&file));
                }
            }
        }
        Ok(())
    }

    fn is_chosen(&self, spec_name: &str) -> bool {
        self.specs.iter().any(|spec| spec.name == spec_name)
    }

    fn chosen_operations<'p>(&self, project: &'p Project) -> Vec<&'p Operation> {
        let operations = project.catalog.operations.iter();
        operations
            .filter(|one| self.is_chosen(&one.spec.name))
            .collect()
    }

    fn entries(&self) -> Vec<SpecEntry> {
        self.specs.iter().map(ChosenSpec::entry).collect()
    }

    /// The project, with `entries` for the chosen specs.
    fn load(&self, entries: Vec<SpecEntry>) -> Result<Project> {
        let mut policy = self.read_policy()?;
        policy.specs = entries;
        policy.specs.extend(self.other_specs.iter().cloned());
        Project::load(&Disk, policy, &[], self.options.root)?.whole()
    }

    /// Gives prefixes to the specs whose tools would hide each other, and says whether any did.
    fn prefix_clashing_specs(&mut self, project: &Project, picks: &Picks) -> bool {
        let operations = project.catalog.operations.iter();
        let wanted = operations.filter(|one| one.is_enabled() || picks.has(one));
        let clashes = clashes::among(wanted);
        if clashes.is_empty() {
            return false;
        }

        let clashing: BTreeSet<&str> = clashes.values().flatten().copied().collect();
        clashes::give_prefixes(&mut self.specs, &clashing);
        let names = text::list(clashes.keys());
        self.notes.push(format!(
            "Several specs have {names}, so the names of their tools start with a `prefix`:"
        ));
        for spec in &self.specs {
            let prefix = &spec.file.entry.prefix;
            if !prefix.is_empty() {
                self.notes.push(format!("  {prefix} for {}", spec.name));
            }
        }
        true
    }

    /// The first of the chosen specs with each name. A project may list one under two prefixes.
    fn distinct_specs(&self) -> Vec<&ChosenSpec> {
        let mut seen: BTreeSet<&str> = BTreeSet::new();
        self.specs
            .iter()
            .filter(|spec| seen.insert(&spec.name))
            .collect()
    }

    fn proposals<'p>(&self, project: &'p Project, picks: &Picks) -> Vec<Proposal<'p>> {
        let mut proposals = Vec::new();
        for spec in self.distinct_specs() {
            for operation in proposal::undeclared(&project.catalog, &spec.name) {
                if picks.is_empty() || picks.is_linked_to(operation) {
                    proposals.push(Proposal {
                        operation,
                        is_enabled: picks.has(operation),
                    });
                }
            }
        }
        proposals
    }

    /// Disables the proposals that would fail lint and give no tool, and gives the project with
    /// all of them in it. Such faults show only once an operation is enabled.
    fn enable_what_works(&mut self, proposals: &mut [Proposal<'_>]) -> Result<Project> {
        let trial = self.load_with(proposals)?;
        let mut faults: BTreeMap<Address, &str> = BTreeMap::new();
        for operation in &trial.catalog.operations {
            if let Some(fault) = operation.faults().next() {
                faults.insert(Address::of(operation), &fault.message);
            }
        }

        let mut has_changed = false;
        for proposal in proposals.iter_mut() {
            if proposal.is_enabled
                && let Some(fault) = faults.get(&Address::of(proposal.operation))
            {
                proposal.is_enabled = false;
                has_changed = true;
                self.notes.push(format!(
                    "`{}` was left disabled, since it could not be a tool: {fault}.",
                    proposal.operation.name
                ));
            }
        }
        if has_changed {
            return self.load_with(proposals);
        }
        Ok(trial)
    }

    /// The project with `proposals` applied. They go in a temporary folder, not in the project.
    fn load_with(&self, proposals: &[Proposal<'_>]) -> Result<Project> {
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
        self.load(entries)
    }

    fn write_proposals(&mut self, project: &Project, proposals: &[Proposal<'_>]) -> Result<()> {
        let mut overlays: BTreeMap<String, PathBuf> = BTreeMap::new();
        for spec in &self.specs {
            overlays.insert(spec.name.clone(), spec.overlay.clone());
        }

        for (name, overlay) in overlays {
            let actions = actions_for(&name, proposals);
            if !actions.is_empty() {
                self.edit(&overlay)?.append(&actions)?;
                let note = proposed_note(&name, &relative(&overlay, &self.folder), proposals);
                self.notes.push(note);
            } else if proposal::undeclared(&project.catalog, &name).is_empty() {
                let mut specs = project.catalog.specs.iter();
                if specs.all(|spec| spec.name != name || spec.unread_paths.is_empty()) {
                    self.notes
                        .push(format!("Every operation of {name} is declared."));
                }
            } else if self.is_new && !overlay.exists() {
                // Nothing was picked here. With its overlay listed now, a later pick just works.
                self.edit(&overlay)?;
            }
        }
        Ok(())
    }

    /// The paths for which nothing could be proposed.
    fn note_passed_over(&mut self, project: &Project) {
        for spec in &project.catalog.specs {
            if !self.is_chosen(&spec.name) {
                continue;
            }
            if !spec.unread_paths.is_empty() {
                self.notes.push(format!(
                    "Skipped {} in {}, which cannot be read; `reach lint` says why.",
                    text::list(&spec.unread_paths),
                    spec.name
                ));
            }
            let extra_paths = spec.tree.root().get("x-ms-paths");
            if extra_paths.is_some_and(|paths| paths.members().len() > 0) {
                self.notes.push(format!(
                    "Skipped `x-ms-paths` in {}: only an operation under `paths` can be a tool.",
                    spec.name
                ));
            }
        }
    }

    fn note_clashes(&mut self, project: &Project) {
        let clashes = clashes::among(project.catalog.operations.iter());
        if !clashes.is_empty() {
            self.notes.push(format!(
                "Several specs have {}. Two enabled operations with one name hide each other, so \
                 give a spec a `prefix` before you enable both.",
                text::list(clashes.keys())
            ));
        }
    }

    fn handle_stale_actions(&mut self, project: &Project) -> Result<()> {
        // A spec that was not named may share an overlay with one that was.
        let specs = project.catalog.specs.iter().cloned();
        let (chosen, others): (Vec<Arc<Spec>>, Vec<Arc<Spec>>) =
            specs.partition(|spec| self.is_chosen(&spec.name));

        for found in stale::by_overlay(&chosen, &others) {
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

    fn edit(&mut self, overlay: &Path) -> Result<&mut OverlayFile> {
        match self.overlays.entry(real_path(overlay)) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => Ok(entry.insert(OverlayFile::open(overlay)?)),
        }
    }

    /// How the project file should list a spec.
    fn listing(&self, spec: &ChosenSpec) -> Listing {
        let mut overlay = None;
        if spec.overlay.exists() || self.overlays.contains_key(&real_path(&spec.overlay)) {
            overlay = Some(relative(&spec.overlay, &self.folder));
        }
        Listing {
            path: spec.name.clone(),
            overlay,
            prefix: spec.file.entry.prefix.clone(),
        }
    }

    /// The specs and overlays that a project file that exists does not have yet.
    fn missing_listings(&self) -> Vec<Listing> {
        let mut missing = Vec::new();
        for spec in &self.specs {
            let listing = self.listing(spec);
            let lacks_overlay = listing.overlay.is_some() && !spec.is_overlay_listed;
            if !self.is_new && (lacks_overlay || !spec.is_listed()) {
                missing.push(listing);
            }
        }
        missing
    }

    fn note_missing_listings(&mut self) {
        for listing in self.missing_listings() {
            let file = match listing.overlay {
                Some(_) => "overlay",
                None => "spec",
            };
            self.notes.push(format!(
                "The project file was left as it is. To use the {file}, list it under `specs`: {}",
                listing.in_braces()
            ));
        }
    }

    fn project_file_name(&self) -> String {
        relative(&self.project_file, &absolute(Path::new(".")))
    }

    fn finish_without_picks(self) -> Plan {
        let name = self.project_file_name();
        let mut plan = self.into_plan(&BTreeSet::new());
        plan.notes.push(format!(
            "Next: set `enabled: true` on a block, add its scope to a route's `allow` in {name}, \
             then run `reach lint` and `reach matrix`."
        ));
        plan
    }

    fn finish_with_picks(mut self, outcome: &Outcome<'_>) -> Plan {
        let mut steps: Vec<String> = Vec::new();
        if !outcome.proposed.is_empty() {
            steps.push("review the new blocks".to_owned());
        }
        if !outcome.is_complete() {
            steps.push("see to the picks that are disabled or hidden".to_owned());
        }

        let route_notes;
        let mut route = Some(ROUTE);
        if self.is_new {
            route_notes = outcome.new_route();
        } else {
            route_notes = outcome.existing_routes();
            route = outcome.likely_route().map(|route| route.name.as_str());
            if !outcome.missing_scopes().is_empty() || !self.missing_listings().is_empty() {
                steps.push(format!("edit {} as above", self.project_file_name()));
            }
        }
        steps.push(match route {
            Some(route) => format!("run `reach lint` and `reach explain --route {route}`"),
            None => "run `reach lint` and `reach matrix`".to_owned(),
        });

        self.notes.extend(outcome.earlier_blocks());
        let mut plan = self.into_plan(&outcome.scopes());
        plan.notes.extend(route_notes);
        plan.notes.push(format!("Next: {}.", steps.join(", then ")));
        plan
    }

    /// `scopes` are those that a new project's route allows.
    fn into_plan(mut self, scopes: &BTreeSet<String>) -> Plan {
        let mut files = BTreeMap::new();
        for (path, overlay) in &self.overlays {
            files.insert(path.clone(), overlay.text().to_owned());
        }
        if self.is_new {
            let listings: Vec<Listing> = self.specs.iter().map(|spec| self.listing(spec)).collect();
            files.insert(
                self.project_file.clone(),
                project_file::text(&listings, scopes),
            );
            self.notes
                .push(format!("Wrote {}.", self.project_file_name()));
        }
        Plan {
            files,
            notes: self.notes,
        }
    }
}

fn actions_for(spec_name: &str, proposals: &[Proposal<'_>]) -> Vec<String> {
    let own = proposals
        .iter()
        .filter(|one| one.operation.spec.name == spec_name);
    own.map(Proposal::action).collect()
}

fn proposed_note(spec_name: &str, overlay_name: &str, proposals: &[Proposal<'_>]) -> String {
    let mut total = 0;
    let mut enabled = 0;
    for proposal in proposals {
        if proposal.operation.spec.name == spec_name {
            total += 1;
            enabled += usize::from(proposal.is_enabled);
        }
    }

    let state = if enabled == 0 {
        "all with `enabled: false`".to_owned()
    } else if enabled == total {
        "all with `enabled: true`".to_owned()
    } else {
        format!("{enabled} with `enabled: true`")
    };
    let blocks = text::count(total, "block");
    format!("Proposed {blocks} in {overlay_name}, {state}.")
}
