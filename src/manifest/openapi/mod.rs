//! One OpenAPI document, in the specs' own version, with a route's operations and what they use.

// Each group imports only from the groups above it.
mod path;
mod verbatim;
mod yaml;

mod header;
mod schemas;

mod parts;
mod security;

mod input;

mod operation;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::native;
use super::rendered::{Losses, Tally};
use crate::catalog::Spec;
use crate::diagnostic::Result;
use crate::exposure::Offer;
use crate::project::Project;
use crate::source::Node;
use crate::{schema, value};
use header::{Inheritance, cannot_merge};
use schemas::Schemas;

/// How the document is written.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Json,
    Yaml,
}

/// Where a version of OpenAPI keeps what its operations share, as paths from the document's top.
struct Layout {
    schemas: &'static [&'static str],
    security_schemes: &'static [&'static str],
}

const SWAGGER: Layout = Layout {
    schemas: &["definitions"],
    security_schemes: &["securityDefinitions"],
};

const OPENAPI_3: Layout = Layout {
    schemas: &["components", "schemas"],
    security_schemes: &["components", "securitySchemes"],
};

/// A whole document. Its operations share their schemas, so it is no larger than its specs.
pub(super) struct Rendered {
    pub text: String,
    pub tally: Tally,
}

pub(super) fn render(project: &Project, offers: &[Offer<'_>], syntax: Syntax) -> Result<Rendered> {
    let specs = specs_of(project, offers);
    let inheritance = Inheritance::among(&specs);
    let mut document = header::merged(&specs, inheritance)?;
    let layout = if document.contains_key("swagger") {
        SWAGGER
    } else {
        OPENAPI_3
    };

    let mut schemas = Schemas::kept_at(layout.schemas);
    let mut paths = json!({});
    let mut operations = Vec::new();
    let mut sizes = Vec::new();
    let mut losses = Losses::default();
    for offer in offers {
        let Some(copy) = copy_noting_losses(offer, inheritance, &mut schemas, &mut losses) else {
            sizes.push(0);
            continue;
        };
        sizes.push(copy.to_string().len());
        add_operation(&mut paths, offer, copy.clone())?;
        operations.push(copy);
    }
    if let Value::Object(paths) = &mut paths {
        paths.sort_keys();
    }

    // The document's own requirement would then only name schemes that no operation needs.
    if operations.iter().all(|one| one.get("security").is_some()) {
        document.shift_remove("security");
    }
    let mut requirements: Vec<&Value> = Vec::new();
    requirements.extend(operations.iter().filter_map(|one| one.get("security")));
    requirements.extend(document.get("security"));
    let security_schemes = security::used_schemes(&specs, &requirements)?;

    let tags = used_tags(&specs, &operations);
    if !tags.is_empty() {
        document.insert("tags".to_owned(), tags.into());
    }
    document.insert("paths".to_owned(), paths);

    let mut document = Value::Object(document);
    add_shared(&mut document, layout.schemas, schemas.finish());
    add_shared(&mut document, layout.security_schemes, security_schemes);
    verbatim::remove_dangling_extensions(&mut document);

    let text = match syntax {
        Syntax::Json => value::pretty(&document),
        Syntax::Yaml => yaml::write(&document)?,
    };
    let tally = Tally { sizes, losses };
    Ok(Rendered { text, tally })
}

/// The specs that the tools come from. With no tools, the first spec still gives the version.
fn specs_of<'a>(project: &'a Project, offers: &[Offer<'_>]) -> Vec<&'a Spec> {
    let mut specs: Vec<&Spec> = Vec::new();
    for spec in &project.catalog.specs {
        let is_from_spec = |offer: &Offer<'_>| Arc::ptr_eq(spec, &offer.tool.operation.spec);
        if offers.iter().any(is_from_spec) {
            specs.push(spec);
        }
    }
    if offers.is_empty()
        && let Some(first) = project.catalog.specs.first()
    {
        specs.push(first);
    }
    specs
}

/// A tool's operation, or none if OpenAPI cannot describe it as the route sees it.
fn copy_noting_losses<'a>(
    offer: &Offer<'a>,
    inheritance: Inheritance,
    schemas: &mut Schemas<'a>,
    losses: &mut Losses,
) -> Option<Value> {
    let name = offer.name();
    if path::with_pins(offer).is_none() {
        let loss =
            "left out, because a bound path parameter cannot be taken out of an OpenAPI path";
        losses.add(loss, name);
        return None;
    }
    let Some(copy) = operation::copy(offer, inheritance, schemas) else {
        losses.add("left out, because its path item cannot be read", name);
        return None;
    };

    if offer.approval_summary().is_some() {
        let loss = "most readers of OpenAPI ignore approval rules, \
                    so decide each call with `reach check`";
        losses.add(loss, name);
    }
    if !offer.bound().is_empty() {
        let loss = "bound inputs are taken out and listed in `x-reach-bound`, \
                    so the host must fill them in";
        losses.add(loss, name);
    }
    losses.add_unenforced_rules(offer);
    Some(copy)
}

fn add_operation(paths: &mut Value, offer: &Offer<'_>, copy: Value) -> Result<()> {
    let operation = offer.tool.operation;
    let mut place = Vec::from_iter(path::with_pins(offer));
    for key in native::method_keys(&operation.method) {
        place.push(key.to_owned());
    }

    if value::at(paths, &place).is_some() {
        let cause = format!("two of them have {} {}", operation.method, operation.path);
        return Err(cannot_merge(&cause));
    }
    value::put(paths, &place, copy);
    Ok(())
}

fn add_shared(document: &mut Value, place: &[&str], shared: Map<String, Value>) {
    if shared.is_empty() {
        return;
    }
    let place: Vec<String> = place.iter().map(|&key| key.to_owned()).collect();
    value::put(document, &place, Value::Object(shared));
}

/// The first definition of each tag that one of `operations` has.
fn used_tags(specs: &[&Spec], operations: &[Value]) -> Vec<Value> {
    let mut wanted: BTreeSet<&str> = BTreeSet::new();
    for operation in operations {
        wanted.extend(schema::names(operation, "tags"));
    }

    let lists = specs.iter().filter_map(|spec| spec.tree.root().get("tags"));
    let mut tags = Vec::new();
    for tag in lists.flat_map(Node::items) {
        if let Some(name) = tag.text_at("name")
            && wanted.remove(name)
        {
            let mut copy = json!({"name": name});
            if let Some(description) = tag.text_at("description") {
                copy["description"] = description.into();
            }
            tags.push(copy);
        }
    }
    tags
}
