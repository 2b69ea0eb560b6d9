//! ODP as Markdown: for each slide its title, its shapes from back to front, then comments and notes.

use serde::{Deserialize, Serialize};

use super::CONTENT;
use super::held::Held;
use super::numbering::Numbering;
use super::styles::{Family, Styles};
use super::walk::{Scope, Walker};
use crate::read::conversion::Conversion;
use crate::read::flow::{Blocks, BlocksState};
use crate::read::limits;
use crate::read::package::Package;
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Place, Source, Xml};

const HELD: Scope = Scope { is_hidden: false, is_held: true };

#[derive(Deserialize, Serialize)]
struct State {
    place: Place,
    /// The number of the slide at `place`.
    number: usize,
    count: usize,
    comments: u32,
}

#[derive(Default)]
struct Slide {
    title: Held,
    shapes: Held,
    comments: Held,
    notes: Held,
}

pub fn convert(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let state: Option<State> = conversion.resumed()?;
    let styles = Styles::of_content(package)?;
    let source = package.read_from(CONTENT, state.as_ref().map(|state| state.place))?;
    let mut walker = Walker::new(package, &styles, conversion.purpose());
    let (first, count) = match state {
        Some(state) if state.count > limits::ODP_SLIDES.most => return Err(Problem::BadCursor),
        Some(state) => {
            walker.comments = state.comments;
            (state.number, state.count)
        }
        None => (1, count_slides(&source)?),
    };
    let selected = conversion.pages(count, "slide")?;
    let (mut xml, root) = source.open()?;
    for number in first..=selected.last().copied().unwrap_or(0) {
        let page = next_slide(&mut xml, &root)?.ok_or(Problem::BadCursor)?;
        if selected.binary_search(&number).is_err() {
            xml.skip(&page)?;
            continue;
        }
        conversion.bookmark(|| State { place: page.place(), number, count, comments: walker.comments })?;
        conversion.section(format!("slide {number}"));
        conversion.output.block(&format!("<!-- Slide {number} of {count} -->"))?;
        if styles.properties(Family::Slide, &page).hidden == Some(true) {
            conversion.output.line("<!-- Hidden slide -->")?;
        }
        Slide::read(&mut walker, &mut xml, &page)?.write(conversion)?;
    }
    Ok(())
}

fn count_slides(source: &Source) -> Outcome<usize> {
    let (mut xml, root) = source.open()?;
    let mut count = 0;
    while let Some(page) = next_slide(&mut xml, &root)? {
        count += 1;
        limits::ODP_SLIDES.check(count)?;
        xml.skip(&page)?;
    }
    Ok(count)
}

fn next_slide<'a>(xml: &mut Xml<'a>, root: &Element<'_>) -> Outcome<Option<Element<'a>>> {
    loop {
        match xml.descendant(root)? {
            Some(element) if element.name() != "page" => {}
            found => return Ok(found),
        }
    }
}

impl Slide {
    fn read(walker: &mut Walker<'_, '_>, xml: &mut Xml<'_>, page: &Element<'_>) -> Outcome<Self> {
        let mut slide = Self::default();
        while let Some(shape) = xml.child(page)? {
            // No list goes on from one shape to the next.
            walker.numbering = Numbering::default();
            match (shape.name(), shape.attribute("class").as_deref()) {
                ("annotation", _) => _ = walker.comment(xml, &shape, &mut slide.comments)?,
                ("notes", _) => {
                    while let Some(shape) = xml.child(&shape)? {
                        // The others repeat on every printed page.
                        if shape.attribute("class").is_none_or(|class| class == "notes") {
                            walker.block(xml, &shape, HELD, &mut slide.notes)?;
                        }
                    }
                }
                (_, Some("page-number")) => {}
                (_, Some("title")) if slide.title.is_empty() => {
                    walker.block(xml, &shape, HELD, &mut slide.title)?;
                }
                _ => walker.block(xml, &shape, HELD, &mut slide.shapes)?,
            }
        }
        Ok(slide)
    }

    fn write(mut self, conversion: &mut Conversion<'_>) -> Outcome<()> {
        if !self.title.is_empty() {
            conversion.output.heading(1, &self.title.take_words().replace("**", ""))?;
        }
        for held in [self.title, self.shapes, self.comments] {
            write_blocks(held, conversion)?;
        }
        if !self.notes.is_empty() {
            conversion.output.block("<!-- Speaker notes -->")?;
        }
        write_blocks(self.notes, conversion)
    }
}

fn write_blocks(held: Held, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let mut blocks = Blocks::new(conversion, BlocksState::default());
    held.write(None, &mut blocks)?;
    blocks.finish()
}
