//! One operation as a route sees it: narrowed, and without the inputs that the model may not give.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::header::{INHERITED, Inheritance};
use super::input::{Input, copy_input};
use super::parts::{self, Part};
use super::schemas::{Omitted, Schemas};
use super::verbatim::{remove_referring_extensions, verbatim};
use crate::acc::KEY;
use crate::contract::Argument;
use crate::exposure::{Offer, clauses_for};
use crate::manifest::governance;
use crate::openapi::Place;
use crate::policy::Clause;
use crate::source::{Layers, Member, Node};

/// The operation, with what it inherits from its path item. None if that cannot be read.
pub(super) fn copy<'a>(
    offer: &Offer<'a>,
    inheritance: Inheritance,
    schemas: &mut Schemas<'a>,
) -> Option<Value> {
    let operation = offer.tool.operation;
    let root = operation.spec.tree.root();
    let paths = root.get("paths")?.layers().ok()?;
    let item = paths.get(&operation.path)?.layers().ok()?;
    let fields = operation.spec.tree.value_at(operation.at).layers().ok()?;

    let mut copy = Map::new();
    copy.insert("operationId".to_owned(), offer.name().into());
    for member in fields.members() {
        if let Some(value) = copy_field(offer, member, schemas) {
            copy.insert(member.name.to_owned(), value);
        }
    }
    if has_own_description(offer) {
        copy.shift_remove("summary");
        let description = offer.contract.text.description.as_str();
        copy.insert("description".to_owned(), description.into());
        if let Some(Value::Object(block)) = copy.get_mut(KEY) {
            block.shift_remove("guidance");
        }
    }

    for key in INHERITED {
        let inherited = match inheritance {
            Inheritance::AtTop => item.member(key),
            Inheritance::InEachOperation => item.member(key).or(root.member(key)),
        };
        if let Some(inherited) = inherited.and_then(verbatim) {
            copy.entry(key).or_insert(inherited);
        }
    }

    let mut written = listed_parameters(&fields);
    written.extend(listed_parameters(&item));
    let parameters = copy_parameters(offer, &written, schemas);
    if !parameters.is_empty() {
        copy.insert("parameters".to_owned(), parameters.into());
    }
    if !copy.contains_key("responses") {
        let responses = json!({"default": {"description": "The API's response."}});
        copy.insert("responses".to_owned(), responses);
    }
    if !offer.bound().is_empty() {
        let bound = json!(governance::bound(offer));
        copy.entry("x-reach-bound").or_insert(bound);
    }
    if let Some(rules) = governance::rules(&offer.contract.terms) {
        copy.insert("x-reach-rules".to_owned(), json!(rules));
    }
    Some(Value::Object(copy))
}

fn has_own_description(offer: &Offer<'_>) -> bool {
    let mut clauses = clauses_for(offer.tool, offer.route).into_iter();
    clauses.any(|applied| matches!(applied.clause.value, Clause::Description(_)))
}

/// One of an operation's own fields; none if it is left out, or written in another step.
fn copy_field<'a>(
    offer: &Offer<'a>,
    field: Member<'a>,
    schemas: &mut Schemas<'a>,
) -> Option<Value> {
    let stack = [field.value];
    match field.name {
        "operationId" | "parameters" | "callbacks" => None,
        KEY => {
            let mut block = offer.tool.operation.written_block();
            remove_referring_extensions(&mut block);
            Some(block)
        }
        "requestBody" if offer.contract.terms.omitted_body().is_some() => None,
        "requestBody" => {
            let mut body = copy_input(offer, field.value, Input::Body, schemas);
            keep_sent_media_type(&mut body, offer);
            Some(body)
        }
        "responses" => {
            let responses = parts::copy_each(&stack, Part::Response, Omitted::NONE, schemas);
            Some(responses)
        }
        _ => verbatim(field),
    }
}

/// Drops the body's other media types, whose schemas reach does not check.
fn keep_sent_media_type(request_body: &mut Value, offer: &Offer<'_>) {
    if let Some(body) = &offer.tool.arguments().body
        && let Some(Value::Object(content)) = request_body.get_mut("content")
        && content.contains_key(&body.media_type)
    {
        content.retain(|media_type, _| *media_type == body.media_type);
    }
}

/// A parameter as the spec writes it.
struct Written<'a> {
    node: Node<'a>,
    /// The text of `in`.
    place: &'a str,
    name: &'a str,
}

impl Written<'_> {
    fn is_for(&self, argument: &Argument) -> bool {
        let is_same_place = match self.place {
            "formData" => argument.place == Place::Body,
            "querystring" => argument.place == Place::Query,
            place => argument.place.name() == place,
        };
        let Some(input) = &argument.input else {
            return false;
        };
        is_same_place && argument.place.is_same_name(input, self.name)
    }
}

/// The parameters in every layer of an operation or a path item.
fn listed_parameters<'a>(holder: &Layers<'a>) -> Vec<Written<'a>> {
    let mut parameters = Vec::new();
    for list in holder.all("parameters") {
        let Ok(list) = list.layers() else {
            continue;
        };
        for node in list.last().items() {
            if let Ok(fields) = node.layers()
                && let Some(place) = fields.text_at("in")
                && let Some(name) = fields.text_at("name")
            {
                parameters.push(Written { node, place, name });
            }
        }
    }
    parameters
}

/// The parameters that are arguments on this route. Of two for one input, the first is kept.
fn copy_parameters<'a>(
    offer: &Offer<'a>,
    written: &[Written<'a>],
    schemas: &mut Schemas<'a>,
) -> Vec<Value> {
    let offers_body = offer.contract.terms.omitted_body().is_none();
    let mut has_body = false;
    let mut seen: BTreeSet<(&str, &str)> = BTreeSet::new();
    let mut copies = Vec::new();
    for parameter in written {
        let input = if parameter.place == "body" && !has_body && offers_body {
            has_body = true;
            Input::Body
        } else if parameter.place != "body"
            && let Some(argument) = offer.arguments().find(|one| parameter.is_for(one))
            && seen.insert((parameter.place, &argument.name))
        {
            Input::Parameter(argument)
        } else {
            continue;
        };

        let mut copy = copy_input(offer, parameter.node, input, schemas);
        if parameter.place == "path" {
            copy["required"] = true.into();
        }
        copies.push(copy);
    }
    copies
}
