//! One file as rows of text: its format, its header, and the rows below that.

pub mod csv;
mod dialect;
pub mod header;
mod json;
pub mod record;
mod sheet;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;

use rootbound_kit::{Code, Error, Result, excerpt};

use self::csv::{Csv, Dialect};
use self::header::{Layout, unique_names};
use self::json::Json;
use self::record::{MAX_COLUMNS, Record, Records};
use self::sheet::Sheet;
use self::text::TextFile;
use crate::options::{Options, with_option};
use crate::tree::Tree;

/// How much of a file's start shows its header, and how its numbers and dates are written.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 4 << 20;

pub struct Source {
    pub path: String,
    /// The size and the time of the last change, before anything was read.
    pub stamp: (u64, Option<u64>),
    format: Format,
    pub layout: Layout,
    /// The rows below the header that are no data, in order.
    pub left_out: Vec<u32>,
}

enum Format {
    Csv(TextFile, Dialect),
    Json { file: TextFile, part: Option<String>, is_lines: bool, keys: HashMap<String, usize> },
    Sheet(Sheet),
}

/// What a table's name asks of each of its files.
pub struct Request<'a> {
    pub name: &'a str,
    pub part: Option<&'a str>,
    pub options: &'a Options,
    pub is_glob: bool,
}

/// The data rows of a source.
pub struct Body<'a> {
    records: Box<dyn Records + 'a>,
    source: &'a Source,
    left_out: &'a [u32],
    /// Whether a blank row came just before the last one read.
    pub follows_gap: bool,
}

impl Source {
    /// Also returns the first rows of data.
    pub fn open(tree: &dyn Tree, path: &str, request: &Request<'_>) -> Result<(Self, Vec<Record>)> {
        let stamp = stamp(tree, path)?;
        let format = Format::recognise(tree, path, request)?;
        let mut source =
            Self { path: path.into(), stamp, format, layout: Layout::default(), left_out: Vec::new() };
        let (mut sample, mut record, mut size) = (Vec::new(), Record::default(), 0);
        let mut body = source.body(tree, request.name)?;
        while sample.len() < SAMPLE_ROWS && size < SAMPLE_BYTES && body.read(&mut record)? {
            if request.options.header.is_none_or(|row| record.row >= row) {
                size += record.text.len() + size_of_val(&*record.fields);
                sample.push(record.clone());
            }
        }
        drop(body);
        source.layout = match &source.format {
            Format::Json { keys, .. } => {
                let mut keys: Vec<_> = keys.iter().collect();
                keys.sort_by_key(|(_, field)| **field);
                let columns =
                    unique_names(keys.iter().map(|(key, _)| &***key)).into_iter().zip(0..).collect();
                Layout { columns, width: keys.len(), ..Layout::default() }
            }
            _ => Layout::find(&sample, !source.is_csv(), request.options.header),
        };
        sample.retain(|record| record.row >= source.layout.first_row);
        Ok((source, sample))
    }

    pub fn body<'a>(&'a self, tree: &'a dyn Tree, name: &'a str) -> Result<Body<'a>> {
        let records: Box<dyn Records> = match &self.format {
            Format::Csv(file, dialect) => {
                Box::new(Csv { text: file.open(tree)?, dialect: *dialect, name, lines_before: 0 })
            }
            Format::Json { file, part, is_lines, keys } => Box::new(Json::open(
                file.open(tree)?,
                name,
                (part.as_deref(), *is_lines),
                Cow::Borrowed(keys),
            )?),
            Format::Sheet(sheet) => Box::new(sheet.rows()),
        };
        Ok(Body { records, source: self, left_out: &self.left_out, follows_gap: false })
    }

    pub fn is_csv(&self) -> bool {
        self.delimiter().is_some()
    }

    pub fn is_json(&self) -> bool {
        matches!(self.format, Format::Json { .. })
    }

    pub fn has_durations(&self, field: usize) -> bool {
        matches!(&self.format, Format::Sheet(sheet) if sheet.durations.contains(&field))
    }

    pub fn delimiter(&self) -> Option<u8> {
        if let Format::Csv(_, dialect) = self.format { Some(dialect.delimiter) } else { None }
    }

    /// How the file was read, such as `CSV split at ";", UTF-16LE, header in row 3`.
    pub fn manner(&self) -> String {
        let (format, file) = match &self.format {
            Format::Csv(file, Dialect { delimiter: b',' | b'\n', .. }) => ("CSV".into(), Some(file)),
            Format::Csv(file, Dialect { delimiter: b'\t', .. }) => ("TSV".into(), Some(file)),
            Format::Csv(file, dialect) => {
                (format!("CSV split at \"{}\"", char::from(dialect.delimiter)), Some(file))
            }
            Format::Json { file, part: Some(part), .. } => {
                (format!("JSON under {}", excerpt(part)), Some(file))
            }
            Format::Json { file, .. } => ("JSON".into(), Some(file)),
            Format::Sheet(sheet) => (sheet.found.to_string(), None),
        };
        let encoding =
            file.and_then(|file| file.encoding.get()).filter(|encoding| **encoding != encoding_rs::UTF_8);
        let header = match &self.layout.header {
            None if !self.is_json() => Some("no header (#header=ROW names one)".into()),
            Some(header) if header.row > 1 => Some(format!("header in row {}", header.row)),
            _ => None,
        };
        let parts = [Some(format), encoding.map(|encoding| encoding.name().into()), header];
        parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }

    /// What the file fails to say. It is known once all of it has been read.
    pub fn flaw(&self, name: &str) -> Option<String> {
        let path = excerpt(&self.path);
        match &self.format {
            Format::Csv(file, _) | Format::Json { file, .. } => file.has_bad_bytes.load(Relaxed).then(|| {
                let other = with_option(name, "encoding=NAME");
                format!("{path} has bytes that are not in its encoding, and read as \u{FFFD}. {other} sets another.")
            }),
            Format::Sheet(sheet) => sheet.found.uncomputed_row.map(|row| {
                format!(
                    "From row {row}, {path} has formulas without a stored result, which read as text. Compute \
                     them in SQL, or ask for the file to be saved by a spreadsheet program."
                )
            }),
        }
    }
}

impl Format {
    fn recognise(tree: &dyn Tree, path: &str, request: &Request<'_>) -> Result<Self> {
        let Request { name, part, options, is_glob } = *request;
        let magic = tree.read_bytes(path, 0, 8)?.bytes;
        if magic.starts_with(b"PK\x03\x04") || magic.starts_with(b"\xD0\xCF\x11\xE0") {
            return Sheet::load(tree, path, part).map(Self::Sheet);
        }
        let file = TextFile {
            path: path.into(),
            is_gzip: magic.starts_with(b"\x1F\x8B"),
            encoding: options.encoding.map(Into::into).unwrap_or_default(),
            has_bad_bytes: false.into(),
        };
        let text = file.open(tree)?;
        let start: String = text.rest().chars().filter(|sign| !sign.is_whitespace()).take(9).collect();
        let starts_with = |starts: &[&str]| starts.iter().any(|one| start.to_lowercase().starts_with(one));
        if starts_with(&["%pdf-", "<?xml", "<!doctype", "<html", "<table", "par1"]) {
            return Err(no_table(path));
        }
        let lower = path.to_ascii_lowercase();
        let ending = lower.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        let has_bracket = text.rest().bytes().take(200).any(|byte| matches!(byte, b'{' | b'['));
        let is_json =
            starts_with(&["{\"", "[{"]) || (matches!(ending, "json" | "jsonl" | "ndjson") && has_bracket);
        let is_lines = matches!(ending, "jsonl" | "ndjson") && !starts_with(&["[{"]);
        if !is_json || options.delimiter.is_some() {
            if let Some(part) = part {
                let (path, part, options) = (excerpt(path), excerpt(part), Options::names());
                let message = format!("{path} is text, so it has no sheet {part}. Its options: {options}.");
                return Err(Error::invalid(message));
            }
            let dialect = dialect::recognise(text.rest(), text.is_last, options);
            drop(text);
            return Ok(Self::Csv(file, dialect));
        }
        drop(text);
        let open = |part| Json::open(file.open(tree)?, name, (part, is_lines), Cow::default());
        let wrapped =
            if part.is_some() || is_lines || is_glob { Vec::new() } else { open(None)?.wrapped_arrays()? };
        let part = match &wrapped[..] {
            // A `#` with nothing after it asks for the outer object.
            [] => part.filter(|part| !part.is_empty()).map(String::from),
            [only] => Some(only.clone()),
            several => {
                let names: Vec<_> = several.iter().take(20).map(|key| with_option(name, key)).collect();
                let (path, names, whole) = (excerpt(path), names.join(", "), with_option(name, ""));
                let message =
                    format!("{path} has several tables. Use one of {names}, or {whole} for one row.");
                return Err(Error::new(Code::AMBIGUOUS, message));
            }
        };
        // Any row can bring a new key.
        let (mut json, mut record) = (open(part.as_deref())?, Record::default());
        while json.read(&mut record)? {}
        let keys = std::mem::take(&mut json.keys).into_owned();
        drop(json);
        Ok(Self::Json { file, part, is_lines, keys })
    }
}

impl Body<'_> {
    #[inline]
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.follows_gap = false;
        while self.records.read(record)? {
            if record.is_blank() && !self.source.is_json() {
                self.follows_gap = true;
            } else if self.left_out.first() == Some(&record.row) {
                self.left_out = &self.left_out[1..];
            } else if record.row >= self.source.layout.first_row {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub fn stamp(tree: &dyn Tree, path: &str) -> Result<(u64, Option<u64>)> {
    tree.stat(path).map(|metadata| (metadata.size, metadata.modified))
}

fn no_table(path: &str) -> Error {
    let formats = "CSV, TSV, JSON, JSON Lines, XLSX, XLS or ODS";
    Error::new(Code::NOT_TEXT, format!("{} is not {formats}. Ask for a copy in one of these.", excerpt(path)))
}

pub fn too_wide(path: &str) -> Error {
    Error::new(
        Code::TOO_LARGE,
        format!("{} has over {MAX_COLUMNS} columns, too many for SQL.", excerpt(path)),
    )
}
