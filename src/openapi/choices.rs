//! The schemas that a discriminator chooses among, and how it does so beside a union.

use std::sync::Arc;

use super::discriminator::{Discriminator, Mapped, behind_aliases};
use super::inheritance::{Named, extends, own_parts, own_properties};
use super::mapping::Mapping;
use super::tags::{TagSet, Tagging};
use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema;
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
    /// The branch of a union that it is one case of.
    pub case_of: Option<Node<'a>>,
    /// What the value must fit too, since `schema` does not inherit it.
    pub within: Option<Node<'a>>,
}

impl<'a> Choice<'a> {
    /// With no branches yet. `taken` has the tags that are spoken for.
    pub fn new(discriminator: Discriminator<'a>, taken: Arc<TagSet>) -> Choice<'a> {
        Choice {
            discriminator,
            tagging: Tagging {
                property: discriminator.property.to_owned(),
                keyword: "anyOf",
                taken,
                ..Tagging::default()
            },
            added: Vec::new(),
            broken: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn of_union(discriminator: Discriminator<'a>, named: &mut Named<'a>) -> Choice<'a> {
        let mut entries = discriminator.mapping();
        let written = discriminator.branches();
        let mut schemas: Vec<Node<'a>> = written.iter().copied().map(used_schema).collect();
        let mut cases = Vec::new();

        for entry in &mut entries {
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
                cases.push(added);
                schemas.push(*target);
            } else if let Some(branch) = only_inline_child(&written, *target) {
                *target = branch;
            }
        }
        // The cases of a union within the union have their names as tags, as its branches do.
        for &branch in &written {
            for case in named_cases(branch) {
                if !schemas.iter().any(|schema| schema.id == case.id) {
                    cases.push(Added {
                        schema: case,
                        case_of: Some(branch),
                        within: None,
                    });
                    schemas.push(case);
                }
            }
        }

        let mapping = Mapping::new(entries);
        let mut choice = Choice::new(discriminator, Arc::new(mapping.taken()));
        choice.added = cases;

        let mut has_nameless_branch = false;
        for &schema in &schemas {
            let mut naming = mapping.naming_of(schema, named);
            let mut holders = choice.added.iter().filter_map(|added| added.case_of);
            naming.is_split = holders.any(|holder| used_schema(holder).id == schema.id);
            let is_null = schema.text_at("type") == Some("null");
            has_nameless_branch |= naming.tags.is_empty() && naming.names.is_empty() && !is_null;
            choice.tagging.branches.push(naming);
        }

        for entry in mapping.broken {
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
        let mapping = Mapping::new(self.discriminator.mapping());
        let mut references = Vec::new();
        for branch in self.discriminator.branches() {
            let schema = used_schema(branch);
            if mapping.leads_to(schema) && !self.is_chosen_again(schema) {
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

/// `schema` as a branch, if it extends this one, or is in a union that this one is.
fn as_case_of<'a>(branch: Node<'a>, schema: Node<'a>) -> Option<Added<'a>> {
    if extends(schema, behind_aliases(branch)) {
        return Some(Added {
            schema,
            case_of: None,
            within: None,
        });
    }
    let mut cases = Walk::new(&[branch], is_union);
    if !extends(schema, used_schema(branch)) && !cases.any(|case| case.id == schema.id) {
        return None;
    }
    // A bare `oneOf` adds nothing to its case, and would refuse a value that fits two.
    let is_bare = named_cases(branch).iter().any(|case| case.id == schema.id);
    Some(Added {
        schema,
        case_of: Some(branch),
        within: (!is_bare).then_some(branch),
    })
}

fn is_union(keyword: &str) -> bool {
    matches!(keyword, "anyOf" | "oneOf")
}

/// The schemas in a branch that is nothing but a union of references; none for any other branch.
fn named_cases(branch: Node<'_>) -> Vec<Node<'_>> {
    let mut limits = behind_aliases(branch)
        .members()
        .filter(|it| !schema::annotates(it.name));
    let (Some(union), None) = (limits.next(), limits.next()) else {
        return Vec::new();
    };
    let cases: Vec<Node<'_>> = union.value.items().map(behind_aliases).collect();
    let are_references = union
        .value
        .items()
        .zip(&cases)
        .all(|(it, case)| it.id != case.id);
    if is_union(union.name) && are_references {
        cases
    } else {
        Vec::new()
    }
}

/// The one branch that is written out in place as an extension of `parent`, if there is just one.
fn only_inline_child<'a>(branches: &[Node<'a>], parent: Node<'a>) -> Option<Node<'a>> {
    let is_inline = |branch: &Node<'a>| used_schema(*branch).id == branch.id;
    let mut children = branches.iter().copied().filter(is_inline);
    let first = children.find(|branch| extends(*branch, parent))?;
    (!children.any(|branch| extends(branch, parent))).then_some(first)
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
pub(super) fn stale_entry(entry: Member<'_>) -> Diagnostic {
    let tag = entry.name;
    Diagnostic::new(
        Rule::IgnoredConstraint,
        entry.location(),
        format!("the mapping of `{tag}` leads nowhere, so it is ignored"),
        "point it at the schema that a value with this tag must fit",
    )
}
