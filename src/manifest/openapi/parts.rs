//! Copies the objects that an operation holds, with their references written in place.
//!
//! One object may be written in several nodes: a `$ref` with fields beside it, and its target.
//! Such a stack of nodes is given with the top one first.

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::schemas::{Omitted, Schemas};
use super::verbatim::verbatim;
use crate::schema;
use crate::source::{Layers, Member, Node};

/// The kinds of OpenAPI object that an operation holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// Also a request body or a header, which have the same fields.
    Parameter,
    Response,
    Media,
    Encoding,
    Example,
}

/// One key of an object, across a stack.
struct Field<'a> {
    /// As the highest node that has it writes it.
    top: Member<'a>,
    /// The values that apply, top first.
    values: Vec<Node<'a>>,
}

/// The fields of a stack. Where `adds_up`, every node's value applies, as it does for the tool.
/// Elsewhere the top one replaces the rest.
fn fields<'a>(stack: &[Node<'a>], adds_up: impl Fn(&str) -> bool) -> Vec<Field<'a>> {
    let followed: Vec<Layers<'a>> = stack.iter().filter_map(|node| node.layers().ok()).collect();
    let mut seen: HashSet<&str> = HashSet::default();
    let mut fields = Vec::new();
    for top in followed.iter().flat_map(Layers::members) {
        if !seen.insert(top.name) {
            continue;
        }
        let values = if adds_up(top.name) {
            followed.iter().flat_map(|one| one.all(top.name)).collect()
        } else {
            vec![top.value]
        };
        fields.push(Field { top, values });
    }
    fields
}

/// A mapping whose values are all of the kind `part`, such as `responses`.
pub(super) fn copy_each<'a>(
    stack: &[Node<'a>],
    part: Part,
    omitted: &Omitted,
    schemas: &mut Schemas<'a>,
) -> Value {
    let mut copies = Map::new();
    for field in fields(stack, |_| part == Part::Media) {
        let is_extension = part == Part::Response && field.top.name.starts_with("x-");
        if !is_extension {
            let value = copy(&field.values, part, omitted, schemas);
            copies.insert(field.top.name.to_owned(), value);
        }
    }
    Value::Object(copies)
}

pub(super) fn copy<'a>(
    stack: &[Node<'a>],
    part: Part,
    omitted: &Omitted,
    schemas: &mut Schemas<'a>,
) -> Value {
    let adds_up = |name: &str| part != Part::Response && matches!(name, "schema" | "content");
    let mut copy = Map::new();
    for field in fields(stack, adds_up) {
        if let Some(value) = copy_field(&field, part, omitted, schemas) {
            copy.insert(field.top.name.to_owned(), value);
        }
    }
    if part == Part::Response {
        copy.entry("description").or_insert_with(|| "".into());
    }
    Value::Object(copy)
}

/// None for a field that is left out.
fn copy_field<'a>(
    field: &Field<'a>,
    holder: Part,
    omitted: &Omitted,
    schemas: &mut Schemas<'a>,
) -> Option<Value> {
    let values = &field.values;
    let copy = match (field.top.name, holder) {
        (_, Part::Example) => return verbatim(field.top),
        // Links name other operations, which may be hidden.
        ("links", _) => return None,
        // These could nest without end.
        ("headers" | "encoding", Part::Encoding)
        | ("content", Part::Media | Part::Encoding)
        | ("itemEncoding" | "prefixEncoding", _) => return None,
        // An example may show a property that was taken out.
        ("example" | "examples", _) if !omitted.is_empty() => return None,

        ("schema" | "itemSchema" | "items", _) => {
            let copies = values.iter().map(|&node| schemas.copy(node, omitted));
            schema::all_of(copies.collect())
        }
        ("content", _) => copy_each(values, Part::Media, omitted, schemas),
        ("headers", Part::Response) => copy_each(values, Part::Parameter, Omitted::NONE, schemas),
        ("encoding", Part::Media) => {
            let mut encodings = copy_each(values, Part::Encoding, Omitted::NONE, schemas);
            if let Value::Object(by_property) = &mut encodings {
                by_property.retain(|property, _| !omitted.contains(property));
            }
            encodings
        }
        ("examples", Part::Media | Part::Parameter) => {
            copy_each(values, Part::Example, Omitted::NONE, schemas)
        }
        _ => return verbatim(field.top),
    };
    Some(copy)
}
