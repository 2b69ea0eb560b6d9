//! The size and margins of the pages. Lengths are in twips: twentieths of a point.

use rootbound_kit::{Error, Result, excerpt};

pub const INCH: usize = 1440;
/// Word takes no longer side.
pub const MAX_SIDE: usize = 22 * INCH;
/// A wide table may narrow the side margins to this.
const NARROW_MARGIN: i16 = 720;
const LEAST_TEXT_SIDE: usize = 2 * INCH;
/// What the tallest image leaves free for a heading above it.
const HEADING_ROOM: usize = 1558;

const A4: Size = Size { width: 11_906, height: 16_838 };
const PAPERS: [(&str, Size); 8] = [
    ("A3", Size { width: 16_838, height: 23_811 }),
    ("A4", A4),
    ("A5", Size { width: 8391, height: 11_906 }),
    ("B5", Size { width: 9978, height: 14_173 }),
    ("Letter", Size { width: 12_240, height: 15_840 }),
    ("Legal", Size { width: 12_240, height: 20_160 }),
    ("Tabloid", Size { width: 15_840, height: 24_480 }),
    ("Executive", Size { width: 10_440, height: 15_120 }),
];

#[derive(Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

/// A negative top or bottom margin is one that a tall header or footer does not widen.
pub struct Margins {
    pub top: i16,
    pub right: i16,
    pub bottom: i16,
    pub left: i16,
    pub header: i16,
    pub footer: i16,
    pub gutter: i16,
}

/// The width of the text on each kind of page, from the narrowest to the widest.
#[derive(Clone, Copy)]
pub struct Room {
    pub usual: usize,
    pub turned: usize,
    pub narrow_margins: usize,
    pub longest: usize,
}

#[derive(Default)]
pub struct PageSetup {
    pub size: Size,
    pub margins: Margins,
    pub has_title_page: bool,
    pub first_number: Option<u16>,
    /// This and the following are markup from a template, or empty.
    pub number_format: String,
    pub borders: String,
    pub grid: String,
}

impl Default for Size {
    fn default() -> Self {
        A4
    }
}

impl Default for Margins {
    fn default() -> Self {
        Self { top: 1440, right: 1440, bottom: 1440, left: 1440, header: 708, footer: 708, gutter: 0 }
    }
}

impl Size {
    pub fn of_paper(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let bare = lower
            .trim()
            .trim_start_matches("us")
            .trim_start_matches("din")
            .trim_start_matches([' ', '-', '_']);
        let found = PAPERS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(bare));
        found.map(|(_, size)| size).ok_or_else(|| {
            let names = PAPERS.map(|(name, _)| name).join(", ");
            Error::invalid(format!("`paper` {} is not known. Give one of {names}.", excerpt(name)))
        })
    }

    fn landscape(self) -> Self {
        Self { width: self.width.max(self.height), height: self.width.min(self.height) }
    }

    fn is_landscape(self) -> bool {
        self.width > self.height
    }
}

impl Room {
    /// For a place whose page cannot be changed.
    pub fn fixed(self) -> Self {
        Self { usual: self.usual, turned: self.usual, narrow_margins: self.usual, longest: self.usual }
    }
}

impl PageSetup {
    /// The orientation stays.
    pub fn set_paper(&mut self, paper: Size) {
        self.size = if self.size.is_landscape() { paper.landscape() } else { paper };
    }

    pub fn check_room(&self) -> Result<()> {
        if self.text_width().min(self.text_height()) < LEAST_TEXT_SIDE {
            return Err(Error::invalid("the template's margins leave no room for text on this paper."));
        }
        Ok(())
    }

    pub fn text_width(&self) -> usize {
        self.size.width.saturating_sub(total(&[self.margins.left, self.margins.right, self.margins.gutter]))
    }

    /// The widths of text that can be had by changing the page, each less `indent`.
    pub fn room(&self, indent: usize) -> Room {
        let (left, right) = self.narrow_margins();
        let narrow = total(&[left, right, self.margins.gutter]) + indent;
        let (usual, long_side) = (self.text_width() - indent, self.size.landscape().width);
        Room {
            usual,
            turned: usual + long_side - self.size.width,
            narrow_margins: long_side - narrow,
            longest: MAX_SIDE - narrow,
        }
    }

    fn narrow_margins(&self) -> (i16, i16) {
        (self.margins.left.min(NARROW_MARGIN), self.margins.right.min(NARROW_MARGIN))
    }

    /// The tallest that an image may be.
    pub fn image_height(&self) -> usize {
        self.text_height().saturating_sub(HEADING_ROOM)
    }

    fn text_height(&self) -> usize {
        self.size.height.saturating_sub(total(&[self.margins.top, self.margins.bottom]))
    }

    /// The properties of a section whose text is `text_width` wide. `references` names its headers and footers.
    pub fn section(&self, text_width: usize, references: &str, is_first: bool) -> String {
        let Margins { top, mut right, bottom, mut left, header, footer, gutter } = self.margins;
        let room = self.room(0);
        let mut size = if text_width > room.usual { self.size.landscape() } else { self.size };
        if text_width > room.turned {
            (left, right) = self.narrow_margins();
            size.width += text_width.saturating_sub(room.narrow_margins);
        }
        let Size { width, height } = size;
        let orientation = if size.is_landscape() { r#" w:orient="landscape""# } else { "" };
        let mut xml = format!(r#"<w:sectPr>{references}<w:pgSz w:w="{width}" w:h="{height}"{orientation}/>"#);
        xml += &format!(r#"<w:pgMar w:top="{top}" w:right="{right}" w:bottom="{bottom}" w:left="{left}" "#);
        xml += &format!(r#"w:header="{header}" w:footer="{footer}" w:gutter="{gutter}"/>{}"#, self.borders);
        let mut numbers = self.number_format.clone();
        numbers.extend(self.first_number.filter(|_| is_first).map(|first| format!(r#" w:start="{first}""#)));
        if !numbers.is_empty() {
            xml += &format!("<w:pgNumType{numbers}/>");
        }
        if is_first && self.has_title_page {
            xml += "<w:titlePg/>";
        }
        xml + &self.grid + "</w:sectPr>"
    }
}

fn total(margins: &[i16]) -> usize {
    margins.iter().map(|margin| usize::from(margin.unsigned_abs())).sum()
}
