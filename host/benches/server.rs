//! The servers, and a plain MCP client for them.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::measure::timed;

const REFERENCE: (&str, &str) = ("@modelcontextprotocol/server-filesystem", "2026.8.31");
const NATIVE: (&str, &str) = ("rust-mcp-filesystem", "0.4.5");

const REMARKS: [&str; 4] = ["[Showed ", "[Skipped: ", "[Names are ", "[It replaced "];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    Rootbound,
    Native,
    Reference,
}

pub struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
    line: Vec<u8>,
    requests: u64,
}

pub fn peers_folder() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let builds = variable("ROOTBOUND_BUILD_CACHE").or(caches.map(|caches| caches.join("rootbound-build")));
    Ok(builds.context("there is no home folder")?.join("peers"))
}

/// From their registries. Both commands do nothing if that version is there.
pub fn install_peers() -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["install", "--quiet", "--locked", &format!("{}@{}", NATIVE.0, NATIVE.1), "--root"]);
    let mut npm = Command::new("npm");
    npm.args([
        "install",
        "--silent",
        "--no-package-lock",
        &format!("{}@{}", REFERENCE.0, REFERENCE.1),
        "--prefix",
    ]);
    for mut command in [cargo, npm] {
        ensure!(
            command.arg(peers_folder()?).env_remove("CARGO_TARGET_DIR").status()?.success(),
            "{command:?} failed"
        );
    }
    Ok(())
}

impl Peer {
    pub fn command(self, root: &Path) -> Result<Command> {
        let (program, argument): (PathBuf, PathBuf) = match self {
            Self::Rootbound => (env!("CARGO_BIN_EXE_rootbound").into(), "serve".into()),
            Self::Native => (peers_folder()?.join("bin").join(NATIVE.0), "--allow-write".into()),
            Self::Reference => {
                ("node".into(), peers_folder()?.join("node_modules").join(REFERENCE.0).join("dist/index.js"))
            }
        };
        let mut command = Command::new(program);
        // The peers keep no history, whose cost has a section of its own, and give a large file whole.
        let own = ["--no-history", "--max-bytes=1MiB", "--root"];
        let flags = if self == Self::Rootbound { &own[..] } else { &[] };
        command.arg(argument).args(flags).arg(root);
        Ok(command)
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::with_capacity(1 << 16, child.stdout.take().context("stdout is piped")?);
        let mut server = Self { child, answers, line: Vec::new(), requests: 0 };
        let client = json!({"name": "benchmark", "version": "1"});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        server.send(&format!("{}\n", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})))?;
        Ok(server)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The time from sending the request to having the answer's last byte, and the answer's text.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<(Duration, String)> {
        let (time, mut answer) = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let failed = answer["result"]["isError"] == true;
        match answer["result"]["content"][0]["text"].take() {
            Value::String(text) if !failed => Ok((time, text)),
            text => anyhow::bail!("{tool} failed: {text} {answer}"),
        }
    }

    /// Sends the same call `count` times, without waiting for answers.
    pub fn call_at_once(&mut self, count: usize, tool: &str, arguments: &Value) -> Result<()> {
        let params = json!({"name": tool, "arguments": arguments});
        let request =
            format!("{}\n", json!({"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": params}));
        let Self { child, answers, .. } = self;
        let stdin = child.stdin.as_mut().context("stdin is piped")?;
        std::thread::scope(|scope| {
            scope.spawn(|| (0..count).try_for_each(|_| stdin.write_all(request.as_bytes())));
            let done = answers
                .lines()
                .take(count)
                .map_while(Result::ok)
                .filter(|line| line.contains(r#""isError":false"#));
            ensure!(done.count() == count, "not every call succeeded");
            Ok(())
        })
    }

    /// Rootbound's whole result, from all of its pages.
    pub fn call_through(&mut self, tool: &str, arguments: Value) -> Result<(Duration, String)> {
        let (mut total, mut page) = self.call(tool, arguments)?;
        let mut whole = String::new();
        loop {
            let (content, last_line) = page.rsplit_once('\n').unwrap_or(("", &page));
            let has_remark = REMARKS.iter().any(|start| last_line.starts_with(start));
            whole += if has_remark { content } else { &page };
            let Some(cursor) = cursor_in(&page) else { return Ok((total, whole)) };
            let (time, next) = self.call("fetch_full_result", json!({"cursor": cursor}))?;
            (total, page) = (total + time, next);
        }
    }

    /// The cursor of each page after the first.
    pub fn cursors(&mut self, tool: &str, arguments: Value) -> Result<Vec<String>> {
        let mut cursors = Vec::new();
        let mut page = self.call(tool, arguments)?.1;
        while let Some(cursor) = cursor_in(&page) {
            cursors.push(cursor.into());
            page = self.call("fetch_full_result", json!({"cursor": cursor}))?.1;
        }
        Ok(cursors)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<(Duration, Value)> {
        self.requests += 1;
        let request = format!(
            "{}\n",
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params})
        );
        self.line.clear();
        let (time, _) = timed(|| {
            self.send(&request)?;
            Ok(self.answers.read_until(b'\n', &mut self.line)?)
        })?;
        Ok((time, serde_json::from_slice(&self.line)?))
    }

    fn send(&mut self, line: &str) -> Result<()> {
        Ok(self.child.stdin.as_mut().context("stdin is piped")?.write_all(line.as_bytes())?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn cursor_in(page: &str) -> Option<&str> {
    let last_line = page.rsplit('\n').next()?;
    Some(last_line.strip_suffix("\"]")?.rsplit_once("with cursor \"")?.1)
}
