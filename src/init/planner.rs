//! The steps of one run of `init`, in order.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outcome::Outcome;
use super::overlay_file::{OverlayFile, real_path};
use super::pick::{Address, Picks};
use super::project_file::{self, ACCEPTED_FOLDER, Listing, ROUTE};
use super::proposal::{self, Proposal, actions_for};
use super::specs::ChosenSpec;
use super::workspace::Workspace;
use super::{Options, Plan, clashes, stale};
use crate::catalog::Spec;
use crate::diagnostic::{Result, Rule};
use crate::project::Project;
use crate::source::relative;
use crate::text;

/// A plan while it is being made.
pub(super) struct Planner<'a> {
    options: &'a Options<'a>,
    workspace: Workspace,
    /// The overlays that change, by their real paths.
    overlays: BTreeMap<PathBuf, OverlayFile>,
    notes: Vec<String>,
}

impl<'a> Planner<'a> {
    pub fn new(options: &'a Options<'a>) -> Result<Planner<'a>> {
        let mut notes = Vec::new();
        Ok(Planner {
            options,
            workspace: Workspace::open(options, &mut notes)?,
            overlays: BTreeMap::new(),
            notes,
        })
    }

    pub fn plan(mut self) -> Result<Plan> {
        let mut project = self.workspace.load()?;
        let picks = Picks::find(
            self.options.picks,
            &self.workspace.chosen_operations(&project),
        )?;
        if self.workspace.is_new && self.prefix_clashing_specs(&project, &picks) {
            project = self.workspace.load()?;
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

    /// Gives prefixes to the specs whose tools would hide each other, and says whether any did.
    fn prefix_clashing_specs(&mut self, project: &Project, picks: &Picks) -> bool {
        let operations = project.catalog.operations.iter();
        let wanted = operations.filter(|one| one.is_enabled() || picks.has(one));
        let clashes = clashes::among(wanted);
        if clashes.is_empty() {
            return false;
        }

        let clashing: BTreeSet<&str> = clashes.values().flatten().copied().collect();
        clashes::give_prefixes(&mut self.workspace.specs, &clashing);
        let names = text::list(clashes.keys());
        self.notes.push(format!(
            "Several specs have {names}, so the names of their tools start with a `prefix`:"
        ));
        for spec in &self.workspace.specs {
            let prefix = &spec.file.entry.prefix;
            if !prefix.is_empty() {
                self.notes.push(format!("  {prefix} for {}", spec.name));
            }
        }
        true
    }

    fn proposals<'p>(&self, project: &'p Project, picks: &Picks) -> Vec<Proposal<'p>> {
        let mut proposals = Vec::new();
        for spec in self.workspace.distinct_specs() {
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
        let trial = self.workspace.load_with(proposals)?;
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
            return self.workspace.load_with(proposals);
        }
        Ok(trial)
    }

    fn write_proposals(&mut self, project: &Project, proposals: &[Proposal<'_>]) -> Result<()> {
        let mut overlays: BTreeMap<String, PathBuf> = BTreeMap::new();
        for spec in &self.workspace.specs {
            overlays.insert(spec.name.clone(), spec.overlay.clone());
        }

        for (name, overlay) in overlays {
            let actions = actions_for(&name, proposals);
            if !actions.is_empty() {
                self.edit(&overlay)?.append(&actions)?;
                let note = proposed_note(
                    &name,
                    &relative(&overlay, &self.workspace.folder),
                    proposals,
                );
                self.notes.push(note);
            } else if proposal::undeclared(&project.catalog, &name).is_empty() {
                let mut specs = project.catalog.specs.iter();
                if specs.all(|spec| spec.name != name || spec.unread_paths.is_empty()) {
                    self.notes
                        .push(format!("Every operation of {name} is declared."));
                }
            } else if self.workspace.is_new && !overlay.exists() {
                // Nothing was picked here. With its overlay listed now, a later pick just works.
                self.edit(&overlay)?;
            }
        }
        Ok(())
    }

    /// The paths for which nothing could be proposed.
    fn note_passed_over(&mut self, project: &Project) {
        for spec in &project.catalog.specs {
            if !self.workspace.is_chosen(&spec.name) {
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
            specs.partition(|spec| self.workspace.is_chosen(&spec.name));

        for found in stale::by_overlay(&chosen, &others) {
            let name = relative(&found.overlay, &self.workspace.folder);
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
        let own_folder = spec.file.entry.folder.as_ref();
        let folder = own_folder.unwrap_or(&self.workspace.folder);
        let mut overlay = None;
        if spec.overlay.exists() || self.overlays.contains_key(&real_path(&spec.overlay)) {
            overlay = Some(relative(&spec.overlay, folder));
        }
        Listing {
            path: relative(&spec.file.path, folder),
            overlay,
            prefix: spec.file.entry.prefix.clone(),
        }
    }

    /// What a project file that exists must gain under `specs`, as one instruction for each spec.
    fn missing_listings(&self) -> Vec<String> {
        let mut missing = Vec::new();
        if self.workspace.is_new {
            return missing;
        }
        for spec in &self.workspace.specs {
            let listing = self.listing(spec);
            let entry = listing.in_braces();
            let specs = self.name_of_list(spec);
            match &listing.overlay {
                None if spec.is_listed() => {}
                None => missing.push(format!("To use the spec, list it under {specs}: {entry}")),
                Some(_) if spec.is_overlay_listed => {}
                // A whole entry to paste would lack the settings that this one has.
                Some(overlay) if spec.file.has_settings() => missing.push(format!(
                    "To use {overlay}, add it to the `overlays` of {} under {specs}.",
                    listing.path
                )),
                Some(_) => {
                    missing.push(format!(
                        "To use the overlay, list it under {specs}: {entry}"
                    ));
                }
            }
        }
        missing
    }

    /// The `specs` that a spec is listed under, with its file if that is an included one.
    fn name_of_list(&self, spec: &ChosenSpec) -> String {
        match &spec.file.entry.location {
            Some(entry) if entry.file.path != self.workspace.project_file => {
                format!("`specs` in {}", entry.file.name)
            }
            Some(_) | None => "`specs`".to_owned(),
        }
    }

    fn note_missing_listings(&mut self) {
        for instruction in self.missing_listings() {
            let note = format!("The project file was left as it is. {instruction}");
            self.notes.push(note);
        }
    }

    fn finish_without_picks(self) -> Plan {
        let name = self.workspace.project_file_name();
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
        if self.workspace.is_new {
            route_notes = outcome.new_route();
        } else {
            route_notes = outcome.existing_routes();
            route = outcome.likely_route().map(|route| route.name.as_str());
            if !outcome.missing_scopes().is_empty() || !self.missing_listings().is_empty() {
                steps.push(format!(
                    "edit {} as above",
                    self.workspace.project_file_name()
                ));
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
        if self.workspace.is_new {
            let listings: Vec<Listing> = self
                .workspace
                .specs
                .iter()
                .map(|spec| self.listing(spec))
                .collect();
            files.insert(
                self.workspace.project_file.clone(),
                project_file::text(&listings, scopes),
            );
            // Git keeps no empty folder.
            let accepted = self.workspace.project_file.with_file_name(ACCEPTED_FOLDER);
            if !accepted.exists() {
                files.insert(accepted.join(".gitkeep"), String::new());
            }
            self.notes
                .push(format!("Wrote {}.", self.workspace.project_file_name()));
        }
        Plan {
            files,
            notes: self.notes,
        }
    }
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
