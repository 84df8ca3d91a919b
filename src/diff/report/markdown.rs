//! A diff as a pull request comment.

use super::command::Invocation;
use super::{excerpt, verdict};
use crate::diff::change::{Change, Diff};
use crate::diff::entries::Entry;
use crate::diff::kind::{Effect, Kind};
use crate::diff::severity::Severity;
use crate::policy::FailOn;
use crate::text;

/// GitHub refuses a longer comment. Bytes are counted, which errs on the safe side.
const MAX_COMMENT: usize = 65_536;
/// Kept free for what follows the tables.
const CLOSING_ROOM: usize = 1500;
/// In characters.
const MAX_DETAIL: usize = 1000;

/// A part of the comment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Widened,
    Accepted,
    Low,
    Narrowed,
    Neutral,
    Reworded,
}

impl Section {
    fn of(change: &Change) -> Section {
        match change.kind.effect() {
            Effect::Widened if change.is_accepted => Section::Accepted,
            Effect::Widened if change.severity == Some(Severity::Low) => Section::Low,
            Effect::Widened => Section::Widened,
            Effect::Narrowed => Section::Narrowed,
            Effect::Neutral if change.kind == Kind::DescriptionChanged => Section::Reworded,
            Effect::Neutral => Section::Neutral,
        }
    }

    /// A release often has hundreds of these, which would bury the rest.
    fn is_folded(self) -> bool {
        matches!(self, Section::Low | Section::Reworded)
    }

    fn opening(self, rows: usize) -> String {
        let heading = match self {
            Section::Widened => "Widened".to_owned(),
            Section::Low => format!("{} of low severity", text::count(rows, "widening")),
            Section::Accepted => "Widened, and accepted".to_owned(),
            Section::Narrowed => "Narrowed".to_owned(),
            Section::Neutral => "Neutral".to_owned(),
            Section::Reworded => format!("{} reworded", text::count(rows, "text")),
        };
        if self.is_folded() {
            format!("\n<details><summary>{heading}</summary>\n")
        } else {
            format!("\n### {heading}\n")
        }
    }
}

/// A comment that takes rows until it is full.
struct Comment<'a> {
    text: String,
    fail_on: FailOn,
    /// How many rows did not fit.
    omitted: usize,
    failing_ids: Vec<&'a str>,
    is_failing_row_omitted: bool,
}

impl Diff {
    pub fn markdown(&self, invocation: &Invocation) -> String {
        let mut entries = self.entries();
        let verdict = verdict::of(self, &entries);
        let mut comment = Comment {
            text: format!("## {}\n\n{}\n", verdict.headline, verdict.counts),
            fail_on: self.fail_on,
            omitted: 0,
            failing_ids: Vec::new(),
            is_failing_row_omitted: false,
        };
        entries.sort_by_key(|entry| Section::of(entry.change));
        for section in entries.chunk_by(|a, b| Section::of(a.change) == Section::of(b.change)) {
            comment.add_section(section);
        }
        comment.close(invocation)
    }
}

impl<'a> Comment<'a> {
    fn add_section(&mut self, entries: &[Entry<'a>]) {
        let section = Section::of(entries[0].change);
        let length_before = self.text.len();

        // Headings are added with the row below them, so that none is left with no rows.
        let mut next = section.opening(entries.len());
        for table in entries.chunk_by(|a, b| is_in_one_table(a.change, b.change)) {
            next += &table_head(table[0].change, table.len());
            for entry in table {
                next += &table_row(entry);
                self.add_row(&next, entry);
                next.clear();
            }
        }
        if section.is_folded() && self.text.len() > length_before {
            self.text += "\n</details>\n";
        }
    }

    fn add_row(&mut self, row: &str, entry: &Entry<'a>) {
        let fails = entry.change.fails(self.fail_on);
        if fails {
            self.failing_ids.extend(entry.ids());
        }
        let is_full = self.text.len() + row.len() > MAX_COMMENT - CLOSING_ROOM;
        if is_full || self.omitted > 0 {
            self.omitted += 1;
            self.is_failing_row_omitted |= fails;
        } else {
            self.text += row;
        }
    }

    fn close(mut self, invocation: &Invocation) -> String {
        if self.omitted > 0 {
            self.text += &format!("\n**{} more not shown.** ", self.omitted);
            self.text += "Run `reach diff` for the whole list.\n";
        }
        // A reviewer reads an acceptance, but ids alone would pass what nobody has seen.
        let is_blind = self.is_failing_row_omitted && !invocation.has_folder;
        if self.failing_ids.is_empty() || is_blind {
            return self.text;
        }

        let lead = if invocation.has_folder {
            "To accept what fails, run this on the branch, and commit the file that it writes:"
        } else {
            "To accept what fails:"
        };
        if let Some(command) = invocation.to_accept(&self.failing_ids) {
            let offer = format!("\n{lead}\n\n```sh\n{command}\n```\n");
            if self.text.len() + offer.len() <= MAX_COMMENT {
                self.text += &offer;
            }
        }
        self.text
    }
}

fn is_in_one_table(one: &Change, other: &Change) -> bool {
    one.kind == other.kind && one.severity == other.severity && one.is_accepted == other.is_accepted
}

fn table_head(first: &Change, rows: usize) -> String {
    let summary = first.kind.summary();
    let mut facts = format!("{rows} × `{}`", first.kind.id());
    if let Some(severity) = first.severity {
        facts += &format!(", {}", severity.name());
    }
    if first.is_accepted {
        facts += ", accepted";
    }
    format!(
        "\n**{summary}** ({facts})\n\n\
         | Tool | Scope | Change | Routes |\n\
         |---|---|---|---|\n"
    )
}

fn table_row(entry: &Entry<'_>) -> String {
    let mut details = vec![detail(&entry.message())];
    if let Some(witness) = entry.witness() {
        details.push(detail(&witness));
    }
    if let Some(rewording) = &entry.change.rewording {
        let texts = excerpt::of(rewording).map(|text| quotation(text.as_deref()));
        details.push(format!("**Before:** {}", texts.base));
        details.push(format!("**After:** {}", texts.head));
    }
    let details = details.join("<br>");

    let routes = text::markdown_message(&text::list(entry.routes()));
    if entry.is_move() {
        let tools = text::count(entry.tools().len(), "tool");
        return format!("| {tools} |  | {details} | {routes} |\n");
    }
    let tool = code_cell(entry.change.tool.as_deref());
    let scope = code_cell(entry.change.scope.as_deref());
    format!("| {tool} | {scope} | {details} | {routes} |\n")
}

fn detail(message: &str) -> String {
    text::markdown_message(&text::clip(message, MAX_DETAIL))
}

fn quotation(written: Option<&str>) -> String {
    let Some(written) = written else {
        return "*none*".to_owned();
    };
    let shown = text::markdown(&text::clip(written, MAX_DETAIL));
    if written.chars().count() > MAX_DETAIL {
        format!("{shown} *(cut short; `reach diff` shows the rest)*")
    } else {
        shown
    }
}

fn code_cell(name: Option<&str>) -> String {
    name.map(text::markdown_code).unwrap_or_default()
}
