//! Why each operation is shown to, or hidden from, one route.

use schemars::JsonSchema;
use serde::Serialize;

use crate::acc::Risk;
use crate::catalog::Operation;
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Exposure, Reason, expose};
use crate::policy::Route;
use crate::project::Project;
use crate::table::{row, table};
use crate::text;

/// The output of `reach explain --format json`.
#[derive(Serialize, JsonSchema)]
pub struct ExplainJson<'a> {
    route: &'a str,
    with_subject: bool,
    operations: Vec<Explained<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Explained<'a> {
    tool: &'a str,
    method: &'a str,
    path: &'a str,
    /// Null without a valid block.
    scope: Option<&'a str>,
    visible: bool,
    /// Null for a hidden tool.
    risk: Option<Risk>,
    /// When a call needs approval; null if never, or if the tool is hidden.
    approval: Option<String>,
    /// Every reason that applies. A hidden tool may have `allowed` among them.
    reasons: Vec<ReasonJson>,
}

#[derive(Serialize, JsonSchema)]
struct ReasonJson {
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

/// `tool` narrows the answer to the operations with that name or id.
pub fn explain<'a>(
    project: &'a Project,
    route: &'a Route,
    has_subject: bool,
    tool: Option<&str>,
) -> Result<ExplainJson<'a>> {
    let all = &project.catalog.operations;
    let mut operations: Vec<Explained<'a>> = Vec::new();
    for operation in all {
        if tool.is_none_or(|name| is_named(operation, name)) {
            operations.push(Explained::of(&expose(operation, route, has_subject)));
        }
    }

    if let Some(name) = tool
        && operations.is_empty()
    {
        let names = all.iter().map(|operation| operation.name.as_str());
        let help = text::suggest(name, names, "leave out `--tool` to list them");
        return Err(Failure::new(
            format!("there is no operation `{name}`"),
            help,
        ));
    }
    Ok(ExplainJson {
        route: &route.name,
        with_subject: has_subject,
        operations,
    })
}

fn is_named(operation: &Operation, name: &str) -> bool {
    operation.name == name || operation.id.as_deref() == Some(name)
}

impl<'a> Explained<'a> {
    fn of(exposure: &Exposure<'a>) -> Explained<'a> {
        // The reasons that hide the tool come first.
        let others = exposure.reasons.iter().filter(|reason| !reason.hides());
        let mut reasons: Vec<ReasonJson> = Vec::new();
        for reason in exposure.hiding().chain(others) {
            reasons.push(ReasonJson::of(exposure, reason));
        }

        let operation = exposure.operation;
        let offer = exposure.offer.as_ref();
        Explained {
            tool: &operation.name,
            method: &operation.method,
            path: &operation.path,
            scope: operation.scope(),
            visible: offer.is_some(),
            risk: offer.map(|offer| offer.contract.terms.risk),
            approval: offer.and_then(|offer| offer.approval_summary()),
            reasons,
        }
    }

    fn shown_row(&self) -> Vec<String> {
        let allowed_by = self.reasons.first().and_then(|why| why.pattern.as_deref());
        row([
            self.tool,
            self.scope.unwrap_or("-"),
            self.risk.map_or("-", Risk::name),
            self.approval.as_deref().unwrap_or("-"),
            allowed_by.unwrap_or_default(),
        ])
    }

    fn hidden_row(&self) -> Vec<String> {
        let mut codes: Vec<&str> = self.reasons.iter().map(|reason| reason.code).collect();
        codes.retain(|code| *code != "allowed");
        codes.dedup();
        row([self.tool, self.scope.unwrap_or("-"), &codes.join(", ")])
    }

    fn details(&self, route: &str) -> String {
        let verdict = if self.visible {
            "shown to"
        } else {
            "hidden from"
        };
        let heading = format!(
            "{} ({} {}) is {verdict} route {route}.",
            self.tool, self.method, self.path
        );

        let mut rows: Vec<Vec<String>> = Vec::new();
        for reason in &self.reasons {
            rows.push(row(["", reason.code, &reason.message, &reason.place()]));
        }
        if let Some(approval) = &self.approval {
            rows.push(row(["", "approval", approval]));
        }
        format!("{}\n{}", text::inert(&heading), table(&rows))
    }
}

impl ReasonJson {
    fn of(exposure: &Exposure<'_>, reason: &Reason<'_>) -> ReasonJson {
        let mut json = ReasonJson {
            code: reason.code(),
            message: exposure.message(reason),
            pattern: None,
            file: None,
            line: None,
        };
        if let Reason::Allowed(pattern) | Reason::Denied(pattern) = reason {
            json.pattern = Some(pattern.text.clone());
        }
        if let Some(location) = exposure.location(reason) {
            json.file = Some(location.file.name.clone());
            json.line = Some(location.start().line);
        }
        json
    }

    fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            _ => String::new(),
        }
    }
}

impl ExplainJson<'_> {
    /// A table of the shown tools, and one of the hidden with every reason.
    pub fn overview(&self) -> String {
        let mut shown: Vec<Vec<String>> = Vec::new();
        let mut hidden: Vec<Vec<String>> = Vec::new();
        for operation in &self.operations {
            if operation.visible {
                shown.push(operation.shown_row());
            } else {
                hidden.push(operation.hidden_row());
            }
        }

        let with = if self.with_subject { "with" } else { "without" };
        let headline = format!(
            "Route {}, {with} a subject, sees {} of {}.",
            self.route,
            shown.len(),
            text::count(self.operations.len(), "operation")
        );

        let mut page = text::inert(&headline) + "\n";
        if !shown.is_empty() {
            shown.insert(0, row(["SHOWN", "SCOPE", "RISK", "APPROVAL", "ALLOWED BY"]));
            page += &format!("\n{}", table(&shown));
        }
        if !hidden.is_empty() {
            hidden.insert(0, row(["HIDDEN", "SCOPE", "BECAUSE"]));
            page += &format!("\n{}", table(&hidden));
        }
        page
    }

    /// Each operation with the message, file and line of every reason.
    pub fn details(&self) -> String {
        let parts = self.operations.iter().map(|one| one.details(self.route));
        parts.collect::<Vec<String>>().join("\n")
    }
}
