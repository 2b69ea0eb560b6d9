//! Rows of a sheet. A workbook's reader cannot pause, so the sheet is held in memory.

use std::collections::BTreeSet;

use rootbound_documents::cells::{self, Stored};
use rootbound_kit::{Code, Error, Result, excerpt};

use super::record::{Field, Form, Record, Records};
use crate::tree::Tree;

const MAX_HELD: usize = 96 << 20;
/// Small blocks grow without copying all that came before.
const BLOCK: usize = 256 << 10;

pub struct Sheet {
    blocks: Vec<Block>,
    pub found: cells::Found,
    /// The fields in which elapsed time became hours.
    pub durations: BTreeSet<usize>,
}

#[derive(Default)]
struct Block {
    text: String,
    fields: Vec<Field>,
    /// Each row's number, and the length of its text and fields.
    rows: Vec<[u32; 3]>,
}

#[derive(Default)]
pub struct Rows<'a> {
    blocks: &'a [Block],
    text: &'a str,
    fields: &'a [Field],
    rows: &'a [[u32; 3]],
    row_before: u32,
}

impl Sheet {
    pub fn load(tree: &dyn Tree, path: &str, part: Option<&str>) -> Result<Self> {
        let (mut blocks, mut block, mut record) = (Vec::new(), Block::default(), Record::default());
        let mut durations = BTreeSet::new();
        let found = cells::read(tree, path, part, &mut |row, cells| {
            record.clear(row);
            for cell in cells {
                let field = cell.column as usize - 1;
                match &cell.stored {
                    Stored::Number => record.set(field, &cell.text, Form::Number),
                    Stored::Code(code) => record.set(field, code, Form::Text),
                    Stored::Formula => record.set(field, &cell.text, Form::Formula),
                    Stored::Other => record.set(field, &cell.text, Form::Text),
                    Stored::Duration => match hours(&cell.text) {
                        Some(hours) => {
                            durations.insert(field);
                            record.set(field, &hours.to_string(), Form::Number);
                        }
                        None => record.set(field, &cell.text, Form::Text),
                    },
                }
            }
            block.text += &record.text;
            block.fields.extend(&record.fields);
            block.rows.push([row, record.text.len() as u32, record.fields.len() as u32]);
            if block.size() >= BLOCK {
                let full = std::mem::take(&mut block);
                let total = full.size() + blocks.last().map_or(0, |(_, total)| *total);
                blocks.push((full.shrunk(), total));
                if total > MAX_HELD {
                    let message = format!("{} has over 96 MiB of cells. Ask for it as CSV.", excerpt(path));
                    return Err(Error::new(Code::TOO_LARGE, message));
                }
            }
            Ok(())
        })?;
        Ok(Self {
            blocks: blocks.into_iter().map(|(block, _)| block).chain([block]).collect(),
            found,
            durations,
        })
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows { blocks: &self.blocks, ..Rows::default() }
    }
}

/// Takes a duration such as `-36:00:00.5`.
fn hours(clock: &str) -> Option<f64> {
    let mut parts = clock.trim_start_matches('-').split(':');
    let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Some(if clock.starts_with('-') { -seconds } else { seconds } / 3600.0)
}

impl Block {
    fn size(&self) -> usize {
        self.text.len() + size_of_val(&*self.fields) + size_of_val(&*self.rows)
    }

    fn shrunk(mut self) -> Self {
        self.text.shrink_to_fit();
        self.fields.shrink_to_fit();
        self
    }
}

impl Records for Rows<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.rows.is_empty() {
            let Some(block) = self.blocks.split_off_first() else { return Ok(false) };
            (self.text, self.fields, self.rows) = (&block.text, &block.fields, &block.rows);
        }
        let [row, text, fields] = self.rows[0];
        // One blank row stands for a gap, which sets a footer apart.
        if row.saturating_sub(self.row_before) > 1 {
            self.row_before = row - 1;
            record.clear(self.row_before);
            return Ok(true);
        }
        let (text, fields) = (self.text.split_at(text as usize), self.fields.split_at(fields as usize));
        record.clear(row);
        record.text += text.0;
        record.fields.extend(fields.0);
        (self.text, self.fields, self.rows, self.row_before) = (text.1, fields.1, &self.rows[1..], row);
        Ok(true)
    }
}
