//! Writes what a discriminator means in plain JSON Schema: each branch takes only its own tags.
//!
//! With `kind` as the discriminator, `oneOf: [Card, Wire]` becomes `oneOf: [Card with kind "Card",
//! Wire with kind "Wire"]`. So the model, the decision and the diff need not know of discriminators.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::convert::{FAULT, TAGGING};
use crate::schema::{self, CompiledPattern, Definitions, Domain, FORBIDDEN, TAGGED, Types};
use crate::{text, value};

/// Which tags name which branch of one union, as far as names and `mapping` tell.
#[derive(Default)]
pub(super) struct Tagging {
    pub property: String,
    /// `oneOf` or `anyOf`.
    pub keyword: &'static str,
    /// Whether the branches are a parent's children, with the parent itself as the last.
    pub is_family: bool,
    /// In the union's order.
    pub branches: Vec<Naming>,
    /// Tags that name some schema, even one that is no branch. No other branch may take them.
    pub taken: Arc<TagSet>,
    pub unresolved: Vec<Unresolved>,
}

/// How a spec names one branch.
#[derive(Default)]
pub(super) struct Naming {
    /// By `mapping`, or by an extension.
    pub tags: Vec<String>,
    /// The schema's own names, which are its tags only if it has no others.
    pub names: Vec<String>,
    /// Whether it takes a value whose tag is missing, or names nothing.
    pub is_default: bool,
    /// Whether tags name its own branches or children, which were added to the union.
    pub is_split: bool,
}

impl Naming {
    /// Its tags, if the property accepts them.
    pub fn candidates(&self) -> &[String] {
        if self.tags.is_empty() {
            &self.names
        } else {
            &self.tags
        }
    }
}

/// An entry of `mapping` that leads nowhere.
pub(super) struct Unresolved {
    pub tag: Option<String>,
    /// Its index among the linker's faults.
    pub fault: usize,
}

/// Replaces every [`TAGGING`]. `order` has each definition after those that it applies.
pub(super) fn apply(
    taggings: &[Tagging],
    definitions: &mut Definitions,
    order: &[usize],
    roots: &mut [&mut Value],
) {
    // A branch may be a union itself, whose tags must be known first.
    for edit in [apply_to_same_value, apply_everywhere] {
        for &index in order {
            if is_marked(&definitions.all[index].schema) {
                let mut schema = definitions.all[index].schema.clone();
                edit(taggings, definitions, &mut schema);
                definitions.all[index].schema = value::tight_copy(&schema);
            }
        }
    }
    for root in roots {
        apply_everywhere(taggings, definitions, root);
    }
}

fn is_marked(schema: &Value) -> bool {
    schema::get(schema, TAGGING).is_some()
        || schema::children(schema).any(|(.., child)| is_marked(child))
}

fn apply_to_same_value(taggings: &[Tagging], definitions: &Definitions, schema: &mut Value) {
    for (_, role, child) in schema::children_mut(schema) {
        if role.applies_to_same_value() {
            apply_to_same_value(taggings, definitions, child);
        }
    }
    apply_here(taggings, definitions, schema);
}

fn apply_everywhere(taggings: &[Tagging], definitions: &Definitions, root: &mut Value) {
    schema::visit_mut(root, &mut |one| apply_here(taggings, definitions, one));
}

pub(super) fn index_in(schema: &Value) -> Option<usize> {
    usize::try_from(schema::get(schema, TAGGING)?.as_u64()?).ok()
}

fn apply_here(taggings: &[Tagging], definitions: &Definitions, schema: &mut Value) {
    let Some(tagging) = index_in(schema).and_then(|index| taggings.get(index)) else {
        return;
    };
    let Value::Object(keywords) = schema else {
        return;
    };
    keywords.shift_remove(TAGGING);
    // What a child inherits of its parent is without the union.
    let Some(Value::Array(written)) = keywords.get_mut(tagging.keyword).map(Value::take) else {
        return;
    };

    let mut branches = Vec::new();
    for (branch, naming) in written.into_iter().zip(&tagging.branches) {
        branches.push(Branch::read(definitions, schema, branch, tagging, naming));
    }
    let fault = unexcused_fault(tagging, &branches);
    assign_tags(tagging, &mut branches);

    let mut keywords = schema::into_keywords(schema.take());
    let has_named_child = branches.iter().rev().skip(1).any(Branch::is_named);
    if tagging.is_family && !has_named_child {
        // With no choice to make, the schema's properties can still become arguments.
        keywords.shift_remove(tagging.keyword);
        let own = branches.pop().map(|own| alone(tagging, own));
        keywords.insert("allOf".to_owned(), Value::from_iter(own));
    } else {
        keywords.insert(
            tagging.keyword.to_owned(),
            restricted(tagging, branches).into(),
        );
    }
    if let Some(fault) = fault {
        schema::push(&mut keywords, "allOf", json!({FAULT: fault}));
    }
    *schema = Value::Object(keywords);
}

/// One branch, with what its schema says of the tag.
struct Branch {
    schema: Value,
    is_default: bool,
    is_split: bool,
    /// False if it is no object, or if its tag is `readOnly` or has no place in it.
    can_carry_tag: bool,
    /// The values that it lists for the tag, with `enum` or `const`.
    listed: Option<Vec<Value>>,
    /// At first, those that name it and that it accepts.
    tags: Vec<Value>,
}

impl Branch {
    /// `holder` is the schema that has the union.
    fn read(
        definitions: &Definitions,
        holder: &Value,
        mut branch: Value,
        tagging: &Tagging,
        naming: &Naming,
    ) -> Branch {
        // .NET's generators close the parent and each child, so that neither takes the other's fields.
        if tagging.is_family
            && let Some(flat) = definitions.flat(&branch)
            && flat.refuses_its_own_fields()
        {
            branch = flat.closed();
        }

        let property = &tagging.property;
        let path = std::slice::from_ref(property);
        let domain = definitions.possible_at(&branch, path);
        let domain = domain.and(definitions.possible_at(holder, path));
        let declared = definitions.conjuncts(&definitions.demanded_at(&branch, path));

        let mut tags = Vec::new();
        for candidate in naming.candidates() {
            tags.extend(accepted_as(candidate, &domain, &declared));
        }

        // The property may list the names in another spelling, as `credit_card` for `CreditCard`.
        if tags.is_empty() && naming.tags.is_empty() {
            let spells_name = |tag: &&Value| {
                let text = tag.as_str().unwrap_or_default();
                naming
                    .names
                    .iter()
                    .any(|name| text::is_same_folded(name, text))
            };
            tags.extend(domain.values.iter().flatten().filter(spells_name).cloned());
            tags.retain(|tag| !tagging.taken.contains(tag));
        }

        let parts = definitions.conjuncts(&[holder, &branch]);
        let is_withheld = |part: &&Value| schema::names(part, FORBIDDEN).any(|it| it == property);
        let is_closed = parts.iter().any(|part| schema::is_closed(part));
        let has_no_place = is_closed && !schema::declares(&parts, property);
        let types = definitions.possible_at(&branch, &[]).types;
        let can_carry_tag =
            types.contains(Types::OBJECT) && !has_no_place && !parts.iter().any(is_withheld);

        Branch {
            schema: branch,
            is_default: naming.is_default,
            is_split: naming.is_split,
            can_carry_tag,
            listed: domain.values,
            tags,
        }
    }

    fn is_named(&self) -> bool {
        self.can_carry_tag && (self.is_default || !self.tags.is_empty())
    }

    /// Whether it accepts its own tags and no others, as it is written.
    fn lists_only_its_tags(&self) -> bool {
        self.listed
            .as_ref()
            .is_some_and(|listed| listed.iter().all(|tag| value::contains(&self.tags, tag)))
    }

    /// Whether it takes any tag that names no other schema.
    fn takes_the_rest(&self) -> bool {
        self.is_default || (self.tags.is_empty() && self.listed.is_none() && !self.is_split)
    }

    fn lists(&self, tag: &Value) -> bool {
        value::contains(self.listed.iter().flatten(), tag)
    }
}

/// The value that a tag stands for, if the property takes it. A key of `mapping` is always text,
/// also where the property is a number or a flag.
fn accepted_as(tag: &str, domain: &Domain, declared: &[&Value]) -> Option<Value> {
    let mut patterns = declared.iter().filter_map(|it| it.get("pattern")?.as_str());
    let fits =
        |pattern| CompiledPattern::new(pattern).and_then(|it| it.matches(tag)) != Some(false);
    if domain.admits(&Value::from(tag)) && patterns.all(fits) {
        return Some(tag.into());
    }
    scalar_spelt_by(tag).filter(|scalar| domain.admits(scalar))
}

fn scalar_spelt_by(tag: &str) -> Option<Value> {
    let scalar: Value = serde_json::from_str(tag).ok()?;
    let is_usable = scalar.is_boolean() || scalar.is_number();
    (is_usable && value::has_only_tractable_numbers(&scalar)).then_some(scalar)
}

/// A broken entry of `mapping` is a fault, unless a branch of a union lists that tag itself.
fn unexcused_fault(tagging: &Tagging, branches: &[Branch]) -> Option<usize> {
    for entry in &tagging.unresolved {
        let is_listed = |branch: &Branch| branch.lists(&json!(entry.tag));
        if tagging.is_family || !branches.iter().any(is_listed) {
            return Some(entry.fault);
        }
    }
    None
}

/// Gives each branch the values that it lists itself, where those name no other schema.
fn assign_tags(tagging: &Tagging, branches: &mut [Branch]) {
    let named = with_tags_of(branches, TagSet::default());
    let is_free = |tag: &Value| !named.contains(tag) && !tagging.taken.contains(tag);
    let mut additions = Vec::new();
    for (index, branch) in branches.iter().enumerate() {
        let mut listed = branch.listed.clone().unwrap_or_default();
        listed.retain(|tag| is_free(tag) && may_claim(tagging, branches, index, tag));
        additions.push(listed);
    }
    for (branch, listed) in branches.iter_mut().zip(additions) {
        branch.tags.extend(listed);
    }
}

/// Branches often inherit one list of all the tags, which says nothing of any one of them.
fn may_claim(tagging: &Tagging, branches: &[Branch], index: usize, tag: &Value) -> bool {
    let branch = &branches[index];
    if !tagging.is_family {
        let listers = branches.iter().filter(|other| other.lists(tag));
        return branch.tags.is_empty() || listers.count() == 1;
    }

    let Some((parent, children)) = branches.split_last() else {
        return false;
    };
    let count = |one: &Branch| one.listed.as_ref().map(Vec::len);
    let narrows_to_tag = |child: &Branch| count(child) != count(parent) && child.lists(tag);
    if index < children.len() {
        narrows_to_tag(branch)
    } else {
        !children.iter().any(narrows_to_tag)
    }
}

/// Tags, each once.
#[derive(Clone, Default)]
pub(super) struct TagSet(BTreeMap<String, Value>);

impl TagSet {
    fn insert(&mut self, tag: Value) {
        self.0.insert(value::canonical(&tag), tag);
    }

    /// Adds a tag, and the number or flag that it may stand for.
    pub fn insert_text(&mut self, tag: &str) {
        self.insert(tag.into());
        if let Some(scalar) = scalar_spelt_by(tag) {
            self.insert(scalar);
        }
    }

    fn contains(&self, tag: &Value) -> bool {
        self.0.contains_key(&value::canonical(tag))
    }

    fn without(&self, others: &[Value]) -> Vec<Value> {
        let mut tags: Vec<Value> = self.0.values().cloned().collect();
        tags.retain(|tag| !value::contains(others, tag));
        tags
    }
}

/// `all`, and the tags of `branches`.
fn with_tags_of(branches: &[Branch], mut all: TagSet) -> TagSet {
    for tag in branches.iter().flat_map(|branch| &branch.tags) {
        all.insert(tag.clone());
    }
    all
}

/// The branches that some value can take, each with its demand on the tag.
fn restricted(tagging: &Tagging, branches: Vec<Branch>) -> Vec<Value> {
    let all = with_tags_of(&branches, TagSet::clone(&tagging.taken));
    let has_default = branches.iter().any(|branch| branch.is_default);

    let mut kept = Vec::new();
    for branch in branches {
        if tagging.is_family && !branch.is_named() {
            continue;
        }
        // A union's author may leave a tag optional, where each branch lists its own.
        let may_stay = branch.lists_only_its_tags() && !has_default && !tagging.is_family;

        if !branch.can_carry_tag || may_stay {
            kept.push(branch.schema);
        } else if branch.takes_the_rest() {
            kept.push(refusing_others(branch, &tagging.property, &all));
        } else if !branch.tags.is_empty() {
            let mut demand = demanding(branch, &tagging.property);
            demand["required"] = json!([tagging.property]);
            kept.push(demand);
        }
        // Otherwise, every tag that it could take names another schema.
    }
    if kept.is_empty() {
        kept.push(Value::Bool(false));
    }
    kept
}

/// A member of a family that has no descendant for a tag to name.
fn alone(tagging: &Tagging, own: Branch) -> Value {
    if !own.can_carry_tag || own.lists_only_its_tags() {
        own.schema
    } else if own.is_default || own.tags.is_empty() {
        refusing_others(own, &tagging.property, &tagging.taken)
    } else {
        demanding(own, &tagging.property)
    }
}

fn demanding(branch: Branch, property: &str) -> Value {
    // Unlike a second `enum`, a `const` can be merged with the property's own schema.
    let tag = match branch.tags.as_slice() {
        [only] => json!({"const": only}),
        several => json!({"enum": several}),
    };
    json!({"properties": {property: tag}, "allOf": [branch.schema], TAGGED: property})
}

fn refusing_others(branch: Branch, property: &str, all: &TagSet) -> Value {
    let tags = all.without(&branch.tags);
    if tags.is_empty() {
        return branch.schema;
    }
    json!({"properties": {property: {"not": {"enum": tags}}}, "allOf": [branch.schema]})
}
