//! A diff for a code scanner.

use super::summary::{self, EFFECTS, Entry};
use crate::diff::change::Diff;
use crate::diff::kind::{Effect, Kind};
use crate::sarif::{self, Run, SarifResult, SarifRule};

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
        for effect in EFFECTS {
            for entry in summary::entries(self, effect) {
                results.extend(result(&entry));
            }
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

/// None for a change with no place in a file, which a scanner could not show.
fn result<'a>(entry: &Entry<'a>) -> Option<SarifResult<'a>> {
    let change = entry.change;
    let mut message = entry.message();
    if let Some(tool) = &change.tool {
        message = format!("`{tool}`: {message}");
    }
    if let Some(witness) = entry.witness() {
        message += &format!("; {witness}");
    }
    message += &format!("; on {}", entry.route_names());

    let level = if change.is_accepted {
        "note"
    } else {
        level(change.kind)
    };
    Some(SarifResult {
        rule: change.kind.id(),
        level,
        message,
        location: change.location.as_ref()?,
        fingerprint: change.id.clone(),
    })
}
