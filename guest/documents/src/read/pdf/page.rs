//! What is known of one page before it is written.

use super::annotations;
use super::content::{Drawing, Interpreter};
use super::file::Page;
use super::geometry::Point;
use super::layout::{self, Line};
use super::paths::Segment;
use crate::read::problem::Outcome;

pub struct PageText {
    pub lines: Vec<Line>,
    pub rules: Vec<Segment>,
    /// Of most of its text.
    pub direction: Point,
    pub has_image: bool,
    pub has_unmapped: bool,
    pub is_damaged: bool,
}

impl PageText {
    pub fn read(page: &Page<'_>, interpreter: &mut Interpreter) -> Outcome<Self> {
        let Drawing { glyphs, paths, has_image, has_unmapped, is_damaged } = interpreter.draw_page(page)?;
        let mut lines = layout::lines_of(glyphs);
        let direction = layout::main_direction(&lines);
        let annotations = annotations::of(&page.dict, &mut interpreter.work)?;
        layout::add_annotations(&mut lines, annotations, direction, &mut interpreter.work)?;
        Ok(Self { lines, rules: paths.into_rules(), direction, has_image, has_unmapped, is_damaged })
    }

    pub fn has_text(&self) -> bool {
        let is_text =
            |character: char| !character.is_whitespace() && character != char::REPLACEMENT_CHARACTER;
        self.lines.iter().flatten().any(|word| word.text.contains(is_text))
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        let words = self.lines.iter().flatten().map(|word| size_of_val(word) + word.text.len());
        words.sum::<usize>() + size_of_val(&self.rules[..])
    }

    pub fn flaws(&self) -> impl Iterator<Item = &'static str> {
        let is_bare = self.lines.iter().flatten().all(|word| word.is_added);
        let flaws = [
            (self.is_damaged, "Damaged, so text may be missing"),
            (self.has_image && is_bare, "Scanned, with no text"),
            (self.has_unmapped, "Characters that a font does not name are shown as \u{FFFD}"),
            (self.lines.is_empty() && !self.has_image && !self.is_damaged, "No text"),
        ];
        flaws.into_iter().filter_map(|(applies, flaw)| applies.then_some(flaw))
    }
}
