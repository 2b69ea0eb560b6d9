//! DOCX as Markdown: the body, then notes and comments, then page headers and footers.
//!
//! The first page converts all of it, and so learns which lists a bookmark has to keep count of. The later
//! pages read a slice of the XML from their bookmark on.

mod chunks;
mod counters;
mod fields;
mod forms;
mod labels;
mod numbering;
mod story;
mod styles;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeSet;
use std::mem::take;

use serde::{Deserialize, Serialize};

use self::chunks::Chunks;
use self::counters::{Counters, CountersState};
use self::numbering::Numbering;
use self::story::Story;
use self::styles::Styles;
use self::walk::Walker;
use super::conversion::Conversion;
use super::flow::{Blocks, BlocksState};
use super::package::{Package, Relationships};
use super::problem::{Outcome, Problem};
use super::xml::{Place, Source, Xml};

/// The stages after the body, which is stage 0.
const NOTES: [&str; 3] = ["footnotes", "endnotes", "comments"];

#[derive(Default, Deserialize, Serialize)]
struct State {
    stage: usize,
    /// Of a paragraph, table, row or note. There is none at the beginning of the document.
    place: Option<Place>,
    blocks: BlocksState,
    counters: CountersState,
}

struct Reader<'a, 'b> {
    walker: Walker<'a, 'b>,
    is_resumed: bool,
}

pub fn convert(package: &mut Package<'_>, main: &str, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let resumed = conversion.resumed::<State>()?;
    let is_resumed = resumed.is_some();
    let State { stage: first_stage, mut place, blocks, counters } = resumed.unwrap_or_default();

    let parts = package.relationships(main)?;
    let mut definitions = |kind| parts.first(kind).map(|part| package.read_definitions(part)).transpose();
    let styles = definitions("styles")?.map(|source| Styles::parse(&source)).transpose()?.unwrap_or_default();
    let numbering = definitions("numbering")?.map(|source| Numbering::parse(&source, &styles)).transpose()?;
    let counters = Counters::resume(counters)?;
    let walker = Walker::new(package, conversion.purpose(), styles, numbering.unwrap_or_default(), counters);
    let mut reader = Reader { walker, is_resumed };

    // The relationships of the main part hold the body's links, and can be long.
    reader.walker.links = parts;
    if first_stage == 0 {
        reader.walker.chunks = Chunks::read(reader.walker.package, &reader.walker.links)?;
        reader.body(main, place.take(), Blocks::new(conversion, blocks))?;
    }
    let parts = take(&mut reader.walker.links);
    for (stage, kind) in (1..).zip(NOTES).filter(|(stage, _)| *stage >= first_stage) {
        if let Some(part) = parts.first(kind) {
            reader.notes(part, place.take(), stage, conversion)?;
        }
    }
    reader.headers_and_footers(&parts, conversion)?;
    if !is_resumed && let Some(counters) = reader.walker.counters.beginning() {
        conversion.bookmark_beginning(State { counters, ..State::default() });
    }
    Ok(())
}

impl Reader<'_, '_> {
    fn body(&mut self, part: &str, from: Option<Place>, mut blocks: Blocks<'_, '_>) -> Outcome<()> {
        let source = self.source(part, from)?;
        let (mut xml, root) = source.open()?;
        let mut story = Story::Body { blocks: &mut blocks, has_bookmarks: self.is_resumed };
        self.walker.blocks(&mut xml, &root, &mut story)?;
        if !self.is_resumed && self.walker.only_saw_images() {
            return Err(Problem::Scanned);
        }
        blocks.finish()
    }

    fn notes(
        &mut self,
        part: &str,
        from: Option<Place>,
        stage: usize,
        conversion: &mut Conversion<'_>,
    ) -> Outcome<()> {
        self.walker.links = self.walker.package.relationships(part)?;
        let source = self.source(part, from)?;
        let (mut xml, root) = source.open()?;
        while let Some(note) = xml.child(&root)? {
            if self.is_resumed {
                let (place, counters) = (Some(note.place()), &self.walker.counters);
                conversion.bookmark(|| State {
                    stage,
                    place,
                    counters: counters.state(),
                    ..State::default()
                })?;
            }
            let text = self.walker.flattened(&mut xml, &note)?;
            if !text.is_empty() {
                let author = note.attribute("author").map(|author| format!("{author}: ")).unwrap_or_default();
                conversion.output.block(&format!("{}: {author}{text}", walk::note_label(&note)))?;
            }
        }
        Ok(())
    }

    fn headers_and_footers(&mut self, parts: &Relationships, conversion: &mut Conversion<'_>) -> Outcome<()> {
        let mut seen = BTreeSet::new();
        for kind in ["header", "footer"] {
            for part in parts.all(kind).collect::<BTreeSet<_>>() {
                self.walker.links = self.walker.package.relationships(part)?;
                let source = self.walker.package.read(part)?;
                let (mut xml, root) = Xml::open(&source)?;
                let text = self.walker.flattened(&mut xml, &root)?;
                // A page number alone says nothing.
                if text.contains(char::is_alphabetic) && seen.insert(text.clone()) {
                    conversion.output.block(&format!("<!-- Page {kind} -->\n{text}"))?;
                }
            }
        }
        Ok(())
    }

    /// Reads as much of `part` as this page needs.
    fn source(&mut self, part: &str, from: Option<Place>) -> Outcome<Source> {
        if self.is_resumed && from.is_none() {
            return self.walker.package.read_start(part);
        }
        self.walker.package.read_from(part, from)
    }
}
