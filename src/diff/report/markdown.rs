//! A diff as a pull request comment.

use std::collections::BTreeSet;

use super::summary::{self, EFFECTS, Entry};
use crate::diff::change::{Change, Diff};
use crate::diff::kind::{Effect, Kind};
use crate::text;

/// GitHub refuses a longer comment. Bytes are counted, which errs on the safe side.
const MAX_COMMENT: usize = 65_536;
/// Kept free for what follows the tables.
const CLOSING_ROOM: usize = 1500;

/// A comment that takes rows until it is full.
struct Comment<'a> {
    text: String,
    /// How many rows did not fit.
    omitted: usize,
    /// The ids of the widenings that are shown and not yet accepted.
    open_ids: Vec<&'a str>,
}

impl Diff {
    pub fn markdown(&self) -> String {
        let verdict = summary::verdict(self);
        let mut comment = Comment {
            text: format!("## {}\n\n{}\n", verdict.headline, verdict.counts),
            omitted: 0,
            open_ids: Vec::new(),
        };
        for effect in EFFECTS {
            comment.add_section(effect, summary::entries(self, effect));
        }
        comment.add_reworded(self);
        comment.close()
    }
}

impl<'a> Comment<'a> {
    fn add_section(&mut self, effect: Effect, mut entries: Vec<Entry<'a>>) {
        entries.retain(|entry| entry.change.kind != Kind::DescriptionChanged);

        // Headings are added with the row below them, so that none is left with no rows.
        let mut next = format!("\n### {}\n", summary::heading(effect));
        for table in entries.chunk_by(|a, b| is_in_one_table(a.change, b.change)) {
            next += &table_head(table[0].change, table.len());
            for entry in table {
                next += &table_row(entry);
                self.add_row(&next, entry);
                next.clear();
            }
        }
    }

    fn add_row(&mut self, row: &str, entry: &Entry<'a>) {
        let is_full = self.text.len() + row.len() > MAX_COMMENT - CLOSING_ROOM;
        if is_full || self.omitted > 0 {
            self.omitted += 1;
            return;
        }
        self.text += row;

        if entry.change.kind.effect() == Effect::Widened && !entry.change.is_accepted {
            for on_route in &entry.routes {
                self.open_ids.push(&on_route.change.id);
            }
        }
    }

    /// A release often rewords hundreds of tools, and a row for each would bury the rest.
    fn add_reworded(&mut self, diff: &Diff) {
        let mut tools: BTreeSet<&String> = BTreeSet::new();
        for change in diff.changes() {
            if change.kind == Kind::DescriptionChanged {
                tools.extend(&change.tool);
            }
        }
        if tools.is_empty() {
            return;
        }
        let count = text::count(tools.len(), "tool");
        let names = text::markdown_message(&text::list(tools));
        self.text += "\n### Reworded\n\n";
        self.text += &format!("The text or defaults of {count} changed: {names}.\n");
    }

    /// Ids are offered only if the reviewer has seen every change.
    fn close(self) -> String {
        let Comment {
            mut text,
            omitted,
            open_ids,
        } = self;
        if omitted > 0 {
            text += &format!("\n**{omitted} more not shown.** ");
            text += "Run `reach diff` for the whole list.\n";
            return text;
        }

        let offer = format!(
            "\n<details><summary>Accept these widenings</summary>\n\n\
             Add the ids to a file, and pass it as `--accept @FILE`.\n\n\
             ```\n{}\n```\n\n</details>\n",
            open_ids.join("\n")
        );
        if !open_ids.is_empty() && text.len() + offer.len() <= MAX_COMMENT {
            text += &offer;
        }
        text
    }
}

fn is_in_one_table(one: &Change, other: &Change) -> bool {
    one.kind == other.kind && one.is_accepted == other.is_accepted
}

fn table_head(first: &Change, rows: usize) -> String {
    let summary = first.kind.summary();
    let kind = first.kind.id();
    let accepted = if first.is_accepted { ", accepted" } else { "" };
    format!(
        "\n**{summary}** ({rows} × `{kind}`{accepted})\n\n\
         | Tool | Scope | Change | Routes |\n\
         |---|---|---|---|\n"
    )
}

fn table_row(entry: &Entry<'_>) -> String {
    let mut details = detail(&entry.message());
    if let Some(witness) = entry.witness() {
        details += "<br>";
        details += &detail(&witness);
    }
    let tool = code_cell(entry.change.tool.as_deref());
    let scope = code_cell(entry.change.scope.as_deref());
    let routes = text::markdown_message(&entry.route_names());
    format!("| {tool} | {scope} | {details} | {routes} |\n")
}

fn detail(message: &str) -> String {
    text::markdown_message(&text::clip(message, 1000))
}

fn code_cell(name: Option<&str>) -> String {
    name.map(text::markdown_code).unwrap_or_default()
}
