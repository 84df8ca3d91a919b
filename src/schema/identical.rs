//! Whether two schemas are written alike, wherever their references lead.

use foldhash::HashSet;
use serde_json::Value;

use super::{Definitions, Form, Keywords, Role, keyword, role};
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Annotations {
    Compared,
    Ignored,
}

/// It is quick, and a "no" proves nothing: the two may still accept the same values.
pub fn is_identical(left: Rooted<'_>, right: Rooted<'_>, annotations: Annotations) -> bool {
    let mut walk = Walk {
        left: left.definitions,
        right: right.definitions,
        annotations,
        waiting: vec![(left.root, right.root)],
        followed: HashSet::default(),
    };
    while let Some((left, right)) = walk.waiting.pop() {
        if !walk.agrees(left, right) {
            return false;
        }
    }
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

    fn follow(&mut self, left: &'a Value, right: &'a Value) {
        if self.followed.insert((left, right)) {
            self.waiting.push((left, right));
        }
    }

    /// Compares two schemas' own keywords, and leaves their subschemas waiting.
    fn agrees(&mut self, left: &'a Value, right: &'a Value) -> bool {
        let left_target = self.bare_target(self.left, left);
        let right_target = self.bare_target(self.right, right);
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
                match (self.left.target(left), self.right.target(right)) {
                    (Some(left), Some(right)) => self.follow(left, right),
                    _ => return false,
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
