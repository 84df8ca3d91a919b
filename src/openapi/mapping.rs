//! A discriminator's `mapping`, read from the other end: which tags name a schema.

use foldhash::{HashMap, HashSet};

use super::discriminator::{Mapped, own_tag};
use super::inheritance::Named;
use super::tags::{Naming, TagSet};
use crate::source::{Node, NodeId};

#[derive(Default)]
pub(super) struct Mapping<'a> {
    /// The schemas that its entries lead to, each once.
    pub targets: Vec<Node<'a>>,
    /// The entries that lead nowhere.
    pub broken: Vec<Mapped<'a>>,
    /// By target. None stands for the default.
    tags: HashMap<NodeId, Vec<Option<&'a str>>>,
    resolved: HashSet<&'a str>,
}

impl<'a> Mapping<'a> {
    /// Of two entries for one tag, the first counts.
    pub fn new(entries: Vec<Mapped<'a>>) -> Mapping<'a> {
        let mut mapping = Mapping::default();
        let mut seen: HashSet<Option<&str>> = HashSet::default();
        for entry in entries {
            if !seen.insert(entry.tag) {
                continue;
            }
            let Ok(target) = entry.target else {
                mapping.broken.push(entry);
                continue;
            };
            if !mapping.leads_to(target) {
                mapping.targets.push(target);
            }
            mapping.tags.entry(target.id).or_default().push(entry.tag);
            mapping.resolved.extend(entry.tag);
        }
        mapping
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.broken.is_empty()
    }

    pub fn leads_to(&self, schema: Node<'a>) -> bool {
        self.tags.contains_key(&schema.id)
    }

    /// Whether it has an entry with the same tag, that leads to the same schema.
    pub fn has(&self, entry: &Mapped<'a>) -> bool {
        let Ok(target) = &entry.target else {
            return false;
        };
        let tags = self.tags.get(&target.id);
        tags.is_some_and(|tags| tags.contains(&entry.tag))
    }

    /// The tags of the entries that lead somewhere.
    pub fn taken(&self) -> TagSet {
        let mut taken = TagSet::default();
        for tag in &self.resolved {
            taken.insert_text(tag);
        }
        taken
    }

    pub fn naming_of(&self, schema: Node<'a>, named: &mut Named<'a>) -> Naming {
        let mut naming = Naming::default();
        for &tag in self.tags.get(&schema.id).into_iter().flatten() {
            match tag {
                Some(tag) => naming.tags.push(tag.to_owned()),
                None => naming.is_default = true,
            }
        }

        // An entry may give this schema's own tag, or its name, to another.
        if let Some(tag) = own_tag(schema)
            && naming.tags.is_empty()
            && !self.resolved.contains(tag)
        {
            naming.tags.push(tag.to_owned());
        }
        for name in named.names(schema) {
            if !self.resolved.contains(name) {
                naming.names.push(name.to_owned());
            }
        }
        naming
    }
}
