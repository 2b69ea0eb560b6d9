//! Queries on a CSV file and one ten times as long, beside DuckDB on one thread.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::corpus::Corpus;
use crate::measure::{Trial, header, medians, megabytes, percentile, row, show};
use crate::server::{Peer, Server, peers_folder};

const DUCKDB: &str = "duckdb==2.0.1";
/// Prints the seconds that a query takes without Python's start, and then its rows.
const DUCKDB_SCRIPT: &str = "
import duckdb, sys, time
connection = duckdb.connect(config={'threads': 1})
started = time.perf_counter()
rows = connection.execute(sys.argv[1]).fetchall()
print(time.perf_counter() - started)
for row in rows:
    print('|', ' | '.join(map(str, row)), '|')
";
const MEGABYTES: [usize; 2] = [20, 200];
const ROUNDS: usize = 3;
const STARTS: usize = 9;
/// Both programs print these answers alike, since they have no fractions.
const QUERIES: [(&str, &str); 3] = [
    ("Filter", "SELECT id, customer FROM 'FILE' WHERE price > 999.9 AND region = 'Region 7' ORDER BY id"),
    ("Sum", "SELECT CAST(round(sum(price) * 100) AS BIGINT) FROM 'FILE'"),
    (
        "GROUP BY",
        "SELECT region, count(*), CAST(round(sum(price) * 100) AS BIGINT) FROM 'FILE' GROUP BY 1 ORDER BY 1",
    ),
];

pub fn run(_: &Corpus) -> Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tables");
    std::fs::create_dir_all(&folder)?;
    let python = install_duckdb()?;
    let files = [make(&folder, MEGABYTES[0])?, make(&folder, MEGABYTES[1])?];
    start_up(&folder)?;
    header(&[
        "Query",
        "20 MB",
        "200 MB",
        "Ratio",
        "DuckDB, 200 MB",
        "Against it",
        "Peak memory, 20 MB",
        "200 MB",
    ]);
    for (name, sql) in QUERIES {
        let (short, _, short_peak) = compare(&folder, &python, &sql.replace("FILE", &files[0]))?;
        let (long, duckdb, long_peak) = compare(&folder, &python, &sql.replace("FILE", &files[1]))?;
        row(&[
            name,
            &show(short),
            &show(long),
            &format!("{:.1}", long.div_duration_f64(short)),
            &show(duckdb),
            &format!("{:.1} ×", long.div_duration_f64(duckdb)),
            &format!("{short_peak:.0} MB"),
            &format!("{long_peak:.0} MB"),
        ]);
    }
    Ok(())
}

/// Rootbound's time, DuckDB's, and the peak memory of a server that runs only this query.
fn compare(folder: &Path, python: &Path, sql: &str) -> Result<(Duration, Duration, f64)> {
    let mut server = Server::start(&mut Peer::Rootbound.command(folder)?)?;
    let (_, expected) = duckdb(folder, python, sql)?;
    let ours: Trial<'_> = Box::new(|| {
        let (time, answer) = server.call("query", json!({"sql": sql}))?;
        let rows = answer.lines().skip(2).filter(|line| line.starts_with('|'));
        ensure!(rows.eq(expected.lines()), "{sql} gave {answer}, and in DuckDB {expected}");
        Ok(time)
    });
    let theirs: Trial<'_> = Box::new(|| Ok(duckdb(folder, python, sql)?.0));
    let [ours, theirs] = medians(ROUNDS, [ours, theirs])?;
    Ok((ours, theirs, megabytes(server.id(), "VmHWM")?))
}

fn duckdb(folder: &Path, python: &Path, sql: &str) -> Result<(Duration, String)> {
    let output = Command::new(python).args(["-c", DUCKDB_SCRIPT, sql]).current_dir(folder).output()?;
    ensure!(output.status.success(), "DuckDB failed: {}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout)?;
    let (seconds, rows) = text.split_once('\n').context("DuckDB printed nothing")?;
    Ok((Duration::from_secs_f64(seconds.parse()?), rows.into()))
}

/// A server's first query loads the tables component. The median leaves out the start that fills the cache.
fn start_up(folder: &Path) -> Result<()> {
    std::fs::write(folder.join("small.csv"), "n\n1\n2\n")?;
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for _ in 0..STARTS {
        let mut server = Server::start(&mut Peer::Rootbound.command(folder)?)?;
        server.call("read_file", json!({"path": "small.csv"}))?;
        for times in [&mut first, &mut second] {
            let (time, answer) = server.call("query", json!({"sql": "SELECT sum(n) FROM 'small.csv'"}))?;
            ensure!(answer.contains("| 3 |"), "the sum is wrong: {answer}");
            times.push(time);
        }
    }
    let (first, second) = (percentile(&mut first, 50), percentile(&mut second, 50));
    println!("A server's first query takes {}, and its second {}.\n", show(first), show(second));
    Ok(())
}

/// From PyPI. Returns the Python that has it.
fn install_duckdb() -> Result<PathBuf> {
    let environment = peers_folder()?.join("duckdb");
    let python = environment.join("bin/python");
    let mut venv = Command::new("python3");
    venv.args(["-m", "venv"]).arg(&environment);
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet", DUCKDB]);
    for mut command in [venv, pip] {
        ensure!(command.status()?.success(), "{command:?} failed");
    }
    Ok(python)
}

/// Returns the file's name. It is kept for the next run.
fn make(folder: &Path, size: usize) -> Result<String> {
    let name = format!("{size}.csv");
    if folder.join(&name).exists() {
        return Ok(name);
    }
    let unfinished = folder.join("unfinished");
    let (mut file, mut random) = (BufWriter::new(File::create(&unfinished)?), fastrand::Rng::with_seed(0));
    let (mut line, mut written, mut id) = ("id,day,region,customer,units,price\n".to_owned(), 0, 0);
    while written < size * 1_000_000 {
        file.write_all(line.as_bytes())?;
        (written, id) = (written + line.len(), id + 1);
        let day = format!("2026-{:02}-{:02}", random.u8(1..=12), random.u8(1..=28));
        let (region, customer, units) = (random.u8(..20), random.u32(..100_000), random.u8(1..100));
        let price = format!("{}.{:02}", random.u16(..1000), random.u8(..100));
        line = format!("{id},{day},Region {region},Customer {customer},{units},{price}\n");
    }
    file.flush()?;
    std::fs::rename(unfinished, folder.join(&name))?;
    Ok(name)
}
