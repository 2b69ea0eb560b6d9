//! Time and memory at ten times each size, through all pages, each in a server of its own.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::comparison::SEARCHES;
use crate::corpus::Corpus;
use crate::measure::{Trial, header, medians, megabytes, row, show};
use crate::server::{Peer, Server};

/// A tool, its arguments, and how many lines the whole result has.
type Call = (&'static str, Value, usize);

pub fn run(corpus: &Corpus) -> Result<()> {
    let read = |size| {
        corpus.file(size).map(|(path, text)| ("read_file", json!({"path": path}), text.lines().count()))
    };
    let search = |pattern: &'static str| {
        move |times| {
            let lines = corpus.ripgrep(pattern, false)?.lines().count();
            Ok(("grep", json!({"path": corpus.trees(times)?, "pattern": pattern}), lines * times))
        }
    };
    let glob = |ending: &'static str| {
        move |times| {
            Ok((
                "glob",
                json!({"path": corpus.trees(times)?, "pattern": format!("*{ending}")}),
                corpus.files_ending(ending) * times,
            ))
        }
    };
    let write = |times: usize| {
        Ok((
            "write_file",
            json!({"path": format!("written-{times}-times"), "content": corpus.text(4096 * times)}),
            1,
        ))
    };

    header(&["Work", "Time", "At 10 ×", "Ratio", "Peak memory", "At 10 ×"]);
    compare(corpus, "Read 4 KiB", 500, |times| read(4096 * times))?;
    compare(corpus, "Read 1 MB", 21, |times| read(1_000_000 * times))?;
    compare(corpus, "Page through 20 MB", 5, |times| read(20_000_000 * times))?;
    compare(corpus, "List 1,000 files", 21, |times| {
        Ok(("list_dir", json!({"path": corpus.flat_folder(1000 * times)?}), 1000 * times))
    })?;
    compare(corpus, "Glob over the tree", 9, glob(".toml"))?;
    compare(corpus, "Page through all its paths", 5, glob(""))?;
    compare(corpus, "Page through a glob of one folder of 1,000", 5, |times| {
        Ok(("glob", json!({"path": corpus.flat_folder(1000 * times)?, "pattern": "*"}), 1000 * times))
    })?;
    compare(corpus, "Search the tree", 5, search(SEARCHES[0].1))?;
    compare(corpus, "Search one folder of 3,000", 5, |times| {
        let arguments = json!({"path": corpus.flat_folder(3000 * times)?, "pattern": "in none of the files"});
        Ok(("grep", arguments, 1))
    })?;
    compare(corpus, "Page through all lines with `unsafe`", 3, search("unsafe"))?;
    compare(corpus, "Write 4 KiB", 200, write)
}

fn compare(corpus: &Corpus, work: &str, rounds: usize, call: impl Fn(usize) -> Result<Call>) -> Result<()> {
    let start = || Server::start(&mut Peer::Rootbound.command(&corpus.root)?).map(RefCell::new);
    measure(work, rounds, [(start()?, call(1)?), (start()?, call(10)?)])
}

fn measure(work: &str, rounds: usize, sizes: [(RefCell<Server>, Call); 2]) -> Result<()> {
    let trials = sizes.each_ref().map(|(server, (tool, arguments, lines))| -> Trial<'_> {
        Box::new(move || {
            let (time, whole) = server.borrow_mut().call_through(tool, arguments.clone())?;
            ensure!(
                whole.lines().count() == *lines,
                "{work}: {} lines instead of {lines}",
                whole.lines().count()
            );
            Ok(time)
        })
    });
    let [once, tenfold] = medians(rounds, trials)?;
    let peak =
        |index: usize| megabytes(sizes[index].0.borrow().id(), "VmHWM").map(|size| format!("{size:.0} MB"));
    row(&[
        work,
        &show(once),
        &show(tenfold),
        &format!("{:.1}", tenfold.div_duration_f64(once)),
        &peak(0)?,
        &peak(1)?,
    ]);
    Ok(())
}
