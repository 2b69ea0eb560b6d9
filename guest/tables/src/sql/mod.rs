//! Runs one query.
//!
//! SQLite names each table that it lacks, which is then opened. The bytecode says which columns are read, a
//! survey gives those their types, and the query is prepared again, checked and run.

mod checks;
mod connection;
mod functions;
mod groups;
mod index;
mod module;
mod packing;
mod program;
mod sums;

use std::collections::BTreeSet;
use std::sync::Arc;

use rootbound_kit::{Code, Error, Result, excerpt};
use rusqlite::types::ValueRef;

use self::connection::{explain, message, no_such_table, only_select};
use self::program::{Held, Use};
use crate::platform;
use crate::table::Table;
use crate::table::column::Kind;
use crate::tree::Tree;

/// SQLite joins no more.
const MAX_TABLES: usize = 64;
const MAX_NOTES: usize = 12;

/// Takes an answer.
pub trait Sink {
    fn start(&mut self, columns: Vec<Heading>) -> Result<()>;
    /// Returns whether more rows are wanted.
    fn row(&mut self, values: &[ValueRef<'_>]) -> Result<bool>;
}

pub struct Heading {
    pub name: String,
    /// Whether its 1 and 0 are a file's true and false.
    pub is_truth: bool,
}

pub struct Report {
    /// What to beware of, and then how each table was read.
    pub note: Option<String>,
    /// A checksum of the files' sizes and times.
    pub stamp: u32,
}

/// `now` is in milliseconds since 1970.
pub fn run(tree: &Arc<dyn Tree>, sql: &str, now: Option<i64>, sink: &mut dyn Sink) -> Result<Report> {
    platform::set_time(now);
    let sql = sql.trim_start_matches(|sign: char| sign.is_whitespace() || sign == ';');
    let (mut tables, reads) = open_tables(tree, sql)?;
    for (number, table) in tables.iter_mut().enumerate() {
        let used = reads.range((number, 0)..(number + 1, 0)).map(|read| read.1).collect();
        Arc::get_mut(table).expect("no connection is open").survey(used)?;
    }

    let failed = |error| explain(&error, &tables);
    let connection = connection::open(&tables, sql, now.unwrap_or(0).cast_unsigned()).map_err(failed)?;
    let number_in = |table: usize, column: usize| match tables.get(table)?.columns.get(column)?.kind {
        Kind::Number { is_real: true, .. } => Some(Held::Real),
        Kind::Number { .. } | Kind::Truth => Some(Held::Integer),
        _ => None,
    };
    let verdict = checks::check(&tables, sql, &program::uses(&connection, sql, &number_in).map_err(failed)?)?;
    let mut statement = connection.prepare(verdict.respelt.as_deref().unwrap_or(sql)).map_err(failed)?;
    let heading = |column: rusqlite::Column<'_>| Heading {
        name: column.name().into(),
        is_truth: column.decl_type() == Some("BOOLEAN"),
    };
    let width = statement.column_count();
    sink.start(statement.columns().map(heading).collect())?;
    let failed_in_run = |error| match (failed(error), &verdict.summed_text) {
        (error, Some(why)) if error.message.starts_with(sums::MET_TEXT) => {
            Error::invalid(format!("{} {why}", error.message))
        }
        (error, _) => error,
    };
    let mut rows = statement.query([]).map_err(failed)?;
    while let Some(row) = rows.next().map_err(failed_in_run)? {
        let values: rusqlite::Result<Vec<_>> = (0..width).map(|column| row.get_ref(column)).collect();
        if !sink.row(&values.map_err(failed)?)? {
            break;
        }
    }
    if platform::missed_the_time() {
        return Err(Error::invalid(
            "this host does not say what time it is, so 'now' cannot work. Write the date.",
        ));
    }
    report(&tables, verdict.notes)
}

/// The columns that a query reads, each after the number of its table.
type Reads = BTreeSet<(usize, usize)>;

fn open_tables(tree: &Arc<dyn Tree>, sql: &str) -> Result<(Vec<Arc<Table>>, Reads)> {
    let mut tables = Vec::<Arc<Table>>::new();
    loop {
        let failed = |error| explain(&error, &tables);
        let connection = connection::open(&tables, sql, 0).map_err(failed)?;
        let error = match connection.prepare(sql) {
            Ok(statement)
                if statement.readonly() && statement.is_explain() == 0 && statement.column_count() > 0 =>
            {
                let uses = program::uses(&connection, sql, &|_, _| None).map_err(failed)?;
                let read =
                    |one| if let Use::Read(table, column) = one { Some((table, column)) } else { None };
                return Ok((tables, uses.into_iter().filter_map(read).collect()));
            }
            Ok(_) => return Err(only_select()),
            Err(error) => error,
        };
        let message = message(&error);
        let Some(name) = message.strip_prefix("no such table: ") else { return Err(failed(error)) };
        if tables.iter().any(|table| table.name == name) {
            return Err(no_such_table(name));
        }
        if tables.len() == MAX_TABLES {
            return Err(Error::new(
                Code::LIMIT,
                "the query has over 64 tables. A glob makes one of many files.",
            ));
        }
        require_one_spelling(&**tree, sql, name)?;
        let is_no_path = |error: &Error| error.code == Code::NOT_FOUND && !sql.contains(&format!("'{name}'"));
        let table = Table::open(tree, name)
            .map_err(|error| if is_no_path(&error) { no_such_table(name) } else { error })?;
        tables.push(Arc::new(table));
    }
}

/// SQLite would read `a.csv` where the query says `A.csv`, which can be another file.
fn require_one_spelling(tree: &dyn Tree, sql: &str, name: &str) -> Result<()> {
    let lower = sql.to_ascii_lowercase();
    let wanted = format!("'{}'", name.to_ascii_lowercase());
    let spellings: BTreeSet<_> =
        lower.match_indices(&wanted).map(|(at, _)| &sql[at + 1..][..name.len()]).collect();
    let is_file = |other: &str| tree.stat(other.split('#').next().unwrap_or(other)).is_ok();
    match spellings.into_iter().find(|other| *other != name && is_file(other)) {
        Some(other) => Err(Error::invalid(format!(
            "SQL cannot tell {} from {}. Spell them alike, or put ./ before one.",
            excerpt(name),
            excerpt(other)
        ))),
        None => Ok(()),
    }
}

fn report(tables: &[Arc<Table>], mut notes: Vec<String>) -> Result<Report> {
    let mut hasher = crc32fast::Hasher::new();
    for table in tables {
        table.stamp(&mut hasher)?;
        notes.extend(table.notes());
    }
    if notes.len() > MAX_NOTES {
        let more = format!("{} more such notes show if fewer columns are selected.", notes.len() - MAX_NOTES);
        notes.splice(MAX_NOTES.., [more]);
    }
    notes.extend(tables.iter().map(|table| table.description()));
    Ok(Report { note: (!notes.is_empty()).then(|| notes.join(" ")), stamp: hasher.finalize() })
}
