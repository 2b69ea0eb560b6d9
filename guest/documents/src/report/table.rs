//! A table, collected whole because the widths of its columns follow from their text.

use pulldown_cmark::Alignment;
use rootbound_kit::{Error, Result};

use super::markup::{Layout, Paragraph, TEXT_WIDTH};

/// Word does not open a file with a wider table.
const MAX_COLUMNS: usize = 63;
/// The margins of a cell together, in twips.
const CELL_MARGINS: usize = 200;
/// A page does not break within this many first rows, so a short table stays whole.
const KEPT_ROWS: usize = 8;

pub struct Table {
    columns: Vec<Column>,
    indent: usize,
    rows: String,
    cells: usize,
    has_image: bool,
}

struct Column {
    align: Option<&'static str>,
    /// Its claim to the width, in characters.
    weight: usize,
}

impl Table {
    pub fn new(alignments: &[Alignment], indent: usize) -> Result<Self> {
        if alignments.len() > MAX_COLUMNS {
            let count = alignments.len();
            return Err(Error::invalid(format!(
                "a table has {count} columns; Word takes {MAX_COLUMNS}. Split it."
            )));
        }
        let column = |alignment: &Alignment| {
            let align = match alignment {
                Alignment::Center => Some("center"),
                Alignment::Right => Some("right"),
                Alignment::Left | Alignment::None => None,
            };
            Column { align, weight: 1 }
        };
        let columns = alignments.iter().map(column).collect();
        Ok(Self { columns, indent, rows: String::new(), cells: 0, has_image: false })
    }

    /// The size of its markup so far.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// The widest that an image in a cell may be, in twips.
    pub fn image_room(&self) -> usize {
        ((TEXT_WIDTH - self.indent) / self.columns.len()).saturating_sub(CELL_MARGINS)
    }

    /// Cells come row by row, the header first. The parser makes all rows equally long.
    pub fn add_cell(&mut self, cell: Paragraph) {
        let (is_header, index) = (self.cells < self.columns.len(), self.cells % self.columns.len());
        if index == 0 {
            self.rows += if is_header { "<w:tr><w:trPr><w:tblHeader/></w:trPr>" } else { "<w:tr>" };
        }
        let column = &mut self.columns[index];
        column.weight = column.weight.max(weight(&cell.plain));
        let align = column.align;
        self.has_image |= cell.has_image;
        let style = if is_header { "TableHeading" } else { "TableText" };
        let keep_with_next = self.cells < KEPT_ROWS * self.columns.len();
        let layout = Layout { align, keep_with_next, ..Layout::styled(style) };
        self.rows += &format!("<w:tc>{}</w:tc>", cell.finish(layout));
        self.cells += 1;
        if index + 1 == self.columns.len() {
            self.rows += "</w:tr>";
        }
    }

    pub fn finish(self) -> String {
        // Images were scaled before the text was known, for columns of equal width.
        let weight = |column: &Column| if self.has_image { 1 } else { column.weight };
        let (total, width) = (self.columns.iter().map(weight).sum::<usize>(), TEXT_WIDTH - self.indent);
        let grid_column = |column| format!(r#"<w:gridCol w:w="{}"/>"#, width * weight(column) / total);
        let grid: String = self.columns.iter().map(grid_column).collect();
        let start =
            format!(include_str!("parts/table.xml"), width = width, indent = self.indent, grid = grid);
        // Without a paragraph between them, Word joins two tables.
        let gap = Paragraph::default().finish(Layout::styled("TableGap"));
        format!("<w:tbl>{start}{}</w:tbl>{gap}", self.rows)
    }
}

/// Long text wraps, so it counts for less than its length. Words should not have to.
fn weight(text: &str) -> usize {
    let longest_word = text.split_whitespace().map(|word| word.chars().count()).max().unwrap_or(0);
    let length = text.chars().count();
    longest_word.max(length.min(8 + length / 2)).min(40) + 4
}
