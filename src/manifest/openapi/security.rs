//! The security schemes that a route's operations ask for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::header::cannot_merge;
use super::verbatim::verbatim;
use crate::catalog::Spec;
use crate::diagnostic::Result;
use crate::openapi::Document;
use crate::source::Layers;

/// The schemes that some `security` list names, with only the OAuth scopes that the lists name.
pub(super) fn used_schemes(specs: &[&Spec], lists: &[&Value]) -> Result<Map<String, Value>> {
    let used = scopes_by_scheme(lists);
    let mut schemes = Map::new();
    for spec in specs {
        let root = spec.tree.root();
        for (name, fields) in (Document { root }).written_schemes().unwrap_or_default() {
            let Some(scopes) = used.get(name) else {
                continue;
            };
            let scheme = copy_scheme(&fields, scopes);
            if schemes.get(name).is_some_and(|earlier| *earlier != scheme) {
                let cause = format!("they define the security scheme `{name}` differently");
                return Err(cannot_merge(&cause));
            }
            schemes.entry(name).or_insert(scheme);
        }
    }
    Ok(schemes)
}

fn scopes_by_scheme<'a>(lists: &[&'a Value]) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let mut used: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let requirements = lists.iter().filter_map(|list| list.as_array()).flatten();
    for requirement in requirements.filter_map(Value::as_object) {
        for (scheme, listed) in requirement {
            let scopes = used.entry(scheme).or_default();
            if let Value::Array(listed) = listed {
                scopes.extend(listed.iter().filter_map(Value::as_str));
            }
        }
    }
    used
}

fn copy_scheme(fields: &Layers<'_>, scopes: &BTreeSet<&str>) -> Value {
    let mut scheme = Value::Object(Map::new());
    for member in fields.members() {
        if let Some(value) = verbatim(member) {
            scheme[member.name] = value;
        }
    }

    // Swagger lists the scopes in the scheme, and OpenAPI 3 in each of its flows.
    keep_scopes(&mut scheme, scopes);
    if let Some(Value::Object(flows)) = scheme.get_mut("flows") {
        for flow in flows.values_mut() {
            keep_scopes(flow, scopes);
        }
    }
    scheme
}

fn keep_scopes(holder: &mut Value, kept: &BTreeSet<&str>) {
    if let Some(Value::Object(scopes)) = holder.get_mut("scopes") {
        scopes.retain(|scope, _| kept.contains(scope.as_str()));
    }
}
