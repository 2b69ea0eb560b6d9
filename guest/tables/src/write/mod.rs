//! The `write_table` tool: a query's answer as a file.

mod csv;
mod xlsx;

use rootbound_documents::files::{NewFile, Old};
use rootbound_kit::{Call, Code, Effect, Error, Page, Record, Result, Tool, arguments, excerpt, remarks};
use rusqlite::types::ValueRef;

use self::csv::Csv;
use self::xlsx::Xlsx;
use crate::sql::{self, Heading, Sink};
use crate::table::report::counted;
use crate::{Env, values};

/// The text is held here, and then copied into the files component.
const MAX_SIZE: usize = 48 << 20;

arguments! {
    struct Arguments<'a> {
        path: &'a str,
        sql: &'a str,
        overwrite: bool,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "write_table",
    description: "Save the answer of a query as a .csv, .tsv or .xlsx file. Use it to make a spreadsheet; VALUES gives \
        it new rows.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

/// A value as a file holds it.
enum Cell<'a> {
    Empty,
    Truth(bool),
    Integer(i64),
    Real(f64),
    Text(&'a str),
}

trait Format {
    /// The first row is the header. Returns the size so far.
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<usize>;
    fn finish(self: Box<Self>) -> Result<Vec<u8>>;
}

struct Writer {
    format: Box<dyn Format>,
    columns: Vec<Heading>,
    rows: u64,
}

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, sql, overwrite } = call.arguments();
    let format: Box<dyn Format> =
        match path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).as_deref() {
            Some("csv") => Box::new(Csv::new(',')),
            Some("tsv") => Box::new(Csv::new('\t')),
            Some("xlsx") => Box::<Xlsx>::default(),
            _ => return Err(Error::invalid(format!("{} must end in .csv, .tsv or .xlsx.", excerpt(path)))),
        };
    let exists = || {
        let message = format!("{} exists. Choose another name, or set `overwrite`.", excerpt(path));
        Error::new(Code::ALREADY_EXISTS, message)
    };
    // A refusal should not wait for a long query. A dry run would end a call that needs a person's approval.
    let location = env.tree.locate(path)?;
    if !overwrite && env.tree.stat(path).is_ok() {
        return Err(exists());
    }
    let mut writer = Writer { format, columns: Vec::new(), rows: 0 };
    let report = sql::run(&env.tree, sql, call.settings.now, &mut writer)?;
    let old = if overwrite { Old::Anything } else { Old::Nothing };
    let file = NewFile { path: path.into(), content: Some(writer.format.finish()?), old };
    let remark = env
        .tree
        .write(vec![file], false)
        .map_err(|error| if error.code == Code::ALREADY_EXISTS && !overwrite { exists() } else { error })?;
    let (rows, columns) = (counted(writer.rows, "row"), counted(writer.columns.len() as u64, "column"));
    let done = format!("Wrote {rows} of {columns} to {}", location.path);
    Ok(Page::new(done).with_note(remarks([remark, report.note])))
}

impl Sink for Writer {
    fn start(&mut self, columns: Vec<Heading>) -> Result<()> {
        self.format.row(&columns.iter().map(|column| Cell::Text(&column.name)).collect::<Vec<_>>())?;
        self.columns = columns;
        Ok(())
    }

    fn row(&mut self, values: &[ValueRef<'_>]) -> Result<bool> {
        let is_text = |value: &ValueRef<'_>| matches!(value, ValueRef::Text(_) | ValueRef::Blob(_));
        let texts: Vec<_> = values
            .iter()
            .map(|value| values::text(if is_text(value) { *value } else { ValueRef::Null }))
            .collect();
        let cells =
            values.iter().zip(&self.columns).zip(&texts).map(|((value, column), text)| match *value {
                ValueRef::Null => Cell::Empty,
                ValueRef::Integer(number @ (0 | 1)) if column.is_truth => Cell::Truth(number == 1),
                ValueRef::Integer(number) => Cell::Integer(number),
                ValueRef::Real(number) if number.is_finite() => Cell::Real(without_noise(number)),
                ValueRef::Real(number) => Cell::Text(if number > 0.0 { "inf" } else { "-inf" }),
                ValueRef::Text(_) | ValueRef::Blob(_) => Cell::Text(text),
            });
        self.rows += 1;
        if self.format.row(&cells.collect::<Vec<_>>())? > MAX_SIZE {
            let advice = "Write fewer rows or columns, or several files. CSV takes the least room.";
            return Err(Error::new(
                Code::TOO_LARGE,
                format!("the table passes 48 MiB at row {}. {advice}", self.rows),
            ));
        }
        Ok(true)
    }
}

/// Turns 0.30000000000000004 into 0.3, but keeps all digits of a number that is not near a shorter one.
fn without_noise(number: f64) -> f64 {
    let short: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    if short == values::rounded(number) { short } else { number }
}
