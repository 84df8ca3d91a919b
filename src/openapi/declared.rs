//! An operation's parameters as the spec writes them, before their schemas are converted.

use super::document::Operation;
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::source::{Layers, Member, Node};
use crate::text;

/// A parameter as written.
pub(super) struct Declared<'a> {
    /// The text of `in`, which may be a place that reach does not fill, or none at all.
    pub place: &'a str,
    pub name: &'a str,
    pub fields: Layers<'a>,
    /// The `name` member, where findings point.
    pub at: Member<'a>,
}

impl<'a> Declared<'a> {
    fn is_same(&self, other: &Declared<'a>) -> bool {
        if self.place != other.place {
            return false;
        }
        match self.place {
            "body" => true,
            "header" => self.name.eq_ignore_ascii_case(other.name),
            _ => self.name == other.name,
        }
    }

    pub fn is_required(&self) -> bool {
        self.place == "path" || says_true(&self.fields, "required")
    }

    /// `allowEmptyValue`, which has no meaning in a path or a header.
    pub fn allows_empty(&self) -> bool {
        matches!(self.place, "query" | "formData") && says_true(&self.fields, "allowEmptyValue")
    }

    /// The media type under `content`, if the parameter has that in place of `schema`.
    pub fn media_type(&self) -> Option<&'a str> {
        let media = first_media(self.fields.get("content")?)?;
        Some(media.name)
    }

    /// The `encoding` of that media type, which says how the fields of a form are written.
    pub fn encodings(&self) -> Option<Node<'a>> {
        let media = first_media(self.fields.get("content")?)?;
        media.value.layers().ok()?.get("encoding")
    }

    /// The schemas that the parameter and the targets of its `$ref` give, from the top down.
    pub fn schemas(&self) -> Result<Vec<Node<'a>>, Diagnostic> {
        let mut schemas = Vec::new();
        for layer in self.fields.nodes() {
            if let Some(schema) = layer.get("schema")
                && !schema.is_null()
            {
                schemas.push(schema);
            } else if let Some(media) = layer.get("content").and_then(first_media) {
                let media = media.value.layers().map_err(|fault| *fault)?;
                schemas.extend(media.all("schema"));
            }
        }
        Ok(schemas)
    }

    /// A fault that hides the operation, placed at this parameter.
    pub fn fault(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        insufficient(self.at.key.location(), message, help)
    }
}

/// A parameter should have one media type. Of several, the name decides, and not their order.
fn first_media(content: Node<'_>) -> Option<Member<'_>> {
    content.members().min_by_key(|media| media.name)
}

pub(super) fn insufficient(
    location: Location,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::new(Rule::InsufficientSchema, location, message, help)
}

/// Whether a flag is true, also where a generator has quoted it.
pub(super) fn says_true(fields: &Layers<'_>, flag: &str) -> bool {
    fields
        .text_at(flag)
        .is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

/// A `required` such as `yes`, which is text in YAML 1.2 and would leave the input optional.
pub(super) fn unclear_requirement(fields: &Layers<'_>) -> Option<Diagnostic> {
    let member = fields.member("required")?;
    let text = member.value.as_text()?;
    if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        return None;
    }

    let message = format!(
        "`required` must be true or false, but it is `{}`",
        text::clip(text, 60)
    );
    let help = "write `true` or `false`";
    Some(insufficient(member.location(), message, help))
}

/// An operation's parameters, after those of its path item that it does not replace.
pub(super) fn parameters<'a>(
    operation: &Operation<'a>,
    faults: &mut Vec<Diagnostic>,
) -> Vec<Declared<'a>> {
    let mut declared = declared_in(&operation.item, faults);
    let own = declared_in(&operation.fields, faults);
    declared.retain(|inherited| !own.iter().any(|parameter| parameter.is_same(inherited)));
    declared.extend(own);
    declared
}

fn declared_in<'a>(holder: &Layers<'a>, faults: &mut Vec<Diagnostic>) -> Vec<Declared<'a>> {
    let mut declared: Vec<Declared<'a>> = Vec::new();
    for item in listed_in(holder, faults) {
        let parameter = match read(item) {
            Ok(parameter) => parameter,
            Err(fault) => {
                faults.push(fault);
                continue;
            }
        };
        faults.extend(unclear_requirement(&parameter.fields));

        let Some(earlier) = declared.iter().find(|earlier| earlier.is_same(&parameter)) else {
            declared.push(parameter);
            continue;
        };
        if earlier.fields.last().to_json() != parameter.fields.last().to_json() {
            let message = format!(
                "{} parameter `{}` is described twice, differently",
                parameter.place, parameter.name
            );
            faults.push(insufficient(parameter.at.location(), message, "keep one"));
        }
    }
    declared
}

/// The items of `parameters`, from every layer of an operation or a path item.
fn listed_in<'a>(holder: &Layers<'a>, faults: &mut Vec<Diagnostic>) -> Vec<Node<'a>> {
    let mut items = Vec::new();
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
    items
}

fn read(item: Node<'_>) -> Result<Declared<'_>, Diagnostic> {
    let fields = item.layers().map_err(|fault| *fault)?;
    if let Some(place) = fields.text_at("in")
        && let Some(at) = fields.member("name")
        && let Some(name) = at.value.as_text()
    {
        return Ok(Declared {
            place,
            name,
            fields,
            at,
        });
    }
    let message = "a parameter needs `name` and `in`";
    Err(insufficient(item.location(), message, "add them"))
}
