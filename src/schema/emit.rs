//! One self-contained JSON Schema from the graph. References are inlined, unless recursion or sharing needs `$defs`.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::{
    Definitions, FORBIDDEN, Keywords, Role, children, children_mut, keyword, list, push, reference,
};

/// A schema that is used twice is still inlined if it weighs no more than this, about one unit per subschema.
const SMALL: usize = 48;
/// Below this many levels nothing more is inlined, since JSON readers limit nesting.
const MAX_INLINE_DEPTH: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Sees no trace of forbidden properties.
    Model,
    /// Rejects forbidden properties.
    Validator,
}

struct Emitter<'a> {
    definitions: &'a Definitions,
    audience: Audience,
    uses: HashMap<usize, usize>,
    names: HashMap<usize, String>,
    taken: HashSet<String>,
    queue: Vec<usize>,
}

impl Definitions {
    pub fn emit(&self, root: &Value, audience: Audience) -> Value {
        let mut uses: HashMap<usize, usize> = HashMap::default();
        for index in self.reachable(root).into_iter().filter_map(reference) {
            *uses.entry(index).or_default() += 1;
        }
        let mut emitter = Emitter {
            definitions: self,
            audience,
            uses,
            names: HashMap::default(),
            taken: HashSet::default(),
            queue: Vec::new(),
        };
        let mut schema = emitter.expanded(root, 0);
        let mut shared: Keywords = Map::new();
        while let Some(index) = emitter.queue.pop() {
            let definition = emitter.expanded(&self.all[index].schema, 1);
            shared.insert(emitter.name(index), definition);
        }
        if let Some(keywords) = schema.as_object_mut().filter(|_| !shared.is_empty()) {
            shared.sort_keys();
            keywords.insert("$defs".to_owned(), Value::Object(shared));
        }
        schema
    }

    /// Whether `schema` fits in `allowance` with every reference inlined. A recursive one never does.
    fn fits(&self, schema: &Value, allowance: &mut usize) -> bool {
        let text = schema
            .get("description")
            .and_then(Value::as_str)
            .map_or(0, str::len);
        let Some(left) = allowance.checked_sub(1 + text / 200 + list(schema, "enum").len() / 8)
        else {
            return false;
        };
        *allowance = left;
        self.target(schema)
            .into_iter()
            .chain(children(schema).map(|(.., child)| child))
            .all(|child| self.fits(child, allowance))
    }
}

/// What a schema refers to, where both are in `root`, which [`Definitions::emit`] wrote.
pub fn emitted_target<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
    root.get("$defs")?.get(name)
}

impl Emitter<'_> {
    fn expanded(&mut self, schema: &Value, depth: usize) -> Value {
        let mut schema = schema.clone();
        self.expand(&mut schema, depth);
        schema
    }

    fn name(&mut self, index: usize) -> String {
        if let Some(name) = self.names.get(&index) {
            return name.clone();
        }
        let wanted = &self.definitions.all[index].name;
        let name = if self.taken.contains(wanted) {
            format!("{wanted}.{}", self.names.len())
        } else {
            wanted.clone()
        };
        self.taken.insert(name.clone());
        self.names.insert(index, name.clone());
        self.queue.push(index);
        name
    }

    fn expand(&mut self, schema: &mut Value, depth: usize) {
        children_mut(schema).for_each(|(.., child)| self.expand(child, depth + 1));
        let target = reference(schema).zip(self.definitions.target(schema));
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        keywords.shift_remove("readOnly");
        if let Some(Value::Array(forbidden)) = keywords
            .shift_remove(FORBIDDEN)
            .filter(|_| self.audience == Audience::Validator)
        {
            for name in forbidden.iter().filter_map(Value::as_str) {
                keywords.entry("properties").or_insert(Value::Null)[name] = Value::Bool(false);
            }
        }
        let mut parts: Vec<Value> = Vec::new();
        if let Some((index, target)) = target {
            let is_single = self.uses.get(&index) == Some(&1);
            if depth < MAX_INLINE_DEPTH
                && (is_single || self.definitions.fits(target, &mut { SMALL }))
            {
                keywords.shift_remove("$ref");
                parts.push(self.expanded(target, depth + 1));
            } else {
                keywords.insert(
                    "$ref".to_owned(),
                    format!("#/$defs/{}", self.name(index)).into(),
                );
            }
        }
        if let Some(Value::Array(more)) = keywords.shift_remove("allOf") {
            parts.extend(more);
        }
        parts.into_iter().for_each(|part| absorb(keywords, part));
    }
}

/// Keywords that are read together, so that moving one beside another could change both.
const FAMILIES: [&[&str]; 4] = [
    &["properties", "patternProperties", "additionalProperties"],
    &["items", "prefixItems"],
    &["contains", "minContains", "maxContains"],
    &["if", "then", "else"],
];

fn can_absorb(into: &Keywords, part: &Keywords) -> bool {
    let annotates = |name: &str| keyword(name).is_some_and(|(_, role)| role == Role::Annotates);
    let has_any =
        |keywords: &Keywords, names: &[&str]| names.iter().any(|name| keywords.contains_key(*name));
    if into.keys().all(|name| annotates(name)) {
        return true;
    }
    let is_open = |keywords: &Keywords| !has_any(keywords, &FAMILIES[0][1..]);
    let splits = |family: &&[&str]| {
        has_any(into, family)
            && has_any(part, family)
            && !(family[0] == "properties" && is_open(into) && is_open(part))
    };
    let conflicts = |(name, value): (&String, &Value)| {
        !annotates(name)
            && !matches!(name.as_str(), "properties" | "required")
            && into.get(name).is_some_and(|own| own != value)
    };
    !has_any(part, &["unevaluatedProperties", "unevaluatedItems"])
        && !FAMILIES.iter().any(splits)
        && !part.iter().any(conflicts)
}

/// Makes `into` demand `part` as well: by merging where that keeps the meaning, or else under `allOf`.
fn absorb(into: &mut Keywords, part: Value) {
    let part = match part {
        Value::Bool(true) => return,
        Value::Object(part) if can_absorb(into, &part) => part,
        part => return push(into, "allOf", part),
    };
    if into.is_empty() {
        *into = part;
        return;
    }
    for (name, value) in part {
        match (name.as_str(), into.get_mut(&name), value) {
            ("type", None, value) => _ = into.shift_insert(0, name, value),
            (_, None, value) => _ = into.insert(name, value),
            ("required", Some(Value::Array(own)), Value::Array(more)) => {
                let more: Vec<Value> = more
                    .into_iter()
                    .filter(|name| !own.contains(name))
                    .collect();
                own.extend(more);
            }
            ("properties", Some(Value::Object(own)), Value::Object(more)) => {
                for (property, schema) in more {
                    match own.get_mut(&property) {
                        Some(Value::Object(keywords)) if schema != Value::Bool(false) => {
                            absorb(keywords, schema)
                        }
                        Some(Value::Bool(false)) => {}
                        _ => _ = own.insert(property, schema),
                    }
                }
                own.sort_keys();
            }
            _ => {}
        }
    }
}
