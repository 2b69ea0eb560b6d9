//! Set-ups that would expose files never start.

use serde_json::json;

use super::server::{Server, TOKENS, add_token, write};
use crate::support::{Scratch, holds};

#[track_caller]
fn refusal(scratch: &Scratch, flags: &str) -> String {
    Server::with_flags(scratch, flags).err().unwrap_or_else(|| panic!("it started with {flags}"))
}

#[test]
fn without_tokens_one_root_is_served_on_loopback() {
    let scratch = Scratch::new();
    let server = Server::with_flags(&scratch, "--http 127.0.0.1:0 --root root").unwrap();
    server.client().ok("write_file", write("a.txt", "local"));
    assert_eq!(scratch.text("a.txt"), "local");
}

#[test]
fn without_tokens_no_other_address_is_served() {
    for address in ["0.0.0.0:0", "[::]:0"] {
        // The missing root keeps even a server without this check from listening.
        let flags = format!("--http {address} --root missing --read-only");
        holds(&refusal(&Scratch::new(), &flags), "only a loopback address");
    }
}

#[test]
fn without_tokens_there_are_no_tenants() {
    let scratch = Scratch::new();
    let before = scratch.state();
    for flags in [
        "--http 127.0.0.1:0 --root root/{tenant}",
        "--http 127.0.0.1:0 --mount own=root/{tenant}",
        "--root root/{tenant}",
    ] {
        holds(&refusal(&scratch, flags), "--tokens");
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_layout_in_which_tenants_could_meet_is_refused() {
    let scratch = Scratch::new();
    add_token(&scratch, "alice");
    scratch.folder("shared");
    for (grant, why) in [
        ("--root root/user-{tenant}", "one whole folder name"),
        ("--root root/{tenant}/..", "no .. after it"),
        ("--root root/{tenant} --mount all=root:ro", "one inside the other"),
        ("--root root/{tenant} --mount shared=root/shared:ro", "one inside the other"),
        ("--root root/{tenant} --mount in=root/{tenant}/in:ro", "one inside the other"),
        ("--mount a=root/{tenant} --mount b=root/{tenant}", "one inside the other"),
    ] {
        holds(&refusal(&scratch, &format!("--http 127.0.0.1:0 --tokens tokens.json {grant}")), why);
    }
}

#[test]
fn a_token_file_that_a_tenant_could_change_is_refused() {
    let scratch = Scratch::new();
    scratch.put("alice/tokens.json", "");
    let flags = "--http 127.0.0.1:0 --root root/{tenant} --tokens root/alice/tokens.json";
    holds(&refusal(&scratch, flags), "an agent could change it");
}

#[test]
fn a_token_file_that_cannot_be_trusted_is_refused() {
    let scratch = Scratch::new();
    let flags = "--http 127.0.0.1:0 --root root/{tenant} --tokens tokens.json";
    holds(&refusal(&scratch, flags), "rootbound token add");
    for (entry, why) in [
        (json!({"tenant": "../outside", "sha256": "", "created": ""}), "not a tenant id"),
        (json!({"tenant": "alice", "sha256": "", "created": "", "expires": "2001"}), "expires"),
    ] {
        scratch.put(TOKENS, json!({"version": 1, "tokens": [entry]}).to_string());
        holds(&refusal(&scratch, flags), why);
    }
}

#[test]
fn an_address_that_is_wrong_or_taken_is_named() {
    let scratch = Scratch::new();
    holds(&refusal(&scratch, "--http 8080 --root root"), r#""8080" is not an address"#);
    let taken = Server::start(&scratch, json!({}));
    holds(&refusal(&scratch, &format!("--http {} --root root", taken.address)), "cannot listen on");
}

/// hyper needs `want` only as a client.
#[test]
fn no_http_client_is_built_in() {
    let lock = include_str!("../../Cargo.lock");
    holds(lock, r#"name = "hyper""#);
    for client in ["want", "reqwest", "ureq", "curl", "rustls", "native-tls", "wasmtime-wasi-http"] {
        assert!(!lock.contains(&format!("name = \"{client}\"")), "{client} is a dependency");
    }
}
