//! Connections and routes.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue, LOCATION};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::access::{self, Access};
use super::api::Api;
use super::assets;
use super::browser::Redirect;
use crate::sys;

const MAX_CONNECTIONS: usize = 128;
/// A browser sends the cookies of every other server on 127.0.0.1.
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 4 << 20;
/// The time to send the headers, and again the body.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(50);
const JSON: &str = "application/json";

type Response = hyper::Response<Full<Bytes>>;

pub struct Server {
    pub access: Access,
    pub api: Api,
    /// Removed once a browser has come.
    pub redirect: Mutex<Option<Redirect>>,
}

impl Server {
    pub async fn accept(self: Arc<Self>, listener: std::net::TcpListener) -> Result<()> {
        let (listener, places) =
            (TcpListener::from_std(listener)?, Arc::new(Semaphore::new(MAX_CONNECTIONS)));
        loop {
            let place = places.clone().acquire_owned().await?;
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely. Trying again at once would spin.
                tokio::time::sleep(PAUSE).await;
                continue;
            };
            let server = self.clone();
            tokio::spawn(async move {
                server.converse(stream).await;
                drop(place);
            });
        }
    }

    async fn converse(self: &Arc<Self>, stream: TcpStream) {
        // This only saves time, so it may fail.
        let _ = stream.set_nodelay(true);
        sys::drop_when_stalled(&stream, PATIENCE * 6);
        let service = service_fn(|request| async {
            let mut response = self.answer(request).await.unwrap_or_else(refusal);
            access::add_headers(response.headers_mut());
            Ok::<_, Infallible>(response)
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEADER_BYTES);
        // Nobody is left to tell of a broken connection.
        let _ = builder.serve_connection(TokioIo::new(stream), service).await;
    }

    async fn answer(self: &Arc<Self>, request: Request<Incoming>) -> Result<Response, StatusCode> {
        let (head, body) = request.into_parts();
        let Some(path) = self.access.admit(&head)? else {
            let mut response = refusal(StatusCode::TEMPORARY_REDIRECT);
            response.headers_mut().extend(self.access.address().parse().map(|address| (LOCATION, address)));
            return Ok(response);
        };
        match (&head.method, path) {
            (&Method::POST, "api") => {
                let (server, question) = (self.clone(), read_json(&head, body).await?);
                let answered = tokio::task::spawn_blocking(move || server.api.answer(question)).await;
                let (status, json) = answered.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
                Ok(respond(status, JSON, json))
            }
            (&Method::GET, path) if path != "api" => {
                let (media_type, text) = assets::find(path).ok_or(StatusCode::NOT_FOUND)?;
                drop(self.redirect.lock().map(|mut redirect| redirect.take()));
                Ok(respond(StatusCode::OK, media_type, text))
            }
            _ => Err(StatusCode::METHOD_NOT_ALLOWED),
        }
    }
}

/// No other site's form can send this type.
async fn read_json<T: serde::de::DeserializeOwned>(head: &Parts, body: Incoming) -> Result<T, StatusCode> {
    if head.headers.get(CONTENT_TYPE).is_none_or(|given| given != JSON) {
        return Err(StatusCode::UNSUPPORTED_MEDIA_TYPE);
    }
    let read = tokio::time::timeout(PATIENCE, Limited::new(body, MAX_BODY_BYTES).collect()).await;
    let bytes = read.map_err(|_| StatusCode::REQUEST_TIMEOUT)?.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    serde_json::from_slice(&bytes.to_bytes()).map_err(|_| StatusCode::BAD_REQUEST)
}

fn refusal(status: StatusCode) -> Response {
    let advice = match status {
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => " Use the whole address that was printed.",
        _ => "",
    };
    respond(status, "text/plain; charset=utf-8", format!("{status}.{advice}\n"))
}

fn respond(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}
