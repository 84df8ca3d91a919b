//! Joins schemas that were converted apart into one graph. Each referenced schema is converted once.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::convert::{Converter, FAULT};
use super::slips;
use crate::diagnostic::Diagnostic;
use crate::schema::{self, Definition, Definitions};
use crate::source::{Member, Node, NodeId, RefFault};

#[derive(Default)]
pub struct Linker<'a> {
    pub(super) definitions: Definitions,
    /// For each definition, the first reference that led to it.
    pub(super) origins: Vec<Member<'a>>,
    pub(super) faults: Vec<Diagnostic>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) has_read_only: bool,
    pub(super) texts: Vec<NodeId>,
    /// Where each referenced node ends up: a definition's index, or a fault's.
    targets: HashMap<NodeId, Result<usize, usize>>,
    queue: Vec<(usize, Node<'a>)>,
}

fn definition_name(node: Node<'_>) -> String {
    let stem = || {
        node.file()
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let name = node.key_or_self().as_str().map_or_else(stem, str::to_owned);
    let name: String = name
        .chars()
        .take(100)
        .map(|c| {
            if c.is_ascii_alphanumeric() || c == '-' {
                c
            } else {
                '_'
            }
        })
        .collect();
    if name.chars().any(|c| c != '_') {
        name
    } else {
        "Schema".to_owned()
    }
}

impl<'a> Linker<'a> {
    /// Takes over from `converter`, and points the schemas that it returned at the shared definitions and faults.
    pub fn link<'s>(
        &mut self,
        converter: Converter<'a>,
        schemas: impl IntoIterator<Item = &'s mut Value>,
    ) {
        self.has_read_only |= converter.has_read_only;
        self.texts.extend(converter.texts);
        self.warnings.extend(converter.warnings);
        if converter.references.is_empty() && converter.faults.is_empty() {
            return;
        }
        let first_fault = self.faults.len() as u64;
        self.faults.extend(converter.faults);
        let targets: Vec<Result<usize, usize>> = converter
            .references
            .into_iter()
            .map(|reference| self.refer(reference))
            .collect();
        let mut renumber = |schema: &mut Value| {
            if let Some(fault) = schema::get(schema, FAULT).and_then(Value::as_u64) {
                schema[FAULT] = (first_fault + fault).into();
            }
            match (
                schema::reference(schema).map(|index| targets[index]),
                schema,
            ) {
                (Some(Ok(index)), schema) => schema["$ref"] = index.into(),
                (Some(Err(fault)), Value::Object(keywords)) => {
                    keywords.shift_remove("$ref");
                    keywords.insert(FAULT.to_owned(), fault.into());
                }
                _ => {}
            }
        };
        schemas
            .into_iter()
            .for_each(|schema| schema::visit_mut(schema, &mut renumber));
    }

    /// Converts the definitions that were referred to. A queue keeps long chains off the stack.
    pub(super) fn drain(&mut self) {
        while let Some((index, node)) = self.queue.pop() {
            let mut converter = Converter::default();
            let mut schema = converter.schema(node);
            self.link(converter, [&mut schema]);
            self.definitions.all[index].schema = schema;
        }
    }

    /// Follows schemas that are nothing but a `$ref`, and gives the first that is more.
    fn refer(&mut self, first: Member<'a>) -> Result<usize, usize> {
        let mut passed: HashSet<NodeId> = HashSet::default();
        let mut reference = first;
        let outcome: Result<Result<usize, usize>, RefFault> = loop {
            let node = match reference.target() {
                Ok(node) => node,
                Err(fault) => break Err(fault),
            };
            if let Some(known) = self.targets.get(&node.id) {
                break Ok(*known);
            }
            if !passed.insert(node.id) {
                break Err(reference.circular());
            }
            if slips::is_collection(node) {
                break Err(reference.incomplete("a schema", node));
            }
            let Some(next) = node.member("$ref").filter(|_| node.members().len() == 1) else {
                self.queue.push((self.origins.len(), node));
                self.origins.push(reference);
                self.definitions.all.push(Definition {
                    name: definition_name(node),
                    schema: Value::Null,
                });
                break Ok(Ok(self.origins.len() - 1));
            };
            reference = next;
        };
        let outcome = outcome.unwrap_or_else(|fault| {
            self.faults.push(*fault);
            Err(self.faults.len() - 1)
        });
        self.targets
            .extend(passed.into_iter().map(|id| (id, outcome)));
        outcome
    }
}
