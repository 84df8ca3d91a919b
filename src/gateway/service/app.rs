//! The service's paths, and what every request passes on its way to one.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONNECTION, CONTENT_TYPE, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Extension, Router};
use tower_http::catch_panic::CatchPanicLayer;

use super::edition::{Door, Edition};
use super::rejection::{Rejection, json_response};
use super::resource::Resource;
use super::site::{APPROVALS_PATH, METADATA_PATH};
use super::state::Service;
use super::{approvals, calls, inbox, metrics};
use crate::gateway::identity::Issuer;

/// These answer to the end, while the process drains.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const LEDGER_WAIT: Duration = Duration::from_secs(3);

pub(super) fn app(service: Arc<Service>) -> Router {
    let routes = Router::new()
        .route("/mcp/{route}", any(calls::endpoint))
        .route(
            &format!("{METADATA_PATH}/mcp/{{route}}"),
            get(route_metadata),
        )
        .route(
            &format!("{METADATA_PATH}{APPROVALS_PATH}"),
            get(approvals_metadata),
        )
        .merge(approvals::routes())
        .merge(inbox::routes())
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .fallback(async || Rejection::not_found());
    surviving_panics(routes)
        .layer(from_fn_with_state(service.clone(), every_request))
        .with_state(service)
}

fn surviving_panics<S: Clone + Send + Sync + 'static>(routes: Router<S>) -> Router<S> {
    routes.layer(CatchPanicLayer::custom(|_| {
        Rejection::internal().into_response()
    }))
}

async fn every_request(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = pass(&service, request, next).await.into_response();
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    service.metrics.count_response(response.status());
    response
}

async fn pass(service: &Service, mut request: Request, next: Next) -> Result<Response, Rejection> {
    let edition = service.edition();
    let mut origins = request.headers().get_all(ORIGIN).iter();
    if origins.any(|origin| *origin != edition.site.origin) {
        let message = "the request comes from another origin than `public_url`";
        return Err(Rejection::forbidden(message));
    }
    if PROBES.contains(&request.uri().path()) {
        return Ok(next.run(request).await);
    }

    // It is counted before the check, so that a drain cannot miss it.
    let _running = service.work.token();
    if service.draining.is_cancelled() {
        return Err(stopping().with_header(CONNECTION, "close"));
    }
    request.extensions_mut().insert(edition);
    Ok(next.run(request).await)
}

fn stopping() -> Rejection {
    Rejection::unavailable("this gateway is stopping, and nothing was sent")
}

async fn route_metadata(
    Extension(edition): Extension<Arc<Edition>>,
    Path(route): Path<String>,
) -> Result<Response, Rejection> {
    match edition.routes.get(&route).map(|served| &served.door) {
        Some(Door::Token { resource, .. }) => Ok(metadata_of(resource)),
        Some(Door::Open) | None => Err(Rejection::not_found()),
    }
}

async fn approvals_metadata(
    Extension(edition): Extension<Arc<Edition>>,
) -> Result<Response, Rejection> {
    let resource = edition.approvals.as_ref();
    resource.map(metadata_of).ok_or_else(Rejection::not_found)
}

fn metadata_of(resource: &Resource) -> Response {
    json_response(StatusCode::OK, resource.metadata().to_string())
}

async fn readiness(State(service): State<Arc<Service>>) -> Result<&'static str, Rejection> {
    if service.draining.is_cancelled() {
        return Err(stopping());
    }
    match tokio::time::timeout(LEDGER_WAIT, service.edition().ledger.probe()).await {
        Ok(Ok(())) => Ok("ready\n"),
        Ok(Err(_)) | Err(_) => Err(Rejection::unavailable("the ledger cannot be used")),
    }
}

async fn metrics(State(service): State<Arc<Service>>) -> Response {
    let has_keys = service.edition().issuer().is_none_or(Issuer::has_keys);
    service.metrics.issuer_keys_up.set(i64::from(has_keys));
    let head = [(CONTENT_TYPE, metrics::MEDIA_TYPE)];
    (head, service.metrics.text()).into_response()
}

#[cfg(test)]
#[allow(clippy::unwrap_used, clippy::panic)]
mod tests {
    use tokio_util::sync::CancellationToken;

    use super::*;
    use crate::gateway::service::connections;

    /// No request is known to make the real routes panic, so this one stands in.
    #[tokio::test]
    async fn a_panic_ends_only_its_own_request() {
        let routes = Router::new()
            .route("/panic", get(async || -> () { panic!("on purpose") }))
            .route("/fine", get(async || "fine"));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let app = surviving_panics(routes);
        tokio::spawn(connections::accept(listener, app, CancellationToken::new()));

        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let client = client.build().unwrap();
        for (path, status) in [("/panic", 500), ("/fine", 200)] {
            let response = client.get(format!("{url}{path}")).send().await.unwrap();
            assert_eq!(response.status(), status);
        }
    }
}
