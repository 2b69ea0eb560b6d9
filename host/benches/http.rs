//! The HTTP server on loopback, and a plain client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::corpus::Corpus;
use crate::server::Peer;

pub struct Running(Child);

impl Running {
    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Client(BufReader<TcpStream>);

pub fn start(corpus: &Corpus, tenants: usize) -> Result<(Running, String)> {
    start_with(corpus, tenants, None)
}

pub fn start_with(corpus: &Corpus, tenants: usize, history: Option<&Path>) -> Result<(Running, String)> {
    let entry = |tenant| json!({"tenant": format!("t{tenant}"), "sha256": format!("{:x}", Sha256::digest(token(tenant))), "created": ""});
    let tokens = json!({"version": 1, "tokens": (0..tenants).map(entry).collect::<Value>()});
    std::fs::write(corpus.beside("tokens.json"), tokens.to_string())?;

    let mut command = Peer::Rootbound.command(&corpus.beside("tenants/{tenant}"))?;
    if let Some(history) = history {
        command = Command::new(command.get_program());
        command
            .args(["serve", "--history"])
            .arg(history)
            .arg("--root")
            .arg(corpus.beside("tenants/{tenant}"));
    }
    command.args(["--http", "127.0.0.1:0", "--tokens"]).arg(corpus.beside("tokens.json"));
    command.arg("--mount").arg(format!("tree={}:ro", corpus.root.join("tree").display()));
    let mut server = Running(command.stderr(Stdio::piped()).spawn()?);
    let mut log =
        BufReader::new(server.0.stderr.take().context("stderr is piped")?).lines().map_while(Result::ok);
    let address =
        log.find_map(|line| Some(serde_json::from_str::<Value>(&line).ok()?["address"].as_str()?.to_owned()));
    std::thread::spawn(move || log.count());
    Ok((server, address.context("the server did not start")?))
}

fn token(tenant: usize) -> String {
    format!("benchmark-{tenant}")
}

pub fn in_parallel(
    count: usize,
    work: impl Fn(usize) -> Result<()> + Sync,
    meanwhile: impl FnOnce() -> Result<()>,
) -> Result<()> {
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || work(index))).collect();
        meanwhile()?;
        threads.into_iter().try_for_each(|thread| thread.join().ok().context("a client panicked")?)
    })
}

impl Client {
    pub fn connect(address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        Ok(Self(BufReader::new(stream)))
    }

    /// The text of a call that must succeed.
    pub fn call(&mut self, tenant: usize, tool: &str, arguments: Value) -> Result<String> {
        let answer = self.attempt(tenant, tool, &arguments)?;
        ensure!(answer["result"]["isError"] == false, "{answer}");
        Ok(answer["result"]["content"][0]["text"].as_str().unwrap_or_default().into())
    }

    pub fn send(&mut self, tenant: usize, tool: &str, arguments: &Value) -> Result<()> {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}).to_string();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\ncontent-length: {}\r\n\r\n{body}",
            token(tenant),
            body.len()
        );
        Ok(self.0.get_mut().write_all(request.as_bytes())?)
    }

    /// The JSON of an answer with the status 200.
    pub fn attempt(&mut self, tenant: usize, tool: &str, arguments: &Value) -> Result<Value> {
        self.send(tenant, tool, arguments)?;
        let head: Vec<_> =
            self.0.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        ensure!(head.first().is_some_and(|status| status.contains("200")), "{head:?}");
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")).context("no length")?;
        let mut body = vec![0; length.parse()?];
        self.0.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}
