//! The project file, validated: specs, labels, routes, assertions and each section of settings.

// Each group imports only from the groups above it.
mod include;
mod pattern;

mod fields;
mod selector;

mod audience;
mod urls;

mod credentials;

mod identity;

mod assertion;
mod diff;
mod gateway;
mod lint;
mod read_constraint;
mod read_selector;
mod route_rule;

mod read_rule;
mod spec;

#[cfg(feature = "gateway")]
mod environment;
mod read_assertion;
mod route;
mod service;

mod parse;

mod acceptance;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::acc::{Rate, Risk};
use crate::contract::{Trusted, Upstream};
use crate::diagnostic::{Failure, Location, Result, Rule, Severity};
use crate::text;
pub use acceptance::{Acceptance, AcceptedChange};
pub use assertion::{Assertion, Claim, Exception, ExpectedCall};
pub use audience::{Callers, RequiredClaims};
#[cfg(feature = "gateway")]
pub use audience::{RequiredClaim, SCOPE};
#[cfg(feature = "gateway")]
pub use credentials::{NamedValues, OAuth, OAuthClient, ValueSource};
pub use diff::{DiffSettings, FailOn};
#[cfg(feature = "gateway")]
pub use gateway::Notify;
pub use gateway::{Approver, AssertionSettings, Authorizer, GatewaySettings};
#[cfg(feature = "gateway")]
pub use identity::Login;
pub use identity::{IdentitySettings, KeySource};
pub use parse::{read, read_selector};
pub use pattern::{Matching, Pattern};
pub use read_selector::Labels;
pub use route_rule::{Clause, RouteRule};
pub use selector::{Named, Profile, Selector};
#[cfg(feature = "gateway")]
pub use urls::{check_url, is_https_or_loopback};

/// A setting and where it was written.
#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub value: T,
    pub location: Location,
}

/// One item of `specs`.
#[derive(Clone, Default)]
pub struct SpecEntry {
    /// A path or glob.
    pub path: String,
    pub overlays: Vec<Setting<String>>,
    /// What those paths are relative to: the folder of the file that has this entry.
    pub folder: Option<PathBuf>,
    /// Goes before its tools' names.
    pub prefix: String,
    /// All that it may declare. With none, it may declare any scope.
    pub scopes: Option<Vec<Pattern>>,
    pub upstream: Option<Upstream>,
    pub credentials: credentials::SpecCredentials,
    pub location: Option<Location>,
}

/// Whether a route's callers have a subject.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SubjectMode {
    Required,
    #[default]
    Optional,
    None,
}

/// One entry of a route's `bind`: the inputs that `key` names are never left to the model.
#[derive(Clone)]
pub struct Bind {
    pub key: String,
    pub from: Trusted,
    pub location: Location,
}

/// One use of an agent: the scopes that it may reach, and the safeguards added to them.
#[derive(Clone, Default)]
pub struct Route {
    pub name: String,
    pub description: Option<String>,
    pub subject: SubjectMode,
    pub allow: Vec<Pattern>,
    pub deny: Vec<Pattern>,
    pub only: Option<Selector>,
    pub except: Option<Selector>,
    pub max_risk: Option<Setting<Risk>>,
    /// Where `readonly: true` is, if the route has it.
    pub readonly: Option<Location>,
    pub hold_at_risk: Option<Risk>,
    pub binds: Vec<Bind>,
    pub rules: Vec<RouteRule>,
    pub budget: Option<Rate>,
    /// With none, it is not served over HTTP.
    pub callers: Option<Setting<Callers>>,
    /// Who may decide its held calls over HTTP.
    pub reviewers: Option<Setting<RequiredClaims>>,
    /// None for a route that the command line made.
    pub location: Option<Location>,
}

impl Route {
    /// A route for `--allow`, or for comparing specs that have no project file.
    pub fn ad_hoc(name: &str, patterns: &[String], matching: Matching) -> Result<Route> {
        let allow: Result<Vec<Pattern>> = patterns
            .iter()
            .map(|pattern| Pattern::parse(pattern, matching, None))
            .collect();
        Ok(Route {
            name: name.to_owned(),
            allow: allow?,
            ..Route::default()
        })
    }

    /// Whether a tool list is for a caller with a subject. `--with-subject` can ask for that.
    pub fn is_listed_with_subject(&self, is_asked: bool) -> Result<bool> {
        if is_asked {
            self.refuse_if_anonymous()?;
        }
        Ok(is_asked || self.subject == SubjectMode::Required)
    }

    /// Call when a subject is given.
    pub fn refuse_if_anonymous(&self) -> Result<()> {
        if self.subject == SubjectMode::None {
            let message = format!(
                "route `{}` is anonymous (`subject: none`), but a subject was given",
                self.name
            );
            return Err(Failure {
                location: self.location.clone(),
                ..Failure::new(message, "leave the subject out, or use another route")
            });
        }
        Ok(())
    }

    /// Whether an `allow` pattern matches. `deny` and the rest may still hide the tool.
    pub fn allows(&self, scope: &str) -> bool {
        self.allow.iter().any(|pattern| pattern.matches(scope))
    }

    /// Every clause of every rule.
    pub fn clauses(&self) -> impl Iterator<Item = &Setting<Clause>> {
        self.rules.iter().flat_map(|rule| &rule.clauses)
    }

    /// Whether the caller who sees the most on this route has a subject.
    pub fn may_have_subject(&self) -> bool {
        self.subject != SubjectMode::None
    }
}

/// One item of `lint.ignore`. It accepts the findings that match every field it gives.
#[derive(PartialEq, Eq)]
pub struct Ignore {
    pub rule: Rule,
    /// An operation id or tool name.
    pub operation: Option<String>,
    pub route: Option<String>,
}

/// The `lint` section.
pub struct LintSettings {
    /// None turns a rule off.
    pub severities: BTreeMap<Rule, Option<Severity>>,
    pub ignores: Vec<Ignore>,
    pub max_tools: usize,
    /// Whether a safeguard that lint finds broken also stops the commands that expose tools.
    pub is_enforced: bool,
}

impl LintSettings {
    /// None if the rule is off.
    pub fn severity(&self, rule: Rule) -> Option<Severity> {
        match self.severities.get(&rule) {
            Some(chosen) => *chosen,
            None => Some(rule.class().severity()),
        }
    }

    /// For a rule that is an error by default: whether the project left it one, and does not
    /// ignore it outright.
    pub fn is_error_everywhere(&self, rule: Rule) -> bool {
        let is_error = self.severity(rule) == Some(Severity::Error);
        let is_ignored = self.ignores.iter().any(|ignore| {
            ignore.rule == rule && ignore.operation.is_none() && ignore.route.is_none()
        });
        is_error && !is_ignored
    }
}

impl Default for LintSettings {
    fn default() -> LintSettings {
        LintSettings {
            severities: BTreeMap::new(),
            ignores: Vec::new(),
            max_tools: 128,
            is_enforced: false,
        }
    }
}

/// All that a project file says.
#[derive(Default)]
pub struct Policy {
    /// The project file; none if the command runs without one.
    pub file: Option<PathBuf>,
    /// Its start, for what has no better place.
    pub location: Option<Location>,
    /// The files that its `include` names.
    pub included: Vec<PathBuf>,
    pub specs: Vec<SpecEntry>,
    pub matching: Matching,
    pub labels: Labels,
    /// Sorted by name.
    pub routes: Vec<Route>,
    pub assertions: Vec<Assertion>,
    pub lint: LintSettings,
    pub diff: DiffSettings,
    pub gateway: GatewaySettings,
}

impl Policy {
    /// The project file, and the files that it includes.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.file.iter().chain(&self.included)
    }

    /// The names of the labels that pick an operation, sorted.
    pub fn labels_of(&self, operation: &Profile<'_>) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, selector) in &self.labels {
            if selector.picks(operation) {
                names.push(name.as_str());
            }
        }
        names
    }

    pub fn find_route(&self, name: &str) -> Option<&Route> {
        self.routes.iter().find(|route| route.name == name)
    }

    pub fn route(&self, name: &str) -> Result<&Route> {
        self.find_route(name).ok_or_else(|| self.no_route(name))
    }

    fn no_route(&self, name: &str) -> Failure {
        let names = self.routes.iter().map(|route| route.name.as_str());
        let near = text::nearest(name, names.clone());
        let help = if let Some(near) = near {
            format!(
                "did you mean `{near}`? The routes are {}",
                text::list(names)
            )
        } else if self.file.is_none() {
            "no `reach.yaml` is in this folder or above; name one with `--config`".to_owned()
        } else if self.routes.is_empty() {
            "add it under `routes` in the project file".to_owned()
        } else {
            format!("the routes are {}", text::list(names))
        };

        let shown = match near {
            Some(near) => self.find_route(near),
            None => self.routes.first(),
        };
        Failure {
            message: format!("there is no route `{name}`"),
            help,
            location: shown.and_then(|route| route.location.clone()),
        }
    }
}
