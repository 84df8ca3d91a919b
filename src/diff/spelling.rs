//! The text that a path input can put into a URL, as far as its schema proves.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde_json::Value;

use crate::contract::Arguments;
use crate::openapi::{Piece, StyleName, Template, scalar};
use crate::schema::{Domain, Types};
use crate::text;

/// What one segment of a tool's path can be in a call.
pub(super) enum Spelling {
    /// Nothing is proved.
    Any,
    /// One of these texts.
    Listed(Vec<String>),
    /// A number in this domain.
    Number(Box<Domain>),
    /// A string that matches a pattern.
    Pattern(AnchoredPattern),
    /// One of the others with fixed text around it, as in `{id}.json`. The text is in lower case.
    Framed {
        before: String,
        inner: Box<Spelling>,
        after: String,
    },
}

/// A pattern that is anchored at both ends, and matches only ASCII other than a slash or `%`.
///
/// A router reads such a string as itself, apart from its case.
pub(super) struct AnchoredPattern {
    in_any_case: Regex,
    /// Every character that a match can have, in lower case.
    alphabet: BTreeSet<char>,
}

impl Spelling {
    pub fn of(segment: Template<'_>, arguments: &Arguments) -> Spelling {
        use Piece::{Literal, Placeholder};

        let pieces: Vec<Piece<'_>> = segment.pieces().collect();
        let (before, name, after) = match *pieces.as_slice() {
            [Literal(text)] => return Spelling::Listed(vec![text.to_owned()]),
            [Placeholder(name)] => return of_input(name, arguments).unwrap_or(Spelling::Any),
            [Literal(before), Placeholder(name)] => (before, name, ""),
            [Placeholder(name), Literal(after)] => ("", name, after),
            [Literal(before), Placeholder(name), Literal(after)] => (before, name, after),
            _ => return Spelling::Any,
        };
        // A `%` in the fixed text could join with the value to encode another character.
        match of_input(name, arguments) {
            Some(inner) if !segment.0.contains('%') => Spelling::Framed {
                before: text::fold_case(before),
                inner: Box::new(inner),
                after: text::fold_case(after),
            },
            Some(_) | None => Spelling::Any,
        }
    }

    /// Whether a value can have a slash, and so stand for several segments.
    pub fn may_hold_slash(&self) -> bool {
        matches!(self, Spelling::Any)
    }

    /// Whether a server could read some value as this segment of another path.
    pub fn may_be(&self, segment: Template<'_>) -> bool {
        match (self, segment.as_routed()) {
            (Spelling::Any, _) => true,
            (Spelling::Listed(texts), _) => texts.iter().any(|text| segment.could_match(text)),

            (Spelling::Number(domain), Some(fixed)) => is_number_in(&fixed, domain),
            (Spelling::Number(_), None) => {
                fixed_characters(segment).all(|c| "-.0123456789".contains(c))
            }

            (Spelling::Pattern(pattern), Some(fixed)) => {
                pattern.in_any_case.is_match(fixed.as_bytes())
            }
            (Spelling::Pattern(pattern), None) => {
                fixed_characters(segment).all(|c| !c.is_ascii() || pattern.alphabet.contains(&c))
            }

            (
                Spelling::Framed {
                    before,
                    inner,
                    after,
                },
                Some(fixed),
            ) => {
                let unframed = fixed
                    .strip_prefix(before)
                    .and_then(|it| it.strip_suffix(after));
                unframed.is_some_and(|value| value.contains('%') || inner.may_be(Template(value)))
            }
            (Spelling::Framed { .. }, None) => true,
        }
    }
}

fn of_input(name: &str, arguments: &Arguments) -> Option<Spelling> {
    let argument = arguments.in_placeholder(name)?;
    if argument.style?.name != StyleName::Simple {
        return None;
    }
    let schema = arguments.schema_of(argument);
    let domain = arguments.definitions().possible_at(schema, &[]);
    // The decision refuses null in a path.
    let types = domain.types - Types::NULL;
    if types.intersects(Types::ARRAY | Types::OBJECT) {
        return None;
    }

    if let Some(values) = &domain.values {
        let texts: Vec<String> = values.iter().map(scalar).collect();
        let has_slash = texts.iter().any(|text| text.contains(['/', '\\']));
        return (!has_slash).then_some(Spelling::Listed(texts));
    }
    if types == Types::BOOLEAN {
        return Some(Spelling::Listed(vec!["true".into(), "false".into()]));
    }
    if Types::NUMBER.contains(types) {
        return Some(Spelling::Number(Box::new(domain)));
    }
    if types == Types::STRING {
        let parts = arguments.definitions().conjuncts(&[schema]).into_iter();
        let mut patterns = parts.filter_map(|part| part.get("pattern")?.as_str());
        return patterns
            .find_map(AnchoredPattern::new)
            .map(Spelling::Pattern);
    }
    None
}

fn is_number_in(text: &str, domain: &Domain) -> bool {
    match serde_json::from_str::<Value>(text) {
        Ok(number @ Value::Number(_)) => scalar(&number) == text && domain.admits(&number),
        _ => false,
    }
}

/// The characters of a segment outside its placeholders, as a router compares them.
fn fixed_characters(segment: Template<'_>) -> impl Iterator<Item = char> {
    let fixed = segment.fill(|_| String::new());
    let decoded = percent_decode_str(&fixed).decode_utf8_lossy();
    Vec::from_iter(decoded.to_ascii_lowercase().chars()).into_iter()
}

impl AnchoredPattern {
    fn new(pattern: &str) -> Option<AnchoredPattern> {
        let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
        let expression = parser.parse(pattern).ok()?;
        let properties = expression.properties();
        let is_anchored = properties.look_set_prefix().contains(Look::Start)
            && properties.look_set_suffix().contains(Look::End);
        // Flags, as in `(?-i)`, could undo the search in any case.
        if !is_anchored || pattern.replace("(?:", "").contains("(?") {
            return None;
        }

        let mut bytes = BTreeSet::new();
        gather_bytes(&expression, &mut bytes)?;
        let mut alphabet = BTreeSet::new();
        for byte in bytes {
            if !byte.is_ascii() || b"/\\%".contains(&byte) {
                return None;
            }
            alphabet.insert(char::from(byte.to_ascii_lowercase()));
        }
        // `\s` also matches spaces outside ASCII, which the search below would not.
        if alphabet.contains(&'\t') {
            return None;
        }

        let mut builder = RegexBuilder::new(pattern);
        let in_any_case = builder.unicode(false).case_insensitive(true).build().ok()?;
        Some(AnchoredPattern {
            in_any_case,
            alphabet,
        })
    }
}

/// Adds each byte that an expression can match; none if it has a class of Unicode characters.
fn gather_bytes(expression: &Hir, bytes: &mut BTreeSet<u8>) -> Option<()> {
    match expression.kind() {
        HirKind::Literal(literal) => bytes.extend(literal.0.iter()),
        HirKind::Class(class) => {
            let class = match class {
                Class::Bytes(class) => class.clone(),
                Class::Unicode(class) => class.to_byte_class()?,
            };
            for range in class.iter() {
                bytes.extend(range.start()..=range.end());
            }
        }
        other => {
            for inner in other.subs() {
                gather_bytes(inner, bytes)?;
            }
        }
    }
    Some(())
}
