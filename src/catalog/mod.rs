//! Each operation of each spec, as a tool or as the reasons why it is none.

mod arguments;
mod contracts;
mod draft;
mod family_body;
mod files;
mod flattener;
mod lower;
mod misplaced;
mod names;
mod probe;
mod read;
mod repeated;
mod rule;
mod unmatched;
mod upstream;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use crate::acc::Declaration;
use crate::contract::{
    ApprovalRule, Argument, Arguments, Contract, Terms, Upstream, is_writing_method,
};
use crate::diagnostic::{Diagnostic, Location, Rule, Severity};
use crate::openapi::{Patterned, SharedWarnings, Template};
use crate::policy::{LintSettings, Pattern, Profile, Selector, Setting, SpecEntry};
use crate::schema::Definitions;
use crate::source::{NodeId, Spot, Tree};
use contracts::Parts;
pub use lower::load;
pub use names::clean;
pub use probe::{Tests, numbers_around, probes};
pub use rule::input_names;
pub use unmatched::StaleAction;
pub use upstream::Destination;

/// Fewer operations than this are not worth a thread.
const BATCH: usize = 64;

/// A spec to load, and what the project file says of it.
pub struct SpecSource {
    pub path: PathBuf,
    pub name: String,
    /// The folder that no reference may leave.
    pub root: PathBuf,
    pub overlays: Vec<Setting<PathBuf>>,
    pub entry: SpecEntry,
    /// `gateway.upstream`, where its calls go unless the entry has an upstream of its own.
    pub shared_upstream: Option<Upstream>,
}

/// One OpenAPI document, with its overlays applied.
pub struct Spec {
    pub tree: Arc<Tree>,
    /// The overlay actions that are reported as `overlay-stale`.
    pub stale_actions: Vec<StaleAction>,
    /// The path from the project's folder.
    pub name: String,
    /// Its own upstream, as written.
    pub upstream: Option<Upstream>,
    pub destination: Destination,
    /// All that it may declare. With none, it may declare any scope.
    pub scopes: Option<Vec<Pattern>>,
    pub overlays: Vec<PathBuf>,
    /// Paths whose item, or one of whose operations, could not be read.
    pub unread_paths: Vec<String>,
    /// Where those faults are.
    pub unread_path_faults: Vec<Location>,
    pub definitions: Arc<Definitions>,
    /// Warnings about those definitions, which belong to each operation that uses them.
    pub shared_warnings: Vec<SharedWarnings>,
    /// The texts and values in schemas that a model may read.
    pub texts: Vec<NodeId>,
}

/// One method on one path, whether or not it is a tool. Its large parts are boxed, since lists of
/// many thousands are copied and sorted.
pub struct Operation {
    pub spec: Arc<Spec>,
    /// The tool's name, which it has even if it is no tool.
    pub name: String,
    pub id: Option<String>,
    pub method: String,
    pub path: String,
    /// None unless a parameter's pattern demands slashes.
    patterned: Option<Patterned>,
    /// The first is the one that clients use by default.
    pub servers: Vec<String>,
    pub at: Spot,
    pub block: Option<Spot>,
    pub declaration: Option<Box<Declaration>>,
    pub findings: Vec<Diagnostic>,
    interface: Option<Interface>,
    contract: Option<Box<Contract>>,
    prefix: String,
}

/// What a spec says of a tool beyond its contract, for lint and reports.
pub struct Interface {
    pub summary: Option<String>,
    pub deprecated: Option<Spot>,
    /// Where each argument is declared, in the order of the contract's list.
    argument_spots: Vec<Spot>,
    /// Properties that the spec describes inside a body which is passed as one string, as XML is.
    pub opaque_fields: Vec<String>,
}

/// An operation that is enabled and has no fault.
#[derive(Clone, Copy)]
pub struct Tool<'a> {
    pub operation: &'a Operation,
    pub declaration: &'a Declaration,
    pub interface: &'a Interface,
    /// As on a route that has no rules, binds nothing and leaves the subject optional.
    pub contract: &'a Contract,
}

impl Operation {
    /// The only way to a tool, so that no fault can be overlooked.
    pub fn tool(&self) -> Option<Tool<'_>> {
        if !self.is_enabled() || self.faults().next().is_some() {
            return None;
        }
        Some(Tool {
            operation: self,
            declaration: self.declaration.as_ref()?,
            interface: self.interface.as_ref()?,
            contract: self.contract.as_ref()?,
        })
    }

    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().filter(|finding| finding.hides())
    }

    pub fn scope(&self) -> Option<&str> {
        self.declaration
            .as_ref()
            .map(|declaration| declaration.scope.as_str())
    }

    /// The scope that the block names, even if the block is invalid. It is for advice, and exposes
    /// nothing.
    pub fn written_scope(&self) -> Option<&str> {
        if let Some(scope) = self.scope() {
            return Some(scope);
        }
        let block = self.spec.tree.value_at(self.block?);
        block.layers().ok()?.text_at("scope")
    }

    /// What selectors pick it by; none without a valid block.
    pub fn profile(&self) -> Option<Profile<'_>> {
        let declaration = self.declaration.as_ref()?;
        let is_get = self.method == "GET";
        Some(Profile {
            name: &self.name,
            scope: &declaration.scope,
            method: &self.method,
            risk: declaration.effective_risk(is_get),
            writes: is_writing_method(&self.method) || !declaration.is_readonly(is_get),
        })
    }

    pub fn is_picked_by(&self, selector: &Selector) -> bool {
        self.profile().is_some_and(|own| selector.picks(&own))
    }

    pub fn is_enabled(&self) -> bool {
        self.declaration
            .as_ref()
            .is_some_and(|declaration| declaration.is_enabled)
    }

    pub fn location(&self) -> Location {
        self.spec.tree.locate(self.at)
    }

    /// Where a field of the block is, or else the block, or else the operation.
    pub fn locate(&self, field: &str) -> Location {
        let spot = self
            .declaration
            .as_ref()
            .and_then(|declaration| declaration.spot(field));
        self.spec
            .tree
            .locate(spot.or(self.block).unwrap_or(self.at))
    }

    /// The method and path, with the names of placeholders left out.
    pub fn endpoint(&self) -> String {
        format!("{} {}", self.method, Template(&self.path).shape())
    }

    /// Its `servers`, each once, less the empty one of a spec that names none.
    #[cfg(feature = "gateway")]
    pub fn server_urls(&self) -> impl Iterator<Item = &String> {
        let all = self.servers.iter();
        all.filter(|url| !url.is_empty() && !url.ends_with(crate::openapi::DEFAULT_SERVER_MARK))
    }

    /// The block as written, with references followed; null if there is none.
    pub fn written_block(&self) -> Value {
        match self.block {
            Some(block) => crate::acc::as_written(self.spec.tree.value_at(block)),
            None => Value::Null,
        }
    }

    /// The operation's `x-` fields other than the block.
    pub fn extensions(&self) -> serde_json::Map<String, Value> {
        let mut members = self
            .spec
            .tree
            .value_at(self.at)
            .layers()
            .map(|fields| fields.members())
            .unwrap_or_default();
        members.retain(|member| member.name.starts_with("x-") && member.name != crate::acc::KEY);
        members.sort_by_key(|member| member.name);
        members
            .into_iter()
            .map(|member| (member.name.to_owned(), member.value.to_sorted_json()))
            .collect()
    }
}

impl<'a> Tool<'a> {
    pub fn name(self) -> &'a str {
        &self.operation.name
    }

    pub fn definitions(self) -> &'a Definitions {
        &self.operation.spec.definitions
    }

    pub fn terms(self) -> &'a Terms {
        &self.contract.terms
    }

    pub fn arguments(self) -> &'a Arguments {
        &self.terms().arguments
    }

    /// The approval rules, in the order of the block's conditions.
    pub fn rules(self) -> &'a [ApprovalRule] {
        &self.terms().approval.rules
    }

    /// Where an argument is declared.
    pub fn locate_argument(self, argument: &Argument) -> Location {
        let mut list = self.arguments().list.iter();
        let index = list.position(|own| own.name == argument.name);
        let spot = index.and_then(|index| self.interface.argument_spots.get(index));
        let tree = &self.operation.spec.tree;
        tree.locate(spot.copied().unwrap_or(self.operation.at))
    }
}

/// One spec's share of a catalog.
#[derive(Default)]
pub struct Loaded {
    /// None if it could not be read.
    spec: Option<Arc<Spec>>,
    operations: Vec<Operation>,
    /// For each of those operations, what its contract will be made of.
    parts: Vec<Option<Box<Parts>>>,
    findings: Vec<Diagnostic>,
}

impl Loaded {
    /// An overlay action that matched nothing may have been a safeguard for any operation here.
    fn hide_if_overlay_unmatched(&mut self, settings: &LintSettings) {
        let is_error = settings.is_error_everywhere(Rule::OverlayUnmatched);
        let mut first = None;
        for finding in &mut self.findings {
            if finding.rule != Rule::OverlayUnmatched {
                continue;
            }
            if is_error {
                first.get_or_insert_with(|| finding.clone());
            } else {
                finding.severity = Severity::Warning;
            }
        }
        for operation in &mut self.operations {
            if operation.is_enabled() {
                operation.findings.extend(first.clone());
            }
        }
    }
}

/// Every operation of every spec of a project.
#[derive(Default)]
pub struct Catalog {
    pub specs: Vec<Arc<Spec>>,
    /// Sorted by name.
    pub operations: Vec<Operation>,
    /// Findings that belong to no operation.
    pub findings: Vec<Diagnostic>,
}

impl Catalog {
    pub fn new(loaded: Vec<Loaded>, settings: &LintSettings) -> Catalog {
        let mut catalog = Catalog::default();
        let mut parts = Vec::new();
        for mut share in loaded {
            share.hide_if_overlay_unmatched(settings);
            catalog.specs.extend(share.spec);
            // Operations are large, so the first spec's stay where they are.
            if catalog.operations.is_empty() {
                catalog.operations = share.operations;
            } else {
                catalog.operations.extend(share.operations);
            }
            parts.extend(share.parts);
            catalog.findings.extend(share.findings);
        }

        names::assign(&mut catalog.operations);
        let directories = upstream::directories(&catalog.specs, &catalog.operations);
        contracts::attach(&mut catalog.operations, parts, &directories);

        catalog.operations.par_sort_by(|a, b| {
            let by_name = a.name.cmp(&b.name);
            by_name
                .then_with(|| b.is_enabled().cmp(&a.is_enabled()))
                .then_with(|| (&a.path, &a.method).cmp(&(&b.path, &b.method)))
        });
        catalog
    }

    pub fn tools(&self) -> impl Iterator<Item = Tool<'_>> {
        self.operations.iter().filter_map(Operation::tool)
    }

    /// The operations that `selector` picks, enabled or not.
    pub fn picked_by(&self, selector: &Selector) -> impl Iterator<Item = &Operation> {
        let operations = self.operations.iter();
        operations.filter(|operation| operation.is_picked_by(selector))
    }

    /// The operation with this tool name; an enabled one, if several share it.
    pub fn find(&self, name: &str) -> Option<&Operation> {
        let first = self
            .operations
            .partition_point(|operation| operation.name.as_str() < name);
        self.operations
            .get(first)
            .filter(|operation| operation.name == name)
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Diagnostic> {
        let shared = self.specs.iter().flat_map(|spec| &spec.shared_warnings);
        let own = self.operations.iter().flat_map(|one| &one.findings);
        self.findings
            .iter()
            .chain(shared.flat_map(|warnings| &warnings.findings))
            .chain(own)
    }

    /// Each shared schema's warnings, with the operations that use that schema.
    pub fn shared_warnings(&self) -> impl Iterator<Item = (&[Diagnostic], Vec<&Operation>)> {
        self.specs.iter().flat_map(move |spec| {
            spec.shared_warnings.iter().map(move |warnings| {
                let users = self.operations.iter().filter(|operation| {
                    Arc::ptr_eq(&operation.spec, spec) && warnings.users.contains(&operation.at)
                });
                (warnings.findings.as_slice(), users.collect())
            })
        })
    }

    fn all_unreadable(&self) -> impl Iterator<Item = &Diagnostic> {
        let all = self.all_findings();
        all.filter(|finding| finding.rule == Rule::UnreadableDocument)
    }

    /// The first thing that could not be read. With one, no answer about the project is complete.
    pub fn unreadable(&self) -> Option<&Diagnostic> {
        self.all_unreadable().next()
    }

    /// The same, but passing over path items and operations, whose paths are at least known.
    pub fn unreadable_beyond_paths(&self) -> Option<&Diagnostic> {
        self.all_unreadable().find(|finding| {
            let mut in_paths = self.specs.iter().flat_map(|spec| &spec.unread_path_faults);
            !in_paths.any(|at| {
                Arc::ptr_eq(&at.file, &finding.location.file) && at.span == finding.location.span
            })
        })
    }
}
