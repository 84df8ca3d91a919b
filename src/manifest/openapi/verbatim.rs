//! Copies values that are no schemas, without a reference whose target would be left behind.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::source::{Member, Node};
use crate::value;

/// Where the exported document keeps what a pointer could lead to.
const SHARED_PLACES: [&str; 4] = [
    "#/components/",
    "#/definitions/",
    "#/parameters/",
    "#/responses/",
];

/// A member's value as it is. None if it is left out, because it rests on a reference.
pub(super) fn verbatim(member: Member<'_>) -> Option<Value> {
    let node = member.value;
    if !has_reference(node, is_any) {
        return Some(node.to_json());
    }
    match member.name {
        // In a value, `$ref` is a key like any other.
        "const" | "default" => Some(node.to_json()),
        "enum" if node.is_array() => Some(node.to_json()),
        // An example may be about references. One that has a target was meant as a reference.
        "example" | "examples" | "value" | "dataValue" => {
            (!has_reference(node, has_target)).then(|| node.to_json())
        }
        name if name.starts_with("x-") => None,
        _ => without_references(node),
    }
}

fn without_references(node: Node<'_>) -> Option<Value> {
    // Bundlers allow `description: {$ref: texts.yaml#/intro}`.
    if node.get("$ref").is_some() {
        let target = node.layers().ok()?.last();
        return (!has_reference(target, is_any)).then(|| target.to_json());
    }
    if node.is_array() {
        return Some(node.items().filter_map(without_references).collect());
    }
    if !node.is_object() {
        return Some(node.to_json());
    }

    let mut copy = Map::new();
    for member in node.members() {
        if let Some(value) = verbatim(member) {
            copy.insert(member.name.to_owned(), value);
        }
    }
    Some(Value::Object(copy))
}

fn is_any(_: Member<'_>) -> bool {
    true
}

fn has_target(reference: Member<'_>) -> bool {
    reference.target().is_ok()
}

fn has_reference(node: Node<'_>, counts: fn(Member<'_>) -> bool) -> bool {
    node.member("$ref").is_some_and(counts)
        || node.members().any(|it| has_reference(it.value, counts))
        || node.items().any(|item| has_reference(item, counts))
}

/// Takes out each extension that points at something which the finished document lacks, as
/// `x-ms-odata: "#/definitions/Filter"` may.
pub(super) fn remove_dangling_extensions(document: &mut Value) {
    let mut dangling = Vec::new();
    find_dangling(document, document, &mut Vec::new(), &mut dangling);
    for Extension { holder, name } in dangling {
        if let Some(Value::Object(members)) = document.pointer_mut(&holder) {
            members.shift_remove(&name);
        }
    }
}

struct Extension {
    /// The JSON Pointer to the mapping that has it.
    holder: String,
    name: String,
}

fn find_dangling<'a>(
    value: &'a Value,
    document: &Value,
    steps: &mut Vec<Cow<'a, str>>,
    found: &mut Vec<Extension>,
) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        if item.is_object() {
            steps.push(index.to_string().into());
            find_dangling(item, document, steps, found);
            steps.pop();
        }
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        let is_data = matches!(name.as_str(), "const" | "enum" | "example" | "examples");
        if name.starts_with("x-") && is_dangling(member, document) {
            found.push(Extension {
                holder: value::pointer(steps.iter()),
                name: name.clone(),
            });
        } else if !is_data && (member.is_object() || member.is_array()) {
            steps.push(name.into());
            find_dangling(member, document, steps, found);
            steps.pop();
        }
    }
}

/// Whether a value is a pointer that leads nowhere in `document`.
fn is_dangling(value: &Value, document: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let is_pointer = SHARED_PLACES.iter().any(|place| text.starts_with(place));
    is_pointer && document.pointer(&text[1..]).is_none()
}

/// Takes out of a block the fields of its own, at any depth, that hold a `$ref`.
pub(super) fn remove_referring_extensions(block: &mut Value) {
    if let Value::Object(members) = block {
        members.retain(|name, member| !name.starts_with("x-") || !holds_reference(member));
        for member in members.values_mut() {
            remove_referring_extensions(member);
        }
    }
}

fn holds_reference(value: &Value) -> bool {
    match value {
        Value::Object(members) => {
            members.contains_key("$ref") || members.values().any(holds_reference)
        }
        Value::Array(items) => items.iter().any(holds_reference),
        _ => false,
    }
}
