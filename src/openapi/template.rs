//! Path templates such as `/orders/{id}`.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a str),
    Placeholder(&'a str),
}

#[derive(Clone, Copy)]
pub struct Template<'a>(pub &'a str);

impl<'a> Template<'a> {
    pub fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let placeholder = rest
                .split_once('{')
                .and_then(|(before, after)| Some((before, after.split_once('}')?)));
            let (piece, tail) = match placeholder {
                _ if rest.is_empty() => return None,
                Some(("", (name, tail))) => (Piece::Placeholder(name), tail),
                Some((before, _)) => (Piece::Literal(before), &rest[before.len()..]),
                None => (Piece::Literal(rest), ""),
            };
            rest = tail;
            Some(piece)
        })
    }

    pub fn placeholders(self) -> impl Iterator<Item = &'a str> {
        self.pieces().filter_map(|piece| {
            if let Piece::Placeholder(name) = piece {
                Some(name)
            } else {
                None
            }
        })
    }

    /// The text with each placeholder replaced.
    pub fn fill(self, mut value_of: impl FnMut(&'a str) -> String) -> String {
        self.pieces()
            .fold(String::new(), |text, piece| match piece {
                Piece::Literal(literal) => text + literal,
                Piece::Placeholder(name) => text + &value_of(name),
            })
    }

    /// The same for templates that differ only in the names of their placeholders.
    pub fn shape(self) -> String {
        self.fill(|_| "{}".to_owned())
    }

    /// The segments of the path proper. Some specs put a query or a fragment in a path's key.
    pub fn segments(self) -> impl Iterator<Item = Template<'a>> {
        self.0
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .split('/')
            .filter(|segment| !segment.is_empty())
            .map(Template)
    }

    /// Whether a server could read `text` as this segment. Many ignore case, and they decode `%20`.
    pub fn could_match(self, text: &str) -> bool {
        let plain = |text: &str| {
            crate::text::fold_case(&percent_encoding::percent_decode_str(text).decode_utf8_lossy())
        };
        let text = plain(text);
        let pieces: Vec<Piece<'a>> = self.pieces().collect();
        let (mut rest, mut is_anchored) = (text.as_str(), true);
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Literal(literal) = piece else {
                is_anchored = false;
                continue;
            };
            let literal = plain(literal);
            let after = match (is_anchored, index + 1 == pieces.len()) {
                (true, _) => rest.strip_prefix(&literal),
                (false, true) => rest.ends_with(&literal).then_some(""),
                (false, false) => rest.split_once(&literal).map(|(_, after)| after),
            };
            let Some(after) = after else { return false };
            (rest, is_anchored) = (after, true);
        }
        rest.is_empty() || !is_anchored
    }

    /// How many characters are fixed; the more, the sooner a router picks this segment.
    pub fn fixed_length(self) -> usize {
        self.pieces()
            .map(|piece| {
                if let Piece::Literal(literal) = piece {
                    literal.len()
                } else {
                    0
                }
            })
            .sum()
    }
}
