//! A mapping read together with what its `$ref` leads to.

use foldhash::HashSet;

use super::node::{Member, Node};
use super::reference::RefFault;
use super::tree::MAX_DEPTH;

/// A mapping and those that its `$ref` leads to. A key beside a `$ref` wins over the target's.
#[derive(Clone)]
pub struct Layers<'a> {
    top: Node<'a>,
    below: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn layers(self) -> Result<Layers<'a>, RefFault> {
        let mut below: Vec<Node<'a>> = Vec::new();
        while let Some(reference) = below.last().unwrap_or(&self).member("$ref") {
            let target = reference.target()?;
            if target.id == self.id || below.iter().any(|layer| layer.id == target.id) {
                return Err(reference.circular());
            }
            if below.len() >= MAX_DEPTH {
                return Err(reference.unresolved(
                    &format!("it ends a chain of more than {MAX_DEPTH} references"),
                    "refer to the definition itself",
                ));
            }
            below.push(target);
        }
        Ok(Layers { top: self, below })
    }
}

impl<'a> Layers<'a> {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> + Clone {
        std::iter::once(self.top).chain(self.below.iter().copied())
    }

    /// The node at the end of the references.
    pub fn last(&self) -> Node<'a> {
        *self.below.last().unwrap_or(&self.top)
    }

    pub fn member(&self, name: &str) -> Option<Member<'a>> {
        self.nodes().find_map(|layer| layer.member(name))
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.nodes().find_map(|layer| layer.get(name))
    }

    /// The values that any layer gives a key, from the top down.
    pub fn all(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.nodes()
            .filter_map(move |layer| layer.get(name))
            .filter(|value| !value.is_null())
    }

    pub fn text_at(&self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_text()
    }

    pub fn is_true_at(&self, name: &str) -> bool {
        self.get(name).and_then(Node::as_bool) == Some(true)
    }

    /// The winning member for each key but `$ref`.
    pub fn members(&self) -> Vec<Member<'a>> {
        if self.below.is_empty() {
            return self.top.members().collect();
        }
        let mut seen: HashSet<&str> = HashSet::from_iter(["$ref"]);
        let mut winners: Vec<Member<'a>> = Vec::new();
        for member in self.nodes().flat_map(Node::members) {
            if seen.insert(member.name) {
                winners.push(member);
            }
        }
        winners
    }
}
