//! Bodies that are passed as one string, such as XML or an image.
//!
//! reach does not parse them, so it can enforce only the limits on that string as a whole. Any
//! other limit in their schema is reported.

use bigdecimal::{ToPrimitive, Zero};
use serde_json::{Value, json};

use super::convert::{self, Converter};
use super::walk::Walk;
use super::{by_name, byte_length, slips};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{self, Form, Role};
use crate::source::{Member, Node, NodeId};

/// The keywords that can limit a string.
const TEXT_KEYWORDS: [&str; 12] = [
    "enum",
    "const",
    "minLength",
    "maxLength",
    "pattern",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];

/// What a spec says of a body that is passed as one string.
pub(super) struct Opaque<'w, 'a> {
    pub media_type: &'a str,
    pub schemas: &'w [Node<'a>],
    /// The schemas for each part of a stream.
    pub item_schemas: &'w [Node<'a>],
}

impl<'a> Opaque<'_, 'a> {
    /// The argument for a text body whose schema does not plainly say `type: string`.
    pub fn text_schema(&self, converter: &mut Converter<'a>) -> Value {
        let mut argument = json!({"type": "string", "contentMediaType": self.media_type});
        let limit = first_limit(self.schemas, &[]);
        if limit.is_some() && Walk::all(self.schemas).all(is_about_text) {
            argument["allOf"] = json!([converter.all_of(self.schemas)]);
        } else {
            self.report(limit, converter);
        }
        argument
    }

    /// The argument for a binary body: base64, with the schema's lengths counted in bytes.
    pub fn binary_schema(&self, converter: &mut Converter<'a>) -> Value {
        let lengths = Lengths::of(self.schemas);
        self.report(first_limit(self.schemas, &lengths.keys), converter);

        let base64 = json!({"type": "string", "contentEncoding": "base64"});
        let mut argument = schema::into_keywords(base64);
        if let Some(bytes) = lengths.minimums.into_iter().max() {
            byte_length::at_least(&mut argument, bytes);
        }
        if let Some(bytes) = lengths.maximums.into_iter().min() {
            byte_length::at_most(&mut argument, bytes);
        }
        Value::Object(argument)
    }

    /// Warns of a limit that is not enforced, and of misspelt ones on the body as a whole.
    fn report(&self, limit: Option<Member<'a>>, converter: &mut Converter<'a>) {
        for schema in Walk::conjuncts(self.schemas) {
            converter.warn(schema.members().filter_map(slips::in_schema));
        }

        if let Some(limit) = limit {
            converter.warn([self.unenforced(limit)]);
        }
    }

    /// Warns if the parts of a stream have a limit.
    pub fn report_items(&self, converter: &mut Converter<'a>) {
        if let Some(limit) = first_limit(self.item_schemas, &[]) {
            converter.warn([self.unenforced(limit)]);
        }
    }

    fn unenforced(&self, limit: Member<'a>) -> Diagnostic {
        if let Some(slip) = slips::empty_limit(limit) {
            return slip;
        }
        let message = format!(
            "`{}` is ignored, like any limit inside the `{}` body, which is passed as one string",
            limit.name, self.media_type
        );
        Diagnostic::new(
            Rule::IgnoredConstraint,
            limit.key.location(),
            message,
            "offer the body as JSON or a form, or make sure that the API checks it",
        )
    }

    /// The properties at the top of the body, or of its items.
    pub fn property_names(&self) -> Vec<String> {
        let follows = |keyword: &str| matches!(keyword, "items" | "allOf" | "anyOf" | "oneOf");
        let mut names = Vec::new();
        for schema in Walk::new(self.schemas, follows) {
            if let Some(properties) = schema.get("properties") {
                let entries = by_name::entries(properties).unwrap_or_default();
                names.extend(entries.iter().map(|entry| entry.member.name.to_owned()));
            }
        }
        names
    }
}

/// Each `minLength` and `maxLength` that holds for a whole body.
#[derive(Default)]
struct Lengths {
    minimums: Vec<u64>,
    maximums: Vec<u64>,
    /// Where they are written.
    keys: Vec<NodeId>,
}

impl Lengths {
    fn of(schemas: &[Node<'_>]) -> Lengths {
        let mut lengths = Lengths::default();
        for member in Walk::conjuncts(schemas).flat_map(Node::members) {
            let limits = match member.name {
                "minLength" => &mut lengths.minimums,
                "maxLength" => &mut lengths.maximums,
                _ => continue,
            };
            if let Some(count) = convert::count(member.value) {
                limits.push(count.to_u64().unwrap_or(u64::MAX));
                lengths.keys.push(member.key.id);
            }
        }
        lengths
    }
}

/// The limit nearest to the top of `schemas`, other than those whose keys are `enforced`.
fn first_limit<'a>(schemas: &[Node<'a>], enforced: &[NodeId]) -> Option<Member<'a>> {
    Walk::all(schemas)
        .flat_map(Node::members)
        .find(|member| is_limit(*member) && !enforced.contains(&member.key.id))
}

/// Whether a keyword refuses some value by itself. Types and nesting only give a body's shape.
fn is_limit(member: Member<'_>) -> bool {
    if member.name == "$ref" {
        // What cannot be followed may hold any limit.
        return member.target().is_err();
    }
    let Some((form, role)) = schema::keyword(member.name) else {
        return false;
    };
    if !schema::constrains(member.name, role) {
        return false;
    }

    let value = member.value;
    let is_false = value.as_bool() == Some(false);
    match form {
        Form::Types | Form::SchemaList => false,
        Form::SchemaByName => by_name::entries(value).is_err(),
        Form::Schema => is_false || role == Role::Tests || member.name == "contains",
        Form::Data | Form::DataList | Form::Text | Form::NamesByName => true,
        Form::Flag | Form::Number => !is_false,
        Form::Names => value.items().len() > 0 || value.as_bool() == Some(true),
        Form::Count => {
            let is_zero = convert::count(value).is_some_and(|count| count.is_zero());
            !(is_zero && member.name.starts_with("min"))
        }
    }
}

/// Whether all that a schema itself says can be checked on a string.
fn is_about_text(schema: Node<'_>) -> bool {
    let is_text_or_null = |name: Node<'_>| matches!(name.as_str(), Some("string" | "null"));
    schema.members().all(|member| match member.name {
        "$ref" => member.target().is_ok(),
        "type" if member.value.is_array() => member.value.items().all(is_text_or_null),
        "type" => is_text_or_null(member.value),
        name => match schema::keyword(name) {
            Some((_, role)) => role == Role::Annotates || TEXT_KEYWORDS.contains(&name),
            None => true,
        },
    })
}
