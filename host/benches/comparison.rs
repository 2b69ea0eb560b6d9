//! The same work on each server, interleaved.

use std::cell::RefCell;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::measure::{Trial, header, medians, megabytes, row, show, timed};
use crate::server::{Peer, Server, install_peers};

/// A name, a pattern, and whether case is ignored.
pub const SEARCHES: [(&str, &str, bool); 4] = [
    ("literal", "checked_next_power_of_two", false),
    ("regex", r"fn \w+_unchecked\(", false),
    ("case-insensitive", "thread-safe", true),
    ("three words", "deadlock|quicksort|backpressure", false),
];
const DENIED: [&str; 8] =
    [".env", ".env.*", "*.pem", "*.key", "id_rsa*", ".git", "secrets/", "/config/**/*.json"];

struct Contender {
    peer: Peer,
    server: RefCell<Server>,
}

impl Contender {
    fn start(peer: Peer, corpus: &Corpus, flags: &[String]) -> Result<Self> {
        Ok(Self { peer, server: Server::start(peer.command(&corpus.root)?.args(flags))?.into() })
    }

    /// `tools` are Rootbound's name for the tool, and the others'.
    fn trial<'a>(
        &'a self,
        tools: [&'a str; 2],
        arguments: Value,
        is_right: impl Fn(&str) -> bool + 'a,
    ) -> Trial<'a> {
        let tool = tools[usize::from(self.peer != Peer::Rootbound)];
        Box::new(move || {
            let (time, text) = self.server.borrow_mut().call(tool, arguments.clone())?;
            ensure!(is_right(&text), "{tool} gave a wrong answer: {text:.500}");
            Ok(time)
        })
    }

    fn read<'a>(&'a self, (path, text): &'a (std::path::PathBuf, String)) -> Trial<'a> {
        self.trial(["read_file", "read_text_file"], json!({"path": path}), move |answer| answer == text)
    }

    fn list(&self, folder: &Path) -> Trial<'_> {
        let is_right = |answer: &str| answer.matches("entry-").count() == 1000;
        self.trial(["list_dir", "list_directory_with_sizes"], json!({"path": folder}), is_right)
    }

    fn glob<'a>(&'a self, corpus: &'a Corpus) -> Trial<'a> {
        let pattern = if self.peer == Peer::Reference { "**/*.toml" } else { "*.toml" };
        let (arguments, expected) =
            (json!({"path": corpus.root.join("tree"), "pattern": pattern}), corpus.files_ending(".toml"));
        self.trial(["glob", "search_files"], arguments, move |answer| answer.lines().count() == expected)
    }

    fn grep(&self, corpus: &Corpus, pattern: &str, ignore_case: bool) -> Result<Trial<'_>> {
        let expected = corpus.ripgrep(pattern, ignore_case)?;
        ensure!(!expected.is_empty(), "{pattern} is not in the tree");
        let arguments =
            json!({"path": "tree", "pattern": pattern, "ignore_case": ignore_case, "max_results": 5000});
        Ok(self.trial(["grep"; 2], arguments, move |answer| places(answer) == places(&expected)))
    }

    fn write<'a>(&'a self, corpus: &Corpus, name: &str, text: &'a str) -> Trial<'a> {
        let path = corpus.root.join(name);
        let arguments = json!({"path": path, "content": text});
        // Spoilt after each run, so that the next check means something. With its size and time kept, that is no later save.
        let is_right = move |_: &str| {
            std::fs::read_to_string(&path).is_ok_and(|found| found == text) && spoil(&path).is_ok()
        };
        self.trial(["write_file"; 2], arguments, is_right)
    }
}

/// The sorted `PATH:LINE` parts of search results.
fn places(results: &str) -> Vec<Vec<&str>> {
    let lines = results.lines().filter(|line| line.starts_with("tree/"));
    let mut places: Vec<Vec<_>> = lines.map(|line| line.split(':').take(2).collect()).collect();
    places.sort();
    places
}

/// `work` is the row's name; `times` are Rootbound's, the native server's and the reference's.
fn report(work: &str, times: [Option<Duration>; 3], (base, base_name): (Duration, &str), target: f64) {
    let [ours, native, reference] = times.map(|time| time.map_or("none".into(), show));
    verdict(
        [work, &ours, &native, &reference],
        times[0].unwrap_or_default().div_duration_f64(base),
        base_name,
        target,
    );
}

fn verdict(cells: [&str; 4], ratio: f64, base_name: &str, target: f64) {
    let verdict = format!("{target:.3}").trim_end_matches('0').trim_end_matches('.').to_owned()
        + if ratio <= target { ", met" } else { ", MISSED" };
    row(&[&cells[..], &[&format!("{ratio:.2} × {base_name}"), &verdict]].concat());
}

pub fn peers(corpus: &Corpus) -> Result<()> {
    const PEERS: [Peer; 3] = [Peer::Rootbound, Peer::Native, Peer::Reference];
    install_peers()?;
    let (small, large, flat) = (corpus.file(4096)?, corpus.file(1_000_000)?, corpus.flat_folder(1000)?);
    let first_answer = |peer| {
        let contender = Contender::start(peer, corpus, &[])?;
        contender.read(&small)()?;
        Ok::<_, anyhow::Error>(contender)
    };
    println!("The tree has {} files and {} MB.\n", corpus.tree.len(), corpus.tree_bytes / 1_000_000);
    header(&["Work", "Rootbound", "Native", "Reference", "Ratio", "Target"]);

    let starts = medians(
        21,
        PEERS.map(|peer| -> Trial<'_> { Box::new(move || Ok(timed(|| first_answer(peer))?.0)) }),
    )?;
    report("Start to first answer", starts.map(Some), (starts[2], "reference"), 1.0 / 15.0);

    let all = [first_answer(PEERS[0])?, first_answer(PEERS[1])?, first_answer(PEERS[2])?];
    let memory = all
        .iter()
        .map(|contender| megabytes(contender.server.borrow().id(), "VmRSS"))
        .collect::<Result<Vec<_>>>()?;
    let against_native = |work: &str, rounds, trials: [Trial<'_>; 3], target| {
        medians(rounds, trials).inspect(|times| report(work, times.map(Some), (times[1], "native"), target))
    };

    against_native("Read 4 KiB", 3000, all.each_ref().map(|each| each.read(&small)), 1.25)?;
    let bursts = medians(50, all.each_ref().map(|each| back_to_back(each.read(&small))))?;
    let [ours, native, reference] = bursts.map(show);
    let ratio = format!("{:.2} × native", bursts[0].div_duration_f64(bursts[1]));
    row(&["Read 4 KiB, back to back", &ours, &native, &reference, &ratio, "none"]);
    against_native("Read 1 MB", 100, all.each_ref().map(|each| each.read(&large)), 0.6)?;
    against_native("List 1,000 files with sizes", 100, all.each_ref().map(|each| each.list(&flat)), 0.5)?;
    against_native("Glob over the tree", 15, all.each_ref().map(|each| each.glob(corpus)), 0.6)?;

    let [ours, native, reference] =
        [0, 1, 2].map(|index| all[index].write(corpus, &format!("written-{index}"), &small.1));
    let [ours, native, reference, plain, one_read] = medians(
        300,
        [ours, native, reference, Box::new(|| synced_replace(corpus, &small.1)), all[0].read(&small)],
    )?;
    let base_name = format!("a synced replace ({}), after one read ({})", show(plain), show(one_read));
    let [cell, native, reference] = [ours, native, reference].map(show);
    verdict(
        ["Write 4 KiB", &cell, &native, &reference],
        ours.saturating_sub(one_read).div_duration_f64(plain),
        &base_name,
        1.5,
    );

    let cells: Vec<_> = memory.iter().map(|size| format!("{size:.1} MB")).collect();
    verdict(
        ["Resident after the first call", &cells[0], &cells[1], &cells[2]],
        memory[0] / memory[2],
        "reference",
        0.5,
    );
    searches(corpus, &all[0], &all[1])
}

fn searches(corpus: &Corpus, ours: &Contender, native: &Contender) -> Result<()> {
    let cores = std::thread::available_parallelism()?.get();
    println!();
    header(&["Search", "Rootbound", "`rg -j1`", "Ratio", "Target", &format!("`rg -j{cores}`"), "Ratio"]);
    for (name, pattern, ignore_case) in SEARCHES {
        let ripgrep = |cores| -> Trial<'_> {
            Box::new(move || Ok(timed(|| corpus.ripgrep_on(cores, pattern, ignore_case))?.0))
        };
        let [time, on_one, on_all] =
            medians(41, [ours.grep(corpus, pattern, ignore_case)?, ripgrep(1), ripgrep(cores)])?;
        let ratio = |base| format!("{:.2}", time.div_duration_f64(base));
        let verdict = if time <= on_one { "1, met" } else { "1, MISSED" };
        row(&[name, &show(time), &show(on_one), &ratio(on_one), verdict, &show(on_all), &ratio(on_all)]);
    }
    let (name, pattern, _) = SEARCHES[0];
    println!("\nThe native server takes {} for the {name}.", show(native_search(native, corpus, pattern)?));
    Ok(())
}

/// The mean of a burst, in which a server has no idle time to prepare in.
fn back_to_back(mut trial: Trial<'_>) -> Trial<'_> {
    const BURST: u32 = 100;
    Box::new(move || Ok((0..BURST).map(|_| trial()).sum::<Result<Duration>>()? / BURST))
}

/// It always ignores case, and lists each file once above its lines.
fn native_search(native: &Contender, corpus: &Corpus, pattern: &str) -> Result<Duration> {
    let expected = corpus.ripgrep(pattern, false)?;
    let arguments = json!({"path": corpus.root.join("tree"), "pattern": "*", "query": pattern});
    let is_right = |answer: &str| places(&expected).iter().all(|place| answer.contains(place[0]));
    Ok(medians(3, [native.trial(["", "search_files_content"], arguments, is_right)])?[0])
}

/// The least that an atomic, durable write costs.
fn synced_replace(corpus: &Corpus, text: &str) -> Result<Duration> {
    let (temp, path) = (corpus.root.join("plain.tmp"), corpus.root.join("plain"));
    let (time, ()) = timed(|| {
        let mut file = std::fs::File::create_new(&temp)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        std::fs::rename(&temp, &path)?;
        Ok(std::fs::File::open(&corpus.root)?.sync_all()?)
    })?;
    std::fs::write(&path, "")?;
    Ok(time)
}

pub fn first_start(corpus: &Corpus) -> Result<()> {
    let (small, cache) = (corpus.file(4096)?, corpus.beside("cache"));
    let [time] = medians(
        3,
        [Box::new(|| {
            let start =
                || Server::start(Peer::Rootbound.command(&corpus.root)?.env("ROOTBOUND_CACHE_DIR", &cache));
            let (time, (_, answer)) = timed(|| start()?.call("read_file", json!({"path": small.0})))?;
            ensure!(answer == small.1, "read_file gave a wrong answer");
            std::fs::remove_dir_all(&cache)?;
            Ok(time)
        })],
    )?;
    println!("With an empty code cache, the first answer comes after {}.", show(time));
    Ok(())
}

/// What the guards cost, and what deny patterns add.
pub fn deny(corpus: &Corpus) -> Result<()> {
    let start = |flags: &[String]| Contender::start(Peer::Rootbound, corpus, flags);
    let all = [
        start(&["--allow=*".into()])?,
        start(&[])?,
        start(&DENIED.map(|pattern| format!("--deny={pattern}")))?,
    ];
    let (small, flat, (_, pattern, _)) = (corpus.file(4096)?, corpus.flat_folder(1000)?, SEARCHES[0]);
    let [first, second, third] = all.each_ref().map(|each| each.grep(corpus, pattern, false));
    header(&["Work", "No guards", "Guards", "Ratio", "And 8 deny patterns", "Ratio"]);
    for (work, rounds, trials) in [
        ("Read 4 KiB", 3000, all.each_ref().map(|each| each.read(&small))),
        ("List 1,000 files with sizes", 300, all.each_ref().map(|each| each.list(&flat))),
        ("Glob over the tree", 101, all.each_ref().map(|each| each.glob(corpus))),
        ("Search, literal", 61, [first?, second?, third?]),
    ] {
        let [bare, guarded, denied] = medians(rounds, trials)?;
        let ratio = |time: Duration| format!("{:.2}", time.div_duration_f64(bare));
        row(&[work, &show(bare), &show(guarded), &ratio(guarded), &show(denied), &ratio(denied)]);
    }
    Ok(())
}

fn spoil(path: &std::path::Path) -> std::io::Result<()> {
    let mut file = std::fs::File::options().write(true).open(path)?;
    let modified = file.metadata()?.modified()?;
    file.write_all(b"\0")?;
    file.set_modified(modified)
}
