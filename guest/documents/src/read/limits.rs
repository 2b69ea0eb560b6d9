//! How much reading a document may take. Together these fit an instance of 256 MiB.

use super::problem::{Outcome, Problem};

pub const FILE: usize = 50 << 20;
/// The Markdown made from one document.
pub const TEXT: Limit = Limit { most: 16 << 20, what: "its text is over 16 MiB" };

pub const ARCHIVE: Limit = Limit { most: 100 << 20, what: "it expands to over 100 MiB" };
/// Sheets are never held whole, so they may take far more than [`ARCHIVE`].
pub const STREAMED: Limit = Limit { most: 1 << 30, what: "it expands to over 1 GiB" };
/// What is held of a sheet at one time.
pub const ROW: Limit = Limit { most: 16 << 20, what: "one row in it is over 16 MiB" };
/// The text of all cells that one call passes, shown or not.
pub const CELL_TEXT: Limit = Limit { most: 256 << 20, what: "its cells hold over 256 MiB of text" };
/// They take many times their size once they are parsed.
pub const NUMBER_FORMATS: Limit = Limit { most: 1 << 20, what: "its number formats take over 1 MiB" };
pub const ARCHIVE_ENTRIES: Limit = Limit { most: 10_000, what: "it has over 10,000 parts" };
/// A part that is held as a table of definitions, which takes several times its size.
pub const DEFINITIONS: Limit = Limit { most: 8 << 20, what: "its styles, lists or links take over 8 MiB" };
/// It is held twice while it is decoded.
pub const UTF_16_PART: Limit = Limit { most: 32 << 20, what: "a part of it in UTF-16 is over 32 MiB" };
/// It is held twice too.
pub const CHAPTER: Limit = Limit { most: 32 << 20, what: "a chapter of it is over 32 MiB" };
pub const ODP_SLIDES: Limit = Limit { most: 10_000, what: "it has over 10,000 slides" };
/// What is kept of one part of a report's template.
pub const TEMPLATE_PART: Limit =
    Limit { most: 4 << 20, what: "its styles, lists or a header take over 4 MiB" };
pub const TEMPLATE_IMAGE: Limit = Limit { most: 10 << 20, what: "an image in it is over 10 MiB" };
pub const TEMPLATE_PAGE: Limit = Limit { most: 2 << 10, what: "its page set-up takes over 2 KiB" };
pub const XML_DEPTH: Limit = Limit { most: 200, what: "its XML is nested over 200 deep" };
pub const JSON_DEPTH: Limit = Limit { most: 200, what: "its JSON is nested over 200 deep" };
pub const XML_TOKEN: Limit = Limit { most: 4 << 20, what: "one tag or text in it is over 4 MiB" };
/// It is copied once for each level of its nesting.
pub const EQUATION: Limit = Limit { most: 1 << 20, what: "one equation in it is over 1 MiB" };
pub const STRINGS: Limit = Limit { most: 4_000_000, what: "it has over 4,000,000 different strings" };
/// The cells of a sheet that has to be sorted.
pub const CELLS: Limit = Limit { most: 2_000_000, what: "it has over 2,000,000 cells" };
pub const AUTHORS: Limit = Limit { most: 100_000, what: "its comments have over 100,000 authors" };
pub const SHEETS: Limit = Limit { most: 2_000, what: "it has over 2,000 sheets" };

/// The streams that are held at one time: those of a page, or those that store objects.
pub const PDF_HELD: Limit = Limit { most: 32 << 20, what: "a page or its index expands to over 32 MiB" };
/// All streams, each time that they are used.
pub const PDF_WORK: Limit = Limit { most: 128 << 20, what: "its pages expand to over 128 MiB" };
pub const PDF_FONTS: Limit = Limit { most: 16 << 20, what: "its font tables take over 16 MiB" };
pub const PDF_GLYPHS: Limit = Limit { most: 400_000, what: "a page of it has over 400,000 characters" };

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    /// Completes "… is too large: ".
    pub what: &'static str,
}

impl Limit {
    pub fn check(self, amount: usize) -> Outcome<()> {
        if amount > self.most { Err(Problem::TooLarge(self.what)) } else { Ok(()) }
    }

    /// Counts `amount` against what is left of this limit.
    pub fn spend(&mut self, amount: usize) -> Outcome<()> {
        self.check(amount)?;
        self.most -= amount;
        Ok(())
    }
}
