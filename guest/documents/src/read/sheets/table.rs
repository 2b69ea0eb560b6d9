//! Sets the rows of a sheet as a table. A first walk finds its columns, and a second one writes it. In a long
//! sheet the first walk stops early, and a later cell outside the columns is written after its row.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::model::{COLUMNS, Row, Sheet, address, column_letters};
use crate::read::conversion::Purpose;
use crate::read::limits;
use crate::read::markdown::Markdown;
use crate::read::problem::{Outcome, Problem};

/// So many empty columns between filled ones are kept. A wider gap is left out.
const MAX_GAP: u32 = 3;
/// A row that stands for more than this many is written once, with its count.
const MAX_COPIES: u32 = 100;
/// A layout with more spans would make a cursor too long to copy.
const MAX_SPANS_IN_CURSOR: usize = 32;
const EMPTY_CELL: &str = "  |";

/// What the first walk finds.
#[derive(Default)]
pub struct Survey {
    filled_columns: BTreeSet<u32>,
    filled_rows: u64,
    lines: usize,
    shows_formulas: bool,
    has_remarks: bool,
    text_size: usize,
    /// Whether it has left out further rows.
    pub is_partial: bool,
    /// The number of the sheet's last filled row, if that is known.
    pub last_row: Option<u32>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Layout {
    spans: Vec<Span>,
    /// Whether each row says its number.
    pub has_numbers: bool,
    /// Whether a last column says which row it is, or that it is hidden or repeated.
    has_remarks: bool,
}

/// Adjacent columns that are shown.
#[derive(Clone, Copy, Deserialize, Serialize)]
struct Span {
    first: u32,
    last: u32,
}

pub struct Table {
    pub layout: Layout,
    columns: Vec<u32>,
    has_header: bool,
}

impl Survey {
    pub fn add(&mut self, row: &Row) {
        self.text_size = self.text_size.saturating_add(row.size.saturating_mul(copies(row) as usize));
        self.filled_columns.extend(row.cells.iter().map(|cell| cell.column));
        self.filled_rows += u64::from(row.count);
        self.lines = self.lines.saturating_add(copies(row) as usize);
        self.shows_formulas |= row.shows_formula;
        self.has_remarks |= row.is_hidden || copies(row) < row.count;
    }

    pub fn is_empty(&self) -> bool {
        self.filled_rows == 0
    }

    /// Such as `12 rows, 1 column`.
    pub fn size(&self) -> String {
        let counted = |count: u64, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let columns = counted(self.filled_columns.len() as u64, "column");
        let last = u64::from(self.last_row.unwrap_or(0));
        match self.filled_rows {
            0 => "no cells".into(),
            _ if self.is_partial => format!("{}, {columns} or more", counted(last, "row")),
            rows if rows < last => format!("{} up to row {last}, {columns}", counted(rows, "row")),
            rows => format!("{}, {columns}", counted(rows, "row")),
        }
    }

    /// Whether counting the table's rows and columns would give wrong addresses.
    pub fn leaves_gaps(&self) -> bool {
        self.leaves_out_columns() || self.last_row.is_some_and(|last| self.filled_rows < last.into())
    }

    fn leaves_out_columns(&self) -> bool {
        self.spans().iter().any(|span| span.first > 1)
    }

    /// About how many bytes the rows take as a table.
    pub fn table_size(&self) -> usize {
        self.lines.saturating_mul(self.filled_columns.len() * EMPTY_CELL.len()).saturating_add(self.text_size)
    }

    fn spans(&self) -> Vec<Span> {
        let mut spans = Vec::<Span>::new();
        for &column in &self.filled_columns {
            match spans.last_mut() {
                Some(span) if column - span.last <= MAX_GAP + 1 => span.last = column,
                _ => spans.push(Span { first: column, last: column }),
            }
        }
        spans
    }
}

impl Table {
    /// With `has_numbers`, each row says its number even if nothing else calls for that.
    pub fn start(survey: &Survey, sheet: &Sheet, has_numbers: bool, output: &mut Markdown) -> Outcome<Self> {
        let spans = survey.spans();
        let columns = columns_of(&spans);
        let hidden = sheet.hidden_among(&columns);
        let hides_cells = columns
            .iter()
            .zip(&hidden)
            .any(|(column, is_hidden)| *is_hidden && survey.filled_columns.contains(column));
        let has_addresses = survey.shows_formulas
            || sheet.has_comments
            || hides_cells
            || (has_numbers && survey.leaves_out_columns());
        if has_addresses {
            let title = |(column, is_hidden): (&u32, bool)| {
                column_letters(*column) + if is_hidden { " (hidden)" } else { "" }
            };
            let header: Vec<_> = columns.iter().zip(hidden).map(title).collect();
            output.table(&header, columns.len() + 1)?;
        }
        let has_numbers = has_numbers || has_addresses;
        let layout = Layout { spans, has_numbers, has_remarks: has_numbers || survey.has_remarks };
        Ok(Self { layout, columns, has_header: has_addresses })
    }

    /// Goes on below the header, with a layout from a cursor.
    pub fn resume(layout: Layout) -> Outcome<Self> {
        let spans = &layout.spans;
        if spans.len() > MAX_SPANS_IN_CURSOR || spans.iter().any(|span| span.last > COLUMNS) {
            return Err(Problem::BadCursor);
        }
        Ok(Self { columns: columns_of(spans), layout, has_header: true })
    }

    /// Whether [`Self::resume`] could take over before the next row.
    pub fn can_resume(&self) -> bool {
        self.has_header && self.layout.spans.len() <= MAX_SPANS_IN_CURSOR
    }

    /// Without column letters, the first row is the header.
    pub fn write(&mut self, row: &Row, purpose: Purpose, output: &mut Markdown) -> Outcome<()> {
        limits::TEXT.check(row.size.saturating_mul(copies(row) as usize))?;
        for copy in 0..copies(row) {
            let number = row.number.saturating_add(copy);
            let mut remark = self.remark(row, number);
            let mut texts = vec![Cow::from(""); self.columns.len()];
            for cell in &row.cells {
                let text = cell.display.markdown(purpose).map_or(Cow::from(&cell.text), Cow::from);
                match self.columns.binary_search(&cell.column) {
                    Ok(place) => texts[place] = text,
                    Err(_) => remark += &format!(" ({}: {})", address(cell.column, number), text.trim()),
                }
            }
            if self.layout.has_remarks || !remark.is_empty() {
                texts.push(remark.into());
            }
            if self.has_header {
                output.row(&texts)?;
            } else {
                output.table(&texts, texts.len())?;
                self.has_header = true;
            }
        }
        Ok(())
    }

    /// It comes last and in words, so that it is not taken for the sheet's own data.
    fn remark(&self, row: &Row, number: u32) -> String {
        let hidden = if row.is_hidden { "hidden " } else { "" };
        let is_folded = copies(row) < row.count;
        match (self.layout.has_numbers || row.shows_formula, is_folded) {
            (true, true) => format!("({hidden}rows {number} to {})", row.last_number()),
            (true, false) => format!("({hidden}row {number})"),
            (false, true) => format!("({} such {hidden}rows)", row.count),
            (false, false) if row.is_hidden => "(hidden row)".into(),
            (false, false) => String::new(),
        }
    }
}

fn columns_of(spans: &[Span]) -> Vec<u32> {
    spans.iter().flat_map(|span| span.first..=span.last).collect()
}

/// How often `row` is written.
fn copies(row: &Row) -> u32 {
    if row.count > MAX_COPIES { 1 } else { row.count }
}
