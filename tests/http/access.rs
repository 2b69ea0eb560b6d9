//! Who may ask: the bearer token, and the Host and Origin that keep web pages out.

use serde_json::json;

use super::server::{Server, add_token, write};
use crate::support::Scratch;

#[test]
fn a_missing_or_wrong_token_gets_a_challenge_and_changes_nothing() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let (nobody, token) = (server.client(), add_token(&scratch, "alice"));
    let (missing, wrong) =
        (r#"Bearer realm="rootbound""#, r#"Bearer realm="rootbound", error="invalid_token""#);
    let before = scratch.state();
    for (client, challenge) in [
        (nobody.clone(), missing),
        (nobody.bearing(""), missing),
        (nobody.with("Authorization", &token), missing),
        (nobody.with("Authorization", &format!("Basic {token}")), missing),
        (nobody.bearing("alice"), wrong),
        (nobody.bearing(&token[..token.len() - 1]), wrong),
        (nobody.bearing(&format!("{token}x")), wrong),
    ] {
        let response = client.start("write_file", write("a.txt", "a")).finish();
        assert_eq!((response.status, response.header("WWW-Authenticate")), (401, Some(challenge)));
    }
    assert_eq!(scratch.state(), before);
    assert_eq!(nobody.with("Authorization", &format!("bearer  {token}")).ping().status, 200);
}

#[test]
fn each_request_on_a_connection_proves_its_own_tenant() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let first = server.tenant(&scratch, "alice").with("Connection", "keep-alive").request("ping", json!({}));
    let both = first.send("POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").finish();
    assert_eq!(both.status, 200);
    assert!(both.body.contains("HTTP/1.1 401"), "{both:?}");
}

#[test]
fn a_web_page_cannot_use_a_server_without_tokens() {
    let scratch = Scratch::new();
    let server = Server::with_flags(&scratch, "--http 127.0.0.1:0 --root root").unwrap();
    let port = server.address.port();
    for (header, value) in [
        ("Host", format!("rebound.example:{port}")),
        ("Host", "localhost.example".into()),
        ("Origin", "https://page.example".into()),
        ("Origin", "null".into()),
        ("Origin", format!("http://localhost:{}", port - 1)),
    ] {
        let response = server.client().with(header, &value).start("write_file", write("a.txt", "a")).finish();
        assert_eq!(response.status, 403, "{header}: {value}");
    }
    assert!(!scratch.has("a.txt"));
    let own = server.client().with("Host", &format!("localhost:{port}"));
    assert_eq!(own.with("Origin", &format!("http://localhost:{port}")).ping().status, 200);
}

#[test]
fn a_proxy_can_have_its_names_allowed() {
    let scratch = Scratch::new();
    let http =
        json!({"allowedHosts": ["files.example", "inner:9000"], "allowedOrigins": ["https://app.example"]});
    let server = Server::start(&scratch, json!({"http": http}));
    let alice = server.tenant(&scratch, "alice");
    for (header, value, status) in [
        ("Host", "files.example", 200),
        ("Host", "FILES.example:8443", 200),
        ("Host", "inner:9000", 200),
        ("Host", "inner:9001", 403),
        ("Host", "other.example", 403),
        ("Origin", "https://app.example", 200),
        ("Origin", "http://app.example", 403),
        ("Origin", "https://app.example:8443", 403),
        ("Origin", "https://app.example.other.example", 403),
    ] {
        assert_eq!(alice.with(header, value).ping().status, status, "{header}: {value}");
    }
}

#[test]
fn hosts_and_origins_are_compared_whole_and_each_one_counts() {
    let scratch = Scratch::new();
    let origins = ["https://App.example/", "http://dev.example:*", "https://old.example:443"];
    let http = json!({"allowedHosts": ["fd00::1"], "allowedOrigins": origins});
    let server = Server::start(&scratch, json!({"http": http}));
    let alice = server.tenant(&scratch, "alice");
    for (header, value, status) in [
        ("Host", "[::1]:80", 200),
        ("Host", "[fd00::1]", 200),
        ("Host", "localhost:80@page.example", 403),
        ("Host", "page.example@localhost", 403),
        ("Host", "localhöst", 403),
        ("Host", "", 403),
        ("Host", "localhost\r\nHost: page.example", 403),
        ("Origin", "https://app.example:443", 200),
        ("Origin", "https://old.example", 200),
        ("Origin", "http://dev.example:5173", 200),
        ("Origin", "http://dev.example.page.example", 403),
        ("Origin", "http://localhost", 403),
        ("Origin", "", 403),
        ("Origin", "https://app.example\r\nOrigin: https://page.example", 403),
    ] {
        assert_eq!(alice.with(header, value).ping().status, status, "{header}: {value}");
    }
    assert_eq!(alice.without("Host").ping().status, 400);
}

#[test]
fn a_request_must_send_json_and_accept_it() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    for (header, value, status) in [
        ("Content-Type", "Application/JSON; charset=utf-8", 200),
        ("Content-Type", "text/plain; application/json", 415),
        ("Accept", "text/event-stream;q=0.5,application/json", 200),
        ("Accept", "text/event-stream, application/json;q=0", 406),
        ("Accept", "application/json", 406),
    ] {
        assert_eq!(alice.with(header, value).ping().status, status, "{header}: {value}");
    }
    assert_eq!(alice.without("Content-Type").ping().status, 415);
}
