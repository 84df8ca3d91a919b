//! SARIF 2.1.0 as GitHub code scanning takes it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::diagnostic::Location;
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

fn result(result: &SarifResult<'_>) -> Value {
    let (start, end) = (result.location.start(), result.location.end());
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
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&crate::source::repository_path(&result.location.file), NOT_IN_PATH).to_string()},
            "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
        }}],
        "partialFingerprints": {"primaryLocationLineHash": result.fingerprint},
    })
}

pub fn log(rules: &[SarifRule<'_>], results: &[SarifResult<'_>], is_complete: bool) -> String {
    let rule = |rule: &SarifRule<'_>| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.explanation},
            "help": {"text": rule.explanation},
            "defaultConfiguration": {"level": rule.level},
        })
    };
    value::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "reach", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(rule).collect::<Value>()}},
            "invocations": [{"executionSuccessful": is_complete}],
            "columnKind": "unicodeCodePoints",
            "results": results.iter().map(result).collect::<Value>(),
        }],
    }))
}
