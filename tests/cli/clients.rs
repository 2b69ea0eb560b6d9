//! What each client is told, and how much of it at a time.

use serde_json::{Value, json};

use super::server::{Server, call, hello, request, text};
use crate::support::images::{base64, image};
use crate::support::{Scratch, holds};

/// Each client's own limit, in bytes once the text is in JSON, and in lines.
const LIMITS: [(&str, usize, usize); 9] = [
    ("a client that nobody knows", 39_002, usize::MAX),
    ("claude-code", 50_000, usize::MAX),
    ("claude-ai", 150_000, usize::MAX),
    ("gemini-cli-mcp-client", 39_900, usize::MAX),
    ("qwen-cli-mcp-client-files", 25_000, 1000),
    ("codex-mcp-client", 10_000, usize::MAX),
    ("opencode", 51_200, 2000),
    ("Visual Studio Code", 8192, usize::MAX),
    ("render-harness", 8000, usize::MAX),
];

fn log() -> String {
    (0..20_000).map(|number| format!("{number} \"Zoë\" 🦀\t\x1b[0m\r\n")).collect()
}

/// Each page's whole text.
fn pages(server: &mut Server, tool: &str, arguments: Value) -> Vec<String> {
    let mut pages = vec![text(&server.exchange(call(1, tool, arguments)))];
    while let Some((_, cursor)) =
        pages.last().unwrap().strip_suffix("\"]").and_then(|page| page.rsplit_once("cursor \""))
    {
        pages.push(text(&server.exchange(call(1, "fetch_full_result", json!({"cursor": cursor})))));
    }
    pages
}

#[test]
fn pages_fit_each_client_and_join_to_the_whole() {
    let scratch = Scratch::new();
    scratch.put("log", log());
    for (client, bytes, lines) in LIMITS {
        let mut server = Server::for_client(&scratch, &[], client);
        let read = pages(&mut server, "read_file", json!({"path": "log"}));
        let (last, cut) = read.split_last().unwrap();
        assert!(
            cut.iter()
                .map(|page| page.rsplit_once("\n[").unwrap().0)
                .chain([last.as_str()])
                .collect::<String>()
                == log()
        );
        assert!(
            json!(read[0]).to_string().len() > bytes * 4 / 5 || read[0].lines().count() > lines * 4 / 5,
            "{client}"
        );

        let found =
            pages(&mut server, "grep", json!({"pattern": "99 ", "context": 9, "max_results": 100_000}));
        let edit = json!({"path": "log", "old_text": log()[..200_000].rsplit_once('\n').unwrap().0, "new_text": "x".repeat(9000), "dry_run": true});
        for page in [read, found, pages(&mut server, "edit_file", edit)].concat() {
            assert!(
                json!(page).to_string().len() <= bytes && page.lines().count() <= lines,
                "{client}: {} bytes",
                page.len()
            );
        }
    }
}

#[test]
fn json_pages_fit_too() {
    let scratch = Scratch::new();
    let mut server =
        Server::for_client(scratch.put("quotes", "\"".repeat(50_000)), &["--json"], "codex-mcp-client");
    let page = text(&server.exchange(call(1, "read_file", json!({"path": "quotes"}))));
    assert!(json!(page).to_string().len() <= 10_000);
    assert_eq!(serde_json::from_str::<Value>(&page).unwrap()["truncated"], true);
}

#[test]
fn operators_with_a_cap_keep_their_pages() {
    let scratch = Scratch::new();
    scratch.put("log", "line\n".repeat(100_000));
    for (client, flags, count) in [
        ("unknown", &["--max-bytes", "1MiB"][..], 1),
        ("unknown", &["--max-chars", "300000"], 2),
        ("codex-mcp-client", &["--max-chars", "300000"], 2),
        ("codex-mcp-client", &["--max-bytes", "200000"], 3),
    ] {
        let mut server = Server::for_client(&scratch, flags, client);
        assert_eq!(pages(&mut server, "read_file", json!({"path": "log"})).len(), count, "{flags:?}");
    }
}

#[test]
fn small_pages_limit_neither_writes_nor_images() {
    let scratch = Scratch::new();
    let picture = image(image::ImageFormat::Png, 300, 300, 255);
    let mut server = Server::for_client(scratch.put("picture", &picture), &[], "codex-mcp-client");
    holds(&text(&server.exchange(call(1, "write_file", json!({"path": "log", "content": log()})))), "Wrote");
    let answer = server.exchange(call(2, "read_file", json!({"path": "picture"})));
    assert!(picture.len() > 50_000 && answer["result"]["content"][0]["data"] == base64(&picture));
}

#[test]
fn an_image_is_scaled_to_fit_the_clients_answer() {
    let scratch = Scratch::new();
    let picture = image(image::ImageFormat::Png, 720, 720, 255);
    assert!((800_000..1 << 20).contains(&picture.len()), "{}", picture.len());
    for flags in [&[][..], &["--max-chars", "5000"]] {
        let mut server = Server::for_client(scratch.put("picture", &picture), flags, "claude-ai");
        let answer = server.exchange(call(1, "read_file", json!({"path": "picture"})));
        assert!(answer["result"]["content"][0]["type"] == "image" && answer.to_string().len() < 1_000_000);
        holds(answer["result"]["content"][1]["text"].as_str().unwrap(), "scaled to fit");
    }
}

#[test]
fn a_programs_call_gets_whole_pages_and_is_not_judged() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("log", log()), &[]);
    let mut typed = |tool: &str, arguments: Value| {
        let params = json!({"name": tool, "arguments": arguments, "_meta": {"rootbound/typed": true}});
        text(&server.exchange(request(1, "tools/call", params)))
    };
    assert!(typed("read_file", json!({"path": "log"})) == log());
    holds(&typed("write_file", json!({"path": "a.docx", "content": "text"})), "Wrote");
    assert!(scratch.binary(&[]).ok("read_file", json!({"path": "log"})) == log());
}

#[test]
fn a_client_without_a_handshake_is_known_by_each_request() {
    let scratch = Scratch::new();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "1"},
    });
    let mut server = Server::start(scratch.put("log", log()), &[]);
    let found = server.exchange(request(1, "server/discover", json!({"_meta": meta})));
    holds(found["result"]["instructions"].as_str().unwrap(), "fetch_full_result");
    let read = json!({"name": "read_file", "arguments": {"path": "log"}, "_meta": meta});
    assert!((10_000..50_000).contains(&text(&server.exchange(request(2, "tools/call", read))).len()));
}

#[test]
fn the_instructions_say_where_the_model_is_and_nothing_that_is_hidden() {
    let scratch = Scratch::new();
    let flags = [
        "--mount",
        "data=outside:ro",
        "--deny",
        "payroll",
        "--deny-write",
        ".git",
        "--deny-write",
        "payroll/2026",
    ];
    let answer = Server::start(&scratch, &flags).exchange(hello("2025-06-18"));
    let instructions = answer["result"]["instructions"].as_str().unwrap();
    for part in
        [r#"named "root" (read-write)"#, "data/ (read-only)", r#"read but not changed: ".git"."#, "cursor"]
    {
        holds(instructions, part);
    }
    assert!(instructions.lines().count() <= 5, "{instructions}");
    assert!(!instructions.contains("payroll") && !instructions.contains(scratch.top.to_str().unwrap()));
}
