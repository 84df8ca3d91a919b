//! Every finding about a project, with the project's lint settings applied.

mod authority;
mod conditions;
mod credentials;
mod naming;
mod report;
mod routes;
mod safeguards;
mod wording;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::catalog::{Operation, Tool};
use crate::diagnostic::{Class, Diagnostic, Location, Rule, Severity};
use crate::exposure::{Offer, offers};
use crate::policy::{Ignore, LintSettings, Route};
use crate::project::Project;
pub use report::{LintJson, github, gitlab, json, sarif};

pub struct Report {
    /// Sorted by file and position.
    pub diagnostics: Vec<Diagnostic>,
    pub specs: usize,
    pub operations: usize,
    pub declared: usize,
    pub tools: usize,
    pub routes: usize,
    /// Findings that the project's settings silenced.
    pub ignored: usize,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

/// What the rule families read and write.
struct Linter<'a> {
    project: &'a Project,
    /// Each route with the most that any of its callers sees.
    routes: &'a [(&'a Route, Vec<Offer<'a>>)],
    findings: Findings<'a>,
}

struct Findings<'a> {
    settings: &'a LintSettings,
    kept: Vec<Diagnostic>,
    ignored: usize,
}

impl Findings<'_> {
    fn is_ignored(
        &self,
        finding: &Diagnostic,
        operation: Option<&Operation>,
        route: Option<&Route>,
    ) -> bool {
        let is_named = |name: &String| {
            operation.is_some_and(|operation| {
                operation.name == *name || operation.id.as_ref() == Some(name)
            })
        };
        let is_on = |name: &String| route.is_some_and(|route| route.name == *name);
        self.settings.ignores.iter().any(|ignore: &Ignore| {
            ignore.rule == finding.rule
                && ignore.operation.as_ref().is_none_or(is_named)
                && ignore.route.as_ref().is_none_or(is_on)
        })
    }

    /// Adds a finding about a shared schema. It is ignored only if it is for all of its `users`.
    fn add_shared(&mut self, finding: &Diagnostic, users: &[&Operation]) {
        let minds = |user: &&&Operation| !self.is_ignored(finding, Some(user), None);
        let user = users.iter().find(minds).or(users.first());
        self.add(finding.clone(), user.copied(), None);
    }

    fn add(
        &mut self,
        mut finding: Diagnostic,
        operation: Option<&Operation>,
        route: Option<&Route>,
    ) {
        let severity = self
            .settings
            .severities
            .get(&finding.rule)
            .copied()
            .unwrap_or(Some(finding.severity));
        match severity.filter(|_| {
            finding.rule.class() == Class::Hides || !self.is_ignored(&finding, operation, route)
        }) {
            Some(severity) => {
                finding.severity = severity;
                self.kept.push(finding);
            }
            None => self.ignored += 1,
        }
    }

    fn on_tool(
        &mut self,
        tool: Tool<'_>,
        rule: Rule,
        location: Location,
        message: String,
        help: impl Into<String>,
    ) {
        self.add(
            Diagnostic::new(rule, location, message, help),
            Some(tool.operation),
            None,
        );
    }
}

impl<'a> Linter<'a> {
    /// The tool as each route that sees it has it.
    fn offers_of(&self, tool: Tool<'a>) -> Vec<&Offer<'a>> {
        let seen = self.routes.iter().filter_map(|(_, offers)| {
            offers.get(
                offers
                    .binary_search_by_key(&tool.name(), |offer| offer.tool.name())
                    .ok()?,
            )
        });
        seen.collect()
    }
}

/// Sorts findings, and keeps one of each: a fault in a shared schema or block is written once.
pub fn tidy(findings: &mut Vec<Diagnostic>) {
    findings.sort_by(|a, b| {
        (&a.location.file.name, a.location.span.start, a.rule).cmp(&(
            &b.location.file.name,
            b.location.span.start,
            b.rule,
        ))
    });
    let mut seen: HashSet<(Rule, String, usize, String)> = HashSet::default();
    findings.retain(|finding| {
        seen.insert((
            finding.rule,
            finding.location.file.name.clone(),
            finding.location.span.start,
            finding.message.clone(),
        ))
    });
}

/// What was found while the specs were read.
fn from_catalog(
    Linter {
        project, findings, ..
    }: &mut Linter<'_>,
) {
    project
        .catalog
        .findings
        .iter()
        .for_each(|finding| findings.add(finding.clone(), None, None));
    for (warnings, users) in project.catalog.shared_warnings() {
        for warning in warnings {
            findings.add_shared(warning, &users);
        }
    }
    for operation in &project.catalog.operations {
        operation
            .findings
            .iter()
            .for_each(|finding| findings.add(finding.clone(), Some(operation), None));
    }
}

pub fn lint(project: &Project) -> Report {
    let catalog = &project.catalog;
    let routes: Vec<(&Route, Vec<Offer<'_>>)> = project
        .policy
        .routes
        .par_iter()
        .map(|route| (route, offers(catalog, route, route.may_have_subject())))
        .collect();
    let families: [fn(&mut Linter<'_>); 8] = [
        from_catalog,
        conditions::check,
        safeguards::check,
        authority::check,
        credentials::check,
        naming::check,
        wording::check,
        routes::check,
    ];
    let run = |family: fn(&mut Linter<'_>)| {
        let findings = Findings {
            settings: &project.policy.lint,
            kept: Vec::new(),
            ignored: 0,
        };
        let mut linter = Linter {
            project,
            routes: &routes,
            findings,
        };
        family(&mut linter);
        (linter.findings.kept, linter.findings.ignored)
    };
    let (kept, ignored): (Vec<Vec<Diagnostic>>, Vec<usize>) =
        families.into_par_iter().map(run).unzip();
    let mut kept: Vec<Diagnostic> = kept.into_iter().flatten().collect();
    tidy(&mut kept);
    Report {
        diagnostics: kept,
        specs: catalog.specs.len(),
        operations: catalog.operations.len(),
        declared: catalog
            .operations
            .iter()
            .filter(|operation| operation.block.is_some())
            .count(),
        tools: catalog.tools().count(),
        routes: project.policy.routes.len(),
        ignored: ignored.into_iter().sum(),
    }
}
