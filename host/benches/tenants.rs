//! The HTTP server on loopback: memory with many tenants, and a quiet tenant beside a busy one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::corpus::Corpus;
use crate::measure::{megabytes, percentile, show, timed};
use crate::server::Peer;

const TENANTS: usize = 10_000;
const CLIENTS: usize = 64;
/// A tenant's share of the calls in flight.
const BUSY_CLIENTS: usize = 32;
const ROUNDS: usize = 5;
const SAMPLES: usize = 1000;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Client(BufReader<TcpStream>);

pub fn run(corpus: &Corpus) -> Result<()> {
    let (server, address) = start(corpus)?;
    let (time, ()) = timed(|| in_parallel(CLIENTS, |first| visit(&address, first), || Ok(())))?;
    let peak = megabytes(server.0.id(), "VmHWM")?;
    println!(
        "{TENANTS} tenants, {CLIENTS} clients, a write and a read each: {}, at most {peak:.0} MB resident.",
        show(time)
    );

    let (mut quiet, mut alone, mut beside) = (Client::connect(&address)?, Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        quiet.sample(&mut alone)?;
        let is_done = AtomicBool::new(false);
        let search = |_| {
            let mut client = Client::connect(&address)?;
            // The bound only matters if the quiet tenant never finishes.
            for _ in (0..1000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                client.call(1, "grep", json!({"path": "tree", "pattern": r"\w{30}\s\w{30}"}))?;
            }
            Ok(())
        };
        in_parallel(BUSY_CLIENTS, search, || {
            std::thread::sleep(Duration::from_millis(200));
            let sampled = quiet.sample(&mut beside);
            is_done.store(true, Ordering::Relaxed);
            sampled
        })?;
    }
    for percent in [50, 99] {
        let [alone, beside] = [&mut alone, &mut beside].map(|times| percentile(times, percent));
        let (ratio, alone, beside) = (beside.div_duration_f64(alone), show(alone), show(beside));
        println!(
            "A quiet tenant's read, {percent}th percentile: {alone} alone, {beside} beside {BUSY_CLIENTS} searches ({ratio:.1} ×)."
        );
    }
    Ok(())
}

fn start(corpus: &Corpus) -> Result<(Running, String)> {
    let entry = |tenant| json!({"tenant": format!("t{tenant}"), "sha256": format!("{:x}", Sha256::digest(token(tenant))), "created": ""});
    let tokens = json!({"version": 1, "tokens": (0..TENANTS).map(entry).collect::<Value>()});
    std::fs::write(corpus.beside("tokens.json"), tokens.to_string())?;

    let mut command = Peer::Rootbound.command(&corpus.beside("tenants/{tenant}"))?;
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

fn visit(address: &str, first: usize) -> Result<()> {
    let mut client = Client::connect(address)?;
    for tenant in (first..TENANTS).step_by(CLIENTS) {
        client.call(tenant, "write_file", json!({"path": "marker", "content": tenant.to_string()}))?;
        ensure!(
            client.call(tenant, "read_file", json!({"path": "marker"}))? == tenant.to_string(),
            "a wrong marker"
        );
    }
    Ok(())
}

fn in_parallel(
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
    fn connect(address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        Ok(Self(BufReader::new(stream)))
    }

    fn sample(&mut self, times: &mut Vec<Duration>) -> Result<()> {
        // The last round's searches may have outlasted the connection's idle time.
        *self = Self::connect(&self.0.get_ref().peer_addr()?.to_string())?;
        for _ in 0..SAMPLES {
            let (time, marker) = timed(|| self.call(0, "read_file", json!({"path": "marker"})))?;
            ensure!(marker == "0", "a wrong marker");
            times.push(time);
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    fn call(&mut self, tenant: usize, tool: &str, arguments: Value) -> Result<String> {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}).to_string();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\ncontent-length: {}\r\n\r\n{body}",
            token(tenant),
            body.len()
        );
        self.0.get_mut().write_all(request.as_bytes())?;
        let head: Vec<_> =
            self.0.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        ensure!(head.first().is_some_and(|status| status.contains("200")), "{head:?}");
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")).context("no length")?;
        let mut body = vec![0; length.parse()?];
        self.0.read_exact(&mut body)?;
        let answer: Value = serde_json::from_slice(&body)?;
        ensure!(answer["result"]["isError"] == false, "{answer}");
        Ok(answer["result"]["content"][0]["text"].as_str().unwrap_or_default().into())
    }
}
