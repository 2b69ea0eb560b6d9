//! The `query` tool: an answer as pages of a pipe table.
//!
//! Each page runs the query again, at the first page's time. It checks that the files, and the text before it, are
//! as they were.

use rootbound_kit::{Call, Code, Effect, Error, Page, Record, Result, Tool, arguments};
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};

use crate::sql::{self, Heading, Report, Sink};
use crate::{Env, values};

const HEADER_LINES: usize = 2;

arguments! {
    struct Arguments<'a> {
        sql: &'a str,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "query",
    description: "Run one SQLite SELECT on CSV, TSV, JSON, JSON Lines, XLSX, XLS or ODS files, also gzipped. Use it to \
        sum, filter, join or compare data instead of reading rows. A quoted path is a table: FROM 'data/sales.csv', \
        'book.xlsx#Sheet', 'logs/*.jsonl' (adds filename). So is files(path, kind, size, modified, lines, sha256). \
        Numbers and dates are recognised as people write them; dates become '2026-01-31', empty cells NULL. \
        Has window and JSON functions, REGEXP and median. SELECT * with LIMIT 5 shows the columns.",
    params: Arguments::PARAMS,
    effect: Effect::Reads,
    run,
};

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Position {
    /// How many bytes of the answer came before, and their checksum.
    offset: u64,
    checksum: u32,
    stamp: u32,
    now: Option<i64>,
}

/// A part of an answer that is longer than a page, unless the answer ends in it.
pub struct Answer {
    window: Window,
    report: Report,
}

#[derive(Default)]
struct Window {
    header: String,
    /// How many bytes have yet to be passed over, and the checksum and line ends of those that were.
    to_skip: u64,
    skipped: crc32fast::Hasher,
    lines_before: usize,
    starts_mid_line: bool,
    text: String,
    wanted: usize,
}

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let Arguments { sql } = call.arguments();
    let resumed = call.position::<Position>()?;
    let position = resumed.unwrap_or(Position { now: call.settings.now, ..Position::default() });
    let Answer { window, report } = match env.answer.get() {
        Some(answer) => answer,
        None => {
            let wanted = call.room.bytes.min(call.room.plain_characters().saturating_mul(4));
            let mut window = Window { to_skip: position.offset, wanted, ..Window::default() };
            let report = sql::run(&env.tree, sql, position.now, &mut window)?;
            env.answer.get_or_init(|| Answer { window, report })
        }
    };
    let mut hasher = window.skipped.clone();
    if resumed.is_some() && (report.stamp, hasher.clone().finalize()) != (position.stamp, position.checksum) {
        return Err(Error::new(Code::CHANGED, "the files changed since the last page. Call query again."));
    }

    let mut room = call.room;
    let repeats_header = window.lines_before >= HEADER_LINES
        && !window.starts_mid_line
        && room.fitting(&window.header.repeat(2)).len() == 2 * window.header.len();
    let header = if repeats_header { &*window.header } else { "" };
    room.spend(header);
    let fitting = room.fitting_some(&window.text);
    // A row that is longer than a page goes on in the next.
    let part = fitting.rfind('\n').map_or(fitting, |end| &fitting[..=end]);
    let page = Page::new(format!("{header}{part}")).with_note(report.note.clone());
    if part.len() == window.text.len() && window.text.len() <= window.wanted {
        return Ok(page);
    }
    hasher.update(part.as_bytes());
    let row = |line: usize| line.saturating_sub(HEADER_LINES);
    let (first, last) = (row(window.lines_before) + 1, row(window.lines_before + part.lines().count()));
    let shown = match part.ends_with('\n') {
        _ if last == 0 => "the header".into(),
        true => format!("rows {first}-{last}"),
        false => format!("a part of row {last}"),
    };
    let offset = position.offset.saturating_add(part.len() as u64);
    Ok(page.cut(
        shown,
        &Position { offset, checksum: hasher.finalize(), stamp: report.stamp, now: position.now },
    ))
}

impl Window {
    /// Returns whether more is wanted.
    fn add(&mut self, lines: &str) -> bool {
        let skip = usize::try_from(self.to_skip).unwrap_or(usize::MAX);
        let (before, after) = lines.split_at(lines.floor_char_boundary(skip));
        if !before.is_empty() {
            self.skipped.update(before.as_bytes());
            self.lines_before += before.matches('\n').count();
            self.starts_mid_line = !before.ends_with('\n');
        }
        self.to_skip = self.to_skip.saturating_sub(lines.len() as u64);
        self.text += after;
        self.text.len() <= self.wanted
    }
}

impl Sink for Window {
    fn start(&mut self, columns: Vec<Heading>) -> Result<()> {
        let names: Vec<_> = columns.iter().map(|column| ValueRef::from(&*column.name)).collect();
        let header = format!("{}|{}\n", line(&names)?, " --- |".repeat(names.len()));
        self.add(&header);
        self.header = header;
        Ok(())
    }

    fn row(&mut self, values: &[ValueRef<'_>]) -> Result<bool> {
        Ok(self.add(&line(values)?))
    }
}

fn line(values: &[ValueRef<'_>]) -> Result<String> {
    const MAX_LINE: usize = 16 << 20;
    let mut line = String::from("|");
    for value in values {
        line.push(' ');
        match &*values::text(*value) {
            _ if *value == ValueRef::Null => line += "NULL",
            "NULL" => line += "\"NULL\"",
            text if text.contains(['|', '\r', '\n']) => {
                line += &text.replace('|', "\\|").replace("\r\n", "\n").replace(['\r', '\n'], "<br>");
            }
            text => line += text,
        }
        line += " |";
        if line.len() > MAX_LINE {
            return Err(Error::new(
                Code::LIMIT,
                "a row of the answer is over 16 MiB. Narrow it with substr().",
            ));
        }
    }
    Ok(line + "\n")
}
