//! How each input is named and written into the request, in two releases.

use std::collections::{BTreeMap, BTreeSet};

use super::change::Finding;
use super::kind::Kind;
use super::pair::Sides;
use super::request::{InputKey, argument_key, declared_path};
use crate::contract::{Argument, BodyFormat, Terms};
use crate::openapi::{Place, Style, StyleName};
use crate::schema::Types;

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
    if *place != Place::Body {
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

/// A media type without its parameters, such as `charset`.
fn essence(media_type: &str) -> String {
    let name = media_type.split(';').next().unwrap_or_default();
    name.trim().to_ascii_lowercase()
}

fn compare_style(
    terms: Sides<&Terms>,
    key: &InputKey,
    styles: Sides<Option<Style>>,
) -> Option<Finding> {
    if !styles.differ() {
        return None;
    }
    let paths = terms.map(|terms| declared_path(terms, key)).both()?;
    let was = Writing::of(terms.base, &paths.base, styles.base);
    let now = Writing::of(terms.head, &paths.head, styles.head);
    if was == now {
        return None;
    }
    let name = paths.head.join(".");
    let message = format!("`{name}` has another `style` or `explode`");
    Some(Finding::new(Kind::EncodingChanged, message).about(key))
}

/// What a style comes to for the values that an input can have.
#[derive(PartialEq, Eq)]
enum Writing {
    /// A single value as it is, which most styles write alike.
    Bare,
    /// A single value with a mark of the style, as in `.5` or `;id=5`.
    Marked(StyleName),
    Compound(Style),
    /// A form field with no style, which goes as JSON if it is an object.
    Unstyled,
}

impl Writing {
    fn of(terms: &Terms, path: &[String], style: Option<Style>) -> Writing {
        let schema = &terms.arguments.schema;
        let types = schema.definitions.possible_at(&schema.root, path).types;
        if style.is_none() && types.contains(Types::OBJECT) {
            return Writing::Unstyled;
        }
        let style = style.unwrap_or(Style::FORM);
        if types.intersects(Types::ARRAY | Types::OBJECT) {
            return Writing::Compound(style);
        }
        match style.name {
            StyleName::Label | StyleName::Matrix | StyleName::Json => Writing::Marked(style.name),
            StyleName::Simple
            | StyleName::Form
            | StyleName::SpaceDelimited
            | StyleName::PipeDelimited
            | StyleName::TabDelimited
            | StyleName::DeepObject => Writing::Bare,
        }
    }
}
