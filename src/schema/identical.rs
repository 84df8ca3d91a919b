//! Whether two schemas are written alike, wherever their references lead.

use foldhash::HashSet;
use serde_json::Value;

use super::compared::{Annotations, Pair};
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

/// It is quick, and a "no" proves nothing: the two may still accept the same values.
pub fn is_identical(left: Rooted<'_>, right: Rooted<'_>, annotations: Annotations) -> bool {
    let mut walk = Walk {
        left: left.definitions,
        right: right.definitions,
        annotations,
        waiting: Vec::new(),
        followed: HashSet::default(),
        entered: Vec::new(),
        inside: None,
    };
    let compared = &left.definitions.derived.compared;
    walk.wait(left.root, right.root);
    while let Some(next) = walk.waiting.pop() {
        walk.inside = next.inside;
        if walk.agrees(next.left, next.right) {
            continue;
        }
        // The definitions on the way to a difference all differ.
        while let Some(index) = walk.inside {
            compared.record(walk.entered[index].pair, false);
            walk.inside = walk.entered[index].inside;
        }
        return false;
    }
    for entered in walk.entered {
        compared.record(entered.pair, true);
    }
    true
}

struct Walk<'a> {
    left: &'a Definitions,
    right: &'a Definitions,
    annotations: Annotations,
    waiting: Vec<Waiting<'a>>,
    /// The pairs that references led to, by address, so that recursive schemas end.
    followed: HashSet<(*const Value, *const Value)>,
    entered: Vec<Entered>,
    /// The definitions that the walk is now in, as an index into `entered`.
    inside: Option<usize>,
}

/// Two subschemas that must also be identical.
struct Waiting<'a> {
    left: &'a Value,
    right: &'a Value,
    inside: Option<usize>,
}

/// Two definitions that two references led to.
struct Entered {
    pair: Pair,
    /// Those that the references are in.
    inside: Option<usize>,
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

    fn wait(&mut self, left: &'a Value, right: &'a Value) {
        self.waiting.push(Waiting {
            left,
            right,
            inside: self.inside,
        });
    }

    fn follow(&mut self, left: &'a Value, right: &'a Value) {
        if self.followed.insert((left, right)) {
            self.wait(left, right);
        }
    }

    /// Follows the references of both. False if one has none, or their targets are known to differ.
    fn follow_both(&mut self, left: &Value, right: &Value) -> bool {
        let (Some(own), Some(other)) = (reference(left), reference(right)) else {
            return false;
        };
        let pair = Pair {
            own,
            other,
            other_serial: self.right.serial(),
            annotations: self.annotations,
        };
        if let Some(known) = self.left.derived.compared.is_identical(pair) {
            return known;
        }

        let left = &self.left.all[own].schema;
        let right = &self.right.all[other].schema;
        if self.followed.insert((left, right)) {
            self.waiting.push(Waiting {
                left,
                right,
                inside: Some(self.entered.len()),
            });
            self.entered.push(Entered {
                pair,
                inside: self.inside,
            });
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
                self.wait(left, right);
                true
            }
            (Some(Form::SchemaList), Value::Array(left), Value::Array(right)) => {
                for (left, right) in left.iter().zip(right) {
                    self.wait(left, right);
                }
                left.len() == right.len()
            }
            (Some(Form::SchemaByName), Value::Object(left), Value::Object(right)) => {
                for (left, right) in left.values().zip(right.values()) {
                    self.wait(left, right);
                }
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
