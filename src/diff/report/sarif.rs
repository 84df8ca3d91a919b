//! A diff for a code scanner.

use super::excerpt;
use crate::diff::change::{Change, Diff};
use crate::diff::entries::Entry;
use crate::diff::kind::{Effect, Kind};
use crate::diff::sides::Sides;
use crate::policy::FailOn;
use crate::sarif::{self, Run, SarifResult, SarifRule};
use crate::text;

impl Diff {
    pub fn sarif(&self) -> String {
        let mut rules: Vec<SarifRule<'_>> = Vec::new();
        for &kind in Kind::ALL {
            rules.push(SarifRule {
                id: kind.id(),
                summary: kind.summary(),
                explanation: kind.summary(),
                level: level(kind),
            });
        }

        let mut results: Vec<SarifResult<'_>> = Vec::new();
        for entry in self.entries() {
            results.extend(result(&entry, self.fail_on));
        }
        sarif::log(&rules, &results, Run::Complete)
    }
}

fn level(kind: Kind) -> &'static str {
    match kind.effect() {
        Effect::Widened => "error",
        Effect::Narrowed | Effect::Neutral => "note",
    }
}

/// A widening that passes the bar is a warning. `never` only lets a job go on to upload the log.
fn level_under(change: &Change, fail_on: FailOn) -> &'static str {
    if change.is_accepted || change.kind.effect() != Effect::Widened {
        "note"
    } else if fail_on == FailOn::Never || change.fails(fail_on) {
        "error"
    } else {
        "warning"
    }
}

/// None for a change with no place in a file, which a scanner could not show.
fn result<'a>(entry: &Entry<'a>, fail_on: FailOn) -> Option<SarifResult<'a>> {
    let change = entry.change;
    let mut message = entry.message();
    if entry.is_move() {
        message = format!("{}: {message}", text::count(entry.tools().len(), "tool"));
    } else if let Some(tool) = &change.tool {
        message = format!("`{tool}`: {message}");
    }
    if let Some(witness) = entry.witness() {
        message += &format!("; {witness}");
    }
    if let Some(rewording) = &change.rewording {
        let texts = excerpt::of(rewording).map(Option::unwrap_or_default);
        let Sides { base, head } = texts.as_ref().map(|it| text::clip(it, 1000));
        message += &format!(" from `{base}` to `{head}`");
    }
    let routes = entry.routes();
    if !routes.is_empty() {
        message += &format!("; on {}", text::list(routes));
    }
    if let Some(severity) = change.severity {
        message += &format!(" ({} severity)", severity.name());
    }

    Some(SarifResult {
        rule: change.kind.id(),
        level: level_under(change, fail_on),
        message,
        location: change.location.as_ref()?,
        fingerprint: change.id.clone(),
    })
}
