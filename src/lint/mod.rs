//! Every finding about a project, with the project's lint settings applied.

mod authority;
mod conditions;
mod credentials;
mod dead_rules;
mod naming;
mod report;
mod routes;
mod safeguards;
mod selectors;
mod side_doors;
mod usage;
mod wording;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::catalog::{Operation, Tool};
use crate::diagnostic::{Class, Diagnostic, Failure, Location, Result, Rule, Severity};
use crate::exposure::{Listing, View};
use crate::policy::{Ignore, LintSettings, Route};
use crate::project::Project;
use crate::proof::Prover;
pub use report::{LintJson, github, gitlab, json, sarif};
use side_doors::Twins;
use usage::Usages;

/// What `reach lint` found, and how much it checked.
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
    pub assertions: AssertionCounts,
    /// What `lint.enforce` stops on: the errors that hide no tool, such as a misspelt safeguard.
    blockers: Vec<Diagnostic>,
}

/// What became of the project's assertions.
#[derive(Default)]
pub struct AssertionCounts {
    pub checked: usize,
    pub failed: usize,
    /// None is checked unless every spec of the project was read.
    pub skipped: usize,
    /// The names of those that hold only because a selector picks no operation.
    pub vacuous: Vec<String>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

/// What the families of rules about tools read and write.
struct Linter<'a> {
    project: &'a Project,
    usages: &'a Usages<'a>,
    findings: Findings<'a>,
}

/// One family's or one route's findings, with the project's settings applied as they come in.
struct Findings<'a> {
    settings: &'a LintSettings,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    kept: Vec<Diagnostic>,
    blockers: Vec<Diagnostic>,
    ignored: usize,
}

impl<'a> Findings<'a> {
    fn new(project: &'a Project) -> Findings<'a> {
        Findings {
            settings: &project.policy.lint,
            tally: Tally::default(),
        }
    }

    fn is_ignored(
        &self,
        finding: &Diagnostic,
        operation: Option<&Operation>,
        route: Option<&Route>,
    ) -> bool {
        if finding.hides() || finding.rule.class() == Class::Hides {
            // `overlay-unmatched` hides only if no entry ignores it outright.
            return false;
        }
        let is_named = |name: &String| {
            operation.is_some_and(|own| own.name == *name || own.id.as_ref() == Some(name))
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
        let severity = match self.settings.severities.get(&finding.rule) {
            Some(chosen) => *chosen,
            None => Some(finding.severity),
        };
        let is_ignored = self.is_ignored(&finding, operation, route);
        let severity = match severity {
            Some(severity) if !is_ignored => severity,
            Some(_) | None => {
                self.tally.ignored += 1;
                return;
            }
        };

        let hides = finding.hides();
        finding.severity = severity;
        if severity == Severity::Error && !hides {
            self.tally.blockers.push(finding.clone());
        }
        self.tally.kept.push(finding);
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

/// Sorts findings, and keeps one of each: a fault in a shared schema or block is written once.
pub fn tidy(findings: &mut Vec<Diagnostic>) {
    fn position(finding: &Diagnostic) -> (&str, usize, Rule) {
        let location = &finding.location;
        (&location.file.name, location.span.start, finding.rule)
    }
    findings.sort_by(|a, b| position(a).cmp(&position(b)));

    let mut seen = HashSet::default();
    findings.retain(|finding| {
        let (file, start, rule) = position(finding);
        seen.insert((file.to_owned(), start, rule, finding.message.clone()))
    });
}

/// What was found while the specs were read.
fn from_catalog(linter: &mut Linter<'_>) {
    let catalog = &linter.project.catalog;
    for finding in &catalog.findings {
        linter.findings.add(finding.clone(), None, None);
    }
    for (warnings, users) in catalog.shared_warnings() {
        for warning in warnings {
            linter.findings.add_shared(warning, &users);
        }
    }
    for operation in &catalog.operations {
        for finding in &operation.findings {
            linter.findings.add(finding.clone(), Some(operation), None);
        }
    }
}

/// Each family checks the whole project for its own rules.
const FAMILIES: [fn(&mut Linter<'_>); 9] = [
    from_catalog,
    conditions::check,
    safeguards::check,
    authority::check,
    credentials::check,
    naming::check,
    wording::check,
    selectors::check_labels,
    selectors::check_assertions,
];

/// Checks the routes one by one. Each route's tools are dropped before the next are made, so memory
/// does not grow with routes times tools.
fn check_routes(project: &Project, usages: &Usages<'_>, prover: &Prover<'_>) -> Vec<Tally> {
    if project.policy.routes.is_empty() {
        return Vec::new();
    }
    let scopes = routes::declared_scopes(&project.catalog);
    let twins = Twins::find(&project.catalog);
    let check = |route: &Route| {
        let view = View::new(project, route);
        let Listing { offers, faults } = view.listing();
        usages.add(&offers);

        let mut findings = Findings::new(project);
        let mut found = faults;
        found.extend(routes::check(project, &view, &offers, &scopes));
        found.extend(selectors::check_only(project, route));
        found.extend(selectors::check_named_tools(project, route));
        found.extend(dead_rules::check(route, &offers));
        found.extend(wording::check_route(route));
        for finding in found {
            findings.add(finding, None, Some(route));
        }
        twins.check(&mut findings, &view);

        // No setting applies to these, and they stop only their own route.
        findings.tally.kept.extend(prover.breaches(&view, &offers));
        findings.tally
    };
    project.policy.routes.par_iter().map(check).collect()
}

pub fn lint(project: &Project) -> Report {
    let assertions = &project.policy.assertions;
    if !project.is_complete() {
        let mut report = lint_with(project, &Prover::of(project, &[]));
        report.assertions.skipped = assertions.len();
        return report;
    }
    let prover = Prover::new(project);
    let mut report = lint_with(project, &prover);
    report.assertions.checked = assertions.len();
    report.assertions.vacuous = prover.vacuous().map(|it| it.name.clone()).collect();
    for assertion in assertions {
        let mut findings = prover.findings_about(&assertion.name, &report.diagnostics);
        if findings.next().is_some() {
            report.assertions.failed += 1;
        }
    }
    report
}

fn lint_with(project: &Project, prover: &Prover<'_>) -> Report {
    let catalog = &project.catalog;
    let usages = Usages::new(project);
    let mut tallies = check_routes(project, &usages, prover);
    let run = |family: fn(&mut Linter<'_>)| {
        let mut linter = Linter {
            project,
            usages: &usages,
            findings: Findings::new(project),
        };
        family(&mut linter);
        linter.findings.tally
    };
    tallies.par_extend(FAMILIES.into_par_iter().map(run));

    let operations = catalog.operations.iter();
    let mut report = Report {
        diagnostics: prover.unmatched().cloned().collect(),
        specs: catalog.specs.len(),
        operations: catalog.operations.len(),
        declared: operations.filter(|one| one.block.is_some()).count(),
        tools: catalog.tools().count(),
        routes: project.policy.routes.len(),
        ignored: 0,
        assertions: AssertionCounts::default(),
        blockers: Vec::new(),
    };
    for tally in tallies {
        report.diagnostics.extend(tally.kept);
        report.blockers.extend(tally.blockers);
        report.ignored += tally.ignored;
    }
    tidy(&mut report.diagnostics);
    tidy(&mut report.blockers);
    report
}

/// The errors that stop every command which exposes tools. Without `lint.enforce` there are none.
pub fn blockers(project: &Project) -> Vec<Diagnostic> {
    if project.policy.lint.is_enforced {
        lint_with(project, &Prover::of(project, &[])).blockers
    } else {
        Vec::new()
    }
}

/// Fails on the first of the [`blockers`].
pub fn enforce(project: &Project) -> Result<()> {
    let Some(first) = blockers(project).into_iter().next() else {
        return Ok(());
    };
    let rule = first.rule.id();
    let message = format!("{} ({rule}), and `lint.enforce` is on", first.message);
    Err(Failure::at(first.location, message, first.help))
}
