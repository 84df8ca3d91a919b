//! The matrix as a terminal table, Markdown and CSV.

use super::matrix::{Cell, MatrixJson};
use super::rows::Rows;
use crate::acc::Risk;
use crate::table::{row, table};
use crate::text;

const MAX_CONDITION: usize = 80;
const CSV_COLUMNS: [&str; 10] = [
    "route",
    "tool",
    "method",
    "path",
    "scope",
    "risk",
    "visible",
    "only_with_subject",
    "approval",
    "hidden_because",
];

impl Cell<'_> {
    fn label(&self) -> String {
        if !self.visible {
            return format!("- {}", self.hidden_because.first().unwrap_or(&"hidden"));
        }
        let mut label = match self.approval.as_deref() {
            None => "ALLOW".to_owned(),
            Some("always") => "HOLD".to_owned(),
            Some(condition) => format!("HOLD {}", text::clip(condition, MAX_CONDITION)),
        };
        if self.only_with_subject {
            label += " (with subject)";
        }
        if self.is_limited {
            label += " (limited)";
        }
        if let Some(name) = &self.renamed_to {
            label += &format!(" (as {name})");
        }
        label
    }
}

impl MatrixJson<'_> {
    pub fn terminal(&self, listed: Rows) -> String {
        if self.tools.is_empty() && self.question.is_asked() {
            return text::inert(&format!("There is no tool {}.", self.question)) + "\n";
        }
        let scopes = table(&self.scope_rows(listed));
        let tools = table(&self.tool_rows(listed));
        let footer = listed.footer(self.tools.iter().map(|tool| tool.idle));
        format!("{scopes}\n{tools}{footer}")
    }

    pub fn markdown(&self) -> String {
        let scopes = markdown_table(&self.scope_rows(Rows::All));
        let tools = markdown_table(&self.tool_rows(Rows::All));
        format!("## Tools seen, by scope\n\n{scopes}\n## Each tool\n\n{tools}")
    }

    /// `first`, and then a column for each route.
    fn heading(&self, mut first: Vec<String>) -> Vec<String> {
        first.extend(self.routes.iter().map(|route| route.route.to_owned()));
        first
    }

    fn scope_rows(&self, listed: Rows) -> Vec<Vec<String>> {
        let mut rows = vec![self.heading(row(["Scope"]))];
        for scope in &self.scopes {
            if scope.is_idle && listed != Rows::All {
                continue;
            }
            let mut cells = row([scope.scope]);
            for &seen in &scope.routes {
                cells.push(match seen {
                    0 => "-".to_owned(),
                    _ => format!("{seen} of {}", scope.tools),
                });
            }
            rows.push(cells);
        }
        rows
    }

    fn tool_rows(&self, listed: Rows) -> Vec<Vec<String>> {
        let mut rows = vec![self.heading(row(["Tool", "Scope", "Risk"]))];
        for tool in self.tools.iter().filter(|tool| listed.include(tool.idle)) {
            let risk = tool.risk.map_or("-", Risk::name);
            let mut cells = row([tool.tool, tool.scope.unwrap_or("-"), risk]);
            cells.extend(tool.routes.iter().map(Cell::label));
            rows.push(cells);
        }
        rows
    }

    /// One row for each tool and route, which is the shape that spreadsheets filter and pivot.
    pub fn csv(&self) -> String {
        // Writing rows of one length to memory cannot fail.
        let mut writer = csv::Writer::from_writer(Vec::new());
        _ = writer.write_record(CSV_COLUMNS);
        for tool in &self.tools {
            for cell in tool.routes.iter().filter(|it| it.answers(&self.question)) {
                let fields: [&str; CSV_COLUMNS.len()] = [
                    cell.route,
                    tool.tool,
                    tool.method,
                    tool.path,
                    tool.scope.unwrap_or_default(),
                    tool.risk.map_or("", Risk::name),
                    &cell.visible.to_string(),
                    &cell.only_with_subject.to_string(),
                    cell.approval.as_deref().unwrap_or_default(),
                    &cell.hidden_because.join(" "),
                ];
                _ = writer.write_record(fields.map(text::spreadsheet));
            }
        }
        let bytes = writer.into_inner().unwrap_or_default();
        String::from_utf8(bytes).unwrap_or_default()
    }
}

/// The first row is the heading.
fn markdown_table(rows: &[Vec<String>]) -> String {
    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<String> = row.iter().map(|cell| text::markdown(cell)).collect();
        table += &format!("| {} |\n", cells.join(" | "));
        if index == 0 {
            table += &format!("|{}\n", "---|".repeat(row.len()));
        }
    }
    table
}
