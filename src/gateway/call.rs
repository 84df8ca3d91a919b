//! One call, from the model's proposal to the answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::answer::Answer;
use super::ledger::{self, Admission, Denial, Ending, Pending, Receipt, Ticket, Who};
use super::route::Gateway;
use super::tokens::Need;
use super::upstream::{Access, Reply};
use super::{attempt, audit, log, sameness};
use crate::contract::Contract;
use crate::decider::Decision;
use crate::decision::{Call, Caller, Code, Proposal, Reason};
use crate::text;

/// How often the ledger is asked again while the answer to the same write is on its way.
const RETRY_PAUSE: Duration = Duration::from_millis(5);

/// Who makes a call, and what came with it.
#[derive(Clone, Default)]
pub(super) struct Visitor {
    pub caller: Caller,
    /// It may be exchanged for another, and never goes to the API.
    pub token: Option<String>,
    /// The one header that is passed on.
    pub traceparent: Option<String>,
}

/// The client's wait for one call's answer.
#[derive(Clone)]
pub(super) struct Waiting {
    /// When the call arrived, on this process's clock.
    since: i64,
    is_cancelled: Arc<AtomicBool>,
}

impl Waiting {
    pub fn begin() -> Waiting {
        Waiting {
            since: ledger::now(),
            is_cancelled: Arc::default(),
        }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::SeqCst)
    }
}

/// A call that the decision allowed or held.
pub(super) struct Judged<'a> {
    pub who: Who,
    pub visitor: &'a Visitor,
    pub contract: &'a Contract,
    pub decision: &'a Decision,
    pub call: &'a Call,
    pub arrived_at: i64,
    /// The `Idempotency-Key` that the gateway adds, if it adds one.
    pub idempotency_key: Option<String>,
}

impl Judged<'_> {
    /// As the audit trail keeps them; none for a sensitive tool.
    pub fn logged_arguments(&self) -> Option<Value> {
        let is_sensitive = self.contract.terms.is_sensitive;
        (!is_sensitive).then(|| audit::for_the_trail(&self.call.inputs))
    }

    fn denial(&self, reason: Reason) -> Denial {
        Denial {
            is_sensitive: self.contract.terms.is_sensitive,
            arguments: self.logged_arguments(),
            ..Denial::new(self.who.clone(), vec![reason])
        }
    }
}

impl Gateway {
    pub(super) async fn call(
        &self,
        visitor: &Visitor,
        name: &str,
        proposal: Proposal,
        waiting: &Waiting,
    ) -> Answer {
        let caller = &visitor.caller;
        let route = &self.plan.route;
        let mut who = Who {
            route: route.name.clone(),
            subject: caller.subject.clone(),
            tenant: caller.tenant.clone(),
            tool: text::clip(name, 100).into_owned(),
            action: None,
            scope: None,
            risk: None,
        };
        // A hidden tool is not told apart from one that does not exist.
        let Ok(tool) = self.plan.common.decider.open(route, caller, name) else {
            let reason = Reason::new(Code::UnknownTool, "there is no such tool");
            return self.deny(Denial::new(who, vec![reason])).await;
        };

        let terms = &tool.contract().terms;
        let decision = tool.decide(caller, proposal);
        who.action = Some(decision.action.clone());
        who.scope = Some(terms.scope.clone());
        who.risk = Some(terms.risk.name().to_owned());
        let Some(call) = &decision.call else {
            let mut denial = Denial::new(who, decision.reasons);
            denial.is_sensitive = terms.is_sensitive;
            return self.deny(denial).await;
        };

        let needs_key = terms.writes() && !sameness::has_own_key(terms);
        let judged = Judged {
            who,
            visitor,
            contract: tool.contract(),
            decision: &decision,
            call,
            arrived_at: waiting.since,
            idempotency_key: needs_key.then(|| uuid::Uuid::new_v4().to_string()),
        };
        match self.clear(&judged).await {
            Ok(access) => self.admit_and_send(&judged, access, waiting).await,
            Err(denial) => self.deny(*denial).await,
        }
    }

    /// The credentials for a call, if they can be had and the authorizer, if any, says yes.
    async fn clear(&self, judged: &Judged<'_>) -> Result<Access, Box<Denial>> {
        let terms = &judged.contract.terms;
        let upstreams = &self.plan.upstreams;
        let mut access = match upstreams.access(terms) {
            Ok(access) => access,
            Err(failure) => {
                log::fault(&failure.message);
                let message = "the gateway cannot read its credentials";
                let reason = Reason::new(Code::Unsendable, message);
                return Err(Box::new(judged.denial(reason)));
            }
        };
        let tokens = &self.plan.common.tokens;
        tokens.add_to(&mut access.secrets);
        if let Some(authorizer) = &self.plan.common.authorizer
            && let Err(objection) = authorizer.ask(judged, &mut access.secrets).await
        {
            let mut denial = judged.denial(objection.reason);
            denial.authorizer = objection.context;
            return Err(Box::new(denial));
        }

        // This comes before admission, so that a call with no token keeps its approval.
        if let Some(oauth) = upstreams.oauth_for(terms) {
            let need = Need {
                oauth,
                security: &terms.endpoint.security,
                callers_token: judged.visitor.token.as_deref(),
            };
            if !upstreams.add_token(&need, tokens, &mut access).await {
                let message = "the gateway could not get a token for the API";
                let reason = Reason::new(Code::UpstreamToken, message);
                return Err(Box::new(judged.denial(reason)));
            }
        }
        Ok(access)
    }

    async fn admit_and_send(
        &self,
        judged: &Judged<'_>,
        access: Access,
        waiting: &Waiting,
    ) -> Answer {
        let attempt = Arc::new(attempt::describe(&self.plan, judged));
        loop {
            if waiting.is_cancelled() {
                let reason = Reason::new(Code::Cancelled, "the client cancelled this call");
                return self.deny(judged.denial(reason)).await;
            }
            let approvers = self.plan.common.approvers.clone();
            let admission = self.ledger.admit(attempt.clone(), approvers);
            let lost = || format!("a call to `{}` was denied", attempt.who.tool);
            match logging_fault(admission, lost).await {
                Some(Admission::Send(ticket)) => {
                    return self.send(judged, ticket, access, waiting).await;
                }
                Some(Admission::Hold { approval, reasons }) => {
                    return Answer::held(&reasons, approval);
                }
                Some(Admission::Deny(reason)) => return Answer::denied(&[reason]),
                Some(Admission::Wait) => tokio::time::sleep(RETRY_PAUSE).await,
                None => {
                    let message = "the ledger cannot be written";
                    return Answer::denied(&[Reason::new(Code::LedgerUnavailable, message)]);
                }
            }
        }
    }

    /// Sends a call that the ledger has admitted, and records how it ended.
    async fn send(
        &self,
        judged: &Judged<'_>,
        ticket: Ticket,
        mut access: Access,
        waiting: &Waiting,
    ) -> Answer {
        let id = ticket.call.clone();
        let mut request = judged.call.request.clone();
        if let Some(key) = &judged.idempotency_key {
            let name = "idempotency-key".to_owned();
            request.headers.insert(name, key.clone());
        }
        // An argument of that name was judged, and perhaps approved, so it stays.
        if let Some(trace) = &judged.visitor.traceparent {
            let header = request.headers.entry("traceparent".to_owned());
            header.or_insert_with(|| trace.clone());
        }
        if let Some(asserter) = &self.plan.common.asserter {
            let token = asserter.token(self.claims(judged, &id));
            access.secrets.add(&token);
            // The signature is what makes the rest a credential.
            access
                .secrets
                .add(token.rsplit('.').next().unwrap_or_default());
            request.headers.insert("reach-assertion".to_owned(), token);
        }

        let reply = if waiting.is_cancelled() {
            Reply::failed(Ending::NotSent, "The call was cancelled, and not sent.")
        } else {
            self.plan
                .upstreams
                .send(judged.contract, request, access)
                .await
        };

        // If this is never recorded, a write stays in flight and later counts as unknown.
        let is_plain_read = ticket.is_for_plain_read();
        let lost = format!("the outcome of `{id}` was not recorded");
        let finished = logging_fault(self.ledger.finish(ticket, reply.ending), || lost);
        if is_plain_read {
            // No later call depends on it, so the answer need not wait.
            tokio::spawn(finished);
        } else {
            finished.await;
        }
        Answer::sent(id, reply, &judged.contract.terms)
    }

    fn claims(&self, judged: &Judged<'_>, id: &str) -> Value {
        let terms = &judged.contract.terms;
        let request = &judged.call.request;
        let upstream = self.plan.upstreams.url_for(terms);
        let url = Url::parse(&format!("{upstream}{}", request.path)).ok();
        json!({
            "aud": upstream,
            "jti": id,
            "sub": judged.who.subject,
            "tenant": judged.who.tenant,
            "scope": terms.scope,
            "action": judged.who.action,
            "route": judged.who.route,
            "method": request.method.as_str(),
            "path": url.as_ref().map(Url::path),
        })
    }

    /// It is in the ledger's queue when this returns. If it is never recorded, the answer counts as
    /// lost.
    pub(super) fn note_delivery(
        &self,
        call: String,
        receipt: Receipt,
    ) -> impl Future<Output = Option<()>> + use<> {
        let noted = self.ledger.note_delivery(call.clone(), receipt);
        logging_fault(noted, move || {
            format!("the delivery of `{call}` was not recorded")
        })
    }

    /// A denial stands whether or not it could be recorded.
    async fn deny(&self, denial: Denial) -> Answer {
        let answer = Answer::denied(&denial.reasons);
        // The name may be anything that a model made up, so it stays out of the log.
        let lost = || "a denied call was not recorded".to_owned();
        logging_fault(self.ledger.record_denial(denial), lost).await;
        answer
    }
}

/// None after a fault of the ledger, which is logged with what it cost.
async fn logging_fault<T>(outcome: Pending<T>, cost: impl FnOnce() -> String) -> Option<T> {
    match outcome.await {
        Ok(outcome) => Some(outcome),
        Err(failure) => {
            log::fault(&format!("{}: {}", cost(), failure.message));
            None
        }
    }
}
