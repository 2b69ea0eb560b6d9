//! How each level of a list labels its items.

use crate::read::flow::{Marker, Numerals};
use crate::read::limits::Limit;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Deeper lists are labelled as the last of these.
pub const LEVELS: usize = 10;
/// A label is made for each item, even an empty one, so its pattern is cut to this many bytes.
const MAX_PATTERN: usize = 256;
/// What a level takes in memory besides its pattern.
const LEVEL_COST: usize = 32;

pub struct ListStyle {
    /// The levels that are not here have bullets.
    numbered: Vec<Level>,
}

struct Level {
    /// The outermost is 0.
    depth: usize,
    numerals: Numerals,
    /// Whether aa is followed by bb, and not by ab.
    repeats_letters: bool,
    start: u32,
    /// Such as `(%1%.%2%)`, where `%1%` stands for the outermost number.
    pattern: String,
}

impl ListStyle {
    pub fn parse(xml: &mut Xml<'_>, style: &Element<'_>, room: &mut Limit) -> Outcome<Self> {
        let mut numbered = Vec::new();
        while let Some(element) = xml.child(style)? {
            let is_numbered = matches!(element.name(), "list-level-style-number" | "outline-level-style");
            if is_numbered && numbered.len() < LEVELS {
                let level = Level::parse(&element);
                room.spend(LEVEL_COST + level.pattern.len())?;
                numbered.push(level);
            }
        }
        Ok(Self { numbered })
    }

    pub fn has_numbers(&self) -> bool {
        self.numbered.iter().any(|level| level.numerals != Numerals::None)
    }

    /// Counts an item at `depth`, and labels it. `counts` has the number that each level has reached.
    pub fn next(&self, counts: &mut Vec<u32>, depth: usize, restart: Option<u32>) -> Marker {
        let following = counts.get(depth).map(|count| count.saturating_add(1));
        counts.truncate(depth);
        while counts.len() < depth {
            counts.push(self.start(counts.len()));
        }
        counts.push(restart.or(following).unwrap_or(self.start(depth)));
        self.level(depth).map_or(Marker::Bullet, |level| Marker::Label(self.label(level, counts)))
    }

    pub fn start(&self, depth: usize) -> u32 {
        self.level(depth).map_or(1, |level| level.start)
    }

    fn level(&self, depth: usize) -> Option<&Level> {
        self.numbered.iter().find(|level| level.depth == depth)
    }

    fn label(&self, level: &Level, counts: &[u32]) -> String {
        let mut label = level.pattern.clone();
        for (depth, count) in counts.iter().enumerate() {
            let number = self.level(depth).map(|level| level.spell(*count)).unwrap_or_default();
            let placeholder = placeholder(depth);
            if number.is_empty() && depth < level.depth {
                // An outer level without a number loses its dot too.
                label = label.replace(&format!("{placeholder}."), "");
            }
            label = label.replace(&placeholder, &number);
        }
        label.trim().into()
    }
}

impl Level {
    fn parse(element: &Element<'_>) -> Self {
        let text = |name| element.attribute(name).unwrap_or_default();
        let depth = depth_in(element, "level");
        let mut pattern = text("num-list-format").into_owned();
        if pattern.is_empty() {
            let outer_levels = depth_in(element, "display-levels");
            let numbers: Vec<_> = (depth.saturating_sub(outer_levels)..=depth).map(placeholder).collect();
            pattern = format!("{}{}{}", text("num-prefix"), numbers.join("."), text("num-suffix"));
        }
        let numerals = Numerals::starting_with(&text("num-format"));
        if numerals == Numerals::None {
            pattern = format!("{}{}", text("num-prefix"), text("num-suffix"));
        }
        Self {
            depth,
            numerals,
            repeats_letters: element.flag("num-letter-sync", false),
            start: element.number("start-value").unwrap_or(1),
            pattern: pattern[..pattern.floor_char_boundary(MAX_PATTERN)].into(),
        }
    }

    fn spell(&self, number: u32) -> String {
        if self.repeats_letters {
            self.numerals.spell(number)
        } else {
            self.numerals.spell_with_carry(number)
        }
    }
}

/// Reads an attribute that counts levels from 1, and counts from 0.
pub fn depth_in(element: &Element<'_>, attribute: &str) -> usize {
    element.number(attribute).unwrap_or(1_usize).clamp(1, LEVELS) - 1
}

fn placeholder(depth: usize) -> String {
    format!("%{}%", depth + 1)
}
