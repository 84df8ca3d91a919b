//! The matrix as a terminal table, Markdown, CSV and one HTML page.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::matrix::{Cell, MatrixJson};
use crate::acc::Risk;
use crate::table::{row, table};
use crate::text;

impl Cell<'_> {
    fn label(&self) -> String {
        let state = match self.approval.as_deref() {
            _ if !self.visible => {
                return format!("- {}", self.hidden_because.first().unwrap_or(&"hidden"));
            }
            None => "ALLOW".to_owned(),
            Some("always") => "HOLD".to_owned(),
            Some(condition) => format!("HOLD {condition}"),
        };
        if self.only_with_subject {
            format!("{state} (with subject)")
        } else {
            state
        }
    }
}

impl MatrixJson<'_> {
    fn heading(&self, first: &[&str]) -> Vec<String> {
        first
            .iter()
            .copied()
            .chain(self.routes.iter().map(|route| route.route))
            .map(str::to_owned)
            .collect()
    }

    fn scope_rows(&self) -> Vec<Vec<String>> {
        let share = |seen: usize, of: usize| {
            if seen == 0 {
                "-".to_owned()
            } else {
                format!("{seen} of {of}")
            }
        };
        let rows = self.scopes.iter().map(|scope| {
            std::iter::once(scope.scope.to_owned())
                .chain(scope.routes.iter().map(|seen| share(*seen, scope.tools)))
                .collect()
        });
        std::iter::once(self.heading(&["Scope"]))
            .chain(rows)
            .collect()
    }

    fn tool_rows(&self) -> Vec<Vec<String>> {
        let rows = self.tools.iter().map(|tool| {
            let about = row([
                tool.tool,
                tool.scope.unwrap_or("-"),
                tool.risk.map_or("-", Risk::name),
            ]);
            about
                .into_iter()
                .chain(tool.routes.iter().map(Cell::label))
                .collect()
        });
        std::iter::once(self.heading(&["Tool", "Scope", "Risk"]))
            .chain(rows)
            .collect()
    }

    pub fn terminal(&self) -> String {
        format!(
            "{}\n{}",
            table(&self.scope_rows()),
            table(&self.tool_rows())
        )
    }

    pub fn markdown(&self) -> String {
        let grid = |rows: Vec<Vec<String>>| {
            let line = |row: &Vec<String>| {
                format!(
                    "| {} |\n",
                    row.iter()
                        .map(|cell| text::markdown(cell))
                        .collect::<Vec<String>>()
                        .join(" | ")
                )
            };
            let rule = format!("|{}\n", "---|".repeat(rows.first().map_or(0, Vec::len)));
            rows.iter()
                .take(1)
                .map(line)
                .chain([rule])
                .chain(rows.iter().skip(1).map(line))
                .collect::<String>()
        };
        format!(
            "## Tools seen, by scope\n\n{}\n## Each tool\n\n{}",
            grid(self.scope_rows()),
            grid(self.tool_rows())
        )
    }

    /// One row for each tool and route, which is the shape that spreadsheets filter and pivot.
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        _ = writer.write_record([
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
        ]);
        for (tool, cell) in self
            .tools
            .iter()
            .flat_map(|tool| tool.routes.iter().map(move |cell| (tool, cell)))
        {
            let (scope, risk, approval) = (
                tool.scope.unwrap_or_default(),
                tool.risk.map_or("", Risk::name),
                cell.approval.as_deref().unwrap_or_default(),
            );
            let (visible, only_with_subject, because) = (
                cell.visible.to_string(),
                cell.only_with_subject.to_string(),
                cell.hidden_because.join(" "),
            );
            let fields = [
                cell.route,
                tool.tool,
                tool.method,
                tool.path,
                scope,
                risk,
                &visible,
                &only_with_subject,
                approval,
                &because,
            ];
            _ = writer.write_record(fields.map(text::spreadsheet));
        }
        String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
    }

    /// The page builds its table from data with `textContent`, so no name is ever parsed as markup.
    pub fn html(&self) -> String {
        let mut known: HashMap<String, usize> = HashMap::default();
        let mut cells: Vec<Value> = Vec::new();
        let mut intern = |cell: &Cell<'_>| {
            let entry = json!({"visible": cell.visible, "subject": cell.only_with_subject, "approval": cell.approval, "codes": cell.hidden_because, "why": text::inert(&cell.why)});
            *known.entry(entry.to_string()).or_insert_with(|| {
                cells.push(entry);
                cells.len() - 1
            })
        };
        let tools = self.tools.iter().map(|tool| {
            let (endpoint, summary) = (text::inert(&format!("{} {}", tool.method, tool.path)), tool.summary.map(text::inert));
            json!({"name": tool.tool, "summary": summary, "endpoint": endpoint, "scope": tool.scope, "risk": tool.risk, "cells": tool.routes.iter().map(&mut intern).collect::<Value>()})
        });
        let tools: Value = tools.collect();
        let routes = self.routes.iter().map(|route| json!({"name": text::inert(route.route), "description": route.description.map(text::inert), "subject": route.subject}));
        let data = json!({"routes": routes.collect::<Value>(), "tools": tools, "cells": cells})
            .to_string();
        include_str!("matrix.html").replacen(
            "{DATA}",
            &data
                .replace('<', "\\u003c")
                .replace('>', "\\u003e")
                .replace('&', "\\u0026"),
            1,
        )
    }
}
