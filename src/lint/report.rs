//! Lint findings for programs: JSON, SARIF, GitHub workflow commands and GitLab code quality.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::Report;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::sarif::{self, SarifResult, SarifRule};
use crate::source::repository_path;
use crate::{text, value};

/// The output of `reach lint --format json`.
#[derive(Serialize, JsonSchema)]
pub struct LintJson<'a> {
    diagnostics: Vec<Finding<'a>>,
    summary: Summary,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    /// An id that `reach rules` lists.
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: &'a str,
    /// Relative to the working directory.
    file: &'a str,
    /// From 1.
    line: usize,
    /// From 1, in characters.
    column: usize,
    end_column: usize,
    /// A JSON Pointer from the top of `file`.
    pointer: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    errors: usize,
    warnings: usize,
    /// Findings that the project's lint settings silenced.
    ignored: usize,
    specs: usize,
    operations: usize,
    declared: usize,
    /// Operations that are enabled and sound.
    tools: usize,
    routes: usize,
}

pub fn json(report: &Report) -> String {
    let findings = report.diagnostics.iter().map(|finding| {
        let (location, start) = (&finding.location, finding.location.start());
        Finding {
            rule: finding.rule.id(),
            severity: finding.severity,
            message: &finding.message,
            help: &finding.help,
            file: &location.file.name,
            line: start.line,
            column: start.column,
            end_column: location.end().column,
            pointer: &location.pointer,
        }
    });
    let &Report {
        specs,
        operations,
        declared,
        tools,
        routes,
        ignored,
        ..
    } = report;
    let (errors, warnings) = (
        report.count(Severity::Error),
        report.count(Severity::Warning),
    );
    value::pretty(&LintJson {
        diagnostics: findings.collect(),
        summary: Summary {
            errors,
            warnings,
            ignored,
            specs,
            operations,
            declared,
            tools,
            routes,
        },
    })
}

fn full_message(finding: &Diagnostic) -> String {
    text::inert(&format!("{}; {}", finding.message, finding.help))
}

/// Each finding with an id that survives moved lines, and tells apart findings at one place.
fn fingerprinted(report: &Report) -> impl Iterator<Item = (&Diagnostic, String)> {
    let mut seen: HashMap<String, usize> = HashMap::default();
    report.diagnostics.iter().map(move |finding| {
        let place = json!([
            finding.rule.id(),
            repository_path(&finding.location.file),
            finding.location.pointer
        ]);
        let hash = value::sha256(place.to_string())[..16].to_owned();
        let occurrence = *seen
            .entry(hash.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        (finding, format!("{hash}:{occurrence}"))
    })
}

pub fn sarif(report: &Report) -> String {
    let describe = |rule: &Rule| SarifRule {
        id: rule.id(),
        summary: rule.summary(),
        explanation: rule.explanation(),
        level: rule.class().severity().name(),
    };
    let results = fingerprinted(report).map(|(finding, fingerprint)| SarifResult {
        rule: finding.rule.id(),
        level: finding.severity.name(),
        message: full_message(finding),
        location: &finding.location,
        fingerprint,
    });
    let is_complete = report
        .diagnostics
        .iter()
        .all(|finding| finding.rule != Rule::UnreadableDocument);
    sarif::log(
        &Rule::ALL
            .iter()
            .map(describe)
            .collect::<Vec<SarifRule<'_>>>(),
        &results.collect::<Vec<SarifResult<'_>>>(),
        is_complete,
    )
}

pub fn github(report: &Report) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let command = |finding: &Diagnostic| {
        let file = data(&text::inert(&repository_path(&finding.location.file)))
            .replace(':', "%3A")
            .replace(',', "%2C");
        let (start, end) = (finding.location.start(), finding.location.end());
        let place = format!(
            "file={file},line={},endLine={},col={},endColumn={}",
            start.line, end.line, start.column, end.column
        );
        format!(
            "::{} {place},title={}::{}\n",
            finding.severity.name(),
            finding.rule.id(),
            data(&full_message(finding))
        )
    };
    report.diagnostics.iter().map(command).collect()
}

pub fn gitlab(report: &Report) -> String {
    let entries = fingerprinted(report).map(|(finding, fingerprint)| {
        json!({
            "description": full_message(finding),
            "check_name": finding.rule.id(),
            "fingerprint": fingerprint,
            "severity": if finding.severity == Severity::Error { "major" } else { "minor" },
            "location": {"path": repository_path(&finding.location.file), "lines": {"begin": finding.location.start().line}},
        })
    });
    value::pretty(&entries.collect::<Value>())
}
