//! What reach says about a file: findings under a rule, and errors that stop a command.

mod location;
mod rules;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use strum::IntoStaticStr;

pub use location::{Location, SourceFile};
pub use rules::{Class, Rule};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One finding. It cannot be built without a place and a fix.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub location: Location,
    /// Only for `assertion-failed`.
    pub breach: Option<Box<Breach>>,
}

/// Where an assertion fails.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Breach {
    /// The assertion's name.
    pub assertion: String,
    pub route: String,
    /// By its name on the route. Null for `never_together`.
    pub tool: Option<String>,
    #[serde(flatten)]
    pub witness: Option<Witness>,
}

/// A call that the decision allows, and that an assertion says it must not.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Witness {
    /// Arguments that `reach check` allows, and that do not fit the assertion's `unless`.
    #[serde(rename = "witness")]
    pub arguments: Value,
    /// The subject that the witness needs, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The tenant that the witness needs, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
}

impl Diagnostic {
    pub fn new(
        rule: Rule,
        location: Location,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            rule,
            severity: rule.class().severity(),
            message: message.into(),
            help: help.into(),
            location,
            breach: None,
        }
    }

    /// Whether this finding keeps its operation from becoming a tool.
    pub fn hides(&self) -> bool {
        let can_hide = matches!(self.rule.class(), Class::Hides | Class::HidesSpec);
        can_hide && self.severity == Severity::Error
    }
}

/// Why a command could not run.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub help: String,
    pub location: Option<Location>,
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Failure {
        Failure {
            message: message.into(),
            help: help.into(),
            location: None,
        }
    }

    pub fn at(location: Location, message: impl Into<String>, help: impl Into<String>) -> Failure {
        Failure {
            location: Some(location),
            ..Failure::new(message, help)
        }
    }

    /// The same fault as a finding, placed at `fallback` if it has no place of its own.
    pub fn into_diagnostic(self, rule: Rule, fallback: impl FnOnce() -> Location) -> Diagnostic {
        Diagnostic::new(
            rule,
            self.location.unwrap_or_else(fallback),
            self.message,
            self.help,
        )
    }
}

impl From<Diagnostic> for Failure {
    fn from(finding: Diagnostic) -> Failure {
        Failure::at(finding.location, finding.message, finding.help)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{} ({})", self.message, self.help)
    }
}
