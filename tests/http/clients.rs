//! What a request tells of its client, and what the client is told.

use serde_json::json;

use super::server::{Server, write};
use crate::support::{Scratch, holds};

#[test]
fn pages_fit_a_client_that_names_itself() {
    let scratch = Scratch::new();
    scratch.put("alice/log", "line\n".repeat(100_000));
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let length =
        |user_agent| alice.with("User-Agent", user_agent).ok("read_file", json!({"path": "log"})).len();
    assert!((30_000..50_000).contains(&length("claude-code/2.1.0 (cli)")));
    assert!((5_000..10_000).contains(&length("codex-mcp-client/0.56.0")));
    assert!((30_000..39_000).contains(&length("curl/8.0")));
}

#[test]
fn a_tenants_instructions_are_its_own_and_name_no_folder_of_the_server() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"tenants": {"auditor": {"readOnly": true}}}));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    for (tenant, access) in [("alice", "read-write"), ("auditor", "read-only")] {
        let result = server.tenant(&scratch, tenant).request("initialize", hello.clone()).finish().result();
        holds(result["instructions"].as_str().unwrap(), &format!("one root folder ({access})"));
    }
}

#[test]
fn a_root_that_has_been_replaced_is_opened_again_or_refused_with_advice() {
    let scratch = Scratch::new();
    scratch.folder("one");
    let server =
        Server::start(scratch.link("../current", "root/one"), json!({"root": scratch.path("../current")}));
    let alice = server.tenant(&scratch, "alice");
    alice.ok("write_file", write("first", ""));
    std::fs::remove_file(scratch.path("../current")).unwrap();
    scratch.link("../current", scratch.folder("two"));
    let second = alice.start("write_file", write("second", "")).finish();
    if server.log().contains(r#""landlock":"active""#) {
        assert_eq!(second.status, 503);
        holds(&server.log(), "needs a restart");
    } else {
        assert!(scratch.has("two/second"));
    }
    assert!(scratch.has("one/first") && !scratch.has("one/second"));
    holds(&server.log(), "all tenants share the same files");
}
