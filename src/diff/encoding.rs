//! How each input is named and written into the request, in two releases.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::change::Finding;
use super::kind::Kind;
use super::request::{InputKey, argument_key, declared_path};
use super::sides::Sides;
use crate::contract::{Argument, BodyFormat, Schema, Terms};
use crate::openapi::{Place, Style, StyleName};
use crate::schema::{Definitions, Types};

pub(super) fn compare(terms: Sides<&Terms>) -> Vec<Finding> {
    let mut earlier: BTreeMap<InputKey, &Argument> = BTreeMap::new();
    for argument in &terms.base.arguments.list {
        earlier.insert(argument_key(terms.base, argument), argument);
    }

    let mut findings = Vec::new();
    for argument in &terms.head.arguments.list {
        let key = argument_key(terms.head, argument);
        if let Some(was) = earlier.get(&key) {
            findings.extend(compare_argument(terms, &key, Sides::new(was, argument)));
        }
    }
    // A body that came or went shows in the arguments.
    if let Some(bodies) = terms.map(|terms| terms.arguments.body.as_ref()).both() {
        findings.extend(compare_body(terms, bodies));
    }
    findings
}

fn compare_argument(
    terms: Sides<&Terms>,
    key: &InputKey,
    arguments: Sides<&Argument>,
) -> Vec<Finding> {
    let base = arguments.base;
    let Argument {
        name,
        place,
        style,
        // The key holds this, so it is the same.
        input: _,
        // This only changes what approval rules say of an empty value, and they are compared.
        allows_empty: _,
    } = arguments.head;

    let mut findings = Vec::new();
    let is_offered =
        |terms: &Terms, name: &str| terms.offered_arguments().any(|it| it.name == name);
    if *name != base.name && is_offered(terms.base, &base.name) && is_offered(terms.head, name) {
        let message = format!("the argument `{}` is now `{name}`", base.name);
        findings.push(Finding::new(Kind::ArgumentRenamed, message).about(key));
    }
    // A form's fields are compared with the body, where they may not be arguments.
    if *place != Place::Body && *style != base.style {
        let styles = Sides::new(base.style, *style);
        findings.extend(compare_style(terms, key, styles));
    }
    findings
}

fn compare_body(terms: Sides<&Terms>, bodies: Sides<&BodyFormat>) -> Vec<Finding> {
    let base = bodies.base;
    let BodyFormat {
        media_type,
        encoding,
        styles,
        file_fields,
        // What must be given is in the schema. Beyond that, this only says whether `{}` is sent.
        is_required: _,
    } = bodies.head;

    let media_types = Sides::new(&base.media_type, media_type).map(|written| essence(written));
    if media_types.differ() {
        let Sides { base, head } = media_types;
        let message = format!("the body is sent as `{head}` instead of `{base}`");
        return vec![Finding::new(Kind::EncodingChanged, message)];
    }
    if *encoding != base.encoding {
        let message = "the body went from text to base64, or back";
        return vec![Finding::new(Kind::EncodingChanged, message)];
    }

    let mut findings = Vec::new();
    let field_key = |name: &String| vec![Place::Body.name().to_owned(), name.clone()];
    let styled: BTreeSet<&String> = base.styles.keys().chain(styles.keys()).collect();
    for name in styled {
        let styles = bodies.map(|body| body.styles.get(name).copied());
        findings.extend(compare_style(terms, &field_key(name), styles));
    }
    for name in base.file_fields.symmetric_difference(file_fields) {
        let key = field_key(name);
        let paths = terms.map(|terms| declared_path(terms, &key));
        if paths.both().is_some() {
            let message = format!("`{name}` went from a file to a field, or back");
            findings.push(Finding::new(Kind::EncodingChanged, message).about(("file", key)));
        }
    }
    findings
}

/// A media type in one spelling, and without `charset`, since text is always sent as UTF-8.
fn essence(media_type: &str) -> String {
    let lower = media_type.to_ascii_lowercase();
    let mut parts: Vec<&str> = lower.split(';').map(str::trim).collect();
    parts.retain(|part| !part.is_empty() && !part.starts_with("charset="));
    parts.join("; ")
}

fn compare_style(
    terms: Sides<&Terms>,
    key: &InputKey,
    styles: Sides<Option<Style>>,
) -> Option<Finding> {
    let paths = terms.map(|terms| declared_path(terms, key)).both()?;
    let was = Writing::of(terms.base, key, &paths.base, styles.base);
    let now = Writing::of(terms.head, key, &paths.head, styles.head);
    // With one style, it is the schema that changed, and that is reported for what it is.
    let keeps_style = !styles.differ() && was.objects_as_json == now.objects_as_json;
    if was == now || keeps_style {
        return None;
    }
    let name = paths.head.join(".");
    let message = if was.layout == now.layout {
        format!("an object in `{name}` went from JSON to fields of the form, or back")
    } else {
        format!("`{name}` has another `style` or `explode`")
    };
    Some(Finding::new(Kind::EncodingChanged, message).about(key))
}

/// What a style comes to for the values that an input can have.
#[derive(PartialEq, Eq)]
struct Writing {
    layout: Layout,
    /// It is a form field that can hold an object, which is then sent as JSON.
    objects_as_json: bool,
}

#[derive(PartialEq, Eq)]
enum Layout {
    /// A single value as it is, which most styles write alike.
    Bare,
    /// A single value with a mark of the style, as in `.5` or `;id=5`.
    Marked(StyleName),
    Compound(Style),
}

impl Writing {
    fn of(terms: &Terms, key: &InputKey, path: &[String], style: Option<Style>) -> Writing {
        let arguments = &terms.arguments;
        let schema = &arguments.schema;
        let types = schema.definitions.possible_at(&schema.root, path).types;
        let is_unstyled_field = match key.as_slice() {
            [place, field] if place == Place::Body.name() => {
                arguments.object_style(field).is_none()
            }
            _ => false,
        };
        Writing {
            layout: Layout::of(style.unwrap_or(Style::FORM), types),
            objects_as_json: is_unstyled_field && may_hold_object(schema, path, types),
        }
    }
}

/// Whether the input at `path`, which has `types`, can be an object or a list with one in it.
fn may_hold_object(schema: &Schema, path: &[String], types: Types) -> bool {
    if !types.contains(Types::ARRAY) {
        return types.contains(Types::OBJECT);
    }
    let definitions = &schema.definitions;
    let items = Definitions::parts(&definitions.alternatives(&schema.declared_at(path)), None);
    let is_compound = |item: &&Value| {
        let possible = definitions.possible_at(item, &[]);
        possible.types.intersects(Types::OBJECT | Types::ARRAY)
    };
    types.contains(Types::OBJECT) || items.is_empty() || items.iter().any(is_compound)
}

impl Layout {
    fn of(style: Style, types: Types) -> Layout {
        if types.intersects(Types::ARRAY | Types::OBJECT) {
            return Layout::Compound(style);
        }
        match style.name {
            StyleName::Label | StyleName::Matrix | StyleName::Json => Layout::Marked(style.name),
            StyleName::Simple
            | StyleName::Form
            | StyleName::SpaceDelimited
            | StyleName::PipeDelimited
            | StyleName::TabDelimited
            | StyleName::DeepObject => Layout::Bare,
        }
    }
}
