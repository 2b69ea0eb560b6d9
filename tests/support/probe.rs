//! Drives the probe component, which makes whatever raw WASI calls it is handed.

use std::sync::LazyLock;

use rootbound::{Error, Grant, Runtime, Sandbox};
use serde_json::{Value, json};

use crate::support::{Agent, CANARY, PROBE, cache};

pub struct Probe(pub Sandbox);

impl Probe {
    pub fn new(grant: Grant) -> Self {
        static RUNTIME: LazyLock<Runtime> =
            LazyLock::new(|| Runtime::builder().component(PROBE).cache(Some(cache())).build().unwrap());
        Self(RUNTIME.sandbox(grant).unwrap())
    }

    /// The calls' results, or how the whole call ended.
    pub fn attempt(&self, tool: &str, calls: Value) -> Result<Value, Error> {
        let text = self.0.ask(tool, json!({"calls": calls}))?.text;
        assert!(!text.contains(CANARY), "{calls} read a canary");
        // The host may add a note on a line of its own.
        Ok(serde_json::from_str(text.lines().next().unwrap()).unwrap())
    }

    /// As a tool that declares that it writes.
    #[track_caller]
    pub fn run(&self, calls: Value) -> Value {
        self.attempt("change", calls).unwrap()
    }

    #[track_caller]
    pub fn one(&self, call: Value) -> Value {
        self.run(json!([call]))[0].take()
    }
}

/// Every WASI call that takes a path, aimed at `path` in preopen 0. `inside.txt` must exist there.
pub fn every_call_on(path: &str) -> Vec<Value> {
    vec![
        json!(["open-at", 0, path, ""]),
        json!(["open-at", 0, path, "nofollow"]),
        json!(["open-at", 0, path, "directory"]),
        json!(["open-at", 0, path, "write truncate"]),
        json!(["open-at", 0, path, "write create"]),
        json!(["open-at", 0, path, "write create exclusive"]),
        json!(["stat-at", 0, path, ""]),
        json!(["stat-at", 0, path, "nofollow"]),
        json!(["metadata-hash-at", 0, path, ""]),
        json!(["readlink-at", 0, path]),
        json!(["set-times-at", 0, path, ""]),
        json!(["create-directory-at", 0, path]),
        json!(["remove-directory-at", 0, path]),
        json!(["unlink-file-at", 0, path]),
        json!(["rename-at", 0, path, 0, "taken"]),
        json!(["rename-at", 0, "inside.txt", 0, path]),
    ]
}
