//! What is known of one page before it is written.

use std::iter::successors;

use hayro_syntax::object::Dict;

use super::content::{Drawing, Interpreter};
use super::file::Page;
use super::font::is_private;
use super::geometry::{Bounds, Matrix, Point};
use super::layout::{self, Line};
use super::paths::Segment;
use super::{annotations, marks};
use crate::read::conversion::Purpose;
use crate::read::limits::Limit;
use crate::read::problem::Outcome;

const MAX_PARENTS: usize = 16;
const LETTER_PAPER: Point = Point { x: 612.0, y: 792.0 };
/// A page number, a scanner's footer and the like have at most this many glyphs.
const LONGEST_STAMP: usize = 200;
/// Such text stays within this share of the page's longer side from an edge.
const MARGIN: f32 = 0.1;
/// The share of a page with a stamp that its scan covers.
const SCAN_COVER: f32 = 0.5;
/// How many shapes like letters show that text is drawn as outlines: on a bare page, and on one with a stamp.
const LEAST_OUTLINES: [usize; 2] = [5, 200];

/// The flaw of a page that has to be looked at.
pub const SCANNED: &str = "Scanned or without readable text";

pub struct PageText {
    pub lines: Vec<Line>,
    pub rules: Vec<Segment>,
    /// Of most of its text.
    pub direction: Point,
    pub has_unmapped: bool,
    pub is_damaged: bool,
    has_text: bool,
    is_unreadable: bool,
    /// Whether it has neither glyphs nor the values of fields.
    is_empty: bool,
    /// These three are only for reading, since a search misses no text for them.
    has_picture_mark: bool,
    has_unsure_box: bool,
    has_inferred: bool,
}

impl PageText {
    pub fn read(page: &Page<'_>, interpreter: &mut Interpreter, purpose: Purpose) -> Outcome<Self> {
        let mut view = Matrix::IDENTITY;
        let mut drawing = interpreter.draw_page(page, view)?;
        // A page for film or a transfer is mirrored, and its lines would be read from the last.
        if drawing.mirrored_glyphs * 2 > drawing.glyphs.list.len() {
            view = Matrix::MIRROR;
            drawing = interpreter.draw_page(page, view)?;
        }
        let work = &mut interpreter.work;
        let (annotations, markup) = annotations::of(&page.dict, view, work)?;
        drawing.glyphs.remove_overprints();
        drawing.glyphs.gather_cut_off()?;
        let is_unreadable = is_unreadable(&drawing, &page.dict, view, work)?;
        let is_text =
            |character: char| !character.is_whitespace() && character != char::REPLACEMENT_CHARACTER;
        let has_text = drawing.glyphs.text.contains(is_text) || !annotations.is_empty();
        let is_empty = !has_text && !drawing.has_unmapped;

        let added = marks::add(&mut drawing, &markup, purpose, work)?;
        let mut lines = layout::lines_of(drawing.glyphs);
        let direction = layout::main_direction(&lines);
        layout::add_annotations(&mut lines, annotations, direction, work)?;
        Ok(Self {
            lines,
            rules: drawing.paths.rules,
            direction,
            has_unmapped: drawing.has_unmapped,
            is_damaged: drawing.is_damaged,
            has_text,
            is_unreadable,
            is_empty,
            has_picture_mark: added.has_picture,
            has_unsure_box: added.has_unsure_box,
            has_inferred: drawing.has_inferred && purpose == Purpose::Reading,
        })
    }

    /// Marks do not count.
    pub fn has_text(&self) -> bool {
        self.has_text
    }

    /// Whether only its image shows what it says: it is a scan, or its text is outlines or mostly unnamed.
    pub fn needs_a_look(&self) -> bool {
        self.is_unreadable
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        let words = self.lines.iter().flatten().map(|word| size_of_val(word) + word.text.len());
        words.sum::<usize>() + size_of_val(&self.rules[..])
    }

    pub fn flaws(&self) -> impl Iterator<Item = &'static str> {
        let is_readable = !self.needs_a_look();
        let flaws = [
            (self.is_damaged, "Damaged, so text may be missing"),
            (!is_readable, SCANNED),
            (self.has_unmapped, "Characters that a font does not name are shown as \u{FFFD}"),
            (
                self.has_inferred,
                "A font's characters are inferred from their codes; check formulas with `images`",
            ),
            (self.has_picture_mark && is_readable, "Pictures are marked [image]; see them with `images`"),
            (self.has_unsure_box, "A box marked [box?] may be ticked; see it with `images`"),
            (self.is_empty && is_readable && !self.is_damaged, "No text"),
        ];
        flaws.into_iter().filter_map(|(applies, flaw)| applies.then_some(flaw))
    }
}

fn is_unreadable(drawing: &Drawing, page: &Dict<'_>, view: Matrix, work: &mut Limit) -> Outcome<bool> {
    let Drawing { glyphs, pictures, paths, .. } = drawing;
    let visible = || glyphs.list.iter().filter(|glyph| !glyphs.text_of(glyph).trim().is_empty());
    let is_unnamed = |character| character == char::REPLACEMENT_CHARACTER || is_private(character);
    let unnamed = visible().filter(|glyph| glyphs.text_of(glyph).starts_with(is_unnamed)).count();
    let [on_bare_page, with_stamp] = LEAST_OUTLINES;
    Ok(match visible().count() {
        0 => !pictures.is_empty() || paths.letters >= on_bare_page,
        count if unnamed * 2 > count => true,
        1..=LONGEST_STAMP => {
            let paper = paper(page, work)?.seen_through(view);
            let body = paper.widened(-MARGIN * paper.longer_side());
            let covered: f32 = pictures.bounds().map(|picture| picture.intersection(paper).area()).sum();
            visible().all(|glyph| !body.contains(glyph.place.centre(Point::RIGHT)))
                && (covered >= SCAN_COVER * paper.area() || paths.letters >= with_stamp)
        }
        _ => false,
    })
}

fn paper(page: &Dict<'_>, work: &mut Limit) -> Outcome<Bounds> {
    for dict in successors(Some(page.clone()), |dict| dict.get("Parent")).take(MAX_PARENTS) {
        work.spend(dict.data().len() / 8)?;
        if let Some(area) = dict.get("CropBox").or_else(|| dict.get("MediaBox")) {
            return Ok(annotations::bounds_of(area));
        }
    }
    Ok(Bounds::between(Point::default(), LETTER_PAPER))
}
