//! What the history adds to a call, and whether that grows with the history or with the file.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rootbound::internal;
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::http;
use crate::measure::{Trial, header, medians, megabytes, percentile, row, show, timed};
use crate::server::Server;

const MANY_ENTRIES: usize = 100_000;
const MEBIBYTE: usize = 1 << 20;

/// A root of its own, with a server.
struct Served {
    root: PathBuf,
    config: PathBuf,
    server: RefCell<Server>,
    text: String,
    writes: Cell<usize>,
}

impl Served {
    fn start(corpus: &Corpus, name: &str, has_history: bool) -> Result<Self> {
        let (root, config) = (corpus.beside(name), corpus.beside(&format!("{name}.json")));
        let history = json!({"dir": corpus.beside("histories"), "maxSize": "8GiB"});
        std::fs::write(
            &config,
            json!({"root": root, "history": if has_history { history } else { false.into() }}).to_string(),
        )?;
        let server = Server::start(rootbound(&["serve"]).arg("--config").arg(&config))?.into();
        Ok(Self { root, config, server, text: corpus.text(4096), writes: Cell::new(0) })
    }

    fn call(&self, tool: &str, arguments: Value) -> Result<Duration> {
        Ok(self.server.borrow_mut().call(tool, arguments)?.0)
    }

    /// No two are the same, so that each has to be kept.
    fn replace(&self, size: usize) -> Result<Duration> {
        self.writes.set(self.writes.get() + 1);
        let content =
            format!("{:08}", self.writes.get()) + &self.text[..self.text.floor_char_boundary(size - 8)];
        let time = self.call("write_file", json!({"path": "file", "content": content}))?;
        ensure!(std::fs::read_to_string(self.root.join("file"))? == content, "the file was not written");
        Ok(time)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = rootbound(arguments);
        command.arg("--config").arg(&self.config);
        command
    }

    /// The time of the whole process, which must print so many lines.
    fn run(&self, arguments: &[&str], lines: usize) -> Result<Duration> {
        let (time, output) = timed(|| Ok(self.command(arguments).output()?))?;
        ensure!(
            output.status.success() && output.stdout.split(|byte| *byte == b'\n').count() == lines + 1,
            "{output:?}"
        );
        Ok(time)
    }

    fn put_large(&self, mebibytes: usize) -> Result<()> {
        let mut file = File::create(self.root.join("large"))?;
        let block = vec![b'x'; MEBIBYTE];
        (0..mebibytes).try_for_each(|_| file.write_all(&block))?;
        Ok(file.sync_all()?)
    }
}

fn rootbound(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rootbound"));
    command.args(arguments);
    command
}

fn compare(
    work: &str,
    rounds: usize,
    both: &[Served; 2],
    trial: impl Fn(&Served) -> Result<Duration>,
) -> Result<()> {
    let [first, second] =
        medians(rounds, both.each_ref().map(|served| -> Trial<'_> { Box::new(|| trial(served)) }))?;
    row(&[work, &show(first), &show(second), &format!("{:.2}", second.div_duration_f64(first))]);
    Ok(())
}

pub fn run(corpus: &Corpus) -> Result<()> {
    with_and_without(corpus)?;
    println!();
    with_many_entries(corpus)?;
    println!();
    with_a_large_file(corpus)?;
    println!();
    with_many_versions(corpus)?;
    with_many_tenants(corpus)
}

fn with_many_versions(corpus: &Corpus) -> Result<()> {
    let served = Served::start(corpus, "versions", true)?;
    let text = corpus.text(1_000_000);
    let line = |(number, line)| format!("<{number}>{line}\n");
    let lines: Vec<_> = text.lines().enumerate().map(line).collect();
    std::fs::write(served.root.join("file"), lines.concat())?;
    let edit = |edit: usize| {
        let old = format!("<{}>", edit * 617 % 1000 * (lines.len() / 1000));
        served.call("edit_file", json!({"path": "file", "old_text": old, "new_text": format!("edit {edit}")}))
    };
    let time = percentile(&mut (0..1000).map(edit).collect::<Result<Vec<_>>>()?, 50);
    let history =
        internal::history_of(&corpus.beside("histories"), &served.root).context("there is no history")?;
    let bytes = history.read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum::<Result<u64>>()?;
    println!(
        "1,000 small edits of a 1 MB file: {} each, and {:.1} MB of history.",
        show(time),
        bytes as f64 / 1e6
    );
    Ok(())
}

fn with_many_tenants(corpus: &Corpus) -> Result<()> {
    const TENANTS: usize = 700;
    let (server, address) = http::start_with(corpus, TENANTS, Some(&corpus.beside("tenants' histories")))?;
    let mut client = http::Client::connect(&address)?;
    for (content, tenant) in
        ["one", "two"].into_iter().flat_map(|content| (0..TENANTS).map(move |tenant| (content, tenant)))
    {
        client.call(tenant, "write_file", json!({"path": "recorded", "content": content}))?;
    }
    std::thread::sleep(Duration::from_secs(3));
    println!("HTTP with {TENANTS} tenants' histories idles at {:.0} MB.", megabytes(server.id(), "VmRSS")?);
    Ok(())
}

fn with_and_without(corpus: &Corpus) -> Result<()> {
    let both = [Served::start(corpus, "unrecorded", false)?, Served::start(corpus, "recorded", true)?];
    header(&["Work", "No history", "History", "Ratio"]);
    compare("Replace 4 KiB", 1000, &both, |served| served.replace(4096))?;
    compare("Read 4 KiB", 3000, &both, |served| served.call("read_file", json!({"path": "file"})))?;
    both.iter().try_for_each(|served| served.put_large(1024))?;
    compare("Append a line to 1 GiB", 300, &both, |served| {
        served.call("write_file", json!({"path": "large", "content": "a line\n", "mode": "append"}))
    })?;
    compare("Rename 1 GiB", 300, &both, |served| {
        let time = served.call("move_file", json!({"source": "large", "destination": "moved"}))?;
        std::fs::rename(served.root.join("moved"), served.root.join("large"))?;
        Ok(time)
    })?;
    both.iter().try_for_each(|served| Ok(std::fs::remove_file(served.root.join("large"))?))
}

fn with_many_entries(corpus: &Corpus) -> Result<()> {
    let both = [Served::start(corpus, "short", true)?, Served::start(corpus, "long", true)?];
    for (served, entries) in both.iter().zip([100, MANY_ENTRIES]) {
        (0..entries).try_for_each(|_| served.replace(256).map(drop))?;
    }
    header(&["Work", "100 entries", "100,000 entries", "Ratio"]);
    compare("`rootbound log -n 20`", 41, &both, |served| served.run(&["log", "-n", "20"], 41))?;
    compare("`rootbound undo`", 21, &both, |served| {
        let time = served.replace(256).and_then(|_| served.run(&["undo"], 3))?;
        // The session must see what the undo has left before it may replace that.
        served.call("read_file", json!({"path": "file"})).map(|_| time)
    })?;
    compare("Replace 4 KiB", 101, &both, |served| served.replace(4096))
}

fn with_a_large_file(corpus: &Corpus) -> Result<()> {
    header(&["File", "Delete it", "The server's peak", "Undo that", "The undo's peak"]);
    for mebibytes in [10, 1024] {
        let served = Served::start(corpus, &format!("holds-{mebibytes}"), true)?;
        served.put_large(mebibytes)?;
        let deleting = served.call("delete_file", json!({"path": "large"}))?;
        let servers_peak = megabytes(served.server.borrow().id(), "VmHWM")?;
        let (undoing, undos_peak) = timed(|| peak_of(&mut served.command(&["undo"])))?;
        ensure!(
            served.root.join("large").metadata()?.len() == (mebibytes * MEBIBYTE) as u64,
            "the file did not come back"
        );
        let peak = |size: f64| format!("{size:.0} MB");
        row(&[
            &format!("{mebibytes} MiB"),
            &show(deleting),
            &peak(servers_peak),
            &show(undoing),
            &peak(undos_peak),
        ]);
    }
    Ok(())
}

/// A process that has ended tells nothing, so this is the last reading before.
fn peak_of(command: &mut Command) -> Result<f64> {
    let mut child = command.stdout(Stdio::null()).spawn()?;
    let mut peak = 0.0;
    while child.try_wait()?.is_none() {
        peak = megabytes(child.id(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(peak)
}
