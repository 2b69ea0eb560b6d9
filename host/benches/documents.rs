//! Reading through a document and one ten times as long, both as pandoc or LibreOffice writes them.

use std::cell::RefCell;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::measure::{Trial, header, medians, megabytes, row, show};
use crate::server::{Peer, Server};

const PAGE: &str = "--max-chars=40000";
const ROUNDS: usize = 3;
const PAGE_ROUNDS: usize = 15;
/// Each paragraph and each row holds this once, to check that a result is whole.
const MARK: &str = "Entry";

/// What a document is made from, at the smaller size.
#[derive(Clone, Copy)]
enum Source {
    Chapters(usize),
    Rows(usize),
}

const PARAGRAPHS_IN_A_CHAPTER: usize = 5;
const TEXT: Source = Source::Chapters(200);
const TABLE: Source = Source::Rows(6_000);

const FORMATS: [(&str, Source); 10] = [
    ("pdf", TEXT),
    ("docx", TEXT),
    ("odt", TEXT),
    ("epub", TEXT),
    ("pptx", TEXT),
    ("odp", TEXT),
    ("ipynb", TEXT),
    ("xlsx", TABLE),
    ("xls", TABLE),
    ("ods", TABLE),
];

pub fn run(_: &Corpus) -> Result<()> {
    // Making the files takes minutes, so they are kept for the next run.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("documents");
    std::fs::create_dir_all(&folder)?;
    header(&[
        "Format",
        "Time",
        "At 10 ×",
        "Ratio",
        "Page 2",
        "At 10 ×: page 1",
        "Page 2",
        "Last full page",
        "Peak memory",
    ]);
    for (format, source) in FORMATS {
        compare(&folder, format, source)?;
    }
    Ok(())
}

fn compare(folder: &Path, format: &str, source: Source) -> Result<()> {
    let server = RefCell::new(Server::start(Peer::Rootbound.command(folder)?.arg(PAGE))?);
    let sizes = [source, source.tenfold()];
    let files = [make(folder, format, sizes[0])?, make(folder, format, sizes[1])?];
    let (server, files) = (&server, &files);
    let read_through = |size: usize| -> Trial<'_> {
        Box::new(move || {
            let (time, whole) =
                server.borrow_mut().call_through("read_document", json!({"path": files[size]}))?;
            let marks = whole.matches(MARK).count();
            ensure!(marks == sizes[size].marks(), "{}: {marks} entries", files[size].display());
            Ok(time)
        })
    };
    let call = |tool: &'static str, arguments: Value| -> Trial<'_> {
        Box::new(move || Ok(server.borrow_mut().call(tool, arguments.clone())?.0))
    };
    let fetch = |cursor: &String| call("fetch_full_result", json!({"cursor": cursor}));
    let cursors = |size: usize| server.borrow_mut().cursors("read_document", json!({"path": files[size]}));
    let (short, long) = (cursors(0)?, cursors(1)?);

    let [once, tenfold] = medians(ROUNDS, [read_through(0), read_through(1)])?;
    let [first] = medians(ROUNDS, [call("read_document", json!({"path": files[1]}))])?;
    let [second, second_of_long, late] =
        medians(PAGE_ROUNDS, [fetch(&short[0]), fetch(&long[0]), fetch(&long[long.len() - 2])])?;
    row(&[
        &format.to_uppercase(),
        &show(once),
        &show(tenfold),
        &format!("{:.1}", tenfold.div_duration_f64(once)),
        &show(second),
        &show(first),
        &show(second_of_long),
        &show(late),
        &format!("{:.0} MB", megabytes(server.borrow().id(), "VmHWM")?),
    ]);
    Ok(())
}

impl Source {
    fn tenfold(self) -> Self {
        match self {
            Self::Chapters(count) => Self::Chapters(10 * count),
            Self::Rows(count) => Self::Rows(10 * count),
        }
    }

    fn marks(self) -> usize {
        match self {
            Self::Chapters(count) => count * PARAGRAPHS_IN_A_CHAPTER,
            Self::Rows(count) => count,
        }
    }

    fn text(self) -> Result<String> {
        let mut random = fastrand::Rng::with_seed(0);
        let vocabulary: Vec<String> =
            (0..5000).map(|number| (0..2 + number % 9).map(|_| random.lowercase()).collect()).collect();
        let mut words = |count: usize| {
            let chosen: Vec<_> = (0..count).map(|_| &*vocabulary[random.usize(..vocabulary.len())]).collect();
            chosen.join(" ")
        };
        let mut text = String::new();
        for number in 0..self.marks() {
            if let Self::Rows(_) = self {
                let (day, price) = (1 + number % 28, number * 7919 % 100_000);
                let (name, group) = (words(2), number % 50);
                writeln!(text, "{MARK} {number},{name},Group {group},2026-01-{day:02},{number},{price}.25")?;
                continue;
            }
            if number % PARAGRAPHS_IN_A_CHAPTER == 0 {
                writeln!(text, "::: {{.cell .markdown}}\n:::\n\n# {}\n", words(3))?;
            }
            writeln!(text, "{MARK} {} **{}** {}.\n", words(30), words(2), words(25))?;
        }
        Ok(text)
    }
}

fn make(folder: &Path, format: &str, source: Source) -> Result<PathBuf> {
    let file = folder.join(format!("{}.{format}", source.marks()));
    if file.exists() {
        return Ok(file);
    }
    let mut command = match format {
        "md" | "csv" => {
            std::fs::write(&file, source.text()?)?;
            return Ok(file);
        }
        "pdf" | "odt" => libreoffice(&make(folder, "docx", source)?, format),
        "odp" => libreoffice(&make(folder, "pptx", source)?, format),
        "xlsx" | "xls" | "ods" => libreoffice(&make(folder, "csv", source)?, format),
        _ => {
            let mut pandoc = Command::new("pandoc");
            pandoc.arg(make(folder, "md", source)?).arg("--quiet").arg("--output").arg(&file);
            pandoc
        }
    };
    let status = command.current_dir(folder).stdout(Stdio::null()).status()?;
    ensure!(status.success() && file.exists(), "{command:?} failed");
    Ok(file)
}

fn libreoffice(input: &Path, format: &str) -> Command {
    let mut command = Command::new("soffice");
    command.arg(format!("-env:UserInstallation=file://{}", input.with_file_name("profile").display()));
    command.args(["--headless", "--convert-to", format]).arg(input);
    command
}
