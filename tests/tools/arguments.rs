//! No argument and no cursor makes the guest trap.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use rootbound::{Code, Sandbox};
use serde_json::{Value, json};

use super::texts::Encoding;
use crate::support::{Agent, Scratch, holds, open};

const TEXTS: [&str; 30] = [
    "",
    ".",
    "..",
    "/",
    "a",
    "wide",
    "legacy",
    "damaged",
    "sub",
    "sub/",
    "sub/b",
    "loop",
    "new/x",
    "\0",
    "\n",
    "\r\n",
    "\r",
    "é",
    "🦀",
    "\u{FFFD}",
    "*",
    "**/",
    "!",
    "{",
    "[",
    "\\",
    "(?-u)\\xFF",
    "^|$",
    "utf-16",
    "\"a\"",
];
const NUMBERS: [u64; 9] = [0, 1, 2, 3, 7, u32::MAX as u64, 1 << 32, i64::MAX as u64, u64::MAX];

fn fill(scratch: &Scratch) {
    scratch
        .put("a", "é\r\n🦀 a\n\na")
        .put("wide", [&Encoding::Utf16Le.encode("é\r\n🦀\na")[..], b"\xD8"].concat());
    scratch
        .put("legacy", b"caf\xE9\r\na")
        .put("damaged", b"\xC3\xA9\xC3\xA9\xC3a\xA9\xC3\xA9\xC3\xA9\n")
        .put("sub/b", "a\n".repeat(9));
}

/// Mostly what `schema` asks for.
fn value(random: &mut Rng, schema: &Value) -> Value {
    match schema["type"].as_str().filter(|_| random.u8(..40) > 0) {
        Some("object") => {
            let is_required =
                |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
            let mut object = json!({});
            for (name, schema) in schema["properties"].as_object().unwrap() {
                if is_required(name) || random.u8(..3) == 0 {
                    object[name] = value(random, schema);
                }
            }
            object
        }
        Some("array") => (0..random.usize(..4)).map(|_| value(random, &schema["items"])).collect(),
        Some("string") if schema["enum"].is_array() => {
            random.choice(schema["enum"].as_array().unwrap()).unwrap().clone()
        }
        Some("string") => {
            (0..=random.u8(..5) / 4).map(|_| random.choice(TEXTS).unwrap()).collect::<String>().into()
        }
        Some("integer") => random.choice(NUMBERS).into(),
        Some("boolean") => random.bool().into(),
        _ => random
            .choice([json!(null), json!(-1), json!(1e99), json!([[]]), json!({"a": {}}), json!("[1]")])
            .unwrap(),
    }
}

fn mutate(random: &mut Rng, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mutate(random, item)),
        _ if random.u8(..5) > 0 => {}
        Value::Number(_) => *value = random.choice(NUMBERS).into(),
        Value::String(_) => *value = random.choice(TEXTS).into(),
        _ => {}
    }
}

/// A cursor with a valid checksum, as anyone could make it.
fn forge(parts: &Value) -> String {
    let mut bytes = parts.to_string().into_bytes();
    bytes.extend(
        bytes.iter().fold(1_u16, |sum, byte| sum.wrapping_mul(31).wrapping_add((*byte).into())).to_le_bytes(),
    );
    URL_SAFE_NO_PAD.encode(bytes)
}

#[track_caller]
fn survive(sandbox: &Sandbox, tool: &str, arguments: &Value) -> Option<String> {
    let result = sandbox.ask(tool, arguments.clone());
    let error = result
        .as_ref()
        .err()
        .filter(|error| error.code() == Code::Limit || error.message().contains("crashed"));
    assert!(error.is_none(), "{tool} {arguments}: {error:?}");
    result.ok()?.cursor
}

#[test]
fn random_arguments_and_forged_cursors_get_answers() {
    let (mut random, mut forged) = (Rng::with_seed(6), 0);
    for max_bytes in [1, 3, 20, 1 << 20] {
        let scratch = Scratch::new();
        let sandbox = open(scratch.link("loop", "loop").grant().max_bytes(max_bytes));
        // Random moves and deletes would soon leave nothing to read.
        for writes in [false, true] {
            fill(&scratch);
            let tools: Vec<_> = sandbox.tools().filter(|tool| tool.writes == writes).collect();
            for _ in 0..1200 {
                let tool = random.choice(&tools).unwrap();
                let arguments = value(&mut random, &serde_json::from_str(&tool.input_schema).unwrap());
                let Some(cursor) = survive(&sandbox, &tool.name, &arguments) else { continue };
                let bytes = URL_SAFE_NO_PAD.decode(&cursor).unwrap();
                // A long one is packed.
                let Ok(parts) = serde_json::from_slice::<Value>(&bytes[..bytes.len() - 2]) else { continue };
                assert_eq!(forge(&parts), cursor);
                for _ in 0..8 {
                    let mut parts = parts.clone();
                    mutate(&mut random, &mut parts[2]);
                    survive(&sandbox, "fetch_full_result", &json!({"cursor": forge(&parts)}));
                    forged += 1;
                }
            }
        }
    }
    assert!(forged > 500, "only {forged} cursors were tried");
}

#[test]
fn random_edits_of_awkward_bytes_get_answers() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(7));
    let (sandbox, pieces) =
        (scratch.sandbox(), ["", "a", "\n", "\r", "\r\n", "é", "🦀", "\u{FFFD}", "caf", " "]);
    fill(&scratch);
    for _ in 0..2000 {
        let mut text = || [(); 2].map(|()| random.choice(pieces).unwrap()).concat();
        let edits = [(); 2].map(|()| json!({"old_text": text(), "new_text": text(), "replace_all": true}));
        let path = random.choice(["a", "wide", "legacy", "damaged", "sub/b"]);
        survive(&sandbox, "edit_file", &json!({"path": path, "edits": edits, "dry_run": true}));
    }
}

#[test]
fn a_cursor_cannot_write() {
    let scratch = Scratch::new();
    let cursor = forge(&json!(["write_file", {"path": "planted", "content": ""}, 0]));
    scratch.sandbox().fails(Code::InvalidArgument, "fetch_full_result", json!({"cursor": cursor}));
    assert!(!scratch.has("planted"));
}

#[test]
fn other_spellings_are_taken_and_unknown_ones_refused() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("file", "one\ntwo\n").sandbox();
    let arguments = json!({"file_path": "file", "startLine": "2", "lineNumbers": "true", "tail": null});
    assert_eq!(sandbox.ok("fs.read_file", arguments), "2\ttwo\n");
    holds(&sandbox.ok("read_files", json!({"paths": "[\"file\"]"})), "one\n");
    holds(&sandbox.fails(Code::InvalidArgument, "cat", json!({})), "read_file");
    holds(
        &sandbox.fails(Code::InvalidArgument, "read_file", json!({"path": "file", "offset": 1})),
        "\"offset\"",
    );
    holds(&sandbox.fails(Code::InvalidArgument, "fetch_full_result", json!({"cursor": "abc"})), "damaged");
}
