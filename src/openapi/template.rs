//! Path templates such as `/orders/{id}`.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::text;

/// Fixed text, or the name between a pair of braces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a str),
    Placeholder(&'a str),
}

/// Text with `{name}` placeholders: a path, one of its segments, or a server's URL.
#[derive(Clone, Copy)]
pub struct Template<'a>(pub &'a str);

/// What a path has between a pair of braces: `id`, `proxy+` or `name=shelves/*`.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    written: &'a str,
    pub name: &'a str,
    /// The segments that a value is made of, where `*` is any one and `**` is one or more. None
    /// for an ordinary value.
    pub segments: Option<&'a str>,
}

impl<'a> Variable<'a> {
    pub fn of(written: &'a str) -> Variable<'a> {
        let mut variable = Variable {
            written,
            name: written,
            segments: None,
        };
        if let Some((name, segments)) = written.split_once('=') {
            variable.name = name;
            variable.segments = Some(segments).filter(|it| !matches!(*it, "*" | ""));
        } else if let Some(name) = written.strip_suffix('+') {
            variable.name = name;
            variable.segments = Some("**");
        }
        variable
    }

    /// Some generators name the parameter `proxy`, and some `proxy+`.
    pub fn is_filled_by(self, parameter: &str) -> bool {
        parameter == self.name || parameter == self.written
    }

    /// As a template in which no placeholder has a slash: `shelves/{name}`.
    fn expanded(self) -> String {
        let name = self.name;
        let mut parts = Vec::new();
        for segment in self.segments.unwrap_or("*").split('/') {
            parts.push(match segment {
                "*" => format!("{{{name}}}"),
                "**" => format!("{{{name}+}}"),
                fixed => fixed.to_owned(),
            });
        }
        parts.join("/")
    }
}

impl<'a> Template<'a> {
    pub fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let (piece, tail) = first_piece(rest);
            rest = tail;
            Some(piece)
        })
    }

    pub fn placeholders(self) -> impl Iterator<Item = &'a str> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name),
            Piece::Literal(_) => None,
        })
    }

    /// The text with each placeholder replaced.
    pub fn fill(self, mut value_of: impl FnMut(&'a str) -> String) -> String {
        let mut text = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Literal(literal) => text.push_str(literal),
                Piece::Placeholder(name) => text.push_str(&value_of(name)),
            }
        }
        text
    }

    /// The path with `{name=shelves/*}` written out as `shelves/{name}`.
    pub fn expanded(self) -> Cow<'a, str> {
        if !self.0.contains('=') {
            return self.0.into();
        }
        self.fill(|written| Variable::of(written).expanded()).into()
    }

    /// The same for templates that differ only in the names of their placeholders.
    pub fn shape(self) -> String {
        Template(&self.expanded()).fill(|_| "{}".to_owned())
    }

    /// The shape, with `{+}` where one or more segments may stand.
    pub fn marked_shape(self) -> String {
        Template(&self.expanded()).fill(|written| match Variable::of(written).segments {
            Some(_) => "{+}".to_owned(),
            None => "{}".to_owned(),
        })
    }

    /// Whether it has a placeholder such as `{proxy+}` or `{name=shelves/*}`.
    pub fn has_slashed_placeholder(self) -> bool {
        let mut variables = self.placeholders().map(Variable::of);
        variables.any(|variable| variable.segments.is_some())
    }

    /// The segments of the path proper. Some specs put a query or a fragment in a path's key.
    pub fn segments(self) -> impl Iterator<Item = Template<'a>> {
        let path = self.0.split(['?', '#']).next().unwrap_or_default();
        let last_closing = path.rfind('}').unwrap_or_default();
        let mut offset = 0;
        let mut is_in_braces = false;
        let ends_segment = move |character: char| {
            if character == '{' || character == '}' {
                is_in_braces = character == '{' && offset < last_closing;
            }
            offset += character.len_utf8();
            character == '/' && !is_in_braces
        };
        path.split(ends_segment)
            .filter(|segment| !segment.is_empty())
            .map(Template)
    }

    /// Whether a server could read `text` as this segment.
    pub fn could_match(self, text: &str) -> bool {
        let text = as_routed(text);
        let mut rest = text.as_str();
        let mut follows_placeholder = false;
        let mut pieces = self.pieces().peekable();
        while let Some(piece) = pieces.next() {
            let Piece::Literal(literal) = piece else {
                follows_placeholder = true;
                continue;
            };

            let literal = as_routed(literal);
            let after = if !follows_placeholder {
                rest.strip_prefix(&literal)
            } else if pieces.peek().is_some() {
                rest.split_once(&literal).map(|(_, after)| after)
            } else {
                return rest.ends_with(&literal);
            };
            let Some(after) = after else {
                return false;
            };
            rest = after;
            follows_placeholder = false;
        }
        rest.is_empty() || follows_placeholder
    }

    /// The text as a router compares it; none if it has a placeholder.
    pub fn as_routed(self) -> Option<String> {
        match self.placeholders().next() {
            Some(_) => None,
            None => Some(as_routed(self.0)),
        }
    }

    /// How many characters are fixed; the more, the sooner a router picks this segment.
    pub fn fixed_length(self) -> usize {
        let mut length = 0;
        for piece in self.pieces() {
            if let Piece::Literal(literal) = piece {
                length += literal.len();
            }
        }
        length
    }
}

/// The first piece of a template, and the text after it. A brace that is never closed is literal.
fn first_piece(text: &str) -> (Piece<'_>, &str) {
    if let Some((before, after)) = text.split_once('{')
        && let Some((name, tail)) = after.split_once('}')
    {
        if before.is_empty() {
            return (Piece::Placeholder(name), tail);
        }
        return (Piece::Literal(before), &text[before.len()..]);
    }
    (Piece::Literal(text), "")
}

/// Text as a router compares it: they decode `%20`, and many ignore case.
fn as_routed(text: &str) -> String {
    text::fold_case(&percent_decode_str(text).decode_utf8_lossy())
}
