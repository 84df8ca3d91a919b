//! What each route may call, beside what it did call.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::ledger::{EventKind, Filter, Ledger, time};
use crate::diagnostic::Result;
use crate::exposure::View;
use crate::policy::Route;
use crate::project::Project;
use crate::table::{row, table};
use crate::text;

/// The output of `reach usage --format json`.
#[derive(Serialize, JsonSchema)]
pub struct UsageJson {
    /// The time of the first event that was read; null if there is none.
    since: Option<String>,
    routes: Vec<RouteUsage>,
}

#[derive(Serialize, JsonSchema)]
struct RouteUsage {
    route: String,
    /// Each tool that the route may call.
    tools: Vec<ToolUsage>,
    /// Calls to tools that the route does not have, or no longer has.
    other_calls: u64,
    /// The selector for the tools that had a call allowed or held; null if none had.
    only: Option<Only>,
}

#[derive(Serialize, JsonSchema)]
struct Only {
    tools: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ToolUsage {
    tool: String,
    scope: String,
    risk: String,
    #[serde(flatten)]
    counts: Counts,
}

/// Decisions on calls. One that was held, and then approved, counts as held and as allowed.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
struct Counts {
    allowed: u64,
    held: u64,
    denied: u64,
}

impl Counts {
    fn add(&mut self, detail: &Value) {
        match detail["decision"].as_str() {
            Some("allow") => self.allowed += 1,
            Some("hold") => self.held += 1,
            Some(_) | None => self.denied += 1,
        }
    }
}

/// By tool.
type RouteCounts = BTreeMap<String, Counts>;

/// For the route that `filter` names, or else for all.
pub fn usage(ledger: &Ledger, project: &Project, filter: &Filter) -> Result<UsageJson> {
    let mut routes = Vec::new();
    match &filter.route {
        Some(name) => routes.push(project.policy.route(name)?),
        None => routes.extend(&project.policy.routes),
    }

    let mut since = None;
    let mut by_route: BTreeMap<String, RouteCounts> = BTreeMap::new();
    ledger.read_trail(filter, &mut |events| {
        for event in events {
            since.get_or_insert(event.at);
            if event.event == EventKind::Decision {
                let by_tool = by_route.entry(event.who.route.clone()).or_default();
                let counts = by_tool.entry(event.who.tool.clone()).or_default();
                counts.add(&event.read_detail()?);
            }
        }
        Ok(())
    })?;

    let mut usages = Vec::new();
    for route in routes {
        let counts = by_route.remove(&route.name).unwrap_or_default();
        usages.push(RouteUsage::new(project, route, counts));
    }
    Ok(UsageJson {
        since: since.map(time),
        routes: usages,
    })
}

impl RouteUsage {
    fn new(project: &Project, route: &Route, mut by_tool: RouteCounts) -> RouteUsage {
        let mut tools = Vec::new();
        let mut used = Vec::new();
        for offer in View::new(project, route).offers(route.may_have_subject()) {
            let counts = by_tool.remove(offer.name()).unwrap_or_default();
            if counts.allowed + counts.held > 0 {
                // A selector knows a tool by its name before any `rename`.
                used.push(offer.tool.name().to_owned());
            }
            tools.push(ToolUsage {
                tool: offer.name().to_owned(),
                scope: offer.contract.terms.scope.clone(),
                risk: offer.contract.terms.risk.name().to_owned(),
                counts,
            });
        }
        used.sort();

        let others = by_tool.values();
        RouteUsage {
            route: route.name.clone(),
            tools,
            other_calls: others.map(|it| it.allowed + it.held + it.denied).sum(),
            only: (!used.is_empty()).then_some(Only { tools: used }),
        }
    }

    fn describe(&self) -> String {
        let used = self.only.as_ref().map_or(0, |only| only.tools.len());
        let offered = text::count(self.tools.len(), "tool");
        let heading = format!("Route `{}` used {used} of its {offered}.", self.route);
        let mut report = text::inert(&heading) + "\n";

        let mut rows = vec![row(["TOOL", "SCOPE", "RISK", "ALLOWED", "HELD", "DENIED"])];
        for usage in &self.tools {
            rows.push(row([
                &usage.tool,
                &usage.scope,
                &usage.risk,
                &usage.counts.allowed.to_string(),
                &usage.counts.held.to_string(),
                &usage.counts.denied.to_string(),
            ]));
        }
        report += &table(&rows);

        if self.other_calls > 0 {
            let calls = text::count(self.other_calls as usize, "call");
            report += &format!("{calls} named a tool that it does not have.\n");
        }
        if let Some(only) = &self.only {
            let names: Vec<String> = only.tools.iter().map(|name| in_yaml(name)).collect();
            report += "This would have been enough:\n";
            report += &format!("  only: {{tools: [{}]}}\n", names.join(", "));
        }
        report
    }
}

/// A tool may be named `null` or `true`, which YAML would not read as text.
fn in_yaml(name: &str) -> String {
    match serde_yaml::to_string(name) {
        Ok(written) if written.trim_end() == name => name.to_owned(),
        Ok(_) | Err(_) => json!(name).to_string(),
    }
}

impl UsageJson {
    pub fn describe(&self) -> String {
        let mut parts = vec![match &self.since {
            Some(since) => format!("The earliest call is from {since}.\n"),
            None => "The audit trail has no calls in that time.\n".to_owned(),
        }];
        parts.extend(self.routes.iter().map(RouteUsage::describe));
        parts.join("\n")
    }
}
