//! The bullets and numbers of paragraphs.

use crate::read::flow::{Marker, Numerals};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

pub const LEVELS: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bullet {
    None,
    Symbol,
    Number(Sequence),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Sequence {
    numerals: Numerals,
    punctuation: Punctuation,
    start: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Punctuation {
    None,
    Period,
    Parenthesis,
    Parentheses,
}

/// The bullet of each level. One without a value is inherited.
#[derive(Clone, Copy, Default)]
pub struct ListStyle([Option<Bullet>; LEVELS]);

/// On each level, the sequence that is under way and its last number.
#[derive(Default)]
pub struct Counter([Option<(Sequence, u32)>; LEVELS]);

impl Bullet {
    /// Reads the properties of a paragraph or of a level.
    pub fn parse(xml: &mut Xml<'_>, properties: &Element<'_>) -> Outcome<Option<Self>> {
        let mut bullet = None;
        while let Some(property) = xml.child(properties)? {
            match property.name() {
                "buNone" => bullet = Some(Self::None),
                "buChar" | "buBlip" => bullet = Some(Self::Symbol),
                "buAutoNum" => bullet = Some(Self::Number(Sequence::of(&property))),
                _ => {}
            }
        }
        Ok(bullet)
    }
}

impl Sequence {
    /// The type is a name such as `alphaLcParenR`.
    fn of(element: &Element<'_>) -> Self {
        let name = element.attribute("type").unwrap_or_default();
        let numerals = [
            ("alphaLc", Numerals::LowerLetter),
            ("alphaUc", Numerals::UpperLetter),
            ("romanLc", Numerals::LowerRoman),
            ("romanUc", Numerals::UpperRoman),
        ];
        let punctuation = [
            ("Plain", Punctuation::None),
            ("ParenR", Punctuation::Parenthesis),
            ("ParenBoth", Punctuation::Parentheses),
        ];
        let numerals = numerals.into_iter().find(|(start, _)| name.starts_with(start));
        let punctuation = punctuation.into_iter().find(|(end, _)| name.ends_with(end));
        Self {
            numerals: numerals.map_or(Numerals::Decimal, |(_, numerals)| numerals),
            punctuation: punctuation.map_or(Punctuation::Period, |(_, punctuation)| punctuation),
            start: element.number("startAt").unwrap_or(1),
        }
    }

    fn label(self, number: u32) -> String {
        let number = self.numerals.spell(number);
        match self.punctuation {
            Punctuation::None => number,
            Punctuation::Period => format!("{number}."),
            Punctuation::Parenthesis => format!("{number})"),
            Punctuation::Parentheses => format!("({number})"),
        }
    }
}

impl ListStyle {
    /// Reads an element that holds `lvl1pPr` and the like.
    pub fn parse(xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<Self> {
        let level =
            |name: &str| name.strip_prefix("lvl")?.strip_suffix("pPr")?.parse::<usize>().ok()?.checked_sub(1);
        let mut style = Self::default();
        while let Some(properties) = xml.child(element)? {
            if let Some(bullet) = level(properties.name()).and_then(|level| style.0.get_mut(level)) {
                *bullet = Bullet::parse(xml, &properties)?;
            }
        }
        Ok(style)
    }

    pub fn or(self, base: Self) -> Self {
        Self(std::array::from_fn(|level| self.0[level].or(base.0[level])))
    }

    /// `level` is below [`LEVELS`].
    pub fn bullet(&self, level: usize) -> Bullet {
        self.0[level].unwrap_or(Bullet::None)
    }
}

impl Counter {
    /// Counts a paragraph on `level`, which is below [`LEVELS`]. Any other bullet there ends a sequence.
    pub fn next(&mut self, bullet: Bullet, level: usize) -> Option<Marker> {
        let previous = self.0[level];
        self.0[level..].fill(None);
        let sequence = match bullet {
            Bullet::None => return None,
            Bullet::Symbol => return Some(Marker::Bullet),
            Bullet::Number(sequence) => sequence,
        };
        let number = match previous {
            Some((under_way, last)) if under_way == sequence => last.saturating_add(1),
            _ => sequence.start.into(),
        };
        self.0[level] = Some((sequence, number));
        Some(Marker::Label(sequence.label(number)))
    }
}
