//! List markers. A file stores only the rules for them, so they are counted here as Word would.

use std::collections::BTreeMap;

use super::counters::{Counters, Key, LEVELS, Tally};
use super::labels::spell;
use super::styles::Styles;
use crate::read::flow::Marker;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

const MAX_PATTERN: usize = 100;
/// Schemes can stand for each other in a loop.
const MAX_LINKS: usize = 4;

#[derive(Default)]
pub struct Numbering {
    /// By their ids.
    lists: BTreeMap<u32, List>,
    /// By level, and by the scheme that has them or the list that overrides them.
    rules: BTreeMap<(Key, usize), Rule>,
    /// By list and level: where counting starts again at the first use.
    restarts: BTreeMap<(Key, usize), u32>,
}

#[derive(Clone, Copy)]
struct List {
    key: Key,
    /// Lists with the same scheme count on from each other.
    scheme: Key,
}

#[derive(Default)]
struct Rule {
    start: u32,
    format: String,
    /// `%1` stands for the number on the first level, and so on.
    pattern: String,
    /// Whether the label has all its numbers in digits, as 4.1 under Article IV.
    is_legal: bool,
    /// How many of the outermost levels make this one start again. Without a value, all above it do.
    restarted_by: Option<usize>,
}

/// How lists lead to their schemes, by the ids in the file.
#[derive(Default)]
struct Links {
    schemes: BTreeMap<u32, Key>,
    /// The key of each list, and the id of its scheme.
    lists: BTreeMap<u32, (Key, u32)>,
    /// The schemes that only stand for that of a list style.
    borrowed_styles: BTreeMap<Key, String>,
    defined_styles: BTreeMap<String, Key>,
}

impl Numbering {
    pub fn parse(source: &str, styles: &Styles) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let (mut numbering, mut links) = (Self::default(), Links::default());
        let mut key = 0;
        while let Some(definition) = xml.child(&root)? {
            key += 1;
            if let Some(id) = definition.number("abstractNumId") {
                links.schemes.insert(id, key);
            }
            numbering.parse_definition(&mut xml, &definition, key, &mut links)?;
        }
        let borrowed = links.borrowed_schemes(styles);
        for (id, (key, scheme)) in &links.lists {
            let own = links.schemes.get(scheme).copied();
            let chain = std::iter::successors(own, |scheme| borrowed.get(scheme).copied());
            if let Some(scheme) = chain.take(MAX_LINKS).last() {
                numbering.lists.insert(*id, List { key: *key, scheme });
            }
        }
        Ok(numbering)
    }

    /// Reads a scheme or a list.
    fn parse_definition(
        &mut self,
        xml: &mut Xml<'_>,
        definition: &Element<'_>,
        key: Key,
        links: &mut Links,
    ) -> Outcome<()> {
        let list = definition.number("numId");
        let mut level = 0;
        while let Some(element) = xml.descendant(definition)? {
            level = element.number("ilvl").unwrap_or(level);
            let style = || element.attribute("val").unwrap_or_default().into_owned();
            match (element.name(), element.number("val"), list) {
                ("lvl", ..) => _ = self.rules.insert((key, level), Rule::parse(xml, &element)?),
                ("startOverride", Some(start), _) => _ = self.restarts.insert((key, level), start),
                ("abstractNumId", Some(scheme), Some(list)) => _ = links.lists.insert(list, (key, scheme)),
                ("numStyleLink", ..) => _ = links.borrowed_styles.insert(key, style()),
                ("styleLink", ..) => _ = links.defined_styles.insert(style(), key),
                _ => {}
            }
        }
        Ok(())
    }

    /// Counts one more item on `level`, which is below [`LEVELS`].
    pub fn next(&self, list: u32, level: usize, counters: &mut Counters) -> Option<Marker> {
        let list = *self.lists.get(&list)?;
        let Some(rule) = self.rule(list, level) else { return Some(Marker::Bullet) };
        // Lists of nothing but bullets would crowd the others out of a bookmark.
        if (0..LEVELS).filter_map(|level| self.rule(list, level)).all(Rule::is_bullet) {
            return Some(Marker::Bullet);
        }
        let tally = self.count(list, level, counters);
        if rule.is_bullet() {
            return Some(Marker::Bullet);
        }
        let mut label = rule.pattern.clone();
        for (shown, count) in tally.iter().enumerate() {
            let placeholder = format!("%{}", shown + 1);
            if label.contains(&placeholder) {
                let format = self.rule(list, shown).map_or("", |rule| &rule.format);
                let format = if rule.is_legal && format != "decimalZero" { "decimal" } else { format };
                let number = count.unwrap_or_else(|| self.start(list, shown));
                label = label.replace(&placeholder, &spell(number, format));
            }
        }
        Some(Marker::Label(label))
    }

    fn count(&self, list: List, level: usize, counters: &mut Counters) -> Tally {
        let mut is_restarted = false;
        if self.restarts.contains_key(&(list.key, level)) {
            // A list's own tally says on which levels it has begun.
            let begun = counters.tally(list.key);
            is_restarted = begun[level].is_none();
            begun[..=level].fill(Some(0));
        }
        let tally = counters.tally(list.scheme);
        for (other, count) in tally.iter_mut().enumerate() {
            if other < level {
                // An item 1.1 without an item 1 before it uses that number up.
                count.get_or_insert_with(|| self.start(list, other));
            } else if other == level {
                let following = count.filter(|_| !is_restarted).map(|count| count.saturating_add(1));
                *count = Some(following.unwrap_or_else(|| self.start(list, level)));
            } else if self
                .rule(list, other)
                .and_then(|rule| rule.restarted_by)
                .is_none_or(|levels| level < levels)
            {
                *count = None;
            }
        }
        *tally
    }

    fn rule(&self, list: List, level: usize) -> Option<&Rule> {
        self.rules.get(&(list.key, level)).or_else(|| self.rules.get(&(list.scheme, level)))
    }

    fn start(&self, list: List, level: usize) -> u32 {
        let restart = self.restarts.get(&(list.key, level)).copied();
        restart.or_else(|| Some(self.rule(list, level)?.start)).unwrap_or(1)
    }
}

impl Rule {
    fn parse(xml: &mut Xml<'_>, level: &Element<'_>) -> Outcome<Self> {
        let mut rule = Self::default();
        while let Some(property) = xml.descendant(level)? {
            let value = property.attribute("val").unwrap_or_default();
            match property.name() {
                "start" => rule.start = value.parse().unwrap_or(1),
                "numFmt" => rule.format = value.into(),
                "lvlText" => rule.pattern = value.trim().chars().take(MAX_PATTERN).collect(),
                "isLgl" => rule.is_legal = property.flag("val", true),
                "lvlRestart" => rule.restarted_by = value.parse().ok(),
                _ => {}
            }
        }
        Ok(rule)
    }

    fn is_bullet(&self) -> bool {
        self.format == "bullet" && !self.pattern.is_empty()
    }
}

impl Links {
    /// The scheme that each borrowing one stands for.
    fn borrowed_schemes(&self, styles: &Styles) -> BTreeMap<Key, Key> {
        let of_list = |list| self.schemes.get(&self.lists.get(&list)?.1);
        let of_style = |style| self.defined_styles.get(style).or_else(|| of_list(styles.list(style)?));
        self.borrowed_styles
            .iter()
            .filter_map(|(key, style)| Some((*key, *of_style(style.as_str())?)))
            .collect()
    }
}
