//! Every route against every scope and tool.

use schemars::JsonSchema;
use serde::Serialize;

use super::assertions::{self, AssertionJson};
use super::question::Question;
use super::route_settings;
use super::rows::Idle;
use crate::acc::Risk;
use crate::catalog::{Operation, Spec};
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Reason, View, clauses_for};
use crate::policy::{Clause, SubjectMode};
use crate::project::Project;
use crate::proof::may_allow;

/// The output of `reach matrix --format json`. Each `routes` list is in the order of the top one.
#[derive(Serialize, JsonSchema)]
pub struct MatrixJson<'a> {
    pub(super) routes: Vec<RouteJson<'a>>,
    /// The scopes of the listed tools. Their counts are of all operations, listed or not.
    pub(super) scopes: Vec<ScopeRow<'a>>,
    /// Sorted by scope and name. Without `--select` and `--unapproved`, every operation.
    pub(super) tools: Vec<ToolRow<'a>>,
    pub(super) specs: Vec<SpecJson<'a>>,
    pub(super) assertions: Vec<AssertionJson<'a>>,
    #[serde(skip)]
    pub(super) question: Question,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpecJson<'a> {
    /// The path from the project's folder.
    spec: &'a str,
    /// `info.title`
    title: Option<&'a str>,
    /// `info.version`
    version: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RouteJson<'a> {
    pub route: &'a str,
    pub description: Option<&'a str>,
    pub subject: SubjectMode,
    /// How many tools it can see.
    pub tools: usize,
    /// Its `allow`, `deny` and other settings, each in one line.
    pub settings: Vec<String>,
    /// Its rules, each in one line.
    pub rules: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ScopeRow<'a> {
    pub scope: &'a str,
    /// How many operations declare it.
    pub tools: usize,
    /// The highest of their risks.
    pub risk: Option<Risk>,
    /// How many of them each route can see.
    pub routes: Vec<usize>,
    /// Whether all of them are disabled.
    #[serde(skip)]
    pub is_idle: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ToolRow<'a> {
    pub tool: &'a str,
    pub summary: Option<&'a str>,
    pub method: &'a str,
    pub path: &'a str,
    pub scope: Option<&'a str>,
    pub risk: Option<Risk>,
    /// As a selector's `writes` means it; null without a valid block.
    pub writes: Option<bool>,
    /// The project's labels that pick it.
    pub labels: Vec<&'a str>,
    pub routes: Vec<Cell<'a>>,
    #[serde(skip)]
    pub operation: &'a Operation,
    #[serde(skip)]
    pub idle: Option<Idle>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Cell<'a> {
    pub route: &'a str,
    /// Whether any caller on the route sees it.
    pub visible: bool,
    /// Whether only the callers who have a subject do, on a route where some have none.
    pub only_with_subject: bool,
    /// When a call needs approval; null if never.
    pub approval: Option<String>,
    /// Whether a call can run without approval. It is false only if that is proved.
    pub unapproved: bool,
    /// The codes of `reach explain` that hide it.
    pub hidden_because: Vec<&'static str>,
    /// The reasons, in words.
    pub why: String,
    /// The name that a rule gives it on this route, if it is visible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// The route's rules that apply to it, in words. Absent if there are none, or it is hidden.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// Whether a rule limits what a call may give or read.
    #[serde(skip)]
    pub is_limited: bool,
}

pub fn matrix(project: &Project, question: Question) -> Result<MatrixJson<'_>> {
    let routes = &project.policy.routes;
    if routes.is_empty() {
        return Err(Failure::new(
            "there are no routes to compare",
            "add `routes` to `reach.yaml`, or name that file with `--config`",
        ));
    }

    let views: Vec<View<'_>> = routes.iter().map(|it| View::new(project, it)).collect();
    let mut tools: Vec<ToolRow<'_>> = Vec::new();
    for operation in &project.catalog.operations {
        tools.push(tool_row(project, operation, &views));
    }
    tools.sort_by_key(|row| (row.scope.is_none(), row.scope));

    let mut columns: Vec<RouteJson<'_>> = Vec::new();
    for (index, route) in routes.iter().enumerate() {
        columns.push(RouteJson {
            route: &route.name,
            description: route.description.as_deref(),
            subject: route.subject,
            tools: count_visible(&tools, index),
            settings: route_settings::describe(route),
            rules: route.rules.iter().map(ToString::to_string).collect(),
        });
    }

    let mut scopes = scope_rows(&tools, routes.len());
    if question.is_asked() {
        tools.retain(|row| {
            let mut cells = row.routes.iter();
            question.picks(row.operation) && cells.any(|cell| cell.answers(&question))
        });
        scopes.retain(|row| tools.iter().any(|tool| tool.scope == Some(row.scope)));
    }
    Ok(MatrixJson {
        routes: columns,
        scopes,
        tools,
        specs: project.catalog.specs.iter().map(|it| spec(it)).collect(),
        assertions: assertions::results(project, &views),
        question,
    })
}

impl Cell<'_> {
    /// Whether the route has what is asked about. If nothing is asked, every route does.
    pub fn answers(&self, question: &Question) -> bool {
        if question.wants_unapproved {
            self.unapproved
        } else {
            self.visible || !question.is_asked() || question.wants_hidden
        }
    }
}

fn spec(spec: &Spec) -> SpecJson<'_> {
    let info = spec.tree.root().get("info");
    SpecJson {
        spec: &spec.name,
        title: info.and_then(|info| info.text_at("title")),
        version: info.and_then(|info| info.text_at("version")),
    }
}

fn tool_row<'a>(project: &'a Project, operation: &'a Operation, views: &[View<'a>]) -> ToolRow<'a> {
    let interface = operation.tool().map(|tool| tool.interface);
    let profile = operation.profile();
    let labels = profile.as_ref().map(|it| project.policy.labels_of(it));
    ToolRow {
        tool: &operation.name,
        summary: interface.and_then(|interface| interface.summary.as_deref()),
        method: &operation.method,
        path: &operation.path,
        scope: operation.scope(),
        risk: profile.as_ref().map(|profile| profile.risk),
        writes: profile.as_ref().map(|profile| profile.writes),
        labels: labels.unwrap_or_default(),
        operation,
        routes: views.iter().map(|view| cell(operation, view)).collect(),
        idle: Idle::of(operation),
    }
}

fn cell<'a>(operation: &'a Operation, view: &View<'a>) -> Cell<'a> {
    let route = view.route;
    let exposure = view.expose(operation, route.may_have_subject());
    let Some(offer) = &exposure.offer else {
        let mut codes: Vec<&'static str> = exposure.hiding().map(Reason::code).collect();
        codes.dedup();
        return Cell {
            route: &route.name,
            visible: false,
            only_with_subject: false,
            approval: None,
            unapproved: false,
            hidden_because: codes,
            why: exposure.why_hidden(),
            renamed_to: None,
            rules: Vec::new(),
            is_limited: false,
        };
    };

    let only_with_subject = route.subject == SubjectMode::Optional && offer.needs_subject();
    let mut rules = Vec::new();
    let mut is_limited = false;
    for applied in clauses_for(offer.tool, route) {
        let clause = &applied.clause.value;
        rules.push(clause.describe());
        is_limited |= matches!(
            clause,
            Clause::Pin { .. }
                | Clause::DenyUnless { .. }
                | Clause::Arguments(_)
                | Clause::Returns(_)
        );
    }
    let why = exposure.reasons.first().map(|why| exposure.message(why));
    Cell {
        route: &route.name,
        visible: true,
        only_with_subject,
        approval: offer.approval_summary(),
        unapproved: may_allow(&offer.contract.terms),
        hidden_because: Vec::new(),
        why: why.unwrap_or_default(),
        renamed_to: (offer.name() != operation.name).then(|| offer.name().to_owned()),
        rules,
        is_limited,
    }
}

/// `tools` must be sorted by scope.
fn scope_rows<'a>(tools: &[ToolRow<'a>], routes: usize) -> Vec<ScopeRow<'a>> {
    let mut rows: Vec<ScopeRow<'a>> = Vec::new();
    for group in tools.chunk_by(|a, b| a.scope == b.scope) {
        if let Some(scope) = group[0].scope {
            rows.push(ScopeRow {
                scope,
                tools: group.len(),
                risk: group.iter().filter_map(|row| row.risk).max(),
                routes: (0..routes).map(|at| count_visible(group, at)).collect(),
                is_idle: group.iter().all(|row| row.idle.is_some()),
            });
        }
    }
    rows
}

/// How many of `tools` the route with this index sees.
fn count_visible(tools: &[ToolRow<'_>], route: usize) -> usize {
    tools.iter().filter(|row| row.routes[route].visible).count()
}
