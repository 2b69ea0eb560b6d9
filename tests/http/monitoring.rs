//! What operators see, and what must not show there.

use serde_json::{Value, json};

use super::server::{Server, add_token, write};
use crate::support::{CANARY, Scratch, holds};

#[test]
fn health_needs_no_token_and_takes_any_host() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let balancer = server.client().with("Host", "balancer.example");
    assert_eq!(balancer.get("/healthz").body, "ok\n");
    assert_eq!(balancer.begin("HEAD /healthz", "").finish().status, 200);
    assert_eq!(balancer.begin("POST /healthz", "").finish().status, 405);
    assert_eq!(balancer.get("/").status, 404);
}

#[test]
fn metrics_count_calls_and_name_nothing_that_a_tenant_chose() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    alice.ok("fs.write_file", write("a", "x"));
    alice.fails("not-found", "read_file", json!({"path": CANARY}));
    alice.fails("invalid-argument", CANARY, json!({}));
    server.client().ping();

    for (series, count) in [
        (r#"requests_total{status="200"}"#, 3),
        (r#"requests_total{status="401"}"#, 1),
        (r#"calls_total{tool="write_file",outcome="ok"}"#, 1),
        (r#"calls_total{tool="read_file",outcome="not-found"}"#, 1),
        (r#"calls_total{tool="other",outcome="invalid-argument"}"#, 1),
        ("call_seconds_count", 3),
        ("open_tenants", 1),
    ] {
        assert_eq!(server.metric(series), count, "{series}");
    }
    let metrics = server.client().get("/metrics");
    holds(metrics.header("Content-Type").unwrap(), "openmetrics-text");
    assert!(!metrics.body.contains("alice") && !metrics.body.contains(CANARY), "{}", metrics.body);
}

#[test]
fn logs_are_json_that_names_the_tenant_but_no_token_or_content() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"audit": scratch.path("../audit.log")}));
    let token = add_token(&scratch, "alice");
    server.client().bearing(&token).ok("write_file", write("a", CANARY));
    server.client().bearing(&format!("{token}x")).ping();
    server.client().get(&format!("/mcp?access_token={token}"));

    let (log, audit) = (server.log(), scratch.text("../audit.log"));
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let requests = lines.filter(|line| line["message"] == "request");
    let seen: Value = requests.map(|line| json!([line["tenant"], line["status"]])).collect();
    assert_eq!(seen, json!([["alice", 200], [null, 401], [null, 401]]));
    assert_eq!(serde_json::from_str::<Value>(&audit).unwrap()["tenant"], "alice");
    for text in [log, audit] {
        assert!(!text.contains(&token) && !text.contains(CANARY), "{text}");
    }
}
