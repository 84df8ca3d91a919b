//! The inputs of a tool that a name in `bind` or in a rule stands for.

use super::reason::Obstacle;
use crate::catalog::Tool;
use crate::contract::{Argument, Arguments, Found, Naming};
use crate::openapi::{Place, Style};
use crate::schema;

/// Every declared input that a key of `bind` or of a rule names. A tool may have none.
pub(super) fn inputs_named(tool: Tool<'_>, key: &str) -> Result<Vec<Found>, Obstacle> {
    for field in &tool.interface.opaque_fields {
        if Naming::matches_of(Place::Body, field, key).next().is_some() {
            return Err(Obstacle::OpaqueBody);
        }
    }
    let found = tool.arguments().find(key, Naming::Loose);
    if found.iter().any(|input| input.is_inside_array) {
        return Err(Obstacle::InsideArray);
    }
    if found
        .iter()
        .any(|it| has_namesake(tool.arguments(), it, &found))
    {
        return Err(Obstacle::SameName);
    }
    Ok(found)
}

/// The same for a rule, which must also be able to judge each input.
pub fn inputs_for_rule(tool: Tool<'_>, name: &str) -> Result<Vec<Found>, Obstacle> {
    let arguments = tool.arguments();
    let found = inputs_named(tool, name)?;
    if found.iter().any(|it| is_inside_text(arguments, &it.path)) {
        return Err(Obstacle::InsideText);
    }
    if found.is_empty() && is_required_in_body(arguments, name) {
        return Err(Obstacle::Undescribed);
    }
    Ok(found)
}

/// Whether `input` is sent as `?owner=`, as `filter.owner` may be, beside an argument that is too
/// and that is not among `named`.
fn has_namesake(arguments: &Arguments, input: &Found, named: &[Found]) -> bool {
    let (Some(holder), Some(name)) = (arguments.at(&input.path), input.path.get(1)) else {
        return false;
    };
    let is_namesake = |other: &Argument| {
        let is_named = named.iter().any(|it| it.path == [other.name.as_str()]);
        other.name != holder.name && other.input.as_ref() == Some(name) && !is_named
    };
    holder.is_spread() && arguments.in_place(holder.place).any(is_namesake)
}

/// In `owner,acme,note,x`, a `note` with a comma in it could say anything about `owner`.
fn is_inside_text(arguments: &Arguments, path: &[String]) -> bool {
    let Some(argument) = arguments.at(path) else {
        return false;
    };
    // A whole body has its fields one name further down.
    let (field, inner) = match (&argument.input, path) {
        (Some(input), [_, inner @ ..]) => (input, inner),
        (None, [_, field, inner @ ..]) => (field, inner),
        _ => return false,
    };
    let style = match argument.place {
        Place::Body => arguments.object_style(field),
        Place::Path | Place::Query | Place::Header => argument.style,
    };
    !inner.is_empty() && style.and_then(Style::delimiter).is_some()
}

fn is_required_in_body(arguments: &Arguments, name: &str) -> bool {
    let Some(body) = arguments.whole_body() else {
        return false;
    };
    let schema = arguments.schema_of(body);
    let branches = arguments.definitions().alternatives(&[schema]);
    let mut required = branches.iter().flat_map(|it| schema::names(it, "required"));
    required.any(|field| Naming::Loose.matches(Place::Body, field, name))
}
