//! JSON tokens into the tree builder.

use std::sync::Arc;

use jiter::{Jiter, JiterError, Peek};

use super::ahead;
use super::builder::{Builder, Scalar};
use super::hint::hint;
use super::slot::{Kind, Span};
use super::syntax::Syntax;
use crate::diagnostic::{Failure, Location, Result, SourceFile};

/// One step through a file. It is kept small, which counts when it changes threads.
enum Token {
    Open { kind: Kind, offset: u32 },
    Close { offset: u32 },
    Key(Text),
    Scalar(Kind, Text),
    Invalid(Box<JiterError>),
}

/// A key or a scalar as it was written.
struct Text {
    span: Span,
    /// For a string with escapes.
    decoded: Option<Box<str>>,
}

/// What comes next in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Value,
    FirstChild,
    NextChild,
    Nothing,
}

/// Turns jiter's calls, which must follow the file's shape, into a flat list of tokens.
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
            Token::Open { kind, offset } => _ = builder.open(kind, offset as usize)?,
            Token::Close { offset } => builder.close(offset as usize)?,
            Token::Key(key) => _ = builder.key(key.read(text, Kind::String)),
            Token::Scalar(kind, value) => _ = builder.scalar(kind, value.read(text, kind)),
            Token::Invalid(error) => return Err(syntax_error(source, &error)),
        }
        Ok(())
    })
}

impl Text {
    #[inline]
    fn read<'a>(&'a self, file: &'a str, kind: Kind) -> Scalar<'a> {
        let span = self.span.range();
        if let Some(decoded) = &self.decoded {
            return Scalar {
                span,
                text: decoded,
                verbatim_at: None,
            };
        }
        let quote = usize::from(kind == Kind::String);
        let start = span.start + quote;
        Scalar {
            text: &file[start..span.end - quote],
            verbatim_at: Some(start),
            span,
        }
    }
}

/// Where a string that jiter returned stands in `text`. One with escapes is in jiter's own buffer.
fn offset_in(text: &str, string: &str) -> Option<usize> {
    let offset = string.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
    (offset < text.len()).then_some(offset)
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
    fn offset(&self) -> usize {
        self.parser.current_index()
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<Token>, JiterError> {
        let expected = std::mem::replace(&mut self.expected, Expected::NextChild);
        match expected {
            Expected::Nothing => Ok(None),
            Expected::Value => {
                let peek = self.parser.peek()?;
                Ok(Some(self.value(peek)?))
            }
            Expected::FirstChild | Expected::NextChild => match self.open.last() {
                Some(Kind::Object) => Ok(Some(self.key_or_close(expected)?)),
                Some(_) => Ok(Some(self.item_or_close(expected)?)),
                None => {
                    self.parser.finish()?;
                    Ok(None)
                }
            },
        }
    }

    #[inline]
    fn close(&mut self) -> Token {
        self.open.pop();
        Token::Close {
            offset: self.offset() as u32,
        }
    }

    #[inline]
    fn item_or_close(&mut self, expected: Expected) -> Result<Token, JiterError> {
        let item = if expected == Expected::FirstChild {
            self.parser.known_array()?
        } else {
            self.parser.array_step()?
        };
        match item {
            Some(peek) => self.value(peek),
            None => Ok(self.close()),
        }
    }

    #[inline]
    fn key_or_close(&mut self, expected: Expected) -> Result<Token, JiterError> {
        let before = self.offset();
        let key = if expected == Expected::FirstChild {
            self.parser.known_object()?
        } else {
            self.parser.next_key()?
        };
        let Some(key) = key else {
            return Ok(self.close());
        };
        self.expected = Expected::Value;

        if let Some(at) = offset_in(self.text, key) {
            return Ok(Token::Key(Text {
                span: Span::of(at - 1..at + key.len() + 1),
                decoded: None,
            }));
        }

        // jiter has read from before the comma to past the colon. The key is the quoted part.
        let decoded = Some(key.into());
        let read = &self.text[before..self.offset()];
        let first_quote = before + read.find('"').unwrap_or(0);
        let last_quote = before + read.rfind('"').unwrap_or(0);
        Ok(Token::Key(Text {
            span: Span::of(first_quote..last_quote + 1),
            decoded,
        }))
    }

    #[inline]
    fn open(&mut self, kind: Kind) -> Token {
        self.open.push(kind);
        self.expected = Expected::FirstChild;
        let offset = self.offset() as u32;
        Token::Open { kind, offset }
    }

    #[inline(always)]
    fn value(&mut self, peek: Peek) -> Result<Token, JiterError> {
        let start = self.offset();
        let mut decoded: Option<Box<str>> = None;
        let kind = match peek {
            Peek::Object => return Ok(self.open(Kind::Object)),
            Peek::Array => return Ok(self.open(Kind::Array)),
            Peek::String => {
                let string = self.parser.known_str()?;
                if offset_in(self.text, string).is_none() {
                    decoded = Some(string.into());
                }
                Kind::String
            }
            Peek::Null => {
                self.parser.known_null()?;
                Kind::Null
            }
            Peek::True | Peek::False => {
                self.parser.known_bool(peek)?;
                Kind::Bool
            }
            _ => {
                self.parser.known_number_bytes(peek)?;
                Kind::Number
            }
        };
        let span = Span::of(start..self.offset());
        Ok(Token::Scalar(kind, Text { span, decoded }))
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
