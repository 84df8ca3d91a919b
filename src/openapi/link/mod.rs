//! Joins schemas that were converted apart into one graph. Each shared schema is converted once.

mod families;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::choices::Choice;
use super::convert::{Converter, FAULT, Reference};
use super::family::{Families, Meaning};
use super::inheritance::Named;
use super::tags::{self, Tagging};
use super::{identifying, loops, read_only, recursive, slips};
use crate::diagnostic::Diagnostic;
use crate::schema::{self, Definition, Definitions};
use crate::source::{Member, Node, NodeId, RefFault, Spot};
use families::Expansion;

/// The longest name that a definition is given.
const MAX_NAME_LENGTH: usize = 100;

/// A schema is converted once for each `$recursiveAnchor` that leads to it, up to this many in all.
const MAX_UNDER_ANCHORS: usize = 100_000;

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
pub struct Faults {
    all: Vec<Diagnostic>,
    /// For each definition that has some written in it, their indices.
    in_definitions: HashMap<usize, Vec<usize>>,
}

impl Faults {
    fn new(all: Vec<Diagnostic>, definitions: &Definitions) -> Faults {
        let mut in_definitions = HashMap::default();
        if !all.is_empty() {
            for (index, definition) in definitions.all.iter().enumerate() {
                let own = faults_written_in(&definition.schema);
                if !own.is_empty() {
                    in_definitions.insert(index, own);
                }
            }
        }
        Faults {
            all,
            in_definitions,
        }
    }

    /// The faults in `root`, and in the schemas that it leads to.
    pub fn under(&self, definitions: &Definitions, root: &Value) -> Vec<Diagnostic> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let mut indices = BTreeSet::from_iter(faults_written_in(root));
        for definition in definitions.reached_by(root) {
            indices.extend(self.in_definitions.get(&definition).into_iter().flatten());
        }
        indices
            .into_iter()
            .filter_map(|index| self.all.get(index).cloned())
            .collect()
    }
}

fn faults_written_in(schema: &Value) -> Vec<usize> {
    schema::written_in(schema).filter_map(fault_index).collect()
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

/// A shared schema as the spec writes it, and how it was first reached.
#[derive(Clone, Copy)]
struct Source<'a> {
    node: Node<'a>,
    origin: Member<'a>,
    /// The `$recursiveAnchor` that is in force inside it.
    anchor: Option<Node<'a>>,
}

/// Tells one shared schema from another. Under another anchor, the same text means something else.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    node: NodeId,
    anchor: Option<NodeId>,
}

/// What is left to do for a definition.
enum Task<'a> {
    Convert,
    /// It stands for the definition `exact` together with the family of that.
    Expand {
        exact: usize,
        meaning: Meaning<'a>,
    },
}

/// Gathers the schemas that operations refer to, as [`Definitions`].
#[derive(Default)]
pub struct Linker<'a> {
    definitions: Definitions,
    /// By definition.
    sources: Vec<Source<'a>>,
    /// For each definition, all that refers to it.
    referrers: Vec<Vec<Referrer>>,
    faults: Vec<Diagnostic>,
    /// By what they are about.
    warnings: Vec<(Referrer, Vec<Diagnostic>)>,
    has_read_only: bool,
    texts: Vec<NodeId>,
    targets: HashMap<Identity, Target>,
    count_under_anchors: usize,
    named: Named<'a>,
    taggings: Vec<Tagging>,
    /// The mappings of discriminators whose keys are in `texts`.
    read_mappings: HashSet<NodeId>,
    /// For a definition, the one that a reference to it means. They differ in a family.
    meant: HashMap<usize, usize>,
    families: Families<'a>,
    expansions: HashMap<usize, Expansion>,
    /// The definitions that are yet to be converted. A queue keeps long chains off the stack.
    queue: Vec<(usize, Task<'a>)>,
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
        while let Some((index, task)) = self.queue.pop() {
            self.definitions.all[index].schema = match task {
                Task::Convert => self.convert_definition(index),
                Task::Expand { exact, meaning } => self.expand(index, exact, meaning),
            };
        }

        let mut warnings = Vec::new();
        for (about, findings) in std::mem::take(&mut self.warnings) {
            let users = match about {
                Referrer::Operation(spot) => HashSet::from_iter([spot]),
                Referrer::Definition(index) => self.users_of(index),
            };
            warnings.push(SharedWarnings { findings, users });
        }

        let mut origins: Vec<Member<'a>> = self.sources.iter().map(|it| it.origin).collect();
        loops::separate_inheritance(&mut self.definitions, &mut origins);
        let mut order = loops::refuse(&mut self.definitions, &origins, &mut self.faults);
        if self.has_read_only {
            identifying::offer(&mut self.definitions, &order, &mut roots);
            if self.definitions.all.len() > order.len() {
                order = loops::order(&self.definitions);
            }
            read_only::remove(&mut self.definitions, &order, &mut roots);
        }
        // Last, so that requiring a tag never offers one that is `readOnly`.
        if !self.taggings.is_empty() {
            tags::apply(&self.taggings, &mut self.definitions, &order, &mut roots);
        }

        self.texts.sort_unstable();
        self.texts.dedup();
        Converted {
            faults: Faults::new(self.faults, &self.definitions),
            definitions: self.definitions,
            warnings,
            texts: self.texts,
        }
    }

    fn convert_definition(&mut self, index: usize) -> Value {
        let Source { node, anchor, .. } = self.sources[index];
        let mut converter = Converter::of_shared(node, anchor);
        let mut schema = converter.schema(node);
        self.warn(Referrer::Definition(index), converter.take_warnings());
        self.take_over(Referrer::Definition(index), converter, [&mut schema]);
        schema
    }

    fn warn(&mut self, about: Referrer, warnings: Vec<Diagnostic>) {
        if !warnings.is_empty() {
            self.warnings.push((about, warnings));
        }
    }

    /// Moves a converter's references and faults to the linker's lists, and renumbers `schemas`.
    fn take_over<'s>(
        &mut self,
        referrer: Referrer,
        converter: Converter<'a>,
        schemas: impl IntoIterator<Item = &'s mut Value>,
    ) {
        self.has_read_only |= converter.has_read_only;
        self.texts.extend(&converter.texts);
        if !converter.has_indices() {
            return;
        }

        let first_fault = self.faults.len();
        self.faults.extend(converter.faults);

        let mut exact = self.inheriting_references(referrer);
        let first_tagging = self.taggings.len();
        let mut added_branches = Vec::new();
        for union in converter.unions {
            let choice = Choice::of_union(union.discriminator, &mut self.named);
            exact.extend(choice.remapped_references());
            added_branches.push(self.added_branches(referrer, &choice, union.anchor));
            self.add_tagging(referrer, choice);
        }

        let mut targets = Vec::new();
        for reference in converter.references {
            let mut target = self.target_of(reference);
            if !reference.is_exact && !exact.contains(&reference.origin.key.id) {
                target = self.with_family(target);
            }
            self.note_referrer(target, referrer);
            targets.push(target);
        }

        for root in schemas {
            schema::visit_mut(root, &mut |schema| {
                renumber(schema, first_fault, &targets);
                self.allow_overlap_in_family(schema);
                if let Some(index) = tags::index_in(schema) {
                    self.mark_union(schema, first_tagging + index, &added_branches[index]);
                }
            });
        }
    }

    fn note_referrer(&mut self, target: Target, referrer: Referrer) {
        if let Target::Definition(index) = target {
            self.referrers[index].push(referrer);
        }
    }

    fn target_of(&mut self, reference: Reference<'a>) -> Target {
        let mut passed = HashSet::default();
        let target = self.follow(reference, &mut passed).unwrap_or_else(|fault| {
            self.faults.push(*fault);
            Target::Fault(self.faults.len() - 1)
        });
        for identity in passed {
            self.targets.insert(identity, target);
        }
        target
    }

    /// Follows schemas that are nothing but a `$ref`, up to the first that is more.
    fn follow(
        &mut self,
        mut reference: Reference<'a>,
        passed: &mut HashSet<Identity>,
    ) -> Result<Target, RefFault> {
        loop {
            let origin = reference.origin;
            let node = match reference.target.take() {
                Some(node) => node,
                None => origin.target()?,
            };
            let anchor = recursive::anchor_inside(node, reference.anchor);
            let identity = Identity {
                node: node.id,
                anchor: anchor.map(|anchor| anchor.id),
            };
            if let Some(known) = self.targets.get(&identity) {
                return Ok(*known);
            }
            if !passed.insert(identity) {
                return Err(origin.circular());
            }
            if slips::is_collection(node) {
                return Err(origin.incomplete("a schema", node));
            }
            if let Some(next) = node.member("$ref")
                && node.members().len() == 1
            {
                reference.origin = next;
                continue;
            }

            self.count_under_anchors += usize::from(anchor.is_some());
            if anchor.is_some() && self.count_under_anchors > MAX_UNDER_ANCHORS {
                let cause = format!("anchors lead to more than {MAX_UNDER_ANCHORS} schemas");
                return Err(origin.unresolved(&cause, "use `$ref` in place of `$recursiveRef`"));
            }
            let source = Source {
                node,
                origin,
                anchor,
            };
            return Ok(Target::Definition(self.define(source, Task::Convert)));
        }
    }

    /// Gives a schema its index, and leaves the rest for later.
    fn define(&mut self, source: Source<'a>, task: Task<'a>) -> usize {
        let index = self.definitions.all.len();
        self.definitions.all.push(Definition {
            name: definition_name(source.node),
            schema: Value::Null,
            is_family: matches!(
                task,
                Task::Expand {
                    meaning: Meaning::Family(_),
                    ..
                }
            ),
        });
        self.sources.push(source);
        self.referrers.push(Vec::new());
        self.queue.push((index, task));
        index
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
