//! Every route against every scope and tool.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::acc::Risk;
use crate::catalog::Operation;
use crate::diagnostic::{Failure, Result};
use crate::exposure::expose;
use crate::policy::{Route, SubjectMode};
use crate::project::Project;

/// The output of `reach matrix --format json`. Each `routes` list is in the order of the top one.
#[derive(Serialize, JsonSchema)]
pub struct MatrixJson<'a> {
    pub(super) routes: Vec<RouteJson<'a>>,
    pub(super) scopes: Vec<ScopeRow<'a>>,
    /// Every operation, sorted by scope and name.
    pub(super) tools: Vec<ToolRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RouteJson<'a> {
    pub route: &'a str,
    pub description: Option<&'a str>,
    pub subject: SubjectMode,
    /// How many tools it can see.
    pub tools: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ScopeRow<'a> {
    pub scope: &'a str,
    /// How many operations declare it.
    pub tools: usize,
    /// How many of them each route can see.
    pub routes: Vec<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ToolRow<'a> {
    pub tool: &'a str,
    pub summary: Option<&'a str>,
    pub method: &'a str,
    pub path: &'a str,
    pub scope: Option<&'a str>,
    pub risk: Option<Risk>,
    pub routes: Vec<Cell<'a>>,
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
    /// The codes of `reach explain` that hide it.
    pub hidden_because: Vec<&'static str>,
    /// The reasons, in words.
    pub why: String,
}

fn cell<'a>(operation: &'a Operation, route: &'a Route) -> Cell<'a> {
    let exposure = expose(operation, route, route.may_have_subject());
    let mut hidden_because: Vec<&'static str> =
        exposure.hiding().map(|reason| reason.code()).collect();
    hidden_because.dedup();
    let allowed = exposure
        .reasons
        .first()
        .filter(|_| exposure.offer.is_some())
        .map(|reason| exposure.message(reason));
    Cell {
        route: &route.name,
        visible: exposure.offer.is_some(),
        only_with_subject: exposure.offer.is_some()
            && route.subject == SubjectMode::Optional
            && expose(operation, route, false).offer.is_none(),
        approval: exposure
            .offer
            .as_ref()
            .and_then(|offer| offer.approval_summary()),
        hidden_because,
        why: allowed.unwrap_or_else(|| exposure.why_hidden()),
    }
}

pub fn matrix(project: &Project) -> Result<MatrixJson<'_>> {
    let routes = &project.policy.routes;
    if routes.is_empty() {
        return Err(Failure::new(
            "there are no routes to compare",
            "add `routes` to `reach.yaml`, or name that file with `--config`",
        ));
    }
    let rows = project.catalog.operations.iter().map(|operation| ToolRow {
        tool: &operation.name,
        summary: operation
            .tool()
            .and_then(|tool| tool.interface.summary.as_deref()),
        method: &operation.method,
        path: &operation.path,
        scope: operation.scope(),
        risk: operation
            .declaration
            .as_ref()
            .map(|declaration| declaration.effective_risk(operation.method == "GET")),
        routes: routes.iter().map(|route| cell(operation, route)).collect(),
    });
    let mut tools: Vec<ToolRow<'_>> = rows.collect();
    tools.sort_by_key(|row| (row.scope.is_none(), row.scope));
    let mut by_scope: BTreeMap<&str, Vec<&ToolRow<'_>>> = BTreeMap::new();
    tools
        .iter()
        .filter_map(|row| Some((row.scope?, row)))
        .for_each(|(scope, row)| by_scope.entry(scope).or_default().push(row));
    let seen = |rows: &[&ToolRow<'_>]| {
        (0..routes.len())
            .map(|index| rows.iter().filter(|row| row.routes[index].visible).count())
            .collect::<Vec<usize>>()
    };
    let scopes = by_scope
        .into_iter()
        .map(|(scope, rows)| ScopeRow {
            scope,
            tools: rows.len(),
            routes: seen(&rows),
        })
        .collect();
    let totals = routes
        .iter()
        .zip(seen(&tools.iter().collect::<Vec<&ToolRow<'_>>>()));
    let routes = totals.map(|(route, tools)| RouteJson {
        route: &route.name,
        description: route.description.as_deref(),
        subject: route.subject,
        tools,
    });
    Ok(MatrixJson {
        routes: routes.collect(),
        scopes,
        tools,
    })
}
