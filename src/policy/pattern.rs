//! Scope patterns. Each means the same in every mode, which only says what may be written.

use globset::{Glob, GlobMatcher};
use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::acc;
use crate::diagnostic::{Failure, Location, Result};

const MAX_GLOB_LENGTH: usize = 1000;

/// The forms of pattern that a project may write. Each mode also permits those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    JsonSchema,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Matching {
    Exact,
    #[default]
    Prefix,
    Glob,
}

impl Matching {
    fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone)]
enum Form {
    /// `order.read`
    Exact,
    /// `order.*`, `order:*` or `*`
    Prefix,
    /// `*.read` or `order.{read,list}`
    Glob(GlobMatcher),
}

impl Form {
    fn of(text: &str) -> Result<Form> {
        if acc::is_scope(text) {
            return Ok(Form::Exact);
        }
        if is_prefix(text) {
            return Ok(Form::Prefix);
        }

        let is_legal = |c: char| acc::is_scope_character(c) || "*?{},[]!".contains(c);
        if !text.contains(['*', '?', '{', '[']) || !text.chars().all(is_legal) {
            return Err(Failure::new(
                format!("`{text}` can match no scope"),
                "write one scope per entry, such as `order.read` or `order.*`",
            ));
        }
        // `!order.*` looks like an exclusion, and is none.
        if text.len() <= MAX_GLOB_LENGTH
            && !text.starts_with('!')
            && let Ok(glob) = Glob::new(text)
        {
            return Ok(Form::Glob(glob.compile_matcher()));
        }
        Err(Failure::new(
            format!("`{text}` is not a glob"),
            "close each `{` and `[`; to exclude a scope, use `deny`",
        ))
    }

    /// The first mode that permits this form.
    fn mode(&self) -> Matching {
        match self {
            Form::Exact => Matching::Exact,
            Form::Prefix => Matching::Prefix,
            Form::Glob(_) => Matching::Glob,
        }
    }
}

fn is_prefix(text: &str) -> bool {
    match text.strip_suffix('*') {
        Some("") => true,
        Some(stem) => stem.ends_with(['.', ':']) && acc::is_scope(stem),
        None => false,
    }
}

/// The failure for a pattern whose form only the mode `needed` permits.
fn not_permitted(text: &str, needed: Matching, matching: Matching) -> Failure {
    let mode = needed.name();
    let help = match text.strip_suffix('*') {
        // `order*` is probably meant as `order.*`.
        Some(stem) if needed == Matching::Glob && acc::is_scope(stem) => {
            format!("write `{stem}.*` for the scopes under `{stem}`, or set `matching: glob`")
        }
        _ => format!("list the scopes, or set `matching: {mode}` in the project file"),
    };
    let current = matching.name();
    let message = format!("`{text}` is not permitted under `matching: {current}`");
    Failure::new(message, help)
}

/// One item of `allow`, `deny` or a spec's `scopes`.
#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    /// None for one from the command line.
    pub location: Option<Location>,
    form: Form,
}

impl Pattern {
    pub fn parse(text: &str, matching: Matching, location: Option<Location>) -> Result<Pattern> {
        let placed = |failure: Failure| Failure {
            location: location.clone(),
            ..failure
        };
        let form = Form::of(text).map_err(placed)?;
        if form.mode() > matching {
            return Err(placed(not_permitted(text, form.mode(), matching)));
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
            Form::Prefix => scope.starts_with(self.text.trim_end_matches('*')),
            Form::Glob(glob) => glob.is_match(scope),
        }
    }

    /// Whether the pattern names no word at all, as `*` and `*.*` do.
    pub fn is_everything(&self) -> bool {
        !self.text.contains(|c: char| c.is_ascii_alphanumeric())
    }
}
