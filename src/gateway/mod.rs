//! Stands between an agent and the API: decides each call afresh, consults the ledger, and only then sends it.

mod audit;
mod authorizer;
mod keys;
mod ledger;
mod mcp;
mod request;
mod review;
mod upstream;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::decision::{Caller, Decision, Judge, Proposal, Reason, Verdict};
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Offer, offers};
use crate::policy::{Route, SubjectMode};
use crate::project::Project;
use crate::{text, value};
pub use audit::{EventJson, audit};
use authorizer::Authorizer;
use keys::{Approvers, Asserter};
pub use ledger::Ledger;
use ledger::{Admission, Attempt, Ending, Who};
use request::Request;
pub use review::{ApprovalsJson, Reviewer};
use upstream::Upstreams;

pub struct Options<'a> {
    pub caller: Caller,
    pub upstream: Option<&'a str>,
    pub ledger: &'a Path,
}

struct Gateway {
    route: &'static Route,
    caller: Caller,
    judges: BTreeMap<&'static str, Judge<'static>>,
    ledger: Arc<Ledger>,
    upstreams: Upstreams,
    authorizer: Option<Authorizer>,
    asserter: Option<Asserter>,
    approvers: Arc<Approvers>,
    approval_ttl_seconds: u64,
}

/// What the agent is told.
struct Answer {
    verdict: Verdict,
    text: String,
    is_error: bool,
    approval: Option<String>,
    /// The ledger's id for a call that was sent.
    call: Option<String>,
}

impl Answer {
    fn stopped(verdict: Verdict, reasons: &[Reason], approval: Option<String>) -> Answer {
        let why = reasons
            .iter()
            .map(|reason| reason.message.as_str())
            .collect::<Vec<&str>>()
            .join("; ");
        let text = match &approval {
            Some(id) => format!(
                "Held for approval, and not sent: {why}. Once a person approves `{id}`, repeat this call with the same arguments."
            ),
            None => format!("Denied, and not sent: {why}."),
        };
        Answer {
            verdict,
            text,
            is_error: true,
            approval,
            call: None,
        }
    }
}

/// Serves one route to one caller on standard input and output, until the input ends.
pub fn serve(
    project: &'static Project,
    route: &'static Route,
    options: Options<'_>,
    on_ready: impl FnOnce(usize),
) -> Result<()> {
    let Options {
        caller,
        upstream,
        ledger,
    } = options;
    caller.check(route)?;
    if route.subject == SubjectMode::Required && caller.subject.is_none() {
        return Err(Failure::new(
            format!("route `{}` needs a subject", route.name),
            "pass `--subject`",
        ));
    }
    let visible = offers(&project.catalog, route, caller.subject.is_some());
    let (settings, folder) = (&project.policy.gateway, project.policy.folder());
    let open = |offer: &Offer<'static>| {
        Some((
            offer.tool.name(),
            Judge::open(&project.catalog, route, &caller, offer.tool.name()).ok()?,
        ))
    };
    let gateway = Gateway {
        route,
        judges: visible.iter().filter_map(open).collect(),
        upstreams: Upstreams::new(settings, upstream, &visible)?,
        authorizer: settings
            .authorizer
            .as_ref()
            .map(Authorizer::new)
            .transpose()?,
        asserter: settings
            .assertion
            .as_ref()
            .map(|assertion| Asserter::load(assertion, &folder))
            .transpose()?,
        approvers: Arc::new(Approvers::load(settings, &folder)?),
        approval_ttl_seconds: settings.approval_ttl_seconds,
        ledger: Arc::new(Ledger::create(ledger)?),
        caller,
    };
    on_ready(gateway.judges.len());
    mcp::run(gateway)
}

impl Gateway {
    fn who(&self, tool: &str, action: Option<&str>) -> Who {
        let Caller { subject, tenant } = self.caller.clone();
        Who {
            route: self.route.name.clone(),
            subject,
            tenant,
            tool: text::clip(tool, 100).into_owned(),
            action: action.map(str::to_owned),
        }
    }

    async fn in_ledger<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ledger = self.ledger.clone();
        let interrupted = |error: tokio::task::JoinError| {
            Failure::new(error.to_string(), "start the gateway again")
        };
        tokio::task::spawn_blocking(move || work(&ledger))
            .await
            .map_err(interrupted)?
    }

    /// A denial stands whether or not it could be recorded.
    async fn deny(&self, who: Who, reasons: Vec<Reason>, is_sensitive: bool) -> Answer {
        let answer = Answer::stopped(Verdict::Deny, &reasons, None);
        _ = self
            .in_ledger(move |ledger| ledger.record_denial(&who, &reasons, is_sensitive))
            .await;
        answer
    }

    async fn call(&self, name: &str, proposal: Proposal) -> Answer {
        let Some(judge) = self.judges.get(name) else {
            return self
                .deny(
                    self.who(name, None),
                    vec![Reason::new("unknown-tool", "there is no such tool")],
                    false,
                )
                .await;
        };
        let (offer, decision) = (&judge.offer, judge.decide(proposal));
        let (who, is_sensitive) = (
            self.who(name, Some(&decision.action)),
            offer.tool.declaration.is_sensitive,
        );
        if decision.verdict == Verdict::Deny {
            return self.deny(who, decision.reasons, is_sensitive).await;
        }
        let upstream = self.upstreams.url_for(offer);
        let mut request = match Request::build(offer, upstream, &decision.inputs, &self.caller) {
            Ok(request) => request,
            Err(reason) => return self.deny(who, vec![reason], is_sensitive).await,
        };
        if let Some(authorizer) = &self.authorizer
            && let Err(reason) = authorizer.ask(offer, &self.caller, &decision).await
        {
            return self.deny(who, vec![reason], is_sensitive).await;
        }
        let (attempt, approvers) = (
            self.attempt(offer, &decision, &request, who),
            self.approvers.clone(),
        );
        let id = match self
            .in_ledger(move |ledger| {
                ledger.admit(&attempt, &|approval| approvers.vouch_for(approval))
            })
            .await
        {
            Ok(Admission::Send { call }) => call,
            Ok(Admission::Hold { approval, reasons }) => {
                return Answer::stopped(Verdict::Hold, &reasons, Some(approval));
            }
            Ok(Admission::Deny(reason)) => return Answer::stopped(Verdict::Deny, &[reason], None),
            Err(_) => {
                return Answer::stopped(
                    Verdict::Deny,
                    &[Reason::new(
                        "ledger-unavailable",
                        "the ledger cannot be written",
                    )],
                    None,
                );
            }
        };
        if let Some(asserter) = &self.asserter {
            let (scope, method, path) = (
                &offer.tool.declaration.scope,
                request.method.as_str(),
                request.url.path(),
            );
            let claims = json!({"aud": upstream, "jti": id, "sub": self.caller.subject, "tenant": self.caller.tenant, "scope": scope, "action": decision.action, "route": self.route.name, "method": method, "path": path});
            request.set_header("reach-assertion", &asserter.token(claims));
        }
        let (ending, text) = self.upstreams.send(offer, request).await;
        let is_error = !matches!(ending, Ending::Answered { status: 200..=299 });
        let text = match ending {
            Ending::Unknown if offer.tool.declaration.is_idempotent => {
                format!("{text} The outcome is unknown, but this call is safe to repeat.")
            }
            Ending::Unknown => format!(
                "{text} The outcome is unknown. Do not repeat the call: a person must check, and resolve `{id}`."
            ),
            _ => text,
        };
        // If this cannot be recorded, the call stays in flight and later counts as unknown.
        let call = id.clone();
        _ = self
            .in_ledger(move |ledger| ledger.finish(&call, ending))
            .await;
        Answer {
            verdict: Verdict::Allow,
            text,
            is_error,
            approval: None,
            call: Some(id),
        }
    }

    fn attempt(
        &self,
        offer: &Offer<'_>,
        decision: &Decision,
        request: &Request,
        who: Who,
    ) -> Attempt {
        let (declaration, inputs) = (offer.tool.declaration, &decision.inputs);
        let mut supplied = offer.without_bound(inputs.clone());
        let defaulted = offer.tool.interface.rules.iter().filter(|rule| {
            rule.judged_default()
                .is_some_and(|default| value::at(inputs, &rule.path) == Some(default))
        });
        defaulted.for_each(|rule| value::remove(&mut supplied, &rule.path));
        Attempt {
            who,
            upstream: self.upstreams.url_for(offer).to_owned(),
            scope: declaration.scope.clone(),
            endpoint: offer.tool.operation.endpoint(),
            all_values: bare_values(inputs),
            supplied_values: bare_values(&supplied),
            request: value::digest(&json!([offer.tool.operation.endpoint(), inputs])),
            holds: if decision.verdict == Verdict::Hold {
                decision.reasons.clone()
            } else {
                Vec::new()
            },
            preview: json!({"prompt": review::prompt(offer, inputs), "request": request.preview()}),
            arguments: (!declaration.is_sensitive).then(|| audit::without_secrets(inputs.clone())),
            is_write: !offer.tool.interface.is_readonly,
            is_idempotent: declaration.is_idempotent,
            timeout_ms: declaration.timeout(),
            rate_limit: declaration.rate_limit.clone(),
            budget: self.route.budget.clone(),
            approval_ttl_seconds: self.approval_ttl_seconds,
        }
    }
}

/// A digest of the values alone, which is the same through a tool that names or nests them differently.
fn bare_values(inputs: &Value) -> String {
    let (mut leaves, mut stack): (Vec<String>, Vec<&Value>) = (Vec::new(), vec![inputs]);
    while let Some(next) = stack.pop() {
        match next {
            Value::Array(items) => stack.extend(items),
            Value::Object(members) => stack.extend(members.values()),
            Value::Null => {}
            leaf => leaves.push(crate::openapi::scalar(leaf)),
        }
    }
    leaves.sort();
    value::digest(&json!(leaves))
}
