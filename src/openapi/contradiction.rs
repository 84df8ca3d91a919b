//! A `type` that no branch beside it can have.
//!
//! NestJS writes `type: object` for any field whose type it cannot see, also beside
//! `oneOf: [{type: string}, {type: number}]`. No value fits both.

use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::Types;
use crate::source::{Member, Node};

/// A finding, if the members of a schema have such a `type`.
pub(super) fn in_schema(members: &[Member<'_>]) -> Option<Diagnostic> {
    let own = members.iter().find(|member| member.name == "type")?;
    for member in members {
        let offered: Types = match member.name {
            "anyOf" | "oneOf" => member.value.items().map(|one| types_of(&[one])).collect(),
            "allOf" => types_of(&Vec::from_iter(member.value.items())),
            _ => continue,
        };
        let declared = named_by(own.value);
        if offered.is_empty() || offered.intersects(declared) {
            continue;
        }

        let keyword = member.name;
        return Some(Diagnostic::new(
            Rule::UnusableInput,
            own.key.location(),
            format!("`type` is {declared}, but `{keyword}` takes only {offered}, so no value fits"),
            format!("delete `type`, or make it agree with `{keyword}`"),
        ));
    }
    None
}

/// The types that all of `schemas` admit, as far as `type` says.
fn types_of(schemas: &[Node<'_>]) -> Types {
    let mut types = Types::ANY;
    for part in Walk::conjuncts(schemas) {
        if let Some(written) = part.get("type") {
            types &= named_by(written);
        }
    }
    types
}

/// What cannot be read may be anything. It is reported elsewhere.
fn named_by(written: Node<'_>) -> Types {
    let named = |name: Node<'_>| name.as_str().and_then(Types::named).unwrap_or(Types::ANY);
    if written.items().len() == 0 {
        return named(written);
    }
    written.items().map(named).collect()
}
