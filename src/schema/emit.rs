//! One self-contained JSON Schema from the graph.
//!
//! References are inlined, unless recursion or the size of a shared schema needs `$defs`.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::graph::{Definition, Definitions, FORBIDDEN, Keywords, TAGGED, reference};
use super::keyword::{children, children_mut, list};
use super::merge::{absorb, absorb_tagged};

/// A schema that is used twice is still inlined if its [`weight`] is no more than this in all.
const SMALL: usize = 48;
/// Below this many levels nothing more is inlined, since JSON readers limit nesting.
const MAX_INLINE_DEPTH: usize = 24;

/// Who a schema is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Sees no trace of forbidden properties.
    Model,
    /// Rejects forbidden properties.
    Validator,
}

impl Definitions {
    pub fn emit(&self, root: &Value, audience: Audience) -> Value {
        let mut uses: HashMap<usize, usize> = HashMap::default();
        for index in self.reachable(root).into_iter().filter_map(reference) {
            *uses.entry(index).or_default() += 1;
        }
        let mut emitter = Emitter::new(self, audience, Inlining::ByUses(uses));
        let mut schema = emitter.expanded(root, 0);

        let mut shared = Map::new();
        while let Some(index) = emitter.queue.pop() {
            let definition = emitter.expanded(&self.all[index].schema, 1);
            shared.insert(emitter.name(index), definition);
        }
        if !shared.is_empty() {
            shared.sort_keys();
            schema["$defs"] = Value::Object(shared);
        }
        schema
    }

    /// For a model, with no reference inlined and no `$defs`. `names` has each definition's name.
    pub fn emit_alone(&self, schema: &Value, names: &[String]) -> Value {
        Emitter::new(self, Audience::Model, Inlining::Never(names)).expanded(schema, 0)
    }

    /// A name for each definition, which no other has.
    pub fn distinct_names(&self) -> Vec<String> {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        let mut names = Vec::new();
        for Definition { name, .. } in &self.all {
            let count = counts.entry(name).or_default();
            *count += 1;
            names.push(match count {
                1 => name.clone(),
                _ => format!("{name}.{count}"),
            });
        }
        names
    }

    /// Whether a schema is small with every reference inlined. A recursive one never is.
    fn is_small(&self, root: &Value) -> bool {
        let mut total = 0;
        let mut pending = vec![root];
        while let Some(schema) = pending.pop() {
            total += weight(schema);
            if total > SMALL {
                return false;
            }
            pending.extend(self.target(schema));
            pending.extend(children(schema).map(|(.., child)| child));
        }
        true
    }
}

/// Roughly how much room a schema takes, without its subschemas.
fn weight(schema: &Value) -> usize {
    let description = schema.get("description").and_then(Value::as_str);
    1 + description.unwrap_or_default().len() / 200 + list(schema, "enum").len() / 8
}

/// What a schema refers to, where both are in `root`, which [`Definitions::emit`] wrote.
pub fn emitted_target<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
    root.get("$defs")?.get(name)
}

/// Which references are replaced with their targets.
enum Inlining<'a> {
    /// Those to a definition that is small or used once. This counts the uses of each.
    ByUses(HashMap<usize, usize>),
    /// None. This has the name of each definition.
    Never(&'a [String]),
}

struct Emitter<'a> {
    definitions: &'a Definitions,
    audience: Audience,
    inlining: Inlining<'a>,
    /// The definitions that go under `$defs`, with their names there.
    names: HashMap<usize, String>,
    taken: HashSet<String>,
    /// Those of them that are yet to be written.
    queue: Vec<usize>,
}

impl<'a> Emitter<'a> {
    fn new(definitions: &'a Definitions, audience: Audience, inlining: Inlining<'a>) -> Self {
        Emitter {
            definitions,
            audience,
            inlining,
            names: HashMap::default(),
            taken: HashSet::default(),
            queue: Vec::new(),
        }
    }

    fn inlines(&self, index: usize, target: &Value) -> bool {
        match &self.inlining {
            Inlining::ByUses(uses) => {
                uses.get(&index) == Some(&1) || self.definitions.is_small(target)
            }
            Inlining::Never(_) => false,
        }
    }

    fn expanded(&mut self, schema: &Value, depth: usize) -> Value {
        let mut schema = schema.clone();
        self.expand(&mut schema, depth);
        schema
    }

    /// Rewrites a schema of the graph as standard JSON Schema.
    fn expand(&mut self, schema: &mut Value, depth: usize) {
        for (.., child) in children_mut(schema) {
            self.expand(child, depth + 1);
        }
        let referred = reference(schema).zip(self.definitions.target(schema));
        let Value::Object(keywords) = schema else {
            return;
        };
        keywords.shift_remove("readOnly");
        self.expand_forbidden(keywords);

        let mut parts = Vec::new();
        if let Some((index, target)) = referred {
            if depth < MAX_INLINE_DEPTH && self.inlines(index, target) {
                keywords.shift_remove("$ref");
                parts.push(self.expanded(target, depth + 1));
            } else {
                keywords["$ref"] = format!("#/$defs/{}", self.name(index)).into();
            }
        }
        if let Some(Value::Array(listed)) = keywords.shift_remove("allOf") {
            parts.extend(listed);
        }
        let tag = keywords.shift_remove(TAGGED);
        for part in parts {
            match &tag {
                Some(Value::String(property)) => absorb_tagged(keywords, part, property),
                _ => absorb(keywords, part),
            }
        }
    }

    fn expand_forbidden(&self, keywords: &mut Keywords) {
        let Some(Value::Array(forbidden)) = keywords.shift_remove(FORBIDDEN) else {
            return;
        };
        match self.audience {
            Audience::Model => {}
            Audience::Validator => {
                for name in forbidden.iter().filter_map(Value::as_str) {
                    let properties = keywords.entry("properties").or_insert(Value::Null);
                    properties[name] = Value::Bool(false);
                }
            }
        }
    }

    /// A definition's name under `$defs`. Asking for it the first time puts it there.
    fn name(&mut self, index: usize) -> String {
        if let Inlining::Never(names) = self.inlining {
            return names[index].clone();
        }
        if let Some(name) = self.names.get(&index) {
            return name.clone();
        }
        let mut name = self.definitions.all[index].name.clone();
        if self.taken.contains(&name) {
            name = format!("{name}.{}", self.names.len());
        }
        self.taken.insert(name.clone());
        self.names.insert(index, name.clone());
        self.queue.push(index);
        name
    }
}
