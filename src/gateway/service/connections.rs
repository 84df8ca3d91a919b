//! Accepts connections, and speaks HTTP/1.1 on each.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::delivery::{Confirming, Outbox};
use crate::gateway::log;

/// For the head of a request to arrive, counted from the last response.
const HEAD_TIME: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 << 10;
const LINGER: Duration = Duration::from_secs(2);
const PAUSE_AFTER_FAULT: Duration = Duration::from_millis(250);

/// Runs until `closing` is cancelled, and each connection has finished its response.
pub(super) async fn accept(listener: TcpListener, app: Router, closing: CancellationToken) {
    let connections = TaskTracker::new();
    while let Some(accepted) = closing.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, _)) => {
                connections.spawn(converse(stream, app.clone(), closing.child_token()));
            }
            // Most often the process is out of file descriptors, and some will soon be closed.
            Err(error) => {
                log::fault(&format!("a connection was not accepted: {error}"));
                tokio::time::sleep(PAUSE_AFTER_FAULT).await;
            }
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(mut stream: TcpStream, app: Router, closing: CancellationToken) {
    _ = stream.set_nodelay(true);
    answer_requests(&mut stream, app, &closing).await;

    // Closing a socket with unread input resets it, and a refused caller would not learn why.
    let mut nowhere = tokio::io::sink();
    let discarding = tokio::time::timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere));
    closing.run_until_cancelled(discarding).await;
}

async fn answer_requests(stream: &mut TcpStream, app: Router, closing: &CancellationToken) {
    let outbox = Outbox::default();
    let socket = TokioIo::new(Confirming::new(stream, outbox.clone()));
    let app = TowerToHyperService::new(app);
    let handler = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(outbox.clone());
        app.call(request)
    });

    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new());
    builder.header_read_timeout(HEAD_TIME);
    builder.max_buf_size(MAX_HEAD_BYTES);
    builder.max_header_size(MAX_HEAD_BYTES);
    let mut connection = pin!(builder.serve_connection(socket, handler));

    // A fault here is the caller's, such as hanging up, and is not logged.
    let ended = closing.run_until_cancelled(connection.as_mut()).await;
    if ended.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}
