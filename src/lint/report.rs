//! Lint findings for programs: JSON, SARIF, GitHub workflow commands and GitLab code quality.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::Report;
use crate::diagnostic::{Breach, Diagnostic, Rule, Severity};
use crate::sarif::{self, Run, SarifResult, SarifRule};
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
    #[serde(flatten)]
    breach: Option<&'a Breach>,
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
    /// The assertions that were checked.
    assertions: usize,
    /// Those of them that are false on some route, cannot be proved, or name what does not exist.
    assertions_failed: usize,
    /// The assertions that were not checked, because some of the project's specs were not read.
    assertions_skipped: usize,
}

pub fn json(report: &Report) -> String {
    let mut diagnostics: Vec<Finding<'_>> = Vec::new();
    for finding in &report.diagnostics {
        let location = &finding.location;
        let start = location.start();
        diagnostics.push(Finding {
            rule: finding.rule.id(),
            severity: finding.severity,
            message: &finding.message,
            help: &finding.help,
            file: &location.file.name,
            line: start.line,
            column: start.column,
            end_column: location.end().column,
            pointer: &location.pointer,
            breach: finding.breach.as_deref(),
        });
    }
    let summary = Summary {
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
        ignored: report.ignored,
        specs: report.specs,
        operations: report.operations,
        declared: report.declared,
        tools: report.tools,
        routes: report.routes,
        assertions: report.assertions.checked,
        assertions_failed: report.assertions.failed,
        assertions_skipped: report.assertions.skipped,
    };
    value::pretty(&LintJson {
        diagnostics,
        summary,
    })
}

pub fn sarif(report: &Report) -> String {
    let mut rules: Vec<SarifRule<'_>> = Vec::new();
    for rule in Rule::ALL {
        rules.push(SarifRule {
            id: rule.id(),
            summary: rule.summary(),
            explanation: rule.explanation(),
            level: rule.class().severity().name(),
        });
    }

    let mut fingerprints = Fingerprints::default();
    let mut results: Vec<SarifResult<'_>> = Vec::new();
    for finding in &report.diagnostics {
        results.push(SarifResult {
            rule: finding.rule.id(),
            level: finding.severity.name(),
            message: full_message(finding),
            location: &finding.location,
            fingerprint: fingerprints.assign(finding),
        });
    }

    let mut findings = report.diagnostics.iter();
    let run = if findings.any(|finding| finding.rule == Rule::UnreadableDocument) {
        Run::Incomplete
    } else {
        Run::Complete
    };
    sarif::log(&rules, &results, run)
}

pub fn github(report: &Report) -> String {
    report.diagnostics.iter().map(workflow_command).collect()
}

fn workflow_command(finding: &Diagnostic) -> String {
    let file = text::inert(&repository_path(&finding.location.file));
    let start = finding.location.start();
    let end = finding.location.end();
    format!(
        "::{} file={},line={},endLine={},col={},endColumn={},title={}::{}\n",
        finding.severity.name(),
        escape_property(&file),
        start.line,
        end.line,
        start.column,
        end.column,
        finding.rule.id(),
        escape_data(&full_message(finding)),
    )
}

/// The text of a workflow command, after its last `::`.
fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// The value of a workflow command's `key=value`.
fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn gitlab(report: &Report) -> String {
    let mut fingerprints = Fingerprints::default();
    let mut entries: Vec<Value> = Vec::new();
    for finding in &report.diagnostics {
        let severity = match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
        };
        entries.push(json!({
            "description": full_message(finding),
            "check_name": finding.rule.id(),
            "fingerprint": fingerprints.assign(finding),
            "severity": severity,
            "location": {
                "path": repository_path(&finding.location.file),
                "lines": {"begin": finding.location.start().line},
            },
        }));
    }
    value::pretty(&entries)
}

fn full_message(finding: &Diagnostic) -> String {
    text::inert(&format!("{}; {}", finding.message, finding.help))
}

/// Gives each finding an id that survives moved lines, and tells apart findings at one place.
#[derive(Default)]
struct Fingerprints {
    /// How many findings have had each hash.
    counts: HashMap<String, usize>,
}

impl Fingerprints {
    fn assign(&mut self, finding: &Diagnostic) -> String {
        let location = &finding.location;
        let file = repository_path(&location.file);
        let place = match &finding.breach {
            Some(breach) => json!([breach.assertion, breach.route, breach.tool]),
            None => json!([finding.rule.id(), file, location.pointer]),
        };
        let mut hash = value::sha256(place.to_string());
        hash.truncate(16);

        let count = self.counts.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}:{count}")
    }
}
