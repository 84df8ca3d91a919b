//! What can be told of a route's selectors and rules only by looking at all of its tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::clauses::{applies, name_on};
use super::filter;
use super::reason::Reason;
use super::unfit::{self, Misfit};
use super::unmatched::unmatched;
use crate::catalog::{Catalog, Tool};
use crate::diagnostic::{Diagnostic, Rule};
use crate::policy::{Clause, Named, Route, RouteRule, Setting};
use crate::project::Project;
use crate::{text, value};

/// It grows with a route's rules and faults, and not with its tools.
#[derive(Default)]
pub struct Survey {
    /// Each of these hides every tool of the route.
    unmatched_items: Vec<Arc<Diagnostic>>,
    unknown_inputs: Vec<Arc<Diagnostic>>,
    /// Findings that hide one tool, by its name in the spec.
    by_tool: BTreeMap<String, Vec<Arc<Diagnostic>>>,
    /// Each name that `rename` gives, with the tool's name in the spec.
    pub(super) renamed: BTreeMap<String, String>,
    /// For each rule with a `total`, by its index, a digest of the tools that add to the sum.
    sums: BTreeMap<usize, String>,
}

impl Survey {
    pub fn new(project: &Project, route: &Route) -> Survey {
        let mut survey = Survey::default();
        if route.only.is_none() && route.except.is_none() && route.rules.is_empty() {
            return survey;
        }
        let is_complete = project.is_complete();
        if is_complete {
            survey.find_unmatched_items(&project.catalog, route);
        }
        if route.rules.is_empty() {
            return survey;
        }

        let operations = project.catalog.operations.iter();
        let tools = Vec::from_iter(operations.filter_map(|one| filter::candidate(one, route)));
        for (index, rule) in route.rules.iter().enumerate() {
            for clause in &rule.clauses {
                let current = ClauseOnRoute {
                    route,
                    rule,
                    clause,
                    all_tools: &tools,
                };
                if is_complete {
                    survey.check_input_is_known(&current);
                }
                survey.note_clause(index, &current);
            }
        }
        survey
    }

    pub(super) fn without_unknown_names(self) -> Survey {
        Survey {
            unmatched_items: Vec::new(),
            unknown_inputs: Vec::new(),
            ..self
        }
    }

    /// Stands for the tools that add to the total of a rule; empty if the rule has none.
    pub(super) fn sum_of(&self, rule_index: usize) -> &str {
        self.sums.get(&rule_index).map_or("", String::as_str)
    }

    /// The reasons that hide a tool which the route would otherwise see.
    pub(super) fn reasons_to_hide(&self, tool: Tool<'_>) -> Vec<Reason<'static>> {
        let mut reasons = Vec::new();
        reasons.extend(self.unmatched_items.iter().cloned().map(Reason::Unmatched));
        reasons.extend(self.unknown_inputs.iter().cloned().map(Reason::RuleUnfit));
        if let Some(own) = self.by_tool.get(tool.name()) {
            reasons.extend(own.iter().cloned().map(Reason::RuleUnfit));
        }
        reasons
    }

    /// The findings that hide every tool, whether or not the route has any.
    pub(super) fn route_faults(&self) -> impl Iterator<Item = &Arc<Diagnostic>> {
        self.unmatched_items.iter().chain(&self.unknown_inputs)
    }

    /// Looks at the items that keep a tool out or put a safeguard on it. If such a tool were
    /// renamed, it would escape.
    fn find_unmatched_items(&mut self, catalog: &Catalog, route: &Route) {
        let mut items: Vec<Named<'_>> = Vec::new();
        for item in route.only.iter().flat_map(|only| only.items()) {
            if item.is_under_not {
                items.push(item.named);
            }
        }
        let matches = route.rules.iter().flat_map(|rule| &rule.selector);
        for selector in route.except.iter().chain(matches) {
            items.extend(selector.items().iter().map(|item| item.named));
        }

        for item in items {
            let finding = unmatched(catalog, item, Rule::SelectorUnmatched);
            self.unmatched_items.extend(finding.map(Arc::new));
        }
    }

    /// A misspelt input in a rule without `match` would be skipped for every tool.
    fn check_input_is_known(&mut self, current: &ClauseOnRoute<'_>) {
        if current.rule.selector.is_none()
            && !current.all_tools.is_empty()
            && current.tools().next().is_none()
        {
            let finding = unfit::on_route(current.route, current.all_tools, current.clause);
            self.unknown_inputs.push(Arc::new(finding));
        }
    }

    fn note_clause(&mut self, rule_index: usize, current: &ClauseOnRoute<'_>) {
        match &current.clause.value {
            Clause::Total { input, .. } => {
                let names = Vec::from_iter(current.tools().map(Tool::name));
                let sum = value::fingerprint(&(text::fold(input), names));
                self.sums.insert(rule_index, sum);
            }
            Clause::Rename(name) => {
                self.check_picks_one(current);
                if let [tool] = Vec::from_iter(current.tools())[..] {
                    self.renamed.insert(name.clone(), tool.name().to_owned());
                    self.check_name_is_free(current, tool, name);
                }
            }
            Clause::Description(_) => self.check_picks_one(current),
            Clause::Pin { .. }
            | Clause::DenyUnless { .. }
            | Clause::HoldUnless { .. }
            | Clause::Hold
            | Clause::Arguments(_)
            | Clause::Returns(_) => {}
        }
    }

    fn check_picks_one(&mut self, current: &ClauseOnRoute<'_>) {
        let tools: Vec<Tool<'_>> = current.tools().collect();
        if tools.len() > 1 {
            for &tool in &tools {
                self.hide(current, tool, &Misfit::PicksSeveral(tools.len()));
            }
        }
    }

    fn check_name_is_free(&mut self, current: &ClauseOnRoute<'_>, renamed: Tool<'_>, name: &str) {
        for &other in current.all_tools {
            if other.name() != renamed.name() && name_on(current.route, other) == name {
                self.hide(current, renamed, &Misfit::Clash(other.name()));
                self.hide(current, other, &Misfit::Clash(renamed.name()));
            }
        }
    }

    fn hide(&mut self, current: &ClauseOnRoute<'_>, tool: Tool<'_>, misfit: &Misfit<'_>) {
        let finding = unfit::on_tool(current.route, tool, current.clause, misfit);
        let findings = self.by_tool.entry(tool.name().to_owned()).or_default();
        findings.push(Arc::new(finding));
    }
}

/// One clause, and the tools of its route.
struct ClauseOnRoute<'a> {
    route: &'a Route,
    rule: &'a RouteRule,
    clause: &'a Setting<Clause>,
    /// Those that the route would see without its rules.
    all_tools: &'a [Tool<'a>],
}

impl<'a> ClauseOnRoute<'a> {
    /// The tools that the clause applies to.
    fn tools(&self) -> impl Iterator<Item = Tool<'a>> {
        let all = self.all_tools.iter().copied();
        all.filter(|tool| applies(self.rule, &self.clause.value, *tool))
    }
}
