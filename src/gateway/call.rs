//! One call, from the model's proposal to the answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::answer::Answer;
use super::ledger::{self, Admission, Attempt, Denial, Ending, Ledger, Receipt, Who};
use super::upstream::{Access, Reply};
use super::{Gateway, attempt, audit, log, sameness};
use crate::contract::Contract;
use crate::decider::Decision;
use crate::decision::{Call, Caller, Code, Proposal, Reason};
use crate::diagnostic::{Failure, Result};
use crate::text;

/// How often the ledger is asked again while the answer to the same write is on its way.
const RETRY_PAUSE: Duration = Duration::from_millis(5);

/// The client's wait for one call's answer.
#[derive(Clone)]
pub(super) struct Waiting {
    /// When the call arrived, on the ledger's clock.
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
        (!is_sensitive).then(|| audit::without_secrets(self.call.inputs.clone()))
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
        caller: &Caller,
        name: &str,
        proposal: Proposal,
        waiting: &Waiting,
    ) -> Answer {
        let mut who = Who {
            route: self.route.name.clone(),
            subject: caller.subject.clone(),
            tenant: caller.tenant.clone(),
            tool: text::clip(name, 100).into_owned(),
            action: None,
        };
        // A hidden tool is not told apart from one that does not exist.
        let Ok(tool) = self.decider.open(&self.route, caller, name) else {
            let reason = Reason::new(Code::UnknownTool, "there is no such tool");
            return self.deny(Denial::new(who, vec![reason])).await;
        };

        let terms = &tool.contract().terms;
        let decision = tool.decide(caller, proposal);
        who.action = Some(decision.action.clone());
        let Some(call) = &decision.call else {
            let mut denial = Denial::new(who, decision.reasons);
            denial.is_sensitive = terms.is_sensitive;
            return self.deny(denial).await;
        };

        let needs_key = terms.writes() && !sameness::has_own_key(terms);
        let judged = Judged {
            who,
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

    /// The credentials for a call, if they can be read and the authorizer, if any, says yes.
    async fn clear(&self, judged: &Judged<'_>) -> Result<Access, Box<Denial>> {
        let mut access = match self.upstreams.access(&judged.contract.terms) {
            Ok(access) => access,
            Err(failure) => {
                log::fault(&failure.message);
                let message = "the gateway cannot read its credentials";
                return Err(Box::new(
                    judged.denial(Reason::new(Code::Unsendable, message)),
                ));
            }
        };
        if let Some(authorizer) = &self.authorizer
            && let Err(objection) = authorizer.ask(judged, &mut access.secrets).await
        {
            let mut denial = judged.denial(objection.reason);
            denial.authorizer = objection.context;
            return Err(Box::new(denial));
        }
        Ok(access)
    }

    async fn admit_and_send(
        &self,
        judged: &Judged<'_>,
        access: Access,
        waiting: &Waiting,
    ) -> Answer {
        let attempt = Arc::new(attempt::describe(self, judged));
        loop {
            if waiting.is_cancelled() {
                let reason = Reason::new(Code::Cancelled, "the client cancelled this call");
                return self.deny(judged.denial(reason)).await;
            }
            match self.admit(attempt.clone()).await {
                Some(Admission::Send { call }) => {
                    return self.send(judged, call, access, waiting).await;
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

    async fn admit(&self, attempt: Arc<Attempt>) -> Option<Admission> {
        let approvers = self.approvers.clone();
        let lost = format!("a call to `{}` was denied", attempt.who.tool);
        self.in_ledger(&lost, move |ledger| ledger.admit(&attempt, &*approvers))
            .await
    }

    /// Sends a call that the ledger has admitted under `id`, and records how it ended.
    async fn send(
        &self,
        judged: &Judged<'_>,
        id: String,
        mut access: Access,
        waiting: &Waiting,
    ) -> Answer {
        let mut request = judged.call.request.clone();
        if let Some(key) = &judged.idempotency_key {
            let name = "idempotency-key".to_owned();
            request.headers.insert(name, key.clone());
        }
        if let Some(asserter) = &self.asserter {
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
            self.upstreams.send(judged.contract, request, access).await
        };

        // If this cannot be recorded, the call stays in flight and later counts as unknown.
        let finished = id.clone();
        let ending = reply.ending;
        let lost = format!("the outcome of `{id}` was not recorded");
        self.in_ledger(&lost, move |ledger| ledger.finish(&finished, ending))
            .await;
        Answer::sent(id, reply, &judged.contract.terms)
    }

    fn claims(&self, judged: &Judged<'_>, id: &str) -> Value {
        let terms = &judged.contract.terms;
        let request = &judged.call.request;
        let upstream = self.upstreams.url_for(terms);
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

    /// If this cannot be recorded, the answer counts as lost.
    pub(super) async fn note_delivery(&self, call: String, receipt: Receipt) {
        let lost = format!("the delivery of `{call}` was not recorded");
        self.in_ledger(&lost, move |ledger| ledger.note_delivery(&call, receipt))
            .await;
    }

    /// A denial stands whether or not it could be recorded.
    async fn deny(&self, denial: Denial) -> Answer {
        let answer = Answer::denied(&denial.reasons);
        let lost = format!("a denied call to `{}` was not recorded", denial.who.tool);
        self.in_ledger(&lost, move |ledger| ledger.record_denial(&denial))
            .await;
        answer
    }

    /// SQLite blocks, so its work goes to a thread of its own. A fault is logged, with what it
    /// cost.
    async fn in_ledger<T: Send + 'static>(
        &self,
        cost: &str,
        work: impl FnOnce(&Ledger) -> Result<T> + Send + 'static,
    ) -> Option<T> {
        let ledger = self.ledger.clone();
        let cause = match tokio::task::spawn_blocking(move || work(&ledger)).await {
            Ok(Ok(outcome)) => return Some(outcome),
            Ok(Err(Failure { message, .. })) => message,
            Err(error) => format!("the ledger's thread failed: {error}"),
        };
        log::fault(&format!("{cost}: {cause}"));
        None
    }
}
