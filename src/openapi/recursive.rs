//! `$recursiveRef` and `$recursiveAnchor`, from JSON Schema 2019-09.
//!
//! `$recursiveRef: "#"` means the top of its file, or the nearest schema with an `$id`. If that has
//! `$recursiveAnchor: true`, it means the first such schema on the way there, so that a schema can
//! extend a recursive one at every depth. Specs also put the anchor on a component with no `$id`,
//! and then mean that component.

use super::slips;
use super::walk::Walk;
use crate::source::{Member, Node, RefFault};

pub const ANCHOR: &str = "$recursiveAnchor";

/// The anchor that is in force inside `schema`, if `outer` was on the way to it.
pub fn anchor_inside<'a>(schema: Node<'a>, outer: Option<Node<'a>>) -> Option<Node<'a>> {
    if !schema.is_true_at(ANCHOR) {
        return outer;
    }
    let Some(outer) = outer else {
        return Some(schema);
    };
    let is_resource = schema.parent().is_none() || schema.get("$id").is_some();
    if is_resource || Walk::conjuncts(&[outer]).any(|part| part.id == schema.id) {
        Some(outer)
    } else {
        // One component that merely holds another does not extend it.
        Some(schema)
    }
}

/// The schema that a `$recursiveRef` means, where `anchor` is in force.
pub fn target<'a>(reference: Member<'a>, anchor: Option<Node<'a>>) -> Result<Node<'a>, RefFault> {
    if reference.value.as_str() != Some("#") {
        return Err(reference.unresolved("`$recursiveRef` can only be `\"#\"`", "use `$ref`"));
    }
    let top = reference.target()?;
    let is_document = top.get("openapi").is_some() || top.get("swagger").is_some();
    let is_schema = !is_document && !slips::is_collection(top);

    match anchor {
        Some(anchor) if !is_schema || top.is_true_at(ANCHOR) => Ok(anchor),
        Some(_) | None if is_schema => Ok(top),
        Some(_) | None => Err(reference.unresolved(
            "no schema above it has `$recursiveAnchor: true`",
            "add that to the schema which it means, or use `$ref`",
        )),
    }
}
