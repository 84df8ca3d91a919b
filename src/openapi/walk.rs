//! A walk over schemas that have not been converted.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::by_name;
use crate::schema::{self, Form};
use crate::source::{Member, Node, NodeId};

/// Schemas as the spec writes them, and those that they lead to, each once and the nearest first.
pub(super) struct Walk<'a> {
    queue: VecDeque<Node<'a>>,
    seen: HashSet<NodeId>,
    /// Which keywords to enter. `$ref` is always followed.
    follows: fn(&str) -> bool,
}

impl<'a> Walk<'a> {
    pub fn new(roots: &[Node<'a>], follows: fn(&str) -> bool) -> Walk<'a> {
        Walk {
            queue: roots.iter().copied().collect(),
            seen: HashSet::default(),
            follows,
        }
    }

    pub fn all(roots: &[Node<'a>]) -> Walk<'a> {
        Walk::new(roots, |_| true)
    }

    /// The schemas that a value must all satisfy.
    pub fn conjuncts(roots: &[Node<'a>]) -> Walk<'a> {
        Walk::new(roots, |keyword| keyword == "allOf")
    }

    fn enter(&mut self, member: Member<'a>) {
        if member.name == "$ref" {
            self.queue.extend(member.target());
            return;
        }
        if !(self.follows)(member.name) {
            return;
        }

        let value = member.value;
        match schema::keyword(member.name) {
            Some((Form::Schema, _)) if value.is_object() => self.queue.push_back(value),
            // `items` may be a list, too.
            Some((Form::Schema | Form::SchemaList, _)) => self.queue.extend(value.items()),
            Some((Form::SchemaByName, _)) => {
                let entries = by_name::entries(value).unwrap_or_default();
                self.queue
                    .extend(entries.iter().map(|entry| entry.member.value));
            }
            _ => {}
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let mut schema = self.queue.pop_front()?;
        while !self.seen.insert(schema.id) {
            schema = self.queue.pop_front()?;
        }
        for member in schema.members() {
            self.enter(member);
        }
        Some(schema)
    }
}
