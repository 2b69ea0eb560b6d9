//! PDF as Markdown. A PDF stores glyphs at positions, so words, lines and blocks are inferred.

mod annotations;
mod blocks;
mod content;
mod file;
mod font;
mod geometry;
mod headings;
mod layout;
mod marks;
mod outline;
mod page;
mod paths;
mod reader;
mod shapes;
mod state;
mod streams;
mod strings;
mod tables;
#[cfg(test)]
mod tests;
mod wrapping;

use hayro_syntax::object::Dict;
use serde::{Deserialize, Serialize};

use self::file::File;
use self::headings::Headings;
pub use self::page::SCANNED;
use self::reader::{Reader, SAMPLE};
use self::tables::Block;
use super::conversion::{Conversion, Purpose};
use super::overview;
use super::problem::{Outcome, Problem};

/// A result shows few scans, and their markers alone would take thousands of pages to fill it. This many
/// reach well past the nearest bookmark.
const MAX_SCANS: usize = 40;
const UNSURE_COLUMNS: &str = "Columns are not sure, so a table is kept as it is laid out";

#[derive(Clone, Deserialize, Serialize)]
struct Place {
    page: usize,
    /// The number of pages, if the file can be opened without loading them.
    count: Option<usize>,
    headings: Headings,
}

pub fn convert(bytes: Vec<u8>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let resumed: Option<Place> = conversion.resumed()?;
    // A later call has the same bytes as the first, which has measured them.
    if resumed.is_none() {
        streams::check_index(&bytes)?;
    }
    let file = match resumed.as_ref().and_then(|place| place.count) {
        Some(count) => File::open_lazily(bytes, count)?,
        None => File::open(bytes)?,
    };
    let mut wanted = conversion.pages(file.page_count(), "page")?;
    conversion.follow_outline(&mut wanted, || outline::entries(&file));
    let mut reader = Reader::new(&file, conversion.purpose());
    let start = match resumed {
        Some(place) => place,
        None => {
            let headings = reader.survey(&wanted)?;
            describe(&file, conversion);
            let is_long = conversion.purpose() == Purpose::Reading && wanted.len() > SAMPLE;
            Place { page: 1, count: (is_long && file.can_open_lazily()).then(|| file.page_count()), headings }
        }
    };

    let mut scans = 0;
    for number in wanted.into_iter().filter(|number| *number >= start.page) {
        conversion.bookmark(|| Place { page: number, ..start.clone() })?;
        if scans > MAX_SCANS
            && conversion.purpose() == Purpose::Reading
            && conversion.selection().section.is_none()
        {
            return Err(Problem::PageFull);
        }
        let page = reader.page(number)?;
        scans += usize::from(page.needs_a_look());
        let blocks = tables::find(&page, &start.headings);
        conversion.section(format!("page {number}"));
        conversion.output.block(&format!("<!-- Page {number} of {} -->", file.page_count()))?;
        // A search names a document that has flaws as one that it could not read whole.
        let is_unsure = conversion.purpose() == Purpose::Reading
            && blocks.iter().any(|block| matches!(block, Block::Layout(_)));
        for flaw in page.flaws().chain(is_unsure.then_some(UNSURE_COLUMNS)) {
            conversion.flaw(flaw, number);
        }
        blocks::write(&blocks, &start.headings, conversion.purpose(), &mut conversion.output)?;
    }
    Ok(())
}

/// Says what the first page of the result should know about the whole file.
fn describe(file: &File, conversion: &mut Conversion<'_>) {
    if file.is_cut_short() {
        conversion.remark("The file is damaged: its end is missing, so pages may be missing too.".into());
    }
    let form = file.catalog().get::<Dict<'_>>("AcroForm").unwrap_or_default();
    if form.contains_key("XFA") && file.catalog().get("NeedsRendering") == Some(true) {
        conversion.remark("It is an XFA form, whose own pages and values are not read.".into());
    }
    if conversion.purpose() == Purpose::Searching || !conversion.is_first_page() {
        return;
    }
    let is_whole = conversion.selection().is_whole();
    let outline = if is_whole { overview::outline(outline::entries(file)) } else { None };
    // The survey has read all of a short file, so its headings can stand in for an outline at no cost.
    if outline.is_some() || file.page_count() > SAMPLE {
        conversion.overview(outline.unwrap_or_default());
    }
}
