//! The library's public types. They wrap or copy the internal ones, which are then free to change.

#![deny(missing_docs)]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value;

use crate::decider::{self, Decider};
use crate::decision::{self, Proposal};
use crate::diagnostic::{self, Diagnostic, Failure};
use crate::exposure::Offer;
use crate::policy::Route;
use crate::proof::Prover;
use crate::source::Disk;
use crate::threads::on_large_stack;
use crate::{diff, lint, project};

/// Why a project could not be loaded, or a question could not be asked. It displays the file, line
/// and fix.
#[derive(Debug)]
pub struct Error(Box<Failure>);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

fn public(failure: Failure) -> Error {
    Error(Box::new(failure))
}

/// Who a call is made for. Take it from your own authentication, never from the model.
#[derive(Clone, Debug)]
pub struct Caller(decision::Caller);

impl Caller {
    /// A caller with no subject and no tenant.
    pub fn anonymous() -> Caller {
        Caller(decision::Caller::default())
    }

    /// The same caller, acting for this user or service.
    #[must_use]
    pub fn with_subject(self, subject: impl Into<String>) -> Caller {
        Caller(decision::Caller {
            subject: Some(subject.into()),
            ..self.0
        })
    }

    /// The same caller, in this tenant.
    #[must_use]
    pub fn with_tenant(self, tenant: impl Into<String>) -> Caller {
        Caller(decision::Caller {
            tenant: Some(tenant.into()),
            ..self.0
        })
    }
}

/// An operation as a route offers it to a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// The same in every format, and legal for every provider.
    pub name: String,
    /// The summary, description and guidance.
    pub description: String,
    /// The declared ACC scope.
    pub scope: String,
    /// The HTTP method.
    pub method: String,
    /// The path template.
    pub path: String,
    /// JSON Schema 2020-12 for the arguments, as the route narrows them.
    pub input_schema: Value,
}

/// The answer to a proposed call. Send the call only on [`Verdict::Allow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The call is within the route's reach.
    Allow,
    /// A person must approve it first.
    Hold,
    /// It must not be sent.
    Deny,
}

/// One reason for a verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reason {
    /// A stable code, such as `condition-matched`.
    pub code: String,
    /// The reason in words.
    pub message: String,
}

/// A verdict with its reasons.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The answer.
    pub verdict: Verdict,
    /// At least one.
    pub reasons: Vec<Reason>,
    /// A digest of the route, caller, tool definition and arguments. Tie an approval to it.
    pub action: String,
    /// What to send: the arguments, with the bound and pinned inputs and the defaults that were
    /// judged. None for a denied call.
    pub inputs: Option<Value>,
    /// Those inputs as an HTTP request. None for a denied call.
    pub request: Option<Request>,
}

/// The HTTP request for a call, as the gateway would send it. Add your own credentials.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Such as `POST`.
    pub method: String,
    /// The encoded path and query. Append it to the API's base URL as it is.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    /// None if the call has no body.
    pub body: Option<Vec<u8>>,
}

/// What a change does to a route's reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The route can do more, or cannot be proved not to.
    Widened,
    /// It can do less.
    Narrowed,
    /// It can do the same.
    Neutral,
}

/// How much a widening matters. Each is worse than those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ChangeSeverity {
    /// Such as a new optional field.
    Low,
    /// Such as a new tool that only reads.
    Medium,
    /// Such as a lost safeguard.
    High,
}

/// One difference between two releases, on one route or in the policy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Depends on the route, the kind and all that the tool may do in both releases, and not on
    /// wording.
    pub id: String,
    /// The route's name. It is empty for a change to the policy, such as a removed assertion.
    pub route: String,
    /// None for a change to a whole route or project.
    pub tool: Option<String>,
    /// A stable id, such as `approval-loosened`.
    pub kind: String,
    /// Its direction.
    pub effect: Effect,
    /// None unless it widens.
    pub severity: Option<ChangeSeverity>,
    /// The change in words.
    pub message: String,
    /// Arguments that the older release holds and the newer one allows.
    pub witness: Option<Value>,
}

/// How exposure differs between two releases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    /// Those to the policy, and then each route's. The worst of each come first.
    pub changes: Vec<Change>,
}

impl Diff {
    /// Whether any route can do more than before, or the policy checks less.
    pub fn is_widened(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.effect == Effect::Widened)
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It fails `reach lint`.
    Error,
    /// It fails `reach lint --strict`.
    Warning,
}

/// Something that `reach lint` reports, such as a misspelt safeguard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// A stable id, such as `misspelt-field`.
    pub rule: String,
    /// With the project's lint settings applied.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: String,
    /// The file, as `reach lint` names it.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// Where the assertion fails, if the rule is `assertion-failed`.
    pub breach: Option<Breach>,
}

/// A route on which an assertion is false, or cannot be proved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breach {
    /// The assertion's name.
    pub assertion: String,
    /// The route's name.
    pub route: String,
    /// By its name on the route. None for `never_together`.
    pub tool: Option<String>,
    /// For `never_unapproved`, arguments that [`Project::decide`] allows and that do not fit
    /// `unless`. None if no such call could be built.
    pub witness: Option<Value>,
    /// The caller that the witness is allowed for.
    pub caller: Caller,
}

/// A project file with its specs and overlays, read once. It can be shared between threads.
///
/// Its methods block while the work runs on a pool of at most eight threads, which all projects
/// share.
pub struct Project {
    decider: Decider,
    /// The routes on which every assertion is proved, since a tool list is asked for again and again.
    proved_routes: Mutex<BTreeSet<String>>,
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project")
            .field("file", &self.decider.project.policy.file)
            .finish_non_exhaustive()
    }
}

impl Project {
    /// Reads a `reach.yaml`.
    ///
    /// # Errors
    /// On whatever makes `reach manifest` fail for every route: a file that cannot be read, an
    /// invalid declaration or, with `lint: {enforce: true}`, any error that hides no tool. A rule
    /// or selector that does not fit hides tools of its own route, and is among the
    /// [`findings`](Project::findings).
    pub fn load(project_file: impl AsRef<Path>) -> Result<Project, Error> {
        let file: &Path = project_file.as_ref();
        let project = on_large_stack(|| load(file)).map_err(public)?;
        Ok(Project {
            decider: Decider::new(Arc::new(project)),
            proved_routes: Mutex::default(),
        })
    }

    /// What `reach lint` reports for this project, sorted by file and line. This proves its
    /// assertions.
    ///
    /// A project with a misspelt safeguard still loads, unless it has `lint: {enforce: true}`.
    ///
    /// ```
    /// # use acc_reach::{Project, Severity};
    /// let project = Project::load("fixtures/shop/reach.yaml")?;
    /// assert!(project.findings().iter().all(|finding| finding.severity != Severity::Error));
    /// # Ok::<(), acc_reach::Error>(())
    /// ```
    pub fn findings(&self) -> Vec<Finding> {
        let report = on_large_stack(|| lint::lint(&self.decider.project));
        report.diagnostics.into_iter().map(finding).collect()
    }

    /// The names of the routes, sorted.
    pub fn routes(&self) -> Vec<&str> {
        let routes = self.decider.project.policy.routes.iter();
        routes.map(|route| route.name.as_str()).collect()
    }

    /// The tools that `caller` sees on `route`, sorted by name.
    ///
    /// A caller who lacks a subject that the route requires sees none.
    ///
    /// # Errors
    /// If there is no such route, an id is empty, or the route is anonymous and the caller has a
    /// subject. Also, as with `reach manifest`, if an assertion fails on the route.
    pub fn tools(&self, route: &str, caller: &Caller) -> Result<Vec<Tool>, Error> {
        let route = self.decider.route_for(route, &caller.0).map_err(public)?;
        let has_subject = caller.0.subject.is_some();
        on_large_stack(|| {
            self.require_assertions(route).map_err(public)?;

            let mut visible = self.decider.view(route).offers(has_subject);
            visible.retain(|offer| has_subject || !offer.needs_subject());
            Ok(visible.iter().map(tool).collect())
        })
    }

    fn require_assertions(&self, route: &Route) -> Result<(), Failure> {
        let proved = || {
            self.proved_routes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if proved().contains(&route.name) {
            return Ok(());
        }
        Prover::new(&self.decider.project).require(route)?;
        proved().insert(route.name.clone());
        Ok(())
    }

    /// Decides one call, with no ledger and no network.
    ///
    /// `arguments` is the JSON text as the model wrote it, since parsing it first would hide a
    /// repeated key. A tool's validator is compiled on its first call, and kept for all callers.
    ///
    /// # Errors
    /// For a route or caller that [`Project::tools`] refuses as such. A failed assertion is no
    /// error here. An unknown tool or malformed arguments are a [`Verdict::Deny`].
    pub fn decide(
        &self,
        route: &str,
        caller: &Caller,
        tool: &str,
        arguments: &str,
    ) -> Result<Decision, Error> {
        let decide = || {
            let proposal = Proposal::from_text(arguments);
            self.decider.decide(route, &caller.0, tool, proposal)
        };
        on_large_stack(decide).map(decision).map_err(public)
    }

    /// What changed from this release to `head`, with each under its own routes.
    ///
    /// # Errors
    /// If the two cannot be compared.
    pub fn diff(&self, head: &Project) -> Result<Diff, Error> {
        let base = &*self.decider.project;
        let head = &*head.decider.project;
        let gate = diff::Gate::between(&base.policy.diff, &head.policy.diff);
        let compare = || diff::compare(base, head, None, diff::Policies::EachOwn, &gate);
        let compared = on_large_stack(compare).map_err(public)?;

        let mut changes = Vec::new();
        for placed in compared.placed_changes() {
            changes.push(change(placed.route.unwrap_or_default(), placed.change));
        }
        Ok(Diff { changes })
    }
}

fn load(file: &Path) -> Result<project::Project, Failure> {
    let policy = project::locate_policy(Some(file))?;
    let project = project::Project::load(&Disk, policy, &[], None)?.whole()?;
    if let Some(fault) = project.catalog.all_findings().find(|one| one.hides()) {
        return Err(fault.clone().into());
    }
    lint::enforce(&project)?;
    Ok(project)
}

fn finding(diagnostic: Diagnostic) -> Finding {
    let start = diagnostic.location.start();
    Finding {
        rule: diagnostic.rule.id().to_owned(),
        severity: match diagnostic.severity {
            diagnostic::Severity::Error => Severity::Error,
            diagnostic::Severity::Warning => Severity::Warning,
        },
        message: diagnostic.message,
        help: diagnostic.help,
        file: diagnostic.location.file.name.clone(),
        line: start.line,
        column: start.column,
        breach: diagnostic.breach.map(|found| breach(*found)),
    }
}

fn breach(found: diagnostic::Breach) -> Breach {
    let mut breach = Breach {
        assertion: found.assertion,
        route: found.route,
        tool: found.tool,
        witness: None,
        caller: Caller::anonymous(),
    };
    if let Some(witness) = found.witness {
        breach.witness = Some(witness.arguments);
        breach.caller = Caller(decision::Caller {
            subject: witness.subject,
            tenant: witness.tenant,
        });
    }
    breach
}

fn tool(offer: &Offer<'_>) -> Tool {
    let contract = &offer.contract;
    Tool {
        name: contract.text.name.clone(),
        description: contract.text.description.clone(),
        scope: contract.terms.scope.clone(),
        method: contract.terms.endpoint.method.clone(),
        path: contract.terms.endpoint.path.clone(),
        input_schema: offer.input_schema(),
    }
}

fn decision(decided: decider::Decision) -> Decision {
    let verdict = match decided.verdict {
        decision::Verdict::Allow => Verdict::Allow,
        decision::Verdict::Hold => Verdict::Hold,
        decision::Verdict::Deny => Verdict::Deny,
    };
    let reason = |reason: decision::Reason| Reason {
        code: reason.code.name().to_owned(),
        message: reason.message,
    };
    let mut public = Decision {
        verdict,
        reasons: decided.reasons.into_iter().map(reason).collect(),
        action: decided.action,
        inputs: None,
        request: None,
    };
    if let Some(decision::Call { inputs, request }) = decided.call {
        public.inputs = Some(inputs);
        public.request = Some(Request {
            method: request.method.to_string(),
            path: request.path,
            headers: request.headers,
            body: request.body,
        });
    }
    public
}

fn change(route: &str, change: &diff::Change) -> Change {
    Change {
        id: change.id.clone(),
        route: route.to_owned(),
        tool: change.tool.clone(),
        kind: change.kind.id().to_owned(),
        effect: match change.kind.effect() {
            diff::Effect::Widened => Effect::Widened,
            diff::Effect::Narrowed => Effect::Narrowed,
            diff::Effect::Neutral => Effect::Neutral,
        },
        severity: change.severity.map(|severity| match severity {
            diff::Severity::Low => ChangeSeverity::Low,
            diff::Severity::Medium => ChangeSeverity::Medium,
            diff::Severity::High => ChangeSeverity::High,
        }),
        message: change.message(),
        witness: change.witness.clone(),
    }
}
