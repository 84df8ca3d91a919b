//! How each input is named and written into the request, in two releases.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::change::Finding;
use super::kind::Kind;
use super::request::{InputKey, argument_key, declared_path};
use super::sides::Sides;
use crate::contract::{Argument, BodyFormat, Schema, Terms};
use crate::openapi::{Place, Style, StyleName, Unescaped};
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
        field_styles,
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
    let field_styles = Sides::new(&base.field_styles, field_styles);
    findings.extend(compare_field_styles(terms, key, field_styles));
    findings
}

/// The fields of the form at `key`.
fn compare_field_styles(
    terms: Sides<&Terms>,
    key: &[String],
    styles: Sides<&BTreeMap<String, Style>>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let styled: BTreeSet<&String> = styles.base.keys().chain(styles.head.keys()).collect();
    for name in styled {
        let field_key = [key, std::slice::from_ref(name)].concat();
        let own = styles.map(|styles| styles.get(name).copied());
        findings.extend(compare_style(terms, &field_key, own));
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
        part_types,
        only_part,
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

    if *only_part != base.only_part {
        let message = "the file is sent under another name";
        return vec![Finding::new(Kind::EncodingChanged, message)];
    }

    let body_key = [Place::Body.name().to_owned()];
    let field_key = |name: &String| vec![Place::Body.name().to_owned(), name.clone()];
    let mut findings = compare_field_styles(terms, &body_key, Sides::new(&base.styles, styles));
    let typed: BTreeSet<&String> = base.part_types.keys().chain(part_types.keys()).collect();
    for name in typed {
        let key = field_key(name);
        let is_in_both = terms
            .map(|terms| declared_path(terms, &key))
            .both()
            .is_some();
        let types = bodies.map(|body| body.part_types.get(name).map(|it| essence(it)));
        let keeps_kind = base.file_fields.contains(name) == file_fields.contains(name);
        if is_in_both && keeps_kind && types.differ() {
            let message = format!("the part `{name}` is sent with another media type");
            findings.push(Finding::new(Kind::EncodingChanged, message).about(("type", key)));
        }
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
    let message = if was.unescaped != now.unescaped {
        format!("slashes or other reserved characters in `{name}` are encoded another way")
    } else if was.layout == now.layout {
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
    unescaped: Unescaped,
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
        let style = style.unwrap_or(Style::FORM);
        let has_text = types.intersects(Types::STRING | Types::ARRAY | Types::OBJECT);
        Writing {
            layout: Layout::of(style, types),
            unescaped: if has_text {
                style.unescaped
            } else {
                Unescaped::Nothing
            },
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
