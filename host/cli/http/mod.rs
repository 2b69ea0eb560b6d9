//! MCP Streamable HTTP, where the token decides the root. Nothing is kept between requests that
//! another replica would need.

mod admission;
mod metrics;
mod routes;
mod tenants;

use std::convert::Infallible;
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;

use self::routes::Routes;
use self::tenants::Tenants;
use crate::config::{Config, TENANT};
use crate::tokens::Tokens;

const MAX_HEADER_BYTES: usize = 64 << 10;
const TOO_MANY_CONNECTIONS: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";
const HEADERS_TOO_SLOW: &[u8] =
    b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

pub fn serve(address: &str, tokens: Option<PathBuf>, mut config: Config) -> Result<()> {
    ensure!(
        tokens.is_some() || !config.has_tenants(),
        "{TENANT} stands for the tenant that a token proves: add --tokens"
    );
    let addresses = std::net::ToSocketAddrs::to_socket_addrs(address);
    let addresses: Vec<_> =
        addresses.with_context(|| format!("{address:?} is not an address such as 127.0.0.1:8080"))?.collect();
    let is_loopback = addresses.iter().all(|address| address.ip().is_loopback());
    ensure!(
        tokens.is_some() || is_loopback,
        "without --tokens, only a loopback address is served, and {address} is not one"
    );
    if !is_loopback && config.http.allowed_hosts.is_empty() {
        tracing::warn!(
            "http.allowedHosts is not set, so requests must name localhost or this address as their Host"
        );
    }
    config.protected.extend(tokens.clone());
    let tokens = tokens.map(Tokens::open).transpose()?;
    let tenants = Tenants::new(config)?;

    tokio::runtime::Runtime::new()?.block_on(async {
        let listener =
            TcpListener::bind(&*addresses).await.with_context(|| format!("cannot listen on {address}"))?;
        let routes = Arc::new(Routes::new(tenants, tokens, listener.local_addr()?));
        accept(listener, routes).await
    })
}

/// Until SIGTERM or SIGINT, and then until the calls in flight are answered.
async fn accept(listener: TcpListener, routes: Arc<Routes>) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let http = &routes.tenants.config.http;
    let (connections, open) = (Arc::new(Semaphore::new(http.max_connections)), GracefulShutdown::new());
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(http.client_timeout).max_buf_size(MAX_HEADER_BYTES);
    tracing::info!(address = %listener.local_addr()?, "listening");

    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        };
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept")) else {
            // Out of file descriptors, most likely. Trying again at once would spin.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(place) = connections.clone().try_acquire_owned() else {
            answer_now(&stream, TOO_MANY_CONNECTIONS);
            continue;
        };
        tune(&stream, http.client_timeout);
        let (routes, has_asked) = (routes.clone(), Arc::new(AtomicBool::new(false)));
        let asked = has_asked.clone();
        let service = service_fn(move |request| {
            asked.store(true, Ordering::Relaxed);
            let routes = routes.clone();
            async move { Ok::<_, Infallible>(routes.answer(request).await) }
        });
        // hyper closes the socket without a word when headers are late, so a copy stays open to say why.
        let spare = stream.as_fd().try_clone_to_owned();
        let connection = open.watch(builder.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            let timed_out = connection.await.is_err_and(|error| error.is_timeout());
            // A connection that has been used is only idle, and a 408 could pass for its next answer.
            if let Some(spare) = spare.ok().filter(|_| timed_out && !has_asked.load(Ordering::Relaxed)) {
                answer_now(spare, HEADERS_TOO_SLOW);
            }
            drop(place);
        });
    }

    drop(listener);
    tracing::info!("finishing the calls in flight");
    open.shutdown().await;
    Ok(())
}

/// For a connection that is about to be closed: it never waits, and failing is fine.
fn answer_now(socket: impl AsFd, response: &[u8]) {
    let _ = rustix::io::write(socket, response);
}

/// Neither option is needed for correctness.
fn tune(stream: &TcpStream, client_timeout: Duration) {
    let _ = stream.set_nodelay(true);
    // Drops a client that stops reading its answer.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(
        stream,
        client_timeout.as_millis().try_into().unwrap_or(u32::MAX),
    );
    #[cfg(not(target_os = "linux"))]
    let _ = client_timeout;
}
