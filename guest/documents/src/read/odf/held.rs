//! Blocks that are written later than they are read, such as a footnote in the middle of a sentence.

use crate::read::flow::{Marker, Paragraph, Role, Sink};
use crate::read::problem::Outcome;

/// What a paragraph takes in memory besides its text.
pub const HELD_COST: usize = 64;

#[derive(Default)]
pub struct Held(Vec<Block>);

enum Block {
    Paragraph(Paragraph),
    Table(Vec<Vec<String>>),
}

impl Held {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text of its paragraphs as one line.
    pub fn take_words(&mut self) -> String {
        let mut words = String::new();
        self.0.retain(|block| {
            let Block::Paragraph(paragraph) = block else { return true };
            words.extend([paragraph.text.trim(), " "]);
            false
        });
        words
    }

    /// With a `list_depth`, plain paragraphs continue the item at that depth.
    pub fn write(self, list_depth: Option<usize>, sink: &mut dyn Sink) -> Outcome<()> {
        for block in self.0 {
            match block {
                Block::Paragraph(mut paragraph) => {
                    if let (Some(depth), None) = (list_depth, &paragraph.marker) {
                        paragraph.marker = Some(Marker::Label(String::new()));
                        paragraph.level = depth;
                    }
                    sink.paragraph(paragraph)?;
                }
                Block::Table(rows) => sink.table(&rows)?,
            }
        }
        Ok(())
    }
}

impl Sink for Held {
    fn paragraph(&mut self, paragraph: Paragraph) -> Outcome<()> {
        if !paragraph.text.trim().is_empty() {
            self.0.push(Block::Paragraph(paragraph));
        }
        Ok(())
    }

    fn table(&mut self, rows: &[Vec<String>]) -> Outcome<()> {
        if !rows.is_empty() {
            self.0.push(Block::Table(rows.into()));
        }
        Ok(())
    }
}

pub fn plain(text: String) -> Paragraph {
    Paragraph { text, role: Role::Text, marker: None, level: 0 }
}
