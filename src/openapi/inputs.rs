//! An operation's parameters and body, without the ones that a model must never supply.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::body::{self, Body};
use super::{Converter, Document, Operation, Schemes, Style, Template, slips};
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::source::{Layers, Node, Spot};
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

/// In the order in which inputs get to keep a contested name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Path,
    Query,
    Header,
    Body,
}

impl Place {
    pub fn name(self) -> &'static str {
        match self {
            Place::Path => "path",
            Place::Query => "query",
            Place::Header => "header",
            Place::Body => "body",
        }
    }

    /// Whether two names mean the same input here.
    pub fn is_same_name(self, a: &str, b: &str) -> bool {
        if self == Place::Header {
            a.eq_ignore_ascii_case(b)
        } else {
            a == b
        }
    }
}

pub struct Parameter {
    pub place: Place,
    pub name: String,
    pub is_required: bool,
    /// `allowEmptyValue`: the server may read `?name=` as if the parameter were left out.
    /// Swagger's form fields have it in [`Body::fields_allowing_empty`].
    #[allow(dead_code, reason = "the decision does not read it yet")]
    pub allows_empty: bool,
    pub schema: Value,
    pub style: Style,
    pub at: Spot,
}

#[derive(Default)]
pub struct Inputs {
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// The names of API keys that go in the query.
    pub query_credentials: Vec<String>,
    pub faults: Vec<Diagnostic>,
}

pub(super) fn insufficient(
    location: Location,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::new(Rule::InsufficientSchema, location, message, help)
}

/// A `required` such as `yes`, which is text in YAML 1.2 and would leave the input optional.
pub(super) fn unclear_requirement(fields: &Layers<'_>) -> Option<Diagnostic> {
    let member = fields.member("required")?;
    let text = member.value.as_text().filter(|text| {
        !["true", "false"]
            .iter()
            .any(|flag| flag.eq_ignore_ascii_case(text))
    })?;
    Some(insufficient(
        member.location(),
        format!(
            "`required` must be true or false, but it is `{}`",
            text::clip(text, 60)
        ),
        "write `true` or `false`",
    ))
}

/// Whether a flag is true, also where a generator has quoted it.
pub(super) fn says_true(fields: &Layers<'_>, flag: &str) -> bool {
    fields
        .text_at(flag)
        .is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// A parameter as written.
pub(super) struct Declared<'a> {
    pub place: &'a str,
    pub name: &'a str,
    pub fields: Layers<'a>,
    pub at: Node<'a>,
}

impl<'a> Declared<'a> {
    fn is_same(&self, other: &Declared<'a>) -> bool {
        let is_header = self.place == "header";
        self.place == other.place
            && (self.place == "body"
                || self.name == other.name
                || (is_header && self.name.eq_ignore_ascii_case(other.name)))
    }

    pub fn is_required(&self) -> bool {
        self.place == "path" || says_true(&self.fields, "required")
    }

    /// `allowEmptyValue`, which has no meaning in a path or a header.
    pub fn allows_empty(&self) -> bool {
        matches!(self.place, "query" | "formData") && says_true(&self.fields, "allowEmptyValue")
    }

    /// The schema with the parameter's description, and the media type if it came from `content`.
    pub fn schema(
        &self,
        converter: &mut Converter<'a>,
    ) -> Result<(Value, Option<&'a str>), Diagnostic> {
        let media = |content: Node<'a>| content.members().min_by_key(|media| media.name);
        let mut written: Vec<Node<'a>> = Vec::new();
        for layer in self.fields.nodes() {
            if let Some(schema) = layer.get("schema").filter(|schema| !schema.is_null()) {
                written.push(schema);
            } else if let Some(media) = layer.get("content").and_then(media) {
                written.extend(media.value.layers().map_err(|fault| *fault)?.all("schema"));
            }
        }
        let schema = match written.first() {
            Some(&top) => {
                converter
                    .warnings
                    .extend(slips::beside_schema(&self.fields, top));
                converter.all_of(&written)
            }
            None if self.fields.get("type").is_some() => converter.keywords(&self.fields.members()),
            None => {
                return Err(insufficient(
                    self.at.location(),
                    format!("parameter `{}` has no schema", self.name),
                    "add `schema: {type: string}`, or its real type",
                ));
            }
        };
        let media_type = self
            .fields
            .get("content")
            .and_then(media)
            .map(|media| media.name);
        Ok((converter.describe(schema, &self.fields), media_type))
    }
}

impl<'a> Converter<'a> {
    /// A schema beside a `$ref`, as an overlay leaves it, adds to the target's. Replacing it would drop its limits.
    pub(super) fn all_of(&mut self, schemas: &[Node<'a>]) -> Value {
        schema::all_of(schemas.iter().map(|&node| self.schema(node)).collect())
    }

    /// Gives a schema the description of the parameter or body that holds it.
    pub(super) fn describe(&mut self, schema: Value, holder: &Layers<'a>) -> Value {
        let mut keywords = schema::into_keywords(schema);
        if let Some((node, text)) = holder
            .get("description")
            .and_then(|node| Some((node, node.as_text()?)))
        {
            self.texts.push(node.id);
            keywords.insert("description".to_owned(), text.into());
        }
        if holder.is_true_at("deprecated") {
            keywords.insert("deprecated".to_owned(), true.into());
        }
        Value::Object(keywords)
    }
}

fn declared_in<'a>(holder: &Layers<'a>, faults: &mut Vec<Diagnostic>) -> Vec<Declared<'a>> {
    let mut declared: Vec<Declared<'a>> = Vec::new();
    let mut items: Vec<Node<'a>> = Vec::new();
    for written in holder.all("parameters") {
        match written.layers() {
            Ok(list) if list.last().is_array() => items.extend(list.last().items()),
            Ok(_) => faults.push(insufficient(
                written.key_or_self().location(),
                "`parameters` must be a list",
                "start each parameter with `- `",
            )),
            Err(fault) => faults.push(*fault),
        }
    }
    for item in items {
        let Ok(fields) = item.layers().map_err(|fault| faults.push(*fault)) else {
            continue;
        };
        let (Some(place), Some(name), Some(at)) = (
            fields.text_at("in"),
            fields.text_at("name"),
            fields.member("name"),
        ) else {
            faults.push(insufficient(
                item.location(),
                "a parameter needs `name` and `in`",
                "add them",
            ));
            continue;
        };
        faults.extend(unclear_requirement(&fields));
        let parameter = Declared {
            place,
            name,
            fields,
            at: at.key,
        };
        match declared.iter().find(|earlier| earlier.is_same(&parameter)) {
            Some(earlier)
                if earlier.fields.last().to_json() == parameter.fields.last().to_json() => {}
            Some(_) => faults.push(insufficient(
                at.location(),
                format!("{place} parameter `{name}` is described twice, differently"),
                "keep one",
            )),
            None => declared.push(parameter),
        }
    }
    declared
}

impl<'a> Document<'a> {
    pub fn inputs(
        self,
        operation: &Operation<'a>,
        schemes: &Schemes,
        converter: &mut Converter<'a>,
    ) -> Inputs {
        let mut inputs = Inputs::default();
        let mut declared = declared_in(&operation.item, &mut inputs.faults);
        let own = declared_in(&operation.fields, &mut inputs.faults);
        declared.retain(|inherited| !own.iter().any(|parameter| parameter.is_same(inherited)));
        declared.extend(own);
        converter.warnings.extend(slips::in_operation(operation));
        converter.warnings.extend(
            declared
                .iter()
                .filter_map(|parameter| slips::unplaced(operation, parameter)),
        );

        inputs.query_credentials = schemes.keys_in("query").map(str::to_owned).collect();
        // Servers that pass headers through CGI variables cannot tell `_` from `-`.
        let is_withheld_header = |name: &str| {
            let name = name.trim().replace('_', "-");
            WITHHELD_HEADERS
                .into_iter()
                .chain(schemes.keys_in("header"))
                .any(|withheld| withheld.replace('_', "-").eq_ignore_ascii_case(&name))
        };
        for parameter in &declared {
            let place = match parameter.place {
                "header" if is_withheld_header(parameter.name) => continue,
                "query" if schemes.keys_in("query").any(|key| key == parameter.name) => continue,
                "cookie" | "body" | "formData" => continue,
                "path" => Place::Path,
                "query" | "querystring" => Place::Query,
                "header" => Place::Header,
                other => {
                    let help = text::suggest(
                        other,
                        ["path", "query", "header", "cookie"],
                        "use path, query, header or cookie",
                    );
                    inputs.faults.push(insufficient(
                        parameter.at.location(),
                        format!("`in: {other}` is no place for a parameter"),
                        help,
                    ));
                    continue;
                }
            };
            match lower(parameter, place, converter) {
                Ok(parameter) => inputs.parameters.push(parameter),
                Err(fault) => inputs.faults.push(fault),
            }
        }
        for name in Template(operation.path.name)
            .placeholders()
            .filter(|_| inputs.faults.is_empty())
            .collect::<Vec<&str>>()
        {
            if !declared
                .iter()
                .any(|parameter| parameter.place == "path" && parameter.name == name)
            {
                let message = format!(
                    "`{{{name}}}` in this path has no parameter in its {} operation",
                    operation.method
                );
                let help = match name.split_once(':') {
                    Some((name, _)) => {
                        format!("write `{{{name}}}`, and move the rest into its parameter's schema")
                    }
                    None => format!("add a parameter with `name: {name}` and `in: path`"),
                };
                inputs
                    .faults
                    .push(insufficient(operation.path.location(), message, help));
            }
        }
        match body::read(self, operation, &declared, converter) {
            Ok(body) => inputs.body = body,
            Err(fault) => inputs.faults.push(fault),
        }
        inputs
    }
}

fn lower<'a>(
    parameter: &Declared<'a>,
    place: Place,
    converter: &mut Converter<'a>,
) -> Result<Parameter, Diagnostic> {
    let (schema, media_type) = parameter.schema(converter)?;
    let style = match (parameter.place, media_type.map(body::Encoding::of)) {
        ("querystring", Some(body::Encoding::Form)) => Style::FORM,
        ("querystring", _) => {
            let help = "describe it as `application/x-www-form-urlencoded`, or as separate query parameters";
            return Err(insufficient(
                parameter.at.location(),
                "only a form can be sent as the whole query string",
                help,
            ));
        }
        (_, Some(body::Encoding::Json)) => Style::JSON,
        _ => Style::of(&parameter.fields, place),
    };
    let at = parameter
        .fields
        .member("name")
        .map_or(parameter.at.spot(), |name| name.spot());
    Ok(Parameter {
        place,
        name: parameter.name.to_owned(),
        is_required: parameter.is_required(),
        allows_empty: parameter.allows_empty(),
        schema,
        style,
        at,
    })
}

impl Inputs {
    pub fn schemas_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.parameters
            .iter_mut()
            .map(|parameter| &mut parameter.schema)
            .chain(self.body.as_mut().map(|body| &mut body.schema))
    }
}
