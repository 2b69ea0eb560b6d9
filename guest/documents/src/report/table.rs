//! A table, collected whole because its type size and the widths of its columns follow from its text.

use pulldown_cmark::Alignment;
use rootbound_kit::{Error, Result};

use super::columns::{self, Extent, Fit};
use super::markup::{Layout, Paragraph};
use super::page::Room;

/// Word does not open a file with a wider table.
const MAX_COLUMNS: usize = 63;
/// A page does not break within this many first rows, so a short table stays whole.
const KEPT_ROWS: usize = 8;
/// The most markup that a cell has beside its content.
const CELL_MARKUP: usize = 170;
/// However many columns there are, an image may be this wide, in twips.
const LEAST_IMAGE_ROOM: usize = 400;

pub struct Table {
    alignments: Vec<Option<&'static str>>,
    extents: Vec<Extent>,
    indent: usize,
    room: Room,
    cells: Vec<Paragraph>,
    /// The size that its markup will have.
    pub size: usize,
}

impl Table {
    pub fn new(alignments: &[Alignment], indent: usize, room: Room) -> Result<Self> {
        if alignments.len() > MAX_COLUMNS {
            let count = alignments.len();
            return Err(Error::invalid(format!(
                "a table has {count} columns; Word takes {MAX_COLUMNS}. Split it."
            )));
        }
        let word_for = |alignment: &Alignment| match alignment {
            Alignment::Center => Some("center"),
            Alignment::Right => Some("right"),
            Alignment::Left | Alignment::None => None,
        };
        let extents = vec![Extent::default(); alignments.len()];
        let alignments = alignments.iter().map(word_for).collect();
        Ok(Self { alignments, extents, indent, room, cells: Vec::new(), size: 0 })
    }

    /// The widest that an image in a cell may be, in twips.
    pub fn image_room(&self) -> usize {
        let share = self.room.usual / self.extents.len();
        share.saturating_sub(2 * columns::NORMAL.margin).max(LEAST_IMAGE_ROOM)
    }

    /// Cells come row by row, the header first. The parser makes all rows equally long.
    pub fn add_cell(&mut self, cell: Paragraph) {
        let count = self.extents.len();
        let is_header = self.cells.len() < count;
        self.extents[self.cells.len() % count].add(&cell.plain, cell.widest_image, is_header);
        self.size += cell.size() + CELL_MARKUP;
        self.cells.push(cell);
    }

    /// Its markup, and how wide the text on its page must be.
    pub fn finish(self) -> (String, usize) {
        let Fit { size, width, columns } = columns::fit(&self.extents, self.room);
        let grid: String = columns.iter().map(|width| format!(r#"<w:gridCol w:w="{width}"/>"#)).collect();
        let mut xml = String::with_capacity(self.size);
        xml += "<w:tbl>";
        xml += &format!(
            include_str!("parts/table.xml"),
            width = width,
            indent = self.indent,
            margin = size.margin,
            grid = grid
        );
        for (index, cell) in self.cells.into_iter().enumerate() {
            let (row, column) = (index / columns.len(), index % columns.len());
            if column == 0 {
                xml +=
                    if row == 0 { "<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>" } else { "<w:tr>" };
            }
            let style = format!("{}{}", if row == 0 { "TableHeading" } else { "TableText" }, size.suffix);
            let align = self.alignments[column];
            let layout = Layout { align, keep_with_next: row < KEPT_ROWS, ..Layout::styled(&style) };
            xml += &format!(r#"<w:tc><w:tcPr><w:tcW w:w="{}" w:type="dxa"/></w:tcPr>"#, columns[column]);
            xml += &cell.finish(layout);
            xml += if column + 1 == columns.len() { "</w:tc></w:tr>" } else { "</w:tc>" };
        }
        xml += "</w:tbl>";
        // Without a paragraph between them, Word joins two tables.
        xml += &Paragraph::default().finish(Layout::styled("TableGap"));
        (xml, self.indent + width)
    }
}

/// Whether `html` is a `<br>` tag, which is Markdown's only way to break a line in a cell.
pub fn is_line_break(html: &str) -> bool {
    html.trim_end_matches(['>', '/', ' ', '\t']).eq_ignore_ascii_case("<br")
}
