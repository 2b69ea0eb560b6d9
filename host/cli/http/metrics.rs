//! Prometheus metrics. Anyone may read them, so no label names a tenant or comes from a request.

use std::time::Duration;

use hyper::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, u16); 1], Counter>,
    calls: Family<[(&'static str, String); 2], Counter>,
    call_seconds: Histogram,
    refused_connections: Counter,
    in_flight: Gauge,
    open_tenants: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let (requests, calls, refused_connections, in_flight, open_tenants) = Default::default();
        let (registry, call_seconds) =
            (Registry::with_prefix("rootbound"), Histogram::new(exponential_buckets(1e-4, 4.0, 10)));
        let mut metrics =
            Self { registry, requests, calls, call_seconds, refused_connections, in_flight, open_tenants };
        let registry = &mut metrics.registry;
        registry.register("requests", "Requests to /mcp, by HTTP status", metrics.requests.clone());
        registry.register("calls", "Tool calls, by tool and outcome", metrics.calls.clone());
        registry.register("call_seconds", "Time that tool calls ran", metrics.call_seconds.clone());
        registry.register(
            "refused_connections",
            "Connections over the limit",
            metrics.refused_connections.clone(),
        );
        registry.register(
            "requests_in_flight",
            "Requests being read, waiting or running",
            metrics.in_flight.clone(),
        );
        registry.register("open_tenants", "Tenants whose roots are held open", metrics.open_tenants.clone());
        metrics
    }

    pub fn count_request(&self, status: StatusCode) {
        self.requests.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub fn count_refused_connection(&self) {
        self.refused_connections.inc();
    }

    pub fn count_call(&self, tool: &str, outcome: &str, time: Duration) {
        self.calls.get_or_create(&[("tool", tool.into()), ("outcome", outcome.into())]).inc();
        self.call_seconds.observe(time.as_secs_f64());
    }

    pub fn text(&self, in_flight: usize, open_tenants: usize) -> String {
        self.in_flight.set(in_flight as i64);
        self.open_tenants.set(open_tenants as i64);
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
