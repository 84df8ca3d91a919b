//! Why each operation is shown to, or hidden from, one route.

use schemars::JsonSchema;
use serde::Serialize;

use super::rows::{Idle, Rows};
use super::rules::{self, RuleJson, RuleUse};
use crate::acc::Risk;
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Exposure, Offer, Reason, View};
use crate::policy::Route;
use crate::project::Project;
use crate::table::{row, table};
use crate::text;

const MAX_APPROVAL: usize = 80;

/// The output of `reach explain --format json`.
#[derive(Serialize, JsonSchema)]
pub struct ExplainJson<'a> {
    route: &'a str,
    with_subject: bool,
    operations: Vec<Explained<'a>>,
    /// Absent if the route has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RuleUse>,
}

#[derive(Serialize, JsonSchema)]
struct Explained<'a> {
    /// For a visible tool, the name that it has on this route.
    tool: String,
    /// Its name in the spec, where a rule gave it another.
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<&'a str>,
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
    /// The route's rules that apply to a visible tool. Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RuleJson>,
    #[serde(skip)]
    idle: Option<Idle>,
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

/// `tool` narrows the answer to the operations with that id, or that name on the route or in the
/// spec.
pub fn explain<'a>(
    project: &'a Project,
    route: &'a Route,
    has_subject: bool,
    tool: Option<&str>,
) -> Result<ExplainJson<'a>> {
    let view = View::new(project, route);
    let mut exposures: Vec<Exposure<'a>> = Vec::new();
    for operation in &project.catalog.operations {
        exposures.push(view.expose(operation, has_subject));
    }

    if let Some(name) = tool {
        keep_named(&view, &mut exposures, name)?;
    }
    exposures.sort_by(|a, b| a.name().cmp(b.name()));

    let offers: Vec<Offer<'a>> = exposures.iter().filter_map(|it| it.offer.clone()).collect();
    let rules = rules::uses(route, &offers);
    let explain_one = |exposure| Explained::of(exposure, &rules);
    Ok(ExplainJson {
        route: &route.name,
        with_subject: has_subject,
        operations: exposures.iter().map(explain_one).collect(),
        rules,
    })
}

/// It is an error if no operation has the name.
fn keep_named(view: &View<'_>, exposures: &mut Vec<Exposure<'_>>, name: &str) -> Result<()> {
    let called_so = view.find(name);
    let is_named = |exposure: &Exposure<'_>| {
        let operation = exposure.operation;
        called_so.is_some_and(|it| std::ptr::eq(it, operation))
            || operation.name == name
            || operation.id.as_deref() == Some(name)
    };
    if !exposures.iter().any(is_named) {
        let names = exposures.iter().map(Exposure::name);
        let help = text::suggest(name, names, "leave out `--tool` to list them");
        return Err(Failure::new(
            format!("there is no operation `{name}`"),
            help,
        ));
    }
    exposures.retain(is_named);
    Ok(())
}

impl<'a> Explained<'a> {
    fn of(exposure: &Exposure<'a>, uses: &[RuleUse]) -> Explained<'a> {
        // The reasons that hide the tool come first.
        let others = exposure.reasons.iter().filter(|reason| !reason.hides());
        let mut reasons: Vec<ReasonJson> = Vec::new();
        for reason in exposure.hiding().chain(others) {
            reasons.push(ReasonJson::of(exposure, reason));
        }

        let operation = exposure.operation;
        let offer = exposure.offer.as_ref();
        let name = exposure.name().to_owned();
        let mut rules = Vec::new();
        for rule_use in uses {
            if offer.is_some() && rule_use.tools.contains(&name) {
                rules.push(rule_use.rule.clone());
            }
        }
        Explained {
            renamed_from: (name != operation.name).then_some(operation.name.as_str()),
            tool: name,
            method: &operation.method,
            path: &operation.path,
            scope: operation.scope(),
            visible: offer.is_some(),
            risk: offer.map(|offer| offer.contract.terms.risk),
            approval: offer.and_then(|offer| offer.approval_summary()),
            reasons,
            rules,
            idle: Idle::of(operation),
        }
    }

    fn shown_row(&self) -> Vec<String> {
        let allowed_by = self.reasons.first().and_then(|why| why.pattern.as_deref());
        row([
            &self.tool,
            self.scope.unwrap_or("-"),
            self.risk.map_or("-", Risk::name),
            &text::clip(self.approval.as_deref().unwrap_or("-"), MAX_APPROVAL),
            allowed_by.unwrap_or_default(),
        ])
    }

    fn hidden_row(&self) -> Vec<String> {
        let mut codes: Vec<&str> = self.reasons.iter().map(|reason| reason.code).collect();
        codes.retain(|code| *code != "allowed");
        codes.dedup();
        row([&self.tool, self.scope.unwrap_or("-"), &codes.join(", ")])
    }

    fn details(&self, route: &str, uses: &[RuleUse]) -> String {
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
        rows.extend(self.rules.iter().map(RuleJson::applied_row));
        for rule_use in uses {
            if self.visible && rule_use.skipped.contains(&self.tool) {
                rows.push(rule_use.rule.skipped_row());
            }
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
    /// Tables of the shown tools, of the rules, and of the hidden tools with every reason.
    pub fn overview(&self, rows: Rows) -> String {
        let mut shown: Vec<Vec<String>> = Vec::new();
        let mut hidden: Vec<Vec<String>> = Vec::new();
        for operation in &self.operations {
            if operation.visible {
                shown.push(operation.shown_row());
            } else if rows.include(operation.idle) {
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
        if !self.rules.is_empty() {
            page += &format!("\n{}", rules::overview(&self.rules));
        }
        if !hidden.is_empty() {
            hidden.insert(0, row(["HIDDEN", "SCOPE", "BECAUSE"]));
            page += &format!("\n{}", table(&hidden));
        }
        page + &rows.footer(self.operations.iter().map(|operation| operation.idle))
    }

    /// Each operation with the message, file and line of every reason and rule.
    pub fn details(&self) -> String {
        let parts = self
            .operations
            .iter()
            .map(|one| one.details(self.route, &self.rules));
        parts.collect::<Vec<String>>().join("\n")
    }
}
