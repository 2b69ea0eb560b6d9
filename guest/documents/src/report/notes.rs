//! Matches the references to footnotes with their definitions, across all sections.

use std::collections::{BTreeMap, BTreeSet};

use pulldown_cmark::{Event, Tag, TagEnd};
use rootbound_kit::{Code, Error, Result, excerpt};

use super::syntax::Source;

/// Word is not made for more.
const MAX_NOTES: usize = 32_767;
const MOST_LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub section: usize,
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub struct Note {
    /// From 1, in the order of the first references.
    pub number: usize,
    pub first_reference: Position,
}

#[derive(Default)]
pub struct Notes {
    /// The definitions of each [`folded`] label, in order.
    definitions: BTreeMap<String, Vec<Position>>,
    /// Each label and section where that section both defines the label and refers to it.
    self_contained: BTreeSet<(String, usize)>,
    /// The definitions that the main text refers to. Word has no footnotes on footnotes.
    notes: BTreeMap<Position, Note>,
}

impl Notes {
    pub fn find(sections: &[&str]) -> Result<Self> {
        let mut found = Self::default();
        let sections = sections.iter().enumerate().filter(|(_, markdown)| markdown.contains("[^"));
        let mut count = 0;
        for (section, markdown) in sections.clone() {
            count += found.add_definitions(section, markdown);
            if count > MAX_NOTES {
                let message = format!("a report holds at most {MAX_NOTES} footnotes. Split it into several.");
                return Err(Error::new(Code::TOO_LARGE, message));
            }
        }
        for (section, markdown) in sections {
            found.add_references(section, markdown);
        }
        Ok(found)
    }

    /// Returns how many there are.
    fn add_definitions(&mut self, section: usize, markdown: &str) -> usize {
        let mut count = 0;
        for (event, offset) in Source::new(markdown, |_| false).events() {
            match event {
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    self.definitions.entry(folded(&label)).or_default().push(Position { section, offset });
                    count += 1;
                }
                Event::FootnoteReference(label) => _ = self.self_contained.insert((folded(&label), section)),
                _ => {}
            }
        }
        count
    }

    fn add_references(&mut self, section: usize, markdown: &str) {
        let mut open_definitions = 0_usize;
        for (event, offset) in self.source(markdown).events() {
            match event {
                Event::Start(Tag::FootnoteDefinition(_)) => open_definitions += 1,
                Event::End(TagEnd::FootnoteDefinition) => open_definitions -= 1,
                Event::FootnoteReference(label) if open_definitions == 0 => {
                    let first_reference = Position { section, offset };
                    if let Some(definition) = self.definition(&label, first_reference) {
                        let number = self.notes.len() + 1;
                        self.notes.entry(definition).or_insert(Note { number, first_reference });
                    }
                }
                _ => {}
            }
        }
    }

    /// A section's Markdown, in which the labels of all sections are known.
    pub fn source(&self, markdown: &str) -> Source {
        Source::new(markdown, |label| self.definitions.contains_key(&folded(label)))
    }

    pub fn defined_at(&self, definition: Position) -> Option<Note> {
        self.notes.get(&definition).copied()
    }

    pub fn referred_to(&self, label: &str, reference: Position) -> Option<Note> {
        self.defined_at(self.definition(label, reference)?)
    }

    /// Sections that are written one by one often each count from `[^1]`, so a label can have many definitions.
    /// One in the same section comes first, then the next unless its section has its own use for it.
    fn definition(&self, label: &str, reference: Position) -> Option<Position> {
        let label = folded(label);
        let all = self.definitions.get(&label)?;
        let (earlier, later) = all.split_at(all.partition_point(|definition| *definition < reference));
        let (previous, next) = (earlier.last().copied(), later.first().copied());
        let own = [next, previous].into_iter().flatten().find(|found| found.section == reference.section);
        let spare = next.filter(|next| !self.self_contained.contains(&(label, next.section)));
        own.or(spare).or(previous).or(next)
    }

    /// Lists the definitions that stay in the text.
    pub fn remark(&self) -> Option<String> {
        let is_unused = |definition| !self.notes.contains_key(definition);
        let unused = self.definitions.iter().filter(|(_, definitions)| definitions.iter().any(is_unused));
        let mut labels = unused.map(|(label, _)| excerpt(&format!("[^{label}]")));
        let mut list: Vec<_> = labels.by_ref().take(MOST_LISTED).collect();
        list.extend(labels.next().map(|_| "and more".into()));
        let start = "Notes that the main text does not refer to stay where they are written";
        (!list.is_empty()).then(|| format!("{start}: {}.", list.join(", ")))
    }
}

/// Labels match whatever their case and spacing.
fn folded(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
