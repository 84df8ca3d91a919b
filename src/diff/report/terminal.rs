//! A diff for a terminal or a CI log.

use super::summary::{self, EFFECTS, Entry, OnRoute};
use crate::diff::change::Diff;
use crate::text;

impl Diff {
    pub fn terminal(&self) -> String {
        let mut lines: Vec<String> = Vec::new();
        for effect in EFFECTS {
            for entry in summary::entries(self, effect) {
                lines.extend(describe(&entry));
                lines.push(String::new());
            }
        }
        let verdict = summary::verdict(self);
        lines.push(format!("{}. {}", verdict.headline, verdict.counts));

        lines.iter().map(|line| text::inert(line) + "\n").collect()
    }
}

fn describe(entry: &Entry<'_>) -> Vec<String> {
    let change = entry.change;
    let effect = summary::heading(change.kind.effect()).to_uppercase();
    let mut title = format!("{effect} {}", change.kind.id());
    if let Some(tool) = &change.tool
        && let Some(scope) = &change.scope
    {
        title += &format!(": {tool} ({scope})");
    }
    if change.is_accepted {
        title += " [accepted]";
    }

    let mut lines = vec![title, format!("  {}", entry.message())];
    if let Some(witness) = entry.witness() {
        lines.push(format!("  {witness}"));
    }

    let mut routes: Vec<String> = Vec::new();
    for OnRoute { route, change } in &entry.routes {
        routes.push(format!("{route} ({})", change.id));
    }
    lines.push(format!("  on {}", routes.join(", ")));
    lines
}
