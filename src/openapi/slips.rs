//! Slips in inputs and their schemas that leave a document valid, but not what its author meant.

use serde_json::Value;

use super::inputs::Declared;
use super::{Operation, Template};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{self, KEYWORDS, Types};
use crate::source::{Layers, Member, Node};
use crate::text;

/// Keys that a schema or a parameter may have, though reach keeps none under that name.
const OTHER_KEYS: [&str; 18] = [
    "example",
    "nullable",
    "name",
    "in",
    "schema",
    "style",
    "explode",
    "content",
    "allowEmptyValue",
    "allowReserved",
    "collectionFormat",
    "writeOnly",
    "discriminator",
    "xml",
    "externalDocs",
    "additionalItems",
    "definitions",
    "dependencies",
];

fn constraints() -> impl Iterator<Item = &'static str> {
    KEYWORDS
        .iter()
        .filter(|(name, _, role)| schema::constrains(name, *role))
        .map(|(name, ..)| *name)
}

fn is_foreign(name: &str) -> bool {
    !name.starts_with("x-")
        && !name.starts_with('$')
        && !OTHER_KEYS.contains(&name)
        && schema::keyword(name).is_none()
}

fn ignored(member: Member<'_>, help: String) -> Diagnostic {
    let message = format!(
        "`{}` is ignored, so arguments are not checked against it",
        member.name
    );
    Diagnostic::new(
        Rule::IgnoredConstraint,
        member.key.location(),
        message,
        help,
    )
}

/// A finding, if a key that is no keyword was meant as a constraint.
pub(super) fn in_schema(member: Member<'_>) -> Option<Diagnostic> {
    let name = Some(member.name).filter(|name| is_foreign(name))?;
    let help = if let Some(help) = text::missing_space(name, constraints()) {
        help
    } else if member
        .value
        .get("type")
        .is_some_and(|kind| kind.as_str().is_some())
        && name != "item"
    {
        "if it is a property, move it under `properties`".to_owned()
    } else if matches!(name, "min" | "max") {
        format!("did you mean `{name}imum`, `{name}Length` or `{name}Items`?")
    } else {
        format!("did you mean `{}`?", text::nearest(name, constraints())?)
    };
    Some(ignored(member, help))
}

/// The constraints that stand beside a parameter's `schema`, and are not in it.
pub(super) fn beside_schema<'a>(
    parameter: &Layers<'a>,
    schema: Node<'a>,
) -> impl Iterator<Item = Diagnostic> {
    parameter
        .nodes()
        .flat_map(Node::members)
        .filter_map(move |member| {
            let is_stray = !matches!(
                member.name,
                "name" | "in" | "schema" | "description" | "required" | "type"
            ) && constraints().any(|name| name == member.name)
                && schema
                    .layers()
                    .is_ok_and(|schema| schema.get(member.name).is_none());
            if is_stray {
                Some(ignored(member, "move it under `schema`".to_owned()))
            } else {
                in_schema(member)
            }
        })
}

/// Keys of an operation or its path item that were meant to hold its inputs.
pub(super) fn in_operation<'a>(operation: &Operation<'a>) -> impl Iterator<Item = Diagnostic> {
    const HOLDERS: [&str; 2] = ["parameters", "requestBody"];
    let members = operation
        .fields
        .nodes()
        .chain(operation.item.nodes())
        .flat_map(Node::members);
    let is_candidate = |name: &str| {
        name.starts_with(['p', 'P', 'r', 'R'])
            && name.len() >= 8
            && name != "responses"
            && !HOLDERS.contains(&name)
    };
    members
        .filter(move |member| is_candidate(member.name))
        .filter_map(|member| {
            Some(ignored(
                member,
                format!("did you mean `{}`?", text::nearest(member.name, HOLDERS)?),
            ))
        })
}

/// A path parameter that has no place in the path, as in `/orders/:id`.
pub(super) fn unplaced(operation: &Operation<'_>, parameter: &Declared<'_>) -> Option<Diagnostic> {
    let name = parameter.name;
    (parameter.place == "path"
        && !Template(operation.path.name)
            .placeholders()
            .any(|known| known == name))
    .then(|| {
        let message = format!("`{name}` is never sent, because the path has no `{{{name}}}`");
        Diagnostic::new(
            Rule::UnusableInput,
            parameter.at.location(),
            message,
            "write it in braces in the path, or correct `in`",
        )
    })
}

/// An `enum` with no value of the type that `converted` declares.
pub(super) fn empty_enum(member: Member<'_>, converted: &Value) -> Option<Diagnostic> {
    let (types, values) = (Types::declared(converted), schema::list(converted, "enum"));
    (!values.is_empty() && !values.iter().any(|value| types.overlaps(Types::of(value)))).then(
        || {
            let help = if types.overlaps(Types::ARRAY) {
                "move it under `items`"
            } else {
                "correct `type`, or the quotes on the values"
            };
            let message =
                format!("no value of this `enum` is of type {types}, so none is accepted");
            Diagnostic::new(Rule::UnusableInput, member.key.location(), message, help)
        },
    )
}

/// Whether `node` holds schemas by name and is none itself, as when a reference lacks its last step.
pub(super) fn is_collection(node: Node<'_>) -> bool {
    let is_holder = node.parent().is_none()
        || matches!(
            node.key_or_self().as_str(),
            Some("components" | "schemas" | "definitions" | "$defs")
        );
    let holds = |member: Member<'_>| {
        member.value.is_object()
            && (is_foreign(member.name) || matches!(member.name, "definitions" | "$defs"))
    };
    is_holder
        && node.members().any(holds)
        && constraints()
            .chain(["$ref"])
            .all(|keyword| node.get(keyword).is_none())
}
