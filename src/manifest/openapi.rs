//! One OpenAPI document, in the source's version, that holds a route's operations and only what they reach.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::bundle::{Bundler, Part, verbatim};
use super::{Losses, Rendered, native, yaml};
use crate::acc::KEY;
use crate::catalog::Spec;
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::openapi::{Document, Place};
use crate::project::Project;
use crate::source::{Layers, Node};
use crate::value;

/// Keys of a document that its operations inherit.
const INHERITED: [&str; 5] = ["servers", "security", "schemes", "consumes", "produces"];

fn cannot_merge(cause: &str) -> Failure {
    Failure::new(
        format!("the route's specs cannot be one document: {cause}"),
        "name one spec on the command line, and write a document for each",
    )
}

/// The version key and its value, as a full version number.
fn version(spec: &Spec) -> (&'static str, String) {
    match spec.tree.root().text_at("openapi") {
        Some(number) => (
            "openapi",
            format!(
                "{number}{}",
                ".0".repeat(2_usize.saturating_sub(number.matches('.').count()))
            ),
        ),
        None => ("swagger", "2.0".to_owned()),
    }
}

fn header(specs: &[&Arc<Spec>]) -> Result<Map<String, Value>> {
    let first = specs.first().ok_or_else(|| cannot_merge("there is none"))?;
    let (root, (key, number)) = (first.tree.root(), version(first));
    let address = |spec: &Spec| {
        ["host", "basePath"].map(|key| spec.tree.root().text_at(key).map(str::to_owned))
    };
    if specs
        .iter()
        .any(|spec| version(spec).1.get(..3) != number.get(..3) || address(spec) != address(first))
    {
        return Err(cannot_merge(
            "they differ in OpenAPI version, `host` or `basePath`",
        ));
    }
    // The rest of `info` is prose about the whole API, hidden operations included.
    let info = |key: &str, otherwise: &str| {
        root.get("info")
            .and_then(|info| info.text_at(key))
            .unwrap_or(otherwise)
            .to_owned()
    };
    let mut document = Map::from_iter([
        (key.to_owned(), number.into()),
        (
            "info".to_owned(),
            json!({"title": info("title", "API"), "version": info("version", "1")}),
        ),
    ]);
    let kept = ["host", "basePath"]
        .into_iter()
        .chain(INHERITED.into_iter().filter(|_| specs.len() == 1));
    document.extend(kept.filter_map(|key| Some((key.to_owned(), root.get(key)?.to_json()))));
    Ok(document)
}

/// The paths below the whole body, or below one parameter, that the route binds.
fn bound_below(offer: &Offer<'_>, place: Place, parameter: Option<&str>) -> Vec<Vec<String>> {
    let here = offer.bound.iter().filter(|bound| {
        bound.argument.place == place
            && parameter.is_none_or(|name| bound.argument.input.as_deref() == Some(name))
    });
    here.map(|bound| {
        bound
            .argument
            .input
            .iter()
            .filter(|_| parameter.is_none())
            .chain(&bound.path[1..])
            .cloned()
            .collect()
    })
    .collect()
}

fn copy_without<'a>(bundler: &mut Bundler<'a>, node: Node<'a>, omitted: &[Vec<String>]) -> Value {
    bundler.part(
        &[node],
        Part::Parameter,
        &omitted
            .iter()
            .map(Vec::as_slice)
            .collect::<Vec<&[String]>>(),
    )
}

/// The parameters that are arguments on this route; the operation's own win over the path item's.
fn parameters<'a>(
    offer: &Offer<'a>,
    holders: [&Layers<'a>; 2],
    bundler: &mut Bundler<'a>,
) -> Vec<Value> {
    let lists = holders
        .into_iter()
        .flat_map(|holder| holder.all("parameters"))
        .filter_map(|list| list.layers().ok());
    let mut seen: BTreeSet<(&str, String)> = BTreeSet::new();
    let mut kept: Vec<Value> = Vec::new();
    for node in lists.flat_map(|list| list.last().items()) {
        let Some((place, name)) = node
            .layers()
            .ok()
            .and_then(|fields| fields.text_at("in").zip(fields.text_at("name")))
        else {
            continue;
        };
        let is_here = |own: Place| {
            own.name() == place
                || matches!(
                    (own, place),
                    (Place::Body, "formData") | (Place::Query, "querystring")
                )
        };
        let argument = offer.arguments().find(|argument| {
            is_here(argument.place)
                && argument
                    .input
                    .as_ref()
                    .is_some_and(|input| argument.place.is_same_name(input, name))
        });
        let (identity, omitted) = match argument {
            _ if place == "body" => (String::new(), bound_below(offer, Place::Body, None)),
            Some(argument) => (
                argument.name.clone(),
                bound_below(offer, argument.place, Some(name)),
            ),
            None => continue,
        };
        if seen.insert((place, identity)) {
            let mut copy = copy_without(bundler, node, &omitted);
            if place == "path" {
                copy["required"] = true.into();
            }
            kept.push(copy);
        }
    }
    kept
}

fn operation<'a>(
    offer: &Offer<'a>,
    inherits_from_root: bool,
    bundler: &mut Bundler<'a>,
) -> Option<Value> {
    let (operation, root) = (offer.tool.operation, offer.tool.operation.spec.tree.root());
    let item = root
        .get("paths")?
        .layers()
        .ok()?
        .get(&operation.path)?
        .layers()
        .ok()?;
    let fields = operation.spec.tree.value_at(operation.at).layers().ok()?;
    let mut copy = json!({"operationId": operation.name});
    for member in fields.members() {
        let value = match member.name {
            "operationId" | "parameters" | "callbacks" => None,
            KEY => Some(offer.tool.declaration.written.clone()),
            "requestBody" => Some(copy_without(
                bundler,
                member.value,
                &bound_below(offer, Place::Body, None),
            )),
            "responses" => Some(bundler.each(&[member.value], Part::Response, &[])),
            _ => verbatim(member),
        };
        value
            .into_iter()
            .for_each(|value| copy[member.name] = value);
    }
    let chosen = offer
        .tool
        .arguments()
        .body
        .as_ref()
        .map(|body| &body.media_type);
    if let Some(Value::Object(content)) = copy
        .pointer_mut("/requestBody/content")
        .filter(|content| chosen.is_some_and(|chosen| content.get(chosen).is_some()))
    {
        content.retain(|media_type, _| Some(media_type) == chosen);
    }
    let parameters = parameters(offer, [&fields, &item], bundler);
    let inherited = INHERITED.into_iter().filter_map(|key| {
        Some((
            key,
            item.get(key)
                .or(root.get(key).filter(|_| !inherits_from_root))?
                .to_json(),
        ))
    });
    let added = [
        (!parameters.is_empty()).then(|| ("parameters", parameters.into())),
        Some((
            "responses",
            json!({"default": {"description": "The API's response."}}),
        )),
        (!offer.bound.is_empty()).then(|| ("x-reach-bound", json!(native::bound(offer)))),
    ];
    for (key, value) in inherited.chain(added.into_iter().flatten()) {
        copy.as_object_mut()?.entry(key).or_insert(value);
    }
    Some(copy)
}

/// The schemes that `requirements` name, with only the OAuth scopes that they name.
fn security_schemes(specs: &[&Arc<Spec>], requirements: &[&Value]) -> Result<Map<String, Value>> {
    let used = || {
        requirements
            .iter()
            .filter_map(|list| list.as_array())
            .flatten()
            .filter_map(Value::as_object)
            .flatten()
    };
    let mut schemes: Map<String, Value> = Map::new();
    for (name, fields) in specs.iter().flat_map(|spec| {
        Document {
            root: spec.tree.root(),
        }
        .written_schemes()
        .unwrap_or_default()
    }) {
        let scopes: Vec<&Value> = used()
            .filter(|(used, _)| *used == name)
            .map(|(_, scopes)| scopes)
            .collect();
        let mut scheme: Value = fields
            .members()
            .into_iter()
            .filter_map(|member| Some((member.name, verbatim(member)?)))
            .collect();
        let trim = |holder: &mut Value| {
            let listed = holder.get_mut("scopes").and_then(Value::as_object_mut);
            listed.into_iter().for_each(|listed| {
                listed.retain(|scope, _| {
                    scopes
                        .iter()
                        .filter_map(|list| list.as_array())
                        .flatten()
                        .any(|used| used == scope)
                })
            });
        };
        trim(&mut scheme);
        scheme
            .get_mut("flows")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(Map::values_mut)
            .for_each(trim);
        if !scopes.is_empty() && *schemes.entry(name).or_insert_with(|| scheme.clone()) != scheme {
            return Err(cannot_merge(&format!(
                "they define the security scheme `{name}` differently"
            )));
        }
    }
    Ok(schemes)
}

fn tags(specs: &[&Arc<Spec>], operations: &[Value]) -> Vec<Value> {
    let mut used: BTreeSet<&str> = operations
        .iter()
        .flat_map(|operation| crate::schema::names(operation, "tags"))
        .collect();
    let defined = specs
        .iter()
        .filter_map(|spec| spec.tree.root().get("tags"))
        .flat_map(Node::items);
    let copy = |tag: Node<'_>| {
        ["name", "description"]
            .into_iter()
            .filter_map(|key| Some((key, tag.text_at(key)?)))
            .collect()
    };
    defined
        .filter(|tag| tag.text_at("name").is_some_and(|name| used.remove(name)))
        .map(copy)
        .collect()
}

pub(super) fn render(
    project: &Project,
    offers: &[Offer<'_>],
    is_yaml: bool,
    losses: &mut Losses,
) -> Result<Rendered> {
    let all = &project.catalog.specs;
    let mut specs: Vec<&Arc<Spec>> = all
        .iter()
        .filter(|spec| {
            offers
                .iter()
                .any(|offer| Arc::ptr_eq(spec, &offer.tool.operation.spec))
        })
        .collect();
    specs.extend(all.first().filter(|_| offers.is_empty()));
    let mut document = header(&specs)?;
    let is_swagger = document.contains_key("swagger");
    let mut bundler = Bundler::new(if is_swagger {
        "#/definitions/"
    } else {
        "#/components/schemas/"
    });
    let (mut paths, mut operations, mut sizes): (Value, Vec<Value>, Vec<usize>) =
        (json!({}), Vec::new(), Vec::new());
    for offer in offers {
        let (name, source) = (offer.tool.name(), offer.tool.operation);
        let is_path_bound = offer
            .bound
            .iter()
            .any(|bound| bound.argument.place == Place::Path);
        let copy = if is_path_bound {
            None
        } else {
            operation(offer, specs.len() == 1, &mut bundler)
        };
        sizes.push(copy.as_ref().map_or(0, |copy| copy.to_string().len()));
        let Some(copy) = copy else {
            losses.add(
                "left out, because a bound path parameter cannot be taken out of an OpenAPI path",
                name,
            );
            continue;
        };
        if offer.approval_summary().is_some() {
            losses.add("most readers of OpenAPI ignore approval rules, so decide each call with `reach check`", name);
        }
        if !offer.bound.is_empty() {
            losses.add("bound inputs are taken out and listed in `x-reach-bound`, so the host must fill them in", name);
        }
        let place: Vec<String> = std::iter::once(source.path.as_str())
            .chain(native::method_keys(&source.method))
            .map(str::to_owned)
            .collect();
        if value::at(&paths, &place).is_some() {
            return Err(cannot_merge(&format!(
                "two of them have {} {}",
                source.method, source.path
            )));
        }
        value::put(&mut paths, &place, copy.clone());
        operations.push(copy);
    }
    if operations
        .iter()
        .all(|operation| operation.get("security").is_some())
    {
        document.shift_remove("security");
    }
    let requirements: Vec<&Value> = operations
        .iter()
        .filter_map(|operation| operation.get("security"))
        .chain(document.get("security"))
        .collect();
    let (schemes, schemas, tags) = (
        security_schemes(&specs, &requirements)?,
        bundler.finish(),
        tags(&specs, &operations),
    );
    document.extend((!tags.is_empty()).then(|| ("tags".to_owned(), tags.into())));
    paths.as_object_mut().into_iter().for_each(Map::sort_keys);
    document.insert("paths".to_owned(), paths);
    let mut document = Value::Object(document);
    let homes: [&[&str]; 2] = if is_swagger {
        [&["definitions"], &["securityDefinitions"]]
    } else {
        [
            &["components", "schemas"],
            &["components", "securitySchemes"],
        ]
    };
    for (home, shared) in homes
        .into_iter()
        .zip([schemas, schemes])
        .filter(|(_, shared)| !shared.is_empty())
    {
        value::put(
            &mut document,
            &home
                .iter()
                .map(|key| (*key).to_owned())
                .collect::<Vec<String>>(),
            Value::Object(shared),
        );
    }
    Ok(Rendered {
        text: if is_yaml {
            yaml::write(&document)?
        } else {
            value::pretty(&document)
        },
        sizes,
    })
}
