//! SARIF 2.1.0 as GitHub code scanning takes it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostic::Location;
use crate::source::repository_path;
use crate::{text, value};

const NOT_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub struct SarifRule<'a> {
    pub id: &'a str,
    pub summary: &'a str,
    pub explanation: &'a str,
    pub level: &'a str,
}

pub struct SarifResult<'a> {
    pub rule: &'a str,
    pub level: &'a str,
    pub message: String,
    pub location: &'a Location,
    /// Stays the same when lines move.
    pub fingerprint: String,
}

/// Whether every file could be read.
#[derive(PartialEq, Eq)]
pub enum Run {
    Complete,
    Incomplete,
}

pub fn log(rules: &[SarifRule<'_>], results: &[SarifResult<'_>], run: Run) -> String {
    let rules: Vec<Value> = rules.iter().map(rule).collect();
    let results: Vec<Value> = results.iter().map(result).collect();
    let driver = json!({"name": "reach", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    value::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": run == Run::Complete}],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

fn rule(rule: &SarifRule<'_>) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.explanation},
        "defaultConfiguration": {"level": rule.level},
    })
}

fn result(result: &SarifResult<'_>) -> Value {
    // Braces are placeholders in a message, and brackets start a link.
    let message = text::inert(&result.message)
        .replace('{', "{{")
        .replace('}', "}}")
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({
        "ruleId": result.rule,
        "level": result.level,
        "message": {"text": message},
        "locations": [{"physicalLocation": physical_location(result.location)}],
        "partialFingerprints": {"primaryLocationLineHash": result.fingerprint},
    })
}

fn physical_location(location: &Location) -> Value {
    let path = repository_path(&location.file);
    let start = location.start();
    let end = location.end();
    json!({
        "artifactLocation": {"uri": utf8_percent_encode(&path, NOT_IN_PATH).to_string()},
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}
