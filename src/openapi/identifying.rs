//! Finds the `readOnly` properties that identify an existing object, and so are offered after all.
//!
//! In `team: {allOf: [Team, {required: [id]}]}`, the server sets a team's `id`, but the caller must
//! give it to say which team. That holds only in a nested object, and only if the schema that marks
//! the property does not require it itself. `Team` is shared, so such a place gets a copy of it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::read_only::{self, OFFERED, is_composed, is_read_only};
use crate::schema::{self, Definitions, Role};

// Past these limits, a property stays withheld.
const MAX_COPIES: usize = 5000;
const MAX_PATH_LENGTH: usize = 8;
const MAX_PLACES: usize = 1000;

/// Marks those properties as [`OFFERED`]. `order` has each definition after those that it applies.
pub(super) fn offer(definitions: &mut Definitions, order: &[usize], roots: &mut [&mut Value]) {
    let read_only = read_only::by_definition(definitions, order);
    let shared = definitions.all.iter().map(|definition| &definition.schema);
    let mut names = Names::default();
    for schema in shared.chain(roots.iter().map(|root| &**root)) {
        names.gather(schema, &read_only);
    }
    if names.required.is_disjoint(&names.read_only) {
        return;
    }

    let mut search = Search {
        read_only,
        limit: definitions.all.len() + MAX_COPIES,
        definitions,
        copies: HashMap::default(),
    };
    for root in roots {
        search.visit(root, Level::Top);
    }

    // Copies are added at the end, and may hold such places too.
    let mut index = 0;
    while let Some(definition) = search.definitions.all.get(index) {
        if has_composed_schema(&definition.schema) {
            let mut schema = definition.schema.clone();
            search.visit(&mut schema, Level::Top);
            search.definitions.all[index].schema = schema;
        }
        index += 1;
    }
}

/// The names of properties in all schemas. Only one that is in both sets can identify an object.
#[derive(Default)]
struct Names<'a> {
    required: HashSet<&'a str>,
    read_only: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn gather(&mut self, root: &'a Value, by_definition: &[bool]) {
        for schema in schema::written_in(root) {
            self.required.extend(schema::names(schema, "required"));
            for (name, property) in schema::properties(schema) {
                if is_read_only(property, by_definition) {
                    self.read_only.insert(name);
                }
            }
        }
    }
}

fn has_composed_schema(schema: &Value) -> bool {
    is_composed(schema) || schema::children(schema).any(|(.., child)| has_composed_schema(child))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// A whole input, or a shared schema, which some operation may use as one.
    Top,
    Nested,
}

/// One step into a value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Step {
    Property(String),
    Item,
}

/// How a copy differs from its definition.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Edit {
    /// It offers the property at this path.
    Offer(Vec<Step>),
    /// The branches of its unions are read as nested objects.
    NestBranches,
}

struct Search<'a> {
    definitions: &'a mut Definitions,
    /// By definition.
    read_only: Vec<bool>,
    /// How many definitions there may be.
    limit: usize,
    /// None where the edit changes nothing.
    copies: HashMap<(usize, Edit), Option<usize>>,
}

impl Search<'_> {
    fn visit(&mut self, schema: &mut Value, level: Level) {
        self.offer_in(schema, level);
        for (_, role, child) in schema::children_mut(schema) {
            match role {
                Role::Descends => self.visit(child, Level::Nested),
                Role::Describes => self.visit(child, Level::Top),
                Role::Tests | Role::Annotates | Role::Asserts => {}
            }
        }
    }

    /// Offers what the parts of one schema demand of each other. True if that changed it.
    fn offer_in(&mut self, schema: &mut Value, level: Level) -> bool {
        if !is_composed(schema) {
            return false;
        }
        let mut has_changed = false;
        for path in self.identifying_paths(schema, level) {
            has_changed |= self.edit(schema, &Edit::Offer(path));
        }
        if level == Level::Nested {
            has_changed |= self.edit(schema, &Edit::NestBranches);
        }
        has_changed
    }

    fn identifying_paths(&self, schema: &Value, level: Level) -> Vec<Vec<Step>> {
        let mut paths = Vec::new();
        let mut places: Vec<(Vec<Step>, Vec<&Value>)> = vec![(Vec::new(), vec![schema])];
        let mut places_left = MAX_PLACES;
        while let Some((path, schemas)) = places.pop()
            && places_left > 0
        {
            places_left -= 1;
            let parts = self.definitions.conjuncts(&schemas);
            if level == Level::Nested || !path.is_empty() {
                for name in self.identifying_names(&schemas, &parts) {
                    paths.push([path.as_slice(), &[Step::Property(name.to_owned())]].concat());
                }
            }
            // One part may describe a nested object, and another add what is required in it.
            if path.len() < MAX_PATH_LENGTH {
                for (step, declared) in declared_twice(&parts) {
                    places.push(([path.as_slice(), &[step]].concat(), declared));
                }
            }
        }
        paths
    }

    /// `parts` are the conjuncts of `schemas`.
    fn identifying_names<'v>(&self, schemas: &[&Value], parts: &[&'v Value]) -> BTreeSet<&'v str> {
        let mut names = BTreeSet::new();
        let branches = self.definitions.alternatives(schemas);
        if branches.iter().filter(|it| says_of_fields(it)).count() < 2 {
            return names;
        }

        for (position, part) in parts.iter().enumerate() {
            for name in schema::names(part, "required") {
                let mut markers = branches.clone();
                markers.retain(|branch| self.withholds(branch, name));
                let earlier = &parts[..position];
                let is_overruled = |marker: &&Value| {
                    !self.is_required_by_its_owner(&branches, marker, name)
                        && self.overrules(part, earlier, marker, name)
                };
                if !markers.is_empty() && markers.iter().all(is_overruled) {
                    names.insert(name);
                }
            }
        }
        names
    }

    /// A shared schema and the parts that are written in its `allOf` are one schema. springdoc puts
    /// a subclass's `required` in the first, and its properties in the second.
    fn is_required_by_its_owner(&self, branches: &[&Value], marker: &Value, name: &str) -> bool {
        let shared = branches.iter().filter_map(|it| self.definitions.target(it));
        let owners = Vec::from_iter(shared.filter(|schema| holds_in_place(schema, marker)));
        let owned = self.definitions.conjuncts(&owners);
        owned.iter().any(|own| schema::requires(own, name))
    }

    /// Whether `part`, which requires `name`, encloses the schema that marks it as `readOnly`.
    fn overrules(&self, part: &Value, earlier: &[&Value], marker: &Value, name: &str) -> bool {
        let marked = self.definitions.conjuncts(&[marker]);
        if marked.iter().any(|own| schema::requires(own, name)) {
            return false;
        }
        if schema::property(part, name).is_none() {
            return true;
        }
        // A mark that comes after a required, writable property was added to withhold it.
        let enclosed = self.definitions.conjuncts(&[part]);
        let mut extended = earlier.iter().chain(&enclosed);
        extended.any(|other| std::ptr::eq(*other, marker))
    }

    fn withholds(&self, schema: &Value, name: &str) -> bool {
        schema::property(schema, name).is_some_and(|it| is_read_only(it, &self.read_only))
            && !schema::names(schema, OFFERED).any(|offered| offered == name)
    }

    /// True if that changed the schema.
    fn edit(&mut self, schema: &mut Value, edit: &Edit) -> bool {
        let mut has_changed = false;
        if let Some(index) = schema::reference(schema)
            && let Some(copy) = self.edited_copy(index, edit)
        {
            schema["$ref"] = copy.into();
            has_changed = true;
        }
        if let Edit::Offer(path) = edit {
            has_changed |= self.offer_own(schema, path);
        }

        for (keyword, role, child) in schema::children_mut(schema) {
            if *edit == Edit::NestBranches && matches!(keyword, "anyOf" | "oneOf") {
                has_changed |= self.offer_in(child, Level::Nested);
            } else if role == Role::Describes {
                has_changed |= self.edit(child, edit);
            }
        }
        has_changed
    }

    fn offer_own(&mut self, schema: &mut Value, path: &[Step]) -> bool {
        let Some((step, rest)) = path.split_first() else {
            return false;
        };
        let inner = match step {
            Step::Item => schema.get_mut("items"),
            Step::Property(name) if rest.is_empty() => {
                if self.withholds(schema, name)
                    && let Value::Object(keywords) = schema
                {
                    schema::push(keywords, OFFERED, name.as_str().into());
                    return true;
                }
                return false;
            }
            Step::Property(name) => schema.get_mut("properties").and_then(|it| it.get_mut(name)),
        };
        inner.is_some_and(|inner| self.edit(inner, &Edit::Offer(rest.to_vec())))
    }

    fn edited_copy(&mut self, index: usize, edit: &Edit) -> Option<usize> {
        let key = (index, edit.clone());
        if let Some(known) = self.copies.get(&key) {
            return *known;
        }
        let original = &self.definitions.all[index];
        if *edit == Edit::NestBranches && !is_composed(&original.schema) {
            return None;
        }

        // A recursive schema may come back to this question before it is answered.
        self.copies.insert(key.clone(), None);
        let mut copy = original.clone();
        if !self.edit(&mut copy.schema, edit) || self.definitions.all.len() >= self.limit {
            return None;
        }
        self.definitions.all.push(copy);
        self.read_only.push(self.read_only[index]);
        let added = self.definitions.all.len() - 1;
        self.copies.insert(key, Some(added));
        Some(added)
    }
}

fn holds_in_place(schema: &Value, part: &Value) -> bool {
    let mut listed = schema::list(schema, "allOf").iter();
    std::ptr::eq(schema, part) || listed.any(|inner| holds_in_place(inner, part))
}

fn says_of_fields(schema: &Value) -> bool {
    schema::get(schema, "properties").is_some() || schema::get(schema, "required").is_some()
}

/// The properties, and the items, that more than one of `parts` describes.
fn declared_twice<'v>(parts: &[&'v Value]) -> BTreeMap<Step, Vec<&'v Value>> {
    let mut declared: BTreeMap<Step, Vec<&Value>> = BTreeMap::new();
    let descends = |part: &&&Value| {
        schema::get(part, "properties").is_some() || schema::get(part, "items").is_some()
    };
    if parts.iter().filter(descends).count() < 2 {
        return declared;
    }

    for part in parts {
        for (name, property) in schema::properties(part) {
            let step = Step::Property(name.clone());
            declared.entry(step).or_default().push(property);
        }
        if let Some(items) = schema::get(part, "items") {
            declared.entry(Step::Item).or_default().push(items);
        }
    }
    declared.retain(|_, schemas| schemas.len() > 1);
    declared
}
