//! `/inbox`: what the reviewers' API does, as pages for a person.

// Each group imports only from the groups above it.
mod cookies;
mod wording;

mod pages;
mod sign_in;

use std::sync::Arc;

use axum::extract::{Path, RawQuery, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Deserialize;

use super::approvals::{self, DecisionPath, Details};
use super::body;
use super::delivery::Outbox;
use super::desk::Desk;
use super::edition::Edition;
use super::rejection::Rejection;
use super::state::Service;
use cookies::Session;
use pages::{Context, Frame, ListPage, MessagePage, Reviewer};
use sign_in::{CALLBACK_PATH, SignIn, is_same};
use wording::visible;

type Current = Extension<Arc<Edition>>;

/// One request of a reviewer who is signed in.
struct Visit {
    desk: Desk,
    csrf: String,
}

/// What every form has.
#[derive(Deserialize)]
struct Proof {
    csrf: Option<String>,
}

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/inbox", get(list))
        .route("/inbox/", get(list))
        .route(CALLBACK_PATH, get(callback))
        .route("/inbox/sign-out", post(sign_out))
        .route("/inbox/{id}", get(show))
        .route("/inbox/{id}/{verb}", post(decide))
}

async fn list(
    Extension(edition): Current,
    Extension(outbox): Extension<Outbox>,
    headers: HeaderMap,
) -> Response {
    or_message(&edition, read(&edition, &outbox, &headers, None).await)
}

async fn show(
    Extension(edition): Current,
    Extension(outbox): Extension<Outbox>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Response {
    or_message(&edition, read(&edition, &outbox, &headers, Some(id)).await)
}

async fn callback(
    Extension(edition): Current,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Response {
    let callback = serde_urlencoded::from_str(&query.unwrap_or_default()).unwrap_or_default();
    let finishing = async { SignIn::new(&edition, &headers)?.finish(callback).await };
    or_message(&edition, finishing.await)
}

async fn decide(
    Extension(edition): Current,
    Path(DecisionPath { id, verb }): Path<DecisionPath>,
    request: Request,
) -> Response {
    let deciding = async {
        let Posted { desk, form } = receive(&edition, request).await?;
        let details = serde_urlencoded::from_bytes::<Details>(&form);
        let act = details.map_err(|_| approvals::malformed())?.act(&verb)?;
        desk.act(&id, act).await?;
        Ok(Redirect::to(&edition.site.case_link(&id)).into_response())
    };
    or_message(&edition, deciding.await)
}

async fn sign_out(Extension(edition): Current, request: Request) -> Response {
    let headers = request.headers().clone();
    let signing_out = async {
        receive(&edition, request).await?;
        let mut cookies = SignIn::new(&edition, &headers)?.cookies;
        cookies.remove::<Session>();
        let message = "you may still be signed in at your identity provider";
        let page = message_page(&edition, "Signed out", message);
        Ok((cookies.to_set, pages::respond(StatusCode::OK, &page)).into_response())
    };
    or_message(&edition, signing_out.await)
}

/// The page of one case, or the list. Whoever is not signed in is sent to do that first.
async fn read(
    edition: &Arc<Edition>,
    outbox: &Outbox,
    headers: &HeaderMap,
    id: Option<String>,
) -> Result<Response, Rejection> {
    let sign_in = SignIn::new(edition, headers)?;
    let Some(visit) = Visit::resume(edition, &sign_in).await? else {
        return sign_in.begin(id).await;
    };
    let page = match id {
        Some(id) => visit.case_page(&id).await?,
        None => visit.list_page().await?,
    };
    outbox.keep(visit.desk.place);
    Ok(page)
}

/// A form that came from one of this reviewer's own pages.
struct Posted {
    desk: Desk,
    form: Vec<u8>,
}

async fn receive(edition: &Arc<Edition>, request: Request) -> Result<Posted, Rejection> {
    let (head, body) = request.into_parts();
    let sign_in = SignIn::new(edition, &head.headers)?;
    let Some(Visit { mut desk, csrf }) = Visit::resume(edition, &sign_in).await? else {
        let message = "you are no longer signed in, so nothing was decided";
        return Err(Rejection::forbidden(message));
    };
    let form = body::read(body, &mut desk.place).await?;
    let proof = serde_urlencoded::from_bytes::<Proof>(&form).ok();
    if !proof.is_some_and(|proof| is_same(&csrf, proof.csrf.as_deref())) {
        let message = "this form is not from your present sign-in, so nothing was decided";
        return Err(Rejection::forbidden(message));
    }
    Ok(Posted { desk, form })
}

impl Visit {
    /// None unless the cookie holds a token that is still good.
    async fn resume(
        edition: &Arc<Edition>,
        sign_in: &SignIn<'_>,
    ) -> Result<Option<Visit>, Rejection> {
        let Some(Session { token, csrf }) = sign_in.cookies.read() else {
            return Ok(None);
        };
        let Ok(reviewer) = sign_in.resource.reviewer(&token).await else {
            return Ok(None);
        };
        if reviewer.claims.seconds_left() <= 0 {
            return Ok(None);
        }
        let desk = Desk::open(edition.clone(), reviewer)?;
        Ok(Some(Visit { desk, csrf }))
    }

    fn frame(&self) -> Frame {
        Frame {
            inbox_link: self.desk.edition.site.inbox_link(),
            reviewer: Some(Reviewer {
                name: visible(self.desk.name()),
                csrf: self.csrf.clone(),
            }),
        }
    }

    async fn list_page(&self) -> Result<Response, Rejection> {
        let edition = &self.desk.edition;
        let routes = self.desk.routes().into_iter().map(visible).collect();
        let backlog = self.desk.backlog().await?;
        let page = ListPage::new(self.frame(), routes, &backlog, &edition.site);
        Ok(pages::respond(StatusCode::OK, &page))
    }

    async fn case_page(&self, id: &str) -> Result<Response, Rejection> {
        let desk = &self.desk;
        let case = desk.case(id).await?;
        let context = Context {
            frame: self.frame(),
            csrf: self.csrf.clone(),
            is_own: desk.is_own(case.who()),
            recent: desk.recent_decisions(&case).await?,
            obstacle: desk.obstacle(id).await?,
        };
        pages::case_page(&case, context, &desk.edition.site).map_err(Rejection::without_ledger)
    }
}

fn or_message(edition: &Edition, outcome: Result<Response, Rejection>) -> Response {
    outcome.unwrap_or_else(|rejection| {
        let title = match rejection.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            StatusCode::CONFLICT => "Nothing was changed",
            _ => "That did not work",
        };
        let page = message_page(edition, title, &rejection.message);
        pages::respond(rejection.status, &page)
    })
}

fn message_page(edition: &Edition, title: &'static str, message: &str) -> MessagePage {
    let mut letters = message.chars();
    let first = letters.next().unwrap_or_default().to_uppercase();
    MessagePage {
        frame: Frame {
            inbox_link: edition.site.inbox_link(),
            reviewer: None,
        },
        title,
        message: format!("{first}{}.", letters.as_str()),
    }
}
