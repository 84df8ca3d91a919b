//! An operation's parameters and body, without the ones that a model must never supply.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::body::{self, Body};
use super::convert::Converter;
use super::declared::{self, Declared, insufficient};
use super::document::{Document, Operation};
use super::media::Encoding;
use super::place::Place;
use super::security::Schemes;
use super::style::Style;
use super::template::{Template, Variable};
use super::{slashes, slips};
use crate::diagnostic::Diagnostic;
use crate::source::Spot;
use crate::{schema, text};

/// Headers that carry credentials, frame or route the request, or speak for the gateway.
const WITHHELD_HEADERS: [&str; 26] = [
    "accept",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "expect",
    "forwarded",
    "host",
    "proxy-authorization",
    "reach-assertion",
    "reach-subject",
    "reach-tenant",
    "te",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-method",
    "x-original-url",
    "x-real-ip",
    "x-rewrite-url",
];

/// An input in the path, the query or a header.
#[derive(Serialize)]
pub struct Parameter {
    pub place: Place,
    pub name: String,
    pub is_required: bool,
    /// `allowEmptyValue`: the server may read `?name=` as if the parameter were left out.
    /// Swagger's form fields have it in [`Body::fields_allowing_empty`].
    pub allows_empty: bool,
    pub schema: Value,
    pub style: Style,
    /// For a form that is the whole query, the fields that say how they are written.
    pub field_styles: BTreeMap<String, Style>,
    #[serde(skip)]
    pub at: Spot,
}

/// All that a model may supply to one operation. With any fault, it is incomplete.
#[derive(Default)]
pub struct Inputs {
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// The names of API keys that go in the query.
    pub query_credentials: Vec<String>,
    pub faults: Vec<Diagnostic>,
}

impl Inputs {
    /// Whether the value of some path parameter may be several segments.
    pub fn may_keep_slashes(&self) -> bool {
        let mut parameters = self.parameters.iter();
        !self.faults.is_empty() || parameters.any(|one| one.style == Style::SEGMENTS)
    }

    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.parameters
            .iter_mut()
            .map(|parameter| &mut parameter.schema)
            .chain(self.body.as_mut().map(|body| &mut body.schema))
    }
}

impl<'a> Document<'a> {
    pub fn inputs(
        self,
        operation: &Operation<'a>,
        schemes: &Schemes,
        converter: &mut Converter<'a>,
    ) -> Inputs {
        let mut inputs = Inputs {
            query_credentials: schemes.keys_in("query").map(str::to_owned).collect(),
            ..Inputs::default()
        };
        let declared = declared::parameters(operation, &mut inputs.faults);
        inputs.parameters.reserve_exact(declared.len());

        converter.warn(slips::in_operation(operation));
        for parameter in &declared {
            converter.warn(slips::unplaced(operation, parameter));
            converter.warn(slips::unread_requirement(&parameter.fields));
            match lower(operation, parameter, schemes, converter) {
                Ok(Some(parameter)) => inputs.parameters.push(parameter),
                Ok(None) => {}
                Err(fault) => inputs.faults.push(fault),
            }
        }

        // A parameter that could not be read may be the one that seems to be missing.
        if inputs.faults.is_empty() {
            inputs.faults = undeclared_placeholders(operation, &declared);
        }

        match body::read(self, operation, &declared, converter) {
            Ok(body) => inputs.body = body,
            Err(fault) => inputs.faults.push(fault),
        }
        inputs
    }
}

/// None for a parameter that is withheld from the model, or that is part of the body.
fn lower<'a>(
    operation: &Operation<'a>,
    parameter: &Declared<'a>,
    schemes: &Schemes,
    converter: &mut Converter<'a>,
) -> Result<Option<Parameter>, Diagnostic> {
    if is_withheld(parameter, schemes) {
        return Ok(None);
    }
    let place = match parameter.place {
        "path" => Place::Path,
        "query" | "querystring" => Place::Query,
        "header" => Place::Header,
        "body" | "formData" => return Ok(None),
        other => {
            let message = format!(
                "a parameter's `in` must be path, query, header or cookie, but it is `{other}`"
            );
            let places = ["path", "query", "header", "cookie"];
            let help = text::suggest(other, places, "choose one of them");
            return Err(parameter.fault(message, help));
        }
    };

    let mut lowered = Parameter {
        place,
        name: parameter.name.to_owned(),
        is_required: parameter.is_required(),
        allows_empty: parameter.allows_empty(),
        schema: converter.parameter(parameter)?,
        style: style(parameter, place)?,
        field_styles: BTreeMap::new(),
        at: parameter.at.spot(),
    };
    if parameter.place == "querystring"
        && let Some(encodings) = parameter.encodings()
    {
        lowered.field_styles = body::field_styles(encodings)?;
    }
    if place == Place::Path
        && let Some(slashed) = slashes::of(operation.path.name, parameter)
    {
        // The path guards count on the segments being as the template has them.
        lowered.style = Style::SEGMENTS;
        let mut keywords = schema::into_keywords(lowered.schema);
        for demand in slashed.demands {
            schema::push(&mut keywords, "allOf", demand);
        }
        lowered.schema = Value::Object(keywords);
    }
    Ok(Some(lowered))
}

fn is_withheld(parameter: &Declared<'_>, schemes: &Schemes) -> bool {
    match parameter.place {
        "cookie" => true,
        "query" => schemes.keys_in("query").any(|key| key == parameter.name),
        "header" => {
            // Servers that pass headers through CGI variables cannot tell `_` from `-`.
            let name = parameter.name.trim().replace('_', "-");
            WITHHELD_HEADERS
                .into_iter()
                .chain(schemes.keys_in("header"))
                .any(|withheld| withheld.replace('_', "-").eq_ignore_ascii_case(&name))
        }
        _ => false,
    }
}

fn style(parameter: &Declared<'_>, place: Place) -> Result<Style, Diagnostic> {
    let encoding = parameter.media_type().map(Encoding::of);
    if parameter.place == "querystring" {
        if encoding == Some(Encoding::Form) {
            return Ok(Style::FORM);
        }
        return Err(parameter.fault(
            "only a form can be sent as the whole query string",
            "describe it as `application/x-www-form-urlencoded`, or as separate query parameters",
        ));
    }

    if encoding == Some(Encoding::Json) {
        Ok(Style::JSON)
    } else {
        Ok(Style::of(&parameter.fields, place))
    }
}

/// A fault for each `{name}` in the path that no parameter describes.
fn undeclared_placeholders(
    operation: &Operation<'_>,
    declared: &[Declared<'_>],
) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for written in Template(operation.path.name).placeholders() {
        let variable = Variable::of(written);
        let is_declared = declared
            .iter()
            .any(|parameter| parameter.place == "path" && variable.is_filled_by(parameter.name));
        if is_declared {
            continue;
        }

        let name = variable.name;
        let message = format!(
            "`{{{written}}}` in this path has no parameter in its {} operation",
            operation.method
        );
        let help = match name.split_once(':') {
            Some((name, _)) => {
                format!("write `{{{name}}}`, and move the rest into its parameter's schema")
            }
            None => format!("add a parameter with `name: {name}` and `in: path`"),
        };
        faults.push(insufficient(operation.path.location(), message, help));
    }
    faults
}
