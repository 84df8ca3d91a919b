//! Slips in inputs and their schemas that leave a document valid, but not what its author meant.

use serde_json::Value;

use super::declared::Declared;
use super::document::Operation;
use super::template::{Template, Variable};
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

/// The keys of an operation that hold its inputs.
const INPUT_HOLDERS: [&str; 2] = ["parameters", "requestBody"];

/// The keywords that limit calls.
fn constraints() -> impl Iterator<Item = &'static str> {
    KEYWORDS
        .iter()
        .filter(|(name, _, role)| schema::constrains(name, *role))
        .map(|(name, ..)| *name)
}

fn is_constraint(name: &str) -> bool {
    constraints().any(|known| known == name)
}

/// Whether no version of OpenAPI or JSON Schema gives a key any meaning.
fn is_foreign(name: &str) -> bool {
    !name.starts_with("x-")
        && !name.starts_with('$')
        && !OTHER_KEYS.contains(&name)
        && schema::keyword(name).is_none()
}

fn ignored(member: Member<'_>, help: impl Into<String>) -> Diagnostic {
    let message = format!(
        "`{}` is ignored, so arguments are not checked against it",
        member.name
    );
    let location = member.key.location();
    Diagnostic::new(Rule::IgnoredConstraint, location, message, help)
}

/// A finding, if a key that is no keyword was meant as a constraint.
pub(super) fn in_schema(member: Member<'_>) -> Option<Diagnostic> {
    let name = member.name;
    if !is_foreign(name) {
        return None;
    }

    let is_schema = member.value.get("type").and_then(Node::as_str).is_some();
    let help = if let Some(help) = text::missing_space(name, constraints()) {
        help
    } else if is_schema && name != "item" {
        "if it is a property, move it under `properties`".to_owned()
    } else if matches!(name, "min" | "max") {
        format!("did you mean `{name}imum`, `{name}Length` or `{name}Items`?")
    } else {
        format!("did you mean `{}`?", text::nearest(name, constraints())?)
    };
    Some(ignored(member, help))
}

/// A finding, if a keyword that limits calls has no value, as in a bare `maximum:`.
pub(super) fn empty_limit(member: Member<'_>) -> Option<Diagnostic> {
    // Generators write `required: []` and `allOf: []`, which rightly demand nothing.
    let offers_no_choice = matches!(member.name, "type" | "anyOf" | "oneOf")
        && member.value.is_array()
        && member.value.items().len() == 0;
    if !member.value.is_null() && !offers_no_choice {
        return None;
    }
    let help = match member.name {
        // Null is a value like any other here.
        "const" => return None,
        "type" => "name a type; the type of null is `\"null\"`, in quotes",
        name if is_constraint(name) || matches!(name, "additionalItems" | "dependencies") => {
            "give it a value, indented under it if that is a list or a mapping, or delete it"
        }
        _ => return None,
    };

    let message = format!("`{}` is empty, so it limits nothing", member.name);
    let location = member.key.location();
    Some(Diagnostic::new(
        Rule::IgnoredConstraint,
        location,
        message,
        help,
    ))
}

/// A finding, if OpenAPI 3.0's `exclusiveMaximum: true` has no `maximum` to make exclusive.
pub(super) fn lone_exclusive(member: Member<'_>, siblings: &[Member<'_>]) -> Option<Diagnostic> {
    let bound = match member.name {
        "exclusiveMinimum" => "minimum",
        "exclusiveMaximum" => "maximum",
        _ => return None,
    };
    let has_bound = siblings.iter().any(|sibling| sibling.name == bound);
    if has_bound || member.value.as_bool() != Some(true) {
        return None;
    }
    Some(ignored(member, format!("add `{bound}` beside it")))
}

/// A finding, if a parameter's or a body's `required` is empty, or lists properties.
pub(super) fn unread_requirement(fields: &Layers<'_>) -> Option<Diagnostic> {
    let member = fields.member("required")?;
    if member.value.items().len() > 0 || member.value.is_object() {
        let help = "write `true` or `false` here; a list of properties belongs under `schema`";
        return Some(ignored(member, help));
    }
    empty_limit(member)
}

/// The constraints that stand under a body's media type, one level above its `schema`.
pub(super) fn under_media_type(media: &Layers<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for member in media.nodes().flat_map(Node::members) {
        if member.name == "required" && !member.value.is_array() {
            findings.push(ignored(member, "move it beside `content`"));
        } else if is_constraint(member.name) {
            findings.push(ignored(member, "move it under `schema`"));
        }
    }
    findings
}

/// The constraints that stand beside a parameter's `schema`, and are not in it.
pub(super) fn beside_schema(parameter: &Layers<'_>, schema: Node<'_>) -> Vec<Diagnostic> {
    let schema_lacks = |name| schema.layers().is_ok_and(|all| all.get(name).is_none());
    let mut findings = Vec::new();
    for member in parameter.nodes().flat_map(Node::members) {
        let belongs_here = matches!(
            member.name,
            "name" | "in" | "schema" | "description" | "required" | "type"
        );
        if belongs_here {
            continue;
        }
        if is_constraint(member.name) && schema_lacks(member.name) {
            findings.push(ignored(member, "move it under `schema`"));
        } else {
            findings.extend(in_schema(member));
        }
    }
    findings
}

/// Keys of an operation or its path item that were meant to hold its inputs.
pub(super) fn in_operation(operation: &Operation<'_>) -> Vec<Diagnostic> {
    let layers = operation.fields.nodes().chain(operation.item.nodes());
    let mut findings = Vec::new();
    for member in layers.flat_map(Node::members) {
        // Comparing spellings is slow, so most keys are ruled out first.
        let is_candidate = member.name.starts_with(['p', 'P', 'r', 'R'])
            && member.name.len() >= 8
            && member.name != "responses"
            && !INPUT_HOLDERS.contains(&member.name);
        if is_candidate && let Some(meant) = text::nearest(member.name, INPUT_HOLDERS) {
            findings.push(ignored(member, format!("did you mean `{meant}`?")));
        }
    }
    findings
}

/// A path parameter that has no place in the path, as in `/orders/:id`.
pub(super) fn unplaced(operation: &Operation<'_>, parameter: &Declared<'_>) -> Option<Diagnostic> {
    let name = parameter.name;
    let mut placeholders = Template(operation.path.name).placeholders();
    if parameter.place != "path" || placeholders.any(|it| Variable::of(it).is_filled_by(name)) {
        return None;
    }
    Some(Diagnostic::new(
        Rule::UnusableInput,
        parameter.at.key.location(),
        format!("`{name}` is never sent, because the path has no `{{{name}}}`"),
        "write it in braces in the path, or correct `in`",
    ))
}

/// An `enum` with no value of the type that `converted` declares.
pub(super) fn unusable_enum(member: Member<'_>, converted: &Value) -> Option<Diagnostic> {
    let types = Types::declared(converted);
    let values = schema::list(converted, "enum");
    if values.is_empty() || values.iter().any(|one| types.contains(Types::of(one))) {
        return None;
    }

    let message = format!("no value of this `enum` is of type {types}, so none is accepted");
    let help = if types.contains(Types::ARRAY) {
        "move it under `items`"
    } else {
        "correct `type`, or the quotes on the values"
    };
    let location = member.key.location();
    Some(Diagnostic::new(
        Rule::UnusableInput,
        location,
        message,
        help,
    ))
}

/// Whether `node` holds schemas by name and is none itself, as when a `$ref` lacks its last step.
pub(super) fn is_collection(node: Node<'_>) -> bool {
    let is_top_of_file = node.parent().is_none();
    let is_named_as_one = matches!(
        node.key_or_self().as_str(),
        Some("components" | "schemas" | "definitions" | "$defs")
    );
    if !is_top_of_file && !is_named_as_one {
        return false;
    }

    let holds_schemas = node.members().any(|member| {
        member.value.is_object()
            && (is_foreign(member.name) || matches!(member.name, "definitions" | "$defs"))
    });
    let is_schema = constraints()
        .chain(["$ref"])
        .any(|keyword| node.get(keyword).is_some());
    holds_schemas && !is_schema
}
