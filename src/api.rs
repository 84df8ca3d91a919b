//! The library's public types. They wrap or copy the internal ones, which are then free to change.

#![deny(missing_docs)]

use std::fmt;
use std::path::Path;

use serde_json::Value;

use crate::decision::{self, Proposal};
use crate::diagnostic::{Diagnostic, Failure};
use crate::exposure::offers;
use crate::source::Disk;
use crate::threads::on_large_stack;
use crate::{diff, project};

/// Why a project could not be loaded, or a question could not be asked. It displays the file, line and fix.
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
    /// JSON Schema 2020-12 for the arguments, without the inputs that the route binds.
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
    /// What to send: the arguments, with the bound inputs and the defaults that were judged. None for a denied call.
    pub inputs: Option<Value>,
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

/// One difference between two releases, on one route.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Depends on the route, tool, kind and both values, and not on wording.
    pub id: String,
    /// The route's name.
    pub route: String,
    /// None for a change to the whole route.
    pub tool: Option<String>,
    /// A stable id, such as `approval-loosened`.
    pub kind: String,
    /// Its direction.
    pub effect: Effect,
    /// The change in words.
    pub message: String,
    /// Arguments that the older release holds and the newer one allows.
    pub witness: Option<Value>,
}

/// How exposure differs between two releases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    /// By route, with widenings first.
    pub changes: Vec<Change>,
}

impl Diff {
    /// Whether any route can do more than before.
    pub fn is_widened(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.effect == Effect::Widened)
    }
}

/// A project file with its specs and overlays, read once. It can be shared between threads.
///
/// Its methods block while the work runs on a pool of at most eight threads, which all projects share.
pub struct Project(project::Project);

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project")
            .field("file", &self.0.policy.file)
            .finish_non_exhaustive()
    }
}

impl Project {
    /// Reads a `reach.yaml`.
    ///
    /// # Errors
    /// If any file cannot be read, or any declaration is invalid: what makes `reach manifest` fail.
    pub fn load(project_file: impl AsRef<Path>) -> Result<Project, Error> {
        let file: &Path = project_file.as_ref();
        let load = || {
            project::Project::load(&Disk, project::locate_policy(Some(file))?, &[], None)?.whole()
        };
        let project = on_large_stack(load).map_err(public)?;
        let fault: Option<Diagnostic> = project
            .catalog
            .all_findings()
            .find(|finding| finding.hides())
            .cloned();
        fault.map_or(Ok(Project(project)), |fault| Err(public(fault.into())))
    }

    /// The names of the routes, sorted.
    pub fn routes(&self) -> Vec<&str> {
        self.0
            .policy
            .routes
            .iter()
            .map(|route| route.name.as_str())
            .collect()
    }

    /// The tools that `caller` sees on `route`, sorted by name. Without a subject that the route requires, none.
    ///
    /// # Errors
    /// If there is no such route, an id is empty, or the route is anonymous and the caller has a subject.
    pub fn tools(&self, route: &str, caller: &Caller) -> Result<Vec<Tool>, Error> {
        let route = self
            .0
            .policy
            .route(route)
            .and_then(|route| caller.0.check(route).map(|()| route))
            .map_err(public)?;
        let visible = offers(&self.0.catalog, route, caller.0.subject.is_some())
            .into_iter()
            .filter(|offer| caller.0.subject.is_some() || !offer.needs_subject());
        let tools = visible.map(|offer| Tool {
            name: offer.tool.name().to_owned(),
            description: offer.tool.interface.description.clone(),
            scope: offer.tool.declaration.scope.clone(),
            method: offer.tool.operation.method.clone(),
            path: offer.tool.operation.path.clone(),
            input_schema: offer.input_schema(),
        });
        Ok(on_large_stack(|| tools.collect()))
    }

    /// Decides one call, with no ledger and no network.
    ///
    /// `arguments` is the JSON text as the model wrote it, since parsing it first would hide a repeated key.
    ///
    /// # Errors
    /// As for [`Project::tools`]. An unknown tool or malformed arguments are a [`Verdict::Deny`].
    pub fn decide(
        &self,
        route: &str,
        caller: &Caller,
        tool: &str,
        arguments: &str,
    ) -> Result<Decision, Error> {
        let decide = |route| {
            decision::decide(
                &self.0.catalog,
                route,
                &caller.0,
                tool,
                Proposal::from_text(arguments),
            )
        };
        let decision =
            on_large_stack(|| self.0.policy.route(route).and_then(decide)).map_err(public)?;
        let verdict = match decision.verdict {
            decision::Verdict::Allow => Verdict::Allow,
            decision::Verdict::Hold => Verdict::Hold,
            decision::Verdict::Deny => Verdict::Deny,
        };
        let reasons = decision
            .reasons
            .into_iter()
            .map(|reason| Reason {
                code: reason.code.to_owned(),
                message: reason.message,
            })
            .collect();
        Ok(Decision {
            verdict,
            reasons,
            action: decision.action,
            inputs: (verdict != Verdict::Deny).then_some(decision.inputs),
        })
    }

    /// What changed from this release to `head`, with each under its own routes.
    ///
    /// # Errors
    /// If the two cannot be compared.
    pub fn diff(&self, head: &Project) -> Result<Diff, Error> {
        let routes = on_large_stack(|| diff::compare(&self.0, &head.0, None, true))
            .map_err(public)?
            .routes;
        let change = |route: &str, change: &diff::Change| Change {
            id: change.id.clone(),
            route: route.to_owned(),
            tool: change.tool.clone(),
            kind: change.kind.id().to_owned(),
            effect: match change.kind.effect() {
                diff::Effect::Widened => Effect::Widened,
                diff::Effect::Narrowed => Effect::Narrowed,
                diff::Effect::Neutral => Effect::Neutral,
            },
            message: change.message(),
            witness: change.witness.clone(),
        };
        Ok(Diff {
            changes: routes
                .iter()
                .flat_map(|route| route.changes.iter().map(|one| change(&route.route, one)))
                .collect(),
        })
    }
}
