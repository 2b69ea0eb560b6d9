//! List markers. A file stores only the rules for them, so they are counted here as Word would.

use std::collections::BTreeMap;

use crate::read::flow::{Marker, Numerals};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

pub const LEVELS: usize = 9;
const MAX_PATTERN: usize = 100;

#[derive(Default)]
pub struct Numbering {
    /// By scheme and level.
    rules: BTreeMap<(u32, usize), Rule>,
    /// The scheme of each list. Lists with the same scheme count on from each other.
    schemes: BTreeMap<u32, u32>,
    /// By list and level: where counting starts again at the first use.
    restarts: BTreeMap<(u32, usize), u32>,
    /// By scheme.
    counters: BTreeMap<u32, [Option<u32>; LEVELS]>,
}

#[derive(Default)]
struct Rule {
    start: u32,
    format: String,
    /// `%1` stands for the number on the first level, and so on.
    pattern: String,
}

impl Numbering {
    pub fn parse(source: &str) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let mut numbering = Self::default();
        while let Some(element) = xml.child(&root)? {
            if let Some(scheme) = element.number("abstractNumId") {
                numbering.parse_scheme(&mut xml, &element, scheme)?;
            } else if let Some(list) = element.number("numId") {
                numbering.parse_list(&mut xml, &element, list)?;
            }
        }
        Ok(numbering)
    }

    fn parse_scheme(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, scheme: u32) -> Outcome<()> {
        while let Some(child) = xml.child(element)? {
            let Some(level) = child.number("ilvl") else { continue };
            let mut rule = Rule::default();
            while let Some(property) = xml.descendant(&child)? {
                let value = property.attribute("val").unwrap_or_default();
                match property.name() {
                    "start" => rule.start = value.parse().unwrap_or(1),
                    "numFmt" => rule.format = value.into(),
                    "lvlText" => rule.pattern = value.trim().chars().take(MAX_PATTERN).collect(),
                    _ => {}
                }
            }
            self.rules.insert((scheme, level), rule);
        }
        Ok(())
    }

    fn parse_list(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, list: u32) -> Outcome<()> {
        let mut level = 0;
        while let Some(property) = xml.descendant(element)? {
            match (property.name(), property.number("val")) {
                ("abstractNumId", Some(scheme)) => _ = self.schemes.insert(list, scheme),
                ("lvlOverride", _) => level = property.number("ilvl").unwrap_or(0),
                ("startOverride", Some(start)) => _ = self.restarts.insert((list, level), start),
                _ => {}
            }
        }
        Ok(())
    }

    /// Counts one more item on `level`, which is below [`LEVELS`].
    pub fn next(&mut self, list: u32, level: usize) -> Option<Marker> {
        let scheme = *self.schemes.get(&list)?;
        let Some(rule) = self.rules.get(&(scheme, level)) else { return Some(Marker::Bullet) };
        let counters = self.counters.entry(scheme).or_default();
        let following = counters[level].map_or(rule.start, |count| count.saturating_add(1));
        counters[level] = Some(self.restarts.remove(&(list, level)).unwrap_or(following));
        counters[level + 1..].fill(None);
        if rule.format == "bullet" && !rule.pattern.is_empty() {
            return Some(Marker::Bullet);
        }
        let mut label = rule.pattern.clone();
        for (outer, count) in counters.iter().enumerate() {
            let placeholder = format!("%{}", outer + 1);
            if let Some(rule) = self.rules.get(&(scheme, outer)).filter(|_| label.contains(&placeholder)) {
                label = label.replace(&placeholder, &spell(count.unwrap_or(rule.start), &rule.format));
            }
        }
        Some(Marker::Label(label))
    }
}

fn spell(number: u32, format: &str) -> String {
    let numerals = match format {
        "none" => Numerals::None,
        "lowerLetter" => Numerals::LowerLetter,
        "upperLetter" => Numerals::UpperLetter,
        "lowerRoman" => Numerals::LowerRoman,
        "upperRoman" => Numerals::UpperRoman,
        _ => Numerals::Decimal,
    };
    numerals.spell(number)
}
