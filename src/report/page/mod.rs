//! The matrix as one HTML page, which needs no other file and no network.
//!
//! The page builds itself from data with `textContent`, so no name is ever parsed as markup.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::matrix::{Cell, MatrixJson};
use crate::catalog::Operation;
use crate::contract::SubjectNeed;
use crate::text;

/// In the order that they run. Each uses only those before it.
const SCRIPTS: [&str; 8] = [
    include_str!("data.js"),
    include_str!("filters.js"),
    include_str!("elements.js"),
    include_str!("explain.js"),
    include_str!("export.js"),
    include_str!("table.js"),
    include_str!("focus.js"),
    include_str!("main.js"),
];

impl MatrixJson<'_> {
    pub fn html(&self) -> String {
        let mut data = self.page_data();
        make_inert(&mut data);
        // The data stands in a `<script>`, which `</script>` in a name would close.
        let data = data
            .to_string()
            .replace('<', "\\u003c")
            .replace('>', "\\u003e")
            .replace('&', "\\u0026");

        // The data goes in last, so that no text of a user's is taken for a placeholder.
        include_str!("page.html")
            .replacen("{STYLE}", include_str!("page.css"), 1)
            .replacen("{SCRIPT}", &SCRIPTS.join("\n"), 1)
            .replacen("{DATA}", &data, 1)
    }

    /// `data.js` describes these fields.
    fn page_data(&self) -> Value {
        let mut cells = DistinctCells::default();
        let mut tools: Vec<Value> = Vec::new();
        for tool in &self.tools {
            let indexes: Vec<usize> = tool.routes.iter().map(|cell| cells.add(cell)).collect();
            tools.push(json!({
                "name": tool.tool,
                "summary": tool.summary,
                "method": tool.method,
                "path": tool.path,
                "scope": tool.scope,
                "risk": tool.risk,
                "writes": tool.writes,
                "labels": tool.labels,
                "safeguards": safeguards(tool.operation),
                "cells": indexes,
            }));
        }

        let mut question = None;
        if self.question.is_asked() {
            question = Some(self.question.to_string());
        }
        json!({
            "specs": self.specs,
            "question": question,
            "routes": self.routes,
            "scopes": self.scopes,
            "assertions": self.assertions,
            "tools": tools,
            "cells": cells.all,
        })
    }
}

/// What its block asks for on every route, other than approval.
fn safeguards(operation: &Operation) -> Vec<String> {
    let mut words = Vec::new();
    let Some(tool) = operation.tool() else {
        return words;
    };
    let terms = tool.terms();
    if terms.is_sensitive {
        words.push("sensitive".to_owned());
    }
    if terms.subject == SubjectNeed::Required {
        words.push("needs a subject".to_owned());
    }
    words.extend(terms.rate_limit.as_ref().map(ToString::to_string));
    words
}

/// Spells out the characters that a reader cannot see, or that reorder the text around them.
fn make_inert(data: &mut Value) {
    match data {
        Value::String(written) => *written = text::inert(written),
        Value::Array(items) => {
            for item in items {
                make_inert(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                make_inert(member);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Most cells of a large matrix are alike, so the page holds each once, and rows give indexes.
#[derive(Default)]
struct DistinctCells {
    all: Vec<Value>,
    indexes: HashMap<String, usize>,
}

impl DistinctCells {
    fn add(&mut self, cell: &Cell<'_>) -> usize {
        let entry = json!({
            "visible": cell.visible,
            "unapproved": cell.unapproved,
            "needsSubject": cell.only_with_subject,
            "approval": cell.approval,
            "isLimited": cell.is_limited,
            "renamedTo": cell.renamed_to,
            "rules": cell.rules,
            "codes": cell.hidden_because,
            "why": cell.why,
        });
        *self.indexes.entry(entry.to_string()).or_insert_with(|| {
            self.all.push(entry);
            self.all.len() - 1
        })
    }
}
