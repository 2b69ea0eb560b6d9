//! A request's body, bounded in bytes, in time, and in what it would take to parse.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};

use crate::mcp::check_value_count;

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
    check_value_count(&body).map_or_else(too_large, |()| Ok(body))
}
