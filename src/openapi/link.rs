//! Joins schemas that were converted apart into one graph. Each shared schema is converted once.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::convert::{Converter, FAULT};
use super::{loops, read_only, slips};
use crate::diagnostic::Diagnostic;
use crate::schema::{self, Definition, Definitions};
use crate::source::{Member, Node, NodeId, RefFault, Spot};

/// The longest name that a definition is given.
const MAX_NAME_LENGTH: usize = 100;

/// The shared schemas of one spec, and what was found in them.
pub struct Converted {
    pub definitions: Definitions,
    pub faults: Faults,
    pub warnings: Vec<SharedWarnings>,
    /// Every text and value that was copied for the model to read.
    pub texts: Vec<NodeId>,
}

/// The warnings about one shared schema, kept once however many operations use it.
pub struct SharedWarnings {
    pub findings: Vec<Diagnostic>,
    /// Where the operations are whose inputs lead to the schema.
    pub users: HashSet<Spot>,
}

/// What could not be converted. It counts only against the operations that need it.
pub struct Faults(Vec<Diagnostic>);

impl Faults {
    /// The faults in `root`, and in the schemas that it leads to.
    pub fn under(&self, definitions: &Definitions, root: &Value) -> Vec<Diagnostic> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let reached = definitions.reachable(root);
        let indices: BTreeSet<usize> = reached.into_iter().filter_map(fault_index).collect();
        indices
            .into_iter()
            .filter_map(|index| self.0.get(index).cloned())
            .collect()
    }
}

/// Where a reference ends up, as an index into the linker's definitions or its faults.
#[derive(Clone, Copy)]
enum Target {
    Definition(usize),
    Fault(usize),
}

/// What a reference is written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Referrer {
    Operation(Spot),
    Definition(usize),
}

/// Gathers the schemas that operations refer to, as [`Definitions`].
#[derive(Default)]
pub struct Linker<'a> {
    definitions: Definitions,
    /// For each definition, the first reference that led to it.
    origins: Vec<Member<'a>>,
    /// For each definition, all that refers to it.
    referrers: Vec<Vec<Referrer>>,
    faults: Vec<Diagnostic>,
    /// By the index of the definition that they are about.
    warnings: Vec<(usize, Vec<Diagnostic>)>,
    has_read_only: bool,
    texts: Vec<NodeId>,
    targets: HashMap<NodeId, Target>,
    /// The definitions that are yet to be converted. A queue keeps long chains off the stack.
    queue: Vec<(usize, Node<'a>)>,
}

impl<'a> Linker<'a> {
    /// Points the schemas that `converter` made for an operation at the shared definitions.
    pub fn link<'s>(
        &mut self,
        operation: Spot,
        converter: Converter<'a>,
        schemas: impl IntoIterator<Item = &'s mut Value>,
    ) {
        self.take_over(Referrer::Operation(operation), converter, schemas);
    }

    /// Completes the definitions, and with them `roots`: all the schemas that were linked.
    pub fn finish(mut self, mut roots: Vec<&mut Value>) -> Converted {
        while let Some((index, node)) = self.queue.pop() {
            self.convert_definition(index, node);
        }

        let mut warnings = Vec::new();
        for (index, findings) in std::mem::take(&mut self.warnings) {
            let users = self.users_of(index);
            warnings.push(SharedWarnings { findings, users });
        }

        loops::separate_inheritance(&mut self.definitions, &mut self.origins);
        let order = loops::refuse(&mut self.definitions, &self.origins, &mut self.faults);
        if self.has_read_only {
            read_only::remove(&mut self.definitions, &order, &mut roots);
        }

        self.texts.sort_unstable();
        self.texts.dedup();
        Converted {
            definitions: self.definitions,
            faults: Faults(self.faults),
            warnings,
            texts: self.texts,
        }
    }

    fn convert_definition(&mut self, index: usize, node: Node<'a>) {
        let mut converter = Converter::default();
        let mut schema = converter.schema(node);
        let warnings = converter.take_warnings();
        if !warnings.is_empty() {
            self.warnings.push((index, warnings));
        }
        self.take_over(Referrer::Definition(index), converter, [&mut schema]);
        self.definitions.all[index].schema = schema;
    }

    /// Moves a converter's references and faults to the linker's lists, and renumbers `schemas`.
    fn take_over<'s>(
        &mut self,
        referrer: Referrer,
        converter: Converter<'a>,
        schemas: impl IntoIterator<Item = &'s mut Value>,
    ) {
        self.has_read_only |= converter.has_read_only;
        self.texts.extend(converter.texts);
        if converter.references.is_empty() && converter.faults.is_empty() {
            return;
        }

        let first_fault = self.faults.len();
        self.faults.extend(converter.faults);

        let mut targets = Vec::new();
        for reference in converter.references {
            let target = self.target_of(reference);
            if let Target::Definition(index) = target {
                self.referrers[index].push(referrer);
            }
            targets.push(target);
        }

        for root in schemas {
            schema::visit_mut(root, &mut |schema| renumber(schema, first_fault, &targets));
        }
    }

    fn target_of(&mut self, reference: Member<'a>) -> Target {
        let mut passed = HashSet::default();
        let target = self.follow(reference, &mut passed).unwrap_or_else(|fault| {
            self.faults.push(*fault);
            Target::Fault(self.faults.len() - 1)
        });
        for id in passed {
            self.targets.insert(id, target);
        }
        target
    }

    /// Follows schemas that are nothing but a `$ref`, up to the first that is more.
    fn follow(
        &mut self,
        mut reference: Member<'a>,
        passed: &mut HashSet<NodeId>,
    ) -> Result<Target, RefFault> {
        loop {
            let node = reference.target()?;
            if let Some(known) = self.targets.get(&node.id) {
                return Ok(*known);
            }
            if !passed.insert(node.id) {
                return Err(reference.circular());
            }
            if slips::is_collection(node) {
                return Err(reference.incomplete("a schema", node));
            }
            match node.member("$ref") {
                Some(next) if node.members().len() == 1 => reference = next,
                _ => return Ok(self.define(node, reference)),
            }
        }
    }

    /// Gives a schema its index, and leaves converting it for later.
    fn define(&mut self, node: Node<'a>, origin: Member<'a>) -> Target {
        let index = self.definitions.all.len();
        self.definitions.all.push(Definition {
            name: definition_name(node),
            schema: Value::Null,
        });
        self.origins.push(origin);
        self.referrers.push(Vec::new());
        self.queue.push((index, node));
        Target::Definition(index)
    }

    /// The operations that refer to a definition, directly or through others.
    fn users_of(&self, definition: usize) -> HashSet<Spot> {
        let mut users = HashSet::default();
        let mut seen: HashSet<usize> = HashSet::default();
        let mut stack = vec![definition];
        while let Some(index) = stack.pop() {
            for &referrer in &self.referrers[index] {
                match referrer {
                    Referrer::Operation(spot) => _ = users.insert(spot),
                    Referrer::Definition(outer) if seen.insert(outer) => stack.push(outer),
                    Referrer::Definition(_) => {}
                }
            }
        }
        users
    }
}

fn fault_index(schema: &Value) -> Option<usize> {
    usize::try_from(schema::get(schema, FAULT)?.as_u64()?).ok()
}

/// Turns one schema's indices into a converter's lists into indices into the linker's.
fn renumber(schema: &mut Value, first_fault: usize, targets: &[Target]) {
    if let Some(fault) = fault_index(schema) {
        schema[FAULT] = (first_fault + fault).into();
    }
    if let Some(reference) = schema::reference(schema)
        && let Value::Object(keywords) = schema
    {
        match targets[reference] {
            Target::Definition(index) => keywords["$ref"] = index.into(),
            Target::Fault(index) => {
                keywords.shift_remove("$ref");
                keywords.insert(FAULT.to_owned(), index.into());
            }
        }
    }
}

/// A schema's key, or else its file's name, in characters that a `$ref` can hold as they are.
fn definition_name(node: Node<'_>) -> String {
    let written = match node.key_or_self().as_str() {
        Some(key) => key.into(),
        None => node
            .file()
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy(),
    };
    let mut name = String::new();
    for c in written.chars().take(MAX_NAME_LENGTH) {
        let is_plain = c.is_ascii_alphanumeric() || c == '-';
        name.push(if is_plain { c } else { '_' });
    }
    if name.chars().all(|c| c == '_') {
        return "Schema".to_owned();
    }
    name
}
