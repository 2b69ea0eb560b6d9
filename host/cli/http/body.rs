//! A request's body, bounded in bytes, in time, and in what it would take to parse.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};

/// Parsed, the two bytes of `0,` take hundreds, so a limit on bytes does not bound memory.
const MAX_VALUES: usize = 100_000;

pub async fn read(body: Incoming, most: u64, timeout: Duration) -> Result<Bytes, (StatusCode, String)> {
    let too_large = |reason| Err((StatusCode::PAYLOAD_TOO_LARGE, reason));
    let too_long = || too_large(format!("The body is over {most} bytes."));
    if body.size_hint().lower() > most {
        return too_long();
    }
    let body = match tokio::time::timeout(timeout, Limited::new(body, most as usize).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return too_long(),
        Ok(Err(_)) => return Err((StatusCode::BAD_REQUEST, "The body is broken.".into())),
        Err(_) => return Err((StatusCode::REQUEST_TIMEOUT, "The body came too slowly.".into())),
    };
    if body.len() > MAX_VALUES && count_values(&body) > MAX_VALUES {
        return too_large(format!("The body holds over {MAX_VALUES} JSON values."));
    }
    Ok(body)
}

/// Each value in a list or object follows a bracket or a comma that is not in a string.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
