//! The linker's part in discriminators: it adds the schemas that only a tag leads to.
//!
//! A parent has two definitions. Its children inherit the *exact* one. Any other reference means a
//! union of the parent and its descendants, which `tags` then tells apart.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::{Linker, Referrer, Source, Target, Task};
use crate::openapi::choices::{Added, Choice};
use crate::openapi::convert::{FAULT, Reference, TAGGING};
use crate::openapi::family::{self, Meaning};
use crate::openapi::inheritance::parent_links;
use crate::openapi::tags::Unresolved;
use crate::schema::{self, Types};
use crate::source::{Node, NodeId};

/// A definition that stands for whichever member of a family a tag names.
pub(super) struct Expansion {
    parent: NodeId,
    /// With the parent.
    members: HashSet<NodeId>,
}

impl Target {
    fn as_schema(self) -> Value {
        match self {
            Target::Definition(index) => json!({"$ref": index}),
            Target::Fault(index) => json!({FAULT: index}),
        }
    }
}

impl<'a> Linker<'a> {
    /// The keys of the references by which a member of a family inherits.
    pub(super) fn inheriting_references(&self, referrer: Referrer) -> HashSet<NodeId> {
        let mut keys = HashSet::default();
        if let Referrer::Definition(index) = referrer {
            let node = self.sources[index].node;
            if !family::in_force(node).is_empty() {
                keys.extend(parent_links(node).iter().map(|link| link.key.id));
            }
        }
        keys
    }

    /// What a reference to `target` means, unless it inherits.
    pub(super) fn with_family(&mut self, target: Target) -> Target {
        let Target::Definition(exact) = target else {
            return target;
        };
        if let Some(&known) = self.meant.get(&exact) {
            return Target::Definition(known);
        }

        let source = self.sources[exact];
        let mut meant = exact;
        if let Some(meaning) = self.families.meaning_of(source.node, &mut self.named) {
            let mut members = HashSet::from_iter([source.node.id]);
            if let Meaning::Family(choice) = &meaning {
                members.extend(choice.added.iter().map(|member| member.schema.id));
            }
            meant = self.define(source, Task::Expand { exact, meaning });
            let parent = source.node.id;
            self.expansions.insert(meant, Expansion { parent, members });
        }
        self.meant.insert(exact, meant);
        Target::Definition(meant)
    }

    /// The schema of the definition `index`, which [`Linker::with_family`] made for `exact`.
    pub(super) fn expand(&mut self, index: usize, exact: usize, meaning: Meaning<'a>) -> Value {
        let referrer = Referrer::Definition(index);
        let Source { origin, anchor, .. } = self.sources[exact];
        self.note_referrer(Target::Definition(exact), referrer);
        let own = Target::Definition(exact).as_schema();

        match meaning {
            Meaning::Wrapper(parent) => {
                let target = Some(parent);
                let parent = self.target_of(Reference {
                    origin,
                    target,
                    anchor,
                    is_exact: true,
                });
                let family = self.with_family(parent);
                self.note_referrer(family, referrer);
                json!({"allOf": [own, family.as_schema()]})
            }
            Meaning::Family(choice) => {
                let mut branches = self.added_branches(referrer, &choice, anchor);
                branches.push(own);
                json!({"anyOf": branches, TAGGING: self.add_tagging(referrer, *choice)})
            }
        }
    }

    pub(super) fn added_branches(
        &mut self,
        referrer: Referrer,
        choice: &Choice<'a>,
        anchor: Option<Node<'a>>,
    ) -> Vec<Value> {
        let mut branches = Vec::new();
        let reference_to = |schema| Reference {
            origin: choice.discriminator.at,
            target: Some(schema),
            anchor,
            is_exact: true,
        };
        for &Added { schema, within, .. } in &choice.added {
            let mut target = self.target_of(reference_to(schema));
            if choice.is_chosen_again(schema) {
                target = self.with_family(target);
            }
            self.note_referrer(target, referrer);

            let mut branch = target.as_schema();
            if let Some(outer) = within {
                let outer = self.target_of(reference_to(outer));
                self.note_referrer(outer, referrer);
                branch = json!({"allOf": [outer.as_schema(), branch]});
            }
            branches.push(branch);
        }
        branches
    }

    /// Gives its index.
    pub(super) fn add_tagging(&mut self, referrer: Referrer, choice: Choice<'a>) -> usize {
        let mut tagging = choice.tagging;
        for entry in choice.broken {
            if let Err(fault) = entry.target {
                tagging.unresolved.push(Unresolved {
                    tag: entry.tag.map(str::to_owned),
                    fault: self.faults.len(),
                });
                self.faults.push(*fault);
            }
        }
        // The model reads the tags.
        if let Some(mapping) = choice.discriminator.at.value.get("mapping")
            && self.read_mappings.insert(mapping.id)
        {
            self.texts.extend(mapping.members().map(|it| it.key.id));
        }

        self.warn(referrer, choice.warnings);
        self.taggings.push(tagging);
        self.taggings.len() - 1
    }

    /// Ties a union that the spec wrote to its tagging.
    pub(super) fn mark_union(&mut self, schema: &mut Value, tagging: usize, added: &[Value]) {
        let keyword = match schema::get(schema, "oneOf") {
            Some(_) => "oneOf",
            None => "anyOf",
        };
        self.taggings[tagging].keyword = keyword;
        schema[TAGGING] = tagging.into();
        if let Some(Value::Array(branches)) = schema.get_mut(keyword) {
            branches.extend_from_slice(added);
        }
    }

    /// Generators write `oneOf: [Pet, Cat, Dog]`, in which every cat fits twice, since it is a pet.
    /// Both branches judge it as a cat, so one is enough.
    pub(super) fn allow_overlap_in_family(&self, schema: &mut Value) {
        if self.expansions.is_empty() || schema::get(schema, "anyOf").is_some() {
            return;
        }
        let mut families = Vec::new();
        for branch in schema::list(schema, "oneOf") {
            match schema::reference(branch).and_then(|index| self.expansions.get(&index)) {
                Some(family) => families.push(family),
                None if Types::declared(branch) == Types::NULL => {}
                None => return,
            }
        }

        let covers = |one: &Expansion, other: &Expansion| {
            one.parent != other.parent && one.members.contains(&other.parent)
        };
        let mut parents = families.iter().filter(|one| one.members.len() > 1);
        let overlaps = parents.any(|one| families.iter().any(|other| covers(one, other)));
        if overlaps
            && let Value::Object(keywords) = schema
            && let Some(branches) = keywords.shift_remove("oneOf")
        {
            keywords.insert("anyOf".to_owned(), branches);
        }
    }
}
