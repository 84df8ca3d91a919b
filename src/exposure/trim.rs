//! Applies `arguments`: leaves out the optional top-level inputs that a rule does not list.
//!
//! Where a tool takes its whole body as one argument, the body's own fields are top-level inputs
//! too.

use std::collections::BTreeSet;

use super::bind::Binder;
use super::reason::Obstacle;
use crate::catalog::Tool;
use crate::contract::{Argument, Arguments, Naming};
use crate::schema;

/// The top-level inputs that one `arguments` list names.
#[derive(Default)]
pub(super) struct Listed {
    arguments: BTreeSet<String>,
    /// Of a whole body.
    fields: BTreeSet<String>,
}

impl Listed {
    /// Adds the top-level inputs with this name. False if there is none.
    pub fn add(&mut self, arguments: &Arguments, name: &str) -> bool {
        let body = arguments.whole_body().map(|body| &body.name);
        let mut is_found = false;
        for found in arguments.find(name, Naming::Loose) {
            match found.path.as_slice() {
                _ if found.is_inside_array => continue,
                [argument] => self.arguments.insert(argument.clone()),
                [holder, field] if Some(holder) == body => self.fields.insert(field.clone()),
                _ => continue,
            };
            is_found = true;
        }

        // An issue has a field `body`, and to list that must not keep all the others.
        if !is_found && body.is_some_and(|body| body == name) {
            self.arguments.insert(name.to_owned());
            return true;
        }
        is_found
    }

    fn keeps_field(&self, body: &Argument, field: &str) -> bool {
        self.arguments.contains(&body.name) || self.fields.contains(field)
    }
}

/// Leaves out each optional input that one of `lists` does not name.
pub(super) fn apply(
    binder: &mut Binder<'_>,
    tool: Tool<'_>,
    lists: &[Listed],
) -> Result<(), Obstacle> {
    let arguments = tool.arguments();
    for argument in &arguments.list {
        let path = vec![argument.name.clone()];
        let is_listed = lists.iter().all(|it| it.arguments.contains(&argument.name));
        if is_listed || binder.fills(&path) {
            continue;
        }

        let is_whole_body = argument.input.is_none();
        let mut fields = BTreeSet::new();
        if is_whole_body {
            fields = arguments.keys_of(argument);
        }
        let mut listed_fields = fields.clone();
        listed_fields.retain(|field| lists.iter().all(|it| it.keeps_field(argument, field)));

        if listed_fields.is_empty() && !is_needed(binder, &path) {
            binder.forbid(&path)?;
            binder.note_omitted(path);
        } else if is_whole_body && !tool.interface.opaque_fields.is_empty() {
            return Err(Obstacle::OpaqueBody);
        } else if !fields.is_empty() {
            let kept = trim_fields(binder, arguments, argument, &listed_fields)?;
            binder.close_body(argument, kept);
        }
        // Otherwise it is required, and has no fields to choose from.
    }
    Ok(())
}

/// Whether the model must be able to give the input: it is required, or it holds a bound input and
/// requires more than that.
fn is_needed(binder: &Binder<'_>, path: &[String]) -> bool {
    let Some((name, holder)) = path.split_last() else {
        return true;
    };
    binder.required_in(holder).contains(name)
        || (binder.fills_inside(path) && !binder.required_in(path).is_empty())
}

/// Leaves out the fields of a whole body that are neither listed nor needed. Returns the keys that
/// the model may still give.
fn trim_fields(
    binder: &mut Binder<'_>,
    arguments: &Arguments,
    body: &Argument,
    listed: &BTreeSet<&str>,
) -> Result<BTreeSet<String>, Obstacle> {
    let schema = arguments.schema_of(body);
    let branches = arguments.definitions().alternatives(&[schema]);
    let mut kept = binder.required_in(std::slice::from_ref(&body.name));

    for field in arguments.keys_of(body) {
        let path = vec![body.name.clone(), field.to_owned()];
        if binder.fills(&path) {
            kept.remove(field);
        } else if listed.contains(field) || is_needed(binder, &path) {
            kept.insert(field.to_owned());
        } else {
            // A branch that lost a required field would take calls that are meant for another.
            let mut required = branches.iter().flat_map(|it| schema::names(it, "required"));
            if !required.any(|name| name == field) {
                binder.forbid(&path)?;
            }
            binder.note_omitted(path);
        }
    }
    Ok(kept)
}
