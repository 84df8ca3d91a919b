//! JSON tokens into the tree builder.

use std::ops::Range;
use std::sync::Arc;

use jiter::{Jiter, JiterError, Peek};

use super::ahead;
use super::builder::Builder;
use super::hint::hint;
use super::node::Kind;
use super::tree::Syntax;
use crate::diagnostic::{Failure, Location, Result, SourceFile};

enum Token {
    Open(Kind, u32),
    Close(u32),
    Key(Text),
    Scalar(Kind, Text),
    Invalid(Box<JiterError>),
}

struct Text {
    span: Range<u32>,
    /// For a string with escapes.
    decoded: Option<Box<str>>,
}

enum Expected {
    Value,
    FirstChild,
    NextChild,
    Nothing,
}

struct Tokens<'a> {
    text: &'a str,
    parser: Jiter<'a>,
    /// The kind of each open container.
    open: Vec<Kind>,
    expected: Expected,
}

pub(super) fn read(source: &Arc<SourceFile>, builder: &mut Builder<'_>) -> Result<()> {
    let text = source.text.as_str();
    if text.trim().is_empty() {
        return Ok(());
    }
    let mut tokens = Tokens {
        text,
        parser: Jiter::new(text.as_bytes()),
        open: Vec::new(),
        expected: Expected::Value,
    };
    ahead::feed(text.len(), &mut tokens, |token| {
        match token {
            Token::Open(kind, offset) => _ = builder.open(kind, offset as usize)?,
            Token::Close(offset) => builder.close(offset as usize)?,
            Token::Key(key) => {
                let (span, name, at) = key.read(text, Kind::String);
                builder.key(span, name, at, false);
            }
            Token::Scalar(kind, scalar) => {
                let (span, value, at) = scalar.read(text, kind);
                builder.scalar(kind, span, value, at);
            }
            Token::Invalid(error) => return Err(syntax_error(source, &error)),
        }
        Ok(())
    })
}

impl Text {
    /// The span, the text, and where that stands verbatim in `file`, if it does.
    #[inline]
    fn read<'a>(&'a self, file: &'a str, kind: Kind) -> (Range<usize>, &'a str, Option<usize>) {
        let (span, quote) = (
            self.span.start as usize..self.span.end as usize,
            usize::from(kind == Kind::String),
        );
        let inside = span.start + quote..span.end - quote;
        match &self.decoded {
            Some(decoded) => (span, decoded, None),
            None => (span, &file[inside.clone()], Some(inside.start)),
        }
    }
}

/// Where a string that jiter returned stands in `text`. One with escapes is in jiter's own buffer.
fn offset_in(text: &str, string: &str) -> Option<usize> {
    string
        .as_ptr()
        .addr()
        .checked_sub(text.as_ptr().addr())
        .filter(|offset| *offset < text.len())
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        self.advance().unwrap_or_else(|error| {
            self.expected = Expected::Nothing;
            Some(Token::Invalid(Box::new(error)))
        })
    }
}

impl Tokens<'_> {
    fn offset(&self) -> u32 {
        self.parser.current_index() as u32
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<Token>, JiterError> {
        let peek = match (
            std::mem::replace(&mut self.expected, Expected::NextChild),
            self.open.last(),
        ) {
            (Expected::Nothing, _) => return Ok(None),
            (Expected::Value, _) => Some(self.parser.peek()?),
            (_, None) => return self.parser.finish().map(|()| None),
            (expected, Some(Kind::Object)) => {
                match self.key(matches!(expected, Expected::FirstChild))? {
                    Some(key) => return Ok(Some(Token::Key(key))),
                    None => None,
                }
            }
            (Expected::FirstChild, _) => self.parser.known_array()?,
            (Expected::NextChild, _) => self.parser.array_step()?,
        };
        match peek {
            Some(peek) => self.value(peek).map(Some),
            None => Ok(self.open.pop().map(|_| Token::Close(self.offset()))),
        }
    }

    #[inline]
    fn key(&mut self, is_first: bool) -> Result<Option<Text>, JiterError> {
        let before = self.parser.current_index();
        let Some(key) = (if is_first {
            self.parser.known_object()
        } else {
            self.parser.next_key()
        })?
        else {
            return Ok(None);
        };
        self.expected = Expected::Value;
        if let Some(at) = offset_in(self.text, key) {
            return Ok(Some(Text {
                span: at as u32 - 1..(at + key.len() + 1) as u32,
                decoded: None,
            }));
        }
        let decoded = Some(key.into());
        let read = &self.text[before..self.parser.current_index()];
        let (first, last) = (read.find('"').unwrap_or(0), read.rfind('"').unwrap_or(0));
        Ok(Some(Text {
            span: (before + first) as u32..(before + last + 1) as u32,
            decoded,
        }))
    }

    #[inline]
    fn value(&mut self, peek: Peek) -> Result<Token, JiterError> {
        let start = self.offset();
        let (kind, decoded) = match peek {
            Peek::Object | Peek::Array => {
                let kind = if peek == Peek::Object {
                    Kind::Object
                } else {
                    Kind::Array
                };
                self.open.push(kind);
                self.expected = Expected::FirstChild;
                return Ok(Token::Open(kind, start));
            }
            Peek::String => {
                let string = self.parser.known_str()?;
                (
                    Kind::String,
                    offset_in(self.text, string)
                        .is_none()
                        .then(|| string.into()),
                )
            }
            Peek::Null => self.parser.known_null().map(|()| (Kind::Null, None))?,
            Peek::True | Peek::False => self.parser.known_bool(peek).map(|_| (Kind::Bool, None))?,
            _ => self
                .parser
                .known_number_bytes(peek)
                .map(|_| (Kind::Number, None))?,
        };
        Ok(Token::Scalar(
            kind,
            Text {
                span: start..self.offset(),
                decoded,
            },
        ))
    }
}

fn syntax_error(source: &Arc<SourceFile>, error: &JiterError) -> Failure {
    let location = Location::offset(source, error.index);
    let help = hint(&location, Syntax::Json);
    Failure::at(
        location,
        format!("invalid JSON: {}", error.error_type),
        help,
    )
}
