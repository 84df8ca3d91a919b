//! An HTTP request that is turned away.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::diagnostic::Failure;
use crate::gateway::log;

pub(super) struct Rejection {
    pub status: StatusCode,
    /// It never quotes what the caller sent.
    pub message: String,
    headers: Box<HeaderMap>,
}

impl Rejection {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Rejection {
        Rejection {
            status,
            message: message.into(),
            headers: Box::default(),
        }
    }

    pub fn with_header(mut self, name: HeaderName, value: &str) -> Rejection {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(name, value);
        }
        self
    }

    pub fn bad_request(message: impl Into<String>) -> Rejection {
        Rejection::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Rejection {
        Rejection::new(StatusCode::FORBIDDEN, message)
    }

    /// The same for what is not there and for what may not be seen.
    pub fn not_found() -> Rejection {
        Rejection::new(StatusCode::NOT_FOUND, "there is nothing here")
    }

    pub fn unavailable(message: &str) -> Rejection {
        Rejection::new(StatusCode::SERVICE_UNAVAILABLE, message).with_header(RETRY_AFTER, "1")
    }

    pub fn internal() -> Rejection {
        let message = "the gateway failed; its log says where";
        Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// The cause is for the operator only.
    pub fn without_ledger(failure: Failure) -> Rejection {
        log::fault(&failure.message);
        Rejection::unavailable("the ledger cannot be used")
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let body = json!({"error": self.message}).to_string();
        (*self.headers, json_response(self.status, body)).into_response()
    }
}

pub(super) fn json_response(status: StatusCode, body: String) -> Response {
    let media_type = HeaderValue::from_static("application/json");
    (status, [(CONTENT_TYPE, media_type)], body).into_response()
}
