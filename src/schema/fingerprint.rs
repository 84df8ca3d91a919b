//! A digest of what a schema accepts, as far as its spelling shows.
//!
//! It stays the same when descriptions change, when keys, branches or the members of an `enum` are
//! reordered, and when a schema is moved behind a `$ref` or into an `allOf` of its own. Within a
//! loop of references, such a move or a new name may change it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::{Definitions, FORBIDDEN, Form, Role, keyword, reference, role};
use crate::value;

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
    /// What stands for a reference to each definition.
    shared: &'a [String],
}

impl Definitions {
    pub fn fingerprint(&self, root: &Value) -> String {
        let known = &self.derived.fingerprints;
        let shared = known.get_or_init(|| self.fingerprint_all());
        Digester { shared }.schema(root)
    }

    fn fingerprint_all(&self) -> Vec<String> {
        let mut digests = vec![String::new(); self.all.len()];
        for group in &self.links().groups {
            if group.is_loop {
                self.fingerprint_loop(group.definitions.clone(), &mut digests);
                continue;
            }
            for &index in &group.definitions {
                digests[index] = Digester { shared: &digests }.schema(&self.all[index].schema);
            }
        }
        digests
    }

    /// A loop is digested as a whole, in which its members refer to each other by number.
    fn fingerprint_loop(&self, mut members: Vec<usize>, digests: &mut [String]) {
        members.sort_by_key(|&index| (&self.all[index].name, self.all[index].is_family, index));
        for (number, &index) in members.iter().enumerate() {
            digests[index] = format!("member {number}");
        }

        let digester = Digester { shared: digests };
        let each = members
            .iter()
            .map(|&it| digester.schema(&self.all[it].schema));
        let whole = value::fingerprint(&Vec::from_iter(each));
        for &index in &members {
            digests[index] += &format!(" of {whole}");
        }
    }
}

impl Digester<'_> {
    fn schema(&self, schema: &Value) -> String {
        let Some(keywords) = schema.as_object() else {
            return value::canonical(schema);
        };
        let mut counted = BTreeMap::new();
        for (name, written) in keywords {
            if role(name) != Some(Role::Annotates) {
                counted.insert(name.as_str(), written);
            }
        }

        let target = reference(schema).map(|index| self.shared[index].clone());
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

    fn keyword<'a>(&self, name: &str, written: &'a Value) -> Part<'a> {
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
                let mut digests = BTreeMap::new();
                for (name, schema) in schemas {
                    digests.insert(name.as_str(), self.schema(schema));
                }
                Part::ByName(digests)
            }
            (Some(Form::Names | Form::Types | Form::DataList), _) => as_set(written),
            _ => Part::One(value::canonical(written)),
        }
    }
}

/// A list whose order means nothing. A single value counts as a list of one.
fn as_set(written: &Value) -> Part<'_> {
    let members = value::items(written);
    let sorted: BTreeSet<String> = members.iter().map(value::canonical).collect();
    Part::Several(Vec::from_iter(sorted))
}
