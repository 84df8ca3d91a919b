//! YAML 1.2 events into the tree builder. An alias becomes a link, never a copy.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, Tag};

use super::ahead;
use super::builder::Builder;
use super::hint::hint;
use super::node::Kind;
use super::tree::{MAX_DEPTH, NodeId, Syntax};
use crate::diagnostic::{Failure, Location, Result, SourceFile};
use crate::value;

/// How many nodes aliases may add to one file. Every 64 bytes of a scalar count as one more node.
const MAX_ALIAS_EXPANSION: usize = 2_000_000;

/// What a node would come to with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    id: NodeId,
    weight: usize,
    height: usize,
}

/// The part of a parser event that a tree needs. It is far smaller, which counts when it changes threads.
enum Token<'a> {
    Scalar {
        text: Cow<'a, str>,
        is_plain: bool,
        tag: Option<Box<Tag>>,
    },
    Open(Kind),
    Close,
    Alias,
    Invalid(Box<ScanError>),
}

/// With its anchor and its span.
fn token<'a>(
    event: Result<(Event<'a>, Span), ScanError>,
) -> Option<(Token<'a>, usize, Range<usize>)> {
    let (event, span) = match event {
        Ok(event) => event,
        Err(error) => return Some((Token::Invalid(Box::new(error)), 0, 0..0)),
    };
    let (token, anchor) = match event {
        Event::Scalar {
            value,
            style,
            anchor_id,
            tag,
            ..
        } => {
            let (is_plain, tag) = (
                matches!(style, ScalarStyle::Plain { .. }),
                tag.map(|tag| Box::new(tag.into_owned())),
            );
            (
                Token::Scalar {
                    text: value,
                    is_plain,
                    tag,
                },
                anchor_id,
            )
        }
        Event::MappingStart { anchor_id, .. } => (Token::Open(Kind::Object), anchor_id),
        Event::SequenceStart { anchor_id, .. } => (Token::Open(Kind::Array), anchor_id),
        Event::MappingEnd { .. } | Event::SequenceEnd { .. } => (Token::Close, 0),
        Event::Alias { anchor_id, .. } => (Token::Alias, anchor_id),
        _ => return None,
    };
    Some((token, anchor, span.byte_range().unwrap_or_default()))
}

struct Reader<'a, 'b> {
    text: &'a str,
    builder: &'a mut Builder<'b>,
    anchors: HashMap<usize, Extent>,
    /// Each open container and its anchor.
    open: Vec<(Extent, usize)>,
    expansion: usize,
    has_content: bool,
}

pub(super) fn read(source: &Arc<SourceFile>, builder: &mut Builder<'_>) -> Result<()> {
    let text = source.text.as_str();
    let mut reader = Reader {
        text,
        builder,
        anchors: HashMap::default(),
        open: Vec::new(),
        expansion: 0,
        has_content: false,
    };
    let mut tokens = Parser::new_from_str(text).filter_map(token);
    ahead::feed(
        text.len(),
        &mut tokens,
        |(token, anchor, span)| match token {
            Token::Scalar {
                text,
                is_plain,
                tag,
            } => reader.scalar(&text, is_plain, tag.as_deref(), anchor, span),
            Token::Open(kind) => reader.open(kind, anchor, span.start),
            Token::Close => reader.close(span.end),
            Token::Alias => reader.alias(anchor, span),
            Token::Invalid(error) => Err(match error.marker().byte_offset() {
                Some(offset) if error.info().contains("recursion limit") => {
                    reader.builder.too_deep(offset)
                }
                _ => syntax_error(source, &error),
            }),
        },
    )
}

impl Reader<'_, '_> {
    fn refuse_second_document(&mut self, offset: usize) -> Result<()> {
        if self.open.is_empty() && std::mem::replace(&mut self.has_content, true) {
            return Err(self.builder.fail(
                offset,
                "the file holds more than one YAML document",
                "put each document in a file of its own",
            ));
        }
        Ok(())
    }

    fn finish(&mut self, extent: Extent, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, extent);
        }
        if let Some((parent, _)) = self.open.last_mut() {
            parent.weight += extent.weight;
            parent.height = parent.height.max(extent.height + 1);
        }
    }

    fn scalar(
        &mut self,
        text: &str,
        is_plain: bool,
        tag: Option<&Tag>,
        anchor: usize,
        span: Range<usize>,
    ) -> Result<()> {
        if self.open.is_empty() && is_plain && matches!(text, "" | "~") {
            return Ok(());
        }
        self.refuse_second_document(span.start)?;
        let verbatim = |text: &str| {
            let start = span.start + usize::from(!is_plain);
            (self.text.get(start..start + text.len()) == Some(text)).then_some(start)
        };
        let id = if self.builder.expects_key() {
            self.builder
                .key(span.clone(), text, verbatim(text), is_plain && text == "<<")
        } else {
            let (kind, text) = match tag.map(|tag| (tag, tag.core_suffix())) {
                Some((_, Some("int" | "float" | "bool" | "null"))) => resolve(text),
                Some((tag, None))
                    if tag.is_custom()
                        && tag.original() != "!"
                        && !tag.original().starts_with("!!") =>
                {
                    (
                        Kind::Foreign,
                        format!("{} {text}", tag.original())
                            .trim()
                            .to_owned()
                            .into(),
                    )
                }
                None if is_plain => resolve(text),
                _ => (Kind::String, text.into()),
            };
            self.builder
                .scalar(kind, span.clone(), &text, verbatim(&text))
        };
        self.finish(
            Extent {
                id,
                weight: 1 + text.len() / 64,
                height: 0,
            },
            anchor,
        );
        Ok(())
    }

    fn compound_key(&self, offset: usize) -> Failure {
        self.builder.fail(
            offset,
            "a key is a mapping or a list",
            "quote it: unquoted text that starts with `{` or `[` is not text",
        )
    }

    fn open(&mut self, kind: Kind, anchor: usize, offset: usize) -> Result<()> {
        self.refuse_second_document(offset)?;
        if self.builder.expects_key() {
            return Err(self.compound_key(offset));
        }
        let id = self.builder.open(kind, offset)?;
        self.open.push((
            Extent {
                id,
                weight: 1,
                height: 1,
            },
            anchor,
        ));
        Ok(())
    }

    fn close(&mut self, offset: usize) -> Result<()> {
        self.builder.close(offset)?;
        if let Some((extent, anchor)) = self.open.pop() {
            self.finish(extent, anchor);
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<()> {
        let Some(&extent) = self.anchors.get(&anchor) else {
            return Err(self.builder.fail(
                span.start,
                "an alias is inside its own anchor",
                "use `$ref` for recursion",
            ));
        };
        self.expansion += extent.weight;
        if self.expansion > MAX_ALIAS_EXPANSION {
            let message = format!("aliases expand past the limit of {MAX_ALIAS_EXPANSION} nodes");
            return Err(self.builder.fail(
                span.start,
                message,
                "share large parts with `$ref` instead",
            ));
        }
        if self.builder.depth() + extent.height > MAX_DEPTH {
            return Err(self.builder.too_deep(span.start));
        }
        if self.builder.expects_key() {
            let text = self
                .builder
                .text_of(extent.id)
                .ok_or_else(|| self.compound_key(span.start))?;
            self.builder.key(span, &text, None, false);
        } else {
            self.builder.link(extent.id);
        }
        self.finish(extent, 0);
        Ok(())
    }
}

/// The core schema's reading of a plain scalar, with numbers respelt as JSON.
fn resolve(text: &str) -> (Kind, Cow<'_, str>) {
    let kind = match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Kind::Bool,
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) => {
            Kind::String
        }
        _ if matches!(
            text.trim_start_matches(['-', '+']),
            ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN"
        ) =>
        {
            Kind::Foreign
        }
        _ => {
            return json_number(text).map_or((Kind::String, text.into()), |number| {
                (Kind::Number, number.into())
            });
        }
    };
    (kind, text.into())
}

fn json_number(text: &str) -> Option<String> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text
            .strip_prefix(prefix)
            .filter(|digits| !digits.starts_with('+'))
        {
            return u128::from_str_radix(digits, radix)
                .ok()
                .map(|number| number.to_string());
        }
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_decimal = whole.len() + fraction.len() > 0
        && whole
            .bytes()
            .chain(fraction.bytes())
            .all(|byte| byte.is_ascii_digit());
    // An unquoted hash such as 123e45678 is no usable number, and stays text.
    if !is_decimal || !value::is_tractable(unsigned) {
        return None;
    }
    let whole = Some(whole.trim_start_matches('0'))
        .filter(|digits| !digits.is_empty())
        .unwrap_or("0");
    Some(format!(
        "{sign}{whole}{}{fraction}{exponent}",
        if fraction.is_empty() { "" } else { "." }
    ))
}

fn syntax_error(source: &Arc<SourceFile>, error: &ScanError) -> Failure {
    let location = Location::offset(source, error.marker().byte_offset().unwrap_or(0));
    let help = hint(&location, Syntax::Yaml);
    Failure::at(location, format!("invalid YAML: {}", error.info()), help)
}
