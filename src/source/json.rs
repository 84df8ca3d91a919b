//! JSON tokens into the tree builder.

use std::sync::Arc;

use jiter::{Jiter, JiterError, Peek};

use super::builder::Builder;
use super::hint::hint;
use super::node::Kind;
use super::tree::Syntax;
use crate::diagnostic::{Failure, Location, Result, SourceFile};

pub(super) fn read(source: &Arc<SourceFile>, builder: &mut Builder<'_>) -> Result<()> {
    if source.text.trim().is_empty() {
        return Ok(());
    }
    let syntax = |error: JiterError| syntax_error(source, &error);
    let text = source.text.as_str();
    let mut tokens = Jiter::new(text.as_bytes());
    // For each open container, whether it is an object.
    let mut open: Vec<bool> = Vec::new();
    let mut peek = tokens.peek().map_err(syntax)?;
    loop {
        let start = tokens.current_index();
        let mut just_opened = matches!(peek, Peek::Object | Peek::Array);
        if just_opened {
            builder.open(if peek == Peek::Object { Kind::Object } else { Kind::Array }, start)?;
            open.push(peek == Peek::Object);
        } else {
            scalar(text, &mut tokens, peek, builder).map_err(syntax)?;
        }
        peek = loop {
            let next = match open.last() {
                None => return tokens.finish().map_err(syntax),
                Some(true) => member(text, &mut tokens, just_opened, builder),
                Some(false) if just_opened => tokens.known_array(),
                Some(false) => tokens.array_step(),
            };
            if let Some(next) = next.map_err(syntax)? {
                break next;
            }
            builder.close(tokens.current_index())?;
            open.pop();
            just_opened = false;
        };
    }
}

/// Where a string that jiter returned stands in `text`. One with escapes is in jiter's own buffer.
fn offset_in(text: &str, string: &str) -> Option<usize> {
    string.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|offset| *offset < text.len())
}

fn member(
    text: &str,
    tokens: &mut Jiter<'_>,
    is_first: bool,
    builder: &mut Builder<'_>,
) -> Result<Option<Peek>, JiterError> {
    let before = tokens.current_index();
    let Some(key) = (if is_first { tokens.known_object() } else { tokens.next_key() })? else { return Ok(None) };
    if let Some(at) = offset_in(text, key) {
        builder.key(at - 1..at + key.len() + 1, key, Some(at), false);
    } else {
        let key = key.to_owned();
        let read = &text[before..tokens.current_index()];
        let (first, last) = (read.find('"').unwrap_or(0), read.rfind('"').unwrap_or(0));
        builder.key(before + first..before + last + 1, &key, None, false);
    }
    tokens.peek().map(Some)
}

fn scalar(text: &str, tokens: &mut Jiter<'_>, peek: Peek, builder: &mut Builder<'_>) -> Result<(), JiterError> {
    let start = tokens.current_index();
    let kind = match peek {
        Peek::String => {
            let string = tokens.known_str()?;
            if let Some(at) = offset_in(text, string) {
                builder.scalar(Kind::String, start..at + string.len() + 1, string, Some(at));
            } else {
                let string = string.to_owned();
                builder.scalar(Kind::String, start..tokens.current_index(), &string, None);
            }
            return Ok(());
        }
        Peek::Null => tokens.known_null().map(|()| Kind::Null)?,
        Peek::True | Peek::False => tokens.known_bool(peek).map(|_| Kind::Bool)?,
        _ => tokens.known_number_bytes(peek).map(|_| Kind::Number)?,
    };
    let span = start..tokens.current_index();
    builder.scalar(kind, span.clone(), &text[span], Some(start));
    Ok(())
}

fn syntax_error(source: &Arc<SourceFile>, error: &JiterError) -> Failure {
    let location = Location::offset(source, error.index);
    let help = hint(&location, Syntax::Json);
    Failure::at(location, format!("invalid JSON: {}", error.error_type), help)
}
