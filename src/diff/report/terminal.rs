//! A diff for a terminal or a CI log.

use super::command::Invocation;
use super::{excerpt, verdict};
use crate::diff::change::Diff;
use crate::diff::entries::Entry;
use crate::text;

impl Diff {
    pub fn terminal(&self, invocation: &Invocation) -> String {
        let entries = self.entries();
        let mut lines: Vec<String> = Vec::new();
        for entry in &entries {
            lines.extend(describe(entry));
            lines.push(String::new());
        }
        let verdict = verdict::of(self, &entries);
        lines.push(format!("{}. {}", verdict.headline, verdict.counts));

        if invocation.has_folder
            && self.fails()
            && let Some(command) = invocation.to_accept(&[])
        {
            lines.push(format!("To accept what fails: {command}"));
        }
        lines.iter().map(|line| text::inert(line) + "\n").collect()
    }
}

fn describe(entry: &Entry<'_>) -> Vec<String> {
    let mut lines = vec![entry.title(), format!("  {}", entry.message())];
    if let Some(witness) = entry.witness() {
        lines.push(format!("  {witness}"));
    }
    if let Some(rewording) = &entry.change.rewording {
        let texts = excerpt::of(rewording).map(|text| text.unwrap_or("(none)".to_owned()));
        lines.push(format!("  before: {}", texts.base));
        lines.push(format!("  after:  {}", texts.head));
    }

    let mut places: Vec<String> = Vec::new();
    for on_route in entry.members.chunk_by(|a, b| a.route == b.route) {
        let ids = Vec::from_iter(on_route.iter().map(|it| it.change.id.as_str()));
        let route = on_route[0].route.unwrap_or("the policy");
        places.push(format!("{route} ({})", ids.join(",")));
    }
    let preposition = if entry.routes().is_empty() {
        "in"
    } else {
        "on"
    };
    lines.push(format!("  {preposition} {}", places.join(", ")));
    lines
}
