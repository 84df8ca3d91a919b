//! Mappings of schemas by name, such as `properties`.
//!
//! No standard lets one be given as a `$ref`, but bundlers resolve that, and so specs use it.

use crate::schema;
use crate::source::{MAX_DEPTH, Member, Node, RefFault};

/// One name with its schema.
#[derive(Clone, Copy)]
pub struct NamedSchema<'a> {
    pub member: Member<'a>,
    /// The `$ref` that led to it. None if it is written in the mapping itself.
    pub through: Option<Member<'a>>,
}

/// A mapping's own entries, and then those that its `$ref` leads to.
///
/// A name may come twice, as when an overlay adds a limit beside the `$ref`. Both schemas apply.
pub fn entries(mapping: Node<'_>) -> Result<Vec<NamedSchema<'_>>, RefFault> {
    let mut entries = Vec::with_capacity(mapping.members().len());
    let mut layer = mapping;
    let mut through = None;
    let mut references_followed = 0;
    loop {
        let mut next = None;
        for member in layer.members() {
            // With a schema for its value, `$ref` is a name like any other.
            if member.name == "$ref" && member.value.as_str().is_some() {
                next = Some(member);
            } else {
                entries.push(NamedSchema { member, through });
            }
        }
        let Some(reference) = next else {
            return Ok(entries);
        };

        references_followed += 1;
        if references_followed > MAX_DEPTH {
            return Err(reference.circular());
        }
        layer = reference.target()?;
        if !layer.is_object() || is_one_schema(layer) {
            return Err(reference.unresolved(
                "its target is not a mapping of names to schemas",
                "to take over the properties of a schema, put the `$ref` under `allOf`",
            ));
        }
        through = Some(reference);
    }
}

/// Read as a mapping of names, `{properties: {amount: …}}` would lose the limits on `amount`.
fn is_one_schema(node: Node<'_>) -> bool {
    if node.get("type").is_some_and(|name| name.as_str().is_some()) {
        return true;
    }
    let Some(properties) = node.get("properties") else {
        return false;
    };
    properties.members().any(|member| {
        let is_keyword = schema::keyword(member.name).is_some() || member.name.starts_with("x-");
        member.value.is_object() && !is_keyword
    })
}
