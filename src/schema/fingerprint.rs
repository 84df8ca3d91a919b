//! A digest of what a schema accepts, as far as its spelling shows.
//!
//! It stays the same when descriptions change, when keys, branches or the members of an `enum` are
//! reordered, and when a schema is moved behind a `$ref` or into an `allOf` of its own.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Definitions, FORBIDDEN, Form, Role, keyword, reference};
use crate::value;

/// How far the digest of a shared schema has come.
#[derive(Clone)]
enum Progress {
    /// It is being worked out, so a reference to it closes a cycle.
    Started,
    Finished(String),
}

struct Digester<'a> {
    definitions: &'a Definitions,
    progress: HashMap<usize, Progress>,
    /// A number for each shared schema that contains itself, in the order they were found.
    cycles: HashMap<usize, usize>,
}

impl Definitions {
    pub fn fingerprint(&self, root: &Value) -> String {
        let mut digester = Digester {
            definitions: self,
            progress: HashMap::default(),
            cycles: HashMap::default(),
        };
        digester.schema(root)
    }
}

impl Digester<'_> {
    fn schema(&mut self, schema: &Value) -> String {
        let Some(keywords) = schema.as_object() else {
            return value::canonical(schema);
        };
        let mut counted = BTreeMap::new();
        for (name, written) in keywords {
            if !matches!(keyword(name), Some((_, Role::Annotates))) {
                counted.insert(name.as_str(), written);
            }
        }

        let target = reference(schema).map(|index| self.shared(index));
        if let Some(target) = &target
            && counted.len() == 1
        {
            return target.clone();
        }

        if let Some(Value::Array(parts)) = counted.get("allOf")
            && let ([only], 1) = (parts.as_slice(), counted.len())
        {
            return self.schema(only);
        }

        let mut parts = serde_json::Map::new();
        for (name, written) in counted {
            let part = match name {
                "$ref" => json!(target),
                FORBIDDEN => as_set(written),
                _ => self.keyword(name, written),
            };
            parts.insert(name.to_owned(), part);
        }
        value::digest(&Value::Object(parts))
    }

    fn keyword(&mut self, name: &str, written: &Value) -> Value {
        let form = keyword(name).map(|(form, _)| form);
        match (form, written) {
            (Some(Form::Schema), _) => self.schema(written).into(),
            (Some(Form::SchemaList), Value::Array(schemas)) => {
                let mut digests: Vec<String> = schemas.iter().map(|it| self.schema(it)).collect();
                if name != "prefixItems" {
                    digests.sort();
                }
                json!(digests)
            }
            (Some(Form::SchemaByName), Value::Object(schemas)) => {
                let sorted: BTreeMap<&String, &Value> = schemas.iter().collect();
                let mut digests = serde_json::Map::new();
                for (name, schema) in sorted {
                    digests.insert(name.clone(), self.schema(schema).into());
                }
                Value::Object(digests)
            }
            (Some(Form::Names | Form::Types | Form::DataList), _) => as_set(written),
            _ => written.clone(),
        }
    }

    fn shared(&mut self, index: usize) -> String {
        match self.progress.get(&index) {
            Some(Progress::Finished(digest)) => return digest.clone(),
            Some(Progress::Started) => {
                let next = self.cycles.len();
                return format!("cycle {}", self.cycles.entry(index).or_insert(next));
            }
            None => {}
        }

        self.progress.insert(index, Progress::Started);
        let definitions = self.definitions;
        let mut digest = self.schema(&definitions.all[index].schema);
        if let Some(number) = self.cycles.get(&index) {
            digest = format!("cycle {number} is {digest}");
        }
        self.progress
            .insert(index, Progress::Finished(digest.clone()));
        digest
    }
}

/// A list whose order means nothing. A single value counts as a list of one.
fn as_set(written: &Value) -> Value {
    let members = match written {
        Value::Array(members) => members.as_slice(),
        single => std::slice::from_ref(single),
    };
    let sorted: BTreeSet<String> = members.iter().map(value::canonical).collect();
    json!(sorted)
}
