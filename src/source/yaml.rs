//! YAML 1.2 events into the tree builder. An alias becomes a link, never a copy.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, Tag};

use super::ahead;
use super::builder::{Builder, Scalar};
use super::halves;
use super::hint::hint;
use super::scalar::Typed;
use super::slot::{Kind, NodeId};
use super::syntax::Syntax;
use super::tree::MAX_DEPTH;
use crate::diagnostic::{Failure, Location, Result, SourceFile};

/// How many nodes aliases may add to one file.
const MAX_ALIAS_EXPANSION: usize = 2_000_000;
/// So much of a scalar counts as one more node.
const BYTES_PER_NODE: usize = 64;

/// The parser's number for an anchor, such as `&name`.
type Anchor = usize;
const NO_ANCHOR: Anchor = 0;

/// The part of a parser's event that a tree needs. It is far smaller, which counts when it changes
/// threads.
struct Token<'a> {
    content: Content<'a>,
    /// The one that the node is given or, for an alias, the one that it names.
    anchor: Anchor,
    span: Range<usize>,
}

enum Content<'a> {
    Scalar(Written<'a>),
    Open(Kind),
    Close,
    Alias,
    Invalid(Box<ScanError>),
}

/// A scalar whose meaning has not been worked out yet.
struct Written<'a> {
    text: Cow<'a, str>,
    /// Whether it has no quotes, and is no block such as `|`.
    is_plain: bool,
    tag: Option<Box<Tag>>,
}

/// What a node would come to with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    id: NodeId,
    nodes: usize,
    height: usize,
}

/// A container whose end has not been read yet.
struct Open {
    extent: Extent,
    anchor: Anchor,
}

/// Hands tokens to the builder, and keeps aliases within their limits.
struct Reader<'a, 'b> {
    source: &'a Arc<SourceFile>,
    builder: &'a mut Builder<'b>,
    anchors: HashMap<Anchor, Extent>,
    open: Vec<Open>,
    /// The nodes that aliases have added so far.
    expansion: usize,
    has_document: bool,
}

pub(super) fn read(source: &Arc<SourceFile>, builder: &mut Builder<'_>) -> Result<()> {
    let mut reader = Reader::new(source, builder);
    let mut tokens = tokens(&source.text);
    ahead::feed(source.text.len(), &mut tokens, |token| reader.take(token))
}

/// Reads the two [`halves`] of a large file at once, which meet at `middle`.
///
/// None unless that surely gives what [`read`] would. The file must then be read again, as a whole.
pub(super) fn read_halves(
    source: &Arc<SourceFile>,
    builder: &mut Builder<'_>,
    middle: usize,
) -> Option<()> {
    let (first, second) = source.text.split_at(middle);
    let mut reader = Reader::new(source, builder);
    ahead::meanwhile(tokens(second), |later_tokens| {
        reader.take_first_half(first)?;

        // The second half opens a mapping of its own, and numbers its anchors afresh.
        let opening = later_tokens.next()?;
        if !matches!(opening.content, Content::Open(Kind::Object)) {
            return None;
        }
        reader.anchors.clear();
        for mut token in later_tokens {
            token.span = middle + token.span.start..middle + token.span.end;
            reader.take(token).ok()?;
        }
        Some(())
    })
}

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Send {
    Parser::new_from_str(text).filter_map(token)
}

/// None for an event that adds nothing to a tree, such as the start of a document.
fn token<'a>(event: Result<(Event<'a>, Span), ScanError>) -> Option<Token<'a>> {
    let (event, span) = match event {
        Ok(event) => event,
        Err(error) => {
            return Some(Token {
                content: Content::Invalid(Box::new(error)),
                anchor: NO_ANCHOR,
                span: 0..0,
            });
        }
    };
    let (content, anchor) = match event {
        Event::Scalar {
            value,
            style,
            anchor_id,
            tag,
            ..
        } => {
            let written = Written {
                text: value,
                is_plain: matches!(style, ScalarStyle::Plain { .. }),
                tag: tag.map(|tag| Box::new(tag.into_owned())),
            };
            (Content::Scalar(written), anchor_id)
        }
        Event::MappingStart { anchor_id, .. } => (Content::Open(Kind::Object), anchor_id),
        Event::SequenceStart { anchor_id, .. } => (Content::Open(Kind::Array), anchor_id),
        Event::MappingEnd { .. } | Event::SequenceEnd { .. } => (Content::Close, NO_ANCHOR),
        Event::Alias { anchor_id, .. } => (Content::Alias, anchor_id),
        _ => return None,
    };
    Some(Token {
        content,
        anchor,
        span: span.byte_range().unwrap_or_default(),
    })
}

impl Written<'_> {
    #[inline]
    fn typed(&self) -> Typed<'_> {
        match &self.tag {
            Some(tag) => Typed::tagged(&self.text, tag),
            None if self.is_plain => Typed::plain(&self.text),
            None => Typed::string(&self.text),
        }
    }
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(source: &'a Arc<SourceFile>, builder: &'a mut Builder<'b>) -> Reader<'a, 'b> {
        Reader {
            source,
            builder,
            anchors: HashMap::default(),
            open: Vec::new(),
            expansion: 0,
            has_document: false,
        }
    }

    /// Leaves the top mapping open. None unless a key at the margin after `text` would continue it.
    fn take_first_half(&mut self, text: &str) -> Option<()> {
        let mut tokens = tokens(text);
        let opening = tokens.next()?;
        let is_mapping = matches!(opening.content, Content::Open(Kind::Object));
        if !is_mapping || !halves::is_plain_preamble(text.get(..opening.span.start)?) {
            return None;
        }
        self.take(opening).ok()?;

        for token in tokens {
            if matches!(token.content, Content::Close) && self.open.len() == 1 {
                // A mapping that ends sooner was ended by `}`, `---` or `...`.
                return (token.span.end == text.len()).then_some(());
            }
            self.take(token).ok()?;
        }
        None
    }

    #[inline]
    fn take(&mut self, token: Token<'_>) -> Result<()> {
        match token.content {
            Content::Scalar(written) => self.scalar(&written, token.anchor, token.span),
            Content::Open(kind) => self.open(kind, token.anchor, token.span.start),
            Content::Close => self.close(token.span.end),
            Content::Alias => self.alias(token.anchor, token.span),
            Content::Invalid(error) => Err(self.syntax_error(&error)),
        }
    }

    fn scalar(&mut self, written: &Written<'_>, anchor: Anchor, span: Range<usize>) -> Result<()> {
        // An empty document, as after a last `---`, does not count as one.
        if self.open.is_empty() && written.is_plain && matches!(&*written.text, "" | "~") {
            return Ok(());
        }
        self.refuse_second_document(span.start)?;

        let is_key = self.builder.expects_key();
        let typed = if is_key {
            Typed::string(&written.text)
        } else {
            written.typed()
        };
        let after_quote = span.start + usize::from(!written.is_plain);
        let in_file = self.source.text.get(after_quote..);
        let is_verbatim = in_file.is_some_and(|rest| rest.starts_with(&*typed.text));
        let scalar = Scalar {
            span,
            text: &typed.text,
            verbatim_at: is_verbatim.then_some(after_quote),
        };

        let id = if !is_key {
            self.builder.scalar(typed.kind, scalar)
        } else if written.is_plain && scalar.text == "<<" {
            self.builder.merge_key(scalar)
        } else {
            self.builder.key(scalar)
        };
        let extent = Extent {
            id,
            nodes: 1 + written.text.len() / BYTES_PER_NODE,
            height: 0,
        };
        self.finish(extent, anchor);
        Ok(())
    }

    fn open(&mut self, kind: Kind, anchor: Anchor, offset: usize) -> Result<()> {
        self.refuse_second_document(offset)?;
        if self.builder.expects_key() {
            return Err(self.compound_key(offset));
        }
        let extent = Extent {
            id: self.builder.open(kind, offset)?,
            nodes: 1,
            height: 1,
        };
        self.open.push(Open { extent, anchor });
        Ok(())
    }

    fn close(&mut self, offset: usize) -> Result<()> {
        self.builder.close(offset)?;
        if let Some(open) = self.open.pop() {
            self.finish(open.extent, open.anchor);
        }
        Ok(())
    }

    fn alias(&mut self, anchor: Anchor, span: Range<usize>) -> Result<()> {
        let Some(&extent) = self.anchors.get(&anchor) else {
            return Err(self.builder.fail(
                span.start,
                "an alias is inside its own anchor",
                "use `$ref` for recursion",
            ));
        };
        self.expansion += extent.nodes;
        if self.expansion > MAX_ALIAS_EXPANSION {
            return Err(self.builder.fail(
                span.start,
                format!("aliases expand past the limit of {MAX_ALIAS_EXPANSION} nodes"),
                "share large parts with `$ref` instead",
            ));
        }
        if self.builder.depth() + extent.height > MAX_DEPTH {
            return Err(self.builder.too_deep(span.start));
        }

        if self.builder.expects_key() {
            let Some(text) = self.builder.text_of(extent.id) else {
                return Err(self.compound_key(span.start));
            };
            self.builder.key(Scalar {
                span,
                text: &text,
                verbatim_at: None,
            });
        } else {
            self.builder.link(extent.id);
        }
        self.finish(extent, NO_ANCHOR);
        Ok(())
    }

    /// Remembers a whole node under its anchor, and adds it to its container's extent.
    fn finish(&mut self, extent: Extent, anchor: Anchor) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, extent);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.extent.nodes += extent.nodes;
            parent.extent.height = parent.extent.height.max(extent.height + 1);
        }
    }

    fn refuse_second_document(&mut self, offset: usize) -> Result<()> {
        if !self.open.is_empty() {
            return Ok(());
        }
        if self.has_document {
            return Err(self.builder.fail(
                offset,
                "the file holds more than one YAML document",
                "put each document in a file of its own",
            ));
        }
        self.has_document = true;
        Ok(())
    }

    fn compound_key(&self, offset: usize) -> Failure {
        self.builder.fail(
            offset,
            "a key is a mapping or a list",
            "quote it: unquoted text that starts with `{` or `[` is not text",
        )
    }

    fn syntax_error(&self, error: &ScanError) -> Failure {
        let offset = error.marker().byte_offset().unwrap_or(0);
        if error.info().contains("recursion limit") {
            return self.builder.too_deep(offset);
        }
        let location = Location::offset(self.source, offset);
        let help = hint(&location, Syntax::Yaml);
        Failure::at(location, format!("invalid YAML: {}", error.info()), help)
    }
}
