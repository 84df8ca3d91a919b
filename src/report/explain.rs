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

fn explained<'a>(exposure: &Exposure<'a>) -> Explained<'a> {
    let reason = |reason: &Reason<'_>| {
        let (file, line) = exposure
            .location(reason)
            .map(|location| (location.file.name.clone(), location.start().line))
            .unzip();
        let pattern = if let Reason::Allowed(pattern) | Reason::Denied(pattern) = reason {
            Some(pattern.text.clone())
        } else {
            None
        };
        ReasonJson {
            code: reason.code(),
            message: exposure.message(reason),
            pattern,
            file,
            line,
        }
    };
    let (operation, offer) = (exposure.operation, exposure.offer.as_ref());
    Explained {
        tool: &operation.name,
        method: &operation.method,
        path: &operation.path,
        scope: operation.scope(),
        visible: offer.is_some(),
        risk: offer.map(|offer| offer.tool.interface.risk),
        approval: offer.and_then(|offer| offer.approval_summary()),
        reasons: exposure
            .hiding()
            .chain(exposure.reasons.iter().filter(|reason| !reason.hides()))
            .map(reason)
            .collect(),
    }
}

/// `tool` narrows the answer to the operations with that name or id.
pub fn explain<'a>(
    project: &'a Project,
    route: &'a Route,
    has_subject: bool,
    tool: Option<&str>,
) -> Result<ExplainJson<'a>> {
    let all = &project.catalog.operations;
    let is_wanted = |operation: &&Operation| {
        tool.is_none_or(|tool| operation.name == tool || operation.id.as_deref() == Some(tool))
    };
    let operations: Vec<Explained<'a>> = all
        .iter()
        .filter(is_wanted)
        .map(|operation| explained(&expose(operation, route, has_subject)))
        .collect();
    if let Some(tool) = tool.filter(|_| operations.is_empty()) {
        let help = text::suggest(
            tool,
            all.iter().map(|operation| operation.name.as_str()),
            "leave out `--tool` to list them",
        );
        return Err(Failure::new(
            format!("there is no operation `{tool}`"),
            help,
        ));
    }
    Ok(ExplainJson {
        route: &route.name,
        with_subject: has_subject,
        operations,
    })
}

impl ReasonJson {
    fn place(&self) -> String {
        self.file
            .as_ref()
            .zip(self.line)
            .map(|(file, line)| format!("{file}:{line}"))
            .unwrap_or_default()
    }
}

impl ExplainJson<'_> {
    /// A table of the shown tools, and one of the hidden with every reason.
    pub fn overview(&self) -> String {
        let (shown, hidden): (Vec<&Explained<'_>>, Vec<&Explained<'_>>) = self
            .operations
            .iter()
            .partition(|operation| operation.visible);
        let caller = if self.with_subject {
            "with a subject"
        } else {
            "without a subject"
        };
        let mut page = text::inert(&format!(
            "Route {}, {caller}, sees {} of {}.",
            self.route,
            shown.len(),
            text::count(self.operations.len(), "operation")
        )) + "\n";
        let mut rows = vec![row(["SHOWN", "SCOPE", "RISK", "APPROVAL", "ALLOWED BY"])];
        rows.extend(shown.iter().map(|tool| {
            let pattern = tool
                .reasons
                .first()
                .and_then(|reason| reason.pattern.as_deref())
                .unwrap_or_default();
            row([
                tool.tool,
                tool.scope.unwrap_or("-"),
                tool.risk.map_or("-", Risk::name),
                tool.approval.as_deref().unwrap_or("-"),
                pattern,
            ])
        }));
        let mut others = vec![row(["HIDDEN", "SCOPE", "BECAUSE"])];
        others.extend(hidden.iter().map(|tool| {
            let mut codes: Vec<&str> = tool
                .reasons
                .iter()
                .map(|reason| reason.code)
                .filter(|code| *code != "allowed")
                .collect();
            codes.dedup();
            row([tool.tool, tool.scope.unwrap_or("-"), &codes.join(", ")])
        }));
        [rows, others]
            .iter()
            .filter(|rows| rows.len() > 1)
            .for_each(|rows| page += &format!("\n{}", table(rows)));
        page
    }

    /// Each operation with the message, file and line of every reason.
    pub fn details(&self) -> String {
        let describe = |tool: &Explained<'_>| {
            let verdict = if tool.visible {
                "shown to"
            } else {
                "hidden from"
            };
            let heading = text::inert(&format!(
                "{} ({} {}) is {verdict} route {}.",
                tool.tool, tool.method, tool.path, self.route
            ));
            let reasons = tool
                .reasons
                .iter()
                .map(|reason| row(["", reason.code, &reason.message, &reason.place()]));
            let approval = tool
                .approval
                .iter()
                .map(|approval| row(["", "approval", approval]));
            format!(
                "{heading}\n{}",
                table(&reasons.chain(approval).collect::<Vec<Vec<String>>>())
            )
        };
        self.operations
            .iter()
            .map(describe)
            .collect::<Vec<String>>()
            .join("\n")
    }
}
