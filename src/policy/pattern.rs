//! Scope patterns. A pattern means the same in every mode; the mode only says which forms may be written.

use globset::{Glob, GlobMatcher};
use schemars::JsonSchema;
use serde::Serialize;

use crate::acc;
use crate::diagnostic::{Failure, Location, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    Exact,
    #[default]
    Prefix,
    Glob,
}

impl Matching {
    pub const NAMED: [(&str, Matching); 3] = [
        ("exact", Matching::Exact),
        ("prefix", Matching::Prefix),
        ("glob", Matching::Glob),
    ];
}

#[derive(Clone)]
enum Form {
    Exact,
    /// The text without its final `*`.
    Prefix,
    Glob(GlobMatcher),
}

#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    pub location: Option<Location>,
    form: Form,
}

impl Pattern {
    pub fn parse(text: &str, matching: Matching, location: Option<Location>) -> Result<Pattern> {
        let fail = |message: String, help: String| Failure {
            message,
            help,
            location: location.clone(),
        };
        let stem = text.strip_suffix('*');
        let (needs, form) = if acc::is_scope(text) {
            (Matching::Exact, Form::Exact)
        } else if stem.is_some_and(|stem| {
            stem.is_empty() || (stem.ends_with(['.', ':']) && acc::is_scope(stem))
        }) {
            (Matching::Prefix, Form::Prefix)
        } else if text.contains(['*', '?', '{', '['])
            && text
                .chars()
                .all(|c| acc::is_scope_character(c) || "*?{},[]!".contains(c))
        {
            let is_modest = text.len() <= 1000 && !text.starts_with('!');
            let glob = Glob::new(text).ok().filter(|_| is_modest);
            let glob = glob.ok_or_else(|| {
                fail(
                    format!("`{text}` is not a glob"),
                    "close each `{` and `[`; to exclude a scope, use `deny`".to_owned(),
                )
            })?;
            (Matching::Glob, Form::Glob(glob.compile_matcher()))
        } else {
            let help = "write one scope per entry, such as `order.read` or `order.*`".to_owned();
            return Err(fail(format!("`{text}` can match no scope"), help));
        };
        if needs > matching {
            let mode = Matching::NAMED[needs as usize].0;
            let help = match stem.filter(|stem| acc::is_scope(stem) && needs == Matching::Glob) {
                Some(stem) => format!(
                    "write `{stem}.*` for the scopes under `{stem}`, or set `matching: glob`"
                ),
                None => format!("list the scopes, or set `matching: {mode}` in the project file"),
            };
            return Err(fail(
                format!(
                    "`{text}` is not permitted under `matching: {}`",
                    Matching::NAMED[matching as usize].0
                ),
                help,
            ));
        }
        Ok(Pattern {
            text: text.to_owned(),
            location,
            form,
        })
    }

    pub fn matches(&self, scope: &str) -> bool {
        match &self.form {
            Form::Exact => scope == self.text,
            Form::Prefix => scope.starts_with(&self.text[..self.text.len() - 1]),
            Form::Glob(glob) => glob.is_match(scope),
        }
    }

    /// Whether the pattern names no word at all, as `*` and `*.*` do.
    pub fn is_everything(&self) -> bool {
        !self.text.contains(|c: char| c.is_ascii_alphanumeric())
    }
}
