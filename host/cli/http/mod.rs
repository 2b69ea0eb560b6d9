//! MCP Streamable HTTP, where the token decides the root. Nothing is kept between requests that
//! another replica would need.

mod admission;
mod answer;
mod body;
mod capacity;
mod confinement;
mod connection;
mod exchange;
mod headers;
mod metrics;
mod routes;
mod sites;
mod tenants;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::routes::Routes;
use self::tenants::Tenants;
use crate::config::Config;
use crate::sys::second_wall::Status;
use crate::sys::{self, allocator};
use crate::tokens::Tokens;
use crate::values::TENANT;

/// Connections over the limit that are being told so. Any more are closed without a word.
const MAX_REFUSALS: usize = 64;
const PAUSE: Duration = Duration::from_millis(50);
const IDLE_AFTER: Duration = Duration::from_millis(500);

pub fn serve(address: &str, tokens: Option<PathBuf>, mut config: Config) -> Result<()> {
    sys::require_http()?;
    ensure!(
        tokens.is_some() || !config.needs_tenant(),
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
    for warning in config.warnings(tokens.is_some()) {
        tracing::warn!("{warning}");
    }
    allocator::return_large_blocks();
    config.protected.extend(tokens.clone());
    let known = tokens.clone().map(Tokens::open).transpose()?;
    let tenants = Tenants::new(config)?;
    let listener = sys::listen(&addresses).with_context(|| format!("cannot listen on {address}"))?;
    let routes = Arc::new(Routes::new(tenants, known, listener.local_addr()?));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let landlock = confinement::raise(&routes.tenants, tokens.as_deref())?;

    tokio::runtime::Builder::new_multi_thread().worker_threads(cores).enable_all().build()?.block_on(async {
        let listener = TcpListener::from_std(listener)?;
        tokio::spawn(give_back_memory(routes.clone()));
        accept(listener, routes, landlock).await
    })
}

/// Until SIGTERM or SIGINT, and then until the calls in flight have ended or a second signal comes.
async fn accept(listener: TcpListener, routes: Arc<Routes>, landlock: Status) -> Result<()> {
    let (mut terminate, mut interrupt) = sys::stop_signals()?;
    let mut stop_signal = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    let places = Arc::new(Semaphore::new(routes.tenants.config.http.max_connections.0 as usize));
    let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
    let (connections, stopping) = (TaskTracker::new(), CancellationToken::new());
    tracing::info!(address = %listener.local_addr()?, %landlock, "listening");

    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = stop_signal() => break,
        };
        let Ok((stream, _)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept")) else {
            // Out of file descriptors, most likely. Trying again at once would spin.
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        if let Ok(place) = places.clone().try_acquire_owned() {
            let served = connection::serve(stream, routes.clone(), stopping.clone());
            connections.spawn(holding(place, served));
            continue;
        }
        routes.metrics.count_refused_connection();
        if let Ok(place) = refusals.clone().try_acquire_owned() {
            tokio::spawn(holding(place, connection::refuse(stream)));
        }
    }

    drop(listener);
    stopping.cancel();
    tracing::info!("finishing the calls in flight");
    // A call whose client has hung up has no connection, but may still be undoing a write.
    while !connections.is_empty() || routes.admission.in_flight() > 0 {
        if tokio::time::timeout(PAUSE, stop_signal()).await.is_ok() {
            bail!("stopped by a second signal, with calls in flight");
        }
    }
    Ok(())
}

async fn give_back_memory(routes: Arc<Routes>) {
    loop {
        routes.has_freed.notified().await;
        tokio::time::sleep(IDLE_AFTER).await;
        if routes.admission.in_flight() == 0 {
            allocator::trim();
        }
    }
}

async fn holding(_place: OwnedSemaphorePermit, work: impl Future<Output = ()>) {
    work.await;
}
