//! The commands that read a project and print one answer.

use std::collections::BTreeSet;
use std::path::Path;

use acc_reach::internal::{
    self as reach, Disk, Effect, Failure, Project, Proposal, Report, Result, Rule, Severity,
    SourceFile, Verdict, count,
};

use super::args::{
    Check, Diff, DiffFormat, Explain, FailOn, Lint, LintFormat, Matrix, MatrixFormat, PlainFormat,
};
use super::global::Global;
use super::output::{print, print_or_write, say, screen};
use super::{Exit, keep, snippet};

fn lint_summary(report: &Report) -> String {
    let ignored = if report.ignored > 0 {
        format!(", {} ignored", report.ignored)
    } else {
        String::new()
    };
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| count(report.count(severity), severity.name()));
    let (specs, operations, routes) = (
        count(report.specs, "spec"),
        count(report.operations, "operation"),
        count(report.routes, "route"),
    );
    format!(
        "{errors}, {warnings}{ignored}. Checked {specs} and {routes}: {operations}, {} declared, {}.",
        report.declared,
        count(report.tools, "tool")
    )
}

pub fn lint(global: &Global, args: &Lint) -> Result<Exit> {
    let report = keep(reach::lint(keep(global.load_leniently(&args.input.specs)?)));
    print(&match args.format {
        LintFormat::Human => {
            snippet::findings(&report.diagnostics, screen(&std::io::stdout()))
                + &lint_summary(report)
                + "\n"
        }
        LintFormat::Json => reach::lint_json(report),
        LintFormat::Sarif => reach::lint_sarif(report),
        LintFormat::Github => reach::github(report),
        LintFormat::Gitlab => reach::gitlab(report),
    })?;
    let unreadable = report
        .diagnostics
        .iter()
        .find(|finding| finding.rule == Rule::UnreadableDocument);
    if args.format != LintFormat::Human {
        unreadable
            .into_iter()
            .for_each(|finding| say(&format!("{}: {}", finding.location, finding.message)));
        say(&lint_summary(report));
    }
    let is_failed =
        report.count(Severity::Error) > 0 || (args.strict && !report.diagnostics.is_empty());
    Ok(if unreadable.is_some() {
        Exit::CouldNotRun
    } else {
        Exit::no_if(is_failed)
    })
}

pub fn explain(global: &Global, args: &Explain) -> Result<Exit> {
    let project = global.load(&args.input.specs)?;
    let route = project.policy.route(&args.route)?;
    let explanation = reach::explain(
        project,
        route,
        route.has_subject(args.with_subject)?,
        args.tool.as_deref(),
    )?;
    print(&match args.format {
        PlainFormat::Json => reach::pretty(&explanation),
        PlainFormat::Human if args.tool.is_some() => explanation.details(),
        PlainFormat::Human => explanation.overview(),
    })?;
    warn_of_errors(project, "the project");
    Ok(Exit::Fine)
}

pub fn matrix(global: &Global, args: &Matrix) -> Result<Exit> {
    let project = global.load(&args.input.specs)?;
    protect_inputs(project, args.output.as_deref())?;
    let matrix = keep(reach::matrix(project)?);
    let page = match args.format {
        MatrixFormat::Human => matrix.terminal(),
        MatrixFormat::Markdown => matrix.markdown(),
        MatrixFormat::Csv => matrix.csv(),
        MatrixFormat::Json => reach::pretty(matrix),
        MatrixFormat::Html => matrix.html(),
    };
    print_or_write(args.output.as_deref(), &page)?;
    warn_of_errors(project, "the project");
    Ok(Exit::Fine)
}

/// An argument's own text, or with `@` that of the file it names.
fn inline_or_file(argument: &str, flag: &str) -> Result<std::sync::Arc<SourceFile>> {
    match argument.strip_prefix('@') {
        Some(path) => reach::read_text(&Disk, &reach::absolute(Path::new(path))),
        None => Ok(SourceFile::new(
            flag.to_owned(),
            Default::default(),
            argument.to_owned(),
        )),
    }
}

pub fn warn_of_skipped_overlays(project: &Project) {
    if !project.without_overlays.is_empty() {
        let specs = reach::list(&project.without_overlays);
        say(&format!(
            "warning: the project file does not list {specs}, so none of its overlays was applied"
        ));
    }
}

/// Refuses to write a result over one of the files that it was made from.
pub fn protect_inputs<'a>(
    project: &Project,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    match outputs.into_iter().find(|path| project.was_read_from(path)) {
        Some(path) => Err(Failure::new(
            format!("{} is one of the project's own files", path.display()),
            "write the output elsewhere",
        )),
        None => Ok(()),
    }
}

/// Warns of errors that a command passes over, since each hides a tool or drops a safeguard.
pub fn warn_of_errors(project: &Project, place: &str) {
    let errors: Vec<_> = project
        .catalog
        .all_findings()
        .filter(|finding| {
            finding.severity == Severity::Error
                && project.policy.lint.severities.get(&finding.rule) != Some(&None)
        })
        .collect();
    if let Some(first) = errors.first() {
        say(&format!(
            "warning: {place} has {} that `reach lint` explains, such as {}: {}",
            count(errors.len(), "error"),
            first.location,
            first.message
        ));
    }
}

pub fn diff(global: &Global, args: &Diff) -> Result<Exit> {
    let mut accepted: BTreeSet<String> = BTreeSet::new();
    for argument in &args.accept {
        let file = inline_or_file(argument, "--accept")?;
        let lines = file
            .text
            .split(['\n', '\r'])
            .filter_map(|line| line.split('#').next());
        accepted.extend(
            lines
                .flat_map(|line| line.split([' ', '\t', ',']))
                .filter(|id| !id.is_empty())
                .map(str::to_owned),
        );
    }
    let releases = keep(reach::load_releases(
        &args.base,
        args.head.as_deref(),
        global.config.as_deref(),
        global.root.as_deref(),
    )?);
    let mut diff = reach::compare(
        &releases.base,
        &releases.head,
        args.route.as_deref(),
        releases.is_policy_compared,
    )?;
    let stale = diff.accept(&accepted);
    print(&match args.format {
        DiffFormat::Human => diff.terminal(),
        DiffFormat::Markdown => diff.markdown(),
        DiffFormat::Json => diff.json(),
        DiffFormat::Sarif => diff.sarif(),
    })?;
    if releases.base.catalog.specs.is_empty() {
        say(&format!(
            "note: the project did not exist at `{}`, so every tool is new",
            args.base
        ));
    }
    if !stale.is_empty() {
        say(&format!(
            "note: no change has the accepted {}: {}",
            if stale.len() == 1 { "id" } else { "ids" },
            stale.join(", ")
        ));
    }
    if diff.tools_seen == 0 && diff.changes().next().is_none() {
        say(
            "warning: no route sees any tool on either side, so nothing was compared; check the overlays and the routes",
        );
    }
    warn_of_skipped_overlays(&releases.head);
    warn_of_errors(&releases.head, "HEAD");
    let mut open = diff.changes().filter(|change| !change.is_accepted);
    Ok(Exit::no_if(match args.fail_on {
        FailOn::Widened => open.any(|change| change.kind.effect() == Effect::Widened),
        FailOn::Any => open.next().is_some(),
        FailOn::Never => false,
    }))
}

pub fn check(global: &Global, args: &Check) -> Result<Exit> {
    let project = global.load(&args.input.specs)?;
    let route = project.policy.route(&args.route)?;
    let mut proposal = Proposal::parse(&inline_or_file(&args.args, "--args")?)?;
    proposal.is_strict = args.strict_schemas;
    let decision = reach::decide(
        &project.catalog,
        route,
        &args.identity.caller(),
        &args.tool,
        proposal,
    )?;
    print(&match args.format {
        PlainFormat::Json => decision.json(),
        PlainFormat::Human => {
            let reasons = decision
                .reasons
                .iter()
                .map(|reason| reach::row(["", reason.code, &reason.message]));
            let rows: Vec<Vec<String>> = reasons
                .chain([reach::row(["", "action", &decision.action])])
                .collect();
            format!(
                "{}\n{}",
                decision.verdict.name().to_uppercase(),
                reach::table(&rows)
            )
        }
    })?;
    warn_of_errors(project, "the project");
    Ok(match decision.verdict {
        Verdict::Allow => Exit::Fine,
        Verdict::Hold => Exit::Hold,
        Verdict::Deny => Exit::No,
    })
}
