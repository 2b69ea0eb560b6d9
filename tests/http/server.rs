//! The real server on a free port, with tenants' folders in the scratch root.

use std::fs::File;
use std::net::SocketAddr;
use std::process::{Child, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::client::Client;
use crate::support::Scratch;
pub use crate::support::{PATIENCE, wait_until};

/// How long a test waits before it fails. No passing test comes near it.
pub const TOKENS: &str = "../tokens.json";

pub struct Server {
    pub address: SocketAddr,
    process: Process,
}

struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Server {
    /// Serves `root/{tenant}` under these config keys. No timeout passes unless they set one.
    pub fn start(scratch: &Scratch, mut config: Value) -> Self {
        for (key, unless_set) in [
            (&["root"][..], json!(scratch.path("{tenant}"))),
            (&["limits", "timeoutMs"], json!(3_600_000)),
            (&["http", "clientTimeoutMs"], json!(3_600_000)),
        ] {
            let value = key.iter().fold(&mut config, |value, key| &mut value[key]);
            if value.is_null() {
                *value = unless_set;
            }
        }
        scratch.put("../config.json", config.to_string());
        File::options().create(true).append(true).open(scratch.path(TOKENS)).unwrap();
        Self::with_flags(scratch, "--http 127.0.0.1:0 --tokens tokens.json --config config.json").unwrap()
    }

    /// The error is what the server said in refusing to start.
    pub fn with_flags(scratch: &Scratch, flags: &str) -> Result<Self, String> {
        let log = NamedTempFile::new().unwrap();
        let mut command = scratch.command(&["serve"]);
        command.args(flags.split(' ')).env("ROOTBOUND_LOG", "trace");
        let child = command.stdin(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut process = Process { child, log };
        wait_until("the server listens or ends", || process.address().is_some() || process.ended().is_some());
        let Some(address) = process.address() else {
            assert_eq!(process.ended().unwrap().code(), Some(2), "{}", process.log());
            return Err(process.log());
        };
        Ok(Self { address, process })
    }

    /// A client without a token.
    pub fn client(&self) -> Client {
        Client::new(self.address)
    }

    /// A client with a new token.
    pub fn tenant(&self, scratch: &Scratch, tenant: &str) -> Client {
        self.client().bearing(&add_token(scratch, tenant))
    }

    pub fn log(&self) -> String {
        self.process.log()
    }

    /// `series` is a name without its prefix, and its labels. One that is not there yet is zero.
    pub fn metric(&self, series: &str) -> u64 {
        let (text, start) = (self.client().get("/metrics").body, format!("rootbound_{series} "));
        text.lines().find_map(|line| line.strip_prefix(&start)).map_or(0, |value| value.parse().unwrap())
    }

    pub fn wait_for_in_flight(&self, count: u64) {
        wait_until(&format!("{count} requests are in flight"), || self.metric("requests_in_flight") == count);
    }

    pub fn id(&self) -> u32 {
        self.process.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process.child), signal).unwrap();
    }

    pub fn exit_code(mut self) -> Option<i32> {
        wait_until("the server ends", || self.process.ended().is_some());
        self.process.ended()?.code()
    }
}

impl Process {
    fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    fn address(&self) -> Option<SocketAddr> {
        let address = |line| serde_json::from_str::<Value>(line).ok()?["address"].as_str()?.parse().ok();
        let log = self.log();
        log.lines().find_map(address)
    }

    fn ended(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn add_token(scratch: &Scratch, tenant: &str) -> String {
    let added = scratch.run(&["token", "add", tenant, "--tokens", "tokens.json"]);
    assert_eq!(added.code, 0, "{added:?}");
    added.stdout.strip_suffix('\n').unwrap().into()
}

/// Takes a tenant's write lock, which keeps its writing calls in flight until the result is dropped.
pub fn hold_writes(scratch: &Scratch, tenant: &str) -> File {
    let folder = File::open(scratch.folder(tenant)).unwrap();
    folder.lock().unwrap();
    folder
}

pub fn write(path: &str, content: &str) -> Value {
    json!({"path": path, "content": content})
}
