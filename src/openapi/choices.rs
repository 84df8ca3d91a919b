//! The schemas that a discriminator chooses among, and the tags that name each.
//!
//! Beside a union, they are its branches. Otherwise they are a *family*: a schema, and those that
//! extend it.

use foldhash::HashSet;

use super::by_name;
use super::discriminator::{Discriminator, Mapped, behind_aliases, own_tag};
use super::inheritance::{Named, extends, lineage, own_parts};
use super::tags::{Naming, Tagging};
use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::{Member, Node, NodeId};

/// What a discriminator chooses among.
pub(super) struct Choice<'a> {
    pub discriminator: Discriminator<'a>,
    pub tagging: Tagging,
    /// The schemas to add as branches. `tagging` has them after any that the union lists.
    pub added: Vec<Added<'a>>,
    /// The entries of `mapping` that lead nowhere, and may hide the tool.
    pub broken: Vec<Mapped<'a>>,
    pub warnings: Vec<Diagnostic>,
}

/// A schema that a tag names, and that no union lists.
#[derive(Clone, Copy)]
pub(super) struct Added<'a> {
    pub schema: Node<'a>,
    /// What the value must fit too, since `schema` does not inherit it.
    pub within: Option<Node<'a>>,
}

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

impl<'a> Choice<'a> {
    fn new(discriminator: Discriminator<'a>, mapping: &[Mapped<'a>]) -> Choice<'a> {
        let mut tagging = Tagging {
            property: discriminator.property.to_owned(),
            keyword: "anyOf",
            ..Tagging::default()
        };
        for entry in mapping.iter().filter(|entry| entry.target.is_ok()) {
            tagging.taken.extend(entry.tag.map(str::to_owned));
        }
        Choice {
            discriminator,
            tagging,
            added: Vec::new(),
            broken: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn of_union(discriminator: Discriminator<'a>, named: &mut Named<'a>) -> Choice<'a> {
        let mut mapping = discriminator.mapping();
        let written = discriminator.branches();
        let mut schemas: Vec<Node<'a>> = written.iter().copied().map(used_schema).collect();
        let mut choice = Choice::new(discriminator, &mapping);

        for entry in &mut mapping {
            let Ok(target) = &mut entry.target else {
                continue;
            };
            if schemas.iter().any(|schema| schema.id == target.id) {
                continue;
            }
            // A bundler may have copied the target into the union. A target that no branch covers
            // stays out, since an overlay may have removed it on purpose.
            if let Some(copy) = written.iter().find(|branch| branch.is_like(*target)) {
                *target = used_schema(*copy);
            } else if let Some(added) = written.iter().find_map(|it| as_case_of(*it, *target)) {
                choice.added.push(added);
                schemas.push(*target);
            }
        }

        let mut has_nameless_branch = false;
        for &schema in &schemas {
            let mut naming = naming_of(schema, &mapping, named);
            let mut holders = choice.added.iter().filter_map(|added| added.within);
            naming.is_split = holders.any(|holder| used_schema(holder).id == schema.id);
            let is_null = schema.text_at("type") == Some("null");
            has_nameless_branch |= naming.tags.is_empty() && naming.names.is_empty() && !is_null;
            choice.tagging.branches.push(naming);
        }

        for entry in mapping.into_iter().filter(|entry| entry.target.is_err()) {
            if has_nameless_branch {
                choice.warnings.push(stale_entry(entry.at));
            } else {
                choice.broken.push(entry);
            }
        }
        choice
    }

    /// The references in a union to the branches that its own `mapping` names.
    ///
    /// The tags that such a branch has in its family give way to the union's.
    pub fn remapped_references(&self) -> Vec<NodeId> {
        let mapping = self.discriminator.mapping();
        let mut references = Vec::new();
        for branch in self.discriminator.branches() {
            let schema = used_schema(branch);
            if mapping.iter().any(|entry| entry.leads_to(schema)) && !self.is_chosen_again(schema) {
                references.extend(sole_reference(branch).map(|it| it.key.id));
            }
        }
        references
    }

    /// Whether a branch has a discriminator of its own, on another property.
    pub fn is_chosen_again(&self, schema: Node<'a>) -> bool {
        let mut own = own_parts(schema).into_iter().filter_map(Discriminator::of);
        own.any(|it| it.property != self.discriminator.property)
    }
}

/// None if a reference to the schema means no more than that schema.
pub(super) fn meaning_of<'a>(schema: Node<'a>, named: &mut Named<'a>) -> Option<Meaning<'a>> {
    let mut inherited = in_force(schema);
    let nearest = *inherited.first()?;
    let property = nearest.discriminator.property;
    inherited.retain(|it| it.discriminator.property == property);
    let founder = inherited.last()?.owner;

    let mut members = named.descendants(schema);
    let mut discriminators: Vec<Discriminator<'a>> = Vec::new();
    discriminators.extend(inherited.iter().map(|it| it.discriminator));
    for part in members.iter().copied().flat_map(own_parts) {
        discriminators.extend(Discriminator::of(part).filter(|it| it.property == property));
    }
    let mapping = merged_mapping(&discriminators);

    let mut choice = Choice::new(nearest.discriminator, &mapping);
    let is_owner = nearest.owner.id == schema.id;
    let mut seen: HashSet<NodeId> = members.iter().map(|member| member.id).collect();
    seen.insert(schema.id);
    for target in mapping.iter().filter_map(|it| it.target.as_ref().ok()) {
        if (founder.id == schema.id || extends(*target, schema)) && seen.insert(target.id) {
            members.push(*target);
        }
    }
    if founder.id == schema.id && members.is_empty() && mapping.is_empty() {
        return None;
    }

    let mut own = naming_of(schema, &mapping, named);
    let is_bundled_copy = own.names.is_empty() && members.is_empty();
    if founder.id == schema.id && !mapping.is_empty() {
        // A parent that lists its children, and not itself, is abstract.
        own.names.clear();
    } else if !is_owner && is_wrapper(schema, &own, nearest, &mapping) {
        return Some(Meaning::Wrapper(nearest.owner));
    }

    for &member in &members {
        let naming = naming_of(member, &mapping, named);
        choice.tagging.branches.push(naming);
        choice.added.push(Added {
            schema: member,
            within: (!extends(member, schema)).then_some(schema),
        });
    }
    choice.tagging.branches.push(own);
    choice.tagging.is_family = true;
    for relative in named.descendants(founder) {
        let naming = naming_of(relative, &mapping, named);
        let tags = if naming.tags.is_empty() {
            naming.names
        } else {
            naming.tags
        };
        choice.tagging.taken.extend(tags);
    }

    for entry in mapping.into_iter().filter(|entry| entry.target.is_err()) {
        if is_bundled_copy {
            choice.warnings.push(stale_entry(entry.at));
            continue;
        }
        choice.tagging.taken.extend(entry.tag.map(str::to_owned));
        if is_owner {
            choice.broken.push(entry);
        }
    }
    Some(Meaning::Family(Box::new(choice)))
}

/// `schema` as a branch, if it extends this one, or is in a union that this one is.
fn as_case_of<'a>(branch: Node<'a>, schema: Node<'a>) -> Option<Added<'a>> {
    if extends(schema, behind_aliases(branch)) {
        return Some(Added {
            schema,
            within: None,
        });
    }
    let is_union = |keyword: &str| matches!(keyword, "anyOf" | "oneOf");
    let mut cases = Walk::new(&[branch], is_union);
    if extends(schema, used_schema(branch)) || cases.any(|case| case.id == schema.id) {
        return Some(Added {
            schema,
            within: Some(branch),
        });
    }
    None
}

/// Of two entries for one tag, the first counts.
fn merged_mapping<'a>(discriminators: &[Discriminator<'a>]) -> Vec<Mapped<'a>> {
    let mut seen: HashSet<Option<&str>> = HashSet::default();
    let mut mapping: Vec<Mapped<'a>> = discriminators.iter().flat_map(|it| it.mapping()).collect();
    mapping.retain(|entry| seen.insert(entry.tag));
    mapping
}

fn naming_of<'a>(schema: Node<'a>, mapping: &[Mapped<'a>], named: &mut Named<'a>) -> Naming {
    let mut naming = Naming::default();
    for entry in mapping.iter().filter(|entry| entry.leads_to(schema)) {
        match entry.tag {
            Some(tag) => naming.tags.push(tag.to_owned()),
            None => naming.is_default = true,
        }
    }

    // `mapping` may give this schema's name to another.
    let is_free = |tag: &&str| {
        !mapping
            .iter()
            .any(|it| it.tag == Some(tag) && it.target.is_ok())
    };
    if naming.tags.is_empty() {
        naming
            .tags
            .extend(own_tag(schema).filter(is_free).map(str::to_owned));
    }
    let names = named.names(schema).into_iter().filter(is_free);
    naming.names = names.map(str::to_owned).collect();
    naming
}

/// Whether a schema extends a parent only to adjust it, as `NewPet: allOf [Pet, {required: …}]`
/// does, and is no kind of pet that a tag could name.
fn is_wrapper(schema: Node<'_>, own: &Naming, parent: InForce<'_>, mapping: &[Mapped<'_>]) -> bool {
    let property = parent.discriminator.property;
    let declared = own_properties(&own_parts(schema));
    let redeclares_tag = declared.iter().any(|member| member.name == property);
    if !own.tags.is_empty() || own.is_default || redeclares_tag {
        return false;
    }
    if own.names.is_empty() || (declared.is_empty() && !mapping.is_empty()) {
        return true;
    }

    let mut inherited = own_properties(&Vec::from_iter(Walk::conjuncts(&[parent.owner])));
    inherited.retain(|member| member.name == property);
    let tag_schemas: Vec<Node<'_>> = inherited.iter().map(|member| member.value).collect();
    let is_own = |tag: Node<'_>| own.names.iter().any(|name| tag.as_text() == Some(name));
    let mut lists = Walk::conjuncts(&tag_schemas).filter_map(|part| part.get("enum"));
    lists.any(|list| !list.items().any(is_own))
}

fn own_properties<'a>(parts: &[Node<'a>]) -> Vec<Member<'a>> {
    let mut properties = Vec::new();
    for mapping in parts.iter().filter_map(|part| part.get("properties")) {
        let entries = by_name::entries(mapping).unwrap_or_default();
        properties.extend(entries.iter().map(|entry| entry.member));
    }
    properties
}

/// A branch's `$ref`, also where a generator wrapped it as `allOf: [$ref]`.
fn sole_reference(branch: Node<'_>) -> Option<Member<'_>> {
    let parts = own_parts(branch).into_iter();
    match Vec::from_iter(parts.filter_map(|part| part.member("$ref"))).as_slice() {
        [only] if branch.get("$ref").is_some() => Some(*only),
        [only] if own_properties(&own_parts(branch)).is_empty() => Some(*only),
        _ => None,
    }
}

/// The schema that a branch stands for.
fn used_schema(branch: Node<'_>) -> Node<'_> {
    match sole_reference(branch).map(Member::target) {
        Some(Ok(target)) => behind_aliases(target),
        Some(Err(_)) | None => branch,
    }
}

/// Bundlers write schemas out in place, and leave `mapping` pointing at where they were.
fn stale_entry(entry: Member<'_>) -> Diagnostic {
    let tag = entry.name;
    Diagnostic::new(
        Rule::IgnoredConstraint,
        entry.location(),
        format!("the mapping of `{tag}` leads nowhere, so it is ignored"),
        "point it at the schema that a value with this tag must fit",
    )
}
