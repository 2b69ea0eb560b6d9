//! PPTX as Markdown: each slide with its title, its shapes from back to front, its notes and its comments.

mod bullets;
mod comments;
mod layouts;
mod shapes;
#[cfg(test)]
mod tests;

use self::comments::Authors;
use self::layouts::{Layout, Layouts};
pub use self::shapes::{Block, read_chart};
use self::shapes::{Content, Kind, Walker};
use super::conversion::Conversion;
use super::flow::{Blocks, BlocksState};
use super::limits::{self, Limit};
use super::package::{MISSING, Package, Relationships};
use super::problem::{Outcome, Problem};
use super::xml::Xml;

struct Reader<'a, 'b, 'c> {
    package: &'a mut Package<'b>,
    conversion: &'a mut Conversion<'c>,
    layouts: Layouts,
    authors: Authors,
    /// Text is held in shapes before it is written, so it counts when it is read.
    room: Limit,
}

pub fn convert(package: &mut Package<'_>, main: &str, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let parts = package.relationships(main)?;
    let slides = slide_ids(&package.read_definitions(main)?)?;
    let numbers = conversion.pages(slides.len(), "slide")?;
    // The state is how many of the selected slides are done.
    let done = conversion.resumed::<usize>()?.unwrap_or(0);
    if done > numbers.len() {
        return Err(Problem::BadCursor);
    }
    let authors = Authors::read(package, &parts)?;
    let mut reader = Reader { package, conversion, layouts: Layouts::default(), authors, room: limits::TEXT };
    for (done, number) in numbers.into_iter().enumerate().skip(done) {
        reader.conversion.bookmark(|| done)?;
        reader.conversion.section(format!("slide {number}"));
        reader.conversion.output.block(&format!("<!-- Slide {number} of {} -->", slides.len()))?;
        reader.slide(parts.target(&slides[number - 1]).ok_or(MISSING)?)?;
    }
    Ok(())
}

/// The ids of the relationships to the slides, in the order in which they are shown.
fn slide_ids(presentation: &str) -> Outcome<Vec<String>> {
    let (mut xml, root) = Xml::open(presentation)?;
    let mut ids = Vec::new();
    while let Some(list) = xml.child(&root)? {
        while list.name() == "sldIdLst"
            && let Some(slide) = xml.child(&list)?
        {
            ids.push(slide.prefixed_attribute("id").unwrap_or_default().into());
            limits::ARCHIVE_ENTRIES.check(ids.len())?;
        }
    }
    Ok(ids)
}

impl Reader<'_, '_, '_> {
    fn slide(&mut self, part: &str) -> Outcome<()> {
        let links = self.package.relationships(part)?;
        let layout = self.layouts.get(self.package, links.first("slideLayout"))?;
        let content = self.walk(part, &links, &layout, Kind::Slide)?;
        if content.is_hidden {
            self.conversion.output.line("<!-- Hidden slide -->")?;
        }
        if !content.title.is_empty() {
            self.conversion.output.heading(1, &content.title)?;
        }
        self.write(content.blocks)?;

        if let Some(part) = links.first("notesSlide") {
            let links = self.package.relationships(part)?;
            let notes = self.walk(part, &links, &Layout::default(), Kind::Notes)?;
            if !notes.blocks.is_empty() {
                self.conversion.output.block("<!-- Speaker notes -->")?;
                self.write(notes.blocks)?;
            }
        }
        for part in links.all("comments") {
            comments::write(&self.package.read(part)?, &self.authors, &mut self.conversion.output)?;
        }
        Ok(())
    }

    fn walk(&mut self, part: &str, links: &Relationships, layout: &Layout, kind: Kind) -> Outcome<Content> {
        let source = self.package.read(part)?;
        let purpose = self.conversion.purpose();
        Walker { package: self.package, links, layout, kind, purpose, room: &mut self.room }.read(&source)
    }

    fn write(&mut self, blocks: Vec<Block>) -> Outcome<()> {
        for block in blocks {
            // A list ends with its shape.
            let mut sink = Blocks::new(self.conversion, BlocksState::default());
            block.write(&mut sink)?;
            sink.finish()?;
        }
        Ok(())
    }
}
