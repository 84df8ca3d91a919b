//! Reads a request's body, within limits of size, time and shape.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;

use super::rejection::Rejection;
use super::throttle::Place;

const READ_TIME: Duration = Duration::from_secs(10);
/// Of arrays and objects, counting the message itself.
const MAX_NESTING: usize = 64;
/// A value costs far more to judge than a byte does.
const MAX_VALUES: usize = 50_000;
/// A request with more bytes or more values than these counts as large.
const SMALL_BYTES: usize = 64 << 10;
const SMALL_VALUES: usize = 1000;

pub(super) async fn read(body: Body, place: &mut Place) -> Result<Vec<u8>, Rejection> {
    let Ok(bytes) = tokio::time::timeout(READ_TIME, read_frames(body, place)).await else {
        let message = "the body did not arrive within 10 seconds";
        return Err(Rejection::new(StatusCode::REQUEST_TIMEOUT, message));
    };
    bytes
}

pub(super) async fn read_json(body: Body, place: &mut Place) -> Result<Vec<u8>, Rejection> {
    let bytes = read(body, place).await?;
    if count_values(&bytes)? > SMALL_VALUES {
        place.count_as_large()?;
    }
    Ok(bytes)
}

async fn read_frames(mut body: Body, place: &mut Place) -> Result<Vec<u8>, Rejection> {
    let limit = place.throttle.max_body_bytes;
    let too_large = || {
        let message = format!("the body is over {limit} bytes");
        Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }

    let mut bytes: Vec<u8> = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Rejection::bad_request("the body broke off"))?;
        if let Some(data) = frame.data_ref() {
            let length = bytes.len() + data.len();
            if length > limit {
                return Err(too_large());
            }
            if length > SMALL_BYTES {
                place.count_as_large()?;
            }
            bytes.extend_from_slice(data);
        }
    }
    Ok(bytes)
}

/// About how many values the JSON has. It fails if there are too many, or they nest too deep. It
/// does not parse, so it takes no stack and no memory.
fn count_values(json: &[u8]) -> Result<usize, Rejection> {
    let mut values: usize = 0;
    let mut depth: usize = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b',' => values += 1,
            b'[' | b'{' => {
                values += 1;
                depth += 1;
            }
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            let message = format!("the body nests more than {MAX_NESTING} deep");
            return Err(Rejection::bad_request(message));
        }
    }
    if values > MAX_VALUES {
        let message = format!("the body has more than {MAX_VALUES} values");
        return Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    Ok(values)
}
