//! Decides calls on a project's routes: finds the tool's contract, and hands it to a judge.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::contract::{Contract, SubjectNeed, Trusted};
use crate::decision::{Call, Caller, Code, Judge, Judgement, Proposal, Reason, Verdict};
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Survey, View};
use crate::policy::{Route, SubjectMode};
use crate::project::Project;
use crate::request::RequestJson;
use crate::{text, value};

/// A judgement as it is reported.
#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    /// At least one.
    pub reasons: Vec<Reason>,
    /// A digest of the route, the caller, the contract and the arguments.
    pub action: String,
    /// None for a denied call.
    pub call: Option<Call>,
}

/// The output of `reach check --format json`.
#[derive(Serialize, JsonSchema)]
pub struct CheckJson<'a> {
    decision: Verdict,
    reasons: &'a [Reason],
    /// A digest of the route, subject, tenant, tool definition and arguments.
    action: &'a str,
    /// The arguments, with the bound and pinned inputs and the defaults that were judged. Absent
    /// for a denied call.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<&'a Value>,
    /// Absent for a denied call.
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<RequestJson<'a>>,
}

impl Decision {
    fn new(judgement: Judgement, action: String) -> Decision {
        match judgement {
            Judgement::Allow { call } => {
                let message = "the route sees the tool, the arguments are valid, \
                               and no approval rule applies";
                Decision {
                    verdict: Verdict::Allow,
                    reasons: vec![Reason::new(Code::Allowed, message)],
                    action,
                    call: Some(call),
                }
            }
            Judgement::Hold { call, reasons } => Decision {
                verdict: Verdict::Hold,
                reasons,
                action,
                call: Some(call),
            },
            Judgement::Deny { reasons } => Decision {
                verdict: Verdict::Deny,
                reasons,
                action,
                call: None,
            },
        }
    }

    pub fn json(&self) -> String {
        value::pretty(&CheckJson {
            decision: self.verdict,
            reasons: &self.reasons,
            action: &self.action,
            inputs: self.call.as_ref().map(|call| &call.inputs),
            request: self.call.as_ref().map(|call| (&call.request).into()),
        })
    }
}

/// A project, and each tool that has been called on it so far. Threads and callers share it.
pub struct Decider {
    pub project: Arc<Project>,
    opened: Mutex<HashMap<ToolOnRoute, Arc<OpenTool>>>,
    /// By the route's name.
    surveys: Mutex<HashMap<String, Arc<Survey>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ToolOnRoute {
    route: String,
    tool: String,
}

/// A tool that a route sees, with all that is the same for every call to it.
pub struct OpenTool {
    route: String,
    judge: Judge,
    /// Covers the text too: an approver said yes to the tool as it was described.
    digest: String,
}

impl Decider {
    pub fn new(project: Arc<Project>) -> Decider {
        Decider {
            project,
            opened: Mutex::default(),
            surveys: Mutex::default(),
        }
    }

    /// `route` must be one of the project's.
    pub fn view<'a>(&'a self, route: &'a Route) -> View<'a> {
        let mut surveys = self.surveys.lock().unwrap_or_else(PoisonError::into_inner);
        let survey = surveys.entry(route.name.clone());
        let survey = survey.or_insert_with(|| Arc::new(Survey::new(&self.project, route)));
        View::with_survey(&self.project, route, survey.clone())
    }

    /// The named route, unless `caller` cannot be meant on it.
    pub fn route_for(&self, name: &str, caller: &Caller) -> Result<&Route> {
        let route = self.project.policy.route(name)?;
        check_caller(route, caller)?;
        Ok(route)
    }

    pub fn decide(
        &self,
        route: &str,
        caller: &Caller,
        tool: &str,
        proposal: Proposal,
    ) -> Result<Decision> {
        let route = self.route_for(route, caller)?;
        match self.open(route, caller, tool) {
            Ok(tool) => Ok(tool.decide(caller, proposal)),
            Err(reason) => Ok(without_tool(route, caller, tool, &proposal, reason)),
        }
    }

    /// The tool that `caller` sees under this name, or why there is none.
    pub fn open(
        &self,
        route: &Route,
        caller: &Caller,
        tool: &str,
    ) -> Result<Arc<OpenTool>, Reason> {
        let key = ToolOnRoute {
            route: route.name.clone(),
            tool: tool.to_owned(),
        };
        if let Some(known) = self.opened().get(&key)
            && known.is_seen_by(caller)
        {
            return Ok(known.clone());
        }

        // Only visible tools are kept, so a model that makes up names cannot fill the map.
        let contract = contract(&self.view(route), caller, tool)?;
        let opened = Arc::new(OpenTool::new(route, contract));
        self.opened().insert(key, opened.clone());
        Ok(opened)
    }

    fn opened(&self) -> MutexGuard<'_, HashMap<ToolOnRoute, Arc<OpenTool>>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fails if `caller` cannot be meant on this route.
fn check_caller(route: &Route, caller: &Caller) -> Result<()> {
    for from in [Trusted::Subject, Trusted::Tenant] {
        let Some(id) = caller.id(from) else {
            continue;
        };
        if !Caller::is_id(id) {
            let from = from.name();
            let message = format!(
                "the {from} is empty, has a control character, or starts or ends with a space"
            );
            return Err(Failure::new(message, "pass the exact id, or leave it out"));
        }
    }
    if caller.subject.is_some() {
        route.refuse_if_anonymous()?;
    }
    Ok(())
}

/// The contract of the tool that `caller` sees under this name, or why there is none.
fn contract(view: &View<'_>, caller: &Caller, tool: &str) -> Result<Arc<Contract>, Reason> {
    let route = view.route;
    let has_subject = caller.subject.is_some();
    if route.subject == SubjectMode::Required && !has_subject {
        let message = format!(
            "route `{}` needs a subject (the user that the agent acts for), \
             and the caller has none",
            route.name
        );
        return Err(Reason::new(Code::SubjectMissing, message));
    }
    let Some(operation) = view.find(tool) else {
        let message = format!("there is no tool `{}`", text::clip(tool, 100));
        return Err(Reason::new(Code::UnknownTool, message));
    };
    let exposure = view.expose(operation, has_subject);
    match exposure.offer {
        Some(offer) => Ok(offer.contract),
        None => {
            let why = exposure.why_hidden();
            let message = format!("route `{}` does not see `{tool}`: {why}", route.name);
            Err(Reason::new(Code::HiddenTool, message))
        }
    }
}

/// Decides as [`Decider::decide`] does, and keeps nothing for a later call.
pub fn decide_once(
    view: &View<'_>,
    caller: &Caller,
    tool: &str,
    proposal: Proposal,
) -> Result<Decision> {
    let route = view.route;
    check_caller(route, caller)?;
    match contract(view, caller, tool) {
        Ok(contract) => Ok(OpenTool::new(route, contract).decide(caller, proposal)),
        Err(reason) => Ok(without_tool(route, caller, tool, &proposal, reason)),
    }
}

fn without_tool(
    route: &Route,
    caller: &Caller,
    tool: &str,
    proposal: &Proposal,
    reason: Reason,
) -> Decision {
    let reasons = vec![reason];
    let action = action(&route.name, caller, tool, proposal.arguments());
    Decision::new(Judgement::Deny { reasons }, action)
}

impl OpenTool {
    fn new(route: &Route, contract: Arc<Contract>) -> OpenTool {
        let digest = value::digest(&json!({
            "terms": contract.terms.digest(),
            "text": contract.text,
            "input_schema": contract.terms.offered_schema().for_model(),
        }));
        OpenTool {
            route: route.name.clone(),
            judge: Judge::new(contract),
            digest,
        }
    }

    pub fn contract(&self) -> &Contract {
        &self.judge.contract
    }

    fn is_seen_by(&self, caller: &Caller) -> bool {
        caller.subject.is_some() || self.contract().terms.subject != SubjectNeed::Required
    }

    pub fn decide(&self, caller: &Caller, mut proposal: Proposal) -> Decision {
        proposal.drop_strict_nulls(&self.contract().terms);
        let judgement = self.judge.judge(caller, &proposal);
        let action = action(&self.route, caller, &self.digest, proposal.arguments());
        Decision::new(judgement, action)
    }
}

/// What an approval is tied to. `tool` is the digest of a contract, or a name that has none.
fn action(route: &str, caller: &Caller, tool: &str, arguments: &Value) -> String {
    value::digest(&json!({
        "route": route,
        "subject": caller.subject,
        "tenant": caller.tenant,
        "tool": tool,
        "arguments": arguments,
    }))
}
