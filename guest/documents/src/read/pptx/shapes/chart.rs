//! The titles of a chart, and the values that it stores, as a table with a column for each series.

use std::collections::{BTreeMap, BTreeSet};

use super::text::plain_text;
use super::{Block, PIECE_COST};
use crate::read::limits::Limit;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// The days from which dates count, as days since 1970.
const DAY_ZERO: i32 = -25_569;
const DAY_ZERO_OF_1904: i32 = -24_107;
/// Whole days from March 1900, before which Office counts a leap day too many, to the year 9999.
const DATES: std::ops::RangeInclusive<i32> = 61..=2_957_000;
/// What a point takes in memory besides its text.
const POINT_COST: usize = 48;

/// By their indexes. An empty one is not stored.
type Points = BTreeMap<u32, String>;

#[derive(Default)]
struct Series {
    name: String,
    categories: Points,
    values: Points,
}

struct Reader<'a> {
    room: &'a mut Limit,
    day_zero: i32,
}

pub fn read(source: &str, room: &mut Limit) -> Outcome<Vec<Block>> {
    let (mut xml, root) = Xml::open(source)?;
    let mut reader = Reader { room, day_zero: DAY_ZERO };
    let (mut blocks, mut series) = (Vec::new(), Vec::new());
    let mut titled = "Title";
    while let Some(element) = xml.descendant(&root)? {
        match element.name() {
            "date1904" if element.flag("val", true) => reader.day_zero = DAY_ZERO_OF_1904,
            "plotArea" => titled = "Axis",
            "title" => {
                let title = plain_text(&mut xml, &element)?;
                if !title.is_empty() {
                    reader.room.spend(PIECE_COST + title.len())?;
                    blocks.push(Block::line(format!("{titled}: {title}")));
                }
            }
            "ser" => reader.series(&mut xml, &element, &mut series)?,
            "Fallback" | "extLst" => xml.skip(&element)?,
            _ => {}
        }
    }
    for alike in series.chunk_by(|one, next| one.categories == next.categories) {
        blocks.push(reader.table(alike)?);
    }
    Ok(blocks)
}

impl Reader<'_> {
    fn series(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, all: &mut Vec<Series>) -> Outcome<()> {
        let (mut series, mut sizes) = (Series::default(), Points::new());
        while let Some(part) = xml.child(element)? {
            match part.name() {
                "tx" => series.name = plain_text(xml, &part)?,
                "cat" | "xVal" => series.categories = self.points(xml, &part)?,
                "val" | "yVal" => series.values = self.points(xml, &part)?,
                "bubbleSize" => sizes = self.points(xml, &part)?,
                _ => {}
            }
        }
        for (index, size) in sizes {
            series.values.entry(index).or_default().extend([" (size ", &size, ")"]);
        }
        self.room.spend(POINT_COST + series.name.len())?;
        all.push(series);
        Ok(())
    }

    fn points(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<Points> {
        let (mut points, mut shown_as) = (Points::new(), Shown::Number);
        let mut is_numeric = false;
        while let Some(element) = xml.descendant(parent)? {
            match element.name() {
                "numCache" | "numLit" => is_numeric = true,
                "formatCode" => shown_as = Shown::by(&xml.text(&element)?),
                "pt" => {
                    let mut text = plain_text(xml, &element)?;
                    if is_numeric && let Some(shown) = self.number(&text, shown_as) {
                        text = shown;
                    }
                    // Categories can have levels. The outer ones come later, at the first point of their group.
                    let point = points.entry(element.number("idx").unwrap_or(0)).or_default();
                    self.room.spend(POINT_COST + text.len() + point.len())?;
                    *point = if point.is_empty() { text } else { format!("{text}: {point}") };
                }
                "extLst" => xml.skip(&element)?,
                _ => {}
            }
        }
        Ok(points)
    }

    fn number(&self, stored: &str, shown_as: Shown) -> Option<String> {
        if shown_as == Shown::Date
            && let Some(days) = stored.parse().ok().filter(|days| DATES.contains(days))
        {
            let (year, month, day) = datealgo::rd_to_date(self.day_zero + days);
            return Some(format!("{year}-{month:02}-{day:02}"));
        }
        let (factor, unit) = if shown_as == Shown::Percentage { (100.0, "%") } else { (1.0, "") };
        // Office shows 15 digits, and stores 4.4 as 4.4000000000000004.
        let rounded: f64 = format!("{:.14e}", stored.parse::<f64>().ok()? * factor).parse().ok()?;
        Some(format!("{rounded}{unit}"))
    }

    /// All of `series` have the same categories.
    fn table(&mut self, series: &[Series]) -> Outcome<Block> {
        let Some(Series { categories, .. }) = series.first() else { return Ok(Block::Table(Vec::new())) };
        let indexes: BTreeSet<_> =
            series.iter().flat_map(|one| one.values.keys()).chain(categories.keys()).collect();
        let names = series.iter().map(|one| one.name.clone());
        let mut rows = vec![std::iter::once(String::new()).chain(names).collect()];
        for index in indexes {
            self.room.spend(series.len().saturating_mul(PIECE_COST))?;
            let columns = std::iter::once(categories).chain(series.iter().map(|one| &one.values));
            rows.push(columns.map(|points| points.get(index).cloned().unwrap_or_default()).collect());
        }
        Ok(Block::Table(rows))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Number,
    Percentage,
    Date,
}

impl Shown {
    /// Only what is neither quoted, in brackets nor escaped in a number format says what it shows.
    fn by(format: &str) -> Self {
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            match character {
                '"' => _ = characters.find(|end| *end == '"'),
                '[' => _ = characters.find(|end| *end == ']'),
                '\\' | '_' | '*' => _ = characters.next(),
                '%' => return Self::Percentage,
                'd' | 'D' | 'y' | 'Y' => return Self::Date,
                _ => {}
            }
        }
        Self::Number
    }
}
