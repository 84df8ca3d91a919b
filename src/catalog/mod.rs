//! Each operation of each spec, as a tool or as the reasons why it is none.

mod arguments;
mod lower;
mod misplaced;
mod names;
mod probe;
mod read;
mod repeated;
mod rule;
mod unmatched;

use std::sync::Arc;

use serde_json::Value;

use crate::acc::{Declaration, Risk};
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::openapi::{Place, Security, SharedWarnings, Template};
use crate::schema::Definitions;
use crate::source::{NodeId, Spot, Tree};
#[cfg(feature = "gateway")]
pub use arguments::BodyFormat;
pub use arguments::{Argument, Arguments, Naming, without_x};
pub use lower::{SpecSource, load};
pub use names::clean;
pub use probe::probes;
pub use rule::{ApprovalRule, Outcome};

pub struct Spec {
    pub tree: Arc<Tree>,
    /// The overlay actions that are reported as `overlay-stale`.
    pub stale_actions: Vec<unmatched::ActionId>,
    /// The path from the project's folder.
    pub name: String,
    pub upstream: Option<String>,
    pub overlays: Vec<std::path::PathBuf>,
    /// Paths whose item, or one of whose operations, could not be read.
    pub unread_paths: Vec<String>,
    pub definitions: Definitions,
    /// Warnings about those definitions, which belong to each operation that uses them.
    pub shared_warnings: Vec<SharedWarnings>,
    /// The texts and values in schemas that a model may read.
    pub texts: Vec<NodeId>,
}

pub struct Operation {
    pub spec: Arc<Spec>,
    /// The tool's name, which it has even if it is no tool.
    pub name: String,
    pub id: Option<String>,
    pub method: String,
    pub path: String,
    /// The first is the one that clients use by default.
    pub servers: Vec<String>,
    pub at: Spot,
    pub block: Option<Spot>,
    pub declaration: Option<Declaration>,
    pub findings: Vec<Diagnostic>,
    interface: Option<Interface>,
    prefix: String,
}

/// What an enabled, sound operation offers.
pub struct Interface {
    pub description: String,
    pub summary: Option<String>,
    pub deprecated: Option<Spot>,
    pub risk: Risk,
    pub is_readonly: bool,
    pub arguments: Arguments,
    pub rules: Vec<ApprovalRule>,
    pub security: Security,
}

#[derive(Clone, Copy)]
pub struct Tool<'a> {
    pub operation: &'a Operation,
    pub declaration: &'a Declaration,
    pub interface: &'a Interface,
}

impl Operation {
    /// The only way to a tool, so that no fault can be overlooked.
    pub fn tool(&self) -> Option<Tool<'_>> {
        let declaration = self
            .declaration
            .as_ref()
            .filter(|declaration| declaration.is_enabled && self.faults().next().is_none())?;
        Some(Tool {
            operation: self,
            declaration,
            interface: self.interface.as_ref()?,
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

    /// The scope that the block names, even if the block is invalid. It is for advice, and exposes nothing.
    pub fn written_scope(&self) -> Option<&str> {
        self.scope().or_else(|| {
            self.spec
                .tree
                .value_at(self.block?)
                .layers()
                .ok()?
                .text_at("scope")
        })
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

    pub fn arguments(self) -> &'a Arguments {
        &self.interface.arguments
    }

    /// All or part of the tool's path, with the values of a call in it.
    pub fn fill_path(
        self,
        template: Template<'_>,
        inputs: &Value,
        encode: &dyn Fn(&str) -> String,
    ) -> String {
        template.fill(|name| {
            let argument = self.arguments().list.iter().find(|argument| {
                argument.place == Place::Path && argument.input.as_deref() == Some(name)
            });
            argument
                .and_then(|argument| {
                    Some(
                        argument
                            .style?
                            .text(name, inputs.get(&argument.name)?, encode),
                    )
                })
                .unwrap_or_default()
        })
    }
}

/// One spec's share of a catalog.
#[derive(Default)]
pub struct Loaded {
    /// None if it could not be read.
    spec: Option<Arc<Spec>>,
    operations: Vec<Operation>,
    findings: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Catalog {
    pub specs: Vec<Arc<Spec>>,
    /// Sorted by name.
    pub operations: Vec<Operation>,
    /// Findings that belong to no operation.
    pub findings: Vec<Diagnostic>,
}

impl Catalog {
    pub fn new(loaded: Vec<Loaded>) -> Catalog {
        let mut catalog = Catalog::default();
        for part in loaded {
            catalog.specs.extend(part.spec);
            // Operations are large, so the first spec's stay where they are.
            if catalog.operations.is_empty() {
                catalog.operations = part.operations;
            } else {
                catalog.operations.extend(part.operations);
            }
            catalog.findings.extend(part.findings);
        }
        names::assign(&mut catalog.operations);
        catalog.operations.sort_by_cached_key(|operation| {
            (
                operation.name.clone(),
                !operation.is_enabled(),
                operation.path.clone(),
                operation.method.clone(),
            )
        });
        catalog
    }

    pub fn tools(&self) -> impl Iterator<Item = Tool<'_>> {
        self.operations.iter().filter_map(Operation::tool)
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

    /// The first file that could not be read. With one, no answer about the project is complete.
    pub fn unreadable(&self) -> Option<&Diagnostic> {
        self.all_findings()
            .find(|finding| finding.rule == Rule::UnreadableDocument)
    }
}
