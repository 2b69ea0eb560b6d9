//! The token file, and the command that keeps it.

use serde_json::json;

use super::server::{Server, TOKENS, add_token};
use crate::support::{Scratch, holds};

/// Operators have files like this one. It must open for ever, so never change it.
const VERSION_1: &str = r#"{
  "version": 1,
  "tokens": [
    {
      "tenant": "alice",
      "sha256": "6c321df9dfd66d4602ea1d535284bec9df59930915059e30a110afeafcac007a",
      "created": "2026-01-01T00:00:00Z"
    }
  ]
}
"#;
const VERSION_1_TOKEN: &str = "rbt_a-token-for-this-test-only";

#[test]
fn the_file_is_private_and_holds_no_token() {
    let scratch = Scratch::new();
    let token = add_token(&scratch, "alice");
    let secret = token.strip_prefix("rbt_").unwrap();
    assert_eq!(secret.len(), 43, "256 bits in base64");
    assert!(!scratch.text(TOKENS).contains(secret));
    assert_eq!(scratch.mode(TOKENS), 0o600);

    let server = Server::start(&scratch, json!({}));
    let stored: serde_json::Value = serde_json::from_str(&scratch.text(TOKENS)).unwrap();
    let hash = stored["tokens"][0]["sha256"].as_str().unwrap();
    assert_eq!(server.client().bearing(hash).ping().status, 401);
}

#[test]
fn a_change_keeps_the_mode_that_lets_the_server_read() {
    let scratch = Scratch::new();
    scratch.put(TOKENS, "").chmod(TOKENS, 0o640);
    add_token(&scratch, "alice");
    assert_eq!(scratch.mode(TOKENS), 0o640);
}

#[test]
fn adding_and_removing_need_no_restart() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let clients = ["alice", "alice", "bob"].map(|tenant| server.tenant(&scratch, tenant));
    assert_eq!(clients.each_ref().map(|client| client.ping().status), [200, 200, 200]);

    assert_eq!(scratch.run(&["token", "remove", "alice", "--tokens", "tokens.json"]).code, 0);
    assert_eq!(clients.each_ref().map(|client| client.ping().status), [401, 401, 200]);
    holds(clients[0].ping().header("WWW-Authenticate").unwrap(), "invalid_token");
}

#[test]
fn one_token_is_revoked_by_the_id_that_the_list_shows() {
    let scratch = Scratch::new();
    scratch.put(TOKENS, VERSION_1);
    let server = Server::start(&scratch, json!({}));
    let [bob, new] = ["bob", "alice"].map(|tenant| server.tenant(&scratch, tenant));
    let old = server.client().bearing(VERSION_1_TOKEN);
    let token =
        |arguments: &[&str]| scratch.run(&[&["token"], arguments, &["--tokens", "tokens.json"]].concat());
    let listed = token(&["list"]).stdout;
    assert_eq!(listed.lines().next(), Some("alice  6c321df9dfd6  2026-01-01T00:00:00Z"));
    assert_eq!(Vec::from_iter(listed.lines().map(|line| &line[..6])), ["alice ", "alice ", "bob   "]);

    for (tenant, id) in
        [("bob", "6c321df9dfd6"), ("alice", "6c32"), ("alice", ""), ("alice", VERSION_1_TOKEN)]
    {
        let refused = token(&["remove", tenant, "--id", id]);
        assert_eq!(refused.code, 2);
        holds(&refused.stderr, "with that id");
        assert!(!refused.stderr.contains(VERSION_1_TOKEN));
    }
    assert_eq!(token(&["remove", "alice", "--id", "6C321DF9DFD6"]).code, 0);
    assert_eq!([old, new, bob].map(|client| client.ping().status), [401, 200, 200]);
    assert_eq!(token(&["list"]).stdout.lines().count(), 2);
}

#[test]
fn removing_a_misspelt_tenant_is_an_error() {
    let scratch = Scratch::new();
    add_token(&scratch, "alice");
    let removed = scratch.run(&["token", "remove", "alcie", "--tokens", "tokens.json"]);
    assert_eq!(removed.code, 2);
    holds(&removed.stderr, "has no token");
}

#[test]
fn format_version_1_opens_and_can_be_added_to() {
    let scratch = Scratch::new();
    scratch.put(TOKENS, VERSION_1).put("alice/marker", "alice's");
    let server = Server::start(&scratch, json!({}));
    let read = || server.client().bearing(VERSION_1_TOKEN).ok("read_file", json!({"path": "marker"}));
    assert_eq!(read(), "alice's");
    add_token(&scratch, "bob");
    assert_eq!(read(), "alice's");
}

#[test]
fn a_newer_format_is_neither_served_nor_overwritten() {
    let scratch = Scratch::new();
    let newer = r#"{"version": 2, "keys": {}}"#;
    scratch.put(TOKENS, newer);
    let flags = "--http 127.0.0.1:0 --root root/{tenant} --tokens tokens.json";
    holds(&Server::with_flags(&scratch, flags).err().unwrap(), "format version 2");
    holds(&scratch.run(&["token", "add", "bob", "--tokens", "tokens.json"]).stderr, "format version 2");
    assert_eq!(scratch.text(TOKENS), newer);
}

#[test]
fn nobody_gets_in_while_the_file_is_damaged_or_gone() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let whole = scratch.text(TOKENS);
    assert_eq!(alice.ping().status, 200);

    scratch.put(TOKENS, &whole[..whole.len() / 2]);
    assert_eq!(alice.ping().status, 503);
    std::fs::remove_file(scratch.path(TOKENS)).unwrap();
    let refused = alice.ping();
    assert_eq!(refused.status, 503);
    assert!(!refused.body.contains("tokens.json"), "{refused:?}");
    scratch.put(TOKENS, whole);
    assert_eq!(alice.ping().status, 200);
}

#[test]
fn parallel_adds_lose_no_token() {
    let scratch = &Scratch::new();
    let server = &Server::start(scratch, json!({}));
    let clients = std::thread::scope(|scope| {
        let add = |number| scope.spawn(move || server.tenant(scratch, &format!("tenant-{number}")));
        std::array::from_fn::<_, 16, _>(add).map(|thread| thread.join().unwrap())
    });
    assert_eq!(clients.map(|client| client.ping().status), [200; 16]);
}

#[test]
fn a_tenant_id_is_one_folder_name_that_no_filesystem_confuses() {
    let scratch = Scratch::new();
    let long = "a".repeat(65);
    for id in ["", ".", "..", "a/b", "/a", r"a\b", "Alice", "é", "a.", ".a", "a b", "a\n", "{tenant}", &long]
    {
        let added = scratch.run(&["token", "add", id, "--tokens", "tokens.json"]);
        assert_eq!((added.code, added.stdout.as_str()), (2, ""), "{id:?}");
        holds(&added.stderr, "not a tenant id");
    }
    assert!(!scratch.has(TOKENS));
    for id in ["a", "7", "acme.eu-west_2", &long[1..]] {
        add_token(&scratch, id);
    }
}
