//! `/approvals`: the reviewers' API. It takes a bearer token, and never a cookie.

use std::sync::Arc;

use axum::extract::{Path, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Deserialize;
use serde_json::json;

use super::body;
use super::delivery::Outbox;
use super::desk::{Act, Desk};
use super::edition::Edition;
use super::rejection::{Rejection, json_response};
use super::state::Service;
use crate::gateway::ledger::{Resolution, Ruling};
use crate::gateway::listing::ApprovalsJson;
use crate::value;

/// The path of a decision, here and in the inbox.
#[derive(Deserialize)]
pub(super) struct DecisionPath {
    pub id: String,
    pub verb: String,
}

/// What comes with a decision.
#[derive(Default, Deserialize)]
pub(super) struct Details {
    reason: Option<String>,
    outcome: Option<Resolution>,
}

impl Details {
    pub fn act(&self, verb: &str) -> Result<Act, Rejection> {
        match (verb, self.outcome) {
            ("approve", _) => Ok(Act::Rule(Ruling::Approve)),
            ("deny", _) => Ok(Act::Rule(Ruling::deny(self.reason.as_deref()))),
            ("resolve", Some(resolution)) => Ok(Act::Resolve(resolution)),
            ("resolve", None) => Err(malformed()),
            (_, _) => Err(Rejection::not_found()),
        }
    }
}

pub(super) fn malformed() -> Rejection {
    Rejection::bad_request(
        "send `reason` as text to deny, or `outcome` as `applied` or `not-applied` to resolve",
    )
}

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/approvals", get(list))
        .route("/approvals/{id}", get(show))
        .route("/approvals/{id}/{verb}", post(decide))
}

async fn open_desk(edition: Arc<Edition>, headers: &HeaderMap) -> Result<Desk, Rejection> {
    let resource = edition
        .approvals
        .as_ref()
        .ok_or_else(Rejection::not_found)?;
    let token = resource.token_in(headers)?;
    let reviewer = resource.reviewer(token).await?;
    Desk::open(edition, reviewer)
}

async fn list(
    Extension(edition): Extension<Arc<Edition>>,
    Extension(outbox): Extension<Outbox>,
    headers: HeaderMap,
) -> Result<Response, Rejection> {
    let desk = open_desk(edition, &headers).await?;
    let list = ApprovalsJson::list(desk.backlog().await?);
    outbox.keep(desk.place);
    Ok(json_response(StatusCode::OK, value::pretty(&list)))
}

async fn show(
    Extension(edition): Extension<Arc<Edition>>,
    Extension(outbox): Extension<Outbox>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Rejection> {
    let desk = open_desk(edition, &headers).await?;
    let shown = ApprovalsJson::show(desk.case(&id).await?).map_err(Rejection::without_ledger)?;
    let shown = shown.ok_or_else(Rejection::not_found)?;
    outbox.keep(desk.place);
    Ok(json_response(StatusCode::OK, value::pretty(&shown)))
}

async fn decide(
    Extension(edition): Extension<Arc<Edition>>,
    Path(DecisionPath { id, verb }): Path<DecisionPath>,
    request: Request,
) -> Result<Response, Rejection> {
    let (head, body) = request.into_parts();
    let mut desk = open_desk(edition, &head.headers).await?;
    let body = body::read_json(body, &mut desk.place).await?;
    let mut details = Details::default();
    if !body.trim_ascii().is_empty() {
        details = serde_json::from_slice(&body).map_err(|_| malformed())?;
    }

    let act = details.act(&verb)?;
    let is_approval = matches!(act, Act::Rule(Ruling::Approve));
    let mut answer = json!({"id": id, "state": act.outcome()});
    desk.act(&id, act).await?;
    // The decision stands, even if the ledger has failed since.
    if is_approval && let Ok(Some(obstacle)) = desk.obstacle(&id).await {
        answer["warning"] = format!("the gateway will not send the call: {obstacle}").into();
    }
    Ok(json_response(StatusCode::OK, value::pretty(&answer)))
}
