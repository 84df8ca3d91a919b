//! A discriminator on a parent, which chooses among the schemas that extend it.
//!
//! A *family* is a schema and its descendants. Its *founder* is the furthest ancestor that has a
//! discriminator on the same property.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::choices::{Added, Choice, stale_entry};
use super::discriminator::{Discriminator, behind_aliases};
use super::inheritance::{Named, extends, lineage, own_parts, own_properties};
use super::mapping::Mapping;
use super::tags::{Naming, TagSet};
use super::walk::Walk;
use crate::source::{Node, NodeId};
use crate::text;

/// What a reference to a schema stands for, other than that schema alone.
pub(super) enum Meaning<'a> {
    /// The schema or one of its descendants, as the tag says. The schema is the last branch.
    Family(Box<Choice<'a>>),
    /// The schema, which has no tag of its own, together with this ancestor's family.
    Wrapper(Node<'a>),
}

/// A discriminator that a schema has or inherits.
#[derive(Clone, Copy)]
pub(super) struct InForce<'a> {
    pub discriminator: Discriminator<'a>,
    /// The schema that has it.
    pub owner: Node<'a>,
}

/// The nearest first.
pub(super) fn in_force(schema: Node<'_>) -> Vec<InForce<'_>> {
    let mut found = Vec::new();
    if !schema.tree().has_discriminator() {
        return found;
    }
    for owner in lineage(schema) {
        for discriminator in own_parts(owner).into_iter().filter_map(Discriminator::of) {
            // A schema that extends a union is no kind of it, unless the union lists it.
            let mut branches = discriminator.branches().into_iter().map(behind_aliases);
            if discriminator.union.is_none() || branches.any(|branch| branch.id == schema.id) {
                found.push(InForce {
                    discriminator,
                    owner,
                });
            }
        }
    }
    found
}

/// What holds for all that descend from one founder.
struct Kin<'a> {
    /// Of all their discriminators together.
    mapping: Mapping<'a>,
    /// The schemas that only `mapping` leads to.
    unlisted: Vec<Node<'a>>,
    taken: Arc<TagSet>,
}

impl<'a> Kin<'a> {
    fn read(inherited: &[InForce<'a>], founder: InForce<'a>, named: &mut Named<'a>) -> Kin<'a> {
        let relatives = named.descendants(founder.owner);
        let mut discriminators = Vec::from_iter(inherited.iter().map(|it| it.discriminator));
        for part in relatives.iter().copied().flat_map(own_parts) {
            discriminators.extend(Discriminator::of(part));
        }
        discriminators.retain(|it| it.property == founder.discriminator.property);
        let mapping = Mapping::new(discriminators.iter().flat_map(|it| it.mapping()).collect());

        let mut taken = mapping.taken();
        for &relative in &relatives {
            for tag in mapping.naming_of(relative, named).candidates() {
                taken.insert_text(tag);
            }
        }
        // Where nothing can be found, the mapping is a bundler's leftover.
        if !relatives.is_empty() || !mapping.targets.is_empty() {
            for tag in mapping.broken.iter().filter_map(|entry| entry.tag) {
                taken.insert_text(tag);
            }
        }

        let listed: HashSet<NodeId> = relatives.iter().map(|relative| relative.id).collect();
        let mut unlisted = mapping.targets.clone();
        unlisted.retain(|target| !listed.contains(&target.id));
        Kin {
            mapping,
            unlisted,
            taken: Arc::new(taken),
        }
    }
}

/// Finds families. A founder may have a thousand descendants, so its [`Kin`] is read once.
#[derive(Default)]
pub(super) struct Families<'a> {
    /// By the keys of the discriminators that are in force.
    known: HashMap<Vec<NodeId>, Arc<Kin<'a>>>,
}

impl<'a> Families<'a> {
    /// `inherited` has the discriminators in force, from the nearest to the founder's.
    fn kin(
        &mut self,
        inherited: &[InForce<'a>],
        founder: InForce<'a>,
        named: &mut Named<'a>,
    ) -> Arc<Kin<'a>> {
        let mut keys = Vec::from_iter(inherited.iter().map(|it| it.discriminator.at.key.id));
        // A YAML alias can put one discriminator into several schemas.
        keys.push(founder.owner.id);
        if let Some(known) = self.known.get(&keys) {
            return known.clone();
        }

        // A nearer discriminator mostly repeats a part of what the further ones say.
        let mut kin = None;
        if let [nearest, further @ ..] = inherited
            && !further.is_empty()
        {
            let further = self.kin(further, founder, named);
            let entries = nearest.discriminator.mapping();
            if entries.iter().all(|entry| further.mapping.has(entry)) {
                kin = Some(further);
            }
        }
        let kin = kin.unwrap_or_else(|| Arc::new(Kin::read(inherited, founder, named)));
        self.known.insert(keys, kin.clone());
        kin
    }

    /// None if a reference to the schema means no more than that schema.
    pub fn meaning_of(&mut self, schema: Node<'a>, named: &mut Named<'a>) -> Option<Meaning<'a>> {
        let mut inherited = in_force(schema);
        let nearest = *inherited.first()?;
        inherited.retain(|it| it.discriminator.property == nearest.discriminator.property);
        let founder = *inherited.last()?;
        let is_founder = founder.owner.id == schema.id;
        let is_owner = nearest.owner.id == schema.id;

        let kin = self.kin(&inherited, founder, named);
        let mapping = &kin.mapping;

        let mut members = named.descendants(schema);
        for &target in &kin.unlisted {
            if target.id != schema.id && (is_founder || extends(target, schema)) {
                members.push(target);
            }
        }
        if is_founder && members.is_empty() && mapping.is_empty() {
            return None;
        }

        let mut own = mapping.naming_of(schema, named);
        let is_bundled_copy = own.names.is_empty() && members.is_empty();
        if is_founder && !mapping.is_empty() {
            // A parent that lists its children, and not itself, is abstract.
            own.names.clear();
        } else if !is_owner && is_wrapper(schema, &own, nearest, mapping) {
            let mut ancestors = lineage(schema).into_iter().skip(1);
            let parent = ancestors.find(|ancestor| extends(*ancestor, nearest.owner));
            return Some(Meaning::Wrapper(parent.unwrap_or(nearest.owner)));
        }

        // A schema that is no kind itself may repeat the discriminator, to say which kinds it takes.
        if is_owner && own.tags.is_empty() {
            let mut known: HashSet<NodeId> = members.iter().map(|member| member.id).collect();
            known.insert(schema.id);
            let listed = nearest.discriminator.mapping().into_iter();
            let targets = listed.flat_map(|entry| entry.target);
            members.extend(targets.filter(|target| known.insert(target.id)));
        }

        let mut choice = Choice::new(nearest.discriminator, kin.taken.clone());
        choice.tagging.is_family = true;
        for member in members {
            let naming = mapping.naming_of(member, named);
            choice.tagging.branches.push(naming);
            choice.added.push(Added {
                schema: member,
                case_of: None,
                within: (!extends(member, schema)).then_some(schema),
            });
        }
        choice.tagging.branches.push(own);

        for entry in &mapping.broken {
            if is_bundled_copy {
                choice.warnings.push(stale_entry(entry.at));
            } else if is_owner {
                choice.broken.push(entry.clone());
            }
        }
        Some(Meaning::Family(Box::new(choice)))
    }
}

/// Whether a schema extends a parent only to adjust it, as `NewPet: allOf [Pet, {required: …}]`
/// does, and is no kind of pet that a tag could name.
fn is_wrapper(schema: Node<'_>, own: &Naming, parent: InForce<'_>, mapping: &Mapping<'_>) -> bool {
    let property = parent.discriminator.property;
    let declared = own_properties(&own_parts(schema));
    let redeclares_tag = declared.iter().any(|member| member.name == property);
    if !own.tags.is_empty() || own.is_default || redeclares_tag {
        return false;
    }
    // A mapping with one entry may only rename one child. With more, it is meant to list them all.
    if own.names.is_empty() || declared.is_empty() || mapping.targets.len() > 1 {
        return true;
    }

    let mut inherited = own_properties(&Vec::from_iter(Walk::conjuncts(&[parent.owner])));
    inherited.retain(|member| member.name == property);
    let tag_schemas: Vec<Node<'_>> = inherited.iter().map(|member| member.value).collect();
    let is_own = |tag: Node<'_>| {
        own.names
            .iter()
            .any(|name| text::is_same_folded(tag.as_text().unwrap_or_default(), name))
    };
    let mut lists = Walk::conjuncts(&tag_schemas).filter_map(|part| part.get("enum"));
    lists.any(|list| !list.items().any(is_own))
}
