//! Applies `arguments`: leaves out the optional top-level inputs that a rule does not list.
//!
//! Where a tool takes its whole body as one argument, the body's own properties are top-level
//! inputs too.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::bind::Binder;
use super::reason::Obstacle;
use crate::contract::{Argument, Arguments, Naming};
use crate::schema;

/// The paths of the top-level inputs that one `arguments` list names.
pub(super) type Listed = BTreeSet<Vec<String>>;

/// The paths of the top-level inputs with this name. There may be none.
pub(super) fn top_level_named(arguments: &Arguments, name: &str) -> Vec<Vec<String>> {
    let body = arguments.whole_body();
    let mut paths = Vec::new();
    if body.is_some_and(|body| body.name == name) {
        paths.push(vec![name.to_owned()]);
    }
    for found in arguments.find(name, Naming::Loose) {
        let is_in_body = body.is_some_and(|body| found.path.first() == Some(&body.name));
        let depth = if is_in_body { 2 } else { 1 };
        if found.path.len() == depth && !found.is_inside_array {
            paths.push(found.path);
        }
    }
    paths
}

/// Leaves out each optional input that one of `lists` does not name.
pub(super) fn apply(
    binder: &mut Binder<'_>,
    arguments: &Arguments,
    lists: &[Listed],
) -> Result<(), Obstacle> {
    for argument in &arguments.list {
        let path = vec![argument.name.clone()];
        let is_listed = lists.iter().all(|list| list.contains(&path));
        if is_listed || is_filled(binder, &path) {
            continue;
        }

        let fields = body_fields(arguments, argument);
        let mut kept = fields.clone();
        kept.retain(|field| {
            let inner = vec![argument.name.clone(), (*field).to_owned()];
            let names_it = |list: &Listed| list.contains(&inner) || list.contains(&path);
            lists.iter().all(names_it)
        });

        if kept.is_empty() && !is_needed(binder, arguments, &path) {
            binder.forbid(&path)?;
            binder.omitted.push(path);
        } else if !fields.is_empty() {
            trim_body(binder, arguments, argument, kept)?;
        }
    }
    Ok(())
}

/// The properties that a whole body declares; none for any other argument.
fn body_fields<'a>(arguments: &'a Arguments, argument: &Argument) -> BTreeSet<&'a str> {
    let mut fields = BTreeSet::new();
    if argument.input.is_none() {
        let schema = arguments.schema_of(argument);
        for branch in arguments.definitions().alternatives(&[schema]) {
            fields.extend(schema::properties(branch).map(|(name, _)| name.as_str()));
        }
    }
    fields
}

fn is_filled(binder: &Binder<'_>, path: &[String]) -> bool {
    binder.inputs.iter().any(|bound| bound.path == path)
}

/// Whether the model must be able to give the input: it is required, or it holds a bound input and
/// requires more than that.
fn is_needed(binder: &Binder<'_>, arguments: &Arguments, path: &[String]) -> bool {
    let required_in = |holder: &[String]| {
        let root = &arguments.schema.root;
        arguments.definitions().possible_at(root, holder).required
    };
    let Some((name, holder)) = path.split_last() else {
        return true;
    };
    if required_in(holder).contains(name) {
        return true;
    }

    let holds_bound_input = binder.inputs.iter().any(|it| it.path.starts_with(path));
    let is_left_to_model = |inner: &String| {
        let inner = [path, std::slice::from_ref(inner)].concat();
        !is_filled(binder, &inner)
    };
    holds_bound_input && required_in(path).iter().any(is_left_to_model)
}

/// Leaves out the fields of a whole body other than `kept` and those that are needed, and closes
/// the body to any other key.
fn trim_body<'a>(
    binder: &mut Binder<'_>,
    arguments: &'a Arguments,
    body: &Argument,
    kept: BTreeSet<&'a str>,
) -> Result<(), Obstacle> {
    let definitions = arguments.definitions();
    let schema = arguments.schema_of(body);
    let branches = definitions.alternatives(&[schema]);
    let mut keys = definitions.possible_at(schema, &[]).required;

    for field in body_fields(arguments, body) {
        let path = vec![body.name.clone(), field.to_owned()];
        if is_filled(binder, &path) {
            keys.remove(field);
        } else if kept.contains(field) || is_needed(binder, arguments, &path) {
            keys.insert(field.to_owned());
        } else {
            // A branch that lost a required field would take calls that are meant for another.
            let mut required = branches.iter().flat_map(|it| schema::names(it, "required"));
            if !required.any(|name| name == field) {
                binder.forbid(&path)?;
            }
            binder.omitted.push(path);
        }
    }

    let key_schema = if keys.is_empty() {
        Value::Bool(false)
    } else {
        json!({"enum": keys})
    };
    let offered = &mut binder.remainder()["properties"][&body.name];
    let mut keywords = schema::into_keywords(offered.take());
    schema::push(&mut keywords, "allOf", json!({"propertyNames": key_schema}));
    *offered = Value::Object(keywords);
    Ok(())
}
