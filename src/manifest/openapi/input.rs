//! One parameter or request body as a route sees it.

use serde_json::{Value, json};

use super::parts::{self, Part};
use super::schemas::{Omitted, Schemas};
use crate::contract::{Argument, Literally, Requirement, Source, Terms};
use crate::exposure::Offer;
use crate::openapi::Place;
use crate::source::Node;
use crate::value;

#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Body,
    Parameter(&'a Argument),
}

impl Input<'_> {
    /// Where a path of the arguments lies in this input's own schema, if it lies there at all.
    fn inner_path(self, terms: &Terms, path: &[String]) -> Option<Vec<String>> {
        let (name, rest) = path.split_first()?;
        match self {
            Input::Parameter(argument) => (argument.name == *name).then(|| rest.to_vec()),
            Input::Body => {
                let argument = terms.arguments.get(name)?;
                // A path starts with the argument's name, which the body knows as `input`.
                let inner = argument.input.iter().chain(rest).cloned().collect();
                (argument.place == Place::Body).then_some(inner)
            }
        }
    }
}

/// A copy without what the model may not give, and with what `deny_unless` demands of the rest.
pub(super) fn copy_input<'a>(
    offer: &Offer<'_>,
    node: Node<'a>,
    input: Input<'_>,
    schemas: &mut Schemas<'a>,
) -> Value {
    let terms = &offer.contract.terms;
    let mut omitted = Omitted::default();
    for bound in &terms.binding.inputs {
        if let Some(inner) = input.inner_path(terms, &bound.path) {
            omitted.add(inner);
            omitted.is_by_rule |= matches!(bound.from, Source::Pin(_));
        }
    }
    for path in &terms.binding.omitted {
        if let Some(inner) = input.inner_path(terms, path) {
            omitted.add(inner);
            omitted.is_by_rule = true;
        }
    }

    let mut copy = parts::copy(&[node], Part::Parameter, &omitted, schemas);
    for requirement in terms.requirements_to_show() {
        if let Some(inner) = input.inner_path(terms, &requirement.input.path) {
            show(requirement, &mut copy, &inner);
        }
    }
    copy
}

fn show(requirement: &Requirement, copy: &mut Value, path: &[String]) {
    if let Some(schema) = copy.get_mut("schema") {
        requirement.show_in(schema, path);
    } else if let Some(Value::Object(content)) = copy.get_mut("content") {
        for media in content.values_mut() {
            remove_examples(media);
            if let Some(schema) = media.get_mut("schema") {
                requirement.show_in(schema, path);
            }
        }
    } else if path.is_empty() {
        // A Swagger parameter is its own schema, but can have no `allOf`.
        requirement.show_in(copy, path);
        value::remove(copy, &["allOf".to_owned()]);
        value::remove(copy, &["items".to_owned(), "allOf".to_owned()]);
    }

    remove_examples(copy);
    if !requirement.is_met(requirement.input.sent_in(&json!({})), &Literally) {
        copy["required"] = true.into();
    }
}

/// An example may show a value that is denied.
fn remove_examples(holder: &mut Value) {
    if let Value::Object(fields) = holder {
        fields.shift_remove("example");
        fields.shift_remove("examples");
    }
}
