//! `/mcp/ROUTE`: from an agent's HTTP request to the gateway's answer.

use std::future::poll_fn;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::task::{JoinHandle, block_in_place};

use super::body;
use super::delivery::{Outbox, Outgoing, Success};
use super::edition::{Door, Edition, Served};
use super::metrics::CallLabels;
use super::rejection::Rejection;
use super::rpc::{self, Asks, Message};
use super::state::Service;
use super::throttle::{Party, Place};
use crate::decision::{Code, Proposal};
use crate::gateway::answer::Answer;
use crate::gateway::call::{Visitor, Waiting};
use crate::gateway::mcp::results;
use crate::gateway::{ledger, log};

pub(super) async fn endpoint(
    State(service): State<Arc<Service>>,
    Extension(edition): Extension<Arc<Edition>>,
    Extension(outbox): Extension<Outbox>,
    Path(route): Path<String>,
    request: Request,
) -> Result<Response, Rejection> {
    let waiting = Waiting::begin();
    let began = Instant::now();
    let (head, body) = request.into_parts();
    let served = edition
        .routes
        .get(&route)
        .ok_or_else(Rejection::not_found)?;
    let visitor = identify(served, &head.headers).await?;
    let party = match served.door {
        Door::Open => Party::AnyoneOn { route },
        Door::Token { .. } => Party::Agent(visitor.caller.clone()),
    };
    let mut place = edition.throttle.enter(party)?;

    check_form(&head.method, &head.headers)?;
    let body = body::read_json(body, &mut place).await?;
    place.start_running()?;
    let (id, asks) = match rpc::read(&head.headers, &body) {
        Ok(Message::Request { id, asks }) => (id, asks),
        Ok(Message::Ignored) => return Ok(StatusCode::ACCEPTED.into_response()),
        Err(error) => return Ok(error.into_response()),
    };

    match asks {
        Asks::Constant(result) => Ok(rpc::respond(id, &result.to_string())),
        Asks::ToolList => {
            let response = rpc::respond(id, served.tool_list());
            outbox.keep(place);
            Ok(response)
        }
        Asks::Call { tool, arguments } => {
            let _hanging_up_cancels = CancelOnDrop(waiting.clone());
            let call = Call {
                service,
                served: served.clone(),
                visitor,
                tool,
                arguments: arguments.to_owned(),
                waiting,
                began,
                place,
            };
            let finished = call.start().await.map_err(|_| Rejection::internal())?;
            let result = results::call_result(finished.answer);
            let response = rpc::respond(id, &result.to_string());
            outbox.put(finished.outgoing);
            Ok(response)
        }
    }
}

async fn identify(served: &Served, headers: &HeaderMap) -> Result<Visitor, Rejection> {
    let mut visitor = Visitor {
        traceparent: traceparent(headers),
        ..Visitor::default()
    };
    if let Door::Token { resource, needs } = &served.door {
        let token = resource.token_in(headers)?;
        visitor.caller = resource.caller(token, needs).await?;
        visitor.token = Some(token.to_owned());
    }
    Ok(visitor)
}

/// Only one in W3C's form, so that the header can carry nothing else.
fn traceparent(headers: &HeaderMap) -> Option<String> {
    let header = headers.get("traceparent")?.to_str().ok()?;
    let has_lengths = header.split('-').map(str::len).eq([2, 32, 16, 2]);
    let is_hex = header
        .chars()
        .all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'));
    (has_lengths && is_hex).then(|| header.to_owned())
}

fn check_form(method: &Method, headers: &HeaderMap) -> Result<(), Rejection> {
    if method != Method::POST {
        let message = "this server has no streams or sessions, and takes only POST";
        let rejection = Rejection::new(StatusCode::METHOD_NOT_ALLOWED, message);
        return Err(rejection.with_header(ALLOW, "POST"));
    }
    let media_type = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let media_type = media_type.and_then(|it| it.parse::<mime::Mime>().ok());
    if media_type.is_none_or(|it| it.essence_str() != "application/json") {
        let message = "send `Content-Type: application/json`";
        return Err(Rejection::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    Ok(())
}

/// The handler is dropped when its connection closes. Once the call is answered, that does nothing.
struct CancelOnDrop(Waiting);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

struct Call {
    service: Arc<Service>,
    served: Arc<Served>,
    visitor: Visitor,
    tool: String,
    /// As they were written.
    arguments: String,
    waiting: Waiting,
    began: Instant,
    /// A call whose caller has hung up still counts as running.
    place: Place,
}

struct Finished {
    answer: Answer,
    outgoing: Outgoing,
}

impl Call {
    /// In a task of its own, so that nothing can cut a write off before its outcome is recorded.
    fn start(self) -> JoinHandle<Finished> {
        let work = self.service.work.clone();
        if !self.place.is_large() {
            return work.spawn(self.run());
        }
        // Judging it takes long, so other requests move to another thread whenever it runs.
        let mut running = Box::pin(self.run());
        work.spawn(poll_fn(move |context| {
            block_in_place(|| running.as_mut().poll(context))
        }))
    }

    async fn run(self) -> Finished {
        let mut proposal = Proposal::from_text(&self.arguments);
        proposal.is_strict = self.service.is_strict;
        let gateway = &self.served.gateway;
        let answer = gateway.call(&self.visitor, &self.tool, proposal, &self.waiting);
        let answer = answer.await;
        self.report(&answer, self.began.elapsed());

        let mut success = None;
        if answer.awaits_delivery
            && let Some(call) = &answer.call
        {
            success = Some(Success::new(self.served.clone(), call.clone()));
        }
        let outgoing = Outgoing {
            _place: self.place,
            success,
        };
        Finished { answer, outgoing }
    }

    fn report(&self, answer: &Answer, took: Duration) {
        let route = &self.served.gateway.plan.route.name;
        let caller = &self.visitor.caller;
        // Any other name is whatever the caller made up.
        let is_known = !answer.codes.contains(&Code::UnknownTool);
        let tool = is_known.then_some(self.tool.as_str());

        let labels = CallLabels {
            route: route.clone(),
            tool: tool.unwrap_or_default().to_owned(),
            decision: answer.verdict.name(),
            reason: answer.codes.first().map_or("", |code| code.name()),
        };
        self.service.metrics.count_call(&labels, took);

        log::event(json!({
            "time": ledger::time(ledger::now()),
            "event": "call",
            "route": route,
            "tool": tool,
            "subject": caller.subject,
            "tenant": caller.tenant,
            "decision": answer.verdict,
            "reasons": answer.codes,
            "approval": answer.approval,
            "call": answer.call,
            "status": answer.status,
            "ms": took.as_millis() as u64,
        }));
    }
}
