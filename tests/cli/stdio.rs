//! MCP over stdio, at the level of lines. `tests/clients` has the real clients.

use serde_json::json;

use super::server::{Server, call, hello, request};
use crate::support::images::{base64, small_jpeg};
use crate::support::{PROBE, Scratch, finish, holds};

#[test]
fn every_protocol_revision_is_served() {
    let scratch = Scratch::new();
    let read = call(1, "read_file", json!({"path": "a"}));
    scratch.put("a", "text");
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = Server::start(&scratch, &[]);
        assert_eq!(server.exchange(hello(revision))["result"]["protocolVersion"], revision);
        assert_eq!(
            server.exchange(&read)["result"],
            json!({"content": [{"type": "text", "text": "text"}], "isError": false})
        );
    }
    let mut without_handshake = read;
    without_handshake["params"]["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    assert_eq!(
        Server::start(&scratch, &[]).exchange(without_handshake)["result"]["content"][0]["text"],
        "text"
    );
}

#[test]
fn one_call_can_ask_for_json() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("a", "text"), &[]);
    let mut read = |path: &str, wants_json: bool| {
        let mut read = call(1, "read_file", json!({"path": path}));
        read["params"]["_meta"] = json!({"rootbound/json": wants_json});
        server.exchange(read)["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    };
    assert_eq!(read("a", true), r#"{"content":"text"}"#);
    assert!(read("b", true).contains(r#""code":"not-found""#));
    assert_eq!(read("a", false), "text");
}

#[test]
fn tools_have_annotations_images_and_errors() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("x.png", small_jpeg()), &[]);
    let listed = server.exchange(request(1, "tools/list", json!({})));
    let hints = |name: &str| {
        &listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()["annotations"]
    };
    assert_eq!(*hints("grep"), json!({"readOnlyHint": true, "openWorldHint": false}));
    assert_eq!(
        json!([hints("delete_file")["readOnlyHint"], hints("delete_file")["destructiveHint"]]),
        json!([false, true])
    );

    let image = server.exchange(call(2, "read_file", json!({"path": "x.png"})));
    assert_eq!(
        image["result"]["content"][0],
        json!({"type": "image", "data": base64(&small_jpeg()), "mimeType": "image/jpeg"})
    );
    let error = server.exchange(call(3, "read_file", json!({"path": "../x"})));
    assert!(
        error["result"]["isError"] == true
            && error["result"]["content"][0]["text"].as_str().unwrap().starts_with("outside-root: ")
    );
}

#[test]
fn a_bad_message_gets_an_error_and_the_next_call_an_answer() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let oversized = call(7, "write_file", json!({"path": "a", "content": "x".repeat(17 << 20)})).to_string();
    for (line, id, code) in [
        ("not json", json!(null), -32700),
        (r#"{"jsonrpc": "2.0", "id": 5, "method": "#, json!(5), -32700),
        (r#"{"id": "six", "method": "ping"}"#, json!("six"), -32600),
        ("[]", json!(null), -32600),
        (r#"{"jsonrpc": "2.0", "id": 8, "method": "no/such"}"#, json!(8), -32601),
        (r#"{"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": {"name": 1}}"#, json!(9), -32602),
        (&oversized, json!(7), -32600),
        (&call(10, "read_files", json!({"paths": vec![0; 200_000]})).to_string(), json!(10), -32600),
    ] {
        let answer = server.exchange(line);
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{answer}");
        server.send("");
        assert_eq!(
            server.exchange(call(1, "list_dir", json!({})))["result"]["content"][0]["text"],
            "(empty directory)"
        );
    }
}

#[test]
fn the_clients_roots_do_not_widen_the_grant() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}));
    server.send(json!({"jsonrpc": "2.0", "id": 0, "result": {"roots": [{"uri": format!("file://{}", scratch.outside.display())}]}}));
    let answer = server.exchange(call(1, "list_dir", json!({"path": scratch.outside})));
    holds(answer["result"]["content"][0]["text"].as_str().unwrap(), "outside-root");
}

#[test]
fn reads_go_on_beside_a_call_and_cancelling_stops_it() {
    let scratch = Scratch::new();
    scratch.put("../limits.yaml", "limits: {timeoutMs: 3600000}");
    let mut server = Server::initialized(&scratch, &["--component", PROBE, "--config", "limits.yaml"]);
    server.send(call(1, "change", json!({"calls": [["create-directory-at", 0, "started"], ["spin"]]})));
    while server
        .exchange(call(2, "look", json!({"calls": [["stat-at", 0, "started"]]})))
        .to_string()
        .contains("no-entry")
    {}
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}));
    // The spinning call held the write lock.
    assert_eq!(server.exchange(call(3, "change", json!({"calls": []})))["id"], 3);
}

#[test]
fn calls_sent_before_the_input_ends_are_answered() {
    let scratch = Scratch::new();
    let writes = (1..=40).map(|id| call(id, "write_file", json!({"path": id.to_string(), "content": ""})));
    let input: String =
        [hello("2025-11-25")].into_iter().chain(writes).map(|line| format!("{line}\r\n")).collect();
    let finished = finish(&mut scratch.command(&["serve", "--root", "root"]), input.trim_end());
    assert_eq!((finished.code, finished.stdout.matches("Wrote").count()), (0, 40));
    assert_eq!(finish(&mut scratch.command(&["serve", "--root", "root"]), "").code, 0);
}

/// Landlock sets this flag on each thread that it binds.
#[test]
#[ignore = "needs a kernel with Landlock"]
fn every_thread_is_behind_the_second_wall_even_after_compiling() {
    let scratch = Scratch::new();
    let component =
        [std::fs::read(PROBE).unwrap(), [0, 9, 0].into(), fastrand::u64(..).to_le_bytes().into()].concat();
    let mut server =
        Server::initialized(scratch.put("../uncached.wasm", component), &["--component", "uncached.wasm"]);
    server.exchange(call(1, "look", json!({"calls": []})));
    let threads = std::fs::read_dir(format!("/proc/{}/task", server.0.id())).unwrap();
    let statuses: Vec<_> = threads
        .filter_map(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).ok())
        .collect();
    assert!(statuses.len() > 1 && statuses.iter().all(|status| status.contains("NoNewPrivs:\t1")));
    holds(&scratch.run(&["check", "--root", "root"]).stdout, "landlock  active");
}

#[test]
fn a_call_needs_a_handshake_or_its_own_meta() {
    let scratch = Scratch::new();
    let mut server = Server::start(&scratch, &[]);
    let mut write = |meta| {
        let params = json!({"name": "write_file", "arguments": {"path": "a", "content": ""}, "_meta": meta});
        server.exchange(request(1, "tools/call", params))["error"].take()
    };
    let (version, capabilities) =
        ("io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities");
    for meta in [json!({}), json!({version: "2026-07-28"}), json!({capabilities: {}})] {
        assert_eq!(write(meta)["code"], -32602);
    }
    let refusal = write(json!({version: "2099-01-01", capabilities: {}}));
    assert_eq!((&refusal["code"], &refusal["data"]["requested"]), (&json!(-32022), &json!("2099-01-01")));
    assert!(refusal["data"]["supported"].as_array().unwrap().contains(&json!("2026-07-28")));
    assert!(!scratch.has("a"));

    assert_eq!(server.exchange(request(2, "ping", json!({})))["result"], json!({}));
    assert_eq!(
        server.exchange(request(3, "initialize", json!({"protocolVersion": "2025-06-18"})))["error"]["code"],
        -32602
    );
    assert_eq!(server.exchange(request(4, "tools/list", json!({})))["error"]["code"], -32602);
    for revision in ["2026-07-28", "1999-01-01"] {
        assert_eq!(server.exchange(hello(revision))["result"]["protocolVersion"], "2025-11-25");
    }
    assert!(server.exchange(request(5, "tools/list", json!({})))["result"]["tools"].is_array());
}

#[test]
fn a_call_that_could_be_read_in_two_ways_or_has_no_proper_id_does_not_run() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let write = call(1, "write_file", json!({"path": "a", "content": ""})).to_string();
    for (part, changed, code) in [
        (r#""id":1"#, r#""id":null"#, -32600),
        (r#""id":1"#, r#""id":1.5"#, -32600),
        (r#""id":1"#, r#""id":1,"id":2"#, -32600),
        ("2.0", "1.0", -32600),
        (r#""method":"#, r#""method":"ping","method":"#, -32600),
        (r#""params":"#, r#""params":{},"params":"#, -32600),
        (r#""name":"#, r#""name":"read_file","name":"#, -32600),
        (r#""arguments":"#, r#""arguments":{},"arguments":"#, -32600),
        (r#""arguments":"#, r#""arguments":[],"other":"#, -32602),
    ] {
        assert_eq!(server.exchange(write.replace(part, changed))["error"]["code"], code, "{changed}");
    }
    server.send(write.replace(r#""id":1,"#, ""));
    let listed = server.exchange(request(2, "tools/call", json!({"name": "list_dir"})));
    assert_eq!(listed["result"]["content"][0]["text"], "(empty directory)");
}
