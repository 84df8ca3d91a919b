//! Which shared schemas refer to which.
//!
//! In a large API, hundreds of tools reach the same thousands of schemas. Following these numbers
//! is far quicker than walking the schemas again for each tool.

use foldhash::HashSet;
use petgraph::graph::{DiGraph, NodeIndex};
use serde_json::Value;

use super::graph::{Definitions, reference};
use super::keyword::written_in;

/// A shared schema is *vast* if it leads to more than this many others, and so is any schema that
/// refers to it. In Microsoft Graph, 574 request bodies each lead to over 5,000.
const MAX_ORDINARY: usize = 1000;

pub(super) struct Links {
    /// For each definition, those that it refers to itself.
    targets: Vec<Vec<usize>>,
    /// Each group comes after those that it refers to.
    pub groups: Vec<Group>,
    /// For each definition, whether it is in a loop.
    is_recursive: Vec<bool>,
    /// For each definition.
    is_vast: Vec<bool>,
}

/// Definitions that all lead to each other, or one that is in no loop.
pub struct Group {
    pub definitions: Vec<usize>,
    pub is_loop: bool,
}

/// All definitions in groups, each after those that it leads to. `targets` is by definition.
pub fn groups(targets: &[Vec<usize>]) -> Vec<Group> {
    let mut graph: DiGraph<(), (), usize> = DiGraph::default();
    for _ in targets {
        graph.add_node(());
    }
    for (from, own_targets) in targets.iter().enumerate() {
        for &to in own_targets {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }

    let mut groups = Vec::new();
    for nodes in petgraph::algo::kosaraju_scc(&graph) {
        let is_loop = match nodes.as_slice() {
            [only] => graph.contains_edge(*only, *only),
            _ => true,
        };
        groups.push(Group {
            definitions: nodes.into_iter().map(NodeIndex::index).collect(),
            is_loop,
        });
    }
    groups
}

impl Links {
    fn of(definitions: &Definitions) -> Links {
        let all = definitions.all.iter();
        let targets: Vec<Vec<usize>> = all.map(|one| references_in(&one.schema)).collect();
        let groups = groups(&targets);

        let mut is_recursive = vec![false; targets.len()];
        let mut is_vast = vec![false; targets.len()];
        for group in &groups {
            let is_group_vast = leads_to_too_many(&group.definitions, &targets, &is_vast);
            for &index in &group.definitions {
                is_recursive[index] = group.is_loop;
                is_vast[index] = is_group_vast;
            }
        }
        Links {
            targets,
            groups,
            is_recursive,
            is_vast,
        }
    }
}

/// `is_vast` has the answer for each group that this one leads to.
fn leads_to_too_many(group: &[usize], targets: &[Vec<usize>], is_vast: &[bool]) -> bool {
    let mut reached = HashSet::default();
    let mut pending = group.to_vec();
    while let Some(index) = pending.pop() {
        if is_vast[index] || reached.len() > MAX_ORDINARY {
            return true;
        }
        if reached.insert(index) {
            pending.extend(&targets[index]);
        }
    }
    false
}

/// The definitions that are referred to anywhere in `root`, each once.
fn references_in(root: &Value) -> Vec<usize> {
    let mut found: Vec<usize> = written_in(root).filter_map(reference).collect();
    found.sort_unstable();
    found.dedup();
    found
}

impl Definitions {
    pub(super) fn links(&self) -> &Links {
        self.derived.links.get_or_init(|| Links::of(self))
    }

    /// The definitions that `root` leads to, directly or through others.
    pub fn reached_by(&self, root: &Value) -> HashSet<usize> {
        let mut reached = HashSet::default();
        let mut pending = references_in(root);
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(&self.links().targets[index]);
            }
        }
        reached
    }

    /// Whether `root` refers to a vast schema anywhere.
    pub fn is_vast(&self, root: &Value) -> bool {
        if self.all.len() <= MAX_ORDINARY {
            return false;
        }
        let mut referred = references_in(root).into_iter();
        referred.any(|index| self.links().is_vast[index])
    }

    /// Whether a definition leads back to itself.
    pub fn is_recursive(&self, index: usize) -> bool {
        self.links().is_recursive[index]
    }
}
