//! Whether two schemas are written alike, wherever their references lead.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use foldhash::HashSet;
use serde_json::Value;

use super::{Definitions, Form, Keywords, Role, keyword, reference, role};
use crate::value;

/// A schema, and the shared schemas that its references lead to.
#[derive(Clone, Copy)]
pub struct Rooted<'a> {
    definitions: &'a Definitions,
    root: &'a Value,
}

impl Definitions {
    pub fn rooted<'a>(&'a self, root: &'a Value) -> Rooted<'a> {
        Rooted {
            definitions: self,
            root,
        }
    }
}

/// Whether descriptions, defaults and the like count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Annotations {
    Compared,
    Ignored,
}

/// The definitions of other specs that were found identical to one spec's own. Without this, each
/// tool would compare the schemas that they all share again.
pub(super) struct Twins {
    /// Tells this spec's definitions from all others, even from those that were dropped.
    serial: usize,
    known: RwLock<HashSet<Twin>>,
}

/// One of a spec's definitions, and one of another spec's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Twin {
    own: usize,
    other: usize,
    other_serial: usize,
    annotations: Annotations,
}

impl Default for Twins {
    fn default() -> Twins {
        static NEXT_SERIAL: AtomicUsize = AtomicUsize::new(0);
        Twins {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            known: RwLock::default(),
        }
    }
}

impl Twins {
    fn contains(&self, twin: Twin) -> bool {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        known.contains(&twin)
    }

    fn add(&self, twins: Vec<Twin>) {
        if !twins.is_empty() {
            let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
            known.extend(twins);
        }
    }
}

/// It is quick, and a "no" proves nothing: the two may still accept the same values.
pub fn is_identical(left: Rooted<'_>, right: Rooted<'_>, annotations: Annotations) -> bool {
    let mut walk = Walk {
        left: left.definitions,
        right: right.definitions,
        annotations,
        waiting: vec![(left.root, right.root)],
        followed: HashSet::default(),
        twins: Vec::new(),
    };
    while let Some((left, right)) = walk.waiting.pop() {
        if !walk.agrees(left, right) {
            return false;
        }
    }
    left.definitions.derived.twins.add(walk.twins);
    true
}

struct Walk<'a> {
    left: &'a Definitions,
    right: &'a Definitions,
    annotations: Annotations,
    /// Pairs of subschemas that must also be identical.
    waiting: Vec<(&'a Value, &'a Value)>,
    /// The pairs that references led to, by address, so that recursive schemas end.
    followed: HashSet<(*const Value, *const Value)>,
    /// Those of them that are two definitions. They are identical if the whole walk agrees.
    twins: Vec<Twin>,
}

impl<'a> Walk<'a> {
    fn counts(&self, name: &str) -> bool {
        self.annotations == Annotations::Compared || role(name) != Some(Role::Annotates)
    }

    fn counted<'k>(&self, keywords: &'k Keywords) -> impl Iterator<Item = &'k String> {
        keywords.keys().filter(|name| self.counts(name))
    }

    /// What a schema refers to, if it says nothing else.
    fn bare_target(&self, definitions: &'a Definitions, schema: &Value) -> Option<&'a Value> {
        if self.counted(schema.as_object()?).eq(["$ref"]) {
            definitions.target(schema)
        } else {
            None
        }
    }

    /// False if the pair was followed before.
    fn follow(&mut self, left: &'a Value, right: &'a Value) -> bool {
        let is_new = self.followed.insert((left, right));
        if is_new {
            self.waiting.push((left, right));
        }
        is_new
    }

    /// Follows the references of both. False if one has none.
    fn follow_both(&mut self, left: &Value, right: &Value) -> bool {
        let (Some(own), Some(other)) = (reference(left), reference(right)) else {
            return false;
        };
        let twin = Twin {
            own,
            other,
            other_serial: self.right.derived.twins.serial,
            annotations: self.annotations,
        };
        if !self.left.derived.twins.contains(twin)
            && self.follow(&self.left.all[own].schema, &self.right.all[other].schema)
        {
            self.twins.push(twin);
        }
        true
    }

    /// Compares two schemas' own keywords, and leaves their subschemas waiting.
    fn agrees(&mut self, left: &'a Value, right: &'a Value) -> bool {
        let left_target = self.bare_target(self.left, left);
        let right_target = self.bare_target(self.right, right);
        if left_target.is_some() && right_target.is_some() {
            return self.follow_both(left, right);
        }
        if left_target.is_some() || right_target.is_some() {
            self.follow(left_target.unwrap_or(left), right_target.unwrap_or(right));
            return true;
        }

        let (Value::Object(ours), Value::Object(theirs)) = (left, right) else {
            return left == right;
        };
        if self.counted(ours).count() != self.counted(theirs).count() {
            return false;
        }
        for (name, own) in ours {
            if !self.counts(name) {
                continue;
            }
            let Some(other) = theirs.get(name) else {
                return false;
            };
            if name == "$ref" {
                if !self.follow_both(left, right) {
                    return false;
                }
            } else if !self.keyword_agrees(name, own, other) {
                return false;
            }
        }
        true
    }

    fn keyword_agrees(&mut self, name: &str, left: &'a Value, right: &'a Value) -> bool {
        let form = keyword(name).map(|(form, _)| form);
        match (form, left, right) {
            (Some(Form::Schema), ..) => {
                self.waiting.push((left, right));
                true
            }
            (Some(Form::SchemaList), Value::Array(left), Value::Array(right)) => {
                self.waiting.extend(left.iter().zip(right));
                left.len() == right.len()
            }
            (Some(Form::SchemaByName), Value::Object(left), Value::Object(right)) => {
                self.waiting.extend(left.values().zip(right.values()));
                left.keys().eq(right.keys())
            }
            _ if value::equal(left, right) => true,
            (
                Some(Form::Names | Form::Types | Form::DataList),
                Value::Array(left),
                Value::Array(right),
            ) => as_set(left) == as_set(right),
            _ => false,
        }
    }
}

fn as_set(items: &[Value]) -> HashSet<String> {
    items.iter().map(value::canonical).collect()
}
