//! A request's path and query.

use serde_json::Value;
use url::{Position, Url};

use super::fault::Fault;
use super::form::{self, Field};
use crate::contract::{Argument, Arguments, Terms};
use crate::openapi::{Pair, Place, Style, Template, encode};

/// A query or header parameter that a call gives.
pub(super) struct Given<'a> {
    argument: &'a Argument,
    pub name: &'a str,
    pub style: Style,
    pub value: &'a Value,
}

/// Outside a body, null has no spelling, and is left out.
pub(super) fn given<'a>(
    arguments: &'a Arguments,
    inputs: &'a Value,
    place: Place,
) -> Vec<Given<'a>> {
    let mut given = Vec::new();
    for argument in arguments.in_place(place) {
        if let (Some(name), Some(style)) = (&argument.input, argument.style)
            && let Some(value) = inputs.get(&argument.name)
            && !value.is_null()
            && !style.writes_nothing_for(value)
        {
            given.push(Given {
                argument,
                name,
                style,
                value,
            });
        }
    }
    given
}

pub(super) fn write(terms: &Terms, inputs: &Value) -> Result<String, Fault> {
    let template = Template(&terms.endpoint.path);
    let filled = terms.arguments.fill_path(template, inputs, &encode);

    // Some specs put a query or a fragment in a path's key.
    let mut path = filled.split('#').next().unwrap_or_default();
    let mut query: Vec<String> = Vec::new();
    if let Some((before, fixed_query)) = path.split_once('?') {
        path = before;
        query.push(fixed_query.to_owned());
    }
    for parameter in given(&terms.arguments, inputs, Place::Query) {
        query.push(form::join(&pairs(&parameter)));
    }
    query.retain(|part| !part.is_empty());

    as_sent(path, &query.join("&"))
}

fn pairs(parameter: &Given<'_>) -> Vec<Pair> {
    let field_styles = &parameter.argument.field_styles;
    let members = match parameter.value {
        Value::Object(members) if !field_styles.is_empty() => members,
        whole => return parameter.style.url_pairs(parameter.name, whole),
    };

    let mut pairs = Vec::new();
    for (name, value) in members {
        let field = Field {
            name,
            value,
            style: field_styles.get(name).copied(),
            is_argument: false,
        };
        pairs.extend(field.url_encoded());
    }
    pairs
}

/// The path and query as a URL parser leaves them, so that no client changes them again.
fn as_sent(path: &str, query: &str) -> Result<String, Fault> {
    // A dot segment at the root would vanish without a trace, so the path goes under this one.
    const BASE: &str = "/base";
    let path = format!("{BASE}/{}", path.strip_prefix('/').unwrap_or(path));
    let Ok(mut url) = Url::parse(&format!("http://upstream{path}")) else {
        return Err(Fault::Unsendable("the operation's path makes no URL"));
    };
    if !query.is_empty() {
        url.set_query(Some(query));
    }

    // Parsing resolves dot segments in any spelling, so a path that kept its depth has none.
    let keeps_depth = url.path().matches('/').count() == path.matches('/').count();
    match url[Position::BeforePath..].strip_prefix(BASE) {
        Some(target) if keeps_depth => Ok(target.to_owned()),
        Some(_) | None => Err(Fault::Unsendable(
            "the operation's path leaves the upstream",
        )),
    }
}
