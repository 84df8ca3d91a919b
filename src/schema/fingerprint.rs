//! A digest of what a schema accepts, as far as its spelling shows.
//!
//! It stays the same when descriptions change, when keys, branches or the members of an `enum` are
//! reordered, and when a schema is moved behind a `$ref` or into an `allOf` of its own.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::Serialize;
use serde_json::Value;

use super::{Definitions, FORBIDDEN, Form, Role, keyword, reference, role};
use crate::value;

/// How far the digest of a shared schema has come.
#[derive(Clone)]
enum Progress {
    /// It is being worked out, so a reference to it closes a cycle.
    Started,
    Finished(String),
}

/// What one keyword adds to its schema's digest.
#[derive(Serialize)]
#[serde(untagged)]
enum Part<'a> {
    /// A subschema's digest, or a value in its canonical form.
    One(String),
    Several(Vec<String>),
    ByName(BTreeMap<&'a str, String>),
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
            if role(name) != Some(Role::Annotates) {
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

        let mut parts = BTreeMap::new();
        for (name, written) in counted {
            let part = match name {
                "$ref" => Part::One(target.clone().unwrap_or_default()),
                FORBIDDEN => as_set(written),
                _ => self.keyword(name, written),
            };
            parts.insert(name, part);
        }
        value::fingerprint(&parts)
    }

    fn keyword<'a>(&mut self, name: &str, written: &'a Value) -> Part<'a> {
        let form = keyword(name).map(|(form, _)| form);
        match (form, written) {
            (Some(Form::Schema), _) => Part::One(self.schema(written)),
            (Some(Form::SchemaList), Value::Array(schemas)) => {
                let mut digests: Vec<String> = schemas.iter().map(|it| self.schema(it)).collect();
                if name != "prefixItems" {
                    digests.sort();
                }
                Part::Several(digests)
            }
            (Some(Form::SchemaByName), Value::Object(schemas)) => {
                // In order of name, since that is the order in which cycles are numbered.
                let sorted: BTreeMap<&String, &Value> = schemas.iter().collect();
                let mut digests = BTreeMap::new();
                for (name, schema) in sorted {
                    digests.insert(name.as_str(), self.schema(schema));
                }
                Part::ByName(digests)
            }
            (Some(Form::Names | Form::Types | Form::DataList), _) => as_set(written),
            _ => Part::One(value::canonical(written)),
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
fn as_set(written: &Value) -> Part<'_> {
    let members = value::items(written);
    let sorted: BTreeSet<String> = members.iter().map(value::canonical).collect();
    Part::Several(Vec::from_iter(sorted))
}
