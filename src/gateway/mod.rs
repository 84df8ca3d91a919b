//! Stands between an agent and the API.
//!
//! It decides each call afresh, consults the ledger, and only then sends the call.

mod answer;
mod attempt;
mod audit;
mod authorizer;
mod keys;
mod ledger;
mod listing;
mod mcp;
mod payload;
mod request;
mod review;
mod upstream;

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use crate::contract::Contract;
use crate::decider::{Decider, Decision};
use crate::decision::{Caller, Code, Proposal, Reason, Verdict};
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{Clause, Route, SubjectMode};
use crate::project::Project;
use crate::text;
use answer::Answer;
pub use audit::{EventJson, audit};
use authorizer::Authorizer;
use keys::{Approvers, Asserter};
use ledger::{Admission, Attempt, Who};
pub use ledger::{Ledger, Resolution, Ruling};
pub use listing::ApprovalsJson;
use request::Request;
pub use review::Reviewer;
use upstream::Upstreams;

pub struct Options<'a> {
    pub route: &'a str,
    pub caller: Caller,
    pub ledger: &'a Path,
}

/// One route, ready to take calls. It holds nothing of any caller.
struct Gateway {
    decider: Decider,
    route: Route,
    ledger: Arc<Ledger>,
    upstreams: Upstreams,
    authorizer: Option<Authorizer>,
    asserter: Option<Asserter>,
    approvers: Arc<Approvers>,
}

/// A call to a visible tool, with the decision on it.
struct DecidedCall<'a> {
    caller: &'a Caller,
    contract: &'a Contract,
    decision: Decision,
}

/// Serves one route to one caller on standard input and output, until the input ends.
///
/// `on_ready` is told how many tools the caller sees.
pub fn serve(
    project: Arc<Project>,
    options: Options<'_>,
    on_ready: impl FnOnce(usize),
) -> Result<()> {
    let caller = options.caller;
    let decider = Decider::new(project.clone());
    let route = decider.route_for(options.route, &caller)?.clone();
    if route.subject == SubjectMode::Required && caller.subject.is_none() {
        let message = format!("route `{}` needs a subject", route.name);
        return Err(Failure::new(message, "pass `--subject`"));
    }

    refuse_unenforced_rules(&route)?;

    let settings = &project.policy.gateway;
    let folder = project.policy.folder();
    let visible = decider.view(&route).offers(caller.subject.is_some());
    let tool_count = visible.len();
    let upstreams = Upstreams::new(settings, &visible)?;
    let authorizer = settings.authorizer.as_ref().map(Authorizer::new);
    let assertion = settings.assertion.as_ref();
    let asserter = assertion.map(|assertion| Asserter::load(assertion, &folder));
    let gateway = Gateway {
        decider,
        route,
        upstreams,
        authorizer: authorizer.transpose()?,
        asserter: asserter.transpose()?,
        approvers: Arc::new(Approvers::load(settings, &folder)?),
        ledger: Arc::new(Ledger::create(options.ledger)?),
    };

    on_ready(tool_count);
    mcp::run(gateway, caller)
}

/// The gateway keeps no sums and filters no response. Serving such a route would skip its rule.
fn refuse_unenforced_rules(route: &Route) -> Result<()> {
    for clause in route.clauses() {
        if matches!(clause.value, Clause::Total { .. } | Clause::Returns(_)) {
            let key = clause.value.key();
            let name = &route.name;
            return Err(Failure::at(
                clause.location.clone(),
                format!(
                    "the gateway does not enforce `{key}`, so it will not serve route `{name}`"
                ),
                "enforce it in your own host, from the manifest; or serve a route without it",
            ));
        }
    }
    Ok(())
}

impl Gateway {
    fn offers(&self, caller: &Caller) -> Vec<Offer<'_>> {
        let view = self.decider.view(&self.route);
        view.offers(caller.subject.is_some())
    }

    async fn call(&self, caller: &Caller, name: &str, proposal: Proposal) -> Answer {
        // A hidden tool is not told apart from one that does not exist.
        let Ok(tool) = self.decider.open(&self.route, caller, name) else {
            let reasons = vec![Reason::new(Code::UnknownTool, "there is no such tool")];
            let who = self.who(caller, name, None);
            let is_sensitive = false;
            return self.record_denial(who, reasons, is_sensitive).await;
        };
        let call = DecidedCall {
            caller,
            contract: tool.contract(),
            decision: tool.decide(caller, proposal),
        };
        if call.decision.verdict == Verdict::Deny {
            return self.deny(&call, call.decision.reasons.clone()).await;
        }

        let request = match self.authorized_request(&call).await {
            Ok(request) => request,
            Err(reason) => return self.deny(&call, vec![reason]).await,
        };
        match self.admit(self.attempt(&call, &request)).await {
            Ok(Admission::Send { call: id }) => self.send(&call, request, id).await,
            Ok(Admission::Hold { approval, reasons }) => Answer::held(&reasons, approval),
            Ok(Admission::Deny(reason)) => Answer::denied(&[reason]),
            Err(_) => {
                let message = "the ledger cannot be written";
                Answer::denied(&[Reason::new(Code::LedgerUnavailable, message)])
            }
        }
    }

    /// The request for a call, if it can be written and the authorizer, if any, says yes.
    async fn authorized_request(&self, call: &DecidedCall<'_>) -> Result<Request, Reason> {
        let terms = &call.contract.terms;
        let upstream = self.upstreams.url_for(terms);
        let request = Request::build(terms, upstream, &call.decision.inputs, call.caller)?;
        if let Some(authorizer) = &self.authorizer {
            authorizer
                .ask(&self.route.name, call.contract, call.caller, &call.decision)
                .await?;
        }
        Ok(request)
    }

    fn attempt(&self, call: &DecidedCall<'_>, request: &Request) -> Attempt {
        let surroundings = attempt::Surroundings {
            who: self.who_calls(call),
            upstream: self.upstreams.url_for(&call.contract.terms),
            budget: self.route.budget.as_ref(),
            approval_ttl_seconds: self.decider.project.policy.gateway.approval_ttl_seconds,
        };
        attempt::describe(call.contract, &call.decision, request, surroundings)
    }

    async fn admit(&self, attempt: Attempt) -> Result<Admission> {
        let approvers = self.approvers.clone();
        self.in_ledger(move |ledger| {
            ledger.admit(&attempt, &|approval| approvers.vouch_for(approval))
        })
        .await
    }

    /// Sends a call that the ledger has admitted under `id`, and records how it ended.
    async fn send(&self, call: &DecidedCall<'_>, mut request: Request, id: String) -> Answer {
        let terms = &call.contract.terms;
        if let Some(asserter) = &self.asserter {
            let claims = json!({
                "aud": self.upstreams.url_for(terms),
                "jti": id,
                "sub": call.caller.subject,
                "tenant": call.caller.tenant,
                "scope": terms.scope,
                "action": call.decision.action,
                "route": self.route.name,
                "method": request.method.as_str(),
                "path": request.url.path(),
            });
            // A token is base64, which any header can hold.
            _ = request.set_header("reach-assertion", &asserter.token(claims));
        }
        let reply = self.upstreams.send(terms, request).await;

        // If this cannot be recorded, the call stays in flight and later counts as unknown.
        let finished = id.clone();
        let ending = reply.ending;
        _ = self
            .in_ledger(move |ledger| ledger.finish(&finished, ending))
            .await;
        Answer::sent(id, reply, terms)
    }

    async fn deny(&self, call: &DecidedCall<'_>, reasons: Vec<Reason>) -> Answer {
        let is_sensitive = call.contract.terms.is_sensitive;
        self.record_denial(self.who_calls(call), reasons, is_sensitive)
            .await
    }

    /// A denial stands whether or not it could be recorded.
    async fn record_denial(&self, who: Who, reasons: Vec<Reason>, is_sensitive: bool) -> Answer {
        let answer = Answer::denied(&reasons);
        _ = self
            .in_ledger(move |ledger| ledger.record_denial(&who, &reasons, is_sensitive))
            .await;
        answer
    }

    fn who_calls(&self, call: &DecidedCall<'_>) -> Who {
        let tool = &call.contract.text.name;
        self.who(call.caller, tool, Some(&call.decision.action))
    }

    fn who(&self, caller: &Caller, tool: &str, action: Option<&str>) -> Who {
        Who {
            route: self.route.name.clone(),
            subject: caller.subject.clone(),
            tenant: caller.tenant.clone(),
            tool: text::clip(tool, 100).into_owned(),
            action: action.map(str::to_owned),
        }
    }

    /// SQLite blocks, so its work goes to a thread of its own.
    async fn in_ledger<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ledger = self.ledger.clone();
        match tokio::task::spawn_blocking(move || work(&ledger)).await {
            Ok(outcome) => outcome,
            Err(error) => Err(Failure::new(error.to_string(), "start the gateway again")),
        }
    }
}
