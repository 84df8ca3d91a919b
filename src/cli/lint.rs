//! `reach lint`.

use std::mem::ManuallyDrop;

use acc_reach::internal::{self as reach, Report, Result, Rule, Severity, count, inert};

use super::args::{Lint, LintFormat};
use super::global::Global;
use super::output::{Exit, print, say, screen};
use super::{project, snippet};

pub fn run(global: &Global, args: &Lint) -> Result<Exit> {
    let project = project::load_leniently(global, global.policy()?, &args.input.specs)?;
    let report = ManuallyDrop::new(reach::lint(&project));
    let summary = summary(&report);
    print(&match args.format {
        LintFormat::Human => {
            let findings = snippet::findings(&report.diagnostics, screen(&std::io::stdout()));
            format!("{findings}{summary}\n")
        }
        LintFormat::Json => reach::lint_json(&report),
        LintFormat::Sarif => reach::lint_sarif(&report),
        LintFormat::Github => reach::github(&report),
        LintFormat::Gitlab => reach::gitlab(&report),
    })?;

    let mut findings = report.diagnostics.iter();
    let unreadable = findings.find(|finding| finding.rule == Rule::UnreadableDocument);
    // A program reads the output, so the person is told here.
    if args.format != LintFormat::Human {
        if let Some(finding) = unreadable {
            say(&format!("{}: {}", finding.location, finding.message));
        }
        say(&summary);
    }

    if unreadable.is_some() {
        return Ok(Exit::CouldNotRun);
    }
    let has_error = report.count(Severity::Error) > 0;
    let has_finding = !report.diagnostics.is_empty();
    Ok(Exit::no_if(has_error || (args.strict && has_finding)))
}

fn summary(report: &Report) -> String {
    let errors = count(report.count(Severity::Error), "error");
    let warnings = count(report.count(Severity::Warning), "warning");
    let mut found = format!("{errors}, {warnings}");
    if report.ignored > 0 {
        found += &format!(", {} ignored", report.ignored);
    }
    let mut summary = format!(
        "{found}. Checked {} and {}: {}, {} declared, {}.",
        count(report.specs, "spec"),
        count(report.routes, "route"),
        count(report.operations, "operation"),
        report.declared,
        count(report.tools, "tool")
    );

    let assertions = &report.assertions;
    let checked = count(assertions.checked, "assertion");
    if assertions.skipped > 0 {
        let skipped = count(assertions.skipped, "assertion");
        summary += &format!(" Skipped {skipped}, since not all of the project's specs were read.");
    } else if assertions.failed > 0 {
        summary += &format!(" {} of {checked} failed.", assertions.failed);
    } else if assertions.checked > 0 {
        summary += &format!(" Proved {checked}.");
    }
    for name in &assertions.vacuous {
        let name = inert(name);
        summary += &format!(" `{name}` holds only because a selector picks no operation.");
    }
    summary
}
