//! A `type` that no branch beside it can have.
//!
//! NestJS writes `type: object`, or an `allOf` with an object, for any field whose type it cannot
//! see, also beside `oneOf: [{type: string}, {type: number}]`. No value fits both.

use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::Types;
use crate::source::{Member, Node};

/// A finding, if the members of a schema have such a `type`, or such an `allOf` or `$ref`.
pub(super) fn in_schema(members: &[Member<'_>]) -> Option<Diagnostic> {
    let named = |name: &str| members.iter().find(|member| member.name == name);
    let own = named("type").or(named("allOf")).or(named("$ref"))?;
    for member in members {
        if member.name == own.name || !matches!(member.name, "anyOf" | "oneOf" | "allOf") {
            continue;
        }
        let declared = admitted_by(*own);
        let offered = admitted_by(*member);
        if declared.is_empty() || offered.is_empty() || offered.intersects(declared) {
            continue;
        }

        let first = own.name;
        let second = member.name;
        return Some(Diagnostic::new(
            Rule::UnusableInput,
            own.key.location(),
            format!(
                "`{first}` is {declared}, but `{second}` takes only {offered}, so no value fits"
            ),
            format!("delete `{first}`, or make it agree with `{second}`"),
        ));
    }
    None
}

fn admitted_by(keyword: Member<'_>) -> Types {
    match keyword.name {
        "type" => named_by(keyword.value),
        "$ref" => types_of(&Vec::from_iter(keyword.target())),
        "allOf" => types_of(&Vec::from_iter(keyword.value.items())),
        _ => keyword.value.items().map(|one| types_of(&[one])).collect(),
    }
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
