//! The places where a proof of inclusion fails.

/// One way in which a schema may accept more than another.
#[derive(Clone)]
pub struct Gap {
    /// The properties that lead to the value. `[]` stands for a list's items, and `*` for the
    /// keys that an object does not list.
    pub path: Vec<String>,
    pub keyword: &'static str,
    pub kind: GapKind,
}

/// What the looser schema lets through.
#[derive(Clone)]
pub enum GapKind {
    /// A property that the other schema does not have.
    Undeclared,
    /// A property that only the other schema constrains.
    Unchecked,
    /// Values in words, which complete "accepts", such as "repeated items".
    Accepts(String),
    /// A limit that is looser than the other schema's, or is `none`.
    Limit { own: String, other: String },
    /// Perhaps nothing, but the two differ in a way that reach does not reason about.
    Unproven,
}

impl Gap {
    pub(super) fn new(keyword: &'static str, kind: GapKind) -> Gap {
        Gap {
            path: Vec::new(),
            keyword,
            kind,
        }
    }

    pub(super) fn accepts(keyword: &'static str, what: impl Into<String>) -> Gap {
        Gap::new(keyword, GapKind::Accepts(what.into()))
    }

    pub(super) fn limit(keyword: &'static str, own: Option<String>, other: String) -> Gap {
        let own = own.unwrap_or_else(|| "none".to_owned());
        Gap::new(keyword, GapKind::Limit { own, other })
    }

    pub(super) fn unproven(keyword: &'static str) -> Gap {
        Gap::new(keyword, GapKind::Unproven)
    }

    /// A gap that was found in a part of a value, as a gap of that whole value.
    pub fn under(mut self, step: &str) -> Gap {
        self.path.insert(0, step.to_owned());
        self
    }

    /// Whether `reverse`, found with the two schemas swapped, comes from the same edit as this.
    ///
    /// A changed `pattern` cannot be proved in either direction, but should be reported once. An
    /// `enum` that gains one value and loses another is two changes.
    pub fn restates(&self, reverse: &Gap) -> bool {
        let shows_in_both_directions = match self.kind {
            GapKind::Undeclared | GapKind::Unchecked | GapKind::Unproven => true,
            GapKind::Accepts(_) | GapKind::Limit { .. } => false,
        };
        shows_in_both_directions && self.path == reverse.path && self.keyword == reverse.keyword
    }
}
