//! Whole-graph steps after conversion: loops are cut, `readOnly` properties go, and faults are traced.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;
use serde_json::Value;

use super::Linker;
use super::convert::{FAULT, stand_in};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{
    self, Definition, Definitions, FORBIDDEN, Role, Types, children, children_mut, list, names,
    reference,
};
use crate::source::{MAX_DEPTH, NodeId};

/// How many definitions may be copied to take one `readOnly` property out of one schema.
const MAX_COPIES: usize = 1000;
/// How many references one value may be checked against. Shared ones count each time, as they do for a validator.
const MAX_APPLIED: usize = 10_000;

pub struct Converted {
    pub definitions: Definitions,
    pub faults: Faults,
    pub warnings: Vec<Diagnostic>,
    /// Every text and value that was copied for the model to read.
    pub texts: Vec<NodeId>,
}

/// What could not be converted. It counts only against the operations that need it.
pub struct Faults(Vec<Diagnostic>);

impl Faults {
    pub fn under(&self, definitions: &Definitions, root: &Value) -> Vec<Diagnostic> {
        let reached = if self.0.is_empty() {
            Vec::new()
        } else {
            definitions.reachable(root)
        };
        let indices: BTreeSet<u64> = reached
            .into_iter()
            .filter_map(|schema| schema.get(FAULT)?.as_u64())
            .collect();
        indices
            .into_iter()
            .filter_map(|index| self.0.get(index as usize).cloned())
            .collect()
    }
}

fn applies_to_same_value(role: Role) -> bool {
    matches!(role, Role::Describes | Role::Tests)
}

/// The definitions that `schema` applies to the same value, each with how deep in `schema` its reference is.
fn applied(schema: &Value, depth: usize, found: &mut Vec<(usize, usize)>) {
    found.extend(reference(schema).map(|index| (index, depth)));
    children(schema)
        .filter(|(_, role, _)| applies_to_same_value(*role))
        .for_each(|(.., child)| applied(child, depth + 1, found));
}

fn applied_by(schema: &Value) -> Vec<(usize, usize)> {
    let mut found: Vec<(usize, usize)> = Vec::new();
    applied(schema, 1, &mut found);
    found
}

/// Groups of definitions that apply each other, those that others depend on first, and whether each is a loop.
fn components(definitions: &Definitions) -> Vec<(Vec<usize>, bool)> {
    let mut graph: DiGraph<(), (), usize> = DiGraph::default();
    definitions.all.iter().for_each(|_| _ = graph.add_node(()));
    for (from, definition) in definitions.all.iter().enumerate() {
        graph.extend_with_edges(
            applied_by(&definition.schema)
                .into_iter()
                .map(|(to, _)| (from, to)),
        );
    }
    let describe = |group: Vec<NodeIndex<usize>>| {
        let is_loop = group.len() > 1 || group.iter().any(|&only| graph.contains_edge(only, only));
        (group.into_iter().map(NodeIndex::index).collect(), is_loop)
    };
    petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .map(describe)
        .collect()
}

/// Points each reference that `schema` inherits through, as opposed to a union's branch, at its stand-in.
fn redirect(schema: &mut Value, is_inherited: bool, stand_ins: &HashMap<usize, usize>) {
    if let Some(stand_in) = reference(schema)
        .filter(|_| is_inherited)
        .and_then(|index| stand_ins.get(&index))
    {
        schema["$ref"] = (*stand_in).into();
    }
    for (name, _, child) in children_mut(schema).filter(|(_, role, _)| applies_to_same_value(*role))
    {
        redirect(child, name == "allOf", stand_ins);
    }
}

fn drop_looping_unions(schema: &mut Value, group: &HashMap<usize, usize>) {
    for union in ["anyOf", "oneOf"] {
        let loops = list(schema, union)
            .iter()
            .flat_map(applied_by)
            .any(|(index, _)| group.contains_key(&index));
        if let Some(keywords) = schema.as_object_mut().filter(|_| loops) {
            keywords.shift_remove(union);
        }
    }
    children_mut(schema)
        .filter(|(name, ..)| *name == "allOf")
        .for_each(|(.., part)| drop_looping_unions(part, group));
}

fn is_read_only(schema: &Value, by_definition: &[bool]) -> bool {
    let every_branch = |union: &str| {
        let mut branches = list(schema, union)
            .iter()
            .filter(|branch| Types::declared(branch) != Types::NULL)
            .peekable();
        branches.peek().is_some() && branches.all(|branch| is_read_only(branch, by_definition))
    };
    schema::get(schema, "readOnly").is_some()
        || reference(schema).is_some_and(|index| by_definition[index])
        || list(schema, "allOf")
            .iter()
            .any(|part| is_read_only(part, by_definition))
        || every_branch("anyOf")
        || every_branch("oneOf")
}

impl Linker<'_> {
    /// Completes the definitions, and with them `roots`: all the schemas that were linked.
    pub fn finish(mut self, mut roots: Vec<&mut Value>) -> Converted {
        self.drain();
        self.separate_inheritance();
        let order = self.refuse_loops();
        if self.has_read_only {
            self.remove_read_only(&order, &mut roots);
        }
        self.texts.sort_unstable();
        self.texts.dedup();
        Converted {
            definitions: self.definitions,
            faults: Faults(self.faults),
            warnings: self.warnings,
            texts: self.texts,
        }
    }

    /// `Pet: oneOf [Cat]` with `Cat: allOf [Pet]` is common, and no validator can finish it. What `Cat` inherits is
    /// `Pet` without the union, so it gets a copy of that.
    fn separate_inheritance(&mut self) {
        for (group, _) in components(&self.definitions)
            .into_iter()
            .filter(|(_, is_loop)| *is_loop)
        {
            let stand_ins: HashMap<usize, usize> =
                group.iter().copied().zip(self.origins.len()..).collect();
            for &index in &group {
                let Definition { name, schema } = &mut self.definitions.all[index];
                let mut base = Definition {
                    name: format!("{name}Base"),
                    schema: schema.clone(),
                };
                drop_looping_unions(&mut base.schema, &stand_ins);
                redirect(&mut base.schema, true, &stand_ins);
                redirect(schema, true, &stand_ins);
                self.definitions.all.push(base);
                self.origins.push(self.origins[index]);
            }
        }
    }

    /// Turns remaining loops, and chains too long to walk, into faults. Gives the definitions, dependencies first.
    fn refuse_loops(&mut self) -> Vec<usize> {
        // For each definition: how deep, and how many, the schemas are that it applies to one value.
        let mut extents: Vec<(usize, usize)> = vec![(0, 1); self.origins.len()];
        let mut order: Vec<usize> = Vec::new();
        for (group, is_loop) in components(&self.definitions) {
            for index in group {
                let below = applied_by(&self.definitions.all[index].schema).into_iter();
                let (height, size) = below.fold((0, 1), |(height, size), (to, depth)| {
                    (height.max(extents[to].0 + depth), size + extents[to].1)
                });
                let origin = self.origins[index];
                let past_limit = |message: String| {
                    Diagnostic::new(
                        Rule::InsufficientSchema,
                        origin.location(),
                        message,
                        "flatten its `allOf`, `anyOf` and `oneOf`",
                    )
                };
                let fault = if is_loop {
                    *origin.circular()
                } else if height > MAX_DEPTH {
                    past_limit(format!(
                        "this schema builds on a chain of more than {MAX_DEPTH} others"
                    ))
                } else if size > MAX_APPLIED {
                    past_limit(format!(
                        "this schema applies more than {MAX_APPLIED} others to one value"
                    ))
                } else {
                    extents[index] = (height, size);
                    order.push(index);
                    continue;
                };
                self.definitions.all[index].schema = stand_in(&mut self.faults, fault);
                order.push(index);
            }
        }
        order
    }

    fn remove_read_only(&mut self, order: &[usize], roots: &mut [&mut Value]) {
        let mut flags: Vec<bool> = vec![false; order.len()];
        for &index in order {
            flags[index] = is_read_only(&self.definitions.all[index].schema, &flags);
        }
        let definitions = self
            .definitions
            .all
            .par_iter_mut()
            .map(|definition| &mut definition.schema);
        definitions
            .chain(roots.par_iter_mut().map(|root| &mut **root))
            .for_each(|schema| {
                schema::visit_mut(schema, &mut |schema| {
                    let read_only = schema::properties(schema)
                        .filter(|(_, property)| is_read_only(property, &flags));
                    let read_only: Vec<String> = read_only.map(|(name, _)| name.clone()).collect();
                    if let Some(keywords) = schema.as_object_mut() {
                        read_only
                            .iter()
                            .for_each(|name| schema::remove_property(keywords, name));
                    }
                });
            });
        for &index in order {
            let mut schema = self.definitions.all[index].schema.clone();
            spread_forbidden(&self.definitions, &mut schema);
            self.definitions.all[index].schema = schema;
        }
        roots
            .par_iter_mut()
            .for_each(|root| spread_forbidden(&self.definitions, root));
    }
}

/// A property that one part of an `allOf` marks `readOnly` must also leave the parts that require or describe it.
fn spread_forbidden(definitions: &Definitions, schema: &mut Value) {
    schema::visit_mut(schema, &mut |schema| {
        if ["$ref", "allOf", "anyOf", "oneOf"]
            .iter()
            .all(|name| schema::get(schema, name).is_none())
        {
            return;
        }
        let parts = definitions.conjuncts(&[schema]);
        let forbidden: BTreeSet<String> = parts
            .into_iter()
            .flat_map(|part| names(part, FORBIDDEN))
            .map(str::to_owned)
            .collect();
        for name in forbidden {
            if !definitions.forbid(schema, &[name], &mut { MAX_COPIES }) {
                *schema = Value::Bool(false);
            }
        }
    });
}
