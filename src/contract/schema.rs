//! A schema together with the shared schemas that it refers to.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::schema::{self, Annotations, Audience, Definitions, Validator};

/// A schema that stands alone, and so can be compared with one of another release.
pub struct Schema {
    pub root: Value,
    pub definitions: Arc<Definitions>,
    fingerprint: OnceLock<String>,
    /// By path, so that the routes which ask about one input share a validator.
    part_validators: Mutex<HashMap<Vec<String>, Arc<Validator>>>,
}

impl Schema {
    pub fn new(root: Value, definitions: Arc<Definitions>) -> Schema {
        Schema {
            root,
            definitions,
            fingerprint: OnceLock::new(),
            part_validators: Mutex::default(),
        }
    }

    /// The schemas that any branch declares for the property at `path`.
    pub fn declared_at(&self, path: &[String]) -> Vec<&Value> {
        self.definitions.declared_at(&self.root, path)
    }

    /// The schemas that any branch declares for the items of a list at `path`.
    pub fn items_at(&self, path: &[String]) -> Vec<&Value> {
        let branches = self.definitions.alternatives(&self.declared_at(path));
        Definitions::parts(&branches, None)
    }

    /// The enum of the property at `path`, or of its items. Empty if it has none.
    pub fn enum_at(&self, path: &[String]) -> Vec<Value> {
        if let Some(values) = self.definitions.intended_at(&self.root, path).values {
            return values;
        }
        let mut values = Vec::new();
        for item in self.items_at(path) {
            match self.definitions.intended_at(item, &[]).values {
                Some(listed) => values.extend(listed),
                None => return Vec::new(),
            }
        }
        values
    }

    /// A schema for the property at `path` alone, which meets all that any branch declares for it.
    pub fn part_at(&self, path: &[String]) -> Schema {
        let root = serde_json::json!({"allOf": self.declared_at(path)});
        Schema::new(root, self.definitions.clone())
    }

    /// False only if no valid call can have `candidate` at `path`.
    pub fn may_take(&self, path: &[String], candidate: &Value) -> bool {
        let domain = self.definitions.intended_at(&self.root, path);
        domain.admits(candidate) && self.part_validator(path).accepts(candidate)
    }

    /// For the property at `path` alone. It accepts all that a valid call can have there.
    pub fn part_validator(&self, path: &[String]) -> Arc<Validator> {
        let known = self.part_validators.lock();
        let mut known = known.unwrap_or_else(PoisonError::into_inner);
        let validator = known.entry(path.to_vec()).or_insert_with(|| {
            let certain = self.definitions.demanded_at(&self.root, path);
            let root = if certain.is_empty() {
                serde_json::json!({"anyOf": self.declared_at(path)})
            } else {
                serde_json::json!({"allOf": certain})
            };
            Arc::new(Validator::new(&self.definitions, &root))
        });
        validator.clone()
    }

    /// As JSON Schema 2020-12, for a model to read.
    pub fn for_model(&self) -> Value {
        self.definitions.emit(&self.root, Audience::Model)
    }

    /// Whether it leads to so many shared schemas that less can be done with it.
    pub fn is_vast(&self) -> bool {
        self.definitions.is_vast(&self.root)
    }

    pub fn validator(&self) -> Validator {
        Validator::new(&self.definitions, &self.root)
    }

    /// Whether the two are written alike, apart from descriptions and the like.
    pub fn has_same_limits(&self, other: &Schema) -> bool {
        self.is_identical(other, Annotations::Ignored)
    }

    /// Whether the two write the top-level property `name` alike, descriptions included.
    pub fn has_same_property(&self, other: &Schema, name: &str) -> bool {
        let ours = self.definitions.rooted(&self.root["properties"][name]);
        let theirs = other.definitions.rooted(&other.root["properties"][name]);
        schema::is_identical(ours, theirs, Annotations::Compared)
    }

    fn is_identical(&self, other: &Schema, annotations: Annotations) -> bool {
        if Arc::ptr_eq(&self.definitions, &other.definitions) && self.root == other.root {
            return true;
        }
        let ours = self.definitions.rooted(&self.root);
        let theirs = other.definitions.rooted(&other.root);
        schema::is_identical(ours, theirs, annotations)
    }
}

/// Equal schemas are written alike, descriptions included, wherever their references lead.
impl PartialEq for Schema {
    fn eq(&self, other: &Schema) -> bool {
        self.is_identical(other, Annotations::Compared)
    }
}

impl Eq for Schema {}

/// A schema enters a digest as its fingerprint, which leaves descriptions out.
impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let fingerprint = || self.definitions.fingerprint(&self.root);
        out.serialize_str(self.fingerprint.get_or_init(fingerprint))
    }
}
